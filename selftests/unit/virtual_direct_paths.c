// SPDX-License-Identifier: MIT
/*
 * Which way frames go, what that costs, and what a channel says of it.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_direct.h"

static bool lies_in(const struct riovc_buf *buf, const struct talker *reader,
		    enum riovc_landing_kind kind)
{
	const struct port_region *region =
		&reader->channel->direct.inlets[kind].landing->region;

	for (; buf; buf = riovc_buf_next(buf))
		if ((size_t)((u8 *)riovc_buf_data(buf) - region->base) >=
		    region->size)
			return false;
	return true;
}

static struct riovc_buf *hold_next(struct pipe *pipe)
{
	struct riovc_buf *buf = NULL;

	pipe->reader.stalled = true;
	talker_poke(&pipe->reader);
	pipe->writer.quota++;
	talker_poke(&pipe->writer);
	virtual_run(pipe->reader.rig, MS(10));
	riovc_recv_buf(pipe->reader.channel, &buf, RIOVC_NOWAIT);
	/* The talker is not to miss it. */
	pipe->reader.next++;
	pipe->reader.received++;
	pipe->reader.stalled = false;
	talker_poke(&pipe->reader);
	return buf;
}

VIRTUAL_TEST(direct, ends_that_poll_make_no_system_call)
{
	struct pipe pipe = stream_of(64, 100);
	u64 calls, messages, doorbells;

	pipe_open(&pipe, self->rig, self->a, self->b, "poll");
	ASSERT_TRUE(settle(&pipe));
	/* The test makes their calls, and they never sleep. */
	self->a->stopped = self->b->stopped = true;

	for (u32 i = 0; i < 1200; i++) {
		u32 got = U32_MAX;

		/* By now the last ARM is used up. */
		if (i == 200) {
			calls = self->a->system_calls + self->b->system_calls;
			messages = port_counters(self->rig, A).messages +
				   port_counters(self->rig, B).messages;
			doorbells = port_counters(self->rig, A).doorbells;
		}
		ASSERT_EQ(0, riovc_send(pipe.writer.channel, &i, sizeof(i),
					RIOVC_NOWAIT));
		virtual_run(self->rig, 200 * NSEC_PER_USEC);
		ASSERT_EQ(sizeof(got), riovc_recv(pipe.reader.channel, &got,
						  sizeof(got), RIOVC_NOWAIT));
		ASSERT_EQ(i, got);
	}
	EXPECT_EQ(calls, self->a->system_calls + self->b->system_calls);
	EXPECT_EQ(messages, port_counters(self->rig, A).messages +
				    port_counters(self->rig, B).messages);
	EXPECT_EQ(doorbells, port_counters(self->rig, A).doorbells);
}

VIRTUAL_TEST(direct, a_sleeping_reader_is_rung_at_once)
{
	struct pipe pipe = stream_of(64, 100);

	pipe_open(&pipe, self->rig, self->a, self->b, "sleep");
	ASSERT_TRUE(settle(&pipe));
	for (u32 i = 0; i < 300; i++) {
		const u64 began = virtual_now(self->rig);

		ASSERT_TRUE(send_more(&pipe, 1));
		/* A POLL would take 16 ms. */
		ASSERT_LT(virtual_now(self->rig) - began, MS(2));
		virtual_run(self->rig, MS(i % 7 * 3ULL));
	}
	EXPECT_GE(COUNT(pipe.writer, FRAMES_STORED), 300);
	EXPECT_GE(COUNT(pipe.writer, DOORBELLS), 250);
}

VIRTUAL_TEST(direct, short_messages_are_stored_and_read_in_place)
{
	struct pipe pipe = stream_of(FULL, 5000);
	struct riovc_buf *buf;

	pipe_open(&pipe, self->rig, self->a, self->freescale, "short");
	ASSERT_TRUE(settle(&pipe));
	EXPECT_GT(COUNT(pipe.writer, FRAMES_STORED), 4800);
	EXPECT_EQ(0, COUNT(pipe.writer, FRAMES_PLACED));
	buf = hold_next(&pipe);
	ASSERT_TRUE(buf);
	EXPECT_TRUE(lies_in(buf, &pipe.reader, RIOVC_LANDING_FRAMES));
}

