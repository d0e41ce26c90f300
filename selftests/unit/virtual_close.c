// SPDX-License-Identifier: MIT
/*
 * Closing, while messages are lost.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_pair.h"
#include "selftests/support/virtual_written.h"

#define PIPES 60

static void open_all(FIXTURE_DATA(pair) * self, struct pipe *pipes)
{
	char name[16];

	for (u32 i = 0; i < PIPES; i++) {
		snprintf(name, sizeof(name), "close%u", i);
		pipe_open(&pipes[i], self->rig, self->a, self->b, name);
	}
}

VIRTUAL_TEST(pair, close_delivers_everything_under_heavy_loss)
{
	struct pipe pipes[PIPES] = {};
	struct written written = {};

	for (u32 i = 0; i < PIPES; i++) {
		pipes[i].writer = (struct talker){ .quota = 1 + i * i / 16,
						   .longest = MIXED,
						   .closes = true };
		pipes[i].reader.policy = i % 2;
		pipes[i].reader.window = 1 << i % 7;
	}
	virtual_fault(self->rig, node(A), 20 * PERCENT, 5 * PERCENT);
	open_all(self, pipes);
	virtual_run(self->rig, MS(120000));

	for (u32 i = 0; i < PIPES; i++) {
		const struct pipe *pipe = &pipes[i];

		EXPECT_TRUE(pipe->writer.shut);
		EXPECT_EQ(0, pipe->writer.shutdown_result);
		EXPECT_EQ(pipe->writer.quota, pipe->reader.received);
		EXPECT_TRUE(pipe->reader.drained);
		EXPECT_EQ(0, pipe->writer.resets + pipe->reader.resets);
		EXPECT_EQ(RIOVC_DEL, state_of(&pipe->reader));
		written_add(&written, &pipe->writer);
	}
	expect_written(_metadata, variant->direct, written);
	EXPECT_EQ(0, pool_sending(&pipes[0].writer));
}

VIRTUAL_TEST(pair, what_was_closed_waits_for_a_late_reader)
{
	struct pipe pipe = {
		.writer = { .quota = 50, .longest = RIOVC_PAYLOAD_MAX },
		.reader.stalled = true,
	};

	virtual_fault(self->rig, node(A), 10 * PERCENT, 0);
	pipe_open(&pipe, self->rig, self->a, self->b, "late");
	while (pipe.writer.sent < pipe.writer.quota)
		ASSERT_TRUE(virtual_run_turn(self->rig, MS(10000)));

	/* The call that waits, and then the process is gone. */
	ASSERT_EQ(0, riovc_close(pipe.writer.channel, 10000));
	virtual_kill(self->a);
	virtual_link(self->rig, node(A), false);
	virtual_run(self->rig, MS(30000));

	pipe.reader.stalled = false;
	talker_poke(&pipe.reader);
	virtual_run(self->rig, MS(1));
	EXPECT_EQ(50, pipe.reader.received);
	EXPECT_TRUE(pipe.reader.drained);
	EXPECT_EQ(0, pipe.reader.resets);
}

static void expect_verdict(struct __test_metadata *_metadata,
			   const struct talker *writer,
			   const struct talker *reader)
{
	const u64 acked = talker_count(writer, RIOVC_STAT_MESSAGES_ACKED);

	EXPECT_TRUE(writer->shut);
	EXPECT_EQ(0, writer->resets);
	EXPECT_GE(acked, reader->received);
	EXPECT_EQ(acked < writer->sent ? -EPIPE : 0, writer->shutdown_result);
	if (writer->shutdown_result) {
		EXPECT_EQ(acked, writer->doubt_first);
		EXPECT_EQ(writer->sent - acked, writer->doubt_count);
	}
}

VIRTUAL_TEST(pair, two_ends_that_close_together_both_finish)
{
	struct pipe pipes[PIPES] = {};
	u32 cut_short = 0;

	for (u32 i = 0; i < PIPES; i++) {
		pipes[i].writer = (struct talker){ .quota = 150,
						   .longest = MIXED,
						   .closes = true };
		pipes[i].reader = pipes[i].writer;
		pipes[i].reader.quota = 120 + i;
	}
	open_all(self, pipes);
	ASSERT_TRUE(receive_more(&pipes[0].reader, 1));
	virtual_fault(self->rig, node(A), 10 * PERCENT, 5 * PERCENT);
	virtual_run(self->rig, MS(30000));

	for (u32 i = 0; i < PIPES; i++) {
		expect_verdict(_metadata, &pipes[i].writer, &pipes[i].reader);
		expect_verdict(_metadata, &pipes[i].reader, &pipes[i].writer);
		cut_short += pipes[i].writer.shutdown_result == -EPIPE;
	}
	EXPECT_GT(cut_short, 0);
	EXPECT_EQ(0, pool_sending(&pipes[0].writer));
	EXPECT_EQ(0, pool_sending(&pipes[0].reader));
}

VIRTUAL_TEST(pair, closing_towards_a_dead_node_says_what_is_in_doubt)
{
	struct pipe pipe = { .writer = { .quota = 10, .longest = 100 } };

	pipe_open(&pipe, self->rig, self->a, self->b, "dead");
	ASSERT_TRUE(pipe_finish(&pipe));
	ASSERT_EQ(0, riovc_flush(pipe.writer.channel, 1000));

	virtual_link(self->rig, node(B), false);
	pipe.writer.quota += 7;
	pipe.writer.closes = true;
	talker_poke(&pipe.writer);
	virtual_run(self->rig, MS(9900));
	EXPECT_FALSE(pipe.writer.shut);
	virtual_run(self->rig, MS(1100));
	EXPECT_EQ(-ECONNRESET, pipe.writer.shutdown_result);
	EXPECT_EQ(10, pipe.writer.doubt_first);
	EXPECT_EQ(7, pipe.writer.doubt_count);
}

VIRTUAL_TEST(pair, closing_resumes_a_suspended_channel)
{
	struct pipe pipe = { .writer = { .quota = 10, .longest = 100 } };

	pipe_open(&pipe, self->rig, self->a, self->b, "suspended");
	riovc_suspend(pipe.writer.channel);
	virtual_run(self->rig, MS(1000));
	ASSERT_EQ(-EAGAIN, riovc_flush(pipe.writer.channel, RIOVC_NOWAIT));

	EXPECT_EQ(0, riovc_close(pipe.writer.channel, 10000));
	EXPECT_EQ(10, pipe.reader.received);
}

VIRTUAL_TEST(pair, a_close_that_times_out_says_what_it_discards)
{
	struct pipe pipe = { .writer = { .quota = 100, .longest = 100 },
			     .reader.stalled = true };

	pipe_open(&pipe, self->rig, self->a, self->b, "stalled");
	virtual_run(self->rig, MS(1000));
	EXPECT_EQ(-ETIMEDOUT, riovc_close(pipe.writer.channel, 100));
	EXPECT_NE(NULL,
		  strstr(riovc_last_error(), "in doubt: 36, from number 64"));
}

TEST_HARNESS_MAIN
