// SPDX-License-Identifier: MIT
/*
 * Writing into the peer's memory. A message of one frame is stored through a
 * window, and a longer one is placed by DMA, straight from its clusters.
 */
#include "lib/channel/channel.h"
#include "lib/channel/direct/slot.h"

#define SPANS_MAX 32
/* Less than this reaches a polling reader sooner through the caches. */
#define STREAM_BYTES_MIN 1024
#define STREAM_FRAMES_MIN 8
/* So many losses in a row are not chance, and the mailbox does better. */
#define STRIKES_MAX 256

static u16 placed_so_far(const struct riovc_channel *channel)
{
	return READ_ONCE(flow_status(&channel->flow)->placed);
}

static bool is_open(const struct direct *direct, enum riovc_landing_kind kind,
		    u32 sequence)
{
	const struct outlet *outlet = &direct->outlets[kind];

	return outlet->state == OUTLET_READY && !direct->paused &&
	       before(sequence, outlet->limit);
}

static bool can_place(struct riovc_channel *channel,
		      const struct riovc_buf *frame)
{
	struct direct *direct = &channel->direct;

	if (!suits_dma(channel, frame) ||
	    !is_open(direct, RIOVC_LANDING_BULK, frame->sequence))
		return false;
	if (unlikely(direct->stuck))
		direct->stuck = placed_so_far(channel) != direct->placed_end;
	return !direct->stuck;
}

noinline void outlet_place(struct riovc_channel *channel,
			   struct riovc_buf *frame, struct riovc_desc *desc)
{
	struct direct *direct = &channel->direct;

	if (!can_place(channel, frame))
		return;
	/* The driver is done with it, and 16 bits must not fall far behind. */
	if (placed_so_far(channel) == direct->placed_end)
		WRITE_ONCE(flow_status(&channel->flow)->placed,
			   (u16)frame->sequence);
	direct->placed_end = frame->sequence + 1;
	frame->flags |= MBLK_PLACED;
	desc->flags |= RIOVC_DESC_PLACE;
	desc->token = (u32)hash_payload(frame->cluster->data, frame->size);
	channel->stats[RIOVC_STAT_FRAMES_PLACED]++;
}

void outlet_polled(struct riovc_channel *channel)
{
	channel->direct.placed_at_poll = placed_so_far(channel);
}

bool outlet_was_placed(const struct riovc_channel *channel,
		       const struct riovc_buf *frame)
{
	const struct direct *direct = &channel->direct;

	return direct->stuck ||
	       (s16)(frame->sequence - direct->placed_at_poll) < 0;
}

/*
 * The channel has waited long. If that is for a DMA, let the mailbox go ahead:
 * nothing more is placed until the DMA ends, so it can harm no later frame.
 */
void outlet_despair(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;

	direct->stuck = placed_so_far(channel) != direct->placed_end;
}

void outlet_lost(struct riovc_channel *channel)
{
	if (++channel->direct.strikes == STRIKES_MAX)
		direct_pause(channel);
}

static void extend(struct outlet *outlet, bool clear, u32 total, u32 limit)
{
	if (clear && before(outlet->limit, limit))
		outlet->limit = limit;
	else if (before(outlet->limit, total))
		outlet->limit = total; /* or it would wrap into the future */
}

void outlet_credit(struct riovc_channel *channel, const struct ack_head *ack)
{
	struct outlet *outlets = channel->direct.outlets;
	const u32 total = be32_to_cpu(ack->total);
	const u32 limit = total + be16_to_cpu(ack->allow);
	const u16 flags = be16_to_cpu(ack->flags);

	extend(&outlets[RIOVC_LANDING_FRAMES], flags & ACK_FRAMES_CLEAR, total,
	       limit);
	extend(&outlets[RIOVC_LANDING_BULK], flags & ACK_BULK_CLEAR, total,
	       limit);
}

/* The stores before @next are out. Ring the reader, if it has asked. */
static void tell_driver(struct riovc_channel *channel,
			enum riovc_landing_kind kind, u32 next)
{
	struct riovc_status *status = flow_status(&channel->flow);
	struct outlet *outlet = &channel->direct.outlets[kind];
	u32 wake_until;

	WRITE_ONCE(status->stored[kind], next);
	/* Pairs with the driver's, between the same two fields. */
	smp_mb();
	wake_until = READ_ONCE(status->wake_until[kind]);
	if (likely(wake_until == outlet->wake_until && !outlet->must_ring))
		return;

	outlet->wake_until = wake_until;
	outlet->must_ring = before(next, wake_until);
	channel->direct.bells |= BIT(kind);
	channel_owe(channel, OWE_DIRECT);
}

/* In two parts that may overlap, so that the lengths are constant. */
static inline void copy_ends(u8 *to, const u8 *from, size_t length, size_t part)
{
	memcpy(to, from, part);
	memcpy(to + length - part, from + length - part, part);
}

static inline void copy_short(u8 *to, const u8 *from, size_t length)
{
	if (length >= 32 && length <= 64) {
		copy_ends(to, from, length, 32);
	} else if (length > 64 && length <= 128) {
		copy_ends(to, from, length, 64);
	} else {
		/* If gcc knows a bound, it inlines a slow string instruction. */
		asm("" : "+r"(length));
		memcpy(to, from, length);
	}
}

static inline void store_frame(struct riovc_channel *channel,
			       struct riovc_buf *frame, u8 *base,
			       struct port_span *span)
{
	const u32 slots = channel->direct.outlets[RIOVC_LANDING_FRAMES].slots;
	const u32 offset = slot_offset(slots, frame->sequence);
	const u32 payload = slot_payload_offset(frame->size);
	const u8 *data = frame->cluster->data;
	u16 flags = frame->flags & MBLK_MORE;
	u64 ack = 0, hash;

