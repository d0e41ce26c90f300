// SPDX-License-Identifier: MIT
/*
 * Multicast through switches, on the usual bench. Offsets and values are
 * literal, so that a mistake in common/regs.h cannot hide on both sides.
 *
 * riovc-test: unit -
 */
#include "model_plan.h"

#define GROUP 0x80
#define AT_NEAR 0 /* hops */
#define AT_FAR 1
#define LENGTH 3000UL

static u32 command(u8 hops, u32 offset, u32 value)
{
	write_remote(ID(DSP), hops, offset, value);
	return read_remote(ID(DSP), hops, offset) & 1;
}

static u32 associate(u8 hops, u16 id, u16 mask, u32 operation)
{
	write_remote(ID(DSP), hops, 0x84, id << 16 | mask);
	return command(hops, 0x88, operation);
}

/* Every port is in each mask, and tsi_b, fsl_b and dsp accept the id. */
static void join_all(bool timed)
{
	memory_bench(timed);
	MUST(model_map_inbound(node(TSI_B), BUS, DSP_RAM, RAM_SIZE));
	MUST(model_map_inbound(node(FSL_B), BUS, DSP_RAM, RAM_SIZE));
	write_local(TSI_B, 0x10380, 0x00200000);
	write_local(FSL_B, 0x10100, 0x80000000 | GROUP << 16);
	MUST(!write_word(ID(DSP), 0x02d00084, GROUP << 16));
	command(AT_NEAR, 0x80, 0x00070050);
	command(AT_FAR, 0x80, 0x00270050);
	associate(AT_NEAR, GROUP, 7, 0x60);
	associate(AT_FAR, GROUP, 39, 0x60);
}

TEST(switches_say_what_they_have)
{
	BENCH_START();
	EXPECT_EQ(0, read_remote(ID(DSP), AT_NEAR, 0x30));
	EXPECT_EQ(0x00000008, read_remote(ID(DSP), AT_NEAR, 0x38));
	EXPECT_EQ(0x000f0028, read_remote(ID(DSP), AT_FAR, 0x38));
	EXPECT_EQ(0, read_local(TSI_A, 0x38));

	plan_bench("{version: 1, nodes: [{name: a, part: tsi721, id: 1},\n"
		   "{name: sw, part: rxs2448}], links: [{ends: [a/0, sw/0]}]}",
		   false, false);
	EXPECT_EQ(0, read_remote(ID(DSP), 0, 0x38));
	command(0, 0x80, 0x00000110);
	EXPECT_EQ(0, command(0, 0x80, 0x00000100));
}

TEST(masks_are_set_and_queried)
{
	BENCH_START();
	EXPECT_EQ(0, command(AT_NEAR, 0x80, 0x00010300));
	command(AT_NEAR, 0x80, 0x00010310);
	EXPECT_EQ(1, command(AT_NEAR, 0x80, 0x00010300));
	EXPECT_EQ(0, command(AT_NEAR, 0x80, 0x00000300));
	command(AT_NEAR, 0x80, 0x00010050);
	command(AT_NEAR, 0x80, 0x00010320);
	EXPECT_EQ(0, command(AT_NEAR, 0x80, 0x00010300));
	EXPECT_EQ(1, command(AT_NEAR, 0x80, 0x00010f00));
	EXPECT_EQ(0, command(AT_NEAR, 0x80, 0x0001ff00));
	command(AT_NEAR, 0x80, 0x00010040);
	EXPECT_EQ(0, command(AT_NEAR, 0x80, 0x00010f00));
	command(AT_NEAR, 0x80, 0x00080310);
	EXPECT_EQ(0, command(AT_NEAR, 0x80, 0x00080300));
}

TEST(the_last_association_wins)
{
	u8 hops;

	BENCH_START();
	for (hops = AT_NEAR; hops <= AT_FAR; hops++) {
		associate(hops, GROUP, 1, 0x60);
		associate(hops, GROUP, 2, 0x60);
		associate(hops, GROUP, 1, 0x40);
		EXPECT_EQ(0, associate(hops, GROUP, 1, 0));
		EXPECT_EQ(1, associate(hops, GROUP, 2, 0));
		EXPECT_EQ(0, associate(hops, GROUP, 2, 0x80));

		/* A Tsi578 has one id for each mask. */
		associate(hops, GROUP + 1, 2, 0x60);
		EXPECT_EQ(hops == AT_FAR, associate(hops, GROUP, 2, 0));
		associate(hops, GROUP + 1, 2, 0x40);
		EXPECT_EQ(0, associate(hops, GROUP + 1, 2, 0));
	}
}

