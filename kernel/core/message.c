// SPDX-License-Identifier: MIT
/*
 * Mailboxes that a process has taken whole. The outbound ring is counted and
 * watched as in slots.c, but the peer is not ours and gets no nudge. So a lost
 * completion is flushed out by the process's next message, and if there is
 * none, what the ring holds is taken as sent after a while.
 *
 * A closed Tsi721 mailbox still takes messages, into memory that is freed, and
 * a raw peer cannot be told to stop. So there the inbound ring stays open, and
 * is drained, until the core stops or channels take it over.
 */
#include <common/regs.h>

#include "kernel/core/internal.h"
#include "kernel/core/tsi721.h"

#define IN_FLIGHT_MAX (OUTBOUND_ENTRIES / 2 - 1)
#define PROBE_RESERVE 3
/* Ticks without a completion after which a message counts as a probe. */
#define PROBE_TICKS 2
/* Unanswered probes that show a Freescale unit to have halted. */
#define PROBES_MAX 2
#define SETTLE_TICKS 50
#define HALT_TICKS_TSI721 500
#define REOPEN_SPACING 125
#define SEND_BUDGET 64
#define RECEIVE_BUDGET 16

static u32 number_of(const struct riovc_core *core,
		     const struct raw_mailbox *box)
{
	return box - core->raw.boxes;
}

static bool is_tsi721(const struct riovc_core *core)
{
	return core->identity == REG_IDENTITY_TSI721;
}

static u32 in_flight(const struct raw_mailbox *box)
{
	return box->queued - box->completed;
}

static void count_refused(struct queue *queue, u32 count)
{
	queue->refused += count;
	WRITE_ONCE(queue->head->refused, queue->refused);
}

/* Tell the queue of the messages before @until, unless it has been told. */
static void report(struct raw_mailbox *box, u32 until, bool lost)
{
	const u32 count = until - box->reported;
	struct queue *queue = box->queue;

	if (count > box->queued - box->reported)
		return;
	box->reported = until;
	if (queue && lost) {
		count_refused(queue, count);
	} else if (queue) {
		queue->sent += count;
		WRITE_ONCE(queue->head->sent, queue->sent);
	}
}

/* The last slots are spent one at a time, each to cause a completion. */
static bool has_slot(const struct raw_mailbox *box)
{
	if (!box->outbound || box->service_wanted)
		return false;
	return in_flight(box) < IN_FLIGHT_MAX - PROBE_RESERVE ||
	       (in_flight(box) < IN_FLIGHT_MAX &&
		box->stalled_ticks >= PROBE_TICKS);
}

static bool send_one(struct riovc_core *core, struct raw_mailbox *box,
		     const struct riovc_message *message)
{
	static const u8 zeros[sizeof(message->reserved)];
	const u16 destid = READ_ONCE(message->destid);
	const u16 length = READ_ONCE(message->length);
	const u8 mailbox = READ_ONCE(message->mailbox);

	if (destid >= BIT(core->config.id_bits) || !length ||
	    length > RIOVC_MESSAGE_MAX || length % WIRE_ALIGN ||
	    mailbox >= MAILBOX_COUNT ||
	    (!riovc_is_freescale(core) && mailbox != number_of(core, box)) ||
	    memcmp(message->reserved, zeros, sizeof(zeros)) != 0)
		return false;
	/* The mport driver copies it, and no byte of it is our concern. */
	if (core->ops->send(core->host, destid, mailbox, (void *)message->data,
			    length))
		return false;

	if (box->stalled_ticks >= PROBE_TICKS)
		box->probes++;
	box->stalled_ticks = 0;
	box->queued++;
	return true;
}

int riovc_box_send(struct queue *queue)
{
	struct riovc_core *core = queue->region.endpoint->core;
	const struct riovc_message *ring = queue->submit_ring;
	const int pending = riovc_queue_pending(queue);
	struct ring_cursor *submit = &queue->submit;
	int taken;

	if (pending <= 0 || core->stopped)
		return min_t(int, pending, 0);

	for (taken = 0;
	     taken < pending && taken < SEND_BUDGET && has_slot(queue->box);
	     taken++) {
		if (!send_one(core, queue->box,
			      &ring[submit->own & (submit->entries - 1)]))
			count_refused(queue, 1);
		WRITE_ONCE(submit->own, submit->own + 1);
	}
	riovc_queue_taken(queue);
	riovc_tick_hurry(core);
	return 0;
}

void riovc_core_raw_sent(struct riovc_core *core, u32 mailbox, int slot)
{
	struct raw_mailbox *box = &core->raw.boxes[mailbox % MAILBOX_COUNT];
	unsigned long flags;
	u32 count;

	if (likely(!(READ_ONCE(core->raw.open_boxes) & BIT(mailbox)))) {
		if (mailbox == READ_ONCE(core->config.mailbox))
			riovc_core_sent(core, slot);
		return;
	}

	env_lock(&core->lock, flags);
	count = ((u32)slot - box->completed) % OUTBOUND_ENTRIES;
	if (box->outbound && count && count <= in_flight(box)) {
		box->completed += count;
		box->stalled_ticks = 0;
		box->probes = 0;
		box->service_wanted = false;
		report(box, box->completed, false);
		if (box->queue)
			riovc_box_send(box->queue);
		riovc_wake_all(core);
	}
	env_unlock(&core->lock, flags);
}

