// SPDX-License-Identifier: MIT
/*
 * What the model's devices report: logical errors, port-writes and interrupts.
 *
 * riovc-test: unit -
 */
#include "model_health.h"

#define ALL_LOGICAL 0xffc000ff

static u32 read_dsp(u32 offset)
{
	return read_remote(ID(DSP), ANY, offset);
}

static void route_far(u16 id, u8 port)
{
	write_far(0x70, id);
	write_far(0x74, port);
}

/* Gives what was detected. */
static u32 take_logical(u32 index, u32 offset)
{
	const u32 detect = read_local(index, offset);

	write_local(index, offset, 0);
	return detect;
}

TEST(an_enabled_logical_error_captures_and_freezes)
{
	memory_bench(false);
	write_local(TSI_A, LT_ENABLE, 0x80000000);
	send_marked(TSI_A, 0x40, 1, 8);
	EXPECT_EQ(0x01000000, read_local(TSI_A, LT_DETECT));
	EXPECT_EQ(0, read_local(TSI_A, LT_IDS));

	EXPECT_FALSE(transfer(MODEL_NREAD, TSI_B, 0x240000128, 8));
	send_mark(TSI_A, DSP, 1);
	EXPECT_EQ(0x81000000, take_logical(TSI_A, LT_DETECT));
	EXPECT_EQ(0x4000012a, read_local(TSI_A, LT_ADDRESS));
	EXPECT_EQ(0x00030001, read_local(TSI_A, LT_IDS));
	EXPECT_EQ(0x24000000, read_local(TSI_A, LT_CONTROL));

	send_mark(TSI_A, DSP, 1);
	EXPECT_EQ(0x40000000, read_local(TSI_A, LT_DETECT));
	EXPECT_EQ(0x00400000, read_dsp(LT_DETECT));
}

TEST(whatever_needs_a_response_times_out_at_a_dead_end)
{
	u32 window;
	u8 data[8];

	memory_bench(false);
	MUST(model_map_outbound(node(TSI_A), ID(TSI_B), WINDOW, RAM_SIZE,
				&window));
	ASK(MODEL_LINK_DOWN, TSI_B);
	transfer(MODEL_NWRITE, TSI_B, WINDOW, 8);
	EXPECT_EQ(0, take_logical(TSI_A, LT_DETECT));
	transfer(MODEL_NWRITE_R, TSI_B, WINDOW, 8);
	EXPECT_EQ(0x01000000, take_logical(TSI_A, LT_DETECT));
	model_ring(node(TSI_A), ID(TSI_B), 1);
	EXPECT_EQ(0x01000000, take_logical(TSI_A, LT_DETECT));
	model_fetch(node(TSI_A), window, 0, data, sizeof(data));
	EXPECT_EQ(0x01000000, take_logical(TSI_A, LT_DETECT));

	write_local(TSI_A, LT_ENABLE, ALL_LOGICAL);
	read_remote(ID(TSI_B), ANY, 0x158);
	EXPECT_EQ(0x01000000, read_local(TSI_A, LT_DETECT));
	EXPECT_EQ(0x00000158, read_local(TSI_A, LT_ADDRESS));
	EXPECT_EQ(0x80000000, read_local(TSI_A, LT_CONTROL));
}

