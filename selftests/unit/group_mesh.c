// SPDX-License-Identifier: MIT
/*
 * Groups without hardware multicast: who gets what, and who waits for whom.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_party_test.h"

#define WINDOW 64

VIRTUAL_TEST(group, six_broadcast_at_once_under_faults)
{
	struct player *players = PARTY(.count = 6, .freescale = 0x30);

	disturb(self->party, PERCENT / 2, PERCENT / 2);
	for (u32 i = 0; i < 6; i++) {
		script(&players[i], RIOVC_GROUP_ALL, 200, MIXED);
		players[i].zero_copy = i % 2;
		player_start(&players[i]);
		virtual_run(self->party->rig, MS(7));
	}
	ASSERT_TRUE(party_finish(self->party));
	for (u32 i = 0; i < 6; i++) {
		EXPECT_EQ(5 * 200, players[i].received);
		EXPECT_LT(0,
			  stat_of(&players[i], RIOVC_GROUP_STAT_RETRANSMITS));
	}
	for (u32 i = 0; i < 6; i++)
		EXPECT_EQ(0, player_leave(&players[i]));
}

VIRTUAL_TEST(group, sets_hold_with_any_window)
{
	struct player *players = PARTY(.count = 5);

	disturb(self->party, PERCENT / 2, PERCENT / 2);
	for (u32 i = 0; i < 5; i++) {
		script(&players[i], 0, 200, MIXED);
		players[i].window = 1 + i * i * i;
	}
	party_start(self->party);
	EXPECT_TRUE(party_finish(self->party));
}

/* Five flood member 0. Returns the least share, in percent of the greatest. */
static u32 flood(struct party *party, u32 length)
{
	struct player *reader = &party->players[0];
	u32 least = U32_MAX, most = 0;

	for (u32 i = 1; i < 6; i++) {
		script(&party->players[i], MEMBER(0), 2500, length);
		party->players[i].shortest = length;
	}
	party_start(party);
	REQUIRE(player_reach(reader, 1000));
	memset(reader->received_from, 0, sizeof(reader->received_from));
	REQUIRE(player_reach(reader, 3000));
	for (u32 i = 1; i < 6; i++) {
		least = min_t(u32, least, reader->received_from[i]);
		most = max_t(u32, most, reader->received_from[i]);
		party->players[i].quota = 0;
		REQUIRE(!party->players[i].received);
	}
	REQUIRE(party_finish(party));
	return least * 100 / most;
}

VIRTUAL_TEST(group, five_share_a_slow_reader_under_faults)
{
	struct player *players = PARTY(.count = 6);

	disturb(self->party, PERCENT / 2, PERCENT / 2);
	players[0].read_time = MS(1);
	EXPECT_LE(95, flood(self->party, 100));
}

VIRTUAL_TEST(group, five_share_a_full_link_by_dma_and_mailbox)
{
	PARTY(.count = 6, .per_switch = 2, .slow = MEMBER(0),
	      .freescale = MEMBER(4) | MEMBER(5), .gentle = true);
	/* The shares are within two windows of each other, from 400. */
	EXPECT_LE(70, flood(self->party, RIOVC_SEGMENT_MIN));
}

/* Of 5000 messages, long after the start. */
static u32 least_share_in_the_long_run(struct party *party)
{
	struct player *players = party->players;
	u32 least = U32_MAX;

	for (u32 i = 1; i < 6; i++) {
		script(&players[i], MEMBER(0), PARTY_QUOTA_MAX,
		       RIOVC_SEGMENT_MIN);
		players[i].shortest = RIOVC_SEGMENT_MIN;
		players[i].zero_copy = true;
	}
	party_start(party);
	REQUIRE(player_reach(players, 10000));
	memset(players->received_from, 0, sizeof(players->received_from));
	REQUIRE(player_reach(players, 15000));
	for (u32 i = 1; i < 6; i++)
		least = min_t(u32, least, players->received_from[i]);
	return least;
}

