// SPDX-License-Identifier: MIT
/*
 * Taking DMA channels and giving them back. Other drivers want them too, so a
 * user holds just one, and the rest are open only while they have work. A busy
 * one is never closed: terminating it would disable it for good.
 */
#include "kernel/core/internal.h"

#define IDLE_TICKS (1000 / TICK_MS)
#define RETRY_TICKS (1000 / TICK_MS)
/* Each of an engine's transfers may take a time-out. */
#define DRAIN_TICKS_MAX (RIOVC_TRANSFERS_PER_CHANNEL * 10000 / TICK_MS)
#define ALL_ENGINES (BIT(ENGINES_MAX) - 1)

void riovc_dma_init(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	u32 channel, index;

	INIT_LIST_HEAD(&dma->backlog);
	for (channel = 0; channel < ENGINES_MAX; channel++) {
		dma->engines[channel].bit = BIT(channel);
		for (index = 0; index < RIOVC_TRANSFERS_PER_CHANNEL; index++) {
			struct dma_slot *slot =
				&dma->engines[channel].slots[index];

			slot->transfer.pieces = slot->pieces;
			slot->transfer.channel = channel;
			slot->transfer.index = index;
		}
	}
}

static int open_engine(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	unsigned long flags;
	u32 channel = 0;
	int error;

	while (dma->engines[channel].open)
		channel++;
	error = core->ops->dma->open(core->host, channel);

	env_lock(&core->lock, flags);
	dma->engine_wanted = false;
	dma->denied = error;
	dma->denied_at = core->ticks;
	if (!error) {
		dma->open |= BIT(channel);
		dma->engines[channel].open = true;
		dma->engines[channel].moved_at = core->ticks;
		riovc_tick_hurry(core);
		if (!list_empty(&dma->backlog))
			riovc_pump_request(core);
	}
	env_unlock(&core->lock, flags);
	return error;
}

void riovc_engine_want(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;

	if (dma->engine_wanted || dma->open == ALL_ENGINES ||
	    (dma->denied && core->ticks - dma->denied_at < RETRY_TICKS))
		return;
	dma->engine_wanted = true;
	riovc_request_service(core);
}

static bool is_spare(const struct riovc_core *core, u32 channel)
{
	const struct dma_core *dma = &core->dma;
	const struct dma_engine *engine = &dma->engines[channel];

	if (!engine->open || engine->lane)
		return false;
	if (!dma->users && list_empty(&dma->backlog))
		return true;
	return dma->open != BIT(channel) &&
	       core->ticks - engine->moved_at >= IDLE_TICKS;
}

static void close_spare_engines(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	u32 channel = ENGINES_MAX;
	unsigned long flags;
	bool spare;

	while (channel--) {
		env_lock(&core->lock, flags);
		spare = is_spare(core, channel);
		if (spare) {
			dma->open &= ~BIT(channel);
			dma->engines[channel].open = false;
			dma->denied = false;
		}
		env_unlock(&core->lock, flags);
		if (spare)
			core->ops->dma->close(core->host, channel, false);
	}
}

static void add_users(struct riovc_core *core, int count)
{
	unsigned long flags;

	env_lock(&core->lock, flags);
	core->dma.users += count;
	env_unlock(&core->lock, flags);
}

int riovc_dma_get(struct riovc_core *core, const char **why)
{
	int error = 0;

	if (core->stopped)
		return riovc_refuse(why, -ENODEV, "the mport is gone");
	if (!(core->config.features & RIOVC_FEATURE_DMA))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "this mport has no DMA engine");
	if (!core->dma.open)
		error = open_engine(core);
	if (error == -EBUSY)
		return riovc_refuse(
			why, error,
			"every DMA channel of the mport is taken, as by users of rio_mport_cdev");
	if (error)
		return riovc_refuse(
			why, error,
			"the mport driver could not open a DMA channel");
	add_users(core, 1);
	return 0;
}