TEST(a_foreign_id_is_dropped_unless_the_port_takes_it)
{
	BENCH_OPEN();
	write_near(0x78, TRUNK);
	route_far(0x40, 1);
	model_ring(node(TSI_A), 0x40, 1);
	/* Linux has enabled the error, and so erases it. The capture stays. */
	EXPECT_EQ(0xffc000fc, read_local(FSL_B, FSL(LT_ENABLE)));
	EXPECT_EQ(0, read_local(FSL_B, FSL(LT_DETECT)));
	EXPECT_EQ(0x00400001, read_local(FSL_B, FSL(LT_IDS)));
	EXPECT_EQ(0xa0000000, read_local(FSL_B, FSL(LT_CONTROL)));
	EXPECT_EQ(0, COUNTER(FSL_B, rx_doorbells));

	write_local(FSL_B, FSL(LT_ENABLE), 0);
	model_ring(node(TSI_A), 0x40, 1);
	EXPECT_EQ(0x04000000, take_logical(FSL_B, FSL(LT_DETECT)));

	write_local(FSL_B, 0x10120, 1);
	model_ring(node(TSI_A), 0x40, 1);
	write_local(FSL_B, 0x10120, 0);
	write_local(FSL_B, 0x10100, 0x80400000);
	model_ring(node(TSI_A), 0x40, 1);
	EXPECT_EQ(2, COUNTER(FSL_B, rx_doorbells));
	EXPECT_EQ(0, read_local(FSL_B, FSL(LT_DETECT)));

	/* A TI part has no bit for it. */
	route_far(0x40, 2);
	model_ring(node(TSI_A), 0x40, 1);
	EXPECT_EQ(0, COUNTER(DSP, rx_doorbells));
	EXPECT_EQ(0, read_dsp(LT_DETECT));
}

TEST(devices_say_what_they_refuse)
{
	struct bench_image image = bench_image(1, 1250);

	memory_start(&image, false);
	model_ring(node(TSI_A), ID(DSP), 0x8000);
	EXPECT_EQ(0x80000000, take_logical(TSI_A, LT_DETECT));
	transfer(MODEL_NWRITE, DSP, 0x1000, 8);
	EXPECT_EQ(0x00000040, read_dsp(LT_DETECT));

	image.nodes[DSP].part = cpu_to_be16(part_find("fpga"));
	memory_start(&image, false);
	transfer(MODEL_NREAD, DSP, 0x100000, 8);
	EXPECT_EQ(0x00400000, read_dsp(LT_DETECT));
	EXPECT_EQ(0x01000000, read_local(TSI_A, LT_DETECT));
}

TEST(a_response_that_nobody_asked_for_is_unsolicited)
{
	BENCH_OPEN();
	write_local(TSI_B, LT_ENABLE, ALL_LOGICAL);
	PLANT(TSI_B, 0, MODEL_FAULT_UNSOLICITED, .unsolicited = 3);
	EXPECT_EQ(0x00800000, read_local(TSI_B, LT_DETECT));
	EXPECT_EQ(0x00030001, read_local(TSI_B, LT_IDS));
	EXPECT_EQ(0xd0000000, read_local(TSI_B, LT_CONTROL));

	/* So is one to a node that shares its id with another. */
	write_local(FSL_A, FSL(LT_ENABLE), 0);
	write_local(FSL_A, 0x60, ID(TSI_A) << 16);
	model_ring(node(FSL_A), ID(DSP), 1);
	EXPECT_EQ(0x00800000, read_local(TSI_A, LT_DETECT));
	EXPECT_EQ(0x01000000, read_local(FSL_A, FSL(LT_DETECT)));
}

TEST(silent_faults_and_harsh_mports_set_no_error_bit)
{
	BENCH_OPEN(.harsh = true);
	QUIRKS(TSI_A, .false_failure = MODEL_PERCENT, .replay = MODEL_CERTAIN,
	       .lose_doorbell = 50 * MODEL_PERCENT);
	FAULT(.mask = MODEL_FAULT_DROP | MODEL_FAULT_DUP,
	      .drop = 10 * MODEL_PERCENT, .dup = 10 * MODEL_PERCENT);
	for (int i = 0; i < 2000; i++) {
		send_mark(TSI_A, TSI_B, 1);
		model_ring(node(TSI_A), ID(TSI_B), 1);
		receive_all(TSI_B);
	}
	EXPECT_GT(COUNTER(TSI_A, tx_failed), 0);
	EXPECT_GT(COUNTER(TSI_B, lost_doorbells), 0);
	EXPECT_EQ(0,
		  read_local(TSI_A, LT_DETECT) | read_local(TSI_B, LT_DETECT));
	EXPECT_EQ(0, read_local(TSI_A, DETECT(0)) | read_near(DETECT(0)));
	EXPECT_EQ(2, read_local(TSI_A, STATUS(0)) | read_near(STATUS(0)));
}

