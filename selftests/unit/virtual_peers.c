// SPDX-License-Identifier: MIT
/*
 * Peers that stall, stop, die and restart, and the channels beside them.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_pair.h"
#include "selftests/support/virtual_written.h"

#define PEER_TIMEOUT MS(10000)
#define WINDOW 64
#define STALE_MAX 48

#define ENDLESS_PIPE    \
	((struct pipe){ \
		.writer = { .quota = TALKER_ENDLESS, .longest = MIXED } })

static void allow(struct talker *writer, u64 more)
{
	writer->quota = writer->sent + more;
	talker_poke(writer);
}

/* Send a message every 10 ms, and return the longest that one took. */
static u64 trickle(struct pipe *pipe, u64 duration)
{
	struct virtual_rig *rig = pipe->writer.rig;
	const u64 end = virtual_now(rig) + duration;
	u64 worst = 0;

	while (virtual_now(rig) < end) {
		const u64 began = virtual_now(rig);

		allow(&pipe->writer, 1);
		if (!pipe_finish(pipe))
			return U64_MAX;
		worst = max_t(u64, worst, virtual_now(rig) - began);
		virtual_run(rig, MS(10));
	}
	return worst;
}

/* All before the range arrived, and the range ends with the last one sent. */
static void expect_doubt(struct __test_metadata *_metadata,
			 const struct talker *writer, u64 sent, u64 arrived)
{
	EXPECT_EQ(1, writer->resets);
	EXPECT_LE(writer->doubt_first, arrived);
	EXPECT_GE(writer->doubt_first + WINDOW, arrived);
	EXPECT_EQ(sent, writer->doubt_first + writer->doubt_count);
	EXPECT_GT(sent, arrived);
}

VIRTUAL_TEST(pair, a_stalled_reader_holds_up_only_its_own_channel)
{
	struct pipe stalled = {
		.writer = { .quota = 1000, .shortest = 4000, .longest = 4000 },
		.reader.stalled = true,
	};
	struct pipe beside = { .writer = { .quota = 3000, .longest = MIXED } };

	virtual_fault(self->rig, node(A), 2 * PERCENT, PERCENT);
	pipe_open(&stalled, self->rig, self->a, self->b, "stalled");
	virtual_run(self->rig, MS(2000));
	pipe_open(&beside, self->rig, self->a, self->b, "beside");
	ASSERT_TRUE(pipe_finish(&beside));
	virtual_run(self->rig, 6 * PEER_TIMEOUT);

	/* One window is with the reader, and one in the writer's queue. */
	EXPECT_EQ(RIOVC_CGST, state_of(&stalled.writer));
	EXPECT_EQ(2 * WINDOW, stalled.writer.sent);
	EXPECT_EQ(WINDOW,
		  talker_count(&stalled.writer, RIOVC_STAT_MESSAGES_ACKED));

	stalled.reader.stalled = false;
	talker_poke(&stalled.reader);
	ASSERT_TRUE(pipe_finish(&stalled));
	EXPECT_EQ(0, stalled.writer.resets + stalled.reader.resets);
}

VIRTUAL_TEST(pair, a_stopped_process_is_not_dead_and_holds_up_no_other)
{
	struct pipe stopped = ENDLESS_PIPE, beside = {};

	pipe_open(&stopped, self->rig, self->a, self->b, "stopped");
	pipe_open(&beside, self->rig, self->a,
		  talker_process(self->rig, node(B), 0, 0), "beside");
	ASSERT_LT(trickle(&beside, 1), PATIENCE);
	ASSERT_TRUE(receive_more(&stopped.reader, 100));

	self->b->stopped = true;
	EXPECT_LT(trickle(&beside, 3 * PEER_TIMEOUT), MS(50));
	self->b->stopped = false;

	allow(&stopped.writer, 500);
	ASSERT_TRUE(pipe_finish(&stopped));
	EXPECT_EQ(0, stopped.writer.resets + stopped.reader.resets);
}

