// SPDX-License-Identifier: MIT

#include <common/clock.h>

#include "lib/error.h"
#include "lib/raw/queue.h"

#define NAP_NS (50 * NSEC_PER_USEC)
/* A follower looks at the clock this often. */
#define FOLLOW_MAX_NS NSEC_PER_SEC

int raw_queue_open(struct raw_queue *queue, const char *mport)
{
	struct port *port;

	return port_open(mport, &port) ?: raw_queue_open_on(queue, port);
}

int raw_queue_open_on(struct raw_queue *queue, struct port *port)
{
	int error;

	queue->port = port;
	error = port_call(queue->port, RIOVC_IOC_INFO, &queue->info);
	if (!error && !(queue->info.features & RIOVC_FEATURE_RAW))
		error = fail(-EOPNOTSUPP,
			     "this riovc.ko is too old to have raw access");
	if (error) {
		queue->port->ops->close(queue->port);
		return error;
	}
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->follow, NULL);
	return 0;
}

void raw_queue_close(struct raw_queue *queue)
{
	if (queue->head)
		queue->port->ops->unmap_region(queue->port, &queue->region);
	queue->port->ops->close(queue->port);
	pthread_cond_destroy(&queue->follow);
	pthread_mutex_destroy(&queue->lock);
}

int raw_map(struct port *port, struct riovc_region *region,
	    struct port_region *mapped)
{
	const int error = port->ops->map_region(port, region, mapped);

	if (!error)
		return 0;
	port->ops->call(port, RIOVC_IOC_RELEASE, region);
	return fail(error, "cannot map %llu bytes: %s",
		    (unsigned long long)region->size, strerror(-error));
}

int raw_queue_start(struct raw_queue *queue, enum riovc_queue_kind kind,
		    u32 entries, u32 parameter)
{
	struct riovc_queue layout = { .kind = kind,
				      .entries = entries,
				      .mailbox = parameter };
	int error = port_call(queue->port, RIOVC_IOC_QUEUE, &layout);

	if (!error)
		error = raw_map(queue->port, &layout.region, &queue->region);
	if (error)
		return error;
	queue->layout = layout;
	queue->head = (struct riovc_queue_head *)queue->region.base;
	return 0;
}

struct raw_wait raw_queue_enter(struct raw_queue *queue, int timeout_ms)
{
	struct raw_wait wait = { timeout_ms, PORT_NEVER };

	pthread_mutex_lock(&queue->lock);
	if (timeout_ms > 0)
		wait.deadline = queue->port->ops->now(queue->port) +
				timeout_ms * NSEC_PER_MSEC;
	return wait;
}

static void count_overruns(struct raw_queue *queue)
{
	queue->overruns +=
		(u32)(READ_ONCE(queue->head->overruns) - (u32)queue->overruns);
}

void raw_queue_leave(struct raw_queue *queue)
{
	if (queue->head)
		count_overruns(queue);
	if (queue->watched)
		queue->port->ops->arm(queue->port);
	pthread_mutex_unlock(&queue->lock);
}

int raw_queue_call(struct raw_queue *queue, u32 command, void *argument)
{
	int error;

	pthread_mutex_lock(&queue->lock);
	error = port_call(queue->port, command, argument);
	pthread_mutex_unlock(&queue->lock);
	return error;
}

static int port_failed(int error)
{
	if (error == -ENODEV)
		return fail(error, "the mport is gone");
	return fail(error, "the driver refused: %s", strerror(-error));
}

int raw_queue_submit(struct raw_queue *queue)
{
	const int error = queue->port->ops->submit(queue->port);

	return error ? port_failed(error) : 0;
}

static int time_left(struct raw_queue *queue, const struct raw_wait *wait,
		     u64 *left)
{
	u64 now;

	if (READ_ONCE(queue->head->removed))
		return port_failed(-ENODEV);
	if (wait->timeout_ms == RIOVC_NOWAIT)
		return -EAGAIN;
	now = queue->port->ops->now(queue->port);
	*left = wait->deadline == PORT_NEVER ? PORT_NEVER :
					       wait->deadline - now;
	return now < wait->deadline ? 0 : -ETIMEDOUT;
}

static void follow(struct raw_queue *queue, u64 nanoseconds)
{
	const struct timespec until = to_timespec(clock_ns() + nanoseconds);

	pthread_cond_clockwait(&queue->follow, &queue->lock, CLOCK_MONOTONIC,
			       &until);
}

int raw_queue_nap(struct raw_queue *queue, const struct raw_wait *wait)
{
	u64 left;
	int error = time_left(queue, wait, &left);

	if (error)
		return error;
	follow(queue, min_t(u64, left, NAP_NS));
	/* A host that has died sets no flag, but every call to it fails. */
	return raw_queue_submit(queue);
}

int raw_queue_sleep(struct raw_queue *queue, const struct raw_wait *wait)
{
	u64 left;
	int error = time_left(queue, wait, &left);

	if (error)
		return error;
	if (queue->sleeping) {
		follow(queue, min_t(u64, left, FOLLOW_MAX_NS));
		return 0;
	}

	if (queue->polled)
		left = 0;
	queue->sleeping = true;
	pthread_mutex_unlock(&queue->lock);
	error = queue->port->ops->wait(queue->port, left);
	pthread_mutex_lock(&queue->lock);
	queue->sleeping = false;
	pthread_cond_broadcast(&queue->follow);
	return error ? port_failed(error) : 0;
}

int raw_queue_pace(struct raw_queue *queue, u32 events, u32 microseconds)
{
	struct riovc_pace pace = { .events = events,
				   .microseconds = microseconds };
	int error;

	raw_queue_enter(queue, RIOVC_NOWAIT);
	pace.kind = queue->layout.kind;
	error = port_call(queue->port, RIOVC_IOC_PACE, &pace);
	if (!error)
		queue->polled = !events;
	if (queue->sleeping)
		queue->port->ops->wake(queue->port);
	raw_queue_leave(queue);
	return error;
}

int raw_queue_fd(struct raw_queue *queue)
{
	raw_queue_enter(queue, RIOVC_NOWAIT);
	queue->watched = true;
	raw_queue_leave(queue);
	return queue->port->fd;
}

u64 raw_queue_overruns(struct raw_queue *queue)
{
	u64 overruns;

	pthread_mutex_lock(&queue->lock);
	count_overruns(queue);
	overruns = queue->overruns;
	pthread_mutex_unlock(&queue->lock);
	return overruns;
}

int raw_check_peer(const struct raw_queue *queue, int peer)
{
	if (peer >= 0 && (u32)peer < BIT(queue->info.id_bits))
		return 0;
	return fail(-EINVAL,
		    "this mport has %u-bit ids, so a peer is 0 to %lu, not %d",
		    queue->info.id_bits, BIT(queue->info.id_bits) - 1, peer);
}

int raw_check_info(unsigned int info)
{
	if (info <= U16_MAX)
		return 0;
	return fail(-EINVAL, "a doorbell's info is 0 to 0xffff, not 0x%x",
		    info);
}

int raw_check_flags(unsigned int flags, unsigned int allowed)
{
	if (!(flags & ~allowed))
		return 0;
	return fail(-EINVAL, "this call does not take the flags 0x%x",
		    flags & ~allowed);
}
