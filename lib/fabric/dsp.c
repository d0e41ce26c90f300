// SPDX-License-Identifier: MIT
/*
 * A DSP's forwarding registers, which only NREAD and NWRITE_R reach. TI does not
 * state the byte order of that way, so it is found by reading the identity.
 */
#include <stdio.h>

#include <riovc/raw.h>

#include "lib/fabric/fabric.h"

#define TRANSFER_TIMEOUT_MS 10000

#define NEXT_FIRMWARE \
	"have its firmware set its id, and load the values of `rioctl fabric header`"

static const struct topic dsp_register = {
	"dsp-register",
	NEXT_FIRMWARE ", or apply with --write-dsps",
};
static const struct topic dsp_own_id = { "dsp-own-id", NEXT_FIRMWARE };
static const struct topic dsp_unread = { "dsp-unread", NEXT_FIRMWARE };

const struct dsp_family *dsp_family_at(const struct riovc_fabric *fabric,
				       const struct device *device)
{
	const struct layout_node *node = node_of(fabric, device);
	const int part = part_find(device->info.part);

	if (device_vendor(device) != REG_IDENTITY_VENDOR_TI)
		return NULL;
	if (node)
		return node->dsp;
	return part < 0 ? NULL : dsp_family_of(part_get(part));
}

u32 dsp_read(struct dsp_access *access, u32 address)
{
	__be32 word = 0;

	access->error = access->error ?:
				riovc_raw_read(access->fabric->raw, access->id,
					       address, &word, sizeof(word), 0,
					       TRANSFER_TIMEOUT_MS);
	return access->swapped ? __builtin_bswap32(be32_to_cpu(word)) :
				 be32_to_cpu(word);
}

static void dsp_write(struct dsp_access *access, u32 address, u32 value)
{
	const __be32 word =
		cpu_to_be32(access->swapped ? __builtin_bswap32(value) : value);

	access->error = access->error ?:
				riovc_raw_write(access->fabric->raw, access->id,
						address, &word, sizeof(word),
						RIOVC_RAW_ACK_ALL,
						TRANSFER_TIMEOUT_MS);
}

static int open_raw(struct riovc_fabric *fabric)
{
	struct riovc_info info = {};
	char number[sizeof("4294967295")];
	int error;

	if (fabric->raw)
		return 0;
	error = port_call(fabric->mport->port, RIOVC_IOC_INFO, &info);
	if (!error && !(info.features & RIOVC_FEATURE_DMA))
		return fail(-EOPNOTSUPP, "the mport has no DMA");
	snprintf(number, sizeof(number), "%u", info.mport);
	return error ?: riovc_raw_open(number, &fabric->raw);
}

int dsp_open(struct dsp_access *access, struct riovc_fabric *fabric,
	     const struct device *device, s32 id)
{
	const struct dsp_family *family = dsp_family_at(fabric, device);
	const u32 identity = device->info.identity;
	u32 seen;

	*access = (struct dsp_access){ .fabric = fabric,
				       .family = family,
				       .id = id };
	if (id < 0 || device->info.flags & RIOVC_DEVICE_DUPLICATE)
		access->error = fail(-EADDRNOTAVAIL, "it has no id of its own");
	access->error = access->error ?: open_raw(fabric);
	seen = dsp_read(access, family->base + family->configuration +
					REG_DEVICE_IDENTITY);
	if (access->error)
		return access->error;

	access->swapped = __builtin_bswap32(seen) == identity;
	if (access->swapped == (seen == identity))
		access->error = fail(
			-EPROTO,
			"the byte order is not known: its identity is 0x%08x by maintenance, and 0x%08x by NREAD",
			identity, seen);
	seen = dsp_read(access,
			family->base + family->configuration + REG_BASE_ID);
	if (!access->error && seen != device->base_id)
		access->error = fail(-EADDRNOTAVAIL,
				     "another DSP answers to its id");
	return access->error;
}

/* One that neither forwards nor joins a multicast is left in peace. */
static bool has_entries(const struct riovc_fabric *fabric,
			const struct device *device)
{
	struct riovc_dsp_register reg;

	for (u32 i = 0;
	     !riovc_tables_dsp(fabric->tables, device->info.node, i, &reg); i++)
		if (!reg.unused)
			return true;
	return false;
}

static void mend_register(struct dsp_access *access,
			  const struct device *device,
			  const struct riovc_dsp_register *reg)
{
	struct riovc_fabric *fabric = access->fabric;
	const u32 had = dsp_read(access, reg->address);
	u32 flags = fabric->write_dsps ? mendable(fabric) : 0;

	if (access->error || (had & reg->mask) == reg->value)
		return;
	if (flags & RIOVC_FINDING_FIXED) {
		dsp_write(access, reg->address,
			  (had & ~reg->mask) | reg->value);
		if ((dsp_read(access, reg->address) & reg->mask) !=
			    reg->value ||
		    access->error)
			flags = 0;
	}
	tell(fabric, &dsp_register, device->info.name, NO_PORT, flags,
	     "%s is 0x%08x, and is planned as 0x%08x", reg->name,
	     had & reg->mask, reg->value);
}

