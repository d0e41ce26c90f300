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
