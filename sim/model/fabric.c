// SPDX-License-Identifier: MIT
/*
 * Across the fabric: where a packet goes, what befalls it, and how long it
 * takes. A message crosses in one step, as a train of packets that each switch
 * passes on one by one.
 */
#include "sim/model/internal.h"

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
	u32 port = model_route_entry(node, id);

	if (port == REG_ROUTE_UNSET ||
	    (port == REG_ROUTE_IDT_USE_DEFAULT &&
	     model_vendor(node) == REG_IDENTITY_VENDOR_IDT))
		port = node->registers.default_route;
	return port < node->part->ports ? &node->ports[port] : NULL;
}

static bool switch_multicasts(const struct model_node *node, u16 id, bool wide)
{
	return unlikely(node->multicast.association_count) &&
	       model_mask_for(node, id, wide);
}

/* Of anything but maintenance that has come in by @entry. */
static inline struct model_decision decide(const struct model_port *entry,
					   u16 id, bool wide)
{
	const struct model_node *node = entry->node;
	struct model_decision decision = {};

	if (node->forwarding)
		return model_dsp_decide(node, id, wide);
	if (!node->routes)
		decision.taken = likely(id == model_own_id(node)) ||
				 model_takes_id(entry, id);
	else if (switch_multicasts(node, id, wide))
		decision.multicast = true;
	else
		decision.exit = model_route(node, id);
	return decision;
}

/* The next port of a packet that left by @port and is not copied, or NULL. */
static struct model_port *onward(const struct model_port *port, u16 id,
				 bool wide)
{
	const struct model_decision decision = decide(port->peer, id, wide);

	return decision.multicast ? NULL : decision.exit;
}

/* Whether a packet may leave by @port, or has been round a loop. */
static bool spend_crossing(struct model_port *port, u32 *crossings)
{
	if (likely(*crossings)) {
		--*crossings;
		return true;
	}
	port->counters.dropped++;
	return false;
}

