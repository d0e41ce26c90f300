// SPDX-License-Identifier: MIT
/* Following a packet through the live tables, with none sent. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/fabric/trace.h"

/* A device, or a DSP of the layout that the scan did not reach. */
struct spot {
	struct device *device;
	s32 node;
};

/* A packet that is about to enter a spot. */
struct arrival {
	struct spot spot;
	u32 in;
	u32 depth;
};

struct trace {
	struct riovc_fabric *fabric;
	void (*visit)(const struct riovc_hop *hop, void *user);
	void *user;
	const struct layout_multicast *multicast; /* or NULL */
	struct arrival *pending; /* a stack */
	u8 *visits; /* by spot */
	struct arrival receiver; /* its depth is 0 while there is none */
	u32 pending_count;
	u32 id;
	u32 flags;
	bool wide;
	bool replicated;
};

enum {
	UNVISITED,
	VISITED,
	RECEIVED
};

const char *riovc_verdict_name(enum riovc_verdict verdict)
{
	static const char *const names[] = {
		[RIOVC_HOP_SENT] = "sent",
		[RIOVC_HOP_FORWARDED] = "forwarded",
		[RIOVC_HOP_DELIVERED] = "delivered",
		[RIOVC_HOP_DROPPED] = "dropped",
		[RIOVC_HOP_LOOPED] = "looped",
		[RIOVC_HOP_UNKNOWN] = "unknown",
	};

	return (unsigned int)verdict < ARRAY_SIZE(names) ? names[verdict] :
							   NULL;
}

void step_explain(struct step *step, const char *reg, u32 offset, u32 value,
		  const char *format, ...)
{
	va_list arguments;

	snprintf(step->reg, sizeof(step->reg), "%s", reg ?: "");
	step->hop.offset = offset;
	step->hop.value = value;
	va_start(arguments, format);
	vsnprintf(step->why, sizeof(step->why), format, arguments);
	va_end(arguments);
}

static u32 spot_count(const struct riovc_fabric *fabric)
{
	return fabric->device_count +
	       (fabric->layout ? fabric->layout->node_count : 0);
}

static u8 *visits_of(const struct trace *trace, struct spot spot)
{
	return &trace->visits[spot.device ?
				      spot.device->index :
				      trace->fabric->device_count + spot.node];
}

static struct spot spot_of(struct device *device)
{
	return (struct spot){ device, device->info.node };
}

static s32 id_of(const struct trace *trace, struct spot spot)
{
	return spot.device ? spot.device->info.id :
			     (s32)trace->fabric->layout->nodes[spot.node].id;
}

static struct step step_at(const struct trace *trace, const struct arrival *at)
{
	const struct spot *spot = &at->spot;

	return (struct step){ .hop = {
				      .device =
					      spot->device ?
						      spot->device->info.name :
						      trace->fabric->layout
							      ->nodes[spot->node]
							      .name,
				      .in = at->depth ? (s32)at->in : NO_PORT,
				      .out = NO_PORT,
				      .depth = at->depth,
				      .verdict = RIOVC_HOP_DROPPED,
				      .flags = trace->flags,
			      } };
}

static void emit(struct trace *trace, struct step *step,
		 enum riovc_verdict verdict)
{
	step->hop.verdict = verdict;
	step->hop.reg = *step->reg ? step->reg : NULL;
	step->hop.why = step->why;
	if (trace->fabric->error)
		return;
	trace->fabric->faults += verdict >= RIOVC_HOP_DROPPED;
	if (trace->visit)
		trace->visit(&step->hop, trace->user);
}

/* @enable is the bit of the direction in which the packet crosses the port. */
static bool port_blocks(const struct device *device, u32 number, u32 enable,
			struct step *step)
{
	const u32 in_control = REG_PORT_CONTROL_DISABLE |
			       REG_PORT_CONTROL_LOCKOUT;
	const struct device_port *port;

	if (number >= device->info.port_count) {
		step_explain(step, "PORT_INFO", REG_PORT_INFO,
			     REG_PUT(REG_PORT_INFO_COUNT,
				     device->info.port_count),
			     "it has no port %u", number);
		return true;
	}
	port = &device->ports[number];
	if (port->passes && (!device->serial || port->control & enable))
		return false;
	if (port->passes ||
	    (port->control & in_control && port->info.state != RIOVC_LINK_DOWN))
		step_explain(step, "PnCCSR",
			     device_port_register(device, number,
						  REG_PORT_CONTROL),
			     port->control, "port %u is %s", number,
			     riovc_link_state_name(port->info.state));
	else
		step_explain(step, "PnESCSR",
			     device_port_register(device, number,
						  REG_PORT_STATUS),
			     port->status, "port %u is %s", number,
			     riovc_link_state_name(port->info.state));
	return true;
}

