// SPDX-License-Identifier: MIT
/* Snapshots and the driver's watcher, through an mport's handle. */
#include <riovc/watch.h>

#include "lib/error.h"
#include "lib/mport/handle.h"

int riovc_snapshot_take(struct riovc_mport *mport,
			const struct riovc_site *site,
			struct riovc_snapshot *snapshot)
{
	struct riovc_snapshot taken = { .site = *site };
	const int error = port_call(mport->port, RIOVC_IOC_SNAPSHOT, &taken);

	if (!error)
		*snapshot = taken;
	return error;
}

int riovc_rates_set(struct riovc_mport *mport, struct riovc_rates *rates)
{
	return port_call(mport->port, RIOVC_IOC_RATES, rates);
}

int riovc_port_watch(struct riovc_mport *mport, const struct riovc_site *site,
		     unsigned int interval_ms, unsigned int flags)
{
	struct riovc_watch watch = { *site, interval_ms, flags };

	if (flags & ~RIOVC_WATCH_WHILE_OPEN)
		return fail(-EINVAL, "a watch has no flag %#x",
			    flags & ~RIOVC_WATCH_WHILE_OPEN);
	return port_call(mport->port, RIOVC_IOC_WATCH, &watch);
}

int riovc_port_unwatch(struct riovc_mport *mport, const struct riovc_site *site)
{
	struct riovc_watch watch = { .site = *site, .flags = RIOVC_WATCH_END };

	return port_call(mport->port, RIOVC_IOC_WATCH, &watch);
}

int riovc_port_forget(struct riovc_mport *mport,
		      const struct riovc_snapshot *snapshot)
{
	struct riovc_snapshot port = *snapshot;

	return port_call(mport->port, RIOVC_IOC_FORGET, &port);
}

int riovc_mport_hold(struct riovc_mport *mport, int held)
{
	struct riovc_hold hold = { .held = !!held };

	return port_call(mport->port, RIOVC_IOC_HOLD, &hold);
}

int riovc_port_inject(struct riovc_mport *mport, const struct riovc_site *site,
		      uint32_t value, unsigned int ms)
{
	struct riovc_inject inject = { *site, value, ms };

	return port_call(mport->port, RIOVC_IOC_INJECT, &inject);
}

int riovc_event_next(struct riovc_mport *mport, uint64_t after,
		     struct riovc_link_event *event)
{
	struct riovc_link_event next = { .sequence = after };
	const int error = port_call(mport->port, RIOVC_IOC_EVENT, &next);

	if (!error)
		*event = next;
	return error;
}

const char *riovc_cause_name(uint32_t cause)
{
	/* By bit. */
	static const char *const names[] = {
		"link-down",   "link-up",    "degraded", "failed",  "stopped",
		"resumed",     "dropped",    "errors",	 "capture", "logical",
		"retry-limit", "port-write", "silent",	 "answers",
	};
	const unsigned int bit = fls(cause) - 1;

	return is_power_of_2(cause) && bit < ARRAY_SIZE(names) ? names[bit] :
								 NULL;
}
