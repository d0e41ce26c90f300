// SPDX-License-Identifier: MIT
#include "lib/health/access.h"

int access_open(struct access *access, struct riovc_mport *mport,
		const struct riovc_site *site)
{
	*access = (struct access){ .mport = mport };
	access->error = riovc_snapshot_take(mport, site, &access->snapshot);
	return access->error;
}

int access_refresh(struct access *access)
{
	const struct riovc_site site = access->snapshot.site;
	struct riovc_snapshot fresh;

	if (!access->error)
		access->error = riovc_snapshot_take(access->mport, &site,
						    &fresh);
	if (!access->error)
		access->snapshot = fresh;
	return access->error;
}

static int destid_of(const struct riovc_site *site)
{
	return site->flags & RIOVC_SITE_REMOTE ? site->destid : RIOVC_LOCAL;
}

u32 access_read(struct access *access, u32 offset)
{
	const struct riovc_site *site = &access->snapshot.site;
	u32 value = 0;

	if (!access->error)
		access->error = riovc_reg_read(access->mport, destid_of(site),
					       site->hops, offset, &value);
	return value;
}

void access_write(struct access *access, u32 offset, u32 value)
{
	const struct riovc_site *site = &access->snapshot.site;

	if (!access->error)
		access->error = riovc_reg_write(access->mport, destid_of(site),
						site->hops, offset, value);
}

void access_change(struct access *access, u32 offset, u32 mask, u32 bits)
{
	const u32 old = access_read(access, offset);

	if ((old & mask) != bits)
		access_write(access, offset, (old & ~mask) | bits);
}
