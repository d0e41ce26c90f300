// SPDX-License-Identifier: MIT
/*
 * Outbound mailboxes. Each is one queue for all destinations, so whatever
 * holds up the message at its head holds up the rest.
 */
#include "sim/model/internal.h"

/* What the Tsi721 driver sets. */
#define RESPONSE_TIMEOUT_NS (13 * NSEC_PER_USEC)
/* How long a full receiver may go on asking for a retry. */
#define RETRY_LIMIT_NS NSEC_PER_SEC

static u32 mailbox_of(const struct model_outbound *box)
{
	return box - box->node->mport->outbound;
}

static void report(struct model_outbound *box)
{
	box->stale = box->reported;
	box->reported = box->ring.head;
	model_interrupt(box->node->mport, CAUSE_SENT << mailbox_of(box));
}

/*
 * A Tsi721 asks for no interrupt until its queue drains. rio_cm cannot tell a
 * whole ring from none of it, so one comes at half a ring too, unless harsh.
 */
static bool interrupt_due(struct model_outbound *box)
{
	struct model_node *node = box->node;
	const struct mailbox_ring *ring = &box->ring;

	if (!node->model->config.harsh && !node->mport->bridge &&
	    ring->head - box->reported >= ring->entries / 2)
		return true;
	if (ring->head != ring->tail)
		return !model_is_tsi721(node);
	return !model_chance(&node->random,
			     node->mport->quirks.withhold_completion);
}

/*
 * A Tsi721's driver rewinds the status FIFO after a failure, and leaves in it
 * what it had yet to read. Once there again it reads past the hardware, which
 * takes the FIFO for full. rio_cm does not survive that.
 */
static void follow_fifo(struct model_outbound *box, enum model_ending ending)
{
	if (ending == MODEL_ENDED_BADLY) {
		box->fifo = 0;
		return;
	}
	box->fifo = (box->fifo + 1) % (2 * box->ring.entries);
	if (box->debris && box->fifo == box->debris)
		box->engine = ENGINE_HALTED;
}

/* The two registers that show it. */
bool model_outbound_read(const struct model_node *node, u32 offset, u32 *value)
{
	const u32 mailbox = (offset - REG_TSI721_SEND_FIFO_READ) /
			    REG_TSI721_SEND_STRIDE;
	const struct model_outbound *box;

	if (mailbox >= MODEL_MAILBOXES || !model_is_tsi721(node))
		return false;
	box = &node->mport->outbound[mailbox];
	offset -= mailbox * REG_TSI721_SEND_STRIDE;
	*value = box->fifo;
	if (offset != REG_TSI721_SEND_FIFO_READ)
		return offset == REG_TSI721_SEND_FIFO_WRITE;
	if (box->engine == ENGINE_HALTED)
		*value = (box->fifo + 1) % (2 * box->ring.entries);
	return true;
}

static void conclude(struct model_outbound *box, enum model_ending ending)
{
	const struct model_mport *mport = box->node->mport;

	if (mport->bridge) {
		mport->bridge->sent(mport->handle, mailbox_of(box), ending);
	} else if (ending != MODEL_ENDED_QUIETLY) {
		report(box);
		follow_fifo(box, ending);
	}
}

static void succeed(struct model_outbound *box)
{
	box->engine = ENGINE_IDLE;
	box->ring.head++;
	conclude(box,
		 interrupt_due(box) ? MODEL_ENDED_WELL : MODEL_ENDED_QUIETLY);
}

static int hand_over(struct model_outbound *box, u32 position,
		     struct model_node *target)
{
	const struct model_slot *slot = ring_slot(&box->ring, position);
	const struct model_message message = {
		.data = ring_data(&box->ring, position),
		.length = slot->length,
		.from = box->node->index,
		.to = target->index,
		.mailbox = slot->mailbox,
	};

	return model_deliver(target, slot->destid, &message);
}

static void launch(struct model_outbound *box, u32 position, u64 ready)
{
	const struct model_slot *slot = ring_slot(&box->ring, position);

	box->flying = position;
	box->flight.destid = slot->destid;
	box->flight.length = slot->length;
	model_launch(box->node, &box->flight, ready);
}

/* Error recovery leaves the descriptor pointer wherever it was. */
static void replay(struct model_outbound *box)
{
	const u32 position = model_random(&box->node->random);
	const struct model_slot *slot = ring_slot(&box->ring, position);

	if (!slot->length)
		return;
	launch(box, position, model_link_time(box->node->model));
	if (!box->flight.target)
		return;
	/* The client cannot help this one, so it is spared the violation. */
	if (model_inbound_is_open(box->flight.target, slot->mailbox))
		hand_over(box, position, box->flight.target);
}

