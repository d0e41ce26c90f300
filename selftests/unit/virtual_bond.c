// SPDX-License-Identifier: MIT
/*
 * A bond is a channel: its calls, its close, and the loss of its peer.
 *
 * riovc-test: unit -
 */
#include "lib/bond/bond.h"
#include "selftests/support/virtual_bond_test.h"

VIRTUAL_TEST(bond, both_ways_with_every_size)
{
	CREATE(.links = 4);
	*A = (struct talker){ .quota = 3000, .longest = 40 * FULL };
	*B = (struct talker){ .quota = 3000,
			      .longest = MIXED,
			      .zero_copy = true };
	open_both(&self->duplex);
	ASSERT_TRUE(finish(&self->duplex));
	virtual_run(RIG, MS(100));

	EXPECT_EQ(4, riovc_bond_links(A->channel));
	for (u32 i = 0; i < 4; i++) {
		EXPECT_EQ(RIOVC_BOND_ACTIVE, LINK(A, i, STATE));
		EXPECT_LT(0, LINK(A, i, BYTES_SENT));
		EXPECT_LT(0, LINK(A, i, BYTES_RECEIVED));
		EXPECT_EQ(!variant->mailbox, LINK(A, i, PATH));
	}
	EXPECT_EQ(!variant->mailbox, riovc_stat(A->channel, RIOVC_STAT_PATH));
	EXPECT_EQ(RIOVC_NM, riovc_stat(A->channel, RIOVC_STAT_STATE));
	EXPECT_EQ(3000, riovc_stat(A->channel, RIOVC_STAT_MESSAGES_ACKED));
	EXPECT_EQ(B->received_bytes,
		  riovc_stat(A->channel, RIOVC_STAT_BYTES_ACKED));
	EXPECT_EQ(0, riovc_stat(B->channel, RIOVC_STAT_DROPS_INVALID));
}

VIRTUAL_TEST(bond, messages_as_long_as_a_marker)
{
	CREATE(.links = 2);
	*A = (struct talker){ .quota = 2000,
			      .shortest = sizeof(struct bond_marker) - 1,
			      .longest = sizeof(struct bond_marker) + 1 };
	open_both(&self->duplex);
	EXPECT_TRUE(finish(&self->duplex));
}

VIRTUAL_TEST(bond, the_least_window_and_pool_carry_the_longest_message)
{
	CREATE(.links = 3, .pool_limit = MIB);
	*A = (struct talker){ .quota = 150, .longest = MIB / 4, .window = 1 };
	*B = *A;
	open_both(&self->duplex);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_EQ(MIB / 4, riovc_stat(A->channel, RIOVC_STAT_MESSAGE_MAX));
}

VIRTUAL_TEST(bond, unequal_links_carry_their_shares)
{
	/* A Tsi721's mailbox pauses at random, whatever its link's speed. */
	const bool steady = !variant->mailbox || variant->freescale;

	CREATE(.links = 2, .lanes = { 1, 4 }, .gentle = true);
	*A = (struct talker){ .quota = 4000,
			      .shortest = FULL,
			      .longest = FULL };
	open_both(&self->duplex);
	virtual_run(RIG, MS(50));

	/* The second time, the fast link has been seen to take 30 ms for a run. */
	for (u32 i = 0; i < 2; i++) {
		const s64 share = share_of(&self->duplex, 0, 8000);

		EXPECT_LE(steady ? 17 : 1, share);
		EXPECT_GE(steady ? 23 : 99, share);
		send_more(A, 1000);
		ASSERT_TRUE(receive_more(B, 500));
		set_link(&self->duplex, 1, false);
		virtual_run(RIG, MS(30));
		set_link(&self->duplex, 1, true);
		virtual_run(RIG, MS(2000));
	}
}

VIRTUAL_TEST(bond, a_flush_waits_for_no_timer)
{
	CREATE(.links = 3, .gentle = true);
	*A = (struct talker){ .quota = 1, .longest = 100 };
	open_both(&self->duplex);
	virtual_run(RIG, MS(50));
	send_more(A, 3);
	ASSERT_TRUE(finish(&self->duplex));

	EXPECT_EQ(-EAGAIN, riovc_flush(A->channel, RIOVC_NOWAIT));
	talker_poke(A);
	virtual_run(RIG, MS(2));
	EXPECT_EQ(0, riovc_flush(A->channel, RIOVC_NOWAIT));
}

