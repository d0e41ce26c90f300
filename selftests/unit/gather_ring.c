// SPDX-License-Identifier: MIT
/*
 * riovc-test: unit
 * The host's side of one ring, with the test as the card, and no fabric.
 */
#include "lib/gather/cover.h"
#include "lib/gather/ring.h"
#include "selftests/support/frames.h"

#define SIZE 0x8000
#define PERIOD 1000

static struct tape tape;
static u8 memory[SIZE];
static struct gather_status status;
static struct gather_ring ring = { memory, &status, SIZE, .credited = true };
static struct gather_stream stream = { .rings = &ring,
				       .ring_count = 1,
				       .period = PERIOD };
static u32 position, limit;
static bool places;
static u64 now;

static void tell(u32 flags)
{
	status.mark.position = cpu_to_be32(position | flags);
	status.mark.check = ~status.mark.position;
	gather_ring_look(&ring);
}

static void write_bytes(const u8 *bytes, u32 length)
{
	while (length--)
		memory[position++ % SIZE] = *bytes++;
}

static void write_frame(u32 sequence, u32 length)
{
	tape.length = 0;
	write_bytes(tape_frame(&tape, sequence, length),
		    RIOVC_GATHER_FRAME_SIZE(length));
	tell(0);
}

static bool update(void)
{
	struct gather_update update;

	if (!gather_ring_update(&stream, &ring, now, &update))
		return false;
	REQUIRE((be32_to_cpu(update.received) & ~7U) == position);
	places = be32_to_cpu(update.received) & 2;
	limit = be32_to_cpu(update.limit);
	return true;
}

static bool next(struct riovc_gather_frame *frame)
{
	if (!gather_stream_next(&stream, now, frame))
		return false;
	REQUIRE(payload_is_right(frame));
	return true;
}

TEST(the_grant_is_half_then_a_quarter_then_none)
{
	EXPECT_EQ(SIZE / 2, gather_grant(0, SIZE));
	EXPECT_EQ(SIZE / 2, gather_grant(SIZE / 4 - 1, SIZE));
	EXPECT_EQ(SIZE / 4, gather_grant(SIZE / 4, SIZE));
	EXPECT_EQ(SIZE / 4, gather_grant(SIZE - SIZE / 4, SIZE));
	EXPECT_EQ(0, gather_grant(SIZE / 4 * 3 + 1, SIZE));
	EXPECT_EQ(0, gather_grant(1ULL << 32, SIZE));
}

/* The table in docs/gather-card.md, once as it is and once across the wrap. */
TEST(the_limit_never_retreats_and_wraps_with_the_position)
{
	static const u32 limits[] = { 0x4000, 0x5000, 0x5000, 0x5000, 0x6000,
				      0x7000, 0x8000, 0x8000, 0x8000 };

	for (u32 start = 0; start != 2 * -0x3000U; start -= 0x3000) {
		ring = (struct gather_ring){ memory, &status, SIZE,
					     .credited = true };
		memset(memory, 0, sizeof(memory));
		position = start;
		tell(0);
		for (u32 i = 0; i < ARRAY_SIZE(limits); i++) {
			if (i)
				write_frame(i, 4068);
			now += PERIOD;
			ASSERT_TRUE(update());
			EXPECT_EQ(start + limits[i], limit);
		}
	}
}

TEST(updates_go_each_period_and_at_once_for_a_request)
{
	const struct riovc_gather_source source = {};

	EXPECT_FALSE(update());
	gather_write_request(&source, true, status.request);
	status.request[40] ^= 1;
	gather_ring_listen(&stream, &ring);
	EXPECT_FALSE(update());
	for (u32 i = 0; i < 2; i++) {
		gather_write_request(&source, true, status.request);
		gather_ring_listen(&stream, &ring);
		EXPECT_TRUE(update());
		EXPECT_EQ(SIZE / 2, limit);
		gather_ring_listen(&stream, &ring);
		EXPECT_FALSE(update());
	}
	now += PERIOD - 1;
	EXPECT_FALSE(update());
	now++;
	EXPECT_TRUE(update());
}

TEST(a_torn_position_is_ignored)
{
	write_frame(0, 64);
	status.mark.position = cpu_to_be32(0x4000);
	EXPECT_FALSE(gather_ring_look(&ring));
}