static bool receive(struct riovc_core *core, struct raw_mailbox *box)
{
	const u32 mailbox = number_of(core, box);
	unsigned int count;

	for (count = 0; box->inbound && count < RECEIVE_BUDGET; count++) {
		void *data = core->ops->get(core->host, mailbox);
		struct riovc_message *entry = NULL;

		if (!data)
			return false;
		riovc_tick_hurry(core);
		if (box->queue)
			entry = riovc_queue_reserve(box->queue, sizeof(*entry));
		if (entry) {
			memcpy(entry->data, data, RIOVC_MESSAGE_MAX);
			riovc_queue_publish(box->queue);
		}
		/* Or it would show in the tail of a shorter one. */
		memset(data, 0, RIOVC_MESSAGE_MAX);
		core->ops->post(core->host, mailbox, data);
	}
	return box->inbound;
}

bool riovc_core_raw_receive(struct riovc_core *core, u32 mailbox)
{
	unsigned long flags;
	bool more;

	if (likely(!(READ_ONCE(core->raw.open_boxes) & BIT(mailbox))))
		return mailbox == READ_ONCE(core->config.mailbox) &&
		       riovc_core_receive(core);

	env_lock(&core->lock, flags);
	more = receive(core, &core->raw.boxes[mailbox % MAILBOX_COUNT]);
	riovc_wake_all(core);
	env_unlock(&core->lock, flags);
	return more;
}

static void want_service(struct riovc_core *core, struct raw_mailbox *box)
{
	if (box->queue && box->reopened &&
	    core->ticks - box->reopened_at < REOPEN_SPACING)
		return;
	box->service_wanted = true;
	riovc_request_service(core);
}

/* Returns whether it is waiting for something. */
static bool watch(struct riovc_core *core, struct raw_mailbox *box)
{
	const u32 halt_ticks = is_tsi721(core) ? HALT_TICKS_TSI721 :
						 SETTLE_TICKS;

	if (in_flight(box) && box->stalled_ticks < halt_ticks)
		box->stalled_ticks++;
	/* To see whether it is derailed. */
	if (in_flight(box) && box->stalled_ticks == PROBE_TICKS &&
	    is_tsi721(core))
		riovc_request_service(core);

	if (!box->queue) {
		if (box->outbound &&
		    (!in_flight(box) || box->stalled_ticks == halt_ticks))
			want_service(core, box);
		return box->outbound;
	}
	if (!box->outbound) {
		want_service(core, box);
		return true;
	}
	if (in_flight(box) == IN_FLIGHT_MAX ||
	    (!is_tsi721(core) && box->probes >= PROBES_MAX)) {
		if (box->stalled_ticks == halt_ticks)
			want_service(core, box);
		return true;
	}
	if (box->stalled_ticks >= SETTLE_TICKS)
		report(box, box->queued, false);
	return box->reported != box->queued;
}

bool riovc_boxes_tick(struct riovc_core *core)
{
	bool waiting = false;
	u32 mailbox;

	for (mailbox = 0; core->raw.open_boxes >> mailbox; mailbox++) {
		struct raw_mailbox *box = &core->raw.boxes[mailbox];

		/* Receive interrupts get lost, so look even when idle. */
		receive(core, box);
		waiting |= watch(core, box);
		if (box->queue)
			riovc_box_send(box->queue);
	}
	return waiting;
}

static void note_open(struct riovc_core *core, const struct raw_mailbox *box)
{
	const u32 bit = BIT(number_of(core, box));
	const u32 others = core->raw.open_boxes & ~bit;

	WRITE_ONCE(core->raw.open_boxes,
		   box->inbound || box->outbound ? others | bit : others);
}

static int open_outbound(struct riovc_core *core, struct raw_mailbox *box)
{
	unsigned long flags;
	int error;

	if (box->outbound)
		return 0;
	error = core->ops->open_outbound(core->host, number_of(core, box),
					 OUTBOUND_ENTRIES);

	env_lock(&core->lock, flags);
	box->outbound = !error;
	note_open(core, box);
	env_unlock(&core->lock, flags);
	return error;
}

static int open_inbound(struct riovc_core *core, struct raw_mailbox *box)
{
	const u32 mailbox = number_of(core, box);
	unsigned long flags;
	int error;

	if (box->inbound)
		return 0;
	error = core->ops->open_inbound(core->host, mailbox, INBOUND_ENTRIES);
	if (error)
		return error;

	env_lock(&core->lock, flags);
	riovc_post_buffers(core, mailbox);
	box->inbound = true;
	note_open(core, box);
	env_unlock(&core->lock, flags);
	return 0;
}

