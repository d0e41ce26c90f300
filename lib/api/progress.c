// SPDX-License-Identifier: MIT
/* Doing a context's work, and sleeping until there is more. */
#include <poll.h>
#include <sys/eventfd.h>

#include <common/clock.h>

#include "lib/api/attach.h"
#include "lib/api/context.h"

/* A few microseconds, after which other threads and the timers get a turn. */
#define SPIN_ROUNDS 256

static inline void read_clock(struct riovc_context *context)
{
	struct port *clock = context->endpoints[0]->port;

	context->engine.now = clock->ops->now(clock);
}

static inline void do_due_work(struct riovc_context *context)
{
	unsigned int i = 0;

	/* Frames first: what has come may be what a timer waits for. */
	do {
		struct endpoint *endpoint = context->endpoints[i];

		if (endpoint_has_news(endpoint))
			endpoint_receive(endpoint);
		endpoint_look(endpoint);
		if (endpoint->send_reclaimed != endpoint->send_producer)
			endpoint_reclaim(endpoint);
	} while (unlikely(++i < context->port_count));
	timers_run(&context->engine.timers, context->engine.now);
	if (unlikely(context->engine.now >= context->agents.look_at))
		agents_look(context);
}

static noinline void pool_freed(struct channel_set *set)
{
	struct riovc_channel *channel, *next;

	list_for_each_entry_safe(channel, next, &set->refused, refused) {
		list_del_init(&channel->refused);
		channel_signal(channel, RIOVC_WRITABLE);
	}
	set->wake = true;
}

inline void context_receive(struct riovc_context *context)
{
	read_clock(context);
	do_due_work(context);
}

void context_catch_up(struct riovc_context *context,
		      struct riovc_channel *sent_on)
{
	read_clock(context);
	/* Its time-out was set by the clock of the last call. */
	sender_await_ack(sent_on);
	do_due_work(context);
}

static inline void transmit_on(struct riovc_context *context, unsigned int port)
{
	struct endpoint *endpoint = context->endpoints[port];

	if (!endpoint_quiet(endpoint))
		endpoint_transmit(endpoint);
	if (unlikely(endpoint->pool.used[CLUSTER_SEND] <
		     context->refused_at[port])) {
		context->refused_at[port] = 0;
		pool_freed(&context->channels);
	}
}

static noinline void transmit_widely(struct riovc_context *context)
{
	unsigned int i;

	/* A port that fails meanwhile leaves its bonds more to do. */
	do {
		if (context->transmit_bonds)
			context->transmit_bonds(&context->engine);
		for (i = 0; i < context->port_count; i++)
			transmit_on(context, i);
	} while (!list_empty(&context->engine.trunks));
}

static inline void transmit(struct riovc_context *context)
{
	if (unlikely(context->wide))
		transmit_widely(context);
	else
		transmit_on(context, 0);
	if (unlikely(context->channels.reports_due))
		agents_report(context);
}

void context_doze(struct riovc_context *context)
{
	bool any;

	do {
		unsigned int i = 0;

		any = false;
		do
			any |= !list_empty(&context->endpoints[i]->awake) &&
			       endpoint_doze(context->endpoints[i]);
		while (unlikely(++i < context->port_count));
		/* Which may rouse a channel, by sending for it. */
		if (any)
			transmit(context);
	} while (any);
}

void context_wake_leader(struct riovc_context *context)
{
	struct leader *leader = &context->leader;

	if (!leader->present || leader->woken)
		return;
	leader->woken = true;
	if (leader->port)
		leader->port->ops->wake(leader->port);
	else
		eventfd_write(context->wake_fd, 1);
}

/* Tell the threads that sleep what this one has changed under them. */
static inline void notify(struct riovc_context *context)
{
	const bool wake = context->channels.wake;

	context->channels.wake = false;
	if (unlikely(context->leader.present) &&
	    (wake ||
	     timers_next(&context->engine.timers) < context->leader.until))
		context_wake_leader(context);
	if (unlikely(context->followers) && wake)
		pthread_cond_broadcast(&context->follow);
	if (unlikely(context->descriptor.epoll_fd >= 0))
		descriptor_update(context);
}

void context_settle(struct riovc_context *context)
{
	transmit(context);
	/* Whoever sleeps, here or on the descriptor, will not poll. */
	if (unlikely(context->leader.present ||
		     (context->descriptor.epoll_fd >= 0 &&
		      !descriptor_is_ready(context))))
		context_doze(context);
	notify(context);
}

inline struct wait context_begin(struct riovc_context *context, int timeout_ms)
{
	context_receive(context);
	return (struct wait){ .context = context,
			      .timeout_ms = timeout_ms,
			      .began = context->engine.now };
}

struct wait context_enter(struct riovc_context *context, int timeout_ms)
{
	pthread_mutex_lock(&context->lock);
	return context_begin(context, timeout_ms);
}

__flatten void context_leave(struct riovc_context *context)
{
	context_settle(context);
	context->background.calls++;

	/* Somebody must watch the ports. */
	if (!context->leader.present) {
		if (unlikely(context->followers))
			pthread_cond_signal(&context->follow);
		else if (unlikely(context->background.parked))
			pthread_cond_signal(&context->background.resume);
	}
	pthread_mutex_unlock(&context->lock);
}

