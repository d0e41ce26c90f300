// SPDX-License-Identifier: MIT
/* What a source's sequence numbers say: lost, repeated or restarted. */
#include "lib/gather/scan.h"

void gather_tally_damage(struct gather_tally *tally,
			 enum gather_finding finding,
			 const struct riovc_gather_frame *frame, bool in_order)
{
	const u32 missing = frame->sequence - tally->last - tally->dropped;

	tally->stats.crc_errors++;
	/* It is lost even if it was the last, and no good frame shows the gap. */
	if (finding == GATHER_BAD_PAYLOAD && tally->begun &&
	    missing <= (in_order ? GATHER_REPEAT_MAX : 1)) {
		tally->dropped += missing;
		tally->stats.lost += missing;
	}
}

bool gather_tally_frame(struct gather_tally *tally,
			struct riovc_gather_frame *frame, u32 card,
			bool restarted)
{
	struct riovc_gather_stats *stats = &tally->stats;
	const s32 step = tally->begun ? gather_step(tally, frame->sequence) : 1;

	if (unlikely(restarted || step < -GATHER_REPEAT_MAX)) {
		stats->restarts++;
	} else if (likely(step > 0)) {
		stats->lost += step - 1;
		stats->lost -= tally->dropped;
	} else {
		stats->repeats++;
		return false;
	}
	tally->last = frame->sequence;
	tally->dropped = 0;
	tally->begun = true;

	frame->foreign = card != RIOVC_GATHER_TO_ALL &&
			 frame->destination != card &&
			 frame->destination != RIOVC_GATHER_TO_ALL;
	if (frame->foreign) {
		stats->foreign++;
	} else {
		stats->frames++;
		stats->bytes += frame->length;
	}
	return true;
}

void gather_stats_add(struct riovc_gather_stats *sum,
		      const struct riovc_gather_stats *stats)
{
	sum->frames += stats->frames;
	sum->bytes += stats->bytes;
	sum->crc_errors += stats->crc_errors;
	sum->lost += stats->lost;
	sum->repeats += stats->repeats;
	sum->restarts += stats->restarts;
	sum->foreign += stats->foreign;
	sum->misplaced += stats->misplaced;
	sum->skipped += stats->skipped;
	sum->sync_losses += stats->sync_losses;
	sum->overruns += stats->overruns;
	sum->updates += stats->updates;
	sum->requests += stats->requests;
}
