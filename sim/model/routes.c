// SPDX-License-Identifier: MIT
/* The tables with which a configured fabric starts: an image's, or its own. */
#include "sim/model/internal.h"

static bool load_row(struct model *model, const struct image_row *row)
{
	struct model_node *node = model_node(model, be16_to_cpu(row->node));
	const u32 first = be16_to_cpu(row->first);
	u32 i;

	if (!node || !node->routes ||
	    first + IMAGE_ROW_IDS > BIT(node->id_bits))
		return false;
	for (i = 0; i < IMAGE_ROW_IDS; i++)
		model_set_route(node, first + i, row->ports[i]);
	return true;
}

static bool load_write(struct model *model, const struct image_write *write)
{
	struct model_node *node = model_node(model, be16_to_cpu(write->node));
	const u32 address = be32_to_cpu(write->address);
	const u32 mask = be32_to_cpu(write->mask);
	const u32 value = be32_to_cpu(write->value) & mask;
	u32 *word, bits;

	if (!node || write->reserved || address % sizeof(u32))
		return false;
	if (node->multicast.mask_count && address >= REG_MASK_PORT &&
	    address <= REG_ASSOCIATE) {
		model_multicast_write(node, address, value);
		return true;
	}
	if (!node->forwarding)
		return false;
	word = model_forwarding_register(
		node->forwarding, address - node->forwarding->family->base,
		&bits);
	if (word)
		*word = ((*word & ~mask) | value) & bits;
	return word;
}

int model_load_tables(struct model *model, const struct image_tables *tables,
		      const char **why)
{
	const struct image_row *rows = (const void *)(tables + 1);
	const struct image_write *writes =
		(const void *)(rows + be32_to_cpu(tables->rows));
	u32 i;

	*why = "a route is for a switch or an id that the fabric does not have";
	for (i = 0; i < be32_to_cpu(tables->rows); i++)
		if (!load_row(model, &rows[i]))
			return -EINVAL;
	*why = "a write is not to a multicast or forwarding register";
	for (i = 0; i < be32_to_cpu(tables->writes); i++)
		if (!load_write(model, &writes[i]))
			return -EINVAL;
	return 0;
}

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
