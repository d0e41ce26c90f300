// SPDX-License-Identifier: MIT
/* Raw DMA: from a queue's requests to jobs, and from their ends to results. */
#include "kernel/core/internal.h"

/* Jobs that have had their result, RIOVC_DMA_STUCK, and are still running. */
#define STUCK_MAX (ENGINES_MAX * RIOVC_TRANSFERS_PER_CHANNEL)
#define KNOWN_FLAGS (RIOVC_DMA_READ | RIOVC_DMA_SPLIT | RIOVC_DMA_DOORBELL)

struct request {
	struct dma_job job;
	struct riovc_piece piece;
	struct request *next_free;
	struct queue *queue;
	struct buffer *buffer; /* NULL while it is free */
	u64 user;
	u16 info;
	bool ring;
	bool answered;
};

static s32 status_of(enum riovc_dma_fault fault)
{
	switch (fault) {
	case RIOVC_DMA_OK:
		return 0;
	case RIOVC_DMA_REFUSED:
	case RIOVC_DMA_FAILED:
		return -EIO;
	case RIOVC_DMA_STUCK:
		return -ETIMEDOUT;
	case RIOVC_DMA_GONE:
		return -ENODEV;
	default:
		return -EINVAL;
	}
}

/* There was room for it when its request was taken. */
static void post_result(struct queue *queue, u64 user,
			enum riovc_dma_fault fault)
{
	struct ring_cursor *cursor = fault ? &queue->failed : &queue->done;
	struct riovc_dma_result *ring = fault ? queue->failed_ring :
						queue->done_ring;

	ring[cursor->own & (cursor->entries - 1)] = (struct riovc_dma_result){
		.user = user, .status = status_of(fault), .fault = fault
	};
	if (!fault) {
		riovc_queue_publish(queue);
		return;
	}
	WRITE_ONCE(cursor->own, cursor->own + 1);
	/* Publishes the entry. */
	smp_store_release(&queue->head->failed.producer, cursor->own);
	riovc_wake_later(queue->region.endpoint);
}

static void answer(struct request *request, enum riovc_dma_fault fault)
{
	struct queue *queue = request->queue;

	if (request->answered)
		return;
	request->answered = true;
	queue->owed--;
	if (!queue->released)
		post_result(queue, request->user, fault);
}

static void on_stuck(struct dma_job *job)
{
	answer(container_of(job, struct request, job), RIOVC_DMA_STUCK);
}

static void on_end(struct dma_job *job, enum riovc_dma_fault fault)
{
	struct request *request = container_of(job, struct request, job);
	struct riovc_core *core = job->endpoint->core;
	struct queue *queue = request->queue;

	/* Once the pump has halted, the mport can ring no more. */
	if (request->ring && !fault && core->dma.halted)
		fault = RIOVC_DMA_GONE;
	if (request->ring && !fault)
		riovc_ring(core, job->destid, request->info);
	answer(request, fault);

	riovc_buffer_put(core, request->buffer);
	request->buffer = NULL;
	request->next_free = queue->free_requests;
	queue->free_requests = request;
	if (!--queue->jobs && queue->released)
		riovc_request_service(core);
}

static u32 request_count(const struct queue *queue)
{
	return queue->submit.entries + STUCK_MAX;
}

int riovc_requests_create(struct queue *queue)
{
	struct riovc_endpoint *endpoint = queue->region.endpoint;
	u32 i = request_count(queue);
	const int error = riovc_dma_get(endpoint->core, &endpoint->why);

	if (error)
		return error;
	queue->requests = env_zalloc(i * sizeof(*queue->requests));
	if (!queue->requests) {
		riovc_dma_put(endpoint->core);
		return -ENOMEM;
	}

	while (i--) {
		struct request *request = &queue->requests[i];

		request->job.endpoint = endpoint;
		request->job.pieces = &request->piece;
		request->job.count = 1;
		request->job.raw = true;
		request->job.end = on_end;
		request->job.stuck = on_stuck;
		request->queue = queue;
		request->next_free = queue->free_requests;
		queue->free_requests = request;
	}
	return 0;
}

/* What is wholly with an engine runs to its end, doorbell and all. */
void riovc_requests_cancel(struct queue *queue)
{
	u32 i;

	for (i = 0; i < request_count(queue); i++) {
		struct request *request = &queue->requests[i];

		if (request->buffer && !list_empty(&request->job.node))
			riovc_lane_cancel(queue->region.endpoint->core,
					  &request->job, RIOVC_DMA_GONE);
	}
}

