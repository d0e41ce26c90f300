// SPDX-License-Identifier: MIT
/* A file's raw queues: their memory, their rings, and when they are ready. */
#include "kernel/core/internal.h"

#define ENTRIES_MAX 4096
#define SMALL_ENTRIES_MAX (1U << 20)

/* The sizes of the entries of each ring that a kind of queue has. */
static const struct layout {
	u32 submit;
	u32 done;
	u32 failed;
	u32 entries_max;
} layouts[RIOVC_QUEUE_KINDS] = {
	[RIOVC_QUEUE_DMA] = { sizeof(struct riovc_dma_request),
			      sizeof(struct riovc_dma_result),
			      sizeof(struct riovc_dma_result), ENTRIES_MAX },
	[RIOVC_QUEUE_DOORBELLS] = { 0, sizeof(struct riovc_doorbell), 0,
				    SMALL_ENTRIES_MAX },
	[RIOVC_QUEUE_MESSAGES] = { sizeof(struct riovc_message),
				   sizeof(struct riovc_message), 0,
				   ENTRIES_MAX },
	/* Its snap length decides. */
	[RIOVC_QUEUE_TAP] = { .entries_max = SMALL_ENTRIES_MAX },
};

static u32 done_size(const struct riovc_queue *request)
{
	if (request->kind == RIOVC_QUEUE_TAP)
		return RIOVC_TAP_ENTRY_SIZE(request->snap_length);
	return layouts[request->kind].done;
}

static int check_request(struct riovc_endpoint *endpoint,
			 struct riovc_queue *request)
{
	const char **why = &endpoint->why;

	if (request->kind == RIOVC_QUEUE_FRAMES ||
	    request->kind >= RIOVC_QUEUE_KINDS)
		return riovc_refuse(
			why, -EINVAL,
			"a queue is for DMA, doorbells, messages or a tap");
	request->kind = array_index_nospec(request->kind, RIOVC_QUEUE_KINDS);
	if (request->region.reserved ||
	    (request->mailbox && request->kind != RIOVC_QUEUE_MESSAGES &&
	     request->kind != RIOVC_QUEUE_TAP))
		return riovc_refuse_reserved(why);
	if (request->entries < 2 || !is_power_of_2(request->entries) ||
	    request->entries > layouts[request->kind].entries_max)
		return riovc_refuse(
			why, -EINVAL,
			"a queue's size is a power of two from 2 to 4096, or to 1048576 for doorbells and taps");
	if (endpoint->queues[request->kind])
		return riovc_refuse(
			why, -EALREADY,
			"this file already has a queue of that kind");
	if (request->kind == RIOVC_QUEUE_TAP)
		return riovc_tap_check(endpoint, request);
	return 0;
}

/* Returns the ring's offset, or 0 if its entries have no @size. */
static u32 append_ring(struct queue *queue, struct ring_cursor *cursor,
		       u32 entries, u32 size)
{
	const u32 offset = queue->memory.size;

	cursor->entries = entries;
	queue->memory.size += entries * size;
	return size ? offset : 0;
}

static int make_rings(struct queue *queue, struct riovc_queue *request)
{
	struct riovc_endpoint *endpoint = queue->region.endpoint;
	const struct layout *layout = &layouts[queue->kind];
	struct riovc_memory *memory = &queue->memory;
	struct riovc_core *core = endpoint->core;
	const u32 entries = request->entries;
	int error;

	memory->kind = RIOVC_MEMORY_PLAIN;
	memory->size = sizeof(struct riovc_queue_head);
	request->submit_offset = append_ring(queue, &queue->submit, entries,
					     layout->submit);
	request->done_offset = append_ring(queue, &queue->done, entries,
					   done_size(request));
	request->failed_offset = append_ring(queue, &queue->failed, entries,
					     layout->failed);
	memory->size = ALIGN(memory->size, core->config.page_size);

	error = core->ops->memory->acquire(core->host, endpoint->file, memory,
					   &endpoint->why);
	if (error)
		return error;
	queue->head = memory->cpu;
	queue->submit_ring = (u8 *)memory->cpu + request->submit_offset;
	queue->done_ring = (u8 *)memory->cpu + request->done_offset;
	queue->failed_ring = (u8 *)memory->cpu + request->failed_offset;
	return 0;
}

