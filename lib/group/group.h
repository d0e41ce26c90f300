/* SPDX-License-Identifier: MIT */
/*
 * Groups, under their context's lock. Each pair of members has a channel, the
 * stream, which fixes the order of all that passes between them. A session is
 * one connection of a stream, and ends with its channel.
 *
 * A name is open once between two nodes, and two halves on each need two. So a
 * half uses the stream only for messages from the lower id to the higher, and
 * else the downstream. A whole member waits on both, until it meets a whole one.
 *
 * The multicast's writer and each of its readers have a second channel, the
 * side, so that no ACK or repair waits behind messages that nobody reads.
 *
 * Whatever happens on those channels fires the member's timer, and so the work
 * gets done in any call on the context, or else by its thread.
 */
#ifndef RIOVC_LIB_GROUP_H
#define RIOVC_LIB_GROUP_H

#include <riovc/group.h>
#include <riovc/mcast.h>

#include "lib/api/context.h"
#include "lib/group/wire.h"

#define REOPEN_DELAY (100 * NSEC_PER_MSEC)

/* What receiving reports after a member's last message. */
enum ending {
	ENDING_DIED,
	ENDING_MISMATCHED,
	ENDING_FINISHED,
	ENDING_KINDS,
	NO_ENDING = ENDING_KINDS,
};

struct inbox {
	struct list_head messages;
	u32 before[ENDING_KINDS]; /* of sessions that have no message left */
	u32 after[ENDING_KINDS];
	u32 fetched; /* frames from the ring, which hold no channel's credit */
};

/* What the writer knows of one reader. */
struct reader {
	u64 acked;
	u64 told; /* by NOTE_RUN */
	u64 end; /* of the last record for it */
	u64 repaired; /* the end of the last record that was */
};

enum lane {
	LANE_STREAM,
	LANE_DOWNSTREAM,
	LANES,
};

struct session {
	struct member *member;
	struct riovc_channel *stream;
	struct riovc_channel *side;
	struct reader reader;
	u64 messages_end; /* the stream's count, after the last that was no note */
	u32 withheld; /* of the stream's credit, until the round ends */
	bool brings; /* is the way by which the member's messages come */
	bool takes; /* is the way by which ours go */
	bool greeted; /* by us */
	bool heard; /* its NOTE_HELLO, and agreed with it */
	bool refused;
	bool streaming; /* its inbox is still owed ENDING_FINISHED */
	bool literal;
	bool multicast;
	bool broken; /* for want of memory */
};

/* A sender's part in the rounds. */
struct share {
	u32 taken; /* messages */
	u8 interest; /* rounds for which it may still have some waiting */
	u8 excused; /* rounds that do not wait for it */
	u8 excuse_shift; /* grows while rounds wait for it in vain */
};

struct round {
	struct timer timer;
	u64 behind; /* members that it waits for */
	u64 began;
	u64 due;
	u64 frames;
	u64 first_frames; /* which came together as it began */
	u64 frame_time;
	bool paced;
	bool holding;
};

struct member {
	struct riovc_group *group;
	struct timer timer;
	struct session lanes[LANES];
	struct session *in; /* the last that brought */
	struct session *out; /* the last that took */
	struct inbox inbox;
	struct share share;
	u64 bit;
	u32 sessions; /* that took, and have ended */
	int id;
};

struct ring {
	struct riovc_raw *raw; /* NULL if this member does without */
	u8 *base; /* the window, or the writer's copy of what it wrote */
	u64 address;
	u64 epoch; /* the writer's */
	u64 digest;
	u32 size;
	int id;
	int from;
	char error[256];
};

struct writer {
	struct riovc_mem *mem; /* NULL unless this member writes */
	struct timer timer;
	u64 head;
	u64 last; /* record's position */
	u64 written; /* by DMA */
	u64 owing; /* members that have yet to acknowledge a record */
	u32 eager; /* writes that need not wait for company */
};

/* A reader's way through the current NOTE_RUN. */
struct fetch {
	u64 position;
	u64 last;
	u64 end;
	u64 acked;
	u64 heard; /* the end of the last record that came by the ring */
	u64 since; /* the time of that, or of the note */
	u64 repair_for; /* the position in the last NOTE_REPAIR */
	struct riovc_buf *repair;
	u32 misses; /* in a row */
	bool repair_next; /* on the side */
	bool overtaken; /* by the last record */
	bool asked;
	bool deaf;
};

struct riovc_group {
	struct riovc_context *context;
	struct endpoint *endpoint;
	struct list_head node;
	struct channel_config config;
	unsigned int flags;
	unsigned int count;
	unsigned int token; /* the member whose turn it is */
	u64 digest;
	bool finished;
	bool closing;

	/* Sets of members. */
	u64 self;
	u64 others;
	u64 sought; /* we keep a stream open for them */
	u64 present;
	u64 left;
	u64 dead;
	u64 mismatched;
	u64 send_only;
	u64 recv_only;
	u64 by_multicast;
	u64 ready; /* their inboxes have something */
	u64 deaths_untold;
	u64 losses_untold; /* have gone without messages */
	bool loss_by_death;

	struct round round;
	struct ring ring;
	struct writer writer;
	struct fetch fetch;

