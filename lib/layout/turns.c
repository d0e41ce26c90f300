// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "lib/layout/turns.h"

/* A turn that once closed a cycle, and is not searched for again. */
#define REFUSED U16_MAX
/* Seconds of work, which a few hundred switches do not come near. */
#define EFFORT_MAX 100000000

static u16 *turn_uses(const struct turns *turns, u32 from, u32 to)
{
	const struct riovc_tables *tables = turns->tables;
	const struct router *router = &tables->routers[tables->arcs[from].to];

	return &turns->uses[turns->first[from] + to - router->first_arc];
}

static bool is_taken(const struct turns *turns, u32 from, u32 to)
{
	const u16 uses = *turn_uses(turns, from, to);

	return uses && uses != REFUSED;
}

static void count_column(struct turns *turns, const u8 *ports)
{
	const struct riovc_tables *tables = turns->tables;

	for (u32 router = 0; router < tables->router_count; router++) {
		const u32 from = arc_taken(tables, ports, router);
		u32 to;

		if (from == LAYOUT_NONE)
			continue;
		to = arc_taken(tables, ports, tables->arcs[from].to);
		if (to != LAYOUT_NONE)
			++*turn_uses(turns, from, to);
	}
}

int turns_init(struct turns *turns, const struct riovc_tables *tables)
{
	const u32 arcs = tables->arc_count + 1;
	u32 count = 0;

	*turns = (struct turns){
		.tables = tables,
		.first = calloc(arcs, sizeof(u32)),
		.place = calloc(arcs, sizeof(u32)),
		.placed = calloc(arcs, sizeof(u32)),
		.found = calloc(arcs, sizeof(u32)),
		.marks = calloc(arcs, 1),
	};
	if (!turns->first || !turns->place || !turns->placed || !turns->found ||
	    !turns->marks)
		return -ENOMEM;
	for (u32 arc = 0; arc < tables->arc_count; arc++) {
		const struct router *next =
			&tables->routers[tables->arcs[arc].to];

		turns->first[arc] = count;
		count += next->end_arc - next->first_arc;
	}
	turns->uses = calloc(count + 1, sizeof(u16));
	if (!turns->uses)
		return -ENOMEM;
	for (u32 column = 0; column < tables->column_count; column++)
		count_column(turns, column_ports(tables, column));
	return 0;
}

void turns_release(struct turns *turns)
{
	free(turns->first);
	free(turns->uses);
	free(turns->place);
	free(turns->placed);
	free(turns->found);
	free(turns->marks);
}

/* An arc with a turn to @arc, of those that still have @waits. */
static u32 arc_before(const struct turns *turns, const u32 *waits, u32 arc)
{
	const struct arc *arcs = turns->tables->arcs;

	for_each_arc(out, turns->tables, arcs[arcs[arc].back].to)
		if (waits[arcs[out].back] &&
		    is_taken(turns, arcs[out].back, arc))
			return arcs[out].back;
	return arc;
}

/* Each arc that could not be placed waits for another such. */
static u32 find_cycle(struct turns *turns, const u32 *waits)
{
	u32 arc = 0, length = 0;

	while (!waits[arc])
		arc++;
	for (; !turns->marks[arc]; arc = arc_before(turns, waits, arc))
		turns->marks[arc] = 1;
	do {
		turns->found[length++] = arc;
		arc = arc_before(turns, waits, arc);
	} while (arc != turns->found[0]);
	return length;
}

u32 turns_sort(struct turns *turns)
{
	const struct riovc_tables *tables = turns->tables;
	u32 *waits = turns->place;
	u32 count = 0;

	for (u32 from = 0; from < tables->arc_count; from++)
		for_each_arc(to, tables, tables->arcs[from].to)
			waits[to] += is_taken(turns, from, to);
	for (u32 arc = 0; arc < tables->arc_count; arc++)
		if (!waits[arc])
			turns->placed[count++] = arc;
	for (u32 i = 0; i < count; i++) {
		const u32 from = turns->placed[i];

		for_each_arc(to, tables, tables->arcs[from].to)
			if (is_taken(turns, from, to) && !--waits[to])
				turns->placed[count++] = to;
	}
	if (count < tables->arc_count)
		return find_cycle(turns, waits);
	for (u32 i = 0; i < count; i++)
		turns->place[turns->placed[i]] = i;
	return 0;
}

