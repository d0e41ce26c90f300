/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_RAW_HANDLE_H
#define RIOVC_LIB_RAW_HANDLE_H

#include <common/list.h>

#include "lib/raw/queue.h"

enum mem_kind {
	MEM_BUFFER,
	MEM_REGISTERED,
	MEM_INBOUND,
	MEM_OUTBOUND,
};

struct riovc_mem {
	struct list_head node;
	struct riovc_raw *raw;
	struct riovc_region region;
	struct port_region mapped; /* unless registered */
	void *data;
	size_t size;
	size_t skipped; /* bytes of the region before @data */
	enum mem_kind kind;
	bool read_only;
};

struct riovc_raw {
	struct raw_queue queue; /* of DMA, started by its first use */
	struct list_head mems;
	u32 unreaped;
	/*
	 * Blocking calls go through a handle of their own, so that they neither
	 * take the application's completions nor follow its pacing.
	 */
	pthread_mutex_t copy_lock;
	struct riovc_raw *copier;
	struct riovc_mem *bounce;
};

/* riovc_raw_open() on a port, which it takes over, also on failure. */
int raw_open_on(struct port *port, struct riovc_raw **raw);
/* Likewise riovc_db_open(). */
int db_open_on(struct port *port, unsigned int depth, struct riovc_db **db);

/* Make @command, whose @argument starts with a region, and adopt that. */
int raw_mem_make(struct riovc_raw *raw, u32 command, void *argument,
		 const struct riovc_mem *like, struct riovc_mem **result);

/* Whether @length bytes from @address are all on the fabric. */
int raw_check_range(u64 address, u64 length);
bool raw_is_zero(const u32 *words, size_t count);

#endif
