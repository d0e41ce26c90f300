// SPDX-License-Identifier: MIT
/* A processor's stores and loads through an outbound window. */
#include "sim/model/internal.h"

/* NULL unless the window is open and holds it all. */
static const struct model_outbound_window *window_for(
	const struct model_node *node, u32 number, u32 offset, u32 length)
{
	const struct model_outbound_window *window;

	if (number >= MODEL_OUTBOUND_WINDOWS)
		return NULL;
	window = &node->mport->outbound_windows[number];
	if (offset >= window->size || length > window->size - offset)
		return NULL;
	return window;
}

/* The mport that has all of it in one window, or NULL. */
static struct model_node *owner(const struct model_way *way, u64 address,
				u32 length, u64 *bus)
{
	struct model_node *target = way->entry ? way->entry->node : NULL;

	if (!target || !target->mport || !target->mport->started ||
	    model_translate(target, address, bus) < max_t(u32, length, 1))
		return NULL;
	return target;
}

/* Where no packet could take time or come to harm, none is made. */
static bool store_outright(struct model_node *node, u16 destid, u64 address,
			   const u8 *data, u32 length)
{
	const struct model_mport *mport = node->mport;
	struct model_node *target;
	struct model_way way;
	u64 bus;

	if (node->model->config.timed || mport->stores.packets ||
	    mport->quirks.linger)
		return false;
	way = model_survey(node, destid);
	target = owner(&way, address, length, &bus);
	if (!target || way.faulty)
		return false;

	model_tally(node, destid, address, length);
	model_serve_write(target, address, data, length, 0);
	return true;
}

static void store(struct model_node *node, u16 destid, u64 address,
		  const u8 *data, u32 length)
{
	struct model_flight flight = { .cargo = CARGO_WRITE, .destid = destid };
	struct model_mover *stores = &node->mport->stores;
	const u64 now = model_link_time(node->model);
	u32 done, some;

	for (done = 0; done < length; done += some) {
		struct model_packet *packet;

		some = model_cut(address + done, length - done);
		flight.length = model_payload(address + done, some);
		packet = model_mover_pack(stores, &flight, now);
		if (!packet)
			continue;
		packet->address = address + done;
		packet->length = some;
		memcpy(packet->data, data + done, some);
		model_mover_send(stores, packet, now);
		if (!done)
			model_linger(node, &packet->flight);
		model_mover_run(stores, 0);
	}
}

void model_store(struct model_node *node, u32 number, u32 offset,
		 const void *data, u32 length)
{
	const struct model_outbound_window *window;
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	window = window_for(node, number, offset, length);
	if (window && length) {
		const u64 address = window->address + offset;

		node->counters.stored_bytes += length;
		if (!store_outright(node, window->destid, address, data,
				    length))
			store(node, window->destid, address, data, length);
	}
	env_unlock(&node->model->lock, flags);
}

static bool fetch_packet(struct model_node *node, u16 destid, u64 address,
			 u8 *data, u32 length)
{
	struct model_packet packet = {
		.flight = { .cargo = CARGO_READ, .destid = destid },
		.address = address,
		.length = length,
		.outcome = OUTCOME_SILENCE,
	};
	struct model_flight *flight = &packet.flight;

	model_launch(node, flight, model_link_time(node->model));
	if (flight->target)
		packet.outcome = model_serve_read(flight->entry, address,
						  packet.data, length);
	if (packet.outcome)
		model_not_taken(node, &packet);
	if (packet.outcome != OUTCOME_SILENCE &&
	    model_reply(node, flight, packet.outcome, flight->arrival) ==
		    MODEL_NEVER)
		packet.outcome = OUTCOME_SILENCE;

	if (packet.outcome)
		model_sender_learns(node, flight, packet.outcome);
	else
		memcpy(data, packet.data, length);
	return !packet.outcome;
}

/* A load cannot wait here, so the stores ahead of it land early. */
static void push_stores(struct model_mover *stores)
{
	const u64 now = model_link_time(stores->node->model);
	struct model_packet *packet;

	list_for_each_entry(packet, &stores->outward, link)
		packet->flight.arrival = 0;
	model_mover_run(stores, now);
}

void model_fetch(struct model_node *node, u32 number, u32 offset, void *data,
		 u32 length)
{
	const struct model_outbound_window *window;
	unsigned long flags;
	u32 done, some;

	env_lock(&node->model->lock, flags);
	window = window_for(node, number, offset, length);
	push_stores(&node->mport->stores);
	for (done = 0; done < length; done += some) {
		u8 *at = (u8 *)data + done;

		some = model_cut(offset + done, length - done);
		if (!window ||
		    !fetch_packet(node, window->destid,
				  window->address + offset + done, at, some))
			memset(at, 0xff, some);
	}
	env_unlock(&node->model->lock, flags);
}

static int peek(struct model_node *node, u16 destid, u64 address, void *data,
		u32 length)
{
	const struct model_way way = model_survey(node, destid);
	const struct model_node *target;
	u64 bus;

	if (node->mport->stores.packets)
		return -EAGAIN;
	target = owner(&way, address, length, &bus);
	if (target && node->model->ops->read_bus(target->mport->handle, bus,
						 data, length))
		return 0;

	if (way.entry && way.entry->node->device &&
	    model_ram_read(way.entry->node->device, address, data, length))
		return 0;
	return -ENXIO;
}

int model_peek(struct model_node *node, u32 number, u32 offset, void *data,
	       u32 length)
{
	const struct model_outbound_window *window;
	unsigned long flags;
	int error = -ENXIO;

	env_lock(&node->model->lock, flags);
	window = window_for(node, number, offset, length);
	if (window)
		error = peek(node, window->destid, window->address + offset,
			     data, length);
	env_unlock(&node->model->lock, flags);
	return error;
}

static bool is_clear(struct model_node *node, const struct model_way *way)
{
	struct model_mport *mport = node->mport;

	if (node->model->config.timed || way->faulty)
		return false;
	mport->stores_watched = mport->stores.packets;
	return !mport->stores.packets;
}

bool model_resolve(struct model_node *node, u32 number, u32 offset, u32 length,
		   void **mport, u64 *bus, bool *clear)
{
	const struct model_outbound_window *window;
	const struct model_node *target = NULL;
	struct model_way way = {};
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	window = window_for(node, number, offset, length);
	if (window) {
		way = model_survey(node, window->destid);
		target = owner(&way, window->address + offset, length, bus);
	}
	*mport = target ? target->mport->handle : NULL;
	*clear = target && is_clear(node, &way);
	env_unlock(&node->model->lock, flags);
	return target;
}
