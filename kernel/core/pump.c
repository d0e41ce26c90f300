// SPDX-License-Identifier: MIT
/*
 * Starting transfers, and learning how they ended.
 *
 * The host's DMA calls cannot be made under the lock, so the pump works in
 * rounds: it plans under the lock, and then acts without it. One caller pumps
 * at a time, and does the work of any that come meanwhile.
 *
 * Only its callback proves that a transfer succeeded. One that failed has none,
 * and reads as complete. So it has failed if a later one calls back first, or
 * if it stays complete for a while with no callback.
 */
#include "kernel/core/internal.h"

/* From a transfer's reading as complete to the latest time for its callback. */
#define GRACE_TICKS (48 / TICK_MS)
/* Over twice the longest response time-out that hardware has by default. */
#define STUCK_TICKS (10000 / TICK_MS)
#define ROUNDS_MAX 32

/* Take an engine out of *@mask. NULL when that is empty. */
static struct dma_engine *next_engine(struct dma_core *dma, u32 *mask)
{
	const int last = fls(*mask);

	if (last <= 0)
		return NULL;
	*mask &= ~BIT(last - 1);
	return &dma->engines[last - 1];
}

void riovc_pump_request(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;

	if (dma->pumping || dma->pump_requested || dma->halted)
		return;
	dma->pump_requested = true;
	core->ops->dma->request_pump(core->host);
}

/* Returns whether the round has anything to do. */
static bool plan(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	struct dma_engine *engine;
	u32 rest;

	if (!core->stopped)
		riovc_lanes_feed(core);
	dma->checking = dma->check_wanted;
	dma->check_wanted = false;
	dma->round = dma->checking ? dma->busy : dma->changed;
	dma->changed = 0;

	for (rest = dma->round; (engine = next_engine(dma, &rest));) {
		engine->start_from = engine->started;
		engine->started = engine->filled;
		engine->finish_until = engine->judged;
	}
	return dma->round || dma->checking;
}

static void look_for_failures(struct riovc_core *core,
			      struct dma_engine *engine)
{
	u32 at;

	for (at = engine->finish_until; at != engine->start_from; at++) {
		struct dma_slot *slot = engine_slot(engine, at);

		if (slot->over || slot->refused)
			continue;
		if (!core->ops->dma->is_over(core->host, &slot->transfer))
			return;
		slot->over = true;
		slot->over_at = READ_ONCE(core->ticks);
	}
}

/* Without the lock. */
static void act(struct riovc_core *core, struct dma_engine *engine)
{
	const struct riovc_dma_ops *ops = core->ops->dma;
	struct dma_slot *slot;
	u32 at;

	for (at = engine->start_from; at != engine->started; at++) {
		slot = engine_slot(engine, at);
		slot->refused = ops->start(core->host, &slot->transfer);
	}
	for (at = engine->retired; at != engine->finish_until; at++) {
		slot = engine_slot(engine, at);
		if (!slot->refused)
			ops->finish(core->host, &slot->transfer);
	}
	if (unlikely(core->dma.checking))
		look_for_failures(core, engine);
}

static enum riovc_dma_fault verdict(const struct dma_slot *slot)
{
	if (slot->succeeded)
		return RIOVC_DMA_OK;
	return slot->refused ? RIOVC_DMA_REFUSED : RIOVC_DMA_FAILED;
}

static bool has_failed(const struct riovc_core *core,
		       const struct dma_slot *slot)
{
	return slot->refused ||
	       (slot->over && core->ticks - slot->over_at >= GRACE_TICKS);
}

/* Returns whether it retired any transfer. */
static bool settle_engine(struct riovc_core *core, struct dma_engine *engine)
{
	const bool any = engine->retired != engine->finish_until;

	while (engine->retired != engine->finish_until)
		riovc_lane_retire(
			core, engine,
			verdict(engine_slot(engine, engine->retired)));

	while (engine->judged != engine->started &&
	       has_failed(core, engine_slot(engine, engine->judged))) {
		engine->judged++;
		core->dma.changed |= engine->bit;
	}
	return any;
}

