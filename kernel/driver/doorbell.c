// SPDX-License-Identifier: GPL-2.0-only
/* Ranges of doorbells, and ringing, on Linux's RapidIO core. */
#include <linux/delay.h>
#include <linux/rculist.h>
#include <linux/rio_drv.h>
#include <linux/slab.h>

#include "kernel/driver/compat.h"
#include "kernel/driver/device.h"

/* Hardware drops a doorbell that is sent while another is pending. */
#define RING_GAP_NS 5000

/*
 * This may run from a workqueue, and releasing the doorbell does not wait for
 * it, so it cannot be given a pointer to the device.
 */
static void on_doorbell(struct rio_mport *mport, void *unused, u16 source,
			u16 target, u16 info)
{
	const struct riovc_device *device;

	rcu_read_lock();
	device = riovc_device_find(mport->id);
	if (device)
		riovc_core_doorbell(device->core, source, target, info);
	rcu_read_unlock();
}

int riovc_doorbells_claim(void *host, u16 first, u16 last)
{
	const struct riovc_device *device = host;

	return rio_request_inb_dbell(device->mport, NULL, first, last,
				     on_doorbell);
}

static struct rio_dbell *unlink_range(struct rio_mport *mport, u16 first)
{
	struct rio_dbell *range;

	list_for_each_entry(range, &mport->dbells, node) {
		if (range->dinb == on_doorbell && range->res->start == first) {
			list_del_rcu(&range->node);
			return range;
		}
	}
	return NULL;
}

/*
 * The mport drivers walk the ranges without a lock, and rio_release_inb_dbell()
 * poisons and frees one under their feet. It also leaks the resource. Programs
 * come and go while doorbells arrive, so do its work with a grace period.
 *
 * Tsi721 walks from a workqueue without rcu_read_lock(). Under full preemption
 * a walk that stays preempted for the whole grace period is not covered.
 */
void riovc_doorbells_release(void *host, u16 first, u16 last)
{
	const struct riovc_device *device = host;
	struct rio_dbell *range;

	mutex_lock(&device->mport->lock);
	range = unlink_range(device->mport, first);
	mutex_unlock(&device->mport->lock);
	if (WARN_ON_ONCE(!range))
		return;

	release_resource(range->res);
	kfree_rcu_mightsleep(range->res);
	kfree_rcu_mightsleep(range);
}

void riovc_doorbells_ring(void *host, u16 destid, u16 info)
{
	struct riovc_device *device = host;
	const s64 wait = ktime_to_ns(ktime_sub(device->next_ring, ktime_get()));

	/* A delay, since a coarse clock stands still while interrupts are off. */
	if (wait > 0)
		ndelay((unsigned long)wait);
	rio_mport_send_doorbell(device->mport, destid, info);
	device->next_ring = ktime_add_ns(ktime_get(), RING_GAP_NS);
}
