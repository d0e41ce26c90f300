// SPDX-License-Identifier: GPL-2.0-only
/*
 * The core's transfers, on the mport's dmaengine channels. Each has a slot that
 * was made when its channel was opened, so starting one allocates nothing.
 */
#include <linux/delay.h>
#include <linux/dmaengine.h>
#include <linux/mm.h>
#include <linux/rio_drv.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>

#include <common/regs.h>

#include "kernel/driver/block.h"

#ifdef CONFIG_RAPIDIO_DMA_ENGINE

/* Extents meet at page boundaries, and a piece can start and end anywhere. */
#define ENTRIES_MAX (RIOVC_TRANSFER_MAX / PAGE_SIZE + 2 * RIOVC_PIECES_MAX)

/* After this long the core too takes an engine for stuck. */
#define HALT_MS 10000
#define HALT_POLL_MS 10

/* What is left to do for an entry when its transfer is over. */
enum care {
	CARE_NONE,
	CARE_SYNC, /* pinned memory that was read into */
	CARE_UNMAP, /* a page of a pool, which we hold */
};

/* The mport's driver keeps a pointer to @list until the transfer is over. */
struct slot {
	struct riovc_core *core;
	struct riovc_transfer *transfer;
	dma_cookie_t cookie;
	enum dma_data_direction direction;
	u32 count;
	bool needs_care;
	bool done; /* it has called back */
	u8 cares[ENTRIES_MAX];
	struct scatterlist list[ENTRIES_MAX];
};

struct riovc_channel {
	struct dma_chan *chan;
	struct slot slots[RIOVC_TRANSFERS_PER_CHANNEL];
};

bool riovc_engine_exists(struct rio_mport *mport)
{
	return dma_has_cap(DMA_SLAVE, mport->dma.cap_mask);
}

static struct slot *slot_of(const struct riovc_device *device,
			    const struct riovc_transfer *transfer)
{
	return &device->channels[transfer->channel]->slots[transfer->index];
}

static struct scatterlist *add_entry(struct slot *slot, dma_addr_t bus,
				     u32 length, enum care care)
{
	struct scatterlist *entry = &slot->list[slot->count];

	entry->length = length;
	sg_dma_address(entry) = bus;
	sg_dma_len(entry) = length;
	slot->cares[slot->count++] = care;
	slot->needs_care |= care != CARE_NONE;
	return entry;
}

static const struct riovc_extent *find_extent(const struct riovc_block *block,
					      u32 offset)
{
	u32 low = 0, high = block->extent_count;

	while (high - low > 1) {
		const u32 middle = low + (high - low) / 2;

		if (block->extents[middle].offset <= offset)
			low = middle;
		else
			high = middle;
	}
	return &block->extents[low];
}

static int add_block(struct device *parent, struct slot *slot,
		     const struct riovc_piece *piece)
{
	struct riovc_block *block = piece->memory->host_data;
	const bool pinned = block->kind == RIOVC_MEMORY_PINNED;
	const bool read = slot->direction == DMA_FROM_DEVICE;
	const bool sync = pinned && block->pin.needs_sync;
	const struct riovc_extent *extent;
	u32 left = piece->length;
	u32 skip;

	if (!block->extent_count || (u64)piece->offset + left > block->size)
		return -EINVAL;
	if (pinned && read)
		block->pin.dirty = true;

	extent = find_extent(block, piece->offset);
	for (skip = piece->offset - extent->offset; left; extent++, skip = 0) {
		const u32 length = min(left, extent->length - skip);

		if (slot->count == ENTRIES_MAX)
			return -EINVAL;
		/* Also for a read, since a failed one leaves bytes unwritten. */
		if (sync)
			dma_sync_single_for_device(parent, extent->bus + skip,
						   length,
						   block->pin.direction);
		add_entry(slot, extent->bus + skip, length,
			  sync && read ? CARE_SYNC : CARE_NONE);
		left -= length;
	}
	return 0;
}

static int add_pool_page(struct device *parent, struct slot *slot,
			 const struct riovc_piece *piece)
{
	struct page *page = vmalloc_to_page(piece->cpu);
	dma_addr_t bus;

	if (slot->count == ENTRIES_MAX)
		return -EINVAL;
	bus = dma_map_page(parent, page, offset_in_page(piece->cpu),
			   piece->length, slot->direction);
	if (dma_mapping_error(parent, bus))
		return -ENOMEM;

	/* The pool can be freed before a removed mport's engine has stopped. */
	get_page(page);
	sg_assign_page(add_entry(slot, bus, piece->length, CARE_UNMAP), page);
	return 0;
}

static void care_for_entries(const struct riovc_device *device,
			     struct slot *slot)
{
	const bool mapped = riovc_bus_remains(device);
	u32 i;

