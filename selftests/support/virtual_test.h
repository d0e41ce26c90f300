/* SPDX-License-Identifier: MIT */
/* What the tests in virtual time share. */
#ifndef RIOVC_VIRTUAL_TEST_H
#define RIOVC_VIRTUAL_TEST_H

#include <inttypes.h>
#include <malloc.h>

#include "lib/channel/channel.h"
#include "selftests/support/harness.h"
#include "selftests/support/virtual_nodes.h"
#include "selftests/support/virtual_talker.h"

/* A channel that moves nothing for so long has stopped. */
#define PATIENCE MS(5000)

#ifdef __SANITIZE_ADDRESS__
/* The sanitizer's count of the bytes that malloc() has out. */
size_t __sanitizer_get_current_allocated_bytes(void);
#define heap_bytes __sanitizer_get_current_allocated_bytes
#else
/* Exact only with GLIBC_TUNABLES=glibc.malloc.tcache_count=0. */
static inline size_t heap_bytes(void)
{
	const struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}
#endif

/* The limit is in real seconds, for a machine that is busy. */
#define VIRTUAL_TEST(fixture, name) TEST_F_TIMEOUT(fixture, name, 600)

/* The harness ends a test with _exit(), so the sanitizer looks for no leak. */
static inline void destroy(struct __test_metadata *_metadata,
			   struct virtual_rig *rig, size_t heap_before)
{
	virtual_destroy(rig);
	EXPECT_EQ(heap_before, heap_bytes());
}

/* Both ends of a channel. */
struct pipe {
	struct talker writer;
	struct talker reader;
};

static inline void pipe_open(struct pipe *pipe, struct virtual_rig *rig,
			     struct virtual_process *from,
			     struct virtual_process *to, const char *name)
{
	talker_open(&pipe->writer, rig, from, name,
		    riovc_context_id(to->context, 0));
	talker_open(&pipe->reader, rig, to, name,
		    riovc_context_id(from->context, 0));
}

/* Run until each end has the other's quota. False if it stops before. */
static inline bool pipe_finish(const struct pipe *pipe)
{
	return talker_await(&pipe->reader, &pipe->writer, PATIENCE) &&
	       (!pipe->reader.quota ||
		talker_await(&pipe->writer, &pipe->reader, PATIENCE));
}

static inline bool receive_more(const struct talker *reader, u64 count)
{
	return talker_reach(reader, reader->received + count, PATIENCE);
}

static inline void outage(struct virtual_rig *rig, u32 id, u64 duration)
{
	virtual_link(rig, node(id), false);
	virtual_run(rig, duration);
	virtual_link(rig, node(id), true);
}

static inline enum riovc_state state_of(const struct talker *talker)
{
	return channel_state(talker->channel);
}

/* Bytes of its process's pool that hold messages for sending. */
static inline u32 pool_sending(const struct talker *talker)
{
	return talker->channel->flow.endpoint->pool.used[CLUSTER_SEND];
}

/* For the channels opened from now on. Call it before counting the heap. */
static inline void allow_direct(bool allowed)
{
	putenv(allowed ? "RIOVC_DIRECT=1" : "RIOVC_DIRECT=0");
}

static inline void print_seed(void)
{
	ksft_print_msg("RIOVC_SEED=%u\n", virtual_seed());
}

#endif
