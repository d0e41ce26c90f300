// SPDX-License-Identifier: MIT
/*
 * The model's errors on links: captures, the counter and what follows from it.
 *
 * riovc-test: unit -
 */
#include "model_health.h"

#define EXPECT_CAPTURE(read, port, ...)                                    \
	do {                                                               \
		const u32 words[4] = { __VA_ARGS__ };                      \
		for (int word = 0; word < 4; word++)                       \
			EXPECT_EQ(words[word], read(CAPTURE(port, word))); \
	} while (0)

/* Arm the trunk's far end for an error, with this ackID coming next. */
static void aim(u32 ackid)
{
	write_near(ACKIDS(TRUNK), ackid * 0x0101);
	write_far(ACKIDS(TRUNK), ackid << 24);
	write_far(ENABLE(TRUNK), SERIAL_ERRORS);
	write_far(ATTRIBUTES(TRUNK), 0);
	CRC_ERRORS(FAR, TRUNK, 1);
}

/* So many errors at the trunk's far end, and then what its counter says. */
static u32 strike(u32 errors)
{
	CRC_ERRORS(FAR, TRUNK, errors);
	crosses(TSI_A, TSI_B);
	return read_far(RATE(TRUNK)) & 0xffff;
}

static void arm_far(u32 rate, u32 thresholds)
{
	write_far(ENABLE(TRUNK), 0x00040000);
	write_far(RATE(TRUNK), rate);
	write_far(THRESHOLDS(TRUNK), thresholds);
}

TEST(the_error_block_follows_the_serial_one_and_starts_unarmed)
{
	bench_with(FAR, "generic-switch", 1, 1250);
	EXPECT_EQ(0x00000007, read_local(TSI_A, 0x1000));
	EXPECT_EQ(0x06000002, read_local(FSL_A, 0x100));
	EXPECT_EQ(0x00000007, read_local(FSL_A, 0x600));
	EXPECT_EQ(0x20000009, read_far(0x100));
	EXPECT_EQ(0x00000001, read_far(STATUS(127)));
	EXPECT_EQ(0x80000000, read_far(0x1000 + RATE(127)));

	EXPECT_EQ(0, read_near(ENABLE(15)));
	EXPECT_EQ(0x80000000, read_near(RATE(15)));
	EXPECT_EQ(0xffff0000, read_near(THRESHOLDS(15)));
	EXPECT_EQ(0, read_near(RATE(16)));
}

TEST(an_unarmed_port_detects_but_neither_counts_nor_captures)
{
	BENCH_OPEN();
	CRC_ERRORS(FAR, TRUNK, 3);
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(3, PORT_COUNTER(NEAR, TRUNK, corrupted));
	EXPECT_EQ(0x00040000, read_far(DETECT(TRUNK)));
	EXPECT_EQ(0x00000202, read_far(STATUS(TRUNK)));
	EXPECT_EQ(0x00100000, read_near(DETECT(TRUNK)));
	EXPECT_EQ(0x00020002, read_near(STATUS(TRUNK)));
	EXPECT_EQ(0, read_far(ATTRIBUTES(TRUNK)));
	EXPECT_EQ(0x80000000, read_far(RATE(TRUNK)));
}

/* The CRCs here are those of Python's binascii.crc_hqx, with the last bit hit. */
TEST(a_capture_holds_the_packet_that_was_hit)
{
	static const u8 bytes[1024] = { 0,    0x11, 0x22, 0x33, 0x44,
					0x55, 0x66, 0x77, 0x88, 0x99 };
	const struct bench_image image = bench_image(1, 1250);

	memory_start(&image, false);
	aim(2);
	model_send(node(TSI_A), ID(FSL_B), 0, bytes, sizeof(bytes));
	EXPECT_EQ(0x0d000001, read_far(ATTRIBUTES(TRUNK)));
	EXPECT_CAPTURE(read_far, TRUNK, 0x100b0401, 0x3e000011, 0x22334455,
		       0x66778899);
	aim(5);
	EXPECT_TRUE(transfer(MODEL_NWRITE_R, TSI_B, WINDOW + 0x104, 4));
	EXPECT_CAPTURE(read_far, TRUNK, 0x28050301, 0x58018000, 0x01040000,
		       0x00000102);
	aim(5);
	EXPECT_TRUE(transfer(MODEL_NREAD, TSI_B, WINDOW + 0x1000, 256));
	EXPECT_CAPTURE(read_far, TRUNK, 0x28020301, 0x4f108000, 0x100462cd);
	aim(0);
	model_ring(node(TSI_A), ID(DSP), 0x27);
	EXPECT_CAPTURE(read_far, TRUNK, 0x000a0501, 0x00000027, 0x7fa40000);
	aim(0);
	read_remote(ID(DSP), 2, 0x158);
	EXPECT_CAPTURE(read_far, TRUNK, 0x00080501, 0x08010100, 0x01580173);
}

