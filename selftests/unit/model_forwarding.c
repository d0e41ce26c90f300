// SPDX-License-Identifier: MIT
/*
 * What a DSP does with each id. Addresses and values are literal, so that a
 * mistake in common/dsp.h cannot hide on both sides.
 *
 *   host -- sw -- 0 dut 1 -- 0 next
 *           |
 *         sender
 *
 * The switch sends every unplanned id to dut. A Tsi721 has only 8-bit ids, so
 * the packets come from an LSU of sender.
 *
 * riovc-test: unit -
 */
#include "model_plan.h"

enum {
	SENDER = 1,
	DUT,
	NEXT,
	SWITCH
};
#define SENDER_ID 0x02
#define DUT_ID 0x10
#define NEXT_ID 0x11

enum {
	DROPPED,
	LOCAL,
	FORWARDED,
	BOTH
};

#define NWRITE 0x54
#define NWRITE_R 0x55
#define ACCEPT_ALL 0x08000000
#define ERR_DET 0x1008

FIXTURE(dsp)
{
	char plan[512];
};

FIXTURE_VARIANT(dsp)
{
	const char *part;
	u32 control, own_id, multicast, ranges, configuration;
	u32 multicasts, entries;
	bool wide;
};

#define C6472                                                                \
	"c6472", 0x02d00020, 0x02d00080, 0x02d00084, 0x02d00090, 0x02d01000, \
		3, 4
#define C6678                                                                \
	"c6678", 0x02900014, 0x0290b060, 0x029000c0, 0x029000e0, 0x0290b000, \
		8, 8

/* clang-format off */
FIXTURE_VARIANT_ADD(dsp, c6472_8) { C6472, false };
FIXTURE_VARIANT_ADD(dsp, c6472_16) { C6472, true };
FIXTURE_VARIANT_ADD(dsp, c6678_8) { C6678, false };
FIXTURE_VARIANT_ADD(dsp, c6678_16) { C6678, true };
/* clang-format on */

static const FIXTURE_VARIANT(dsp) * part;

/* An id whose low byte alone would not tell a 16-bit packet's fate. */
static u16 id(u8 low)
{
	return part->wide ? 0x1200 | low : low;
}

static void set(u32 address, u32 value)
{
	MUST(!write_word(DUT_ID, address, value));
}

/* Each of these leaves the other size of id off. */
static void set_range(u32 entry, u16 first, u16 last, u32 port)
{
	set(part->ranges + 8 * entry, part->wide ? last << 16 | first : -1);
	set(part->ranges + 8 * entry + 4,
	    port << 16 | (part->wide ? 0xffff : last << 8 | first));
}

static void set_multicast(u32 entry, u16 value)
{
	set(part->multicast + 4 * entry,
	    part->wide ? 0xff0000 | value : value << 16 | 0xffff);
}

static void send_as(u16 destid, bool wide, u8 type)
{
	start_lsu(SENDER_ID, wide << 24 | destid << 8, DSP_RAM, type);
}

static int fate_as(u16 destid, bool wide)
{
	const u64 written = COUNTER(DUT, written_bytes);
	const u64 passed = sent_by(DUT, 1).packets;

	send_as(destid, wide, NWRITE);
	return (COUNTER(DUT, written_bytes) - written) / 8 * LOCAL +
	       (sent_by(DUT, 1).packets - passed) * FORWARDED;
}

static int fate(u16 destid)
{
	return fate_as(destid, part->wide);
}

FIXTURE_SETUP(dsp)
{
	u32 i;

	part = variant;
	snprintf(
		self->plan, sizeof(self->plan),
		"{version: 1, id-bits: %d, nodes: [{name: host, part: tsi721, id: 1},\n"
		"{name: sender, part: c6472, id: 2}, {name: dut, part: %s, id: 0x10},\n"
		"{name: next, part: c6472, id: 0x11}, {name: sw, part: cps1848}],\n"
		"links: [{ends: [host/0, sw/0]}, {ends: [sender/0, sw/1]},\n"
		"{ends: [dut/0, sw/2]}, {ends: [dut/1, next/0]}]}",
		part->wide ? 16 : 8, part->part);
	plan_bench(self->plan, false, false);
	write_remote(DUT_ID, 0, 0x78, 2);
	for (i = 0; i < part->entries; i++) {
		set(part->ranges + 8 * i, 0xffffffff);
		set(part->ranges + 8 * i + 4, 0x0003ffff);
	}
}

FIXTURE_TEARDOWN(dsp)
{
}

