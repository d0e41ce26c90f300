/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RIOVC_DRIVER_FILE_H
#define RIOVC_DRIVER_FILE_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/wait.h>
#include <linux/xarray.h>

#include "kernel/core/core.h"

/* When a queue's first event has waited long enough. */
struct riovc_pace_timer {
	struct hrtimer timer;
	struct riovc_file *file;
};

/**
 * struct riovc_file - an open /dev/riovcN, or a closed one whose DMA goes on
 * @device: its mport
 * @endpoint: its part of the driver core
 * @sleeper: a thread in RIOVC_IOC_WAIT; whoever wakes it takes it away
 * @waiters: any further ones. Its lock guards stores to @alarm, @alarm_ms and @woken.
 * @pollers: poll() and epoll
 * @timer: wakes @sleeper and @waiters
 * @alarm: when @timer will, or KTIME_MAX
 * @alarm_ms: @alarm is at most this far off; 0 if it is not set
 * @woken: RIOVC_IOC_WAKE was called, and no wait has ended since
 * @map_size: how much may be mapped; 0 until RIOVC_IOC_SETUP
 * @segments: the kernel's address for each backed segment of the mapping
 * @paces: by enum riovc_queue_kind
 * @views: the exposed regions, by index
 * @views_lock: guards @views and what is in them. Page faults take it.
 * @mappings: the file's own, so that ending a region disturbs no other file
 */
struct riovc_file {
	struct riovc_device *device;
	struct riovc_endpoint *endpoint;
	struct task_struct *sleeper;
	wait_queue_head_t waiters;
	wait_queue_head_t pollers;
	struct hrtimer timer;
	ktime_t alarm;
	u32 alarm_ms;
	bool woken;
	u32 map_size;
	struct xarray segments;
	struct riovc_pace_timer paces[RIOVC_QUEUE_KINDS];
	struct xarray views;
	struct mutex views_lock; /* see above */
	struct address_space mappings;
};

/* file.c */
extern const struct file_operations riovc_file_operations;
void riovc_file_retire(void *context);

/* memory.c */
void *riovc_memory_share(void *context, u32 offset, u32 size);
void riovc_memory_unshare(void *context, void *memory, u32 size);
int riovc_memory_map(struct file *filp, struct vm_area_struct *vma);

/* view.c */
void riovc_view_init(struct riovc_file *file, struct inode *inode);
void riovc_view_exit(struct riovc_file *file);
int riovc_view_expose(void *context, u32 handle, struct riovc_memory *memory,
		      u32 offset, u32 size);
void riovc_view_conceal(void *context, u32 handle);
int riovc_view_map(struct riovc_file *file, struct vm_area_struct *vma);

/* wait.c */
void riovc_wait_init(struct riovc_file *file);
void riovc_wait_exit(struct riovc_file *file);
int riovc_wait(struct riovc_file *file, u32 timeout_ms);
void riovc_wait_wake(struct riovc_file *file);
void riovc_wait_notify(void *context);
void riovc_wait_request_pace(void *context, enum riovc_queue_kind kind,
			     u32 microseconds);
__poll_t riovc_wait_poll(struct file *filp, poll_table *table);

#endif
