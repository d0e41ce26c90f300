/* SPDX-License-Identifier: MIT */
/*
 * Applications for virtual time. A talker is one end of a channel, driven from
 * its process's event loop. It sends messages that follow from a key and their
 * number, and checks every byte that it reads. A message that is missing,
 * repeated, out of order or damaged ends the run through virtual_fail().
 */
#ifndef RIOVC_VIRTUAL_TALKER_H
#define RIOVC_VIRTUAL_TALKER_H

#include "sim/virtual/virtual.h"

#define TALKER_LONGEST (16U << 20)
#define TALKER_ENDLESS U64_MAX

/* A connection's first message, from which the reader knows all the others. */
struct script {
	u64 first; /* this message's number */
	u32 key;
	u32 shortest;
	u32 longest;
	u32 reserved;
};

enum talker_pace {
	PACE_STREAM,
	PACE_REQUEST, /* sends once it has the last reply */
	PACE_REPLY,
};

/* A test sets the first group. After any later change it calls talker_poke(). */
struct talker {
	u64 quota; /* messages to send in all */
	u32 shortest; /* lengths are spread over the powers of two between */
	u32 longest; /* these two are fixed once it is open */
	u32 key; /* higher than any predecessor's; 0 to be given one */
	u32 window; /* 0 for the default */
	enum riovc_ack_policy policy;
	enum talker_pace pace;
	bool zero_copy;
	bool stalled; /* does not read */
	bool closes; /* shuts down as soon as it has sent its quota */

	struct virtual_rig *rig;
	struct virtual_process *process;
	struct riovc_channel *channel;
	u64 sent;
	u64 received;
	u64 received_bytes;
	u64 received_at;
	struct script heard;
	u64 next; /* the peer's number for the next message */
	bool greeted; /* this connection has our script */
	bool knows_script;
	bool pool_dry;
	bool peer_closed; /* a send has said so */
	bool drained; /* a receive has said so */
	bool shut;
	int shutdown_result;
	u32 resets;
	u64 reset_at;
	u64 doubt_first;
	u64 doubt_count;
	u64 doubted; /* over all resets */
};

/* A process for talkers. 0 means the default for either limit. */
struct virtual_process *talker_process(struct virtual_rig *rig,
				       const char *node, u32 pool_limit,
				       u32 peer_timeout_ms);
/* @talker must stay in place for as long as @process lives. */
void talker_open(struct talker *talker, struct virtual_rig *rig,
		 struct virtual_process *process, const char *name, int peer);
void talker_poke(struct talker *talker);
/* Begin a flush, and do not wait for it. */
void talker_flush(struct talker *talker);

/*
 * Run until @reader has had @count messages, or the last of @writer's quota.
 * False if it gets nothing for @patience.
 */
bool talker_reach(const struct talker *reader, u64 count, u64 patience);
bool talker_await(const struct talker *reader, const struct talker *writer,
		  u64 patience);

/* Unlike riovc_stat(), this does no work for a process that is stopped. */
u64 talker_count(const struct talker *talker, enum riovc_stat stat);

/* Any value is a good state. */
u32 talker_random(u64 *state);

#endif
