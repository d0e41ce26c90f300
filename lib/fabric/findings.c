// SPDX-License-Identifier: MIT
/* Findings, and those among them that no register write can mend. */
#include <stdarg.h>
#include <stdio.h>

#include "lib/fabric/fabric.h"

static const struct topic silent = {
	"silent-port",
	"the device may be booting or unprogrammed; scan again later",
};
static const struct topic blocked = {
	"blocked-port",
	"run `rioctl fabric apply`, or `rioctl link recover` for this port",
};
static const struct topic duplicate = {
	"duplicate-id",
	"give each its own id with `rioctl fabric apply`, or by its strap pins",
};
static const struct topic locked = {
	"locked",
	"try again when that host has finished; if it has died, use --break-locks",
};
static const struct topic unexplored = {
	"unexplored",
	"scan from a host on its other side",
};
static const struct topic missing = {
	"missing",
	"see the findings about the links that lead to it",
};
static const struct topic unforwarded = {
	"not-forwarded",
	"load the values of `rioctl fabric header` in its firmware, or apply with --write-dsps; a DSP that runs under another id must be reset first",
};
static const struct topic unplanned = {
	"unplanned",
	"add it to the plan, or remove it",
};
static const struct topic miswired = {
	"miswired",
	"move the cable or the board, or correct the plan",
};
static const struct topic wrong_part = {
	"wrong-part",
	"correct the plan, or change the board",
};
static const struct topic link_down = {
	"link-down",
	"check the board and the cable; `rioctl doctor` says more",
};
static const struct topic link_speed = {
	"link-speed",
	"`rioctl doctor` says why a link trains low; or correct the plan",
};

void tell(struct riovc_fabric *fabric, const struct topic *topic,
	  const char *name, int port, u32 flags, const char *format, ...)
{
	char where[256], evidence[768];
	const struct riovc_finding finding = { topic->id, where, evidence,
					       topic->next, flags };
	va_list arguments;

	if (fabric->error)
		return;
	fabric->faults += !(flags & (RIOVC_FINDING_FIXED | RIOVC_FINDING_NOTE));
	if (!fabric->report)
		return;
	snprintf(where, sizeof(where), port == NO_PORT ? "%s" : "%s/%d", name,
		 port);
	va_start(arguments, format);
	vsnprintf(evidence, sizeof(evidence), format, arguments);
	va_end(arguments);
	fabric->report(&finding, fabric->user);
}

u32 mendable(const struct riovc_fabric *fabric)
{
	return RIOVC_FINDING_FIXABLE |
	       (fabric->mending ? RIOVC_FINDING_FIXED : 0);
}

static void report_port(struct riovc_fabric *fabric,
			const struct device *device, u32 number)
{
	const struct device_port *port = &device->ports[number];
	const bool revivable = planned_at(fabric, device, number) &&
			       !fabric->mending;

	if (port->info.flags & RIOVC_PORT_SILENT)
		tell(fabric, &silent, device->info.name, (int)number, 0,
		     "the link is up, and nothing answers across it");
	else if (!port->passes && port->status & REG_PORT_STATUS_OK)
		tell(fabric, &blocked, device->info.name, (int)number,
		     revivable ? RIOVC_FINDING_FIXABLE : 0,
		     "the link is up, but the port is %s",
		     riovc_link_state_name(port->info.state));
}

void report_unexplored(struct riovc_fabric *fabric, const struct device *sw)
{
	const char *why =
		"its route back to the mport leads through a switch that could not be crossed";

	if (sw->info.lock >= 0) {
		tell(fabric, &locked, sw->info.name, NO_PORT, 0,
		     "host %#x holds its lock, so nothing behind it was scanned",
		     sw->info.lock);
		return;
	}
	if (!sw->locked)
		why = "its host lock cannot be taken";
	else if (!(sw->features & REG_FEATURES_STANDARD_ROUTES))
		why = "it lacks the standard route registers";
	else if (sw->hops == HOPS_ENDPOINT - 1)
		why = "a hop count reaches no further";
	tell(fabric, &unexplored, sw->info.name, NO_PORT, 0, "%s", why);
}

static void report_device(struct riovc_fabric *fabric,
			  const struct device *device)
{
	const struct riovc_device *info = &device->info;

	if (info->flags & RIOVC_DEVICE_UNEXPLORED)
		report_unexplored(fabric, device);
	if (info->flags & RIOVC_DEVICE_DUPLICATE &&
	    fabric->by_id[info->id] != device)
		tell(fabric, &duplicate, info->name, NO_PORT,
		     !fabric->mending && (id_differs(fabric, device) ||
					  id_differs(fabric,
						     fabric->by_id[info->id])) ?
			     RIOVC_FINDING_FIXABLE :
			     0,
		     "it has id %#x, as %s has", info->id,
		     fabric->by_id[info->id]->info.name);
	for (u32 i = 0; i < info->port_count; i++)
		report_port(fabric, device, i);
}

