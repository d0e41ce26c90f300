// SPDX-License-Identifier: MIT
/*
 * The c6472 and the fpga, driven as a peer on the fabric would.
 *
 * riovc-test: unit -
 */
#include "model_memory.h"

#define DSP_RAM 0x10800000
#define PERIPHERAL 0x02d00000
#define LSU2 0x420
#define FPGA DSP /* it takes that place on the bench */
#define FPGA_RAM 0x100000

static u32 registers;

static void device_bench(const char *part, u64 address, bool timed)
{
	struct bench_image image = bench_image(4, 5000);

	image.nodes[DSP].part = cpu_to_be16(part_find(part));
	memory_start(&image, timed);
	MUST(model_map_outbound(node(TSI_A), ID(DSP), address, 0x8000,
				&registers));
}

static void put(u32 offset, u32 value)
{
	const __be32 word = cpu_to_be32(value);

	model_store(node(TSI_A), registers, offset, &word, sizeof(word));
}

static u32 get(u32 offset)
{
	__be32 word;

	model_fetch(node(TSI_A), registers, offset, &word, sizeof(word));
	return be32_to_cpu(word);
}

/* Returns the completion code. */
static u32 lsu(u32 to, u32 address, u32 local, u32 count, u32 command)
{
	put(LSU2 + 4, address);
	put(LSU2 + 8, local);
	put(LSU2 + 12, count);
	put(LSU2 + 16, ID(to) << 8 | 1);
	put(LSU2 + 20, command);
	bench_settle();
	return get(LSU2 + 24) >> 1;
}

TEST(a_dsp_decodes_doorbells)
{
	device_bench("c6472", PERIPHERAL, false);
	EXPECT_EQ(0x00920030, get(0x1000));
	model_ring(node(TSI_A), ID(DSP), 0x0027);
	model_ring(node(TSI_A), ID(DSP), 0x004f);
	model_ring(node(TSI_A), ID(DSP), 0x0010);
	model_ring(node(TSI_A), ID(DSP), 0x0080);
	EXPECT_EQ(0, get(0x200));
	EXPECT_EQ(0x0080, get(0x210));
	EXPECT_EQ(0x8000, get(0x220));
	EXPECT_EQ(2, COUNTER(DSP, refused));
	EXPECT_EQ(0, ASK(MODEL_SHOW_NODE, DSP).node.starts);
	put(0x218, 0x0080);
	EXPECT_EQ(0, get(0x210));
}

TEST(a_dsp_starts_on_what_has_arrived)
{
	struct model_request beyond = { .command = MODEL_READ_MEMORY,
					.index = DSP,
					.memory = { DSP_RAM + 608 * 1024 - 1,
						    2 } };

	device_bench("c6472", PERIPHERAL, true);
	model_ring(node(TSI_A), ID(DSP), 0);
	ASSERT_TRUE(transfer(MODEL_NWRITE_R, DSP, DSP_RAM, 608 * 1024));
	EXPECT_EQ(1, ASK(MODEL_SHOW_NODE, DSP).node.starts);
	/* As zlib gives for 608 KiB of zeroes. */
	EXPECT_EQ(0x2a56a08a, ASK(MODEL_SHOW_NODE, DSP).node.checksum);
	EXPECT_EQ(2, ASK(MODEL_READ_MEMORY, DSP, .memory = { DSP_RAM + 1, 1 })
			     .memory.data[0]);
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, DSP, DSP_RAM + 608 * 1024, 8));
	EXPECT_EQ(-EINVAL, model_control(bench.model, &beyond));
}

TEST(an_lsu_moves_data_and_gives_each_code)
{
	device_bench("c6472", PERIPHERAL, false);
	ASSERT_EQ(0, model_map_inbound(node(TSI_A), BUS, WINDOW, RAM_SIZE));
	EXPECT_EQ(0, lsu(TSI_A, WINDOW, DSP_RAM, 0, 0x24));
	EXPECT_EQ(0, lsu(FSL_B, WINDOW, DSP_RAM, 0, 0x55));
	EXPECT_EQ(4096, arrived(FSL_B));
	EXPECT_EQ(0, memcmp(ram[FSL_B], ram[TSI_A], 4096));

	EXPECT_EQ(1, lsu(0x40, WINDOW, DSP_RAM, 8, 0x55));
	EXPECT_EQ(3, lsu(FSL_B, 0, DSP_RAM, 8, 0x55));
	EXPECT_EQ(3, lsu(DSP, 0, 0, 0, 0x001000a0));
	EXPECT_EQ(4, lsu(FSL_B, WINDOW, DSP_RAM, 4, 0x60));
	EXPECT_EQ(5, lsu(FSL_B, WINDOW, 0, 8, 0x54));
	for (int i = 0; i < 512; i++)
		ASSERT_EQ(0, lsu(FSL_B, 0, 0, 0, 0xa0));
	EXPECT_EQ(6, lsu(FSL_B, 0, 0, 0, 0xa0));
	put(LSU2 + 16, 1U << 30); /* its second port has no link */
	put(LSU2 + 20, 0xa0);
	EXPECT_EQ(7 << 1, get(LSU2 + 24));
	EXPECT_EQ(0xfb00, get(0x260));
}

TEST(an_fpga_answers_no_read_and_holds_32_responses)
{
	for (int timed = 0; timed < 2; timed++) {
		device_bench("fpga", 0, timed);
		EXPECT_FALSE(transfer(MODEL_NREAD, FPGA, FPGA_RAM, 8));
		EXPECT_TRUE(transfer(MODEL_NWRITE_LAST_R, FPGA, FPGA_RAM,
				     RAM_SIZE));
		EXPECT_TRUE(transfer(MODEL_NWRITE_R, FPGA, FPGA_RAM, 32 * 256));
		EXPECT_EQ(0, COUNTER(FPGA, stalls));
		EXPECT_FALSE(
			transfer(MODEL_NWRITE_R, FPGA, FPGA_RAM, 33 * 256));
		EXPECT_EQ(1, COUNTER(FPGA, stalls));
		EXPECT_TRUE(transfer(MODEL_NWRITE_R, FPGA, FPGA_RAM, 32 * 256));
	}
}

TEST(an_fpga_streams_up_to_its_limit)
{
	static const u32 setup[] = { ID(FSL_B), 7, 0, WINDOW, 1000, 4, 3 };
	const __be32 *ring = (const void *)ram[FSL_B];
	struct model_event event = {};

	for (int timed = 0; timed < 2; timed++) {
		device_bench("fpga", 0, timed);
		for (u32 i = 0; i < ARRAY_SIZE(setup); i++)
			put(4 * i, setup[i]);
		while (!COUNTER(FSL_B, rx_doorbells))
			ASSERT_TRUE(bench_step());
		EXPECT_EQ(249, be32_to_cpu(ring[249]));
		bench_settle();
		EXPECT_EQ(3, collect(FSL_B, MODEL_LINE_IRQ,
				     MODEL_EVENT_DOORBELL, &event));
		EXPECT_EQ(7, event.info);

		put(0x18, 5);
		bench_settle();
		for (u32 i = 0; i < 1000; i++)
			ASSERT_EQ(i < 250 ? 1000 + i : i, be32_to_cpu(ring[i]));
	}
}

TEST_HARNESS_MAIN
