/* SPDX-License-Identifier: MIT */
/*
 * The ends of one channel as state machines, for an exhaustive search. Each is
 * the real library on the real driver core, with a clock that stands still. A
 * state is reached again by replaying the inputs that first led to it, and what
 * an input does there is worked out only once.
 */
#ifndef RIOVC_VIRTUAL_SEARCH_H
#define RIOVC_VIRTUAL_SEARCH_H

#include <xxhash.h>

#include "sim/virtual/virtual.h"

#define OUTPUTS_MAX 8

/* Records of one size, numbered as they come. Only their keys are compared. */
struct index {
	u32 key_size;
	u32 record_size;
	u32 count;
	u32 slot_count;
	u32 *slots;
	u8 *records;
};

#define INDEX_OF(key, record)                                          \
	{                                                              \
		.key_size = sizeof(key), .record_size = sizeof(record) \
	}

/* Adds a record that is zero after its key, if need be. That moves them all. */
u32 index_find(struct index *index, const void *key);
void index_free(struct index *index);

static inline void *index_at(const struct index *index, u32 number)
{
	return index->records + (size_t)number * index->record_size;
}

struct scenario {
	u32 window;
	enum riovc_ack_policy policy;
	u8 messages[2]; /* that each end sends, over all its lives */
	bool closes[2]; /* once it has sent them; else after its peer */
	bool any_peer; /* the second end names none */
	bool long_first; /* message 0 has two frames */
};

enum input {
	INPUT_OPEN,
	INPUT_SEND,
	INPUT_RECEIVE,
	INPUT_CLOSE,
	INPUT_RETRY_TIMER,
	INPUT_POLL_TIMER,
	INPUT_ACK_TIMER,
	INPUT_PROBE_TIMER,
	INPUT_RESTART,
	INPUT_SILENCE, /* the peer time-out runs out */
	INPUT_FRAME, /* and on, one for each frame that has been seen */
};

/* What an end's application knows. Sets have a bit for each message. */
struct view {
	u8 sent;
	u8 born_at; /* what @sent was at the last open */
	u8 reported; /* messages whose fate it has been told */
	u8 confirmed; /* the set that it was told has arrived */
	u8 arrived; /* the set that has reached its library */
	u8 read;
	u8 next; /* to read, or 0 for a connection's first */
	u8 resets;
	bool fresh; /* it has sent nothing on this connection */
	bool mark_due; /* a send has reported a reset, and a receive will too */
	bool drained;
	bool shutting;
	bool done;
	bool open;
	bool connected;
};

struct step {
	u32 state;
	u16 outputs[OUTPUTS_MAX]; /* inputs for the other end, up to a 0 */
	const char *wrong; /* what the end did that it must not, or NULL */
};

struct end {
	struct virtual_process *process;
	struct riovc_core *core;
	struct riovc_channel *channel;
	struct model_message envelope; /* of a message to it */
	struct view view;
	u32 side;
	u32 tokens; /* that its driver has drawn */
	u32 state;
};

/* virtual_search_state.c */
void end_forget_time(const struct end *end);
XXH128_hash_t end_fingerprint(const struct end *end);

/* virtual_search_end.c. Side n begins in state n. */
void ends_create(const struct scenario *scenario);
void ends_destroy(void);
u32 ends_state_count(void);
struct step end_step(u32 state, u32 input);
struct view end_view(u32 state);
bool input_is_reply(u32 input);
/* Valid until the next call. */
const char *input_name(u32 input);

#endif
