// SPDX-License-Identifier: MIT
/*
 * Links and switches: where a packet goes, what befalls it, and how long it
 * takes. A message crosses in one step, as a train of packets that each switch
 * passes on one by one.
 */
#include "sim/model/internal.h"

/* A route that is longer has a loop. */
#define HOPS_MAX 256

/* With 8-bit ids; 16-bit ids add 2 bytes. */
static const u8 headers[] = {
	[CARGO_MESSAGE] = 6,
	[CARGO_DOORBELL] = 8,
	[CARGO_WRITE] = 10,
	[CARGO_READ] = 10,
};

#define RESPONSE_HEADER 6

#define LINGER_MAX_NS 50000U

/* The port by which a switch sends @id on, or NULL. */
struct model_port *model_route(const struct model_node *node, u16 id)
{
	u32 port = node->routes[id];

	if (port == REG_ROUTE_UNSET ||
	    (port == REG_ROUTE_IDT_USE_DEFAULT &&
	     model_vendor(node) == REG_IDENTITY_VENDOR_IDT))
		port = node->registers.default_route;
	return port < node->part->ports ? &node->ports[port] : NULL;
}

static u32 wide_ids(const struct model_node *sender)
{
	return sender->id_bits == 16 ? 2 : 0;
}

static u32 segments(const struct model_flight *flight)
{
	return flight->length ? DIV_ROUND_UP(flight->length, PACKET_MAX) : 1;
}

/*
 * Take the link's time for a flight whose first packet is at @port by @ready.
 * Returns when that packet is across.
 */
static u64 occupy(struct model_port *port, const struct model_node *sender,
		  struct model_flight *flight, u64 ready)
{
	const struct model_link *link = port->link;
	const u32 header = wide_ids(sender) + headers[flight->cargo];
	const u32 leading = segments(flight) - 1;
	const u32 full = model_packet_bytes(link, header + PACKET_MAX);
	const u32 last = model_packet_bytes(link, header + flight->length -
							  leading * PACKET_MAX);
	u64 start = port->busy_until;

	/* With no packet just ahead, there is no delimiter to share. */
	if (ready > start)
		start = ready + model_duration(link, link->symbol_bytes);
	port->busy_until =
		start +
		model_duration(link, (leading * full + last) * flight->copies);
	flight->arrival = max_t(u64, port->busy_until,
				flight->arrival + model_duration(link, last));
	return start + model_duration(link, leading ? full : last);
}

static void strike(struct model_port *port, struct model_flight *flight)
{
	struct model_link *link = port->link;

	if (flight->cargo == CARGO_MESSAGE) {
		port->counters.messages++;
		port->counters.bytes += flight->length;
	} else if (flight->cargo == CARGO_DOORBELL) {
		port->counters.doorbells++;
	} else {
		port->counters.packets++;
	}

	if (model_chance(&link->random, link->fault.drop) ||
	    (flight->cargo == CARGO_DOORBELL &&
	     model_chance(&link->random, link->fault.drop_doorbells))) {
		port->counters.dropped++;
		flight->copies--;
	} else if (model_chance(&link->random, link->fault.dup)) {
		port->counters.duplicated++;
		flight->copies++;
	}
}

static bool is_master(const struct model_node *node)
{
	return node->registers.general_control & REG_GENERAL_CONTROL_MASTER;
}

/* These three are out of line, to keep headers off the data path's stack. */
static noinline u64 cross_out(struct model_port *port,
			      const struct model_node *sender,
			      const struct model_flight *flight)
{
	const struct model_header header = model_request_header(sender, flight);

	return model_cross(port, &header);
}

static noinline u64 cross_back(struct model_port *port,
			       const struct model_node *sender,
			       const struct model_flight *flight,
			       enum model_outcome outcome)
{
	const struct model_header header = model_response_header(sender, flight,
								 outcome);

	return model_cross(port, &header);
}

