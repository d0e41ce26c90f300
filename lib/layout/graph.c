// SPDX-License-Identifier: MIT
/*
 * Which nodes route, and over which links. A DSP has few entries, and a response
 * must retrace its request through it. So of the links at forwarding DSPs only
 * those stay open that close no ring, which leaves one way past each.
 */
#include <stdlib.h>

#include "lib/layout/tables.h"

static bool may_route(const struct layout_node *node)
{
	u32 links = 0;

	if (!node->dsp || node->flags & RIOVC_NODE_ACCEPT_ALL)
		return layout_is_switch(node);
	for (u32 port = 0; port < node->part->ports; port++)
		links += node->ports[port].link != LAYOUT_NONE;
	return links > 1 || node->range_count;
}

static bool joins_routers(const struct riovc_tables *tables, u32 link)
{
	const u32 *ends = tables->layout->links[link].nodes;

	return tables->router_of[ends[0]] != LAYOUT_NONE &&
	       tables->router_of[ends[1]] != LAYOUT_NONE;
}

static bool joins_switches(const struct riovc_layout *layout, u32 link)
{
	const u32 *ends = layout->links[link].nodes;

	return layout_is_switch(&layout->nodes[ends[0]]) &&
	       layout_is_switch(&layout->nodes[ends[1]]);
}

static u32 set_of(u32 *sets, u32 node)
{
	while (sets[node] != node) {
		sets[node] = sets[sets[node]];
		node = sets[node];
	}
	return node;
}

/* Returns whether the link's ends were apart. */
static bool unite(const struct riovc_layout *layout, u32 *sets, u32 link)
{
	const u32 one = set_of(sets, layout->links[link].nodes[0]);
	const u32 other = set_of(sets, layout->links[link].nodes[1]);

	sets[one] = other;
	return one != other;
}

/* Sets of the nodes that open links join. */
static u32 *make_sets(const struct riovc_tables *tables)
{
	const struct riovc_layout *layout = tables->layout;
	u32 *sets = calloc(layout->node_count + 1, sizeof(*sets));

	if (!sets)
		return NULL;
	for (u32 node = 0; node < layout->node_count; node++)
		sets[node] = node;
	for (u32 link = 0; link < layout->link_count; link++)
		if (tables->use[link] == LINK_OPEN &&
		    joins_routers(tables, link))
			unite(layout, sets, link);
	return sets;
}

struct search {
	struct riovc_tables *tables;
	u32 *sets;
	u32 *pending;
	u8 *next_port; /* by node: one more than the port to try, or 0 */
	bool deep;
};

/* Open the links by which a search from @start first comes to each router. */
static void open_from(struct search *search, u32 start)
{
	struct riovc_tables *tables = search->tables;
	const struct riovc_layout *layout = tables->layout;
	u32 head = 0, tail = 0;

	if (start == LAYOUT_NONE || search->next_port[start])
		return;
	search->next_port[start] = 1;
	search->pending[tail++] = start;
	while (head < tail) {
		const u32 node =
			search->pending[search->deep ? tail - 1 : head];
		const u32 port = search->next_port[node]++ - 1;
		const struct layout_port *far = live_port(tables, node, port);

		if (port == layout->nodes[node].part->ports) {
			if (search->deep)
				tail--;
			else
				head++;
		}
		if (!far || search->next_port[far->far_node] ||
		    tables->router_of[far->far_node] == LAYOUT_NONE)
			continue;
		search->next_port[far->far_node] = 1;
		search->pending[tail++] = far->far_node;
		if (joins_routers(tables, far->link) &&
		    unite(layout, search->sets, far->link))
			tables->use[far->link] = LINK_OPEN;
	}
}

/* Open each spare link that joins what is still apart. */
static void open_rest(struct riovc_tables *tables, u32 *sets)
{
	for (u32 link = 0; link < tables->layout->link_count; link++)
		if (tables->use[link] == LINK_SPARE &&
		    unite(tables->layout, sets, link))
			tables->use[link] = LINK_OPEN;
}

static int open_rings(struct riovc_tables *tables, u32 sender)
{
	const struct riovc_layout *layout = tables->layout;
	struct search search = { tables, .deep = sender != LAYOUT_NONE };
	int error = -ENOMEM;

	for (u32 link = 0; link < layout->link_count; link++)
		if (joins_routers(tables, link) &&
		    !joins_switches(layout, link))
			tables->use[link] = LINK_SPARE;
	search.sets = make_sets(tables);
	search.pending = calloc(layout->node_count + 1, sizeof(u32));
	search.next_port = calloc(layout->node_count + 1, 1);
	if (search.sets && search.pending && search.next_port) {
		open_from(&search, search.deep ? sender : layout->host);
		for (u32 node = 0; node < layout->node_count; node++)
			if (layout_is_switch(&layout->nodes[node]))
				open_from(&search, node);
		for (u32 node = 0; node < layout->node_count; node++)
			if (tables->router_of[node] != LAYOUT_NONE)
				open_from(&search, node);
		open_rest(tables, search.sets);
		error = 0;
	}
	free(search.sets);
	free(search.pending);
	free(search.next_port);
	return error;
}

