// SPDX-License-Identifier: GPL-2.0-only
/*
 * The machine's memory, as a simulated mport reaches it. No IOMMU stands before
 * a platform device, so a bus address is a physical one.
 */
#include "kernel/sim/sim.h"

#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define RESERVED_MAX 8
/* What is reserved below this is the firmware's. */
#define RESERVED_FLOOR SZ_16M

/*
 * What memmap= has taken from the kernel has no mapping, and a window opens
 * where none can be made. So all of it is mapped in advance.
 */
static struct reserved {
	u64 start;
	u64 size;
	void *memory;
} reserved[RESERVED_MAX];
static unsigned int reserved_count;

static u64 last_address(void)
{
	return __pa(high_memory - 1);
}

static int map_reserved(struct resource *range, void *unused)
{
	void *memory;

	/* Past 2 GiB there may be devices among the memory. */
	if (reserved_count == RESERVED_MAX || range->end >= SZ_2G)
		return 0;
	memory = memremap(range->start, resource_size(range), MEMREMAP_WB);
	if (memory)
		reserved[reserved_count++] = (struct reserved){
			range->start, resource_size(range), memory
		};
	return 0;
}

void sim_bus_init(void)
{
	walk_iomem_res_desc(IORES_DESC_RESERVED, IORESOURCE_MEM, RESERVED_FLOOR,
			    last_address(), NULL, map_reserved);
}

void sim_bus_exit(void)
{
	while (reserved_count)
		memunmap(reserved[--reserved_count].memory);
}

/* NULL unless it all lies in memory that was set aside at boot. */
void *sim_bus_reserved(u64 bus, u64 length)
{
	const struct reserved *range;

	for (range = reserved; range < reserved + reserved_count; range++)
		if (bus - range->start < range->size &&
		    length <= range->size - (bus - range->start))
			return range->memory + (bus - range->start);
	return NULL;
}

/*
 * The later pages of a block have no count of their own. A freed page that
 * waits on a processor's list looks like one of those, and only KASAN knows.
 */
static bool in_use(struct page *page)
{
	char byte;

	if (PageReserved(page))
		return !copy_from_kernel_nofault(&byte, page_address(page), 1);
	/* That test takes no lock, and can be wrong for a moment. */
	return page_count(page) || !is_free_buddy_page(page) ||
	       !is_free_buddy_page(page);
}

static void *locate(u64 bus, u32 length)
{
	void *memory = sim_bus_reserved(bus, length);
	const u64 last = bus + length - 1;
	unsigned long pfn;

	if (memory || last < bus || last > last_address())
		return memory;
	for (pfn = PHYS_PFN(bus); pfn <= PHYS_PFN(last); pfn++)
		if (!pfn_valid(pfn) || !in_use(pfn_to_page(pfn)))
			return NULL;
	return phys_to_virt(bus);
}

bool sim_bus_read(void *port, u64 bus, void *data, u32 length)
{
	const void *memory = locate(bus, length);

	if (memory)
		memcpy(data, memory, length);
	return memory;
}

bool sim_bus_write(void *port, u64 bus, const void *data, u32 length)
{
	void *memory = locate(bus, length);

	/* Packets land in order, also for a processor that polls. */
	smp_wmb();
	if (memory)
		memcpy(memory, data, length);
	return memory;
}

bool sim_bus_copy(void *from, u64 source, void *to, u64 destination, u32 length)
{
	const void *data = locate(source, length);

	if (source - destination < length || destination - source < length)
		return false;
	return data && sim_bus_write(to, destination, data, length);
}
