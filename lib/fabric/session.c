// SPDX-License-Identifier: MIT
/* What a scan borrows, from whom it waits for it, and how it gives it back. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <riovc/raw.h>

#include "lib/fabric/fabric.h"

#define NAP_MS 10
/* Long enough for a rival that naps to take the locks that we gave up. */
#define YIELD_MS 100
#define YIELDS_MAX 2
#define RESTARTS_MAX 32

static bool nap(struct riovc_fabric *fabric, u32 ms)
{
	if (fabric->waited_ms >= fabric->patience_ms)
		return false;
	fabric->waited_ms += ms;
	usleep(ms * 1000);
	return true;
}

/* All ones would mean that the lock is free. */
u32 lock_value(const struct riovc_fabric *fabric)
{
	return min_t(u32, fabric->own_id, REG_HOST_LOCK_ID - 1);
}

static u32 lock_write(struct riovc_fabric *fabric, struct device *device,
		      u32 value)
{
	device_write(fabric, device, REG_HOST_LOCK, value);
	return device_read(fabric, device, REG_HOST_LOCK) & REG_HOST_LOCK_ID;
}

/* Two hosts that each hold what the other needs: the lower id gives way. */
static bool gives_way(struct riovc_fabric *fabric, u32 holder)
{
	if (!fabric->locks || holder < lock_value(fabric) ||
	    fabric->yields == YIELDS_MAX ||
	    fabric->waited_ms >= fabric->patience_ms)
		return false;
	fabric->yields++;
	fabric->error = -ERESTART;
	return true;
}

/* Returns whether it is worth looking at the new @holder. */
static bool outlast(struct riovc_fabric *fabric, struct device *sw, u32 *holder)
{
	if (gives_way(fabric, *holder))
		return false;
	if (nap(fabric, NAP_MS)) {
		*holder = device_read(fabric, sw, REG_HOST_LOCK) &
			  REG_HOST_LOCK_ID;
		return true;
	}
	if (fabric->break_locks)
		*holder = lock_write(fabric, sw, *holder);
	return *holder == REG_HOST_LOCK_ID;
}

/* One with our own id was left by a scan that was killed, as we hold the mport. */
bool lock_take(struct riovc_fabric *fabric, struct device *device, u32 holder)
{
	const u32 ours = lock_value(fabric);

	while (!fabric->error && holder != ours) {
		if (holder == REG_HOST_LOCK_ID) {
			/* The write may act even if the call is cut short. */
			device->locked = true;
			holder = lock_write(fabric, device, ours);
			if (holder == REG_HOST_LOCK_ID)
				break;
		} else if (!device_is_switch(device) ||
			   !outlast(fabric, device, &holder)) {
			break;
		}
	}
	if (fabric->error)
		return false;
	device->locked = holder == ours;
	device->info.lock = device->locked || holder == REG_HOST_LOCK_ID ?
				    -1 :
				    (s32)holder;
	fabric->locks += device->locked;
	return device->locked;
}

static bool is_cut_off(const struct device *device)
{
	for (; device; device = device->parent)
		if (device->gone)
			return true;
	return false;
}

static void restore(struct riovc_fabric *fabric, struct device *device)
{
	if (is_cut_off(device))
		return;
	fabric->error = 0;
	if (device->scratch.taken)
		route_write(fabric, device, fabric->scratch,
			    device->scratch.was);
	if (device->back.taken)
		route_write(fabric, device, fabric->own_id, device->back.was);
	device->scratch.taken = false;
	device->back.taken = false;
	/* The same write would take a lock that is free. */
	if (device->locked && (device_read(fabric, device, REG_HOST_LOCK) &
			       REG_HOST_LOCK_ID) == lock_value(fabric))
		device_write(fabric, device, REG_HOST_LOCK, lock_value(fabric));
	device->locked = false;
}