static enum riovc_dma_fault check_entry(const struct riovc_core *core,
					const struct riovc_dma_request *entry,
					const struct buffer *buffer)
{
	static const u8 zeros[sizeof(entry->reserved)];

	if (entry->flags & ~KNOWN_FLAGS ||
	    entry->write_type > RIOVC_WRITE_ALL ||
	    memcmp(entry->reserved, zeros, sizeof(zeros)) != 0)
		return RIOVC_DMA_BAD_FLAGS;
	if (entry->destid >= BIT(core->config.id_bits))
		return RIOVC_DMA_BAD_DESTID;
	if (!buffer)
		return RIOVC_DMA_BAD_REGION;
	if (!entry->length || entry->length > buffer->memory.size ||
	    entry->offset > buffer->memory.size - entry->length)
		return RIOVC_DMA_BAD_LENGTH;
	if (!riovc_addressable(entry->address, entry->length))
		return RIOVC_DMA_BAD_ADDRESS;
	if (entry->flags & RIOVC_DMA_READ && buffer->memory.read_only)
		return RIOVC_DMA_BAD_DIRECTION;
	return RIOVC_DMA_OK;
}

static enum riovc_dma_fault check_peer(const struct dma_lane *lane,
				       const struct riovc_dma_request *entry,
				       const struct riovc_memory *memory)
{
	u64 edges = entry->address | entry->length;

	/* Its pages lie apart, and the engine ends a packet at each gap. */
	if (memory->kind == RIOVC_MEMORY_PINNED)
		edges |= memory->origin + entry->offset;
	if (!lane)
		return RIOVC_DMA_REFUSED;
	if (lane->alignment && edges & (lane->alignment - 1))
		return RIOVC_DMA_BAD_ALIGNMENT;
	if ((entry->flags & (RIOVC_DMA_DOORBELL | RIOVC_DMA_READ)) ==
		    RIOVC_DMA_DOORBELL &&
	    lane_write_type(lane, entry->write_type) == RIOVC_WRITE_POSTED)
		return RIOVC_DMA_UNORDERED;
	return RIOVC_DMA_OK;
}

static enum riovc_dma_fault start(struct queue *queue,
				  const struct riovc_dma_request *entry)
{
	const struct riovc_endpoint *endpoint = queue->region.endpoint;
	struct buffer *buffer = riovc_buffer_find(endpoint, entry->region);
	struct request *request = queue->free_requests;
	struct riovc_core *core = endpoint->core;
	enum riovc_dma_fault fault = check_entry(core, entry, buffer);
	struct dma_lane *lane;

	if (fault)
		return fault;
	lane = riovc_lane_get(core, entry->destid);
	fault = check_peer(lane, entry, &buffer->memory);
	if (fault)
		return fault;

	queue->free_requests = request->next_free;
	queue->jobs++;
	queue->owed++;
	buffer->jobs++;
	request->buffer = buffer;
	request->user = entry->user;
	request->info = entry->info;
	request->ring = entry->flags & RIOVC_DMA_DOORBELL;
	request->answered = false;
	request->piece.memory = &buffer->memory;
	request->piece.offset = entry->offset;
	request->piece.length = entry->length;
	request->job.length = entry->length;
	request->job.address = entry->address;
	request->job.destid = entry->destid;
	request->job.read = entry->flags & RIOVC_DMA_READ;
	request->job.split = entry->flags & RIOVC_DMA_SPLIT;
	/* Now, so that a change of the peer's cannot undo the check above. */
	request->job.write_type = lane_write_type(lane, entry->write_type);
	riovc_lane_add(core, lane, &request->job);
	return RIOVC_DMA_OK;
}

/* Free entries of a ring of results, less those that are spoken for. */
static u32 room_in(const struct queue *queue, const struct ring_cursor *cursor,
		   const struct riovc_ring *ring)
{
	/* Pairs with the process's release, after it read the entries. */
	const u32 held = cursor->own - smp_load_acquire(&ring->consumer);
	const u32 limit = cursor->entries - queue->owed;

	return held < limit ? limit - held : 0;
}

int riovc_requests_take(struct queue *queue)
{
	const struct riovc_dma_request *ring = queue->submit_ring;
	struct ring_cursor *submit = &queue->submit;
	int count = riovc_queue_pending(queue);
	int taken;

	if (count <= 0)
		return count;
	count = min_t(int, count, REQUEST_BATCH);
	count = min_t(int, count,
		      room_in(queue, &queue->done, &queue->head->done));
	count = min_t(int, count,
		      room_in(queue, &queue->failed, &queue->head->failed));

	for (taken = 0; taken < count && queue->free_requests; taken++) {
		struct riovc_dma_request entry =
			ring[submit->own & (submit->entries - 1)];
		enum riovc_dma_fault fault;

		/* From here on, only our copy counts. */
		barrier();
		WRITE_ONCE(submit->own, submit->own + 1);
		fault = start(queue, &entry);
		if (fault)
			post_result(queue, entry.user, fault);
	}
	if (taken)
		riovc_queue_taken(queue);
	return taken;
}