TEST(responses_are_hit_too)
{
	BENCH_OPEN();
	write_far(ACKIDS(TRUNK), 0x00000101);
	write_near(ACKIDS(TRUNK), 0x01000000);
	write_near(ENABLE(TRUNK), SERIAL_ERRORS);
	CRC_ERRORS(NEAR, TRUNK, 1);
	EXPECT_EQ(2, read_remote(ID(DSP), 2, 0x158));
	EXPECT_CAPTURE(read_near, TRUNK, 0x08480105, 0x2001ff00, 0x00000000,
		       0x00020000);

	write_near(ATTRIBUTES(TRUNK), 0);
	CRC_ERRORS(NEAR, TRUNK, 1);
	send_mark(TSI_A, DSP, 1);
	EXPECT_EQ(0x104d0105, read_near(CAPTURE(TRUNK, 0)));
	EXPECT_EQ(0x1700, read_near(CAPTURE(TRUNK, 1)) >> 16);
}

TEST(wide_ids_and_long_symbols_move_the_fields)
{
	struct bench_image image = bench_image(4, 5000);

	image.header.id_bits = cpu_to_be16(16);
	image.nodes[FSL_B].id = cpu_to_be16(0x1234);
	bench_open(&image, (struct model_config){});
	write_near(ENABLE(TRUNK), SERIAL_ERRORS);
	aim(33);
	model_ring(node(FSL_A), 0x1234, 0x27);
	EXPECT_CAPTURE(read_far, TRUNK, 0x841a1234, 0x00020000, 0x00276701);
	EXPECT_EQ(0x6b000001, read_near(ATTRIBUTES(TRUNK)));
}

TEST(symbols_have_their_crcs)
{
	BENCH_OPEN();
	write_near(ENABLE(TRUNK), SERIAL_ERRORS);
	aim(0);
	crosses(TSI_A, TSI_B);
	EXPECT_EQ(0x4b000001, read_near(ATTRIBUTES(TRUNK)));
	EXPECT_CAPTURE(read_near, TRUNK, 0x1c402712);

	/* A status symbol, with the CRC that it had before a bit fell. */
	aim(0);
	PLANT(FAR, TRUNK, MODEL_FAULT_SYMBOL_ERRORS, .symbol_errors = 2);
	EXPECT_EQ(0x49000001, read_far(ATTRIBUTES(TRUNK)));
	EXPECT_CAPTURE(read_far, TRUNK, 0x1c80ff0f ^ 0x800);
	EXPECT_EQ(3, read_far(RATE(TRUNK)) & 0xff);

	memory_bench(false);
	aim(0);
	PLANT(FAR, TRUNK, MODEL_FAULT_SYMBOL_ERRORS, .symbol_errors = 1);
	EXPECT_EQ(0x69000001, read_far(ATTRIBUTES(TRUNK)));
	EXPECT_CAPTURE(read_far, TRUNK, 0x1c807fc0 ^ 0x200, 0x000a351c);
}

