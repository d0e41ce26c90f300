/* SPDX-License-Identifier: MIT */
/* Layouts for tests, and what packets do by their tables' public face. */
#ifndef RIOVC_SELFTESTS_LAYOUT_RIG_H
#define RIOVC_SELFTESTS_LAYOUT_RIG_H

#include "lib/layout/layout.h"
#include "selftests/support/check.h"

struct rig {
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	u8 down[RIOVC_LAYOUT_LINKS_MAX];
	u32 next_id;
};

static inline void rig_start(struct rig *rig, u32 id_bits)
{
	*rig = (struct rig){};
	REQUIRE(!riovc_layout_new(id_bits, &rig->layout));
}

static inline void rig_stop(struct rig *rig)
{
	riovc_tables_free(rig->tables);
	riovc_layout_free(rig->layout);
}

static inline void rig_compute(struct rig *rig)
{
	riovc_tables_free(rig->tables);
	REQUIRE(!riovc_tables_compute(rig->layout, rig->down, &rig->tables));
}

static inline u32 rig_node(struct rig *rig, const char *part, int id)
{
	char name[16];
	int node;

	snprintf(name, sizeof(name), "n%u", rig->layout->node_count);
	node = riovc_layout_add_node(rig->layout, name, part, id, 0);
	REQUIRE(node >= 0);
	return node;
}

static inline u32 rig_free_port(const struct rig *rig, u32 number)
{
	const struct layout_node *node = &rig->layout->nodes[number];

	for (u32 port = 0; port < node->part->ports; port++)
		if (node->ports[port].link == LAYOUT_NONE)
			return port;
	return LAYOUT_NONE;
}

static inline void rig_link(struct rig *rig, u32 a, u32 b)
{
	REQUIRE(riovc_layout_add_link(rig->layout, a, rig_free_port(rig, a), b,
				      rig_free_port(rig, b), 0, 0) >= 0);
}

/* A new node with the next id, linked to @parent. */
static inline u32 rig_hang(struct rig *rig, const char *part, u32 parent)
{
	const u32 node = rig_node(rig, part, rig->next_id++);

	rig_link(rig, parent, node);
	return node;
}

/* NULL if the port leads nowhere now. */
static inline const struct layout_port *rig_far(const struct rig *rig, u32 node,
						int port)
{
	const struct layout_port *ports = rig->layout->nodes[node].ports;

	if (port < 0 || ports[port].link == LAYOUT_NONE ||
	    rig->down[ports[port].link])
		return NULL;
	return &ports[port];
}

static inline const struct layout_port *rig_next(const struct rig *rig,
						 u32 node, u32 id)
{
	return rig_far(rig, node, riovc_tables_route(rig->tables, node, id));
}

/* The links that a packet crosses from a switch or a DSP to @goal, or -1. */
static inline int rig_length(const struct rig *rig, u32 node, u32 goal)
{
	const u32 id = rig->layout->nodes[goal].id;

	for (u32 length = 0; length <= rig->layout->node_count; length++) {
		const struct layout_port *far = rig_next(rig, node, id);

		if (node == goal)
			return length;
		if (!far)
			break;
		node = far->far_node;
	}
	return -1;
}

/* A channel is twice a link's number, plus 1 for its way back. */
static inline u32 rig_channel(const struct rig *rig,
			      const struct layout_port *far)
{
	return 2 * far->link +
	       (rig->layout->links[far->link].nodes[0] == far->far_node);
}

/* Whether a chain of waits that starts at the channel into @far meets itself. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static inline bool rig_waits_loop(const struct rig *rig, u32 node,
				  const struct layout_port *far, u8 *states)
{
	u8 *state = &states[rig_channel(rig, far)];

	if (*state)
		return *state == 1;
	*state = 1;
	for (u32 i = 0; i < rig->layout->node_count; i++) {
		const u32 id = rig->layout->nodes[i].id;
		const struct layout_port *next;

		if (rig_next(rig, node, id) != far)
			continue;
		next = rig_next(rig, far->far_node, id);
		if (next && rig_waits_loop(rig, far->far_node, next, states))
			return true;
	}
	*state = 2;
	return false;
}

static inline bool rig_can_deadlock(const struct rig *rig)
{
	u8 *states = calloc(rig->layout->link_count + 1, 2);
	bool found = false;

	for (u32 i = 0; !found && i < 2 * rig->layout->link_count; i++) {
		const struct layout_link *link = &rig->layout->links[i / 2];
		const struct layout_port *far = rig_far(rig, link->nodes[i % 2],
							link->ports[i % 2]);

		found = far &&
			rig_waits_loop(rig, link->nodes[i % 2], far, states);
	}
	free(states);
	return found;
}

#endif
