// SPDX-License-Identifier: MIT
/*
 * Chains and rings of DSPs, and multicast. Packets here go by the values of the
 * DSPs' registers.
 *
 * riovc-test: unit
 */
#include "lib/layout/ranges.h"
#include "selftests/unit/layout_rig.h"

#define NODES_MAX 64
#define HOST 0
#define SWITCH 1

static struct rig rig;

static void start(const char *part, u32 id_bits)
{
	rig_start(&rig, id_bits);
	REQUIRE(!riovc_layout_add_node(rig.layout, "host", "tsi721", 0,
				       RIOVC_NODE_HOST));
	rig_link(&rig, HOST, rig_node(&rig, part, -1));
	rig.next_id = 0x10;
}

/* Returns the last. */
static u32 add_chain(const char *part, u32 node, u32 length)
{
	while (length--)
		node = rig_hang(&rig, part, node);
	return node;
}

/* Its members are the nodes from @first to @last. */
static u32 add_multicast(u32 id, u32 from, u32 first, u32 last)
{
	const int number = riovc_layout_add_multicast(rig.layout, "m", id, from,
						      0, 4096);

	for (u32 node = first; node <= last; node++)
		REQUIRE(!riovc_layout_add_member(rig.layout, number, node, 0,
						 0));
	return number;
}

static u32 register_at(u32 node, u32 address)
{
	struct riovc_dsp_register reg;

	for (u32 i = 0;; i++) {
		REQUIRE(!riovc_tables_dsp(rig.tables, node, i, &reg));
		if (reg.address == address)
			return reg.value;
	}
}

static int forwards(u32 node, u32 id)
{
	const struct dsp_family *dsp = rig.layout->nodes[node].dsp;

	for (u32 i = 0; dsp && i < dsp->range_count; i++) {
		const u32 wide = register_at(node,
					     dsp->base + dsp->ranges + 8 * i);
		const u32 narrow =
			register_at(node, dsp->base + dsp->ranges + 8 * i + 4);

		if (rig.layout->id_bits == 8 ?
			    id >= (narrow & 0xff) &&
				    id <= (narrow >> 8 & 0xff) :
			    id >= (wide & 0xffff) && id <= wide >> 16)
			return narrow >> 16;
	}
	return -1;
}

static bool listens(u32 node, u32 id)
{
	const struct dsp_family *dsp = rig.layout->nodes[node].dsp;

	for (u32 i = 0; dsp && i < dsp->multicast_count; i++)
		if ((register_at(node, dsp->base + dsp->multicast + 4 * i) &
		     0xffff) == id)
			return true;
	return !dsp && !layout_is_switch(&rig.layout->nodes[node]);
}

struct flight {
	u32 received[NODES_MAX];
	u32 dsps[NODES_MAX]; /* that forwarded it */
	u32 dsp_count;
	u32 entry; /* the port by which it was last received */
	u32 steps;
};

/* NOLINTNEXTLINE(misc-no-recursion) */
static void fly(struct flight *flight, u32 from, int port, u32 id)
{
	const struct layout_port *far = rig_far(&rig, from, port);
	const struct layout_node *node;

	if (!far)
		return;
	REQUIRE(++flight->steps < NODES_MAX);
	from = far->far_node;
	node = &rig.layout->nodes[from];
	if (node->id == id || listens(from, id)) {
		flight->received[from]++;
		flight->entry = far->far_port;
	}
	if (node->id != id && forwards(from, id) >= 0) {
		flight->dsps[flight->dsp_count++] = from;
		fly(flight, from, forwards(from, id), id);
	}
	if (!layout_is_switch(node))
		return;
	fly(flight, from, riovc_tables_route(rig.tables, from, id), id);
	for (u32 i = 0; i < rig.layout->multicast_count; i++)
		for (u32 out = 0; out < node->part->ports; out++)
			if (rig.layout->multicasts[i].id == id &&
			    out != far->far_port &&
			    riovc_tables_mask_has(rig.tables, from, i, out))
				fly(flight, from, out, id);
}

static struct flight send_from(u32 from, u32 id)
{
	struct flight flight = {};

	fly(&flight, from, max_t(int, forwards(from, id), 0), id);
	return flight;
}

static void check_pair(u32 from, u32 to)
{
	const struct layout_node *nodes = rig.layout->nodes;
	const struct flight there = send_from(from, nodes[to].id);
	struct flight back = {};

	REQUIRE(there.received[to] == 1);
	fly(&back, to, there.entry, nodes[from].id);
	REQUIRE(back.received[from] == 1 && back.dsp_count == there.dsp_count);
	for (u32 i = 0; i < back.dsp_count; i++)
		REQUIRE(back.dsps[i] == there.dsps[there.dsp_count - 1 - i]);
}

static void check_multicast(const struct layout_multicast *multicast)
{
	struct flight flight = send_from(multicast->from, multicast->id);

	for (u32 i = 0; i < multicast->member_count; i++)
		flight.received[multicast->members[i].node]--;
	for (u32 node = 0; node < NODES_MAX; node++)
		REQUIRE(!flight.received[node]);
}

