// SPDX-License-Identifier: MIT
/* A whole mailbox, with no header of ours. */
#include <stdlib.h>

#include <common/regs.h>

#include "lib/error.h"
#include "lib/raw/queue.h"

#define DEFAULT_DEPTH 256
#define MAILBOXES 4
#define LENGTH_UNIT 8

_Static_assert(RIOVC_MBOX_MESSAGE_MAX == RIOVC_MESSAGE_MAX, "one limit");

struct riovc_mbox {
	struct raw_queue queue;
	u32 refused; /* as of the last flush */
	u32 number;
	bool sends_to_any; /* mailbox, and not only to that of its own number */
};

/* The driver only counts what it refuses, so its rule is checked here too. */
static int learn_reach(struct riovc_mbox *mbox)
{
	struct riovc_maint identity = { .offset = REG_DEVICE_IDENTITY };
	const int error = raw_queue_call(&mbox->queue, RIOVC_IOC_MAINT,
					 &identity);

	mbox->sends_to_any = (identity.value & REG_IDENTITY_VENDOR) ==
			     REG_IDENTITY_VENDOR_FREESCALE;
	return error;
}

int riovc_mbox_open(const char *mport, unsigned int mailbox, unsigned int depth,
		    struct riovc_mbox **result)
{
	struct riovc_mbox *mbox = calloc(1, sizeof(*mbox));
	int error;

	if (!mbox)
		return fail_memory();
	error = raw_queue_open(&mbox->queue, mport);
	if (error) {
		free(mbox);
		return error;
	}
	error = raw_queue_start(&mbox->queue, RIOVC_QUEUE_MESSAGES,
				depth ?: DEFAULT_DEPTH, mailbox);
	error = error ?: learn_reach(mbox);
	mbox->number = mailbox;
	if (error)
		riovc_mbox_close(mbox);
	else
		*result = mbox;
	return error;
}

void riovc_mbox_close(struct riovc_mbox *mbox)
{
	if (mbox)
		raw_queue_close(&mbox->queue);
	free(mbox);
}

static int check(const struct riovc_mbox *mbox, int peer, unsigned int mailbox,
		 size_t length)
{
	if (mailbox >= MAILBOXES)
		return fail(-EINVAL, "a mailbox is 0 to %d, not %u",
			    MAILBOXES - 1, mailbox);
	if (mailbox != mbox->number && !mbox->sends_to_any)
		return fail(
			-EINVAL,
			"a Tsi721 sends only to the mailbox with its own number, so mailbox %u cannot send to mailbox %u",
			mbox->number, mailbox);
	if (!length || length > RIOVC_MESSAGE_MAX || length % LENGTH_UNIT)
		return fail(
			length > RIOVC_MESSAGE_MAX ? -EMSGSIZE : -EINVAL,
			"a message's length is a multiple of %d from %d to %d, not %zu",
			LENGTH_UNIT, LENGTH_UNIT, RIOVC_MESSAGE_MAX, length);
	return raw_check_peer(&mbox->queue, peer);
}

static bool is_full(const struct raw_queue *queue)
{
	const struct riovc_ring *ring = &queue->head->submit;

	/* Pairs with the driver's release of the entries that it has read. */
	return ring->producer - smp_load_acquire(&ring->consumer) >=
	       queue->layout.entries;
}

/* Only a port that nothing else makes ready can be slept on for room. */
static int wait_for_room(struct raw_queue *queue, const struct raw_wait *wait)
{
	int error;

	if (queue->sleeping || queue->watched ||
	    raw_ring_count(queue, &queue->head->done))
		return raw_queue_nap(queue, wait);
	WRITE_ONCE(queue->head->submit_wanted, queue->layout.entries / 2 + 1);
	/* Either the driver sees the wish, or the wait sees the room. */
	smp_mb();
	error = raw_queue_sleep(queue, wait);
	WRITE_ONCE(queue->head->submit_wanted, 0);
	return error;
}

int riovc_mbox_send(struct riovc_mbox *mbox, int peer, unsigned int mailbox,
		    const void *data, size_t length, int timeout_ms)
{
	struct raw_queue *queue = &mbox->queue;
	const struct raw_wait wait = raw_queue_enter(queue, timeout_ms);
	struct riovc_ring *ring = &queue->head->submit;
	int error = check(mbox, peer, mailbox, length);

	while (!error && is_full(queue))
		error = wait_for_room(queue, &wait);
	if (!error) {
		struct riovc_message *message =
			raw_ring_entry(queue, queue->layout.submit_offset,
				       ring->producer, sizeof(*message));

		message->destid = peer;
		message->length = length;
		message->mailbox = mailbox;
		memcpy(message->data, data, length);
		/* The driver must see the message before its count. */
		smp_store_release(&ring->producer, ring->producer + 1);
		error = raw_queue_submit(queue);
	}
	raw_queue_leave(queue);
	return error;
}

static u32 finished(const struct riovc_queue_head *head)
{
	/* So that a later look at the refusals finds at least these. */
	return smp_load_acquire(&head->sent) + smp_load_acquire(&head->refused);
}

int riovc_mbox_flush(struct riovc_mbox *mbox, int timeout_ms)
{
	struct raw_queue *queue = &mbox->queue;
	const struct raw_wait wait = raw_queue_enter(queue, timeout_ms);
	const struct riovc_queue_head *head = queue->head;
	const u32 queued = head->submit.producer;
	int error = 0;
	u32 refused;

	while (!error && (s32)(queued - finished(head)) > 0)
		error = raw_queue_nap(queue, &wait);

	refused = READ_ONCE(head->refused) - mbox->refused;
	if (!error && refused) {
		mbox->refused += refused;
		error = fail(
			-EIO,
			"the mport refused %u messages, or lost them when it halted",
			refused);
	}
	raw_queue_leave(queue);
	return error;
}

int riovc_mbox_recv(struct riovc_mbox *mbox, void *data, size_t size,
		    int timeout_ms)
{
	struct raw_queue *queue = &mbox->queue;
	struct riovc_ring *ring = &queue->head->done;
	struct raw_wait wait;
	int error = 0;

	if (size > RIOVC_MESSAGE_MAX)
		return fail(-EINVAL, "a message has at most %d bytes, not %zu",
			    RIOVC_MESSAGE_MAX, size);
	wait = raw_queue_enter(queue, timeout_ms);
	while (!error && !raw_ring_count(queue, ring))
		error = raw_queue_sleep(queue, &wait);
	if (raw_ring_count(queue, ring)) {
		const struct riovc_message *message =
			raw_ring_entry(queue, queue->layout.done_offset,
				       ring->consumer, sizeof(*message));

		memcpy(data, message->data, size);
		/* The driver may reuse the entry only after the copy. */
		smp_store_release(&ring->consumer, ring->consumer + 1);
		error = 0;
	}
	raw_queue_leave(queue);
	return error;
}

uint64_t riovc_mbox_overruns(struct riovc_mbox *mbox)
{
	return raw_queue_overruns(&mbox->queue);
}

int riovc_mbox_pace(struct riovc_mbox *mbox, unsigned int events,
		    unsigned int microseconds)
{
	return raw_queue_pace(&mbox->queue, events, microseconds);
}

int riovc_mbox_fd(struct riovc_mbox *mbox)
{
	return raw_queue_fd(&mbox->queue);
}
