// SPDX-License-Identifier: GPL-2.0-only
/* The devices that Linux's RapidIO core has registered. */
#include <linux/rio_drv.h>

#include "kernel/driver/device.h"

struct listing {
	const struct rio_mport *mport;
	struct riovc_claims *claims;
};

/* Removing a device waits for this, so its net is there too. */
static int list_device(struct device *dev, void *context)
{
	const struct rio_dev *rdev = to_rio_dev(dev);
	const struct listing *listing = context;
	struct riovc_claims *claims = listing->claims;
	const u32 number = claims->total++;
	struct riovc_claim *claim;

	if (number < claims->first ||
	    number - claims->first >= RIOVC_CLAIMS_BATCH)
		return 0;

	claim = &claims->devices[number - claims->first];
	claim->identity = (u32)rdev->did << 16 | rdev->vid;
	claim->tag = rdev->comp_tag;
	claim->destid = rdev->destid;
	claim->hops = rdev->hopcount;
	if (rdev->pef & RIO_PEF_SWITCH)
		claim->flags |= RIOVC_CLAIM_SWITCH;
	if (riovc_finder_of(rdev) == listing->mport)
		claim->flags |= RIOVC_CLAIM_OURS;
	return 0;
}

void riovc_claims_list(void *host, struct riovc_claims *claims)
{
	const struct riovc_device *device = host;
	struct listing listing = { .mport = device->mport, .claims = claims };

	if (READ_ONCE(device->mport->net))
		claims->flags |= RIOVC_CLAIMS_ENUMERATED;
	bus_for_each_dev(&rio_bus_type, NULL, &listing, list_device);
}
