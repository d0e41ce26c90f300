// SPDX-License-Identifier: MIT
/* The receiving half: frames into order, and into messages. */
#include "lib/channel/channel.h"

void receiver_init(struct receiver *receiver, u32 window, u32 message_max)
{
	INIT_LIST_HEAD(&receiver->ready);
	INIT_LIST_HEAD(&receiver->early);
	receiver->window = window;
	receiver->message_max = message_max;
}

void receiver_start(struct receiver *receiver)
{
	receiver->total = SEQUENCE_FIRST;
	receiver->highest = SEQUENCE_FIRST;
	receiver->in_place_max = receiver->window;
}

void receiver_purge(struct receiver *receiver, bool all)
{
	mblk_put(receiver->partial);
	receiver->partial = NULL;
	mblk_put_queue(&receiver->early);
	if (all)
		mblk_put_queue(&receiver->ready);
}

/*
 * A message counts against the window only once it is whole, since it may be
 * longer than the window; and for half at most, so that the next can arrive
 * while this one is read.
 */
static void complete(struct riovc_channel *channel)
{
	struct receiver *receiver = &channel->receiver;
	struct riovc_buf *message = receiver->partial;

	receiver->partial = NULL;
	message->weight = min_t(u32, message->weight,
				DIV_ROUND_UP(receiver->window, 2));
	receiver->used += message->weight;
	list_add_tail(&message->node, &receiver->ready);
	channel_signal(channel, RIOVC_READABLE);
}

/* If the pool is short they stay, and the sender goes round their slots. */
static noinline void move_out(struct riovc_channel *channel,
			      struct riovc_buf *frame)
{
	for (; frame; frame = frame->next) {
		struct cluster *fresh;

		if (frame->cluster->use != CLUSTER_LANDED)
			continue;
		fresh = pool_get(&channel->flow.endpoint->pool,
				 cluster_class(frame->size), CLUSTER_RECEIVE);
		if (!fresh)
			return;
		memcpy(fresh->data, frame->cluster->data, frame->size);
		cluster_put(frame->cluster);
		frame->cluster = fresh;
		channel->stats[RIOVC_STAT_FRAMES_MOVED]++;
	}
}

/* Take the next frame in order. Fails if its message is now too long. */
static inline bool append(struct riovc_channel *channel,
			  struct riovc_buf *frame)
{
	struct receiver *receiver = &channel->receiver;

	if (receiver->partial) {
		receiver->partial_last->next = frame;
	} else {
		receiver->partial = frame;
		frame->length = 0;
		frame->weight = 0;
	}
	receiver->partial_last = frame;
	receiver->partial->length += frame->size;
	receiver->partial->weight++;
	if (unlikely(receiver->partial->length > receiver->message_max))
		return false;
	if (unlikely(receiver->partial->weight > receiver->in_place_max))
		move_out(channel, receiver->partial->weight - 1 ==
						  receiver->in_place_max ?
					  receiver->partial :
					  frame);

	receiver->total++;
	if (!(frame->flags & MBLK_MORE))
		complete(channel);
	return true;
}

static bool advance(struct riovc_channel *channel, struct riovc_buf *frame)
{
	struct receiver *receiver = &channel->receiver;

	while (append(channel, frame)) {
		frame = list_first_entry_or_null(&receiver->early,
						 struct riovc_buf, node);
		if (!frame || frame->sequence != receiver->total)
			return true;
		list_del(&frame->node);
	}
	return false;
}

/* The node after which an early frame goes, or NULL if we have it already. */
static struct list_head *place_for(struct receiver *receiver, u32 sequence)
{
	struct riovc_buf *frame;

	list_for_each_entry_reverse(frame, &receiver->early, node)
		if (!before(sequence, frame->sequence))
			return frame->sequence == sequence ? NULL :
							     &frame->node;
	return &receiver->early;
}

static bool valid(const struct riovc_channel *channel,
		  const struct riovc_desc *desc, u32 sequence)
{
	return before(sequence, channel->acker.limit) &&
	       (!(desc->flags & RIOVC_DESC_MORE) ||
		desc->length == RIOVC_PAYLOAD_MAX) &&
	       (!channel->peer_closed || before(sequence, channel->peer_final));
}

static struct riovc_buf *keep(struct riovc_channel *channel,
			      const struct riovc_desc *desc, u32 sequence)
{
	const struct receiver *receiver = &channel->receiver;
	/* Other channels may hold the whole pool, and this one must go on. */
	const bool needed = sequence == receiver->total &&
			    list_empty(&receiver->ready);
	struct riovc_buf *frame = flow_keep(&channel->flow, desc, needed);

	if (unlikely(!frame)) {
		channel->stats[RIOVC_STAT_DROPS_POOL]++;
		return NULL;
	}
	if (unlikely(!frame->cluster->pool))
		channel->stats[RIOVC_STAT_SPILLS]++;
	return frame;
}

static struct riovc_buf *keep_in_place(struct riovc_channel *channel,
				       struct cluster *landed, u16 length)
{
	struct riovc_buf *frame = mblk_get(&channel->engine->mblks, landed,
					   length);

	if (likely(frame))
		landing_take(landed);
	else
		channel->stats[RIOVC_STAT_DROPS_POOL]++;
	return frame;
}

void receiver_frame(struct riovc_channel *channel,
		    const struct riovc_desc *desc, struct cluster *landed)
{
	struct receiver *receiver = &channel->receiver;
	const u32 sequence = receiver->total +
			     (s16)(desc->sequence - receiver->total);
	struct list_head *place = &receiver->early;
	struct riovc_buf *frame;

	if (unlikely(sequence != receiver->total))
		place = before(sequence, receiver->total) ?
				NULL :
				place_for(receiver, sequence);
	if (unlikely(!place)) {
		channel->stats[RIOVC_STAT_DROPS_DUPLICATE]++;
		return;
	}
	if (unlikely(!valid(channel, desc, sequence))) {
		channel->stats[RIOVC_STAT_DROPS_INVALID]++;
		return;
	}
	frame = landed ? keep_in_place(channel, landed, desc->length) :
			 keep(channel, desc, sequence);
	if (!frame)
		return;
	frame->sequence = sequence;
	frame->flags = desc->flags & MBLK_MORE;

	acker_arrival(channel, sequence);
	if (!before(sequence, receiver->highest))
		receiver->highest = sequence + 1;

	if (unlikely(sequence != receiver->total)) {
		list_add(&frame->node, place);
	} else if (unlikely(!advance(channel, frame))) {
		channel->stats[RIOVC_STAT_DROPS_INVALID]++;
		connection_lost(channel, -ECONNRESET);
		return;
	}
	acker_update(channel);
}

bool receiver_adopt(struct riovc_channel *channel, struct riovc_buf *frame)
{
	channel->receiver.highest++;
	return append(channel, frame);
}

noinline void receiver_end_run(struct riovc_channel *channel, u32 end)
{
	struct receiver *receiver = &channel->receiver;
	const u32 count = end - receiver->total;

	/* The frame before the run came at this time too, so there was no pause. */
	if (channel->acker.boundary - receiver->total < count) {
		receiver->highest = channel->acker.boundary;
		acker_arrival(channel, receiver->highest);
	}
	receiver->used += count;
	receiver->total = end;
	receiver->highest = end;
	channel_signal(channel, RIOVC_READABLE);
	acker_update(channel);
}