VIRTUAL_TEST(bond, a_reader_that_stalls_or_stops_is_flow_control)
{
	CREATE(.links = 3, .peer_timeout_ms = 1000);
	*A = (struct talker){ .quota = 2000, .shortest = 64, .longest = FULL };
	B->stalled = true;
	open_both(&self->duplex);
	virtual_run(RIG, MS(2000));
	EXPECT_EQ(RIOVC_CGST, state_of(A));
	/* A window has arrived, and another is queued. */
	EXPECT_EQ(2 * 3 * 64, A->sent);

	B->stalled = false;
	talker_poke(B);
	ASSERT_TRUE(receive_more(B, 500));
	duplex_stop(END_B, true);
	virtual_run(RIG, MS(3000));
	duplex_stop(END_B, false);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_EQ(0, A->resets + B->resets);
	for (u32 i = 0; i < 3; i++)
		EXPECT_EQ(0, LINK(A, i, FAILURES));
}

VIRTUAL_TEST(bond, suspending_holds_data_back)
{
	CREATE(.links = 2);
	*A = (struct talker){ .quota = 500, .longest = MIXED };
	open_both(&self->duplex);
	riovc_suspend(A->channel);
	virtual_run(RIG, MS(300));
	EXPECT_EQ(RIOVC_HG, state_of(A));
	EXPECT_LT(0, A->sent);
	EXPECT_EQ(0, B->received);
	riovc_resume(A->channel);
	talker_poke(A);
	EXPECT_TRUE(finish(&self->duplex));
}

VIRTUAL_TEST(bond, a_close_delivers_all_though_a_link_is_down)
{
	CREATE(.links = 3);
	*A = (struct talker){ .quota = 1500, .longest = MIXED, .closes = true };
	open_both(&self->duplex);
	ASSERT_TRUE(receive_more(B, 1400));
	set_link(&self->duplex, 1, false);
	ASSERT_TRUE(finish(&self->duplex));
	virtual_run(RIG, MS(300));

	EXPECT_TRUE(A->shut);
	EXPECT_EQ(0, A->shutdown_result);
	EXPECT_TRUE(B->drained);
	EXPECT_EQ(0, riovc_close(B->channel, RIOVC_NOWAIT));
	EXPECT_EQ(0, riovc_close(A->channel, RIOVC_NOWAIT));

	/* The names are free again. */
	*A = (struct talker){ .quota = 100, .longest = MIXED };
	*B = (struct talker){};
	open_both(&self->duplex);
	EXPECT_TRUE(finish(&self->duplex));
}

VIRTUAL_TEST(bond, a_reader_that_closes_early_leaves_messages_in_doubt)
{
	CREATE(.links = 2);
	*A = (struct talker){ .quota = TALKER_ENDLESS,
			      .longest = MIXED,
			      .closes = true };
	open_both(&self->duplex);
	ASSERT_TRUE(receive_more(B, 500));
	B->closes = true;
	talker_poke(B);
	virtual_run(RIG, MS(300));

	EXPECT_TRUE(A->shut && B->shut);
	EXPECT_EQ(-EPIPE, A->shutdown_result);
	EXPECT_LE(B->received, A->doubt_first);
	EXPECT_EQ(A->sent, A->doubt_first + A->doubt_count);
}

VIRTUAL_TEST(bond, a_held_buffer_outlasts_the_bond)
{
	struct riovc_buf *buf;
	char text[8];

	CREATE(.links = 2);
	B->stalled = true;
	open_both(&self->duplex);
	virtual_run(RIG, MS(50));
	ASSERT_EQ(0, riovc_send(A->channel, "one", 4, RIOVC_NOWAIT));
	ASSERT_EQ(0, riovc_send(A->channel, "two", 4, RIOVC_NOWAIT));
	virtual_run(RIG, MS(50));

	ASSERT_EQ(4, riovc_recv(B->channel, text, sizeof(text), RIOVC_NOWAIT));
	ASSERT_EQ(0, riovc_recv_buf(B->channel, &buf, RIOVC_NOWAIT));
	riovc_close(B->channel, RIOVC_NOWAIT);
	virtual_run(RIG, MS(50));
	EXPECT_STREQ("two", riovc_buf_data(buf));
	riovc_release(buf);
}

static void restart_reader(struct __test_metadata *_metadata,
			   struct duplex *duplex, u64 reported_within)
{
	struct talker *writer = &duplex->a.talker, *reader = &duplex->b.talker;
	const u64 received = reader->received;
	const u32 resets = writer->resets;