TEST(the_first_capture_is_locked_until_zero_is_written)
{
	BENCH_OPEN();
	aim(0);
	crosses(TSI_A, TSI_B);
	CRC_ERRORS(FAR, TRUNK, 1);
	crosses(FSL_A, TSI_B);
	EXPECT_EQ(ID(TSI_A), read_far(CAPTURE(TRUNK, 0)) & 0xff);
	EXPECT_EQ(0x0202, read_far(RATE(TRUNK)) & 0xffff);

	write_far(ATTRIBUTES(TRUNK), 0);
	CRC_ERRORS(FAR, TRUNK, 1);
	crosses(FSL_A, TSI_B);
	EXPECT_EQ(ID(FSL_A), read_far(CAPTURE(TRUNK, 0)) & 0xff);
}

TEST(writing_back_a_detect_bit_counts_but_not_on_a_tsi578)
{
	BENCH_OPEN();
	arm_far(0, 0);
	strike(1);
	write_far(DETECT(TRUNK), read_far(DETECT(TRUNK)));
	EXPECT_EQ(0x0202, strike(0));
	write_far(DETECT(TRUNK), 0);
	EXPECT_EQ(0, read_far(DETECT(TRUNK)));

	write_near(ENABLE(TRUNK), SERIAL_ERRORS);
	write_near(DETECT(TRUNK), SERIAL_ERRORS);
	EXPECT_EQ(0x00100000, read_near(DETECT(TRUNK)));
	EXPECT_EQ(0x80000000, read_near(RATE(TRUNK)));
}

TEST(the_counter_leaks_by_its_bias_and_keeps_its_peak)
{
	u64 period = NSEC_PER_MSEC;

	BENCH_OPEN();
	for (u32 bias = 0x01000000; bias; bias <<= 1, period *= 10) {
		arm_far(bias, 0);
		EXPECT_EQ(0x0a0a, strike(10));
		bench.now += 4 * period - 1;
		EXPECT_EQ(0x0a07, strike(0));
		bench.now++;
		EXPECT_EQ(0x0a06, strike(0));
		bench.now += 1000 * period;
		EXPECT_EQ(0x0a01, strike(1));
	}
	arm_far(0, 0);
	strike(10);
	bench.now += period;
	EXPECT_EQ(0x0a0a, strike(0));
}

TEST(the_cap_lies_above_the_failed_threshold)
{
	static const u32 caps[] = { 12, 14, 26, 255 };

	BENCH_OPEN();
	for (u32 cap = 0; cap < ARRAY_SIZE(caps); cap++) {
		arm_far(cap << 16, 0x0a000000);
		EXPECT_EQ(caps[cap] * 0x0101, strike(MODEL_FAULTS_MAX));
	}
	arm_far(0, 0);
	EXPECT_EQ(0xffff, strike(1000));
	EXPECT_EQ(4 * MODEL_FAULTS_MAX + 1000,
		  PORT_COUNTER(NEAR, TRUNK, corrupted));
	EXPECT_EQ(0, COUNTER(TSI_A, tx_failed));
}

TEST(thresholds_act_as_the_counter_rises_to_them)
{
	BENCH_OPEN();
	arm_far(0x00030000, 0x05030000);
	strike(2);
	EXPECT_EQ(0x00000202, read_far(STATUS(TRUNK)));
	strike(1);
	EXPECT_EQ(0x01000212, read_far(STATUS(TRUNK)));
	strike(2);
	EXPECT_EQ(0x03000212, read_far(STATUS(TRUNK)));
	write_far(STATUS(TRUNK), 0x03000010);
	strike(5);
	EXPECT_EQ(0x00000202, read_far(STATUS(TRUNK)));
}

/* 150 errors a second against a leak of 100 gain 50 a second. */
TEST(a_steady_rate_reaches_the_thresholds_when_the_bucket_says)
{
	u64 reached[2] = {};

	BENCH_OPEN();
	arm_far(0x02030000, 0x64190000);
	PLANT(FAR, TRUNK, MODEL_FAULT_CRC_RATE, .crc_rate = 150);
	for (u64 ms = 0; ms < 3000; ms++) {
		bench.now = ms * NSEC_PER_MSEC;
		ASSERT_TRUE(crosses(TSI_A, TSI_B));
		for (int i = 0; i < 2; i++)
			if (!(read_far(STATUS(TRUNK)) & 0x01000000 << i))
				reached[i] = ms + 1;
	}
	EXPECT_LE(llabs(500 - (s64)reached[0]), 30);
	EXPECT_LE(llabs(2000 - (s64)reached[1]), 30);
	EXPECT_EQ(449, PORT_COUNTER(NEAR, TRUNK, corrupted));

	/* Of a long pause, a tenth of a second is made up for. */
	bench.now += 60 * NSEC_PER_SEC;
	crosses(TSI_A, TSI_B);
	EXPECT_EQ(449 + 16, PORT_COUNTER(NEAR, TRUNK, corrupted));
}

