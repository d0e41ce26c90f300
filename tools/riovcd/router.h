/* SPDX-License-Identifier: MIT */
/*
 * The routes that channels need. A scan may wait for locks and for dead devices,
 * so a thread does the work, and its findings are kept for each pair of nodes.
 */
#ifndef RIOVCD_ROUTER_H
#define RIOVCD_ROUTER_H

#include "tools/riovcd/controller.h"

struct router;

/*
 * The mport is the plan's host. If the fabric is @cold, this first applies the
 * whole plan. Returns an enum status.
 */
int router_open(struct router **router, const struct plan *plan,
		const char *mport, bool cold);
/* Takes NULL. */
void router_close(struct router *router);

/* As controller_ops.route. The loop wakes when a check ends. */
enum route_state router_ask(struct router *router, const struct plan_node *a,
			    const struct plan_node *b, u64 since,
			    const char **why);

#endif
