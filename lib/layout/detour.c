// SPDX-License-Identifier: MIT
/*
 * Going round links that are down. Only the routes that crossed one are taken up
 * and laid anew, by turns that close no cycle with those that stay. If that
 * strands a router, all is routed afresh, and then every old route that still
 * works is put back where the turns allow.
 */
#include <stdlib.h>

#include "lib/layout/turns.h"

#define RESTORING_ROUNDS 3

struct detour {
	struct riovc_tables *tables;
	struct riovc_tables intact; /* the same, with its own ports */
	struct turns turns;
	bool *broken; /* by column */
	u16 *lengths;
	u32 *order;
};

static bool is_stranded(const struct detour *detour, u32 column, u32 router)
{
	return detour->lengths[router] == UNREACHED &&
	       graph_joins(detour->tables, router,
			   detour->tables->owners[column]);
}

static bool names_live_port(const struct riovc_tables *tables, const u8 *ports,
			    u32 router)
{
	return live_port(tables, tables->routers[router].node, ports[router]);
}

static void take_up(struct detour *detour, u32 column)
{
	const struct riovc_tables *tables = detour->tables;
	u8 *ports = column_ports(tables, column);

	routes_measure(tables, column, detour->lengths, detour->order);
	for (u32 router = 0; router < tables->router_count; router++) {
		if (is_stranded(detour, column, router)) {
			detour->broken[column] = true;
			ports[router] = NO_PORT;
		} else if (!names_live_port(tables, ports, router)) {
			ports[router] = NO_PORT;
		}
	}
}

/* Send to a neighbour that is @length from the end: by the old port, if it can. */
static bool attach(struct detour *detour, u32 column, u32 router, u32 length)
{
	const struct riovc_tables *tables = detour->tables;
	const u32 old = arc_taken(tables, column_ports(&detour->intact, column),
				  router);
	const u32 first = tables->routers[router].first_arc;
	const u32 count = tables->routers[router].end_arc - first;

	for (u32 i = 0; i <= count; i++) {
		const u32 arc = i ? first + (column + i) % count : old;

		if (arc != LAYOUT_NONE && arc_is_open(tables, arc) &&
		    detour->lengths[tables->arcs[arc].to] == length &&
		    turns_move(&detour->turns, column_ports(tables, column),
			       router, tables->arcs[arc].port))
			return true;
	}
	return false;
}

/* Grow the column outward from what works. Returns whether all were reached. */
static bool lay(struct detour *detour, u32 column)
{
	const struct riovc_tables *tables = detour->tables;
	u32 *stranded = detour->order;
	u32 count = 0, longest = 0;

	routes_seed(tables, tables->owners[column],
		    column_ports(tables, column), NULL);
	routes_measure(tables, column, detour->lengths, detour->order);
	for (u32 router = 0; router < tables->router_count; router++) {
		if (is_stranded(detour, column, router))
			stranded[count++] = router;
		else if (detour->lengths[router] != UNREACHED)
			longest = max_t(u32, longest, detour->lengths[router]);
	}
	for (u32 length = 0; count && length <= longest; length++) {
		u32 left = 0;

		detour->turns.effort += 4ULL * count;
		for (u32 i = 0; i < count; i++) {
			if (attach(detour, column, stranded[i], length)) {
				detour->lengths[stranded[i]] = length + 1;
				longest = max_t(u32, longest, length + 1);
			} else {
				stranded[left++] = stranded[i];
			}
		}
		count = left;
	}
	return !count;
}

static int count_turns(struct detour *detour)
{
	int error;

	turns_release(&detour->turns);
	error = turns_init(&detour->turns, detour->tables);
	if (!error)
		turns_sort(&detour->turns);
	return error;
}

/* This also puts back the entries for ids that nothing leads to now. */
static bool restore(struct detour *detour, u32 column)
{
	const struct riovc_tables *tables = detour->tables;
	const u8 *old = column_ports(&detour->intact, column);
	u8 *ports = column_ports(tables, column);
	bool moved = false;

	routes_measure(&detour->intact, column, detour->lengths, detour->order);
	for (u32 i = 0; i < tables->router_count; i++) {
		const u32 router = detour->order[i];

		if (ports[router] != old[router] &&
		    names_live_port(tables, old, router) &&
		    !is_stranded(detour, column, router))
			moved |= turns_move(&detour->turns, ports, router,
					    old[router]);
	}
	return moved;
}

static int start_afresh(struct detour *detour)
{
	int error = routes_compute(detour->tables);
	bool moved = true;

	for (u32 round = 0; !error && moved && round < RESTORING_ROUNDS;
	     round++) {
		/* Turns that were refused may fit, now that others have gone. */
		error = count_turns(detour);
		moved = false;
		for (u32 i = 0; !error && i < detour->tables->column_count &&
				!turns_are_tired(&detour->turns);
		     i++)
			moved |= restore(detour, i);
		moved &= !turns_are_tired(&detour->turns);
	}
	return error;
}

static int mend(struct detour *detour)
{
	const u32 columns = detour->tables->column_count;
	int error;

	for (u32 column = 0; column < columns; column++)
		take_up(detour, column);
	if (!memchr(detour->broken, true, columns))
		return 0;
	error = count_turns(detour);
	for (u32 column = 0; !error && column < columns; column++)
		if (detour->broken[column] &&
		    (turns_are_tired(&detour->turns) || !lay(detour, column)))
			return start_afresh(detour);
	return error;
}

int routes_detour(struct riovc_tables *tables)
{
	const size_t size = (size_t)tables->column_count * tables->router_count;
	struct detour detour = {
		.tables = tables,
		.intact = *tables,
		.broken = calloc(tables->column_count + 1, sizeof(bool)),
		.lengths = calloc(tables->router_count + 1, sizeof(u16)),
		.order = calloc(tables->router_count + 1, sizeof(u32)),
	};
	int error = -ENOMEM;

	detour.intact.ports = malloc(size + 1);
	if (detour.intact.ports && detour.broken && detour.lengths &&
	    detour.order) {
		memcpy(detour.intact.ports, tables->ports, size);
		error = mend(&detour);
	}
	turns_release(&detour.turns);
	free(detour.intact.ports);
	free(detour.broken);
	free(detour.lengths);
	free(detour.order);
	return error;
}