VIRTUAL_TEST(direct, long_messages_go_by_dma_and_are_read_in_place)
{
	struct pipe pipe = stream_of(MIB, 21);
	struct riovc_buf *buf;

	pipe_open(&pipe, self->rig, self->a, self->freescale, "long");
	ASSERT_TRUE(settle(&pipe));
	EXPECT_GT(COUNT(pipe.writer, FRAMES_PLACED), 19 * (MIB / FULL));
	EXPECT_EQ(0, COUNT(pipe.writer, RETRANSMITS));
	EXPECT_EQ(0, COUNT(pipe.reader, FRAMES_MOVED));
	buf = hold_next(&pipe);
	ASSERT_TRUE(buf);
	EXPECT_TRUE(lies_in(buf, &pipe.reader, RIOVC_LANDING_BULK));
}

VIRTUAL_TEST(direct, a_message_longer_than_its_landing_still_goes_by_dma)
{
	struct pipe pipe = stream_of(16 * MIB, 4);

	pipe_open(&pipe, self->rig, self->a, self->b, "longest");
	ASSERT_TRUE(settle(&pipe));
	EXPECT_GT(COUNT(pipe.writer, FRAMES_PLACED), 47 * (MIB / FULL));
	EXPECT_EQ(COUNT(pipe.writer, FRAMES_PLACED),
		  COUNT(pipe.reader, FRAMES_MOVED));
}

VIRTUAL_TEST(direct, a_held_buffer_keeps_its_bytes_and_stops_no_channel)
{
	struct pipe pipe = stream_of(FULL, 200), other = stream_of(FULL, 200);
	struct riovc_buf *held;
	u8 copy[FULL];
	u64 stored;

	pipe_open(&pipe, self->rig, self->a, self->b, "held");
	pipe_open(&other, self->rig, self->a, self->b, "other");
	ASSERT_TRUE(settle(&pipe) && settle(&other));
	held = hold_next(&pipe);
	ASSERT_TRUE(held && lies_in(held, &pipe.reader, RIOVC_LANDING_FRAMES));
	memcpy(copy, riovc_buf_data(held), FULL);

	stored = COUNT(other.writer, FRAMES_STORED);
	ASSERT_TRUE(send_more(&pipe, 2000) && send_more(&other, 2000));
	EXPECT_EQ(stored + 2000, COUNT(other.writer, FRAMES_STORED));
	EXPECT_EQ(0, memcmp(copy, riovc_buf_data(held), FULL));

	/* Nor does the end of its connection, and a successor's traffic. */
	virtual_kill(self->a);
	pipe.writer = stream_of(FULL, 2000).writer;
	talker_open(&pipe.writer, self->rig,
		    talker_process(self->rig, node(A), 0, 0), "held", B);
	ASSERT_TRUE(settle(&pipe));
	EXPECT_GT(COUNT(pipe.writer, FRAMES_STORED), 1800);
	EXPECT_EQ(0, memcmp(copy, riovc_buf_data(held), FULL));
	riovc_release(held);
}

VIRTUAL_TEST(direct, each_direction_says_its_path_and_why)
{
	struct pipe pipe = stream_of(64, 500);

	pipe.reader.quota = 500;
	pipe.reader.longest = MIXED;
	pipe_open(&pipe, self->rig, self->a, self->freescale, "mixed");
	EXPECT_EQ(RIOVC_REASON_IDLE, reason_of(&pipe.writer));
	ASSERT_TRUE(settle(&pipe));

	EXPECT_EQ(RIOVC_PATH_DIRECT, path_of(&pipe.writer));
	EXPECT_EQ(RIOVC_REASON_BEST, reason_of(&pipe.writer));
	EXPECT_EQ(RIOVC_PATH_MAILBOX, path_of(&pipe.reader));
	EXPECT_EQ(RIOVC_REASON_NO_SERVICE, reason_of(&pipe.reader));
	EXPECT_EQ(RIOVC_PATH_DIRECT,
		  riovc_stat(pipe.reader.channel, RIOVC_STAT_RECEIVE_PATH));
	EXPECT_EQ(RIOVC_PATH_MAILBOX,
		  riovc_stat(pipe.writer.channel, RIOVC_STAT_RECEIVE_PATH));
	EXPECT_TRUE(strstr(riovc_path_reason_text(RIOVC_REASON_NO_SERVICE),
			   "no DMA"));
}