static void fail(struct model_outbound *box)
{
	struct model_node *node = box->node;

	node->counters.tx_failed++;
	if (!model_is_tsi721(node)) {
		box->engine = ENGINE_HALTED;
		return;
	}

	if (node->model->config.harsh && box->ring.head != box->reported &&
	    box->fifo && (!box->debris || box->fifo < box->debris))
		box->debris = box->fifo;

	/* It abandons the whole queue, and reports that as sent. */
	node->counters.tx_flushed += box->ring.tail - box->ring.head - 1;
	box->ring.head = box->ring.tail;
	box->engine = ENGINE_IDLE;
	conclude(box, MODEL_ENDED_BADLY);
	if (model_chance(&node->random, node->mport->quirks.replay))
		replay(box);
}

static void await_room(struct model_outbound *box)
{
	const struct model_slot *slot = ring_slot(&box->ring, box->ring.head);
	struct model *model = box->node->model;

	box->engine = ENGINE_RETRYING;
	box->node->counters.tx_retried++;
	list_add_tail(
		&box->retrying,
		&model_inbound_for(box->flight.target, slot->mailbox)->retrying);
	model_timer_set(model, &box->timer,
			model->ops->now(model->host) + RETRY_LIMIT_NS);
}

/* No response has said that the message at the head was taken. */
static noinline void give_up(struct model_outbound *box, bool refused)
{
	const struct model_flight *flight = &box->flight;
	struct model_node *node = box->node;

	if (refused && !flight->target->mport)
		model_target_objects(node, flight, REG_LOGICAL_UNSUPPORTED);
	model_sender_learns(node, flight,
			    refused && model_respond(node, flight,
						     OUTCOME_ERROR) ?
				    OUTCOME_ERROR :
				    OUTCOME_SILENCE);
	fail(box);
}

/* The message at the head has come as far as it will. */
static void arrive(struct model_outbound *box)
{
	struct model_flight *flight = &box->flight;
	struct model_node *node = box->node;
	int error = 0;

	if (!flight->target) {
		/* A loss on a link is silent. A dead end is not. */
		if (flight->copies)
			give_up(box, false);
		else
			succeed(box);
		return;
	}

	while (!error && flight->copies) {
		error = hand_over(box, box->ring.head, flight->target);
		flight->copies -= !error;
	}
	if (error == -ENOSPC)
		await_room(box);
	else if (error || !model_respond(node, flight, OUTCOME_DONE))
		give_up(box, error);
	else if (model_chance(&node->random, node->mport->quirks.false_failure))
		fail(box);
	else
		succeed(box);
}

/*
 * Only the head is in flight, yet messages follow each other without a gap:
 * each is booked on the links from the time when it could have left.
 */
static void run(struct model_outbound *box)
{
	struct model *model = box->node->model;
	struct model_flight *flight = &box->flight;
	const struct mailbox_ring *ring = &box->ring;

	while (box->engine == ENGINE_IDLE && ring->head != ring->tail) {
		launch(box, ring->head,
		       max_t(u64, ring_slot(ring, ring->head)->ready,
			     box->stalled_until));
		model_linger(box->node, flight);
		if (!model->config.timed && !flight->arrival) {
			arrive(box);
			continue;
		}
		box->engine = ENGINE_SENDING;
		model_timer_set(model, &box->timer,
				flight->copies && !flight->target ?
					flight->arrival + RESPONSE_TIMEOUT_NS :
					flight->arrival);
	}
}

static void stop_waiting(struct model_outbound *box)
{
	list_del_init(&box->retrying);
	model_timer_cancel(box->node->model, &box->timer);
	box->stalled_until = model_link_time(box->node->model);
}

/* The receiver for which @box waits has room, or has closed. */
void model_outbound_retry(struct model_outbound *box)
{
	stop_waiting(box);
	arrive(box);
	run(box);
}

/* Fail the message that is under way, if there is one. */
void model_outbound_abort(struct model_outbound *box)
{
	if (box->engine != ENGINE_SENDING && box->engine != ENGINE_RETRYING)
		return;
	stop_waiting(box);
	fail(box);
}

/* Drop what is queued, and tell nobody. */
void model_outbound_forget(struct model_outbound *box)
{
	stop_waiting(box);
	box->ring.head = box->ring.tail;
	box->engine = ENGINE_IDLE;
}

