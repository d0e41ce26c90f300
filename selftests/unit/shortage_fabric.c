// SPDX-License-Identifier: MIT
/*
 * Whichever allocation fails, a call on a layout or a fabric says so, holds no
 * lock and leaks nothing, and can be made again to the same effect.
 *
 * riovc-test: unit -
 */
#include "selftests/support/shortage.h"
#include "selftests/support/virtual_fabric.h"

#define RING 4

static struct managed it;

/* A ring of switches, each with a node, and a DSP behind the first. */
static struct riovc_layout *build_layout(void)
{
	struct riovc_layout *layout;
	char name[16];

	REQUIRE(!INSIST(riovc_layout_new(8, &layout)));
	for (int i = 0; i < 2 * RING; i++) {
		snprintf(name, sizeof(name), "n%d", i);
		REQUIRE(INSIST(riovc_layout_add_node(
				layout, name, i < RING ? "cps1848" : "tsi721",
				i < RING ? -1 : i, 0)) == i);
	}
	REQUIRE(INSIST(riovc_layout_add_node(layout, "dsp", "c6678", 0x20,
					     0)) == 2 * RING);
	for (int i = 0; i < RING; i++) {
		REQUIRE(INSIST(riovc_layout_add_link(layout, i, 1,
						     (i + 1) % RING, 2, 0,
						     0)) == 2 * i);
		REQUIRE(INSIST(riovc_layout_add_link(layout, i, 0, RING + i, 0,
						     0, 0)) == 2 * i + 1);
	}
	REQUIRE(INSIST(riovc_layout_add_link(layout, 0, 3, 2 * RING, 0, 0,
					     0)) == 2 * RING);
	REQUIRE(!INSIST(riovc_layout_add_multicast(layout, "all", 0x80, RING,
						   0x10000000, 0x10000)));
	for (int i = RING + 1; i < 2 * RING; i++)
		REQUIRE(!INSIST(riovc_layout_add_member(layout, 0, i, 0, 0)));
	REQUIRE(!INSIST(riovc_layout_add_route(layout, 0, RING, RING, 0)));
	return layout;
}

static void layout_scene(void)
{
	static const u8 down[2 * RING + 1] = { [2] = 1 };
	static u64 expected;
	struct riovc_layout *layout;
	struct riovc_tables *tables;
	u64 sum = 0;

	shortage_begin();
	layout = build_layout();
	REQUIRE(!INSIST(riovc_tables_compute(layout, down, &tables)));
	REQUIRE(!INSIST(riovc_tables_audit(tables, note_finding, &it)));
	shortage_end();

	for (u32 node = 0; node < RING; node++) {
		for (u32 id = 0; id < 0x100; id++)
			sum = sum * 31 + riovc_tables_route(tables, node, id);
		sum = sum * 31 + riovc_tables_mask(tables, node, 0);
	}
	expected = expected ?: sum;
	REQUIRE(sum == expected);
	riovc_tables_free(tables);
	riovc_layout_free(layout);
}

TEST(a_layout_gets_the_same_tables)
{
	EXPECT_GT(shortage_sweep(layout_scene, 1), 50);
}

static int leaves_no_lock(int result)
{
	REQUIRE(all_unlocked(&it));
	return result;
}

#define MANAGE(call) INSIST(leaves_no_lock(call))

static void apply_scene(void)
{
	static u64 expected;

	managed_start(&it, SQUARE, true);
	shortage_begin();
	REQUIRE(!MANAGE(riovc_fabric_apply(it.fabric)));
	shortage_end();
	expected = expected ?: digest(&it);
	REQUIRE(digest(&it) == expected);
	managed_stop(&it);
}

TEST(a_cold_fabric_is_set_up_the_same)
{
	EXPECT_GT(shortage_sweep(apply_scene, 1), 50);
}

static void count_hop(const struct riovc_hop *hop, void *user)
{
	*(u32 *)user += hop->verdict == RIOVC_HOP_DELIVERED;
}

static void count_route(const struct riovc_route *route, void *user)
{
	++*(u32 *)user;
}

static void look_scene(void)
{
	struct riovc_fabric *fabric;
	u32 delivered, routes;

	shortage_begin();
	REQUIRE(!INSIST(
		riovc_fabric_open(mport_of(&it, "n0"), it.layout, 0, &fabric)));
	REQUIRE(!MANAGE(
		(delivered = 0,
		 riovc_fabric_trace(fabric, "n1", 3, count_hop, &delivered))));
	REQUIRE(!MANAGE(
		(routes = 0,
		 riovc_fabric_routes(fabric, "s1", count_route, &routes))));
	REQUIRE(!MANAGE(riovc_fabric_check(fabric)));
	shortage_end();
	REQUIRE(delivered == 2 && routes >= 3);
	riovc_fabric_close(fabric);
}

TEST(looking_changes_nothing)
{
	u64 before;

	managed_start(&it, SQUARE, false);
	before = digest(&it);
	EXPECT_GT(shortage_sweep(look_scene, 1), 50);
	EXPECT_EQ(before, digest(&it));
	managed_stop(&it);
}

TEST_HARNESS_MAIN
