// SPDX-License-Identifier: MIT
/* From evidence as it is stored to evidence that is easy to ask. */
#include <stdlib.h>

#include <common/parts.h>
#include <common/snapshot.h>
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/doctor/evidence.h"

/* A hop count has eight bits. */
#define DEPTH_MAX 257

bool port_is_read(const struct seen_port *port)
{
	return port && port->sight != SIGHT_WRONG_PART &&
	       riovc_snapshot_has(&port->snapshot, RIOVC_SNAP_STATUS);
}

bool port_has(const struct seen_port *port, enum riovc_snap reg)
{
	return port_is_read(port) && riovc_snapshot_has(&port->snapshot, reg);
}

u32 port_reg(const struct seen_port *port, enum riovc_snap reg)
{
	return port_has(port, reg) ? port->snapshot.regs[reg] : 0;
}

double port_value(const struct seen_port *port, enum riovc_link_value which)
{
	return port_is_read(port) ? riovc_link_value(&port->snapshot, which) :
				    -1;
}

bool port_is_switch(const struct seen_port *port)
{
	if (port->node)
		return port->node->part->kind == PART_SWITCH;
	return port_reg(port, RIOVC_SNAP_FEATURES) & REG_FEATURES_SWITCH;
}

u32 port_id(const struct evidence *evidence, const struct seen_port *port)
{
	const u32 value = port_reg(port, RIOVC_SNAP_BASE_ID);

	if (port->mport)
		return port->mport->id < 0 ? RIOVC_ID_NONE :
					     (u32)port->mport->id;
	if (port_is_switch(port) || !port_has(port, RIOVC_SNAP_BASE_ID))
		return RIOVC_ID_NONE;
	if (evidence->plan && evidence->plan->id_bits == 16)
		return value & REG_BASE_ID_16;
	if ((value & REG_BASE_ID_8) != REG_BASE_ID_8)
		return REG_GET(REG_BASE_ID_8, value);
	/* With no plan to give the size, either field will do. */
	return evidence->plan ? RIOVC_ID_NONE : value & REG_BASE_ID_16;
}

bool port_is_behind(const struct seen_port *port, const struct seen_port *exit)
{
	while (port->via && port->via != exit)
		port = port->via;
	return port->via;
}

bool channel_is_stuck(const struct seen_channel *channel)
{
	return channel->before.state == RIOVC_CGST &&
	       channel->after.state == RIOVC_CGST &&
	       channel->before.tx_frames == channel->after.tx_frames &&
	       channel->before.stored == channel->after.stored;
}

const struct seen_port *evidence_port_of(const struct evidence *evidence,
					 s32 id)
{
	return id >= 0 && id < (s32)RIOVC_ID_NONE ? evidence->by_id[id] : NULL;
}

static bool is_index(s32 index, u32 count)
{
	return index >= 0 && (u32)index < count;
}

static bool is_reference(s32 index, u32 count)
{
	return index == NOWHERE || is_index(index, count);
}

/* Returns what is wrong, or NULL. */
static const char *check_indices(const struct evidence *evidence)
{
	const u32 mports = evidence->mports.count;
	const u32 ports = evidence->ports.count;

	if (mports ? !is_index(evidence->local_index, mports) : ports)
		return "\"local\" is not one of the mports";
	for_each_in(mport, evidence->mports)
		if (!is_reference(mport->port_index, ports))
			return "an mport's \"port\" is not one of the ports";
	for_each_in(port, evidence->ports) {
		const s32 self = port - evidence->ports.items;

		if (!is_reference(port->via_index, self))
			return "a port's \"via\" is not an earlier port";
		if (!is_reference(port->partner_index, ports) ||
		    port->partner_index == self)
			return "a port's \"partner\" is not another of the ports";
	}
	for_each_in(endpoint, evidence->endpoints)
		if (!is_index(endpoint->mport_index, mports))
			return "an endpoint's \"mport\" is not one of the mports";
	for_each_in(channel, evidence->channels)
		if (!is_index(channel->mport_index, mports))
			return "a channel's \"mport\" is not one of the mports";
	for_each_in(event, evidence->events)
		if (!is_index(event->mport_index, mports) ||
		    !is_reference(event->port_index, ports))
			return "an event's \"mport\" or \"port\" is not in its list";
	return NULL;
}

static struct seen_port *port_at(const struct evidence *evidence, s32 index)
{
	return index == NOWHERE ? NULL : &evidence->ports.items[index];
}

