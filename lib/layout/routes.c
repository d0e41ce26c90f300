// SPDX-License-Identifier: MIT
/*
 * Unicast routes. Routers are ranked by a search from a root, and a route first
 * climbs toward the root and then only descends, which cannot deadlock. On trees,
 * fat trees, meshes and hypercubes such routes are shortest. Elsewhere each is
 * then shortened as far as the turns of the others allow.
 */
#include <stdlib.h>

#include "lib/layout/turns.h"

#define SHORTENING_ROUNDS 4

struct planner {
	struct riovc_tables *tables;
	u32 *ranked; /* routers, with each root before its island */
	u32 *rank;
	u64 *load; /* by arc: the pairs of endpoints that use it */
	bool *indirect; /* by column: some route could be shorter */

	/* These hold for all the endpoints of one switch. */
	u16 *lengths;
	bool *descends;
	u32 *order; /* a router comes before those that it may send to */
	u32 *choices; /* arcs, for each router in that order */
	u32 *choices_end;
	u32 order_count;
	bool could_be_shorter;

	u32 *flow;
};

void routes_seed(const struct riovc_tables *tables, u32 node, u8 *ports,
		 u16 *lengths)
{
	const u32 *router_of = tables->router_of;

	if (lengths)
		memset(lengths, 0xff, tables->router_count * sizeof(*lengths));
	if (router_of[node] != LAYOUT_NONE) {
		if (lengths)
			lengths[router_of[node]] = 0;
		return;
	}
	for (u32 port = tables->layout->nodes[node].part->ports; port--;) {
		const struct layout_port *far = live_port(tables, node, port);

		if (!far || router_of[far->far_node] == LAYOUT_NONE)
			continue;
		ports[router_of[far->far_node]] = far->far_port;
		if (lengths)
			lengths[router_of[far->far_node]] = 1;
	}
}

static u16 last_length(const struct riovc_tables *tables, u32 column,
		       u32 router)
{
	const u32 node = tables->routers[router].node;
	const struct layout_port *far =
		live_port(tables, node, column_ports(tables, column)[router]);

	if (node == tables->owners[column])
		return 0;
	return far && far->far_node == tables->owners[column] ? 1 : UNREACHED;
}

void routes_measure(const struct riovc_tables *tables, u32 column, u16 *lengths,
		    u32 *order)
{
	const u8 *ports = column_ports(tables, column);
	const u32 count = tables->router_count;
	const u16 unknown = UNREACHED - 1;
	u32 done = 0;

	for (u32 router = 0; router < count; router++)
		lengths[router] = unknown;
	for (u32 start = 0; start < count; start++) {
		/* The unfilled end of @order serves as a stack. */
		u32 router = start, top = count, first = done;
		u16 length;

		while (lengths[router] == unknown) {
			const u32 arc = arc_taken(tables, ports, router);

			if (arc == LAYOUT_NONE ||
			    tables->use[tables->arcs[arc].link] == LINK_DOWN) {
				lengths[router] = last_length(tables, column,
							      router);
				order[first++] = router;
				break;
			}
			lengths[router] = UNREACHED;
			order[--top] = router;
			router = tables->arcs[arc].to;
		}
		length = lengths[router];
		for (done = first; top < count; top++) {
			length += length != UNREACHED;
			lengths[order[top]] = length;
			order[done++] = order[top];
		}
	}
}

static u32 rank_island(struct planner *planner, u32 root, u32 count)
{
	const struct riovc_tables *tables = planner->tables;

	planner->rank[root] = count;
	planner->ranked[count++] = root;
	for (u32 i = count - 1; i < count; i++) {
		for_each_arc(arc, tables, planner->ranked[i]) {
			const u32 to = tables->arcs[arc].to;

			if (!arc_is_open(tables, arc) ||
			    planner->rank[to] != LAYOUT_NONE)
				continue;
			planner->rank[to] = count;
			planner->ranked[count++] = to;
		}
	}
	return count;
}

/*
 * The root has the most endpoints. In a fat tree that is a leaf, from which all
 * spines rank alike; a spine as the root would get all the traffic.
 */
static void rank_routers(struct planner *planner)
{
	const struct riovc_tables *tables = planner->tables;
	u32 count = 0;

	memset(planner->rank, 0xff, tables->router_count * sizeof(u32));
	for (u32 senders = PART_PORTS_MAX + 1; senders--;)
		for (u32 root = 0; root < tables->router_count; root++)
			if (tables->routers[root].senders == senders &&
			    planner->rank[root] == LAYOUT_NONE)
				count = rank_island(planner, root, count);
}

