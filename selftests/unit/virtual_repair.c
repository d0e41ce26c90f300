// SPDX-License-Identifier: MIT
/*
 * What repair costs, in frames that are sent again.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_direct.h"

#define MESSAGES 3000

VIRTUAL_TEST(direct, a_reader_with_no_clusters_is_not_sent_a_window_a_frame)
{
	struct virtual_process *poor = talker_process(self->rig, node(B), MIB,
						      0);
	struct pipe hog = stream_of(FULL, 1000),
		    pipe = stream_of(2000, MESSAGES);

	hog.reader.window = 1000;
	hog.reader.stalled = true;
	pipe_open(&hog, self->rig, self->freescale, poor, "hog");
	virtual_run(self->rig, MS(2000));

	pipe.reader.window = 1024;
	pipe_open(&pipe, self->rig, self->freescale, poor, "pipe");
	ASSERT_TRUE(pipe_finish(&pipe));
	EXPECT_GT(COUNT(pipe.reader, SPILLS), MESSAGES / 2);
	EXPECT_LT(COUNT(pipe.writer, RETRANSMITS), 5 * MESSAGES);
}

/* Returns how many frames were sent again, though the fabric loses nothing. */
static u64 mix_sizes(FIXTURE_DATA(direct) * self, struct pipe *pipe,
		     const char *name, u32 linger)
{
	struct model_request request = { .command = MODEL_QUIRKS,
					 .quirks.linger = linger };

	virtual_control(self->rig, node(A), &request);
	*pipe = stream_of(MIXED, MESSAGES);
	pipe->writer.shortest = 0;
	pipe_open(pipe, self->rig, self->a, self->b, name);
	if (!pipe_finish(pipe))
		virtual_fail(self->rig, "the channel has stopped");
	return COUNT(pipe->writer, RETRANSMITS);
}

/* A POLL that overtakes a late store has it taken for lost, with those behind. */
VIRTUAL_TEST(direct, late_stores_account_for_what_is_sent_again_in_vain)
{
	struct pipe prompt, late;

	EXPECT_LT(mix_sizes(self, &prompt, "prompt", 0), MESSAGES / 20);
	EXPECT_LT(mix_sizes(self, &late, "late", 2 * PERCENT), MESSAGES / 2);
	EXPECT_GT(COUNT(prompt.writer, FRAMES_PLACED), 0);
	EXPECT_GT(COUNT(late.writer, FRAMES_STORED), MESSAGES / 2);
}

TEST_HARNESS_MAIN
