// SPDX-License-Identifier: MIT
/* A board's memory and windows. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/server/board_internal.h"

/* Has the process mapped all of it, with the access that DMA needs? */
static bool is_mapped(pid_t pid, const struct riovc_memory *memory)
{
	const u64 end = memory->origin + memory->size;
	u64 reached = memory->origin;
	char path[32], *line = NULL;
	size_t room = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	while (maps && reached < end && getline(&line, &room, maps) > 0) {
		char *rest;
		const u64 from = strtoull(line, &rest, 16);
		const u64 to = strtoull(rest + 1, &rest, 16);

		if (to <= reached)
			continue;
		if (from > reached ||
		    strncmp(rest, " rw", memory->read_only ? 2 : 3) != 0)
			break;
		reached = to;
	}
	free(line);
	if (maps)
		fclose(maps);
	return end > memory->origin && reached >= end;
}

static int pin(struct board_memory *own, const char **why)
{
	const struct riovc_memory *memory = own->memory;
	u8 byte;

	if (!is_mapped(own->owner->pid, memory)) {
		*why = "registered memory must be mapped, and writable unless it is registered read-only";
		return -EFAULT;
	}
	if (!own->board->ops->copy_user(own->owner, memory->origin, &byte, 1,
					false)) {
		*why = "the simulator may not reach this process's memory; see ptrace(2)";
		return -EPERM;
	}
	return 0;
}

static int allocate(struct board_memory *own, const char **why)
{
	struct riovc_memory *memory = own->memory;
	struct bus_range range = { .size = memory->size, .memory = own };
	const u32 alignment = memory->kind == RIOVC_MEMORY_WINDOW ?
				      memory->size :
				      (u32)getpagesize();

	range.cpu = own->board->ops->allocate(memory->size);
	if (range.cpu && (memory->kind == RIOVC_MEMORY_PLAIN ||
			  !bus_add(&own->board->bus, &range, alignment))) {
		memory->cpu = range.cpu;
		own->bus = range.bus;
		return 0;
	}
	if (range.cpu)
		munmap(range.cpu, memory->size);
	*why = "the simulator cannot get that much memory";
	return -ENOMEM;
}

static int back(struct board_memory *own, const char **why)
{
	switch (own->memory->kind) {
	case RIOVC_MEMORY_RESERVED:
		*why = "a simulated board has no reserved memory";
		return -EOPNOTSUPP;
	case RIOVC_MEMORY_PINNED:
		return pin(own, why);
	case RIOVC_MEMORY_OUTBOUND:
		return 0;
	default:
		return allocate(own, why);
	}
}

static int acquire(void *host, void *file, struct riovc_memory *memory,
		   const char **why)
{
	struct board_memory *own = calloc(1, sizeof(*own));
	int error;

	if (!own)
		return -ENOMEM;
	own->board = host;
	own->memory = memory;
	own->owner = memory->kind == RIOVC_MEMORY_PINNED ? file : NULL;
	INIT_LIST_HEAD(&own->exposures);
	error = back(own, why);
	if (error) {
		free(own);
		return error;
	}
	memory->host_data = own;
	return 0;
}

static void release(void *host, struct riovc_memory *memory)
{
	struct board_memory *own = memory->host_data;
	struct bus *bus = &own->board->bus;

	if (own->bus)
		bus_remove(bus, bus_find(bus, own->bus, 0));
	if (memory->cpu)
		munmap(memory->cpu, memory->size);
	free(own);
}

static int map_inbound(void *host, struct riovc_memory *memory, u64 address)
{
	const struct board_memory *own = memory->host_data;

	return model_map_inbound(own->board->node, own->bus, address,
				 memory->size);
}

static void unmap_inbound(void *host, struct riovc_memory *memory)
{
	const struct board_memory *own = memory->host_data;

	model_unmap_inbound(own->board->node, own->bus);
}

static int map_outbound(void *host, struct riovc_memory *memory)
{
	struct board_memory *own = memory->host_data;
	const int error = model_map_outbound(own->board->node, memory->destid,
					     memory->origin, memory->size,
					     &own->window);

	own->mapped = !error;
	return error;
}

static void unmap_outbound(void *host, struct riovc_memory *memory)
{
	struct board_memory *own = memory->host_data;

	model_unmap_outbound(own->board->node, memory->destid, memory->origin);
	own->mapped = false;
}

const struct riovc_memory_ops board_memory_ops = {
	.acquire = acquire,
	.release = release,
	.map_inbound = map_inbound,
	.unmap_inbound = unmap_inbound,
	.map_outbound = map_outbound,
	.unmap_outbound = unmap_outbound,
};

void board_store(const struct riovc_memory *memory, u32 offset,
		 const void *data, u32 length)
{
	const struct board_memory *own = memory->host_data;

	if (own->mapped && length)
		model_store(own->board->node, own->window, offset, data,
			    length);
}

void board_fetch(const struct riovc_memory *memory, u32 offset, void *data,
		 u32 length)
{
	const struct board_memory *own = memory->host_data;

	if (own->mapped && length)
		model_fetch(own->board->node, own->window, offset, data,
			    length);
	else
		memset(data, 0xff, length);
}

struct board_memory *board_resolve(const struct riovc_memory *memory,
				   u32 offset, u32 length, u32 *target_offset)
{
	const struct board_memory *own = memory->host_data;
	const struct bus_range *range;
	void *mport;
	bool clear;
	u64 bus;

	if (!own->mapped ||
	    !model_resolve(own->board->node, own->window, offset, length,
			   &mport, &bus, &clear) ||
	    !clear)
		return NULL;
	range = bus_find(&((struct board *)mport)->bus, bus, length);
	if (!range)
		return NULL;
	*target_offset = bus - range->bus;
	return range->memory;
}
