/* SPDX-License-Identifier: MIT */
/* What a layout holds. Only layout.c changes it. */
#ifndef RIOVC_LIB_LAYOUT_H
#define RIOVC_LIB_LAYOUT_H

#include <common/dsp.h>
#include <riovc/layout.h>

#define LAYOUT_NONE U32_MAX

struct layout_port {
	u32 link; /* or LAYOUT_NONE */
	u32 far_node;
	u32 far_port;
};

struct layout_range {
	u32 first;
	u32 last;
	u32 port;
};

struct layout_node {
	char *name;
	const struct part *part;
	const struct dsp_family *dsp; /* or NULL */
	struct layout_port *ports; /* as many as the part has */
	struct layout_range *ranges; /* given by hand */
	u32 range_count;
	u32 id; /* LAYOUT_NONE for a switch */
	u32 flags;
	u32 joined; /* it is in no multicast of this number or above */
};

struct layout_link {
	u32 nodes[2];
	u32 ports[2];
	u32 lanes; /* these two are 0 for any */
	u32 mbaud;
};

struct layout_member {
	u64 address;
	u64 size;
	u32 node;
};

struct layout_multicast {
	char *name;
	struct layout_member *members;
	u64 address;
	u64 size;
	u32 member_count;
	u32 id;
	u32 from;
};

struct riovc_layout {
	struct layout_node *nodes;
	struct layout_link *links;
	struct layout_multicast *multicasts;
	u32 *by_id; /* the first node that has each id, or LAYOUT_NONE */
	u32 node_count;
	u32 link_count;
	u32 multicast_count;
	u32 id_bits;
	u32 host; /* or LAYOUT_NONE */
	u32 range_count; /* of all nodes */
};

static inline bool layout_is_switch(const struct layout_node *node)
{
	return node->part->kind == PART_SWITCH;
}

/* The id of a device that has none yet. */
static inline u32 layout_all_ones(const struct riovc_layout *layout)
{
	return BIT(layout->id_bits) - 1;
}

#endif
