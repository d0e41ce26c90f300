/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_DRIVER_BLOCK_H
#define RIOVC_DRIVER_BLOCK_H

#include <linux/dma-mapping.h>
#include <linux/mm_types.h>

#include "kernel/driver/device.h"

/* From @offset in a block, @length bytes are contiguous on the bus. */
struct riovc_extent {
	dma_addr_t bus;
	u32 offset;
	u32 length;
};

/* A process's memory, pinned and mapped for the mport. */
struct riovc_pin {
	struct mm_struct *mm; /* shows @page_count */
	struct user_struct *user; /* charged for it; NULL with CAP_IPC_LOCK */
	struct page **pages;
	unsigned long page_count;
	enum dma_data_direction direction;
	bool needs_sync;
	bool dirty; /* a device may have written to it */
};

/**
 * struct riovc_block - Linux's side of a struct riovc_memory, which it can outlive
 * @kind: the memory's
 * @size: the memory's
 * @cpu: the kernel's address, or NULL
 * @physical: of reserved memory, or of an outbound window while it is mapped
 * @uncached: it is a bus's address space and not RAM, or no cache sees its DMA
 * @extents: where the mport sees it, in order
 * @extent_count: 0 if it does not
 * @whole: the one extent of contiguous memory
 * @allocation: of coherent memory, which can be larger, for its alignment
 * @memtype: a mapping of reserved memory, never used
 * @pin: of pinned memory
 * @node: in the device's list of kept blocks
 */
struct riovc_block {
	enum riovc_memory_kind kind;
	u32 size;
	void *cpu;
	phys_addr_t physical;
	bool uncached;
	struct riovc_extent *extents;
	u32 extent_count;
	struct riovc_extent whole;
	union {
		struct {
			void *cpu;
			dma_addr_t bus;
			size_t size;
		} allocation;
		void *memtype;
		struct riovc_pin pin;
	};
	struct list_head node;
};

/*
 * Unplugging the parent takes its IOMMU's mappings with it, and the DMA API
 * would then take our addresses for physical ones.
 */
static inline bool riovc_bus_remains(const struct riovc_device *device)
{
	return !device->translated || device_iommu_mapped(device->parent);
}

/* block.c */
int riovc_block_acquire(void *host, void *file, struct riovc_memory *memory,
			const char **why);
void riovc_block_release(void *host, struct riovc_memory *memory);
void riovc_blocks_free_kept(struct riovc_device *device);
/* For a process's mapping of any kind but pinned memory. */
unsigned long riovc_block_pfn(const struct riovc_block *block, u32 offset);
pgprot_t riovc_block_protection(const struct riovc_block *block, pgprot_t base);

/* pin.c */
int riovc_pin(struct riovc_device *device, struct riovc_block *block,
	      const struct riovc_memory *memory, const char **why);
void riovc_unpin(struct riovc_device *device, struct riovc_block *block);

#endif