VIRTUAL_TEST(direct, either_end_can_keep_both_to_the_mailbox)
{
	struct pipe pipe = stream_of(64, 500);

	pipe.reader.quota = 500;
	talker_open(&pipe.writer, self->rig, self->a, "off", B);
	allow_direct(false);
	talker_open(&pipe.reader, self->rig, self->b, "off", A);
	ASSERT_TRUE(settle(&pipe));
	EXPECT_EQ(RIOVC_REASON_PEER_DECLINES, reason_of(&pipe.writer));
	EXPECT_EQ(RIOVC_REASON_CHOSEN, reason_of(&pipe.reader));
	EXPECT_EQ(0, port_counters(self->rig, A).packets +
			     port_counters(self->rig, B).packets);
}

static struct virtual_process *as_user(struct virtual_rig *rig, u32 id,
				       const struct virtual_process *like)
{
	struct virtual_process *process = virtual_spawn_as(rig, node(id), NULL,
							   1000);

	process->application = like->application;
	return process;
}

VIRTUAL_TEST(direct, an_ordinary_user_needs_a_grant)
{
	const struct riovc_mport_change grant = { .mask = RIOVC_CHANGE_GRANT,
						  .grant = 1000 };
	struct pipe before = stream_of(64, 500), after = stream_of(64, 500);
	const char *why;

	before.reader.quota = after.reader.quota = 500;
	pipe_open(&before, self->rig, as_user(self->rig, A, self->a), self->b,
		  "before");
	ASSERT_TRUE(settle(&before));
	EXPECT_EQ(RIOVC_REASON_NO_GRANT, reason_of(&before.writer));
	EXPECT_EQ(RIOVC_REASON_PEER_NO_GRANT, reason_of(&before.reader));
	EXPECT_EQ(0, port_counters(self->rig, A).packets +
			     port_counters(self->rig, B).packets);

	ASSERT_EQ(0, riovc_core_change(virtual_core(self->rig, node(A)), &grant,
				       &why));
	pipe_open(&after, self->rig, as_user(self->rig, A, self->a), self->b,
		  "after");
	ASSERT_TRUE(settle(&after));
	EXPECT_EQ(RIOVC_PATH_DIRECT, path_of(&after.writer));
	EXPECT_EQ(RIOVC_PATH_DIRECT, path_of(&after.reader));
}

VIRTUAL_TEST(direct, without_outbound_windows_long_messages_still_go_by_dma)
{
	struct virtual_rig *rig = virtual_create(
		"version: 1\nlinks: [{ends: [a/0, b/0]}]\nnodes:\n"
		"- {name: a, part: tsi721, id: 1, outbound-windows: false}\n"
		"- {name: b, part: tsi721, id: 2}\n",
		NULL);
	struct pipe pipe = { .writer = { .quota = 3000, .longest = 65536 } };

	pipe_open(&pipe, rig, talker_process(rig, "a", 0, 0),
		  talker_process(rig, "b", 0, 0), "barless");
	ASSERT_TRUE(settle(&pipe));
	EXPECT_EQ(RIOVC_PATH_DIRECT, path_of(&pipe.writer));
	EXPECT_EQ(RIOVC_REASON_NO_WINDOW, reason_of(&pipe.writer));
	EXPECT_EQ(0, COUNT(pipe.writer, FRAMES_STORED));
	EXPECT_GT(COUNT(pipe.writer, FRAMES_PLACED), 1000);
	virtual_destroy(rig);
}

