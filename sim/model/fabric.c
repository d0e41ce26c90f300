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
#define EARLY_CRC_AFTER 80

#define LONG_SYMBOL_MBAUD 5000
#define BYTE_TIME_SHIFT 16

#define LINGER_MAX_NS 50000U

void model_link_init(struct model_link *link, u32 lanes, u32 mbaud)
{
	/* A byte is 10 baud, and 4 characters in 5000 compensate the clock. */
	const u64 byte_time = (10ULL * 1000 * 5000) << BYTE_TIME_SHIFT;

	link->lanes = lanes;
	link->mbaud = mbaud;
	link->byte_time = div_u64(byte_time, lanes * mbaud * (5000 - 4));
	link->symbol_bytes = mbaud >= LONG_SYMBOL_MBAUD ? 8 : 4;
	link->up = true;
}

bool model_port_ok(const struct model_port *port)
{
	return port->link && port->link->up &&
	       !((port->control | port->peer->control) &
		 REG_PORT_CONTROL_DISABLE);
}

/* Both ends of a link notice when it fails. */
void model_port_disturb(struct model_port *port)
{
	const u32 seen = REG_PORT_STATUS_OUTPUT_ERROR_SEEN |
			 REG_PORT_STATUS_INPUT_ERROR_SEEN;

	if (!model_port_ok(port))
		return;
	port->sticky |= seen;
	port->peer->sticky |= seen;
}

static bool passes_maintenance(const struct model_port *port)
{
	return port && model_port_ok(port) &&
	       !((port->control | port->peer->control) &
		 REG_PORT_CONTROL_LOCKOUT);
}

static bool passes_data(const struct model_port *port)
{
	return passes_maintenance(port) &&
	       port->control & REG_PORT_CONTROL_OUTPUT_ENABLE &&
	       port->peer->control & REG_PORT_CONTROL_INPUT_ENABLE;
}

/* The port by which a switch sends @id on, or NULL. */
static struct model_port *route(const struct model_node *node, u16 id)
{
	u32 port = node->routes[id];

	if (port == REG_ROUTE_UNSET ||
	    (port == REG_ROUTE_IDT_USE_DEFAULT &&
	     (node->part->identity & REG_IDENTITY_VENDOR) ==
		     REG_IDENTITY_VENDOR_IDT))
		port = node->registers.default_route;
	return port < node->part->ports ? &node->ports[port] : NULL;
}

/* With its CRCs, its padding and the symbol that starts it. */
static u32 packet_bytes(const struct model_link *link, u32 size)
{
	return ALIGN(size + (size > EARLY_CRC_AFTER ? 4 : 2), 4) +
	       link->symbol_bytes;
}

static u32 wide_ids(const struct model_node *sender)
{
	return sender->id_bits == 16 ? 2 : 0;
}

static u32 segments(const struct model_flight *flight)
{
	return flight->length ? DIV_ROUND_UP(flight->length, PACKET_MAX) : 1;
}

static u64 duration(const struct model_link *link, u32 bytes)
{
	return ((u64)bytes * link->byte_time + BIT(BYTE_TIME_SHIFT - 1)) >>
	       BYTE_TIME_SHIFT;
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
	const u32 full = packet_bytes(link, header + PACKET_MAX);
	const u32 last = packet_bytes(link, header + flight->length -
						    leading * PACKET_MAX);
	u64 start = port->busy_until;

	/* With no packet just ahead, there is no delimiter to share. */
	if (ready > start)
		start = ready + duration(link, link->symbol_bytes);
	port->busy_until = start + duration(link, (leading * full + last) *
							  flight->copies);
	flight->arrival = max_t(u64, port->busy_until,
				flight->arrival + duration(link, last));
	return start + duration(link, leading ? full : last);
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
	u32 hops;

	flight->target = NULL;
	flight->departure = ready;
	flight->arrival = ready;
	flight->copies = 1;
	if (!is_master(sender))
		return;

	for (hops = 0; hops < HOPS_MAX && passes_data(port); hops++) {
		struct model_node *next = port->peer->node;

		if (timed)
			ready = occupy(port, sender, flight, ready);
		if (!hops)
			flight->departure = ready;
		strike(port, flight);
		if (!flight->copies)
			return;
		if (!next->routes) {
			flight->target = next;
			flight->entry = port->peer;
			return;
		}
		port = route(next, flight->destid);
	}
}

