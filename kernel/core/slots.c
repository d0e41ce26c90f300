// SPDX-License-Identifier: MIT
/*
 * The outbound ring. The mport drivers overwrite a full ring without a word,
 * report completions late, twice or never, and may halt; so we count the slots
 * and watch them ourselves.
 */
#include <common/regs.h>

#include "kernel/core/internal.h"
#include "kernel/core/tsi721.h"

/* With less than half the ring in flight, a stale slot is plain to see. */
#define IN_FLIGHT_MAX (OUTBOUND_ENTRIES / 2 - 1)
#define NUDGE_RESERVE 3
#define PEER_SHARE 20

/* Ticks without a completion after which to nudge, and to reopen. */
#define NUDGE_FIRST 2
#define NUDGE_SECOND 8
#define NUDGE_LAST 36
#define REOPEN_TICKS 50
/* A Tsi721 does not halt, and closing its ring leaves the engine running. */
#define REOPEN_TICKS_TSI721 500
#define REOPEN_SPACING 125

static u32 in_flight(const struct riovc_slots *slots)
{
	return slots->queued - slots->completed;
}

bool riovc_slots_free(const struct riovc_core *core)
{
	return core->slots.open &&
	       in_flight(&core->slots) < IN_FLIGHT_MAX - NUDGE_RESERVE;
}

bool riovc_slots_free_for(const struct riovc_peer *peer)
{
	return peer->in_flight < PEER_SHARE;
}

static inline bool submit(struct riovc_core *core, struct riovc_peer *peer,
			  u32 length)
{
	struct riovc_slots *slots = &core->slots;

	if (core->ops->send(core->host, peer->id, core->config.mailbox,
			    core->tx_message, length)) {
		riovc_drop(core, NULL, RIOVC_DROP_TX_REFUSED);
		return false;
	}
	slots->peer[slots->queued++ % OUTBOUND_ENTRIES] = peer;
	peer->in_flight++;
	core->counters.tx_messages++;
	if (unlikely(core->raw.taps))
		riovc_tap_sent(core, peer->id, length);
	if (unlikely(core->idle_ticks))
		riovc_tick_hurry(core);
	return true;
}

/* Send the first @length bytes of core->tx_message. */
void riovc_slots_submit(struct riovc_core *core, struct riovc_peer *peer,
			u32 length)
{
	if (submit(core, peer, length))
		core->slots.nudges = 0;
}

void riovc_slots_submit_notice(struct riovc_core *core,
			       const struct riovc_notice *notice)
{
	struct riovc_slots *slots = &core->slots;

	if (!submit(core, notice->peer, riovc_write_notice(core, notice)))
		return;
	slots->is_notice[(slots->queued - 1) % OUTBOUND_ENTRIES] = true;
	slots->notices++;
	slots->nudges = 0;
}

/*
 * Have the endpoints that wait for a peer's share look again. They missed their
 * turn, so they go first: else those behind them could take each slot it frees.
 */
void riovc_slots_unblock(struct riovc_core *core)
{
	while (!list_empty(&core->blocked))
		list_move(core->blocked.prev, &core->senders);
}

static void complete_slots(struct riovc_core *core, u32 count)
{
	struct riovc_slots *slots = &core->slots;

	while (count--) {
		const u32 slot = slots->completed++ % OUTBOUND_ENTRIES;

		slots->peer[slot]->in_flight--;
		slots->notices -= slots->is_notice[slot];
		slots->is_notice[slot] = false;
	}
	slots->stalled_ticks = 0;
	slots->reopen_wanted = false;
	if (!list_empty(&core->blocked))
		riovc_slots_unblock(core);
}

void riovc_core_sent(struct riovc_core *core, int slot)
{
	struct riovc_slots *slots = &core->slots;
	unsigned long flags;
	u32 count;

	env_lock(&core->lock, flags);
	count = ((u32)slot - slots->completed) % OUTBOUND_ENTRIES;
	if (slots->open && count && count <= in_flight(slots)) {
		complete_slots(core, count);
		riovc_transmit(core);
	}
	env_unlock(&core->lock, flags);
}