bool context_has_ports(const struct riovc_context *context)
{
	unsigned int i;

	for (i = 0; i < context->port_count; i++)
		if (!context->endpoints[i]->gone)
			return true;
	return false;
}

static void sleep_in_one(struct riovc_context *context, u64 timeout)
{
	struct endpoint *endpoint = context->endpoints[0];
	int error;

	context->leader.port = endpoint->port;
	pthread_mutex_unlock(&context->lock);
	error = endpoint->port->ops->wait(endpoint->port, timeout);
	pthread_mutex_lock(&context->lock);
	if (error)
		endpoint_fail(endpoint);
}

static noinline void sleep_in_several(struct riovc_context *context,
				      u64 timeout)
{
	const struct timespec patience =
		to_timespec(min_t(u64, timeout, INT32_MAX * NSEC_PER_SEC));
	const unsigned int count = context->port_count;
	struct pollfd fds[2 * PORTS_MAX + 1], *lines = &fds[count + 1];
	eventfd_t wakes;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct endpoint *endpoint = context->endpoints[i];
		struct port *port = endpoint->port;

		if (!endpoint->gone && port->ops->arm(port)) {
			endpoint_fail(endpoint);
			return;
		}
		fds[i] = (struct pollfd){ endpoint->gone ? -1 : port->fd,
					  POLLIN, 0 };
		lines[i] = (struct pollfd){ context->agents.lines[i].fd, POLLIN,
					    0 };
	}
	fds[count] = (struct pollfd){ context->wake_fd, POLLIN, 0 };

	context->leader.port = NULL;
	pthread_mutex_unlock(&context->lock);
	ppoll(fds, 2 * count + 1, &patience, NULL);
	pthread_mutex_lock(&context->lock);
	if (context->leader.woken)
		eventfd_read(context->wake_fd, &wakes);
	for (i = 0; i < count; i++)
		if (lines[i].revents)
			context->agents.look_at = 0;
}

inline void context_lead(struct riovc_context *context, u64 until)
{
	const u64 now = context->engine.now;
	struct leader *leader = &context->leader;
	u64 timeout = PORT_NEVER;

	until = min_t(u64, until, timers_next(&context->engine.timers));
	if (until != PORT_NEVER)
		timeout = until > now ? until - now : 0;

	*leader = (struct leader){ .until = until, .present = true };
	if (context->port_count == 1 && likely(!context->agents.connected))
		sleep_in_one(context, timeout);
	else
		sleep_in_several(context, timeout);
	leader->present = false;
}

void context_cond_init(pthread_cond_t *cond)
{
	pthread_condattr_t monotonic;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(cond, &monotonic);
	pthread_condattr_destroy(&monotonic);
}

void context_sleep(struct riovc_context *context, pthread_cond_t *cond,
		   u64 until)
{
	const struct timespec deadline = to_timespec(until);

	if (until == PORT_NEVER)
		pthread_cond_wait(cond, &context->lock);
	else
		pthread_cond_timedwait(cond, &context->lock, &deadline);
}

/* Poll for a moment, with no clock and no lock in the way. */
static noinline void spin(struct riovc_context *context)
{
	unsigned int round, i;

	for (round = 0; round < SPIN_ROUNDS; round++) {
		for (i = 0; i < context->port_count; i++) {
			struct endpoint *endpoint = context->endpoints[i];

			endpoint_look(endpoint);
			if (context->channels.wake) {
				notify(context);
				return;
			}
			if (endpoint_has_news(endpoint) ||
			    !list_empty(&endpoint->busy))
				round = SPIN_ROUNDS;
		}
	}
	context->background.calls++;
	pthread_mutex_unlock(&context->lock);
	pthread_mutex_lock(&context->lock);
	context_receive(context);
}

__flatten int context_wait(const struct wait *wait)
{
	const u64 until = wait->timeout_ms < 0 ?
				  PORT_NEVER :
				  wait->began +
					  wait->timeout_ms * NSEC_PER_MSEC;
	struct riovc_context *context = wait->context;
	const u64 now = context->engine.now;
	const bool spins = now - wait->began < context->spin;
	bool changed;

	/* Sending may itself make the room that the caller waits for. */
	transmit(context);
	if (!spins && now < until)
		context_doze(context);
	changed = context->channels.wake;
	notify(context);
	if (changed)
		return 0;
	if (now >= until)
		return wait->timeout_ms ? -ETIMEDOUT : -EAGAIN;
	if (spins) {
		spin(context);
		return 0;
	}

	if (context->leader.present) {
		context->followers++;
		context_sleep(context, &context->follow, until);
		context->followers--;
	} else {
		context_lead(context, until);
	}
	context_receive(context);
	return 0;
}

uint64_t context_deadline(struct riovc_context *context)
{
	u64 deadline;

	pthread_mutex_lock(&context->lock);
	deadline = timers_next(&context->engine.timers);
	pthread_mutex_unlock(&context->lock);
	return deadline;
}

void context_prepare_sleep(struct riovc_context *context)
{
	pthread_mutex_lock(&context->lock);
	context_doze(context);
	notify(context);
	pthread_mutex_unlock(&context->lock);
}