static void mend_own_id(struct dsp_access *access, const struct device *device)
{
	const struct riovc_dsp_register reg = {
		.name = "DEVICEID_REG1",
		.address = access->family->base + access->family->own_id,
		.value = base_id_of(node_of(access->fabric, device)->id),
		.mask = DSP_ID_UNSET,
	};

	mend_register(access, device, &reg);
}

/* Set the route for @id towards the DSP in each switch, or put back @saved. */
static void lend_routes(struct riovc_fabric *fabric, struct device *dsp, u32 id,
			u8 *saved, bool back)
{
	for (struct device *on = dsp; on->parent->parent; on = on->parent) {
		struct device *sw = on->parent;

		if (!back)
			saved[sw->hops] = route_read(fabric, sw, id);
		route_write(fabric, sw, id,
			    back ? saved[sw->hops] : on->info.parent_port);
	}
}

/* If it has been set, it takes data for that id alone, and so this write too. */
static bool write_own_id(struct riovc_fabric *fabric, struct device *dsp)
{
	const struct dsp_family *family = dsp_family_at(fabric, dsp);
	const u32 id = dsp->old_id;
	struct dsp_access access;
	u8 saved[HOPS_ENDPOINT];

	if (!fabric->write_dsps || dsp->info.flags & RIOVC_DEVICE_FORWARDED ||
	    fabric->by_id[id] || is_spoken_for(fabric, id) ||
	    id == fabric->scratch)
		return false;
	fabric->restoring = true;
	lend_routes(fabric, dsp, id, saved, false);
	if (!dsp_open(&access, fabric, dsp, (s32)id))
		dsp_write(&access, family->base + family->own_id, dsp->base_id);
	lend_routes(fabric, dsp, id, saved, true);
	fabric->restoring = false;
	return !access.error;
}

static void follow_new_id(struct riovc_fabric *fabric, struct device *dsp)
{
	if (dsp->old_id >= 0 && dsp->old_id != dsp->info.id &&
	    !write_own_id(fabric, dsp))
		tell(fabric, &dsp_own_id, dsp->info.name, NO_PORT,
		     RIOVC_FINDING_NOTE,
		     "it takes data by DEVICEID_REG1, which may still hold id %#x",
		     dsp->old_id);
}

void mend_dsp(struct riovc_fabric *fabric, struct device *device,
	      bool reachable)
{
	const struct dsp_family *family = dsp_family_at(fabric, device);
	struct riovc_dsp_register reg;
	struct dsp_access access;

	if (family && family->own_id)
		follow_new_id(fabric, device);
	if (!family || !(fabric->write_dsps || has_entries(fabric, device)))
		return;
	if (!reachable) {
		tell(fabric, &dsp_unread, device->info.name, NO_PORT,
		     RIOVC_FINDING_NOTE,
		     "its forwarding registers can be read only once ids, routes and ports are as planned");
		return;
	}
	if (!dsp_open(&access, fabric, device, device->info.id) &&
	    family->own_id)
		mend_own_id(&access, device);
	for (u32 i = 0;
	     !access.error &&
	     !riovc_tables_dsp(fabric->tables, device->info.node, i, &reg);
	     i++)
		mend_register(&access, device, &reg);
	if (access.error)
		tell(fabric, &dsp_unread, device->info.name, NO_PORT,
		     access.error == -EOPNOTSUPP && !fabric->write_dsps ?
			     RIOVC_FINDING_NOTE :
			     0,
		     "its forwarding registers cannot be reached: %s",
		     riovc_last_error());
}

static enum dsp_state compare(struct riovc_fabric *fabric,
			      const struct device *dsp)
{
	struct riovc_dsp_register reg;
	struct dsp_access access;
	bool same = true;

	dsp_open(&access, fabric, dsp, dsp->info.id);
	for (u32 i = 0;
	     same && !riovc_tables_dsp(fabric->tables, dsp->info.node, i, &reg);
	     i++)
		same = (dsp_read(&access, reg.address) & reg.mask) == reg.value;
	if (access.error)
		return DSP_UNREADABLE;
	return same ? DSP_AGREES : DSP_DIFFERS;
}

static bool has_say(const struct riovc_fabric *fabric,
		    const struct device *device)
{
	return is_managed(device) && dsp_family_at(fabric, device) &&
	       passes_on(node_of(fabric, device));
}

bool dsps_agree(struct riovc_fabric *fabric)
{
	struct device *device;

	for_each_device(fabric, device)
		if (has_say(fabric, device) &&
		    !(device->info.flags & RIOVC_DEVICE_FORWARDED) &&
		    compare(fabric, device) != DSP_AGREES)
			return false;
	return true;
}

bool leads_to_stale_dsp(struct riovc_fabric *fabric, const struct device *sw,
			int port, u32 id)
{
	struct device *dsp = port < 0 ? NULL : device_across(fabric, sw, port);

	if (fabric->write_dsps || !dsp || !has_say(fabric, dsp) ||
	    node_of(fabric, dsp)->id == id)
		return false;
	if (dsp->dsp_state == DSP_UNASKED)
		dsp->dsp_state = compare(fabric, dsp);
	return dsp->dsp_state == DSP_DIFFERS;
}
