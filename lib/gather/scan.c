// SPDX-License-Identifier: MIT
/*
 * Synchronisation. The state is for people to read: whatever it is, every sync
 * word outside a good frame is tried, since a header's length proves nothing
 * until the payload has passed too.
 *
 * Each place is tried once. A try reads at most one frame, and a payload is read
 * only behind a good header, so the time is linear whatever the bytes are.
 */
#include "lib/gather/scan.h"

#define HITS_TO_LOCK 3
#define MISSES_TO_SEARCH 5
#define PADDING_MAX 7

void gather_scanner_move(struct gather_scanner *scanner, u64 at)
{
	*scanner = (struct gather_scanner){
		.at = at,
		.due = at,
		.good_end = at,
		.skipped = scanner->skipped,
		.sync_losses = scanner->sync_losses + scanner->locked,
		.stride = GATHER_FRAME_MAX,
	};
}

/* Frames are taken to go on at their last size, and each lacks its sync word. */
static void miss_until(struct gather_scanner *scanner, u64 place)
{
	u64 missed;

	if (likely(place <= scanner->due))
		return;
	missed = DIV_ROUND_UP(place - scanner->due, scanner->stride);
	scanner->due += missed * scanner->stride;
	scanner->hits = 0;
	scanner->misses = min_t(u64, scanner->misses + missed,
				MISSES_TO_SEARCH);
	if (scanner->misses == MISSES_TO_SEARCH && scanner->locked) {
		scanner->locked = false;
		scanner->sync_losses++;
	}
}

static bool is_due(const struct gather_scanner *scanner, u64 place)
{
	return scanner->due - place <= PADDING_MAX;
}

static void hit(struct gather_scanner *scanner, u64 place, u32 stride)
{
	miss_until(scanner, place);
	if (is_due(scanner, place))
		scanner->misses = 0;
	else
		scanner->hits = 0;
	scanner->hits += scanner->hits < HITS_TO_LOCK;
	scanner->locked |= scanner->hits == HITS_TO_LOCK;
	scanner->stride = stride;
	scanner->due = place + stride;
}

/* Move @at to the next sync word, or else as far as there can be none. */
static bool find_sync(struct gather_scanner *scanner,
		      const struct gather_view *view)
{
	const u8 *from = view->bytes + (scanner->at - view->start), *found;
	const size_t length = view->end - scanner->at;
	const u64 ahead = scanner->due - scanner->at;

	/* No header fits between the two, so nothing is passed over. */
	if (likely(ahead < GATHER_AT_CRC &&
		   ahead + GATHER_SYNC_SIZE <= length &&
		   scanner->due == scanner->good_end &&
		   !memcmp(from + ahead, GATHER_SYNC, GATHER_SYNC_SIZE))) {
		scanner->at = scanner->due;
		return true;
	}
	found = memmem(from, length, GATHER_SYNC, GATHER_SYNC_SIZE);
	if (found)
		scanner->at += found - from;
	else if (view->final)
		scanner->at = view->end;
	else if (length >= GATHER_SYNC_SIZE)
		scanner->at = view->end - (GATHER_SYNC_SIZE - 1);
	return found;
}

static bool has_a_length(const struct riovc_gather_frame *frame)
{
	return frame->length >= RIOVC_GATHER_PAYLOAD_MIN &&
	       frame->length <= RIOVC_GATHER_PAYLOAD_MAX;
}

/* Tells a frame whose header is damaged from a sync word that is only data. */
static bool was_a_frame(const struct gather_scanner *scanner, u64 place,
			const u8 *header,
			const struct riovc_gather_frame *frame)
{
	const bool marked = gather_get16(header + GATHER_AT_MARKER) ==
			    GATHER_MARKER;
	const u32 faults = !marked + !has_a_length(frame) +
			   !!header[GATHER_AT_ZERO] +
			   (frame->type != RIOVC_GATHER_DATA &&
			    frame->type != RIOVC_GATHER_CONTROL) +
			   (frame->source >= RIOVC_GATHER_CARDS) +
			   (frame->destination >= RIOVC_GATHER_CARDS &&
			    frame->destination != RIOVC_GATHER_TO_ALL);

	return faults <= 1 || is_due(scanner, place) ||
	       (marked && place >= scanner->claimed_end);
}

