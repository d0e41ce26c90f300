// SPDX-License-Identifier: GPL-2.0-only
/* Opening /dev/riovcN, and its ioctls. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "kernel/driver/compat.h"
#include "kernel/driver/device.h"
#include "kernel/driver/file.h"

/* Whoever makes a user namespace can be any of its users, so they count as one. */
static u32 namespace_owner(void)
{
	const struct user_namespace *ns;
	kuid_t owner = GLOBAL_ROOT_UID;

	for (ns = current_user_ns(); ns->parent; ns = ns->parent)
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			owner = ns->owner;
	return from_kuid(&init_user_ns, owner);
}

static int open_endpoint(struct riovc_file *file)
{
	struct riovc_device *device = file->device;
	/* No audit, since most callers neither have nor want the capability. */
	const struct riovc_caller caller = {
		.pid = task_tgid_nr(current),
		.uid = from_kuid(&init_user_ns, current_euid()),
		.privileged = ns_capable_noaudit(&init_user_ns, CAP_SYS_RAWIO),
		.owner = namespace_owner(),
	};
	int error;

	if (mutex_lock_killable(&device->mutex))
		return -EINTR;
	error = riovc_endpoint_open(device->core, file, &caller,
				    &file->endpoint);
	mutex_unlock(&device->mutex);
	return error;
}

static void free_file(struct riovc_file *file)
{
	riovc_wait_exit(file);
	riovc_view_exit(file);
	xa_destroy(&file->segments);
	riovc_device_put(file->device);
	kfree(file);
}

/*
 * Whoever called the core holds the device. It also runs in a file operation or
 * in work that unloading waits for, so this code outlasts the module's count.
 */
void riovc_file_retire(void *context)
{
	free_file(context);
	module_put(THIS_MODULE);
}

static int riovc_open(struct inode *inode, struct file *filp)
{
	struct riovc_device *device;
	struct riovc_file *file;
	int error;

	/* The ioctls bind names and send, so leave to read is not enough. */
	if (!(filp->f_mode & FMODE_WRITE))
		return -EACCES;
	device = riovc_device_get(iminor(inode));
	if (!device)
		return -ENODEV;
	file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);
	if (!file) {
		riovc_device_put(device);
		return -ENOMEM;
	}
	file->device = device;
	xa_init_flags(&file->segments, XA_FLAGS_ACCOUNT);
	riovc_wait_init(file);
	riovc_view_init(file, inode);

	error = open_endpoint(file);
	if (error) {
		free_file(file);
		return error;
	}
	/* A DMA cannot be cancelled, and calls back after the file is closed. */
	__module_get(THIS_MODULE);
	filp->private_data = file;
	filp->f_mapping = &file->mappings;
	filp->f_mode |= UNSIGNED_OFFSET_MODE;
	return stream_open(inode, filp);
}

/* A mapping holds the file, so none is left by now. */
static int riovc_release(struct inode *inode, struct file *filp)
{
	struct riovc_file *file = filp->private_data;
	struct riovc_device *device = file->device;

	/* Retiring the file drops its own reference, under the mutex. */
	kref_get(&device->kref);
	mutex_lock(&device->mutex);
	riovc_endpoint_close(file->endpoint);
	mutex_unlock(&device->mutex);
	riovc_device_put(device);
	return 0;
}

/* @refusal is the error from reading the argument, if there was one. */
static int call_endpoint(struct riovc_file *file, u32 command,
			 union riovc_call *call, int refusal)
{
	int error = refusal;

	if (mutex_lock_killable(&file->device->mutex))
		return -EINTR;
	if (refusal == -E2BIG)
		riovc_endpoint_explain(
			file->endpoint,
			"the structure sets fields that this driver does not have");
	else if (refusal)
		riovc_endpoint_explain(file->endpoint, NULL);
	else
		error = riovc_endpoint_call(file->endpoint, command, call);
	mutex_unlock(&file->device->mutex);

	if (!error && command == RIOVC_IOC_SETUP)
		WRITE_ONCE(file->map_size, call->setup.map_size);
	return error;
}

/* The size in @request is the caller's, who may be older or newer than we. */
static noinline_for_stack long structure_ioctl(struct riovc_file *file,
					       unsigned int request,
					       void __user *argument)
{
	const u32 command = riovc_call_command(_IOC_NR(request));
	const size_t theirs = _IOC_SIZE(request);
	const size_t ours = min_t(size_t, _IOC_SIZE(command),
				  sizeof(union riovc_call));
	union riovc_call call;
	int error = 0;

	if (!command || _IOC_TYPE(request) != _IOC_TYPE(command) ||
	    _IOC_DIR(request) != _IOC_DIR(command))
		return -ENOTTY;

	memset(&call, 0, sizeof(call));
	if (_IOC_DIR(command) & _IOC_WRITE)
		error = copy_struct_from_user(&call, ours, argument, theirs);
	error = call_endpoint(file, command, &call, error);
	if (error || !(_IOC_DIR(command) & _IOC_READ))
		return error;

	if (copy_to_user(argument, &call, min(ours, theirs)) ||
	    (theirs > ours && clear_user(argument + ours, theirs - ours)))
		return -EFAULT;
	return 0;
}

/*
 * Both calls may start transfers for the whole mport, so they must not be
 * preempted. A pump that they ask for then runs at once, and not in ksoftirqd.
 */
static int look(struct riovc_file *file,
		int (*call)(struct riovc_endpoint *endpoint))
{
	int error;

	local_bh_disable();
	error = call(file->endpoint);
	local_bh_enable();
	return error;
}

static long riovc_ioctl(struct file *filp, unsigned int request,
			unsigned long argument)
{
	struct riovc_file *file = filp->private_data;

	switch (request) {
	case RIOVC_IOC_KICK:
		return look(file, riovc_endpoint_kick);
	case RIOVC_IOC_SUBMIT:
		return look(file, riovc_endpoint_submit);
	case RIOVC_IOC_WAIT:
		return riovc_wait(file,
				  min_t(unsigned long, argument, U32_MAX));
	case RIOVC_IOC_WAKE:
		riovc_wait_wake(file);
		return 0;
	}
	return structure_ioctl(file, request, (void __user *)argument);
}

const struct file_operations riovc_file_operations = {
	.owner = THIS_MODULE,
	.open = riovc_open,
	.release = riovc_release,
	.unlocked_ioctl = riovc_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = riovc_memory_map,
	.poll = riovc_wait_poll,
	UNSIGNED_OFFSET_OPERATIONS
};
