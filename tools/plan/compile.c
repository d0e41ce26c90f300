// SPDX-License-Identifier: MIT
/* From a plan to the image that the fabric model loads. */
#include <stdlib.h>

#include <common/parts.h>

#include "sim/model/image.h"
#include "tools/plan/store.h"

static int check_limits(const struct plan *plan, const struct blame *blame)
{
	u32 i;

	if (plan->node_count > IMAGE_NODES_MAX)
		return plan_refuse(blame, plan->nodes[IMAGE_NODES_MAX].line,
				   "a simulated fabric has at most %d nodes",
				   IMAGE_NODES_MAX);
	if (plan->link_count > IMAGE_LINKS_MAX)
		return plan_refuse(blame, plan->links[IMAGE_LINKS_MAX].line,
				   "a simulated fabric has at most %d links",
				   IMAGE_LINKS_MAX);
	for (i = 0; i < plan->node_count; i++)
		if (strlen(plan->nodes[i].name) >= IMAGE_NAME_SIZE)
			return plan_refuse(
				blame, plan->nodes[i].line,
				"a simulated node's name is at most %d bytes",
				IMAGE_NAME_SIZE - 1);
	return 0;
}

/* A board is known by its first node, counted from 1. */
static u16 board_number(const struct plan *plan, const struct plan_node *node)
{
	const struct plan_node *first = plan->nodes;

	if (!node->board)
		return 0;
	while (!first->board || strcasecmp(first->board, node->board) != 0)
		first++;
	return first->index + 1;
}

static void write_node(const struct plan *plan, const struct plan_node *node,
		       struct image_node *out)
{
	memcpy(out->name, node->name, strlen(node->name));
	out->part = cpu_to_be16(part_find(node->part->name));
	out->id = cpu_to_be16(node->id == RIOVC_ID_NONE ? IMAGE_NO_ID :
							  node->id);
	out->board = cpu_to_be16(board_number(plan, node));
	out->flags = cpu_to_be16(
		(node == plan->host ? IMAGE_NODE_HOST : 0) |
		(node->no_outbound_windows ? IMAGE_NODE_NO_BAR : 0));
}

static void write_link(const struct plan_link *link, struct image_link *out)
{
	int i;

	for (i = 0; i < 2; i++) {
		out->ends[i].node = cpu_to_be16(link->ends[i].node->index);
		out->ends[i].port = cpu_to_be16(link->ends[i].number);
	}
	out->lanes = cpu_to_be16(link->lanes);
	out->mbaud = cpu_to_be16(link->mbaud);
}

int plan_compile(const struct plan *plan, bool cold, void **image, size_t *size,
		 struct plan_error *error)
{
	const struct blame blame = { plan->source, error };
	const int status = check_limits(plan, &blame);
	struct image_header *header;
	struct image_node *nodes;
	struct image_link *links;
	u32 i;

	if (status)
		return status;
	*size = IMAGE_SIZE(plan->node_count, plan->link_count);
	header = calloc(1, *size);
	if (!header)
		return plan_no_memory(&blame);

	header->magic = cpu_to_be32(IMAGE_MAGIC);
	header->version = cpu_to_be16(IMAGE_VERSION);
	header->flags = cpu_to_be16(cold ? IMAGE_COLD : 0);
	header->id_bits = cpu_to_be16(plan->id_bits);
	header->nodes = cpu_to_be16(plan->node_count);
	header->links = cpu_to_be16(plan->link_count);

	nodes = (void *)(header + 1);
	for (i = 0; i < plan->node_count; i++)
		write_node(plan, &plan->nodes[i], &nodes[i]);
	links = (void *)(nodes + plan->node_count);
	for (i = 0; i < plan->link_count; i++)
		write_link(&plan->links[i], &links[i]);
	*image = header;
	return 0;
}
