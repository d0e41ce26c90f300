// SPDX-License-Identifier: MIT
/*
 * A board's DMA channels. As under Linux, a pool or pinned memory is on the bus
 * only from a transfer's start until it is finished.
 */
#include <stdlib.h>

#include "sim/server/board_internal.h"

static struct board_transfer *slot_of(struct board *board,
				      const struct riovc_transfer *transfer)
{
	return &board->transfers[transfer->channel][transfer->index];
}

static int open_channel(void *host, u32 channel)
{
	const struct board *board = host;

	if (!(model_services(board->node) & MODEL_HAS_DMA) ||
	    channel >= MODEL_DMA_CHANNELS)
		return -EBUSY;
	return 0;
}

/* The core is about to free the memory of a removed mport's transfers. */
static void close_channel(void *host, u32 channel, bool busy)
{
	const struct board *board = host;

	if (busy && board->removed)
		model_dma_abort(board->node, channel);
}

/* We cannot pin another process's pages, so a write keeps a copy of them. */
static int map_pinned(struct board *board, const struct riovc_piece *piece,
		      bool read, struct bus_range *range)
{
	const struct board_memory *own = piece->memory->host_data;
	int error = -EFAULT;

	range->owner = own->owner;
	range->user_address = piece->memory->origin + piece->offset;
	if (read)
		return bus_add(&board->bus, range, 1);

	range->cpu = malloc(piece->length);
	if (!range->cpu)
		return -ENOMEM;
	if (!own->owner->closed &&
	    board->ops->copy_user(own->owner, range->user_address, range->cpu,
				  piece->length, false))
		error = bus_add(&board->bus, range, 1);
	if (error)
		free(range->cpu);
	return error;
}

static int map_piece(struct board *board, const struct riovc_piece *piece,
		     bool read, struct model_extent *extent)
{
	struct bus_range range = { .size = piece->length };
	int error = 0;

	if (!piece->memory) {
		range.cpu = piece->cpu;
		error = bus_add(&board->bus, &range, 1);
	} else if (piece->memory->kind == RIOVC_MEMORY_PINNED) {
		error = map_pinned(board, piece, read, &range);
	} else {
		const struct board_memory *own = piece->memory->host_data;

		range.bus = own->bus + piece->offset;
	}
	*extent = (struct model_extent){ range.bus, piece->length };
	return error;
}

static void unmap_extents(struct board *board,
			  const struct model_extent *extents, u32 count)
{
	while (count--) {
		struct bus_range *range = bus_find(&board->bus,
						   extents[count].bus, 0);

		if (!range || range->memory)
			continue;
		if (range->owner)
			free(range->cpu);
		bus_remove(&board->bus, range);
	}
}

static enum model_transfer_kind kind_of(const struct riovc_transfer *transfer)
{
	if (transfer->read)
		return MODEL_NREAD;
	switch (transfer->write_type) {
	case RIOVC_WRITE_POSTED:
		return MODEL_NWRITE;
	case RIOVC_WRITE_ALL:
		return MODEL_NWRITE_R;
	default:
		return MODEL_NWRITE_LAST_R;
	}
}

static int start(void *host, struct riovc_transfer *transfer)
{
	struct board *board = host;
	struct board_transfer *slot = slot_of(board, transfer);
	struct model_transfer request = {
		.extents = slot->extents,
		.kind = kind_of(transfer),
		.address = transfer->address,
		.destid = transfer->destid,
		.argument = transfer,
	};
	int error = 0;

	board_send_stores(board);
	while (!error && request.count < transfer->count) {
		error = map_piece(board, &transfer->pieces[request.count],
				  transfer->read,
				  &slot->extents[request.count]);
		request.count += !error;
	}
	if (!error)
		error = model_dma_submit(board->node, transfer->channel,
					 &request, &slot->number);
	if (error)
		unmap_extents(board, slot->extents, request.count);
	return error;
}

static bool is_over(void *host, const struct riovc_transfer *transfer)
{
	struct board *board = host;

	return (s32)(model_dma_completed(board->node, transfer->channel) -
		     slot_of(board, transfer)->number) >= 0;
}

static void finish(void *host, struct riovc_transfer *transfer)
{
	unmap_extents(host, slot_of(host, transfer)->extents, transfer->count);
}

static void request_pump(void *host)
{
	struct board *board = host;

	board->pump_wanted = true;
	board_request_run(board);
}

const struct riovc_dma_ops board_dma_ops = {
	.open = open_channel,
	.close = close_channel,
	.start = start,
	.is_over = is_over,
	.finish = finish,
	.request_pump = request_pump,
};
