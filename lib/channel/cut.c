// SPDX-License-Identifier: MIT
/*
 * Ending a connection with no message lost in either direction, for a move or
 * a deletion.
 *
 * Each end sends a CUT with the number of frames that it will have sent. An end
 * that stays with the channel keeps the messages that it has not begun for its
 * next peer; one that leaves sends all that it has accepted. Once an end has
 * every frame, and its own are acknowledged, its CUT says DONE. Whoever hears
 * that disconnects, and the driver's GONE tells the other, which is done already.
 */
#include "lib/channel/channel.h"

/* The first frame of the first message that is wholly unsent. */
static struct list_head *find_boundary(struct sender *sender)
{
	struct riovc_buf *frame;
	u32 bytes = 0;

	list_for_each_entry(frame, &sender->unsent, node) {
		bytes += frame->size;
		if (!(frame->flags & MBLK_MORE))
			return bytes == frame->length ? sender->unsent.next :
							frame->node.next;
	}
	return &sender->unsent;
}

static void park(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;
	struct list_head *first = find_boundary(sender);

	if (first == &sender->unsent)
		return;
	sender->queued = list_entry(first, struct riovc_buf, node)->sequence;
	list_bulk_move_tail(&channel->cut.parked, first, sender->unsent.prev);
}

/* They were accepted under the old peer's limit, and the new one has its own. */
static bool parked_fit(const struct riovc_channel *channel)
{
	const struct riovc_buf *frame;

	list_for_each_entry(frame, &channel->cut.parked, node)
		if (frame->length > channel->sender.message_max)
			return false;
	return true;
}

void cut_unpark(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;
	struct riovc_buf *frame, *next;

	if (!parked_fit(channel)) {
		channel->refusal = -EMSGSIZE;
		connection_end(channel, -EMSGSIZE);
		return;
	}
	list_for_each_entry_safe(frame, next, &channel->cut.parked, node) {
		frame->sequence = sender->queued++;
		list_move_tail(&frame->node, &sender->unsent);
	}
	sender_resume(channel);
}

void cut_begin(struct riovc_channel *channel, enum riovc_fate fate)
{
	channel->cut.begun = true;
	channel->cut.heard = false;
	channel->cut.done = false;
	if (fate == RIOVC_FATE_NONE) {
		park(channel);
	} else {
		channel->stats[RIOVC_STAT_FATE] = fate;
		channel->sealed = true;
		channel_signal(channel, RIOVC_WRITABLE);
	}
	connection_ask(channel, OWE_CUT);
	channel_owe(channel, OWE_ACK);
	channel_update_suspension(channel);
	sender_ask(channel);
}

bool cut_is_complete(const struct riovc_channel *channel)
{
	const struct cut *cut = &channel->cut;

	return cut->begun && cut->heard && sender_idle(&channel->sender) &&
	       !before(channel->receiver.total, cut->peer_final);
}

void cut_review(struct riovc_channel *channel)
{
	if (!channel->cut.done && cut_is_complete(channel))
		connection_ask(channel, OWE_CUT);
}

void cut_write(struct riovc_channel *channel, struct riovc_desc *desc)
{
	struct cut_body body = { .sent = cpu_to_be32(channel->sender.queued) };

	channel->cut.done = cut_is_complete(channel);
	if (channel->cut.done)
		body.flags |= cpu_to_be16(CUT_DONE);
	if (channel->stats[RIOVC_STAT_FATE] == RIOVC_FATE_DELETED)
		body.flags |= cpu_to_be16(CUT_DELETED);
	frame_write(desc, RIOVC_FRAME_CUT, &body, sizeof(body));
}

bool cut_received(struct riovc_channel *channel, const struct riovc_desc *desc)
{
	struct cut_body body;
	u16 flags;

	if (!frame_read(desc, &body, sizeof(body)) ||
	    before(be32_to_cpu(body.sent), channel->receiver.highest))
		return false;
	/* A close came first, and the peer will give way to it. */
	if (channel->closing || channel->peer_closed)
		return true;

	flags = be16_to_cpu(body.flags);
	if (!channel->cut.begun)
		cut_begin(channel, flags & CUT_DELETED ? RIOVC_FATE_DELETED :
							 RIOVC_FATE_MOVED);
	channel->cut.heard = true;
	channel->cut.peer_final = be32_to_cpu(body.sent);
	if (!(flags & CUT_DONE))
		return true;

	if (!sender_credit(channel, channel->sender.queued, 0) ||
	    !cut_is_complete(channel))
		return false;
	connection_lost(channel, -ECONNRESET);
	return true;
}
