// SPDX-License-Identifier: MIT
/*
 * What a scan meets: boards that come and go, devices that stay silent, and
 * every kind of switch.
 *
 * riovc-test: unit -
 */
#include "model_plan.h"

#define PORT(n, offset) (0x100 + 0x20 * (n) + (offset))
#define OUTPUT_STOPPED 0x00010000

static int refusal(u32 command, u32 index, struct model_straps straps)
{
	struct model_request request = { command, index, .straps = straps };

	return model_control(bench.model, &request);
}

/* Of a port of near or far, whose partner is new. */
static void zero_ackids(u8 hops, u32 port)
{
	write_remote(ID(DSP), hops, PORT(port, 0x48), 0x80000000);
}

TEST(maintenance_is_counted)
{
	BENCH_START();
	read_local(TSI_A, 0);
	read_remote(ID(DSP), 1, 0);
	write_remote(ID(DSP), 1, 0x6c, 1);
	read_remote(0x40, 0xff, 0);
	EXPECT_EQ(3, ASK(MODEL_SHOW_FABRIC, 0).fabric.maintenance);
	EXPECT_EQ(3, COUNTER(TSI_A, tx_maintenance));
	EXPECT_EQ(2, COUNTER(FAR, rx_maintenance));
	EXPECT_EQ(0, COUNTER(NEAR, rx_maintenance));
}

TEST(a_switch_returns_as_at_power_on)
{
	u32 ackids;

	BENCH_START();
	write_remote(ID(DSP), 1, 0x68, 1);
	write_remote(ID(DSP), 1, 0x78, 2);
	write_remote(ID(DSP), 1, 0x80, 0x00000210);
	ackids = read_remote(ID(DSP), 0, PORT(TRUNK, 0x48));
	ASSERT_NE(0, ackids);

	ASK(MODEL_PULL, FAR);
	ASK(MODEL_LINK_UP, TSI_B);
	EXPECT_EQ(1, read_local(TSI_B, PORT(0, 0x58)) & 3);
	EXPECT_EQ(1, read_remote(ID(DSP), 0, PORT(TRUNK, 0x58)) & 3);
	ASK(MODEL_INSERT, FAR);
	EXPECT_EQ(2, read_remote(ID(DSP), 0, PORT(TRUNK, 0x58)) & 3);
	EXPECT_EQ(ackids, read_remote(ID(DSP), 0, PORT(TRUNK, 0x48)));

	zero_ackids(0, TRUNK);
	EXPECT_EQ(0xffff, read_remote(ID(DSP), 1, 0x68));
	EXPECT_EQ(0, read_remote(ID(DSP), 1, 0x6c));
	EXPECT_EQ(0xff, read_remote(ID(DSP), 1, 0x78));
	EXPECT_EQ(0, read_remote(ID(DSP), 1, 0x13c));
	EXPECT_EQ(0, read_remote(ID(DSP), 1, 0x1028));
	EXPECT_EQ(0, read_remote(ID(DSP), 1, PORT(0, 0x5c)) & 0x00600000);
	write_remote(ID(DSP), 1, 0x70, 0x80000001);
	EXPECT_EQ(0xffffffff, read_remote(ID(DSP), 1, 0x74));
	write_remote(ID(DSP), 1, 0x80, 0x00000200);
	EXPECT_EQ(0x00000200, read_remote(ID(DSP), 1, 0x80));
}

TEST(the_first_packet_trips_on_the_old_ackids)
{
	BENCH_START();
	ASK(MODEL_PULL, DSP);
	ASK(MODEL_INSERT, DSP);
	EXPECT_FALSE(read_remote(ID(DSP), 1, PORT(2, 0x58)) & OUTPUT_STOPPED);
	EXPECT_EQ(NO_ANSWER, read_remote(ID(DSP), 0xff, 0));
	EXPECT_TRUE(read_remote(ID(DSP), 1, PORT(2, 0x58)) & OUTPUT_STOPPED);
	zero_ackids(1, 2);
	EXPECT_EQ(0x00ffffff, read_remote(ID(DSP), 0xff, 0x60));
}

TEST(a_dsp_returns_with_its_strap_id_and_nothing_else)
{
	memory_bench(false);
	ASSERT_TRUE(write_word(ID(DSP), DSP_RAM, 7));
	ASSERT_TRUE(write_word(ID(DSP), 0x02d00094, 0x00015040));
	ASK(MODEL_PULL, DSP);
	ASK(MODEL_INSERT, DSP, .straps = { true, ID(DSP) });
	zero_ackids(1, 2);
	EXPECT_EQ(0x00050005, read_remote(ID(DSP), 0xff, 0x60));
	EXPECT_EQ(NO_ANSWER, read_word(ID(DSP), DSP_RAM));
	write_remote(ID(DSP), 0xff, PORT(0, 0x5c), 0x00600000);
	EXPECT_EQ(0, read_word(ID(DSP), DSP_RAM));
	EXPECT_EQ(0x00050005, read_word(ID(DSP), 0x02d00080));
	EXPECT_EQ(0x0003ffff, read_word(ID(DSP), 0x02d00094));
}

