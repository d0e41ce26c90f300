/* SPDX-License-Identifier: MIT */
/* Functions declared here need the model's lock, unless they say otherwise. */
#ifndef RIOVC_MODEL_INTERNAL_H
#define RIOVC_MODEL_INTERNAL_H

#ifndef __KERNEL__
#include <stdio.h>
#endif

#include <common/env.h>
#include <common/list.h>

#include "sim/model/model.h"

#define DOORBELL_QUEUE 512
#define JUNK 0xa5

/* How the two mport drivers differ, where a number can say it. */
struct model_personality {
	u32 mailboxes;
	u32 entries_min;
	u32 entries_max;
	u32 local_size; /* of the registers that the driver maps */
	int read_error;
	int write_error;
	enum model_line doorbell_line;
};

struct model_timer {
	u64 deadline;
	u32 position; /* in the heap, from 1; 0 when idle */
	void (*expire)(struct model_timer *timer);
};

struct model_link {
	struct model_fault fault;
	u32 random;
	u32 lanes;
	u32 mbaud;
	u32 byte_time; /* in 1/65536 ns */
	u32 symbol_bytes;
	bool up;
};

struct model_port {
	struct model_node *node;
	struct model_port *peer; /* NULL, as is @link, with nothing attached */
	struct model_link *link;
	struct model_port_counters counters;
	u64 busy_until;
	u32 control; /* the writable bits */
	u32 sticky;
};

/* A message or a doorbell, on its way. */
struct model_flight {
	struct model_node *target; /* NULL if it was lost or has no way there */
	struct model_port *entry; /* of the target */
	u64 arrival;
	u32 copies; /* 0 if it was lost */
	u32 length; /* 0 for a doorbell */
	u16 destid;
};

struct model_slot {
	u64 ready; /* when it could have left */
	u16 length; /* on the wire; 0 if the slot was never used */
	u16 destid;
	u8 mailbox;
};

enum model_engine {
	ENGINE_IDLE,
	ENGINE_SENDING,
	ENGINE_RETRYING, /* the receiver is full */
	ENGINE_HALTED,
};

/* The memory of an open mailbox. Its indexes run free. */
struct mailbox_ring {
	u8 *data;
	struct model_slot *slots;
	void **posted; /* inbound only */
	u32 entries; /* 0 while closed */
	u32 head;
	u32 tail;
};

/* See model_enter(). */
struct model_gate {
	bool entered;
};

struct model_outbound {
	struct model_node *node;
	struct mailbox_ring ring;
	struct model_flight flight; /* of the message at the ring's head */
	struct model_timer timer;
	struct list_head retrying;
	enum model_engine engine;
	u64 stalled_until;
	u32 reported; /* the head, as the latest interrupt tells it */
	u32 stale; /* and as the one before it did */
	struct model_gate gate;
};

struct model_inbound {
	struct mailbox_ring ring;
	struct list_head retrying; /* outbound mailboxes that wait for room */
	u32 next_post;
	u32 next_get;
	struct model_gate gate;
	bool was_open;
};

struct model_doorbell {
	u64 arrival;
	u16 source;
	u16 target;
	u16 info;
};

/* Interrupt causes. Shift each of the first three by its mailbox. */
#define CAUSE_SENT 0x0001U
#define CAUSE_RECEIVED 0x0010U
#define CAUSE_STALE 0x0100U
#define CAUSE_DOORBELL 0x1000U

/* What only a node that runs Linux has. */
struct model_mport {
	const struct model_personality *personality;
	struct model_node *node;
	void *handle;
	u32 number;
	struct model_outbound outbound[MODEL_MAILBOXES];
	struct model_inbound inbound[MODEL_MAILBOXES];
	struct model_quirks quirks;

	u32 causes[MODEL_LINES];
	u32 masked;
	bool raised[MODEL_LINES];
	bool started;
	bool id_latched;

	/* Our latest doorbell is pending until its receiver has taken it. */
	struct model_mport *rung;
	u32 rung_position;

	/* From head to landed they have arrived; the rest are on the wire. */
	u32 doorbell_head;
	u32 doorbell_landed;
	u32 doorbell_tail;
	struct model_timer doorbell_timer;
	struct model_doorbell doorbells[DOORBELL_QUEUE];
};

struct model_registers {
	u32 base_id;
	u32 host_lock;
	u32 component_tag;
	u32 route_select;
	u32 default_route;
	u32 link_timeout;
	u32 response_timeout;
	u32 general_control;
	u32 inbound_id;
};

