// SPDX-License-Identifier: MIT
/* Whether a call can be done, and if not, why. */
#include <inttypes.h>

#include "lib/api/context.h"
#include "lib/error.h"

static int broken(const struct riovc_channel *channel)
{
	if (unlikely(channel->reset_untold))
		return -ECONNRESET;
	return unlikely(channel->flow.endpoint->gone) ? -ENODEV : 0;
}

int can_connect(const struct riovc_channel *channel)
{
	int error;

	/* The connection may have come and gone before the caller looked. */
	if (!list_empty(&channel->receiver.ready))
		return 0;
	error = broken(channel);
	if (error)
		return error;
	if (channel->closing)
		return -EPIPE;
	return channel->connected || channel->peer_closed ? 0 : -EAGAIN;
}

int can_send(const struct riovc_channel *channel)
{
	const int error = broken(channel);

	if (error)
		return error;
	if (unlikely(channel->closing || channel->peer_closed))
		return -EPIPE;
	return channel->connected && sender_has_room(&channel->sender) ?
		       0 :
		       -EAGAIN;
}

int can_receive(const struct riovc_channel *channel)
{
	int error;

	if (!list_empty(&channel->receiver.ready))
		return 0;
	if (unlikely(connection_drained(channel)))
		return -EPIPE;
	error = broken(channel);
	if (error)
		return error;
	return unlikely(channel->closing) ? -EPIPE : -EAGAIN;
}

int can_flush(const struct riovc_channel *channel)
{
	return sender_idle(&channel->sender) ? channel->verdict : -EAGAIN;
}

int can_shut_down(const struct riovc_channel *channel)
{
	return channel->ended ? channel->verdict : -EAGAIN;
}

static noinline void explain(const struct riovc_channel *channel, int error)
{
	if (error == -ENODEV)
		error_set("channel \"%s\": the mport is gone", channel->name);
	else if (error == -ECONNRESET)
		error_set(
			"channel \"%s\": the other end, on node %d, died or restarted",
			channel->name, channel->lost_peer);
	else
		error_set("channel \"%s\": %s end has closed it", channel->name,
			  channel->peer_closed ? "the other" : "this");

	if (channel->verdict)
		error_set("%s; messages in doubt: %" PRIu64
			  ", from number %" PRIu64,
			  riovc_last_error(), channel->doubt_count,
			  channel->doubt_first);
}

int channel_await(struct riovc_channel *channel, const struct wait *wait,
		  int (*can)(const struct riovc_channel *channel), u8 events)
{
	int error;

	while ((error = can(channel)) == -EAGAIN) {
		/* Its doorbell may be on the way, but its frame is here. */
		if (channel_has_inlets(channel) && flow_rouse(&channel->flow)) {
			inlet_look(channel);
			continue;
		}
		if (events & RIOVC_READABLE)
			acker_starved(channel);
		channel->awaited |= events;
		error = context_wait(wait);
		if (error)
			return error;
	}
	if (likely(!error))
		return 0;

	explain(channel, error);
	if (error == -ECONNRESET && channel->reset_untold)
		connection_told(channel);
	return error;
}
