// SPDX-License-Identifier: MIT
/*
 * Which peers can take a message.
 *
 * A message to a node that is dead, or whose mailbox is closed, does harm: a
 * Tsi721 abandons all that is queued for other nodes, a Freescale unit halts,
 * and a closed Tsi721 mailbox may write to freed memory. A doorbell does none.
 * So a peer is absent until we hear from it, and we ask by doorbell; its
 * driver answers with a HELLO frame. A present peer that leaves our messages
 * unanswered is rung too, and is absent again if that goes unanswered.
 */
#include "kernel/core/internal.h"

#define SUSPECT_TICKS 8
#define RING_TICKS 4
#define RINGS_MAX 8

struct riovc_peer *riovc_peer_get(struct riovc_core *core, u16 id)
{
	struct riovc_peer **bucket = &core->peers[id % PEER_BUCKETS];
	struct riovc_peer *peer;

	for (peer = *bucket; peer; peer = peer->next)
		if (peer->id == id)
			return peer;

	peer = env_zalloc_atomic(sizeof(*peer));
	if (!peer)
		return NULL;
	peer->id = id;
	/* At random, so that it also differs from that of our last boot. */
	peer->generation = core->ops->random(core->host);
	INIT_LIST_HEAD(&peer->watch);
	INIT_LIST_HEAD(&peer->bell);
	peer->next = *bucket;
	*bucket = peer;
	return peer;
}

void riovc_bells_init(struct bell_queue *queue)
{
	INIT_LIST_HEAD(&queue->node);
	INIT_LIST_HEAD(&queue->peers);
}

static struct riovc_peer *first_of(const struct bell_queue *queue)
{
	return list_first_entry(&queue->peers, struct riovc_peer, bell);
}

static void dequeue(struct riovc_peer *peer)
{
	struct bell_queue *queue = peer->bell_queue;

	if (!queue)
		return;
	list_del_init(&peer->bell);
	peer->bell_queue = NULL;
	if (!--queue->count)
		list_del_init(&queue->node);
}

/*
 * An id at which nobody answers takes a tick, and a process can name thousands.
 * So users take turns, and a peer that two want waits in the shorter queue.
 */
static void enqueue(struct riovc_core *core, struct riovc_peer *peer,
		    struct bell_queue *queue)
{
	if (peer->bell_queue && peer->bell_queue->count <= queue->count + 1)
		return;
	dequeue(peer);
	peer->bell_queue = queue;
	list_add_tail(&peer->bell, &queue->peers);
	if (!queue->count++)
		list_add_tail(&queue->node, &core->bells);
}

/*
 * Hardware drops a doorbell that is sent while another is pending, so the
 * next waits for the last one's answer, or for a tick.
 */
static void ring_next(struct riovc_core *core)
{
	struct bell_queue *queue;
	struct riovc_peer *peer;

	if (core->ringing || list_empty(&core->bells))
		return;

	queue = list_first_entry(&core->bells, struct bell_queue, node);
	list_move_tail(&queue->node, &core->bells);
	peer = first_of(queue);
	dequeue(peer);
	peer->met = true;
	peer->rings++;
	peer->quiet_ticks = 0;
	core->ringing = peer;
	riovc_ring(core, peer->id,
		   core->config.doorbell + core->config.mailbox);
}

static noinline void start_watch(struct riovc_core *core,
				 struct riovc_peer *peer)
{
	peer->quiet_ticks = 0;
	peer->rings = 0;
	list_add_tail(&peer->watch, &core->watched);
}

static void watch(struct riovc_core *core, struct riovc_peer *peer)
{
	peer->heard = false;
	if (list_empty(&peer->watch))
		start_watch(core, peer);
}

static void unwatch(struct riovc_peer *peer)
{
	list_del_init(&peer->watch);
	dequeue(peer);
}

/* Whoever else wants one of them goes on sending, and so asks again. */
void riovc_bells_cancel(struct bell_queue *queue)
{
	while (queue->count)
		unwatch(first_of(queue));
}

void riovc_peer_sent(struct riovc_core *core, struct riovc_peer *peer)
{
	if (core->state == MAILBOX_OPEN)
		watch(core, peer);
}

static void ring(struct riovc_core *core, struct riovc_peer *peer,
		 struct bell_queue *queue)
{
	watch(core, peer);
	enqueue(core, peer, queue);
	ring_next(core);
	riovc_tick_hurry(core);
}

