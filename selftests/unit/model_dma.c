// SPDX-License-Identifier: MIT
/*
 * DMA is a train of packets, and fails as a Tsi721's does.
 *
 * riovc-test: unit -
 */
#include "model_memory.h"

#define NOWHERE 0x40

/* clang-format off */
FIXTURE(dma) { int unused; };
FIXTURE_VARIANT(dma) { bool timed; };
FIXTURE_VARIANT_ADD(dma, untimed) { false };
FIXTURE_VARIANT_ADD(dma, timed) { true };
/* clang-format on */

FIXTURE_SETUP(dma)
{
	memory_bench(variant->timed);
}

FIXTURE_TEARDOWN(dma)
{
}

TEST_F(dma, packets_are_cut_by_the_fabrics_address)
{
	const struct model_extent extents[] = { { BUS, 7 },
						{ BUS + 7, 0 },
						{ BUS + 7, 505 } };
	const struct model_transfer write = { extents,	      3,
					      MODEL_NWRITE_R, WINDOW + 255,
					      ID(FSL_B),      &bench };
	struct model_event event = {};
	u32 number;

	ASSERT_EQ(0, model_dma_submit(node(TSI_A), 6, &write, &number));
	bench_settle();
	EXPECT_EQ(1, number);
	ASSERT_EQ(1,
		  collect(TSI_A, MODEL_LINE_TASKLET, MODEL_EVENT_DMA, &event));
	EXPECT_EQ(&bench, event.argument);
	EXPECT_EQ(0, memcmp(ram[FSL_B] + 255, ram[TSI_A], 512));
	EXPECT_EQ(512, arrived(FSL_B));
	EXPECT_EQ(3, ASK(MODEL_SHOW_PORT, TSI_A).port.counters.packets);
	EXPECT_EQ(-ENODEV, model_dma_submit(node(FSL_A), 0, &write, &number));
	EXPECT_EQ(-EINVAL, model_dma_submit(node(TSI_A), 7, &write, &number));
}

TEST_F(dma, a_gap_in_local_memory_ends_a_packet)
{
	const struct model_extent extents[] = { { BUS, 7 }, { BUS + 16, 505 } };
	struct model_transfer request = { extents, 2,	      MODEL_NWRITE_R,
					  WINDOW,  ID(FSL_B), NULL };
	u32 number;

	ASSERT_EQ(0, model_dma_submit(node(TSI_A), 0, &request, &number));
	bench_settle();
	EXPECT_EQ(3, ASK(MODEL_SHOW_PORT, TSI_A).port.counters.packets);

	memset(ram[TSI_A], 0, RAM_SIZE);
	request.kind = MODEL_NREAD;
	ASSERT_EQ(0, model_dma_submit(node(TSI_A), 0, &request, &number));
	bench_settle();
	EXPECT_EQ(6, ASK(MODEL_SHOW_PORT, TSI_A).port.counters.packets);
	EXPECT_EQ(512, arrived(TSI_A));
	EXPECT_EQ(0, memcmp(ram[TSI_A] + 16, ram[FSL_B] + 7, 505));
}

TEST_F(dma, a_read_brings_back_what_was_written)
{
	ASSERT_TRUE(transfer(MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE));
	memset(ram[TSI_A], 0, RAM_SIZE);
	ASSERT_TRUE(transfer(MODEL_NREAD, TSI_B, WINDOW + 3, RAM_SIZE - 3));
	EXPECT_EQ(RAM_SIZE - 3, arrived(TSI_A));
	EXPECT_EQ(0, memcmp(ram[TSI_A], ram[TSI_B] + 3, RAM_SIZE - 3));
}

TEST_F(dma, a_transfer_can_lose_its_middle_in_silence)
{
	FAULT(MODEL_FAULT_DROP | MODEL_FAULT_SEED, .drop = MODEL_PERCENT,
	      .seed = 1);
	EXPECT_TRUE(transfer(MODEL_NWRITE_LAST_R, TSI_B, WINDOW, RAM_SIZE));
	EXPECT_LT(arrived(TSI_B), RAM_SIZE);
	EXPECT_EQ(RAM_SIZE - arrived(TSI_B),
		  256 * ASK(MODEL_SHOW_PORT, TSI_A).port.counters.dropped);

	EXPECT_FALSE(transfer(MODEL_NWRITE_R, FSL_B, WINDOW, RAM_SIZE));
	EXPECT_GT(arrived(FSL_B), 0);
	EXPECT_LT(arrived(FSL_B), RAM_SIZE / 2);
	EXPECT_EQ(2, model_dma_completed(node(TSI_A), 0));
}

TEST_F(dma, a_failure_holds_up_its_channel_until_the_time_out)
{
	EXPECT_TRUE(transfer(MODEL_NWRITE, NOWHERE, WINDOW, 4096));
	ASSERT_EQ(0, submit(0, MODEL_NREAD, NOWHERE, WINDOW, 8));
	ASSERT_EQ(0, submit(0, MODEL_NWRITE_R, TSI_B, WINDOW, 8));
	ASSERT_EQ(0, submit(1, MODEL_NWRITE_R, FSL_B, WINDOW, 8));
	while (bench.deadline < 900000)
		bench_step();
	EXPECT_EQ(1, successes());
	EXPECT_EQ(0, arrived(TSI_B));
	bench_settle();
	EXPECT_EQ(1, successes());
	EXPECT_EQ(8, arrived(TSI_B));
	EXPECT_EQ(1, bench.now / 1000000);
}

