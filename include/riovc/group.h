/* SPDX-License-Identifier: MIT */
/*
 * libriovc: groups of up to 64 nodes, in which any member sends to any set of
 * the others. Errors, time-outs, threads and buffers are as in <riovc/riovc.h>.
 *
 * The promise. While both live, a member gets each message that another has
 * addressed to it once, whole, and in that sender's order.
 *
 * Members are numbered by their place in the list that all of them give to
 * riovc_group_open(), and a set has bit N for member N. They may start in any
 * order, and one that nobody addresses need never start. One that has left or
 * died is dropped: sending passes over it, until it opens the group again.
 */
#ifndef RIOVC_GROUP_H
#define RIOVC_GROUP_H

#include <riovc/riovc.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_group;

#define RIOVC_GROUP_MEMBERS_MAX 64
#define RIOVC_GROUP_NAME_MAX 57 /* bytes */

#define RIOVC_GROUP_ALL UINT64_MAX
#define RIOVC_GROUP_MEMBER(number) (UINT64_C(1) << (number))

/* Sending passes over this member, so it holds nobody back by not reading. */
#define RIOVC_GROUP_SEND_ONLY 0x1U
/* This member is never among RIOVC_GROUP_SENDING. */
#define RIOVC_GROUP_RECV_ONLY 0x2U
/*
 * With one of those two: this is half of a member, and another handle on the
 * node, in any process, may be the other half. So sending to the node waits for
 * its receiving half. A sending half meets only the members that it addresses,
 * waits for or watches, and each only once.
 */
#define RIOVC_GROUP_HALF 0x4U

/* A multicast that the fabric has been set up for, as a plan gives it. */
struct riovc_group_multicast {
	uint64_t address;
	uint64_t size;
	int id;
	int from; /* the id of the node that can write to it */
	uint32_t reserved[4]; /* must be zero */
};

/*
 * Join the group @name, whose @count members have the @ids, this node's among
 * them. It does not wait. @options are those of a channel, and hold for each
 * member. A node can have a group open once, or as two halves; again gives
 * -EADDRINUSE, which a sending half gets when it first addresses a member.
 *
 * @multicast may be NULL. With one, what its sender addresses to all members is
 * written once, and the fabric copies it. Whoever cannot use it, as for want of
 * CAP_SYS_RAWIO, does without: see RIOVC_GROUP_BY_MULTICAST.
 */
int riovc_group_open(struct riovc_context *context, const char *name,
		     const int *ids, unsigned int count,
		     const struct riovc_group_multicast *multicast,
		     unsigned int flags, const struct riovc_options *options,
		     struct riovc_group **group);

/* Wait until each of @members has been met, even if it has gone since. */
int riovc_group_wait(struct riovc_group *group, uint64_t members,
		     int timeout_ms);

/*
 * Wait until the members' libraries have every message sent before this call.
 * If a member has died or left without some, it then fails, once, with
 * -ECONNRESET or -EPIPE.
 */
int riovc_group_flush(struct riovc_group *group, int timeout_ms);

/*
 * Send no more, but go on receiving. Each member, present or yet to come, gets
 * -EPIPE after this one's last message. It does not wait.
 */
void riovc_group_finish(struct riovc_group *group);

/*
 * Stop receiving, deliver what was sent, and leave. It waits for the libraries
 * of the members that are present, not for their applications, unless one is
 * more than a window behind. It fails as riovc_group_flush() does.
 */
int riovc_group_shutdown(struct riovc_group *group, int timeout_ms);

/*
 * riovc_group_shutdown(), and then free the handle whatever that returned.
 * Members that had not answered by then may take this one for dead. Buffers
 * that the application holds stay valid until it releases them.
 */
int riovc_group_close(struct riovc_group *group, int timeout_ms);

/*
 * Sending
 *
 * A message is queued for all of @to or for none, so a call that fails can be
 * repeated. It waits until each has been met and has room. This member's own
 * bit is ignored.
 *
 *   -ECONNRESET	one of @to has died, which no call has reported yet
 *   -EPIPE		all of @to are dropped or only send, or this member has
 *			finished
 *   -EPROTO		one of @to has another list of members
 */

