// SPDX-License-Identifier: MIT
/*
 * Which lanes carry. Each round probes the peer's driver on every lane, and while
 * frames are under way asks its library how much has come. Like a link, a lane is
 * judged in rounds and not by the clock, so a process that was stopped blames none.
 */
#include <riovc/link.h>

#include "lib/bond/bond.h"

#define ROUND_BUSY (10 * NSEC_PER_MSEC)
#define ROUND_IDLE (100 * NSEC_PER_MSEC)
/* With no answer, or no progress. A lane's own first two polls come sooner. */
#define ROUNDS_MAX 5
/* After so many the peer is stopped or cut off, and there is no hurry. */
#define UNHEARD_MAX 20
#define EXAMINE_INTERVAL (40 * NSEC_PER_MSEC)

/* A lane may lose one frame in so many, and a burst of so many beyond that. */
#define LOSS_TOLERATED 32
#define LOSS_BURST 16

/* The time doubles for a link that fails again before it is forgiven. */
#define SHUN_FIRST (250 * NSEC_PER_MSEC)
#define SHUN_MAX (8 * NSEC_PER_SEC)
#define FORGIVEN_AFTER (10 * NSEC_PER_SEC)

bool lane_answers(const struct lane *lane)
{
	return lane->session.joined && lane->session.unanswered < ROUNDS_MAX;
}

void health_shun(struct lane *lane)
{
	const u64 now = bond_now(lane->bond);

	if (!lane->shunned_until || now >= lane->shunned_until + FORGIVEN_AFTER)
		lane->shun_time = SHUN_FIRST;
	else if (lane->state <= RIOVC_BOND_SPARE)
		lane->shun_time = min_t(u64, 2 * lane->shun_time, SHUN_MAX);
	lane->shunned_until = now + lane->shun_time;
	lane->was_lossy = false;
}

/* A threshold's bit stays until it is cleared, but the counter leaks. */
static bool is_degraded(const struct riovc_snapshot *snapshot)
{
	const enum riovc_link_state state = riovc_link_state(snapshot);

	return (state == RIOVC_LINK_DEGRADED || state == RIOVC_LINK_FAILED) &&
	       riovc_link_value(snapshot, RIOVC_LINK_COUNTER) != 0;
}

void health_examine(struct lane *lane)
{
	struct endpoint *endpoint = lane->channel->flow.endpoint;
	struct riovc_snapshot snapshot = { .site.port = RIOVC_PORT_ENTRY };
	const u64 now = bond_now(lane->bond);
	int error;

	if (now < endpoint->examined_until)
		return;
	error = endpoint->port->ops->call(endpoint->port, RIOVC_IOC_SNAPSHOT,
					  &snapshot);
	endpoint->degraded = !error && is_degraded(&snapshot);
	endpoint->examined_until = error == -EPERM ? PORT_NEVER :
						     now + EXAMINE_INTERVAL;
}

/* What is wrong with it at this moment, or RIOVC_BOND_SPARE. */
static enum riovc_bond_state fault_of(const struct lane *lane)
{
	if (!lane_answers(lane))
		return RIOVC_BOND_DOWN;
	if (lane->session.stalled == ROUNDS_MAX)
		return RIOVC_BOND_STALLED;
	if (lane->channel->flow.endpoint->degraded ||
	    lane->session.peer_degraded)
		return RIOVC_BOND_DEGRADED;
	return RIOVC_BOND_SPARE;
}

static enum riovc_bond_state state_of(struct lane *lane)
{
	const enum riovc_bond_state fault = fault_of(lane);

	if (fault != RIOVC_BOND_SPARE) {
		if (lane->session.joined)
			health_shun(lane);
		return fault;
	}
	if (bond_now(lane->bond) >= lane->shunned_until)
		return RIOVC_BOND_SPARE;
	return lane->was_lossy ? RIOVC_BOND_LOSSY : RIOVC_BOND_RECOVERING;
}

/* As many as are wanted of the lanes in @state, and spares last. */
static u8 choose(const struct bond *bond, enum riovc_bond_state state)
{
	unsigned int left = bond->wanted, pass;
	const struct lane *lane;
	u8 chosen = 0;

	for (pass = 0; pass < 2; pass++) {
		for_each_in(lane, bond) {
			if (left && lane->state == state &&
			    lane->spare == pass) {
				chosen |= lane->bit;
				left--;
			}
		}
	}
	return chosen;
}

static void entrust(struct bond *bond, u8 carrying, u8 trusted)
{
	struct riovc_channel *trunk = &bond->trunk;

	if (carrying == bond->carrying && trusted == bond->trusted)
		return;
	bond->carrying = carrying;
	bond->trusted = trusted;
	/* Buffers come from its pool, and that lane need not copy them. */
	if (carrying)
		trunk->flow.endpoint = bond->lanes[__builtin_ctz(carrying)]
					       .channel->flow.endpoint;
	trunk->sender.repair = trunk->sender.flight.next;
	bond_kick(bond);
}