struct model_node {
	struct model *model;
	const struct part *part;
	struct model_port *ports;
	struct model_mport *mport; /* or NULL */
	u8 *routes; /* a switch's port for each id; else NULL */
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
};

struct model {
	struct env_lock lock; /* guards all of the model */
	const struct model_ops *ops;
	void *host;
	struct model_config config;
	struct model_fabric_state fabric;
	struct model_node *nodes;
	struct model_link *links;

	struct model_timer **heap; /* from index 1, the earliest first */
	u32 timers;
	u64 requested;

	struct model_violation violations[MODEL_VIOLATIONS_KEPT];
};

static inline bool model_is_tsi721(const struct model_node *node)
{
	return node->part->kind == PART_TSI721;
}

static inline u16 model_id_mask(const struct model_node *node)
{
	return BIT(node->id_bits) - 1;
}

static inline u16 model_own_id(const struct model_node *node)
{
	const u32 base_id = node->registers.base_id;

	if (node->id_bits == 16)
		return base_id & REG_BASE_ID_16;
	return (base_id & REG_BASE_ID_8) >> REG_BASE_ID_8_SHIFT;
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

/* The time, where links take any. */
static inline u64 model_link_time(const struct model *model)
{
	return model->config.timed ? model->ops->now(model->host) : 0;
}

static inline struct model_slot *ring_slot(const struct mailbox_ring *ring,
					   u32 position)
{
	return &ring->slots[position & (ring->entries - 1)];
}

static inline u8 *ring_data(const struct mailbox_ring *ring, u32 position)
{
	return ring->data +
	       (size_t)(position & (ring->entries - 1)) * MODEL_MESSAGE_MAX;
}

/*
 * Bracket a call that the real driver does not lock, outside the model's lock.
 * Entering returns whether another caller is inside.
 */
static inline bool model_enter(struct model_gate *gate)
{
	const bool racing = READ_ONCE(gate->entered);

	WRITE_ONCE(gate->entered, true);
	return racing;
}

static inline void model_leave(struct model_gate *gate)
{
	WRITE_ONCE(gate->entered, false);
}

/* model.c */
void model_violate(struct model_node *node, enum model_violation_kind kind,
		   u32 detail);

/* image.c, load.c and routes.c: these sleep, and need no lock. */
const char *model_check_image(const void *image, size_t size);
int model_load(struct model *model, const void *image, const char **why);
int model_compute_routes(struct model *model);

/* ring.c: these sleep, and take no lock. */
int model_alloc_ring(struct mailbox_ring *ring, const struct model_node *node,
		     u32 entries, bool inbound);
void model_free_ring(const struct mailbox_ring *ring);

/* timer.c */
void model_timer_set(struct model *model, struct model_timer *timer,
		     u64 deadline);
void model_timer_cancel(struct model *model, struct model_timer *timer);

/* fabric.c */
void model_link_init(struct model_link *link, u32 lanes, u32 mbaud);
bool model_port_ok(const struct model_port *port);
void model_port_disturb(struct model_port *port);
void model_launch(struct model_node *sender, struct model_flight *flight,
		  u64 ready);
bool model_respond(struct model_node *sender,
		   const struct model_flight *flight);
struct model_port *model_reach(struct model_node *sender, u16 destid, u8 hops);
bool model_answer(struct model_node *sender, struct model_port *entry);

/* registers.c */
void model_registers_reset(struct model_node *node);
void model_registers_configure(struct model_node *node);
u32 model_register_read(struct model_port *entry, u32 offset);
void model_register_write(struct model_node *node, u32 offset, u32 value);

/* interrupt.c */
void model_interrupt(struct model_mport *mport, u32 cause);
void model_interrupt_mask(struct model_mport *mport, u32 causes);
void model_interrupt_unmask(struct model_mport *mport, u32 causes);

/* outbound.c */
void model_outbound_init(struct model_outbound *box, struct model_node *node);
void model_outbound_retry(struct model_outbound *box);
void model_outbound_abort(struct model_outbound *box);

/* inbound.c */
struct model_inbound *model_inbound_for(struct model_node *node, u32 mailbox);
int model_deliver(struct model_node *node, u16 destid,
		  const struct model_message *message);

/* doorbell.c */
void model_doorbell_init(struct model_mport *mport);
bool model_doorbell_take(struct model_mport *mport, struct model_event *event);

#endif
