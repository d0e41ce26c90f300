// SPDX-License-Identifier: MIT
/* The devices that a scan has found: their names, ids and links. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/fabric/fabric.h"

struct device *device_new(struct riovc_fabric *fabric, struct device *parent,
			  u32 port)
{
	struct device *device = calloc(1, sizeof(*device));

	if (!device) {
		fabric->error = fail_memory();
		return NULL;
	}
	device->info = (struct riovc_device){
		.id = -1,
		.node = -1,
		.lock = -1,
		.parent = parent ? (s32)parent->index : -1,
		.parent_port = port,
	};
	device->parent = parent;
	device->by_id = -1;
	device->old_id = -1;
	if (parent)
		device->hops = parent->hops + device_is_switch(parent);
	return device;
}

void device_free(struct device *device)
{
	free(device->ports);
	free(device->made_name);
	free(device);
}

static bool is_planned_name(const struct riovc_layout *layout, const char *name)
{
	for (u32 i = 0; layout && i < layout->node_count; i++)
		if (!strcasecmp(layout->nodes[i].name, name))
			return true;
	return false;
}

static int make_name(const struct riovc_fabric *fabric, struct device *device)
{
	const char *kind = device_is_switch(device) ? "switch" : "endpoint";
	char name[32];

	snprintf(name, sizeof(name), device->parent ? "%s%u" : "local", kind,
		 device->index);
	/* A device that gets its node's name needs no search. */
	for (u32 i = 2;
	     device->info.node < 0 && is_planned_name(fabric->layout, name);
	     i++)
		snprintf(name, sizeof(name), "%s%u-%u", kind, device->index, i);
	device->made_name = strdup(name);
	device->info.name = device->made_name;
	return device->made_name ? 0 : fail_memory();
}

static const char *part_name(const struct device *device)
{
	const struct part *part;

	for (u32 i = 0; (part = part_get(i)); i++)
		if (part->identity && part->identity == device->info.identity)
			return part->name;
	if (device_is_switch(device))
		return "generic-switch";
	return "generic-endpoint";
}

static int make_room(struct riovc_fabric *fabric)
{
	const u32 count = fabric->device_count;
	struct device **devices;

	if (count == DEVICES_MAX)
		return fail(-E2BIG, "the fabric has more than %u devices",
			    DEVICES_MAX);
	if (count && !is_power_of_2(count))
		return 0;
	devices = reallocarray(fabric->devices, count ? 2 * count : 1,
			       sizeof(struct device *));
	if (!devices)
		return fail_memory();
	fabric->devices = devices;
	return 0;
}

static void index_id(struct riovc_fabric *fabric, struct device *device)
{
	struct device **first;

	if (device_is_switch(device))
		return;
	device->info.id = id_in_register(fabric, device->base_id);
	device->info.flags &= ~RIOVC_DEVICE_DUPLICATE;
	if (device->info.id < 0)
		return;
	first = &fabric->by_id[device->info.id];
	if (!*first) {
		*first = device;
		return;
	}
	(*first)->info.flags |= RIOVC_DEVICE_DUPLICATE;
	device->info.flags |= RIOVC_DEVICE_DUPLICATE;
}

bool device_add(struct riovc_fabric *fabric, struct device *device)
{
	device->index = fabric->device_count;
	device->info.part = part_name(device);
	fabric->error = fabric->error ?: make_room(fabric);
	if (!fabric->error && device->parent)
		device->info.node = node_across(fabric, device->parent,
						device->info.parent_port,
						device, device->entry);
	else if (fabric->layout)
		device->info.node = (s32)fabric->local;
	fabric->error = fabric->error ?: make_name(fabric, device);
	if (fabric->error) {
		device_free(device);
		return false;
	}

	fabric->devices[fabric->device_count++] = device;
	if (device->info.node >= 0)
		match(fabric, device, device->info.node);
	if (device->parent)
		devices_link(device->parent, device->info.parent_port, device,
			     device->entry);
	index_id(fabric, device);
	return true;
}

void devices_link(struct device *near, u32 near_port, struct device *far,
		  u32 far_port)
{
	struct riovc_device_port *here = &near->ports[near_port].info;
	struct riovc_device_port *there = &far->ports[far_port].info;

	here->far_device = (s32)far->index;
	here->far_port = far_port;
	here->flags &= ~RIOVC_PORT_SILENT;
	there->far_device = (s32)near->index;
	there->far_port = near_port;
	there->flags &= ~RIOVC_PORT_SILENT;
}

static void forget_ids(struct riovc_fabric *fabric)
{
	for (u32 i = 0; i < fabric->device_count; i++)
		if (fabric->devices[i]->info.id >= 0)
			fabric->by_id[fabric->devices[i]->info.id] = NULL;
}

static void drop_last(struct riovc_fabric *fabric)
{
	struct device *device = fabric->devices[fabric->device_count - 1];

	for (u32 i = 0; i < device->info.port_count; i++) {
		struct device *far = device_across(fabric, device, i);

		if (far)
			far->ports[device->ports[i].info.far_port]
				.info.far_device = -1;
	}
	if (device->info.node >= 0)
		fabric->by_node[device->info.node] = NULL;
	fabric->device_count--;
	device_free(device);
}

void devices_forget(struct riovc_fabric *fabric)
{
	forget_ids(fabric);
	while (fabric->device_count)
		drop_last(fabric);
	riovc_tables_free(fabric->tables);
	fabric->tables = NULL;
	fabric->wide_ids = false;
}

/* A scan finds them last. */
void devices_forget_forwarded(struct riovc_fabric *fabric)
{
	forget_ids(fabric);
	while (fabric->device_count &&
	       fabric->devices[fabric->device_count - 1]->info.flags &
		       RIOVC_DEVICE_FORWARDED)
		drop_last(fabric);
	devices_index(fabric);
}

void devices_index(struct riovc_fabric *fabric)
{
	forget_ids(fabric);
	for (u32 i = 0; i < fabric->device_count; i++)
		index_id(fabric, fabric->devices[i]);
}

s32 id_in_register(const struct riovc_fabric *fabric, u32 base_id)
{
	const u32 bits = riovc_fabric_id_bits(fabric);
	const u32 id = bits == 16 ? base_id & REG_BASE_ID_16 :
				    REG_GET(REG_BASE_ID_8, base_id);

	return id == all_ones(bits) ? -1 : (s32)id;
}

bool is_strangers_id(const struct riovc_fabric *fabric, u32 id)
{
	const struct device *device = fabric->by_id[id];

	if (!device || !(device->info.flags & RIOVC_DEVICE_DUPLICATE))
		return device && device->info.node < 0;
	for_each_device(fabric, device)
		if (device->info.id == (s32)id && device->info.node < 0)
			return true;
	return false;
}

struct device *device_by_name(struct riovc_fabric *fabric, const char *name)
{
	struct device *device;

	for_each_device(fabric, device)
		if (!strcasecmp(device->info.name, name))
			return device;
	fabric->error = fabric->error ?:
				fail(is_planned_name(fabric->layout, name) ?
					     -EHOSTUNREACH :
					     -ENOENT,
				     "the scan finds no device named '%s'",
				     name);
	return NULL;
}