/*
 * Do @count responses that leave by @port find their way to @sender? With none
 * to count it is maintenance. Responses are small and take any gap on a link,
 * so they cost time only on a busy one.
 */
static bool returns(struct model_port *port, const struct model_node *sender,
		    u32 count)
{
	const bool timed = sender->model->config.timed;
	const u32 size = RESPONSE_HEADER + wide_ids(sender);
	u32 hops;

	for (hops = 0; hops < HOPS_MAX; hops++) {
		if (count ? !passes_data(port) : !passes_maintenance(port))
			break;
		if (timed)
			port->busy_until += duration(
				port->link,
				count * packet_bytes(port->link, size));
		if (!port->peer->node->routes)
			return port->peer->node == sender;
		port = route(port->peer->node, model_own_id(sender));
	}
	return false;
}

/* Does the sender hear that its flight arrived? */
bool model_respond(struct model_node *sender, const struct model_flight *flight)
{
	return returns(flight->entry, sender, segments(flight));
}

/*
 * When the response to one packet, which leaves by @port at @ready, is back at
 * @sender; or MODEL_NEVER. One that has a @payload queues as any packet does.
 */
u64 model_reply(const struct model_node *sender, struct model_port *port,
		u32 payload, u64 ready)
{
	const u32 size = RESPONSE_HEADER + wide_ids(sender) + payload;
	const bool timed = sender->model->config.timed;
	u32 hops;

	for (hops = 0; hops < HOPS_MAX && passes_data(port); hops++) {
		const struct model_link *link = port->link;

		if (timed) {
			const u64 cost = duration(link,
						  packet_bytes(link, size));

			if (ready > port->busy_until)
				ready += duration(link, link->symbol_bytes);
			else if (payload)
				ready = port->busy_until;
			ready += cost;
			port->busy_until = payload ? ready :
						     port->busy_until + cost;
		}
		if (!port->peer->node->routes)
			return port->peer->node == sender ? ready : MODEL_NEVER;
		port = route(port->peer->node, model_own_id(sender));
	}
	return MODEL_NEVER;
}

static struct model_way walk(struct model_node *sender, u16 destid, u32 packets)
{
	struct model_port *port = is_master(sender) ? sender->ports : NULL;
	struct model_way way = {};
	u32 hops;

	for (hops = 0; hops < HOPS_MAX && passes_data(port); hops++) {
		port->counters.packets += packets;
		if (port->link->fault.drop || port->link->fault.dup)
			way.faulty = true;
		if (!port->peer->node->routes) {
			way.entry = port->peer;
			break;
		}
		port = route(port->peer->node, destid);
	}
	return way;
}

struct model_way model_survey(struct model_node *sender, u16 destid)
{
	return walk(sender, destid, 0);
}

/* Count the packets of data that was moved without any. */
void model_tally(struct model_node *sender, u16 destid, u64 address, u32 length)
{
	walk(sender, destid,
	     DIV_ROUND_UP((u32)address % PACKET_MAX + length, PACKET_MAX));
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

/* The port by which maintenance enters its target, or NULL. */
struct model_port *model_reach(struct model_node *sender, u16 destid, u8 hops)
{
	struct model_port *port = sender->ports;

	while (passes_maintenance(port)) {
		const struct model_node *next = port->peer->node;

		if (!next->routes || !hops--)
			return port->peer;
		port = route(next, destid);
	}
	return NULL;
}

bool model_answer(struct model_node *sender, struct model_port *entry)
{
	return returns(entry, sender, 0);
}
