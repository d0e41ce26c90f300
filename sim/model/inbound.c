// SPDX-License-Identifier: MIT
/*
 * Inbound mailboxes. Hardware fills the driver's ring, and a get copies from
 * there into a buffer that the client has posted.
 */
#include "sim/model/internal.h"

/* So that a client cannot take what follows a message for zeroes. */
#define TAIL_JUNK 8

/* Where @node puts messages for @mailbox, or NULL if it takes none. */
struct model_inbound *model_inbound_for(struct model_node *node, u32 mailbox)
{
	if (!node->mport || mailbox >= MODEL_MAILBOXES)
		return NULL;
	return &node->mport->inbound[model_is_tsi721(node) ? mailbox : 0];
}

static u32 mailbox_of(const struct model_node *node,
		      const struct model_inbound *box)
{
	return box - node->mport->inbound;
}

static bool is_full(const struct mailbox_ring *ring)
{
	return ring->tail - ring->head == ring->entries - 1;
}

bool model_inbound_is_open(struct model_node *node, u32 mailbox)
{
	const struct model_inbound *box = model_inbound_for(node, mailbox);
	const struct model_mport *mport = node->mport;

	if (box && mport->bridge)
		return !mport->stopped &&
		       mport->bridge->is_open(mport->handle, mailbox);
	return box && box->ring.entries;
}

void model_inbound_announce(struct model_mport *mport, u32 mailbox)
{
	if (mport->bridge)
		mport->bridge->announce(mport->handle, mailbox);
	else
		model_interrupt(mport, CAUSE_RECEIVED << mailbox);
}

static void note_arrival(struct model_node *node, u32 mailbox)
{
	struct model_mport *mport = node->mport;

	node->counters.rx_messages++;
	if (!model_chance(&node->random,
			  mport->quirks.lose_receive_interrupt) &&
	    !mport->silent)
		model_inbound_announce(mport, mailbox);
}

static void store(struct model_node *node, struct model_inbound *box,
		  const struct model_message *message)
{
	struct mailbox_ring *ring = &box->ring;

	memcpy(ring_data(ring, ring->tail), message->data, message->length);
	ring_slot(ring, ring->tail)->length = message->length;
	ring->tail++;
	note_arrival(node, mailbox_of(node, box));
}

static int cross_bridge(struct model_node *node,
			const struct model_message *message)
{
	const struct model_mport *mport = node->mport;
	const u16 source = model_own_id(&node->model->nodes[message->from]);
	const int error = mport->bridge->receive(mport->handle, message,
						 source);

	if (!error)
		note_arrival(node, message->mailbox);
	if (error != -EFAULT)
		return error;
	model_violate(node, MODEL_CLOSED_MAILBOX_TRAFFIC, message->mailbox);
	return 0;
}

/* -ENOSPC asks the sender to retry. Any other error fails its send. */
int model_deliver(struct model_node *node, u16 destid,
		  const struct model_message *message)
{
	struct model_inbound *box = model_inbound_for(node, message->mailbox);
	const struct model *model = node->model;

	if (!box || node->flags & MODEL_NODE_REMOVED)
		return -ENXIO;
	if (model_is_tsi721(node) && destid != node->registers.inbound_id)
		return -ENXIO;
	if (node->mport->bridge)
		return cross_bridge(node, message);
	if (!box->ring.entries) {
		if (!model_is_tsi721(node) || !box->was_open)
			return -ENXIO;
		/* Its driver frees the ring and leaves the engine running. */
		model_violate(node, MODEL_CLOSED_MAILBOX_TRAFFIC,
			      message->mailbox);
		return 0;
	}
	if (is_full(&box->ring))
		return -ENOSPC;

	if (!model->ops->tap || model->ops->tap(model->host, message))
		store(node, box, message);
	return 0;
}

int model_inject(struct model *model, const struct model_message *message)
{
	struct model_node *node = model_node(model, message->to);
	struct model_inbound *box;
	unsigned long flags;
	int error = 0;

	if (message->length < MODEL_MESSAGE_MIN ||
	    message->length > MODEL_MESSAGE_MAX)
		return -EINVAL;
	box = node ? model_inbound_for(node, message->mailbox) : NULL;
	if (!box)
		return -ENXIO;

	env_lock(&model->lock, flags);
	if (!box->ring.entries)
		error = -ENXIO;
	else if (is_full(&box->ring))
		error = -ENOSPC;
	else
		store(node, box, message);
	env_unlock(&model->lock, flags);
	return error;
}

/* Senders take turns, since one that is refused again goes to the back. */
static void admit_senders(struct model_inbound *box)
{
	while (!list_empty(&box->retrying) &&
	       (!box->ring.entries || !is_full(&box->ring)))
		model_outbound_retry(list_first_entry(
			&box->retrying, struct model_outbound, retrying));
}

static void **posted_at(const struct mailbox_ring *ring, u32 position)
{
	return &ring->posted[position & (ring->entries - 1)];
}