/* Behind a DSP that does not pass our probes, only the layout tells what lies. */
static bool find_across(const struct riovc_fabric *fabric, struct spot spot,
			u32 port, struct arrival *next)
{
	struct device *far = spot.device ?
				     device_across(fabric, spot.device, port) :
				     NULL;
	const struct layout_node *node;
	const struct layout_port *planned;

	if (far) {
		next->spot = spot_of(far);
		next->in = spot.device->ports[port].info.far_port;
		return true;
	}
	node = spot.node < 0 ? NULL : &fabric->layout->nodes[spot.node];
	if (!node || !node->dsp || port >= node->part->ports)
		return false;
	planned = &node->ports[port];
	if (planned->link == LAYOUT_NONE)
		return false;
	next->spot = (struct spot){ fabric->by_node[planned->far_node],
				    (s32)planned->far_node };
	next->in = planned->far_port;
	return next->spot.device ||
	       fabric->layout->nodes[planned->far_node].dsp;
}

static void leave(struct trace *trace, const struct arrival *at,
		  struct step *step, u32 port)
{
	struct arrival next = { .depth = at->depth + 1 };

	step->hop.out = (s32)port;
	emit(trace, step, at->depth ? RIOVC_HOP_FORWARDED : RIOVC_HOP_SENT);
	if (at->spot.device &&
	    port_blocks(at->spot.device, port, REG_PORT_CONTROL_OUTPUT_ENABLE,
			step)) {
		emit(trace, step, RIOVC_HOP_DROPPED);
	} else if (find_across(trace->fabric, at->spot, port, &next)) {
		trace->pending[trace->pending_count++] = next;
	} else {
		step_explain(step, NULL, 0, 0,
			     "the scan finds nothing across port %u", port);
		emit(trace, step, RIOVC_HOP_UNKNOWN);
	}
}

static int planned_exit(const struct trace *trace, struct spot spot)
{
	if (spot.node < 0 || !trace->fabric->tables)
		return -ENOENT;
	return riovc_tables_route(trace->fabric->tables, spot.node, trace->id);
}

static void look_up(struct trace *trace, const struct arrival *at,
		    struct step *step)
{
	struct device *sw = at->spot.device;
	const int planned = planned_exit(trace, at->spot);
	const u8 entry = route_live(trace->fabric, sw, trace->id);
	const int port = route_exit(sw, entry);
	char aside[sizeof("; the plan says port -2147483648")] = "";

	if (planned >= 0 && planned != port)
		snprintf(aside, sizeof(aside), "; the plan says port %d",
			 planned);
	if (port == NO_PORT) {
		step_explain(step, "ROUTE_PORT", REG_ROUTE_PORT, entry,
			     "id %#x has no route%s", trace->id, aside);
		emit(trace, step, RIOVC_HOP_DROPPED);
		return;
	}
	if (route_named(sw, entry) == NO_PORT)
		step_explain(step, "DEFAULT_PORT", REG_ROUTE_DEFAULT, port,
			     "id %#x takes the default port%s", trace->id,
			     aside);
	else
		step_explain(step, "ROUTE_PORT", REG_ROUTE_PORT, entry,
			     "the route for id %#x%s", trace->id, aside);
	leave(trace, at, step, port);
}

static int find_mask(struct trace *trace, struct device *sw)
{
	struct riovc_fabric *fabric = trace->fabric;
	const u32 count = mask_count(fabric, sw);

	for (u32 i = 0; i < count && !fabric->error; i++)
		if (mask_serves(fabric, sw,
				(struct association){ i, trace->id,
						      trace->wide }))
			return (int)i;
	return -ENOENT;
}

static bool plans_copy(const struct trace *trace, struct spot spot, u32 port)
{
	const struct riovc_fabric *fabric = trace->fabric;

	return trace->multicast && spot.node >= 0 && fabric->tables &&
	       riovc_tables_mask_has(
		       fabric->tables, spot.node,
		       trace->multicast - fabric->layout->multicasts, port) > 0;
}

