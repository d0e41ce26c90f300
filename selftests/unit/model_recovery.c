// SPDX-License-Identifier: MIT
/*
 * The model's ackIDs, stopped states, link-requests and training.
 *
 * riovc-test: unit -
 */
#include "model_health.h"

#define STOPPED 0x00010100

static u32 both_ways(u32 inbound, u32 outbound)
{
	return inbound << 24 | outbound << 8 | outbound;
}

static u32 outbound(u32 ackids)
{
	return ackids & 0x3f;
}

/* The standard's steps, from tsi_a to the switch. @skew spoils the fifth. */
static void recover_first_link(u32 modulus, u32 skew)
{
	u32 response, far, near;

	read_local(TSI_A, RESPONSE(0));
	write_local(TSI_A, REQUEST(0), 4);
	response = read_local(TSI_A, RESPONSE(0));
	MUST(!(response & 0x80000000));
	far = response >> 5 & 0x3f;
	near = read_local(TSI_A, ACKIDS(0)) >> 24;
	write_local(TSI_A, ACKIDS(0), both_ways(near, far));
	write_blind(ANY, 0, ACKIDS(0),
		    both_ways((far + 1 + skew) % modulus, near));
}

TEST(ackids_start_aligned_and_are_zero_only_when_cold)
{
	struct bench_image image = bench_image(1, 1250);
	u32 near;

	BENCH_START();
	near = read_near(ACKIDS(TRUNK));
	EXPECT_NE(0, near >> 24);
	EXPECT_NE(0, outbound(near));
	EXPECT_EQ(both_ways(outbound(near), near >> 24),
		  read_far(ACKIDS(TRUNK)));

	image.header.flags = cpu_to_be16(IMAGE_COLD);
	bench_start(&image, (struct model_config){});
	EXPECT_EQ(0, read_local(TSI_A, ACKIDS(0)));
}

/* How many packets tsi_a has sent and received since the last call. */
static u32 advance(void)
{
	static u32 before;
	const u32 now = read_local(TSI_A, ACKIDS(0));
	const u32 sent = (now - before) & 0x3f;
	const u32 received = ((now >> 24) - (before >> 24)) & 0x3f;

	before = now;
	return sent << 8 | received;
}

TEST(every_packet_takes_an_ackid)
{
	for (int timed = 0; timed < 2; timed++) {
		memory_bench(timed);
		advance();
		read_near(0);
		EXPECT_EQ(0x0101, advance());
		model_ring(node(TSI_A), ID(DSP), 1);
		EXPECT_EQ(0x0101, advance());
		send_marked(TSI_A, ID(TSI_B), 1, 4096);
		bench_settle();
		EXPECT_EQ(0x1010, advance());
		transfer(MODEL_NWRITE, TSI_B, WINDOW, 1024);
		EXPECT_EQ(0x0400, advance());
		transfer(MODEL_NWRITE_LAST_R, TSI_B, WINDOW, 1024);
		EXPECT_EQ(0x0401, advance());
		transfer(MODEL_NREAD, TSI_B, WINDOW, 1280);
		EXPECT_EQ(0x0505, advance());
	}
}

TEST(a_reset_stops_both_ends_and_keeps_the_settings)
{
	BENCH_OPEN();
	write_far(ENABLE(0), SERIAL_ERRORS);
	write_local(TSI_B, RATE(0), 0x02010505);
	write_local(TSI_B, THRESHOLDS(0), 0x20100000);
	write_local(TSI_B, DETECT(0), 0x00040000);
	ASK(MODEL_RESET, TSI_B);

	EXPECT_EQ(0, read_local(TSI_B, ACKIDS(0)));
	EXPECT_EQ(0x00030006, read_local(TSI_B, STATUS(0)));
	EXPECT_EQ(0x00000020, read_local(TSI_B, DETECT(0)));
	EXPECT_EQ(0x02010000, read_local(TSI_B, RATE(0)));
	EXPECT_EQ(0x20100000, read_local(TSI_B, THRESHOLDS(0)));
	EXPECT_EQ(ID(TSI_B) * 0x10001, read_local(TSI_B, 0x60));

	EXPECT_EQ(0x00030206, read_remote(ID(TSI_B), 1, STATUS(0)));
	EXPECT_EQ(0x5a000001, read_remote(ID(TSI_B), 1, ATTRIBUTES(0)));
	/* A link-response that expects ackID 0, and says OK. */
	EXPECT_EQ(0x1cc08700, read_remote(ID(TSI_B), 1, CAPTURE(0, 0)) & ~0x1f);
	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	EXPECT_FALSE(crosses(TSI_B, TSI_A));
	EXPECT_TRUE(crosses(TSI_A, FSL_B));
}

