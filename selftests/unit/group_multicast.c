// SPDX-License-Identifier: MIT
/*
 * Groups with hardware multicast: order across both paths, repair, and falling
 * back.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_party_test.h"

#define RING 0x8000

static s64 by_ring(const struct player *player)
{
	return stat_of(player, RIOVC_GROUP_STAT_MULTICAST_RECEIVED);
}

static s64 by_repair(const struct player *player)
{
	return stat_of(player, RIOVC_GROUP_STAT_REPAIRS_RECEIVED);
}

VIRTUAL_TEST(group, a_sound_fabric_needs_no_repair)
{
	struct player *players = PARTY(.count = 4, .ring_size = RING - 12,
				       .slow = 0x8, .freescale = 0x8);

	script(&players[0], RIOVC_GROUP_ALL, 1000, RING / 4 - 4);
	party_start(self->party);
	ASSERT_TRUE(party_finish(self->party));
	for (u32 i = 1; i < 4; i++) {
		EXPECT_EQ(1000, by_ring(&players[i]));
		EXPECT_EQ(MEMBER(0),
			  members(&players[i], RIOVC_GROUP_BY_MULTICAST));
		EXPECT_EQ(0, player_leave(&players[i]));
	}
	EXPECT_EQ(0, stat_of(&players[0], RIOVC_GROUP_STAT_REPAIRS_SENT));
	EXPECT_EQ(0, player_leave(&players[0]));
}

VIRTUAL_TEST(group, order_holds_across_both_paths_under_faults)
{
	struct player *players = PARTY(.count = 5, .per_switch = 3,
				       .ring_size = RING);

	disturb(self->party, PERCENT, PERCENT);
	for (u32 i = 0; i < 5; i++) {
		script(&players[i], 0, i ? 100 : 1500, RING / 2);
		players[i].zero_copy = i % 2 == 0;
	}
	players[3].window = 2;
	party_start(self->party);
	ASSERT_TRUE(party_finish(self->party));
	for (u32 i = 1; i < 5; i++) {
		EXPECT_LT(400, by_ring(&players[i]));
		EXPECT_LT(0, by_repair(&players[i]));
		EXPECT_GT(players[i].received_from[0],
			  by_ring(&players[i]) + by_repair(&players[i]));
	}
	EXPECT_EQ(0, player_leave(&players[0]));
}

VIRTUAL_TEST(group, those_that_cannot_hear_it_get_unicast)
{
	struct player *players = PARTY(.count = 4, .ring_size = RING,
				       .unrouted = MEMBER(3));

	players[2].uid = 1000;
	script(&players[0], RIOVC_GROUP_ALL, 1000, 4000);
	party_start(self->party);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(MEMBER(1), members(&players[0], RIOVC_GROUP_BY_MULTICAST));
	EXPECT_EQ(1000, by_ring(&players[1]));
	EXPECT_EQ(NULL, riovc_group_multicast_error(players[1].group));
	EXPECT_NE(NULL, strstr(riovc_group_multicast_error(players[2].group),
			       "CAP_SYS_RAWIO"));
	EXPECT_EQ(0, by_ring(&players[2]) + by_repair(&players[2]));
	EXPECT_GT(500, by_repair(&players[3]));
}

VIRTUAL_TEST(group, a_sender_without_dma_does_without)
{
	struct player *players = PARTY(.count = 3, .ring_size = RING,
				       .freescale = 0x7, .slow = 0x7);

	script(&players[0], RIOVC_GROUP_ALL, 100, 4000);
	party_start(self->party);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_NE(NULL, riovc_group_multicast_error(players[0].group));
	EXPECT_EQ(0, members(&players[1], RIOVC_GROUP_BY_MULTICAST));
	EXPECT_EQ(100, players[1].received);
}

VIRTUAL_TEST(group, the_ring_waits_for_a_slow_member_but_not_a_dead_one)
{
	struct player *players = PARTY(.count = 4, .ring_size = RING);
	u32 stuck;

	players[2].stalled = true;
	players[3].stalled = true;
	script(&players[0], RIOVC_GROUP_ALL, 2000, 4000);
	party_start(self->party);
	virtual_run(self->party->rig, MS(200));
	stuck = players[0].sent;
	EXPECT_GT(500, stuck);
	EXPECT_EQ(stuck, players[1].received);

	players[0].to = MEMBER(1);
	send_more(&players[0], 300);
	ASSERT_TRUE(party_finish(self->party));

	players[0].to = RIOVC_GROUP_ALL;
	send_more(&players[0], 500);
	players[2].stalled = false;
	player_poke(&players[2]);
	player_kill(&players[3]);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(stuck + 500, by_ring(&players[2]));
	EXPECT_EQ(-ECONNRESET, player_leave(&players[0]));
}

VIRTUAL_TEST(group, repairs_need_no_call_and_no_reader_at_the_sender)
{
	struct player *players = PARTY(.count = 3, .ring_size = RING);
	struct player *sender = &players[0];

	sender->stalled = true;
	script(&players[1], MEMBER(0), 1000, 100);
	script(sender, RIOVC_GROUP_ALL, 0, 500);
	party_start(self->party);
	virtual_run(self->party->rig, MS(100));

	virtual_link(self->party->rig, party_node(1), false);
	send_more(sender, 40);
	ASSERT_TRUE(player_reach(&players[2], 40));
	sender->process->application = NULL;
	virtual_run(self->party->rig, MS(1000));
	virtual_link(self->party->rig, party_node(1), true);
	ASSERT_TRUE(player_reach(&players[1], 40));
	EXPECT_LT(0, by_repair(&players[1]));
	EXPECT_EQ(0, riovc_group_flush(sender->group, 1000));
}

/* Its successor writes to the same positions, where old records still lie. */
VIRTUAL_TEST(group, the_sender_and_a_reader_restart)
{
	struct player *players = PARTY(.count = 3, .ring_size = RING);

	players[0].shortest = 1000;
	script(&players[0], RIOVC_GROUP_ALL, 20, 1000);
	party_start(self->party);
	disturb(self->party, 2 * PERCENT, PERCENT);
	for (u32 round = 1; round <= 6; round++) {
		ASSERT_TRUE(party_finish(self->party));
		player_kill(&players[0]);
		players[0].quota += 20;
		player_start(&players[0]);
	}
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(6, players[1].deaths);

	EXPECT_EQ(0, player_leave(&players[2]));
	send_more(&players[0], 100);
	ASSERT_TRUE(party_finish(self->party));
	player_start(&players[2]);
	virtual_run(self->party->rig, MS(1000));
	send_more(&players[0], 100);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(100, by_ring(&players[2]) + by_repair(&players[2]));

	send_more(&players[0], 1000);
	ASSERT_TRUE(player_reach(&players[1], players[1].received + 100));
	player_kill(&players[0]);
	virtual_run(self->party->rig, MS(3000));
	EXPECT_EQ(7, players[1].deaths);
}

int main(int argc, char **argv)
{
	print_seed();
	return test_harness_run(argc, argv);
}
