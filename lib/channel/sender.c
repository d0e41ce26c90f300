// SPDX-License-Identifier: MIT
/*
 * The sending half: credit, and repair.
 *
 * A route keeps messages in order, so a frame is lost if it has not come and a
 * later transmission has. Only such frames are sent again. Silence proves
 * nothing, so a time-out sends a POLL, which is that later transmission.
 *
 * The direct path is another route, so its frames prove nothing about others.
 * A gap that they show is only a reason to send a POLL at once.
 */
#include "lib/channel/channel.h"

/* Longer than an idle peer takes to acknowledge a tail by itself. */
#define PATIENCE_FIRST (16 * NSEC_PER_MSEC)
#define PATIENCE_MAX (512 * NSEC_PER_MSEC)

/*
 * For this many frames after a loss, poll whenever there is nothing more to
 * send. A lost repair or ACK then costs a round trip and not a time-out.
 */
#define WARY_FRAMES 1024
/* Unless that brings nothing, as when the peer's pool is exhausted. */
#define FRUITLESS_MAX 4
/*
 * Of the frames whose repair was lost too, an ACK brings only so many more. A
 * peer that is short of clusters takes one frame of each round, and would else
 * be sent a whole window for it.
 */
#define REPEATS_MAX 16

void sender_init(struct sender *sender)
{
	INIT_LIST_HEAD(&sender->unsent);
	INIT_LIST_HEAD(&sender->flight);
	sender->repair = &sender->flight;
	sender->poll_at = PORT_NEVER;
}

void sender_start(struct sender *sender, u32 window, u32 message_max)
{
	*sender = (struct sender){
		.queued = SEQUENCE_FIRST,
		.sent = SEQUENCE_FIRST,
		.acked = SEQUENCE_FIRST,
		.limit = SEQUENCE_FIRST + window,
		.order = SEQUENCE_FIRST,
		.polled = SEQUENCE_FIRST,
		.window = window,
		.message_max = message_max,
		.patience = PATIENCE_FIRST,
		.settled = sender->settled,
	};
	sender_init(sender);
}

void sender_resume(struct riovc_channel *channel)
{
	if (channel->connected && !sender_idle(&channel->sender))
		flow_has_data(&channel->flow);
}

inline void sender_queue(struct riovc_channel *channel,
			 struct riovc_buf *message)
{
	struct sender *sender = &channel->sender;
	const u32 length = message->length;
	struct riovc_buf *frame, *next;

	for (frame = message; frame; frame = next) {
		next = frame->next;
		frame->next = NULL;
		frame->flags = next ? MBLK_MORE : 0;
		frame->length = length;
		frame->sequence = sender->queued++;
		list_add_tail(&frame->node, &sender->unsent);
	}
	channel->stats[RIOVC_STAT_MESSAGES_SENT]++;
	channel->stats[RIOVC_STAT_BYTES_SENT] += length;
	if (unlikely(length > RIOVC_PAYLOAD_MAX ||
		     channel->direct.outlets[RIOVC_LANDING_FRAMES].state ==
			     OUTLET_UNASKED) &&
	    !channel->incidental)
		direct_want(channel, message);
}

void sender_ask(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;

	if (sender->asking || sender_idle(sender))
		return;
	sender->asking = true;
	sender_resume(channel);
}

void sender_abandon(struct riovc_channel *channel, int error)
{
	struct sender *sender = &channel->sender;
	const u64 accepted = channel->stats[RIOVC_STAT_MESSAGES_SENT];

	channel->doubt_first = sender->settled;
	channel->doubt_count = accepted - sender->settled;
	channel->verdict = channel->doubt_count ? error : 0;
	sender->settled = accepted;
	mblk_put_queue(&sender->flight);
	mblk_put_queue(&sender->unsent);
	mblk_put_queue(&channel->cut.parked);
	sender_init(sender);
}

static struct riovc_buf *next_lost(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;

	while (sender->repair != &sender->flight) {
		struct riovc_buf *frame = list_entry(sender->repair,
						     struct riovc_buf, node);

		sender->repair = frame->node.next;
		if (frame->flags & MBLK_LOST) {
			if (frame->flags & MBLK_DIRECT)
				outlet_lost(channel);
			else
				sender->mailbox_losses++;
			frame->flags = (frame->flags & MBLK_MORE) | MBLK_RESENT;
			frame->order = ++sender->order;
			channel->stats[RIOVC_STAT_RETRANSMITS]++;
			return frame;
		}
	}
	return NULL;
}

static struct riovc_buf *next_new(struct riovc_channel *channel,
				  struct riovc_desc *desc)
{
	struct riovc_buf *frame;

