// SPDX-License-Identifier: MIT
/* Asynchronous transfers. */
#include "lib/error.h"
#include "lib/raw/handle.h"

#define TRANSFER_FLAGS                                             \
	(RIOVC_RAW_WRITE_TYPE | RIOVC_RAW_SPLIT | RIOVC_RAW_READ | \
	 RIOVC_RAW_RING)

const char *riovc_raw_cause_text(uint32_t cause)
{
	static const char *const texts[] = {
		[RIOVC_DMA_OK] = "it succeeded",
		[RIOVC_DMA_BAD_FLAGS] = "the driver does not take these flags",
		[RIOVC_DMA_BAD_DESTID] =
			"the peer's id must fit the fabric's ids",
		[RIOVC_DMA_BAD_REGION] =
			"the local end must be a buffer, registered memory or an inbound window",
		[RIOVC_DMA_BAD_LENGTH] =
			"a transfer has at least one byte, and ends within its memory",
		[RIOVC_DMA_BAD_ADDRESS] = "addresses have 34 bits",
		[RIOVC_DMA_BAD_ALIGNMENT] =
			"address, length and any registered local address must be multiples of the peer's alignment",
		[RIOVC_DMA_BAD_DIRECTION] =
			"a read cannot go into read-only memory",
		[RIOVC_DMA_UNORDERED] =
			"a doorbell could overtake posted writes, so it needs an acknowledged write type",
		[RIOVC_DMA_REFUSED] = "the mport's driver refused it",
		[RIOVC_DMA_FAILED] =
			"the peer gave an error response, or no response",
		[RIOVC_DMA_STUCK] =
			"the DMA engine has not finished, and may yet",
		[RIOVC_DMA_GONE] = "the mport is gone",
	};

	return cause < ARRAY_SIZE(texts) ? texts[cause] : "unknown";
}

static int broke(enum riovc_dma_fault rule)
{
	return fail(-EINVAL, "%s", riovc_raw_cause_text(rule));
}

static int check_memory(const struct riovc_raw *raw,
			const struct riovc_raw_transfer *transfer)
{
	const struct riovc_mem *mem = transfer->mem;

	if (!mem || mem->kind == MEM_OUTBOUND)
		return broke(RIOVC_DMA_BAD_REGION);
	if (mem->raw != raw)
		return fail(-EINVAL, "the memory must be of the same handle");
	if (transfer->offset > mem->size ||
	    transfer->length > mem->size - transfer->offset)
		return fail(
			-EINVAL,
			"%zu bytes at offset %zu pass the memory's end, at %zu",
			transfer->length, transfer->offset, mem->size);
	if (mem->read_only && transfer->flags & RIOVC_RAW_READ)
		return broke(RIOVC_DMA_BAD_DIRECTION);
	return 0;
}

