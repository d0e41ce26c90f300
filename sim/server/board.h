/* SPDX-License-Identifier: MIT */
/*
 * A board: one mport of the model with a driver core on it. It stands in for
 * Linux's RapidIO core and for riovc.ko's glue, for a host that has one thread.
 * It does no I/O and reads no clock.
 */
#ifndef RIOVC_SERVER_BOARD_H
#define RIOVC_SERVER_BOARD_H

#include "kernel/core/core.h"
#include "sim/model/model.h"

struct board;

struct board_ops {
	/*
	 * These two run under the core's or the model's lock, and only take
	 * note. Call board_run() soon; it is not asked for again before then.
	 */
	void (*request_run)(void *host);
	/* Call board_tick() once, in @ms. Replaces an earlier request. */
	void (*request_tick)(void *host, u32 ms);
	/* Let @ms pass, and meanwhile run and tick all boards, this one too. */
	void (*sleep)(void *host, u32 ms);

	/* As in struct riovc_core_ops. */
	void *(*share)(void *file, u32 offset, u32 size);
	void (*unshare)(void *file, void *memory, u32 size);
	void (*notify)(void *file);
};

/*
 * Starts @node, an mport of a model whose raise() is board_raise(). The ops may
 * be called before it returns. @seed fixes the core's tokens, and may be the
 * same for all boards. NULL if there is no memory.
 */
struct board *board_create(struct model_node *node, u32 seed,
			   const struct board_ops *ops, void *host);
/* After its last endpoint has closed. Then the model may only be destroyed. */
void board_destroy(struct board *board);

/* For riovc_endpoint_open() and the like. */
struct riovc_core *board_core(const struct board *board);
/* After MODEL_REMOVE. Endpoints live on, and their calls fail. */
void board_remove(struct board *board);
bool board_removed(const struct board *board);

void board_raise(void *mport, enum model_line line);
/* Does a bounded batch of work, and asks for another run if more is left. */
void board_run(struct board *board);
void board_tick(struct board *board);

#endif
