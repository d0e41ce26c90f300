// SPDX-License-Identifier: MIT
/* The ioctls of link health. */
#include "kernel/core/internal.h"

int riovc_call_for_links(struct riovc_endpoint *endpoint, u32 command,
			 union riovc_call *call)
{
	struct riovc_core *core = endpoint->core;
	const char **why = &endpoint->why;

	if (!endpoint->caller.privileged)
		return riovc_refuse(
			why, -EPERM,
			"a port's registers and events need CAP_SYS_RAWIO");

	switch (command) {
	case RIOVC_IOC_SNAPSHOT:
		return riovc_core_snapshot(core, &call->snapshot, why);
	case RIOVC_IOC_RATES:
		return riovc_core_rates(core, &call->rates, why);
	}
	return -ENOTTY;
}
