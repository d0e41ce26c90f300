// SPDX-License-Identifier: MIT
/* What a message owes its channel while the application holds it. */
#include "lib/channel/channel.h"

static void lend(struct riovc_channel *channel, struct riovc_buf *message,
		 u8 flags)
{
	message->owner = channel;
	message->flags = MBLK_HELD | flags;
	channel->held++;
}

static inline void settle(struct riovc_buf *message)
{
	struct riovc_channel *channel = message->owner;

	if (!channel)
		return;
	message->owner = NULL;

	if (unlikely(message->flags & MBLK_LOAN)) {
		channel->loaned = false;
		channel_signal(channel, RIOVC_FLUSHED);
	} else {
		channel->receiver.used -= message->weight;
		acker_update(channel);
	}
	if (!--channel->held && unlikely(channel->ended))
		channel_released(channel);
}

/*
 * Stalled channels may hold all of the pool. So that they cannot stop this one,
 * it may have one message at a time on the heap.
 */
static noinline struct riovc_buf *borrow(struct riovc_channel *channel,
					 u32 length)
{
	struct riovc_buf *message;

	if (channel->loaned || !sender_idle(&channel->sender)) {
		sender_ask(channel);
		return NULL;
	}
	message = mblk_get_message(&channel->engine->mblks, NULL, length);
	if (!message)
		return NULL;
	lend(channel, message, MBLK_LOAN);
	channel->loaned = true;
	channel->stats[RIOVC_STAT_SPILLS] += DIV_ROUND_UP(max_t(u32, length, 1),
							  RIOVC_PAYLOAD_MAX);
	return message;
}

struct riovc_buf *message_alloc(struct riovc_channel *channel, u32 length)
{
	struct riovc_buf *message = mblk_get_message(
		&channel->engine->mblks, &channel->flow.endpoint->pool, length);

	if (unlikely(!message))
		return borrow(channel, length);
	message->flags = MBLK_HELD;
	return message;
}

/* There must be one. */
struct riovc_buf *message_take(struct riovc_channel *channel)
{
	struct riovc_buf *message = list_first_entry(&channel->receiver.ready,
						     struct riovc_buf, node);

	list_del(&message->node);
	lend(channel, message, 0);
	channel->stats[RIOVC_STAT_MESSAGES_RECEIVED]++;
	channel->stats[RIOVC_STAT_BYTES_RECEIVED] += message->length;
	return message;
}

u32 message_take_batch(struct riovc_channel *channel,
		       struct riovc_buf **messages, u32 count)
{
	struct list_head *ready = &channel->receiver.ready, *node = ready->next;
	u64 bytes = 0;
	u32 done;

	for (done = 0; done < count && node != ready; done++) {
		struct riovc_buf *message = list_entry(node, struct riovc_buf,
						       node);

		node = node->next;
		message->owner = channel;
		message->flags = MBLK_HELD;
		bytes += message->length;
		messages[done] = message;
	}
	ready->next = node;
	node->prev = ready;
	channel->held += done;
	channel->stats[RIOVC_STAT_MESSAGES_RECEIVED] += done;
	channel->stats[RIOVC_STAT_BYTES_RECEIVED] += bytes;
	return done;
}

struct riovc_buf *message_detach(struct riovc_channel *channel)
{
	struct riovc_buf *message = message_take(channel);

	settle(message);
	return message;
}

inline void message_send(struct riovc_channel *channel,
			 struct riovc_buf *message)
{
	settle(message);
	sender_queue(channel, message);
}

void message_release(struct riovc_buf *message)
{
	settle(message);
	mblk_put(message);
}

static bool was_received_on(const struct riovc_buf *message,
			    const struct riovc_channel *channel)
{
	return message->owner == channel && message->flags == MBLK_HELD;
}

/* Of a run from one channel, only the last needs to settle with it. */
void message_release_batch(struct riovc_buf *const *messages, u32 count)
{
	struct riovc_buf *const *end = messages + count;

	for (; messages != end; messages++) {
		struct riovc_buf *message = *messages;
		struct riovc_channel *channel = message->owner;

		if (unlikely(!(message->flags & MBLK_HELD)))
			continue;
		if (channel && messages + 1 != end && messages[1] != message &&
		    message->flags == MBLK_HELD &&
		    was_received_on(messages[1], channel)) {
			channel->receiver.used -= message->weight;
			channel->held--;
			mblk_put(message);
		} else {
			message_release(message);
		}
	}
}
