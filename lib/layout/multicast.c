// SPDX-License-Identifier: MIT
/* Each multicast's tree, made of the routes from its sender, and its masks. */
#include <stdlib.h>

#include "lib/layout/tables.h"

struct step {
	u32 node;
	u32 port;
};

struct grower {
	struct riovc_tables *tables;
	struct branch *branches; /* by node */
	bool *in_tree; /* the same */
	u64 *masks_used; /* the same */
	struct step *path;
};

static int compare_node(const void *node, const void *branch)
{
	return (int)*(const u32 *)node - ((const struct branch *)branch)->node;
}

const struct branch *tree_branch(const struct tree *tree, u32 node)
{
	if (!tree->count)
		return NULL;
	return bsearch(&node, tree->branches, tree->count,
		       sizeof(*tree->branches), compare_node);
}

u32 branch_port(const struct branch *branch)
{
	for (u32 i = 0; i < ARRAY_SIZE(branch->ports); i++)
		if (branch->ports[i])
			return 32 * i + __builtin_ctz(branch->ports[i]);
	return NO_PORT;
}

/* The steps of a packet that leaves @node by @port; 0 if it misses @member. */
static u32 follow(struct grower *grower, u32 node, u32 port, u32 member)
{
	const struct riovc_tables *tables = grower->tables;
	const u32 column = tables->column_of[member];

	for (u32 count = 0; count <= tables->router_count;) {
		const struct layout_port *far = live_port(tables, node, port);

		if (!far)
			break;
		grower->path[count++] = (struct step){ node, port };
		node = far->far_node;
		if (node == member)
			return count;
		if (column == LAYOUT_NONE ||
		    tables->router_of[node] == LAYOUT_NONE)
			break;
		port = column_ports(tables, column)[tables->router_of[node]];
	}
	return 0;
}

static u32 find_path(struct grower *grower, u32 from, u32 member)
{
	const struct riovc_tables *tables = grower->tables;
	const u32 column = tables->column_of[member];
	const u32 router = tables->router_of[from];
	u32 count;

	if (router != LAYOUT_NONE && column != LAYOUT_NONE)
		return follow(grower, from,
			      column_ports(tables, column)[router], member);
	count = follow(grower, from, branch_port(&grower->branches[from]),
		       member);
	for (u32 port = 0;
	     !count && port < tables->layout->nodes[from].part->ports; port++)
		count = follow(grower, from, port, member);
	return count;
}

/* Only what lies past the last node that has the packet already is added. */
static void graft(struct grower *grower, u32 from, u32 member)
{
	u32 count = grower->in_tree[member] ? 0 :
					      find_path(grower, from, member);

	if (count)
		grower->in_tree[member] = true;
	while (count--) {
		const struct step *step = &grower->path[count];
		struct branch *branch = &grower->branches[step->node];

		branch->ports[step->port / 32] |= 1U << step->port % 32;
		branch->port_count++;
		if (grower->in_tree[step->node])
			return;
		grower->in_tree[step->node] = true;
	}
}

static int grow(struct grower *grower, u32 number)
{
	const struct riovc_layout *layout = grower->tables->layout;
	const struct layout_multicast *multicast = &layout->multicasts[number];
	struct tree *old = &grower->tables->trees[number], tree = {};
	u32 count = 0;

	grower->in_tree[multicast->from] = true;
	for (u32 i = 0; i < multicast->member_count; i++)
		graft(grower, multicast->from, multicast->members[i].node);
	for (u32 node = 0; node < layout->node_count; node++)
		count += grower->in_tree[node];
	tree.branches = calloc(count + 1, sizeof(*tree.branches));
	if (!tree.branches)
		return -ENOMEM;

	for (u32 node = 0; node < layout->node_count; node++) {
		struct branch *branch = &grower->branches[node];
		const struct branch *before;

		if (!grower->in_tree[node])
			continue;
		before = tree_branch(old, node);
		branch->node = node;
		branch->mask = before ? before->mask : NO_MASK;
		if (branch->mask != NO_MASK)
			grower->masks_used[node] |= 1ULL << branch->mask;
		tree.branches[tree.count++] = *branch;
		*branch = (struct branch){};
		grower->in_tree[node] = false;
	}
	free(old->branches);
	*old = tree;
	return 0;
}

static void give_masks(struct grower *grower, const struct tree *tree,
		       u32 least_ports)
{
	for (u32 i = 0; i < tree->count; i++) {
		struct branch *branch = &tree->branches[i];
		const struct part *part =
			grower->tables->layout->nodes[branch->node].part;
		u64 *used = &grower->masks_used[branch->node];
		const u32 mask = __builtin_ctzll(~*used);

		if (branch->mask != NO_MASK ||
		    branch->port_count < least_ports ||
		    mask >= part_masks(part))
			continue;
		branch->mask = mask;
		*used |= 1ULL << mask;
	}
}

int trees_compute(struct riovc_tables *tables)
{
	const struct riovc_layout *layout = tables->layout;
	const u32 nodes = layout->node_count + 1;
	struct grower grower = {
		.tables = tables,
		.branches = calloc(nodes, sizeof(struct branch)),
		.in_tree = calloc(nodes, sizeof(bool)),
		.masks_used = calloc(nodes, sizeof(u64)),
		.path = calloc(nodes, sizeof(struct step)),
	};
	int error = 0;

	if (!grower.branches || !grower.in_tree || !grower.masks_used ||
	    !grower.path)
		error = -ENOMEM;
	/* One whose id belongs to something else gets no tree. */
	for (u32 i = 0; !error && i < layout->multicast_count; i++)
		if (tables->multicast_of[layout->multicasts[i].id] == i + 1)
			error = grow(&grower, i);
	/* Copying needs a mask. Passing on by one port can do with a route. */
	for (u32 least_ports = 2; !error && least_ports; least_ports--)
		for (u32 i = 0; i < layout->multicast_count; i++)
			give_masks(&grower, &tables->trees[i], least_ports);
	free(grower.branches);
	free(grower.in_tree);
	free(grower.masks_used);
	free(grower.path);
	return error;
}