/* Make @queue, or none if it is NULL, the endpoint's one of @kind. */
static void install(struct riovc_endpoint *endpoint, enum riovc_queue_kind kind,
		    struct queue *queue)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags, inner;

	env_lock(&core->lock, flags);
	env_lock(&core->queues_lock, inner);
	endpoint->queues[kind] = queue;
	WRITE_ONCE(endpoint->queue_count,
		   endpoint->queue_count + (queue ? 1 : -1));
	env_unlock(&core->queues_lock, inner);
	if (!queue)
		riovc_pace_init(&endpoint->paces[kind]);
	env_unlock(&core->lock, flags);
}

static void destroy(struct riovc_core *core, struct queue *queue)
{
	if (queue->head)
		core->ops->memory->release(core->host, &queue->memory);
	if (queue->requests)
		riovc_dma_put(core);
	env_free(queue->requests);
	env_free(queue);
}

void riovc_queues_reap(struct riovc_core *core)
{
	struct queue *queue, *next;
	unsigned long flags;
	bool in_use;

	list_for_each_entry_safe(queue, next, &core->raw.queues, node) {
		env_lock(&core->lock, flags);
		in_use = queue->jobs;
		env_unlock(&core->lock, flags);
		if (in_use)
			continue;
		list_del(&queue->node);
		destroy(core, queue);
	}
}

static void release_queue(struct region *region)
{
	struct queue *queue = container_of(region, struct queue, region);
	struct riovc_endpoint *endpoint = region->endpoint;
	struct riovc_core *core = endpoint->core;
	unsigned long flags;

	if (queue->box)
		riovc_box_leave(queue);
	if (queue->kind == RIOVC_QUEUE_TAP)
		riovc_tap_stop(queue);
	riovc_unsubscribe(core, queue);

	env_lock(&core->lock, flags);
	queue->released = true;
	if (queue->requests)
		riovc_requests_cancel(queue);
	env_unlock(&core->lock, flags);
	install(endpoint, queue->kind, NULL);

	list_add_tail(&queue->node, &core->raw.queues);
	riovc_queues_reap(core);
}

int riovc_queue_create(struct riovc_endpoint *endpoint,
		       struct riovc_queue *request)
{
	struct riovc_core *core = endpoint->core;
	struct queue *queue;
	int error = check_request(endpoint, request);

	/* A tap sends nothing, so it may be there before the id is. */
	if (!error && request->kind != RIOVC_QUEUE_TAP)
		error = riovc_adopt_id(core, &endpoint->why);
	if (error)
		return error;

	queue = env_zalloc(sizeof(*queue));
	if (!queue)
		return -ENOMEM;
	queue->kind = request->kind;
	queue->region.endpoint = endpoint;
	error = make_rings(queue, request);
	if (!error && queue->kind == RIOVC_QUEUE_DMA)
		error = riovc_requests_create(queue);

	queue->region.memory = &queue->memory;
	queue->region.size = queue->memory.size;
	queue->region.release = release_queue;
	if (!error)
		error = riovc_region_add(endpoint, &queue->region,
					 &request->region);
	if (error) {
		destroy(core, queue);
		return error;
	}
	install(endpoint, queue->kind, queue);
	if (queue->kind == RIOVC_QUEUE_TAP)
		riovc_tap_start(queue, request->snap_length);

	/* Last, since it cannot be undone safely. */
	if (queue->kind == RIOVC_QUEUE_MESSAGES)
		error = riovc_box_take(queue, request->mailbox);
	if (error)
		riovc_region_release(endpoint, &request->region);
	return error;
}