/* What the ring holds is lost. */
static void close_outbound(struct riovc_core *core, struct raw_mailbox *box)
{
	const bool was_open = box->outbound;
	unsigned long flags;

	env_lock(&core->lock, flags);
	report(box, box->queued, true);
	box->queued = 0;
	box->reported = 0;
	box->completed = 0;
	box->stalled_ticks = 0;
	box->probes = 0;
	box->outbound = false;
	box->service_wanted = false;
	note_open(core, box);
	env_unlock(&core->lock, flags);
	if (was_open)
		riovc_ring_close(core, number_of(core, box));
}

/* Stop reading the inbound ring. Returns whether it is open. */
static bool drop_inbound(struct riovc_core *core, struct raw_mailbox *box)
{
	const bool was_open = box->inbound;
	unsigned long flags;

	env_lock(&core->lock, flags);
	box->inbound = false;
	note_open(core, box);
	env_unlock(&core->lock, flags);
	return was_open;
}

static void close_inbound(struct riovc_core *core, struct raw_mailbox *box)
{
	if (drop_inbound(core, box))
		core->ops->close_inbound(core->host, number_of(core, box));
}

static int check_mailbox(const struct riovc_core *core, u32 mailbox,
			 const char **why)
{
	const int error = riovc_check_mailbox(core, mailbox, why);

	if (error)
		return error;
	if (mailbox == core->config.mailbox && core->state != MAILBOX_CLOSED)
		return riovc_refuse(
			why, -EBUSY,
			"channels are using that mailbox; take another, or on Tsi721 move them with `rioctl mport set --mailbox N`");
	if (core->raw.boxes[mailbox].queue)
		return riovc_refuse(why, -EBUSY,
				    "another program has taken that mailbox");
	return 0;
}

int riovc_box_take(struct queue *queue, u32 mailbox)
{
	struct riovc_endpoint *endpoint = queue->region.endpoint;
	struct riovc_core *core = endpoint->core;
	struct raw_mailbox *box;
	unsigned long flags;
	int error = check_mailbox(core, mailbox, &endpoint->why);

	if (!error)
		error = riovc_latch_id(core, core->id);
	if (error)
		return error;

	box = &core->raw.boxes[array_index_nospec(mailbox, MAILBOX_COUNT)];
	/* Its last owner may have left it halted. */
	if (!is_tsi721(core) && box->outbound)
		close_outbound(core, box);
	error = open_outbound(core, box);
	if (!error)
		error = open_inbound(core, box);
	if (error) {
		close_outbound(core, box);
		return riovc_refuse_mailbox(mailbox, error, &endpoint->why);
	}

	env_lock(&core->lock, flags);
	box->reported = box->queued;
	box->service_wanted = false;
	box->queue = queue;
	queue->box = box;
	core->ever_opened = true;
	riovc_tick_hurry(core);
	env_unlock(&core->lock, flags);
	return 0;
}

void riovc_box_leave(struct queue *queue)
{
	struct riovc_core *core = queue->region.endpoint->core;
	struct raw_mailbox *box = queue->box;
	unsigned long flags;
	bool drained;

	env_lock(&core->lock, flags);
	box->queue = NULL;
	box->service_wanted = false;
	queue->box = NULL;
	drained = !in_flight(box);
	riovc_tick_hurry(core);
	env_unlock(&core->lock, flags);

	/* Or else when its last messages have had time to leave. */
	if (drained)
		close_outbound(core, box);
	if (!is_tsi721(core))
		close_inbound(core, box);
}

int riovc_box_yield(struct riovc_core *core, u32 mailbox, const char **why)
{
	struct raw_mailbox *box = &core->raw.boxes[mailbox % MAILBOX_COUNT];

	if (box->queue)
		return riovc_refuse(
			why, -EBUSY,
			"a program has taken the channels' mailbox whole, for a raw peer");
	close_outbound(core, box);
	return 0;
}

bool riovc_box_hand_over(struct riovc_core *core, u32 mailbox)
{
	return drop_inbound(core, &core->raw.boxes[mailbox % MAILBOX_COUNT]);
}

void riovc_boxes_service(struct riovc_core *core)
{
	unsigned long flags;
	u32 mailbox;

	for (mailbox = 0; mailbox < MAILBOX_COUNT; mailbox++) {
		struct raw_mailbox *box = &core->raw.boxes[mailbox];
		bool wanted = box->outbound &&
			      riovc_ring_is_derailed(core, mailbox);

		env_lock(&core->lock, flags);
		wanted |= box->service_wanted;
		if (wanted && box->queue) {
			box->reopened = true;
			box->reopened_at = core->ticks;
		}
		env_unlock(&core->lock, flags);
		if (!wanted)
			continue;

		close_outbound(core, box);
		/* After a failure the tick asks again. */
		if (box->queue)
			open_outbound(core, box);
	}
}

void riovc_boxes_stop(struct riovc_core *core)
{
	u32 mailbox;

	for (mailbox = 0; mailbox < MAILBOX_COUNT; mailbox++) {
		close_inbound(core, &core->raw.boxes[mailbox]);
		close_outbound(core, &core->raw.boxes[mailbox]);
	}
}
