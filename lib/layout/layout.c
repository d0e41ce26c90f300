// SPDX-License-Identifier: MIT
/* Building a layout. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/layout/layout.h"

/* Double the array whenever @count has filled it. NULL leaves it as it was. */
static void *make_room(void *array, u32 count, size_t size)
{
	if (count && !is_power_of_2(count))
		return array;
	return reallocarray(array, count ? 2 * count : 1, size);
}

int riovc_layout_new(unsigned int id_bits, struct riovc_layout **result)
{
	struct riovc_layout *layout;

	if (id_bits != 8 && id_bits != 16)
		return fail(-EINVAL, "ids have 8 or 16 bits, not %u", id_bits);
	layout = calloc(1, sizeof(*layout) + sizeof(u32) * BIT(id_bits));
	if (!layout)
		return fail_memory();
	layout->by_id = (u32 *)(layout + 1);
	memset(layout->by_id, 0xff, sizeof(u32) * BIT(id_bits));
	layout->id_bits = id_bits;
	layout->host = LAYOUT_NONE;
	*result = layout;
	return 0;
}

static void free_node(struct layout_node *node)
{
	free(node->name);
	free(node->ports);
	free(node->ranges);
}

void riovc_layout_free(struct riovc_layout *layout)
{
	if (!layout)
		return;
	for (u32 i = 0; i < layout->node_count; i++)
		free_node(&layout->nodes[i]);
	for (u32 i = 0; i < layout->multicast_count; i++) {
		free(layout->multicasts[i].name);
		free(layout->multicasts[i].members);
	}
	free(layout->nodes);
	free(layout->links);
	free(layout->multicasts);
	free(layout);
}

static int check_id(const struct riovc_layout *layout, const char *name, u32 id)
{
	if (id >= layout_all_ones(layout))
		return fail(-EINVAL, "%s needs an id from 0 to %#x", name,
			    layout_all_ones(layout) - 1);
	return 0;
}

static int check_port(const struct riovc_layout *layout, u32 node, u32 port)
{
	if (node >= layout->node_count)
		return fail(-EINVAL, "the layout has no node %u", node);
	if (port >= layout->nodes[node].part->ports)
		return fail(-EINVAL, "%s has no port %u",
			    layout->nodes[node].name, port);
	return 0;
}

static int check_endpoint(const struct riovc_layout *layout, u32 node)
{
	const int error = check_port(layout, node, 0);

	if (!error && layout_is_switch(&layout->nodes[node]))
		return fail(-EINVAL, "%s is a switch, not an endpoint",
			    layout->nodes[node].name);
	return error;
}

static int check_node(const struct riovc_layout *layout, const char *name,
		      const struct layout_node *node)
{
	if (layout->node_count == RIOVC_LAYOUT_NODES_MAX)
		return fail(-E2BIG, "a layout has at most %u nodes",
			    RIOVC_LAYOUT_NODES_MAX);
	if (node->flags & ~(RIOVC_NODE_HOST | RIOVC_NODE_ACCEPT_ALL))
		return fail(-EINVAL, "unknown flags in %#x", node->flags);
	if (node->flags & RIOVC_NODE_ACCEPT_ALL && !node->dsp)
		return fail(-EINVAL, "%s is a %s, which has no accept-all mode",
			    name, node->part->name);
	if (node->flags & RIOVC_NODE_HOST && layout->host != LAYOUT_NONE)
		return fail(-EINVAL, "%s is the host already",
			    layout->nodes[layout->host].name);
	if (!layout_is_switch(node))
		return check_id(layout, name, node->id);
	if (node->id != LAYOUT_NONE || node->flags)
		return fail(-EINVAL,
			    "%s is a switch: it has no id, and is no host",
			    name);
	return 0;
}

int riovc_layout_add_node(struct riovc_layout *layout, const char *name,
			  const char *part, int id, unsigned int flags)
{
	struct layout_node node = { .id = id, .flags = flags }, *nodes;
	const u32 number = layout->node_count;
	const int found = part_find(part);
	int error;

	if (found < 0)
		return fail(-EINVAL, "unknown part '%s'", part);
	node.part = part_get(found);
	node.dsp = dsp_family_of(node.part);
	error = check_node(layout, name, &node);
	if (error)
		return error;

	nodes = make_room(layout->nodes, number, sizeof(node));
	if (!nodes)
		return fail_memory();
	layout->nodes = nodes;
	node.name = strdup(name);
	node.ports = calloc(node.part->ports, sizeof(*node.ports));
	if (!node.name || !node.ports) {
		free_node(&node);
		return fail_memory();
	}
	memset(node.ports, 0xff, node.part->ports * sizeof(*node.ports));

	if (flags & RIOVC_NODE_HOST)
		layout->host = number;
	if (id >= 0 && layout->by_id[id] == LAYOUT_NONE)
		layout->by_id[id] = number;
	nodes[layout->node_count++] = node;
	return (int)number;
}

