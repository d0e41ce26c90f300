// SPDX-License-Identifier: MIT
/*
 * Windows follow each driver's rules, and stores are as unsafe as on hardware.
 *
 * riovc-test: unit -
 */
#include "model_memory.h"

static int map_in(u32 index, u64 bus, u64 address, u64 size)
{
	return model_map_inbound(node(index), bus, address, size);
}

static u32 map_out(u32 to, u64 address)
{
	u32 window;

	MUST(model_map_outbound(node(TSI_A), ID(to), address, 0x8000, &window));
	return window;
}

TEST(inbound_rules)
{
	memory_bench(false);
	for (u32 index = TSI_A; index <= FSL_A; index++) {
		const bool tsi721 = index == TSI_A;

		EXPECT_EQ(-EINVAL, map_in(index, BUS, 0, 0x3000));
		EXPECT_EQ(-EINVAL, map_in(index, BUS + 0x1000, 0, 0x2000));
		EXPECT_EQ(-EINVAL, map_in(index, BUS, 0x1000, 0x2000));
		ASSERT_EQ(0, map_in(index, BUS, 0, 0x2000));
		EXPECT_EQ(tsi721 ? -EFAULT : -EINVAL,
			  map_in(index, BUS, 0x1000, 0x1000));
		for (u64 i = 1; i < (tsi721 ? 8 : 4); i++)
			ASSERT_EQ(0, map_in(index, BUS + i * 0x2000, i << 20,
					    0x1000));
		EXPECT_EQ(tsi721 ? -EBUSY : -ENOMEM,
			  map_in(index, BUS, WINDOW, 0x1000));
		model_unmap_inbound(node(index), BUS);
		EXPECT_EQ(tsi721 ? -EINVAL : 0,
			  map_in(index, BUS, WINDOW, 0x800));
	}
}

TEST(an_identity_mapping_exposes_its_neighbours)
{
	memory_bench(false);
	ASSERT_EQ(0, map_in(TSI_B, BUS + 0x3000, BUS + 0x3000, 0x1800));
	EXPECT_TRUE(transfer(MODEL_NWRITE_R, TSI_B, BUS, 0x8000));
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, TSI_B, BUS + 0x8000, 8));

	ASSERT_EQ(0, map_in(TSI_B, BUS + 0x6000, BUS + 0x6000, 100));
	model_unmap_inbound(node(TSI_B), BUS + 0x3000);
	EXPECT_TRUE(transfer(MODEL_NWRITE_R, TSI_B, BUS + 0x3000, 8));
	model_unmap_inbound(node(TSI_B), BUS + 0x6000);
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, TSI_B, BUS + 0x3000, 8));
}

TEST(outbound_rules)
{
	struct bench_image image = bench_image(4, 5000);
	u32 window;

	image.nodes[TSI_B].flags = cpu_to_be16(IMAGE_NODE_NO_BAR);
	memory_start(&image, false);
	EXPECT_EQ(-EBUSY,
		  model_map_outbound(node(TSI_B), 1, 0, 0x8000, &window));
	EXPECT_EQ(-ENODEV,
		  model_map_outbound(node(FSL_A), 1, 0, 0x8000, &window));
	EXPECT_EQ(-EINVAL,
		  model_map_outbound(node(TSI_A), 1, 0, 0x4000, &window));
	EXPECT_EQ(-EINVAL,
		  model_map_outbound(node(TSI_A), 1, 0x4000, 0x8000, &window));
	for (u32 i = 0; i < 8; i++)
		EXPECT_EQ(i, map_out(TSI_B, WINDOW));
	EXPECT_EQ(-EBUSY,
		  model_map_outbound(node(TSI_A), 1, 0, 0x8000, &window));
	model_unmap_outbound(node(TSI_A), ID(TSI_B), WINDOW);
	EXPECT_EQ(0, map_out(FSL_B, WINDOW));
}

