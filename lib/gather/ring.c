// SPDX-License-Identifier: MIT
/* One ring at the host: how far the card has written, and how far it may. */
#include "lib/gather/ring.h"

/* Places start here, so that those just before a first position exist too. */
#define ORIGIN (1ULL << 32)

static u8 *byte_at(const struct gather_ring *ring, u64 place)
{
	return ring->bytes + (place & (ring->size - 1));
}

/* How many of @length bytes from @place come before the ring's end. */
static u32 unbroken(const struct gather_ring *ring, u64 place, u32 length)
{
	return min_t(u32, length, ring->size - (place & (ring->size - 1)));
}

static void copy_out(const struct gather_ring *ring, u64 place, u8 *to,
		     u32 length)
{
	const u32 some = unbroken(ring, place, length);

	memcpy(to, byte_at(ring, place), some);
	memcpy(to + some, ring->bytes, length - some);
}

/*
 * The oldest place that the card cannot be writing over. Without credit, it may
 * be a quarter of the ring ahead of what it has told.
 */
static u64 oldest_safe(const struct gather_ring *ring)
{
	return ring->received - ring->size +
	       (ring->credited ? 0 : ring->size / 4);
}

static void free_behind(struct gather_ring *ring)
{
	u64 until = ring->scanner.at, from;
	u32 length, some;

	if (ring->retired != ring->tickets)
		until = ring->held[ring->retired % GATHER_HELD_MAX].offset;
	else if (ring->head.payload)
		until = ring->head.offset;
	until -= GATHER_CONTEXT;
	if (until <= ring->freed)
		return;

	from = max_t(u64, ring->freed, oldest_safe(ring));
	ring->freed = until;
	if (from >= until)
		return;
	length = until - from;
	some = unbroken(ring, from, length);
	memset(byte_at(ring, from), 0, some);
	memset(ring->bytes, 0, length - some);
}

static u64 skip_zeros(const struct gather_ring *ring, u64 place)
{
	while (place < ring->received && !*byte_at(ring, place))
		place++;
	return place & ~(u64)GATHER_FLAG_BITS;
}

/*
 * The card may have run before we did, and what it wrote since is not zero. One
 * that takes credit has at most half a ring of it left from the host before.
 * In the first lap, what lies past the position is a burst that is on its way.
 */
static void join(struct gather_ring *ring, u32 position)
{
	u32 reach = ring->size / 2;

	if (!ring->credited)
		reach = min_t(u32, position, ring->size);
	ring->heard = true;
	ring->received = ORIGIN + position;
	ring->limit = ring->received;
	ring->freed = skip_zeros(ring, ring->received - reach);
	ring->fresh_at = U64_MAX;
	ring->first_fresh_at = U64_MAX;
	gather_scanner_move(&ring->scanner, ring->freed);
}

/* Go on with the newer half, which leaves the reader room to catch up. */
static void recover(struct gather_ring *ring)
{
	struct gather_scanner *scanner = &ring->scanner;
	const u64 place = ring->received - ring->size / 2;

	ring->overruns++;
	ring->head.payload = NULL;
	if (place > scanner->at)
		gather_scanner_move(scanner, place);
}

static bool is_overrun(const struct gather_ring *ring)
{
	return (ring->head.payload ? ring->head.offset : ring->scanner.at) <
	       oldest_safe(ring);
}

static void expect_restart(struct gather_ring *ring, u64 place)
{
	ring->fresh_at = place;
	ring->first_fresh_at = min_t(u64, ring->first_fresh_at, place);
}

static bool has_unread(const struct gather_ring *ring)
{
	return ring->head.payload ||
	       max_t(u64, ring->scanner.at, ring->scanner.good_end) <
		       ring->received;
}

/* The card has been reset, and writes from the start of the ring again. */
static void rewind_to(struct gather_ring *ring, u32 position)
{
	const u64 start = ALIGN(ring->received, ORIGIN);

	ring->overruns += has_unread(ring);
	ring->head.payload = NULL;
	ring->received = start + position;
	expect_restart(ring, start);
	gather_scanner_move(&ring->scanner, start);
}

static bool read_request(struct gather_ring *ring, bool *fresh)
{
	u8 request[GATHER_REQUEST_SIZE];

	if (likely(!READ_ONCE(ring->status->request[0])))
		return false;
	memcpy(request, ring->status->request, sizeof(request));
	return gather_read_request(request, ring->card, fresh);
}

