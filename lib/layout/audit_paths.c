// SPDX-License-Identifier: MIT
/*
 * Where packets are dropped, loop or deadlock. All that goes wrong at one router
 * makes one finding.
 */
#include <stdlib.h>

#include "lib/layout/audit.h"
#include "lib/layout/turns.h"

#define STEPS_SHOWN 8

struct loss {
	u32 count; /* of ids */
	u32 id; /* the first */
	u32 last_id;
};

struct place {
	struct loss dropped;
	struct loss looped;
	u32 walk; /* the last that came by */
	bool by_hand; /* the loop is made by a route that was given */
};

struct paths {
	struct audit *audit;
	const struct riovc_tables *tables;
	struct place *places; /* by node */
	u16 *lengths;
	u32 *order;
	u32 walk;
	u32 first_walk; /* with this id */
	bool any_loop;
};

/* The router that @node sends @id to, or LAYOUT_NONE. */
static u32 next_router(const struct riovc_tables *tables, u32 node, u32 id)
{
	const struct layout_port *far = audit_next(tables, node, id);

	return far && tables->router_of[far->far_node] != LAYOUT_NONE ?
		       far->far_node :
		       LAYOUT_NONE;
}

static void count_loss(struct loss *loss, u32 id)
{
	if (loss->count && loss->last_id == id)
		return;
	if (!loss->count++)
		loss->id = id;
	loss->last_id = id;
}

/* A loop is charged to its first node with routes by hand, or else its first. */
static void count_loop(struct paths *paths, u32 start, u32 id)
{
	const struct layout_node *nodes = paths->tables->layout->nodes;
	u32 node = start, first = LAYOUT_NONE, given = LAYOUT_NONE;

	paths->any_loop = true;
	do {
		if (paths->audit->blamed[node])
			return;
		first = min_t(u32, first, node);
		if (nodes[node].range_count)
			given = min_t(u32, given, node);
		node = next_router(paths->tables, node, id);
	} while (node != start);
	node = given == LAYOUT_NONE ? first : given;
	paths->places[node].by_hand = given != LAYOUT_NONE;
	count_loss(&paths->places[node].looped, id);
}

/* Follow @id from a router to its end, unless that is known already. */
static void walk(struct paths *paths, u32 node, u32 id, bool must_arrive)
{
	paths->walk++;
	while (paths->places[node].walk < paths->first_walk) {
		const u32 next = next_router(paths->tables, node, id);

		paths->places[node].walk = paths->walk;
		if (next == LAYOUT_NONE) {
			if (must_arrive)
				count_loss(&paths->places[node].dropped, id);
			return;
		}
		node = next;
	}
	if (paths->places[node].walk == paths->walk)
		count_loop(paths, node, id);
}

/*
 * An endpoint picks its own port. If none of them delivers to @goal, return the
 * router behind the likeliest; else LAYOUT_NONE.
 */
static u32 failing_neighbour(const struct paths *paths, u32 node, u32 goal)
{
	const struct riovc_tables *tables = paths->tables;
	const struct layout_node *nodes = tables->layout->nodes;
	u32 failing = next_router(tables, node, nodes[goal].id);

	for (u32 port = 0; port < nodes[node].part->ports; port++) {
		const struct layout_port *far = live_port(tables, node, port);
		const u32 router = far ? tables->router_of[far->far_node] :
					 LAYOUT_NONE;

		if (far && far->far_node == goal)
			return LAYOUT_NONE;
		if (router == LAYOUT_NONE || !graph_joins(tables, router, goal))
			continue;
		if (paths->lengths[router] != UNREACHED)
			return LAYOUT_NONE;
		if (failing == LAYOUT_NONE)
			failing = far->far_node;
	}
	return failing;
}

static bool any_fails(const struct paths *paths)
{
	for (u32 router = 0; router < paths->tables->router_count; router++)
		if (paths->lengths[router] == UNREACHED)
			return true;
	return false;
}

static void check_column(struct paths *paths, u32 column)
{
	const struct riovc_tables *tables = paths->tables;
	const struct layout_node *nodes = tables->layout->nodes;
	const u32 goal = tables->owners[column];

	routes_measure(tables, column, paths->lengths, paths->order);
	if (paths->audit->cut_off[goal] || !any_fails(paths))
		return;
	paths->first_walk = paths->walk + 1;
	for (u32 node = 0; node < tables->layout->node_count; node++) {
		const u32 router = tables->router_of[node];
		u32 start = LAYOUT_NONE;

		if (node == goal || paths->audit->cut_off[node])
			continue;
		if (!layout_is_switch(&nodes[node]))
			start = failing_neighbour(paths, node, goal);
		else if (paths->lengths[router] == UNREACHED &&
			 graph_joins(tables, router, goal))
			start = node;
		if (start != LAYOUT_NONE)
			walk(paths, start, nodes[goal].id, true);
	}
}

static const struct layout_range *ranges_of(const struct riovc_tables *tables,
					    u32 number, u32 *count)
{
	const struct layout_node *node = &tables->layout->nodes[number];

	*count = node->dsp ? tables->dsps[number].range_count :
			     node->range_count;
	return node->dsp ? tables->dsps[number].ranges : node->ranges;
}

