// SPDX-License-Identifier: MIT
/*
 * Regions in virtual time. A peer's memory is only a staging area, whose bytes
 * cross the model at each flush and refresh, so every fault strikes them.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "sim/virtual/internal.h"

struct virtual_region {
	struct riovc_memory *memory;
	u32 handle;
	u32 offset;
	u32 size;
	struct port_region *mapped;
};

static void *map_anonymous(void *address, size_t size, int flags)
{
	void *memory = mmap(address, size, PROT_READ | PROT_WRITE,
			    flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Shared, so that a part of it can be mapped a second time. */
void *virtual_allocate(size_t size)
{
	return map_anonymous(NULL, size, MAP_SHARED);
}

bool virtual_copy_user(const struct board_file *file, u64 address, void *data,
		       u32 length, bool store)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *user = (void *)(uintptr_t)address;

	memcpy(store ? user : data, store ? data : user, length);
	return true;
}

int virtual_expose(void *file, u32 handle, struct riovc_memory *memory,
		   u32 offset, u32 size)
{
	struct virtual_port *port = virtual_owner(file);
	struct virtual_region *region;

	if (!port->regions)
		port->regions = calloc(RIOVC_REGIONS_MAX, sizeof(void *));
	region = port->regions ? malloc(sizeof(*region)) : NULL;
	if (!region)
		return -ENOMEM;
	*region = (struct virtual_region){ memory, handle, offset, size, NULL };
	port->regions[riovc_region_index(handle)] = region;
	return 0;
}

static struct virtual_region *find(const struct virtual_port *port, u32 handle)
{
	struct virtual_region *region =
		port->regions ? port->regions[riovc_region_index(handle)] :
				NULL;

	return region && region->handle == handle ? region : NULL;
}

void virtual_conceal(void *file, u32 handle)
{
	struct virtual_port *port = virtual_owner(file);
	struct virtual_region *region = find(port, handle);
	struct port_region *mapped;

	if (!region)
		return;
	mapped = region->mapped;
	if (mapped) {
		mapped->private = NULL;
		if (!map_anonymous(mapped->base, mapped->size,
				   MAP_PRIVATE | MAP_FIXED))
			virtual_fail(port->rig, "cannot take a region away");
	}
	port->regions[riovc_region_index(handle)] = NULL;
	free(region);
}

static void *map(const struct virtual_region *region, size_t size)
{
	void *base;

	if (region->memory->kind == RIOVC_MEMORY_OUTBOUND)
		return map_anonymous(NULL, size, MAP_PRIVATE);
	base = mremap((u8 *)region->memory->cpu + region->offset, 0, size,
		      MREMAP_MAYMOVE);
	return base == MAP_FAILED ? NULL : base;
}

int virtual_map_region(struct port *base, const struct riovc_region *wanted,
		       struct port_region *mapped)
{
	struct virtual_port *port = virtual_port_of(base);
	struct virtual_region *region = find(port, wanted->handle);
	void *mapping;

	port->process.system_calls++;
	if (port->file.closed)
		return -ENODEV;
	if (!region || region->memory->kind == RIOVC_MEMORY_PINNED ||
	    !wanted->size || wanted->size > region->size)
		return -EINVAL;
	if (region->mapped)
		virtual_fail(port->rig, "a region was mapped twice");
	mapping = map(region, wanted->size);
	if (!mapping)
		return -ENOMEM;
	*mapped = (struct port_region){ mapping, wanted->size, wanted->handle,
					region };
	region->mapped = mapped;
	return 0;
}

void virtual_unmap_region(struct port *base, struct port_region *mapped)
{
	struct virtual_region *region = mapped->private;

	virtual_port_of(base)->process.system_calls++;
	if (region)
		region->mapped = NULL;
	munmap(mapped->base, mapped->size);
	*mapped = (struct port_region){};
}

u8 *virtual_begin_stores(struct port *base, struct port_region *mapped)
{
	return mapped->base;
}

/* The region, if @span of it is a peer's memory that can still be reached. */
static const struct virtual_region *crossing(struct port *base,
					     const struct port_region *mapped,
					     const struct port_span *span)
{
	const struct virtual_region *region = mapped->private;

	if ((u64)span->offset + span->length > mapped->size)
		virtual_fail(virtual_port_of(base)->rig,
			     "an access went past the end of its region");
	return region && region->memory->kind == RIOVC_MEMORY_OUTBOUND ?
		       region :
		       NULL;
}

void virtual_flush(struct port *base, struct port_region *mapped,
		   const struct port_span *spans, unsigned int count)
{
	for (; count; count--, spans++) {
		const struct virtual_region *region = crossing(base, mapped,
							       spans);

		if (region)
			board_store(region->memory,
				    region->offset + spans->offset,
				    mapped->base + spans->offset,
				    spans->length);
	}
}

void virtual_refresh(struct port *base, struct port_region *mapped,
		     const struct port_span *span)
{
	const struct virtual_region *region = crossing(base, mapped, span);

	if (region)
		board_fetch(region->memory, region->offset + span->offset,
			    mapped->base + span->offset, span->length);
}