/* Whether a route may leave @router by @arc, given which routers descend. */
static bool may_take(const struct planner *planner, u32 router, u32 arc,
		     bool descending)
{
	const u32 to = planner->tables->arcs[arc].to;

	if (!arc_is_open(planner->tables, arc) ||
	    planner->lengths[to] == UNREACHED)
		return false;
	if (descending)
		return planner->rank[to] > planner->rank[router] &&
		       planner->descends[to];
	return planner->rank[to] < planner->rank[router];
}

static void relax(struct planner *planner, u32 router, bool descending)
{
	u16 *lengths = planner->lengths;

	for_each_arc(arc, planner->tables, router)
		if (may_take(planner, router, arc, descending))
			lengths[router] = min_t(
				u16, lengths[router],
				lengths[planner->tables->arcs[arc].to] + 1);
}

static void list_choices(struct planner *planner, u32 router)
{
	const u32 index = planner->order_count;
	u32 count = index ? planner->choices_end[index - 1] : 0;
	const struct riovc_tables *tables = planner->tables;
	const u32 length = planner->lengths[router];
	const u32 first = count;

	for_each_arc(arc, tables, router) {
		const u32 next = planner->lengths[tables->arcs[arc].to] + 1;

		if (next < length && arc_is_open(tables, arc))
			planner->could_be_shorter = true;
		if (next == length &&
		    may_take(planner, router, arc, planner->descends[router]))
			planner->choices[count++] = arc;
	}
	if (count == first)
		return;
	planner->order[index] = router;
	planner->choices_end[planner->order_count++] = count;
}

/* From the seeds in @planner->lengths, find every router's equally good arcs. */
static void find_choices(struct planner *planner)
{
	const u32 count = planner->tables->router_count;
	const u32 *ranked = planner->ranked;

	for (u32 i = count; i--;) {
		relax(planner, ranked[i], true);
		planner->descends[ranked[i]] = planner->lengths[ranked[i]] !=
					       UNREACHED;
	}
	for (u32 i = 0; i < count; i++)
		if (!planner->descends[ranked[i]])
			relax(planner, ranked[i], false);

	planner->order_count = 0;
	planner->could_be_shorter = false;
	for (u32 i = count; i--;)
		if (!planner->descends[ranked[i]])
			list_choices(planner, ranked[i]);
	for (u32 i = 0; i < count; i++)
		if (planner->descends[ranked[i]])
			list_choices(planner, ranked[i]);
}

/* Each router sends all that reaches it by the arc that carries least so far. */
static void choose(struct planner *planner, u8 *ports)
{
	const struct riovc_tables *tables = planner->tables;
	u32 next = 0;

	for (u32 router = 0; router < tables->router_count; router++)
		planner->flow[router] = tables->routers[router].senders;
	for (u32 i = 0; i < planner->order_count; i++) {
		const u32 router = planner->order[i];
		u32 best = planner->choices[next];

		for (; next < planner->choices_end[i]; next++)
			if (planner->load[planner->choices[next]] <
			    planner->load[best])
				best = planner->choices[next];
		ports[router] = tables->arcs[best].port;
		planner->load[best] += planner->flow[router];
		planner->flow[tables->arcs[best].to] += planner->flow[router];
	}
}

/* The one router that an endpoint hangs from, or LAYOUT_NONE. */
static u32 home_of(const struct riovc_tables *tables, u32 node)
{
	u32 home = LAYOUT_NONE, links = 0;

	for (u32 port = 0; port < tables->layout->nodes[node].part->ports;
	     port++) {
		const struct layout_port *far = live_port(tables, node, port);

		if (far && !links++)
			home = tables->router_of[far->far_node];
	}
	return links == 1 && tables->router_of[node] == LAYOUT_NONE ?
		       home :
		       LAYOUT_NONE;
}

static void route_to(struct planner *planner, u32 node, bool afresh)
{
	const u32 column = planner->tables->column_of[node];
	u8 *ports = column_ports(planner->tables, column);

	routes_seed(planner->tables, node, ports,
		    afresh ? planner->lengths : NULL);
	if (afresh)
		find_choices(planner);
	choose(planner, ports);
	planner->indirect[column] = planner->could_be_shorter;
}