/*
 * If a batch by DMA made the link seem faster than it is, rounds would end before
 * the mailbox senders got their share. Only some orders of starting show it.
 */
VIRTUAL_TEST(group, dma_does_not_starve_the_mailbox)
{
	static char seed[16];

	snprintf(seed, sizeof(seed), "RIOVC_SEED=0");
	ASSERT_EQ(0, putenv(seed));
	self->heap = heap_bytes();
	for (u32 i = 1; i <= 6; i++) {
		snprintf(seed, sizeof(seed), "RIOVC_SEED=%u", i);
		if (self->party)
			party_destroy(self->party);
		PARTY(.count = 6, .per_switch = 2, .slow = MEMBER(0),
		      .freescale = MEMBER(4) | MEMBER(5), .gentle = true);
		EXPECT_LE(1000 - 2 * WINDOW,
			  least_share_in_the_long_run(self->party));
	}
}

VIRTUAL_TEST(group, a_sender_with_little_to_say_slows_nobody)
{
	struct player *players = PARTY(.count = 3, .gentle = true);
	u64 took[2];

	script(&players[1], MEMBER(0), 8000, RIOVC_SEGMENT_MIN);
	players[1].shortest = RIOVC_SEGMENT_MIN;
	script(&players[2], MEMBER(0), 0, 8);
	players[2].send_time = 200 * NSEC_PER_USEC;
	party_start(self->party);
	ASSERT_TRUE(player_reach(players, 500));
	for (u32 i = 0; i < 2; i++) {
		const u64 began = virtual_now(self->party->rig);

		ASSERT_TRUE(player_reach(players, players->received + 3000));
		took[i] = virtual_now(self->party->rig) - began;
		send_more(&players[2], 1000);
	}
	EXPECT_LT(0, players->received_from[2]);
	EXPECT_GT(took[0] * 115 / 100, took[1]);
}

VIRTUAL_TEST(group, a_slow_member_holds_back_only_its_own)
{
	struct player *players = PARTY(.count = 3);
	u32 stuck;

	players[2].stalled = true;
	script(&players[0], RIOVC_GROUP_ALL, 1000, 1000);
	script(&players[1], MEMBER(0), 1000, 1000);
	party_start(self->party);
	virtual_run(self->party->rig, MS(500));
	stuck = players[0].sent;
	EXPECT_GE(2 * WINDOW, stuck);
	EXPECT_EQ(stuck, players[1].received);
	EXPECT_EQ(1000, players[0].received);
	EXPECT_EQ(-ETIMEDOUT, riovc_group_flush(players[0].group, 50));

	players[0].to = MEMBER(1);
	send_more(&players[0], 1000);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(stuck + 1000, players[1].received);

	players[2].stalled = false;
	player_poke(&players[2]);
	EXPECT_EQ(0, riovc_group_flush(players[0].group, 1000));
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(stuck, players[2].received);
}

VIRTUAL_TEST(group, a_dead_member_is_reported_once_and_may_return)
{
	struct player *players = PARTY(.count = 3);
	struct player *victim = &players[2];

	players[0].flags = RIOVC_GROUP_SEND_ONLY;
	script(&players[0], RIOVC_GROUP_ALL, 2000, 1000);
	script(victim, RIOVC_GROUP_ALL, 2000, 1000);
	party_start(self->party);
	ASSERT_TRUE(player_reach(victim, 300));
	player_kill(victim);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(2000, players[1].received_from[0]);
	EXPECT_EQ(1, players[1].deaths);
	EXPECT_EQ(1, players[0].send_resets);
	EXPECT_EQ(MEMBER(2), members(&players[0], RIOVC_GROUP_DEAD));
	EXPECT_EQ(-EPIPE, riovc_group_send(players[0].group, MEMBER(2), "", 0,
					   RIOVC_FOREVER));
	EXPECT_EQ(-ECONNRESET, riovc_group_flush(players[0].group, 1000));
	EXPECT_TRUE(error_says("node 3 has died"));
	EXPECT_EQ(0, riovc_group_flush(players[0].group, 1000));

	victim->received = 0;
	victim->quota = victim->sent + 100;
	player_start(victim);
	virtual_run(self->party->rig, MS(600));
	send_more(&players[0], 100);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(100, victim->received);
	EXPECT_EQ(1, players[1].deaths);
}

