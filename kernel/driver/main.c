// SPDX-License-Identifier: GPL-2.0-only
/* riovc.ko: named channels over a RapidIO mailbox, for many processes. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>
#include <linux/sizes.h>

#include "kernel/driver/device.h"
#include "kernel/driver/netlink.h"

#define QUOTA_MAX (U32_MAX / SZ_1M)

static unsigned int mailbox = RIOVC_MAILBOX_DEFAULT;
module_param(mailbox, uint, 0444);
MODULE_PARM_DESC(mailbox,
		 "Mailbox, 0 to 3, the same on every node (default 0)");

static unsigned short doorbell = RIOVC_DOORBELL_DEFAULT;
module_param(doorbell, ushort, 0444);
MODULE_PARM_DESC(
	doorbell,
	"First of 4 doorbells that find peers, the same on every node (default 0xf7c0)");

static unsigned int quota = RIOVC_QUOTA_DEFAULT / SZ_1M;
module_param(quota, uint, 0444);
MODULE_PARM_DESC(
	quota,
	"MiB of rings and pools per unprivileged user and mport (default 512)");

static struct riovc_core_config defaults;

static int __init read_parameters(void)
{
	if (mailbox >= RIO_MAX_MBOX) {
		pr_err("mailbox=%u: a mailbox is 0 to %u\n", mailbox,
		       RIO_MAX_MBOX - 1);
		return -EINVAL;
	}
	if (doorbell > U16_MAX - (RIOVC_DOORBELLS - 1)) {
		pr_err("doorbell=%#x: it is the first of %u, so at most %#x\n",
		       doorbell, RIOVC_DOORBELLS,
		       U16_MAX - (RIOVC_DOORBELLS - 1));
		return -EINVAL;
	}
	if (quota > QUOTA_MAX) {
		pr_err("quota=%u: the quota is in MiB, and at most %u\n", quota,
		       QUOTA_MAX);
		return -EINVAL;
	}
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
	riovc_netlink_exit();
}

module_init(riovc_init);
module_exit(riovc_exit);

MODULE_DESCRIPTION("Named channels over RapidIO mailboxes");
MODULE_LICENSE("GPL");
