// SPDX-License-Identifier: MIT
/*
 * Endpoints that the scratch id does not reach: those that answer only to their
 * own id, and those behind a DSP. They are asked by the live routes.
 */
#include "lib/fabric/fabric.h"

/* What answers to @id, if that is an endpoint; for the caller to free or add. */
static struct device *ask(struct riovc_fabric *fabric, struct device *parent,
			  u32 port, u32 id)
{
	struct device *found;

	if (id >= all_ones(fabric->mport_bits) || id == fabric->scratch)
		return NULL;
	found = device_new(fabric, parent, port);
	if (!found)
		return NULL;
	found->by_id = (s32)id;
	if (identify(fabric, found) && !device_is_switch(found))
		return found;
	device_free(found);
	return NULL;
}

static bool keep(struct riovc_fabric *fabric, struct device *found)
{
	if (!device_add(fabric, found))
		return false;
	read_ports(fabric, found);
	return true;
}

static bool is_routed_to(struct riovc_fabric *fabric, struct device *device,
			 u32 port, u32 id)
{
	if (!device_is_switch(device))
		return true;
	return route_exit(device, route_live(fabric, device, id)) == (int)port;
}

/* The planned id, or else the first that the switch sends there. */
static s32 likely_id(struct riovc_fabric *fabric, struct device *device,
		     u32 port)
{
	const struct layout_port *planned = planned_at(fabric, device, port);
	const u32 id = planned ? fabric->layout->nodes[planned->far_node].id :
				 LAYOUT_NONE;
	u8 entries[4];

	if (id != LAYOUT_NONE && is_routed_to(fabric, device, port, id))
		return (s32)id;
	for (u32 i = 0; device_is_switch(device) && i < UINT8_MAX; i++) {
		if (i % 4 == 0)
			routes_read_four(fabric, device, i, entries);
		if (entries[i % 4] == port && !fabric->by_id[i])
			return (s32)i;
	}
	return -1;
}

static bool ask_shy(struct riovc_fabric *fabric, struct device *device,
		    u32 port)
{
	const s32 id = likely_id(fabric, device, port);
	struct device *found = id < 0 || fabric->by_id[id] ?
				       NULL :
				       ask(fabric, device, port, id);

	if (found && id_in_register(fabric, found->base_id) == id)
		return keep(fabric, found);
	if (found)
		device_free(found);
	return false;
}

bool find_shy(struct riovc_fabric *fabric)
{
	struct device *device;
	bool any = false;

	for_each_device(fabric, device)
		for (u32 i = 0; i < device->info.port_count; i++)
			if (device->ports[i].info.flags & RIOVC_PORT_SILENT)
				any |= ask_shy(fabric, device, i);
	return any;
}

static bool is_planned_way(const struct riovc_fabric *fabric,
			   const struct device *dsp, u32 port, u32 id)
{
	return fabric->tables &&
	       riovc_tables_route(fabric->tables, dsp->info.node, id) ==
		       (int)port;
}

/* By a host or by its firmware: a reset leaves a port to maintenance alone. */
static bool is_set_up(struct riovc_fabric *fabric, struct device *device)
{
	const u32 control = device_port_register(device, device->entry,
						 REG_PORT_CONTROL);

	return !device->serial ||
	       device_read(fabric, device, control) & REG_PORT_CONTROL_ENABLES;
}

/*
 * A DSP takes the maintenance that it does not forward, so the answer may be that
 * of one before the next. One that has been set up may also pass it on to one
 * beyond, so an answer under another id counts only from a DSP that is new.
 */
static bool is_the_next(struct riovc_fabric *fabric, struct device *dsp,
			const struct layout_port *planned, struct device *found)
{
	bool set_up;

	if (found->entry != planned->far_port)
		return false;
	set_up = is_set_up(fabric, found);
	for (struct device *on = dsp; on->parent && !device_is_switch(on);
	     on = on->parent)
		if (on->base_id == found->base_id &&
		    is_set_up(fabric, on) == set_up)
			return false;
	if (id_in_register(fabric, found->base_id) == found->by_id &&
	    (set_up || !fabric->mending))
		return true;
	return !set_up && is_planned_way(fabric, dsp, found->info.parent_port,
					 found->by_id);
}

/* Nothing can be steered across it, so a link that is up at both ends is believed. */
static void close_ring(struct riovc_fabric *fabric, struct device *dsp,
		       u32 port, struct device *far, u32 far_port)
{
	if (device_is_switch(far) || far_port >= far->info.port_count ||
	    device_across(fabric, far, far_port))
		return;
	if (fabric->routed && awaits_dsp_repair(fabric, dsp, port))
		revive_around(fabric, dsp, port, far);
	if (dsp->ports[port].passes && far->ports[far_port].passes)
		devices_link(dsp, port, far, far_port);
}

/* Asking by a route that is not there costs a time-out. */
static bool has_routes(struct riovc_fabric *fabric, struct device *dsp, u32 id)
{
	for (struct device *on = dsp->parent; on; on = on->parent)
		if (device_is_switch(on) &&
		    route_exit(on, route_live(fabric, on, id)) == NO_PORT)
			return false;
	return true;
}

/*
 * No answer shows that no DSP on the way takes the id, and so that the blind
 * writes of a repair cannot strike the wrong one.
 */
static struct device *ask_or_repair(struct riovc_fabric *fabric,
				    struct device *dsp, u32 port, u32 id)
{
	struct device *found = ask(fabric, dsp, port, id);

	if (found)
		return found;
	read_port(fabric, dsp, port);
	if (!fabric->routed || !awaits_dsp_repair(fabric, dsp, port) ||
	    !is_planned_way(fabric, dsp, port, id))
		return NULL;
	revive_across(fabric, dsp, port, (s32)id);
	read_port(fabric, dsp, port);
	return dsp->ports[port].passes ? ask(fabric, dsp, port, id) : NULL;
}

static bool ask_forwarded(struct riovc_fabric *fabric, struct device *dsp,
			  u32 port)
{
	const struct layout_port *planned = planned_at(fabric, dsp, port);
	struct device *found;
	u32 id;

	if (!planned || device_across(fabric, dsp, port) ||
	    !(dsp->ports[port].passes ||
	      (fabric->routed && awaits_dsp_repair(fabric, dsp, port))))
		return false;
	found = fabric->by_node[planned->far_node];
	if (found) {
		close_ring(fabric, dsp, port, found, planned->far_port);
		return false;
	}
	if (!fabric->tables)
		plan_tables(fabric);
	id = fabric->layout->nodes[planned->far_node].id;
	if (id == LAYOUT_NONE || !has_routes(fabric, dsp, id))
		return false;

	found = ask_or_repair(fabric, dsp, port, id);
	if (found && is_the_next(fabric, dsp, planned, found)) {
		found->info.flags |= RIOVC_DEVICE_FORWARDED;
		return keep(fabric, found);
	}
	if (found)
		device_free(found);
	return false;
}

bool find_forwarded(struct riovc_fabric *fabric)
{
	struct device *device;
	bool any = false;

	for_each_device(fabric, device) {
		const struct layout_node *node = node_of(fabric, device);

		for (u32 i = 0;
		     node && node->dsp && i < device->info.port_count; i++)
			any |= ask_forwarded(fabric, device, i);
	}
	return any && !fabric->error;
}
