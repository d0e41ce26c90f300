// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file's rings and pool. They belong to the file, and a device sees a page of
 * the pool only during a transfer, so they outlive the mport. Pages are mapped
 * as they are touched, which lets the pool grow under a mapping that exists.
 */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include <uapi/riovc.h>

#include "kernel/driver/compat.h"
#include "kernel/driver/file.h"

#define SEGMENT_PAGES (RIOVC_SEGMENT_SIZE >> PAGE_SHIFT)

static_assert(SEGMENT_PAGES >= 1);

void *riovc_memory_share(void *context, u32 offset, u32 size)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;
	const u32 first = offset / RIOVC_SEGMENT_SIZE;
	const u32 count = size / RIOVC_SEGMENT_SIZE;
	struct riovc_file *file = context;
	u8 *memory;
	u32 i;

	if (fatal_signal_pending(current))
		return NULL;
	/* Entries first, so that a page fault never finds what we then free. */
	for (i = 0; i < count; i++)
		if (xa_reserve(&file->segments, first + i, gfp))
			return NULL;
	memory = __vmalloc(size, gfp | __GFP_ZERO);
	if (!memory)
		return NULL;

	for (i = 0; i < count; i++)
		xa_store(&file->segments, first + i,
			 memory + i * RIOVC_SEGMENT_SIZE, gfp);
	return memory;
}

void riovc_memory_unshare(void *context, void *memory, u32 size)
{
	vfree(memory);
}

static vm_fault_t fault_page(struct vm_fault *fault)
{
	struct riovc_file *file = fault->vma->vm_file->private_data;
	u8 *segment = xa_load(&file->segments, fault->pgoff / SEGMENT_PAGES);

	if (!segment)
		return VM_FAULT_SIGBUS;
	fault->page = vmalloc_to_page(segment +
				      fault->pgoff % SEGMENT_PAGES * PAGE_SIZE);
	get_page(fault->page);
	return 0;
}

static const struct vm_operations_struct mapping_operations = {
	.fault = fault_page,
};

int riovc_memory_map(struct file *filp, struct vm_area_struct *vma)
{
	struct riovc_file *file = filp->private_data;

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (vma->vm_pgoff)
		return riovc_view_map(file, vma);
	if (vma->vm_end - vma->vm_start > READ_ONCE(file->map_size))
		return -EINVAL;

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = &mapping_operations;
	return 0;
}