TEST(payloads_are_in_place_unless_they_span_the_end)
{
	struct riovc_gather_frame frame;
	u32 copied = 0;

	tell(0);
	for (u32 i = 0; i < 1000; i++) {
		const u32 start = position % SIZE;

		write_frame(i, 64 + i * 37 % 4033);
		ASSERT_TRUE(next(&frame));
		if (frame.payload != memory + start + GATHER_AT_PAYLOAD) {
			EXPECT_LT(SIZE, start + frame.length + 28);
			copied++;
		}
		EXPECT_EQ(0, gather_ring_release(&ring, &frame));
	}
	EXPECT_LT(0, copied);
	EXPECT_GE(position / SIZE, copied);
}

TEST(a_hostile_stream_in_blocks_of_any_size_gives_every_intact_frame)
{
	u32 random = test_seed(), delivered = 0;
	struct riovc_gather_frame frame;

	TH_LOG("seed %u", random);
	tape_hostile(&tape, -700, 1500, &random);
	tape_grow(&tape, -tape.length % 8);
	position = -0x40000;
	tell(0);
	for (size_t at = 0, length; at < tape.length; at += length) {
		now += PERIOD;
		ASSERT_TRUE(update());
		length = min_t(size_t, 8 + next_random(&random) % 1000 * 8,
			       min_t(size_t, limit - position,
				     tape.length - at));
		ASSERT_LT(0, length);
		write_bytes(tape.bytes + at, length);
		tell(at + length < tape.length ? GATHER_POSITION_OPEN : 0);
		while (next(&frame)) {
			ASSERT_EQ(tape.intact[delivered++], frame.sequence);
			ASSERT_EQ(0, gather_ring_release(&ring, &frame));
		}
	}
	EXPECT_EQ(tape.intact_count, delivered);
	EXPECT_EQ(1500 - delivered, stream.tally.stats.lost);
}

TEST(a_write_that_is_lost_brings_back_nothing_of_the_lap_before)
{
	struct riovc_gather_frame frame;

	for (u32 i = 0; i < SIZE / 4096; i++) {
		write_frame(i, 4068);
		ASSERT_TRUE(next(&frame));
		ASSERT_EQ(0, gather_ring_release(&ring, &frame));
	}
	/* Only the header lands, in front of where a good payload was. */
	write_bytes(tape_frame(&tape, 100, 4068), GATHER_AT_PAYLOAD);
	position += 2 * 4096 - GATHER_AT_PAYLOAD;
	tell(0);
	EXPECT_FALSE(next(&frame));
	EXPECT_EQ(1, stream.tally.stats.crc_errors);
	EXPECT_EQ(0, stream.tally.stats.repeats);
}

static void write_bonded(u32 number, u32 sequence, u32 in_flight)
{
	struct gather_ring *each = &stream.rings[number];
	const u32 at = be32_to_cpu(each->status->mark.position);

	memcpy(each->bytes + at, tape_frame(&tape, sequence, 68), 96);
	each->status->mark.position = cpu_to_be32(at + 96);
	each->status->mark.check = cpu_to_be32(~(at + 96) ^ in_flight);
}

static s64 next_sequence(void)
{
	struct riovc_gather_frame frame;

	return next(&frame) ? (s64)frame.sequence : -1;
}

static void announce_reset(void)
{
	gather_write_request(&(struct riovc_gather_source){}, true,
			     status.request);
}

TEST(only_an_update_that_knows_of_a_reset_places_a_card)
{
	announce_reset();
	gather_ring_listen(&stream, &ring);
	for (u32 i = 0; i < 2; i++, now += PERIOD) {
		ASSERT_TRUE(update());
		EXPECT_TRUE(places);
	}

	/* The card has written, and the host has yet to look. */
	write_bytes(tape_frame(&tape, 0, 68), 96);
	status.mark.position = cpu_to_be32(position);
	status.mark.check = ~status.mark.position;
	ASSERT_TRUE(update());
	EXPECT_FALSE(places);
}

TEST(every_restart_is_remembered_while_the_reader_stalls)
{
	for (u32 run = 0; run < 4; run++) {
		announce_reset();
		gather_ring_listen(&stream, &ring);
		for (u32 i = 0; i < 3; i++)
			write_frame(i, 64);
	}
	for (u32 i = 0; i < 12; i++)
		EXPECT_EQ(i % 3, next_sequence());
	EXPECT_EQ(3, stream.tally.stats.restarts);
	write_frame(1, 64);
	EXPECT_EQ(-1, next_sequence());
}

