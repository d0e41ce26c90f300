/* SPDX-License-Identifier: MIT */
/* What the tests in virtual time share. They need AddressSanitizer. */
#ifndef RIOVC_VIRTUAL_TEST_H
#define RIOVC_VIRTUAL_TEST_H

#include <inttypes.h>
#include "kernel/core/core.h"
#include "lib/channel/channel.h"
#include "selftests/support/harness.h"
#include "selftests/support/virtual_talker.h"

#define MS(n) (NSEC_PER_MSEC * (n))
#define MIB (1U << 20)
#define PERCENT MODEL_PERCENT
/* A channel that moves nothing for so long has stopped. */
#define PATIENCE MS(5000)
/* Of a few frames, and of every size below. */
#define MIXED (3 * RIOVC_PAYLOAD_MAX + 8)

#define NODES_MAX 64
#define NODES_PER_SWITCH 8

/* The limit is in real seconds, for a machine that is busy. */
#define VIRTUAL_TEST(fixture, name) TEST_F_TIMEOUT(fixture, name, 600)

/* The sanitizer's count of the bytes that malloc() has out. */
size_t __sanitizer_get_current_allocated_bytes(void);
#define heap_bytes __sanitizer_get_current_allocated_bytes

/* A node's id is its number. */
static inline const char *node(u32 id)
{
	static char names[NODES_MAX][4];

	snprintf(names[id], sizeof(names[id]), "n%u", id % NODES_MAX);
	return names[id];
}

/*
 * A harsh fabric of @count nodes, on a tree of switches. Node n is an mpc8548
 * if bit n of @freescale is set, and else a tsi721.
 */
static inline struct virtual_rig *fabric(u32 count, u64 freescale, u32 seed)
{
	const struct model_config config = { seed, true, true };
	const u32 switches = DIV_ROUND_UP(count, NODES_PER_SWITCH);
	static char plan[16384];
	FILE *text = fmemopen(plan, sizeof(plan), "w");

	fputs("version: 1\nnodes:\n- {name: root, part: cps1848}\n", text);
	for (u32 i = 0; i < switches; i++)
		fprintf(text, "- {name: sw%u, part: cps1848}\n", i);
	for (u32 i = 0; i < count; i++)
		fprintf(text, "- {name: n%u, id: %u, part: %s}\n", i, i,
			freescale >> i & 1 ? "mpc8548" : "tsi721");
	fputs("links:\n", text);
	for (u32 i = 0; i < switches; i++)
		fprintf(text, "- {ends: [root/%u, sw%u/%u]}\n", i, i,
			NODES_PER_SWITCH);
	for (u32 i = 0; i < count; i++)
		fprintf(text, "- {ends: [n%u/0, sw%u/%u], gbaud: 3.125}\n", i,
			i / NODES_PER_SWITCH, i % NODES_PER_SWITCH);
	fclose(text);
	return virtual_create(plan, &config);
}

/* The harness ends a test with _exit(), so the sanitizer looks for no leak. */
static inline void destroy(struct __test_metadata *_metadata,
			   struct virtual_rig *rig, size_t heap_before)
{
	virtual_destroy(rig);
	EXPECT_EQ(heap_before, heap_bytes());
}

static inline struct model_node_counters node_counters(struct virtual_rig *rig,
						       u32 id)
{
	struct model_request request = { .command = MODEL_SHOW_NODE };

	virtual_control(rig, node(id), &request);
	return request.node.counters;
}

static inline struct model_port_counters port_counters(struct virtual_rig *rig,
						       u32 id)
{
	struct model_request request = { .command = MODEL_SHOW_PORT };

	virtual_control(rig, node(id), &request);
	return request.port.counters;
}

static inline struct riovc_mport_counters core_counters(struct virtual_rig *rig,
							u32 id)
{
	struct riovc_mport_report report = {};

	riovc_core_report(virtual_core(rig, node(id)), &report);
	return report.counters;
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
