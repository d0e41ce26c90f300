// SPDX-License-Identifier: MIT
/*
 * The rules for windows. The mport drivers check few of them, and a Tsi721
 * silently widens an inbound window whose two addresses are equal until it is
 * a power of two and aligned. So none is passed on that is not so already.
 */
#include "kernel/core/window.h"
#include "kernel/core/internal.h"

#define INBOUND_MIN 0x1000
#define OUTBOUND_MIN 0x8000

static bool is_outbound(const struct riovc_memory *memory)
{
	return memory->kind == RIOVC_MEMORY_OUTBOUND;
}

static bool overlap(u64 a, u32 a_size, u64 b, u32 b_size)
{
	return a < b + b_size && b < a + a_size;
}

static int check_pair(const struct window *old, const struct riovc_memory *new,
		      u64 address, const char **why)
{
	const struct riovc_memory *memory = old->memory;

	if (is_outbound(memory) != is_outbound(new))
		return 0;

	/* The drivers unmap by these, and could not tell the two apart. */
	if (is_outbound(new)) {
		if (memory->destid != new->destid || old->address != address)
			return 0;
		return riovc_refuse(
			why, -EADDRINUSE,
			"an outbound window to that peer already starts at that address");
	}
	if (memory->kind == RIOVC_MEMORY_RESERVED &&
	    new->kind == RIOVC_MEMORY_RESERVED &&
	    overlap(memory->origin, memory->size, new->origin, new->size))
		return riovc_refuse(
			why, -EADDRINUSE,
			"that reserved memory overlaps another window's");

	if (overlap(old->address, memory->size, address, new->size))
		return riovc_refuse(why, -EADDRINUSE,
				    "it would overlap another inbound window");
	return 0;
}

static int check_service(const struct riovc_core *core, bool outbound,
			 const char **why)
{
	if (outbound && !(core->config.features & RIOVC_FEATURE_OUTBOUND))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "this mport has no outbound windows");
	if (!outbound && !(core->config.features & RIOVC_FEATURE_INBOUND))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "this mport has no inbound windows");
	return 0;
}

static int check_shape(const struct riovc_core *core,
		       const struct riovc_memory *memory, u64 address,
		       const char **why)
{
	const u32 size = memory->size;

	if (!is_power_of_2(size) || size > RIOVC_REGION_SIZE_MAX)
		return riovc_refuse(
			why, -EINVAL,
			"a window's size is a power of two, up to 1 GiB");
	if (is_outbound(memory) && size < OUTBOUND_MIN)
		return riovc_refuse(
			why, -EINVAL,
			"an outbound window's size is at least 32 KiB");
	if (size < INBOUND_MIN || size < core->config.page_size)
		return riovc_refuse(
			why, -EINVAL,
			"a window's size is at least 4 KiB, and at least a page");
	if (address & (size - 1))
		return riovc_refuse(
			why, -EINVAL,
			"a window's address is aligned to its size");
	if (!riovc_addressable(address, size))
		return riovc_refuse(
			why, -EINVAL,
			"an address on the fabric has at most 34 bits");
	if (memory->kind == RIOVC_MEMORY_RESERVED &&
	    (memory->origin & (size - 1) || memory->origin + size < size))
		return riovc_refuse(
			why, -EINVAL,
			"reserved memory is aligned to the window's size");
	return 0;
}

int riovc_window_check(const struct riovc_core *core,
		       const struct riovc_memory *memory, u64 address,
		       const char **why)
{
	const struct window *old;
	int error = check_service(core, is_outbound(memory), why);

	if (!error)
		error = check_shape(core, memory, address, why);
	list_for_each_entry(old, &core->windows, node)
		if (!error)
			error = check_pair(old, memory, address, why);
	return error;
}

/* A Tsi721 and a Freescale unit have different numbers for the same thing. */
static int refuse_inbound(int error, const char **why)
{
	switch (error) {
	case -EBUSY:
	case -ENOMEM:
	case -ENOSPC:
		return riovc_refuse(
			why, -ENOSPC,
			"the inbound windows are used up: a Tsi721 has 8, and a Freescale mport 4");
	case -EFAULT:
	case -EINVAL:
	case -EADDRINUSE:
		return riovc_refuse(
			why, -EADDRINUSE,
			"it would overlap an inbound window of the channels' or of another driver's");
	}
	return riovc_refuse(
		why, error,
		"the mport driver could not map the inbound window");
}

static int refuse_outbound(int error, const char **why)
{
	switch (error) {
	case -EBUSY:
	case -ENOMEM:
	case -ENOSPC:
		return riovc_refuse(
			why, -ENOSPC,
			"the outbound windows are used up, or too small: a Tsi721 has 8, and none unless BAR2 or BAR4 is 64-bit and not prefetchable");
	case -ENODEV:
	case -EOPNOTSUPP:
		return riovc_refuse(why, -EOPNOTSUPP,
				    "this mport has no outbound windows");
	}
	return riovc_refuse(
		why, error,
		"the mport driver could not map the outbound window");
}

int riovc_window_map(struct riovc_core *core, struct window *window,
		     struct riovc_memory *memory, u64 address, const char **why)
{
	const struct riovc_memory_ops *ops = core->ops->memory;
	int error = riovc_window_check(core, memory, address, why);

	if (error)
		return error;
	error = is_outbound(memory) ?
			ops->map_outbound(core->host, memory) :
			ops->map_inbound(core->host, memory, address);
	if (error)
		return is_outbound(memory) ? refuse_outbound(error, why) :
					     refuse_inbound(error, why);

	window->memory = memory;
	window->address = address;
	list_add_tail(&window->node, &core->windows);
	return 0;
}

void riovc_window_unmap(struct riovc_core *core, struct window *window)
{
	if (!window->memory)
		return;
	riovc_multicast_leave(core, window);
	if (is_outbound(window->memory))
		core->ops->memory->unmap_outbound(core->host, window->memory);
	else
		core->ops->memory->unmap_inbound(core->host, window->memory);
	list_del(&window->node);
	window->memory = NULL;
}

void riovc_windows_stop(struct riovc_core *core)
{
	struct window *window, *next;

	list_for_each_entry_safe(window, next, &core->windows, node)
		riovc_window_unmap(core, window);
}