static int port_writes(u32 index, struct model_event *last)
{
	bench_settle();
	return collect(index, MODEL_LINE_WORK, MODEL_EVENT_PORT_WRITE, last);
}

/* The far switch's port 2 becomes degraded. */
static void degrade(void)
{
	write_far(ENABLE(2), 0x00400000);
	write_far(THRESHOLDS(2), 0x00010000);
	write_far(RATE(2), 0);
	PLANT(FAR, 2, MODEL_FAULT_SYMBOL_ERRORS, .symbol_errors = 5);
}

TEST(a_threshold_sends_one_port_write_to_the_host)
{
	struct model_event event;

	BENCH_START();
	degrade();
	EXPECT_EQ(0, port_writes(TSI_A, NULL));
	model_enable_port_writes(node(TSI_A), true);
	model_enable_port_writes(node(TSI_B), true);
	degrade();
	ASSERT_EQ(1, port_writes(TSI_A, &event));
	EXPECT_EQ(1, bench.raised[TSI_A][MODEL_LINE_WORK]);
	EXPECT_EQ(0, port_writes(TSI_B, NULL));
	EXPECT_EQ(read_far(0x6c), event.words[0]);
	EXPECT_EQ(0x00400000, event.words[1]);
	EXPECT_EQ(2, event.words[2]);
	EXPECT_EQ(0, event.words[3]);
	EXPECT_NE(0, event.words[4]);
	EXPECT_NE(0, event.words[15]);
}

TEST(a_port_write_needs_its_target_a_route_and_permission)
{
	BENCH_START();
	model_enable_port_writes(node(TSI_A), true);
	model_enable_port_writes(node(FSL_A), true);
	EXPECT_EQ(ID(TSI_A) << 16, read_far(PW_TARGET));
	write_far(PW_TARGET, ID(FSL_A) << 16);
	degrade();
	EXPECT_EQ(0, port_writes(TSI_A, NULL));
	EXPECT_EQ(1, read_local(FSL_A, 0x10010));
	EXPECT_EQ(1, port_writes(FSL_A, NULL));

	write_far(STATUS(2), 0x00000020);
	degrade();
	write_far(STATUS(2), 0);
	write_far(0x1034, 1);
	degrade();
	write_far(0x1034, 0);
	EXPECT_EQ(0, port_writes(FSL_A, NULL));
	ASK(MODEL_LINK_DOWN, FAR, .port_number = TRUNK);
	degrade();
	EXPECT_EQ(0, port_writes(FSL_A, NULL));
	EXPECT_EQ(2, COUNTER(FAR, tx_port_writes));
}

TEST(an_endpoint_reports_a_logical_error_but_never_to_itself)
{
	struct model_event event;

	BENCH_START();
	model_enable_port_writes(node(TSI_A), true);
	write_local(TSI_A, PW_TARGET, ID(TSI_A) << 16);
	write_local(TSI_A, LT_ENABLE, ALL_LOGICAL);
	write_local(TSI_A, LT_DETECT, 0x00800000);
	EXPECT_EQ(0, port_writes(TSI_A, NULL));

	write_local(TSI_B, PW_TARGET, ID(TSI_A) << 16);
	write_local(TSI_B, LT_ENABLE, ALL_LOGICAL);
	PLANT(TSI_B, 0, MODEL_FAULT_UNSOLICITED, .unsolicited = 3);
	ASSERT_EQ(1, port_writes(TSI_A, &event));
	EXPECT_EQ(0x00800000, event.words[3]);
}

TEST(only_an_rxs_reports_a_pulled_cable)
{
	struct model_event event;

	bench_with(FAR, "rxs1632", 1, 1250);
	model_enable_port_writes(node(TSI_A), true);
	write_near(ENABLE(1), 0x50000000);
	write_far(ENABLE(2), 0x50000000);
	ASK(MODEL_LINK_DOWN, FSL_A);
	ASK(MODEL_LINK_DOWN, DSP);
	ASSERT_EQ(1, port_writes(TSI_A, &event));
	EXPECT_EQ(0x40000000, event.words[1]);
	EXPECT_EQ(0, read_far(ATTRIBUTES(2)));
	EXPECT_EQ(0x80000000, read_far(RATE(2)));
}