static void fill(u8 *data, u32 length, u32 kind)
{
	u64 random = 1;

	for (u32 i = 0; i < length; i++) {
		const u8 bytes[] = { i,
				     i % 4 == 3 ? i / 4 : 0,
				     i % 8 ? 0 : i / 8,
				     0x5a,
				     i % 4,
				     random >> 56 };

		data[i] = bytes[kind];
		random = random * 6364136223846793005ULL + 1;
	}
	/* A frame's header. */
	memcpy(data, &random, sizeof(random));
}

TEST(errors_can_pick_their_payloads_and_their_source)
{
	static const enum model_pattern kinds[] = {
		MODEL_PATTERN_COUNTING, MODEL_PATTERN_COUNTING,
		MODEL_PATTERN_COUNTING, MODEL_PATTERN_FIXED,
		MODEL_PATTERN_FIXED,	MODEL_PATTERN_RANDOM,
	};
	u8 data[256];

	for (u32 pattern = 1; pattern <= MODEL_PATTERN_RANDOM; pattern++) {
		for (u32 kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
			BENCH_OPEN();
			PLANT(FAR, TRUNK,
			      MODEL_FAULT_CRC_ERRORS | MODEL_FAULT_CRC_PATTERN,
			      .crc_errors = 1, .crc_pattern = pattern);
			fill(data, sizeof(data), kind);
			read_remote(ID(DSP), ANY, 0);
			model_send(node(TSI_A), ID(TSI_B), 0, data, 256);
			EXPECT_EQ(kinds[kind] == pattern,
				  PORT_COUNTER(NEAR, TRUNK, corrupted));
		}
	}

	BENCH_OPEN();
	PLANT(FAR, TRUNK, MODEL_FAULT_CRC_ERRORS | MODEL_FAULT_CRC_SOURCE,
	      .crc_errors = 2, .crc_source = ID(FSL_A));
	crosses(TSI_A, TSI_B);
	EXPECT_EQ(0, PORT_COUNTER(NEAR, TRUNK, corrupted));
	crosses(FSL_A, TSI_B);
	EXPECT_EQ(2, PORT_COUNTER(NEAR, TRUNK, corrupted));
}

TEST(a_resent_packet_costs_its_time_and_three_symbols)
{
	u64 clean;

	BENCH_OPEN(.timed = true);
	send_marked(TSI_A, ID(TSI_B), 1, 256);
	bench_settle();
	clean = bench.now;

	BENCH_OPEN(.timed = true);
	CRC_ERRORS(FAR, TRUNK, 10);
	send_marked(TSI_A, ID(TSI_B), 1, 256);
	bench_settle();
	EXPECT_EQ(1, receive_mark(TSI_B));
	/* A byte takes 8 ns. */
	EXPECT_EQ(268 + 4 + 3 * 4, (bench.now - clean) / 10 / 8);
}

/* The near end of the trunk fails at the third refusal. */
static void fail_trunk(u32 control)
{
	BENCH_OPEN();
	write_near(CONTROL(TRUNK), 0x00600000 | control);
	write_near(ENABLE(TRUNK), 0x00100000);
	write_near(RATE(TRUNK), 0x01030000);
	write_near(THRESHOLDS(TRUNK), 0x03000000);
	CRC_ERRORS(FAR, TRUNK, 3);
}