static void clear_request(struct gather_ring *ring)
{
	memset(ring->status->request, 0, sizeof(ring->status->request));
}

/*
 * A card without credit announces a reset after position 0, and before any
 * other. So a position that is read with no announcement after it is no later.
 */
static u32 read_position(struct gather_ring *ring)
{
	const __be32 *position = &ring->status->mark.position;
	const u32 word = gather_load(position);
	bool fresh;

	if (ring->credited || !read_request(ring, &fresh))
		return word;
	clear_request(ring);
	ring->reset |= fresh;
	/* The position is read again after the announcement. */
	smp_mb();
	return gather_load(position);
}

bool gather_ring_look(struct gather_ring *ring)
{
	const u32 word = read_position(ring);
	const u32 in_flight = gather_load(&ring->status->mark.check) ^ ~word;
	const u32 position = word & ~GATHER_FLAG_BITS;
	const s32 step = (s32)(position - (u32)ring->received);
	const bool open = word & GATHER_POSITION_OPEN;

	/* Never written, or read in the middle of a write. */
	if (in_flight >= BIT(RIOVC_GATHER_RINGS_MAX))
		return false;
	if (ring->heard && !step && in_flight == ring->in_flight &&
	    open == ring->open && !ring->reset)
		return false;

	if (!ring->heard)
		join(ring, position);
	else if (step < 0 || ring->reset)
		rewind_to(ring, position);
	else
		ring->received += step;
	ring->reset = false;
	ring->in_flight = in_flight;
	ring->open = open;
	if (unlikely(is_overrun(ring)))
		recover(ring);
	return true;
}

/*
 * A bond's rings can be merged across one restart, but not across two. So its
 * card waits until the reader has met the last.
 */
static bool may_start(struct gather_stream *stream)
{
	for (u32 i = 0; stream->ring_count > 1 && i < stream->ring_count; i++) {
		struct gather_ring *ring = &stream->rings[i];

		gather_ring_look(ring);
		/* A frame that a reset has left open is never finished. */
		if (ring->fresh_at < ring->received &&
		    (ring->open ? !!ring->head.payload : has_unread(ring)))
			return false;
	}
	return true;
}

void gather_ring_listen(struct gather_stream *stream, struct gather_ring *ring)
{
	bool fresh;

	if (!ring->credited || !read_request(ring, &fresh) ||
	    (fresh && !may_start(stream)))
		return;
	clear_request(ring);
	stream->tally.stats.requests++;
	ring->asked = true;

	/* A card that has told no position goes on from the one that we give it. */
	gather_ring_look(ring);
	if (!ring->heard)
		join(ring, 0);
	if (fresh)
		expect_restart(ring, ring->received);
}

bool gather_ring_update(struct gather_stream *stream, struct gather_ring *ring,
			u64 now, struct gather_update *update)
{
	u64 limit;

	if (!ring->credited || !ring->heard)
		return false;
	/* Else a card that is reset again could be placed on top of its frames. */
	if (unlikely(ring->fresh_at == ring->received))
		gather_ring_look(ring);
	limit = ring->received +
		gather_grant(ring->received - ring->freed, ring->size);
	/* A card at line rate cannot wait for the period. */
	if (now < ring->update_due && !ring->asked &&
	    limit < ring->limit + ring->size / 8)
		return false;

	ring->limit = max_t(u64, ring->limit, limit);
	ring->update_due = now + stream->period;
	ring->asked = false;
	stream->tally.stats.updates++;
	update->received = cpu_to_be32(ring->received);
	if (ring->fresh_at == ring->received && may_start(stream))
		update->received |= cpu_to_be32(GATHER_RECEIVED_START);
	update->limit = cpu_to_be32(ring->limit);
	return true;
}

static enum gather_finding scan_across(struct gather_ring *ring, u64 wrap)
{
	const u64 at = ring->scanner.at;
	const struct gather_view view = {
		.bytes = ring->seam,
		.start = wrap - GATHER_FRAME_MAX,
		.end = min_t(u64, ring->received, wrap + GATHER_FRAME_MAX),
		.final = !ring->open &&
			 ring->received <= wrap + GATHER_FRAME_MAX,
	};
	enum gather_finding finding;

	/* A payload that is held here ends before @at. */
	copy_out(ring, at, ring->seam + (at - view.start), view.end - at);
	finding = gather_scan(&ring->scanner, &view, &ring->head);
	if (finding == GATHER_GOOD && ring->head.offset >= wrap)
		ring->head.payload = byte_at(ring, ring->head.offset) +
				     GATHER_AT_PAYLOAD;
	return finding;
}

