/* SPDX-License-Identifier: MIT */
/*
 * The calls of <uapi/riovc_raw.h> with no library in between. They return 0 or
 * a negative errno, unless they say otherwise.
 */
#ifndef SELFTESTS_GUEST_DRIVER_REGIONS_H
#define SELFTESTS_GUEST_DRIVER_REGIONS_H

#include <uapi/riovc_raw.h>

#include "selftests/guest/driver/raw.h"

#define DMA_ENTRIES 16

/* A region, and its mapping if it has one. */
struct area {
	struct riovc_region region;
	u8 *data;
};

/* A file with a DMA queue. */
struct mover {
	struct raw raw;
	struct area queue;
	struct riovc_queue_head *head;
	struct riovc_dma_request *requests;
	struct riovc_dma_result *done;
	struct riovc_dma_result *failed;
};

static inline int area_map(const struct raw *raw, struct area *area,
			   const struct riovc_region *region)
{
	area->region = *region;
	area->data = mmap(NULL, region->size, PROT_READ | PROT_WRITE,
			  MAP_SHARED, raw->fd, (off_t)region->map_offset);
	return area->data == MAP_FAILED ? -errno : 0;
}

/* Its mapping stays. */
static inline int area_release(const struct raw *raw, const struct area *area)
{
	struct riovc_region region = { .handle = area->region.handle };

	return raw_call(raw, RIOVC_IOC_RELEASE, &region);
}

static inline int area_buffer(const struct raw *raw, struct area *area,
			      u32 size)
{
	struct riovc_buffer buffer = { .region.size = size };
	const int error = raw_call(raw, RIOVC_IOC_BUFFER, &buffer);

	return error ? error : area_map(raw, area, &buffer.region);
}

static inline int area_register(const struct raw *raw, struct area *area,
				void *data, u32 size, u32 flags)
{
	struct riovc_register request = { .region.size = size,
					  .address = (uintptr_t)data,
					  .flags = flags };
	const int error = raw_call(raw, RIOVC_IOC_REGISTER, &request);

	*area = (struct area){ .region = request.region, .data = data };
	return error;
}

static inline int area_window(const struct raw *raw, struct area *area,
			      struct riovc_window window)
{
	const int error = raw_call(raw, RIOVC_IOC_WINDOW, &window);

	return error ? error : area_map(raw, area, &window.region);
}

static inline int area_inbound(const struct raw *raw, struct area *area,
			       u64 address, u32 size)
{
	return area_window(raw, area,
			   (struct riovc_window){ .region.size = size,
						  .address = address });
}

static inline int area_outbound(const struct raw *raw, struct area *area,
				u16 destid, u64 address, u32 size)
{
	return area_window(
		raw, area,
		(struct riovc_window){ .region.size = size,
				       .address = address,
				       .destid = destid,
				       .flags = RIOVC_WINDOW_OUTBOUND });
}

static inline int area_reserved(const struct raw *raw, struct area *area,
				u64 address, u64 physical, u32 size)
{
	return area_window(
		raw, area,
		(struct riovc_window){ .region.size = size,
				       .address = address,
				       .physical = physical,
				       .flags = RIOVC_WINDOW_RESERVED });
}

static inline int mover_open(struct mover *mover, unsigned int mport)
{
	struct riovc_queue queue = { .kind = RIOVC_QUEUE_DMA,
				     .entries = DMA_ENTRIES };
	int error = raw_open(&mover->raw, mport);
	u8 *base;

	if (!error)
		error = raw_call(&mover->raw, RIOVC_IOC_QUEUE, &queue);
	if (!error)
		error = area_map(&mover->raw, &mover->queue, &queue.region);
	if (error)
		return error;
	base = mover->queue.data;
	mover->head = (void *)base;
	mover->requests = (void *)(base + queue.submit_offset);
	mover->done = (void *)(base + queue.done_offset);
	mover->failed = (void *)(base + queue.failed_offset);
	return 0;
}

/* There must be room. */
static inline int mover_submit(struct mover *mover,
			       struct riovc_dma_request request)
{
	struct riovc_ring *ring = &mover->head->submit;

	mover->requests[ring->producer % DMA_ENTRIES] = request;
	/* Publishes the entry. */
	smp_store_release(&ring->producer, ring->producer + 1);
	return raw_call(&mover->raw, RIOVC_IOC_SUBMIT, NULL);
}

static inline bool take_result(struct riovc_ring *ring,
			       const struct riovc_dma_result *results,
			       int *status)
{
	/* Pairs with the driver's release, after it wrote the entry. */
	if (smp_load_acquire(&ring->producer) == ring->consumer)
		return false;
	*status = results[ring->consumer % DMA_ENTRIES].status;
	/* We have our copy. */
	smp_store_release(&ring->consumer, ring->consumer + 1);
	return true;
}

/* The next result's status, or -ETIME. */
static inline int mover_reap(struct mover *mover)
{
	const s64 deadline = now_ms() + PATIENCE_MS;
	int status;

	do {
		if (take_result(&mover->head->failed, mover->failed, &status) ||
		    take_result(&mover->head->done, mover->done, &status))
			return status;
		raw_wait(&mover->raw, RETRY_MS);
	} while (now_ms() < deadline);
	return -ETIME;
}

static inline struct riovc_dma_request request_for(const struct area *area,
						   u32 offset, u32 length,
						   u16 destid, u64 address,
						   u8 flags)
{
	return (struct riovc_dma_request){ .region = area->region.handle,
					   .offset = offset,
					   .length = length,
					   .destid = destid,
					   .address = address,
					   .flags = flags };
}

static inline int mover_move(struct mover *mover,
			     struct riovc_dma_request request)
{
	const int error = mover_submit(mover, request);

	return error ? error : mover_reap(mover);
}

#endif
