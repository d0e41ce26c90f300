// SPDX-License-Identifier: MIT
/* Giving a device the id of its position, unless something depends on the old one. */
#include <stdio.h>

#include "lib/fabric/fabric.h"

static const struct topic wrong_id = { "id", NEXT_APPLY };
static const struct topic fixed_id = {
	"id-in-use",
	"give it this id in the plan; or restart its board with no kernel scan, and apply before its drivers open a mailbox",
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

/* rio_cm opens a mailbox before there is an id, and that binds it to none. */
const char *id_obstacle(struct riovc_fabric *fabric, struct device *device)
{
	const s32 planned = (s32)node_of(fabric, device)->id;
	u32 latched;

	if (device->info.id == planned)
		return NULL;
	if (is_registered(fabric, device))
		return "the kernel has registered it, and would go on using the old id";
	if (!device->parent && fabric->claims.mailbox_opened &&
	    device->info.id >= 0)
		return "its mailbox has been opened, and takes messages only for the old id";
	if (!device->parent || !is_tsi721(device))
		return NULL;

	latched = device_read(fabric, device, REG_TSI721_INBOUND_ID);
	if (!latched && !device->info.id)
		return "with id 0, a Tsi721 does not show whether its mailbox has been opened";
	if (!latched || is_unset(latched) || latched == (u32)planned)
		return NULL;
	return "its mailbox has been opened, and a Tsi721 takes messages only for the id that it had then";
}

static void write_id(struct riovc_fabric *fabric, struct device *device, u32 id)
{
	if (is_tsi721(device) &&
	    is_unset(device_read(fabric, device, REG_TSI721_INBOUND_ID)))
		device_write(fabric, device, REG_TSI721_INBOUND_ID, id);
	if (fabric->error)
		return;
	dsp_renumber(fabric, device, base_id_of(id));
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
