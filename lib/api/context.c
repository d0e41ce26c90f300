// SPDX-License-Identifier: MIT
/* A context's life, and its ports. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/api/attach.h"
#include "lib/api/context.h"
#include "lib/error.h"

const char *riovc_version(void)
{
	return RIOVC_VERSION;
}

/* Takes over @port, and returns its number. */
static int add_endpoint(struct riovc_context *context, struct port *port)
{
	struct endpoint **endpoint = &context->endpoints[context->port_count];
	int error;

	error = endpoint_open(&context->engine, port, &context->config,
			      endpoint);
	if (error)
		return error;
	error = agent_line_init(context, context->port_count);
	if (!error)
		return (int)context->port_count++;
	endpoint_close(*endpoint);
	return error;
}

int context_new_on(struct riovc_context **result, struct port *port,
		   const struct riovc_options *options)
{
	struct riovc_context *context = calloc(1, sizeof(*context));
	int error;

	if (!context) {
		port->ops->close(port);
		return fail_memory();
	}
	options = options_or_defaults(options);
	pthread_mutex_init(&context->lock, NULL);
	context_cond_init(&context->follow);
	context_cond_init(&context->background.resume);
	INIT_LIST_HEAD(&context->groups);
	INIT_LIST_HEAD(&context->engine.trunks);
	INIT_LIST_HEAD(&context->channels.all);
	INIT_LIST_HEAD(&context->channels.signalled);
	INIT_LIST_HEAD(&context->channels.refused);
	context->engine.peer_timeout = options->peer_timeout_ms * NSEC_PER_MSEC;
	context->engine.wake_frames = options->wake_frames;
	context->engine.wake_delay_us = options->wake_delay_us;
	context->spin = options->spin_us * NSEC_PER_USEC;
	context->config = options->endpoint;
	context->agents.look_at = PORT_NEVER;
	context->wake_fd = -1;
	context->descriptor.epoll_fd = -1;

	error = add_endpoint(context, port);
	if (!error && options->thread)
		error = background_start(context);
	if (error) {
		riovc_context_free(context);
		return error;
	}
	*result = context;
	return 0;
}

int riovc_context_new(struct riovc_context **context, const char *mport,
		      const struct riovc_options *options)
{
	struct port *port;
	int error = port_open(mport, &port);

	if (!error)
		error = context_new_on(context, port, options);
	if (!error)
		(*context)->agents.wanted = true;
	return error;
}

int context_make_wake_fd(struct riovc_context *context)
{
	if (context->wake_fd < 0)
		context->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return context->wake_fd < 0 ? -1 : 0;
}

static int prepare_for_port(struct riovc_context *context)
{
	if (context->port_count == PORTS_MAX)
		return fail(-EMFILE, "a context has at most %d ports",
			    PORTS_MAX);
	if (context_make_wake_fd(context))
		return fail_errno("cannot make an eventfd");
	return 0;
}

int context_add_port_on(struct riovc_context *context, struct port *port)
{
	int result;

	context_enter(context, RIOVC_NOWAIT);
	result = prepare_for_port(context);
	if (result)
		port->ops->close(port);
	else
		result = add_endpoint(context, port);
	context->wide |= result > 0;
	context_wake_leader(context);
	context_leave(context);
	return result;
}

int riovc_context_add_port(struct riovc_context *context, const char *mport)
{
	struct port *port;

	return port_open(mport, &port) ?: context_add_port_on(context, port);
}

int riovc_context_id(struct riovc_context *context, unsigned int port)
{
	int result;

	pthread_mutex_lock(&context->lock);
	result = port < context->port_count ?
			 context->endpoints[port]->id :
			 fail(-EINVAL, "the context has no port %u", port);
	pthread_mutex_unlock(&context->lock);
	return result;
}

void riovc_context_free(struct riovc_context *context)
{
	struct riovc_channel *channel, *next;
	unsigned int i;

	if (!context)
		return;
	background_stop(context);
	if (context->free_groups)
		context->free_groups(context);

	list_for_each_entry(channel, &context->channels.all, node)
		direct_stop(channel);
	for (i = 0; i < context->port_count; i++)
		endpoint_stop(context->endpoints[i]);
	mblk_cache_destroy(&context->engine.mblks);
	for (i = 0; i < context->port_count; i++)
		endpoint_close(context->endpoints[i]);
	list_for_each_entry_safe(channel, next, &context->channels.all, node)
		channel_free(channel);
	for (i = 0; i < context->port_count; i++)
		agent_line_destroy(&context->agents.lines[i]);
	timers_destroy(&context->engine.timers);

	descriptor_close(&context->descriptor);
	if (context->wake_fd >= 0)
		close(context->wake_fd);
	pthread_cond_destroy(&context->background.resume);
	pthread_cond_destroy(&context->follow);
	pthread_mutex_destroy(&context->lock);
	free(context);
}
