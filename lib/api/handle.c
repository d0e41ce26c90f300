// SPDX-License-Identifier: MIT
/* The calls that open, steer, inspect and close a channel. */
#include <inttypes.h>

#include "lib/api/context.h"
#include "lib/error.h"

int channel_check_open(const struct riovc_context *context, const char *name,
		       int peer, u32 port)
{
	if (!name || !*name ||
	    strnlen(name, RIOVC_NAME_SIZE) == RIOVC_NAME_SIZE)
		return fail(-EINVAL, "a channel's name has 1 to %d bytes",
			    RIOVC_NAME_SIZE - 1);
	if (peer < RIOVC_PEER_ANY || peer >= (int)RIOVC_ID_NONE)
		return fail(-EINVAL, "a peer's id is 0 to 0xfffe, not %d",
			    peer);
	if (port >= context->port_count)
		return fail(-EINVAL, "the context has no port %u", port);
	if (context->endpoints[port]->gone)
		return fail(-ENODEV, "the mport is gone");
	return 0;
}

/* Such as the control channels, which cannot wait for their own orders. */
static bool is_reserved(const char *name)
{
	return !strncmp(name, RIOVC_NAME_RESERVED, strlen(RIOVC_NAME_RESERVED));
}

int riovc_open(struct riovc_context *context, const char *name, int peer,
	       const struct riovc_options *options,
	       struct riovc_channel **channel)
{
	struct channel_config config;
	int error;

	options = options_or_defaults(options);
	context_enter(context, RIOVC_NOWAIT);
	error = channel_check_open(context, name, peer, options->port);
	if (!error)
		error = options_for_channel(options, &config);
	if (!error && peer == RIOVC_PEER_ANY && !is_reserved(name)) {
		config.claims = agent_claims(context, options->port);
		peer = options->default_peer;
	}
	if (!error)
		error = channel_open(&context->channels,
				     context->endpoints[options->port], name,
				     peer, &config, channel);
	context_leave(context);
	return error;
}

int riovc_wait_connected(struct riovc_channel *channel, int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	const int error = channel_await(channel, &wait, can_connect,
					RIOVC_WRITABLE);

	context_leave(wait.context);
	return error;
}

int riovc_flush(struct riovc_channel *channel, int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	const int error = channel_flush(channel, &wait);

	context_leave(wait.context);
	return error;
}

static int shut_down(struct riovc_channel *channel, const struct wait *wait)
{
	int error;

	connection_shut_down(channel);
	error = channel_await(channel, wait, can_shut_down, RIOVC_FLUSHED);
	return error ? error : channel_check_loss(channel);
}

int riovc_shutdown(struct riovc_channel *channel, int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	const int error = shut_down(channel, &wait);

	context_leave(wait.context);
	return error;
}

/* The handle is about to go, and riovc_in_doubt() with it. */
static void explain_unfinished(const struct riovc_channel *channel)
{
	const uint64_t first = channel->sender.settled;
	const uint64_t sent = channel->stats[RIOVC_STAT_MESSAGES_SENT];

	error_set(
		"channel \"%s\": closed before the other end had answered; messages in doubt: %" PRIu64
		", from number %" PRIu64,
		channel->name, sent - first, first);
}

int riovc_close(struct riovc_channel *channel, int timeout_ms)
{
	struct wait wait;
	int error;

	if (!channel)
		return 0;
	wait = context_enter(context_of(channel), timeout_ms);
	error = shut_down(channel, &wait);
	if (error == -ETIMEDOUT || error == -EAGAIN)
		explain_unfinished(channel);
	channel_close(channel);
	context_leave(wait.context);
	return error;
}

static void set_suspended(struct riovc_channel *channel, bool suspended)
{
	context_enter(context_of(channel), RIOVC_NOWAIT);
	channel->paused = suspended;
	channel_update_suspension(channel);
	context_leave(context_of(channel));
}

void riovc_suspend(struct riovc_channel *channel)
{
	set_suspended(channel, true);
}

void riovc_resume(struct riovc_channel *channel)
{
	set_suspended(channel, false);
}

void riovc_in_doubt(struct riovc_channel *channel, uint64_t *first,
		    uint64_t *count)
{
	pthread_mutex_lock(&context_of(channel)->lock);
	*first = channel->doubt_first;
	*count = channel->doubt_count;
	pthread_mutex_unlock(&context_of(channel)->lock);
}

static int not_connected(const struct riovc_channel *channel)
{
	return fail(-ENOTCONN, "channel \"%s\" is not connected",
		    channel->name);
}

s64 channel_stat_of(const struct riovc_channel *channel, enum riovc_stat stat)
{
	const struct riovc_buf *next = list_first_entry_or_null(
		&channel->receiver.ready, struct riovc_buf, node);

	switch (stat) {
	case RIOVC_STAT_STATE:
		return channel_state(channel);
	case RIOVC_STAT_PATH:
		return channel->direct.path;
	case RIOVC_STAT_PATH_REASON:
		return channel->direct.reason;
	case RIOVC_STAT_RECEIVE_PATH:
		return channel->direct.receive_path;
	case RIOVC_STAT_PEER:
		return channel->peer == RIOVC_PEER_ANY ?
			       not_connected(channel) :
			       channel->peer;
	case RIOVC_STAT_CREDIT:
		return channel->connected ? sender_allowed(&channel->sender) :
					    0;
	case RIOVC_STAT_MESSAGE_MAX:
		return channel->connected ? (s64)channel->sender.message_max :
					    not_connected(channel);
	case RIOVC_STAT_NEXT_LENGTH:
		return next ? (s64)next->length : -EAGAIN;
	default:
		if ((unsigned int)stat < ARRAY_SIZE(channel->stats))
			return channel->stats[stat];
		return fail(-EINVAL, "libriovc %s has no statistic %u",
			    RIOVC_VERSION, stat);
	}
}

int64_t riovc_stat(struct riovc_channel *channel, enum riovc_stat stat)
{
	s64 value;

	context_enter(context_of(channel), RIOVC_NOWAIT);
	if (!channel->trunk || !channel->trunk->stat(channel, stat, &value))
		value = channel_stat_of(channel, stat);
	context_leave(context_of(channel));
	return value;
}