static enum gather_finding scan(struct gather_ring *ring)
{
	for (;;) {
		const u64 lap = ring->scanner.at & ~(u64)(ring->size - 1);
		const u64 wrap = lap + ring->size;
		const struct gather_view view = {
			.bytes = ring->bytes,
			.start = lap,
			.end = min_t(u64, ring->received, wrap),
			.final = !ring->open && ring->received <= wrap,
		};
		enum gather_finding finding = gather_scan(&ring->scanner, &view,
							  &ring->head);

		if (likely(finding) || ring->received <= wrap)
			return finding;
		finding = scan_across(ring, wrap);
		if (finding || ring->scanner.at < wrap)
			return finding;
	}
}

static noinline void report_damage(struct gather_stream *stream,
				   const struct gather_ring *ring,
				   enum gather_finding finding)
{
	const struct riovc_gather_frame *frame = &ring->head;
	u8 bytes[GATHER_FRAME_MAX + 2 * GATHER_CONTEXT];
	struct riovc_gather_damage damage;

	gather_tally_damage(&stream->tally, finding, frame,
			    stream->ring_count == 1);
	if (!stream->damage)
		return;
	damage = gather_damage(finding, frame, ring->freed, ring->received);
	copy_out(ring, frame->offset - damage.before, bytes, damage.length);
	damage.bytes = bytes;
	damage.offset -= ORIGIN;
	damage.source = (int)stream->card;
	stream->damage(&damage, stream->user);
}

/* What was just read may be of a later lap, unless the card still lags. */
static bool was_overtaken(struct gather_ring *ring)
{
	const u64 overruns = ring->overruns;

	if (ring->credited)
		return false;
	/* The position is read after the frame. */
	smp_mb();
	gather_ring_look(ring);
	return ring->overruns != overruns;
}

bool gather_ring_peek(struct gather_stream *stream, struct gather_ring *ring)
{
	/* Without credit, what is safe to zero depends on a recent position. */
	bool must_look = !ring->credited;

	if (!ring->heard || ring->tickets - ring->retired == GATHER_HELD_MAX)
		return false;
	while (!ring->head.payload) {
		const enum gather_finding finding = scan(ring);

		if (!finding) {
			ring->head.payload = NULL;
			if (must_look && gather_ring_look(ring)) {
				must_look = false;
				continue;
			}
			free_behind(ring);
			return false;
		}
		if (was_overtaken(ring))
			continue;
		if (unlikely(finding != GATHER_GOOD))
			report_damage(stream, ring, finding);
		else if (unlikely(ring->head.source != stream->card))
			stream->tally.stats.misplaced++;
		else
			break;
		ring->head.payload = NULL;
	}
	return true;
}

void gather_ring_take(struct gather_ring *ring,
		      struct riovc_gather_frame *frame)
{
	const struct riovc_gather_frame *head = &ring->head;

	if (frame) {
		ring->held[ring->tickets % GATHER_HELD_MAX] =
			(struct gather_held){
				.offset = head->offset,
				.crc = gather_get32((const u8 *)head->payload +
						    head->length),
			};
		*frame = *head;
		frame->offset -= ORIGIN;
		frame->ticket = ring->tickets++;
	}
	if (head->offset >= ring->fresh_at) {
		ring->fresh_at = U64_MAX;
		ring->first_fresh_at = U64_MAX;
	}
	ring->last = head->sequence;
	ring->head.payload = NULL;
}

int gather_ring_release(struct gather_ring *ring,
			const struct riovc_gather_frame *frame)
{
	struct gather_held *held = &ring->held[frame->ticket % GATHER_HELD_MAX];
	bool intact = true;

	if (frame->ticket - ring->retired >= ring->tickets - ring->retired ||
	    held->released || held->offset - ORIGIN != frame->offset)
		return -EINVAL;
	if (!ring->credited) {
		/* Positions can be lost, so only the bytes themselves tell. */
		gather_ring_look(ring);
		intact = held->offset + ring->size >= ring->received &&
			 gather_crc(frame->payload, frame->length) == held->crc;
		ring->overruns += !intact;
	}

	held->released = true;
	while (ring->retired != ring->tickets &&
	       ring->held[ring->retired % GATHER_HELD_MAX].released)
		ring->retired++;
	free_behind(ring);
	return intact ? 0 : -EOVERFLOW;
}
