// SPDX-License-Identifier: MIT
/* Giving a device the id of its position, unless something depends on the old one. */
#include <stdio.h>

#include "lib/fabric/fabric.h"

static const struct topic wrong_id = { "id", NEXT_APPLY };
static const struct topic taken_id = {
	"id-in-use",
	"give the multicast another id, or add that device to the plan",
};
static const struct topic fixed_id = {
	"id-in-use",
	"make the plan agree with the fabric; or restart its board with no kernel scan, and apply before its drivers open a mailbox",
};

/* The 8-bit id counts in any fabric, since a Tsi721 knows no other. */
bool id_differs(const struct riovc_fabric *fabric, const struct device *device)
{
	const struct layout_node *node = node_of(fabric, device);

	if (!node || device_is_switch(device))
		return false;
	return device->info.id != (s32)node->id ||
	       REG_GET(REG_BASE_ID_8, device->base_id) != (u8)node->id;
}

static bool is_tsi721(const struct device *device)
{
	return device->info.identity == REG_IDENTITY_TSI721;
}

static bool is_unset(u32 id)
{
	return id == UINT8_MAX || id == U16_MAX;
}

static bool is_registered(const struct riovc_fabric *fabric,
			  const struct device *device)
{
	const struct claims *claims = &fabric->claims;

	if (!device->parent && claims->enumerated)
		return true;
	for (u32 i = 0; i < claims->count; i++) {
		const struct claim *claim = &claims->devices[i];

		if (!claim->is_switch && claim->destid == device->info.id &&
		    claim->identity == device->info.identity &&
		    (claim->ours || claim->tag == device->info.tag))
			return true;
	}
	return false;
}

static const char *local_obstacle(const struct riovc_fabric *fabric,
				  const struct device *local)
{
	const struct device *far = device_across(fabric, local, 0);

	if (fabric->claims.mailbox_opened && local->info.id >= 0)
		return "its mailbox has been opened, and takes messages only for the old id";
	if (far && (!link_as_planned(fabric, local, 0) ||
		    !part_fits(node_of(fabric, far)->part, far)))
		return "its link does not lead where that node's should, so the mport is some other node";
	return NULL;
}

/*
 * rio_cm opens a mailbox before there is an id, and that binds it to none. The
 * register is 0 until the first open, so id 0 hides that.
 */
static const char *tsi721_obstacle(struct riovc_fabric *fabric,
				   struct device *device, u32 planned)
{
	const u32 latched = device_read(fabric, device, REG_TSI721_INBOUND_ID);

	if (!latched && !device->info.id &&
	    device->ports[device->entry].control & REG_PORT_CONTROL_ENABLES)
		return "with id 0, a Tsi721 does not show whether its mailbox has been opened";
	if (!latched || is_unset(latched) || latched == planned)
		return NULL;
	return "its mailbox has been opened, and a Tsi721 takes messages only for the id that it had then";
}

const char *id_obstacle(struct riovc_fabric *fabric, struct device *device)
{
	const u32 planned = node_of(fabric, device)->id;
	const char *why = NULL;

	if (device->info.id == (s32)planned)
		return NULL;
	if (is_registered(fabric, device))
		why = "the kernel has registered it, and would go on using the old id";
	else if (!device->parent)
		why = local_obstacle(fabric, device);
	else if (is_tsi721(device))
		why = tsi721_obstacle(fabric, device, planned);
	if (!why && is_strangers_id(fabric, planned))
		why = "a device that has no place in the plan has that id";
	return why;
}

/* A mailbox that is bound to no id, or perhaps to a strap id of 0, follows. */
static void write_id(struct riovc_fabric *fabric, struct device *device, u32 id)
{
	if (is_tsi721(device) &&
	    ((device->parent && !device->info.id) ||
	     is_unset(device_read(fabric, device, REG_TSI721_INBOUND_ID))))
		device_write(fabric, device, REG_TSI721_INBOUND_ID, id);
	if (fabric->error)
		return;
	device->old_id = device->info.id;
	device->base_id = base_id_of(id);
	device_write(fabric, device, REG_BASE_ID, device->base_id);
	device->renumbered = true;
}

void mend_id(struct riovc_fabric *fabric, struct device *device)
{
	char had[sizeof("id 0xffffffff")] = "no id";
	const char *obstacle;
	u32 id;

	if (!id_differs(fabric, device))
		return;
	id = node_of(fabric, device)->id;
	if (device->info.id >= 0)
		snprintf(had, sizeof(had), "id %#x", device->info.id);
	obstacle = id_obstacle(fabric, device);
	if (obstacle) {
		tell(fabric, &fixed_id, device->info.name, NO_PORT, 0,
		     "it has %s and cannot be given %#x: %s", had, id,
		     obstacle);
		return;
	}
	if (fabric->mending)
		write_id(fabric, device, id);
	tell(fabric, &wrong_id, device->info.name, NO_PORT, mendable(fabric),
	     "it has %s, and is planned to have %#x", had, id);
}

const struct layout_multicast *report_taken_multicasts(
	struct riovc_fabric *fabric)
{
	const struct layout_multicast *first = NULL;

	for (u32 i = 0; i < fabric->layout->multicast_count; i++) {
		const struct layout_multicast *one =
			&fabric->layout->multicasts[i];

		if (!is_strangers_id(fabric, one->id))
			continue;
		tell(fabric, &taken_id, one->name, NO_PORT, 0,
		     "a device that has no place in the plan has its id, %#x",
		     one->id);
		first = first ?: one;
	}
	return first;
}

/* It may answer to no other id now, so this must wait for the new routes. */
void confirm_id(struct riovc_fabric *fabric, struct device *device)
{
	u32 id;

	if (!device->renumbered)
		return;
	device->renumbered = false;
	id = node_of(fabric, device)->id;
	if (device->parent && id < all_ones(fabric->mport_bits))
		device->by_id = (s32)id;
	device->base_id = device_read(fabric, device, REG_BASE_ID);
	if (!fabric->error &&
	    id_in_register(fabric, device->base_id) != (s32)id)
		fabric->error = fail(-EIO, "%s does not keep its new id",
				     device->info.name);
}
