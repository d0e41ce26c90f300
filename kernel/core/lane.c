// SPDX-License-Identifier: MIT
/*
 * From jobs to transfers. An engine runs its transfers one at a time, and one
 * to a dead peer takes the whole response time-out. So a peer has an engine to
 * itself until that has drained, and peers take turns if there are too few.
 * At a peer, each process's channels have a line of jobs, and raw transfers have
 * one between them. The lines take turns, one transfer each.
 */
#include "kernel/core/internal.h"

/*
 * One slot stays empty. A callback that comes after its transfer was given up
 * then finds no other in its place: that would need the next one to be over.
 */
#define DEPTH_GOOD (RIOVC_TRANSFERS_PER_CHANNEL - 1)
/* Enough for an engine to run back to back. */
#define DEPTH_FED 2
#define TURN_TRANSFERS 8

/* Split jobs have at most this many engines beyond their peers' first. */
#define BORROWED_MAX 3
#define SPLIT_MIN 0x4000
#define SPLIT_ALIGN 0x1000
#define ALIGNMENT_MAX 256
/* An engine ends a packet at each multiple of this in the peer's addresses. */
#define PACKET_SIZE 256

struct dma_lane *riovc_lane_get(struct riovc_core *core, u16 destid)
{
	struct dma_lane **bucket = &core->dma.lanes[destid % LANE_BUCKETS];
	struct dma_lane *lane;

	for (lane = *bucket; lane; lane = lane->next)
		if (lane->destid == destid)
			return lane;

	lane = env_zalloc_atomic(sizeof(*lane));
	if (!lane)
		return NULL;
	lane->destid = destid;
	INIT_LIST_HEAD(&lane->node);
	INIT_LIST_HEAD(&lane->jobs);
	INIT_LIST_HEAD(&lane->turns);
	lane->next = *bucket;
	*bucket = lane;
	return lane;
}

void riovc_lanes_free(struct riovc_core *core)
{
	struct dma_lane *lane, *next;
	unsigned int i;

	for (i = 0; i < LANE_BUCKETS; i++) {
		for (lane = core->dma.lanes[i]; lane; lane = next) {
			next = lane->next;
			env_free(lane);
		}
	}
}

static bool same_line(const struct dma_job *a, const struct dma_job *b)
{
	if (a->raw || b->raw)
		return a->raw == b->raw;
	return a->endpoint->user == b->endpoint->user &&
	       a->endpoint->caller.pid == b->endpoint->caller.pid;
}

static void join_line(struct dma_lane *lane, struct dma_job *job)
{
	struct dma_job *first;

	list_for_each_entry(first, &lane->turns, turn) {
		if (same_line(first, job)) {
			INIT_LIST_HEAD(&job->turn);
			list_add_tail(&job->line, &first->line);
			return;
		}
	}
	INIT_LIST_HEAD(&job->line);
	list_add_tail(&job->turn, &lane->turns);
}

static void leave_line(struct dma_job *job)
{
	if (!list_empty(&job->turn) && !list_empty(&job->line))
		list_add(&list_first_entry(&job->line, struct dma_job, line)
				  ->turn,
			 &job->turn);
	list_del(&job->turn);
	list_del(&job->line);
}

void riovc_lane_add(struct riovc_core *core, struct dma_lane *lane,
		    struct dma_job *job)
{
	if (list_empty(&lane->jobs))
		list_add_tail(&lane->node, &core->dma.backlog);
	job->lane = lane;
	job->issued = 0;
	job->piece = 0;
	job->piece_issued = 0;
	job->transfers = 0;
	job->fault = RIOVC_DMA_OK;
	job->endpoint->jobs++;
	list_add_tail(&job->node, &lane->jobs);
	join_line(lane, job);
	riovc_tick_hurry(core);
}

void riovc_dma_queue(struct riovc_core *core, struct dma_lane *lane,
		     struct dma_job *job)
{
	riovc_lane_add(core, lane, job);
	riovc_pump_request(core);
}

static void unlist(struct dma_job *job)
{
	leave_line(job);
	list_del_init(&job->node);
	if (list_empty(&job->lane->jobs))
		list_del_init(&job->lane->node);
}

static void end_if_over(struct riovc_core *core, struct dma_job *job)
{
	struct riovc_endpoint *endpoint = job->endpoint;

	if (job->transfers || !list_empty(&job->node))
		return;
	job->end(job, job->fault);
	if (!--endpoint->jobs && endpoint->closed)
		riovc_request_service(core);
}

void riovc_lane_cancel(struct riovc_core *core, struct dma_job *job,
		       enum riovc_dma_fault fault)
{
	if (!job->fault)
		job->fault = fault;
	if (!list_empty(&job->node))
		unlist(job);
	end_if_over(core, job);
}

static void give_up_engine(struct dma_core *dma, struct dma_engine *engine)
{
	struct dma_lane *lane = engine->lane;

	dma->busy &= ~engine->bit;
	engine->lane = NULL;
	lane->engines--;
	if (lane->home == engine)
		lane->home = NULL;
	if (!list_empty(&lane->node))
		list_move_tail(&lane->node, &dma->backlog);
}