	duplex_restart(&duplex->b);
	reader->stalled = true;
	duplex_open(&duplex->b);
	virtual_run(duplex->rig, reported_within);
	ASSERT_EQ(resets + 1, writer->resets);
	EXPECT_LT(0, writer->doubt_count);
	if (!resets)
		EXPECT_GE(received, writer->doubt_first);

	/* The reader checks that these are whole, in order, and all new. */
	reader->stalled = false;
	talker_poke(reader);
	ASSERT_TRUE(receive_more(reader, 1000));
	EXPECT_EQ(writer->doubt_first + writer->doubt_count,
		  reader->heard.first);
	EXPECT_EQ(resets + 1, writer->resets);
	EXPECT_EQ(0, reader->resets);
}

VIRTUAL_TEST(bond, a_restart_of_the_peer_is_reported_once)
{
	CREATE(.links = 3);
	*A = (struct talker){ .quota = TALKER_ENDLESS, .longest = MIXED };
	open_both(&self->duplex);
	ASSERT_TRUE(receive_more(B, 1000));
	restart_reader(_metadata, &self->duplex, MS(100));

	/* This lane cannot hear of it, and is not waited for. */
	set_link(&self->duplex, 0, false);
	restart_reader(_metadata, &self->duplex, MS(2000));
	A->quota = A->sent;
	set_link(&self->duplex, 0, true);
	virtual_run(RIG, MS(3000));
	EXPECT_TRUE(is_used(&self->duplex, 0));
	EXPECT_EQ(2, A->resets);
}

VIRTUAL_TEST(bond, an_ordinary_peer_is_refused)
{
	char byte;

	CREATE(.links = 2);
	*B = (struct talker){ .quota = 1, .longest = 100 };
	talker_open(B, RIG, END_B->ports[0], "bond", duplex_id(END_A, 0));
	A->stalled = true;
	duplex_open(END_A);
	virtual_run(RIG, MS(500));

	EXPECT_EQ(-EPROTO, riovc_send(A->channel, "", 1, RIOVC_NOWAIT));
	EXPECT_STREQ(
		"channel \"bond\": this end is bonded, and the one on node 32 is not",
		riovc_last_error());
	EXPECT_EQ(-EPROTO, riovc_recv(A->channel, &byte, 1, RIOVC_NOWAIT));
	EXPECT_EQ(0, riovc_bond_links(B->channel));
	EXPECT_EQ(0, B->sent + B->resets);

	/* It still waits, and takes an end of its own kind. */
	riovc_close(A->channel, RIOVC_NOWAIT);
	*A = (struct talker){};
	talker_open(A, RIG, END_A->ports[0], "bond", duplex_id(END_B, 0));
	EXPECT_TRUE(finish(&self->duplex));
}

VIRTUAL_TEST(bond, a_link_that_one_end_names_stays_down)
{
	CREATE(.links = 3);
	*A = (struct talker){ .quota = 500, .longest = MIXED };
	duplex_open(END_A);
	self->duplex.plan.links = 2;
	duplex_open(END_B);
	EXPECT_TRUE(finish(&self->duplex));
	EXPECT_EQ(RIOVC_BOND_DOWN, LINK(A, 2, STATE));
	EXPECT_EQ(0, LINK(A, 2, BYTES_SENT));
}

/* Keeps A's first message of data, and B's last of one status. */
static bool overhear(void *user, const struct model_message *message)
{
	struct virtual_copy *copies = user;
	const u8 *header = message->data;

	if (!message->from && !(header[0] & 0x80) && !copies[0].message.length)
		virtual_copy(&copies[0], message);
	if (message->from && header[0] == 0x80 && header[2] == RIOVC_FRAME_BOND)
		virtual_copy(&copies[1], message);
	return true;
}

