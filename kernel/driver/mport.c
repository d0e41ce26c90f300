// SPDX-License-Identifier: GPL-2.0-only
/* The driver core's operations and callbacks, on Linux's RapidIO core. */
#include <linux/delay.h>
#include <linux/kmemleak.h>
#include <linux/random.h>
#include <linux/rio_drv.h>
#include <linux/slab.h>

#include <common/regs.h>

#include "kernel/driver/compat.h"
#include "kernel/driver/device.h"
#include "kernel/driver/file.h"

/* A tick may come late by this share of its length, to save a wake-up. */
#define TICK_SLACK_RATIO 8

static struct rio_mport *mport_of(void *host)
{
	const struct riovc_device *device = host;

	return device->mport;
}

/* The accessors report a misaligned offset with a positive number. */
static int access_result(int result)
{
	return result > 0 ? -EINVAL : result;
}

static int local_read(void *host, u32 offset, u32 *value)
{
	return access_result(
		rio_local_read_config_32(mport_of(host), offset, value));
}

static int local_write(void *host, u32 offset, u32 value)
{
	return access_result(
		rio_local_write_config_32(mport_of(host), offset, value));
}

static int remote_read(void *host, u16 destid, u8 hops, u32 offset, u32 *value)
{
	return access_result(rio_mport_read_config_32(mport_of(host), destid,
						      hops, offset, value));
}

static int remote_write(void *host, u16 destid, u8 hops, u32 offset, u32 value)
{
	return access_result(rio_mport_write_config_32(mport_of(host), destid,
						       hops, offset, value));
}

static void set_id(void *host, u16 id)
{
	WRITE_ONCE(mport_of(host)->host_deviceid, id);
}

/* Frames go to their rings in the interrupt itself, but for a backlog. */
static void on_message(struct rio_mport *mport, void *host, int mailbox,
		       int slot)
{
	struct riovc_device *device = host;

	if (riovc_core_receive(device->core))
		queue_work(system_highpri_wq, &device->drain);
}

static void on_drain(struct work_struct *work)
{
	struct riovc_device *device = container_of(work, struct riovc_device,
						   drain);

	if (riovc_core_receive(device->core))
		queue_work(system_highpri_wq, work);
}

static void on_sent(struct rio_mport *mport, void *host, int mailbox, int slot)
{
	const struct riovc_device *device = host;

	riovc_core_sent(device->core, slot);
}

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
		riovc_core_doorbell(device->core, source, info);
	rcu_read_unlock();
}

static enum hrtimer_restart on_tick(struct hrtimer *timer)
{
	struct riovc_device *device = container_of(timer, struct riovc_device,
						   tick);

	if (riovc_core_tick(device->core))
		queue_work(system_highpri_wq, &device->drain);
	return HRTIMER_NORESTART;
}

static void on_service(struct work_struct *work)
{
	struct riovc_device *device = container_of(work, struct riovc_device,
						   service);

	mutex_lock(&device->mutex);
	riovc_core_service(device->core);
	mutex_unlock(&device->mutex);
}

static int open_inbound(void *host, u32 mailbox, u32 entries)
{
	return rio_request_inb_mbox(mport_of(host), host, mailbox, entries,
				    on_message);
}

static void close_inbound(void *host, u32 mailbox)
{
	rio_release_inb_mbox(mport_of(host), mailbox);
}

static int open_outbound(void *host, u32 mailbox, u32 entries)
{
	return rio_request_outb_mbox(mport_of(host), host, mailbox, entries,
				     on_sent);
}

static void close_outbound(void *host, u32 mailbox)
{
	rio_release_outb_mbox(mport_of(host), mailbox);
}

static int claim_doorbell(void *host, u16 info)
{
	return rio_request_inb_dbell(mport_of(host), NULL, info,
				     info + RIOVC_DOORBELLS - 1, on_doorbell);
}

