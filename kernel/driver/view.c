// SPDX-License-Identifier: GPL-2.0-only
/*
 * A process's mappings of its regions, which the driver can take back.
 *
 * Pages are mapped by frame number as they are touched. So nobody can pin one,
 * and once a view's pages are unmapped its memory can go to someone else. The
 * faults that follow all get one scratch page.
 */
#include <linux/mm.h>
#include <linux/pagemap.h>
#include <linux/slab.h>

#include "kernel/driver/block.h"
#include "kernel/driver/compat.h"
#include "kernel/driver/file.h"

#define INDEX_SHIFT (RIOVC_REGION_SHIFT - PAGE_SHIFT)
#define FAULT_PAGES 16

/*
 * A mapping holds its view, and so never sees the next region at its offset.
 * @block is NULL once it is concealed. The first mapping makes @scratch.
 */
struct riovc_view {
	struct kref kref;
	const struct riovc_block *block;
	struct page *scratch;
	pgoff_t first; /* page of the file */
	u32 offset; /* in the block */
	u32 pages;
};

static void free_view(struct kref *kref)
{
	struct riovc_view *view = container_of(kref, struct riovc_view, kref);

	if (view->scratch)
		__free_page(view->scratch);
	kfree(view);
}

void riovc_view_init(struct riovc_file *file, struct inode *inode)
{
	xa_init_flags(&file->views, XA_FLAGS_ACCOUNT);
	mutex_init(&file->views_lock);
	address_space_init_once(&file->mappings);
	file->mappings.host = inode;
	file->mappings.a_ops = &empty_aops;
}

void riovc_view_exit(struct riovc_file *file)
{
	WARN_ON_ONCE(!xa_empty(&file->views));
	xa_destroy(&file->views);
	mutex_destroy(&file->views_lock);
}

int riovc_view_expose(void *context, u32 handle, struct riovc_memory *memory,
		      u32 offset, u32 size)
{
	struct riovc_view *view = kzalloc(sizeof(*view), GFP_KERNEL_ACCOUNT);
	struct riovc_file *file = context;
	int error;

	if (!view)
		return -ENOMEM;
	kref_init(&view->kref);
	view->block = memory->host_data;
	view->first = riovc_region_offset(handle) >> PAGE_SHIFT;
	view->offset = offset;
	view->pages = PFN_UP(size);

	mutex_lock(&file->views_lock);
	error = xa_insert(&file->views, riovc_region_index(handle), view,
			  GFP_KERNEL_ACCOUNT);
	mutex_unlock(&file->views_lock);
	if (error)
		kfree(view);
	return error;
}

void riovc_view_conceal(void *context, u32 handle)
{
	struct riovc_file *file = context;
	struct riovc_view *view;

	mutex_lock(&file->views_lock);
	view = xa_erase(&file->views, riovc_region_index(handle));
	if (view)
		view->block = NULL;
	mutex_unlock(&file->views_lock);
	if (!view)
		return;

	/* In pages: some 32-bit kernels cut an offset in bytes to 32 bits. */
	unmap_mapping_pages(&file->mappings, view->first, view->pages, true);
	kref_put(&view->kref, free_view);
}

static vm_fault_t insert_page(struct vm_area_struct *vma, unsigned long address,
			      u32 page)
{
	const struct riovc_view *view = vma->vm_private_data;

	if (!view->block)
		return vmf_insert_pfn_prot(vma, address,
					   page_to_pfn(view->scratch),
					   vm_get_page_prot(vma->vm_flags));
	return vmf_insert_pfn(vma, address,
			      riovc_block_pfn(view->block,
					      view->offset + page * PAGE_SIZE));
}

static vm_fault_t fault_pages(struct vm_fault *fault)
{
	struct vm_area_struct *vma = fault->vma;
	struct riovc_file *file = vma->vm_file->private_data;
	const struct riovc_view *view = vma->vm_private_data;
	const u32 page = fault->pgoff - view->first;
	const u32 count = min_t(unsigned long, FAULT_PAGES,
				PFN_DOWN(vma->vm_end - fault->address));
	vm_fault_t result;
	u32 i;

	if (page + count > view->pages)
		return VM_FAULT_SIGBUS;

	mutex_lock(&file->views_lock);
	result = insert_page(vma, fault->address, page);
	for (i = 1; result == VM_FAULT_NOPAGE && i < count; i++)
		if (insert_page(vma, fault->address + i * PAGE_SIZE,
				page + i) != VM_FAULT_NOPAGE)
			break;
	mutex_unlock(&file->views_lock);
	return result;
}

static void open_mapping(struct vm_area_struct *vma)
{
	struct riovc_view *view = vma->vm_private_data;

	kref_get(&view->kref);
}

static void close_mapping(struct vm_area_struct *vma)
{
	struct riovc_view *view = vma->vm_private_data;

	kref_put(&view->kref, free_view);
}

static const struct vm_operations_struct view_operations = {
	.open = open_mapping,
	.close = close_mapping,
	.fault = fault_pages,
};

static int map_view(struct riovc_view *view, struct vm_area_struct *vma)
{
	if (!view || vma->vm_pgoff - view->first + vma_pages(vma) > view->pages)
		return -EINVAL;
	if (!view->scratch)
		view->scratch = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!view->scratch)
		return -ENOMEM;

	vm_flags_set(vma, VM_PFNMAP | VM_IO | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_page_prot = riovc_block_protection(view->block,
						   vma->vm_page_prot);
	vma->vm_private_data = view;
	vma->vm_ops = &view_operations;
	open_mapping(vma);
	return 0;
}

int riovc_view_map(struct riovc_file *file, struct vm_area_struct *vma)
{
	const unsigned long number = vma->vm_pgoff >> INDEX_SHIFT;
	int error;

	if (!number)
		return -EINVAL;
	mutex_lock(&file->views_lock);
	error = map_view(xa_load(&file->views, number - 1), vma);
	mutex_unlock(&file->views_lock);
	return error;
}