int riovc_queue_pending(struct queue *queue)
{
	/* Pairs with the process's release, after it wrote the entries. */
	const u32 count = smp_load_acquire(&queue->head->submit.producer) -
			  queue->submit.own;

	return count > queue->submit.entries ? -EINVAL : (int)count;
}

static bool has_room(const struct queue *queue)
{
	const struct riovc_queue_head *head = queue->head;

	return READ_ONCE(head->submit.producer) - READ_ONCE(queue->submit.own) <
	       READ_ONCE(head->submit_wanted);
}

void riovc_queue_taken(struct queue *queue)
{
	/* We have read the entries, so the process may overwrite them. */
	smp_store_release(&queue->head->submit.consumer, queue->submit.own);
	/* Pairs with the barrier after its store of submit_wanted. */
	smp_mb();
	if (has_room(queue))
		riovc_wake_later(queue->region.endpoint);
}

void *riovc_queue_reserve(struct queue *queue, size_t size)
{
	struct ring_cursor *done = &queue->done;

	if (done->own - done->other >= done->entries)
		/* Pairs with the process's release, after it read them. */
		done->other = smp_load_acquire(&queue->head->done.consumer);
	if (done->own - done->other < done->entries)
		return (u8 *)queue->done_ring +
		       (done->own & (done->entries - 1)) * size;

	WRITE_ONCE(queue->head->overruns, ++queue->overruns);
	riovc_pace_event(queue->region.endpoint, queue->kind, true);
	return NULL;
}

void riovc_queue_publish(struct queue *queue)
{
	WRITE_ONCE(queue->done.own, queue->done.own + 1);
	/* Publishes the entry. */
	smp_store_release(&queue->head->done.producer, queue->done.own);
	riovc_pace_event(queue->region.endpoint, queue->kind, false);
}

static bool is_ready(const struct queue *queue, const struct pace *pace)
{
	const struct riovc_queue_head *head = queue->head;

	return (READ_ONCE(queue->done.own) != READ_ONCE(head->done.consumer) &&
		READ_ONCE(pace->due)) ||
	       READ_ONCE(queue->failed.own) !=
		       READ_ONCE(head->failed.consumer) ||
	       has_room(queue);
}

int riovc_queues_ready(const struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags;
	unsigned int kind;
	bool ready = false;

	env_lock(&core->queues_lock, flags);
	for (kind = 0; kind < RIOVC_QUEUE_KINDS && !ready; kind++)
		ready = endpoint->queues[kind] &&
			is_ready(endpoint->queues[kind],
				 &endpoint->paces[kind]);
	env_unlock(&core->queues_lock, flags);
	return ready;
}

/* Take a batch from each ring. Returns as riovc_requests_take() does. */
static int take(struct riovc_endpoint *endpoint)
{
	struct queue *messages = endpoint->queues[RIOVC_QUEUE_MESSAGES];
	struct queue *requests = endpoint->queues[RIOVC_QUEUE_DMA];
	int taken = 0, error = 0;

	if (endpoint->core->stopped)
		return -ENODEV;
	if (!endpoint->queue_count)
		return -EINVAL;
	if (requests && !requests->released)
		taken = riovc_requests_take(requests);
	if (messages && messages->box)
		error = riovc_box_send(messages);
	riovc_wake_all(endpoint->core);
	return error ? error : taken;
}

int riovc_endpoint_submit(struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	unsigned int batches = ENTRIES_MAX / REQUEST_BATCH;
	unsigned long flags;
	bool claimed;
	int taken;

	do {
		env_lock(&core->lock, flags);
		taken = take(endpoint);
		claimed = riovc_pump_claim(core);
		env_unlock(&core->lock, flags);
		if (claimed)
			riovc_pump_run(core);
	} while (taken == REQUEST_BATCH && --batches);
	return min_t(int, taken, 0);
}