TEST_F(dsp, its_own_id_is_local_only)
{
	EXPECT_EQ(LOCAL, fate(DUT_ID));
	set_range(0, 0x08, 0x20, 1);
	EXPECT_EQ(LOCAL, fate(DUT_ID));
	set_multicast(0, DUT_ID);
	EXPECT_EQ(LOCAL, fate(DUT_ID));
	set_range(0, 0x30, 0x40, 1);
	EXPECT_EQ(LOCAL, fate(DUT_ID));
}

TEST_F(dsp, a_multicast_id_is_local)
{
	u32 i;

	for (i = 0; i < part->multicasts; i++) {
		EXPECT_EQ(DROPPED, fate(id(0x80 + i)));
		set_multicast(i, id(0x80 + i));
	}
	for (i = 0; i < part->multicasts; i++)
		EXPECT_EQ(LOCAL, fate(id(0x80 + i)));
}

TEST_F(dsp, a_multicast_id_in_a_range_is_local_and_forwarded)
{
	set_multicast(0, id(0x80));
	set_range(0, id(0x80), id(0x81), 1);
	EXPECT_EQ(BOTH, fate(id(0x80)));
	send_as(id(0x80), part->wide, NWRITE_R);
	EXPECT_EQ(MODEL_MULTICAST_RESPONSE, violation());
}

TEST_F(dsp, an_id_in_a_range_is_forwarded)
{
	u32 i;

	for (i = 0; i < part->entries; i++)
		set_range(i, id(0x40 + 8 * i), id(0x42 + 8 * i), 1);
	for (i = 0; i < part->entries; i++) {
		EXPECT_EQ(DROPPED, fate(id(0x3f + 8 * i)));
		EXPECT_EQ(FORWARDED, fate(id(0x40 + 8 * i)));
		EXPECT_EQ(FORWARDED, fate(id(0x42 + 8 * i)));
		EXPECT_EQ(DROPPED, fate(id(0x43 + 8 * i)));
	}
}

TEST_F(dsp, any_other_id_is_dropped_without_trace)
{
	/* What lies past the last entry is none. */
	set_range(part->entries, id(0x40), id(0x50), 1);
	EXPECT_EQ(DROPPED, fate(id(0x44)));
	EXPECT_EQ(DROPPED, fate(part->wide ? 0xffff : 0xff));
	EXPECT_EQ(0, read_remote(DUT_ID, 0xff, ERR_DET));
	EXPECT_EQ(2, COUNTER(DUT, refused));
}

TEST_F(dsp, the_first_range_wins)
{
	/* Port 3 is absent or has no link. */
	set_range(1, id(0x40), id(0x50), 1);
	set_range(2, id(0x40), id(0x50), 3);
	set_range(0, id(0x44), id(0x44), 3);
	EXPECT_EQ(FORWARDED, fate(id(0x43)));
	EXPECT_EQ(DROPPED, fate(id(0x44)));
}

TEST_F(dsp, the_packet_picks_the_size_of_id)
{
	set(part->ranges, 0x00500050);
	set(part->ranges + 4, 0x00016060);
	set(part->multicast, 0x00700071);
	EXPECT_EQ(DROPPED, fate_as(0x50, false));
	EXPECT_EQ(FORWARDED, fate_as(0x60, false));
	EXPECT_EQ(LOCAL, fate_as(0x70, false));
	EXPECT_EQ(DROPPED, fate_as(0x71, false));
	set(part->multicast + 4, 0x00ff1234);
	EXPECT_EQ(DROPPED, fate_as(0xff, false));
	if (!part->wide)
		return;
	EXPECT_EQ(FORWARDED, fate_as(0x50, true));
	EXPECT_EQ(DROPPED, fate_as(0x60, true));
	EXPECT_EQ(DROPPED, fate_as(0x70, true));
	EXPECT_EQ(LOCAL, fate_as(0x71, true));
}

TEST_F(dsp, accepting_all_turns_forwarding_off)
{
	set_range(0, id(0x40), id(0x50), 1);
	set_multicast(0, id(0x41));
	set(part->control, ACCEPT_ALL);
	EXPECT_EQ(LOCAL, fate(id(0x40)));
	EXPECT_EQ(LOCAL, fate(id(0x41)));
	EXPECT_EQ(LOCAL, fate(id(0x60)));
	set(part->control, 0);
	EXPECT_EQ(FORWARDED, fate(id(0x40)));
}