static noinline void go_astray(struct model_port *entry,
			       const struct model_node *sender,
			       const struct model_flight *flight,
			       enum model_outcome outcome)
{
	const struct model_header header = model_response_header(sender, flight,
								 outcome);

	model_stray(entry, &header);
}

/* When @port is done with the failed tries of a packet that came at @ready. */
static u64 after_tries(const struct model_port *port, u64 ready, u64 delay)
{
	if (!delay || !port->node->model->config.timed)
		return ready;
	return max_t(u64, ready, port->busy_until) + delay;
}

/*
 * Send off a flight that has its cargo, destid and length. It then has a target
 * and copies; or no copies, as it was lost; or copies and no target, as it met
 * a dead end.
 */
void model_launch(struct model_node *sender, struct model_flight *flight,
		  u64 ready)
{
	const bool timed = sender->model->config.timed;
	struct model_port *port = &sender->ports[flight->port];
	const u32 packets = segments(flight);
	u32 hops;

	flight->target = NULL;
	flight->departure = ready;
	flight->arrival = ready;
	flight->copies = 1;
	if (!is_master(sender))
		return;

	for (hops = 0; hops < HOPS_MAX && port; hops++) {
		struct model_node *next;

		if (likely(port->clear)) {
			model_port_carry(port, packets);
		} else {
			const u64 delay = cross_out(port, sender, flight);

			if (delay == MODEL_NEVER)
				return;
			ready = after_tries(port, ready, delay);
		}
		if (timed)
			ready = occupy(port, sender, flight, ready);
		if (!hops)
			flight->departure = ready;
		strike(port, flight);
		if (!flight->copies)
			return;

		next = port->peer->node;
		if (!next->routes) {
			flight->entry = port->peer;
			if (likely(flight->destid == model_own_id(next)) ||
			    model_admit(sender, flight, port->peer))
				flight->target = next;
			return;
		}
		port = model_route(next, flight->destid);
	}
}

/*
 * Does the sender of a message hear what became of it? Responses are small and
 * take any gap on a link, so they cost time only on a busy one.
 */
bool model_respond(const struct model_node *sender,
		   const struct model_flight *flight,
		   enum model_outcome outcome)
{
	const bool timed = sender->model->config.timed;
	const u32 size = RESPONSE_HEADER + wide_ids(sender);
	struct model_port *port = flight->entry;
	const u32 count = segments(flight);
	u32 hops;

	for (hops = 0; hops < HOPS_MAX && port; hops++) {
		if (likely(port->clear)) {
			model_port_carry(port, count);
		} else {
			const u64 delay = cross_back(port, sender, flight,
						     outcome);

			if (delay == MODEL_NEVER)
				break;
			port->busy_until = after_tries(port, port->busy_until,
						       delay);
		}
		if (timed)
			port->busy_until += model_duration(
				port->link,
				count * model_packet_bytes(port->link, size));
		if (port->peer->node == sender)
			return true;
		if (!port->peer->node->routes) {
			go_astray(port->peer, sender, flight, outcome);
			break;
		}
		port = model_route(port->peer->node, model_own_id(sender));
	}
	return false;
}

/* Returns when it is across. One that has a @payload queues as any packet does. */
static u64 occupy_back(struct model_port *port, u32 size, u32 payload,
		       u64 ready)
{
	const struct model_link *link = port->link;
	const u64 cost =
		model_duration(link, model_packet_bytes(link, size + payload));

	if (ready > port->busy_until)
		ready += model_duration(link, link->symbol_bytes);
	else if (payload)
		ready = port->busy_until;
	ready += cost;
	port->busy_until = payload ? ready : port->busy_until + cost;
	return ready;
}

/*
 * When the response to one packet, which its target sends at @ready, is back at
 * @sender; or MODEL_NEVER.
 */
