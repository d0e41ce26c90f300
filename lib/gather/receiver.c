// SPDX-License-Identifier: MIT
/*
 * Merging. Readers check frames themselves, each under the lock of one source,
 * so several can work at once. The thread only wakes them and gives credit,
 * which so goes on while they stall.
 */
#include "lib/error.h"
#include "lib/gather/receiver.h"

/* So that a card which takes none cannot fill the queue that all share. */
#define UPDATES_IN_FLIGHT 8
#define BATCH 64
/* No source may get further ahead of the others. */
#define LEAD_MAX (2 * RIOVC_GATHER_PAYLOAD_MAX)

#define for_each_in(card, cards)       \
	for (u32 rest = (cards), card; \
	     rest && ((card) = __builtin_ctz(rest), true); rest &= rest - 1)

static void reap_updates(const struct gather_mport *mport)
{
	struct riovc_raw_completion done[BATCH];
	const int count = riovc_raw_reap(mport->raw, done, BATCH, RIOVC_NOWAIT);

	for (int i = 0; i < count; i++) {
		struct gather_way *way = done[i].user;

		__atomic_sub_fetch(&way->in_flight, 1, __ATOMIC_RELAXED);
	}
}

/*
 * One that cannot go is as one that is lost. An earlier one may still be read
 * from the same bytes, and any mixture of the two is true.
 */
static void send_update(struct gather_way *way, struct gather_update update)
{
	struct gather_update *bytes = riovc_mem_data(way->update);
	const struct riovc_raw_transfer transfer = {
		.address = way->credit,
		.mem = way->update,
		.length = sizeof(update),
		.user = way,
		.peer = way->peer,
		.flags = RIOVC_RAW_POSTED,
	};

	if (READ_ONCE(way->mport->health) != GATHER_HEALTHY)
		update.received |= cpu_to_be32(GATHER_RECEIVED_DEGRADED);
	/* The ring's zeros must be in memory before the card may write there. */
	riovc_mem_flush(way->update, 0, sizeof(update));
	gather_swap(&bytes->received, be32_to_cpu(update.received));
	gather_swap(&bytes->limit, be32_to_cpu(update.limit));

	reap_updates(way->mport);
	if (READ_ONCE(way->in_flight) >= UPDATES_IN_FLIGHT)
		return;
	__atomic_add_fetch(&way->in_flight, 1, __ATOMIC_RELAXED);
	if (riovc_raw_submit(way->mport->raw, &transfer, 1) != 1)
		__atomic_sub_fetch(&way->in_flight, 1, __ATOMIC_RELAXED);
}

static void give_credit(struct gather_input *input, u64 now)
{
	struct gather_stream *stream = &input->stream;
	struct gather_update update;

	for (u32 i = 0; i < stream->ring_count; i++)
		if (gather_ring_update(stream, &stream->rings[i], now, &update))
			send_update(&input->ways[i], update);
}

/* They only say that there is something to look at. */
static int drain_doorbells(struct gather_station *station,
			   struct gather_mport *mport)
{
	struct riovc_db_event events[4 * BATCH];
	const int result = riovc_db_recv(mport->db, events, ARRAY_SIZE(events),
					 RIOVC_NOWAIT);

	return result == -ENODEV ? gather_station_lose(station, mport) : 0;
}

int gather_tend(struct gather_station *station)
{
	struct riovc_gather *gather = container_of(station, struct riovc_gather,
						   station);
	const u64 now = gather_station_now(station);
	int error = 0;

	pthread_mutex_lock(&gather->tend_lock);
	for (u32 i = 0; !error && i < station->mport_count; i++)
		error = drain_doorbells(station, &station->mports[i]);
	gather_station_examine(station, now);
	pthread_mutex_unlock(&gather->tend_lock);

	for_each_in(card, gather->cards) {
		struct gather_input *input = &gather->inputs[card];
		struct gather_stream *stream = &input->stream;

		pthread_mutex_lock(&input->lock);
		for (u32 i = 0; i < stream->ring_count; i++) {
			gather_ring_listen(stream, &stream->rings[i]);
			gather_ring_look(&stream->rings[i]);
		}
		give_credit(input, now);
		pthread_mutex_unlock(&input->lock);
	}
	return error;
}

int riovc_gather_tend(struct riovc_gather *gather)
{
	return gather_tend(&gather->station);
}

static bool take_one(const struct riovc_gather *gather,
		     struct gather_input *input, u64 now,
		     struct riovc_gather_frame *frame)
{
	struct gather_stream *stream = &input->stream;