VIRTUAL_TEST(bond, the_wire_is_as_the_manual_says)
{
	static const u8 marker[] = { 1, 0, 0, 0, 0, 0xff, 0xff, 0xf0, 0 };
	static const u8 offer[] = { 1, 0x02, 0, 64, 0x02, 0, 0, 0 };
	static const u8 counts[] = { 0xff, 0xff, 0xf0, 1,  0,	 64,   0,    0,
				     0,	   0,	 0,    56, 0xff, 0xff, 0xf0, 0 };
	static struct virtual_copy copies[2];
	u8 *status = copies[1].bytes + 16;

	CREATE(.links = 1, .uid = 1000, .gentle = true);
	virtual_tap(RIG, overhear, copies);
	*A = (struct talker){ .quota = 1 };
	open_both(&self->duplex);
	virtual_run(RIG, MS(50));
	/* So that a status comes by itself, and not behind the lane's ACK. */
	lane_ask(bond_of(A->channel)->lanes);
	talker_poke(A);
	virtual_run(RIG, MS(50));
	virtual_tap(RIG, NULL, NULL);
	EXPECT_EQ(0, memcmp(copies[0].bytes + 8, marker, sizeof(marker)));
	EXPECT_EQ(0, memcmp(status, offer, sizeof(offer)));
	EXPECT_EQ(0, memcmp(status + 16, counts, sizeof(counts)));

	/* It claims a frame that was never sent, and then work never given. */
	status[19]++;
	virtual_deliver(RIG, &copies[1]);
	status[19]--;
	status[27]++;
	virtual_deliver(RIG, &copies[1]);
	virtual_run(RIG, MS(50));
	send_more(A, 100);
	EXPECT_EQ(2, riovc_stat(A->channel, RIOVC_STAT_DROPS_INVALID));
	EXPECT_TRUE(finish(&self->duplex));
}

VIRTUAL_TEST(bond, a_frame_beyond_the_window_resets_it)
{
	static const u8 marker[] = { MARKER_HEAD, 0, 0, 0, 1, 0, 0, 0, 0 };
	struct riovc_channel *lane;

	CREATE(.links = 2);
	open_both(&self->duplex);
	virtual_run(RIG, MS(100));
	lane = bond_of(A->channel)->lanes[1].channel;
	ASSERT_EQ(0, riovc_send(lane, marker, sizeof(marker), RIOVC_NOWAIT));
	ASSERT_EQ(0, riovc_send(lane, "", 1, RIOVC_NOWAIT));
	virtual_run(RIG, MS(100));
	EXPECT_EQ(1, riovc_stat(B->channel, RIOVC_STAT_DROPS_INVALID));
	EXPECT_EQ(1, A->resets);
	EXPECT_EQ(1, B->resets);
	send_more(A, 100);
	EXPECT_TRUE(finish(&self->duplex));
}

VIRTUAL_TEST(bond, bad_links_are_refused)
{
	static const struct {
		struct riovc_bond_link links[RIOVC_BOND_LINKS_MAX + 1];
		unsigned int count;
		const char *why;
	} cases[] = {
		{ {}, 0, "a bond has 1 to 8 links" },
		{ {}, 9, "a bond has 1 to 8 links" },
		{ { { 2, 32, 0, 0 } }, 1, "the context has no port 2" },
		{ { { 0, -1U, 0, 0 } }, 1, "link 0 needs a peer's id" },
		{ { { 0, 32, 2, 0 } }, 1, "link 0 has flags" },
		{ { { 0, 32, 0, 0 }, { 0, 33, 0, 0 } },
		  2,
		  "have the same port" },
		{ { { 0, 32, 0, 0 }, { 1, 32, 0, 0 } },
		  2,
		  "have the same peer" },
		{ { { 0, 32, RIOVC_BOND_LINK_SPARE, 0 } },
		  1,
		  "that is no spare" },
	};
	const struct riovc_bond_link links[] = { { 0, 32, 0, 0 },
						 { 1, 33, 0, 0 } };
	struct riovc_channel *channel, *other;
	struct riovc_context *context;

	CREATE(.links = 2);
	context = END_A->ports[0]->context;
	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-EINVAL,
			  riovc_bond_open(context, "x", cases[i].links,
					  cases[i].count, NULL, &channel));
		EXPECT_NE(NULL, strstr(riovc_last_error(), cases[i].why));
	}

	/* A bond that fails at its second link gives the first one back. */
	ASSERT_EQ(0, riovc_bond_open(context, "x", links + 1, 1, NULL, &other));
	EXPECT_EQ(-EADDRINUSE,
		  riovc_bond_open(context, "x", links, 2, NULL, &channel));
	EXPECT_EQ(0, riovc_open(context, "x", 32, NULL, &channel));
	EXPECT_EQ(-EINVAL, riovc_bond_stat(channel, 0, RIOVC_BOND_STAT_STATE));
	EXPECT_EQ(-EINVAL, riovc_bond_stat(other, 1, RIOVC_BOND_STAT_STATE));
	EXPECT_EQ(-EINVAL, riovc_bond_stat(other, 0, 1000));
}

TEST_HARNESS_MAIN
