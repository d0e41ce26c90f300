// SPDX-License-Identifier: MIT
/*
 * Bonds whose links fail, degrade and return. The talkers check every byte.
 *
 * riovc-test: unit -
 */
#include <uapi/riovc_link.h>

#include "lib/api/context.h"
#include "selftests/support/virtual_bond_test.h"

static void start_both_ways(struct duplex *duplex)
{
	duplex->a.talker = (struct talker){ .longest = MIXED };
	duplex->b.talker = (struct talker){ .longest = 200, .zero_copy = true };
	open_both(duplex);
	trickle(duplex, MS(50));
}

/* Stop it in the middle of a burst at the links' full rate. */
static bool get_busy(struct duplex *duplex)
{
	send_more(&duplex->a.talker, 1000);
	return receive_more(&duplex->b.talker, 500);
}

VIRTUAL_TEST(bond, a_spare_takes_over_in_time_and_gives_way_again)
{
	u64 quota;

	CREATE(.links = 3, .spares = 1, .uid = 1000 * variant->mailbox);
	start_both_ways(&self->duplex);
	EXPECT_EQ(RIOVC_BOND_SPARE, LINK(A, 2, STATE));
	EXPECT_EQ(0, share_of(&self->duplex, 2, 500));

	ASSERT_TRUE(get_busy(&self->duplex));
	set_link(&self->duplex, 0, false);
	quota = A->quota;
	trickle(&self->duplex, FAILOVER);
	EXPECT_LE(quota, B->received);
	EXPECT_EQ(RIOVC_BOND_DOWN, LINK(A, 0, STATE));
	EXPECT_EQ(RIOVC_BOND_ACTIVE, LINK(A, 2, STATE));
	EXPECT_EQ(1, LINK(A, 0, FAILURES));
	EXPECT_LT(0, LINK(A, 1, TAKEN_OVER) + LINK(A, 2, TAKEN_OVER));
	EXPECT_TRUE(is_used(&self->duplex, 2));

	set_link(&self->duplex, 0, true);
	trickle(&self->duplex, MS(1200));
	EXPECT_EQ(RIOVC_BOND_ACTIVE, LINK(A, 0, STATE));
	EXPECT_EQ(RIOVC_BOND_SPARE, LINK(A, 2, STATE));
	EXPECT_TRUE(is_used(&self->duplex, 0));
	EXPECT_EQ(0, share_of(&self->duplex, 2, 500));
	EXPECT_EQ(0, A->resets + B->resets);
}

VIRTUAL_TEST(bond, a_stream_does_not_wait_for_the_verdict)
{
	CREATE(.links = 3, .gentle = true);
	start_both_ways(&self->duplex);
	ASSERT_TRUE(get_busy(&self->duplex));
	set_link(&self->duplex, 1, false);
	send_more(A, 1000);
	ASSERT_TRUE(finish(&self->duplex));
	EXPECT_EQ(RIOVC_BOND_ACTIVE, LINK(A, 1, STATE));
}

VIRTUAL_TEST(bond, one_message_on_a_link_that_died_while_idle)
{
	CREATE(.links = 2, .spares = 1);
	*A = (struct talker){ .quota = 1, .longest = 100 };
	open_both(&self->duplex);
	virtual_run(RIG, MS(1000));
	set_link(&self->duplex, 0, false);
	send_more(A, 1);
	virtual_run(RIG, FAILOVER);
	EXPECT_EQ(2, B->received);
}

VIRTUAL_TEST(bond, a_dead_link_keeps_no_more_than_a_window)
{
	const struct pool *pool;

	CREATE(.links = 2, .peer_timeout_ms = 1000);
	start_both_ways(&self->duplex);
	pool = &END_A->ports[0]->context->endpoints[0]->pool;
	ASSERT_TRUE(get_busy(&self->duplex));
	set_link(&self->duplex, 1, false);
	send_more(A, 5000);
	ASSERT_TRUE(finish(&self->duplex));
	virtual_run(RIG, FAILOVER);
	EXPECT_GE(2 * 64 * 4096, pool->used[CLUSTER_SEND]);

	/* Its lane times out, lets go of those, and later connects again. */
	trickle(&self->duplex, MS(1500));
	virtual_run(RIG, MS(50));
	EXPECT_EQ(0, pool->used[CLUSTER_SEND]);
	set_link(&self->duplex, 1, true);
	virtual_run(RIG, MS(2000));
	EXPECT_TRUE(is_used(&self->duplex, 1));
	EXPECT_EQ(0, A->resets + B->resets);
}

VIRTUAL_TEST(bond, a_flapping_link_is_shunned_for_longer_each_time)
{
	CREATE(.links = 2);
	start_both_ways(&self->duplex);
	for (u32 i = 0; i < 8; i++) {
		set_link(&self->duplex, 1, false);
		trickle(&self->duplex, FAILOVER);
		set_link(&self->duplex, 1, true);
		trickle(&self->duplex, MS(50));
		virtual_run(RIG, MS(650));
	}
	EXPECT_TRUE(finish(&self->duplex));
	/* After 250 and 500 ms it was used again, and after a second never. */
	EXPECT_GE(3, LINK(A, 1, FAILURES));
	EXPECT_EQ(RIOVC_BOND_RECOVERING, LINK(A, 1, STATE));

	/* But it is better than none. */
	set_link(&self->duplex, 0, false);
	EXPECT_EQ(100, share_of(&self->duplex, 1, 100));
	EXPECT_EQ(0, A->resets + B->resets);
}