static u8 long_message[65536];

/* The test itself sends and receives on it. */
static void open_idle(struct pipe *pipe, struct virtual_rig *rig,
		      struct virtual_process *from, struct virtual_process *to,
		      const char *name)
{
	*pipe = stream_of(64, 0);
	pipe->reader.stalled = true;
	pipe_open(pipe, rig, from, to, name);
	virtual_run(rig, MS(100));
}

static void deliver(struct pipe *pipe)
{
	talker_poke(&pipe->writer);
	talker_poke(&pipe->reader);
	virtual_run(pipe->writer.rig, MS(30));
}

static ssize_t pass(struct pipe *pipe, size_t length)
{
	const int error = riovc_send(pipe->writer.channel, long_message, length,
				     RIOVC_NOWAIT);

	deliver(pipe);
	return error ?:
		       riovc_recv(pipe->reader.channel, long_message,
				  sizeof(long_message), RIOVC_NOWAIT);
}

/* As if so many frames had gone by DMA. */
static void skip_frames(struct pipe *pipe, u32 count)
{
	struct riovc_channel *out = pipe->writer.channel;
	struct riovc_channel *in = pipe->reader.channel;
	u32 *const sequences[] = {
		&out->sender.queued,
		&out->sender.sent,
		&out->sender.acked,
		&out->sender.limit,
		&out->direct.outlets[RIOVC_LANDING_FRAMES].limit,
		&out->direct.outlets[RIOVC_LANDING_BULK].limit,
		&in->receiver.total,
		&in->receiver.highest,
		&in->acker.total,
		&in->acker.limit,
		&in->direct.inlets[RIOVC_LANDING_FRAMES].clear,
		&in->direct.inlets[RIOVC_LANDING_BULK].clear,
	};

	deliver(pipe);
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++)
		*sequences[i] += count;
}

VIRTUAL_TEST(direct, an_old_slot_is_not_taken_again_when_sequences_wrap)
{
	const ssize_t length = sizeof(long_message);
	struct pipe pipe;

	open_idle(&pipe, self->rig, self->a, self->b, "wrap");
	for (int i = 0; i < 40; i++)
		ASSERT_EQ(10, pass(&pipe, 10));
	ASSERT_GT(COUNT(pipe.writer, FRAMES_STORED), 30);

	for (int lap = 0; lap < 16; lap++) {
		ASSERT_EQ(length, pass(&pipe, length));
		skip_frames(&pipe, (1U << 28) - (lap == 15 ? 512 : 0));
	}
	for (int i = 0; i < 40; i++)
		ASSERT_EQ(length, pass(&pipe, length));
	EXPECT_EQ(10, pass(&pipe, 10));
	EXPECT_EQ(0, COUNT(pipe.writer, RETRANSMITS));
}

VIRTUAL_TEST(direct, a_long_message_that_landed_is_sent_on_through_a_window)
{
	const ssize_t length = sizeof(long_message);
	struct pipe in, out;

	open_idle(&in, self->rig, self->a, self->b, "in");
	open_idle(&out, self->rig, self->b, self->freescale, "out");
	for (int i = 0; i < 50; i++) {
		struct riovc_buf *buf;

		memset(long_message, i + 1, length);
		ASSERT_EQ(0, riovc_send(in.writer.channel, long_message, length,
					RIOVC_NOWAIT));
		memset(long_message, 0, length);
		deliver(&in);
		ASSERT_EQ(0, riovc_recv_buf(in.reader.channel, &buf,
					    RIOVC_NOWAIT));
		ASSERT_EQ(0, riovc_send_buf(out.writer.channel, buf,
					    RIOVC_NOWAIT));
		deliver(&out);
		ASSERT_EQ(length, riovc_recv(out.reader.channel, long_message,
					     length, RIOVC_NOWAIT));
		ASSERT_EQ(i + 1, long_message[0]);
		ASSERT_EQ(0,
			  memcmp(long_message, long_message + 1, length - 1));
	}
	EXPECT_GT(COUNT(out.writer, FRAMES_STORED), 40 * 17);
}

