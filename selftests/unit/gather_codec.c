// SPDX-License-Identifier: MIT
/*
 * riovc-test: unit
 * Frames to bytes and back, whatever has been done to the bytes.
 */
#include "selftests/support/frames.h"

static struct tape tape;

static struct {
	struct riovc_gather_stats total;
	u32 sequences[TAPE_FRAMES];
	u32 count;
	u32 damaged;
	u32 card;
} seen = { .card = RIOVC_GATHER_TO_ALL };

static void see_frame(const struct riovc_gather_frame *frame, void *user)
{
	REQUIRE(payload_is_right(frame));
	REQUIRE(!memcmp(tape.bytes + frame->offset + GATHER_AT_PAYLOAD,
			frame->payload, frame->length));
	seen.sequences[seen.count++] = frame->sequence;
}

static void see_damage(const struct riovc_gather_damage *damage, void *user)
{
	REQUIRE(damage->before == min_t(u64, damage->offset, 64));
	REQUIRE(damage->length >= damage->before + GATHER_SYNC_SIZE);
	REQUIRE(!memcmp(tape.bytes + damage->offset - damage->before,
			damage->bytes, damage->length));
	seen.damaged++;
}

/* Each piece is a copy of its own, so that a read past it is caught. */
static struct riovc_gather_stats decode_by(size_t piece)
{
	const struct riovc_gather_decoding decoding = { .frame = see_frame,
							.damage = see_damage,
							.card = seen.card };
	struct riovc_gather_decoder *decoder;

	seen.count = 0;
	seen.damaged = 0;
	REQUIRE(!riovc_gather_decoder_new(&decoding, &decoder));
	for (size_t at = 0; at < tape.length; at += piece) {
		const size_t length = min_t(size_t, piece, tape.length - at);
		u8 *copy = malloc(length);

		riovc_gather_decode(
			decoder, memcpy(copy, tape.bytes + at, length), length);
		free(copy);
	}
	riovc_gather_decode_end(decoder);
	REQUIRE(!riovc_gather_decoder_stat(decoder, RIOVC_GATHER_TOTAL,
					   &seen.total));
	riovc_gather_decoder_free(decoder);
	REQUIRE(seen.total.frames == seen.count);
	REQUIRE(seen.total.crc_errors == seen.damaged);
	return seen.total;
}

/* How the input is cut up must change nothing. */
static struct riovc_gather_stats decode(void)
{
	const size_t pieces[] = { tape.length < 0x8000 ? 1 : 509, 4256, 4257,
				  10007 };
	const struct riovc_gather_stats whole = decode_by(TAPE_SIZE);

	for (u32 i = 0; i < ARRAY_SIZE(pieces); i++) {
		decode_by(pieces[i]);
		REQUIRE(!memcmp(&whole, &seen.total, sizeof(whole)));
	}
	return whole;
}

static struct riovc_gather_stats decode_sequences(const u32 *sequences,
						  size_t count)
{
	tape.length = 0;
	for (size_t i = 0; i < count; i++)
		tape_frame(&tape, sequences[i], 64);
	return decode();
}

#define SEQUENCES(...)                                 \
	decode_sequences((const u32[]){ __VA_ARGS__ }, \
			 ARRAY_SIZE(((const u32[]){ __VA_ARGS__ })))

/* The first dump after @heading in the page for FPGA engineers. */
static size_t documented(const char *heading, u8 *bytes)
{
	FILE *page = fopen("docs/gather-card.md", "re");
	size_t length = 0;
	char line[256];

	REQUIRE(page);
	while (fgets(line, sizeof(line), page) && !strstr(line, heading))
		;
	while (fgets(line, sizeof(line), page) && line[0] != '`')
		;
	while (fgets(line, sizeof(line), page) && line[0] != '`')
		for (char *at = strchr(line, ':') + 1; *at == ' ';)
			bytes[length++] = strtoul(at, &at, 16);
	fclose(page);
	return length;
}

TEST(the_documented_frames_are_what_the_library_writes)
{
	const struct riovc_gather_source source = { .card = 3 };
	u8 payload[65], ours[104], theirs[256];
	const struct riovc_gather_frame frame = { .payload = payload,
						  .length = sizeof(payload),
						  .type = RIOVC_GATHER_DATA,
						  .source = 3,
						  .sequence = 0x01020304 };

	for (u32 i = 0; i < sizeof(payload); i++)
		payload[i] = i;
	memset(ours, 0xff, sizeof(ours));
	ASSERT_EQ(96, riovc_gather_encode(&frame, ours, sizeof(ours)));
	ASSERT_EQ(96, documented("### A data frame", theirs));
	EXPECT_EQ(0, memcmp(ours, theirs, 96));

	gather_write_request(&source, true, ours);
	ASSERT_EQ(96, documented("### A first request", theirs));
	EXPECT_EQ(0, memcmp(ours, theirs, 96));
	gather_write_request(&source, false, ours);
	ASSERT_EQ(96, documented("### A later request", theirs));
	EXPECT_EQ(0, memcmp(ours, theirs, 96));
	EXPECT_EQ(0xcbf43926, gather_crc("123456789", 9));
}

