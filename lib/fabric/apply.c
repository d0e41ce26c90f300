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

/* One that has had to keep a wrong id is not let loose on the fabric. */
static bool is_due(const struct riovc_fabric *fabric,
		   const struct device *device, u32 first)
{
	return device->index >= first && is_managed(device) &&
	       !(fabric->mending && id_differs(fabric, device));
}

/* All but ids, routes and masks, of the devices from number @first on. */
static void mend_settings(struct riovc_fabric *fabric, u32 first)
{
	struct device *device;
	bool reachable;

	for_each_device(fabric, device)
		confirm_id(fabric, device);
	devices_index(fabric);
	mend_tags(fabric, first);
	for_each_device(fabric, device) {
		if (!is_due(fabric, device, first))
			continue;
		if (device_is_switch(device))
			mend_port_writes(fabric, device);
		mend_ports(fabric, device);
	}
	for_each_device(fabric, device)
		if (is_due(fabric, device, first))
			mend_readiness(fabric, device);

	reachable = fabric->mending || !fabric->faults;
	for_each_device(fabric, device)
		if (is_due(fabric, device, first))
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

static void isolate_all(struct riovc_fabric *fabric)
{
	struct device *device;

	for_each_device(fabric, device)
		if (device->crossed && is_managed(device))
			isolate_ports(fabric, device);
}

static void mend_all(struct riovc_fabric *fabric)
{
	struct device *device;

	plan_workable_tables(fabric);
	/* New routes may cut them off until the DSPs before them are set up. */
	if (fabric->mending)
		devices_forget_forwarded(fabric);
	isolate_all(fabric);
	mend_ids(fabric, 0);
	mend_routes(fabric);
	for_each_device(fabric, device)
		if (device->crossed && is_managed(device))
			mend_masks(fabric, device);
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
	report_taken_multicasts(fabric);
	report_scan(fabric);
	report_wiring(fabric);
	return session_end(fabric);
}

static struct device *find_locked(struct riovc_fabric *fabric)
{
	struct device *device;

	for_each_device(fabric, device)
		if (device_is_switch(device) && device->info.lock >= 0)
			return device;
	return NULL;
}

/* Once the layout is in force, one odd board must not stop the upkeep of the rest. */
static struct device *find_fixed_ids(struct riovc_fabric *fabric)
{
	struct device *device, *first = NULL;

	for_each_device(fabric, device) {
		if ((fabric->applied && device->parent) ||
		    !id_differs(fabric, device) || !id_obstacle(fabric, device))
			continue;
		/* With an obstacle, this only reports. */
		mend_id(fabric, device);
		first = first ?: device;
	}
	return first;
}

static void refuse_if_unsafe(struct riovc_fabric *fabric)
{
	struct device *locked = find_locked(fabric);
	struct device *fixed = locked ? NULL : find_fixed_ids(fabric);
	const char *why = fixed ? id_obstacle(fabric, fixed) : NULL;
	const struct layout_multicast *taken =
		fabric->applied ? NULL : report_taken_multicasts(fabric);

	if (locked || fixed || taken)
		isolate_all(fabric);
	if (taken && !locked && !fixed && !fabric->error)
		fabric->error = fail(-EBUSY,
				     "an unplanned device has the id of %s",
				     taken->name);
	if (locked && !fabric->error)
		fabric->error = fail(-EAGAIN, "host %#x holds the lock of %s",
				     locked->info.lock, locked->info.name);
	if (fixed && !fabric->error)
		fabric->error = fail(-EBUSY, "%s cannot be given id %#x: %s",
				     fixed->info.name,
				     node_of(fabric, fixed)->id, why);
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
	while (revive_links(fabric)) {
		session_rescan(fabric);
		refuse_if_unsafe(fabric);
	}
	take_own_id(fabric);
	mend_all(fabric);
	for (u32 i = 0; i < REPLANS_MAX && tables_are_outdated(fabric); i++) {
		session_rescan(fabric);
		refuse_if_unsafe(fabric);
		mend_all(fabric);
	}
	report_scan(fabric);
	report_wiring(fabric);
	post_sentinels(fabric);
	fabric->applied |= !fabric->error;
	return session_end(fabric);
}
