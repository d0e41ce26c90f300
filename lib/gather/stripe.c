// SPDX-License-Identifier: MIT
/* A software source that sends by DMA: which of its rings, and when. */
#include "lib/error.h"
#include "lib/gather/lane.h"
#include "lib/gather/sender.h"

/* With this many bursts on the way, frames wait to make a longer one. */
#define BURSTS_EAGER 2
/* The most that a burst holds. The host is promised a quarter ring or less. */
#define BURST_MAX 0x20000U
#define BATCH 64

struct stripe {
	struct riovc_gather_sender sender;
	struct gather_lane lanes[RIOVC_GATHER_RINGS_MAX];
	u32 lane_count;
	u32 primaries;
	u32 current;
	u32 alive; /* a bit for each lane */
	u64 heard_at; /* on any lane; 0 before the first time */
};

static struct stripe *stripe_of(struct riovc_gather_sender *sender)
{
	return container_of(sender, struct stripe, sender);
}

static u64 patience(const struct stripe *stripe)
{
	return GATHER_PATIENCE * stripe->sender.station.period;
}

static int open_stripe(struct riovc_gather_sender *sender,
		       const struct gather_opener *opener,
		       const struct riovc_gather_sending *sending)
{
	const struct riovc_gather_source *source = sending->source;
	struct stripe *stripe = stripe_of(sender);
	int error = 0;

	stripe->lane_count = source->ring_count;
	for (u32 i = 0; !error && i < source->ring_count; i++) {
		struct gather_lane *lane = &stripe->lanes[i];

		lane->ring = source->rings[i];
		stripe->primaries += !lane->ring.spare;
		error = gather_station_attach(&sender->station, opener,
					      &lane->ring, &lane->mport);
		error = error ?: gather_lane_open(lane);
		if (error)
			break;
		lane->mport->bonded = source->ring_count > 1;
		if (sending->flags & RIOVC_GATHER_POLLED)
			error = riovc_raw_pace(lane->mport->raw, 0, 0);
		else
			lane->mport->fd = riovc_raw_fd(lane->mport->raw);
	}
	return error ?: sender->outlet->tend(sender);
}

static int reap(struct gather_station *station, struct gather_mport *mport)
{
	struct riovc_raw_completion done[BATCH];
	int count;

	do {
		count = riovc_raw_reap(mport->raw, done, BATCH, RIOVC_NOWAIT);
		for (int i = 0; i < count; i++) {
			struct gather_burst *burst = done[i].user;

			/* A submit that failed may have started some. */
			burst->transfers -= burst->transfers > 0;
			burst->failed |= done[i].status != 0;
		}
	} while (count == BATCH);
	if (count == -ENODEV)
		return gather_station_lose(station, mport);
	return count < 0 && count != -EAGAIN ? count : 0;
}

static void hear(struct stripe *stripe, struct gather_lane *lane, u64 now)
{
	/* A silence that all have shared was the host's, and no link's. */
	if (!stripe->heard_at || now - stripe->heard_at > patience(stripe) / 2)
		for (u32 i = 0; i < stripe->lane_count; i++)
			if (!stripe->heard_at || stripe->alive & BIT(i))
				stripe->lanes[i].heard_at = now;
	stripe->heard_at = now;
	lane->heard_at = now;
	lane->ask_due = now + patience(stripe);
}

static bool is_alive(const struct stripe *stripe,
		     const struct gather_lane *lane)
{
	/* One that has yet to be placed keeps its seat for a while. */
	return (!lane->failed || !lane->placed) &&
	       READ_ONCE(lane->mport->health) != GATHER_DOWN &&
	       stripe->heard_at - lane->heard_at < patience(stripe);
}

/* Healthy primaries, then healthy spares, and degraded lanes only for want of any. */
static void choose_lanes(struct stripe *stripe)
{
	struct riovc_gather_sender_stats *stats = &stripe->sender.stats;
	u32 healthy = 0, spares = 0, chosen;

	stripe->alive = 0;
	for (u32 i = 0; i < stripe->lane_count; i++) {
		const struct gather_lane *lane = &stripe->lanes[i];

		spares |= (u32) !!lane->ring.spare << i;
		if (!is_alive(stripe, lane))
			continue;
		stripe->alive |= BIT(i);
		if (!lane->far_degraded &&
		    READ_ONCE(lane->mport->health) == GATHER_HEALTHY)
			healthy |= BIT(i);
	}
	chosen = healthy & ~spares;
	for (u32 i = 0; i < stripe->lane_count; i++)
		if ((u32)__builtin_popcount(chosen) < stripe->primaries)
			chosen |= healthy & BIT(i);
	chosen = chosen ?: stripe->alive;
	/* A card that takes no credit waits for nobody. */
	if (!chosen && !stripe->lanes->update)
		chosen = (BIT(stripe->lane_count) - 1) & ~spares;

	stats->moves += stats->frames && chosen != stats->rings;
	stats->rings = chosen;
}

