// SPDX-License-Identifier: MIT
/* For event loops: which channels are ready, and a descriptor that says so. */
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <common/clock.h>

#include "lib/api/context.h"
#include "lib/error.h"

/*
 * A channel with nothing queued may borrow, or else the application has the
 * loan, and may be waiting to send that.
 */
static bool writable(const struct riovc_channel *channel)
{
	const int error = can_send(channel);

	if (error)
		return error != -EAGAIN;
	return list_empty(&channel->refused) || sender_idle(&channel->sender);
}

static u32 own_events(const struct riovc_channel *channel)
{
	const int flushed = channel->closing || channel->close_wanted ?
				    can_shut_down(channel) :
				    can_flush(channel);

	return channel->watched &
	       ((can_receive(channel) != -EAGAIN ? RIOVC_READABLE : 0) |
		(writable(channel) ? RIOVC_WRITABLE : 0) |
		(flushed != -EAGAIN ? RIOVC_FLUSHED : 0));
}

static u32 ready_events(const struct riovc_channel *channel)
{
	return unlikely(channel->proxy) ? channel->proxy(channel) :
					  own_events(channel);
}

/* Forgets the signalled channels before it, which are no longer ready. */
static struct riovc_channel *first_ready(struct channel_set *set)
{
	while (!list_empty(&set->signalled)) {
		struct riovc_channel *channel = list_first_entry(
			&set->signalled, struct riovc_channel, signalled);

		if (ready_events(channel))
			return channel;
		list_del_init(&channel->signalled);
	}
	return NULL;
}

int riovc_watch(struct riovc_channel *channel, uint32_t events, void *user)
{
	if (events & ~CHANNEL_EVENTS)
		return fail(-EINVAL, "libriovc %s has no event %#x",
			    RIOVC_VERSION, events & ~CHANNEL_EVENTS);

	context_enter(context_of(channel), RIOVC_NOWAIT);
	channel->watched = events;
	channel->user = user;
	channel_signal(channel, events);
	context_leave(context_of(channel));
	return 0;
}

static int collect(struct channel_set *set, struct riovc_event *events,
		   unsigned int count)
{
	const struct riovc_channel *first = NULL;
	unsigned int done;

	for (done = 0; done < count; done++) {
		struct riovc_channel *channel = first_ready(set);

		if (!channel || channel == first)
			break;
		first = first ?: channel;
		events[done] = (struct riovc_event){
			.channel = channel->proxy ? NULL : channel,
			.user = channel->user,
			.events = ready_events(channel),
		};
		list_move_tail(&channel->signalled, &set->signalled);
	}
	return done;
}

int riovc_poll(struct riovc_context *context, struct riovc_event *events,
	       unsigned int count, int timeout_ms)
{
	const struct wait wait = context_enter(context, timeout_ms);
	struct channel_set *set = &context->channels;
	int result;

	set->pollers++;
	do {
		result = collect(set, events, count);
		if (!result && !context_has_ports(context))
			result = fail(-ENODEV, "the mport is gone");
	} while (!result && !context_wait(&wait));
	set->pollers--;
	context_leave(context);
	return result;
}

static int watch_fd(const struct descriptor *descriptor, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	return epoll_ctl(descriptor->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

static void update_port(struct descriptor *descriptor,
			struct endpoint *endpoint, u8 bit)
{
	struct port *port = endpoint->port;

	if (!endpoint->gone && port->ops->arm(port))
		endpoint_fail(endpoint);

	if (endpoint->gone && descriptor->ports & bit) {
		epoll_ctl(descriptor->epoll_fd, EPOLL_CTL_DEL, port->fd, NULL);
		descriptor->ports &= ~bit;
	} else if (!endpoint->gone && !(descriptor->ports & bit) &&
		   !watch_fd(descriptor, port->fd)) {
		descriptor->ports |= bit;
	}
}

static void update_line(const struct descriptor *descriptor,
			struct agent_line *line)
{
	if (line->fd >= 0 && !line->watched)
		line->watched = !watch_fd(descriptor, line->fd);
}

void descriptor_drop_line(const struct descriptor *descriptor,
			  struct agent_line *line)
{
	if (line->watched)
		epoll_ctl(descriptor->epoll_fd, EPOLL_CTL_DEL, line->fd, NULL);
	line->watched = false;
}

/* Setting the timer also clears an expiry. One that is early does no harm. */
static void update_timer(struct descriptor *descriptor, u64 now, u64 due)
{
	struct itimerspec setting = {};

	if (due >= descriptor->timer_due && descriptor->timer_due > now)
		return;
	if (due != PORT_NEVER)
		setting.it_value = to_timespec(due);
	timerfd_settime(descriptor->timer_fd, TFD_TIMER_ABSTIME, &setting,
			NULL);
	descriptor->timer_due = due;
}

static void update_ready(struct descriptor *descriptor, bool ready)
{
	eventfd_t count;

	if (ready && !descriptor->ready)
		eventfd_write(descriptor->ready_fd, 1);
	else if (!ready && descriptor->ready)
		eventfd_read(descriptor->ready_fd, &count);
	descriptor->ready = ready;
}

bool descriptor_is_ready(struct riovc_context *context)
{
	return first_ready(&context->channels) || !context_has_ports(context);
}

void descriptor_update(struct riovc_context *context)
{
	struct descriptor *descriptor = &context->descriptor;
	unsigned int i;

	for (i = 0; i < context->port_count; i++) {
		update_port(descriptor, context->endpoints[i], BIT(i));
		update_line(descriptor, &context->agents.lines[i]);
	}
	update_timer(descriptor, context->engine.now,
		     timers_next(&context->engine.timers));
	update_ready(descriptor, descriptor_is_ready(context));
}

void descriptor_close(struct descriptor *descriptor)
{
	if (descriptor->epoll_fd < 0)
		return;
	if (descriptor->ready_fd >= 0)
		close(descriptor->ready_fd);
	if (descriptor->timer_fd >= 0)
		close(descriptor->timer_fd);
	close(descriptor->epoll_fd);
	descriptor->epoll_fd = -1;
}

static int descriptor_open(struct descriptor *descriptor)
{
	int error;

	descriptor->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (descriptor->epoll_fd < 0)
		return fail_errno("cannot make an epoll descriptor");

	descriptor->timer_due = PORT_NEVER;
	descriptor->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	descriptor->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (descriptor->timer_fd >= 0 && descriptor->ready_fd >= 0 &&
	    !watch_fd(descriptor, descriptor->timer_fd) &&
	    !watch_fd(descriptor, descriptor->ready_fd))
		return descriptor->epoll_fd;

	error = fail_errno("cannot make the context's descriptor");
	descriptor_close(descriptor);
	return error;
}

int riovc_fd(struct riovc_context *context)
{
	int fd;

	context_enter(context, RIOVC_NOWAIT);
	fd = context->descriptor.epoll_fd;
	if (fd < 0)
		fd = descriptor_open(&context->descriptor);
	context_leave(context);
	return fd;
}
