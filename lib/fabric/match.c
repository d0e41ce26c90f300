// SPDX-License-Identifier: MIT
/* Which node of the layout each device is, by its position alone. */
#include <stdlib.h>

#include "lib/fabric/fabric.h"

/* TI's firmware writes the identity, and may write any. */
bool part_fits(const struct part *part, const struct device *device)
{
	if ((part->identity & REG_IDENTITY_VENDOR) == REG_IDENTITY_VENDOR_TI)
		return device_vendor(device) == REG_IDENTITY_VENDOR_TI;
	return !part->identity || part->identity == device->info.identity;
}

s32 node_across(const struct riovc_fabric *fabric, const struct device *near,
		u32 port, const struct device *far, u32 far_port)
{
	const struct layout_port *planned = planned_at(fabric, near, port);

	if (!planned || planned->far_port != far_port ||
	    fabric->by_node[planned->far_node] ||
	    layout_is_switch(&fabric->layout->nodes[planned->far_node]) !=
		    device_is_switch(far))
		return -1;
	return (s32)planned->far_node;
}

void match(struct riovc_fabric *fabric, struct device *device, u32 number)
{
	const struct layout_node *node = &fabric->layout->nodes[number];

	fabric->by_node[number] = device;
	device->info.node = (s32)number;
	device->info.name = node->name;
	if (part_fits(node->part, device))
		device->info.part = node->part->name;
}

static bool match_neighbours(struct riovc_fabric *fabric,
			     const struct device *device)
{
	bool any = false;

	for (u32 i = 0; i < device->info.port_count; i++) {
		struct device *far = device_across(fabric, device, i);
		s32 node;

		if (!far || far->info.node >= 0)
			continue;
		node = node_across(fabric, device, i, far,
				   device->ports[i].info.far_port);
		if (node >= 0)
			match(fabric, far, node);
		any |= node >= 0;
	}
	return any;
}

/* For those that were first reached by a link that the layout does not have. */
void match_rest(struct riovc_fabric *fabric)
{
	struct device *device;
	bool again = fabric->layout;

	while (again) {
		again = false;
		for_each_device(fabric, device)
			again |= match_neighbours(fabric, device);
	}
}

bool link_as_planned(const struct riovc_fabric *fabric,
		     const struct device *device, u32 port)
{
	const struct layout_port *planned = planned_at(fabric, device, port);
	const struct device *far = device_across(fabric, device, port);

	return planned && far && far->info.node == (s32)planned->far_node &&
	       device->ports[port].info.far_port == planned->far_port;
}

/* An endpoint that is only silent may be booting, and keeps its routes. */
static bool end_is_down(const struct riovc_fabric *fabric,
			const struct layout_link *link, u32 end)
{
	const struct device *device = fabric->by_node[link->nodes[end]];
	const u32 port = link->ports[end];

	if (!device)
		return false;
	if (port >= device->info.port_count)
		return true;
	if (!device->ports[port].passes)
		return !awaits_dsp_repair(fabric, device, port);
	if (device_across(fabric, device, port))
		return !link_as_planned(fabric, device, port);
	return device->ports[port].info.flags & RIOVC_PORT_SILENT &&
	       layout_is_switch(&fabric->layout->nodes[link->nodes[!end]]);
}

static bool link_is_down(const struct riovc_fabric *fabric, u32 number)
{
	const struct layout_link *link = &fabric->layout->links[number];

	return end_is_down(fabric, link, 0) || end_is_down(fabric, link, 1);
}

static void compute(struct riovc_fabric *fabric, const u8 *down)
{
	riovc_tables_free(fabric->tables);
	fabric->tables = NULL;
	fabric->error = fabric->error ?:
					riovc_tables_compute(fabric->layout, down,
							     &fabric->tables);
}

void plan_tables(struct riovc_fabric *fabric)
{
	for (u32 i = 0; !fabric->error && i < fabric->layout->link_count; i++)
		fabric->down[i] = link_is_down(fabric, i);
	compute(fabric, fabric->down);
}

/* A DSP that is sent an id which it expects to send back would make a loop. */
void plan_workable_tables(struct riovc_fabric *fabric)
{
	const struct riovc_layout *layout = fabric->layout;
	u8 *heeded;

	plan_tables(fabric);
	if (fabric->error || fabric->write_dsps)
		return;
	heeded = malloc(layout->link_count + 1);
	if (!heeded) {
		fabric->error = fail_memory();
		return;
	}
	for (u32 i = 0; i < layout->link_count; i++)
		heeded[i] =
			fabric->down[i] &&
			!passes_on(&layout->nodes[layout->links[i].nodes[0]]) &&
			!passes_on(&layout->nodes[layout->links[i].nodes[1]]);
	if (memcmp(heeded, fabric->down, layout->link_count) != 0 &&
	    !dsps_agree(fabric))
		compute(fabric, heeded);
	free(heeded);
}

bool tables_are_outdated(const struct riovc_fabric *fabric)
{
	for (u32 i = 0; i < fabric->layout->link_count; i++)
		if (!fabric->down[i] && link_is_down(fabric, i))
			return !fabric->error;
	return false;
}