	if (acker_has_rider(channel)) {
		ack = slot_ack(acker_rider(channel));
		flags |= RIOVC_DESC_ACK;
	}
	/* First, so that a polling reader cannot take the lines in between. */
	hash = hash_payload(data, frame->size);
	if (frame->size < STREAM_BYTES_MIN)
		copy_short(base + offset + payload, data, frame->size);
	else
		stream_payload(base + offset + payload, data, frame->size);
	slot_write(base + offset,
		   slot_frame(frame->sequence, frame->size, flags), ack, hash);
	*span = (struct port_span){ offset, payload + frame->size };
	frame->flags |= MBLK_STORED;
}

static inline struct riovc_buf *next_to_store(struct riovc_channel *channel)
{
	struct riovc_buf *frame = sender_peek(&channel->sender);

	if (!frame ||
	    !is_open(&channel->direct, RIOVC_LANDING_FRAMES, frame->sequence) ||
	    (unlikely(frame_is_long(frame)) && can_place(channel, frame)))
		return NULL;
	return frame;
}

/* How many frames from @frame on have credit and a clear slot. */
static u32 storable(const struct riovc_channel *channel)
{
	const struct sender *sender = &channel->sender;
	const u32 clear = channel->direct.outlets[RIOVC_LANDING_FRAMES].limit;

	return min_t(u32,
		     min_t(u32, sender->queued - sender->sent,
			   sender_allowed(sender)),
		     clear - sender->sent);
}

/* Short messages in a row, @most at most. Returns how many there were. */
static noinline __flatten u32 store_run(struct riovc_channel *channel,
					struct riovc_buf *first, u32 most,
					u8 *base, struct port_span *spans)
{
	const u32 slots = channel->direct.outlets[RIOVC_LANDING_FRAMES].slots;
	const u32 order = channel->sender.order + 1;
	struct short_slot composed[SPANS_MAX];
	struct list_head *node = &first->node;
	u32 count;

	for (count = 0; count < most; count++, node = node->next) {
		struct riovc_buf *frame = list_entry(node, struct riovc_buf,
						     node);
		struct short_slot *slot = &composed[count];
		const u8 *data = frame->cluster->data;
		const u32 length = frame->length;

		if (length > SLOT_SHORT_MAX)
			break;
		memset(slot->payload, 0, SLOT_LINE - sizeof(slot->header));
		memset((u8 *)slot + SLOT_LINE, 0, SLOT_LINE);
		copy_short(slot->payload, data, length);
		slot_write(slot, slot_frame(frame->sequence, length, 0), 0,
			   hash_payload(data, length));
		spans[count] =
			(struct port_span){ slot_offset(slots, frame->sequence),
					    sizeof(slot->header) + length };
		frame->flags = MBLK_STORED;
		frame->order = order + count;
	}
	stream_slots(base, spans, composed, count);
	list_bulk_move_tail(&channel->sender.flight, &first->node, node->prev);
	sender_launched(channel, count);
	return count;
}

/* Returns how many frames it stored, from @frame on. */
static inline u32 store_some(struct riovc_channel *channel,
			     struct riovc_buf *frame, u32 most, u8 *base,
			     struct port_span *spans)
{
	const u32 ready = storable(channel);

	if (ready >= STREAM_FRAMES_MIN && frame->length <= SLOT_SHORT_MAX &&
	    !acker_has_rider(channel))
		return store_run(channel, frame, min_t(u32, ready, most), base,
				 spans);
	store_frame(channel, frame, base, spans);
	sender_launch(channel, frame);
	return 1;
}

noinline void outlet_store(struct riovc_channel *channel)
{
	struct port_region *region =
		&channel->direct.outlets[RIOVC_LANDING_FRAMES].region;
	struct port *port = channel->flow.endpoint->port;
	struct riovc_buf *frame = next_to_store(channel);
	struct port_span spans[SPANS_MAX];

	if (!frame || unlikely(channel->suspended))
		return;
	do {
		u8 *base = port->ops->begin_stores(port, region);
		unsigned int count = 0;

		do {
			count += store_some(channel, frame, SPANS_MAX - count,
					    base, spans + count);
			frame = next_to_store(channel);
		} while (frame && count < SPANS_MAX);
		port->ops->flush(port, region, spans, count);
		channel->stats[RIOVC_STAT_FRAMES_STORED] += count;
	} while (frame);

	tell_driver(channel, RIOVC_LANDING_FRAMES, channel->sender.sent);
	sender_await_ack(channel);
}

/* Returns false if the ACK must go through the mailbox. */
bool outlet_store_ack(struct riovc_channel *channel)
{
	struct direct *direct = &channel->direct;
	struct outlet *outlet = &direct->outlets[RIOVC_LANDING_ACKS];
	const struct port_span span = { 0, sizeof(struct slot_header) };
	struct port *port = channel->flow.endpoint->port;

	if (outlet->state != OUTLET_READY || !acker_is_plain(channel))
		return false;
	slot_write(port->ops->begin_stores(port, &outlet->region),
		   slot_frame(direct->acks_stored++, 0, RIOVC_DESC_ACK),
		   slot_ack(acker_plain(channel)), 0);
	port->ops->flush(port, &outlet->region, &span, 1);
	tell_driver(channel, RIOVC_LANDING_ACKS, direct->acks_stored);
	return true;
}