	while (gather_stream_next(stream, now, frame)) {
		if (likely(!frame->foreign) ||
		    gather->flags & RIOVC_GATHER_FOREIGN)
			return true;
		gather_ring_release(&stream->rings[frame->ring], frame);
	}
	/* Garbage and dropped frames have freed room too. */
	give_credit(input, now);
	return false;
}

static u32 least_served(const struct riovc_gather *gather, u32 cards)
{
	u32 best = __builtin_ctz(cards);

	for_each_in(card, cards)
		if ((s32)(READ_ONCE(gather->inputs[card].served) -
			  READ_ONCE(gather->inputs[best].served)) < 0)
			best = card;
	return best;
}

/* A source that was idle has earned nothing by it. */
static void level(struct riovc_gather *gather, u32 cards, u32 served)
{
	for_each_in(card, cards)
		if (READ_ONCE(gather->inputs[card].served) - served > LEAD_MAX)
			WRITE_ONCE(gather->inputs[card].served, served);
}

static u32 take(struct riovc_gather *gather, u32 cards,
		struct riovc_gather_frame *frames, u32 count)
{
	const u64 now = gather_station_now(&gather->station);
	u32 open = cards, busy = 0, taken = 0, served = 0;

	/* Another thread's source is waited for only if no other has a frame. */
	while (taken < count && (open || (busy && !taken))) {
		const u32 card = least_served(gather, open ?: busy);
		struct gather_input *input = &gather->inputs[card];

		if (!open) {
			pthread_mutex_lock(&input->lock);
			busy &= ~BIT(card);
		} else if (pthread_mutex_trylock(&input->lock)) {
			open &= ~BIT(card);
			busy |= BIT(card);
			continue;
		}
		if (take_one(gather, input, now, &frames[taken])) {
			served = READ_ONCE(input->served);
			WRITE_ONCE(input->served,
				   served + frames[taken++].length);
		} else {
			open &= ~BIT(card);
		}
		pthread_mutex_unlock(&input->lock);
	}
	if (taken)
		level(gather, cards & ~busy, served);
	return taken;
}

int riovc_gather_recv(struct riovc_gather *gather, unsigned int cards,
		      struct riovc_gather_frame *frames, unsigned int count,
		      int timeout_ms)
{
	struct gather_wait wait;
	int error = gather_wait_begin(&gather->station, timeout_ms, &wait);

	if (!(cards & gather->cards))
		return fail(-EINVAL, "none of the cards 0x%x is a source",
			    cards);
	count = min_t(u32, count, INT32_MAX);
	while (!error && count) {
		const u32 taken = take(gather, cards & gather->cards, frames,
				       count);

		if (taken)
			return (int)taken;
		error = gather_wait(&gather->station, &wait, NSEC_PER_SEC);
	}
	return error;
}

static int release_one(struct riovc_gather *gather, u64 now,
		       const struct riovc_gather_frame *frame)
{
	struct gather_input *input;
	int error;

	if (frame->source >= RIOVC_GATHER_CARDS)
		return -EINVAL;
	input = &gather->inputs[frame->source];
	if (frame->ring >= input->stream.ring_count)
		return -EINVAL;
	pthread_mutex_lock(&input->lock);
	error = gather_ring_release(&input->stream.rings[frame->ring], frame);
	give_credit(input, now);
	pthread_mutex_unlock(&input->lock);
	return error;
}

int riovc_gather_release(struct riovc_gather *gather,
			 const struct riovc_gather_frame *frames,
			 unsigned int count)
{
	const u64 now = gather_station_now(&gather->station);
	int result = 0;

	for (; count; count--, frames++) {
		const int error = release_one(gather, now, frames);

		if (error == -EINVAL)
			result = fail(error, "frame %u of card %u is not held",
				      frames->sequence, frames->source);
		else if (error && !result)
			result = fail(error,
				      "card %u has written over its frame %u",
				      frames->source, frames->sequence);
	}
	return result;
}

int riovc_gather_stat(struct riovc_gather *gather, int card,
		      struct riovc_gather_stats *stats)
{
	const bool total = card == RIOVC_GATHER_TOTAL;

	if (!total &&
	    ((u32)card >= RIOVC_GATHER_CARDS || !(gather->cards & BIT(card))))
		return fail(-EINVAL, "card %d is not a source", card);
	*stats = (struct riovc_gather_stats){ .locked = true };
	for_each_in(each, total ? gather->cards : BIT(card)) {
		struct gather_input *input = &gather->inputs[each];
		struct riovc_gather_stats one;

		pthread_mutex_lock(&input->lock);
		gather_stream_stat(&input->stream, &one);
		pthread_mutex_unlock(&input->lock);
		gather_stats_add(stats, &one);
		stats->locked &= one.locked;
	}
	return 0;
}
