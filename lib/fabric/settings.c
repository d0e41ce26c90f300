// SPDX-License-Identifier: MIT
/* The registers that a layout decides, other than ids, routes and masks. */
#include <stdlib.h>

#include "lib/fabric/fabric.h"

/* The part of a tag by which the kernel knows a device. */
#define TAG_KEYS 0x20000

static const struct topic tag = { "tag", NEXT_APPLY };
static const struct topic port_enable = { "port-enable", NEXT_APPLY };
static const struct topic port_writes = { "port-write-target", NEXT_APPLY };
static const struct topic readiness = { "not-enabled", NEXT_APPLY };

/* Returns the flags for a finding: none if the device does not keep the bits. */
static u32 set_bits(struct riovc_fabric *fabric, struct device *device,
		    u32 offset, u32 mask, u32 bits)
{
	if (!fabric->mending)
		return RIOVC_FINDING_FIXABLE;
	device_write(fabric, device, offset,
		     (device_read(fabric, device, offset) & ~mask) | bits);
	return (device_read(fabric, device, offset) & mask) == bits ?
		       mendable(fabric) :
		       0;
}

static bool is_lasting(u32 value)
{
	return value % TAG_KEYS && value / TAG_OF_SCAN != 1;
}

static void mend_tag(struct riovc_fabric *fabric, struct device *device,
		     struct device **owners)
{
	const u32 had = device->info.tag;
	u32 value = device->info.node + 1, flags;

	if (is_lasting(had) && owners[had % TAG_KEYS] == device)
		return;
	while (owners[value] && value < TAG_OF_SCAN - 1)
		value++;
	owners[value] = device;
	flags = set_bits(fabric, device, REG_COMPONENT_TAG, U32_MAX, value);
	if (flags & RIOVC_FINDING_FIXED)
		device->info.tag = value;
	tell(fabric, &tag, device->info.name, NO_PORT, flags,
	     "it has no tag of its own, by which to tell its port-writes");
}

/* Some kernel may know a device by its tag, so any that is unique stays. */
void mend_tags(struct riovc_fabric *fabric, u32 first)
{
	struct device **owners = calloc(TAG_KEYS, sizeof(struct device *));
	struct device *device;

	if (!owners) {
		fabric->error = fabric->error ?: fail_memory();
		return;
	}
	for_each_device(fabric, device) {
		struct device **owner = &owners[device->info.tag % TAG_KEYS];

		if (!*owner ||
		    ((*owner)->info.node >= 0 && device->info.node < 0))
			*owner = device;
	}
	for_each_device(fabric, device)
		if (device->index >= first && is_managed(device))
			mend_tag(fabric, device, owners);
	free(owners);
}

void mend_ports(struct riovc_fabric *fabric, struct device *device)
{
	for (u32 i = 0; device->serial && i < device->info.port_count; i++) {
		u32 flags;

		if (!planned_at(fabric, device, i) ||
		    (device->ports[i].control & REG_PORT_CONTROL_ENABLES) ==
			    REG_PORT_CONTROL_ENABLES)
			continue;
		flags = set_bits(
			fabric, device,
			device_port_register(device, i, REG_PORT_CONTROL),
			REG_PORT_CONTROL_ENABLES, REG_PORT_CONTROL_ENABLES);
		tell(fabric, &port_enable, device->info.name, (int)i, flags,
		     "it passes only maintenance");
		if (fabric->mending)
			read_port(fabric, device, i);
	}
}

void mend_port_writes(struct riovc_fabric *fabric, struct device *sw)
{
	const u32 mask = REG_PORT_WRITE_TARGET_ID |
			 REG_PORT_WRITE_TARGET_DEV16 |
			 REG_PORT_WRITE_TARGET_DEV32;
	const struct riovc_layout *layout = fabric->layout;
	const u32 offset = sw->errors + REG_PORT_WRITE_TARGET;
	const struct layout_node *host;
	u32 had, value;

	if (layout->host == LAYOUT_NONE || !sw->errors)
		return;
	host = &layout->nodes[layout->host];
	value = REG_PUT(REG_PORT_WRITE_TARGET_ID, host->id);
	if (layout->id_bits == 16 && host->part->kind != PART_TSI721)
		value |= REG_PORT_WRITE_TARGET_DEV16;
	had = device_read(fabric, sw, offset) & mask;
	if (had != value)
		tell(fabric, &port_writes, sw->info.name, NO_PORT,
		     set_bits(fabric, sw, offset, mask, value),
		     "its port-writes go to the %u-bit id %#x, and not to %s",
		     had & REG_PORT_WRITE_TARGET_DEV16 ? 16 : 8,
		     REG_GET(REG_PORT_WRITE_TARGET_ID, had), host->name);
}

/* A kernel that discovers waits for these bits, and then trusts all the rest. */
void mend_readiness(struct riovc_fabric *fabric, struct device *device)
{
	const u32 offset = device->serial + REG_GENERAL_CONTROL;
	u32 bits = REG_GENERAL_CONTROL_DISCOVERED, lacking;

	if (!device->serial)
		return;
	if (!device_is_switch(device))
		bits |= REG_GENERAL_CONTROL_MASTER;
	if (device->info.node == (s32)fabric->layout->host)
		bits |= REG_GENERAL_CONTROL_HOST;
	lacking = bits & ~device_read(fabric, device, offset);
	if (lacking)
		tell(fabric, &readiness, device->info.name, NO_PORT,
		     set_bits(fabric, device, offset, bits, bits), "%s",
		     lacking & REG_GENERAL_CONTROL_MASTER ?
			     "it may not send requests" :
		     lacking & REG_GENERAL_CONTROL_DISCOVERED ?
			     "it is not marked as discovered" :
			     "it is not marked as the host");
}
