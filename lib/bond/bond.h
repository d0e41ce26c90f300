/* SPDX-License-Identifier: MIT */
/*
 * Bonds. The trunk is the channel that the application holds: it numbers frames,
 * gives credit and keeps each frame until it is acknowledged, as any channel does.
 * Each link has a lane, an ordinary channel that repairs its own losses and finds
 * its own path. Lanes get references to the trunk's frames, a run at a time.
 *
 * So the trunk sends a frame again only if it no longer trusts the lane that has
 * it. That lane keeps its reference, and if it delivers it after all, the other
 * end drops a duplicate.
 */
#ifndef RIOVC_LIB_BOND_H
#define RIOVC_LIB_BOND_H

#include <riovc/bond.h>

#include "lib/api/context.h"
#include "lib/bond/wire.h"

/* What lasts for one connection of a lane. */
struct lane_session {
	u32 heard; /* the session of the other end, or 0 */
	bool greeted;
	bool joined; /* both ends know it to be of the trunk's connection */
	bool asking; /* with the next status */
	bool peer_degraded;

	/* Sending. Work is counted by piece_work(), and wraps. */
	u64 send_next; /* the number that needs no marker */
	u32 given;
	u32 done; /* as the other end last said */
	u32 awaited; /* @given at the end of the last run */
	u64 timed_from;

	/* Receiving. */
	u64 receive_next;
	u32 received;
	u8 marker; /* the flags of a MARKER_HEAD whose piece is due */

	/* Judging, in rounds. */
	u32 done_before;
	u32 mailed_before;
	u32 lost_before;
	u32 losses; /* a bucket that frames mailed drain */
	u8 unanswered;
	u8 stalled;
};

struct lane {
	struct bond *bond;
	struct riovc_channel *channel;
	struct timer news; /* the channel's listener */
	struct lane_session session;
	u8 bit;
	bool spare;
	bool mismatched; /* an ordinary channel has answered */

	enum riovc_bond_state state;
	bool was_lossy; /* and that is why it is shunned */
	u64 shunned_until;
	u64 shun_time;

	/* Two sums that fade alike, and whose ratio is the pace. */
	u64 busy_ns;
	u64 busy_work;
	u32 pace; /* nanoseconds for PACE_WORK */
	u32 chosen_at; /* the trunk's count of frames */

	u64 bytes_sent;
	u64 bytes_received;
	u64 failures;
	u64 taken_over;
};

struct bond {
	struct riovc_channel trunk; /* first, since freeing it frees all */
	struct link link;
	struct riovc_status status;
	u32 session;
	u32 peer_session;

	unsigned int count;
	unsigned int wanted; /* lanes that are to carry */
	struct lane lanes[RIOVC_BOND_LINKS_MAX];
	/* Sets of lanes. So is the order of a frame in flight: those that have it. */
	u8 carrying;
	u8 trusted; /* to deliver what they have */
	u8 late; /* these are neither, until they deliver something */

	struct lane *current; /* has a run that is not yet ended */
	u32 run_left;
	struct timer overdue;
	u64 sent; /* the trunk's count, or near it, in full */

	struct timer round;
	u64 abandon_at; /* a lane's other end is gone, and no lane answers */
	u32 unheard; /* rounds in which the peer's library has not answered */
	bool heard; /* in this one */

	u64 total; /* the trunk's, in full */
	u32 early_mask;
	struct riovc_buf *early[]; /* by sequence */
};

#define for_each_in(lane, bond) \
	for (lane = (bond)->lanes; lane < (bond)->lanes + (bond)->count; lane++)

static inline struct bond *bond_of(const struct riovc_channel *trunk)
{
	return container_of(trunk, struct bond, trunk);
}

static inline u64 bond_now(const struct bond *bond)
{
	return bond->trunk.engine->now;
}

/* Have bonds_transmit() look at it. */
static inline void bond_kick(struct bond *bond)
{
	flow_has_data(&bond->trunk.flow);
}

/* handle.c */
bool bond_lanes_stat(const struct riovc_channel *trunk, enum riovc_stat stat,
		     s64 *value);

/* session.c */
extern const struct trunk_ops bond_trunk_ops;
extern const struct lane_ops bond_lane_ops;
void bond_begin(struct bond *bond);
void bonds_transmit(struct engine *engine);
void lane_has_news(struct timer *news);
void lane_ask(struct lane *lane);
/* Reset the trunk, if nothing is left of its connection. */
void bond_check_life(struct bond *bond);

/* stripe.c */
void stripe_start(struct bond *bond);
void stripe_send(struct bond *bond);
void stripe_overdue(struct timer *overdue);
/* The other end has had @work from it. Fails for more than it was given. */
bool stripe_receipt(struct lane *lane, u32 work);
/* Its queue is gone. */
void stripe_forget(struct lane *lane);

/* merge.c */
/* Take all that the lane has received. It may reset the trunk. */
void merge_lane(struct lane *lane);
void merge_purge(struct bond *bond);

/* health.c */
/* It has joined. */
void health_start(struct lane *lane);
void health_run_round(struct timer *round);
/* There is reason to watch the lanes closely. */
void health_hurry(struct bond *bond);
/* Read the registers of its port, if that is allowed and due. */
void health_examine(struct lane *lane);
void health_shun(struct lane *lane);
bool lane_answers(const struct lane *lane);
/* Decide each lane's state, and which are to carry. */
void health_review(struct bond *bond);

#endif
