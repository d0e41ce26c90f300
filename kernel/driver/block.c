// SPDX-License-Identifier: GPL-2.0-only
/* Getting and freeing each kind of the core's memory. */
#include <linux/dma-map-ops.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/security.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "kernel/driver/block.h"

/* Above this, a failed allocation is not for want of free memory. */
#define BUDDY_MAX (MAX_ORDER_NR_PAGES << PAGE_SHIFT)

static int refuse(const char **why, int error, const char *text)
{
	*why = text;
	return error;
}

static void set_contiguous(struct riovc_block *block, dma_addr_t bus)
{
	block->whole.bus = bus;
	block->whole.length = block->size;
	block->extents = &block->whole;
	block->extent_count = 1;
}

/*
 * Returns 0, an error, or for memory that holds no aligned part, how many bytes
 * lie before the next boundary.
 */
static long try_coherent(struct device *parent, struct riovc_block *block,
			 size_t extra, u32 alignment)
{
	const size_t size = PAGE_ALIGN(block->size) + extra;
	dma_addr_t bus;
	size_t gap;
	u8 *cpu;

	cpu = dma_alloc_coherent(parent, size, &bus, GFP_KERNEL | __GFP_NOWARN);
	if (!cpu)
		return -ENOMEM;
	gap = -bus & (alignment - 1);
	if (gap > extra) {
		dma_free_coherent(parent, size, cpu, bus);
		return gap;
	}

	block->allocation.cpu = cpu;
	block->allocation.bus = bus;
	block->allocation.size = size;
	block->cpu = cpu + gap;
	block->uncached = !dev_is_dma_coherent(parent);
	set_contiguous(block, bus + gap);
	return 0;
}

static const char *explain_shortage(u32 size)
{
	if (size <= BUDDY_MAX)
		return "no contiguous memory of that size is free; boot with cma=SIZE, or with memmap=SIZE$ADDRESS and use reserved memory";
	if (IS_ENABLED(CONFIG_DMA_CMA))
		return "memory this large comes from CMA, which has too little; boot with cma=SIZE, twice as much for a window, or with memmap=SIZE$ADDRESS and use reserved memory";
	return "memory this large needs cma=SIZE at boot, and this kernel has no CONFIG_DMA_CMA; boot with memmap=SIZE$ADDRESS and use reserved memory";
}

/*
 * CMA aligns to 1 MiB or so at most, and a bus may be offset from memory. CMA
 * takes the first fit, so a little more is likely to start at the same place.
 * Twice the size is sure to hold an aligned part.
 */
static int get_coherent(struct device *parent, struct riovc_block *block,
			u32 alignment, const char **why)
{
	long result = try_coherent(parent, block, 0, alignment);

	if (result > 0)
		result = try_coherent(parent, block, result, alignment);
	if (result > 0)
		result = try_coherent(parent, block, alignment, alignment);
	return result ? refuse(why, -ENOMEM, explain_shortage(block->size)) : 0;
}

/* A 32-bit kernel's page tables would drop the high bits, and so map RAM. */
static bool can_be_mapped(u64 physical)
{
#ifndef CONFIG_64BIT
	if (physical >> MAX_POSSIBLE_PHYSMEM_BITS)
		return false;
#endif
	return physical <= iomem_resource.end;
}

