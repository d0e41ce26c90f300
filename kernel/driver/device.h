/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_DRIVER_DEVICE_H
#define RIOVC_DRIVER_DEVICE_H

#include <linux/hrtimer.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/rio.h>
#include <linux/workqueue.h>

#include "kernel/core/core.h"

/**
 * struct riovc_device - our side of an mport, which open files keep alive
 * @core: the driver core
 * @mport: freed at removal whatever its reference count, so only the core's
 *	operations use it, and they end with riovc_core_stop()
 * @target: a send's destination. The mport drivers read only its id, so peers
 *	need no enumeration. Guarded by the core's lock.
 * @mutex: serialises the core's sleeping calls
 * @tick: calls riovc_core_tick()
 * @drain: receives what an interrupt had no budget for
 * @service: calls riovc_core_service()
 * @kref: one for the mport, and one for each riovc_device_get()
 */
struct riovc_device {
	struct riovc_core *core;
	struct rio_mport *mport;
	struct rio_dev *target;
	struct mutex mutex; /* see above */
	struct hrtimer tick;
	struct work_struct drain;
	struct work_struct service;
	struct kref kref;
};

/* device.c. @defaults gives each mport its mailbox, doorbell and quota. */
int riovc_devices_init(const struct riovc_core_config *defaults);
void riovc_devices_exit(void);
/* NULL if there is no mport @index. The first needs rcu_read_lock(). */
struct riovc_device *riovc_device_find(u32 index);
struct riovc_device *riovc_device_get(u32 index);
void riovc_device_put(struct riovc_device *device);

/* mport.c. After a successful attach, the caller destroys the core. */
int riovc_mport_attach(struct riovc_device *device, struct rio_mport *mport,
		       const struct riovc_core_config *defaults);
void riovc_mport_detach(struct riovc_device *device);

#endif
