/* SPDX-License-Identifier: GPL-2.0-only */
/* The newer spelling of what has changed since Linux 6.1. */
#ifndef RIOVC_DRIVER_COMPAT_H
#define RIOVC_DRIVER_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/rcupdate.h>
#include <linux/version.h>

#define LINUX_BEFORE(major, minor)                              \
	(LINUX_VERSION_MAJOR * 256 + LINUX_VERSION_PATCHLEVEL < \
	 (major)*256 + (minor))

/* Later releases of 6.1 have it. */
#ifndef kfree_rcu_mightsleep
#define kfree_rcu_mightsleep(pointer) kvfree_rcu(pointer)
#endif

#if LINUX_BEFORE(6, 3)
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#if LINUX_BEFORE(6, 4)
#define CLASS_INTERFACE_PARAMETERS \
	struct device *dev, struct class_interface *interface
#else
#define CLASS_INTERFACE_PARAMETERS struct device *dev
#endif

#if LINUX_BEFORE(6, 6)
#define genl_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#else
#define genl_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#endif

/* Without it, a 32-bit kernel maps no offset past 4 GiB of a character device. */
#if LINUX_BEFORE(6, 12)
#define UNSIGNED_OFFSET_MODE FMODE_UNSIGNED_OFFSET
#define UNSIGNED_OFFSET_OPERATIONS
#else
#define UNSIGNED_OFFSET_MODE ((__force fmode_t)0)
#define UNSIGNED_OFFSET_OPERATIONS .fop_flags = FOP_UNSIGNED_OFFSET,
#endif

#if LINUX_BEFORE(6, 13)
static inline void riovc_hrtimer_setup(
	struct hrtimer *timer,
	enum hrtimer_restart (*function)(struct hrtimer *timer),
	clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup riovc_hrtimer_setup
#endif

#endif
