/* SPDX-License-Identifier: MIT */
/* A fixture for the direct path: two Tsi721 nodes and a Freescale one. */
#ifndef RIOVC_VIRTUAL_DIRECT_H
#define RIOVC_VIRTUAL_DIRECT_H

#include "selftests/support/virtual_test.h"

#define FULL RIOVC_PAYLOAD_MAX
#define COUNT(talker, stat) talker_count(&(talker), RIOVC_STAT_##stat)

enum {
	A,
	B,
	FREESCALE,
	DIRECT_NODES
};

FIXTURE(direct)
{
	struct virtual_rig *rig;
	struct virtual_process *a, *b, *freescale;
	size_t heap_before;
};

FIXTURE_SETUP(direct)
{
	print_seed();
	allow_direct(true);
	self->heap_before = heap_bytes();
	self->rig = fabric(DIRECT_NODES, BIT(FREESCALE), virtual_seed());
	self->a = talker_process(self->rig, node(A), 0, 0);
	self->b = talker_process(self->rig, node(B), 0, 0);
	self->freescale = talker_process(self->rig, node(FREESCALE), 0, 0);
}

FIXTURE_TEARDOWN(direct)
{
	destroy(_metadata, self->rig, self->heap_before);
}

static inline struct pipe stream_of(u32 length, u64 quota)
{
	return (struct pipe){
		.writer = { .quota = quota,
			    .shortest = length,
			    .longest = length,
			    .zero_copy = true },
		.reader.zero_copy = true,
	};
}

static inline bool send_more(struct pipe *pipe, u64 count)
{
	pipe->writer.quota += count;
	talker_poke(&pipe->writer);
	return pipe_finish(pipe);
}

/* Run the quota, and then until whatever was asked for has been answered. */
static inline bool settle(struct pipe *pipe)
{
	const bool finished = pipe_finish(pipe);

	virtual_run(pipe->writer.rig, MS(100));
	return finished;
}

static inline enum riovc_path path_of(const struct talker *talker)
{
	return riovc_stat(talker->channel, RIOVC_STAT_PATH);
}

static inline enum riovc_path_reason reason_of(const struct talker *talker)
{
	return riovc_stat(talker->channel, RIOVC_STAT_PATH_REASON);
}

#endif
