// SPDX-License-Identifier: MIT
/* The ioctls of link health. */
#include "kernel/core/internal.h"

static int next_event(struct riovc_core *core, struct riovc_link_event *event,
		      const char **why)
{
	u64 cursor = event->sequence;

	if (riovc_core_next_event(core, &cursor, event))
		return 0;
	return riovc_refuse(why, -ENOENT, "the history has no later event");
}

int riovc_call_for_links(struct riovc_endpoint *endpoint, u32 command,
			 union riovc_call *call)
{
	struct riovc_core *core = endpoint->core;
	const char **why = &endpoint->why;

	if (!endpoint->caller.privileged)
		return riovc_refuse(
			why, -EPERM,
			"a port's registers and events need CAP_SYS_RAWIO");

	endpoint->watching = true;
	switch (command) {
	case RIOVC_IOC_SNAPSHOT:
		return riovc_core_snapshot(core, &call->snapshot, why);
	case RIOVC_IOC_RATES:
		return riovc_core_rates(core, &call->rates, why);
	case RIOVC_IOC_WATCH:
		return riovc_core_set_watch(core, endpoint, &call->watch, why);
	case RIOVC_IOC_EVENT:
		return next_event(core, &call->event, why);
	case RIOVC_IOC_FORGET:
		return riovc_forget(core, &call->snapshot, why);
	case RIOVC_IOC_HOLD:
		return riovc_hold(endpoint, &call->hold);
	case RIOVC_IOC_INJECT:
		return riovc_inject(endpoint, &call->inject);
	}
	return -ENOTTY;
}
