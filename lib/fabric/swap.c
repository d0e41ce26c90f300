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

static bool is_untried(const struct riovc_fabric *fabric,
		       const struct device *device, u32 number)
{
	const struct layout_port *planned = planned_at(fabric, device, number);
	const struct device_port *port = &device->ports[number];

	if (!fabric->mending || !planned || fabric->tried[planned->link])
		return false;
	/* If it is our input that refuses the answers, only the far port stops. */
	if (port->info.flags & RIOVC_PORT_SILENT)
		return port->status & REG_PORT_STATUS_INPUT_ERROR_SEEN;
	return !port->passes && port->info.state != RIOVC_LINK_DOWN;
}

/* Where the scratch id can be steered across the link. */
static bool needs_reviving(const struct riovc_fabric *fabric,
			   const struct device *device, u32 port)
{
	return is_untried(fabric, device, port) &&
	       (device->crossed || !device->parent);
}

bool awaits_dsp_repair(const struct riovc_fabric *fabric,
		       const struct device *device, u32 port)
{
	const struct layout_port *planned = planned_at(fabric, device, port);

	return is_untried(fabric, device, port) &&
	       device->ports[port].info.state == RIOVC_LINK_STOPPED &&
	       node_of(fabric, device)->dsp &&
	       !layout_is_switch(&fabric->layout->nodes[planned->far_node]);
}

static void recover(struct riovc_fabric *fabric, struct device *device,
		    u32 port, struct device *partner, u32 flags)
{
	const struct layout_port *planned = planned_at(fabric, device, port);
	const struct part *part = fabric->layout->nodes[planned->far_node].part;
	const enum riovc_link_state state = device->ports[port].info.state;
	struct riovc_recovery recovery = { .flags = flags };
	int error;

	fabric->tried[planned->link] = true;
	recovery.partner = device_site(fabric, partner, planned->far_port);
	recovery.near = device_site(fabric, device, port);
	if (!strncmp(part->name, "rxs", 3))
		recovery.flags |= RIOVC_RECOVER_MAP2;
	if (fabric->error)
		return;

	error = state == RIOVC_LINK_DISABLED ?
			riovc_link_enable(fabric->mport, &recovery.near, true) :
			0;
	error = error ?: riovc_link_recover(fabric->mport, &recovery);
	/* That has let go of the mport. */
	fabric->error = riovc_mport_hold(fabric->mport, true);
	if (!error)
		tell(fabric, &revived, device->info.name, (int)port,
		     mendable(fabric), "the port is %s",
		     device->ports[port].passes ? "out of step" :
						  riovc_link_state_name(state));
}

/* @id reaches the partner across the link, or is -1 for the scratch id. */
void revive_across(struct riovc_fabric *fabric, struct device *device, u32 port,
		   s32 id)
{
	struct device *partner = device_new(fabric, device, port);

	if (!partner)
		return;
	partner->by_id = id;
	recover(fabric, device, port, partner, 0);
	device_free(partner);
}

/* Only one of them can have the scratch id steered to it, so the far one goes by id. */
void revive_around(struct riovc_fabric *fabric, struct device *dsp, u32 port,
		   struct device *far)
{
	const u32 far_port = planned_at(fabric, dsp, port)->far_port;

	if (id_differs(fabric, far) || far_port >= far->info.port_count)
		return;
	far->by_id = far->info.id;
	recover(fabric, dsp, port, far, RIOVC_RECOVER_DETOUR);
	read_port(fabric, dsp, port);
	read_port(fabric, far, far_port);
}

bool revive_links(struct riovc_fabric *fabric)
{
	struct device *device;
	bool any = false;

	/* A link between switches is locked out at both ends. */
	for_each_device(fabric, device)
		for (u32 i = 0; i < device->info.port_count; i++)
			if (needs_reviving(fabric, device, i))
				change_control(fabric, device, i,
					       REG_PORT_CONTROL_LOCKOUT, 0);
	for_each_device(fabric, device) {
		for (u32 i = 0; i < device->info.port_count; i++) {
			if (!needs_reviving(fabric, device, i))
				continue;
			revive_across(fabric, device, i, -1);
			any = true;
		}
	}
	return any && !fabric->error;
}