/* The oldest transfer of @engine is over, and the host has finished it. */
void riovc_lane_retire(struct riovc_core *core, struct dma_engine *engine,
		       enum riovc_dma_fault fault)
{
	struct dma_job *job = engine_slot(engine, engine->retired++)->job;
	struct dma_lane *lane = engine->lane;

	lane->record = fault ? LANE_SUSPECT : LANE_GOOD;
	lane->stuck -= engine->stuck;
	engine->stuck = false;
	engine->moved_at = core->ticks;
	if (engine->retired == engine->filled)
		give_up_engine(&core->dma, engine);

	job->transfers--;
	if (fault)
		riovc_lane_cancel(core, job, fault);
	else
		end_if_over(core, job);
}

static struct dma_engine *take_engine(struct riovc_core *core,
				      struct dma_lane *lane)
{
	struct dma_core *dma = &core->dma;
	const u32 idle = dma->open & ~dma->busy;
	struct dma_engine *engine;

	if (!idle) {
		riovc_engine_want(core);
		return NULL;
	}
	/* The lowest, so that the others fall idle and are given back. */
	engine = &dma->engines[fls(idle & -idle) - 1];
	dma->busy |= engine->bit;
	engine->lane = lane;
	engine->turn = 0;
	engine->moved_at = core->ticks;
	lane->engines++;
	return engine;
}

/* Peers that fail may hold one engine between them, or all but one. */
static bool suspects_have_enough(const struct dma_core *dma)
{
	unsigned int i, held = 0, others = 0;

	for (i = 0; i < ENGINES_MAX; i++) {
		const struct dma_engine *engine = &dma->engines[i];

		if (!engine->open || engine->stuck)
			continue;
		if (engine->lane && engine->lane->record == LANE_SUSPECT)
			held++;
		else
			others++;
	}
	return held && others <= 1;
}

static struct dma_engine *first_engine(struct riovc_core *core,
				       struct dma_lane *lane)
{
	struct dma_engine *engine;

	if (lane->record == LANE_SUSPECT && suspects_have_enough(&core->dma)) {
		riovc_engine_want(core);
		return NULL;
	}
	engine = take_engine(core, lane);
	if (!engine)
		core->dma.contended = true;
	return engine;
}

static bool may_borrow(const struct dma_core *dma)
{
	unsigned int i, borrowed = 0;
	const struct dma_engine *other;

	for (i = 0; i < ENGINES_MAX; i++) {
		const struct dma_engine *engine = &dma->engines[i];

		if (!engine->lane)
			continue;
		for (other = dma->engines; other->lane != engine->lane;)
			other++;
		borrowed += other != engine;
	}
	return borrowed < BORROWED_MAX;
}

static u32 load_of(const struct dma_engine *engine)
{
	return engine->filled - engine->retired;
}

static struct dma_engine *least_loaded(struct dma_core *dma,
				       const struct dma_lane *lane)
{
	struct dma_engine *engine, *best = NULL;

	for (engine = dma->engines; engine < dma->engines + ENGINES_MAX;
	     engine++)
		if (engine->lane == lane &&
		    (!best || load_of(engine) < load_of(best)))
			best = engine;
	return best;
}

/* An engine that has room for the lane's next transfer, or NULL. */
static struct dma_engine *choose_engine(struct riovc_core *core,
					struct dma_lane *lane, bool split,
					bool contended)
{
	struct dma_core *dma = &core->dma;
	struct dma_engine *engine = split ? NULL : lane->home;
	u32 depth = lane->record == LANE_GOOD && !split ? DEPTH_GOOD :
							  DEPTH_FED;

	if (!lane->engines)
		engine = first_engine(core, lane);
	else if (split && !contended && may_borrow(dma))
		engine = take_engine(core, lane);
	if (!engine && lane->engines)
		engine = least_loaded(dma, lane);
	if (!engine)
		return NULL;

	if (!split)
		lane->home = engine;
	if (lane->record == LANE_SUSPECT)
		depth = 1;
	if (load_of(engine) >= depth ||
	    (contended && engine->turn >= TURN_TRANSFERS))
		return NULL;
	return engine;
}

/*
 * A peer runs out of room for packets, however short they are. So a part of one
 * counts as a whole. A gap in local memory ends a packet too, so a transfer
 * stops at any that could add one.
 */
static u32 in_flight_limit(const struct dma_job *job)
{
	const u32 page_size = job->endpoint->core->config.page_size;
	const struct riovc_piece *piece = &job->pieces[job->piece];
	const u32 address = job->address + job->issued;
	u32 limit = job->lane->in_flight;
	u32 local;

	if (limit < PACKET_SIZE)
		return limit;
	limit -= limit % PACKET_SIZE + address % PACKET_SIZE;
	limit = min_t(u32, limit, piece->length - job->piece_issued);
	if (!piece->memory || piece->memory->kind != RIOVC_MEMORY_PINNED)
		return limit;

	local = piece->memory->origin + piece->offset + job->piece_issued;
	if ((local - address) % PACKET_SIZE)
		limit = min_t(u32, limit, page_size - local % page_size);
	return limit;
}

