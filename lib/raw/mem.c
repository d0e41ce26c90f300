// SPDX-License-Identifier: MIT
/* Buffers, registered memory and windows. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/raw/handle.h"

int raw_mem_make(struct riovc_raw *raw, u32 command, void *argument,
		 const struct riovc_mem *like, struct riovc_mem **result)
{
	struct riovc_region *region = argument;
	struct port *port = raw->queue.port;
	struct riovc_mem *mem = malloc(sizeof(*mem));
	int error;

	if (!mem)
		return fail_memory();
	*mem = *like;
	mem->raw = raw;
	region->size = mem->size;

	pthread_mutex_lock(&raw->queue.lock);
	error = port_call(port, command, argument);
	if (!error && mem->kind != MEM_REGISTERED) {
		error = raw_map(port, region, &mem->mapped);
		mem->data = mem->mapped.base + mem->skipped;
	}
	if (!error)
		list_add_tail(&mem->node, &raw->mems);
	pthread_mutex_unlock(&raw->queue.lock);

	if (error) {
		free(mem);
		return error;
	}
	mem->region = *region;
	*result = mem;
	return 0;
}

int riovc_mem_alloc(struct riovc_raw *raw, size_t size, struct riovc_mem **mem)
{
	const struct riovc_mem like = { .kind = MEM_BUFFER, .size = size };
	struct riovc_buffer buffer = {};

	return raw_mem_make(raw, RIOVC_IOC_BUFFER, &buffer, &like, mem);
}

int riovc_mem_register(struct riovc_raw *raw, void *data, size_t size,
		       unsigned int flags, struct riovc_mem **mem)
{
	const struct riovc_mem like = {
		.kind = MEM_REGISTERED,
		.data = data,
		.size = size,
		.read_only = flags & RIOVC_MEM_READ_ONLY,
	};
	struct riovc_register call = {
		.address = (uintptr_t)data,
		.flags = like.read_only ? RIOVC_REGISTER_READ_ONLY : 0,
	};
	const int error = raw_check_flags(flags, RIOVC_MEM_READ_ONLY);

	return error ?:
		       raw_mem_make(raw, RIOVC_IOC_REGISTER, &call, &like, mem);
}

int riovc_mem_inbound(struct riovc_raw *raw, uint64_t address, size_t size,
		      struct riovc_mem **mem)
{
	const struct riovc_mem like = { .kind = MEM_INBOUND, .size = size };
	struct riovc_window window = { .address = address };

	return raw_mem_make(raw, RIOVC_IOC_WINDOW, &window, &like, mem);
}

int riovc_mem_inbound_reserved(struct riovc_raw *raw, uint64_t address,
			       size_t size, uint64_t physical,
			       struct riovc_mem **mem)
{
	const struct riovc_mem like = { .kind = MEM_INBOUND, .size = size };
	struct riovc_window window = { .address = address,
				       .physical = physical,
				       .flags = RIOVC_WINDOW_RESERVED };

	return raw_mem_make(raw, RIOVC_IOC_WINDOW, &window, &like, mem);
}

int riovc_mem_outbound(struct riovc_raw *raw, int peer, uint64_t address,
		       size_t size, struct riovc_mem **mem)
{
	const struct riovc_mem like = { .kind = MEM_OUTBOUND, .size = size };
	struct riovc_window window = { .address = address,
				       .flags = RIOVC_WINDOW_OUTBOUND,
				       .destid = peer };
	const int error = raw_check_peer(&raw->queue, peer);

	return error ?:
		       raw_mem_make(raw, RIOVC_IOC_WINDOW, &window, &like, mem);
}

void riovc_mem_free(struct riovc_mem *mem)
{
	struct raw_queue *queue;

	if (!mem)
		return;
	queue = &mem->raw->queue;
	pthread_mutex_lock(&queue->lock);
	list_del(&mem->node);
	if (mem->kind != MEM_REGISTERED)
		queue->port->ops->unmap_region(queue->port, &mem->mapped);
	queue->port->ops->call(queue->port, RIOVC_IOC_RELEASE, &mem->region);
	pthread_mutex_unlock(&queue->lock);
	free(mem);
}

void *riovc_mem_data(const struct riovc_mem *mem)
{
	return mem->data;
}

size_t riovc_mem_size(const struct riovc_mem *mem)
{
	return mem->size;
}

static int synchronise(struct riovc_mem *mem, size_t offset, size_t length,
		       bool flush)
{
	const struct port_span span = { offset, length };
	struct raw_queue *queue = &mem->raw->queue;

	if (offset > mem->size || length > mem->size - offset)
		return fail(
			-EINVAL,
			"%zu bytes at offset %zu pass the memory's end, at %zu",
			length, offset, mem->size);
	if (mem->kind != MEM_OUTBOUND || !length) {
		/* Keeps data in order with the signal that announces it. */
		smp_mb();
		return 0;
	}
	pthread_mutex_lock(&queue->lock);
	if (flush)
		queue->port->ops->flush(queue->port, &mem->mapped, &span, 1);
	else
		queue->port->ops->refresh(queue->port, &mem->mapped, &span);
	pthread_mutex_unlock(&queue->lock);
	return 0;
}

int riovc_mem_flush(struct riovc_mem *mem, size_t offset, size_t length)
{
	return synchronise(mem, offset, length, true);
}

int riovc_mem_refresh(struct riovc_mem *mem, size_t offset, size_t length)
{
	return synchronise(mem, offset, length, false);
}