	if (channel_stores(channel))
		outlet_store(channel);
	frame = sender_peek(&channel->sender);
	if (!frame)
		return NULL;
	sender_launch(channel, frame);
	if (frame_is_long(frame))
		outlet_place(channel, frame, desc);
	return frame;
}

/* There is nothing more that may be sent. */
static void ran_dry(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;

	if (sender_idle(sender))
		return;
	if (sender->poll_at == PORT_NEVER)
		sender_await_ack(channel);

	if (sender->polled == sender->order || list_empty(&sender->flight) ||
	    sender->fruitless >= FRUITLESS_MAX)
		return;
	if (sender->wary || (sender->asking && list_empty(&sender->unsent)))
		channel_owe(channel, OWE_POLL);
}

struct cluster *sender_next(struct riovc_channel *channel,
			    struct riovc_desc *desc)
{
	struct riovc_buf *frame;

	if (unlikely(channel->suspended))
		return NULL;
	frame = next_lost(channel);
	if (!frame)
		frame = next_new(channel, desc);
	if (!frame) {
		ran_dry(channel);
		return NULL;
	}
	desc->flags |= frame->flags & MBLK_MORE;
	desc->length = frame->size;
	desc->sequence = frame->sequence;
	sender_await_ack(channel);
	return frame->cluster;
}

void sender_write_poll(struct riovc_channel *channel, struct riovc_desc *desc)
{
	struct sender *sender = &channel->sender;
	const struct poll_body body = { .order = cpu_to_be32(sender->order) };

	frame_write(desc, RIOVC_FRAME_POLL, &body, sizeof(body));
	sender->polled = sender->order;
	sender->fruitless++;
	outlet_polled(channel);
	channel->stats[RIOVC_STAT_POLLS]++;
}

void sender_timeout(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;

	sender->poll_at = PORT_NEVER;
	if (list_empty(&sender->flight) &&
	    (list_empty(&sender->unsent) || sender_allowed(sender)))
		return;
	if (sender->patience == PATIENCE_MAX)
		outlet_despair(channel);
	/* The ACK may lie in its landing, and our ARM be lost. */
	inlet_disarm(channel, RIOVC_LANDING_ACKS);
	sender->patience = min_t(u64, 2 * sender->patience, PATIENCE_MAX);
	sender_await_ack(channel);
	channel_owe(channel, OWE_POLL);
}

/* Free the frames before @total. Returns the last transmission among them. */
static u32 retire(struct riovc_channel *channel, u32 total, u32 latest)
{
	struct sender *sender = &channel->sender;
	struct list_head *node = sender->flight.next;
	u32 count = total - sender->acked, messages = 0;
	u64 bytes = 0;

	for (; count; count--) {
		struct riovc_buf *frame = list_entry(node, struct riovc_buf,
						     node);

		if (frame->flags & MBLK_DIRECT)
			channel->direct.strikes = 0;
		else if (before(latest, frame->order))
			latest = frame->order;
		if (!(frame->flags & MBLK_MORE)) {
			messages++;
			bytes += frame->length;
		}
		if (unlikely(sender->repair == node))
			sender->repair = node->next;
		node = node->next;
		mblk_put_segment(frame);
	}
	sender->flight.next = node;
	node->prev = &sender->flight;
	sender->acked = total;
	sender->settled += messages;
	channel->stats[RIOVC_STAT_MESSAGES_ACKED] += messages;
	channel->stats[RIOVC_STAT_BYTES_ACKED] += bytes;
	return latest;
}

static void made_progress(struct riovc_channel *channel)
{
	struct sender *sender = &channel->sender;

	sender->patience = PATIENCE_FIRST;
	sender->fruitless = 0;
	if (sender_idle(sender)) {
		sender->asking = false;
		sender->poll_at = PORT_NEVER;
		/* If the pool refused it, it may now borrow. */
		channel_signal(channel, RIOVC_FLUSHED | RIOVC_WRITABLE);
		return;
	}
	/* A flush waits only for the messages that came before it. */
	if (unlikely(channel->awaited & RIOVC_FLUSHED))
		channel_signal(channel, RIOVC_FLUSHED);
	sender_await_ack(channel);
	flow_has_data(&channel->flow);
}

/* An order older than any that a frame in flight can have. */
static u32 long_ago(const struct sender *sender)
{
	return sender->order - (U32_MAX / 4);
}

static bool plausible(const struct sender *sender, u32 total, u32 allow)
{
	return !before(sender->sent, total) && allow <= WINDOW_MAX;
}