void riovc_peer_wanted(struct riovc_core *core, struct riovc_peer *peer,
		       struct bell_queue *queue)
{
	peer->missed = true;
	if (list_empty(&peer->watch))
		ring(core, peer, queue);
	else if (peer->bell_queue)
		enqueue(core, peer, queue);
}

void riovc_peer_heard(struct riovc_core *core, struct riovc_peer *peer)
{
	peer->heard = true;
	peer->quiet_ticks = 0;
	peer->rings = 0;
	core->last_heard = peer;

	if (unlikely(core->ringing == peer)) {
		core->ringing = NULL;
		ring_next(core);
	}
	if (likely(peer->present))
		return;

	peer->present = true;
	peer->met = true;
	trace_riovc_peer(core->config.index, peer->id, true);
	if (peer->missed)
		riovc_announce_peer(core, peer);
	peer->missed = false;
}

void riovc_peer_lost(struct riovc_core *core, struct riovc_peer *peer)
{
	unwatch(peer);
	if (peer->present)
		trace_riovc_peer(core->config.index, peer->id, false);
	peer->present = false;
	/* Frames that waited for its share now drop, and have it rung. */
	riovc_slots_unblock(core);
}

static void peer_tick(struct riovc_core *core, struct riovc_peer *peer)
{
	/* An absent peer is rung again only if a process goes on sending. */
	const u8 rings_max = peer->present ? RINGS_MAX : 1;

	if (peer->heard) {
		unwatch(peer);
		return;
	}
	if (peer->bell_queue)
		return;
	if (++peer->quiet_ticks < (peer->rings ? RING_TICKS : SUSPECT_TICKS))
		return;

	if (peer->rings >= rings_max)
		riovc_peer_lost(core, peer);
	else
		enqueue(core, peer, &core->own_bells);
}

void riovc_peers_tick(struct riovc_core *core)
{
	struct riovc_peer *peer, *next;

	list_for_each_entry_safe(peer, next, &core->watched, watch)
		peer_tick(core, peer);
	core->ringing = NULL;
	ring_next(core);
}

static void each_peer(struct riovc_core *core,
		      void (*visit)(struct riovc_core *core,
				    struct riovc_peer *peer))
{
	struct riovc_peer *peer, *next;
	unsigned int i;

	for (i = 0; i < PEER_BUCKETS; i++) {
		for (peer = core->peers[i]; peer; peer = next) {
			next = peer->next;
			visit(core, peer);
		}
	}
}

static void ring_if_present(struct riovc_core *core, struct riovc_peer *peer)
{
	if (peer->present)
		ring(core, peer, &core->own_bells);
}

/* An id that was only ever named may be a device that wants no doorbell. */
static void ring_if_met(struct riovc_core *core, struct riovc_peer *peer)
{
	if (peer->met)
		ring(core, peer, &core->own_bells);
}

/* Have every peer say HELLO, if it is still there. */
void riovc_peers_call(struct riovc_core *core)
{
	/* These first: each absent one takes a tick, and time is limited. */
	each_peer(core, ring_if_present);
	each_peer(core, ring_if_met);
}

void riovc_peers_forget(struct riovc_core *core)
{
	each_peer(core, riovc_peer_lost);
	core->ringing = NULL;
}

static void peer_free(struct riovc_core *core, struct riovc_peer *peer)
{
	env_free(peer);
}

void riovc_peers_free(struct riovc_core *core)
{
	each_peer(core, peer_free);
}

void riovc_peer_doorbell(struct riovc_core *core, u16 source, u32 mailbox)
{
	struct riovc_peer *peer;
	unsigned long flags;

	env_lock(&core->lock, flags);
	if (core->state != MAILBOX_OPEN)
		goto unlock;

	trace_riovc_doorbell(core->config.index, source, false);
	peer = riovc_peer_get(core, source);
	if (!peer) {
		riovc_drop(core, NULL, RIOVC_DROP_NO_MEMORY);
		goto unlock;
	}
	/* A node rings only while a mailbox is open, and says which. */
	if (mailbox == core->config.mailbox) {
		riovc_peer_heard(core, peer);
		riovc_notify_peer(core, peer, RIOVC_FRAME_HELLO, 0, 0, NULL);
	} else {
		riovc_drop(core, NULL, RIOVC_DROP_RX_WRONG_MAILBOX);
		if (peer->present)
			riovc_peer_lost(core, peer);
	}
	riovc_transmit(core);
unlock:
	env_unlock(&core->lock, flags);
}