TEST(a_frame_that_breaks_a_rule_is_neither_written_nor_read)
{
	static const struct riovc_gather_frame bad[] = {
		{ .type = 1, .length = 63 },
		{ .type = 1, .length = 4097 },
		{ .type = 0, .length = 64 },
		{ .type = 3, .length = 64 },
		{ .type = 1, .length = 64, .source = 16 },
		{ .type = 1, .length = 64, .destination = 16 },
	};
	static const u8 zeros[4097];

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++) {
		struct riovc_gather_frame frame = bad[i];

		frame.payload = zeros;
		EXPECT_EQ(-EINVAL,
			  riovc_gather_encode(&frame, tape.bytes, TAPE_SIZE));
		tape.length = 0;
		gather_write_frame(&frame,
				   tape_grow(&tape, RIOVC_GATHER_FRAME_SIZE(
							    frame.length)));
		EXPECT_EQ(0, decode().frames);
	}
}

TEST(the_shortest_and_longest_frames_are_found_at_any_offset)
{
	for (u32 offset = 0; offset < 17; offset++) {
		tape.length = 0;
		memset(tape_grow(&tape, offset), 0x5a, offset);
		tape_frame(&tape, 7, 64);
		tape_frame(&tape, 8, 4096);
		tape_frame(&tape, 9, 65);
		/* The last one's padding is missing. */
		tape.length -= 3;
		EXPECT_EQ(64 + 4096 + 65, decode().bytes);
		EXPECT_EQ(0, seen.total.crc_errors + seen.total.lost);
		EXPECT_EQ(offset, seen.total.skipped);
	}
}

TEST(every_intact_frame_is_delivered_and_no_damaged_one)
{
	u32 random = test_seed();

	TH_LOG("seed %u", random);
	tape_hostile(&tape, -500, 1000, &random);
	EXPECT_EQ(tape.intact_count, decode().frames);
	EXPECT_EQ(0, memcmp(tape.intact, seen.sequences,
			    tape.intact_count * sizeof(u32)));
	EXPECT_EQ(1000 - tape.intact_count, seen.total.lost);
}

TEST(each_flipped_bit_costs_one_frame_and_counts_once)
{
	for (u32 bit = 0; bit < 96 * 8; bit++) {
		const u32 at = bit / 8;
		const bool covered = at != GATHER_AT_ZERO && at < 92;
		u8 *victim;

		tape.length = 0;
		tape_frame(&tape, 0, 64);
		victim = tape_frame(&tape, 1, 64);
		tape_frame(&tape, 2, 64);
		victim[at] ^= BIT(bit % 8);
		EXPECT_EQ(covered ? 2 : 3, decode_by(TAPE_SIZE).frames);
		EXPECT_EQ(covered, seen.total.lost);
		/* Without its sync word, nothing says that it was a frame. */
		if (at >= GATHER_SYNC_SIZE)
			EXPECT_EQ(covered, seen.total.crc_errors);
	}
}

TEST(frames_within_the_claimed_length_of_a_cut_one_are_found)
{
	tape_frame(&tape, 0, 64);
	tape_frame(&tape, 1, 4096);
	tape.length -= 4001;
	tape_frame(&tape, 2, 64)[GATHER_AT_MARKER] ^= 1;
	tape_frame(&tape, 3, 64);
	tape_frame(&tape, 4, 100);
	EXPECT_EQ(3, decode().frames);
	EXPECT_EQ(2, seen.total.crc_errors);
	EXPECT_EQ(2, seen.total.lost);
}

TEST(a_sync_word_that_completes_a_cut_trailer_still_starts_its_frame)
{
	u32 sequence = 0;

	do {
		tape.length = 0;
		tape_frame(&tape, ++sequence, 68);
	} while (tape.bytes[95] != 0x5a);
	tape.length--;
	tape_frame(&tape, sequence + 1, 64);
	EXPECT_EQ(2, decode().frames);
}

