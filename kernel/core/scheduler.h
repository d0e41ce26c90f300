/* SPDX-License-Identifier: MIT */
/*
 * The inside of the DMA scheduler: lane.c decides what goes to which channel,
 * pump.c has the host start and finish it, and engine.c opens and closes the
 * channels. Functions here need the lock unless they say so.
 */
#ifndef RIOVC_CORE_SCHEDULER_H
#define RIOVC_CORE_SCHEDULER_H

#include "kernel/core/dma.h"

/* One is left for rio_mport_cdev. */
#define ENGINES_MAX (RIOVC_DMA_CHANNELS_MAX - 1)
#define LANE_BUCKETS 64

/* How a peer's last transfer went, which decides how many it may queue. */
enum lane_record {
	LANE_UNTRIED,
	LANE_GOOD,
	LANE_SUSPECT,
};

/* All that goes to one peer. A record lasts as long as the core. */
struct dma_lane {
	struct dma_lane *next; /* in its bucket */
	struct list_head node; /* in dma->backlog, while it has @jobs */
	struct list_head jobs; /* that are not wholly with an engine */
	struct list_head turns; /* each line's first, served in turn */
	struct dma_engine *home; /* has its jobs that are not split */
	enum lane_record record;
	u32 engines; /* that it holds */
	u32 stuck; /* of those */
	u32 in_flight; /* these three are as in struct riovc_limits */
	u32 alignment;
	enum riovc_write_type write_type;
	u16 destid;
};

struct dma_slot {
	struct riovc_transfer transfer;
	struct dma_job *job;
	bool succeeded;
	/* These are the pump's. */
	bool refused;
	bool over;
	u32 over_at;
	struct riovc_piece pieces[RIOVC_PIECES_MAX];
};

/*
 * A DMA channel. Its slots are a ring, and the indices from @filled to
 * @retired follow one another in that order.
 */
struct dma_engine {
	struct dma_lane *lane; /* NULL while it is idle */
	u32 bit; /* that stands for it in the masks below */
	u32 filled;
	u32 started; /* in or before the pump's present round */
	u32 judged; /* known to have succeeded or failed */
	u32 retired;
	u32 turn; /* transfers since @lane took it */
	u32 moved_at; /* the tick at which it was taken, or one was retired */
	bool open;
	bool stuck;

	/* What the pump does in this round, without the lock. */
	u32 start_from;
	u32 finish_until;
	struct dma_slot slots[RIOVC_TRANSFERS_PER_CHANNEL];
};

struct dma_core {
	struct list_head backlog; /* lanes, served in turn */
	/* These have a bit for each engine. */
	u32 open;
	u32 busy;
	u32 changed; /* has something to start or to finish */
	u32 round; /* is in the pump's present round */

	u32 users;
	u32 denied_at; /* the tick at which opening last failed */
	bool denied;
	bool engine_wanted;
	bool contended; /* a lane waits for an engine */
	bool pumping;
	bool pump_requested;
	bool check_wanted; /* for transfers that failed */
	bool checking;
	bool halted;

	struct dma_lane *lanes[LANE_BUCKETS];
	struct dma_engine engines[ENGINES_MAX];
};

static inline struct dma_slot *engine_slot(struct dma_engine *engine, u32 at)
{
	return &engine->slots[at % RIOVC_TRANSFERS_PER_CHANNEL];
}

/* lane.c. As riovc_dma_queue(), but the caller sees to the pump. */
void riovc_lane_add(struct riovc_core *core, struct dma_lane *lane,
		    struct dma_job *job);
/* Start no more of @job. It ends at once, unless an engine has a part. */
void riovc_lane_cancel(struct riovc_core *core, struct dma_job *job,
		       enum riovc_dma_fault fault);
void riovc_lane_retire(struct riovc_core *core, struct dma_engine *engine,
		       enum riovc_dma_fault fault);
void riovc_lanes_feed(struct riovc_core *core);
void riovc_lanes_free(struct riovc_core *core); /* without the lock */
/* Sleeps, and takes the lock itself. */
int riovc_limits(struct riovc_endpoint *endpoint, struct riovc_limits *limits);

static inline enum riovc_write_type lane_write_type(const struct dma_lane *lane,
						    enum riovc_write_type type)
{
	if (type == RIOVC_WRITE_DEFAULT)
		type = lane->write_type;
	return type == RIOVC_WRITE_DEFAULT ? RIOVC_WRITE_LAST : type;
}

/* pump.c. After true, drop the lock and call riovc_pump_run(). */
bool riovc_pump_claim(struct riovc_core *core);
void riovc_pump_run(struct riovc_core *core);
void riovc_pump_request(struct riovc_core *core);

/* engine.c. The tick returns whether it is waiting for something. */
void riovc_dma_init(struct riovc_core *core);
void riovc_engine_want(struct riovc_core *core);
bool riovc_dma_tick(struct riovc_core *core);
/* These three sleep, and take the lock themselves. */
void riovc_dma_service(struct riovc_core *core);
void riovc_dma_stop(struct riovc_core *core, bool removed);
/* After stop: end the jobs that no engine has. */
void riovc_dma_flush(struct riovc_core *core);

#endif