static int check_free(const struct riovc_layout *layout, u32 node, u32 port)
{
	const int error = check_port(layout, node, port);

	if (!error && layout->nodes[node].ports[port].link != LAYOUT_NONE)
		return fail(-EINVAL, "%s/%u already has a link",
			    layout->nodes[node].name, port);
	return error;
}

int riovc_layout_add_link(struct riovc_layout *layout, unsigned int node_a,
			  unsigned int port_a, unsigned int node_b,
			  unsigned int port_b, unsigned int lanes,
			  unsigned int mbaud)
{
	const u32 number = layout->link_count;
	int error = check_free(layout, node_a, port_a);
	struct layout_link *links;

	if (!error)
		error = check_free(layout, node_b, port_b);
	if (error)
		return error;
	if (node_a == node_b && port_a == port_b)
		return fail(-EINVAL, "both ends of the link are %s/%u",
			    layout->nodes[node_a].name, port_a);
	if (number == RIOVC_LAYOUT_LINKS_MAX)
		return fail(-E2BIG, "a layout has at most %u links",
			    RIOVC_LAYOUT_LINKS_MAX);
	links = make_room(layout->links, number, sizeof(*links));
	if (!links)
		return fail_memory();

	layout->links = links;
	links[layout->link_count++] = (struct layout_link){
		{ node_a, node_b }, { port_a, port_b }, lanes, mbaud
	};
	layout->nodes[node_a].ports[port_a] =
		(struct layout_port){ number, node_b, port_b };
	layout->nodes[node_b].ports[port_b] =
		(struct layout_port){ number, node_a, port_a };
	return (int)number;
}

int riovc_layout_add_multicast(struct riovc_layout *layout, const char *name,
			       unsigned int id, unsigned int from,
			       uint64_t address, uint64_t size)
{
	const u32 number = layout->multicast_count;
	int error = check_id(layout, name, id);
	struct layout_multicast *multicasts;

	if (!error)
		error = check_endpoint(layout, from);
	if (error)
		return error;
	if (number == RIOVC_LAYOUT_MULTICASTS_MAX)
		return fail(-E2BIG, "a layout has at most %u multicasts",
			    RIOVC_LAYOUT_MULTICASTS_MAX);
	multicasts = make_room(layout->multicasts, number, sizeof(*multicasts));
	if (!multicasts)
		return fail_memory();

	layout->multicasts = multicasts;
	multicasts[number] = (struct layout_multicast){
		.name = strdup(name),
		.address = address,
		.size = size,
		.id = id,
		.from = from,
	};
	if (!multicasts[number].name)
		return fail_memory();
	return (int)layout->multicast_count++;
}

static bool is_member(const struct riovc_layout *layout, u32 number, u32 node)
{
	const struct layout_multicast *multicast = &layout->multicasts[number];

	if (layout->nodes[node].joined <= number)
		return false;
	for (u32 i = 0; i < multicast->member_count; i++)
		if (multicast->members[i].node == node)
			return true;
	return false;
}

int riovc_layout_add_member(struct riovc_layout *layout, unsigned int number,
			    unsigned int node, uint64_t address, uint64_t size)
{
	const int error = check_endpoint(layout, node);
	struct layout_multicast *multicast;
	struct layout_member *members;

	if (error)
		return error;
	if (number >= layout->multicast_count)
		return fail(-EINVAL, "the layout has no multicast %u", number);
	multicast = &layout->multicasts[number];
	if (is_member(layout, number, node))
		return fail(-EINVAL, "%s is a member of %s already",
			    layout->nodes[node].name, multicast->name);
	members = make_room(multicast->members, multicast->member_count,
			    sizeof(*members));
	if (!members)
		return fail_memory();

	multicast->members = members;
	members[multicast->member_count++] = (struct layout_member){
		.address = size ? address : multicast->address,
		.size = size ? size : multicast->size,
		.node = node,
	};
	layout->nodes[node].joined = max_t(u32, layout->nodes[node].joined,
					   number + 1);
	return 0;
}

int riovc_layout_add_route(struct riovc_layout *layout, unsigned int number,
			   unsigned int first, unsigned int last,
			   unsigned int port)
{
	const int error = check_port(layout, number, port);
	struct layout_range *ranges;
	struct layout_node *node;

	if (error)
		return error;
	node = &layout->nodes[number];
	if (!layout_is_switch(node) && !node->dsp)
		return fail(-EINVAL, "%s is a %s, which forwards nothing",
			    node->name, node->part->name);
	if (first > last || last > layout_all_ones(layout))
		return fail(-EINVAL, "%#x to %#x is no range of %u-bit ids",
			    first, last, layout->id_bits);
	if (layout->range_count == RIOVC_LAYOUT_ROUTES_MAX)
		return fail(-E2BIG, "a layout has at most %u routes given",
			    RIOVC_LAYOUT_ROUTES_MAX);
	ranges = make_room(node->ranges, node->range_count, sizeof(*ranges));
	if (!ranges)
		return fail_memory();

	node->ranges = ranges;
	ranges[node->range_count++] = (struct layout_range){ first, last,
							     port };
	layout->range_count++;
	return 0;
}
