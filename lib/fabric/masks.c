// SPDX-License-Identifier: MIT
/*
 * Taking a switch's multicast masks to the tables'. A mask that changes hands
 * first loses its old ids, so that they never reach the new members.
 */
#include "lib/fabric/fabric.h"

static const struct topic multicast_mask = { "multicast-mask", NEXT_APPLY };

/* The number of the multicast for which the tables use @mask, or -1. */
static int user_of(const struct riovc_fabric *fabric, const struct device *sw,
		   u32 mask)
{
	for (u32 i = 0; i < fabric->layout->multicast_count; i++)
		if (riovc_tables_mask(fabric->tables, sw->info.node, i) ==
		    (int)mask)
			return (int)i;
	return -1;
}

/* A Tsi721 sends 8-bit ids in any fabric. */
static struct association association_of(const struct riovc_fabric *fabric,
					 u32 number, u32 mask)
{
	const struct riovc_layout *layout = fabric->layout;
	const struct layout_multicast *multicast = &layout->multicasts[number];

	return (struct association){
		.mask = mask,
		.id = multicast->id,
		.wide = multicast->id > UINT8_MAX ||
			(layout->id_bits == 16 &&
			 layout->nodes[multicast->from].part->kind !=
				 PART_TSI721),
	};
}

static bool is_empty(struct riovc_fabric *fabric, struct device *sw, u32 mask)
{
	for (u32 i = 0; i < sw->info.port_count; i++)
		if (mask_holds(fabric, sw, mask, i))
			return false;
	return true;
}

static bool evict(struct riovc_fabric *fabric, struct device *sw,
		  struct association old)
{
	if (fabric->error || !mask_serves(fabric, sw, old))
		return false;
	if (fabric->mending)
		mask_associate(fabric, sw, old, false);
	tell(fabric, &multicast_mask, sw->info.name, NO_PORT, mendable(fabric),
	     "id %#x should not be associated with mask %u", old.id, old.mask);
	return true;
}

/* A switch can only be asked about one id at a time, so the likely ones go first. */
static void evict_all(struct riovc_fabric *fabric, struct device *sw, u32 mask)
{
	const bool wide = fabric->layout->id_bits == 16;
	bool used[ROUTE_BLOCKS], any = false;

	blocks_in_use(fabric, used);
	for (u32 id = 0; id <= UINT8_MAX; id++)
		any |= evict(fabric, sw,
			     (struct association){ mask, id, false });
	for (u32 id = 0; wide && id <= U16_MAX; id++)
		if (used[id / ROUTE_BLOCK])
			any |= evict(fabric, sw,
				     (struct association){ mask, id, true });
	for (u32 id = 0; wide && !any && id <= U16_MAX; id++)
		if (!used[id / ROUTE_BLOCK])
			any = evict(fabric, sw,
				    (struct association){ mask, id, true });
}

static void mend_port(struct riovc_fabric *fabric, struct device *sw,
		      int number, u32 mask, u32 port)
{
	const bool wanted = number >= 0 &&
			    riovc_tables_mask_has(fabric->tables, sw->info.node,
						  number, port) > 0;
	u32 flags = mendable(fabric);

	if (mask_holds(fabric, sw, mask, port) == wanted)
		return;
	if (fabric->mending) {
		mask_change(fabric, sw, mask, port, wanted);
		if (mask_holds(fabric, sw, mask, port) != wanted)
			flags = 0;
	}
	tell(fabric, &multicast_mask, sw->info.name, (int)port, flags,
	     "mask %u %s this port, for %s", mask,
	     wanted ? "lacks" : "should not hold",
	     number < 0 ? "no multicast" :
			  fabric->layout->multicasts[number].name);
}

/* The ports come first, since an empty mask drops what it is given. */
static void mend_mask(struct riovc_fabric *fabric, struct device *sw, u32 mask)
{
	const int number = user_of(fabric, sw, mask);
	struct association wanted = {};
	u32 flags = mendable(fabric);
	bool served = false;

	if (number >= 0) {
		wanted = association_of(fabric, number, mask);
		served = mask_serves(fabric, sw, wanted);
	}
	if (!served && !is_empty(fabric, sw, mask))
		evict_all(fabric, sw, mask);
	for (u32 i = 0; i < sw->info.port_count; i++)
		mend_port(fabric, sw, number, mask, i);
	if (served || number < 0)
		return;
	if (fabric->mending) {
		mask_associate(fabric, sw, wanted, true);
		if (!mask_serves(fabric, sw, wanted))
			flags = 0;
	}
	tell(fabric, &multicast_mask, sw->info.name, NO_PORT, flags,
	     "id %#x, of %s, is not associated with mask %u", wanted.id,
	     fabric->layout->multicasts[number].name, mask);
}

/* Masks are dealt from 0 up, so those of an earlier layout end at an empty one. */
void mend_masks(struct riovc_fabric *fabric, struct device *sw)
{
	const u32 count = mask_count(fabric, sw);
	u32 end = 0;

	for (u32 i = 0; i < fabric->layout->multicast_count; i++) {
		const int mask = riovc_tables_mask(fabric->tables,
						   sw->info.node, i);

		if (mask >= (int)end)
			end = mask + 1;
	}
	while (end < count && !is_empty(fabric, sw, end))
		end++;
	while (end--)
		mend_mask(fabric, sw, end);
}