static void *take_buffer(const struct mailbox_ring *ring, u32 position)
{
	void *buffer = *posted_at(ring, position);

	*posted_at(ring, position) = NULL;
	return buffer;
}

/* Into the oldest buffer, as many bytes as crossed the wire. */
static void *get_tsi721(struct model_node *node, struct model_inbound *box)
{
	struct mailbox_ring *ring = &box->ring;
	const u32 length = ring_slot(ring, ring->head)->length;
	u8 *buffer = take_buffer(ring, box->next_get);

	if (!buffer) {
		model_violate(node, MODEL_NO_BUFFER, mailbox_of(node, box));
		return NULL;
	}
	box->next_get++;
	memcpy(buffer, ring_data(ring, ring->head++), length);
	if (length <= MODEL_MESSAGE_MAX - TAIL_JUNK)
		memset(buffer + length, JUNK, TAIL_JUNK);
	return buffer;
}

/*
 * Into the buffer at the hardware's index, the whole slot. With none there the
 * message is gone, and the hardware's index has slipped ahead of the client's.
 */
static void *get_freescale(struct model_node *node, struct model_inbound *box)
{
	struct mailbox_ring *ring = &box->ring;
	void *buffer = take_buffer(ring, ring->head);

	if (buffer)
		memcpy(buffer, ring_data(ring, ring->head), MODEL_MESSAGE_MAX);
	else
		node->counters.rx_dropped++;
	ring->head++;
	return buffer;
}

static bool check_call(struct model_node *node, struct model_inbound *box,
		       bool racing)
{
	if (racing)
		model_violate(node, MODEL_UNLOCKED_CALLS,
			      mailbox_of(node, box));
	if (!box->ring.entries)
		model_violate(node, MODEL_CLOSED_MAILBOX_CALL,
			      mailbox_of(node, box));
	return box->ring.entries;
}

void *model_get(struct model_node *node, u32 mailbox)
{
	struct model_inbound *box = model_inbound_for(node, mailbox);
	unsigned long flags;
	void *buffer = NULL;
	bool racing;

	if (!box)
		return NULL;

	racing = model_enter(&box->gate);
	env_lock(&node->model->lock, flags);
	if (check_call(node, box, racing) && box->ring.head != box->ring.tail) {
		buffer = model_is_tsi721(node) ? get_tsi721(node, box) :
						 get_freescale(node, box);
		admit_senders(box);
	}
	env_unlock(&node->model->lock, flags);
	model_leave(&box->gate);
	return buffer;
}

int model_post(struct model_node *node, u32 mailbox, void *buffer)
{
	struct model_inbound *box = model_inbound_for(node, mailbox);
	unsigned long flags;
	int error = -EINVAL;
	bool racing;

	if (!box)
		return error;

	racing = model_enter(&box->gate);
	env_lock(&node->model->lock, flags);
	if (check_call(node, box, racing) &&
	    !*posted_at(&box->ring, box->next_post)) {
		*posted_at(&box->ring, box->next_post++) = buffer;
		error = 0;
	}
	env_unlock(&node->model->lock, flags);
	model_leave(&box->gate);
	return error;
}

static void start(struct model_node *node, u32 mailbox, int host_id)
{
	struct model_mport *mport = node->mport;
	struct model_inbound *box = &mport->inbound[mailbox];

	box->next_post = 0;
	box->next_get = 0;
	box->was_open = true;
	if (model_is_tsi721(node) && !mport->id_latched)
		node->registers.inbound_id = (u16)host_id;
	mport->id_latched = true;

	model_interrupt_unmask(mport, CAUSE_RECEIVED << mailbox);
	if (node->model->config.harsh)
		model_interrupt(mport, CAUSE_RECEIVED << mailbox);
}

int model_open_inbound(struct model_node *node, u32 mailbox, u32 entries,
		       int host_id)
{
	struct model_inbound *box;
	struct mailbox_ring ring;
	unsigned long flags;
	int error;

	if (mailbox >= model_mailboxes(node))
		return -EBUSY;
	error = model_alloc_ring(&ring, node, entries, true);
	if (error)
		return error;

	box = &node->mport->inbound[mailbox];
	env_lock(&node->model->lock, flags);
	if (box->ring.entries) {
		error = -EBUSY;
	} else {
		box->ring = ring;
		start(node, mailbox, host_id);
	}
	env_unlock(&node->model->lock, flags);

	if (error)
		model_free_ring(&ring);
	return error;
}

void model_close_inbound(struct model_node *node, u32 mailbox)
{
	struct model_inbound *box;
	struct mailbox_ring ring;
	unsigned long flags;

	if (mailbox >= model_mailboxes(node))
		return;

	box = &node->mport->inbound[mailbox];
	env_lock(&node->model->lock, flags);
	model_interrupt_mask(node->mport, CAUSE_RECEIVED << mailbox);
	ring = box->ring;
	box->ring = (struct mailbox_ring){};
	admit_senders(box);
	env_unlock(&node->model->lock, flags);
	model_free_ring(&ring);
}