/* Each device's answers come back through switches that were crossed before it. */
void session_restore(struct riovc_fabric *fabric)
{
	const int error = fabric->error;
	char why[256];

	snprintf(why, sizeof(why), "%s", riovc_last_error());
	fabric->restoring = true;
	for (u32 i = fabric->device_count; i--;)
		if (!fabric->devices[i]->crossed)
			restore(fabric, fabric->devices[i]);
	for (struct device *sw = fabric->last_crossed; sw;
	     sw = sw->crossed_before)
		restore(fabric, sw);
	fabric->last_crossed = NULL;
	fabric->locks = 0;
	fabric->restoring = false;
	fabric->error = error ? fail(error, "%s", why) : 0;
}

bool is_spoken_for(const struct riovc_fabric *fabric, u32 id)
{
	const struct riovc_layout *layout = fabric->layout;

	if (id == fabric->own_id)
		return true;
	if (!layout || id > all_ones(layout->id_bits))
		return false;
	for (u32 i = 0; i < layout->multicast_count; i++)
		if (layout->multicasts[i].id == id)
			return true;
	return layout->by_id[id] != LAYOUT_NONE;
}

static int choose_scratch(struct riovc_fabric *fabric)
{
	const u32 highest = all_ones(fabric->mport_bits);
	s32 id = fabric->chosen_scratch;

	if (id >= 0 && ((u32)id > highest || is_spoken_for(fabric, id)))
		return fail(-EINVAL, "the scratch id %#x is %s", id,
			    (u32)id > highest ? "too large for the mport" :
						"in use");
	if (id < 0)
		for (id = (s32)min_t(u32, fabric->scratch_limit, highest);
		     id >= 0 && is_spoken_for(fabric, id); id--)
			;
	if (id < 0)
		return fail(-ENOSPC, "a scan needs one id that nothing uses");
	fabric->scratch = id;
	return 0;
}

void scratch_lower(struct riovc_fabric *fabric, u32 limit)
{
	fabric->scratch_limit = limit;
	fabric->error = fabric->error ?: -ERESTART;
}

static void scan_once(struct riovc_fabric *fabric)
{
	struct riovc_info info = {};

	devices_forget(fabric);
	fabric->error = fabric->error ?:
				port_call(fabric->mport->port, RIOVC_IOC_INFO,
					  &info);
	if (fabric->error)
		return;
	fabric->mport_bits = info.id_bits;
	fabric->own_id = info.id & all_ones(info.id_bits);
	fabric->error = choose_scratch(fabric);
	scan_all(fabric);
}

static void scan_until_whole(struct riovc_fabric *fabric)
{
	for (u32 restarts = 0; restarts < RESTARTS_MAX; restarts++) {
		const u32 yields = fabric->yields;

		scan_once(fabric);
		if (fabric->error != -ERESTART)
			return;
		session_restore(fabric);
		fabric->error = 0;
		if (fabric->yields != yields)
			nap(fabric, YIELD_MS);
	}
	fabric->error =
		fail(-ENOSPC,
		     "each scratch id that was tried is in use; choose one");
}

void session_begin(struct riovc_fabric *fabric)
{
	fabric->faults = 0;
	fabric->waited_ms = 0;
	fabric->yields = 0;
	fabric->scratch_limit = U16_MAX;
	do {
		fabric->error = riovc_mport_hold(fabric->mport, true);
	} while (fabric->error == -EBUSY && nap(fabric, NAP_MS));
	fabric->held = !fabric->error;
	scan_until_whole(fabric);
}

struct device *session_begin_at(struct riovc_fabric *fabric, const char *name)
{
	/* The caller may have it from the last scan, which this one frees. */
	char *copy = strdup(name);
	struct device *device = NULL;

	session_begin(fabric);
	if (copy)
		device = device_by_name(fabric, copy);
	else
		fabric->error = fail_memory();
	free(copy);
	return device;
}

void session_rescan(struct riovc_fabric *fabric)
{
	session_restore(fabric);
	scan_until_whole(fabric);
}

int session_end(struct riovc_fabric *fabric)
{
	session_restore(fabric);
	riovc_raw_close(fabric->raw);
	fabric->raw = NULL;
	fabric->mending = false;
	if (fabric->held)
		riovc_mport_hold(fabric->mport, false);
	return fabric->error ?: (int)fabric->faults;
}