/* How many of a storm a receiver gets that never falls behind. */
static int weather(u32 count)
{
	int taken = 0;

	PLANT(FAR, 2, MODEL_FAULT_PORT_WRITES, .port_writes = count);
	while (bench_step())
		taken += collect(TSI_A, MODEL_LINE_WORK, MODEL_EVENT_PORT_WRITE,
				 NULL);
	return taken;
}

TEST(a_storm_overflows_a_queue_of_32_and_some_come_twice)
{
	BENCH_START();
	model_enable_port_writes(node(TSI_A), true);
	PLANT(FAR, 2, MODEL_FAULT_PORT_WRITES, .port_writes = 100);
	EXPECT_EQ(32, port_writes(TSI_A, NULL));
	EXPECT_EQ(68, COUNTER(TSI_A, lost_port_writes));
	EXPECT_EQ(100000, weather(100000));
	QUIRKS(TSI_A, .repeat_port_write = MODEL_CERTAIN);
	EXPECT_EQ(20, weather(10));
}

static int receive_interrupts(void)
{
	return collect(TSI_B, MODEL_LINE_IRQ, MODEL_EVENT_RECEIVED, NULL);
}

static void set_interrupts(enum model_interrupts how)
{
	PLANT(TSI_B, 0, MODEL_FAULT_INTERRUPTS, .interrupts = how);
}

TEST(receive_interrupts_fall_silent_or_storm)
{
	int count = 0;

	BENCH_OPEN();
	set_interrupts(MODEL_INTERRUPTS_SILENT);
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
	EXPECT_EQ(0, receive_interrupts());

	set_interrupts(MODEL_INTERRUPTS_STORM);
	while (bench.now < NSEC_PER_SEC && bench_step())
		count += receive_interrupts();
	EXPECT_EQ(10000, count);

	set_interrupts(MODEL_INTERRUPTS_NORMAL);
	bench_settle();
	EXPECT_EQ(0, receive_interrupts());
	crosses(TSI_A, TSI_B);
	EXPECT_EQ(1, receive_interrupts());
}

TEST(a_fault_that_cannot_be_is_refused_whole)
{
	static const struct {
		struct model_fault fault;
		const char *why;
	} cases[] = {
		{ { .mask = MODEL_FAULT_LANES_LOST, .lanes_lost = 2 },
		  "far/0 cannot lose 2 lanes; it has 1" },
		{ { .mask = MODEL_FAULT_UNSOLICITED, .unsolicited = 1 },
		  "far is a switch, and takes no responses" },
		{ { .mask = MODEL_FAULT_INTERRUPTS },
		  "far is a cps1848, not an mport" },
		{ { .mask = MODEL_FAULT_CRC_SOURCE, .crc_source = 256 },
		  "the fabric's ids have 8 bits" },
		{ { .mask = MODEL_FAULT_CRC_RATE, .crc_rate = 1000001 },
		  "a count or a rate is at most 1000000" },
		{ { .mask = MODEL_FAULT_RETRIES, .retries = MODEL_CERTAIN + 1 },
		  "a probability is from 0 to 1" },
		{ { .mask = MODEL_FAULT_CRC_PATTERN, .crc_pattern = 4 },
		  "the model has no such fault" },
	};

	BENCH_OPEN();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct model_request request = { .command = MODEL_FAULT,
						 .index = FAR,
						 .fault = cases[i].fault };

		request.fault.mask |= MODEL_FAULT_DROP;
		request.fault.drop = MODEL_CERTAIN;
		EXPECT_EQ(-EINVAL, model_control(bench.model, &request));
		EXPECT_STREQ(cases[i].why, request.why);
	}
	EXPECT_TRUE(crosses(TSI_A, TSI_B));
}

TEST_HARNESS_MAIN
