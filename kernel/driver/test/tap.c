// SPDX-License-Identifier: GPL-2.0-only
/*
 * For tests on a simulated fabric: /dev/riovc_tap holds mailbox 0 of one mport,
 * and lets a test see and say what riovc.ko never would.
 *
 * A write is a destination id, as a native u64, and then one message. A read
 * gives the next message as a whole buffer, or fails with EAGAIN. The test
 * paces itself, and does not remove the mport.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/rio_drv.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#define MAILBOX 0
#define ENTRIES 128
#define MESSAGE_MAX 4096
/* Shows how far a message reached, on an mport that writes no further. */
#define UNTOUCHED 0xee

static unsigned int mport_number;
module_param_named(mport, mport_number, uint, 0444);
MODULE_PARM_DESC(mport, "The mport's number");

static DEFINE_MUTEX(tap_mutex);
static struct rio_mport *mport;
static struct rio_dev target;
static u8 buffer[MESSAGE_MAX];

static ssize_t tap_read(struct file *file, char __user *data, size_t count,
			loff_t *position)
{
	ssize_t result = -EAGAIN;

	count = min(count, sizeof(buffer));
	mutex_lock(&tap_mutex);
	memset(buffer, UNTOUCHED, sizeof(buffer));
	if (rio_get_inb_message(mport, MAILBOX)) {
		result = copy_to_user(data, buffer, count) ? -EFAULT : count;
		rio_add_inb_buffer(mport, MAILBOX, buffer);
	}
	mutex_unlock(&tap_mutex);
	return result;
}

static ssize_t tap_write(struct file *file, const char __user *data,
			 size_t count, loff_t *position)
{
	const size_t length = count - sizeof(u64);
	int error = -EFAULT;
	u64 destid;

	if (length > sizeof(buffer))
		return -EINVAL;
	mutex_lock(&tap_mutex);
	if (!copy_from_user(&destid, data, sizeof(destid)) &&
	    !copy_from_user(buffer, data + sizeof(destid), length)) {
		target.destid = destid;
		error = rio_add_outb_message(mport, &target, MAILBOX, buffer,
					     length);
	}
	mutex_unlock(&tap_mutex);
	return error ? error : count;
}

static const struct file_operations tap_operations = {
	.owner = THIS_MODULE,
	.read = tap_read,
	.write = tap_write,
};

static struct miscdevice tap_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &tap_operations,
	.mode = 0600,
};

static void ignore_event(struct rio_mport *port, void *context, int mailbox,
			 int slot)
{
}

static int has_number(struct device *dev, const void *unused)
{
	return to_rio_mport(dev)->id == mport_number;
}

static int __init tap_init(void)
{
	struct device *dev = class_find_device(&rio_mport_class, NULL, NULL,
					       has_number);
	int error, i;

	if (!dev)
		return -ENODEV;
	mport = to_rio_mport(dev);
	put_device(dev);
	mport->host_deviceid = rio_local_get_device_id(mport);

	error = rio_request_outb_mbox(mport, NULL, MAILBOX, ENTRIES,
				      ignore_event);
	if (error)
		return error;
	error = rio_request_inb_mbox(mport, NULL, MAILBOX, ENTRIES,
				     ignore_event);
	if (error)
		goto release_outbound;
	for (i = 0; i < ENTRIES; i++)
		rio_add_inb_buffer(mport, MAILBOX, buffer);
	error = misc_register(&tap_device);
	if (!error)
		return 0;

	rio_release_inb_mbox(mport, MAILBOX);
release_outbound:
	rio_release_outb_mbox(mport, MAILBOX);
	return error;
}

/* There is no exit: closing a Tsi721 mailbox under its peers is unsafe. */
module_init(tap_init);

MODULE_DESCRIPTION("A raw RapidIO mailbox, for testing riovc.ko");
MODULE_LICENSE("GPL");