	struct riovc_channel proxy; /* for those who wait or watch */
	u64 watched_to;
	u64 stats[RIOVC_GROUP_STAT_REPAIRS_RECEIVED + 1];
	char name[RIOVC_GROUP_NAME_MAX + 1];
	struct member members[];
};

static inline unsigned int first_of(u64 set)
{
	return __builtin_ctzll(set);
}

#define for_each_member(member, group, set)                            \
	for (u64 rest_ = (set);                                        \
	     rest_ && ((member) = &(group)->members[first_of(rest_)]); \
	     rest_ &= rest_ - 1)

static inline u64 group_awaited(const struct riovc_group *group)
{
	return group->others & ~(group->present | group->left | group->dead |
				 group->mismatched);
}

static inline bool is_sending_half(unsigned int flags)
{
	return flags & RIOVC_GROUP_HALF && flags & RIOVC_GROUP_SEND_ONLY;
}

/* Have the member served @delay from now, or sooner. */
static inline void member_defer(struct member *member, u64 delay)
{
	struct engine *engine = &member->group->context->engine;

	timer_by(&engine->timers, &member->timer, engine->now + delay);
}

static inline u32 frames_in(const struct riovc_buf *message)
{
	return DIV_ROUND_UP(max_t(u32, message->length, 1), RIOVC_PAYLOAD_MAX);
}

static inline bool channel_can_queue(const struct riovc_channel *channel)
{
	return channel && channel->connected && !channel->closing &&
	       !channel->peer_closed;
}

/* status.c */
/* Something has changed that a caller may be waiting for. */
void group_signal(struct riovc_group *group);
/* As context_wait(). */
int group_wait(struct riovc_group *group, const struct wait *wait);
/* Fails for members that the group lacks. Leaves only others in *@set. */
int group_check_set(const struct riovc_group *group, u64 *set);
/* Sets the last error to what became of the first of @set. */
int group_explain(const struct riovc_group *group, u64 set, int error);
int group_check_port(const struct riovc_group *group);
/* The members that a flush would wait for, or a shutdown once begun. */
u64 group_unsettled(const struct riovc_group *group);

/* member.c */
int member_init(struct member *member);
void member_destroy(struct member *member);
void member_serve(struct member *member);
/* Open streams to those of @set that have yet to be met. */
int members_seek(struct riovc_group *group, u64 set);
/* Has it yet to acknowledge a message? */
bool member_owes(const struct member *member);

/* session.c */
int session_open(struct session *session);
void session_run(struct session *session);
/* Abruptly, and with no report. */
void session_close(struct session *session);

/* note.c */
/* From the pool, or the heap if slow members hold all of that. */
struct riovc_buf *group_get_message(struct riovc_group *group, u32 length);
bool looks_like_note(const struct riovc_buf *message);
bool note_read(const struct riovc_buf *message, struct note *note);
/* Does nothing if @channel cannot take it, as its session is then ending. */
void note_send(struct session *session, struct riovc_channel *channel,
	       struct note note);

/* receive.c */
void inbox_add(struct member *member, struct riovc_buf *message);
void inbox_end(struct member *member, enum ending ending);
void inbox_purge(struct member *member);
int group_can_receive(const struct riovc_group *group);
s64 group_next_length(struct riovc_group *group);

/* round.c */
/* The application takes @message. This may keep its credit for a while. */
void round_count(struct member *member, struct riovc_buf *message);
void round_fire(struct timer *timer);

/* send.c */
/* As can_send(). */
int group_can_send(const struct riovc_group *group, u64 to, size_t length);
/* On the streams of all of @to that receive. */
bool group_has_room(const struct riovc_group *group, u64 to);
u32 group_message_max(const struct riovc_group *group, u64 to);

/* ring.c */
int ring_check(const struct riovc_group_multicast *multicast);
/* A failure only leaves its reason in the ring. */
void ring_open(struct riovc_group *group,
	       const struct riovc_group_multicast *multicast);
void ring_close(struct ring *ring);
u32 ring_message_max(const struct ring *ring);
void ring_put(struct ring *ring, u64 position, const struct riovc_buf *message);
/* Does a record seem to start there? */
bool ring_has(const struct ring *ring, u64 position);
/* The record's message, if it is whole and ends by @end. */
struct riovc_buf *ring_get(struct riovc_group *group, u64 position, u64 end);

/* writer.c */
void writer_fire(struct timer *timer);
void writer_admit(struct member *member);
/* Those of @to that would get such a message by multicast. */
u64 writer_reach(const struct riovc_group *group, u64 to, size_t length);
bool writer_has_room(const struct riovc_group *group, u32 length);
void writer_add(struct riovc_group *group, u64 readers,
		const struct riovc_buf *message);
/* Write what has been added, and tell its readers. */
void writer_publish(struct riovc_group *group);
bool writer_acked(struct member *member, const struct note *note);

/* fetch.c. Those that return bool fail for what makes no sense. */
bool fetch_begin(struct member *member, const struct note *note);
/* Returns whether the run is complete. */
bool fetch_continue(struct member *member);
bool fetch_repaired(struct member *member, struct riovc_buf *message);
void fetch_acknowledge(struct member *member, struct riovc_channel *channel);
void fetch_reset(struct fetch *fetch);

#endif
