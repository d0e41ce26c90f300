// SPDX-License-Identifier: MIT
/* From a plan to the library's layout. */
#include <common/parts.h>
#include <riovc/riovc.h>

#include "tools/plan/store.h"

static int add_node(const struct plan *plan, const struct plan_node *node,
		    struct riovc_layout *layout)
{
	int status = riovc_layout_add_node(
		layout, node->name, node->part->name,
		node->id == RIOVC_ID_NONE ? -1 : (int)node->id,
		(node == plan->host ? RIOVC_NODE_HOST : 0) |
			(node->accept_all ? RIOVC_NODE_ACCEPT_ALL : 0));

	for (u32 i = 0; status >= 0 && i < node->range_count; i++)
		status = riovc_layout_add_route(layout, node->index,
						node->ranges[i].first,
						node->ranges[i].last,
						node->ranges[i].port);
	return status;
}

static int add_link(const struct plan_link *link, struct riovc_layout *layout)
{
	return riovc_layout_add_link(layout, link->ends[0].node->index,
				     link->ends[0].number,
				     link->ends[1].node->index,
				     link->ends[1].number, link->lanes,
				     link->mbaud);
}

static int add_multicast(const struct plan_multicast *multicast,
			 struct riovc_layout *layout)
{
	const int number = riovc_layout_add_multicast(
		layout, multicast->name, multicast->id, multicast->from->index,
		multicast->address, multicast->size);
	int status = number;

	for (u32 i = 0; status >= 0 && i < multicast->members.count; i++)
		status = riovc_layout_add_member(
			layout, number, multicast->members.nodes[i]->index,
			multicast->maps[i].address, multicast->maps[i].size);
	return status;
}

/* A plan may be larger than a layout, if it only gives names. */
static int check_limits(const struct plan *plan, const struct blame *blame)
{
	if (plan->node_count > RIOVC_LAYOUT_NODES_MAX)
		return plan_refuse(blame,
				   plan->nodes[RIOVC_LAYOUT_NODES_MAX].line,
				   "a fabric to be routed has at most %u nodes",
				   RIOVC_LAYOUT_NODES_MAX);
	if (plan->link_count > RIOVC_LAYOUT_LINKS_MAX)
		return plan_refuse(blame,
				   plan->links[RIOVC_LAYOUT_LINKS_MAX].line,
				   "a fabric to be routed has at most %u links",
				   RIOVC_LAYOUT_LINKS_MAX);
	if (plan->multicast_count > RIOVC_LAYOUT_MULTICASTS_MAX)
		return plan_refuse(
			blame,
			plan->multicasts[RIOVC_LAYOUT_MULTICASTS_MAX].line,
			"a fabric to be routed has at most %u multicasts",
			RIOVC_LAYOUT_MULTICASTS_MAX);
	return 0;
}

int plan_layout(const struct plan *plan, struct riovc_layout **result,
		struct plan_error *error)
{
	const struct blame blame = { plan->source, error };
	struct riovc_layout *layout = NULL;
	int status = check_limits(plan, &blame);

	if (status)
		return status;
	status = riovc_layout_new(plan->id_bits, &layout);
	for (u32 i = 0; status >= 0 && i < plan->node_count; i++)
		status = add_node(plan, &plan->nodes[i], layout);
	for (u32 i = 0; status >= 0 && i < plan->link_count; i++)
		status = add_link(&plan->links[i], layout);
	for (u32 i = 0; status >= 0 && i < plan->multicast_count; i++)
		status = add_multicast(&plan->multicasts[i], layout);
	if (status < 0) {
		plan_explain(&blame, 0, "%s", riovc_last_error());
		riovc_layout_free(layout);
		return status;
	}
	*result = layout;
	return 0;
}
