/* SPDX-License-Identifier: MIT */
/*
 * Finding frames in a stream of bytes, and judging their sequence numbers.
 * Places in a stream are counted in bytes, and do not wrap.
 */
#ifndef RIOVC_LIB_GATHER_SCAN_H
#define RIOVC_LIB_GATHER_SCAN_H

#include "lib/gather/wire.h"

/* How many bytes on each side of a damaged frame are shown with it. */
#define GATHER_CONTEXT 64U
/* A longer step back is a card that has restarted. */
#define GATHER_REPEAT_MAX 1024

struct gather_scanner {
	u64 at; /* no frame that is yet to be found starts before this */
	u64 due; /* where the next sync word belongs */
	u64 good_end; /* of the last good frame, with its padding */
	u64 claimed_end; /* of a damaged frame, whose payload may hold sync words */
	u64 skipped; /* before @good_end */
	u64 sync_losses;
	u32 stride; /* the size of the last frame */
	u32 hits; /* in a row */
	u32 misses; /* likewise */
	bool locked;
};

/* The part of the stream that is at hand. It starts no later than @at. */
struct gather_view {
	const u8 *bytes;
	u64 start;
	u64 end;
	bool final; /* no frame goes on past @end */
};

enum gather_finding {
	GATHER_NOTHING, /* and @at is within GATHER_FRAME_MAX of the end */
	GATHER_GOOD,
	GATHER_BAD_HEADER, /* of the frame, only the offset is known */
	GATHER_BAD_PAYLOAD,
	GATHER_CUT, /* by the end of a final view */
};

/* Go on from @at, as at the start of a stream. The counts stay. */
void gather_scanner_move(struct gather_scanner *scanner, u64 at);
enum gather_finding gather_scan(struct gather_scanner *scanner,
				const struct gather_view *view,
				struct riovc_gather_frame *frame);
/* Add its counts to @stats. */
void gather_scanner_stat(const struct gather_scanner *scanner,
			 struct riovc_gather_stats *stats);

/* What to show of a damaged frame, if the bytes from @start to @end are known. */
struct riovc_gather_damage gather_damage(enum gather_finding finding,
					 const struct riovc_gather_frame *frame,
					 u64 start, u64 end);

/* What is known of one source card. */
struct gather_tally {
	struct riovc_gather_stats stats;
	u32 last; /* the sequence number of its last good frame */
	u32 dropped; /* since then, up to a bad payload; in stats.lost */
	bool begun;
};

/* How far @sequence is past the last: 1 for the next. */
static inline s32 gather_step(const struct gather_tally *tally, u32 sequence)
{
	return (s32)(sequence - tally->last);
}

/* Without @in_order, earlier frames may be waiting in another ring. */
void gather_tally_damage(struct gather_tally *tally,
			 enum gather_finding finding,
			 const struct riovc_gather_frame *frame, bool in_order);
/*
 * Count a good frame, and mark it foreign unless it is for @card. False for a
 * repeat. With @restarted, the card has said so, whatever the step is.
 */
bool gather_tally_frame(struct gather_tally *tally,
			struct riovc_gather_frame *frame, u32 card,
			bool restarted);

/* All but the sync state. */
void gather_stats_add(struct riovc_gather_stats *sum,
		      const struct riovc_gather_stats *stats);

#endif