static inline u32 take_credit(struct riovc_channel *channel, u32 total,
			      u32 allow)
{
	struct sender *sender = &channel->sender;
	const bool more = before(sender->limit, total + allow);
	u32 latest = long_ago(sender);

	if (total == sender->acked && !more)
		return latest;
	if (more)
		sender->limit = total + allow;
	latest = retire(channel, total, latest);
	made_progress(channel);
	return latest;
}

bool sender_credit(struct riovc_channel *channel, u32 total, u32 allow)
{
	if (!plausible(&channel->sender, total, allow))
		return false;
	if (!before(total, channel->sender.acked))
		take_credit(channel, total, allow);
	return true;
}

static bool in_map(const struct ack_body *ack, u32 index)
{
	return index < ACK_MAP_BITS && ack->map[index / 8] & BIT(index % 8);
}

/* What an ACK shows. */
struct evidence {
	u32 latest; /* every transmission up to this has had its chance */
	u32 latest_direct;
	bool answer; /* to the last POLL */
};

static void weigh_map(const struct sender *sender, const struct ack_body *ack,
		      struct evidence *evidence)
{
	const struct riovc_buf *frame;

	list_for_each_entry(frame, &sender->flight, node) {
		const u32 index = frame->sequence - sender->acked;
		u32 *latest = frame->flags & MBLK_DIRECT ?
				      &evidence->latest_direct :
				      &evidence->latest;

		if (index == ACK_MAP_BITS)
			break;
		if (in_map(ack, index) && before(*latest, frame->order))
			*latest = frame->order;
	}
}

static bool is_lost(const struct riovc_channel *channel,
		    const struct riovc_buf *frame,
		    const struct evidence *evidence)
{
	if (before(evidence->latest, frame->order))
		return false;
	return !(frame->flags & MBLK_PLACED) ||
	       (evidence->answer && outlet_was_placed(channel, frame));
}

/* Has a frame been overtaken, and would another POLL tell whether it is lost? */
static bool is_suspect(const struct riovc_channel *channel,
		       const struct riovc_buf *frame,
		       const struct evidence *evidence)
{
	return before(frame->order, evidence->latest_direct) &&
	       (before(channel->sender.polled, frame->order) ||
		(frame->flags & MBLK_PLACED &&
		 !outlet_was_placed(channel, frame)));
}

static void find_losses(struct riovc_channel *channel,
			const struct ack_body *ack, struct evidence *evidence)
{
	const u16 flags = be16_to_cpu(ack->head.flags);
	struct sender *sender = &channel->sender;
	bool found = false, suspect = flags & ACK_DAMAGED;
	struct riovc_buf *frame;
	u32 repeats = 0;

	weigh_map(sender, ack, evidence);
	list_for_each_entry(frame, &sender->flight, node) {
		const u32 index = frame->sequence - sender->acked;

		if (flags & ACK_CUT && index == ACK_MAP_BITS)
			break;
		if (in_map(ack, index)) {
			frame->flags &= ~MBLK_LOST;
		} else if (is_lost(channel, frame, evidence)) {
			if (frame->flags & MBLK_RESENT &&
			    ++repeats > REPEATS_MAX)
				continue;
			frame->flags |= MBLK_LOST;
			found = true;
		} else if (is_suspect(channel, frame, evidence)) {
			suspect = true;
		}
	}
	if (suspect && sender->fruitless < FRUITLESS_MAX)
		channel_owe(channel, OWE_POLL);
	if (!found)
		return;
	sender->repair = sender->flight.next;
	sender->wary = WARY_FRAMES;
	flow_has_data(&channel->flow);
}

bool sender_acked(struct riovc_channel *channel, const struct ack_body *ack)
{
	static const u8 no_gaps[sizeof(ack->map)];
	const u32 total = be32_to_cpu(ack->head.total);
	const u16 allow = be16_to_cpu(ack->head.allow);
	const u16 flags = be16_to_cpu(ack->head.flags);
	const u32 echo = be32_to_cpu(ack->echo);
	struct sender *sender = &channel->sender;
	struct evidence evidence;

	if (!plausible(sender, total, allow) ||
	    (flags & ACK_ECHO && before(sender->order, echo)))
		return false;
	if (before(total, sender->acked))
		return true;

	outlet_credit(channel, &ack->head);
	evidence = (struct evidence){
		.latest = take_credit(channel, total, allow),
		.latest_direct = long_ago(sender),
		.answer = flags & ACK_ECHO && echo == sender->polled,
	};
	if (flags & ACK_ECHO && before(evidence.latest, echo))
		evidence.latest = echo;
	if (sender->wary || flags & (ACK_ECHO | ACK_CUT | ACK_DAMAGED) ||
	    memcmp(ack->map, no_gaps, sizeof(no_gaps)) != 0)
		find_losses(channel, ack, &evidence);
	return true;
}