static int check_reserved(const struct riovc_device *device,
			  const struct riovc_memory *memory, const char **why)
{
	const u64 last = memory->origin + memory->size - 1;

	if (security_locked_down(LOCKDOWN_DEV_MEM))
		return refuse(why, -EPERM,
			      "a locked-down kernel allows no reserved memory");
	if (!PAGE_ALIGNED(memory->origin | memory->size) ||
	    !IS_ALIGNED(memory->origin, memory->size))
		return refuse(
			why, -EINVAL,
			"reserved memory must be whole pages, aligned to the window's size");
	if (!can_be_mapped(last) ||
	    (!device->translated && last > dma_get_mask(device->parent)))
		return refuse(
			why, -ERANGE,
			"the reserved memory is beyond the addresses that the mport reaches");
	if (region_intersects(memory->origin, memory->size,
			      IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return refuse(
			why, -EINVAL,
			"reserved memory must not be RAM that Linux uses; boot with memmap=SIZE$ADDRESS to set it aside");
	return 0;
}

static int get_reserved(struct riovc_device *device, struct riovc_block *block,
			const struct riovc_memory *memory, const char **why)
{
	int error = check_reserved(device, memory, why);
	dma_addr_t bus;

	if (error)
		return error;
	block->physical = memory->origin;
	block->uncached = !dev_is_dma_coherent(device->parent);
	if (!request_mem_region(block->physical, block->size, KBUILD_MODNAME))
		return refuse(
			why, -EBUSY,
			"another window or driver has that reserved memory; see /proc/iomem");

	/* x86 gives a process uncached pages unless it is told that this is RAM. */
	if (IS_ENABLED(CONFIG_X86_PAT)) {
		block->memtype = memremap(block->physical, block->size,
					  MEMREMAP_WB);
		if (!block->memtype) {
			error = refuse(why, -ENOMEM,
				       "the reserved memory cannot be mapped");
			goto release;
		}
	}

	bus = dma_map_resource(device->parent, block->physical, block->size,
			       DMA_BIDIRECTIONAL, 0);
	if (dma_mapping_error(device->parent, bus)) {
		error = refuse(why, -ENOMEM,
			       "the mport cannot reach the reserved memory");
		goto unmap;
	}
	set_contiguous(block, bus);
	return 0;

unmap:
	if (block->memtype)
		memunmap(block->memtype);
release:
	release_mem_region(block->physical, block->size);
	return error;
}

static void put_reserved(struct riovc_device *device, struct riovc_block *block)
{
	if (riovc_bus_remains(device))
		dma_unmap_resource(device->parent, block->whole.bus,
				   block->size, DMA_BIDIRECTIONAL, 0);
	if (block->memtype)
		memunmap(block->memtype);
	release_mem_region(block->physical, block->size);
}

static int fill_block(struct riovc_device *device, struct riovc_block *block,
		      const struct riovc_memory *memory, const char **why)
{
	struct device *parent = device->parent;

	if (block->kind == RIOVC_MEMORY_OUTBOUND)
		return 0;
	if (block->kind == RIOVC_MEMORY_PLAIN) {
		block->cpu = __vmalloc(block->size, GFP_KERNEL_ACCOUNT |
							    __GFP_ZERO |
							    __GFP_NOWARN);
		return block->cpu ? 0 : -ENOMEM;
	}
	if (!parent || !parent->dma_mask)
		return refuse(why, -EOPNOTSUPP,
			      "the mport has no device that can reach memory");

	switch (block->kind) {
	case RIOVC_MEMORY_BUFFER:
		return get_coherent(parent, block, 1, why);
	case RIOVC_MEMORY_WINDOW:
		return get_coherent(parent, block, block->size, why);
	case RIOVC_MEMORY_RESERVED:
		return get_reserved(device, block, memory, why);
	default:
		return riovc_pin(device, block, memory, why);
	}
}

int riovc_block_acquire(void *host, void *file, struct riovc_memory *memory,
			const char **why)
{
	struct riovc_block *block = kzalloc(sizeof(*block), GFP_KERNEL_ACCOUNT);
	int error;

	if (!block)
		return -ENOMEM;
	block->kind = memory->kind;
	block->size = memory->size;
	error = fill_block(host, block, memory, why);
	if (error) {
		kfree(block);
		return error;
	}
	memory->cpu = block->cpu;
	memory->host_data = block;
	return 0;
}

static void free_block(struct riovc_device *device, struct riovc_block *block)
{
	switch (block->kind) {
	case RIOVC_MEMORY_PLAIN:
		vfree(block->cpu);
		break;
	case RIOVC_MEMORY_BUFFER:
	case RIOVC_MEMORY_WINDOW:
		if (riovc_bus_remains(device))
			dma_free_coherent(device->parent,
					  block->allocation.size,
					  block->allocation.cpu,
					  block->allocation.bus);
		break;
	case RIOVC_MEMORY_RESERVED:
		put_reserved(device, block);
		break;
	case RIOVC_MEMORY_PINNED:
		riovc_unpin(device, block);
		break;
	case RIOVC_MEMORY_OUTBOUND:
		break;
	}
	kfree(block);
}

void riovc_block_release(void *host, struct riovc_memory *memory)
{
	struct riovc_block *block = memory->host_data;
	struct riovc_device *device = host;

	if (device->parting && block->extent_count)
		list_add_tail(&block->node, &device->kept);
	else
		free_block(device, block);
}

void riovc_blocks_free_kept(struct riovc_device *device)
{
	struct riovc_block *block, *next;

	list_for_each_entry_safe(block, next, &device->kept, node)
		free_block(device, block);
	INIT_LIST_HEAD(&device->kept);
}

unsigned long riovc_block_pfn(const struct riovc_block *block, u32 offset)
{
	if (!block->cpu)
		return PHYS_PFN(block->physical + offset);
	if (is_vmalloc_addr(block->cpu))
		return vmalloc_to_pfn(block->cpu + offset);
	return page_to_pfn(virt_to_page(block->cpu + offset));
}

pgprot_t riovc_block_protection(const struct riovc_block *block, pgprot_t base)
{
	if (!block->uncached)
		return base;
	if (block->kind == RIOVC_MEMORY_OUTBOUND)
		return pgprot_writecombine(base);
	return pgprot_dmacoherent(base);
}
