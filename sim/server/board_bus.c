// SPDX-License-Identifier: MIT
/* A board's bus, as behind an IOMMU: what has been released leads nowhere. */
#include <stdlib.h>

#include "sim/server/board_internal.h"

#define BUS_START (1ULL << 32)
#define RANGES_AT_FIRST 64

int bus_add(struct bus *bus, struct bus_range *range, u32 alignment)
{
	if (bus->count == bus->room) {
		const u32 room = bus->room ? 2 * bus->room : RANGES_AT_FIRST;
		struct bus_range *ranges = reallocarray(bus->ranges, room,
							sizeof(*ranges));

		if (!ranges)
			return -ENOMEM;
		bus->ranges = ranges;
		bus->room = room;
	}
	range->bus = BUS_START + ALIGN(bus->used, alignment);
	/* With a gap, so that an overrun reaches no neighbour. */
	bus->used = range->bus - BUS_START + range->size + 1;
	bus->ranges[bus->count++] = *range;
	return 0;
}

struct bus_range *bus_find(const struct bus *bus, u64 address, u32 length)
{
	u32 low = 0, high = bus->count;

	while (low < high) {
		const u32 middle = (low + high) / 2;
		struct bus_range *range = &bus->ranges[middle];

		if (address < range->bus)
			high = middle;
		else if (address - range->bus >= range->size)
			low = middle + 1;
		else
			return address - range->bus + length <= range->size ?
				       range :
				       NULL;
	}
	return NULL;
}

void bus_remove(struct bus *bus, struct bus_range *range)
{
	const struct bus_range *last = &bus->ranges[--bus->count];

	memmove(range, range + 1, (last - range) * sizeof(*range));
}

static bool copy_pinned(const struct board *board,
			const struct bus_range *range, u64 bus, void *data,
			u32 length, bool store)
{
	return !range->owner->closed &&
	       board->ops->copy_user(range->owner,
				     range->user_address + (bus - range->bus),
				     data, length, store);
}

bool board_read_bus(void *mport, u64 bus, void *data, u32 length)
{
	const struct board *board = mport;
	const struct bus_range *range = bus_find(&board->bus, bus, length);

	if (!range || !range->cpu)
		return false;
	if (!range->owner ||
	    !copy_pinned(board, range, bus, data, length, false))
		memcpy(data, range->cpu + (bus - range->bus), length);
	return true;
}

bool board_write_bus(void *mport, u64 bus, const void *data, u32 length)
{
	const struct board *board = mport;
	const struct bus_range *range = bus_find(&board->bus, bus, length);

	if (!range)
		return false;
	/* Pinned pages outlive their process, where nobody sees them. */
	if (range->owner)
		copy_pinned(board, range, bus, (void *)data, length, true);
	else
		memcpy(range->cpu + (bus - range->bus), data, length);
	/* Another process may be polling it, and writes land in order. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	return true;
}

bool board_copy_bus(void *from, u64 source, void *to, u64 destination,
		    u32 length)
{
	const struct bus_range *read = bus_find(&((struct board *)from)->bus,
						source, length);
	const struct bus_range *written = bus_find(&((struct board *)to)->bus,
						   destination, length);

	if (!read || !written || (read->owner && written->owner) || from == to)
		return false;
	if (read->owner)
		return board_read_bus(
			from, source,
			written->cpu + (destination - written->bus), length);
	return board_write_bus(to, destination,
			       read->cpu + (source - read->bus), length);
}