TEST_F(dsp, accepting_all_lets_in_foreign_responses_but_to_the_lsu)
{
	set(part->control, ACCEPT_ALL);
	open_mailbox(HOST);
	/* Responses to the host now go to dut, by the default route. */
	write_local(HOST, 0x60, 0x00600060);
	model_ring(node(HOST), SENDER_ID, 1);
	write_local(HOST, 0x60, 0x00010001);
	EXPECT_EQ(1, COUNTER(SENDER, rx_doorbells));
	EXPECT_EQ(0, read_remote(DUT_ID, 0xff, ERR_DET));

	write_local(HOST, 0x60, 0x00600060);
	MUST(send_marked(HOST, SENDER_ID, 1, 8));
	write_local(HOST, 0x60, 0x00010001);
	EXPECT_EQ(0x00800000, read_remote(DUT_ID, 0xff, ERR_DET));
}

TEST_F(dsp, with_no_id_it_takes_what_nothing_claims)
{
	set_range(0, id(0x40), id(0x50), 1);
	set(part->own_id, 0x00ffffff);
	EXPECT_EQ(LOCAL, fate(id(0x60)));
	EXPECT_EQ(FORWARDED, fate(id(0x40)));
}

TEST_F(dsp, maintenance_is_forwarded_or_else_taken)
{
	EXPECT_EQ(0x00100010, read_remote(NEXT_ID, 0xff, 0x60));
	set(part->ranges + 4, 0x00011110);
	EXPECT_EQ(0x00100010, read_remote(DUT_ID, 0xff, 0x60));
	/* The request arrives, and dut keeps the response. */
	EXPECT_EQ(NO_ANSWER, read_remote(NEXT_ID, 0xff, 0x60));
	EXPECT_EQ(1, COUNTER(NEXT, rx_maintenance));
	set(part->ranges + 12, 0x00000101);
	EXPECT_EQ(0x00110011, read_remote(NEXT_ID, 1, 0x60));
	EXPECT_TRUE(write_word(NEXT_ID, DSP_RAM, 7));
	EXPECT_EQ(7, read_word(NEXT_ID, DSP_RAM));
}

TEST_F(dsp, maintenance_does_not_reach_the_entries)
{
	u32 offset;

	for (offset = 0x80; offset < 0x100; offset += 4)
		write_remote(DUT_ID, 0xff, offset, 0x00015040);
	write_remote(DUT_ID, 0xff, part->control & 0xff, ACCEPT_ALL);
	EXPECT_EQ(0x0003ffff, read_word(DUT_ID, part->ranges + 4));
	EXPECT_EQ(DROPPED, fate_as(0x44, false));
}

TEST_F(dsp, a_loop_ends_as_a_drop)
{
	set_range(0, id(0x40), id(0x40), 0);
	EXPECT_EQ(DROPPED, fate(id(0x40)));
	EXPECT_EQ(1, sent_by(DUT, 0).dropped + sent_by(SWITCH, 2).dropped);

	set_multicast(0, id(0x40));
	EXPECT_LT(LOCAL, fate(id(0x40)));
	EXPECT_EQ(2, sent_by(DUT, 0).dropped + sent_by(SWITCH, 2).dropped);

	set(part->ranges + 12, 0x00005050);
	EXPECT_EQ(NO_ANSWER, read_remote(0x50, 0xff, 0));
}

TEST_F(dsp, its_byte_order_can_differ_from_that_of_maintenance)
{
	const u32 identity = read_remote(DUT_ID, 0xff, 0);

	EXPECT_EQ(identity, read_word(DUT_ID, part->configuration));
	ASK(MODEL_FAULT, DUT,
	    .fault = { MODEL_FAULT_BYTE_ORDER,
		       .byte_order = MODEL_ORDER_LITTLE });
	EXPECT_EQ(identity, read_remote(DUT_ID, 0xff, 0));
	EXPECT_EQ(__builtin_bswap32(identity),
		  read_word(DUT_ID, part->configuration));
	set(part->ranges + 4, 0x40500100);
	EXPECT_EQ(FORWARDED, fate_as(0x44, false));
}

TEST_F(dsp, only_a_c6472_keeps_its_id_apart_from_the_base_id)
{
	const bool apart = !strcmp(part->part, "c6472");

	write_remote(DUT_ID, 0xff, 0x60, 0x00300030);
	EXPECT_EQ(apart ? LOCAL : DROPPED, fate(DUT_ID));
	EXPECT_EQ(apart ? DROPPED : LOCAL, fate(0x30));
}

TEST_HARNESS_MAIN