int riovc_group_send(struct riovc_group *group, uint64_t to, const void *data,
		     size_t length, int timeout_ms);

/* As riovc_alloc(), but while the pool is exhausted it uses the heap. */
int riovc_group_alloc(struct riovc_group *group, size_t length,
		      struct riovc_buf **buf, int timeout_ms);

/* As riovc_send_buf(). All destinations share the buffer's memory. */
int riovc_group_send_buf(struct riovc_group *group, uint64_t to,
			 struct riovc_buf *buf, int timeout_ms);

/*
 * Receiving
 *
 * Members that have a message waiting take turns, one message each. *@source is
 * set to the member's number, also with -EMSGSIZE and with these, each of which
 * comes once, after that member's last message:
 *
 *   -EPIPE		it has finished or left
 *   -ECONNRESET	it has died
 *   -EPROTO		it has another list of members, and is not heard
 *
 * The group goes on after all three. Once this member has shut down, or if it
 * only sends, receiving fails with -ESHUTDOWN.
 */

/* As riovc_recv(). A message that is longer than @size stays the next. */
ssize_t riovc_group_recv(struct riovc_group *group, unsigned int *source,
			 void *data, size_t size, int timeout_ms);

int riovc_group_recv_buf(struct riovc_group *group, unsigned int *source,
			 struct riovc_buf **buf, int timeout_ms);

/*
 * Have riovc_poll() report @events of this group, as an event with @user and no
 * channel; 0 for none. RIOVC_WRITABLE is about sending to @to.
 */
int riovc_group_watch(struct riovc_group *group, uint32_t events, uint64_t to,
		      void *user);

/*
 * State
 */

enum riovc_group_set {
	RIOVC_GROUP_SELF,
	/*
	 * Each other member is in one of these five. Of two halves, the one
	 * that receives counts, unless this member only receives.
	 */
	RIOVC_GROUP_AWAITED, /* not met yet */
	RIOVC_GROUP_PRESENT,
	RIOVC_GROUP_LEFT,
	RIOVC_GROUP_DEAD,
	RIOVC_GROUP_MISMATCHED,
	/* Met, may send, and receiving has not yet reported its end. */
	RIOVC_GROUP_SENDING,
	/* Present, and does not only send. */
	RIOVC_GROUP_RECEIVING,
	/* Present, and the hardware multicast is in use to it, or from it. */
	RIOVC_GROUP_BY_MULTICAST,
};

/* The members that are in @set now; none for a set that this library lacks. */
uint64_t riovc_group_members(struct riovc_group *group,
			     enum riovc_group_set set);

enum riovc_group_stat {
	RIOVC_GROUP_STAT_MESSAGE_MAX, /* that all present members can take */
	RIOVC_GROUP_STAT_NEXT_LENGTH, /* of the next message, or -EAGAIN */
	RIOVC_GROUP_STAT_MESSAGES_SENT, /* each counts once */
	RIOVC_GROUP_STAT_MESSAGES_RECEIVED,
	RIOVC_GROUP_STAT_BYTES_SENT,
	RIOVC_GROUP_STAT_BYTES_RECEIVED,
	RIOVC_GROUP_STAT_DEATHS,
	RIOVC_GROUP_STAT_RETRANSMITS, /* frames, on all its channels */
	RIOVC_GROUP_STAT_MULTICAST_MAX, /* the longest by multicast, or 0 */
	RIOVC_GROUP_STAT_MULTICAST_SENT, /* messages */
	RIOVC_GROUP_STAT_MULTICAST_RECEIVED,
	RIOVC_GROUP_STAT_REPAIRS_SENT, /* multicast messages, again by unicast */
	RIOVC_GROUP_STAT_REPAIRS_RECEIVED,
};

int64_t riovc_group_stat(struct riovc_group *group, enum riovc_group_stat stat);

/* Why this member does without the multicast, as one line; else NULL. */
const char *riovc_group_multicast_error(struct riovc_group *group);

#ifdef __cplusplus
}
#endif

#endif