/* Mark what @start leads to before the place of @goal, unless it leads there. */
static bool leads_to(struct turns *turns, u32 start, u32 goal)
{
	const struct riovc_tables *tables = turns->tables;
	u32 count = 1;

	turns->found[0] = start;
	turns->marks[start] = 1;
	for (u32 i = 0; i < count && !turns->marks[goal]; i++) {
		const u32 from = turns->found[i];

		for_each_arc(to, tables, tables->arcs[from].to) {
			turns->effort++;
			if (!is_taken(turns, from, to) || turns->marks[to] ||
			    turns->place[to] > turns->place[goal])
				continue;
			turns->marks[to] = 1;
			turns->found[count++] = to;
		}
	}
	if (!turns->marks[goal])
		return false;
	while (count)
		turns->marks[turns->found[--count]] = 0;
	return true;
}

/* Move the marked arcs behind the others, between two places. */
static void shift_marked(struct turns *turns, u32 first, u32 last)
{
	u32 next = first, moved = 0;

	for (u32 i = first; i <= last; i++) {
		const u32 arc = turns->placed[i];

		if (turns->marks[arc])
			turns->found[moved++] = arc;
		else
			turns->placed[next++] = arc;
		turns->marks[arc] = 0;
	}
	memcpy(&turns->placed[next], turns->found, moved * sizeof(u32));
	for (u32 i = first; i <= last; i++)
		turns->place[turns->placed[i]] = i;
	turns->effort += last - first;
}

static bool add_turn(struct turns *turns, u32 from, u32 to)
{
	u16 *uses = turn_uses(turns, from, to);

	if (*uses == REFUSED)
		return false;
	if (turns->place[to] <= turns->place[from]) {
		if (leads_to(turns, to, from)) {
			*uses = REFUSED;
			return false;
		}
		shift_marked(turns, turns->place[to], turns->place[from]);
	}
	++*uses;
	return true;
}

struct turn {
	u32 from;
	u32 to;
};

/* The turns that the port of @router is part of. */
static u32 list_turns(const struct riovc_tables *tables, const u8 *ports,
		      u32 router, struct turn *list)
{
	const u32 out = arc_taken(tables, ports, router);
	const struct arc *arcs = tables->arcs;
	u32 count = 0, next;

	if (out == LAYOUT_NONE)
		return 0;
	next = arc_taken(tables, ports, arcs[out].to);
	if (next != LAYOUT_NONE)
		list[count++] = (struct turn){ out, next };
	for_each_arc(arc, tables, router)
		if (ports[arcs[arc].to] == arcs[arcs[arc].back].port)
			list[count++] = (struct turn){ arcs[arc].back, out };
	return count;
}

static void remove_turns(struct turns *turns, const struct turn *list,
			 u32 count)
{
	for (u32 i = 0; i < count; i++)
		--*turn_uses(turns, list[i].from, list[i].to);
}

/* All of them, or none. */
static bool add_turns(struct turns *turns, const struct turn *list, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		if (!add_turn(turns, list[i].from, list[i].to)) {
			remove_turns(turns, list, i);
			return false;
		}
	}
	return true;
}

bool turns_move(struct turns *turns, u8 *ports, u32 router, u32 port)
{
	struct turn old[PART_PORTS_MAX + 1], new[PART_PORTS_MAX + 1];
	const struct router *owner = &turns->tables->routers[router];
	const u32 old_count = list_turns(turns->tables, ports, router, old);
	const u8 old_port = ports[router];

	turns->effort += 2ULL * (owner->end_arc - owner->first_arc);
	remove_turns(turns, old, old_count);
	ports[router] = port;
	if (add_turns(turns, new,
		      list_turns(turns->tables, ports, router, new)))
		return true;
	ports[router] = old_port;
	add_turns(turns, old, old_count);
	return false;
}

bool turns_are_tired(const struct turns *turns)
{
	return turns->effort > EFFORT_MAX;
}