TEST(a_failed_port_keeps_trying_or_stops_or_drops)
{
	fail_trunk(0);
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(0x02020012, read_near(STATUS(TRUNK)));

	for (u32 drop = 0; drop <= 4; drop += 4) {
		fail_trunk(8 | drop);
		EXPECT_FALSE(crosses(TSI_A, TSI_B));
		bench.now += NSEC_PER_SEC;
		EXPECT_FALSE(crosses(TSI_A, TSI_B));
		EXPECT_EQ(0x02020012 | drop << 24, read_near(STATUS(TRUNK)));
		write_near(STATUS(TRUNK), 0x02000000);
		EXPECT_TRUE(crosses(TSI_A, TSI_B));
	}
}

TEST(a_switch_drops_what_is_refused_until_the_counter_falls)
{
	fail_trunk(4);
	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(0x06020012, read_near(STATUS(TRUNK)));
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
	CRC_ERRORS(FAR, TRUNK, 1);
	EXPECT_FALSE(crosses(TSI_A, TSI_B));
	bench.now += 4 * NSEC_PER_MSEC;
	CRC_ERRORS(FAR, TRUNK, 1);
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
}

TEST(a_packet_that_waits_at_a_switch_outlives_its_time)
{
	BENCH_OPEN();
	write_near(0x102c, 0xffff0000);
	ASK(MODEL_LINK_DOWN, NEAR, .port_number = TRUNK);
	crosses(TSI_A, TSI_B);
	ASK(MODEL_LINK_UP, NEAR, .port_number = TRUNK);
	bench_settle();
	EXPECT_EQ(0, read_near(STATUS(TRUNK)) & 0x04000010);

	bench.now = 0;
	ASK(MODEL_LINK_DOWN, NEAR, .port_number = TRUNK);
	crosses(TSI_A, TSI_B);
	EXPECT_EQ(0, read_near(STATUS(TRUNK)) & 0x04000010);
	bench_settle();
	EXPECT_EQ(100, bench.now / NSEC_PER_MSEC);
	EXPECT_EQ(0x04000010, read_near(STATUS(TRUNK)) & 0x04000010);
}

TEST(freescale_drains_its_output_after_a_packet_expires)
{
	BENCH_OPEN();
	write_local(FSL_A, 0x10124, 4000 << 8);
	ASK(MODEL_LINK_DOWN, FSL_A);
	model_ring(node(FSL_A), ID(DSP), 1);
	bench_settle();
	EXPECT_EQ(1, bench.now / NSEC_PER_MSEC);
	EXPECT_EQ(4, read_local(FSL_A, 0x10140));

	ASK(MODEL_LINK_UP, FSL_A);
	model_ring(node(FSL_A), ID(DSP), 1);
	EXPECT_EQ(0, COUNTER(DSP, rx_doorbells));
	write_local(FSL_A, 0x10140, 0);
	model_ring(node(FSL_A), ID(DSP), 1);
	EXPECT_EQ(1, COUNTER(DSP, rx_doorbells));
}

TEST(retries_are_no_errors_until_freescale_reaches_its_limit)
{
	BENCH_OPEN();
	write_local(FSL_A, 0x10080, 200);
	PLANT(NEAR, 1, MODEL_FAULT_RETRIES, .retries = 50 * MODEL_PERCENT);
	for (int i = 0; i < 1000; i++)
		ASSERT_TRUE(crosses(FSL_A, TSI_B));
	EXPECT_LE(llabs(1000 - (s64)PORT_COUNTER(FSL_A, 0, retried)), 150);
	EXPECT_EQ(0x00100002, read_local(FSL_A, STATUS(0)));
	EXPECT_EQ(0, read_local(FSL_A, FSL(DETECT(0))));
	EXPECT_EQ(0, read_local(FSL_A, 0x10130));

	PLANT(NEAR, 1, MODEL_FAULT_RETRIES, .retries = MODEL_CERTAIN);
	EXPECT_FALSE(crosses(FSL_A, TSI_B));
	/* At the limit, Linux has wiped all but the state of the port. */
	EXPECT_EQ(0x000c0002, read_local(FSL_A, STATUS(0)));
	EXPECT_EQ(0, read_local(FSL_A, 0x10130));
	EXPECT_EQ(0, read_local(FSL_A, 0x10010));
}