static void expire(struct model_timer *timer)
{
	struct model_outbound *box = container_of(timer, struct model_outbound,
						  timer);

	if (box->engine == ENGINE_RETRYING) {
		model_outbound_abort(box);
		return;
	}
	arrive(box);
	run(box);
}

void model_outbound_init(struct model_outbound *box, struct model_node *node)
{
	box->node = node;
	box->timer.expire = expire;
	INIT_LIST_HEAD(&box->retrying);
}

/* Returns the length on the wire. */
static u32 fill_slot(const struct model_node *node, u8 *data,
		     const void *message, u32 length)
{
	u32 rounded;

	memcpy(data, message, length);
	/* The padding is whatever the slot held before. */
	if (model_is_tsi721(node))
		return ALIGN(length, 8);

	/* Freescale's driver clears the rest, unless that is a word or less. */
	rounded = 1U << fls(length - 1);
	if (length < MODEL_MESSAGE_MAX - 4)
		memset(data + length, 0, rounded - length);
	return rounded;
}

static int enqueue(struct model_outbound *box, u16 destid, u32 mailbox,
		   const void *message, u32 length)
{
	struct mailbox_ring *ring = &box->ring;
	struct model_node *node = box->node;

	if (!ring->entries) {
		model_violate(node, MODEL_CLOSED_MAILBOX_CALL, mailbox_of(box));
		return -EINVAL;
	}
	if (ring->tail - ring->head == ring->entries) {
		model_violate(node, MODEL_RING_OVERRUN, mailbox_of(box));
		return 0;
	}

	*ring_slot(ring, ring->tail) = (struct model_slot){
		.ready = model_link_time(node->model),
		.length = fill_slot(node, ring_data(ring, ring->tail), message,
				    length),
		.destid = destid & model_id_mask(node),
		.mailbox = mailbox,
	};
	ring->tail++;
	node->counters.tx_messages++;
	run(box);
	return 0;
}

int model_send(struct model_node *node, u16 destid, u32 mailbox,
	       const void *message, size_t length)
{
	const bool tsi721 = model_is_tsi721(node);
	struct model_outbound *box;
	unsigned long flags;
	bool racing;
	int error;

	if (length < MODEL_MESSAGE_MIN || length > MODEL_MESSAGE_MAX ||
	    mailbox >= MODEL_MAILBOXES)
		return -EINVAL;

	/* Freescale has one queue and no lock; @mailbox picks the remote one. */
	box = &node->mport->outbound[tsi721 ? mailbox : 0];
	racing = model_enter(&box->gate) && !tsi721;
	env_lock(&node->model->lock, flags);
	if (racing)
		model_violate(node, MODEL_UNLOCKED_CALLS, 0);
	error = enqueue(box, destid, mailbox, message, length);
	env_unlock(&node->model->lock, flags);
	model_leave(&box->gate);
	return error;
}

int model_open_outbound(struct model_node *node, u32 mailbox, u32 entries)
{
	struct model_outbound *box;
	struct mailbox_ring ring;
	unsigned long flags;
	int error;

	if (mailbox >= model_mailboxes(node))
		return -EBUSY;
	error = model_alloc_ring(&ring, node, entries, false);
	if (error)
		return error;

	box = &node->mport->outbound[mailbox];
	env_lock(&node->model->lock, flags);
	if (box->ring.entries) {
		error = -EBUSY;
	} else {
		box->ring = ring;
		box->reported = 0;
		box->stale = 0;
		box->fifo = 0;
		box->debris = 0;
		model_interrupt_unmask(node->mport, (CAUSE_SENT | CAUSE_STALE)
							    << mailbox);
	}
	env_unlock(&node->model->lock, flags);

	if (error)
		model_free_ring(&ring);
	return error;
}

void model_close_outbound(struct model_node *node, u32 mailbox)
{
	struct model_outbound *box;
	struct mailbox_ring ring;
	unsigned long flags;

	if (mailbox >= model_mailboxes(node))
		return;

	box = &node->mport->outbound[mailbox];
	env_lock(&node->model->lock, flags);
	model_outbound_forget(box);
	model_interrupt_mask(node->mport, (CAUSE_SENT | CAUSE_STALE)
						  << mailbox);
	ring = box->ring;
	box->ring = (struct mailbox_ring){};
	env_unlock(&node->model->lock, flags);
	model_free_ring(&ring);
}