VIRTUAL_TEST(bond, an_ordinary_user_moves_off_a_lossy_link)
{
	CREATE(.links = 2, .spares = 1, .uid = 1000);
	start_both_ways(&self->duplex);
	virtual_fault(RIG, "a0", 20 * PERCENT, 0);
	send_more(A, 2000);
	trickle(&self->duplex, FAILOVER);
	EXPECT_LE(RIOVC_BOND_LOSSY, LINK(A, 0, STATE));
	EXPECT_EQ(0, LINK(A, 0, CARRYING));
	EXPECT_EQ(RIOVC_BOND_ACTIVE, LINK(A, 1, STATE));

	virtual_fault(RIG, "a0", 0, 0);
	trickle(&self->duplex, MS(1500));
	EXPECT_EQ(100, share_of(&self->duplex, 0, 500));
}

/* The counter leaks by 10 a second, and is degraded from 4. */
static void arm(struct virtual_rig *rig, const char *node)
{
	struct riovc_rates rates = {
		.site.port = RIOVC_PORT_ENTRY,
		.mask = RIOVC_RATES_ENABLE | RIOVC_RATES_RATE |
			RIOVC_RATES_THRESHOLDS,
		.enable = 0x00040000, /* a packet's CRC */
		.rate = 0x04030000,
		.thresholds = 0xff040000,
	};
	struct port *port = virtual_port(rig, node);

	if (port_call(port, RIOVC_IOC_RATES, &rates))
		virtual_fail(rig, "%s", riovc_last_error());
	port->ops->close(port);
}

VIRTUAL_TEST(bond, both_ends_move_off_a_degraded_port)
{
	struct model_request errors = {
		.command = MODEL_FAULT,
		.fault = { .mask = MODEL_FAULT_CRC_ERRORS, .crc_errors = 6 },
	};

	CREATE(.links = 3, .spares = 1);
	arm(RIG, "b1");
	start_both_ways(&self->duplex);
	virtual_control(RIG, "b1", &errors);
	trickle(&self->duplex, FAILOVER);
	EXPECT_EQ(RIOVC_BOND_DEGRADED, LINK(A, 1, STATE));
	EXPECT_EQ(RIOVC_BOND_DEGRADED, LINK(B, 1, STATE));
	EXPECT_EQ(1, LINK(A, 2, CARRYING));
	EXPECT_EQ(0, share_of(&self->duplex, 1, 500));

	virtual_run(RIG, MS(1500));
	EXPECT_EQ(RIOVC_BOND_ACTIVE, LINK(A, 1, STATE));
	EXPECT_TRUE(is_used(&self->duplex, 1));
}

/* Of link 0. Probes and statuses pass. */
static bool lose_data(void *user, const struct model_message *message)
{
	const u8 *header = message->data;

	return message->from || header[0] & 0x80;
}

VIRTUAL_TEST(bond, a_link_that_answers_but_delivers_nothing)
{
	CREATE(.links = 2, .spares = 1, .uid = 1000);
	*A = (struct talker){ .quota = 1, .longest = 100 };
	open_both(&self->duplex);
	virtual_run(RIG, MS(1000));
	virtual_tap(RIG, lose_data, NULL);
	send_more(A, 1);
	virtual_run(RIG, FAILOVER);
	EXPECT_EQ(2, B->received);
	EXPECT_EQ(RIOVC_BOND_STALLED, LINK(A, 0, STATE));
}

VIRTUAL_TEST(bond, a_lane_that_has_restarted_gets_its_frames_again)
{
	CREATE(.links = 2, .uid = 1000);
	*A = (struct talker){ .quota = 1, .longest = 100 };
	open_both(&self->duplex);
	virtual_run(RIG, MS(1000));
	virtual_tap(RIG, lose_data, NULL);
	set_link(&self->duplex, 1, false);
	send_more(A, 100);
	virtual_run(RIG, MS(12000));
	EXPECT_EQ(1, B->received);

	set_link(&self->duplex, 1, true);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_EQ(0, A->resets + B->resets);
}

VIRTUAL_TEST(bond, every_link_drops_and_repeats)
{
	CREATE(.links = 3);
	for (u32 i = 0; i < 3; i++)
		virtual_fault(RIG, duplex_node(END_A, i), 5 * PERCENT,
			      5 * PERCENT);
	*A = (struct talker){ .quota = 1500, .longest = MIXED };
	*B = *A;
	open_both(&self->duplex);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_LT(0, riovc_stat(A->channel, RIOVC_STAT_RETRANSMITS));
	EXPECT_EQ(0, A->resets + B->resets);
}

