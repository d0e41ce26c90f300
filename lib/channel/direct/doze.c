// SPDX-License-Identifier: MIT
/*
 * A store wakes nobody. So a reader that is about to sleep sends an ARM, and is
 * rung for the next few stores. One that sleeps for every frame asks for more
 * of them at a time, and one that keeps up asks for fewer.
 *
 * Doorbells are hints. If one is lost, or the ARM is, the writer's POLL follows.
 */
#include "lib/channel/channel.h"

#define REACH_MAX 64
/* A doorbell may overtake its store. */
#define SECOND_LOOK NSEC_PER_MSEC

static u32 awaited(const struct riovc_channel *channel,
		   enum riovc_landing_kind kind)
{
	return kind == RIOVC_LANDING_ACKS ? channel->direct.acks_seen :
					    channel->receiver.highest;
}

void inlet_disarm(struct riovc_channel *channel, enum riovc_landing_kind kind)
{
	struct inlet *inlet = &channel->direct.inlets[kind];

	inlet->armed_until = inlet->armed_from;
}

static void arm(struct riovc_channel *channel, enum riovc_landing_kind kind,
		u32 reach_min)
{
	struct inlet *inlet = &channel->direct.inlets[kind];
	const u32 from = awaited(channel, kind);
	const u32 stores = from - inlet->armed_from;

	if (!inlet->landing)
		return;
	if (stores < inlet->armed_until - inlet->armed_from) {
		inlet->naps += inlet->naps < REACH_MAX;
		return;
	}

	if (2U * inlet->naps >= stores)
		inlet->reach = min_t(u32, 2 * inlet->reach, REACH_MAX);
	else
		inlet->reach /= 2;
	inlet->reach = max_t(u32, inlet->reach, reach_min);
	inlet->naps = 1;
	inlet->armed_from = from;
	inlet->armed_until = from + inlet->reach;
	channel->direct.arms |= BIT(kind);
	channel_owe(channel, OWE_DIRECT);
}

void inlet_doze(struct riovc_channel *channel)
{
	const struct sender *sender = &channel->sender;

	/* The driver paces by counting doorbells, so it needs that many. */
	if (!channel->closing && !connection_drained(channel))
		arm(channel, RIOVC_LANDING_FRAMES,
		    channel->engine->wake_frames);
	if (!sender_idle(sender) || !sender_allowed(sender))
		arm(channel, RIOVC_LANDING_ACKS, 1);
}

void inlet_write_arm(const struct riovc_channel *channel, u8 kind,
		     struct riovc_desc *desc)
{
	const struct inlet *inlet = &channel->direct.inlets[kind];
	const struct riovc_arm body = {
		.from = cpu_to_be32(inlet->armed_from),
		.until = cpu_to_be32(inlet->armed_until),
		.kind = kind,
	};

	frame_write(desc, RIOVC_FRAME_ARM, &body, sizeof(body));
}

void inlet_rung(struct riovc_channel *channel)
{
	if (channel->direct.look_at == PORT_NEVER)
		channel_defer(channel, &channel->direct.look_at, SECOND_LOOK);
}