static void report_stuck(struct riovc_core *core, struct dma_job *job)
{
	if (!job->stuck)
		return;
	job->stuck(job);
	riovc_lane_cancel(core, job, RIOVC_DMA_STUCK);
}

static void watch_engine(struct riovc_core *core, struct dma_engine *engine)
{
	u32 at;

	if (engine->stuck || engine->judged != engine->retired ||
	    engine_slot(engine, engine->retired)->over ||
	    core->ticks - engine->moved_at < STUCK_TICKS)
		return;

	engine->stuck = true;
	engine->lane->stuck++;
	for (at = engine->retired; at != engine->filled; at++)
		report_stuck(core, engine_slot(engine, at)->job);
}

/* Nor is anyone left waiting behind a stuck engine, or for one. */
static void watch_backlog(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	bool hopeless = dma->denied || dma->open == BIT(ENGINES_MAX) - 1;
	struct dma_job *job, *next_job;
	struct dma_lane *lane, *next;
	struct dma_engine *engine;
	u32 rest;

	for (rest = dma->open; (engine = next_engine(dma, &rest));)
		hopeless = hopeless && engine->stuck;

	list_for_each_entry_safe(lane, next, &dma->backlog, node) {
		if (!hopeless && !lane->stuck)
			continue;
		list_for_each_entry_safe(job, next_job, &lane->jobs, node)
			report_stuck(core, job);
	}
}

static void watch(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	struct dma_engine *engine;
	u32 rest;

	for (rest = dma->busy; (engine = next_engine(dma, &rest));)
		watch_engine(core, engine);
	watch_backlog(core);
}

static void settle(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	struct dma_engine *engine;
	bool ended = dma->checking;
	u32 rest;

	for (rest = dma->round; (engine = next_engine(dma, &rest));)
		ended |= settle_engine(core, engine);
	if (unlikely(dma->checking))
		watch(core);
	if (ended)
		riovc_transmit(core);
}

bool riovc_pump_claim(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;

	if (dma->pumping || dma->halted)
		return false;
	dma->pumping = plan(core);
	return dma->pumping;
}

void riovc_pump_run(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	unsigned int rounds = 0;
	struct dma_engine *engine;
	unsigned long flags;
	bool more;
	u32 rest;

	do {
		for (rest = dma->round; (engine = next_engine(dma, &rest));)
			act(core, engine);

		env_lock(&core->lock, flags);
		settle(core);
		more = ++rounds < ROUNDS_MAX && plan(core);
		dma->pumping = more;
		if (rounds == ROUNDS_MAX)
			riovc_pump_request(core);
		env_unlock(&core->lock, flags);
	} while (more);
}

void riovc_core_pump(struct riovc_core *core)
{
	unsigned long flags;
	bool claimed;

	env_lock(&core->lock, flags);
	core->dma.pump_requested = false;
	claimed = riovc_pump_claim(core);
	env_unlock(&core->lock, flags);
	if (claimed)
		riovc_pump_run(core);
}

void riovc_core_dma_done(struct riovc_core *core,
			 struct riovc_transfer *transfer)
{
	struct dma_engine *engine = &core->dma.engines[transfer->channel];
	unsigned long flags;
	bool claimed = false;
	u32 skipped;

	env_lock(&core->lock, flags);
	skipped = (transfer->index - engine->judged) %
		  RIOVC_TRANSFERS_PER_CHANNEL;
	if (skipped < engine->started - engine->judged) {
		engine->slots[transfer->index].succeeded = true;
		engine->judged += skipped + 1;
		core->dma.changed |= BIT(transfer->channel);
		claimed = riovc_pump_claim(core);
	}
	env_unlock(&core->lock, flags);
	if (claimed)
		riovc_pump_run(core);
}