static enum gather_finding try_payload(struct gather_scanner *scanner,
				       const struct gather_view *view,
				       struct riovc_gather_frame *frame)
{
	const u64 place = scanner->at;
	const u64 trailer = place + GATHER_AT_PAYLOAD + frame->length;
	const bool whole = trailer + GATHER_CRC_SIZE <= view->end;

	if (!whole && !view->final)
		return GATHER_NOTHING;
	hit(scanner, place, RIOVC_GATHER_FRAME_SIZE(frame->length));
	frame->offset = place;
	if (likely(whole))
		frame->payload = view->bytes + (place - view->start) +
				 GATHER_AT_PAYLOAD;
	if (unlikely(!whole ||
		     !gather_payload_holds(frame->payload, frame->length))) {
		scanner->at += GATHER_SYNC_SIZE;
		scanner->claimed_end = scanner->due;
		return whole ? GATHER_BAD_PAYLOAD : GATHER_CUT;
	}

	if (unlikely(place > scanner->good_end))
		scanner->skipped += place - scanner->good_end;
	scanner->good_end = scanner->due;
	scanner->claimed_end = 0;
	/* The next sync word may have stood in for the end of a cut trailer. */
	scanner->at = trailer;
	return GATHER_GOOD;
}

enum gather_finding gather_scan(struct gather_scanner *scanner,
				const struct gather_view *view,
				struct riovc_gather_frame *frame)
{
	while (scanner->at < view->end && find_sync(scanner, view)) {
		const u64 place = scanner->at;
		const u8 *bytes = view->bytes + (place - view->start);
		/* A copy, since a card can write while we read. */
		u8 header[GATHER_AT_PAYLOAD] = {};

		if (likely(view->end - place >= sizeof(header)))
			memcpy(header, bytes, sizeof(header));
		else if (view->final)
			memcpy(header, bytes, view->end - place);
		else
			break;

		if (likely(gather_read_header(header, frame)))
			return try_payload(scanner, view, frame);
		scanner->at += GATHER_SYNC_SIZE;
		miss_until(scanner, place);
		if (was_a_frame(scanner, place, header, frame)) {
			/* Most damage to a header spares its length. */
			hit(scanner, place,
			    has_a_length(frame) ?
				    RIOVC_GATHER_FRAME_SIZE(frame->length) :
				    scanner->stride);
			scanner->claimed_end = scanner->due;
			frame->offset = place;
			return GATHER_BAD_HEADER;
		}
	}
	miss_until(scanner, scanner->at);
	return GATHER_NOTHING;
}

void gather_scanner_stat(const struct gather_scanner *scanner,
			 struct riovc_gather_stats *stats)
{
	stats->skipped += scanner->skipped;
	if (scanner->at > scanner->good_end)
		stats->skipped += scanner->at - scanner->good_end;
	stats->sync_losses += scanner->sync_losses;
	stats->locked |= scanner->locked;
}

struct riovc_gather_damage gather_damage(enum gather_finding finding,
					 const struct riovc_gather_frame *frame,
					 u64 start, u64 end)
{
	const bool known = finding != GATHER_BAD_HEADER;
	const u32 size = known ? RIOVC_GATHER_FRAME_SIZE(frame->length) :
				 GATHER_FRAME_MAX;
	const u32 before = min_t(u64, frame->offset - start, GATHER_CONTEXT);

	return (struct riovc_gather_damage){
		.length = before + min_t(u64, end - frame->offset,
					 size + GATHER_CONTEXT),
		.before = before,
		.offset = frame->offset,
		.source = known ? frame->source : -1,
	};
}
