// SPDX-License-Identifier: MIT
/*
 * riovc-test: unit
 * Garbage is scanned in linear time. The scanner is built here with a counter on
 * the two calls by which it reads the stream, so that no clock is needed.
 */
#include "selftests/support/frames.h"

static u64 bytes_read;

static bool counted_payload_holds(const u8 *payload, u32 length)
{
	bytes_read += length;
	return gather_payload_holds(payload, length);
}

/* ASan's memmem() would check all of the haystack, however early the find. */
static void *counted_memmem(const u8 *haystack, size_t size, const void *needle,
			    size_t length)
{
	for (; size >= length; size--, haystack++) {
		bytes_read++;
		if (*haystack == 0x5a && !memcmp(haystack, needle, length))
			return (void *)haystack;
	}
	return NULL;
}

#define gather_payload_holds counted_payload_holds
#define memmem counted_memmem
/* NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "lib/gather/scan.c"

static struct tape tape;

/* Bytes read for each of the input, which ends with one good frame. */
static double cost(const u8 *unit, size_t length, size_t total, size_t piece)
{
	const struct riovc_gather_decoding decoding = {};
	struct riovc_gather_decoder *decoder;
	struct riovc_gather_stats stats;

	tape.length = 0;
	while (tape.length < total)
		memcpy(tape_grow(&tape, length), unit, length);
	tape_frame(&tape, 0, 64);

	bytes_read = 0;
	REQUIRE(!riovc_gather_decoder_new(&decoding, &decoder));
	for (size_t at = 0; at < tape.length; at += piece)
		riovc_gather_decode(decoder, tape.bytes + at,
				    min_t(size_t, piece, tape.length - at));
	riovc_gather_decode_end(decoder);
	riovc_gather_decoder_stat(decoder, RIOVC_GATHER_TOTAL, &stats);
	riovc_gather_decoder_free(decoder);
	REQUIRE(stats.frames == 1 && !stats.lost);
	return (double)bytes_read / (double)tape.length;
}

/* The start of a frame, over and over: from one byte to all but the CRC. */
TEST(no_shape_costs_more_than_a_frame_for_each_header)
{
	static const size_t lengths[] = { 1, 7, 8, 10, 22, 23, 24, 1000, 4120 };
	static const size_t pieces[] = { 3, 5000, TAPE_SIZE };
	u8 unit[GATHER_FRAME_MAX];

	memcpy(unit, tape_frame(&tape, 30, 4096), sizeof(unit));
	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++) {
		const double most = lengths[i] < GATHER_AT_ZERO ?
					    2 :
					    2 + 4096.0 / (double)lengths[i];

		for (u32 j = 0; j < ARRAY_SIZE(pieces); j++) {
			const double ratio = cost(unit, lengths[i], 0x40000,
						  pieces[j]);

			EXPECT_TRUE(ratio > 0.05 && ratio < most)
			TH_LOG("%zu by %zu: %f", lengths[i], pieces[j], ratio);
		}
	}
}

TEST_HARNESS_MAIN
