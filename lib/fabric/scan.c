// SPDX-License-Identifier: MIT
/*
 * Finding devices, breadth first. Answers from behind a switch come back by its
 * route for our id, which may be live and lead another way than we came. So a
 * switch is crossed only once that route is known to end at the mport. When no
 * such switch is left, the routes of the others are dead, and can be borrowed.
 */
#include "lib/fabric/fabric.h"

static bool can_be_met_again(const struct device *device)
{
	u32 up = 0;

	for (u32 i = 0; i < device->info.port_count; i++)
		up += !!(device->ports[i].status & REG_PORT_STATUS_OK);
	return device_is_switch(device) || up > 1;
}

/* All ones is nobody's id, but any other may be in use beyond the layout. */
static void check_scratch(struct riovc_fabric *fabric, struct device *sw)
{
	u32 id = fabric->scratch;

	if (id > sw->route_limit && fabric->chosen_scratch >= 0)
		fabric->error = fail(-EINVAL, "%s routes no id above %#x",
				     sw->info.name, sw->route_limit);
	if (fabric->chosen_scratch >= 0 || id == all_ones(fabric->mport_bits)) {
		if (id > sw->route_limit)
			scratch_lower(fabric, sw->route_limit);
		return;
	}
	id = min_t(u32, id, sw->route_limit);
	while (id && !fabric->error &&
	       route_named(sw, route_read(fabric, sw, id)) != NO_PORT)
		id--;
	if (id != fabric->scratch)
		scratch_lower(fabric, id);
}

static void prepare_switch(struct riovc_fabric *fabric, struct device *sw)
{
	if (!sw->locked || sw->hops == HOPS_ENDPOINT - 1 ||
	    !(sw->features & REG_FEATURES_STANDARD_ROUTES)) {
		sw->info.flags |= RIOVC_DEVICE_UNEXPLORED;
		return;
	}
	sw->route_limit = device_read(fabric, sw, REG_ROUTE_LIMIT) &
			  REG_ROUTE_LIMIT_ID;
	sw->default_port = (u8)device_read(fabric, sw, REG_ROUTE_DEFAULT);
	sw->back_port = route_exit(sw, route_read(fabric, sw, fabric->own_id));
	if (!fabric->error)
		check_scratch(fabric, sw);
}

static void admit(struct riovc_fabric *fabric, struct device *device,
		  u32 holder)
{
	read_ports(fabric, device);
	if (can_be_met_again(device) && lock_take(fabric, device, holder) &&
	    !device->info.tag) {
		device->info.tag = TAG_OF_SCAN + device->index;
		device_write(fabric, device, REG_COMPONENT_TAG,
			     device->info.tag);
	}
	if (device_is_switch(device))
		prepare_switch(fabric, device);
	else if (device->info.id == (s32)fabric->scratch &&
		 fabric->chosen_scratch < 0 && fabric->scratch)
		scratch_lower(fabric, fabric->scratch - 1);
}

/* A probe is what stops a link whose ends disagree about ackIDs. */
static void note_silence(struct riovc_fabric *fabric, struct device *device,
			 u32 port)
{
	read_port(fabric, device, port);
	if (device->ports[port].passes)
		device->ports[port].info.flags |= RIOVC_PORT_SILENT;
}

static void probe(struct riovc_fabric *fabric, struct device *device, u32 port)
{
	struct device *found = device_new(fabric, device, port), *known;
	u32 holder = REG_HOST_LOCK_ID;

	if (!found)
		return;
	if (!identify(fabric, found)) {
		device_free(found);
		note_silence(fabric, device, port);
		return;
	}
	if (found->info.port_count > 1)
		holder = device_read(fabric, found, REG_HOST_LOCK) &
			 REG_HOST_LOCK_ID;
	known = recognise(fabric, found, holder);
	if (known && !fabric->error) {
		devices_link(device, port, known, found->entry);
		device_free(found);
	} else if (device_add(fabric, found)) {
		admit(fabric, found, holder);
	}
}

static void probe_ports(struct riovc_fabric *fabric, struct device *device)
{
	for (u32 i = 0; i < device->info.port_count && !fabric->error; i++)
		if (device->ports[i].passes &&
		    !device_across(fabric, device, i))
			probe(fabric, device, i);
}

static void cross(struct riovc_fabric *fabric, struct device *sw)
{
	sw->crossed = true;
	sw->crossed_before = fabric->last_crossed;
	fabric->last_crossed = sw;
	probe_ports(fabric, sw);
}

static bool awaits_crossing(const struct device *device)
{
	return device_is_switch(device) && !device->crossed &&
	       !(device->info.flags & RIOVC_DEVICE_UNEXPLORED);
}

static bool leads_back(const struct riovc_fabric *fabric,
		       const struct device *sw)
{
	const struct device *next;

	if (sw->back_port == NO_PORT || !sw->ports[sw->back_port].passes)
		return false;
	next = device_across(fabric, sw, sw->back_port);
	return next && (next->crossed || !next->parent);
}

/* Through a switch that cannot be read, a route may yet be live. */
static bool may_lead_back(const struct riovc_fabric *fabric,
			  const struct device *sw)
{
	if (sw->back_port == NO_PORT || !sw->ports[sw->back_port].passes)
		return false;
	for (u32 i = 0; i < fabric->device_count; i++)
		if (fabric->devices[i]->info.flags & RIOVC_DEVICE_UNEXPLORED)
			return true;
	return false;
}

static void cross_all(struct riovc_fabric *fabric)
{
	u32 first = 0;

	while (!fabric->error) {
		struct device *sw = NULL;

		while (first < fabric->device_count &&
		       !awaits_crossing(fabric->devices[first]))
			first++;
		if (first == fabric->device_count)
			return;
		for (u32 i = first; i < fabric->device_count && !sw; i++) {
			struct device *device = fabric->devices[i];

			/* With no route at all there is none to spare. */
			if (awaits_crossing(device) &&
			    (device->back_port == NO_PORT ||
			     leads_back(fabric, device)))
				sw = device;
		}
		sw = sw ?: fabric->devices[first];
		if (leads_back(fabric, sw)) {
			cross(fabric, sw);
		} else if (may_lead_back(fabric, sw)) {
			sw->info.flags |= RIOVC_DEVICE_UNEXPLORED;
		} else {
			route_borrow(fabric, sw, &sw->back, fabric->own_id,
				     sw->entry);
			cross(fabric, sw);
		}
	}
}

/* With no layout to say, ids have 16 bits if some device's needs them. */
static void judge_id_size(struct riovc_fabric *fabric)
{
	struct device *device;

	for_each_device(fabric, device) {
		const u32 wide = device->base_id & REG_BASE_ID_16;
		const u32 narrow = REG_GET(REG_BASE_ID_8, device->base_id);

		if (wide > UINT8_MAX && wide != U16_MAX && (u8)wide == narrow)
			fabric->wide_ids = true;
	}
	devices_index(fabric);
}

void scan_all(struct riovc_fabric *fabric)
{
	identify_local(fabric);
	if (fabric->error)
		return;
	probe_ports(fabric, fabric->devices[0]);
	cross_all(fabric);
	judge_id_size(fabric);
	match_rest(fabric);
	find_shy(fabric);
	while (find_forwarded(fabric))
		;
}