static u32 wide_ids(const struct model_node *sender,
		    const struct model_flight *flight)
{
	return model_flies_wide(sender, flight) ? 2 : 0;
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
	const u32 header = wide_ids(sender, flight) + headers[flight->cargo];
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

static bool is_posted(const struct model_flight *flight)
{
	return flight->cargo == CARGO_WRITE &&
	       !container_of(flight, const struct model_packet, flight)->awaited;
}

/* The flight itself goes no further than @entry. */
static void come_in(struct model_node *sender, struct model_flight *flight,
		    struct model_port *entry, struct model_decision decision)
{
	flight->entry = entry;
	if (unlikely(decision.multicast)) {
		if (!is_posted(flight)) {
			model_violate(sender, MODEL_MULTICAST_RESPONSE,
				      flight->destid);
			return;
		}
		flight->forks = true;
	}
	if (likely(decision.taken) ||
	    (!entry->node->routes && model_admit(sender, flight, entry)))
		flight->target = entry->node;
}

static void fly(struct model_node *sender, struct model_flight *flight,
		struct model_port *port, u32 *crossings)
{
	const bool wide = model_flies_wide(sender, flight);
	const bool timed = sender->model->config.timed;
	const u32 packets = segments(flight);
	u64 ready = flight->arrival;

	while (spend_crossing(port, crossings)) {
		struct model_decision decision;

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
		if (port->node == sender)
			flight->departure = ready;
		strike(port, flight);
		if (!flight->copies)
			return;

		decision = decide(port->peer, flight->destid, wide);
		if (!decision.exit || decision.multicast) {
			come_in(sender, flight, port->peer, decision);
			return;
		}
		port = decision.exit;
	}
}

/*
 * Send off a flight that has its cargo, destid and length. It then has a target
 * and copies; or no copies, as it was lost; or copies and no target, as it met
 * a dead end. A posted write may also fork, with a target or without.
 */
void model_launch(struct model_node *sender, struct model_flight *flight,
		  u64 ready)
{
	const bool wide = model_flies_wide(sender, flight);
	u32 crossings = model_crossings_max(sender->model);

	flight->source = sender->forwarding ? model_dsp_id(sender, wide) :
					      model_own_id(sender);
	flight->target = NULL;
	flight->forks = false;
	flight->departure = ready;
	flight->arrival = ready;
	flight->copies = 1;
	if (is_master(sender))
		fly(sender, flight, &sender->ports[flight->port], &crossings);
}

/* Whether the node at which @flight forks sends a copy by its @port. */
bool model_forks_by(const struct model_node *sender,
		    const struct model_flight *flight,
		    const struct model_port *port)
{
	const bool wide = model_flies_wide(sender, flight);
	const struct model_node *node = port->node;

	if (node->forwarding)
		return port == decide(port, flight->destid, wide).exit;
	return port != flight->entry &&
	       model_mask_has(model_mask_for(node, flight->destid, wide),
			      port - node->ports);
}

/* Send that copy on. All the copies of one packet share *@crossings. */
void model_branch(struct model_node *sender, struct model_flight *flight,
		  struct model_port *port, u32 *crossings)
{
	flight->target = NULL;
	flight->forks = false;
	fly(sender, flight, port, crossings);
}

/* A response goes no further than @entry. Has it reached whoever asked? */
static bool comes_home(struct model_port *entry,
		       const struct model_node *sender,
		       const struct model_flight *flight,
		       enum model_outcome outcome)
{
	if (likely(entry->node == sender))
		return !sender->forwarding ||
		       model_dsp_takes_response(
			       sender, flight->source,
			       model_flies_wide(sender, flight), true);
	if (!entry->node->routes)
		go_astray(entry, sender, flight, outcome);
	return false;
}

/*
 * Does the sender of a message hear what became of it? Responses are small and
 * take any gap on a link, so they cost time only on a busy one.
 */
bool model_respond(const struct model_node *sender,
		   const struct model_flight *flight,
		   enum model_outcome outcome)
{
	const bool wide = model_flies_wide(sender, flight);
	const bool timed = sender->model->config.timed;
	const u32 size = RESPONSE_HEADER + wide_ids(sender, flight);
	u32 crossings = model_crossings_max(sender->model);
	struct model_port *port, *next;
	const u32 count = segments(flight);

	for (port = flight->entry; spend_crossing(port, &crossings);
	     port = next) {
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
		next = onward(port, flight->source, wide);
		if (!next)
			return comes_home(port->peer, sender, flight, outcome);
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
	const u32 size = RESPONSE_HEADER + wide_ids(sender, flight);
	const bool wide = model_flies_wide(sender, flight);
	const bool timed = sender->model->config.timed;
	u32 crossings = model_crossings_max(sender->model);
	struct model_port *port, *next;
	u32 payload = 0;

	if (flight->cargo == CARGO_READ && !outcome)
		payload = model_payload(packet->address, packet->length);
	for (port = flight->entry; spend_crossing(port, &crossings);
	     port = next) {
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
			ready = occupy_back(port, size, payload, ready);
		next = onward(port, flight->source, wide);
		if (!next)
			return comes_home(port->peer, sender, flight, outcome) ?
				       ready :
				       MODEL_NEVER;
	}
	return MODEL_NEVER;
}

/* Where data would go, with no packet sent. A multicast has no one way. */
struct model_way model_survey(struct model_node *sender, u16 destid)
{
	struct model_port *port = is_master(sender) ? sender->ports : NULL;
	u32 crossings = model_crossings_max(sender->model);
	struct model_way way = {};

	while (port && crossings--) {
		struct model_decision decision;

		if (unlikely(!port->clear) && !model_port_passes(port, false))
			break;
		if (!port->clear || port->link->fault.drop ||
		    port->link->fault.dup)
			way.faulty = true;
		decision = decide(port->peer, destid, model_is_wide(sender));
		if (decision.multicast)
			break;
		if (decision.taken)
			way.entry = port->peer;
		port = decision.exit;
	}
	return way;
}

/* Whether responses that leave by @port would reach @sender unharmed. */
bool model_clear_back(const struct model_node *sender, struct model_port *port)
{
	u32 crossings = model_crossings_max(sender->model);

	while (port && port->clear && crossings--) {
		if (port->peer->node == sender)
			return true;
		port = onward(port, model_own_id(sender),
			      model_is_wide(sender));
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
	struct model_port *port;

	for (port = sender->ports; port;
	     port = onward(port, destid, model_is_wide(sender))) {
		port->counters.packets += packets;
		model_port_carry(port, packets);
	}
	return packets;
}

/* Likewise, of their responses. */
void model_tally_back(const struct model_node *sender, struct model_port *port,
		      u32 responses)
{
	for (; port;
	     port = onward(port, model_own_id(sender), model_is_wide(sender)))
		model_port_carry(port, responses);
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

static struct model_decision decide_maintenance(const struct model_node *node,
						struct model_header *header)
{
	struct model_decision decision = {};

	if (node->forwarding)
		return model_dsp_decide_maintenance(node, header->destid,
						    header->wide);
	if (!node->routes || !header->hops--)
		decision.taken = true;
	else if (switch_multicasts(node, header->destid, header->wide))
		decision.multicast = true;
	else
		decision.exit = model_route(node, header->destid);
	return decision;
}

/*
 * Send a maintenance packet out by @port, in no time. Returns the port by which
 * it enters the device that takes it, or NULL.
 */
struct model_port *model_travel(struct model_port *port,
				struct model_header header)
{
	struct model_node *sender = port ? port->node : NULL;
	u32 crossings = port ? model_crossings_max(sender->model) : 0;

	while (port && spend_crossing(port, &crossings)) {
		struct model_decision decision;

		if (port->clear)
			model_port_carry(port, 1);
		else if (model_cross(port, &header) == MODEL_NEVER)
			break;
		decision = decide_maintenance(port->peer->node, &header);
		if (decision.taken)
			return port->peer;
		if (decision.multicast &&
		    header.ttype <= TTYPE_MAINTENANCE_WRITE)
			model_violate(sender, MODEL_MULTICAST_RESPONSE,
				      header.destid);
		port = decision.exit;
	}
	return NULL;
}