u64 model_reply(const struct model_node *sender,
		const struct model_flight *flight, enum model_outcome outcome,
		u64 ready)
{
	const struct model_packet *packet =
		container_of(flight, const struct model_packet, flight);
	const bool timed = sender->model->config.timed;
	struct model_port *port = flight->entry;
	u32 hops, payload = 0;

	if (flight->cargo == CARGO_READ && !outcome)
		payload = model_payload(packet->address, packet->length);
	for (hops = 0; hops < HOPS_MAX && port; hops++) {
		if (likely(port->clear)) {
			model_port_carry(port, 1);
		} else {
			const u64 delay = cross_back(port, sender, flight,
						     outcome);

			if (delay == MODEL_NEVER)
				break;
			ready = after_tries(port, ready, delay);
		}
		if (timed)
			ready = occupy_back(port,
					    RESPONSE_HEADER + wide_ids(sender),
					    payload, ready);
		if (port->peer->node == sender)
			return ready;
		if (!port->peer->node->routes) {
			go_astray(port->peer, sender, flight, outcome);
			break;
		}
		port = model_route(port->peer->node, model_own_id(sender));
	}
	return MODEL_NEVER;
}

/* Where data would go, with no packet sent. */
struct model_way model_survey(struct model_node *sender, u16 destid)
{
	struct model_port *port = is_master(sender) ? sender->ports : NULL;
	struct model_way way = {};
	u32 hops;

	for (hops = 0; hops < HOPS_MAX && port; hops++) {
		if (unlikely(!port->clear) && !model_port_passes(port, false))
			break;
		if (!port->clear || port->link->fault.drop ||
		    port->link->fault.dup)
			way.faulty = true;
		if (!port->peer->node->routes) {
			if (likely(destid == model_own_id(port->peer->node)) ||
			    model_takes_id(port->peer, destid))
				way.entry = port->peer;
			break;
		}
		port = model_route(port->peer->node, destid);
	}
	return way;
}

/* Whether responses that leave by @port would reach @sender unharmed. */
bool model_clear_back(const struct model_node *sender, struct model_port *port)
{
	u32 hops;

	for (hops = 0; hops < HOPS_MAX && port && port->clear; hops++) {
		if (!port->peer->node->routes)
			return port->peer->node == sender;
		port = model_route(port->peer->node, model_own_id(sender));
	}
	return false;
}

/*
 * Count the packets of data that was moved without any, on a way that is known
 * to be clear. Returns how many they were.
 */
u32 model_tally(struct model_node *sender, u16 destid, u64 address, u32 length)
{
	const u32 packets = DIV_ROUND_UP((u32)address % PACKET_MAX + length,
					 PACKET_MAX);
	struct model_port *port = sender->ports;

	for (;; port = model_route(port->peer->node, destid)) {
		port->counters.packets += packets;
		model_port_carry(port, packets);
		if (!port->peer->node->routes)
			return packets;
	}
}

/* Likewise, of their responses. */
void model_tally_back(const struct model_node *sender, struct model_port *port,
		      u32 responses)
{
	model_port_carry(port, responses);
	while (port->peer->node != sender) {
		port = model_route(port->peer->node, model_own_id(sender));
		model_port_carry(port, responses);
	}
}

/* Perhaps make a flight late, so that the sender's other engines pass it. */
void model_linger(struct model_node *sender, struct model_flight *flight)
{
	if (sender->mport &&
	    model_chance(&sender->random, sender->mport->quirks.linger))
		flight->arrival = model_after(
			sender->model, flight->arrival,
			1 + model_random(&sender->random) % LINGER_MAX_NS);
}

/*
 * Send a maintenance packet out by @port, in no time. Returns the port by which
 * it enters the device that takes it, or NULL.
 */
struct model_port *model_travel(struct model_port *port,
				struct model_header header)
{
	while (port) {
		if (port->clear)
			model_port_carry(port, 1);
		else if (model_cross(port, &header) == MODEL_NEVER)
			break;
		if (!port->peer->node->routes || !header.hops--)
			return port->peer;
		port = model_route(port->peer->node, header.destid);
	}
	return NULL;
}
