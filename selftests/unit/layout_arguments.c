// SPDX-License-Identifier: MIT
/*
 * A layout refuses what no fabric could be, and what lies past its limits.
 *
 * riovc-test: unit
 */
#include "selftests/support/refusal.h"
#include "selftests/unit/layout_rig.h"

FIXTURE(layout)
{
	struct rig rig;
};

FIXTURE_SETUP(layout)
{
	rig_start(&self->rig, 16);
}

FIXTURE_TEARDOWN(layout)
{
	rig_stop(&self->rig);
	EXPECT_FALSE(leaked());
}

TEST_F(layout, contradictions_are_named)
{
	struct riovc_layout *layout = self->rig.layout;

	EXPECT_INVALID("unknown flags",
		       riovc_layout_add_node(layout, "a", "tsi721", 1, 0x80));
	ASSERT_EQ(0, riovc_layout_add_node(layout, "a", "tsi721", 1,
					   RIOVC_NODE_HOST));
	EXPECT_INVALID("a is the host already",
		       riovc_layout_add_node(layout, "b", "tsi721", 2,
					     RIOVC_NODE_HOST));
	EXPECT_INVALID("both ends of the link are a/0",
		       riovc_layout_add_link(layout, 0, 0, 0, 0, 0, 0));
	EXPECT_INVALID("no multicast 0",
		       riovc_layout_add_member(layout, 0, 0, 0, 0));
}

TEST_F(layout, links_end_at_their_limit)
{
	struct rig *rig = &self->rig;
	const u32 ports = part_get(part_find("rxs2448"))->ports;
	u32 a = 0, b = 0;

	for (u32 i = 0; i < RIOVC_LAYOUT_LINKS_MAX; i++) {
		if (i % ports == 0) {
			a = rig_node(rig, "rxs2448", -1);
			b = rig_node(rig, "rxs2448", -1);
		}
		rig_link(rig, a, b);
	}
	EXPECT_FAILS(-E2BIG, "at most 16384 links",
		     riovc_layout_add_link(rig->layout, a, ports - 1, b,
					   ports - 1, 0, 0));
}

TEST_F(layout, multicasts_and_routes_end_at_their_limits)
{
	struct riovc_layout *layout = self->rig.layout;
	const u32 sw = rig_node(&self->rig, "cps1848", -1);
	const u32 sender = rig_hang(&self->rig, "mpc8548", sw);

	for (u32 i = 0; i < RIOVC_LAYOUT_MULTICASTS_MAX; i++)
		ASSERT_EQ(i, riovc_layout_add_multicast(layout, "m", 0x100 + i,
							sender, 0, 0x1000));
	EXPECT_FAILS(-E2BIG, "at most 1024 multicasts",
		     riovc_layout_add_multicast(layout, "m", 0x80, sender, 0,
						0x1000));
	for (u32 i = 0; i < RIOVC_LAYOUT_ROUTES_MAX; i++)
		ASSERT_EQ(0, riovc_layout_add_route(layout, sw, i, i, 0));
	EXPECT_FAILS(-E2BIG, "at most 4096 routes",
		     riovc_layout_add_route(layout, sw, 0x8000, 0x8000, 0));
}

TEST_HARNESS_MAIN