	for (i = 0; i < slot->count; i++) {
		struct scatterlist *entry = &slot->list[i];
		const dma_addr_t bus = sg_dma_address(entry);

		if (slot->cares[i] == CARE_SYNC && mapped)
			dma_sync_single_for_cpu(device->parent, bus,
						entry->length,
						DMA_BIDIRECTIONAL);
		if (slot->cares[i] != CARE_UNMAP)
			continue;
		if (mapped)
			dma_unmap_page(device->parent, bus, entry->length,
				       slot->direction);
		put_page(sg_page(entry));
		sg_assign_page(entry, NULL);
	}
}

static void empty_slot(const struct riovc_device *device, struct slot *slot)
{
	if (slot->needs_care)
		care_for_entries(device, slot);
	if (slot->count)
		sg_unmark_end(&slot->list[slot->count - 1]);
	slot->needs_care = false;
	slot->count = 0;
}

static int fill_slot(const struct riovc_device *device, struct slot *slot,
		     const struct riovc_transfer *transfer)
{
	u32 i;

	slot->direction = transfer->read ? DMA_FROM_DEVICE : DMA_TO_DEVICE;
	for (i = 0; i < transfer->count; i++) {
		const struct riovc_piece *piece = &transfer->pieces[i];
		const int error =
			piece->memory ?
				add_block(device->parent, slot, piece) :
				add_pool_page(device->parent, slot, piece);

		if (error)
			return error;
	}
	if (!slot->count)
		return -EINVAL;

	/* Tsi721 closes its last descriptor at the mark, whatever the count. */
	sg_mark_end(&slot->list[slot->count - 1]);
	return 0;
}

static void on_done(void *context)
{
	struct slot *slot = context;
	struct riovc_transfer *transfer = READ_ONCE(slot->transfer);

	WRITE_ONCE(slot->done, true);
	if (transfer)
		riovc_core_dma_done(slot->core, transfer);
}

static int submit_slot(struct dma_chan *chan, struct slot *slot,
		       struct riovc_transfer *transfer)
{
	static const enum rio_write_type write_types[] = {
		[RIOVC_WRITE_DEFAULT] = RDW_LAST_NWRITE_R,
		[RIOVC_WRITE_POSTED] = RDW_ALL_NWRITE,
		[RIOVC_WRITE_LAST] = RDW_LAST_NWRITE_R,
		[RIOVC_WRITE_ALL] = RDW_ALL_NWRITE_R,
	};
	struct rio_dma_data data = {
		.sg = slot->list,
		.sg_len = slot->count,
		.rio_addr = transfer->address,
		.wr_type = write_types[transfer->write_type],
	};
	struct dma_async_tx_descriptor *descriptor;

	descriptor = rio_dma_prep_xfer(chan, transfer->destid, &data,
				       transfer->read ? DMA_DEV_TO_MEM :
							DMA_MEM_TO_DEV,
				       DMA_CTRL_ACK | DMA_PREP_INTERRUPT);
	if (IS_ERR_OR_NULL(descriptor))
		return descriptor ? PTR_ERR(descriptor) : -EIO;

	/* A descriptor still has the callbacks of its last use. */
	descriptor->callback = on_done;
	descriptor->callback_result = NULL;
	descriptor->callback_param = slot;
	slot->transfer = transfer;
	slot->done = false;
	slot->cookie = dmaengine_submit(descriptor);
	if (dma_submit_error(slot->cookie))
		return slot->cookie;
	dma_async_issue_pending(chan);
	return 0;
}

static int start_transfer(void *host, struct riovc_transfer *transfer)
{
	const struct riovc_device *device = host;
	struct slot *slot = slot_of(device, transfer);
	int error;

	/* One that failed just as the removal began; see finish_transfer(). */
	if (unlikely(slot->count))
		empty_slot(device, slot);
	error = fill_slot(device, slot, transfer);
	if (!error)
		error = submit_slot(device->channels[transfer->channel]->chan,
				    slot, transfer);
	if (error)
		empty_slot(device, slot);
	return error;
}

/* Tsi721 reports a failure as DMA_COMPLETE too. */
static bool is_over(void *host, const struct riovc_transfer *transfer)
{
	const struct riovc_device *device = host;
	const enum dma_status status =
		dmaengine_tx_status(device->channels[transfer->channel]->chan,
				    slot_of(device, transfer)->cookie, NULL);

	return status == DMA_COMPLETE || status == DMA_ERROR;
}

static void finish_transfer(void *host, struct riovc_transfer *transfer)
{
	const struct riovc_device *device = host;
	struct slot *slot = slot_of(device, transfer);

	WRITE_ONCE(slot->transfer, NULL);
	/* At removal the core gives up on transfers that may still be running. */
	if (READ_ONCE(slot->done) || !READ_ONCE(device->parting))
		empty_slot(device, slot);
}

