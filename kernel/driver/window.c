// SPDX-License-Identifier: GPL-2.0-only
/* Inbound and outbound windows, on Linux's RapidIO core. */
#include <linux/io.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/rio_drv.h>
#include <linux/sizes.h>

#include "kernel/driver/block.h"

/* Windows are unmapped by these two, so they are ones that nobody else uses. */
#define PROBE_DESTID 0xff
#define PROBE_ADDRESS (BIT_ULL(RIOVC_ADDRESS_BITS) - SZ_32K)

/*
 * A Tsi721 without a suitable BAR has the operation and no windows, and only
 * trying tells. Nothing is sent.
 */
u32 riovc_windows_probe(struct rio_mport *mport)
{
	const u32 inbound = mport->ops->map_inb ? RIOVC_FEATURE_INBOUND : 0;
	dma_addr_t local;

	if (rio_map_outb_region(mport, PROBE_DESTID, PROBE_ADDRESS, SZ_32K, 0,
				&local))
		return inbound;
	rio_unmap_outb_region(mport, PROBE_DESTID, PROBE_ADDRESS);
	return inbound | RIOVC_FEATURE_OUTBOUND;
}

int riovc_windows_map_inbound(void *host, struct riovc_memory *memory,
			      u64 address)
{
	const struct riovc_block *block = memory->host_data;
	const struct riovc_device *device = host;

	/*
	 * When its two addresses are equal, a Tsi721 does not refuse a window
	 * that breaks these rules. It widens it over the memory nearby.
	 */
	if (!is_power_of_2(block->size) ||
	    !IS_ALIGNED(address | block->whole.bus, block->size))
		return -EINVAL;
	return rio_map_inb_region(device->mport, block->whole.bus, address,
				  block->size, 0);
}

void riovc_windows_unmap_inbound(void *host, struct riovc_memory *memory)
{
	const struct riovc_block *block = memory->host_data;
	const struct riovc_device *device = host;
	u32 identity;

	rio_unmap_inb_region(device->mport, block->whole.bus);
	/* A read pushes that write out, and the mport's last writes in. */
	rio_local_read_config_32(device->mport, RIO_DEV_ID_CAR, &identity);
}

int riovc_windows_map_outbound(void *host, struct riovc_memory *memory)
{
	struct riovc_block *block = memory->host_data;
	const struct riovc_device *device = host;
	dma_addr_t local;
	int error;

	/* A process's page would reach into the next window. */
	if (!PAGE_ALIGNED(block->size))
		return -EINVAL;
	error = rio_map_outb_region(device->mport, memory->destid,
				    memory->origin, block->size, 0, &local);
	if (error)
		return error;

	/* Despite its type, the address is the CPU's. RAM has one cache mode. */
	block->physical = local;
	block->uncached = !page_is_ram(PHYS_PFN(local));
	if (block->uncached)
		error = arch_io_reserve_memtype_wc(local, block->size);
	if (error)
		rio_unmap_outb_region(device->mport, memory->destid,
				      memory->origin);
	return error;
}

void riovc_windows_unmap_outbound(void *host, struct riovc_memory *memory)
{
	const struct riovc_block *block = memory->host_data;
	const struct riovc_device *device = host;

	if (block->uncached)
		arch_io_free_memtype_wc(block->physical, block->size);
	rio_unmap_outb_region(device->mport, memory->destid, memory->origin);
}
