// SPDX-License-Identifier: GPL-2.0-only
/* The watcher's timer, and port-writes, on Linux's RapidIO core. */
#include <linux/rio_drv.h>

#include "kernel/driver/device.h"

/* What the enumerated devices tell of one tag. */
struct search {
	u32 tag;
	const struct rio_mport *mport;
	struct riovc_sender sender;
	bool met;
};

/*
 * The core looks a tag up across all mports, and turns to the first device that
 * has it. So while any mport is held, every device has our callback.
 */
static DEFINE_MUTEX(holds_mutex);
static unsigned int holds;

/* Releasing that callback does not wait for one that is running. */
static DECLARE_RWSEM(held_callbacks);

/* Removing a device waits for this, so its net is there too. */
static int consider(struct device *dev, void *context)
{
	const struct rio_dev *rdev = to_rio_dev(dev);
	struct search *search = context;

	if (rdev->comp_tag != (search->tag & RIO_CTAG_UDEVID))
		return 0;
	if (!search->met)
		search->sender.wiped = rdev->pef & RIO_PEF_SWITCH &&
				       rdev->phys_efptr;
	search->met = true;
	if (riovc_finder_of(rdev) != search->mport)
		return 0;

	search->sender.site = (struct riovc_site){ .flags = RIOVC_SITE_REMOTE,
						   .destid = rdev->destid,
						   .hops = rdev->hopcount };
	return 1;
}

/* Returns whether @mport has enumerated the sender. */
static bool find_sender(const struct rio_mport *mport,
			const union rio_pw_msg *message,
			struct riovc_sender *sender)
{
	struct search search = { .tag = message->em.comptag, .mport = mport };
	const bool found = bus_for_each_dev(&rio_bus_type, NULL, &search,
					    consider) > 0;

	*sender = search.sender;
	return found;
}

/* Under the mport's lock, and before the core has touched the sender. */
static int on_port_write(struct rio_mport *mport, void *context,
			 union rio_pw_msg *message, int step)
{
	struct riovc_device *device = context;
	struct riovc_sender sender;

	WRITE_ONCE(device->port_write_work, current_work());
	find_sender(mport, message, &sender);
	riovc_core_port_write(device->core, message->raw, &sender);
	return 0;
}

static bool take_if_held(struct riovc_device *device, union rio_pw_msg *message)
{
	const struct rio_mport *mport = READ_ONCE(device->held);
	struct riovc_sender sender;

	if (!mport || !find_sender(mport, message, &sender))
		return false;
	sender.wiped = false;
	riovc_core_port_write(device->core, message->raw, &sender);
	return true;
}

/*
 * With 0 the core does no more, and calls no mport's handler. We are not told
 * where the port-write arrived, so it goes to a held mport that has the sender.
 */
static int on_held_port_write(struct rio_dev *rdev, union rio_pw_msg *message,
			      int step)
{
	bool taken = false;
	u32 index;

	down_read(&held_callbacks);
	for (index = 0; !taken && index < RIO_MAX_MPORTS; index++) {
		struct riovc_device *device = riovc_device_get(index);

		if (!device)
			continue;
		taken = take_if_held(device, message);
		riovc_device_put(device);
	}
	up_read(&held_callbacks);
	return !taken;
}

void riovc_watch_exit(void)
{
	down_write(&held_callbacks);
	up_write(&held_callbacks);
}

static int hook(struct device *dev, void *mport)
{
	struct rio_dev *rdev = to_rio_dev(dev);

	if (!rio_request_inb_pwrite(rdev, on_held_port_write) ||
	    rdev->pwcback == on_held_port_write)
		return 0;
	/* The core repairs only the ports of switches. */
	return riovc_finder_of(rdev) == mport && rdev->pef & RIO_PEF_SWITCH ?
		       -EBUSY :
		       0;
}

static int unhook(struct device *dev, void *unused)
{
	struct rio_dev *rdev = to_rio_dev(dev);

	if (rdev->pwcback == on_held_port_write)
		rio_release_inb_pwrite(rdev);
	return 0;
}

int riovc_watch_hold_handler(void *host, bool held)
{
	struct riovc_device *device = host;
	struct work_struct *work;
	int error = 0;

	mutex_lock(&holds_mutex);
	if (held) {
		holds++;
		WRITE_ONCE(device->held, device->mport);
		error = bus_for_each_dev(&rio_bus_type, NULL, device->mport,
					 hook);
	}
	if (!held || error) {
		WRITE_ONCE(device->held, NULL);
		if (!--holds)
			bus_for_each_dev(&rio_bus_type, NULL, NULL, unhook);
	}
	mutex_unlock(&holds_mutex);

	/* The core may be past our handler, and in the middle of its repair. */
	work = READ_ONCE(device->port_write_work);
	if (held && !error && work)
		flush_work(work);
	return error;
}

static void on_watch(struct work_struct *work)
{
	const struct riovc_device *device =
		container_of(to_delayed_work(work), struct riovc_device, watch);

	riovc_core_watch(device->core);
}

void riovc_watch_request(void *host, u64 deadline)
{
	struct riovc_device *device = host;
	const u64 now = ktime_get_ns();

	mod_delayed_work(system_long_wq, &device->watch,
			 deadline > now ? nsecs_to_jiffies(deadline - now) + 1 :
					  0);
}

int riovc_watch_start(struct riovc_device *device)
{
	const int error = rio_add_mport_pw_handler(device->mport, device,
						   on_port_write);

	if (error)
		return error;
	rio_pw_enable(device->mport, 1);
	INIT_DELAYED_WORK(&device->watch, on_watch);
	riovc_watch_request(device, 0);
	return 0;
}

void riovc_watch_end(struct riovc_device *device)
{
	rio_pw_enable(device->mport, 0);
	/* This waits for a handler that is running. */
	rio_del_mport_pw_handler(device->mport, device, on_port_write);
	cancel_delayed_work_sync(&device->watch);
}