static int open_channel(void *host, u32 number)
{
	struct riovc_device *device = host;
	struct riovc_channel *channel;
	u32 i;

	if (device->channels[number])
		return -EBUSY;
	channel = kvzalloc(sizeof(*channel), GFP_KERNEL);
	if (!channel)
		return -ENOMEM;
	channel->chan = rio_request_mport_dma(device->mport);
	if (IS_ERR_OR_NULL(channel->chan)) {
		kvfree(channel);
		return -EBUSY;
	}

	for (i = 0; i < RIOVC_TRANSFERS_PER_CHANNEL; i++) {
		channel->slots[i].core = device->core;
		sg_init_table(channel->slots[i].list, ENTRIES_MAX);
	}
	device->channels[number] = channel;
	return 0;
}

static void free_channel(struct riovc_device *device, u32 number)
{
	struct riovc_channel *channel = device->channels[number];
	u32 i;

	for (i = 0; i < RIOVC_TRANSFERS_PER_CHANNEL; i++)
		empty_slot(device, &channel->slots[i]);
	kvfree(channel);
	device->channels[number] = NULL;
}

/* Any of them, since dmaengine does not number them as the hardware does. */
static bool engines_run(struct rio_mport *mport)
{
	u32 number, value;

	/* One that was unplugged reads as all ones. */
	if (rio_local_read_config_32(mport, REG_DEVICE_IDENTITY, &value) ||
	    value != REG_IDENTITY_TSI721)
		return false;
	for (number = 0; number < REG_TSI721_DMA_CHANNELS; number++) {
		const u32 offset = REG_TSI721_DMA_STATUS +
				   number * REG_TSI721_DMA_STRIDE;

		if (!rio_local_read_config_32(mport, offset, &value) &&
		    value & REG_TSI721_DMA_STATUS_RUNNING)
			return true;
	}
	return false;
}

/*
 * With its interrupts off an engine halts after its present transfer, but only
 * its register says so. One idle reading could be the gap before a last tasklet
 * starts another.
 */
static void await_engines(struct riovc_device *device)
{
	const unsigned long limit = jiffies + msecs_to_jiffies(HALT_MS);
	u32 idle = 0;

	if (device->awaited)
		return;
	device->awaited = true;
	while (idle < 2 && time_before(jiffies, limit)) {
		msleep(HALT_POLL_MS);
		idle = engines_run(device->mport) ? 0 : idle + 1;
	}
	if (!idle)
		dev_err(&device->mport->dev,
			"riovc must release a DMA channel that may be stuck\n");
}

/*
 * To terminate or release a busy channel stops nothing, and ruins it for its
 * next user, so we keep it. That is no choice at removal: a channel that is
 * still held leaves the freed mport on dmaengine's list. But one that runs when
 * it is released is never suspended, and its interrupts stay registered. So
 * wait for it to halt, and keep its memory in case it does not.
 */
static void close_channel(void *host, u32 number, bool busy)
{
	struct riovc_device *device = host;
	struct riovc_channel *channel = device->channels[number];
	u32 i;

	for (i = 0; i < RIOVC_TRANSFERS_PER_CHANNEL; i++)
		WRITE_ONCE(channel->slots[i].transfer, NULL);
	if (busy && !device->parting) {
		dev_err(&device->mport->dev, "riovc keeps %s, which is stuck\n",
			dma_chan_name(channel->chan));
		return;
	}

	if (busy)
		await_engines(device);
	rio_release_dma(channel->chan);
	if (!device->parting)
		free_channel(device, number);
}

bool riovc_engine_in_use(const struct riovc_device *device)
{
	return memchr_inv(device->channels, 0, sizeof(device->channels));
}

void riovc_engine_forget(struct riovc_device *device)
{
	u32 number;

	for (number = 0; number < RIOVC_DMA_CHANNELS_MAX; number++)
		if (device->channels[number])
			free_channel(device, number);
}

static void request_pump(void *host)
{
	struct riovc_device *device = host;

	tasklet_schedule(&device->pump);
}

const struct riovc_dma_ops riovc_engine_ops = {
	.open = open_channel,
	.close = close_channel,
	.start = start_transfer,
	.is_over = is_over,
	.finish = finish_transfer,
	.request_pump = request_pump,
};

#else

/* The core asks nothing of an mport that lacks RIOVC_FEATURE_DMA. */
const struct riovc_dma_ops riovc_engine_ops;

bool riovc_engine_exists(struct rio_mport *mport)
{
	return false;
}

bool riovc_engine_in_use(const struct riovc_device *device)
{
	return false;
}

void riovc_engine_forget(struct riovc_device *device)
{
}

#endif
