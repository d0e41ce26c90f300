// SPDX-License-Identifier: MIT
/* The core's life, its tick, and what all its parts use. */
#include "kernel/core/internal.h"

/* After this many ticks with nothing to do, one tick stands for many. */
#define IDLE_AFTER_TICKS 8
#define IDLE_TICK_RATIO 25

struct riovc_core *riovc_core_create(const struct riovc_core_config *config,
				     const struct riovc_core_ops *ops,
				     void *host)
{
	struct riovc_core *core = env_zalloc(sizeof(*core));

	if (!core)
		return NULL;

	env_lock_init(&core->lock);
	env_lock_init(&core->queues_lock);
	core->ops = ops;
	core->host = host;
	core->config = *config;
	memcpy(core->name, config->name,
	       min_t(size_t, strlen(config->name), sizeof(core->name) - 1));
	core->config.name = core->name;
	core->id = RIOVC_ID_NONE;
	core->idle_ticks = IDLE_AFTER_TICKS;
	INIT_LIST_HEAD(&core->users);
	INIT_LIST_HEAD(&core->endpoints);
	INIT_LIST_HEAD(&core->senders);
	INIT_LIST_HEAD(&core->blocked);
	INIT_LIST_HEAD(&core->watched);
	INIT_LIST_HEAD(&core->bells);
	riovc_bells_init(&core->own_bells);
	INIT_LIST_HEAD(&core->closed);
	INIT_LIST_HEAD(&core->windows);
	INIT_LIST_HEAD(&core->raw.buffers);
	INIT_LIST_HEAD(&core->raw.queues);
	INIT_LIST_HEAD(&core->raw.subscriptions);
	riovc_dma_init(core);
	riovc_direct_init(core);
	riovc_watcher_init(core);
	return core;
}

static void tell_removed(struct riovc_endpoint *endpoint)
{
	unsigned int kind;

	if (endpoint->shared)
		WRITE_ONCE(endpoint->shared->removed, 1);
	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
		if (endpoint->queues[kind])
			WRITE_ONCE(endpoint->queues[kind]->head->removed, 1);
	endpoint->core->ops->notify(endpoint->file);
}

static void release_doorbells(struct riovc_core *core)
{
	const u16 first = core->config.doorbell;

	riovc_unsubscribe(core, NULL);
	if (core->doorbell_claimed)
		core->ops->release_doorbells(core->host, first,
					     first + RIOVC_DOORBELL_COUNT - 1);
	core->doorbell_claimed = false;
}

void riovc_core_stop(struct riovc_core *core, bool removed)
{
	struct riovc_endpoint *endpoint;
	unsigned long flags;

	env_lock(&core->lock, flags);
	WRITE_ONCE(core->stopped, true);
	env_unlock(&core->lock, flags);
	riovc_watcher_stop(core, removed);
	/* Early, so that whoever sees a queue removed has all its results. */
	riovc_dma_stop(core, removed);

	env_lock(&core->lock, flags);
	list_for_each_entry(endpoint, &core->endpoints, node)
		tell_removed(endpoint);
	env_unlock(&core->lock, flags);

	riovc_mailbox_close(core, removed);
	riovc_boxes_stop(core);
	release_doorbells(core);
	list_for_each_entry(endpoint, &core->endpoints, node)
		riovc_regions_stop(endpoint);
	riovc_direct_stop(core);
	riovc_windows_stop(core);

	env_lock(&core->lock, flags);
	core->detached = true;
	/* So that nothing asks for a tick. */
	core->idle_ticks = 0;
	env_unlock(&core->lock, flags);
	riovc_reap(core);
}

void riovc_core_destroy(struct riovc_core *core)
{
	riovc_direct_destroy(core);
	riovc_lanes_free(core);
	riovc_peers_free(core);
	env_free(core);
}

void riovc_request_service(struct riovc_core *core)
{
	if (!core->detached)
		core->ops->request_service(core->host);
}

void riovc_reap(struct riovc_core *core)
{
	if (core->dma.halted)
		riovc_dma_flush(core);
	riovc_queues_reap(core);
	riovc_buffers_reap(core);
	riovc_direct_service(core);
	riovc_endpoints_reap(core);
}

void riovc_core_service(struct riovc_core *core)
{
	riovc_slots_service(core);
	riovc_boxes_service(core);
	riovc_dma_service(core);
	riovc_reap(core);
}

void riovc_drop(struct riovc_core *core, struct riovc_endpoint *endpoint,
		enum riovc_drop reason)
{
	core->counters.drops[reason]++;
	if (endpoint)
		endpoint->drops[reason]++;
	trace_riovc_drop(core->config.index, reason);
}

void riovc_wake_all(struct riovc_core *core)
{
	while (core->wakers) {
		struct riovc_endpoint *endpoint = core->wakers;

		core->wakers = endpoint->next_waker;
		endpoint->waking = false;
		core->ops->notify(endpoint->file);
	}
}

void riovc_tick_hurry(struct riovc_core *core)
{
	if (core->idle_ticks >= IDLE_AFTER_TICKS)
		core->ops->request_tick(core->host, TICK_MS);
	core->idle_ticks = 0;
}

static u32 tick_length(const struct riovc_core *core)
{
	return core->idle_ticks < IDLE_AFTER_TICKS ? 1 : IDLE_TICK_RATIO;
}

/* Returns whether it is waiting for something. */
static bool tick_mailbox(struct riovc_core *core, bool *more)
{
	if (core->state == MAILBOX_CLOSED)
		return false;
	/* Receive interrupts get lost, so look even when idle. */
	*more = riovc_receive_polling(core);
	riovc_peers_tick(core);
	return riovc_slots_tick(core);
}

static bool needs_ticks(const struct riovc_core *core)
{
	return core->state != MAILBOX_CLOSED || core->dma.open ||
	       core->raw.open_boxes || core->idle_ticks < IDLE_AFTER_TICKS ||
	       !list_empty(&core->direct.recalled);
}

bool riovc_core_tick(struct riovc_core *core)
{
	bool more = false, busy;
	unsigned long flags;

	env_lock(&core->lock, flags);
	if (core->detached)
		goto unlock;

	WRITE_ONCE(core->ticks, core->ticks + tick_length(core));
	core->raw.burst = 0;
	busy = tick_mailbox(core, &more);
	busy |= riovc_boxes_tick(core);
	busy |= riovc_dma_tick(core);
	riovc_direct_tick(core);
	riovc_transmit(core);

	if (busy || !list_empty(&core->watched) || !list_empty(&core->senders))
		core->idle_ticks = 0;
	else if (core->idle_ticks < IDLE_AFTER_TICKS)
		core->idle_ticks++;
	if (needs_ticks(core))
		core->ops->request_tick(core->host,
					TICK_MS * tick_length(core));
unlock:
	env_unlock(&core->lock, flags);
	return more;
}
