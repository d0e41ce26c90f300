// SPDX-License-Identifier: GPL-2.0-only
/* The driver core's operations and callbacks, on Linux's RapidIO core. */
#include <linux/delay.h>
#include <linux/random.h>
#include <linux/rio_drv.h>
#include <linux/slab.h>

#include <common/regs.h>

#include "kernel/driver/block.h"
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

static void receive(struct riovc_mailbox *mailbox)
{
	if (riovc_core_raw_receive(mailbox->device->core, mailbox->number))
		queue_work(system_highpri_wq, &mailbox->drain);
}

/* Frames go to their rings in the interrupt itself, but for a backlog. */
static void on_message(struct rio_mport *mport, void *mailbox, int number,
		       int slot)
{
	receive(mailbox);
}

static void on_backlog(struct work_struct *work)
{
	receive(container_of(work, struct riovc_mailbox, drain));
}

static void on_sent(struct rio_mport *mport, void *context, int number,
		    int slot)
{
	const struct riovc_mailbox *mailbox = context;

	riovc_core_raw_sent(mailbox->device->core, mailbox->number, slot);
}

static void on_drain(struct work_struct *work)
{
	struct riovc_device *device = container_of(work, struct riovc_device,
						   drain);

	if (riovc_core_receive(device->core))
		queue_work(system_highpri_wq, work);
}

static void on_pump(struct tasklet_struct *tasklet)
{
	const struct riovc_device *device =
		container_of(tasklet, struct riovc_device, pump);

	riovc_core_pump(device->core);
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
	struct riovc_device *device = host;

	return rio_request_inb_mbox(device->mport, &device->mailboxes[mailbox],
				    mailbox, entries, on_message);
}

static void close_inbound(void *host, u32 mailbox)
{
	rio_release_inb_mbox(mport_of(host), mailbox);
}

static int open_outbound(void *host, u32 mailbox, u32 entries)
{
	struct riovc_device *device = host;

	return rio_request_outb_mbox(device->mport, &device->mailboxes[mailbox],
				     mailbox, entries, on_sent);
}

static void close_outbound(void *host, u32 mailbox)
{
	rio_release_outb_mbox(mport_of(host), mailbox);
}

static bool mailbox_claimed(void *host, u32 mailbox)
{
	const struct rio_mport *mport = mport_of(host);

	return READ_ONCE(mport->inb_msg[mailbox].res) ||
	       READ_ONCE(mport->outb_msg[mailbox].res);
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

static u64 read_uptime(void *host)
{
	return ktime_get_ns();
}

static u64 read_date(void *host)
{
	return ktime_get_real_ns();
}

static const struct riovc_memory_ops memory_ops = {
	.acquire = riovc_block_acquire,
	.release = riovc_block_release,
	.map_inbound = riovc_windows_map_inbound,
	.unmap_inbound = riovc_windows_unmap_inbound,
	.map_outbound = riovc_windows_map_outbound,
	.unmap_outbound = riovc_windows_unmap_outbound,
	.expose = riovc_view_expose,
	.conceal = riovc_view_conceal,
};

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
	.claim_doorbells = riovc_doorbells_claim,
	.release_doorbells = riovc_doorbells_release,
	.sleep = sleep_for,
	.mailbox_claimed = mailbox_claimed,
	.list_claims = riovc_claims_list,
	.hold_handler = riovc_watch_hold_handler,
	.announce = riovc_netlink_announce,
	.request_watch = riovc_watch_request,
	.uptime = read_uptime,
	.send = send_message,
	.post = post_buffer,
	.get = get_message,
	.ring = riovc_doorbells_ring,
	.request_tick = request_tick,
	.request_service = request_service,
	.random = draw_random,
	.now = read_date,
	.share = riovc_memory_share,
	.unshare = riovc_memory_unshare,
	.notify = riovc_wait_notify,
	.request_pace = riovc_wait_request_pace,
	.retire = riovc_file_retire,
	.memory = &memory_ops,
	.dma = &riovc_engine_ops,
};

static u32 find_features(struct rio_mport *mport)
{
	const struct device *parent = mport->dev.parent;
	u32 features = riovc_windows_probe(mport);

	if (riovc_engine_exists(mport))
		features |= RIOVC_FEATURE_DMA;
	/* Our memory is reached through the parent's DMA mapping. */
	if (!parent || !parent->dma_mask)
		features &= RIOVC_FEATURE_OUTBOUND;
	return features;
}

static void init_deferred_work(struct riovc_device *device)
{
	u32 number;

	hrtimer_setup(&device->tick, on_tick, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL);
	tasklet_setup(&device->pump, on_pump);
	INIT_WORK(&device->drain, on_drain);
	INIT_WORK(&device->service, on_service);
	for (number = 0; number < RIO_MAX_MBOX; number++) {
		device->mailboxes[number].device = device;
		device->mailboxes[number].number = number;
		INIT_WORK(&device->mailboxes[number].drain, on_backlog);
	}
}

static void cancel_deferred_work(struct riovc_device *device)
{
	u32 number;

	hrtimer_cancel(&device->tick);
	tasklet_kill(&device->pump);
	cancel_work_sync(&device->drain);
	cancel_work_sync(&device->service);
	for (number = 0; number < RIO_MAX_MBOX; number++)
		cancel_work_sync(&device->mailboxes[number].drain);
}

int riovc_mport_attach(struct riovc_device *device, struct rio_mport *mport,
		       const struct riovc_core_config *defaults)
{
	struct riovc_core_config config = *defaults;
	int error;

	config.name = (const char *)mport->name;
	config.index = mport->id;
	config.id_bits = mport->sys_size ? 16 : 8;
	config.serial_block = mport->phys_efptr;
	config.port = mport->index;
	config.port_offset = mport->index * (mport->phys_rmap == 2 ?
						     REG_PORT_STRIDE_MAP2 :
						     REG_PORT_STRIDE_MAP1);
	config.features = find_features(mport);
	config.page_size = PAGE_SIZE;

	device->mport = mport;
	init_deferred_work(device);

	device->target = kzalloc(sizeof(*device->target), GFP_KERNEL);
	if (!device->target)
		return -ENOMEM;
	device->core = riovc_core_create(&config, &core_ops, device);
	error = device->core ? riovc_watch_start(device) : -ENOMEM;
	if (!error)
		return 0;

	if (device->core)
		riovc_core_destroy(device->core);
	kfree(device->target);
	return error;
}

void riovc_mport_detach(struct riovc_device *device)
{
	/* An mport that is still running means that we are being unloaded. */
	const bool removed = !rio_mport_is_running(device->mport);

	mutex_lock(&device->mutex);
	device->parting = removed && riovc_engine_in_use(device);
	riovc_core_stop(device->core, removed);
	mutex_unlock(&device->mutex);

	riovc_watch_end(device);
	/* Closing a mailbox does not wait for its interrupt handler. */
	synchronize_rcu();
	cancel_deferred_work(device);
	kfree(device->target);
	device->target = NULL;
	device->mport = NULL;
}
