/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_DRIVER_DEVICE_H
#define RIOVC_DRIVER_DEVICE_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/rio.h>
#include <linux/workqueue.h>

#include "kernel/core/core.h"

struct riovc_channel;

/**
 * struct riovc_mailbox - what a mailbox's callbacks get. Freescale's do not
 *	say which mailbox they are for.
 * @device: its mport
 * @drain: receives what an interrupt had no budget for
 * @number: 0 to 3
 */
struct riovc_mailbox {
	struct riovc_device *device;
	struct work_struct drain;
	u32 number;
};

/**
 * struct riovc_device - our side of an mport, which open files keep alive
 * @core: the driver core
 * @mport: freed at removal whatever its reference count, so only the core's
 *	operations use it, and they end with riovc_core_stop()
 * @parent: the mport's device on its bus, held for the memory that is mapped
 *	for it; NULL if it has none
 * @translated: @parent was behind an IOMMU when the mport appeared
 * @target: a send's destination. The mport drivers read only its id, so peers
 *	need no enumeration. Guarded by the core's lock.
 * @next_ring: when the next doorbell may leave. Likewise.
 * @mutex: serialises the core's sleeping calls, and guards @parting and @kept
 * @mailboxes: by number
 * @channels: the open DMA channels
 * @parting: the mport was removed while DMA channels were open, and its driver
 *	has yet to finish
 * @awaited: its engines have had their time to halt
 * @kept: blocks that were released meanwhile
 * @part: ends @parting
 * @pump: calls riovc_core_pump()
 * @tick: calls riovc_core_tick()
 * @drain: receives what a tick had no budget for
 * @service: calls riovc_core_service()
 * @watch: calls riovc_core_watch()
 * @port_write_work: the mport driver's, in which it has delivered port-writes
 * @held: @mport while a repair holds it, else NULL; only for comparing
 * @kref: one for the mport, and one for each riovc_device_get()
 */
struct riovc_device {
	struct riovc_core *core;
	struct rio_mport *mport;
	struct device *parent;
	bool translated;
	struct rio_dev *target;
	ktime_t next_ring;
	struct mutex mutex; /* see above */
	struct riovc_mailbox mailboxes[RIO_MAX_MBOX];
	struct riovc_channel *channels[RIOVC_DMA_CHANNELS_MAX];
	bool parting;
	bool awaited;
	struct list_head kept;
	struct work_struct part;
	struct tasklet_struct pump;
	struct hrtimer tick;
	struct work_struct drain;
	struct work_struct service;
	struct delayed_work watch;
	struct work_struct *port_write_work;
	const struct rio_mport *held;
	struct kref kref;
};

/* The mport that registered it; only for comparing. */
static inline const struct rio_mport *riovc_finder_of(const struct rio_dev *rdev)
{
	return rdev->net ? rdev->net->hport : NULL;
}

/* device.c. @defaults gives each mport the module's parameters. */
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

/* claims.c */
void riovc_claims_list(void *host, struct riovc_claims *claims);

/* doorbell.c */
int riovc_doorbells_claim(void *host, u16 first, u16 last);
void riovc_doorbells_release(void *host, u16 first, u16 last);
void riovc_doorbells_ring(void *host, u16 destid, u16 info);

/* watch.c. The end comes after riovc_core_stop(). */
int riovc_watch_start(struct riovc_device *device);
void riovc_watch_end(struct riovc_device *device);
void riovc_watch_exit(void);
void riovc_watch_request(void *host, u64 deadline);
int riovc_watch_hold_handler(void *host, bool held);

/* netlink.c */
void riovc_netlink_announce(void *host, const struct riovc_link_event *event);

/* dma.c */
extern const struct riovc_dma_ops riovc_engine_ops;
bool riovc_engine_exists(struct rio_mport *mport);
/* These two need the mutex. The second is for when the engine has stopped. */
bool riovc_engine_in_use(const struct riovc_device *device);
void riovc_engine_forget(struct riovc_device *device);

/* window.c */
u32 riovc_windows_probe(struct rio_mport *mport);
int riovc_windows_map_inbound(void *host, struct riovc_memory *memory,
			      u64 address);
void riovc_windows_unmap_inbound(void *host, struct riovc_memory *memory);
int riovc_windows_map_outbound(void *host, struct riovc_memory *memory);
void riovc_windows_unmap_outbound(void *host, struct riovc_memory *memory);

#endif
