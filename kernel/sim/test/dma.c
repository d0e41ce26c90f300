// SPDX-License-Identifier: GPL-2.0-only
/* The client's DMA: from a Tsi721 into a window of one page at its peer. */
#include "kernel/sim/test/dma.h"

#include <linux/dma-mapping.h>
#include <linux/rio_drv.h>

#define ADDRESS 0x80000000
#define CHANNELS 7
#define DEPTH 16
#define NOWHERE 0
#define TIMEOUT (10 * HZ)

static struct {
	struct rio_mport *from, *to;
	struct dma_chan *channel;
	struct scatterlist list[2];
	struct completion done;
	dma_addr_t source_bus, window_bus;
	char *source, *window;
	bool tasklet;
} rig;

static void on_done(void *unused)
{
	rig.tasklet = in_serving_softirq() && !irqs_disabled();
	complete(&rig.done);
}

static void ask_status(void *unused)
{
	dmaengine_tx_status(rig.channel, 1, NULL);
}

/* A list of two entries is not at its end after the one that is handed over. */
static struct dma_async_tx_descriptor *prepare(u64 address, u32 entries)
{
	struct rio_dma_data data = { .sg = rig.list,
				     .sg_len = 1,
				     .rio_addr = address };

	sg_init_table(rig.list, entries);
	sg_dma_address(rig.list) = rig.source_bus;
	sg_dma_len(rig.list) = PAGE_SIZE;
	return rio_dma_prep_xfer(rig.channel, rio_local_get_device_id(rig.to),
				 &data, DMA_MEM_TO_DEV, DMA_PREP_INTERRUPT);
}

static dma_cookie_t start(u64 address, dma_async_tx_callback callback)
{
	struct dma_async_tx_descriptor *descriptor = prepare(address, 1);

	if (WARN_ON(IS_ERR_OR_NULL(descriptor)))
		return -EIO;
	if (callback)
		descriptor->callback = callback;
	return dmaengine_submit(descriptor);
}

static bool open_rig(struct rio_mport *from, struct rio_mport *to)
{
	rig.from = from;
	rig.to = to;
	init_completion(&rig.done);
	rig.source = dma_alloc_coherent(from->dev.parent, PAGE_SIZE,
					&rig.source_bus, GFP_KERNEL);
	rig.window = dma_alloc_coherent(to->dev.parent, PAGE_SIZE,
					&rig.window_bus, GFP_KERNEL);
	rig.channel = rio_request_mport_dma(from);
	return !WARN_ON(
		!rig.source || !rig.window || !rig.channel ||
		rio_map_inb_region(to, rig.window_bus, ADDRESS, PAGE_SIZE, 0));
}

static void close_rig(void)
{
	rio_release_dma(rig.channel);
	rio_unmap_inb_region(rig.to, rig.window_bus);
	dma_free_coherent(rig.to->dev.parent, PAGE_SIZE, rig.window,
			  rig.window_bus);
	dma_free_coherent(rig.from->dev.parent, PAGE_SIZE, rig.source,
			  rig.source_bus);
}

static void check_channel_count(void)
{
	struct dma_chan *others[CHANNELS - 1];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(others); i++)
		others[i] = rio_request_mport_dma(rig.from);
	WARN_ON(rio_request_mport_dma(rig.from));
	WARN_ON(rio_request_mport_dma(rig.to));
	for (i = 0; i < ARRAY_SIZE(others); i++)
		if (!WARN_ON(!others[i]))
			rio_release_dma(others[i]);
}

void client_check_dma(struct rio_mport *from, struct rio_mport *to)
{
	dma_cookie_t cookie;
	unsigned int i;

	if (!open_rig(from, to))
		return;
	check_channel_count();
	memset(rig.source, 0x5a, PAGE_SIZE);
	start(ADDRESS, on_done);
	WARN_ON(!wait_for_completion_timeout(&rig.done, TIMEOUT));
	WARN_ON(!rig.tasklet || memcmp(rig.window, rig.source, PAGE_SIZE));

	/* A failure reads as complete. The next sets no callback, yet has one. */
	cookie = start(NOWHERE, on_done);
	WARN_ON(dma_sync_wait(rig.channel, cookie) != DMA_COMPLETE);
	start(ADDRESS, NULL);
	WARN_ON(!wait_for_completion_timeout(&rig.done, TIMEOUT));
	WARN_ON(try_wait_for_completion(&rig.done));

	for (i = 0; i < DEPTH; i++)
		WARN_ON(IS_ERR(prepare(ADDRESS, 1)));
	WARN_ON(prepare(ADDRESS, 1) != ERR_PTR(-EBUSY));

	/* An idle channel survives a terminate, once it is requested anew. */
	rio_release_dma(rig.channel);
	rig.channel = rio_request_mport_dma(from);
	dmaengine_terminate_async(rig.channel);
	WARN_ON(start(ADDRESS, on_done) != -ENODEV);
	close_rig();
}

void client_violate_dma(struct rio_mport *from, struct rio_mport *to)
{
	if (!open_rig(from, to))
		return;
	prepare(ADDRESS, 2);
	local_irq_disable();
	dma_async_issue_pending(rig.channel);
	local_irq_enable();

	/* With no tasklet to end it, the transfer keeps the channel busy. */
	local_bh_disable();
	start(ADDRESS, ask_status);
	dmaengine_terminate_async(rig.channel);
	local_bh_enable();

	rio_release_dma(rig.channel);
	rig.channel = rio_request_mport_dma(from);
	start(ADDRESS, on_done);
	WARN_ON(wait_for_completion_timeout(&rig.done, HZ / 10));
	close_rig();
}
