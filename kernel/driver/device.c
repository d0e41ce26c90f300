// SPDX-License-Identifier: GPL-2.0-only
/* A /dev/riovcN for each mport, as they come and go. */
#include <linux/delay.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/nospec.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "kernel/driver/block.h"
#include "kernel/driver/compat.h"
#include "kernel/driver/device.h"
#include "kernel/driver/file.h"

/* For what a removed mport's driver had already put on the bus. */
#define PARTING_MS 100

/* By mport number. The mport class's mutex serialises the writers. */
static struct riovc_device __rcu *devices[RIO_MAX_MPORTS];
static const struct riovc_core_config *default_config;
static struct workqueue_struct *partings;
static int major;

static struct class riovc_class = {
	.name = KBUILD_MODNAME,
};

struct riovc_device *riovc_device_find(u32 index)
{
	if (index >= ARRAY_SIZE(devices))
		return NULL;
	return rcu_dereference(
		devices[array_index_nospec(index, ARRAY_SIZE(devices))]);
}

struct riovc_device *riovc_device_get(u32 index)
{
	struct riovc_device *device;

	rcu_read_lock();
	device = riovc_device_find(index);
	/* The mport's reference outlasts a grace period; see retire(). */
	if (device)
		kref_get(&device->kref);
	rcu_read_unlock();
	return device;
}

static void release_device(struct kref *kref)
{
	struct riovc_device *device = container_of(kref, struct riovc_device,
						   kref);

	riovc_core_destroy(device->core);
	put_device(device->parent);
	mutex_destroy(&device->mutex);
	kfree(device);
}

void riovc_device_put(struct riovc_device *device)
{
	kref_put(&device->kref, release_device);
}

/*
 * An engine that did not halt before its channel was released can reach memory
 * until the mport's driver turns bus mastering off, at the end of the removal.
 * Its device is locked throughout, so the lock tells us when that is.
 */
static void finish_parting(struct work_struct *work)
{
	struct riovc_device *device = container_of(work, struct riovc_device,
						   part);

	device_lock(device->parent);
	device_unlock(device->parent);
	msleep(PARTING_MS);

	mutex_lock(&device->mutex);
	device->parting = false;
	riovc_engine_forget(device);
	riovc_blocks_free_kept(device);
	mutex_unlock(&device->mutex);
	riovc_device_put(device);
}

static void retire(struct riovc_device *device)
{
	RCU_INIT_POINTER(devices[device->mport->id], NULL);
	/* Includes a grace period. */
	riovc_mport_detach(device);
	if (device->parting)
		queue_work(partings, &device->part);
	else
		riovc_device_put(device);
}

static int create_device(struct rio_mport *mport)
{
	struct riovc_device *device;
	struct device *node;
	int error;

	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device)
		return -ENOMEM;
	kref_init(&device->kref);
	mutex_init(&device->mutex);
	INIT_LIST_HEAD(&device->kept);
	INIT_WORK(&device->part, finish_parting);
	error = riovc_mport_attach(device, mport, default_config);
	if (error) {
		kfree(device);
		return error;
	}
	device->parent = get_device(mport->dev.parent);
	device->translated = device->parent &&
			     device_iommu_mapped(device->parent);

	/* First, since udev may open the node as soon as it exists. */
	rcu_assign_pointer(devices[mport->id], device);
	node = device_create(&riovc_class, &mport->dev, MKDEV(major, mport->id),
			     NULL, "riovc%u", mport->id);
	if (IS_ERR(node))
		retire(device);
	return PTR_ERR_OR_ZERO(node);
}

/* The mport's interrupts may not work yet, so nothing is claimed here. */
static int add_mport(CLASS_INTERFACE_PARAMETERS)
{
	const int error = create_device(to_rio_mport(dev));

	/* The class ignores our result. */
	if (error)
		dev_err(dev, "riovc cannot use this mport: %pe\n",
			ERR_PTR(error));
	return error;
}

static void remove_mport(CLASS_INTERFACE_PARAMETERS)
{
	const struct rio_mport *mport = to_rio_mport(dev);
	struct riovc_device *device =
		rcu_dereference_protected(devices[mport->id], true);

	if (!device)
		return;
	device_destroy(&riovc_class, MKDEV(major, mport->id));
	retire(device);
}

static struct class_interface mport_interface = {
	.class = &rio_mport_class,
	.add_dev = add_mport,
	.remove_dev = remove_mport,
};

int riovc_devices_init(const struct riovc_core_config *defaults)
{
	int error;

	default_config = defaults;
	partings = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!partings)
		return -ENOMEM;
	major = __register_chrdev(0, 0, RIO_MAX_MPORTS, KBUILD_MODNAME,
				  &riovc_file_operations);
	if (major < 0) {
		error = major;
		goto destroy_queue;
	}
	error = class_register(&riovc_class);
	if (error)
		goto unregister_chrdev;
	error = class_interface_register(&mport_interface);
	if (error)
		goto unregister_class;
	return 0;

unregister_class:
	class_unregister(&riovc_class);
unregister_chrdev:
	__unregister_chrdev(major, 0, RIO_MAX_MPORTS, KBUILD_MODNAME);
destroy_queue:
	destroy_workqueue(partings);
	return error;
}

void riovc_devices_exit(void)
{
	class_interface_unregister(&mport_interface);
	class_unregister(&riovc_class);
	__unregister_chrdev(major, 0, RIO_MAX_MPORTS, KBUILD_MODNAME);
	destroy_workqueue(partings);
}