void report_scan(struct riovc_fabric *fabric)
{
	struct device *device;

	for_each_device(fabric, device)
		report_device(fabric, device);
}

static void report_speed(struct riovc_fabric *fabric,
			 const struct device *device, u32 number,
			 const struct layout_link *link)
{
	const struct riovc_device_port *port = &device->ports[number].info;

	if (port->lanes && link->lanes && port->lanes != link->lanes)
		tell(fabric, &link_speed, device->info.name, (int)number, 0,
		     "the link is %ux, and is planned as %ux", port->lanes,
		     link->lanes);
	if (port->mbaud && link->mbaud && port->mbaud != link->mbaud)
		tell(fabric, &link_speed, device->info.name, (int)number, 0,
		     "the link runs at %u Mbaud, and is planned at %u",
		     port->mbaud, link->mbaud);
}

/* Once for each link, at the end that was found first. */
static void report_planned(struct riovc_fabric *fabric,
			   const struct device *device, u32 number,
			   const struct layout_port *planned)
{
	const struct layout_node *node =
		&fabric->layout->nodes[planned->far_node];
	const struct device *expected = fabric->by_node[planned->far_node];
	const struct device *far = device_across(fabric, device, number);
	const struct device_port *port = &device->ports[number];
	const char *name = device->info.name;

	if (far && !link_as_planned(fabric, device, number))
		tell(fabric, &miswired, name, (int)number, 0,
		     "it leads to port %u of %s, a %s, and is planned to lead to %s/%u",
		     port->info.far_port, far->info.name, far->info.part,
		     node->name, planned->far_port);
	else if (expected && expected->index < device->index)
		return;
	else if (far)
		report_speed(fabric, device, number,
			     &fabric->layout->links[planned->link]);
	else if (!(port->status & REG_PORT_STATUS_OK))
		tell(fabric, &link_down, name, (int)number,
		     port->info.state == RIOVC_LINK_DISABLED &&
				     !fabric->mending ?
			     RIOVC_FINDING_FIXABLE :
			     0,
		     "the link to %s/%u is %s", node->name, planned->far_port,
		     riovc_link_state_name(port->info.state));
	else if (port->passes && node_of(fabric, device)->dsp && !expected)
		tell(fabric, &unforwarded, name, (int)number,
		     fabric->write_dsps && !fabric->mending ?
			     RIOVC_FINDING_FIXABLE :
			     0,
		     "the link is up, but id %#x does not reach %s across it",
		     node->id, node->name);
}

static void report_node(struct riovc_fabric *fabric,
			const struct device *device,
			const struct layout_node *node)
{
	if (!part_fits(node->part, device))
		tell(fabric, &wrong_part, node->name, NO_PORT, 0,
		     "it is a %s (identity 0x%08x), and is planned as a %s",
		     device->info.part, device->info.identity,
		     node->part->name);
	for (u32 i = 0; i < device->info.port_count; i++) {
		const struct layout_port *planned = planned_at(fabric, device,
							       i);
		const struct device *far = device_across(fabric, device, i);

		if (planned)
			report_planned(fabric, device, i, planned);
		else if (far && far->info.node >= 0 &&
			 far->index >= device->index &&
			 !planned_at(fabric, far,
				     device->ports[i].info.far_port))
			tell(fabric, &unplanned, node->name, (int)i, 0,
			     "the plan has no link from here to %s/%u",
			     far->info.name, device->ports[i].info.far_port);
	}
}

void report_wiring(struct riovc_fabric *fabric)
{
	const struct riovc_layout *layout = fabric->layout;
	struct device *device;

	for_each_device(fabric, device) {
		if (device->info.node >= 0)
			report_node(fabric, device, node_of(fabric, device));
		else
			tell(fabric, &unplanned, device->parent->info.name,
			     (int)device->info.parent_port, 0,
			     "the plan has no place for %s, a %s, which is here",
			     device->info.name, device->info.part);
	}
	for (u32 i = 0; i < layout->node_count; i++)
		if (!fabric->by_node[i])
			tell(fabric, &missing, layout->nodes[i].name, NO_PORT,
			     0, "the scan does not reach this %s",
			     layout->nodes[i].part->name);
}
