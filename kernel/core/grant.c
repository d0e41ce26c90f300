// SPDX-License-Identifier: MIT
/* The users whom an administrator has let take the direct path. */
#include "kernel/core/internal.h"

/* Gives the count if there is none. */
static u32 find_grant(const struct riovc_core *core, u32 uid)
{
	u32 i = 0;

	while (i < core->grant_count && core->grants[i] != uid)
		i++;
	return i;
}

static bool has_grant(const struct riovc_core *core, u32 uid)
{
	return find_grant(core, uid) < core->grant_count;
}

bool riovc_granted(const struct riovc_endpoint *endpoint)
{
	return endpoint->caller.privileged ||
	       has_grant(endpoint->core, endpoint->caller.uid);
}

int riovc_grants_check(const struct riovc_core *core,
		       const struct riovc_mport_change *change,
		       const char **why)
{
	const bool revoke = change->mask & RIOVC_CHANGE_REVOKE;

	if (revoke && !has_grant(core, change->revoke))
		return riovc_refuse(why, -ENOENT, "that user has no grant");
	if (change->mask & RIOVC_CHANGE_GRANT && !revoke &&
	    core->grant_count == RIOVC_GRANTS_MAX &&
	    !has_grant(core, change->grant))
		return riovc_refuse(why, -ENOSPC,
				    "an mport has grants for at most 64 users");
	return 0;
}

/* Channels that are already on the direct path stay on it. */
void riovc_grants_change(struct riovc_core *core,
			 const struct riovc_mport_change *change)
{
	if (change->mask & RIOVC_CHANGE_REVOKE) {
		const u32 i = find_grant(core, change->revoke);

		core->grants[i] = core->grants[--core->grant_count];
	}
	if (change->mask & RIOVC_CHANGE_GRANT &&
	    !has_grant(core, change->grant))
		core->grants[core->grant_count++] = change->grant;
}