TEST(the_standard_procedure_recovers_from_a_reset_of_either_end)
{
	static const u32 cases[][3] = {
		{ TSI_A, 3125, 32 },
		{ NEAR, 3125, 32 },
		{ TSI_A, 5000, 64 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bench_with(NEAR, "tsi578", 4, cases[i][1]);
		ASK(MODEL_RESET, cases[i][0]);
		for (int sent = 0; sent < 100; sent++)
			send_mark(TSI_A, TSI_B, 1);
		EXPECT_EQ(NO_ANSWER, read_near(0));

		recover_first_link(cases[i][2], 0);
		EXPECT_EQ(0, read_near(STATUS(0)) & STOPPED);
		EXPECT_EQ(4, read_local(TSI_A, STATUS(0)) & (STOPPED | 4));
		EXPECT_TRUE(crosses(TSI_A, TSI_A));
	}
}

TEST(the_write_to_the_far_end_must_count_itself)
{
	BENCH_OPEN();
	ASK(MODEL_RESET, TSI_A);
	recover_first_link(32, 31);
	EXPECT_EQ(0, read_local(TSI_A, STATUS(0)) & STOPPED);
	EXPECT_EQ(NO_ANSWER, read_near(0));
	EXPECT_EQ(0x00010000, read_local(TSI_A, STATUS(0)) & STOPPED);
}

TEST(a_planted_mismatch_shows_when_a_packet_trips_on_it)
{
	u32 ackids, wrong;

	BENCH_OPEN();
	write_far(ENABLE(TRUNK), SERIAL_ERRORS);
	ackids = read_near(ACKIDS(TRUNK));
	wrong = (outbound(ackids) + 7) % 32;
	write_near(ACKIDS(TRUNK), both_ways(ackids >> 24, wrong));
	EXPECT_EQ(0x00000002, read_near(STATUS(TRUNK)));

	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(0x00030006, read_near(STATUS(TRUNK)));
	EXPECT_EQ(0x00100020, read_near(DETECT(TRUNK)));
	EXPECT_EQ(0x00000202, read_far(STATUS(TRUNK)));
	EXPECT_EQ(0x0c000001, read_far(ATTRIBUTES(TRUNK)));
	EXPECT_EQ(wrong << 27 | 0x000b0301, read_far(CAPTURE(TRUNK, 0)));
}

TEST(packets_pile_up_at_a_stopped_port_until_they_are_discarded)
{
	BENCH_OPEN();
	ASK(MODEL_RESET, TSI_A);
	send_marked(TSI_A, ID(TSI_B), 1, 1024);
	EXPECT_EQ(0x00000004, read_local(TSI_A, ACKIDS(0)));
	for (int i = 0; i < 40; i++)
		send_mark(TSI_A, TSI_B, 1);
	EXPECT_EQ(0x0000001f, read_local(TSI_A, ACKIDS(0)));
	write_local(TSI_A, ACKIDS(0), 0x8000001f);
	EXPECT_EQ(0x00001f1f, read_local(TSI_A, ACKIDS(0)));
}

TEST(an_msc_takes_no_outbound_ackid_while_packets_wait)
{
	const u32 hops = 1;
	u32 near;

	bench_with(DSP, "msc8251", 1, 1250);
	ASK(MODEL_RESET, DSP);
	near = read_remote(ID(DSP), hops, ACKIDS(2)) >> 24;
	write_remote(ID(DSP), hops, ACKIDS(2), both_ways(near, 0));
	EXPECT_EQ(NO_ANSWER, read_remote(ID(DSP), ANY, 0));

	write_blind(ID(DSP), ANY, ACKIDS(0), both_ways(2, near));
	EXPECT_EQ(NO_ANSWER, read_remote(ID(DSP), ANY, 0));
	write_blind(ID(DSP), ANY, ACKIDS(0), 0x80000000 | both_ways(4, near));
	EXPECT_EQ(0x18100002, read_remote(ID(DSP), ANY, 0));
}

TEST(a_link_response_is_valid_once_and_may_be_lost_either_way)
{
	u32 expected;

	BENCH_START();
	expected = outbound(read_local(TSI_A, ACKIDS(0)));
	PLANT(NEAR, 0, MODEL_FAULT_LOSE_LINK_REQUESTS, .lose_link_requests = 1);
	PLANT(TSI_A, 0, MODEL_FAULT_LOSE_LINK_REQUESTS,
	      .lose_link_requests = 1);
	for (int i = 0; i < 2; i++) {
		write_local(TSI_A, REQUEST(0), 4);
		EXPECT_EQ(0, read_local(TSI_A, RESPONSE(0)));
	}
	write_local(TSI_A, REQUEST(0), 4);
	EXPECT_EQ(0x80000010 | expected << 5, read_local(TSI_A, RESPONSE(0)));
	EXPECT_EQ(0x00000010 | expected << 5, read_local(TSI_A, RESPONSE(0)));
}

TEST(a_link_request_ends_the_input_error_stopped_state)
{
	BENCH_OPEN();
	PLANT(FAR, TRUNK,
	      MODEL_FAULT_LOSE_LINK_REQUESTS | MODEL_FAULT_CRC_ERRORS,
	      .lose_link_requests = 1, .crc_errors = 1);
	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(0x00000302, read_far(STATUS(TRUNK)));
	EXPECT_EQ(0x00030006, read_near(STATUS(TRUNK)));
	EXPECT_EQ(0x00100001, read_near(DETECT(TRUNK)));

	write_near(REQUEST(TRUNK), 4);
	EXPECT_EQ(0x80000005, read_near(RESPONSE(TRUNK)) & 0x8000001f);
	EXPECT_EQ(0x00000202, read_far(STATUS(TRUNK)));
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
}

TEST(four_reset_requests_in_a_row_reset_the_partner)
{
	static const u32 commands[] = { 3, 3, 3, 4, 3, 3, 3 };

	BENCH_OPEN();
	ASK(MODEL_RESET, TSI_A);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		write_local(TSI_A, REQUEST(0), commands[i]);
	EXPECT_EQ(0x00010000, read_local(TSI_A, STATUS(0)) & STOPPED);

	write_local(TSI_A, REQUEST(0), 3);
	EXPECT_EQ(0, read_local(TSI_A, ACKIDS(0)));
	EXPECT_EQ(0x00000002, read_near(STATUS(0)));
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
}

TEST(a_cable_and_the_disable_bit_keep_the_ackids)
{
	u32 ackids;

	BENCH_OPEN();
	ackids = read_local(TSI_A, ACKIDS(0));
	ASK(MODEL_LINK_DOWN, TSI_A);
	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	ASK(MODEL_LINK_UP, TSI_A);
	write_local(TSI_A, CONTROL(0), 0x00e00000);
	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	write_local(TSI_A, CONTROL(0), 0x00600000);
	EXPECT_EQ(ackids, read_local(TSI_A, ACKIDS(0)));
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
}

TEST(freescale_would_hang_on_maintenance_through_a_stopped_port)
{
	u32 value;

	BENCH_START();
	ASK(MODEL_RESET, TSI_A);
	ASK(MODEL_RESET, FSL_A);
	read_near(0);
	read_local(FSL_A, STATUS(0));
	EXPECT_EQ(0, violation());
	EXPECT_EQ(-EFAULT,
		  model_remote_read(node(FSL_A), ANY, 0, 0, 4, &value));
	EXPECT_EQ(MODEL_STOPPED_MAINTENANCE, violation());
}

TEST(an_rxs_has_the_second_register_map)
{
	const u32 trunk = 0x100 + 0x40 * TRUNK;
	u32 near;

	bench_with(FAR, "rxs2448", 1, 1250);
	near = read_near(ACKIDS(TRUNK));
	EXPECT_EQ(0x10000019, read_far(0x100));
	EXPECT_EQ(0, read_far(trunk + 0x48));
	EXPECT_EQ(0x00000002, read_far(trunk + 0x58));
	EXPECT_EQ((near >> 24) * 0x1001, read_far(trunk + 0x60));
	EXPECT_EQ(outbound(near), read_far(trunk + 0x64));

	write_near(ACKIDS(TRUNK), both_ways(5, 9));
	write_far(trunk + 0x60, 0x00005005);
	write_far(trunk + 0x64, 9);
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(0, COUNTER(TSI_A, tx_failed));
}

static u32 trained_width(void)
{
	return read_local(TSI_A, CONTROL(0)) & 0x38000000;
}

TEST(either_end_can_force_the_width)
{
	static const u32 widths[][2] = {
		{ 0x02000000, 0x00000000 }, { 0x03000000, 0x08000000 },
		{ 0x05000000, 0x18000000 }, { 0x06000000, 0x10000000 },
		{ 0x00000000, 0x10000000 },
	};

	memory_bench(false);
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		write_near(CONTROL(0), 0x00600000 | widths[i][0]);
		EXPECT_EQ(widths[i][1], trained_width());
	}
}

