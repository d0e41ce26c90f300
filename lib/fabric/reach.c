// SPDX-License-Identifier: MIT
/*
 * Maintenance to a device by its position. Its id may be unset or another's, so
 * the packet carries the scratch id, which each switch on the way is steered to
 * send towards it.
 */
#include "lib/fabric/fabric.h"

/* A parent's steering needs its own parents', and a path has 255 at most. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void steer(struct riovc_fabric *fabric, struct device *device)
{
	struct device *parent = device->parent;

	if (!parent || !device_is_switch(parent))
		return;
	if (parent->scratch.taken &&
	    parent->scratch.now == device->info.parent_port)
		steer(fabric, parent);
	else
		route_borrow(fabric, parent, &parent->scratch, fabric->scratch,
			     device->info.parent_port);
}

struct riovc_site device_site(struct riovc_fabric *fabric,
			      struct device *device, u32 port)
{
	struct riovc_site site = { .port = device->first_port + port };

	if (!device->parent)
		return site;
	site.flags = RIOVC_SITE_REMOTE;
	site.hops = device_is_switch(device) ? device->hops : HOPS_ENDPOINT;
	if (device->by_id >= 0) {
		site.destid = device->by_id;
		return site;
	}
	/* What is not yet known may be a switch. */
	site.hops = device->hops;
	site.destid = fabric->scratch;
	steer(fabric, device);
	return site;
}

static bool may_proceed(struct riovc_fabric *fabric)
{
	if (fabric->restoring || !fabric->proceed ||
	    fabric->proceed(fabric->transactions, fabric->user))
		return true;
	fabric->error = fail(-EINTR, "interrupted");
	return false;
}

static u32 transact(struct riovc_fabric *fabric, struct device *device,
		    u32 offset, bool write, u32 value)
{
	const struct riovc_site site = device_site(fabric, device, 0);
	const int destid = device->parent ? site.destid : RIOVC_LOCAL;

	if (fabric->error || !may_proceed(fabric))
		return 0;
	fabric->transactions += destid != RIOVC_LOCAL;
	fabric->error = write ? riovc_reg_write(fabric->mport, destid,
						site.hops, offset, value) :
				riovc_reg_read(fabric->mport, destid, site.hops,
					       offset, &value);
	if (fabric->error == -EIO) {
		device->gone = true;
		if (device->info.name && !fabric->restoring)
			error_set("%s has stopped answering",
				  device->info.name);
	}
	return fabric->error ? 0 : value;
}

u32 device_read(struct riovc_fabric *fabric, struct device *device, u32 offset)
{
	return transact(fabric, device, offset, false, 0);
}

void device_write(struct riovc_fabric *fabric, struct device *device,
		  u32 offset, u32 value)
{
	transact(fabric, device, offset, true, value);
}

bool went_unanswered(struct riovc_fabric *fabric)
{
	/* The probe itself may have stopped the mport's link. */
	if (fabric->error != -EIO && fabric->error != -ENOLINK)
		return false;
	fabric->error = 0;
	return true;
}
