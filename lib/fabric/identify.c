// SPDX-License-Identifier: MIT
/* What a device is, whether it has been met before, and the state of its ports. */
#include <stdlib.h>

#include <common/snapshot.h>

#include "lib/fabric/fabric.h"

#define STOPPED_READS 3

static u32 stride_of(u32 block_id)
{
	return block_id & REG_BLOCK_MAP2 ? REG_PORT_STRIDE_MAP2 :
					   REG_PORT_STRIDE_MAP1;
}

/* Only a switch's error block is needed. A chain that leads astray ends there. */
static void walk_chain(struct riovc_fabric *fabric, struct device *device)
{
	u32 offset = 0;

	if (device->features & REG_FEATURES_CHAIN)
		offset = device_read(fabric, device, REG_ASSEMBLY_INFO) &
			 REG_ASSEMBLY_INFO_FIRST_BLOCK;
	for (u32 blocks = 0; blocks < CHAIN_BLOCKS_MAX; blocks++) {
		u32 header, id;

		if (offset < CHAIN_START || offset % sizeof(u32) ||
		    (device->serial &&
		     (device->errors || !device_is_switch(device))))
			break;
		header = device_read(fabric, device, offset);
		id = header & REG_BLOCK_ID;
		if (is_serial_block(id) && !device->serial) {
			device->serial = offset;
			device->stride = stride_of(id);
		} else if (id == REG_BLOCK_ERRORS || id == REG_BLOCK_HOT_SWAP) {
			device->errors = offset;
		}
		offset = REG_GET(REG_BLOCK_NEXT, header);
	}
}

static void make_ports(struct riovc_fabric *fabric, struct device *device,
		       u32 count)
{
	device->ports = calloc(count, sizeof(*device->ports));
	if (!device->ports) {
		fabric->error = fabric->error ?: fail_memory();
		return;
	}
	device->info.port_count = count;
	for (u32 i = 0; i < count; i++) {
		device->ports[i].info.far_device = -1;
		device->ports[i].info.state = RIOVC_LINK_DOWN;
	}
}

static void note_port(struct device_port *port,
		      const struct riovc_snapshot *snapshot)
{
	const double lanes = riovc_link_value(snapshot, RIOVC_LINK_LANES);
	const double gbaud = riovc_link_value(snapshot, RIOVC_LINK_GBAUD);

	port->status = snapshot->regs[RIOVC_SNAP_STATUS];
	port->control = snapshot->regs[RIOVC_SNAP_CONTROL];
	port->passes = riovc_link_passes(snapshot);
	port->info.state = riovc_link_state(snapshot);
	port->info.lanes = lanes > 0 ? (u32)lanes : 0;
	port->info.mbaud = lanes > 0 && gbaud > 0 ? (u32)(gbaud * 1000) : 0;
}

/* A working port passes through the stopped states whenever it resends a packet. */
static u32 read_status(struct riovc_fabric *fabric, struct device *device,
		       u32 offset)
{
	u32 status, reads = 0;

	do {
		status = device_read(fabric, device, offset);
	} while (status & REG_PORT_STATUS_STOPPED && ++reads < STOPPED_READS);
	return status;
}

void read_port(struct riovc_fabric *fabric, struct device *device, u32 port)
{
	const u32 base = device_port_register(device, port, 0);
	struct riovc_snapshot snapshot = {};
	u32 *regs = snapshot.regs;

	if (!device->serial) {
		/* All that is known of such a device is that it has answered. */
		device->ports[port].passes = port == device->entry;
		if (port == device->entry)
			device->ports[port].info.state = RIOVC_LINK_OK;
		return;
	}
	regs[RIOVC_SNAP_STATUS] = read_status(fabric, device,
					      base + REG_PORT_STATUS);
	regs[RIOVC_SNAP_CONTROL] = device_read(fabric, device,
					       base + REG_PORT_CONTROL);
	if (regs[RIOVC_SNAP_STATUS] & REG_PORT_STATUS_OK)
		regs[RIOVC_SNAP_CONTROL2] =
			device_read(fabric, device, base + REG_PORT_CONTROL2);
	note_port(&device->ports[port], &snapshot);
}

void read_ports(struct riovc_fabric *fabric, struct device *device)
{
	for (u32 i = 0; i < device->info.port_count; i++)
		read_port(fabric, device, i);
}

/* A read across a link whose ackIDs differ would hang a Freescale processor. */
static void prove_local(struct riovc_fabric *fabric, struct device_port *port,
			const struct riovc_snapshot *snapshot)
{
	struct riovc_link_answer answer;

	if (!port->passes || !snapshot_is_unproved(snapshot))
		return;
	if (!riovc_link_probe(fabric->mport, &snapshot->site, &answer) &&
	    answer.aligned)
		return;
	port->passes = false;
	port->info.state = RIOVC_LINK_STOPPED;
}