/* Ids that are nobody's fare alike between the ends of ranges, so try one each. */
static int check_strays(struct paths *paths)
{
	const struct riovc_tables *tables = paths->tables;
	const struct riovc_layout *layout = tables->layout;
	bool *ends = calloc(BIT(layout->id_bits) + 1, sizeof(*ends));
	u32 *ranged = paths->order, ranged_count = 0;
	bool untried = false;

	if (!ends)
		return -ENOMEM;
	for (u32 router = 0; router < tables->router_count; router++) {
		const u32 node = tables->routers[router].node;
		u32 count;
		const struct layout_range *ranges = ranges_of(tables, node,
							      &count);

		if (count)
			ranged[ranged_count++] = node;
		for (u32 i = 0; i < count; i++) {
			ends[ranges[i].first] = true;
			ends[ranges[i].last + 1] = true;
		}
	}
	for (u32 id = 0; id <= layout_all_ones(layout); id++) {
		untried |= ends[id];
		if (!untried || id_is_in_use(tables, id))
			continue;
		untried = false;
		paths->first_walk = paths->walk + 1;
		for (u32 i = 0; i < ranged_count; i++)
			walk(paths, ranged[i], id, false);
	}
	free(ends);
	return 0;
}

static void say_id(struct audit *audit, u32 id)
{
	const u32 owner = audit->layout->by_id[id];

	audit_say(audit, "id 0x%02x (%s)", id,
		  owner == LAYOUT_NONE ? "nobody's" : audit_name(audit, owner));
}

static void say_others(struct audit *audit, const struct loss *loss)
{
	if (loss->count > 1)
		audit_say(audit, "; so it is with %u more", loss->count - 1);
}

static void report_drop(struct audit *audit, u32 node, const struct loss *loss)
{
	const int port = riovc_tables_route(audit->tables, node, loss->id);
	const struct layout_port *far = audit_next(audit->tables, node,
						   loss->id);

	audit_say(audit, "%s %s ", audit_name(audit, node),
		  port < 0 ? "has no route for" : "sends");
	say_id(audit, loss->id);
	if (port < 0)
		audit_say(audit, ", so requests and responses to it end there");
	else if (far)
		audit_say(audit, " by port %d to %s, which does not pass it on",
			  port, audit_name(audit, far->far_node));
	else
		audit_say(audit, " by port %d, which has no link", port);
	say_others(audit, loss);
	audit_report(audit, "unreachable", 0, node, port < 0 ? NO_PORT : port,
		     "mend the routes of %s, or leave them to be computed",
		     audit_name(audit, node));
	audit->blamed[node] = true;
}

static void report_loop(struct audit *audit, u32 start,
			const struct place *place)
{
	const u32 id = place->looped.id;
	u32 node = start, steps = 0;

	say_id(audit, id);
	audit_say(audit, " goes round for ever:");
	do {
		audit_say(audit, " %s/%d to", audit_name(audit, node),
			  riovc_tables_route(audit->tables, node, id));
		node = next_router(audit->tables, node, id);
	} while (node != start && ++steps < STEPS_SHOWN);
	audit_say(audit, " %s%s", node == start ? "" : "... to ",
		  audit_name(audit, start));
	say_others(audit, &place->looped);
	if (place->by_hand)
		audit_report(
			audit, "forwarding-loop", 0, start, NO_PORT,
			"narrow the routes of %s, or leave them to be computed",
			audit_name(audit, start));
	else
		audit_report(
			audit, "forwarding-loop", RIOVC_FINDING_NOTE, start,
			NO_PORT,
			"send nothing to such ids, or number the chain without gaps");
	audit->blamed[start] |= place->by_hand;
}

static void report_cycle(struct audit *audit, const u32 *cycle, u32 length)
{
	const struct riovc_tables *tables = audit->tables;
	u32 culprit = LAYOUT_NONE;

	audit_say(
		audit,
		"under load, each of these ports can wait for the next, and the last for the first:");
	for (u32 i = 0; i < length; i++) {
		const struct arc *arc = &tables->arcs[cycle[length - 1 - i]];
		const u32 node =
			tables->routers[tables->arcs[arc->back].to].node;

		if (culprit == LAYOUT_NONE ||
		    !audit->layout->nodes[culprit].range_count)
			culprit = node;
		if (i < STEPS_SHOWN)
			audit_say(audit, "%s %s/%u", i ? "," : "",
				  audit_name(audit, node), arc->port);
	}
	if (length > STEPS_SHOWN)
		audit_say(audit, " and %u more", length - STEPS_SHOWN);
	audit_report(
		audit, "deadlock", 0, culprit, NO_PORT,
		"let no route pass through one node of this ring, or leave routes to be computed");
}

static int check_deadlock(struct audit *audit)
{
	struct turns turns;
	const int error = turns_init(&turns, audit->tables);
	const u32 length = error ? 0 : turns_sort(&turns);

	if (length)
		report_cycle(audit, turns.found, length);
	turns_release(&turns);
	return error;
}

static int check_all(struct paths *paths)
{
	struct audit *audit = paths->audit;
	bool deadlock_matters;
	int error;

	for (u32 column = 0; column < paths->tables->column_count; column++)
		check_column(paths, column);
	/* Computed routes have no cycle, and a loop is one that has been told. */
	deadlock_matters = audit->layout->range_count && !paths->any_loop;
	error = check_strays(paths);
	if (error)
		return error;
	for (u32 node = 0; node < audit->layout->node_count; node++) {
		const struct place *place = &paths->places[node];

		if (place->dropped.count && !audit->blamed[node])
			report_drop(audit, node, &place->dropped);
		if (place->looped.count)
			report_loop(audit, node, place);
	}
	return deadlock_matters ? check_deadlock(audit) : 0;
}

int audit_paths(struct audit *audit)
{
	const u32 count = audit->layout->node_count;
	struct paths paths = {
		.audit = audit,
		.tables = audit->tables,
		.places = calloc(count, sizeof(struct place)),
		.lengths = calloc(count, sizeof(u16)),
		.order = calloc(count, sizeof(u32)),
	};
	const int error = paths.places && paths.lengths && paths.order ?
				  check_all(&paths) :
				  -ENOMEM;

	free(paths.places);
	free(paths.lengths);
	free(paths.order);
	return error;
}