TEST(dma_and_stores_reach_each_member_once)
{
	u32 window, member;

	for (int timed = 0; timed < 2; timed++) {
		join_all(timed);
		ASSERT_TRUE(dma(MODEL_NWRITE, GROUP, DSP_RAM, LENGTH));
		ASSERT_EQ(0, model_map_outbound(node(TSI_A), GROUP, DSP_RAM,
						0x8000, &window));
		model_store(node(TSI_A), window, LENGTH, ram[TSI_A] + LENGTH,
			    LENGTH);
		bench_settle();
		for (member = TSI_B; member <= FSL_B; member++) {
			EXPECT_EQ(2 * LENGTH, COUNTER(member, written_bytes));
			EXPECT_EQ(0,
				  memcmp(ram[member], ram[TSI_A], 2 * LENGTH));
		}
		EXPECT_EQ(2 * LENGTH + 4, COUNTER(DSP, written_bytes));
		EXPECT_EQ(0, sent_by(NEAR, 0).packets);
		EXPECT_EQ(0, sent_by(FAR, TRUNK).packets);
		EXPECT_EQ(0, violation());
	}
}

TEST(a_linux_member_must_accept_the_id)
{
	join_all(false);
	write_local(TSI_B, 0x10380, 0);
	write_local(FSL_B, 0x10100, 0);
	dma(MODEL_NWRITE, GROUP, DSP_RAM, 8);
	EXPECT_EQ(0, arrived(TSI_B) + arrived(FSL_B));
	EXPECT_EQ(1, COUNTER(TSI_B, refused));
	write_local(FSL_B, 0x10120, 1);
	dma(MODEL_NWRITE, GROUP, DSP_RAM, 8);
	EXPECT_EQ(8, COUNTER(FSL_B, written_bytes));
}

TEST(an_empty_mask_drops_whatever_the_route)
{
	join_all(false);
	write_remote(ID(DSP), AT_FAR, 0x78, 0);
	command(AT_FAR, 0x80, 0x00270040);
	EXPECT_TRUE(dma(MODEL_NWRITE, GROUP, DSP_RAM, 8));
	EXPECT_EQ(0, sent_by(FAR, 0).packets);
	EXPECT_EQ(0, read_remote(ID(DSP), AT_FAR, 0x1008));
	associate(AT_FAR, GROUP, 39, 0x40);
	dma(MODEL_NWRITE, GROUP, DSP_RAM, 8);
	EXPECT_EQ(8, COUNTER(TSI_B, written_bytes));
}

TEST(a_member_that_is_gone_costs_the_others_nothing)
{
	join_all(true);
	ASK(MODEL_PULL, TSI_B);
	EXPECT_TRUE(dma(MODEL_NWRITE, GROUP, DSP_RAM, LENGTH));
	EXPECT_EQ(LENGTH, COUNTER(FSL_B, written_bytes));
}

TEST(a_request_with_a_response_is_a_violation)
{
	join_all(false);
	EXPECT_FALSE(dma(MODEL_NWRITE_R, GROUP, DSP_RAM, 8));
	EXPECT_EQ(MODEL_MULTICAST_RESPONSE, violation());
	EXPECT_FALSE(dma(MODEL_NWRITE_LAST_R, GROUP, DSP_RAM, 8));
	EXPECT_FALSE(dma(MODEL_NREAD, GROUP, DSP_RAM, 8));
	model_ring(node(TSI_A), GROUP, 1);
	MUST(send_marked(TSI_A, GROUP, 1, 8));
	EXPECT_EQ(0x0578000d, read_remote(GROUP, 0, 0));
	EXPECT_EQ(NO_ANSWER, read_remote(GROUP, 1, 0));
	EXPECT_EQ(6, model_violations(bench.model));
	EXPECT_EQ(0, arrived(TSI_B));
}

TEST_HARNESS_MAIN