TEST(a_restart_without_credit_is_seen_however_late_the_host_looks)
{
	ring.credited = false;
	tell(0);
	for (u32 run = 0; run < 3; run++) {
		position = 0;
		for (u32 i = 0; i < 3; i++)
			write_bytes(tape_frame(&tape, i, 68), 96);
		announce_reset();
		tell(0);
		for (u32 i = 0; i < 3; i++)
			EXPECT_EQ(i, next_sequence());
	}
	EXPECT_EQ(2, stream.tally.stats.restarts);
	EXPECT_EQ(0, ring.overruns);
}

TEST(a_restart_over_one_unread_frame_is_an_overrun)
{
	ring.credited = false;
	write_frame(0, 64);
	position = 0;
	tell(0);
	EXPECT_EQ(1, ring.overruns);
}

TEST(a_late_reader_zeroes_nothing_that_a_restarted_card_has_written)
{
	struct riovc_gather_frame frame;

	ring.credited = false;
	write_frame(5, 64);
	ASSERT_TRUE(next(&frame));
	ASSERT_EQ(0, gather_ring_release(&ring, &frame));
	position = 0;
	tell(0);
	for (u32 i = 0; i < 4; i++)
		write_bytes(tape_frame(&tape, i, 4068), 4096);
	status.mark.position = cpu_to_be32(position);
	status.mark.check = ~status.mark.position;
	for (u32 i = 0; i < 4; i++)
		EXPECT_EQ(i, next_sequence());
}

TEST(a_first_look_in_the_middle_of_a_burst_is_no_overrun)
{
	ring.credited = false;
	for (u32 i = 0; i < 6; i++)
		write_bytes(tape_frame(&tape, i, 4068), 4096);
	position -= 4096;
	tell(0);
	EXPECT_EQ(0, next_sequence());
	EXPECT_EQ(0, ring.overruns);
}

TEST(a_bond_waits_for_what_is_in_flight_and_drops_what_comes_too_late)
{
	static struct gather_ring rings[2];
	static struct gather_status statuses[2];

	for (u32 i = 0; i < 2; i++)
		rings[i] = (struct gather_ring){ &memory[i ? SIZE / 2 : 0],
						 &statuses[i], SIZE / 2,
						 .credited = true };
	stream.rings = rings;
	stream.ring_count = 2;
	write_bonded(0, 1, BIT(1));
	EXPECT_EQ(-1, next_sequence());
	write_bonded(1, 0, 0);
	EXPECT_EQ(0, next_sequence());
	EXPECT_EQ(1, next_sequence());

	/* The source dies with a frame on its way. */
	write_bonded(0, 5000, BIT(1));
	EXPECT_EQ(-1, next_sequence());
	now += 20 * PERIOD - 1;
	EXPECT_EQ(-1, next_sequence());
	now++;
	EXPECT_EQ(5000, next_sequence());
	write_bonded(1, 2, 0);
	EXPECT_EQ(-1, next_sequence());
	EXPECT_EQ(4998, stream.tally.stats.lost);
	EXPECT_EQ(1, stream.tally.stats.repeats);
}

TEST(a_frame_of_another_source_is_misplaced)
{
	struct riovc_gather_frame frame;

	stream.card = 1;
	write_frame(0, 64);
	EXPECT_FALSE(next(&frame));
	EXPECT_EQ(1, stream.tally.stats.misplaced);
}

TEST(rings_share_a_few_windows)
{
	struct gather_block blocks[32];

	for (u32 i = 0; i < 16; i++) {
		blocks[i] = (struct gather_block){ 0x1000000 + i * SIZE, SIZE };
		blocks[16 + i] = (struct gather_block){ 0x5000, 0x1000 };
	}
	ASSERT_EQ(2, gather_cover(blocks, 32));
	EXPECT_EQ(16 * SIZE + 0x1000, blocks[0].size + blocks[1].size);

	for (u32 i = 0; i < 5; i++)
		blocks[i] = (struct gather_block){ 0x1000000ULL << i, SIZE };
	EXPECT_EQ(4, gather_cover(blocks, 5));
}

TEST_HARNESS_MAIN