TEST(ram_is_whole_across_its_pages)
{
	memory_bench(false);
	ASSERT_TRUE(write_word(ID(DSP), DSP_RAM + 4092, 0x01020304));
	ASSERT_TRUE(write_word(ID(DSP), DSP_RAM + 4096, 0x05060708));
	EXPECT_EQ(0, memcmp("\3\4\5\6",
			    ASK(MODEL_READ_MEMORY, DSP,
				.memory = { DSP_RAM + 4094, 4 })
				    .memory.data,
			    4));
	EXPECT_EQ(0, read_word(ID(DSP), DSP_RAM + 8192));
}

TEST(pulling_and_inserting_take_turns)
{
	const struct model_straps none = {}, bad = { true, 0xff };

	BENCH_START();
	EXPECT_EQ(-EALREADY, refusal(MODEL_INSERT, DSP, none));
	ASK(MODEL_PULL, DSP);
	ASK(MODEL_PULL, FAR);
	EXPECT_EQ(-EALREADY, refusal(MODEL_PULL, DSP, none));
	EXPECT_EQ(-EINVAL, refusal(MODEL_INSERT, DSP, bad));
	EXPECT_EQ(-EINVAL,
		  refusal(MODEL_INSERT, FAR, (struct model_straps){ true, 9 }));
	ASK(MODEL_INSERT, DSP);
	EXPECT_FALSE(ASK(MODEL_SHOW_PORT, DSP).port.up);
}

static void set_answers(u32 index, enum model_answers answers)
{
	ASK(MODEL_FAULT, index,
	    .fault = { MODEL_FAULT_ANSWERS, .answers = answers });
}

TEST(a_device_answers_nothing_or_only_its_own_id)
{
	memory_bench(false);
	write_remote(ID(TSI_B), 0, 0x78, TRUNK);
	write_remote(ID(TSI_B), 1, 0x78, 0);
	set_answers(TSI_B, MODEL_ANSWERS_NONE);
	EXPECT_EQ(NO_ANSWER, read_remote(ID(TSI_B), 0xff, 0));
	EXPECT_FALSE(transfer(MODEL_NWRITE_R, TSI_B, WINDOW, 8));
	EXPECT_EQ(2, read_remote(ID(TSI_B), 1, PORT(0, 0x58)) & 0x10003);

	set_answers(TSI_B, MODEL_ANSWERS_OWN_ID);
	EXPECT_EQ(NO_ANSWER, read_remote(0x40, 0xff, 0));
	EXPECT_EQ(0x80ab0038, read_remote(ID(TSI_B), 0xff, 0));
	set_answers(TSI_B, MODEL_ANSWERS_ANY);
	EXPECT_EQ(0x80ab0038, read_remote(0x40, 0xff, 0));
}

static void check_switch(struct __test_metadata *_metadata,
			 const struct part *part)
{
	const bool tundra = !strncmp(part->name, "tsi", 3);
	const u32 control = strncmp(part->name, "rxs", 3) ? 0x17c : 0x19c;
	char text[512];
	u32 errors;

	snprintf(
		text, sizeof(text),
		"{version: 1, id-bits: 16, nodes: [{name: a, part: tsi721, id: 1, role: host},\n"
		"{name: b, part: c6678, id: 2}, {name: sw, part: %s}],\n"
		"links: [{ends: [a/0, sw/0]}, {ends: [b/0, sw/1]}]}",
		part->name);
	plan_bench(text, false, false);
	errors = read_remote(2, 0, 0x100) >> 16;
	EXPECT_EQ(tundra ? 0x100 : 0x300, read_remote(2, 0, 0x10) & 0x300);
	EXPECT_EQ(0xffff, read_remote(2, 0, 0x34));
	EXPECT_EQ(3, read_remote(2, 0, 0x6c));
	EXPECT_EQ(0x00010000, read_remote(2, 0, errors + 0x28));

	write_remote(2, 0, 0x70, 0x80001234);
	write_remote(2, 0, 0x74, 0x04030201);
	write_remote(2, 0, 0x70, 0x1234);
	EXPECT_EQ(1, read_remote(2, 0, 0x74));
	write_remote(2, 0, 0x70, 0x1237);
	EXPECT_EQ(tundra ? 0xff : 4, read_remote(2, 0, 0x74));
	write_remote(2, 0, 0x78, 1);
	EXPECT_EQ(0x009e0030, read_remote(0x40, 1, 0));

	write_remote(2, 0, 0x68, 5);
	write_remote(2, 0, 0x68, 6);
	EXPECT_EQ(5, read_remote(2, 0, 0x68));

	EXPECT_EQ(0, read_word(2, DSP_RAM));
	write_remote(2, 0, control, 0);
	EXPECT_EQ(NO_ANSWER, read_word(2, DSP_RAM));
	EXPECT_EQ(0x009e0030, read_remote(2, 1, 0));
	write_remote(2, 0, control, 0x00600002);
	EXPECT_EQ(NO_ANSWER, read_remote(2, 1, 0));
}

TEST(every_switch_has_the_standard_registers)
{
	u32 i;

	for (i = 0; part_get(i); i++)
		if (part_get(i)->kind == PART_SWITCH)
			check_switch(_metadata, part_get(i));
}

TEST_HARNESS_MAIN