#define CROWD 100

static u32 count_direct(struct pipe *pipes, u32 from)
{
	u32 direct = 0;

	for (u32 i = from; i < CROWD; i++)
		direct += path_of(&pipes[i].writer) == RIOVC_PATH_DIRECT;
	return direct;
}

VIRTUAL_TEST(direct, channels_share_a_few_windows_and_take_turns)
{
	static struct pipe pipes[CROWD];
	struct model_request show = { .command = MODEL_SHOW_NODE };

	for (u32 i = 0; i < CROWD; i++) {
		char name[16];

		snprintf(name, sizeof(name), "c%u", i);
		pipes[i] = stream_of(64, 100);
		pipe_open(&pipes[i], self->rig, self->a, self->b, name);
		ASSERT_TRUE(pipe_finish(&pipes[i]));
	}
	virtual_run(self->rig, MS(100));
	EXPECT_GE(count_direct(pipes, 0), 28);
	EXPECT_EQ(0, count_direct(pipes, CROWD / 2));
	EXPECT_EQ(RIOVC_REASON_PEER_NO_ROOM,
		  reason_of(&pipes[CROWD - 1].writer));
	virtual_control(self->rig, node(B), &show);
	EXPECT_EQ(4, show.node.inbound_windows);

	for (u32 i = 0; i < CROWD / 2; i++) {
		pipes[i].writer.closes = pipes[i].reader.closes = true;
		talker_poke(&pipes[i].writer);
		talker_poke(&pipes[i].reader);
	}
	virtual_run(self->rig, MS(2000));
	for (u32 i = CROWD / 2; i < CROWD; i++)
		ASSERT_TRUE(send_more(&pipes[i], 10));
	virtual_run(self->rig, MS(100));
	EXPECT_GE(count_direct(pipes, CROWD / 2), 28);
}

/* Messages come every 200 microseconds. Returns the reader's turns. */
static u64 trickle(struct pipe *pipe, u32 count)
{
	const u64 turns = pipe->reader.process->turns;

	while (count--) {
		pipe->writer.quota++;
		talker_poke(&pipe->writer);
		virtual_run(pipe->writer.rig, 200 * NSEC_PER_USEC);
	}
	return pipe_finish(pipe) ? pipe->reader.process->turns - turns : 0;
}

VIRTUAL_TEST(direct, a_paced_reader_wakes_less_often_on_either_path)
{
	for (int direct = 0; direct < 2; direct++) {
		struct pipe pipe = stream_of(64, 100);
		struct riovc_options *options;
		struct virtual_process *paced;
		u64 turns, began;

		ASSERT_EQ(0, riovc_options_new(&options));
		riovc_options_set(options, RIOVC_OPT_WAKE_FRAMES, 16);
		riovc_options_set(options, RIOVC_OPT_WAKE_DELAY, 4000);
		paced = virtual_spawn(self->rig, node(B), options);
		riovc_options_free(options);
		paced->application = self->b->application;
		allow_direct(direct);
		pipe_open(&pipe, self->rig, self->a, paced,
			  direct ? "direct" : "mailbox");
		ASSERT_TRUE(settle(&pipe));
		ASSERT_EQ(direct, path_of(&pipe.writer));

		turns = trickle(&pipe, 1600);
		EXPECT_TRUE(turns >= 1600 / 32 && turns <= 1600 / 4)
		TH_LOG("%" PRIu64 " turns", turns);

		virtual_run(self->rig, MS(50));
		began = virtual_now(self->rig);
		ASSERT_TRUE(send_more(&pipe, 1));
		EXPECT_GE(virtual_now(self->rig) - began, MS(4));
		EXPECT_LT(virtual_now(self->rig) - began, MS(5));
	}
}

TEST_HARNESS_MAIN