static void replicate(struct trace *trace, const struct arrival *at, u32 mask)
{
	struct device *sw = at->spot.device;
	struct step step;
	bool any = false;

	trace->replicated = true;
	for (u32 i = 0; i < sw->info.port_count; i++) {
		const bool held = i != at->in &&
				  mask_holds(trace->fabric, sw, mask, i);

		if (!held && (i == at->in || !plans_copy(trace, at->spot, i)))
			continue;
		any = true;
		step = step_at(trace, at);
		step_explain(&step, "MASK_PORT", REG_MASK_PORT,
			     REG_PUT(REG_MASK_PORT_MASK, mask) |
				     REG_PUT(REG_MASK_PORT_PORT, i) | held,
			     "multicast mask %u %s port %u", mask,
			     held ? "holds" : "lacks", i);
		if (held)
			leave(trace, at, &step, i);
		else
			emit(trace, &step, RIOVC_HOP_DROPPED);
	}
	if (any)
		return;
	step = step_at(trace, at);
	step_explain(
		&step, "MASK_PORT", REG_MASK_PORT,
		REG_PUT(REG_MASK_PORT_MASK, mask),
		"id %#x is associated with multicast mask %u, which holds no way on",
		trace->id, mask);
	emit(trace, &step, RIOVC_HOP_DROPPED);
}

static void enter_switch(struct trace *trace, const struct arrival *at,
			 struct step *step)
{
	struct device *sw = at->spot.device;
	int mask;

	if (!sw->crossed) {
		step_explain(step, NULL, 0, 0, "%s",
			     sw->info.lock >= 0 ?
				     "another host holds its lock" :
				     "its tables cannot be reached");
		emit(trace, step, RIOVC_HOP_UNKNOWN);
		return;
	}
	mask = find_mask(trace, sw);
	if (mask >= 0)
		replicate(trace, at, mask);
	else
		look_up(trace, at, step);
}

static bool is_member(const struct trace *trace, struct spot spot)
{
	for (u32 i = 0; i < trace->multicast->member_count; i++)
		if ((s32)trace->multicast->members[i].node == spot.node)
			return true;
	return false;
}

static void deliver(struct trace *trace, const struct arrival *at,
		    struct decision *decision)
{
	struct step *step = &decision->taking;
	const size_t length = strlen(step->why);
	bool meant = id_of(trace, at->spot) == (s32)trace->id;

	trace->replicated |= decision->as_multicast;
	if (trace->multicast && !trace->flags)
		meant = is_member(trace, at->spot);
	else if (trace->replicated && !trace->fabric->by_id[trace->id])
		meant = true;
	if (meant) {
		*visits_of(trace, at->spot) = RECEIVED;
		trace->receiver = *at;
	} else {
		snprintf(step->why + length, sizeof(step->why) - length,
			 "; the packet is not meant for it");
		trace->fabric->faults++;
	}
	emit(trace, step, RIOVC_HOP_DELIVERED);
}

static void enter_endpoint(struct trace *trace, const struct arrival *at,
			   const struct step *step)
{
	struct decision decision = { .taking = *step,
				     .forwarding = *step,
				     .wide = trace->wide };

	endpoint_decide(trace->fabric, at->spot.device, at->spot.node, at->in,
			trace->id, &decision);
	if (decision.takes)
		deliver(trace, at, &decision);
	if (decision.forwards)
		leave(trace, at, &decision.forwarding,
		      decision.forwarding.hop.out);
	else if (!decision.takes)
		emit(trace, &decision.taking, decision.taking.hop.verdict);
}

static void enter(struct trace *trace, const struct arrival *at)
{
	const struct device *device = at->spot.device;
	u8 *visits = visits_of(trace, at->spot);
	struct step step = step_at(trace, at);

	if (device &&
	    port_blocks(device, at->in, REG_PORT_CONTROL_INPUT_ENABLE, &step)) {
		emit(trace, &step, RIOVC_HOP_DROPPED);
		return;
	}
	if (*visits != UNVISITED) {
		step_explain(&step, NULL, 0, 0, "id %#x has been here before",
			     trace->id);
		emit(trace, &step, RIOVC_HOP_LOOPED);
		return;
	}
	*visits = VISITED;
	if (device && device_is_switch(device))
		enter_switch(trace, at, &step);
	else
		enter_endpoint(trace, at, &step);
}

static void reverse(struct arrival *first, struct arrival *end)
{
	for (; first + 1 < end; first++) {
		const struct arrival kept = *first;

		*first = *--end;
		*end = kept;
	}
}

static void follow(struct trace *trace, struct spot sender, u32 port, u32 id)
{
	const struct arrival start = { .spot = sender };
	struct step step = step_at(trace, &start);

	trace->id = id;
	trace->receiver.depth = 0;
	memset(trace->visits, UNVISITED, spot_count(trace->fabric));
	step_explain(&step, NULL, 0, 0, "%s id %#x",
		     trace->flags ? "a response to" : "a request to", id);
	leave(trace, &start, &step, port);
	while (trace->pending_count && !trace->fabric->error) {
		const struct arrival at =
			trace->pending[--trace->pending_count];
		const u32 before = trace->pending_count;

		enter(trace, &at);
		/* Branches are taken in the order of their ports. */
		reverse(&trace->pending[before],
			&trace->pending[trace->pending_count]);
	}
}