TEST(a_frame_within_a_good_payload_is_only_payload)
{
	struct riovc_gather_frame outer = { .type = 1, .length = 96 };
	struct riovc_gather_decoding decoding = { .card = RIOVC_GATHER_TO_ALL };
	struct riovc_gather_decoder *decoder;
	struct riovc_gather_stats stats;
	u8 bytes[128];

	outer.payload = tape_frame(&tape, 5, 64);
	ASSERT_EQ(128, riovc_gather_encode(&outer, bytes, sizeof(bytes)));
	ASSERT_EQ(0, riovc_gather_decoder_new(&decoding, &decoder));
	riovc_gather_decode(decoder, bytes, sizeof(bytes));
	riovc_gather_decode_end(decoder);
	riovc_gather_decoder_stat(decoder, 0, &stats);
	riovc_gather_decoder_free(decoder);
	EXPECT_EQ(1, stats.frames);
	EXPECT_EQ(96, stats.bytes);
}

TEST(sequence_numbers_wrap_repeat_and_restart)
{
	EXPECT_EQ(0, SEQUENCES(-2, -1, 0, 1).lost);
	EXPECT_EQ(3, SEQUENCES(-2, 2).lost);
	EXPECT_EQ(0x7ffffffe, SEQUENCES(0, 0x7fffffff).lost);

	EXPECT_EQ(3, SEQUENCES(5, 5, 6, 4, 7).frames);
	EXPECT_EQ(2, seen.total.repeats);
	EXPECT_EQ(0, seen.total.lost);

	EXPECT_EQ(2, SEQUENCES(1024, 0, 1025).frames);
	EXPECT_EQ(0, seen.total.restarts);
	EXPECT_EQ(3, SEQUENCES(1025, 0, 2).frames);
	EXPECT_EQ(1, seen.total.restarts);
	EXPECT_EQ(1, seen.total.lost);
	EXPECT_EQ(1, SEQUENCES(10, -1014).frames);
	EXPECT_EQ(2, SEQUENCES(10, -1015).frames);
}

TEST(a_dropped_frame_is_lost_only_after_the_first_good_one)
{
	for (u32 i = 0; i < 5; i++)
		tape_frame(&tape, i, 64)[90] ^= i != 1 && i != 3;
	EXPECT_EQ(3, decode().crc_errors);
	EXPECT_EQ(2, seen.total.lost);
}

TEST(a_dropped_frame_at_the_end_shows_the_gap_before_it)
{
	tape_frame(&tape, 0, 64);
	tape_frame(&tape, 3, 64)[30] ^= 1;
	EXPECT_EQ(3, decode().lost);
	tape_frame(&tape, 5, 64);
	EXPECT_EQ(4, decode().lost);
}

TEST(sources_count_apart_and_share_numbers_with_control_and_foreign_frames)
{
	static const struct riovc_gather_frame frames[] = {
		{ .source = 0, .sequence = 9, .destination = 2 },
		{ .source = 15, .sequence = 5000, .destination = 0xff },
		{ .source = 0, .sequence = 10, .destination = 3 },
		{ .source = 0, .sequence = 11, .destination = 2, .type = 2 },
		{ .source = 15, .sequence = 5002, .destination = 2 },
		{ .source = 0, .sequence = 12, .destination = 2 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(frames); i++) {
		struct riovc_gather_frame frame = frames[i];

		frame.length = 100;
		tape_add(&tape, frame);
	}
	EXPECT_EQ(600, decode().bytes);
	EXPECT_EQ(1, seen.total.lost);
	seen.card = 2;
	EXPECT_EQ(500, decode().bytes);
	EXPECT_EQ(1, seen.total.foreign);
	EXPECT_EQ(1, seen.total.lost);
}

TEST(three_sync_words_lock_and_five_misses_unlock)
{
	u32 sequence = 0;

	for (u32 i = 1; i <= 3; i++) {
		tape_frame(&tape, sequence++, 200);
		EXPECT_EQ(i == 3, decode().locked);
	}
	for (u32 misses = 4; misses <= 5; misses++) {
		for (u32 i = 0; i < misses; i++)
			memset(tape_frame(&tape, sequence++, 200), 0, 100);
		tape_frame(&tape, sequence++, 200);
		EXPECT_EQ(misses == 4, decode().locked);
	}
	EXPECT_EQ(1, seen.total.sync_losses);
	EXPECT_EQ(5, seen.total.frames);
	for (u32 i = 2; i <= 3; i++) {
		tape_frame(&tape, sequence++, 200);
		EXPECT_EQ(i == 3, decode().locked);
	}
}

TEST_HARNESS_MAIN
