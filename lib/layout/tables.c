// SPDX-License-Identifier: MIT
/* The order in which tables are computed, and reading them. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/layout/tables.h"

void riovc_tables_free(struct riovc_tables *tables)
{
	if (!tables)
		return;
	for (u32 i = 0; tables->trees && i < tables->layout->multicast_count;
	     i++)
		free(tables->trees[i].branches);
	free(tables->routers);
	free(tables->arcs);
	free(tables->arcs_at);
	free(tables->router_of);
	free(tables->column_of);
	free(tables->owners);
	free(tables->ports);
	free(tables->use);
	free(tables->multicast_of);
	free(tables->trees);
	free(tables->dsps);
	free(tables);
}

/* Where ids clash, the first node has the id, or else the first multicast. */
static void assign_ids(struct riovc_tables *tables)
{
	const struct riovc_layout *layout = tables->layout;

	memset(tables->column_of, 0xff, layout->node_count * sizeof(u32));
	for (u32 id = 0; id < layout_all_ones(layout); id++) {
		if (layout->by_id[id] == LAYOUT_NONE)
			continue;
		tables->column_of[layout->by_id[id]] = tables->column_count;
		tables->owners[tables->column_count++] = layout->by_id[id];
	}
	for (u32 i = layout->multicast_count; i--;)
		if (layout->by_id[layout->multicasts[i].id] == LAYOUT_NONE)
			tables->multicast_of[layout->multicasts[i].id] = i + 1;
}

/* The routes and trees of the intact fabric, or NULL. */
static struct riovc_tables *draft(const struct riovc_layout *layout, u32 sender)
{
	struct riovc_tables *tables = calloc(1, sizeof(*tables));
	const u32 nodes = layout->node_count + 1;

	if (!tables)
		return NULL;
	tables->layout = layout;
	tables->router_of = calloc(nodes, sizeof(u32));
	tables->column_of = calloc(nodes, sizeof(u32));
	tables->owners = calloc(nodes, sizeof(u32));
	tables->use = calloc(layout->link_count + 1, 1);
	tables->multicast_of = calloc(BIT(layout->id_bits), sizeof(u16));
	tables->trees = calloc(layout->multicast_count + 1,
			       sizeof(struct tree));
	tables->dsps = calloc(nodes, sizeof(struct dsp_entries));
	if (!tables->router_of || !tables->column_of || !tables->owners ||
	    !tables->use || !tables->multicast_of || !tables->trees ||
	    !tables->dsps || graph_build(tables, sender))
		goto fail;

	assign_ids(tables);
	tables->ports =
		malloc((size_t)tables->column_count * tables->router_count + 1);
	if (!tables->ports || routes_compute(tables) || trees_compute(tables))
		goto fail;
	return tables;

fail:
	riovc_tables_free(tables);
	return NULL;
}

/* Count the multicasts that a DSP would have to copy, which it cannot. */
static u32 count_forks(const struct riovc_tables *tables, u32 *sender)
{
	const struct riovc_layout *layout = tables->layout;
	u32 forks = 0;

	for (u32 i = layout->multicast_count; i--;) {
		const struct tree *tree = &tables->trees[i];

		for (u32 j = 0; j < tree->count; j++) {
			if (tree->branches[j].port_count > 1 &&
			    layout->nodes[tree->branches[j].node].dsp) {
				*sender = layout->multicasts[i].from;
				forks++;
				break;
			}
		}
	}
	return forks;
}

/* A ring that is opened beside a multicast's way in takes it all round. */
static struct riovc_tables *best_draft(const struct riovc_layout *layout)
{
	struct riovc_tables *tables = draft(layout, LAYOUT_NONE), *other;
	u32 sender = LAYOUT_NONE;
	const u32 forks = tables ? count_forks(tables, &sender) : 0;

	if (!forks)
		return tables;
	other = draft(layout, sender);
	if (other && count_forks(other, &sender) >= forks) {
		riovc_tables_free(other);
		return tables;
	}
	riovc_tables_free(tables);
	return other;
}

static int go_round(struct riovc_tables *tables, const u8 *down)
{
	u32 link = 0;
	int error;

	while (down && link < tables->layout->link_count && !down[link])
		link++;
	if (!down || link == tables->layout->link_count)
		return 0;
	error = graph_take_down(tables, down);
	if (!error)
		error = routes_detour(tables);
	return error ? error : trees_compute(tables);
}

static void obey_switch_routes(struct riovc_tables *tables, u32 router)
{
	const struct layout_node *node = router_node(tables, router);

	for (u32 column = 0; column < tables->column_count; column++) {
		const u32 port = ranges_port(
			node->ranges, node->range_count,
			tables->layout->nodes[tables->owners[column]].id);

		if (port != NO_PORT)
			column_ports(tables, column)[router] = port;
	}
}

int riovc_tables_compute(const struct riovc_layout *layout, const uint8_t *down,
			 struct riovc_tables **result)
{
	struct riovc_tables *tables = best_draft(layout);

	if (!tables || go_round(tables, down) || dsps_compute(tables)) {
		riovc_tables_free(tables);
		return fail_memory();
	}
	for (u32 router = 0; router < tables->router_count; router++)
		if (router_node(tables, router)->range_count &&
		    !router_node(tables, router)->dsp)
			obey_switch_routes(tables, router);
	*result = tables;
	return 0;
}

static u32 find_port(const struct riovc_tables *tables, u32 number, u32 id)
{
	const struct layout_node *node = &tables->layout->nodes[number];
	const struct dsp_entries *entries = &tables->dsps[number];
	const u32 owner = tables->layout->by_id[id];
	const struct branch *branch;
	u32 port;

	if (owner != LAYOUT_NONE)
		return column_ports(
			tables,
			tables->column_of[owner])[tables->router_of[number]];
	if (node->dsp)
		return ranges_port(entries->ranges, entries->range_count, id);
	port = ranges_port(node->ranges, node->range_count, id);
	if (port != NO_PORT || !tables->multicast_of[id])
		return port;
	branch = tree_branch(&tables->trees[tables->multicast_of[id] - 1],
			     number);
	return branch && branch->mask == NO_MASK ? branch_port(branch) :
						   NO_PORT;
}

/* No route is an answer, asked for in bulk, so these set no message. */
int riovc_tables_route(const struct riovc_tables *tables, unsigned int node,
		       unsigned int id)
{
	const struct riovc_layout *layout = tables->layout;
	u32 port;

	if (node >= layout->node_count || id > layout_all_ones(layout) ||
	    tables->router_of[node] == LAYOUT_NONE ||
	    layout->nodes[node].id == id)
		return -ENOENT;
	port = find_port(tables, node, id);
	return port == NO_PORT ? -ENOENT : (int)port;
}

static const struct branch *masked_branch(const struct riovc_tables *tables,
					  u32 node, u32 multicast)
{
	const struct branch *branch;

	if (multicast >= tables->layout->multicast_count ||
	    node >= tables->layout->node_count)
		return NULL;
	branch = tree_branch(&tables->trees[multicast], node);
	return branch && branch->mask != NO_MASK ? branch : NULL;
}

int riovc_tables_mask(const struct riovc_tables *tables, unsigned int node,
		      unsigned int multicast)
{
	const struct branch *branch = masked_branch(tables, node, multicast);

	return branch ? branch->mask : -ENOENT;
}

int riovc_tables_mask_has(const struct riovc_tables *tables, unsigned int node,
			  unsigned int multicast, unsigned int port)
{
	const struct branch *branch = masked_branch(tables, node, multicast);

	return branch && port < PART_PORTS_MAX && branch_has(branch, port);
}