void health_review(struct bond *bond)
{
	enum riovc_bond_state best = RIOVC_BOND_DOWN;
	u8 carrying = 0, sound = 0;
	struct lane *lane;

	/* Lanes end with a close, and what they last did stays on show. */
	if (bond->trunk.ended || connection_drained(&bond->trunk))
		return;
	for_each_in(lane, bond) {
		const enum riovc_bond_state state = state_of(lane);

		if (state == RIOVC_BOND_SPARE)
			sound |= lane->bit;
		else if (lane->state <= RIOVC_BOND_SPARE)
			lane->failures += bond->trunk.connected;
		lane->state = state;
		best = min_t(int, best, state);
	}
	if (best != RIOVC_BOND_DOWN)
		carrying = choose(bond, best);
	for_each_in(lane, bond)
		if (carrying & sound & lane->bit)
			lane->state = RIOVC_BOND_ACTIVE;
	entrust(bond, carrying, carrying | sound);
}

/* Transmissions through the mailbox. It wraps. */
static u32 mailed(const struct riovc_channel *channel)
{
	return channel->sender.order -
	       channel->stats[RIOVC_STAT_FRAMES_STORED] -
	       channel->stats[RIOVC_STAT_FRAMES_PLACED];
}

void health_start(struct lane *lane)
{
	lane->session.mailed_before = mailed(lane->channel);
	health_examine(lane);
	health_review(lane->bond);
}

/* Only the mailbox proves a loss. It also has the direct path's repairs. */
static void count_losses(struct lane *lane)
{
	struct lane_session *session = &lane->session;
	const u32 lost = lane->channel->sender.mailbox_losses;
	const u32 losses = session->losses +
			   (lost - session->lost_before) * LOSS_TOLERATED;
	const u32 sent = mailed(lane->channel) - session->mailed_before;

	session->lost_before = lost;
	session->mailed_before += sent;
	session->losses = losses - min_t(u32, losses, sent);
	if (session->losses < LOSS_BURST * LOSS_TOLERATED)
		return;
	session->losses = 0;
	/* A lane that is back from an outage has that to repair. */
	if (lane->state <= RIOVC_BOND_SPARE || lane->was_lossy) {
		health_shun(lane);
		lane->was_lossy = true;
	}
}

static void judge(struct lane *lane)
{
	struct lane_session *session = &lane->session;
	struct flow *flow = &lane->channel->flow;
	const bool moved = session->done != session->done_before;

	if (flow->answered || moved)
		session->unanswered = 0;
	else if (session->unanswered < ROUNDS_MAX)
		session->unanswered++;
	flow->answered = false;

	/* If the peer's library is heard on no lane, this one is not to blame. */
	if (moved || session->done == session->given)
		session->stalled = 0;
	else if (lane->bond->heard && session->stalled < ROUNDS_MAX)
		session->stalled++;
	session->done_before = session->done;

	count_losses(lane);
	/* The driver's watcher may be stuck behind a dead link, and we behind it. */
	if (!session->unanswered)
		health_examine(lane);
}

static bool is_busy(const struct bond *bond)
{
	const struct sender *sender = &bond->trunk.sender;

	return !list_empty(&sender->flight) ||
	       (sender_peek(sender) && !bond->trunk.suspended);
}

/* Returns whether an answer is awaited from the peer's library. */
static bool sound_out(struct lane *lane)
{
	const struct lane_session *session = &lane->session;
	const struct bond *bond = lane->bond;
	const bool urgent = !session->joined || is_busy(bond);

	flow_probe(&lane->channel->flow);
	if (bond->trunk.reset_untold)
		return false;
	/* An idle end asks too, or it would not hear that a port has recovered. */
	if (urgent || session->done != session->given ||
	    session->peer_degraded || lane->channel->flow.endpoint->degraded)
		lane_ask(lane);
	return urgent;
}

void health_hurry(struct bond *bond)
{
	timer_by(&bond->trunk.engine->timers, &bond->round,
		 bond_now(bond) + (bond->unheard < UNHEARD_MAX ? ROUND_BUSY :
								 ROUND_IDLE));
}

void health_run_round(struct timer *round)
{
	struct bond *bond = container_of(round, struct bond, round);
	bool connected = false, urgent = false;
	struct lane *lane;

	if (bond->trunk.ended)
		return;
	for_each_in(lane, bond) {
		if (lane->mismatched)
			connection_lost(lane->channel, -ECONNRESET);
		lane->mismatched = false;
		if (!lane->channel->connected)
			continue;
		if (lane->session.joined)
			judge(lane);
		connected = true;
		urgent |= sound_out(lane);
	}
	if (urgent && !bond->heard && bond->unheard < UNHEARD_MAX)
		bond->unheard++;
	bond->heard = false;

	bond_check_life(bond);
	health_review(bond);
	/* For what found no memory, or no lane with room. */
	if (is_busy(bond))
		bond_kick(bond);
	if (urgent)
		health_hurry(bond);
	else if (connected)
		timer_by(&bond->trunk.engine->timers, round,
			 bond_now(bond) + ROUND_IDLE);
}
