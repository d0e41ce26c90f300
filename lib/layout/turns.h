/* SPDX-License-Identifier: MIT */
/*
 * The channel dependency graph. A turn is a route's step from one arc to the
 * next, where a packet holds a buffer while it waits for another. Routes can
 * deadlock only if their turns form a cycle.
 */
#ifndef RIOVC_LIB_TURNS_H
#define RIOVC_LIB_TURNS_H

#include "lib/layout/tables.h"

struct turns {
	const struct riovc_tables *tables;
	u32 *first; /* by arc: where its turns are in @uses */
	u16 *uses; /* how many columns take each turn */
	u32 *place; /* by arc; every turn leads to a later place */
	u32 *placed; /* the arc at each place */
	u32 *found;
	u8 *marks;
	u64 effort; /* spent on searches */
};

/* Count the turns of every column. Release it even if this fails. */
int turns_init(struct turns *turns, const struct riovc_tables *tables);
void turns_release(struct turns *turns);

/*
 * Put the arcs in order, which the calls below need. If there is a cycle, return
 * its length, with its arcs in @turns->found, last to first.
 */
u32 turns_sort(struct turns *turns);

/* Send by @port instead, unless that could deadlock or loop. */
bool turns_move(struct turns *turns, u8 *ports, u32 router, u32 port);
/* Whether searching has cost so much that only necessary moves are worth it. */
bool turns_are_tired(const struct turns *turns);

#endif
