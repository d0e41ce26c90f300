// SPDX-License-Identifier: MIT
/* Opening and closing windows, by the rules of the two drivers. */
#include "sim/model/internal.h"

#define INBOUND_MIN 0x1000ULL
#define INBOUND_MAX (1ULL << 34)
#define FREESCALE_ADDRESS_MASK ((1ULL << 34) - 1)
#define OUTBOUND_MIN 0x8000
#define BAR_SIZE 0x40000000U

/* How many bytes from @address on lie in one window of @node, and where. */
u64 model_translate(const struct model_node *node, u64 address, u64 *bus)
{
	u32 i;

	*bus = 0;
	for (i = 0; node->mport && i < INBOUND_WINDOWS_MAX; i++) {
		const struct model_inbound_window *window =
			&node->mport->inbound_windows[i];
		const u64 offset = address - window->address;

		if (window->sharer_count && offset < window->size) {
			*bus = window->bus + offset;
			return window->size - offset;
		}
	}
	return 0;
}

static bool is_natural(u64 address, u64 size)
{
	return size && !(size & (size - 1)) && !(address & (size - 1));
}

/* The hardware's window for @size bytes at @bus: the least that holds them. */
static struct model_inbound_window widen(u64 bus, u64 address, u64 size)
{
	u64 span = INBOUND_MIN;

	while (span <= INBOUND_MAX && (bus & (span - 1)) + size > span)
		span *= 2;
	return (struct model_inbound_window){
		.address = address & ~(span - 1),
		.bus = bus & ~(span - 1),
		.size = span,
		.sharers = { bus },
		.sharer_count = 1,
	};
}

static struct model_inbound_window *overlapping(
	struct model_mport *mport, const struct model_inbound_window *wanted)
{
	u32 i;

	for (i = 0; i < INBOUND_WINDOWS_MAX; i++) {
		struct model_inbound_window *open = &mport->inbound_windows[i];

		if (open->sharer_count &&
		    (wanted->address - open->address < open->size ||
		     open->address - wanted->address < wanted->size))
			return open;
	}
	return NULL;
}

static struct model_inbound_window *unused(struct model_mport *mport)
{
	u32 i;

	for (i = 0; i < mport->personality->inbound_windows; i++)
		if (!mport->inbound_windows[i].sharer_count)
			return &mport->inbound_windows[i];
	return NULL;
}

static int map_tsi721(struct model_mport *mport, u64 bus, u64 address, u64 size)
{
	struct model_inbound_window wanted = widen(bus, address, size);
	struct model_inbound_window *other = overlapping(mport, &wanted);
	struct model_inbound_window *window = unused(mport);

	wanted.identity = bus == address;
	if (!wanted.identity &&
	    (size < INBOUND_MIN || !is_natural(bus | address, size)))
		return -EINVAL;
	if (wanted.size > INBOUND_MAX || (!wanted.identity && !window))
		return -EBUSY;

	if (other) {
		if (!wanted.identity || !other->identity ||
		    wanted.size > other->size)
			return -EFAULT;
		if (other->sharer_count == WINDOW_SHARERS_MAX)
			return -ENOMEM;
		other->sharers[other->sharer_count++] = bus;
		return 0;
	}
	if (!window)
		return -EBUSY;
	*window = wanted;
	return 0;
}

/* Its driver checks neither the least size nor the width of the address. */
static int map_freescale(struct model_mport *mport, u64 bus, u64 address,
			 u64 size)
{
	const struct model_inbound_window wanted =
		widen(bus, address & FREESCALE_ADDRESS_MASK, size);
	struct model_inbound_window *window = unused(mport);

	if (!is_natural(bus | address, size) || overlapping(mport, &wanted))
		return -EINVAL;
	if (!window)
		return -ENOMEM;
	*window = wanted;
	return 0;
}

int model_map_inbound(struct model_node *node, u64 bus, u64 address, u64 size)
{
	unsigned long flags;
	int error;

	if (!size || size > INBOUND_MAX)
		return -EINVAL;

	env_lock(&node->model->lock, flags);
	error = model_is_tsi721(node) ?
			map_tsi721(node->mport, bus, address, size) :
			map_freescale(node->mport, bus, address, size);
	model_changed(node->model);
	env_unlock(&node->model->lock, flags);
	return error;
}

