// SPDX-License-Identifier: MIT
/* The calls that move messages. */
#include <limits.h>

#include "lib/api/context.h"
#include "lib/error.h"

static int check_length(const struct riovc_channel *channel, size_t length,
			u32 most)
{
	if (likely(length <= most))
		return 0;
	return fail(
		-EMSGSIZE,
		"channel \"%s\": a message of %zu bytes is longer than %u, a quarter of the smaller pool",
		channel->name, length, most);
}

static int await_room(struct riovc_channel *channel, const struct wait *wait)
{
	if (likely(!can_send(channel)))
		return 0;
	return channel_await(channel, wait, can_send, RIOVC_WRITABLE);
}

static int await_message(struct riovc_channel *channel, const struct wait *wait)
{
	return channel_await(channel, wait, can_receive, RIOVC_READABLE);
}

/* Until the pool has more, or the channel may borrow again. */
static int await_pool(struct riovc_channel *channel, const struct wait *wait)
{
	const struct endpoint *endpoint = channel->flow.endpoint;
	struct riovc_context *context = wait->context;
	const u64 resets = channel->stats[RIOVC_STAT_RESETS];
	unsigned int port = 0;
	int error;

	if (endpoint->gone)
		return fail(-ENODEV, "the mport is gone");
	if (!channel->loaned && sender_idle(&channel->sender))
		return fail_memory();

	while (context->endpoints[port] != endpoint)
		port++;
	context->refused_at[port] = max_t(u32, context->refused_at[port],
					  endpoint->pool.used[CLUSTER_SEND]);
	list_move_tail(&channel->refused, &context->channels.refused);
	error = channel_wait_once(channel, wait, RIOVC_FLUSHED);
	if (error || resets == channel->stats[RIOVC_STAT_RESETS])
		return error;
	/* This reports the reset, which an allocation would not look for. */
	return await_room(channel, wait);
}

static inline void send_message(struct riovc_channel *channel,
				struct riovc_buf *message, const void *data)
{
	mblk_copy_in(message, data);
	message_send(channel, message);
	sender_push(channel);
}

static int send_copy(struct riovc_channel *channel, const struct wait *wait,
		     const void *data, size_t length)
{
	for (;;) {
		struct riovc_buf *message;
		int error = await_room(channel, wait);

		if (!error)
			error = check_length(channel, length,
					     channel->sender.message_max);
		if (error)
			return error;

		message = message_alloc(channel, length);
		if (likely(message)) {
			send_message(channel, message, data);
			return 0;
		}
		error = await_pool(channel, wait);
		if (error)
			return error;
	}
}

/* On the direct path the clock is a good part of the latency, so it waits. */
static bool send_ahead(struct riovc_channel *channel, const void *data,
		       size_t length)
{
	struct riovc_buf *message;

	if (!channel_stores(channel) || length > RIOVC_PAYLOAD_MAX ||
	    length > channel->sender.message_max ||
	    endpoint_has_news(channel->flow.endpoint) || can_send(channel))
		return false;
	message = message_alloc(channel, length);
	if (!message)
		return false;
	send_message(channel, message, data);
	context_catch_up(context_of(channel), channel);
	return true;
}

int riovc_send(struct riovc_channel *channel, const void *data, size_t length,
	       int timeout_ms)
{
	struct riovc_context *context = context_of(channel);
	int error = 0;

	pthread_mutex_lock(&context->lock);
	if (!send_ahead(channel, data, length)) {
		const struct wait wait = context_begin(context, timeout_ms);

		error = send_copy(channel, &wait, data, length);
	}
	context_leave(context);
	return error;
}

static ssize_t receive_copy(struct riovc_channel *channel, void *data,
			    size_t size)
{
	struct riovc_buf *message = list_first_entry(&channel->receiver.ready,
						     struct riovc_buf, node);
	const u32 length = message->length;

	if (unlikely(length > size))
		return fail(
			-EMSGSIZE,
			"channel \"%s\": the next message has %u bytes, and the buffer room for %zu",
			channel->name, length, size);
	mblk_copy_out(message, data);
	message_release(message_take(channel));
	return length;
}

ssize_t riovc_recv(struct riovc_channel *channel, void *data, size_t size,
		   int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	ssize_t result = await_message(channel, &wait);

	if (!result)
		result = receive_copy(channel, data, size);
	context_leave(wait.context);
	return result;
}

static int check_count(unsigned int count)
{
	return count && count <= INT_MAX ?
		       0 :
		       fail(-EINVAL, "a batch has 1 to %d buffers", INT_MAX);
}

int riovc_alloc_batch(struct riovc_channel *channel, size_t length,
		      struct riovc_buf **bufs, unsigned int count,
		      int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	int error = check_count(count);
	unsigned int done = 0;

	if (!error)
		error = check_length(channel, length,
				     channel->receiver.message_max);
	if (!error && length <= RIOVC_PAYLOAD_MAX)
		done = mblk_get_ready(&channel->engine->mblks,
				      &channel->flow.endpoint->pool, length,
				      bufs, count);
	while (!error && done < count) {
		struct riovc_buf *message = message_alloc(channel, length);

		if (!message && done)
			break;
		if (likely(message))
			bufs[done++] = message;
		else
			error = await_pool(channel, &wait);
	}
	context_leave(wait.context);
	return done ? (int)done : error;
}

static int check_buf(const struct riovc_channel *channel,
		     const struct riovc_buf *buf)
{
	if (unlikely(!buf || buf->cache != &channel->engine->mblks ||
		     !(buf->flags & MBLK_HELD)))
		return fail(
			-EINVAL,
			"channel \"%s\": the buffer is sent, released, a later segment, or another context's",
			channel->name);
	return check_length(channel, buf->length, channel->sender.message_max);
}

int riovc_send_batch(struct riovc_channel *channel,
		     struct riovc_buf *const *bufs, unsigned int count,
		     int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	int error = check_count(count);
	unsigned int done = 0;

	if (!error)
		error = await_room(channel, &wait);
	while (!error && done < count && sender_has_room(&channel->sender)) {
		error = check_buf(channel, bufs[done]);
		if (!error)
			message_send(channel, bufs[done++]);
	}
	if (done)
		sender_push(channel);
	context_leave(wait.context);
	return done ? (int)done : error;
}

int riovc_recv_batch(struct riovc_channel *channel, struct riovc_buf **bufs,
		     unsigned int count, int timeout_ms)
{
	const struct wait wait = context_enter(context_of(channel), timeout_ms);
	int error = check_count(count);
	unsigned int done = 0;

	if (!error)
		error = await_message(channel, &wait);
	if (!error)
		done = message_take_batch(channel, bufs, count);
	context_leave(wait.context);
	return done ? (int)done : error;
}

int riovc_alloc(struct riovc_channel *channel, size_t length,
		struct riovc_buf **buf, int timeout_ms)
{
	return min_t(int,
		     riovc_alloc_batch(channel, length, buf, 1, timeout_ms), 0);
}

int riovc_send_buf(struct riovc_channel *channel, struct riovc_buf *buf,
		   int timeout_ms)
{
	return min_t(int, riovc_send_batch(channel, &buf, 1, timeout_ms), 0);
}

int riovc_recv_buf(struct riovc_channel *channel, struct riovc_buf **buf,
		   int timeout_ms)
{
	return min_t(int, riovc_recv_batch(channel, buf, 1, timeout_ms), 0);
}
