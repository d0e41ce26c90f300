// SPDX-License-Identifier: MIT
/*
 * A fabric that is not cold starts with the tables that its plan implies. On
 * chains and rings of DSPs they deliver each packet exactly once.
 *
 * riovc-test: unit -
 */
#include "model_plan.h"

#define SWITCH 1
#define FIRST_DSP 2
#define FIRST_ID 0x10
#define GROUP 0x80
#define LENGTH 1000
#define DSPS_MAX 6

FIXTURE(dsps)
{
	char *plan;
	u64 written[DSPS_MAX];
};

FIXTURE_VARIANT(dsps)
{
	const char *part; /* of the odd DSPs; only the c6472s have LSUs */
	u32 count;
	u32 id_bits;
	bool ring; /* the last DSP leads back to the switch */
	bool timed;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(dsps, chain) { "c6472", 3, 8, false, false };
FIXTURE_VARIANT_ADD(dsps, wide_chain) { "c6472", 3, 16, false, true };
FIXTURE_VARIANT_ADD(dsps, mixed_chain) { "c6678", 3, 8, false, true };
FIXTURE_VARIANT_ADD(dsps, ring) { "c6472", 6, 8, true, true };
FIXTURE_VARIANT_ADD(dsps, wide_ring) { "c6472", 6, 16, true, false };
FIXTURE_VARIANT_ADD(dsps, mixed_ring) { "c6678", 6, 16, true, false };
/* clang-format on */

/* All but the second DSP are members, so that one only passes the multicast on. */
FIXTURE_SETUP(dsps)
{
	size_t size;
	FILE *out = open_memstream(&self->plan, &size);
	u32 i;

	ASSERT_NE(NULL, out);
	fprintf(out, "version: 1\nid-bits: %u\nnodes:\n", variant->id_bits);
	fputs("- {name: host, part: tsi721, id: 1, role: host}\n", out);
	fputs("- {name: sw, part: tsi578}\n", out);
	for (i = 0; i < variant->count; i++)
		fprintf(out, "- {name: d%u, part: %s, id: %u}\n", i,
			i % 2 ? variant->part : "c6472", FIRST_ID + i);
	fputs("links:\n- ends: [host/0, sw/0]\n- ends: [sw/1, d0/0]\n", out);
	for (i = 1; i < variant->count; i++)
		fprintf(out, "- ends: [d%u/1, d%u/0]\n", i - 1, i);
	if (variant->ring)
		fprintf(out, "- ends: [d%u/1, sw/2]\n", variant->count - 1);
	fprintf(out,
		"multicast:\n- {name: m, id: %u, from: host, address: %u, size: 4096, members: [d0",
		GROUP, DSP_RAM);
	for (i = 2; i < variant->count; i++)
		fprintf(out, ", d%u", i);
	fputs("]}\n", out);
	ASSERT_EQ(0, fclose(out));
	plan_bench(self->plan, false, variant->timed);
}

FIXTURE_TEARDOWN(dsps)
{
	free(self->plan);
}

/* How many bytes DSP number @i has taken since the last look. */
static u64 delivered(u64 *written, u32 i)
{
	const u64 before = written[i];

	written[i] = COUNTER(FIRST_DSP + i, written_bytes);
	return written[i] - before;
}

TEST_F(dsps, unicast_reaches_one_once)
{
	u32 to, i;

	for (to = 0; to < variant->count; to++) {
		ASSERT_TRUE(
			dma(MODEL_NWRITE_R, FIRST_ID + to, DSP_RAM, LENGTH));
		model_ring(node(HOST), FIRST_ID + to, 1);
		bench_settle();
		for (i = 0; i < variant->count; i++) {
			EXPECT_EQ(i == to ? LENGTH : 0,
				  delivered(self->written, i));
			EXPECT_EQ(i <= to,
				  COUNTER(FIRST_DSP + i, rx_doorbells));
			EXPECT_EQ(0, COUNTER(FIRST_DSP + i, refused));
		}
		EXPECT_EQ((FIRST_ID + to) * 0x10001,
			  read_remote(FIRST_ID + to, 0xff, 0x60));
	}
	EXPECT_EQ(0, read_local(HOST, 0x1008));
}

/* The port that firmware would give an LSU. A chain's last DSP has only 0. */
static int planned_port(const char *text, u32 index, u16 id)
{
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	struct plan_error error;
	struct plan *plan;
	int port;

	MUST(plan_parse("plan", text, strlen(text), &plan, &error));
	MUST(plan_layout(plan, &layout, &error));
	MUST(riovc_tables_compute(layout, NULL, &tables));
	port = riovc_tables_route(tables, index, id);
	riovc_tables_free(tables);
	riovc_layout_free(layout);
	plan_free(plan);
	return max_t(int, port, 0);
}

TEST_F(dsps, each_reaches_each_other_once)
{
	const u32 wide = variant->id_bits == 16;
	const u32 step = strcmp(variant->part, "c6472") ? 2 : 1;
	u32 from, to, i;

	for (from = 0; from < variant->count; from += step) {
		for (to = 0; to < variant->count; to++) {
			const u32 port = planned_port(
				self->plan, FIRST_DSP + from, FIRST_ID + to);

			if (to == from)
				continue;
			start_lsu(FIRST_ID + from,
				  port << 30 | wide << 24 |
					  (FIRST_ID + to) << 8,
				  DSP_RAM, 0x55);
			EXPECT_EQ(0, lsu_code(FIRST_ID + from));
			delivered(self->written, from);
			for (i = 0; i < variant->count; i++)
				EXPECT_EQ(i == to ? 8 : 0,
					  delivered(self->written, i));
		}
	}
}

TEST_F(dsps, multicast_reaches_each_member_once)
{
	u32 i;

	memset(ram[HOST], 0x5a, LENGTH);
	ASSERT_TRUE(dma(MODEL_NWRITE, GROUP, DSP_RAM, LENGTH));
	for (i = 0; i < variant->count; i++) {
		EXPECT_EQ(i == 1 ? 0 : LENGTH, delivered(self->written, i));
		EXPECT_EQ(i == 1 ? 0 : 0x5a5a5a5a,
			  read_word(FIRST_ID + i, DSP_RAM + LENGTH - 4));
		EXPECT_EQ(0, COUNTER(FIRST_DSP + i, refused));
		EXPECT_EQ(0, sent_by(FIRST_DSP + i, 1).dropped);
	}
	EXPECT_EQ(0, sent_by(SWITCH, 0).packets);
	EXPECT_EQ(0, violation());
}

TEST_F(dsps, none_forwards_when_cold)
{
	plan_bench(self->plan, true, variant->timed);
	write_local(HOST, 0x60, 0x00010001);
	write_remote(0xff, 0, 0x70, 1);
	write_remote(0xff, 0, 0x74, 0);
	write_remote(0xff, 0, 0x78, 1);
	EXPECT_EQ(0x00ffffff, read_remote(FIRST_ID + 1, 0xff, 0x60));
	EXPECT_EQ(1, COUNTER(FIRST_DSP, rx_maintenance));
}

TEST(routes_by_hand_and_accept_all_are_loaded)
{
	plan_bench(
		"version: 1\nid-bits: 16\nnodes:\n"
		"- {name: host, part: tsi721, id: 1}\n"
		"- {name: sw, part: cps1848, routes: [{first: 0x40, last: 0x4000, port: 1}]}\n"
		"- {name: dsp, part: c6472, id: 2, accept-all: true}\n"
		"links: [{ends: [host/0, sw/0]}, {ends: [dsp/0, sw/1]}]\n",
		false, false);
	EXPECT_EQ(0x09000000, read_word(0x41, 0x02d00020));
	write_remote(2, 0, 0x70, 0x80003fff);
	EXPECT_EQ(0xffff0101, read_remote(2, 0, 0x74));
}

/* A tree of 16-way switches. Anything cubic would run into the time limit. */
TEST(four_thousand_endpoints)
{
	const u32 endpoints = 4000, leaves = endpoints / 16;
	const u32 middles = DIV_ROUND_UP(leaves, 16);
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);
	u32 i;

	ASSERT_NE(NULL, out);
	fputs("version: 1\nid-bits: 16\nnodes:\n", out);
	for (i = 0; i < endpoints; i++)
		fprintf(out, "- {name: e%u, part: %s, id: %u}\n", i,
			i ? "c6472" : "mpc8548", i);
	for (i = 0; i <= leaves + middles; i++)
		fprintf(out, "- {name: s%u, part: cps1848}\n", i);
	fputs("links:\n", out);
	for (i = 0; i < endpoints; i++)
		fprintf(out, "- ends: [e%u/0, s%u/%u]\n", i, i / 16, i % 16);
	for (i = 0; i < leaves; i++)
		fprintf(out, "- ends: [s%u/16, s%u/%u]\n", i, leaves + i / 16,
			i % 16);
	for (i = 0; i < middles; i++)
		fprintf(out, "- ends: [s%u/16, s%u/%u]\n", leaves + i,
			leaves + middles, i);
	ASSERT_EQ(0, fclose(out));
	plan_bench(text, false, false);
	free(text);

	for (i = 0; i < endpoints; i++)
		ASSERT_EQ(i, read_remote(i, 0xff, 0x60) & 0xffff);
}

TEST_HARNESS_MAIN