static bool leave(struct model_inbound_window *window, u64 bus)
{
	u32 i;

	for (i = 0; i < window->sharer_count; i++) {
		if (window->sharers[i] == bus) {
			window->sharers[i] =
				window->sharers[--window->sharer_count];
			return true;
		}
	}
	return false;
}

void model_unmap_inbound(struct model_node *node, u64 bus)
{
	unsigned long flags;
	u32 i;

	env_lock(&node->model->lock, flags);
	for (i = 0; i < INBOUND_WINDOWS_MAX; i++)
		if (leave(&node->mport->inbound_windows[i], bus))
			break;
	model_changed(node->model);
	env_unlock(&node->model->lock, flags);
}

bool model_exposed(struct model_node *node, u64 bus, u64 *start, u64 *size)
{
	unsigned long flags;
	bool found = false;
	u32 i;

	env_lock(&node->model->lock, flags);
	for (i = 0; !found && i < INBOUND_WINDOWS_MAX; i++) {
		const struct model_inbound_window *window =
			&node->mport->inbound_windows[i];

		*start = window->bus;
		*size = window->size;
		found = window->sharer_count && bus - *start < *size;
	}
	env_unlock(&node->model->lock, flags);
	return found;
}

static int map_outbound(struct model_node *node,
			const struct model_outbound_window *wanted, u32 *number)
{
	struct model_outbound_window *windows = node->mport->outbound_windows;
	u32 room = BAR_SIZE, vacant = MODEL_NONE, i;

	for (i = MODEL_OUTBOUND_WINDOWS; i--;) {
		room -= windows[i].size;
		if (!windows[i].size)
			vacant = i;
	}
	if (vacant == MODEL_NONE || node->flags & MODEL_NODE_NO_BAR)
		return -EBUSY;
	if (wanted->size > room)
		return -ENOMEM;

	windows[vacant] = *wanted;
	*number = vacant;
	model_changed(node->model);
	return 0;
}

int model_map_outbound(struct model_node *node, u16 destid, u64 address,
		       u32 size, u32 *window)
{
	const struct model_outbound_window wanted = {
		.address = address,
		.size = size,
		.destid = destid & model_id_mask(node),
	};
	unsigned long flags;
	int error;

	if (!(model_services(node) & MODEL_HAS_OUTBOUND))
		return -ENODEV;
	if (size < OUTBOUND_MIN || !is_natural(address, size))
		return -EINVAL;

	env_lock(&node->model->lock, flags);
	error = map_outbound(node, &wanted, window);
	env_unlock(&node->model->lock, flags);
	return error;
}

/* Of two that are alike, this closes the first, whichever was meant. */
void model_unmap_outbound(struct model_node *node, u16 destid, u64 address)
{
	unsigned long flags;
	u32 i;

	env_lock(&node->model->lock, flags);
	for (i = 0; i < MODEL_OUTBOUND_WINDOWS; i++) {
		struct model_outbound_window *window =
			&node->mport->outbound_windows[i];

		if (window->size && window->address == address &&
		    window->destid == (destid & model_id_mask(node))) {
			window->size = 0;
			break;
		}
	}
	model_changed(node->model);
	env_unlock(&node->model->lock, flags);
}

void model_cancel_outbound(struct model_node *node, u32 window)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	node->mport->outbound_windows[window].size = 0;
	env_unlock(&node->model->lock, flags);
}

void model_windows_close(struct model_mport *mport)
{
	memset(mport->inbound_windows, 0, sizeof(mport->inbound_windows));
	memset(mport->outbound_windows, 0, sizeof(mport->outbound_windows));
}

void model_windows_count(const struct model_mport *mport,
			 struct model_node_state *state)
{
	u32 i;

	for (i = 0; i < INBOUND_WINDOWS_MAX; i++)
		state->inbound_windows +=
			!!mport->inbound_windows[i].sharer_count;
	for (i = 0; i < MODEL_OUTBOUND_WINDOWS; i++)
		state->outbound_windows += !!mport->outbound_windows[i].size;
}