static void release_doorbell(void *host, u16 info)
{
	struct rio_mport *mport = mport_of(host);
	const struct rio_dbell *doorbell;

	/*
	 * The RapidIO core leaks the resource that it made for us. Freeing it
	 * here would be a double free on a kernel that has that fixed.
	 */
	mutex_lock(&mport->lock);
	list_for_each_entry(doorbell, &mport->dbells, node)
		if (doorbell->dinb == on_doorbell)
			kmemleak_ignore(doorbell->res);
	mutex_unlock(&mport->lock);

	rio_release_inb_dbell(mport, info, info + RIOVC_DOORBELLS - 1);
}

static void sleep_for(void *host, u32 ms)
{
	fsleep(ms * USEC_PER_MSEC);
}

static int send_message(void *host, u16 destid, u32 mailbox, void *message,
			u32 length)
{
	const struct riovc_device *device = host;

	device->target->destid = destid;
	return rio_add_outb_message(device->mport, device->target, mailbox,
				    message, length);
}

static int post_buffer(void *host, u32 mailbox, void *buffer)
{
	return rio_add_inb_buffer(mport_of(host), mailbox, buffer);
}

static void *get_message(void *host, u32 mailbox)
{
	return rio_get_inb_message(mport_of(host), mailbox);
}

static void ring_doorbell(void *host, u16 destid, u16 info)
{
	rio_mport_send_doorbell(mport_of(host), destid, info);
}

/* The core counts ticks for time, and jiffies would stretch one to double. */
static void request_tick(void *host, u32 ms)
{
	struct riovc_device *device = host;
	const ktime_t length = ms_to_ktime(ms);

	hrtimer_start_range_ns(&device->tick, length,
			       (u64)length / TICK_SLACK_RATIO,
			       HRTIMER_MODE_REL);
}

static void request_service(void *host)
{
	struct riovc_device *device = host;

	queue_work(system_long_wq, &device->service);
}

static u32 draw_random(void *host)
{
	return get_random_u32();
}

static const struct riovc_core_ops core_ops = {
	.local_read = local_read,
	.local_write = local_write,
	.remote_read = remote_read,
	.remote_write = remote_write,
	.set_id = set_id,
	.open_inbound = open_inbound,
	.close_inbound = close_inbound,
	.open_outbound = open_outbound,
	.close_outbound = close_outbound,
	.claim_doorbell = claim_doorbell,
	.release_doorbell = release_doorbell,
	.sleep = sleep_for,
	.send = send_message,
	.post = post_buffer,
	.get = get_message,
	.ring = ring_doorbell,
	.request_tick = request_tick,
	.request_service = request_service,
	.random = draw_random,
	.share = riovc_memory_share,
	.unshare = riovc_memory_unshare,
	.notify = riovc_wait_notify,
};

int riovc_mport_attach(struct riovc_device *device, struct rio_mport *mport,
		       const struct riovc_core_config *defaults)
{
	struct riovc_core_config config = *defaults;

	config.name = (const char *)mport->name;
	config.index = mport->id;
	config.id_bits = mport->sys_size ? 16 : 8;
	config.serial_block = mport->phys_efptr;
	config.port_offset = mport->index * (mport->phys_rmap == 2 ?
						     REG_PORT_STRIDE_MAP2 :
						     REG_PORT_STRIDE_MAP1);

	device->mport = mport;
	hrtimer_setup(&device->tick, on_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL);
	INIT_WORK(&device->drain, on_drain);
	INIT_WORK(&device->service, on_service);

	device->target = kzalloc(sizeof(*device->target), GFP_KERNEL);
	if (!device->target)
		return -ENOMEM;
	device->core = riovc_core_create(&config, &core_ops, device);
	if (!device->core) {
		kfree(device->target);
		return -ENOMEM;
	}
	return 0;
}

void riovc_mport_detach(struct riovc_device *device)
{
	mutex_lock(&device->mutex);
	/* An mport that is still running means that we are being unloaded. */
	riovc_core_stop(device->core, !rio_mport_is_running(device->mport));
	mutex_unlock(&device->mutex);

	/* Closing a mailbox does not wait for its interrupt handler. */
	synchronize_rcu();
	hrtimer_cancel(&device->tick);
	cancel_work_sync(&device->drain);
	cancel_work_sync(&device->service);
	kfree(device->target);
	device->target = NULL;
	device->mport = NULL;
}