TEST(a_load_follows_stores_and_fails_to_ones)
{
	u32 window, word;

	memory_bench(true);
	window = map_out(FSL_B, WINDOW);
	model_store(node(TSI_A), window, 254, "abcd", 4);
	EXPECT_EQ(0, arrived(FSL_B));
	model_fetch(node(TSI_A), window, 254, &word, 4);
	EXPECT_EQ(0, memcmp(&word, "abcd", 4));
	model_unmap_inbound(node(FSL_B), BUS);
	model_fetch(node(TSI_A), window, 254, &word, 4);
	EXPECT_EQ(0xffffffff, word);
}

TEST(a_fault_reaches_stores_and_ends_a_clear_way)
{
	u32 window, epoch;
	void *mport;
	bool clear;
	u64 bus;

	memory_bench(false);
	window = map_out(TSI_B, WINDOW + 0x8000);
	FAULT(MODEL_FAULT_DROP_DOORBELLS, .drop_doorbells = MODEL_CERTAIN);
	model_ring(node(TSI_A), ID(TSI_B), 1);
	EXPECT_EQ(0, COUNTER(TSI_B, rx_doorbells));
	ASSERT_TRUE(model_resolve(node(TSI_A), window, 16, 16, &mport, &bus,
				  &clear));
	EXPECT_TRUE(clear && mport == bench.raised[TSI_B]);
	EXPECT_EQ(BUS + 0x8010, bus);

	epoch = model_epoch(bench.model);
	FAULT(MODEL_FAULT_DROP, .drop = MODEL_CERTAIN / 2);
	EXPECT_NE(epoch, model_epoch(bench.model));
	ASSERT_TRUE(model_resolve(node(TSI_A), window, 16, 16, &mport, &bus,
				  &clear));
	EXPECT_FALSE(clear);
	model_store(node(TSI_A), window, 0, ram[TSI_A], 0x8000);
	EXPECT_GT(arrived(TSI_B), 0);
	EXPECT_LT(arrived(TSI_B), 0x8000);
}

TEST(a_reboot_closes_windows)
{
	memory_bench(false);
	model_start(node(TSI_B), bench.raised[TSI_B]);
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, TSI_B, WINDOW, 8));
}

#define ENGINES 4
#define ROUNDS 200

/* Each engine sends one thing. Returns those that have arrived so far. */
static u32 landed(u32 round)
{
	return (ram[TSI_B][0] == round) | !!ram[TSI_B][0x8000 + round] << 1 |
	       (COUNTER(TSI_B, rx_doorbells) == round) << 2 |
	       (COUNTER(TSI_B, rx_messages) == round) << 3;
}

TEST(engines_overtake_one_another_but_keep_their_own_order)
{
	u32 passed[ENGINES] = {}, window;

	memory_bench(false);
	window = map_out(TSI_B, WINDOW);
	QUIRKS(TSI_A, .linger = MODEL_CERTAIN / 2);
	for (u8 round = 1; round <= ROUNDS; round++) {
		u32 early;

		model_store(node(TSI_A), window, 0, "\xff", 1);
		model_store(node(TSI_A), window, 0, &round, 1);
		ASSERT_EQ(0, submit(0, MODEL_NWRITE, TSI_B,
				    WINDOW + 0x8000 + round, 1));
		model_ring(node(TSI_A), ID(TSI_B), round);
		send_mark(TSI_A, TSI_B, round);
		early = landed(round);
		for (u32 i = 0; i < ENGINES; i++)
			passed[i] |= early >> i & 1 ? ~early : 0;
		bench_settle();
		ASSERT_EQ(15, landed(round));
		ASSERT_EQ(1, successes());
		ASSERT_EQ(round, receive_mark(TSI_B));
	}
	for (u32 i = 0; i < ENGINES; i++)
		EXPECT_EQ(15, (passed[i] | 1 << i) & 15);
}

TEST_HARNESS_MAIN