VIRTUAL_TEST(pair, a_dead_node_is_reported_once_in_time_and_stops_no_other)
{
	struct pipe dead = ENDLESS_PIPE, idle = {}, living = {};
	u64 died, sent;

	pipe_open(&dead, self->rig, self->a, self->b, "dead");
	pipe_open(&idle, self->rig, self->a, self->b, "idle");
	pipe_open(&living, self->rig, self->a, self->c, "living");
	ASSERT_LT(trickle(&living, 1), PATIENCE);
	ASSERT_TRUE(receive_more(&dead.reader, 1000));
	ASSERT_EQ(RIOVC_NM, state_of(&idle.writer));

	virtual_link(self->rig, node(B), false);
	died = virtual_now(self->rig);
	/* The first message to it costs the outbound ring, once. */
	EXPECT_LT(trickle(&living, MS(1000)), MS(600));
	sent = dead.writer.sent;
	EXPECT_LT(trickle(&living, 3 * PEER_TIMEOUT), MS(50));

	expect_doubt(_metadata, &dead.writer, sent, dead.reader.received);
	EXPECT_GE(dead.writer.reset_at - died, PEER_TIMEOUT - MS(10));
	EXPECT_LE(dead.writer.reset_at - died, PEER_TIMEOUT * 11 / 10);
	EXPECT_EQ(1, dead.reader.resets);
	EXPECT_LE(dead.reader.reset_at - died, PEER_TIMEOUT * 11 / 10);
	EXPECT_EQ(1, idle.writer.resets);
	EXPECT_EQ(0, idle.writer.doubt_count);
	EXPECT_EQ(0, pool_sending(&dead.writer));
	EXPECT_EQ(0, living.writer.resets);

	/* It comes back, and what was in doubt is not sent again. */
	virtual_link(self->rig, node(B), true);
	allow(&dead.writer, 500);
	ASSERT_TRUE(pipe_finish(&dead));
	EXPECT_EQ(sent, dead.reader.heard.first);
	EXPECT_EQ(2, dead.writer.resets + dead.reader.resets);
}

VIRTUAL_TEST(pair, the_time_out_is_the_one_that_was_set)
{
	static const u32 timeouts_ms[] = { 1000, 1700, 60000 };

	for (u32 i = 0; i < ARRAY_SIZE(timeouts_ms); i++) {
		const u64 timeout = MS(timeouts_ms[i]);
		struct virtual_process *a = talker_process(self->rig, node(A),
							   0, timeouts_ms[i]);
		struct virtual_process *b = talker_process(self->rig, node(B),
							   0, 0);
		struct pipe pipe = ENDLESS_PIPE;
		u64 died;

		pipe_open(&pipe, self->rig, a, b, "timed");
		ASSERT_TRUE(receive_more(&pipe.reader, 300));
		died = virtual_now(self->rig);
		outage(self->rig, B, 2 * timeout);

		EXPECT_EQ(1, pipe.writer.resets);
		EXPECT_GE(pipe.writer.reset_at - died, timeout - MS(5));
		EXPECT_LE(pipe.writer.reset_at - died, timeout * 11 / 10);
		virtual_kill(a);
		virtual_kill(b);
	}
}

VIRTUAL_TEST(pair, an_outage_within_the_time_out_loses_nothing)
{
	struct pipe busy = ENDLESS_PIPE, idle = {};

	busy.reader = busy.writer;
	pipe_open(&busy, self->rig, self->a, self->b, "busy");
	pipe_open(&idle, self->rig, self->a, self->c, "idle");
	for (u32 i = 0; i < 4; i++) {
		const struct written before = written_by(&busy.writer);

		ASSERT_TRUE(receive_more(&busy.reader, 300));
		expect_written(_metadata, variant->direct,
			       written_since(&busy.writer, before));
		allow(&busy.writer, 1000);
		allow(&busy.reader, 1000);
		outage(self->rig, i % 2 ? A : B, PEER_TIMEOUT - MS(1000));
		ASSERT_TRUE(pipe_finish(&busy));
		virtual_run(self->rig, MS(2300));
		allow(&busy.writer, 1000);
	}
	EXPECT_EQ(0, busy.writer.resets + busy.reader.resets);
	EXPECT_EQ(0, idle.writer.resets + idle.reader.resets);
	EXPECT_EQ(RIOVC_NM, state_of(&idle.writer));
}