TEST_F(dma, the_time_out_follows_its_register)
{
	write_local(TSI_A, 0x124, 1000000);
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, NOWHERE, WINDOW, 8));
	EXPECT_EQ(188, bench.now / 1000000);
}

TEST_F(dma, running_off_a_window_draws_an_error)
{
	EXPECT_FALSE(transfer(MODEL_NWRITE_LAST_R, TSI_B,
			      WINDOW + RAM_SIZE - 512, 1024));
	EXPECT_EQ(512, arrived(TSI_B));
	EXPECT_EQ(2, COUNTER(TSI_B, refused));
	EXPECT_EQ(0, violation());
}

TEST_F(dma, a_channel_holds_sixteen)
{
	for (int i = 0; i < 16; i++)
		ASSERT_EQ(0, submit(2, MODEL_NWRITE, TSI_B, WINDOW, 8));
	EXPECT_EQ(-EBUSY, submit(2, MODEL_NWRITE, TSI_B, WINDOW, 8));
	bench_settle();
	EXPECT_EQ(16, successes());
	EXPECT_EQ(0, submit(2, MODEL_NWRITE, TSI_B, WINDOW, 8));
}

static bool always_gone(void *mport, u64 bus)
{
	return true;
}

TEST_F(dma, missing_memory_is_a_violation_unless_its_process_died)
{
	ASSERT_EQ(0, model_map_inbound(node(TSI_B), 0x1000, 0x2000, 0x1000));
	bench_ops.bus_gone = always_gone;
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, TSI_B, 0x2000, 8));
	EXPECT_EQ(0, violation());
	bench_ops.bus_gone = NULL;
	EXPECT_FALSE(transfer(MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE + 1));
	EXPECT_EQ(MODEL_FREED_MEMORY, violation());
}

TEST_F(dma, memory_is_read_as_packets_leave)
{
	ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE));
	memset(ram[TSI_A], 0, RAM_SIZE);
	bench_settle();
	EXPECT_EQ(1, ram[TSI_B][0]);
	EXPECT_EQ(0, ram[TSI_B][RAM_SIZE - 1]);
}

TEST_F(dma, removal_stops_a_transfer)
{
	ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE));
	ASK(MODEL_REMOVE, TSI_A);
	EXPECT_EQ(1, model_dma_completed(node(TSI_A), 0));
	bench_settle();
	EXPECT_LT(arrived(TSI_B), RAM_SIZE);
	EXPECT_EQ(0, successes());
}

TEST_F(dma, messages_and_doorbells_overtake_a_long_transfer)
{
	ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE));
	send_mark(TSI_A, TSI_B, 1);
	model_ring(node(TSI_A), ID(TSI_B), 1);
	while (!COUNTER(TSI_B, rx_messages) || !COUNTER(TSI_B, rx_doorbells))
		ASSERT_TRUE(bench_step());
	EXPECT_LE(arrived(TSI_B), variant->timed ? 4096 : RAM_SIZE / 4);
}

/* 4096 packets of 272 bytes and a symbol, at 2 bytes a nanosecond less 0.08%. */
TEST(a_write_costs_what_its_packets_do)
{
	memory_bench(true);
	ASSERT_TRUE(transfer(MODEL_NWRITE_LAST_R, TSI_B, WINDOW, RAM_SIZE));
	EXPECT_GE(bench.now, 4096 * 140);
	EXPECT_LE(bench.now, 4096 * 140 + 1000);

	/* A response with data is 268 bytes. */
	memory_bench(true);
	ASSERT_TRUE(transfer(MODEL_NREAD, TSI_B, WINDOW, RAM_SIZE));
	EXPECT_GE(bench.now, 4096 * 138);
	EXPECT_LE(bench.now, 4096 * 138 + 1000);
}

TEST(an_unacknowledged_write_is_done_before_it_arrives)
{
	memory_bench(true);
	ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B, WINDOW, 256));
	while (!successes())
		ASSERT_TRUE(bench_step());
	EXPECT_EQ(0, arrived(TSI_B));
	ASK(MODEL_RESET, TSI_B);
	bench_settle();
	EXPECT_EQ(0, arrived(TSI_B));
}

TEST(a_staged_removal_leaves_the_engine_running)
{
	bench_ops.staged_removal = true;
	memory_bench(true);
	ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE / 2));
	ASK(MODEL_REMOVE, TSI_A);
	bench_settle();
	EXPECT_EQ(RAM_SIZE / 2, arrived(TSI_B));
	EXPECT_EQ(0, successes());

	ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B, WINDOW, RAM_SIZE));
	model_finish_removal(node(TSI_A));
	bench_settle();
	EXPECT_EQ(RAM_SIZE / 2, arrived(TSI_B));
}

TEST_HARNESS_MAIN
