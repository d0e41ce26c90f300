// SPDX-License-Identifier: MIT
/*
 * Noticing that a fabric has changed since it was applied, with reads alone. A
 * switch has no id, so it is read on the way to some endpoint.
 */
#include <stdlib.h>

#include "lib/fabric/fabric.h"

/* Where a change could go unseen, one is assumed after this many looks. */
#define BLIND_POLLS 20

struct address {
	s32 destid;
	u8 hops;
	bool known;
};

static void follow_route(const struct riovc_fabric *fabric, u32 id,
			 struct address *addresses)
{
	const struct device *device = fabric->devices[0];
	int port = 0;

	for (u32 hops = 0; hops < HOPS_ENDPOINT; hops++) {
		if (port < 0 || (u32)port >= device->info.port_count)
			return;
		device = device_across(fabric, device, port);
		if (!device || !device->crossed || !is_managed(device))
			return;
		if (!addresses[device->index].known)
			addresses[device->index] =
				(struct address){ (s32)id, hops, true };
		port = riovc_tables_route(fabric->tables, device->info.node,
					  id);
	}
}

static void find_addresses(const struct riovc_fabric *fabric,
			   struct address *addresses)
{
	const struct riovc_layout *layout = fabric->layout;

	addresses[0] = (struct address){ RIOVC_LOCAL, 0, true };
	for (u32 i = 0; i < layout->node_count; i++) {
		const struct device *device = fabric->by_node[i];
		const u32 id = layout->nodes[i].id;

		if (id >= all_ones(fabric->mport_bits))
			continue;
		follow_route(fabric, id, addresses);
		if (device && device->parent && device->info.id == (s32)id)
			addresses[device->index] = (struct address){
				(s32)id, HOPS_ENDPOINT, true
			};
	}
}

static void post(struct riovc_fabric *fabric, const struct address *address,
		 u32 offset, u32 mask, u32 value)
{
	fabric->sentinels[fabric->sentinel_count++] = (struct sentinel){
		address->destid, offset, mask, value & mask, address->hops,
	};
}

/* A board that has left and come back between two looks has lost its id or tag. */
static void post_device(struct riovc_fabric *fabric,
			const struct device *device,
			const struct address *addresses)
{
	const struct address *address = &addresses[device->index];

	if (address->known && device_is_switch(device))
		post(fabric, address, REG_COMPONENT_TAG, U32_MAX,
		     device->info.tag);
	else if (address->known)
		post(fabric, address, REG_BASE_ID, U32_MAX, device->base_id);

	for (u32 i = 0; device->serial && i < device->info.port_count; i++) {
		const struct device *far = device_across(fabric, device, i);
		const struct device_port *port = &device->ports[i];
		const bool far_is_read = far && addresses[far->index].known;

		if (!planned_at(fabric, device, i) ||
		    (far_is_read && far->index < device->index))
			continue;
		if (address->known)
			post(fabric, address,
			     device_port_register(device, i, REG_PORT_STATUS),
			     REG_PORT_STATUS_OK | REG_PORT_STATUS_STOPPED,
			     port->status);
		if ((!address->known && !far_is_read) ||
		    (!far && port->status & REG_PORT_STATUS_OK))
			fabric->blind = true;
	}
}

void post_sentinels(struct riovc_fabric *fabric)
{
	struct address *addresses;
	struct device *device;
	size_t most = 1;

	if (fabric->error)
		return;
	for_each_device(fabric, device)
		most += 1 + device->info.port_count;
	free(fabric->sentinels);
	fabric->sentinels = calloc(most, sizeof(*fabric->sentinels));
	fabric->sentinel_count = 0;
	fabric->polls = 0;
	fabric->blind = false;
	addresses = calloc(fabric->device_count + 1, sizeof(*addresses));
	if (fabric->sentinels && addresses)
		find_addresses(fabric, addresses);
	else
		fabric->error = fail_memory();
	for_each_device(fabric, device)
		if (is_managed(device))
			post_device(fabric, device, addresses);
	free(addresses);
	fabric->watching = !fabric->error;
}

/* A port is read before what lies behind it, which spares a time-out. */
int riovc_fabric_changed(struct riovc_fabric *fabric)
{
	if (!fabric->watching ||
	    (fabric->blind && ++fabric->polls >= BLIND_POLLS))
		return true;
	for (u32 i = 0; i < fabric->sentinel_count; i++) {
		const struct sentinel *sentinel = &fabric->sentinels[i];
		u32 value;
		const int error = riovc_reg_read(fabric->mport,
						 sentinel->destid,
						 sentinel->hops,
						 sentinel->offset, &value);

		if (error && error != -EIO && error != -ENOLINK &&
		    error != -ENETDOWN)
			return error;
		if (error || (value & sentinel->mask) != sentinel->value)
			return true;
	}
	return false;
}
