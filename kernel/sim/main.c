// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/riovc_sim. Writing an image creates the fabric, which lasts until the
 * module is unloaded. MODEL_IOC_CONTROL carries every other request.
 */
#include "kernel/sim/sim.h"

#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

/* One byte more than any image, for the model to refuse. */
#define UPLOAD_ROOM (IMAGE_SIZE_MAX + 1)

/* An image on its way in, perhaps in several writes. */
struct upload {
	struct mutex lock; /* guards the rest */
	size_t length;
	size_t room;
	void *image;
};

static int sim_open(struct inode *inode, struct file *file)
{
	struct upload *upload;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	upload = kzalloc(sizeof(*upload), GFP_KERNEL);
	if (!upload)
		return -ENOMEM;
	mutex_init(&upload->lock);
	file->private_data = upload;
	return stream_open(inode, file);
}

static int sim_release(struct inode *inode, struct file *file)
{
	struct upload *upload = file->private_data;

	kvfree(upload->image);
	kfree(upload);
	return 0;
}

/* Whether more bytes could make a good image of it. */
static bool is_partial(const struct upload *upload)
{
	const struct image_header *header = upload->image;
	u64 size;

	if (upload->length < sizeof(*header))
		return true;
	size = image_size(header, upload->length);
	return be32_to_cpu(header->magic) == IMAGE_MAGIC &&
	       upload->length < size && size <= IMAGE_SIZE_MAX;
}

static int make_room(struct upload *upload, size_t length)
{
	const size_t room = min_t(size_t, 2 * length + PAGE_SIZE, UPLOAD_ROOM);
	void *image;

	if (upload->image && length <= upload->room)
		return 0;
	image = kvmalloc(room, GFP_KERNEL);
	if (!image)
		return -ENOMEM;
	if (upload->image)
		memcpy(image, upload->image, upload->length);
	kvfree(upload->image);
	upload->image = image;
	upload->room = room;
	return 0;
}

static ssize_t append(struct upload *upload, const char __user *data,
		      size_t count)
{
	int error;

	count = min_t(size_t, count, UPLOAD_ROOM - upload->length);
	error = make_room(upload, upload->length + count);
	if (error)
		return error;
	if (copy_from_user(upload->image + upload->length, data, count))
		return -EFAULT;
	upload->length += count;
	if (is_partial(upload))
		return count;

	error = sim_fabric_create(upload->image, upload->length);
	upload->length = 0;
	if (error)
		return error;
	return count;
}

static ssize_t sim_write(struct file *file, const char __user *data,
			 size_t count, loff_t *position)
{
	struct upload *upload = file->private_data;
	ssize_t result;

	mutex_lock(&upload->lock);
	result = append(upload, data, count);
	mutex_unlock(&upload->lock);
	return result;
}

/* Only at close() can an image be known to be cut short. */
static int sim_flush(struct file *file, fl_owner_t owner)
{
	struct upload *upload = file->private_data;
	size_t length;

	mutex_lock(&upload->lock);
	length = upload->length;
	mutex_unlock(&upload->lock);
	if (!length)
		return 0;
	pr_err("cannot create the fabric: the image ends after %zu bytes\n",
	       length);
	return -EINVAL;
}

static long sim_ioctl(struct file *file, unsigned int command,
		      unsigned long argument)
{
	void __user *user = (void __user *)argument;
	struct model_request request;
	int error;

	if (command != MODEL_IOC_CONTROL)
		return -ENOTTY;
	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	error = sim_fabric_control(&request);
	return copy_to_user(user, &request, sizeof(request)) ? -EFAULT : error;
}

static const struct file_operations sim_fops = {
	.owner = THIS_MODULE,
	.open = sim_open,
	.write = sim_write,
	.flush = sim_flush,
	.release = sim_release,
	.unlocked_ioctl = sim_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice sim_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &sim_fops,
	.mode = 0600,
};

static int __init sim_init(void)
{
	int error = platform_driver_register(&sim_parent_driver);

	if (error)
		return error;
	sim_bus_init();
	error = misc_register(&sim_device);
	if (error) {
		sim_bus_exit();
		platform_driver_unregister(&sim_parent_driver);
	}
	return error;
}

static void __exit sim_exit(void)
{
	sim_fabric_destroy();
	misc_deregister(&sim_device);
	sim_bus_exit();
	platform_driver_unregister(&sim_parent_driver);
}

module_init(sim_init);
module_exit(sim_exit);

MODULE_DESCRIPTION("A simulated RapidIO fabric");
MODULE_LICENSE("GPL");