VIRTUAL_TEST(pair, a_killed_peer_is_reported_at_once)
{
	struct pipe pipe = ENDLESS_PIPE;
	u64 died;

	pipe_open(&pipe, self->rig, self->a, self->b, "killed");
	ASSERT_TRUE(receive_more(&pipe.reader, 1000));
	expect_written(_metadata, variant->direct, written_by(&pipe.writer));
	virtual_kill(self->b);
	died = virtual_now(self->rig);
	virtual_run(self->rig, 3 * PEER_TIMEOUT);

	expect_doubt(_metadata, &pipe.writer, pipe.writer.sent,
		     pipe.reader.received);
	EXPECT_LE(pipe.writer.reset_at - died, MS(110));
	EXPECT_EQ(RIOVC_UC, state_of(&pipe.writer));
	EXPECT_EQ(0, pool_sending(&pipe.writer));
}

VIRTUAL_TEST(pair, a_lost_notice_of_death_is_made_up_for)
{
	struct virtual_process *victim = talker_process(self->rig, node(B), 0,
							0);
	struct pipe survivor = {}, pipe = {};
	u64 died;

	/* The link's one probe goes to the survivor. */
	pipe_open(&survivor, self->rig, self->a, self->b, "survivor");
	pipe_open(&pipe, self->rig, self->a, victim, "killed");
	virtual_run(self->rig, MS(5000));
	virtual_fault(self->rig, node(B), MODEL_CERTAIN, 0);
	virtual_kill(victim);
	died = virtual_now(self->rig);
	virtual_run(self->rig, MS(1));
	virtual_fault(self->rig, node(B), 0, 0);
	ASSERT_EQ(0, pipe.writer.resets);

	virtual_run(self->rig, 3 * PEER_TIMEOUT);
	EXPECT_EQ(1, pipe.writer.resets);
	EXPECT_LE(pipe.writer.reset_at - died, PEER_TIMEOUT * 3 / 10);
	EXPECT_EQ(0, survivor.writer.resets);
}

/* A connection's first messages, whose sequences its successor will use too. */
static struct {
	struct virtual_copy copies[STALE_MAX];
	u32 count;
} stale;

static bool record(void *user, const struct model_message *message)
{
	if (stale.count < STALE_MAX)
		virtual_copy(&stale.copies[stale.count++], message);
	return true;
}

static void replay(struct virtual_rig *rig)
{
	for (u32 i = 0; i < stale.count; i++)
		if (virtual_deliver(rig, &stale.copies[i]))
			virtual_fail(rig, "a stale message found no room");
}

