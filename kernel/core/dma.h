/* SPDX-License-Identifier: MIT */
/* The mport's DMA channels, for raw transfers and for the direct path. */
#ifndef RIOVC_CORE_DMA_H
#define RIOVC_CORE_DMA_H

#include <common/list.h>

#include "kernel/core/core.h"

/*
 * Jobs for one peer that are not split start and end in the order in which they
 * were queued. Until a job has ended, its endpoint is not retired.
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
	enum riovc_write_type write_type;
	/*
	 * Under the lock, once, when no engine has the job any more, at stop
	 * too; riovc_transmit() follows. It may queue another, or this one.
	 */
	void (*end)(struct dma_job *job, enum riovc_dma_fault fault);

	/* The rest is the scheduler's. */
	struct list_head node;
};

/* These two sleep. A user holds the channels open, as long as it has jobs. */
int riovc_dma_get(struct riovc_core *core, const char **why);
void riovc_dma_put(struct riovc_core *core);

/* Under the lock, in any context. The job starts soon. */
void riovc_dma_queue(struct riovc_core *core, struct dma_job *job);

#endif
