/* SPDX-License-Identifier: MIT */
/*
 * A board: one mport of the model with a driver core on it. It stands in for
 * Linux's RapidIO core and for riovc.ko's glue, for a host that has one thread.
 * It takes its time from that host.
 */
#ifndef RIOVC_SERVER_BOARD_H
#define RIOVC_SERVER_BOARD_H

#include <sys/types.h>

#include <common/list.h>

#include "kernel/core/core.h"
#include "sim/model/model.h"

struct board;

/* An open file, within the host's record of it. The ops' @file points here. */
struct board_file {
	struct board *board;
	struct riovc_endpoint *endpoint;
	struct list_head pacing;
	u64 pace_at[RIOVC_QUEUE_KINDS];
	pid_t pid; /* whose memory it registers */
	bool closed;
};

/* The host_data of a struct riovc_memory. */
struct board_memory {
	struct board *board;
	struct riovc_memory *memory;
	struct list_head exposures; /* the host's, for what it likes */
	struct board_file *owner; /* of pinned memory */
	u64 bus;
	u32 window; /* outbound, if @mapped */
	bool mapped;
};

struct board_ops {
	/*
	 * These three run under the core's or the model's lock, and only take
	 * note. Call board_run() soon; it is not asked for again before then.
	 */
	void (*request_run)(void *host);
	/* Call board_tick() once, in @ms. Replaces an earlier request. */
	void (*request_tick)(void *host, u32 ms);
	/* Likewise for board_alarm(), at a time by now(), or MODEL_NEVER. */
	void (*request_alarm)(void *host, u64 deadline);
	u64 (*now)(void *host);
	/* Optional. Nanoseconds since the epoch, if now() gives another time. */
	u64 (*date)(void *host);
	/* Let @ms pass, and meanwhile run and tick all boards, this one too. */
	void (*sleep)(void *host, u32 ms);
	/*
	 * Optional. A message, doorbell or transfer is about to leave, so pass
	 * on the stores that came before it. Must not call the core.
	 */
	void (*send_stores)(void *host);
	/* Optional. As in struct riovc_core_ops. */
	void (*announce)(void *host, const struct riovc_link_event *event);

	/* Fresh zeroed pages, for munmap(); or NULL. */
	void *(*allocate)(size_t size);
	/* From the file's process, or with @store to it. */
	bool (*copy_user)(const struct board_file *file, u64 address,
			  void *data, u32 length, bool store);

	/* As in struct riovc_core_ops and struct riovc_memory_ops. */
	void *(*share)(void *file, u32 offset, u32 size);
	void (*unshare)(void *file, void *memory, u32 size);
	void (*notify)(void *file);
	void (*retire)(void *file);
	int (*expose)(void *file, u32 handle, struct riovc_memory *memory,
		      u32 offset, u32 size);
	void (*conceal)(void *file, u32 handle);
};

/*
 * Starts @node, an mport of a model whose ops include the four below. The ops
 * may be called before it returns. The seed fixes the core's tokens, and may be
 * the same for all boards. NULL if there is no memory.
 */
struct board *board_create(struct model_node *node,
			   const struct model_config *config,
			   const struct board_ops *ops, void *host);
/* After its last file has closed. Then the model may only be destroyed. */
void board_destroy(struct board *board);

void board_raise(void *mport, enum model_line line);
bool board_read_bus(void *mport, u64 bus, void *data, u32 length);
bool board_write_bus(void *mport, u64 bus, const void *data, u32 length);
bool board_copy_bus(void *from, u64 source, void *to, u64 destination,
		    u32 length);

struct riovc_core *board_core(const struct board *board);
/* After MODEL_REMOVE. Files live on, and their calls fail. */
void board_remove(struct board *board);
bool board_removed(const struct board *board);

/* Does a bounded batch of work, and asks for another run if more is left. */
void board_run(struct board *board);
void board_tick(struct board *board);
void board_alarm(struct board *board);

/* Returns as riovc_endpoint_open() does. The caller has set file->pid. */
int board_open(struct board *board, struct board_file *file,
	       const struct riovc_caller *caller);
/* The file stays until retire(), which may come before this returns. */
void board_close(struct board_file *file);

/* Through the outbound window @memory. */
void board_store(const struct riovc_memory *memory, u32 offset,
		 const void *data, u32 length);
void board_fetch(const struct riovc_memory *memory, u32 offset, void *data,
		 u32 length);
/*
 * The memory that stores to this part of @memory reach at once and unharmed,
 * and where in it they start; or NULL. Good until model_epoch() changes.
 */
struct board_memory *board_resolve(const struct riovc_memory *memory,
				   u32 offset, u32 length, u32 *target_offset);

#endif