static void restart(struct __test_metadata *_metadata,
		    FIXTURE_DATA(pair) * self, bool direct, bool reboot)
{
	struct pipe old = ENDLESS_PIPE;
	struct talker *survivor = &old.writer;
	struct talker successor = { .quota = 500, .longest = MIXED };
	struct virtual_rig *rig = self->rig;
	struct written before;
	u64 died, sent;

	old.reader = old.writer;
	virtual_tap(rig, record, NULL);
	pipe_open(&old, rig, self->a, self->b, "restart");
	ASSERT_TRUE(receive_more(&old.reader, 500));
	ASSERT_EQ(STALE_MAX, stale.count);
	expect_written(_metadata, direct, written_by(survivor));

	/* In the dark, so that the successor is the first news. */
	virtual_link(rig, node(B), false);
	died = virtual_now(rig);
	virtual_run(rig, MS(20));
	virtual_kill(self->b);
	if (reboot)
		virtual_reboot(rig, node(B));
	talker_open(&successor, rig, talker_process(rig, node(B), 0, 0),
		    "restart", A);
	virtual_run(rig, MS(20));
	sent = survivor->sent;
	before = written_by(survivor);
	allow(survivor, 500);
	virtual_link(rig, node(B), true);

	/* At every stage of the handshake, and on into the data. */
	while (!successor.received && virtual_now(rig) < died + PEER_TIMEOUT) {
		if (virtual_run_turn(rig, died + PEER_TIMEOUT) &&
		    survivor->resets)
			replay(rig);
		virtual_run(rig, MS(1));
	}
	ASSERT_TRUE(talker_await(&successor, survivor, PATIENCE));
	ASSERT_TRUE(talker_await(survivor, &successor, PATIENCE));
	replay(rig);
	virtual_run(rig, 2 * PEER_TIMEOUT);

	expect_doubt(_metadata, survivor, sent, old.reader.received);
	EXPECT_LE(survivor->reset_at - died, PEER_TIMEOUT / 5);
	EXPECT_EQ(sent, successor.heard.first);
	EXPECT_EQ(500, successor.received);
	EXPECT_EQ(0, successor.resets);
	expect_written(_metadata, direct, written_since(survivor, before));
	EXPECT_GT(core_counters(rig, A).drops[RIOVC_DROP_RX_UNKNOWN_TOKEN], 0);
	EXPECT_GT(core_counters(rig, B).drops[RIOVC_DROP_RX_UNKNOWN_TOKEN], 0);
}

VIRTUAL_TEST(pair, a_restarted_process_gets_no_stale_frame)
{
	restart(_metadata, self, variant->direct, false);
}

VIRTUAL_TEST(pair, a_rebooted_node_gets_no_stale_frame)
{
	restart(_metadata, self, variant->direct, true);
}

VIRTUAL_TEST(pair, a_peer_on_another_mailbox_is_sent_no_message)
{
	const struct riovc_mport_change change = { RIOVC_CHANGE_MAILBOX,
						   .mailbox = 2 };
	struct virtual_rig *rig = fabric(2, variant->freescale & BIT(A),
					 virtual_seed());
	struct pipe pipe = {};
	const char *why;

	ASSERT_EQ(0,
		  riovc_core_change(virtual_core(rig, node(B)), &change, &why));
	pipe_open(&pipe, rig, talker_process(rig, node(A), 0, 0),
		  talker_process(rig, node(B), 0, 0), "astray");
	virtual_run(rig, MS(3000));

	for (u32 id = A; id <= B; id++) {
		const struct riovc_mport_counters counters = core_counters(rig,
									   id);

		EXPECT_EQ(0, counters.tx_messages);
		EXPECT_LT(0, counters.drops[RIOVC_DROP_RX_WRONG_MAILBOX]);
	}
	virtual_destroy(rig);
}

VIRTUAL_TEST(pair, many_lost_notices_take_no_longer_than_one)
{
	struct pipe pipes[12] = {};
	char name[16];

	for (u32 i = 0; i < ARRAY_SIZE(pipes); i++) {
		snprintf(name, sizeof(name), "killed%u", i);
		pipe_open(&pipes[i], self->rig, self->a, self->b, name);
	}
	virtual_run(self->rig, MS(5000));
	virtual_fault(self->rig, node(B), MODEL_CERTAIN, 0);
	virtual_kill(self->b);
	virtual_run(self->rig, MS(1));
	virtual_fault(self->rig, node(B), 0, 0);

	virtual_run(self->rig, MS(2200));
	for (u32 i = 0; i < ARRAY_SIZE(pipes); i++)
		EXPECT_EQ(1, pipes[i].writer.resets);
}

static u32 shortest_time_out_ms(void)
{
	struct riovc_options *options;
	u32 ms = 0;

	if (riovc_options_new(&options))
		abort();
	while (riovc_options_set(options, RIOVC_OPT_PEER_TIMEOUT, ms))
		ms++;
	riovc_options_free(options);
	return ms;
}