TEST(lost_lanes_narrow_the_link_and_slow_it)
{
	static const u32 widths[] = { 0x10000000, 0x18000000, 0x18000000, 0 };
	u64 took[ARRAY_SIZE(widths)];

	for (u32 lost = 0; lost < ARRAY_SIZE(widths); lost++) {
		memory_bench(true);
		PLANT(NEAR, 0, MODEL_FAULT_LANES_LOST, .lanes_lost = lost);
		EXPECT_EQ(widths[lost], trained_width());
		EXPECT_TRUE(transfer(MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE));
		took[lost] = bench.now;
	}
	EXPECT_EQ(2, (took[1] + took[0] / 20) / took[0]);
	EXPECT_EQ(4, (took[3] + took[0] / 20) / took[0]);
	PLANT(NEAR, 0, MODEL_FAULT_LANES_LOST, .lanes_lost = 4);
	EXPECT_EQ(1, read_local(TSI_A, STATUS(0)) & 3);
}

TEST(a_link_trains_at_the_highest_rate_that_both_ends_enable)
{
	memory_bench(false);
	EXPECT_EQ(0xe0000002, read_local(TSI_A, STATUS(0)));
	write_near(CONTROL2(0), 0x01410000);
	EXPECT_EQ(0x23e80000, read_near(CONTROL2(0)));
	EXPECT_EQ(0xc0000002, read_local(TSI_A, STATUS(0)));
	EXPECT_EQ(0, read_local(TSI_A, ACKIDS(0)) & 0x20002020);

	write_local(TSI_A, CONTROL2(0), 0x00040000);
	EXPECT_EQ(0x02ac0000, read_local(TSI_A, CONTROL2(0)));
	EXPECT_EQ(0xc0000001, read_local(TSI_A, STATUS(0)));
	write_local(TSI_A, CONTROL2(0), 0x01540000);
	write_near(CONTROL2(0), 0x01540000);
	EXPECT_TRUE(crosses(TSI_A, TSI_B));

	/* A bare mask clears the bit that enables IDLE2 too. */
	write_local(TSI_A, STATUS(0), 0x07120214);
	EXPECT_EQ(0xa0000002, read_local(TSI_A, STATUS(0)));
}

TEST_HARNESS_MAIN
