// SPDX-License-Identifier: MIT
/* The routes that a plan implies, which are those of a simulated fabric. */
#include <common/parts.h>

#include "tools/plan/plan.h"

const struct plan_port *plan_far_end(const struct plan_node *node, u32 port)
{
	const struct plan_link *link = node->links[port];

	if (!link)
		return NULL;
	return &link->ends[link->ends[0].node == node &&
			   link->ends[0].number == port];
}

/* Breadth first, so each switch sends the id back by a shortest way. */
void plan_route(const struct plan *plan, const struct plan_node *endpoint,
		u32 *exits, const struct plan_node **queue)
{
	u32 head = 0, tail = 0, i;

	for (i = 0; i < plan->node_count; i++)
		exits[i] = PLAN_NO_ROUTE;
	queue[tail++] = endpoint;
	while (head < tail) {
		const struct plan_node *node = queue[head++];

		for (i = 0; i < node->ports; i++) {
			const struct plan_port *far = plan_far_end(node, i);

			if (!far || far->node->part->kind != PART_SWITCH ||
			    exits[far->node->index] != PLAN_NO_ROUTE)
				continue;
			exits[far->node->index] = far->number;
			queue[tail++] = far->node;
		}
	}
}