TEST(without_linux_the_retry_limit_stays_until_it_is_cleared)
{
	bench_with(DSP, "msc8251", 4, 3125);
	write_remote(ID(DSP), ANY, 0x10080, 2);
	PLANT(FAR, 2, MODEL_FAULT_RETRIES, .retries = 80 * MODEL_PERCENT);
	for (int i = 0; i < 20; i++)
		read_remote(ID(DSP), ANY, 0);
	PLANT(FAR, 2, MODEL_FAULT_RETRIES, .retries = 0);
	EXPECT_EQ(0x80000000, read_remote(ID(DSP), ANY, 0x10130));
	EXPECT_EQ(0x80000000, read_remote(ID(DSP), ANY, 0x10010));
	write_remote(ID(DSP), ANY, 0x10130, 0x80000000);
	EXPECT_EQ(0, read_remote(ID(DSP), ANY, 0x10010));
}

TEST(freescale_shows_which_lanes_work)
{
	bench_with(DSP, "msc8251", 4, 3125);
	EXPECT_EQ(0xf0800000, read_remote(ID(DSP), ANY, 0x10158));
	EXPECT_EQ(0, read_remote(ID(DSP), ANY, 0x101d8));
	EXPECT_EQ(0, read_local(TSI_A, 0x10158));
	PLANT(DSP, 0, MODEL_FAULT_LANES_LOST, .lanes_lost = 3);
	EXPECT_EQ(0x80000000, read_remote(ID(DSP), ANY, 0x10158));
	write_remote(ID(DSP), ANY, 0x10158, 0xffffffff);
	EXPECT_EQ(0, read_remote(ID(DSP), ANY, 0x10158));
}

/* How many of the responses to 10000 reads an msc8251 damages. */
static u32 injected(u16 lanes, u32 setting)
{
	bench_with(DSP, "msc8251", lanes, 3125);
	write_remote(ID(DSP), ANY, 0x10160, setting);
	for (int i = 0; i < 10000; i++)
		MUST(read_remote(ID(DSP), ANY, 0) != 0x18100002);
	return PORT_COUNTER(DSP, 0, corrupted);
}

/* Each is 6 characters on each of 4 lanes, and the mean gap is 16 * 50. */
TEST(freescale_injects_errors_into_what_it_sends)
{
	EXPECT_LE(abs(75 - (int)injected(4, 0x80000032)), 20);
	EXPECT_EQ(0x00040000, read_far(DETECT(2)));
	EXPECT_EQ(0x00100000, read_remote(ID(DSP), ANY, FSL(DETECT(0))));
	EXPECT_LE(abs(300 - (int)injected(4, 0xf0000032)), 50);
	EXPECT_EQ(0, injected(1, 0x40000032));
	EXPECT_EQ(0, injected(4, 0x80000000));
	EXPECT_EQ(0, injected(4, 0x00000032));
}

TEST(a_window_is_not_clear_while_errors_are_due)
{
	u32 window, epoch;
	void *mport;
	bool clear;
	u64 bus;

	memory_bench(false);
	MUST(model_map_outbound(node(TSI_A), ID(TSI_B), WINDOW, RAM_SIZE,
				&window));
	CRC_ERRORS(FAR, TRUNK, 1);
	ASSERT_TRUE(
		model_resolve(node(TSI_A), window, 0, 8, &mport, &bus, &clear));
	EXPECT_FALSE(clear);

	epoch = model_epoch(bench.model);
	model_store(node(TSI_A), window, 0, "12345678", 8);
	EXPECT_EQ(8, arrived(TSI_B));
	EXPECT_NE(epoch, model_epoch(bench.model));
	model_resolve(node(TSI_A), window, 0, 8, &mport, &bus, &clear);
	EXPECT_TRUE(clear);

	/* Nor does a transfer skip the packets that errors on its way back need. */
	CRC_ERRORS(NEAR, TRUNK, 1);
	EXPECT_TRUE(transfer(MODEL_NREAD, TSI_B, WINDOW, 4096));
	EXPECT_EQ(1, PORT_COUNTER(FAR, TRUNK, corrupted));
}

TEST_HARNESS_MAIN
