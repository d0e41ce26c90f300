// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sleeping until an endpoint is ready.
 *
 * Nearly every wait is ended by a frame, long before its time-out, and to start
 * and cancel a timer costs more than the frame does. So a file has one timer,
 * which is left running, and is moved only if it would fire too late. When it
 * fires too early, the wait ends early, as the ABI allows.
 *
 * The library has one thread wait at a time. That one is woken through a plain
 * pointer, which spares each frame a wait queue's lock and list.
 */
#include <linux/sched/signal.h>

#include "kernel/core/core.h"
#include "kernel/driver/compat.h"
#include "kernel/driver/file.h"

/* Returns whether there was one. */
static bool wake_sleeper(struct riovc_file *file)
{
	struct task_struct *task;

	/* It may wake by itself and exit, but is freed after a grace period. */
	rcu_read_lock_sched();
	task = xchg(&file->sleeper, NULL);
	if (task)
		wake_up_process(task);
	rcu_read_unlock_sched();
	return task;
}

static enum hrtimer_restart on_alarm(struct hrtimer *timer)
{
	struct riovc_file *file = container_of(timer, struct riovc_file, timer);
	unsigned long flags;

	spin_lock_irqsave(&file->waiters.lock, flags);
	file->alarm = KTIME_MAX;
	WRITE_ONCE(file->alarm_ms, 0);
	wake_sleeper(file);
	wake_up_all_locked(&file->waiters);
	spin_unlock_irqrestore(&file->waiters.lock, flags);
	return HRTIMER_NORESTART;
}

static enum hrtimer_restart on_pace(struct hrtimer *timer)
{
	const struct riovc_pace_timer *pace =
		container_of(timer, struct riovc_pace_timer, timer);

	riovc_endpoint_pace_over(pace->file->endpoint,
				 pace - pace->file->paces);
	return HRTIMER_NORESTART;
}

void riovc_wait_request_pace(void *context, enum riovc_queue_kind kind,
			     u32 microseconds)
{
	struct riovc_file *file = context;

	hrtimer_start(&file->paces[kind].timer,
		      ns_to_ktime((u64)microseconds * NSEC_PER_USEC),
		      HRTIMER_MODE_REL);
}

void riovc_wait_init(struct riovc_file *file)
{
	u32 kind;

	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++) {
		file->paces[kind].file = file;
		hrtimer_setup(&file->paces[kind].timer, on_pace,
			      CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	}
	init_waitqueue_head(&file->waiters);
	init_waitqueue_head(&file->pollers);
	hrtimer_setup(&file->timer, on_alarm, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS);
	file->alarm = KTIME_MAX;
}

void riovc_wait_exit(struct riovc_file *file)
{
	u32 kind;

	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
		hrtimer_cancel(&file->paces[kind].timer);
	hrtimer_cancel(&file->timer);
}

/* The alarm only comes nearer, so this needs no clock. */
static bool alarm_is_within(const struct riovc_file *file, u32 timeout_ms)
{
	const u32 alarm_ms = READ_ONCE(file->alarm_ms);

	return alarm_ms && alarm_ms <= timeout_ms;
}

static void set_alarm(struct riovc_file *file, u32 timeout_ms)
{
	ktime_t deadline;

	if (alarm_is_within(file, timeout_ms))
		return;
	WRITE_ONCE(file->alarm_ms, timeout_ms);

	deadline = ktime_add_ms(ktime_get(), timeout_ms);
	if (!ktime_before(deadline, file->alarm))
		return;
	file->alarm = deadline;
	hrtimer_start_range_ns(&file->timer, deadline, current->timer_slack_ns,
			       HRTIMER_MODE_ABS);
}

/* Uses up a wake that nobody was there for. Returns whether to sleep. */
static noinline bool prepare_sleep(struct riovc_file *file, u32 timeout_ms)
{
	bool sleep;

	spin_lock_irq(&file->waiters.lock);
	sleep = !file->woken && timeout_ms;
	WRITE_ONCE(file->woken, false);
	if (sleep)
		set_alarm(file, timeout_ms);
	spin_unlock_irq(&file->waiters.lock);
	return sleep;
}

/*
 * For a thread that wakers can find, and that has set its state. Usually it
 * needs no lock: they store to @woken or @alarm_ms before they look for it.
 */
static inline int doze(struct riovc_file *file, u32 timeout_ms)
{
	int ready = riovc_endpoint_ready(file->endpoint);

	if (ready)
		timeout_ms = 0;
	if ((!READ_ONCE(file->woken) && alarm_is_within(file, timeout_ms)) ||
	    prepare_sleep(file, timeout_ms)) {
		schedule();
		ready = riovc_endpoint_ready(file->endpoint);
	}
	if (ready)
		return min(ready, 0);
	return signal_pending(current) ? -EINTR : 0;
}

static noinline int wait_in_queue(struct riovc_file *file, u32 timeout_ms)
{
	DEFINE_WAIT(entry);
	int error;

	/* Its barrier pairs with the one in riovc_wait_notify(). */
	prepare_to_wait(&file->waiters, &entry, TASK_INTERRUPTIBLE);
	error = doze(file, timeout_ms);
	finish_wait(&file->waiters, &entry);
	return error;
}

int riovc_wait(struct riovc_file *file, u32 timeout_ms)
{
	int error;

	/* First, or one who took @sleeper at once would wake us in vain. */
	__set_current_state(TASK_INTERRUPTIBLE);
	/* Success is a barrier, which pairs with riovc_wait_notify()'s. */
	if (cmpxchg(&file->sleeper, NULL, current))
		return wait_in_queue(file, timeout_ms);
	error = doze(file, timeout_ms);
	__set_current_state(TASK_RUNNING);
	cmpxchg(&file->sleeper, current, NULL);
	return error;
}

void riovc_wait_wake(struct riovc_file *file)
{
	spin_lock_irq(&file->waiters.lock);
	if (waitqueue_active(&file->waiters)) { /* exact, under its lock */
		wake_up_all_locked(&file->waiters);
		wake_sleeper(file);
	} else {
		/* Either a thread in doze() sees this, or we see the thread. */
		WRITE_ONCE(file->woken, true);
		if (wake_sleeper(file))
			WRITE_ONCE(file->woken, false);
	}
	spin_unlock_irq(&file->waiters.lock);
}

void riovc_wait_notify(void *context)
{
	struct riovc_file *file = context;

	/* Either a sleeper sees that it is ready, or we see the sleeper. */
	smp_mb();
	if (READ_ONCE(file->sleeper))
		wake_sleeper(file);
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
