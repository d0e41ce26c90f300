/* SPDX-License-Identifier: MIT */
/* The mport's windows, whoever they are for. All of these sleep. */
#ifndef RIOVC_CORE_WINDOW_H
#define RIOVC_CORE_WINDOW_H

#include <common/list.h>

#include "kernel/core/core.h"

/* Outbound if its memory is, and else inbound. */
struct window {
	struct list_head node;
	struct riovc_memory *memory; /* NULL unless it is mapped */
	u64 address;
	bool multicast; /* it counts as a member */
};

/* May @memory, which need not be acquired yet, be a window at @address? */
int riovc_window_check(const struct riovc_core *core,
		       const struct riovc_memory *memory, u64 address,
		       const char **why);
/* Checks it too. -EADDRINUSE for an overlap, -ENOSPC if none is left. */
int riovc_window_map(struct riovc_core *core, struct window *window,
		     struct riovc_memory *memory, u64 address,
		     const char **why);
/* Does nothing unless it is mapped, as none is once the core has stopped. */
void riovc_window_unmap(struct riovc_core *core, struct window *window);
void riovc_windows_stop(struct riovc_core *core);

/* multicast.c. A window that is mapped joins, and unmapping it leaves. */
int riovc_multicast_join(struct riovc_core *core, struct window *window,
			 const char **why);
void riovc_multicast_leave(struct riovc_core *core, struct window *window);

#endif
