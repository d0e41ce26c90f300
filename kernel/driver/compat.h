/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The newer spelling of what has changed since Linux 5.15.
 *
 * Distributions backport, so a version number says nothing. A macro can be tested
 * directly. For the rest, Kbuild tries to compile probes/NAME.c, and writes the
 * result to have_NAME.h.
 */
#ifndef RIOVC_DRIVER_COMPAT_H
#define RIOVC_DRIVER_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/rcupdate.h>

#include "have_add_dev_of_one_argument.h"
#include "have_hrtimer_setup.h"
#include "have_vm_flags_set.h"

#ifndef kfree_rcu_mightsleep
#define kfree_rcu_mightsleep(pointer) kvfree_rcu(pointer)
#endif

#if !HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#if HAVE_ADD_DEV_OF_ONE_ARGUMENT
#define CLASS_INTERFACE_PARAMETERS struct device *dev
#else
#define CLASS_INTERFACE_PARAMETERS \
	struct device *dev, struct class_interface *interface
#endif

/* Without it, a 32-bit kernel maps no offset past 4 GiB of a character device. */
#ifdef FOP_UNSIGNED_OFFSET
#define UNSIGNED_OFFSET_MODE ((__force fmode_t)0)
#define UNSIGNED_OFFSET_OPERATIONS .fop_flags = FOP_UNSIGNED_OFFSET,
#else
#define UNSIGNED_OFFSET_MODE FMODE_UNSIGNED_OFFSET
#define UNSIGNED_OFFSET_OPERATIONS
#endif

#if !HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(
	struct hrtimer *timer,
	enum hrtimer_restart (*function)(struct hrtimer *timer),
	clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif
