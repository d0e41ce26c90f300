// SPDX-License-Identifier: GPL-2.0-only
/*
 * A process's own memory, for DMA. It is mapped for the mport once, here, and a
 * transfer only synchronises the bytes that it moves, where that is needed.
 * Mapping and unmapping must not: they would copy a stale bounce buffer back.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/slab.h>

#include "kernel/driver/block.h"

#define PIN_GFP (GFP_KERNEL_ACCOUNT | __GFP_NOWARN)

/* To the user, as io_uring does: a limit for each process ends at fork(). */
static bool charge(struct riovc_pin *pin)
{
	const unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
	struct user_struct *user = current_user();

	if (!capable(CAP_IPC_LOCK)) {
		if (atomic_long_add_return(pin->page_count, &user->locked_vm) >
		    limit) {
			atomic_long_sub(pin->page_count, &user->locked_vm);
			return false;
		}
		pin->user = get_uid(user);
	}
	pin->mm = current->mm;
	mmgrab(pin->mm);
	atomic64_add(pin->page_count, &pin->mm->pinned_vm);
	return true;
}

static void uncharge(struct riovc_pin *pin)
{
	atomic64_sub(pin->page_count, &pin->mm->pinned_vm);
	mmdrop(pin->mm);
	if (!pin->user)
		return;
	atomic_long_sub(pin->page_count, &pin->user->locked_vm);
	free_uid(pin->user);
}

static int pin_all(struct riovc_pin *pin, unsigned long start,
		   unsigned int flags)
{
	unsigned long done = 0;

	while (done < pin->page_count) {
		const int count = pin_user_pages_fast(start + done * PAGE_SIZE,
						      pin->page_count - done,
						      flags | FOLL_LONGTERM,
						      pin->pages + done);

		if (count <= 0) {
			unpin_user_pages(pin->pages, done);
			return count ?: -EFAULT;
		}
		done += count;
	}
	return 0;
}

static int pin_pages(struct riovc_pin *pin, const struct riovc_memory *memory)
{
	const unsigned long start = (unsigned long)memory->origin & PAGE_MASK;
	/*
	 * Even to read: else Linux 6.1 pins the page of zeroes for memory that
	 * is untouched, and the mport never sees what is written there later.
	 */
	const int error = pin_all(pin, start, FOLL_WRITE);

	if (error == -EFAULT && memory->read_only)
		return pin_all(pin, start, 0);
	return error;
}

/* How many pages from @first on are contiguous, up to @limit. */
static unsigned long count_run(const struct riovc_pin *pin, unsigned long first,
			       unsigned long limit)
{
	const unsigned long pfn = page_to_pfn(pin->pages[first]);
	unsigned long count = 1;

	while (count < limit && first + count < pin->page_count &&
	       page_to_pfn(pin->pages[first + count]) == pfn + count)
		count++;
	return count;
}

static void unmap_extents(struct riovc_device *device,
			  struct riovc_block *block)
{
	u32 i;

	for (i = 0; riovc_bus_remains(device) && i < block->extent_count; i++) {
		dma_unmap_page_attrs(device->parent, block->extents[i].bus,
				     block->extents[i].length,
				     block->pin.direction,
				     DMA_ATTR_SKIP_CPU_SYNC);
		cond_resched();
	}
	kvfree(block->extents);
}

/* Run by run, since only a part of a single mapping can be synchronised. */
static int map_extents(struct riovc_device *device, struct riovc_block *block,
		       u32 skip)
{
	struct device *parent = device->parent;
	const size_t limit = dma_max_mapping_size(parent) >> PAGE_SHIFT;
	struct riovc_pin *pin = &block->pin;
	unsigned long page, run;
	u32 count = 0, offset = 0;

	for (page = 0; page < pin->page_count; count++)
		page += count_run(pin, page, limit);
	block->extents = kvmalloc_array(count, sizeof(*block->extents),
					PIN_GFP);
	if (!block->extents)
		return -ENOMEM;

	for (page = 0; page < pin->page_count; page += run) {
		struct riovc_extent *extent =
			&block->extents[block->extent_count];

		run = count_run(pin, page, limit);
		extent->offset = offset;
		extent->length = min_t(size_t, run * PAGE_SIZE - skip,
				       block->size - offset);
		extent->bus = dma_map_page_attrs(parent, pin->pages[page], skip,
						 extent->length, pin->direction,
						 DMA_ATTR_SKIP_CPU_SYNC |
							 DMA_ATTR_NO_WARN);
		if (dma_mapping_error(parent, extent->bus)) {
			unmap_extents(device, block);
			return -ENOMEM;
		}
		block->extent_count++;
		pin->needs_sync |= dma_need_sync(parent, extent->bus);
		offset += extent->length;
		skip = 0;
		cond_resched();
	}
	return 0;
}

int riovc_pin(struct riovc_device *device, struct riovc_block *block,
	      const struct riovc_memory *memory, const char **why)
{
	const u64 end = memory->origin + memory->size;
	const u32 skip = offset_in_page(memory->origin);
	struct riovc_pin *pin = &block->pin;
	int error = -ENOMEM;

	if (end < memory->origin || end != (unsigned long)end) {
		*why = "the memory to register is outside the process's addresses";
		return -EFAULT;
	}
	pin->direction = memory->read_only ? DMA_TO_DEVICE : DMA_BIDIRECTIONAL;
	pin->page_count = DIV_ROUND_UP(skip + memory->size, PAGE_SIZE);
	if (!charge(pin)) {
		*why = "all of a user's registered memory counts against RLIMIT_MEMLOCK; raise `ulimit -l`";
		return -ENOMEM;
	}

	pin->pages = kvmalloc_array(pin->page_count, sizeof(*pin->pages),
				    PIN_GFP);
	if (!pin->pages)
		goto uncharge;
	error = pin_pages(pin, memory);
	if (error) {
		if (error != -ENOMEM)
			*why = "memory to register must be mapped, writable unless it is registered read-only, and not a device's or a region's";
		goto free_list;
	}
	error = map_extents(device, block, skip);
	if (error) {
		*why = "the memory cannot be mapped for the mport; if it needs bounce buffers, boot with a larger swiotlb=";
		goto unpin;
	}
	return 0;

unpin:
	unpin_user_pages(pin->pages, pin->page_count);
free_list:
	kvfree(pin->pages);
uncharge:
	uncharge(pin);
	return error;
}

void riovc_unpin(struct riovc_device *device, struct riovc_block *block)
{
	struct riovc_pin *pin = &block->pin;

	unmap_extents(device, block);
	unpin_user_pages_dirty_lock(pin->pages, pin->page_count, pin->dirty);
	kvfree(pin->pages);
	uncharge(pin);
}
