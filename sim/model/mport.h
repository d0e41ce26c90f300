/* SPDX-License-Identifier: MIT */
/* The mailboxes, engines and windows of a node that runs Linux. */
#ifndef RIOVC_MODEL_MPORT_H
#define RIOVC_MODEL_MPORT_H

#include "sim/model/packet.h"

#define DOORBELL_QUEUE 512
#define INBOUND_WINDOWS_MAX 8
#define WINDOW_SHARERS_MAX 16
#define PORT_WRITE_QUEUE 32

/* How the two mport drivers differ, where a number can say it. */
struct model_personality {
	u32 mailboxes;
	u32 entries_min;
	u32 entries_max;
	u32 inbound_windows;
	u32 doorbells; /* that wait to be delivered */
	u32 local_size; /* of the registers that the driver maps */
	int read_error;
	int write_error;
	enum model_line doorbell_line;
};

struct model_descriptor {
	struct model_transfer transfer;
	u64 ready;
	bool failed;
};

/* Its indexes run free: retired <= completed <= submitted. */
struct model_channel {
	struct model_mover mover;
	struct model_descriptor descriptors[MODEL_DMA_DEPTH];
	u32 submitted;
	u32 completed;
	u32 retired;
};

struct model_inbound_window {
	u64 address;
	u64 bus;
	u64 size;
	/* The bus addresses that it was mapped by; none while it is closed. */
	u64 sharers[WINDOW_SHARERS_MAX];
	u32 sharer_count;
	bool identity;
};

struct model_outbound_window {
	u64 address;
	u32 size; /* 0 while it is closed */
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
	u32 flying; /* that message's position, which a replay changes */
	struct model_timer timer;
	struct list_head retrying;
	enum model_engine engine;
	u64 stalled_until;
	u32 reported; /* the head, as the latest interrupt tells it */
	u32 stale; /* and as the one before it did */
	/* In a Tsi721's status FIFO: the next place, and one left unread or 0. */
	u32 fifo;
	u32 debris;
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
	u16 source;
	u16 target;
	u16 info;
};

struct model_port_write {
	u32 words[REG_PORT_WRITE_WORDS];
};

/* Its indexes run free. */
struct model_port_writes {
	struct model_port_write writes[PORT_WRITE_QUEUE];
	u32 head;
	u32 tail;
};

/* Interrupt causes. Shift each of the first three by its mailbox. */
#define CAUSE_SENT 0x0001U
#define CAUSE_RECEIVED 0x0010U
#define CAUSE_STALE 0x0100U
#define CAUSE_DOORBELL 0x1000U
#define CAUSE_DMA 0x10000U
#define CAUSE_PORT_WRITE 0x100000U

/* What only a node that runs Linux has. */
struct model_mport {
	const struct model_personality *personality;
	struct model_node *node;
	void *handle;
	const struct model_bridge *bridge; /* or NULL */
	u32 number;
	struct model_outbound outbound[MODEL_MAILBOXES];
	struct model_inbound inbound[MODEL_MAILBOXES];
	struct model_quirks quirks;

	u32 causes[MODEL_LINES];
	u32 masked;
	bool raised[MODEL_LINES];
	bool started;
	bool stopped; /* it was removed, and its engines have stopped too */
	bool id_latched;
	bool silent; /* a message raises no interrupt */
	struct model_timer storm; /* of interrupts with no message */

	struct model_inbound_window inbound_windows[INBOUND_WINDOWS_MAX];
	struct model_outbound_window outbound_windows[MODEL_OUTBOUND_WINDOWS];
	struct model_mover stores;
	bool stores_watched; /* the epoch changes once they have landed */
	struct model_channel channels[MODEL_DMA_CHANNELS];
	u32 last_channel; /* to give an event */

	struct model_mover bells;
	u64 pending_until; /* when our latest doorbell's response is back */
	u32 doorbell_head;
	u32 doorbell_tail;
	struct model_doorbell doorbells[DOORBELL_QUEUE];

	bool takes_port_writes;
	struct model_port_writes port_writes;
};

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

#endif
