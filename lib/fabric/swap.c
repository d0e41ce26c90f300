// SPDX-License-Identifier: MIT
/*
 * Hot swap, at the port. One whose partner has gone is locked out, so that what is
 * sent to it is dropped and does not fill the switch. A partner that comes back
 * starts from ackID 0, so the link needs a repair before it carries anything.
 */
#include "lib/fabric/fabric.h"

static const struct topic exposed = { "not-isolated", NEXT_APPLY };
static const struct topic revived = { "blocked-port", NEXT_APPLY };

static void change_control(struct riovc_fabric *fabric, struct device *device,
			   u32 port, u32 clear, u32 set)
{
	const u32 offset = device_port_register(device, port, REG_PORT_CONTROL);

	device_write(fabric, device, offset,
		     (device_read(fabric, device, offset) & ~clear) | set);
}

void isolate_ports(struct riovc_fabric *fabric, struct device *sw)
{
	for (u32 i = 0; sw->serial && i < sw->info.port_count; i++) {
		const struct device_port *port = &sw->ports[i];
		const enum riovc_link_state state = port->info.state;

		if (!planned_at(fabric, sw, i) || port->passes ||
		    device_across(fabric, sw, i) ||
		    port->control & (REG_PORT_CONTROL_LOCKOUT |
				     REG_PORT_CONTROL_DISABLE))
			continue;
		/* An apply would first try to repair a link that is up. */
		if (!fabric->mending && state != RIOVC_LINK_DOWN)
			continue;
		if (fabric->mending) {
			change_control(fabric, sw, i, 0,
				       REG_PORT_CONTROL_LOCKOUT);
			read_port(fabric, sw, i);
		}
		tell(fabric, &exposed, sw->info.name, (int)i, mendable(fabric),
		     "the link is %s, and packets for it would back up into the switch",
		     riovc_link_state_name(state));
	}
}

/* Behind a DSP, a blind write might be taken by the DSP itself. */
static bool needs_reviving(const struct riovc_fabric *fabric,
			   const struct device *device, u32 number,
			   const bool *tried)
{
	const struct layout_port *planned = planned_at(fabric, device, number);
	const struct device_port *port = &device->ports[number];

	return planned && !tried[planned->link] && !port->passes &&
	       port->info.state != RIOVC_LINK_DOWN &&
	       (device->crossed || !device->parent);
}

static int recover(struct riovc_fabric *fabric, struct device *device, u32 port)
{
	const struct layout_port *planned = planned_at(fabric, device, port);
	const struct part *part = fabric->layout->nodes[planned->far_node].part;
	struct device *partner = device_new(fabric, device, port);
	struct riovc_recovery recovery = {};
	int error;

	if (!partner)
		return fabric->error;
	recovery.partner = device_site(fabric, partner, planned->far_port);
	recovery.near = device_site(fabric, device, port);
	device_free(partner);
	if (!strncmp(part->name, "rxs", 3))
		recovery.flags = RIOVC_RECOVER_MAP2;
	if (fabric->error)
		return fabric->error;

	error = riovc_link_recover(fabric->mport, &recovery);
	/* It has let go of the mport. */
	fabric->error = riovc_mport_hold(fabric->mport, true);
	return error;
}

static void revive(struct riovc_fabric *fabric, struct device *device, u32 port)
{
	const enum riovc_link_state state = device->ports[port].info.state;
	const struct riovc_site site = device_site(fabric, device, port);

	if (fabric->error || (state == RIOVC_LINK_DISABLED &&
			      riovc_link_enable(fabric->mport, &site, true)))
		return;
	if (!recover(fabric, device, port))
		tell(fabric, &revived, device->info.name, (int)port,
		     mendable(fabric), "the port is %s",
		     riovc_link_state_name(state));
}

bool revive_links(struct riovc_fabric *fabric, bool *tried)
{
	struct device *device;
	bool any = false;

	/* A link between switches is locked out at both ends. */
	for_each_device(fabric, device)
		for (u32 i = 0; i < device->info.port_count; i++)
			if (needs_reviving(fabric, device, i, tried))
				change_control(fabric, device, i,
					       REG_PORT_CONTROL_LOCKOUT, 0);
	for_each_device(fabric, device) {
		for (u32 i = 0; i < device->info.port_count; i++) {
			if (!needs_reviving(fabric, device, i, tried))
				continue;
			tried[planned_at(fabric, device, i)->link] = true;
			revive(fabric, device, i);
			any = true;
		}
	}
	return any && !fabric->error;
}
