/* SPDX-License-Identifier: MIT */
/* The state of a node and of the whole model, and what follows from it. */
#ifndef RIOVC_MODEL_NODE_H
#define RIOVC_MODEL_NODE_H

#include <common/env.h>

#include "sim/model/device.h"
#include "sim/model/mport.h"

#define SCRATCH_SIZE 4096

/* The port-writes that a device has yet to send. */
struct model_notifier {
	struct model_timer timer;
	struct model_port_writes queue;
	struct model_port *storm_port;
	u32 storm;
};

struct model_registers {
	u32 base_id;
	u32 host_lock;
	u32 component_tag;
	u32 route_select;
	u32 default_route;
	u32 mask_port;
	u32 associate_select;
	u32 associate;
	u32 link_timeout;
	u32 response_timeout;
	bool response_timeout_set;
	u32 general_control;
	u32 inbound_id; /* these two are a Tsi721's */
	u32 port_filter;
	u32 port_write_target;
	bool port_write_target_set;
	u32 port_write_control;
	u32 time_to_live;
	u32 retry_limit; /* these two are Freescale's */
	u32 logical_retry_limit;
};

/* The errors of the logical and transport layers, and their capture. */
struct model_logical {
	u32 detect;
	u32 enable;
	u32 address;
	u32 ids;
	u32 header;
};

struct model_node {
	struct model *model;
	const struct part *part;
	struct model_port *ports;
	struct model_mport *mport; /* or NULL */
	struct model_device *device; /* or NULL */
	u8 *routes; /* NULL but in a switch; see model_route_entry() */
	struct model_forwarding *forwarding; /* NULL but in a DSP */
	struct model_multicast multicast;
	struct model_registers registers;
	struct model_node_counters counters;
	char name[IMAGE_NAME_SIZE];
	u32 index;
	u32 part_number;
	u32 planned_id;
	u32 id_bits;
	u32 board;
	u32 flags;
	u32 random;
	u32 resets;
	struct model_logical logical;
	struct model_notifier notifier;
};

struct model {
	struct env_lock lock; /* guards all of the model */
	const struct model_ops *ops;
	void *host;
	struct model_config config;
	struct model_fabric_state fabric;
	struct model_node *nodes;
	struct model_link *links;
	struct model_node **by_name;
	u32 name_slots;

	struct model_timer **heap; /* from index 1, the earliest first */
	u32 timers;
	u64 requested;

	u32 epoch;
	struct model_packet *packets; /* all that there are */
	struct list_head spare_packets;
	u8 scratch[SCRATCH_SIZE];

	struct model_violation violations[MODEL_VIOLATIONS_KEPT];
};

static inline bool model_is_tsi721(const struct model_node *node)
{
	return node->part->kind == PART_TSI721;
}

static inline u32 model_vendor(const struct model_node *node)
{
	return node->part->identity & REG_IDENTITY_VENDOR;
}

static inline bool model_is_freescale(const struct model_node *node)
{
	return model_vendor(node) == REG_IDENTITY_VENDOR_FREESCALE;
}

/* Such parts have register map II, and hot-swap events. */
static inline bool model_is_revision_3(const struct model_node *node)
{
	return !strncmp(node->part->name, "rxs", 3);
}

static inline u32 model_serial_stride(const struct model_node *node)
{
	return model_is_revision_3(node) ? REG_PORT_STRIDE_MAP2 :
					   REG_PORT_STRIDE_MAP1;
}

static inline bool model_logical_locked(const struct model_logical *logical)
{
	return logical->detect & logical->enable;
}

/* The port that has *@offset, which becomes that of port 0; or NULL. */
static inline struct model_port *model_port_at(const struct model_node *node,
					       u32 *offset, u32 first,
					       u32 stride)
{
	const u32 number = (*offset - first) / stride;

	if (*offset < first || number >= node->part->ports)
		return NULL;
	*offset -= number * stride;
	return &node->ports[number];
}

static inline u16 model_id_mask(const struct model_node *node)
{
	return BIT(node->id_bits) - 1;
}

static inline bool model_is_wide(const struct model_node *node)
{
	return node->id_bits == 16;
}

static inline bool model_flies_wide(const struct model_node *sender,
				    const struct model_flight *flight)
{
	return model_is_wide(sender) && !flight->narrow;
}

static inline u16 model_own_id(const struct model_node *node)
{
	return model_id_in(node->registers.base_id, model_is_wide(node));
}

static inline u32 model_base_id(u16 id)
{
	return REG_PUT(REG_BASE_ID_8, id) | id;
}

/* A table is kept so that 0 is unset, and unused pages are never touched. */
static inline u8 model_route_entry(const struct model_node *node, u16 id)
{
	return node->routes[id] ^ REG_ROUTE_UNSET;
}

static inline void model_set_route(struct model_node *node, u16 id, u8 port)
{
	node->routes[id] = port ^ REG_ROUTE_UNSET;
}

/* A packet and its copies that cross more links than this are in a loop. */
static inline u32 model_crossings_max(const struct model *model)
{
	return 2 * model->fabric.links;
}

/* Any value is a good seed: this hashes a counter. */
static inline u32 model_random(u32 *state)
{
	u32 x = *state += 0x9e3779b9;

	x = (x ^ x >> 16) * 0x85ebca6b;
	x = (x ^ x >> 13) * 0xc2b2ae35;
	return x ^ x >> 16;
}

static inline bool model_chance(u32 *state, u32 probability)
{
	return probability &&
	       ((u64)model_random(state) * MODEL_CERTAIN) >> 32 < probability;
}

static inline u64 model_clock(const struct model *model)
{
	return model->ops->now(model->host);
}

/* The time, where links take any. */
static inline u64 model_link_time(const struct model *model)
{
	return model->config.timed ? model_clock(model) : 0;
}

/* A wait that takes time even where links take none. */
static inline u64 model_after(const struct model *model, u64 now, u64 delay)
{
	return (model->config.timed ? now : model_clock(model)) + delay;
}

static inline void model_changed(struct model *model)
{
	WRITE_ONCE(model->epoch, model->epoch + 1);
}

#endif
