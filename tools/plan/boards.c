// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <strings.h>

#include "tools/plan/boards.h"
#include "tools/plan/store.h"

/* The mports of one board, and for each the part of the fabric that it is on. */
struct side {
	const struct plan_node *mports[RIOVC_BOND_LINKS_MAX];
	u32 islands[RIOVC_BOND_LINKS_MAX];
	u32 count;
};

static bool is_on(const struct plan_node *node, const char *board)
{
	return node->board && board && !strcasecmp(node->board, board);
}

bool plan_same_board(const struct plan_node *a, const struct plan_node *b)
{
	return is_on(a, b->board);
}

const struct plan_node *plan_board_by_name(const struct plan *plan,
					   const char *name)
{
	for (u32 i = 0; i < plan->mport_count; i++)
		if (is_on(plan_node_by_mport(plan, i), name))
			return plan_node_by_mport(plan, i);
	return NULL;
}

static u32 island_of(u32 *parents, u32 index)
{
	while (parents[index] != index) {
		parents[index] = parents[parents[index]];
		index = parents[index];
	}
	return index;
}

/* An mport has one link, so none joins two parts of a fabric. */
static u32 *find_islands(const struct plan *plan)
{
	u32 *parents = calloc(plan->node_count, sizeof(*parents));

	for (u32 i = 0; parents && i < plan->node_count; i++)
		parents[i] = i;
	for (u32 i = 0; parents && i < plan->link_count; i++) {
		const struct plan_port *ends = plan->links[i].ends;
		const u32 island = island_of(parents, ends[0].node->index);

		parents[island] = island_of(parents, ends[1].node->index);
	}
	return parents;
}

static int list_side(const struct plan *plan, const struct blame *blame,
		     const struct plan_node *node, u32 *parents,
		     struct side *side)
{
	if (node->mport < 0)
		return plan_refuse(
			blame, node->line,
			"%s does not run Linux, and so has no channels",
			node->name);
	if (!node->board)
		return plan_refuse(
			blame, node->line,
			"%s has no 'board'; give the mports of one computer the same",
			node->name);
	for (u32 i = 0; i < plan->mport_count; i++) {
		const struct plan_node *mport = plan_node_by_mport(plan, i);

		if (!plan_same_board(mport, node))
			continue;
		if (side->count == RIOVC_BOND_LINKS_MAX)
			return plan_refuse(
				blame, mport->line,
				"the board '%s' has more than the %d mports that a bond can have",
				node->board, RIOVC_BOND_LINKS_MAX);
		side->mports[side->count] = mport;
		side->islands[side->count++] = island_of(parents, mport->index);
	}
	return 0;
}

/* In the order of @first. It uses up @second. */
static u32 pair(const struct side *first, struct side *second,
		const struct plan_node **firsts,
		const struct plan_node **seconds)
{
	u32 count = 0;

	for (u32 i = 0; i < first->count; i++) {
		for (u32 j = 0; j < second->count; j++) {
			if (!second->mports[j] ||
			    second->islands[j] != first->islands[i])
				continue;
			firsts[count] = first->mports[i];
			seconds[count++] = second->mports[j];
			second->mports[j] = NULL;
			break;
		}
	}
	return count;
}

int plan_bond(const struct plan *plan, const struct plan_node *near,
	      const struct plan_node *far, struct plan_bond *bond,
	      struct plan_error *error)
{
	const struct blame blame = { plan->source, error };
	struct side ours = {}, theirs = {};
	u32 *parents = find_islands(plan);
	int result;

	if (!parents)
		return plan_no_memory(&blame);
	result = list_side(plan, &blame, near, parents, &ours) ?:
			 list_side(plan, &blame, far, parents, &theirs);
	free(parents);
	if (result)
		return result;
	if (plan_same_board(near, far))
		return plan_refuse(
			&blame, far->line,
			"%s and %s are both on the board '%s', and a bond joins two",
			near->name, far->name, near->board);

	if (strcasecmp(near->board, far->board) < 0)
		bond->count = pair(&ours, &theirs, bond->near, bond->far);
	else
		bond->count = pair(&theirs, &ours, bond->far, bond->near);
	return bond->count ?
		       0 :
		       plan_refuse(&blame, far->line,
				   "no link joins the boards '%s' and '%s'",
				   near->board, far->board);
}