static void route_all(struct planner *planner)
{
	const struct riovc_tables *tables = planner->tables;

	for (u32 router = 0; router < tables->router_count; router++) {
		const struct layout_node *node = router_node(tables, router);
		bool afresh = true;

		for (u32 port = 0; port < node->part->ports; port++) {
			const struct layout_port *far = live_port(
				tables, tables->routers[router].node, port);

			if (!far ||
			    tables->column_of[far->far_node] == LAYOUT_NONE ||
			    home_of(tables, far->far_node) != router)
				continue;
			route_to(planner, far->far_node, afresh);
			afresh = false;
		}
	}
	for (u32 column = 0; column < tables->column_count; column++)
		if (home_of(tables, tables->owners[column]) == LAYOUT_NONE)
			route_to(planner, tables->owners[column], true);
}

/* Starting from an arc that differs by column spreads the shortcuts. */
static bool shorten_one(struct planner *planner, struct turns *turns,
			u32 column, u32 router)
{
	const struct riovc_tables *tables = planner->tables;
	const u32 first = tables->routers[router].first_arc;
	const u32 count = tables->routers[router].end_arc - first;
	u8 *ports = column_ports(tables, column);
	const u32 taken = arc_taken(tables, ports, router);
	u16 *lengths = planner->lengths;
	bool moved = false;

	if (taken == LAYOUT_NONE)
		return false;
	lengths[router] = lengths[tables->arcs[taken].to] + 1;
	turns->effort += count;
	for (u32 i = 0, arc = first + column % count; i < count; i++) {
		const u32 length = lengths[tables->arcs[arc].to] + 1;

		if (length < lengths[router] && arc_is_open(tables, arc) &&
		    turns_move(turns, ports, router, tables->arcs[arc].port)) {
			lengths[router] = length;
			moved = true;
		}
		arc = arc + 1 < first + count ? arc + 1 : first;
	}
	return moved;
}

static bool shorten_column(struct planner *planner, struct turns *turns,
			   u32 column)
{
	bool moved = false;

	routes_measure(planner->tables, column, planner->lengths,
		       planner->order);
	for (u32 i = 0; i < planner->tables->router_count; i++)
		moved |= shorten_one(planner, turns, column, planner->order[i]);
	return moved;
}

static int shorten(struct planner *planner)
{
	const u32 columns = planner->tables->column_count;
	bool *indirect = planner->indirect;
	struct turns turns;
	int error;

	if (!memchr(indirect, true, columns))
		return 0;
	error = turns_init(&turns, planner->tables);
	if (!error)
		turns_sort(&turns);
	for (u32 round = 0; !error && round < SHORTENING_ROUNDS; round++)
		for (u32 i = 0; i < columns && !turns_are_tired(&turns); i++)
			if (indirect[i])
				indirect[i] = shorten_column(planner, &turns,
							     i);
	turns_release(&turns);
	return error;
}

int routes_compute(struct riovc_tables *tables)
{
	const u32 routers = tables->router_count + 1;
	struct planner planner = {
		.tables = tables,
		.ranked = calloc(routers, sizeof(u32)),
		.rank = calloc(routers, sizeof(u32)),
		.load = calloc(tables->arc_count + 1, sizeof(u64)),
		.indirect = calloc(tables->column_count + 1, sizeof(bool)),
		.lengths = calloc(routers, sizeof(u16)),
		.descends = calloc(routers, sizeof(bool)),
		.order = calloc(routers, sizeof(u32)),
		.choices = calloc(tables->arc_count + 1, sizeof(u32)),
		.choices_end = calloc(routers, sizeof(u32)),
		.flow = calloc(routers, sizeof(u32)),
	};
	int error = -ENOMEM;

	if (planner.ranked && planner.rank && planner.load &&
	    planner.indirect && planner.lengths && planner.descends &&
	    planner.order && planner.choices && planner.choices_end &&
	    planner.flow) {
		memset(tables->ports, NO_PORT,
		       (size_t)tables->column_count * tables->router_count);
		rank_routers(&planner);
		route_all(&planner);
		error = shorten(&planner);
	}
	free(planner.ranked);
	free(planner.rank);
	free(planner.load);
	free(planner.indirect);
	free(planner.lengths);
	free(planner.descends);
	free(planner.order);
	free(planner.choices);
	free(planner.choices_end);
	free(planner.flow);
	return error;
}
