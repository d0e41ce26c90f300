// SPDX-License-Identifier: MIT
/*
 * The line from each port to its node's agent. Nothing here waits, and a channel
 * runs as well with the line down. A sleeper watches it along with the ports; a
 * busy caller looks at it once a millisecond.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/api/context.h"

#define LOOK_INTERVAL NSEC_PER_MSEC
#define REDIAL_FIRST (8 * NSEC_PER_MSEC)
#define REDIAL_MAX (128 * NSEC_PER_MSEC)

static struct riovc_context *context_of_line(const struct agent_line *line)
{
	return container_of(line->claims.set, struct riovc_context, channels);
}

static void come_back(struct agent_line *line, u64 delay)
{
	struct engine *engine = &context_of_line(line)->engine;

	timer_by(&engine->timers, &line->timer, engine->now + delay);
}

static int connect_to_agent(const struct agent_line *line)
{
	const char *directory = secure_getenv("RIOVC_RUNDIR");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd;

	if ((size_t)snprintf(
		    address.sun_path, sizeof(address.sun_path), STEER_SOCKET,
		    directory && *directory ? directory : STEER_RUNDIR,
		    line->claims.endpoint->id) >= sizeof(address.sun_path))
		return -1;
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0 ||
	    !connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		return fd;
	close(fd);
	return -1;
}

static void redial_later(struct agent_line *line)
{
	come_back(line, line->redial_delay);
	line->redial_delay = min_t(u64, 2 * line->redial_delay, REDIAL_MAX);
}

static void dial(struct agent_line *line)
{
	struct riovc_context *context = context_of_line(line);

	line->fd = connect_to_agent(line);
	if (line->fd >= 0 && context_make_wake_fd(context)) {
		close(line->fd);
		line->fd = -1;
	}
	if (line->fd < 0) {
		redial_later(line);
		return;
	}
	context->agents.connected++;
	context->agents.look_at = 0;
	claims_heed(&line->claims, true);
	context_wake_leader(context);
}

static void hang_up(struct agent_line *line)
{
	struct riovc_context *context = context_of_line(line);

	descriptor_drop_line(&context->descriptor, line);
	close(line->fd);
	line->fd = -1;
	if (!--context->agents.connected)
		context->agents.look_at = PORT_NEVER;
	claims_heed(&line->claims, false);
	redial_later(line);
	context_wake_leader(context);
}

static void fire(struct timer *timer)
{
	struct agent_line *line = container_of(timer, struct agent_line, timer);

	if (line->fd >= 0)
		line->claims.set->reports_due = true;
	else if (!list_empty(&line->claims.all))
		dial(line);
}

int agent_line_init(struct riovc_context *context, unsigned int port)
{
	struct agent_line *line = &context->agents.lines[port];

	*line = (struct agent_line){ .fd = -1, .redial_delay = REDIAL_FIRST };
	claims_init(&line->claims, &context->channels,
		    context->endpoints[port]);
	return timer_add(&context->engine.timers, &line->timer, fire);
}

void agent_line_destroy(struct agent_line *line)
{
	if (line->fd >= 0)
		close(line->fd);
	claims_destroy(&line->claims);
}

struct claims *agent_claims(struct riovc_context *context, unsigned int port)
{
	struct agent_line *line = &context->agents.lines[port];

	if (context->agents.wanted && line->fd < 0)
		dial(line);
	return &line->claims;
}

static void take_orders(struct agent_line *line)
{
	struct steer_order orders[STEER_BATCH];
	ssize_t size;

	while ((size = recv(line->fd, orders, sizeof(orders), 0)) > 0) {
		size_t i;

		line->redial_delay = REDIAL_FIRST;
		for (i = 0; i < size / sizeof(*orders); i++)
			claims_obey(&line->claims, &orders[i]);
	}
	if (!size || errno != EAGAIN)
		hang_up(line);
}

noinline void agents_look(struct riovc_context *context)
{
	unsigned int i;

	context->agents.look_at = context->agents.connected ?
					  context->engine.now + LOOK_INTERVAL :
					  PORT_NEVER;
	for (i = 0; i < context->port_count; i++)
		if (context->agents.lines[i].fd >= 0)
			take_orders(&context->agents.lines[i]);
}

/* With the line down they are dropped, as the next agent gets them all. */
static void send_reports(struct agent_line *line)
{
	struct steer_report reports[STEER_BATCH];
	u32 count;

	while ((count = claims_report(&line->claims, reports, STEER_BATCH))) {
		if (line->fd >= 0 &&
		    send(line->fd, reports, count * sizeof(*reports),
			 MSG_NOSIGNAL) < 0) {
			/* If it has gone, the next look finds that. */
			come_back(line, LOOK_INTERVAL);
			return;
		}
		claims_reported(&line->claims, count);
	}
}

noinline void agents_report(struct riovc_context *context)
{
	unsigned int i;

	context->channels.reports_due = false;
	for (i = 0; i < context->port_count; i++)
		send_reports(&context->agents.lines[i]);
}
