// SPDX-License-Identifier: MIT
/*
 * Checking a fabric against its layout, and taking it there. Both take the same
 * steps, so a check is a true dry run. No step depends on a record of an earlier
 * run, so an apply that was cut short is finished by the next.
 */
#include <stdlib.h>

#include "lib/fabric/fabric.h"

/* A break in a ring of DSPs shows only once the DSP before it is reached. */
#define REPLANS_MAX 8

/* Returns the number of faults, or an error. */
static int audit(struct riovc_fabric *fabric)
{
	struct riovc_tables *tables;
	int result;

	if (!fabric->layout)
		return fail(-EINVAL, "the handle was opened with no layout");
	result = riovc_tables_compute(fabric->layout, NULL, &tables);
	if (result)
		return result;
	result = riovc_tables_audit(tables, fabric->report, fabric->user);
	riovc_tables_free(tables);
	return result;
}

static void begin(struct riovc_fabric *fabric)
{
	session_begin(fabric);
	free(fabric->claims.devices);
	fabric->claims = (struct claims){};
	fabric->error = fabric->error ?:
				mport_claims(fabric->mport, &fabric->claims);
}

/* All but ids and routes, of the devices from number @first on. */
static void mend_settings(struct riovc_fabric *fabric, u32 first)
{
	struct device *device;
	bool reachable;

	for_each_device(fabric, device)
		confirm_id(fabric, device);
	devices_index(fabric);
	mend_tags(fabric, first);
	for_each_device(fabric, device) {
		if (device->index < first || !is_managed(device))
			continue;
		if (device_is_switch(device)) {
			mend_masks(fabric, device);
			mend_port_writes(fabric, device);
		}
		mend_ports(fabric, device);
	}
	for_each_device(fabric, device)
		if (device->index >= first && is_managed(device))
			mend_readiness(fabric, device);

	reachable = fabric->mending || !fabric->faults;
	for_each_device(fabric, device)
		if (device->index >= first && is_managed(device))
			mend_dsp(fabric, device, reachable);
}

static void mend_ids(struct riovc_fabric *fabric, u32 first)
{
	struct device *device;

	for_each_device(fabric, device)
		if (device->index >= first)
			mend_id(fabric, device);
}

/* New routes and forwarding entries bring more devices within reach. */
static void mend_latecomers(struct riovc_fabric *fabric)
{
	u32 first = fabric->device_count;

	fabric->routed = true;
	find_shy(fabric);
	while (find_forwarded(fabric) ||
	       (!fabric->error && first < fabric->device_count)) {
		mend_ids(fabric, first);
		mend_settings(fabric, first);
		first = fabric->device_count;
	}
	fabric->routed = false;
}

static void mend_all(struct riovc_fabric *fabric)
{
	struct device *device;

	plan_tables(fabric);
	/* New routes may cut them off until the DSPs before them are set up. */
	if (fabric->mending)
		devices_forget_forwarded(fabric);
	for_each_device(fabric, device)
		if (device->crossed && is_managed(device))
			isolate_ports(fabric, device);
	mend_ids(fabric, 0);
	mend_routes(fabric);
	mend_settings(fabric, 0);
	if (fabric->mending)
		mend_latecomers(fabric);
}

int riovc_fabric_check(struct riovc_fabric *fabric)
{
	const int faults = audit(fabric);

	if (faults < 0)
		return faults;
	begin(fabric);
	fabric->faults = faults;
	mend_all(fabric);
	report_scan(fabric);
	report_wiring(fabric);
	return session_end(fabric);
}

static void refuse_if_unsafe(struct riovc_fabric *fabric)
{
	const struct device *refused = NULL;
	const char *why = NULL;
	struct device *device;

	for_each_device(fabric, device)
		if (device_is_switch(device) && device->info.lock >= 0)
			fabric->error =
				fail(-EAGAIN, "host %#x holds the lock of %s",
				     device->info.lock, device->info.name);
	for_each_device(fabric, device) {
		const char *obstacle = id_differs(fabric, device) ?
					       id_obstacle(fabric, device) :
					       NULL;

		if (!obstacle)
			continue;
		/* With an obstacle, this only reports. */
		mend_id(fabric, device);
		refused = refused ?: device;
		why = why ?: obstacle;
	}
	if (refused && !fabric->error)
		fabric->error = fail(-EBUSY, "%s cannot be given id %#x: %s",
				     refused->info.name,
				     node_of(fabric, refused)->id, why);
}

/* Locks and return routes go by our id, so a new one takes a new scan. */
static void take_own_id(struct riovc_fabric *fabric)
{
	if (fabric->error || !id_differs(fabric, fabric->devices[0]))
		return;
	session_restore(fabric);
	mend_id(fabric, fabric->devices[0]);
	confirm_id(fabric, fabric->devices[0]);
	if (fabric->error)
		return;
	session_rescan(fabric);
	refuse_if_unsafe(fabric);
}

int riovc_fabric_apply(struct riovc_fabric *fabric)
{
	const int faults = audit(fabric);

	fabric->watching = false;
	if (faults > 0)
		return fail(-EINVAL, "the plan cannot work as it is");
	if (faults < 0)
		return faults;
	memset(fabric->tried, 0, fabric->layout->link_count * sizeof(bool));

	begin(fabric);
	fabric->mending = true;
	refuse_if_unsafe(fabric);
	take_own_id(fabric);
	while (revive_links(fabric)) {
		session_rescan(fabric);
		refuse_if_unsafe(fabric);
	}
	mend_all(fabric);
	for (u32 i = 0; i < REPLANS_MAX && tables_are_outdated(fabric); i++) {
		session_rescan(fabric);
		refuse_if_unsafe(fabric);
		mend_all(fabric);
	}
	report_scan(fabric);
	report_wiring(fabric);
	post_sentinels(fabric);
	return session_end(fabric);
}
