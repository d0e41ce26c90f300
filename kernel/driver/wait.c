// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sleeping until an endpoint is ready.
 *
 * Nearly every wait is ended by a frame, long before its time-out, and to start
 * and cancel a timer costs more than the frame does. So a file has one timer,
 * which is left running, and is moved only if it would fire too late. When it
 * fires too early, the wait ends early, as the ABI allows.
 */
#include <linux/sched/signal.h>

#include "kernel/core/core.h"
#include "kernel/driver/compat.h"
#include "kernel/driver/file.h"

static enum hrtimer_restart on_alarm(struct hrtimer *timer)
{
	struct riovc_file *file = container_of(timer, struct riovc_file, timer);
	unsigned long flags;

	spin_lock_irqsave(&file->waiters.lock, flags);
	file->alarm = KTIME_MAX;
	wake_up_all_locked(&file->waiters);
	spin_unlock_irqrestore(&file->waiters.lock, flags);
	return HRTIMER_NORESTART;
}

void riovc_wait_init(struct riovc_file *file)
{
	init_waitqueue_head(&file->waiters);
	init_waitqueue_head(&file->pollers);
	hrtimer_setup(&file->timer, on_alarm, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS);
	file->alarm = KTIME_MAX;
}

void riovc_wait_exit(struct riovc_file *file)
{
	hrtimer_cancel(&file->timer);
}

static void set_alarm(struct riovc_file *file, u32 timeout_ms)
{
	const ktime_t deadline = ktime_add_ms(ktime_get(), timeout_ms);

	if (!ktime_before(deadline, file->alarm))
		return;
	file->alarm = deadline;
	hrtimer_start_range_ns(&file->timer, deadline, current->timer_slack_ns,
			       HRTIMER_MODE_ABS);
}

int riovc_wait(struct riovc_file *file, u32 timeout_ms)
{
	DEFINE_WAIT(entry);
	bool sleep;
	int ready;

	spin_lock_irq(&file->waiters.lock);
	__add_wait_queue(&file->waiters, &entry);
	/* Its barrier pairs with the one in riovc_wait_notify(). */
	set_current_state(TASK_INTERRUPTIBLE);
	ready = riovc_endpoint_ready(file->endpoint);
	sleep = !ready && !file->woken && timeout_ms;
	file->woken = false;
	if (sleep)
		set_alarm(file, timeout_ms);
	spin_unlock_irq(&file->waiters.lock);

	if (sleep)
		schedule();
	finish_wait(&file->waiters, &entry);

	if (sleep)
		ready = riovc_endpoint_ready(file->endpoint);
	if (ready)
		return min(ready, 0);
	return signal_pending(current) ? -EINTR : 0;
}

void riovc_wait_wake(struct riovc_file *file)
{
	spin_lock_irq(&file->waiters.lock);
	if (waitqueue_active(&file->waiters)) /* exact, under its lock */
		wake_up_all_locked(&file->waiters);
	else
		file->woken = true;
	spin_unlock_irq(&file->waiters.lock);
}

void riovc_wait_notify(void *context)
{
	struct riovc_file *file = context;

	/* Either a sleeper sees that it is ready, or we see the sleeper. */
	smp_mb();
	if (waitqueue_active(&file->waiters)) /* after the barrier */
		wake_up_interruptible_all(&file->waiters);
	if (waitqueue_active(&file->pollers)) /* likewise */
		wake_up_interruptible_all(&file->pollers);
}

__poll_t riovc_wait_poll(struct file *filp, poll_table *table)
{
	struct riovc_file *file = filp->private_data;
	int ready;

	poll_wait(filp, &file->pollers, table);
	/* Pairs with the barrier in riovc_wait_notify(). */
	smp_mb();
	ready = riovc_endpoint_ready(file->endpoint);
	if (ready == -ENODEV)
		return EPOLLHUP;
	if (ready < 0)
		return EPOLLERR;
	return ready ? EPOLLIN | EPOLLRDNORM : 0;
}