static void print_finding(const struct riovc_finding *finding, void *unused)
{
	fprintf(stderr, "# %s: %s\n", finding->where, finding->evidence);
}

/* Everything arrives once, responses retrace requests, and nothing circles. */
static void check_traffic(void)
{
	const struct riovc_layout *layout = rig.layout;

	rig_compute(&rig);
	REQUIRE(!riovc_tables_audit(rig.tables, print_finding, NULL));
	REQUIRE(!rig_can_deadlock(&rig));
	for (u32 from = 0; from < layout->node_count; from++) {
		if (layout_is_switch(&layout->nodes[from]))
			continue;
		for (u32 to = 0; to < layout->node_count; to++)
			if (to != from && !layout_is_switch(&layout->nodes[to]))
				check_pair(from, to);
		REQUIRE(forwards(from, layout_all_ones(layout) - 1) < 0);
		REQUIRE(riovc_tables_route(rig.tables, from,
					   layout_all_ones(layout)) < 0);
	}
	for (u32 i = 0; i < layout->multicast_count; i++)
		check_multicast(&layout->multicasts[i]);
}

TEST(a_chain_of_three_has_these_registers)
{
	struct riovc_dsp_register reg;

	start("cps1848", 8);
	add_multicast(0x80, HOST, 2, add_chain("c6472", SWITCH, 3));
	check_traffic();
	EXPECT_EQ(0U, register_at(2, 0x02d00020));
	EXPECT_EQ(0x00800080U, register_at(2, 0x02d00084));
	EXPECT_EQ(0x00ffffffU, register_at(2, 0x02d00088));
	EXPECT_EQ(0x00800011U, register_at(2, 0x02d00090));
	EXPECT_EQ(0x00018011U, register_at(2, 0x02d00094));
	EXPECT_EQ(0x00000000U, register_at(2, 0x02d0009c));
	EXPECT_EQ(0xffffffffU, register_at(2, 0x02d000a8));
	EXPECT_EQ(0x0003ffffU, register_at(2, 0x02d000ac));
	EXPECT_EQ(0x0003ffffU, register_at(4, 0x02d00094));
	ASSERT_EQ(0, riovc_tables_dsp(rig.tables, 2, 11, &reg));
	EXPECT_STREQ("PF_8B_CNTL3", reg.name);
	EXPECT_EQ(-ENOENT, riovc_tables_dsp(rig.tables, 2, 12, &reg));
	EXPECT_EQ(-ENOENT, riovc_tables_dsp(rig.tables, SWITCH, 0, &reg));
	rig_stop(&rig);
	EXPECT_FALSE(leaked());
}

TEST(wide_ranges_also_pass_narrow_ids)
{
	start("cps1848", 16);
	rig.next_id = 0x1000;
	rig_hang(&rig, "fpga", SWITCH);
	add_multicast(0x8000, 2, 3, add_chain("c6678", SWITCH, 2));
	check_traffic();
	EXPECT_EQ(0x00ff8000U, register_at(3, 0x029000c0));
	EXPECT_EQ(0x0001ffffU, register_at(3, 0x029000e4));
	EXPECT_EQ(0x10000000U, register_at(3, 0x029000e8));
	EXPECT_EQ(0x0000fd00U, register_at(3, 0x029000ec));
	rig_stop(&rig);
}

TEST(a_ring_on_a_switch_is_entered_from_both_ends)
{
	start("cps1848", 8);
	rig_link(&rig, add_chain("c6472", SWITCH, 6), SWITCH);
	add_multicast(0x80, HOST, 2, 7);
	check_traffic();
	EXPECT_EQ(2U, send_from(HOST, 0x12).dsp_count);
	EXPECT_EQ(2U, send_from(HOST, 0x13).dsp_count);

	for (u32 link = 1; link < rig.layout->link_count; link++) {
		rig.down[link] = 1;
		check_traffic();
		rig.down[link] = 0;
	}
	rig_stop(&rig);
}

TEST(a_ring_between_switches_carries_only_its_own)
{
	start("cps1848", 8);
	rig_link(&rig, SWITCH, rig_node(&rig, "tsi578", -1));
	rig_hang(&rig, "fpga", 2);
	rig_link(&rig, add_chain("c6472", SWITCH, 2), 2);
	check_traffic();
	EXPECT_EQ(0U, send_from(HOST, 0x10).dsp_count);
	rig.down[1] = 1;
	check_traffic();
	EXPECT_EQ(2U, send_from(HOST, 0x10).dsp_count);
	rig_stop(&rig);
}

TEST(a_multicast_goes_all_round_a_ring)
{
	rig_start(&rig, 8);
	rig.next_id = 1;
	rig_link(&rig, add_chain("c6472", rig_node(&rig, "c6472", 0), 5), 0);
	add_multicast(0x80, 0, 1, 5);
	check_traffic();
	rig_stop(&rig);

	start("cps1848", 8);
	rig_link(&rig, add_chain("c6472", rig_hang(&rig, "c6678", SWITCH), 5),
		 2);
	add_multicast(0x80, HOST, 2, 7);
	check_traffic();
	rig_stop(&rig);
}

