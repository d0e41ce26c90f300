// SPDX-License-Identifier: MIT
/* Reading copies of the channels' messages. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/raw/queue.h"

#define DEFAULT_DEPTH 4096

struct riovc_tap {
	struct raw_queue queue;
	u32 overruns; /* as of the last message that was taken */
};

int riovc_tap_open(const char *mport, unsigned int depth,
		   unsigned int snap_length, struct riovc_tap **result)
{
	struct riovc_tap *tap = calloc(1, sizeof(*tap));
	int error = tap ? raw_queue_open(&tap->queue, mport) : fail_memory();

	if (error) {
		free(tap);
		return error;
	}
	error = raw_queue_start(&tap->queue, RIOVC_QUEUE_TAP,
				depth ?: DEFAULT_DEPTH,
				snap_length ?: RIOVC_MESSAGE_MAX);
	if (error)
		riovc_tap_close(tap);
	else
		*result = tap;
	return error;
}

void riovc_tap_close(struct riovc_tap *tap)
{
	if (tap)
		raw_queue_close(&tap->queue);
	free(tap);
}

static int take(struct riovc_tap *tap, struct riovc_tap_record *record,
		void *data, size_t size)
{
	const struct raw_queue *queue = &tap->queue;
	const u32 snap_length = queue->layout.snap_length;
	struct riovc_ring *ring = &queue->head->done;
	const struct riovc_tap_entry *entry =
		raw_ring_entry(queue, queue->layout.done_offset, ring->consumer,
			       RIOVC_TAP_ENTRY_SIZE(snap_length));

	*record = (struct riovc_tap_record){
		.time = entry->time,
		.length = entry->length,
		.missed = entry->overruns - tap->overruns,
		.id = entry->id,
		.peer = entry->peer == RIOVC_ID_NONE ? -1 : entry->peer,
		.mailbox = entry->mailbox,
		.flags = entry->flags & RIOVC_TAP_ENTRY_SENT ? RIOVC_TAP_SENT :
							       0,
	};
	tap->overruns = entry->overruns;
	size = min_t(size_t, size, min_t(u32, record->length, snap_length));
	if (size)
		memcpy(data, entry->data, size);
	/* The driver may reuse an entry only once it has been read. */
	smp_store_release(&ring->consumer, ring->consumer + 1);
	return (int)size;
}

int riovc_tap_recv(struct riovc_tap *tap, struct riovc_tap_record *record,
		   void *data, size_t size, int timeout_ms)
{
	struct raw_queue *queue = &tap->queue;
	const struct raw_wait wait = raw_queue_enter(queue, timeout_ms);
	int result = 0;

	while (!result && !raw_ring_count(queue, &queue->head->done))
		result = raw_queue_sleep(queue, &wait);
	result = result ?: take(tap, record, data, size);
	raw_queue_leave(queue);
	return result;
}

uint64_t riovc_tap_overruns(struct riovc_tap *tap)
{
	return raw_queue_overruns(&tap->queue);
}

int riovc_tap_pace(struct riovc_tap *tap, unsigned int events,
		   unsigned int microseconds)
{
	return raw_queue_pace(&tap->queue, events, microseconds);
}

int riovc_tap_fd(struct riovc_tap *tap)
{
	return raw_queue_fd(&tap->queue);
}
