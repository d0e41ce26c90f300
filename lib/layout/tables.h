/* SPDX-License-Identifier: MIT */
/*
 * Tables, and the steps that compute them. A router is a switch or a DSP that
 * forwards, an arc is one direction of a link between routers, and a column is
 * every router's port for one endpoint.
 */
#ifndef RIOVC_LIB_TABLES_H
#define RIOVC_LIB_TABLES_H

#include "lib/layout/layout.h"

#define NO_PORT 0xff
#define NO_MASK 0xff
#define UNREACHED U16_MAX

struct router {
	u32 *arc_at; /* by port; LAYOUT_NONE where no router is */
	u32 node;
	u32 first_arc;
	u32 end_arc;
	u32 senders; /* the endpoints whose packets start here */
	u32 island; /* equal for routers that open links join */
};

struct arc {
	u32 to;
	u32 back; /* the other direction */
	u32 link;
	u32 port;
};

enum link_use {
	LINK_OPEN,
	LINK_SPARE, /* it would close a ring of DSPs */
	LINK_DOWN,
};

/* Where a multicast passes. */
struct branch {
	u32 ports[PART_PORTS_MAX / 32]; /* by which it should leave */
	u16 node;
	u8 port_count;
	u8 mask;
};

struct tree {
	struct branch *branches; /* in the order of their nodes */
	u32 count;
};

struct dsp_entries {
	struct layout_range ranges[DSP_RANGES_MAX];
	u32 multicast_ids[DSP_MULTICAST_MAX];
	u32 range_count;
	u32 ranges_needed; /* or DSP_RANGES_MANY */
	u32 behind; /* if too many: the endpoints past all but its busiest port */
	u32 multicasts_needed;
};

#define DSP_RANGES_MANY U32_MAX

struct riovc_tables {
	const struct riovc_layout *layout;
	struct router *routers;
	struct arc *arcs;
	u32 *arcs_at;
	u32 *router_of; /* by node, or LAYOUT_NONE */
	u32 *column_of; /* the same */
	u32 *owners; /* by column: its node */
	u8 *ports; /* column after column */
	u8 *use; /* by link */
	u16 *multicast_of; /* by id: one more than its number, or 0 */
	struct tree *trees; /* by multicast */
	struct dsp_entries *dsps; /* by node */
	u32 router_count;
	u32 arc_count;
	u32 column_count;
};

static inline bool id_is_in_use(const struct riovc_tables *tables, u32 id)
{
	return tables->layout->by_id[id] != LAYOUT_NONE ||
	       tables->multicast_of[id];
}

static inline u8 *column_ports(const struct riovc_tables *tables, u32 column)
{
	return &tables->ports[(size_t)column * tables->router_count];
}

static inline const struct layout_node *router_node(
	const struct riovc_tables *tables, u32 router)
{
	return &tables->layout->nodes[tables->routers[router].node];
}

/* The arc by which @router sends, or LAYOUT_NONE. */
static inline u32 arc_taken(const struct riovc_tables *tables, const u8 *ports,
			    u32 router)
{
	if (ports[router] == NO_PORT)
		return LAYOUT_NONE;
	return tables->routers[router].arc_at[ports[router]];
}

static inline bool arc_is_open(const struct riovc_tables *tables, u32 arc)
{
	return tables->use[tables->arcs[arc].link] == LINK_OPEN;
}

/* NULL if @port of @node has no link, or one that is down. */
static inline const struct layout_port *live_port(
	const struct riovc_tables *tables, u32 node, u32 port)
{
	const struct layout_node *owner = &tables->layout->nodes[node];

	if (port >= owner->part->ports ||
	    owner->ports[port].link == LAYOUT_NONE ||
	    tables->use[owner->ports[port].link] == LINK_DOWN)
		return NULL;
	return &owner->ports[port];
}

#define for_each_arc(arc, tables, router)                   \
	for (u32 arc = (tables)->routers[router].first_arc; \
	     arc < (tables)->routers[router].end_arc; arc++)

/* The port of the first range that holds @id, or NO_PORT. */
static inline u32 ranges_port(const struct layout_range *ranges, u32 count,
			      u32 id)
{
	for (u32 i = 0; i < count; i++)
		if (id >= ranges[i].first && id <= ranges[i].last)
			return ranges[i].port;
	return NO_PORT;
}

static inline bool branch_has(const struct branch *branch, u32 port)
{
	return branch->ports[port / 32] >> port % 32 & 1;
}

/* All that return int give 0 or -ENOMEM, unless they say more. */

/*
 * graph.c. Rings of DSPs are opened opposite the host, or beside @sender if that
 * is not LAYOUT_NONE.
 */
int graph_build(struct riovc_tables *tables, u32 sender);
int graph_take_down(struct riovc_tables *tables, const u8 *down);
/* Whether open links lead from @router to the endpoint @node. */
bool graph_joins(const struct riovc_tables *tables, u32 router, u32 node);

/* routes.c: fill every column afresh. */
int routes_compute(struct riovc_tables *tables);
/*
 * Set the routers that hand packets to @node, with their @lengths, which are
 * UNREACHED for all others.
 */
void routes_seed(const struct riovc_tables *tables, u32 node, u8 *ports,
		 u16 *lengths);
/*
 * The links from each router to the column's endpoint, as the ports stand. In
 * @order, a router comes after the one that it sends to.
 */
void routes_measure(const struct riovc_tables *tables, u32 column, u16 *lengths,
		    u32 *order);

/* detour.c: mend the routes after graph_take_down(). */
int routes_detour(struct riovc_tables *tables);

/* multicast.c: grow the trees, keeping the masks of any that stood before. */
int trees_compute(struct riovc_tables *tables);
/* NULL if the multicast does not pass @node. */
const struct branch *tree_branch(const struct tree *tree, u32 node);
/* The lowest of its ports, or NO_PORT. */
u32 branch_port(const struct branch *branch);

/* dsp.c: fit each DSP's column entries and branches into its registers. */
int dsps_compute(struct riovc_tables *tables);

#endif
