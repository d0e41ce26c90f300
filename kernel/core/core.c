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
	core->ops = ops;
	core->host = host;
	core->config = *config;
	memcpy(core->name, config->name,
	       strnlen(config->name, sizeof(core->name) - 1));
	core->config.name = core->name;
	core->id = RIOVC_ID_NONE;
	core->idle_ticks = IDLE_AFTER_TICKS;
	INIT_LIST_HEAD(&core->endpoints);
	INIT_LIST_HEAD(&core->senders);
	INIT_LIST_HEAD(&core->blocked);
	INIT_LIST_HEAD(&core->watched);
	INIT_LIST_HEAD(&core->bells);
	return core;
}

void riovc_core_stop(struct riovc_core *core, bool removed)
{
	struct riovc_endpoint *endpoint;
	unsigned long flags;

	env_lock(&core->lock, flags);
	WRITE_ONCE(core->stopped, true);
	list_for_each_entry(endpoint, &core->endpoints, node) {
		if (endpoint->shared)
			WRITE_ONCE(endpoint->shared->removed, 1);
		core->ops->notify(endpoint->file);
	}
	env_unlock(&core->lock, flags);

	riovc_mailbox_close(core, removed);
	if (core->doorbell_claimed)
		core->ops->release_doorbell(core->host, core->config.doorbell);
	core->doorbell_claimed = false;
}

void riovc_core_destroy(struct riovc_core *core)
{
	riovc_peers_free(core);
	env_free(core);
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

bool riovc_core_tick(struct riovc_core *core)
{
	bool more = false, busy;
	unsigned long flags;

	env_lock(&core->lock, flags);
	if (core->state == MAILBOX_CLOSED)
		goto unlock;

	core->ticks += tick_length(core);
	/* Receive interrupts get lost, so look even when idle. */
	more = riovc_receive(core);
	riovc_peers_tick(core);
	busy = riovc_slots_tick(core);
	riovc_transmit(core);

	if (busy || !list_empty(&core->watched) || !list_empty(&core->senders))
		core->idle_ticks = 0;
	else if (core->idle_ticks < IDLE_AFTER_TICKS)
		core->idle_ticks++;
	core->ops->request_tick(core->host, TICK_MS * tick_length(core));
unlock:
	env_unlock(&core->lock, flags);
	return more;
}
