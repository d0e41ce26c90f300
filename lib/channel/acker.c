// SPDX-License-Identifier: MIT
/*
 * When to acknowledge. Under either policy a new gap and a POLL are answered
 * at once, and a tail when the channel has been quiet for a moment.
 *
 * half-queue: whenever the reader has freed another half window.
 *
 * adaptive: on any data that goes the other way. Failing that, as late as will
 * still keep the sender busy: when its credit is down to a lead, which grows if
 * it had to wait last time, and shrinks if not.
 */
#include "lib/channel/channel.h"

#define TAIL_DELAY (5 * NSEC_PER_MSEC)

static u32 half_window(const struct riovc_channel *channel)
{
	return DIV_ROUND_UP(channel->receiver.window, 2);
}

static u32 lead_min(const struct riovc_channel *channel)
{
	return channel->receiver.window / 8;
}

/* The credit that the peer has, or has spent on frames that are on the way. */
static u32 remaining(const struct riovc_channel *channel)
{
	return channel->acker.limit - channel->receiver.highest;
}

void acker_start(struct riovc_channel *channel)
{
	channel->acker = (struct acker){
		.policy = channel->acker.policy,
		.total = SEQUENCE_FIRST,
		.limit = SEQUENCE_FIRST + channel->receiver.window,
		.ack_at = PORT_NEVER,
		.lead = lead_min(channel),
		.boundary = SEQUENCE_FIRST - 1,
	};
}

/* Did the frames pause where the old credit ended? */
static void adapt_lead(struct riovc_channel *channel)
{
	struct acker *acker = &channel->acker;
	const u64 pause = channel->engine->now - acker->arrived_at;
	const u64 run = max_t(s64, acker->arrived_at - acker->acked_at, 0);

	if (pause * acker->boundary_lead >= 2 * run)
		acker->lead = min_t(
			u32, half_window(channel),
			acker->lead +
				DIV_ROUND_UP(channel->receiver.window, 16));
	else if (acker->lead > lead_min(channel))
		acker->lead--;
}

void acker_arrival(struct riovc_channel *channel, u32 sequence)
{
	const struct receiver *receiver = &channel->receiver;

	/* It opens a gap, or it is a repair that has overtaken another. */
	if (unlikely(sequence != receiver->highest &&
		     sequence != receiver->total))
		channel_owe(channel, OWE_ACK);
	if (sequence == channel->acker.boundary)
		adapt_lead(channel);
	channel->acker.arrived_at = channel->engine->now;
}

static bool credit_due(const struct riovc_channel *channel)
{
	return acker_gain(channel) >= half_window(channel) &&
	       (channel->acker.policy == RIOVC_ACK_HALF_QUEUE ||
		remaining(channel) <= channel->acker.lead);
}

/* More credit alone is no news to a peer that has plenty. */
static bool has_news(const struct riovc_channel *channel)
{
	return channel->receiver.total != channel->acker.total ||
	       (acker_gain(channel) &&
		remaining(channel) < half_window(channel));
}

void acker_update(struct riovc_channel *channel)
{
	struct acker *acker = &channel->acker;

	if (unlikely(!channel->connected || channel->closing))
		return;

	if (credit_due(channel)) {
		channel_owe(channel, OWE_ACK);
	} else if (unlikely(!list_empty(&channel->receiver.early))) {
		/* Not put off by traffic: the report of the gap may be lost. */
		if (acker->ack_at == PORT_NEVER)
			channel_defer(channel, &acker->ack_at, TAIL_DELAY);
	} else if (has_news(channel)) {
		channel_defer(channel, &acker->ack_at, TAIL_DELAY);
	}
}

/* A reader that keeps buffers may never free half a window. */
void acker_starved(struct riovc_channel *channel)
{
	if (channel->connected && channel->acker.policy == RIOVC_ACK_ADAPTIVE &&
	    !remaining(channel) && acker_gain(channel))
		channel_owe(channel, OWE_ACK);
}

static inline struct ack_head tell(struct riovc_channel *channel, u16 flags)
{
	struct acker *acker = &channel->acker;

	if (!channel->closing)
		acker->limit += acker_gain(channel);
	acker->total = channel->receiver.total;
	if (channel->direct.has_slots)
		flags |= inlet_promise(channel);
	return (struct ack_head){
		.total = cpu_to_be32(acker->total),
		.allow = cpu_to_be16(acker->limit - acker->total),
		.flags = cpu_to_be16(flags),
	};
}

struct ack_head acker_rider(struct riovc_channel *channel)
{
	channel->stats[RIOVC_STAT_ACKS_RIDING]++;
	/* It has no room to report gaps. */
	if (list_empty(&channel->receiver.early))
		channel->acker.ack_at = PORT_NEVER;
	return tell(channel, 0);
}

static struct ack_head tell_alone(struct riovc_channel *channel, u16 flags)
{
	struct acker *acker = &channel->acker;

	if (!acker->polled && credit_due(channel)) {
		acker->boundary = acker->limit;
		acker->boundary_lead = remaining(channel);
		acker->acked_at = channel->engine->now;
	}
	acker->polled = false;
	acker->ack_at = PORT_NEVER;
	channel->stats[RIOVC_STAT_ACKS]++;
	return tell(channel, flags);
}

struct ack_head acker_plain(struct riovc_channel *channel)
{
	return tell_alone(channel, 0);
}

/* Returns how many bytes of the map are needed. */
static u32 write_map(const struct receiver *receiver, u8 *map)
{
	const struct riovc_buf *frame;
	u32 bytes = 0;

	list_for_each_entry(frame, &receiver->early, node) {
		const u32 index = frame->sequence - receiver->total;

		if (index >= ACK_MAP_BITS)
			break;
		map[index / 8] |= BIT(index % 8);
		bytes = index / 8 + 1;
	}
	return bytes;
}

void acker_write(struct riovc_channel *channel, struct riovc_desc *desc)
{
	const struct receiver *receiver = &channel->receiver;
	struct acker *acker = &channel->acker;
	struct ack_body ack = {};
	u16 flags = 0;

	if (acker->polled) {
		flags |= ACK_ECHO;
		ack.echo = cpu_to_be32(acker->echo);
	}
	if (receiver->highest - receiver->total > ACK_MAP_BITS)
		flags |= ACK_CUT;
	if (channel->peer_closed)
		flags |= ACK_CLOSE_SEEN;
	if (channel->direct.damaged)
		flags |= ACK_DAMAGED;
	channel->direct.damaged = false;

	ack.head = tell_alone(channel, flags);
	frame_write(desc, RIOVC_FRAME_ACK, &ack,
		    offsetof(struct ack_body, map) +
			    write_map(receiver, ack.map));
}

bool acker_polled(struct riovc_channel *channel, const struct riovc_desc *desc)
{
	struct poll_body body;

	if (!frame_read(desc, &body, sizeof(body)))
		return false;
	/* It may be asking because a doorbell was lost, or our ARM. */
	inlet_disarm(channel, RIOVC_LANDING_FRAMES);
	inlet_search(channel);
	if (!channel->connected)
		return true;
	channel->acker.echo = be32_to_cpu(body.order);
	channel->acker.polled = true;
	channel_owe(channel, OWE_ACK);
	return true;
}
