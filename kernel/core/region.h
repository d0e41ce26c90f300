/* SPDX-License-Identifier: MIT */
/* An endpoint's regions. All of these sleep, and take the lock themselves. */
#ifndef RIOVC_CORE_REGION_H
#define RIOVC_CORE_REGION_H

#include "kernel/core/core.h"

/* Part of whatever a handle stands for. */
struct region {
	struct riovc_endpoint *endpoint;
	u32 handle;
	bool exposed;
	/* What is mapped, unless @memory is NULL. */
	struct riovc_memory *memory;
	u32 offset;
	u32 size;
	u32 overhead; /* bytes of the driver's own, where its user chose how many */
	/*
	 * The process has released it or closed its file, and can no longer
	 * reach the memory. The endpoint may be freed when this returns.
	 */
	void (*release)(struct region *region);
};

/*
 * Give @region, whose fields from @memory on are set, a handle, and expose it.
 * Memory of this node's counts against the user's quota.
 */
int riovc_region_add(struct riovc_endpoint *endpoint, struct region *region,
		     struct riovc_region *result);

#endif
