/* SPDX-License-Identifier: MIT */
/* The mport's DMA channels, for raw transfers and for the direct path. */
#ifndef RIOVC_CORE_DMA_H
#define RIOVC_CORE_DMA_H

#include <common/list.h>

#include "kernel/core/core.h"

struct dma_lane;

/*
 * Raw jobs for one peer, unless they are split, start and end in the order in
 * which they were queued. So do one process's other jobs. Until a job has ended,
 * its endpoint is not retired.
 */
struct dma_job {
	struct riovc_endpoint *endpoint;
	const struct riovc_piece *pieces;
	u32 count;
	u32 length;
	u64 address;
	u16 destid;
	bool read;
	bool split;
	bool raw;
	enum riovc_write_type write_type;
	/*
	 * Under the lock, once, when no engine has the job any more, at stop
	 * too; riovc_transmit() follows. It may queue another, or this one.
	 */
	void (*end)(struct dma_job *job, enum riovc_dma_fault fault);
	/*
	 * Optional, under the lock, and maybe more than once: it is held up by
	 * an engine that has stopped moving. No more of it is started, so it
	 * may end out of turn. Without this call a job waits.
	 */
	void (*stuck)(struct dma_job *job);

	/* The rest is the scheduler's. */
	struct list_head node; /* in lane->jobs */
	struct list_head line; /* a ring of those there that keep their order */
	struct list_head turn; /* in lane->turns, if it is the first of those */
	struct dma_lane *lane;
	u32 issued; /* bytes that have gone to engines */
	u32 piece; /* the first that has not gone whole */
	u32 piece_issued;
	u32 transfers; /* that engines still have */
	enum riovc_dma_fault fault;
};

/* These two sleep. A user holds the channels open, as long as it has jobs. */
int riovc_dma_get(struct riovc_core *core, const char **why);
void riovc_dma_put(struct riovc_core *core);

/* Under the lock. NULL for lack of memory. A lane lasts as long as the core. */
struct dma_lane *riovc_lane_get(struct riovc_core *core, u16 destid);
/* Under the lock, in any context. The job starts soon. @lane is its peer's. */
void riovc_dma_queue(struct riovc_core *core, struct dma_lane *lane,
		     struct dma_job *job);

#endif
