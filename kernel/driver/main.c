// SPDX-License-Identifier: GPL-2.0-only
/* riovc.ko: named channels and raw transfers over RapidIO, for many processes. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/log2.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "kernel/driver/device.h"
#include "kernel/driver/netlink.h"

#define QUOTA_MAX (U32_MAX / SZ_1M)
#define ARENA_MAX (RIOVC_REGION_SIZE_MAX / SZ_1M)
#define DOORBELL_MAX (U16_MAX + 1 - RIOVC_DOORBELL_COUNT)

static unsigned int mailbox = RIOVC_MAILBOX_DEFAULT;
module_param(mailbox, uint, 0444);
MODULE_PARM_DESC(mailbox,
		 "Mailbox, 0 to 3, the same on every node (default 0)");

static unsigned short doorbell = RIOVC_DOORBELL_DEFAULT;
module_param(doorbell, ushort, 0444);
MODULE_PARM_DESC(
	doorbell,
	"First of the driver's 64 doorbells, the same on every node (default 0xf7c0)");

static unsigned int quota = RIOVC_QUOTA_DEFAULT / SZ_1M;
module_param(quota, uint, 0444);
MODULE_PARM_DESC(
	quota,
	"MiB of rings and pools per unprivileged user and mport (default 512)");

static unsigned int arena = RIOVC_ARENA_DEFAULT / SZ_1M;
module_param(arena, uint, 0444);
MODULE_PARM_DESC(
	arena,
	"MiB of each inbound window for channels: a power of two, or 0 for none (default 4)");

static struct riovc_core_config defaults;

static int __init read_parameters(void)
{
	if (mailbox >= RIO_MAX_MBOX) {
		pr_err("mailbox=%u: a mailbox is 0 to %u\n", mailbox,
		       RIO_MAX_MBOX - 1);
		return -EINVAL;
	}
	if (quota > QUOTA_MAX) {
		pr_err("quota=%u: the quota is in MiB, and at most %u\n", quota,
		       QUOTA_MAX);
		return -EINVAL;
	}
	if (doorbell > DOORBELL_MAX) {
		pr_err("doorbell=%#x: the driver takes %u doorbells, so the first is at most %#x\n",
		       doorbell, RIOVC_DOORBELL_COUNT, DOORBELL_MAX);
		return -EINVAL;
	}
	if (arena > ARENA_MAX || (arena && !is_power_of_2(arena))) {
		pr_err("arena=%u: an arena is in MiB, and 0 or a power of two up to %u\n",
		       arena, ARENA_MAX);
		return -EINVAL;
	}
	defaults.arena_size = arena * SZ_1M;
	defaults.mailbox = mailbox;
	defaults.doorbell = doorbell;
	defaults.quota = quota * SZ_1M;
	return 0;
}

static int __init riovc_init(void)
{
	int error = read_parameters();

	if (error)
		return error;
	error = riovc_netlink_init();
	if (error)
		return error;
	/* Last, since a file that is open cannot be taken back. */
	error = riovc_devices_init(&defaults);
	if (error)
		riovc_netlink_exit();
	return error;
}

static void __exit riovc_exit(void)
{
	riovc_devices_exit();
	riovc_watch_exit();
	riovc_netlink_exit();
}

module_init(riovc_init);
module_exit(riovc_exit);

MODULE_DESCRIPTION("Named channels and raw transfers over RapidIO");
MODULE_LICENSE("GPL");