TEST(ids_that_are_nobodys_do_not_bounce)
{
	u32 node = SWITCH;

	start("cps1848", 8);
	for (u32 i = 0; i < 5; i++, rig.next_id += 3)
		node = rig_hang(&rig, "c6472", node);
	rig_hang(&rig, "fpga", SWITCH);
	check_traffic();
	for (u32 from = 2; from <= node; from++)
		for (u32 id = 0; id < 0xff; id++)
			EXPECT_LT(send_from(from, id).steps, 7U);
	rig_stop(&rig);
}

TEST(random_chains_and_rings)
{
	u32 seed = test_seed();

	TH_LOG("seed %u", seed);
	for (u32 round = 0; round < 60; round++) {
		const u32 switches = 1 + next_random(&seed) % 3;

		start("cps1848", round % 2 ? 8 : 16);
		for (u32 i = 1; i < switches; i++)
			rig_link(&rig, i, rig_node(&rig, "cps1848", -1));
		for (u32 i = 1 + next_random(&seed) % 3; i--;) {
			const u32 last = add_chain(
				next_random(&seed) % 4 ? "c6472" : "c6678",
				SWITCH + next_random(&seed) % switches,
				2 + next_random(&seed) % 4);

			if (next_random(&seed) % 2)
				rig_link(&rig, last,
					 SWITCH +
						 next_random(&seed) % switches);
			rig.next_id += next_random(&seed) % 4;
		}
		add_multicast(0x80, HOST, switches + 1 + next_random(&seed) % 2,
			      rig.layout->node_count - 1);
		check_traffic();
		rig_stop(&rig);
	}
}

TEST(a_switch_with_no_mask_left_uses_a_route)
{
	start("tsi578", 8);
	rig_hang(&rig, "fpga", SWITCH);
	rig_hang(&rig, "fpga", SWITCH);
	add_multicast(0x80, HOST, 3, 3);
	for (u32 i = 1; i <= 8; i++)
		add_multicast(0x80 + i, HOST, 2, 3);
	check_traffic();
	EXPECT_EQ(-ENOENT, riovc_tables_mask(rig.tables, SWITCH, 0));
	EXPECT_EQ(2, riovc_tables_route(rig.tables, SWITCH, 0x80));
	EXPECT_EQ(7, riovc_tables_mask(rig.tables, SWITCH, 8));
	EXPECT_EQ(-ENOENT, riovc_tables_route(rig.tables, SWITCH, 0x88));

	rig.down[2] = 1;
	rig_compute(&rig);
	EXPECT_EQ(7, riovc_tables_mask(rig.tables, SWITCH, 8));
	EXPECT_TRUE(riovc_tables_mask_has(rig.tables, SWITCH, 8, 1));
	EXPECT_FALSE(riovc_tables_mask_has(rig.tables, SWITCH, 8, 2));
	rig_stop(&rig);
}

#define IDS 6

/* Whether @count more ranges, which win over earlier ones, can give @wanted. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool can_paint(const u32 *wanted, const u8 *outcomes, u32 count)
{
	bool done = true;

	for (u32 id = 0; id < IDS; id++)
		done &= wanted[id] >> outcomes[id] & 1;
	for (u32 i = 0; !done && count && i < 2 * IDS * IDS; i++) {
		const u32 first = i / 2 % IDS, last = i / 2 / IDS;
		u8 next[IDS];

		if (first > last)
			continue;
		memcpy(next, outcomes, IDS);
		memset(&next[first], i % 2, last + 1 - first);
		done = can_paint(wanted, next, count - 1);
	}
	return done;
}

TEST(no_fewer_ranges_would_do)
{
	static const u32 kinds[] = { BIT(0),
				     BIT(1),
				     BIT(0),
				     BIT(1),
				     BIT(OUTCOME_NONE),
				     OUTCOMES_ANY,
				     OUTCOMES_ANY & ~BIT(0) };
	u32 seed = test_seed();

	TH_LOG("seed %u", seed);
	for (u32 round = 0; round < 200; round++) {
		struct layout_range ranges[SPANS_MAX];
		struct spans spans = {};
		u32 wanted[IDS], count;
		u8 bare[IDS];

		for (u32 id = 0; id < IDS; id++) {
			wanted[id] =
				kinds[next_random(&seed) % ARRAY_SIZE(kinds)];
			spans_add(&spans, id, id, wanted[id]);
		}
		count = spans_cover(&spans, ranges);
		for (u32 id = 0; id < IDS; id++)
			ASSERT_TRUE(
				wanted[id] &
				BIT(min_t(u32, ranges_port(ranges, count, id),
					  OUTCOME_NONE)));
		memset(bare, OUTCOME_NONE, IDS);
		ASSERT_FALSE(count && can_paint(wanted, bare, count - 1));
	}
}

TEST_HARNESS_MAIN