/* The ring is closed, and what it held is lost. */
void riovc_slots_reset(struct riovc_core *core)
{
	struct riovc_slots *slots = &core->slots;

	complete_slots(core, in_flight(slots));
	slots->queued = 0;
	slots->completed = 0;
	slots->nudges = 0;
	slots->open = false;
}

/* A lost completion comes with the next one, so cause one. */
static void nudge(struct riovc_core *core, struct riovc_peer *peer)
{
	const struct riovc_notice notice = { .type = RIOVC_FRAME_NUDGE,
					     .peer = peer };

	if (!peer->present || in_flight(&core->slots) >= IN_FLIGHT_MAX ||
	    !submit(core, peer, riovc_write_notice(core, &notice)))
		return;
	core->slots.nudges++;
	core->counters.nudges++;
}

static void request_reopen(struct riovc_core *core)
{
	struct riovc_slots *slots = &core->slots;

	if (core->counters.reopens &&
	    core->ticks - slots->reopened_at < REOPEN_SPACING)
		return;
	slots->reopen_wanted = true;
	riovc_request_service(core);
}

/* Returns whether it is waiting for something. */
bool riovc_slots_tick(struct riovc_core *core)
{
	struct riovc_slots *slots = &core->slots;
	struct riovc_peer *peer;

	if (!slots->open) {
		request_reopen(core);
		return true;
	}
	if (in_flight(slots) <= slots->nudges)
		return false;

	/*
	 * With nobody there to send to, the ring is not missed, unless it is so
	 * full that no frame gets as far as ringing its peer.
	 */
	peer = slots->peer[(slots->queued - 1) % OUTBOUND_ENTRIES];
	if (!peer->present)
		peer = core->last_heard;
	if ((!peer->present && riovc_slots_free(core)) ||
	    core->state != MAILBOX_OPEN)
		return false;

	switch (++slots->stalled_ticks) {
	case NUDGE_FIRST:
	case NUDGE_SECOND:
	case NUDGE_LAST:
		nudge(core, peer);
		/* To see whether it is derailed. */
		if (core->identity == REG_IDENTITY_TSI721)
			riovc_request_service(core);
		break;
	}
	if (slots->stalled_ticks >= (core->identity == REG_IDENTITY_TSI721 ?
					     REOPEN_TICKS_TSI721 :
					     REOPEN_TICKS))
		request_reopen(core);
	return true;
}

/* Give up on a halted ring. Returns whether it was open. */
static bool abandon(struct riovc_core *core)
{
	struct riovc_slots *slots = &core->slots;
	const bool was_open = slots->open;
	u32 i;

	/* The oldest message is the one that it choked on. */
	if (in_flight(slots))
		riovc_peer_lost(
			core, slots->peer[slots->completed % OUTBOUND_ENTRIES]);
	for (i = 0; i < in_flight(slots); i++)
		riovc_drop(core, NULL, RIOVC_DROP_TX_STALLED);

	riovc_slots_reset(core);
	slots->reopened_at = core->ticks;
	core->counters.reopens++;
	return was_open;
}

void riovc_slots_service(struct riovc_core *core)
{
	const u32 mailbox = core->config.mailbox;
	const bool derailed = core->slots.open &&
			      riovc_ring_is_derailed(core, mailbox);
	bool wanted, was_open = false;
	unsigned long flags;

	env_lock(&core->lock, flags);
	wanted = core->state == MAILBOX_OPEN &&
		 (core->slots.reopen_wanted || derailed);
	if (wanted)
		was_open = abandon(core);
	env_unlock(&core->lock, flags);
	if (!wanted)
		return;

	if (was_open)
		riovc_ring_close(core, mailbox);
	/* After a failure the tick asks again. */
	if (core->ops->open_outbound(core->host, mailbox, OUTBOUND_ENTRIES))
		return;

	env_lock(&core->lock, flags);
	core->slots.open = true;
	core->slots.reopen_wanted = false;
	riovc_transmit(core);
	env_unlock(&core->lock, flags);
}