static u32 transfer_limit(const struct dma_job *job, bool split)
{
	u32 limit = RIOVC_TRANSFER_MAX;

	if (split) {
		const u32 part = DIV_ROUND_UP(job->length, BORROWED_MAX + 1);

		limit = max_t(u32, ALIGN(part, SPLIT_ALIGN), SPLIT_MIN);
	} else if (job->lane->in_flight) {
		limit = in_flight_limit(job);
	}
	limit = min_t(u32, limit, RIOVC_TRANSFER_MAX);
	return min_t(u32, limit, job->length - job->issued);
}

/* Move the next @limit bytes of @job to @slot, or as many pieces as fit. */
static void cut(struct dma_job *job, struct dma_slot *slot, u32 limit)
{
	struct riovc_transfer *transfer = &slot->transfer;
	u32 count = 0, length = 0;

	while (length < limit && count < RIOVC_PIECES_MAX) {
		const struct riovc_piece *from = &job->pieces[job->piece];
		struct riovc_piece *to = &slot->pieces[count++];
		const u32 skip = job->piece_issued;

		to->memory = from->memory;
		to->cpu = from->cpu ? (u8 *)from->cpu + skip : NULL;
		to->offset = from->offset + skip;
		to->length = min_t(u32, from->length - skip, limit - length);
		length += to->length;
		job->piece_issued += to->length;
		if (job->piece_issued == from->length) {
			job->piece++;
			job->piece_issued = 0;
		}
	}
	transfer->count = count;
	transfer->length = length;
	transfer->address = job->address + job->issued;
	job->issued += length;
}

static void fill(struct dma_core *dma, struct dma_engine *engine,
		 struct dma_job *job, bool split)
{
	struct dma_slot *slot = engine_slot(engine, engine->filled++);

	cut(job, slot, transfer_limit(job, split));
	slot->transfer.destid = job->destid;
	slot->transfer.read = job->read;
	slot->transfer.write_type = lane_write_type(job->lane, job->write_type);
	slot->job = job;
	slot->succeeded = false;
	slot->refused = false;
	slot->over = false;

	job->transfers++;
	engine->turn++;
	dma->changed |= engine->bit;
	list_move_tail(&job->turn, &job->lane->turns);
	if (job->issued == job->length)
		unlist(job);
}

static void feed(struct riovc_core *core, struct dma_lane *lane, bool contended)
{
	while (!list_empty(&lane->jobs) && !lane->stuck) {
		struct dma_job *job = list_first_entry(&lane->turns,
						       struct dma_job, turn);
		/* Only a single engine keeps to a limit on bytes in flight. */
		const bool split = job->split && !lane->in_flight &&
				   lane->record != LANE_SUSPECT;
		struct dma_engine *engine = choose_engine(
			core, lane, split, contended || core->dma.contended);

		if (!engine)
			return;
		fill(&core->dma, engine, job, split);
	}
}

void riovc_lanes_feed(struct riovc_core *core)
{
	struct dma_core *dma = &core->dma;
	const bool contended = dma->contended;
	struct dma_lane *lane, *next;

	dma->contended = false;
	list_for_each_entry_safe(lane, next, &dma->backlog, node)
		feed(core, lane, contended);
}

static int check_limits(const struct riovc_limits *limits, const char **why)
{
	const u32 alignment = limits->alignment;

	if (limits->write_type > RIOVC_WRITE_ALL)
		return riovc_refuse(why, -EINVAL, "the write type is unknown");
	if (alignment &&
	    (!is_power_of_2(alignment) || alignment > ALIGNMENT_MAX))
		return riovc_refuse(
			why, -EINVAL,
			"a peer's alignment is a power of two up to 256, or 0");
	if (alignment && limits->in_flight & (alignment - 1))
		return riovc_refuse(
			why, -EINVAL,
			"the bytes in flight are a multiple of the alignment");
	return 0;
}

int riovc_limits(struct riovc_endpoint *endpoint, struct riovc_limits *limits)
{
	const bool set = limits->flags & RIOVC_LIMITS_SET;
	struct riovc_core *core = endpoint->core;
	struct dma_lane *lane;
	unsigned long flags;
	int error;

	if (limits->flags & ~RIOVC_LIMITS_SET || limits->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	error = riovc_check_destid(core, limits->destid, &endpoint->why);
	if (!error && set)
		error = check_limits(limits, &endpoint->why);
	if (error)
		return error;

	env_lock(&core->lock, flags);
	lane = riovc_lane_get(core, limits->destid);
	if (lane && set) {
		lane->write_type = limits->write_type;
		lane->in_flight = limits->in_flight;
		lane->alignment = limits->alignment;
	} else if (lane) {
		limits->write_type = lane->write_type;
		limits->in_flight = lane->in_flight;
		limits->alignment = lane->alignment;
	}
	env_unlock(&core->lock, flags);
	return lane ? 0 : -ENOMEM;
}