/* The other lanes whose frames the host should wait for. */
static u32 in_flight(const struct stripe *stripe,
		     const struct gather_lane *except)
{
	u32 lanes = 0;

	for (u32 i = 0; i < stripe->lane_count; i++) {
		const struct gather_lane *lane = &stripe->lanes[i];

		if (lane != except && lane->confirmed != lane->written)
			lanes |= BIT(i);
	}
	return lanes & stripe->alive;
}

static void push(struct stripe *stripe, struct gather_lane *lane, u32 bursts)
{
	if (lane->staged_frames && lane->burst_count < bursts)
		gather_lane_submit(lane, in_flight(stripe, lane), NULL);
}

static void do_what_is_due(struct stripe *stripe, struct gather_lane *lane,
			   u64 now)
{
	struct riovc_gather_sender *sender = &stripe->sender;
	/* Without credit, one request announces the start. */
	const bool ask = lane->update ? now >= lane->ask_due : !lane->ask_due;
	/* This tries a failed link, and tells a bond's host what is in flight. */
	const bool tell =
		lane->placed && now >= lane->tell_due && !lane->burst_count &&
		(lane->failed || stripe->lane_count > 1 || !lane->tell_due);
	u8 request[GATHER_REQUEST_SIZE];

	if ((!ask && !tell) || lane->burst_count == GATHER_BURSTS)
		return;
	lane->tell_due = now + sender->station.period;
	if (ask) {
		lane->ask_due = now + patience(stripe);
		sender->stats.requests++;
		gather_write_request(&sender->source,
				     !lane->placed || !sender->stats.frames,
				     request);
	}
	gather_lane_submit(lane, in_flight(stripe, lane), ask ? request : NULL);
}

static int tend_stripe(struct riovc_gather_sender *sender)
{
	struct gather_station *station = &sender->station;
	const u64 now = gather_station_now(station);
	struct stripe *stripe = stripe_of(sender);
	int error = 0;

	for (u32 i = 0; !error && i < station->mport_count; i++)
		error = reap(station, &station->mports[i]);
	if (error)
		return error;
	gather_station_examine(station, now);

	for (u32 i = 0; i < stripe->lane_count; i++) {
		struct gather_lane *lane = &stripe->lanes[i];
		const bool answered =
			gather_lane_retire(lane, &sender->stats.in_doubt);
		const bool updated = gather_lane_listen(lane);

		sender->stats.updates += updated;
		if (lane->update ? updated : answered)
			hear(stripe, lane, now);
	}
	choose_lanes(stripe);
	for (u32 i = 0; i < stripe->lane_count; i++) {
		push(stripe, &stripe->lanes[i], BURSTS_EAGER);
		do_what_is_due(stripe, &stripe->lanes[i], now);
	}
	return 0;
}

static bool fits_burst(const struct gather_lane *lane, u32 size)
{
	return !lane->staged_frames ||
	       lane->written - lane->submitted + size <=
		       min_t(u32, lane->ring.size / 4, BURST_MAX);
}

static void turn(struct stripe *stripe)
{
	stripe->current = (stripe->current + 1) % stripe->lane_count;
}

static int offer(struct riovc_gather_sender *sender,
		 const struct riovc_gather_frame *frame, bool more)
{
	const u32 size = RIOVC_GATHER_FRAME_SIZE(frame->length);
	struct stripe *stripe = stripe_of(sender);

	/* The lane that a full burst has just left has its turn last. */
	for (u32 tries = 0; tries <= stripe->lane_count; tries++) {
		struct gather_lane *lane = &stripe->lanes[stripe->current];

		if (!(sender->stats.rings & BIT(stripe->current)) ||
		    !gather_lane_has_room(lane, size)) {
			push(stripe, lane, BURSTS_EAGER);
		} else if (!fits_burst(lane, size)) {
			push(stripe, lane, GATHER_BURSTS);
		} else {
			gather_lane_stage(lane, frame);
			if (more)
				return 0;
			push(stripe, lane, BURSTS_EAGER);
			turn(stripe);
			return 0;
		}
		turn(stripe);
	}
	return -EAGAIN;
}

static int settled(struct riovc_gather_sender *sender)
{
	const struct stripe *stripe = stripe_of(sender);

	for (u32 i = 0; i < stripe->lane_count; i++) {
		const struct gather_lane *lane = &stripe->lanes[i];
		const bool given_up = !lane->update ||
				      (stripe->alive &&
				       !(stripe->alive & BIT(i)));

		if ((given_up ? lane->retired : lane->confirmed) !=
		    lane->written)
			return -EAGAIN;
	}
	return 0;
}

const struct gather_outlet gather_dma_outlet = {
	.size = sizeof(struct stripe),
	.open = open_stripe,
	.offer = offer,
	.tend = tend_stripe,
	.settled = settled,
};
