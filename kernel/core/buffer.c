// SPDX-License-Identifier: MIT
/*
 * The memory of raw access: buffers, pinned memory and windows. The process
 * may let go of one at any time, but it is freed only when no DMA uses it.
 */
#include "kernel/core/internal.h"

static void destroy(struct riovc_core *core, struct buffer *buffer)
{
	core->ops->memory->release(core->host, &buffer->memory);
	env_free(buffer);
}

static void release_buffer(struct region *region)
{
	struct buffer *buffer = container_of(region, struct buffer, region);
	struct riovc_core *core = region->endpoint->core;
	unsigned long flags;
	bool in_use;

	riovc_window_unmap(core, &buffer->window);

	env_lock(&core->lock, flags);
	buffer->released = true;
	in_use = buffer->jobs;
	env_unlock(&core->lock, flags);
	if (in_use)
		list_add_tail(&buffer->node, &core->raw.buffers);
	else
		destroy(core, buffer);
}

void riovc_buffers_reap(struct riovc_core *core)
{
	struct buffer *buffer, *next;
	unsigned long flags;
	bool in_use;

	list_for_each_entry_safe(buffer, next, &core->raw.buffers, node) {
		env_lock(&core->lock, flags);
		in_use = buffer->jobs;
		env_unlock(&core->lock, flags);
		if (in_use)
			continue;
		list_del(&buffer->node);
		destroy(core, buffer);
	}
}

struct buffer *riovc_buffer_find(const struct riovc_endpoint *endpoint,
				 u32 handle)
{
	struct region *region = riovc_region_find(endpoint, handle);
	struct buffer *buffer;

	if (!region || region->release != release_buffer)
		return NULL;
	buffer = container_of(region, struct buffer, region);
	return buffer->memory.kind == RIOVC_MEMORY_OUTBOUND ? NULL : buffer;
}

void riovc_buffer_put(struct riovc_core *core, struct buffer *buffer)
{
	if (!--buffer->jobs && buffer->released)
		riovc_request_service(core);
}

/* It is the window that @window asks for, unless that is NULL. */
static int create(struct riovc_endpoint *endpoint,
		  const struct riovc_memory *memory,
		  const struct riovc_window *window,
		  struct riovc_region *result)
{
	struct buffer *buffer = env_zalloc(sizeof(*buffer));
	struct riovc_core *core = endpoint->core;
	int error;

	if (!buffer)
		return -ENOMEM;
	buffer->memory = *memory;
	error = core->ops->memory->acquire(core->host, endpoint->file,
					   &buffer->memory, &endpoint->why);
	if (error) {
		env_free(buffer);
		return error;
	}

	if (memory->kind != RIOVC_MEMORY_PINNED)
		buffer->region.memory = &buffer->memory;
	buffer->region.size = memory->size;
	buffer->region.release = release_buffer;
	if (window)
		error = riovc_window_map(core, &buffer->window, &buffer->memory,
					 window->address, &endpoint->why);
	if (!error && window && window->flags == RIOVC_WINDOW_MULTICAST)
		error = riovc_multicast_join(core, &buffer->window,
					     &endpoint->why);
	if (!error)
		error = riovc_region_add(endpoint, &buffer->region, result);
	if (error) {
		riovc_window_unmap(core, &buffer->window);
		destroy(core, buffer);
	}
	return error;
}

static int check_for_dma(struct riovc_endpoint *endpoint,
			 const struct riovc_region *region)
{
	if (region->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	if (!(endpoint->core->config.features & RIOVC_FEATURE_DMA))
		return riovc_refuse(&endpoint->why, -EOPNOTSUPP,
				    "this mport has no DMA engine");
	if (!region->size || region->size > RIOVC_REGION_SIZE_MAX)
		return riovc_refuse(&endpoint->why, -EINVAL,
				    "a region's size is 1 byte to 1 GiB");
	return 0;
}

int riovc_buffer_create(struct riovc_endpoint *endpoint,
			struct riovc_buffer *request)
{
	const u32 page_size = endpoint->core->config.page_size;
	struct riovc_memory memory = { .kind = RIOVC_MEMORY_BUFFER };
	const int error = check_for_dma(endpoint, &request->region);

	if (error)
		return error;
	memory.size = ALIGN((u32)request->region.size, page_size);
	return create(endpoint, &memory, NULL, &request->region);
}

int riovc_buffer_register(struct riovc_endpoint *endpoint,
			  struct riovc_register *request)
{
	const struct riovc_memory memory = {
		.kind = RIOVC_MEMORY_PINNED,
		.size = request->region.size,
		.origin = request->address,
		.read_only = request->flags & RIOVC_REGISTER_READ_ONLY,
	};
	const int error = check_for_dma(endpoint, &request->region);

	if (error)
		return error;
	if (request->flags & ~RIOVC_REGISTER_READ_ONLY || request->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	if (memory.origin + memory.size < memory.origin)
		return riovc_refuse(
			&endpoint->why, -EFAULT,
			"the memory runs past the end of the address space");
	return create(endpoint, &memory, NULL, &request->region);
}

static int describe_window(const struct riovc_core *core,
			   const struct riovc_window *request,
			   struct riovc_memory *memory, const char **why)
{
	if (request->reserved || request->region.reserved)
		return riovc_refuse_reserved(why);
	if (request->physical && request->flags != RIOVC_WINDOW_RESERVED)
		return riovc_refuse(
			why, -EINVAL,
			"only an inbound window on reserved memory has a physical address");
	if (request->destid && request->flags != RIOVC_WINDOW_OUTBOUND &&
	    request->flags != RIOVC_WINDOW_MULTICAST)
		return riovc_refuse(
			why, -EINVAL,
			"only an outbound window has a peer; an inbound one is open to all");

	/* No size that is too large may be cut down to one that is not. */
	memory->size = min_t(u64, request->region.size, U32_MAX);
	switch (request->flags) {
	case 0:
		memory->kind = RIOVC_MEMORY_WINDOW;
		return 0;
	case RIOVC_WINDOW_MULTICAST:
		memory->kind = RIOVC_MEMORY_WINDOW;
		return riovc_check_destid(core, request->destid, why);
	case RIOVC_WINDOW_RESERVED:
		memory->kind = RIOVC_MEMORY_RESERVED;
		memory->origin = request->physical;
		return 0;
	case RIOVC_WINDOW_OUTBOUND:
		memory->kind = RIOVC_MEMORY_OUTBOUND;
		memory->origin = request->address;
		memory->destid = request->destid;
		return riovc_check_destid(core, request->destid, why);
	}
	return riovc_refuse(
		why, -EINVAL,
		"a window is outbound, on reserved memory or for a multicast, or has no flag");
}

int riovc_buffer_window(struct riovc_endpoint *endpoint,
			struct riovc_window *request)
{
	struct riovc_core *core = endpoint->core;
	const char **why = &endpoint->why;
	struct riovc_memory memory = {};
	int error = describe_window(core, request, &memory, why);

	if (!error)
		error = riovc_window_check(core, &memory, request->address,
					   why);
	if (!error)
		error = riovc_adopt_id(core, why);
	if (error)
		return error;
	return create(endpoint, &memory, request, &request->region);
}