/* A DSP between switches that have another way is an endpoint on them all. */
static void excuse_dsp(struct riovc_tables *tables, u32 number)
{
	const struct layout_node *nodes = tables->layout->nodes;
	const struct layout_node *node = &nodes[number];
	u32 open = 0;

	if (!node->dsp || node->range_count)
		return;
	for (u32 port = 0; port < node->part->ports; port++) {
		const struct layout_port *far = live_port(tables, number, port);

		if (!far)
			continue;
		open += tables->use[far->link] == LINK_OPEN;
		if (open > 1 || !layout_is_switch(&nodes[far->far_node]))
			return;
	}
	tables->router_of[number] = LAYOUT_NONE;
	for (u32 port = 0; port < node->part->ports; port++)
		if (node->ports[port].link != LAYOUT_NONE)
			tables->use[node->ports[port].link] = LINK_OPEN;
}

static void add_arcs(struct riovc_tables *tables, struct router *router)
{
	const struct layout_node *node = &tables->layout->nodes[router->node];

	router->first_arc = tables->arc_count;
	router->senders = !layout_is_switch(node);
	for (u32 port = 0; port < node->part->ports; port++) {
		const struct layout_port *far = &node->ports[port];

		router->arc_at[port] = LAYOUT_NONE;
		if (far->link == LAYOUT_NONE)
			continue;
		if (tables->router_of[far->far_node] == LAYOUT_NONE) {
			router->senders++;
			continue;
		}
		router->arc_at[port] = tables->arc_count;
		tables->arcs[tables->arc_count++] = (struct arc){
			.to = tables->router_of[far->far_node],
			.link = far->link,
			.port = port,
		};
	}
	router->end_arc = tables->arc_count;
}

static int make_routers(struct riovc_tables *tables)
{
	const struct riovc_layout *layout = tables->layout;
	u32 ports = 0;

	for (u32 node = 0; node < layout->node_count; node++) {
		if (tables->router_of[node] == LAYOUT_NONE)
			continue;
		tables->router_of[node] = tables->router_count++;
		ports += layout->nodes[node].part->ports;
	}
	tables->routers = calloc(tables->router_count + 1,
				 sizeof(*tables->routers));
	tables->arcs = calloc(2 * layout->link_count + 1, sizeof(struct arc));
	tables->arcs_at = calloc(ports + 1, sizeof(u32));
	if (!tables->routers || !tables->arcs || !tables->arcs_at)
		return -ENOMEM;

	for (u32 node = 0, used = 0; node < layout->node_count; node++) {
		struct router *router;

		if (tables->router_of[node] == LAYOUT_NONE)
			continue;
		router = &tables->routers[tables->router_of[node]];
		router->node = node;
		router->arc_at = &tables->arcs_at[used];
		used += layout->nodes[node].part->ports;
		add_arcs(tables, router);
	}
	for (u32 router = 0; router < tables->router_count; router++) {
		const struct layout_port *far =
			router_node(tables, router)->ports;

		for_each_arc(i, tables, router) {
			struct arc *arc = &tables->arcs[i];

			arc->back = tables->routers[arc->to]
					    .arc_at[far[arc->port].far_port];
		}
	}
	return 0;
}

static int find_islands(struct riovc_tables *tables)
{
	u32 *sets = make_sets(tables);

	if (!sets)
		return -ENOMEM;
	open_rest(tables, sets);
	for (u32 i = 0; i < tables->router_count; i++)
		tables->routers[i].island = set_of(sets,
						   tables->routers[i].node);
	free(sets);
	return 0;
}

int graph_build(struct riovc_tables *tables, u32 sender)
{
	const struct riovc_layout *layout = tables->layout;
	int error;

	for (u32 node = 0; node < layout->node_count; node++)
		tables->router_of[node] = may_route(&layout->nodes[node]) ?
						  0 :
						  LAYOUT_NONE;
	error = open_rings(tables, sender);
	if (error)
		return error;
	for (u32 node = 0; node < layout->node_count; node++)
		excuse_dsp(tables, node);
	error = make_routers(tables);
	return error ? error : find_islands(tables);
}

int graph_take_down(struct riovc_tables *tables, const u8 *down)
{
	for (u32 link = 0; link < tables->layout->link_count; link++)
		if (down[link])
			tables->use[link] = LINK_DOWN;
	return find_islands(tables);
}

bool graph_joins(const struct riovc_tables *tables, u32 router, u32 node)
{
	const u32 island = tables->routers[router].island;
	const u32 *router_of = tables->router_of;

	if (router_of[node] != LAYOUT_NONE)
		return tables->routers[router_of[node]].island == island;
	for (u32 port = 0; port < tables->layout->nodes[node].part->ports;
	     port++) {
		const struct layout_port *far = live_port(tables, node, port);

		if (far && router_of[far->far_node] != LAYOUT_NONE &&
		    tables->routers[router_of[far->far_node]].island == island)
			return true;
	}
	return false;
}