static void miss_members(struct trace *trace, struct spot sender)
{
	const struct riovc_fabric *fabric = trace->fabric;

	for (u32 i = 0; i < trace->multicast->member_count; i++) {
		const u32 node = trace->multicast->members[i].node;
		const struct arrival at = { .spot = { fabric->by_node[node],
						      (s32)node } };
		struct step step = step_at(trace, &at);

		if (at.spot.node == sender.node ||
		    *visits_of(trace, at.spot) == RECEIVED)
			continue;
		step_explain(&step, NULL, 0, 0,
			     "this member of %s gets no copy",
			     trace->multicast->name);
		emit(trace, &step, RIOVC_HOP_DROPPED);
	}
}

static bool may_send(struct trace *trace, struct device *sender)
{
	const u32 offset = sender->serial + REG_GENERAL_CONTROL;
	const struct arrival start = { .spot = spot_of(sender) };
	struct step step = step_at(trace, &start);
	const u32 control = sender->serial ?
				    device_read(trace->fabric, sender, offset) :
				    REG_GENERAL_CONTROL_MASTER;

	if (sender->info.id < 0)
		step_explain(&step, "BASE_ID", REG_BASE_ID, sender->base_id,
			     "it has no id to send from");
	else if (!trace->wide && trace->id > UINT8_MAX)
		step_explain(&step, NULL, 0, 0,
			     "a Tsi721 sends 8-bit ids only, and not %#x",
			     trace->id);
	else if (!(control & REG_GENERAL_CONTROL_MASTER))
		step_explain(&step, "GCCSR", offset, control,
			     "it may not send requests");
	else
		return true;
	emit(trace, &step, RIOVC_HOP_DROPPED);
	return false;
}

/* A DSP's firmware chooses the port, and is taken to follow the layout. */
static void there_and_back(struct trace *trace, struct device *sender, u32 id)
{
	const struct riovc_layout *layout = trace->fabric->layout;
	int port;

	for (u32 i = 0; layout && i < layout->multicast_count; i++)
		if (layout->multicasts[i].id == id)
			trace->multicast = &layout->multicasts[i];
	trace->id = id;
	trace->wide = riovc_fabric_id_bits(trace->fabric) == 16 &&
		      sender->info.identity != REG_IDENTITY_TSI721;
	if (!may_send(trace, sender))
		return;
	port = planned_exit(trace, spot_of(sender));
	follow(trace, spot_of(sender), port < 0 ? sender->entry : (u32)port,
	       id);
	if (trace->multicast) {
		miss_members(trace, spot_of(sender));
	} else if (trace->receiver.depth && !trace->replicated) {
		trace->flags = RIOVC_HOP_RESPONSE;
		follow(trace, trace->receiver.spot, trace->receiver.in,
		       sender->info.id);
	}
}

/* Each spot is entered once, so each of its ports is left once at most. */
static int make_room(struct trace *trace)
{
	const struct riovc_fabric *fabric = trace->fabric;
	size_t ports = spot_count(fabric) + 1;

	for (u32 i = 0; i < fabric->device_count; i++)
		ports += fabric->devices[i]->info.port_count;
	trace->pending = calloc(ports, sizeof(*trace->pending));
	trace->visits = malloc(spot_count(fabric) + 1);
	return trace->pending && trace->visits ? 0 : fail_memory();
}

int riovc_fabric_trace(struct riovc_fabric *fabric, const char *device,
		       unsigned int id,
		       void (*visit)(const struct riovc_hop *hop, void *user),
		       void *user)
{
	struct trace trace = { .fabric = fabric, .visit = visit, .user = user };
	struct device *sender = session_begin_at(fabric, device);

	if (sender && device_is_switch(sender))
		fabric->error = fail(-ENOENT,
				     "%s is a switch, and only endpoints send",
				     sender->info.name);
	else if (sender && id > all_ones(riovc_fabric_id_bits(fabric)))
		fabric->error = fail(-EINVAL, "ids have %u bits, and %#x more",
				     riovc_fabric_id_bits(fabric), id);
	if (fabric->layout)
		plan_workable_tables(fabric);
	fabric->error = fabric->error ?: make_room(&trace);
	if (sender && !fabric->error)
		there_and_back(&trace, sender, id);
	free(trace.pending);
	free(trace.visits);
	return session_end(fabric);
}