void identify_local(struct riovc_fabric *fabric)
{
	const struct riovc_site own = { .port = RIOVC_PORT_ENTRY };
	struct riovc_snapshot snapshot = {};
	const u32 *regs = snapshot.regs;
	struct device *device;

	fabric->error = fabric->error ?:
					riovc_snapshot_take(fabric->mport, &own,
							    &snapshot);
	device = fabric->error ? NULL : device_new(fabric, NULL, 0);
	if (!device)
		return;
	device->info.identity = regs[RIOVC_SNAP_IDENTITY];
	device->info.tag = regs[RIOVC_SNAP_TAG];
	device->features = regs[RIOVC_SNAP_FEATURES];
	device->base_id = regs[RIOVC_SNAP_BASE_ID];
	device->serial = REG_GET(REG_BLOCK_NEXT, regs[RIOVC_SNAP_SERIAL_BLOCK]);
	device->stride = stride_of(regs[RIOVC_SNAP_SERIAL_BLOCK]);
	device->first_port = snapshot.site.port;
	make_ports(fabric, device, 1);
	if (!device_add(fabric, device))
		return;
	note_port(device->ports, &snapshot);
	prove_local(fabric, device->ports, &snapshot);
}

bool identify(struct riovc_fabric *fabric, struct device *device)
{
	u32 ports = 0, count;

	/* A failure on the way is not this device's silence. */
	device_site(fabric, device, 0);
	if (fabric->error)
		return false;

	device->info.identity = device_read(fabric, device,
					    REG_DEVICE_IDENTITY);
	device->features = device_read(fabric, device, REG_FEATURES);
	device->info.tag = device_read(fabric, device, REG_COMPONENT_TAG);
	if (device->features & REG_FEATURES_SWITCH)
		device->info.flags |= RIOVC_DEVICE_SWITCH;
	else
		device->base_id = device_read(fabric, device, REG_BASE_ID);
	if (device->features & (REG_FEATURES_SWITCH | REG_FEATURES_MULTIPORT))
		ports = device_read(fabric, device, REG_PORT_INFO);
	walk_chain(fabric, device);
	if (went_unanswered(fabric) || fabric->error)
		return false;

	count = REG_GET(REG_PORT_INFO_COUNT, ports);
	device->entry = count ? ports & REG_PORT_INFO_ENTRY : 0;
	make_ports(fabric, device, max_t(u32, count, device->entry + 1));
	return !fabric->error;
}

/* What is written by one path is read by the other. */
static bool shares_selector(struct riovc_fabric *fabric, struct device *known,
			    struct device *found)
{
	/* Steering to either may write the scratch id there, and nothing else. */
	const u32 mark = fabric->scratch ^ 1;

	device_write(fabric, known, REG_ROUTE_SELECT, fabric->scratch);
	device_write(fabric, found, REG_ROUTE_SELECT, mark);
	return (device_read(fabric, known, REG_ROUTE_SELECT) &
		REG_ROUTE_SELECT_ID) == mark;
}

/* An endpoint has no selector, so its lock is let go for a moment. */
static bool shares_lock(struct riovc_fabric *fabric, struct device *known,
			struct device *found)
{
	const u32 ours = lock_value(fabric);
	u32 holder;

	device_write(fabric, known, REG_HOST_LOCK, ours);
	holder = device_read(fabric, found, REG_HOST_LOCK) & REG_HOST_LOCK_ID;
	device_write(fabric, known, REG_HOST_LOCK, ours);
	return holder != ours;
}

static bool looks_like(const struct device *known, const struct device *found)
{
	return known->info.tag == found->info.tag &&
	       known->info.identity == found->info.identity &&
	       known->base_id == found->base_id &&
	       found->entry < known->info.port_count &&
	       known->ports[found->entry].info.far_device < 0 &&
	       known->ports[found->entry].status & REG_PORT_STATUS_OK;
}

/*
 * Neither our lock nor a tag is proof: a scan that was killed leaves the first,
 * and a board from another fabric brings the second. Of a switch that another
 * host holds, the tag is all that there is to go by.
 */
struct device *recognise(struct riovc_fabric *fabric, struct device *found,
			 u32 holder)
{
	struct device *known;

	if (holder == REG_HOST_LOCK_ID)
		return NULL;
	for_each_device(fabric, known) {
		if (!known->parent || !looks_like(known, found))
			continue;
		if (holder != lock_value(fabric)) {
			if (known->info.tag && known->info.lock == (s32)holder)
				return known;
		} else if (known->locked &&
			   (device_is_switch(found) ?
				    shares_selector(fabric, known, found) :
				    shares_lock(fabric, known, found))) {
			return known;
		}
	}
	return NULL;
}