static void find_in_plan(const struct plan *plan, struct seen_port *port)
{
	struct plan_error error;
	struct plan_port planned;

	if (!plan || plan_parse_port(plan, port->name, &planned, &error))
		return;
	port->node = planned.node;
	port->link = planned.node->links[planned.number];
}

static void connect_port(const struct evidence *evidence,
			 struct seen_port *port)
{
	const char *slash = strrchr(port->name, '/');

	port->device = must(slash ? strndup(port->name, slash - port->name) :
				    strdup(port->name));
	port->first = evidence->ports.items;
	while (strcmp(port->first->device, port->device) != 0)
		port->first++;
	port->partner = port_at(evidence, port->partner_index);
	port->via = port_at(evidence, port->via_index);
	port->depth = port->via ? port->via->depth + 1 : 0;
	find_in_plan(evidence->plan, port);
}

static struct seen_port *first_of(const struct evidence *evidence,
				  const struct seen_port *port)
{
	return port_at(evidence, port->first - evidence->ports.items);
}

static void add_errors(const struct evidence *evidence, struct seen_port *port,
		       const struct riovc_snapshot *snapshot)
{
	port->status |= snapshot_status(snapshot) & REG_PORT_STATUS_STICKY;
	port->errors |= snapshot_errors(snapshot);
	first_of(evidence, port)->logical_errors |=
		snapshot->regs[RIOVC_SNAP_LOGICAL_DETECT];
}

/* The driver and Linux both wipe registers, so only the history may have them. */
static void connect_events(const struct evidence *evidence)
{
	for (u32 i = evidence->events.count; i--;) {
		struct seen_event *event = &evidence->events.items[i];
		struct seen_port *port = port_at(evidence, event->port_index);

		if (!port)
			continue;
		event->next = port->events;
		port->events = event;
		add_errors(evidence, port, &event->event.snapshot);
		port->errors |= event->event.port_write[REG_PORT_WRITE_DETECT];
		first_of(evidence, port)->logical_errors |=
			event->event.port_write[REG_PORT_WRITE_LOGICAL];
	}
}

static void index_ids(struct evidence *evidence)
{
	evidence->by_id = must(calloc(RIOVC_ID_NONE, sizeof(*evidence->by_id)));
	for_each_in(port, evidence->ports) {
		const u32 id = port->node ? port->node->id :
					    port_id(evidence, port);

		if (id < RIOVC_ID_NONE && !evidence->by_id[id])
			evidence->by_id[id] = port;
	}
}

int evidence_connect(struct evidence *evidence, const char *source)
{
	const char *wrong = check_indices(evidence);
	struct plan_error error;

	if (wrong)
		return complain(STATUS_USAGE, "%s: %s", source, wrong);
	if (evidence->plan_text &&
	    plan_parse("its plan", evidence->plan_text, evidence->plan_size,
		       &evidence->plan, &error))
		return complain(STATUS_USAGE, "%s: %s", source, error.text);

	for (u32 i = 0; i < evidence->ports.count; i++) {
		struct seen_port *port = &evidence->ports.items[i];

		connect_port(evidence, port);
		if (port->depth > DEPTH_MAX)
			return complain(STATUS_USAGE,
					"%s: %s is more than %d ports away",
					source, port->name, DEPTH_MAX);
		if (port_is_read(port))
			add_errors(evidence, port, &port->snapshot);
	}
	for (u32 i = 0; i < evidence->mports.count; i++) {
		struct seen_mport *mport = &evidence->mports.items[i];
		struct seen_port *port = port_at(evidence, mport->port_index);

		mport->port = port;
		if (port)
			port->mport = mport;
	}
	if (evidence->mports.count)
		evidence->local =
			&evidence->mports.items[evidence->local_index];
	connect_events(evidence);
	index_ids(evidence);
	return STATUS_DONE;
}

void evidence_free(struct evidence *evidence)
{
	for_each_in(mport, evidence->mports)
		free(mport->name);
	for_each_in(port, evidence->ports) {
		free(port->name);
		free(port->device);
	}
	for_each_in(channel, evidence->channels)
		free(channel->name);
	free(evidence->mports.items);
	free(evidence->ports.items);
	free(evidence->endpoints.items);
	free(evidence->channels.items);
	free(evidence->events.items);
	free(evidence->denied);
	free(evidence->plan_option);
	free(evidence->plan_text);
	free(evidence->by_id);
	plan_free(evidence->plan);
}