void riovc_dma_put(struct riovc_core *core)
{
	add_users(core, -1);
	close_spare_engines(core);
}

bool riovc_dma_tick(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	bool waiting = false;
	u32 channel;

	for (channel = 0; dma->open >> channel; channel++) {
		const struct dma_engine *engine = &dma->engines[channel];

		if (engine->lane && !engine->stuck)
			waiting = true;
		if (is_spare(core, channel))
			riovc_request_service(core);
	}
	if (dma->busy || !list_empty(&dma->backlog)) {
		dma->check_wanted = true;
		riovc_pump_request(core);
	}
	return waiting;
}

void riovc_dma_service(struct riovc_core *core)
{
	close_spare_engines(core);
	if (READ_ONCE(core->dma.engine_wanted) && !core->stopped &&
	    core->dma.open != ALL_ENGINES)
		open_engine(core);
}

/* Take the pump for good, unless it runs or, with @drain, has more to do. */
static bool take_pump(struct riovc_core *core, bool drain)
{
	struct dma_core *dma = &core->dma;
	unsigned long flags;
	u32 channel;
	bool halted;

	env_lock(&core->lock, flags);
	halted = !dma->pumping;
	for (channel = 0; drain && channel < ENGINES_MAX; channel++)
		if (dma->engines[channel].lane && !dma->engines[channel].stuck)
			halted = false;
	dma->halted = halted;
	env_unlock(&core->lock, flags);
	return halted;
}

/* The mport is being removed, so no more callbacks will come. */
static void flush_engine(struct riovc_core *core, struct dma_engine *engine)
{
	unsigned long flags;
	u32 at;

	for (at = engine->retired; at != engine->started; at++) {
		struct dma_slot *slot = engine_slot(engine, at);

		if (!slot->refused)
			core->ops->dma->finish(core->host, &slot->transfer);
	}

	env_lock(&core->lock, flags);
	engine->judged = engine->started;
	while (engine->lane)
		riovc_lane_retire(
			core, engine,
			engine_slot(engine, engine->retired)->succeeded ?
				RIOVC_DMA_OK :
				RIOVC_DMA_GONE);
	env_unlock(&core->lock, flags);
}

static struct dma_job *first_waiting(struct dma_core *dma)
{
	struct dma_lane *lane = list_first_entry_or_null(&dma->backlog,
							 struct dma_lane, node);

	if (!lane)
		return NULL;
	return list_first_entry(&lane->jobs, struct dma_job, node);
}

void riovc_dma_flush(struct riovc_core *core)
{
	unsigned long flags;
	struct dma_job *job;

	env_lock(&core->lock, flags);
	do {
		job = first_waiting(&core->dma);
		if (job)
			riovc_lane_cancel(core, job, RIOVC_DMA_GONE);
		riovc_transmit(core);
	} while (first_waiting(&core->dma));
	env_unlock(&core->lock, flags);
}

/*
 * An engine that is stuck on an mport that stays may yet touch its memory. Its
 * jobs therefore never end, and what they hold is never freed.
 */
void riovc_dma_stop(struct riovc_core *core, bool removed)
{
	struct dma_core *dma = &core->dma;
	unsigned long flags;
	u32 ticks, channel;

	for (ticks = 0; !take_pump(core, !removed && ticks < DRAIN_TICKS_MAX);
	     ticks++)
		core->ops->sleep(core->host, TICK_MS);

	for (channel = 0; channel < ENGINES_MAX; channel++) {
		struct dma_engine *engine = &dma->engines[channel];

		if (!engine->open)
			continue;
		core->ops->dma->close(core->host, channel, engine->lane);
		if (removed)
			flush_engine(core, engine);
	}

	env_lock(&core->lock, flags);
	dma->open = 0;
	for (channel = 0; channel < ENGINES_MAX; channel++)
		dma->engines[channel].open = false;
	env_unlock(&core->lock, flags);
	riovc_dma_flush(core);
}
