// SPDX-License-Identifier: MIT
/*
 * A source's frames in order. A bond's rings share one sequence, and each has
 * its own frames in order, so the next frame is the earliest at their heads.
 * If that leaves a gap, the missing one may be on its way to a ring that is empty.
 */
#include "lib/gather/ring.h"

/* Longer than a source takes to leave a link, so this is for one that has died. */
#define GAP_PERIODS (2ULL * GATHER_PATIENCE)

static bool is_fresh(const struct gather_ring *ring)
{
	return ring->head.offset >= ring->fresh_at;
}

/* A card can restart several times while the reader stalls. */
static bool may_be_fresh(const struct gather_ring *ring)
{
	return ring->head.offset >= ring->first_fresh_at;
}

/* A link that returns brings frames that have since been counted as lost. */
static bool is_late(const struct gather_stream *stream,
		    const struct gather_ring *ring)
{
	const u32 sequence = ring->head.sequence;

	return ring->passed_over && !may_be_fresh(ring) &&
	       gather_step(&stream->tally, sequence) <= 0 &&
	       (!ring->tickets || (s32)(sequence - ring->last) > 0);
}

static bool is_restart(const struct gather_stream *stream,
		       const struct gather_ring *ring)
{
	const struct gather_tally *tally = &stream->tally;
	const s32 step = gather_step(tally, ring->head.sequence);

	if (!tally->begun)
		return false;
	if (!may_be_fresh(ring))
		return step < -GATHER_REPEAT_MAX;
	/* From the upper half of the numbers, 0 looks like a long step forward. */
	return step <= 0 ||
	       (step > GATHER_REPEAT_MAX && ring->head.sequence < tally->last);
}

/* The rings that have a frame at their head, a bit for each. */
static u32 peek_all(struct gather_stream *stream)
{
	u32 ready = 0;

	for (u32 i = 0; i < stream->ring_count; i++) {
		struct gather_ring *ring = &stream->rings[i];

		while (gather_ring_peek(stream, ring) &&
		       is_late(stream, ring)) {
			stream->tally.stats.repeats++;
			gather_ring_take(ring, NULL);
		}
		if (ring->head.payload)
			ready |= BIT(i);
	}
	return ready;
}

/* Frames from before a restart go first. */
static struct gather_ring *earliest(struct gather_stream *stream, u32 ready)
{
	struct gather_ring *best = NULL;
	u32 restarted = 0, fresh = 0;

	for (u32 i = 0; i < stream->ring_count; i++) {
		if (!(ready & BIT(i)))
			continue;
		restarted |= is_restart(stream, &stream->rings[i]) << i;
		fresh |= is_fresh(&stream->rings[i]) << i;
	}
	if (restarted && ready & ~(restarted | fresh))
		ready &= ~(restarted | fresh);

	for (u32 i = 0; i < stream->ring_count; i++) {
		struct gather_ring *ring = &stream->rings[i];

		if (ready & BIT(i) && (!best || (s32)(ring->head.sequence -
						      best->head.sequence) < 0))
			best = ring;
	}
	return best;
}

static bool look_at_all(struct gather_stream *stream)
{
	bool moved = false;

	for (u32 i = 0; i < stream->ring_count; i++)
		moved |= gather_ring_look(&stream->rings[i]);
	return moved;
}

static bool follows(const struct gather_stream *stream,
		    const struct gather_ring *ring)
{
	return stream->tally.begun &&
	       gather_step(&stream->tally, ring->head.sequence) == 1;
}

/* A ring that the reader has stopped by holding its frames may have the next. */
static bool any_is_stopped(const struct gather_stream *stream)
{
	for (u32 i = 0; i < stream->ring_count; i++)
		if (stream->rings[i].tickets - stream->rings[i].retired ==
		    GATHER_HELD_MAX)
			return true;
	return false;
}

/* Only for as long as the source shows life. */
static bool is_worth_waiting(struct gather_stream *stream, u64 now)
{
	u64 received = 0;

	for (u32 i = 0; i < stream->ring_count; i++)
		received += stream->rings[i].received;
	if (received != stream->gap_received) {
		stream->gap_received = received;
		stream->gap_until = now + GAP_PERIODS * stream->period;
	}
	return now < stream->gap_until;
}

static struct gather_ring *choose(struct gather_stream *stream, u64 now)
{
	struct gather_ring *ring;
	u32 ready, rounds = 0;

	if (any_is_stopped(stream))
		return NULL;
	/* A gap is judged only once a look at every ring has found nothing new. */
	do {
		ready = peek_all(stream);
		ring = earliest(stream, ready);
		if (ring && follows(stream, ring))
			return ring;
		if (rounds++ > stream->ring_count)
			return NULL;
	} while (ready != BIT(stream->ring_count) - 1 && look_at_all(stream));
	if (!ring)
		return NULL;

	if (ring->in_flight & ~ready & (BIT(stream->ring_count) - 1) &&
	    is_worth_waiting(stream, now))
		return NULL;
	for (u32 i = 0; i < stream->ring_count; i++)
		stream->rings[i].passed_over |= !(ready & BIT(i));
	return ring;
}

static struct gather_ring *only_ring(struct gather_stream *stream)
{
	struct gather_ring *ring = stream->rings;

	return gather_ring_peek(stream, ring) ||
			       (gather_ring_look(ring) &&
				gather_ring_peek(stream, ring)) ?
		       ring :
		       NULL;
}

bool gather_stream_next(struct gather_stream *stream, u64 now,
			struct riovc_gather_frame *frame)
{
	for (;;) {
		struct gather_ring *ring = stream->ring_count == 1 ?
						   only_ring(stream) :
						   choose(stream, now);
		bool restart;

		if (!ring)
			return false;
		restart = is_restart(stream, ring);
		if (!gather_tally_frame(&stream->tally, &ring->head,
					stream->host_card, restart)) {
			gather_ring_take(ring, NULL);
			continue;
		}
		ring->passed_over = false;
		gather_ring_take(ring, frame);
		frame->ring = ring - stream->rings;
		return true;
	}
}

void gather_stream_stat(const struct gather_stream *stream,
			struct riovc_gather_stats *stats)
{
	*stats = stream->tally.stats;
	for (u32 i = 0; i < stream->ring_count; i++) {
		gather_scanner_stat(&stream->rings[i].scanner, stats);
		stats->overruns += stream->rings[i].overruns;
	}
}
