// SPDX-License-Identifier: MIT
/*
 * Decoding a stream that comes in pieces. Frames are checked where the caller
 * has them; only the seam between two pieces is copied.
 */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/gather/scan.h"
#include "lib/raw/handle.h"

/* With this much of a new piece, the scanner gets well into it. */
#define SEAM (GATHER_FRAME_MAX + 2 * GATHER_CONTEXT)

struct riovc_gather_decoder {
	struct riovc_gather_decoding decoding;
	struct gather_scanner scanner;
	struct gather_tally tallies[RIOVC_GATHER_CARDS];
	u64 bad_headers;
	struct gather_view kept; /* it ends where the input so far does */
	u8 seam[4 * SEAM];
};

int riovc_gather_decoder_new(const struct riovc_gather_decoding *decoding,
			     struct riovc_gather_decoder **result)
{
	struct riovc_gather_decoder *decoder;

	if (decoding->card >= RIOVC_GATHER_CARDS &&
	    decoding->card != RIOVC_GATHER_TO_ALL)
		return fail(-EINVAL, "a card is 0 to 15, or 0xff for all");
	if (!raw_is_zero(decoding->reserved, ARRAY_SIZE(decoding->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	decoder = calloc(1, sizeof(*decoder));
	if (!decoder)
		return fail_memory();
	decoder->decoding = *decoding;
	decoder->kept.bytes = decoder->seam;
	gather_scanner_move(&decoder->scanner, 0);
	*result = decoder;
	return 0;
}

void riovc_gather_decoder_free(struct riovc_gather_decoder *decoder)
{
	free(decoder);
}

static void report_damage(struct riovc_gather_decoder *decoder,
			  const struct gather_view *view,
			  enum gather_finding finding,
			  const struct riovc_gather_frame *frame)
{
	struct riovc_gather_damage damage;

	if (finding == GATHER_BAD_HEADER)
		decoder->bad_headers++;
	else
		gather_tally_damage(&decoder->tallies[frame->source], finding,
				    frame, true);
	if (!decoder->decoding.damage)
		return;
	damage = gather_damage(finding, frame, view->start, view->end);
	damage.bytes = view->bytes + (frame->offset - view->start) -
		       damage.before;
	decoder->decoding.damage(&damage, decoder->decoding.user);
}

static void drain(struct riovc_gather_decoder *decoder,
		  const struct gather_view *view)
{
	const struct riovc_gather_decoding *decoding = &decoder->decoding;
	struct riovc_gather_frame frame;
	enum gather_finding finding;

	while ((finding = gather_scan(&decoder->scanner, view, &frame))) {
		if (unlikely(finding != GATHER_GOOD))
			report_damage(decoder, view, finding, &frame);
		else if (gather_tally_frame(&decoder->tallies[frame.source],
					    &frame, decoding->card, false) &&
			 !frame.foreign && decoding->frame)
			decoding->frame(&frame, decoding->user);
	}
}

/* Move what is still needed of a drained view to the start of the seam. */
static void keep(struct riovc_gather_decoder *decoder, struct gather_view view)
{
	const u64 at = decoder->scanner.at;
	const u64 start = at - min_t(u64, at - view.start, GATHER_CONTEXT);

	memmove(decoder->seam, view.bytes + (start - view.start),
		view.end - start);
	decoder->kept.start = start;
	decoder->kept.end = view.end;
}

void riovc_gather_decode(struct riovc_gather_decoder *decoder, const void *data,
			 size_t length)
{
	struct gather_view *kept = &decoder->kept;
	const struct gather_view piece = { .bytes = data,
					   .start = kept->end,
					   .end = kept->end + length };
	const size_t some = min_t(size_t, length, SEAM);

	if (!length)
		return;
	if (kept->end - kept->start + some > sizeof(decoder->seam))
		keep(decoder, *kept);
	memcpy(decoder->seam + (kept->end - kept->start), data, some);
	kept->end += some;
	drain(decoder, kept);
	if (some < length) {
		drain(decoder, &piece);
		keep(decoder, piece);
	}
}

void riovc_gather_decode_end(struct riovc_gather_decoder *decoder)
{
	struct gather_view view = decoder->kept;

	view.final = true;
	drain(decoder, &view);
}

int riovc_gather_decoder_stat(const struct riovc_gather_decoder *decoder,
			      int card, struct riovc_gather_stats *stats)
{
	if (card < RIOVC_GATHER_TOTAL || card >= RIOVC_GATHER_CARDS)
		return fail(-EINVAL, "a card is 0 to 15, not %d", card);
	if (card != RIOVC_GATHER_TOTAL) {
		*stats = decoder->tallies[card].stats;
		return 0;
	}
	*stats = (struct riovc_gather_stats){ .crc_errors =
						      decoder->bad_headers };
	for (card = 0; card < RIOVC_GATHER_CARDS; card++)
		gather_stats_add(stats, &decoder->tallies[card].stats);
	gather_scanner_stat(&decoder->scanner, stats);
	return 0;
}