static int check(const struct riovc_raw *raw,
		 const struct riovc_raw_transfer *transfer)
{
	const u32 flags = transfer->flags;
	int error = raw_check_flags(flags, TRANSFER_FLAGS);

	error = error ?: raw_check_peer(&raw->queue, transfer->peer);
	error = error ?: raw_check_info(transfer->info);
	error = error ?: raw_check_range(transfer->address, transfer->length);
	error = error ?: check_memory(raw, transfer);
	if (error)
		return error;
	if (!raw_is_zero(transfer->reserved, ARRAY_SIZE(transfer->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	if (flags & RIOVC_RAW_READ && flags & RIOVC_RAW_WRITE_TYPE)
		return fail(-EINVAL, "a read has no write type");
	if (flags & RIOVC_RAW_RING &&
	    (flags & RIOVC_RAW_WRITE_TYPE) == RIOVC_RAW_POSTED)
		return broke(RIOVC_DMA_UNORDERED);
	return 0;
}

static struct riovc_dma_request request_for(
	const struct riovc_raw_transfer *transfer)
{
	const u32 flags = transfer->flags;

	return (struct riovc_dma_request){
		.user = (uintptr_t)transfer->user,
		.address = transfer->address,
		.offset = transfer->mem->skipped + transfer->offset,
		.region = transfer->mem->region.handle,
		.length = transfer->length,
		.destid = transfer->peer,
		.info = flags & RIOVC_RAW_RING ? transfer->info : 0,
		.flags = (flags & RIOVC_RAW_READ ? RIOVC_DMA_READ : 0) |
			 (flags & RIOVC_RAW_SPLIT ? RIOVC_DMA_SPLIT : 0) |
			 (flags & RIOVC_RAW_RING ? RIOVC_DMA_DOORBELL : 0),
		.write_type = flags & RIOVC_RAW_WRITE_TYPE,
	};
}

/* The queue holds DMA channels, which a handle for windows has no use for. */
static int start(struct raw_queue *queue)
{
	if (queue->head)
		return 0;
	return raw_queue_start(queue, RIOVC_QUEUE_DMA, RIOVC_RAW_DEPTH, 0);
}

static int submit(struct riovc_raw *raw,
		  const struct riovc_raw_transfer *transfers,
		  unsigned int count)
{
	struct raw_queue *queue = &raw->queue;
	struct riovc_ring *ring = &queue->head->submit;
	int error = -EAGAIN;
	u32 taken;

	/* So every request has room in the ring, and so has its result. */
	count = min_t(u32, count, RIOVC_RAW_DEPTH - raw->unreaped);
	for (taken = 0; taken < count; taken++) {
		struct riovc_dma_request *request = raw_ring_entry(
			queue, queue->layout.submit_offset,
			ring->producer + taken, sizeof(*request));

		error = check(raw, &transfers[taken]);
		if (error)
			break;
		*request = request_for(&transfers[taken]);
	}
	if (!taken)
		return error;
	/* The driver must see the requests before their count. */
	smp_store_release(&ring->producer, ring->producer + taken);
	raw->unreaped += taken;
	return raw_queue_submit(queue) ?: (int)taken;
}

int riovc_raw_submit(struct riovc_raw *raw,
		     const struct riovc_raw_transfer *transfers,
		     unsigned int count)
{
	int result;

	raw_queue_enter(&raw->queue, RIOVC_NOWAIT);
	result = start(&raw->queue);
	if (!result && count)
		result = submit(raw, transfers, count);
	raw_queue_leave(&raw->queue);
	return result;
}

static u32 take(struct raw_queue *queue, struct riovc_ring *ring, u32 offset,
		struct riovc_raw_completion *completions, u32 count)
{
	count = min_t(u32, count, raw_ring_count(queue, ring));
	for (u32 i = 0; i < count; i++) {
		const struct riovc_dma_result *result = raw_ring_entry(
			queue, offset, ring->consumer + i, sizeof(*result));

		completions[i] = (struct riovc_raw_completion){
			/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
			.user = (void *)(uintptr_t)result->user,
			.status = result->status,
			.cause = result->fault,
		};
	}
	/* The driver may reuse an entry only once it has been read. */
	smp_store_release(&ring->consumer, ring->consumer + count);
	return count;
}

int riovc_raw_reap(struct riovc_raw *raw,
		   struct riovc_raw_completion *completions, unsigned int count,
		   int timeout_ms)
{
	struct raw_queue *queue = &raw->queue;
	const struct raw_wait wait = raw_queue_enter(queue, timeout_ms);
	int error = start(queue);
	bool last_look = false;
	u32 taken = 0;

	while (queue->head && count) {
		taken = take(queue, &queue->head->failed,
			     queue->layout.failed_offset, completions, count);
		taken += take(queue, &queue->head->done,
			      queue->layout.done_offset, completions + taken,
			      count - taken);
		if (taken || last_look)
			break;
		/* An mport's removal leaves results, which come before it. */
		error = raw_queue_sleep(queue, &wait);
		last_look = error;
	}
	raw->unreaped -= taken;
	raw_queue_leave(queue);
	return taken ? (int)taken : error;
}

static int start_unlocked(struct raw_queue *queue)
{
	int error;

	raw_queue_enter(queue, RIOVC_NOWAIT);
	error = start(queue);
	raw_queue_leave(queue);
	return error;
}

int riovc_raw_pace(struct riovc_raw *raw, unsigned int events,
		   unsigned int microseconds)
{
	const int error = start_unlocked(&raw->queue);

	return error ?: raw_queue_pace(&raw->queue, events, microseconds);
}

int riovc_raw_fd(struct riovc_raw *raw)
{
	return start_unlocked(&raw->queue) ?: raw_queue_fd(&raw->queue);
}