VIRTUAL_TEST(pair, the_shortest_time_out_outlasts_a_third_nodes_death)
{
	const u32 timeout_ms = shortest_time_out_ms();
	struct pipe dying = {}, living = {};

	pipe_open(&dying, self->rig, self->a, self->b, "dying");
	pipe_open(&living, self->rig,
		  talker_process(self->rig, node(A), 0, timeout_ms),
		  talker_process(self->rig, node(C), 0, timeout_ms), "living");

	/* Also so soon after the last that the ring's reopening must wait. */
	for (u32 i = 0; i < 30; i++) {
		virtual_run(self->rig, MS(20 + 13 * i));
		allow(&dying.writer, 10);
		outage(self->rig, B, MS(250));
		ASSERT_EQ(0, living.writer.resets + living.reader.resets);
	}
}

VIRTUAL_TEST(pair, no_reply_to_an_old_request_reaches_a_successor)
{
	struct talker old = { .quota = 5, .longest = 64 };
	struct riovc_channel *server, *next;
	u8 data[64];

	ASSERT_EQ(0, riovc_open(self->a->context, "echo", RIOVC_PEER_ANY, NULL,
				&server));
	talker_open(&old, self->rig, self->b, "echo", A);
	virtual_run(self->rig, MS(1000));
	virtual_kill(self->b);
	ASSERT_EQ(0, riovc_open(self->c->context, "echo", A, NULL, &next));
	virtual_run(self->rig, MS(3000));

	EXPECT_EQ(-ECONNRESET, riovc_send(server, "", 0, 1000));
	for (u32 i = 0; i < old.quota; i++) {
		ASSERT_LE(0, riovc_recv(server, data, sizeof(data), 1000));
		virtual_run(self->rig, MS(1000));
		ASSERT_EQ(-ENOTCONN, riovc_send(server, "old", 3, 1000));
		EXPECT_NE(NULL, strstr(riovc_last_error(), "receive until"));
	}
	EXPECT_EQ(-ECONNRESET, riovc_recv(server, data, sizeof(data), 1000));

	ASSERT_EQ(0, riovc_send(server, "n", 1, 5000));
	EXPECT_EQ(1, riovc_recv(next, data, sizeof(data), 5000));
}

/* The reader, which takes any peer, has replied, and the writer is stopped. */
static bool stop_in_mid_handshake(FIXTURE_DATA(pair) * self, struct pipe *pipe)
{
	talker_open(&pipe->reader, self->rig, self->a, "half", RIOVC_PEER_ANY);
	self->a->stopped = true;
	talker_open(&pipe->writer, self->rig, self->b, "half", A);
	virtual_run(self->rig, MS(1000));
	self->b->stopped = true;
	self->a->stopped = false;
	virtual_run(self->rig, MS(1000));
	return state_of(&pipe->reader) == RIOVC_URP;
}

VIRTUAL_TEST(pair, neither_end_is_dead_for_stopping_in_mid_handshake)
{
	struct pipe pipe = { .writer = { .quota = 20, .longest = MIXED } };

	ASSERT_TRUE(stop_in_mid_handshake(self, &pipe));
	virtual_run(self->rig, 3 * PEER_TIMEOUT);
	self->a->stopped = true;
	virtual_run(self->rig, 3 * PEER_TIMEOUT);
	self->a->stopped = false;
	virtual_run(self->rig, MS(1000));
	self->b->stopped = false;

	EXPECT_TRUE(pipe_finish(&pipe));
	EXPECT_EQ(0, pipe.writer.resets + pipe.reader.resets);
}

VIRTUAL_TEST(pair, a_peer_that_dies_in_mid_handshake_keeps_no_other_out)
{
	struct talker next = { .quota = 20, .longest = MIXED };
	struct pipe pipe = {};

	ASSERT_TRUE(stop_in_mid_handshake(self, &pipe));
	talker_open(&next, self->rig, self->c, "half", A);
	virtual_run(self->rig, 2 * PEER_TIMEOUT);
	EXPECT_EQ(0, pipe.reader.received);

	virtual_kill(self->b);
	EXPECT_TRUE(talker_await(&pipe.reader, &next, PEER_TIMEOUT + MS(1000)));
	EXPECT_EQ(0, next.resets + pipe.reader.resets);
}

TEST_HARNESS_MAIN