static void set_all(struct duplex *duplex, bool up)
{
	for (u32 i = 0; i < duplex->plan.links; i++)
		set_link(duplex, i, up);
}

VIRTUAL_TEST(bond, all_links_down)
{
	u64 received;

	CREATE(.links = 3, .spares = 1, .peer_timeout_ms = 3000);
	start_both_ways(&self->duplex);
	ASSERT_TRUE(get_busy(&self->duplex));
	set_all(&self->duplex, false);
	virtual_run(RIG, MS(2000));
	EXPECT_EQ(RIOVC_BOND_DOWN, LINK(A, 2, STATE));
	set_link(&self->duplex, 2, true);
	ASSERT_TRUE(finish(&self->duplex));
	set_all(&self->duplex, true);
	virtual_run(RIG, MS(2000));
	EXPECT_EQ(0, A->resets + B->resets);

	ASSERT_TRUE(get_busy(&self->duplex));
	set_all(&self->duplex, false);
	virtual_run(RIG, MS(2800));
	EXPECT_EQ(0, A->resets + B->resets);
	virtual_run(RIG, MS(800));
	received = B->received;
	EXPECT_EQ(1, A->resets);
	EXPECT_EQ(1, B->resets);
	EXPECT_GE(received, A->doubt_first);
	EXPECT_LE(received, A->doubt_first + A->doubt_count);
	EXPECT_EQ(A->sent, A->doubt_first + A->doubt_count);

	set_all(&self->duplex, true);
	send_more(A, 10);
	send_more(B, 10);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_EQ(2, A->resets + B->resets);
}

VIRTUAL_TEST(bond, it_lasts_until_its_last_mport_is_removed)
{
	struct model_request first = { .command = MODEL_REMOVE }, last = first;

	CREATE(.links = 2);
	start_both_ways(&self->duplex);
	ASSERT_TRUE(get_busy(&self->duplex));
	virtual_control(RIG, "a0", &first);
	trickle(&self->duplex, MS(1500));
	EXPECT_EQ(100, share_of(&self->duplex, 1, 500));
	EXPECT_EQ(0, A->resets + B->resets);

	A->stalled = true;
	talker_poke(A);
	virtual_control(RIG, "a1", &last);
	EXPECT_EQ(-ENODEV, riovc_send(A->channel, "", 1, RIOVC_NOWAIT));
}

VIRTUAL_TEST(bond, a_removed_mport_does_not_cut_an_outage_short)
{
	struct model_request removal = { .command = MODEL_REMOVE };

	CREATE(.links = 2);
	start_both_ways(&self->duplex);
	set_link(&self->duplex, 1, false);
	virtual_run(RIG, MS(500));
	virtual_control(RIG, "b0", &removal);
	send_more(A, 100);
	virtual_run(RIG, MS(3000));
	set_link(&self->duplex, 1, true);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_EQ(0, A->resets + B->resets);
}

/* Outages stay shorter than the peer time-out, but for those of single links. */
static void do_mischief(struct duplex *duplex, u64 *random, u32 haven)
{
	const u32 link = talker_random(random) % duplex->plan.links;
	const u32 choice = talker_random(random) % 8;
	const char *node = duplex_node(choice & 1 ? &duplex->a : &duplex->b,
				       link);

	if (choice < 3 && link != haven)
		set_link(duplex, link, false);
	else if (choice < 5)
		set_link(duplex, link, true);
	else if (choice < 7)
		virtual_fault(duplex->rig, node,
			      talker_random(random) % 3 * 2 * PERCENT,
			      talker_random(random) % 3 * 2 * PERCENT);
	else
		send_more(&duplex->a.talker, 200);
}

VIRTUAL_TEST(bond, faults_at_random)
{
	u64 random = virtual_seed();
	const u32 links = 2 + talker_random(&random) % 4;
	const u32 haven = talker_random(&random) % links;

	CREATE(.links = links, .spares = talker_random(&random) % links,
	       .peer_timeout_ms = 2000, .lanes = { 4, 1, 2 },
	       .pool_limit = MIB << talker_random(&random) % 4);
	*A = (struct talker){ .longest = 20 * FULL,
			      .window = 1 << talker_random(&random) % 9 };
	*B = (struct talker){ .longest = MIXED, .zero_copy = true };
	open_both(&self->duplex);
	virtual_run(RIG, MS(50));
	for (u32 i = 0; i < 60; i++) {
		do_mischief(&self->duplex, &random, haven);
		trickle(&self->duplex, MS(5));
		virtual_run(RIG, MS(1) << talker_random(&random) % 11);
	}
	ASSERT_TRUE(finish(&self->duplex));
	A->closes = B->closes = true;
	talker_poke(A);
	talker_poke(B);
	virtual_run(RIG, PATIENCE);
	EXPECT_TRUE(A->shut && B->shut);
	EXPECT_EQ(0, A->resets + B->resets);
	EXPECT_EQ(A->sent, B->received);
	EXPECT_EQ(B->sent, A->received);
}

TEST_HARNESS_MAIN
