// SPDX-License-Identifier: MIT
/* Whether a call can be done, and if not, why. */
#include <inttypes.h>

#include "lib/api/context.h"
#include "lib/error.h"

static int broken(const struct riovc_channel *channel)
{
	if (unlikely(channel->reset_untold))
		return channel->reset_early ? -ENOTCONN : -ECONNRESET;
	return unlikely(channel->flow.endpoint->gone) ? -ENODEV : 0;
}

static int closed(const struct riovc_channel *channel)
{
	return channel->refusal ?: -EPIPE;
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
	if (channel->peer_closed && !channel->closing)
		return 0;
	if (channel->sealed)
		return closed(channel);
	return channel->connected ? 0 : -EAGAIN;
}

int can_send(const struct riovc_channel *channel)
{
	const int error = broken(channel);

	if (error)
		return error;
	if (unlikely(channel->sealed))
		return closed(channel);
	if (unlikely(!channel->connected || channel->cut.begun))
		return -EAGAIN;
	return sender_has_room(&channel->sender) ? 0 : -EAGAIN;
}

int can_receive(const struct riovc_channel *channel)
{
	int error;

	if (!list_empty(&channel->receiver.ready))
		return 0;
	if (unlikely(connection_drained(channel)))
		return -EPIPE;
	error = unlikely(channel->reset_early) ? -ECONNRESET : broken(channel);
	if (error)
		return error;
	if (unlikely(channel->closing || channel->close_wanted ||
		     channel->ended))
		return closed(channel);
	return -EAGAIN;
}

int can_flush(const struct riovc_channel *channel)
{
	if (!sender_idle(&channel->sender) || !list_empty(&channel->cut.parked))
		return -EAGAIN;
	return channel->verdict;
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
	else if (error == -ENOTCONN)
		error_set(
			"channel \"%s\": the other end died or restarted with messages unread here; receive until that is reported, or close",
			channel->name);
	else if (error == -EACCES)
		error_set(
			"channel \"%s\": this node's agent does not let this user have the HOST's channels",
			channel->name);
	else if (error == -EADDRINUSE)
		error_set(
			"channel \"%s\": another handle on this node has the name",
			channel->name);
	else if (error == -EPROTO)
		error_set(
			"channel \"%s\": this end is bonded, and the one on node %d is not",
			channel->name, channel->lost_peer);
	else if (error != -EPIPE)
		error_set("channel \"%s\": cannot turn to the HOST's peer: %s",
			  channel->name, strerror(-error));
	else if (channel->stats[RIOVC_STAT_FATE] == RIOVC_FATE_MOVED)
		error_set("channel \"%s\": the HOST has moved this end away",
			  channel->name);
	else if (channel->stats[RIOVC_STAT_FATE] == RIOVC_FATE_DELETED)
		error_set("channel \"%s\": the HOST has deleted it",
			  channel->name);
	else
		error_set("channel \"%s\": %s end has closed it", channel->name,
			  channel->peer_closed ? "the other" : "this");

	if (channel->verdict || (error == -ECONNRESET && channel->doubt_count))
		error_set("%s; messages in doubt: %" PRIu64
			  ", from number %" PRIu64,
			  riovc_last_error(), channel->doubt_count,
			  channel->doubt_first);
}

static noinline int report(struct riovc_channel *channel, int error)
{
	explain(channel, error);
	if (error != -ECONNRESET || !channel->reset_untold)
		return error;

	if (channel->verdict) {
		channel->loss_unflushed = true;
		channel->loss_told = pthread_self();
	}
	if (list_empty(&channel->receiver.ready)) {
		connection_told(channel);
	} else {
		/* The answers to those messages must not reach a successor. */
		channel->reset_early = true;
		channel->verdict = 0;
	}
	return error;
}

int channel_wait_once(struct riovc_channel *channel, const struct wait *wait,
		      u8 events)
{
	const u64 before = channel->stats[RIOVC_STAT_RESETS];
	u64 resets;
	int error;

	channel->awaited |= events;
	error = context_wait(wait);
	resets = channel->stats[RIOVC_STAT_RESETS] - before;
	if (likely(!resets))
		return error;

	/* The caller is in time to find the reset itself, or what precedes it. */
	if (resets == 1 && channel->reset_untold &&
	    (!channel->reset_early || events & RIOVC_READABLE))
		return 0;
	explain(channel, -ECONNRESET);
	return -ECONNRESET;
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
		error = channel_wait_once(channel, wait, events);
		if (error)
			return error;
	}
	return likely(!error) ? 0 : report(channel, error);
}

int channel_check_loss(struct riovc_channel *channel)
{
	if (likely(!channel->loss_unflushed) ||
	    pthread_equal(channel->loss_told, pthread_self()))
		return 0;
	channel->loss_unflushed = false;
	explain(channel, -ECONNRESET);
	return -ECONNRESET;
}

int channel_flush(struct riovc_channel *channel, const struct wait *wait)
{
	const u64 sent = channel->stats[RIOVC_STAT_MESSAGES_SENT];
	int error = channel_check_loss(channel);

	sender_ask(channel);
	while (!error && channel->sender.settled < sent)
		error = channel_wait_once(channel, wait, RIOVC_FLUSHED);
	if (!error && channel->verdict && channel->doubt_first < sent)
		error = report(channel, channel->verdict);
	if (error == -ECONNRESET)
		channel->loss_unflushed = false;
	return error;
}
