// SPDX-License-Identifier: MIT
/* The routes with which a configured fabric starts. */
#include "sim/model/internal.h"

/*
 * Search outward from @endpoint, breadth first. Each switch sends the id back
 * the way that the search first came, which is a shortest one.
 */
static void route_to(struct model_node *endpoint, struct model_node **queue)
{
	const u32 id = endpoint->planned_id;
	u32 head = 0, tail = 0;
	u32 i;

	queue[tail++] = endpoint;
	while (head < tail) {
		const struct model_node *node = queue[head++];

		for (i = 0; i < node->part->ports; i++) {
			const struct model_port *far = node->ports[i].peer;

			if (!far || !far->node->routes ||
			    model_route_entry(far->node, id) != REG_ROUTE_UNSET)
				continue;
			model_set_route(far->node, id, far - far->node->ports);
			queue[tail++] = far->node;
		}
	}
}

int model_compute_routes(struct model *model)
{
	struct model_node **queue;
	u32 i;

	queue = env_zalloc(model->fabric.nodes * sizeof(struct model_node *));
	if (!queue)
		return -ENOMEM;
	for (i = 0; i < model->fabric.nodes; i++)
		if (model->nodes[i].planned_id != MODEL_NONE)
			route_to(&model->nodes[i], queue);
	env_free(queue);
	return 0;
}
