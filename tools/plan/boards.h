/* SPDX-License-Identifier: MIT */
/* The links that a bond between two of a plan's boards would have. */
#ifndef RIOVC_PLAN_BOARDS_H
#define RIOVC_PLAN_BOARDS_H

#include <riovc/bond.h>

#include "tools/plan/plan.h"

struct plan_bond {
	const struct plan_node *near[RIOVC_BOND_LINKS_MAX];
	const struct plan_node *far[RIOVC_BOND_LINKS_MAX];
	u32 count;
};

bool plan_same_board(const struct plan_node *a, const struct plan_node *b);

/* The first mport of the board @name, or NULL. */
const struct plan_node *plan_board_by_name(const struct plan *plan,
					   const char *name);

/*
 * Pair the mports of @near's board with those of @far's. Of those that cables and
 * switches join, the first goes with the first, and so on. Either end gets the
 * same pairs in the same order.
 */
int plan_bond(const struct plan *plan, const struct plan_node *near,
	      const struct plan_node *far, struct plan_bond *bond,
	      struct plan_error *error);

#endif