VIRTUAL_TEST(group, a_silent_node_is_dropped)
{
	struct player *players = PARTY(.count = 3);

	script(&players[0], RIOVC_GROUP_ALL, 0, 1000);
	party_start(self->party);
	/* A member that was never met is awaited, and not dead. */
	virtual_run(self->party->rig, MS(1000));
	send_more(&players[0], 1000);
	ASSERT_TRUE(player_reach(&players[2], 100));
	players[2].stalled = true;
	virtual_link(self->party->rig, party_node(2), false);
	virtual_run(self->party->rig, MS(12000));
	EXPECT_EQ(1000, players[1].received);
	EXPECT_EQ(1, players[0].deaths);
	EXPECT_EQ(MEMBER(2), members(&players[1], RIOVC_GROUP_DEAD));
}

VIRTUAL_TEST(group, a_sender_comes_and_goes_without_the_absent)
{
	struct player *players = PARTY(.count = 4);

	disturb(self->party, PERCENT, PERCENT);
	players[0].flags = RIOVC_GROUP_RECV_ONLY;
	player_start(&players[0]);
	for (u32 round = 1; round <= 10; round++) {
		script(&players[1], MEMBER(0), 30 * round, 1000);
		player_start(&players[1]);
		while (players[1].sent < players[1].quota)
			virtual_run(self->party->rig, MS(1));
		EXPECT_EQ(0, members(&players[1], RIOVC_GROUP_SENDING));
		EXPECT_EQ(0, player_leave(&players[1]));
		virtual_run(self->party->rig, MS(600));
		EXPECT_EQ(30 * round, players[0].received);
		EXPECT_EQ(round, players[0].ends);
	}
	EXPECT_EQ(0, players[0].deaths);
	EXPECT_EQ(MEMBER(1), members(&players[0], RIOVC_GROUP_LEFT));
	EXPECT_EQ(MEMBER(2) | MEMBER(3),
		  members(&players[0], RIOVC_GROUP_AWAITED));
	EXPECT_EQ(0, player_leave(&players[0]));
}

VIRTUAL_TEST(group, one_that_leaves_early_fails_the_flush)
{
	struct player *players = PARTY(.count = 2);

	for (u32 i = 0; i < 2; i++) {
		players[i].stalled = true;
		script(&players[i], RIOVC_GROUP_ALL, WINDOW + 20, 1000);
	}
	party_start(self->party);
	virtual_run(self->party->rig, MS(100));
	EXPECT_EQ(-EAGAIN, riovc_group_shutdown(players[1].group, 0));
	EXPECT_EQ(-EPIPE, riovc_group_flush(players[0].group, 1000));
	EXPECT_TRUE(error_says("node 2 has left"));

	players[0].stalled = false;
	player_poke(&players[0]);
	EXPECT_EQ(0, player_leave(&players[1]));
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_EQ(WINDOW + 20, players[0].received);
}

VIRTUAL_TEST(group, sixty_four_members)
{
	struct player *players = PARTY(.count = 64);

	for (u32 i = 0; i < 64; i += 9)
		script(&players[i], 0, 6, 200);
	party_start(self->party);
	ASSERT_TRUE(party_finish(self->party));
	EXPECT_LT(0, players[0].received_from[63]);
	EXPECT_LT(0, players[63].received_from[0]);
	EXPECT_EQ(0, player_leave(&players[63]));
}

int main(int argc, char **argv)
{
	print_seed();
	return test_harness_run(argc, argv);
}
