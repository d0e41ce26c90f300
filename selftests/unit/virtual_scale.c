// SPDX-License-Identifier: MIT
/*
 * Many nodes, many channels, and too little memory for them.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_test.h"

#define CHANNELS 1000
#define EVERY_OTHER 0xaaaaaaaaaaaaaaaaULL

int hook_heap(
	void (*allocated)(const void *memory, size_t size),
	void (*freed)(
		const void *
			memory)) __asm__("__sanitizer_install_malloc_and_free_hooks");

static struct pipe pipes[CHANNELS];
static u64 allocations;

FIXTURE(scale)
{
	struct virtual_rig *rig;
	struct virtual_process *processes[NODES_MAX];
	size_t heap_before;
	u32 pipes;
};

FIXTURE_SETUP(scale)
{
	print_seed();
	allow_direct(true);
	self->heap_before = heap_bytes();
}

FIXTURE_TEARDOWN(scale)
{
	destroy(_metadata, self->rig, self->heap_before);
}

static void start(FIXTURE_DATA(scale) * self, u32 nodes, u32 pool_limit)
{
	self->rig = fabric(nodes, EVERY_OTHER, virtual_seed());
	for (u32 i = 0; i < nodes; i++)
		self->processes[i] = talker_process(self->rig, node(i),
						    pool_limit, 0);
}

static struct pipe *add_pipe(FIXTURE_DATA(scale) * self, u32 from, u32 to,
			     struct pipe settings)
{
	struct pipe *pipe = &pipes[self->pipes];
	char name[16];

	*pipe = settings;
	snprintf(name, sizeof(name), "pipe%u", self->pipes++);
	pipe_open(pipe, self->rig, self->processes[from], self->processes[to],
		  name);
	return pipe;
}

static bool finish_all(FIXTURE_DATA(scale) * self)
{
	for (u32 i = 0; i < self->pipes; i++)
		if (!pipe_finish(&pipes[i]) || pipes[i].writer.resets ||
		    pipes[i].reader.resets)
			return false;
	return true;
}

static bool send_on_all(FIXTURE_DATA(scale) * self, u32 messages)
{
	for (u32 i = 0; i < self->pipes; i++) {
		pipes[i].writer.quota += messages;
		talker_poke(&pipes[i].writer);
	}
	return finish_all(self);
}

static const struct pipe both_ways = {
	.writer = { .quota = 60, .longest = MIXED },
	.reader = { .quota = 60, .longest = MIXED },
};

VIRTUAL_TEST(scale, sixty_four_nodes_talk_to_a_hub_and_to_each_other)
{
	start(self, NODES_MAX, 0);
	for (u32 i = 1; i < NODES_MAX; i++) {
		virtual_fault(self->rig, node(i), 2 * PERCENT, PERCENT);
		add_pipe(self, i, 0, both_ways);
		add_pipe(self, i, (i + 1) % NODES_MAX, both_ways);
		add_pipe(self, i, (i + 22) % NODES_MAX, both_ways);
	}
	EXPECT_TRUE(finish_all(self));
}

VIRTUAL_TEST(scale, a_hub_outlives_a_quarter_of_its_nodes)
{
	start(self, NODES_MAX, 0);
	for (u32 i = 1; i < NODES_MAX; i++)
		add_pipe(self, 0, i, (struct pipe){ .writer.longest = MIXED });
	ASSERT_TRUE(send_on_all(self, 10));

	for (u32 i = 0; i < self->pipes; i += 4)
		virtual_link(self->rig, node(i + 1), false);
	for (u32 i = 0; i < self->pipes; i++) {
		pipes[i].writer.quota += 100;
		talker_poke(&pipes[i].writer);
	}
	virtual_run(self->rig, MS(11000));

	for (u32 i = 0; i < self->pipes; i++) {
		EXPECT_EQ(i % 4 ? 0 : 1, pipes[i].writer.resets);
		EXPECT_EQ(i % 4 ? 110 : 10, pipes[i].reader.received);
	}
}

static void count_allocation(const void *memory, size_t size)
{
	allocations++;
}

static void ignore_free(const void *memory)
{
}

VIRTUAL_TEST(scale, a_thousand_channels_allocate_nothing_per_message)
{
	ASSERT_NE(0, hook_heap(count_allocation, ignore_free));
	/* The model allocates for the packets that are on its links. */
	allow_direct(false);
	start(self, 3, 0);
	virtual_fault(self->rig, node(0), 2 * PERCENT, PERCENT);
	for (u32 i = 0; i < CHANNELS; i++)
		add_pipe(self, 0, 1 + i % 2,
			 (struct pipe){ .writer = { .longest = 5000,
						    .zero_copy = i % 3 } });

	/* The pools grow to what the deepest queues need, and keep that. */
	ASSERT_TRUE(send_on_all(self, 40));
	ASSERT_GT(allocations, CHANNELS);
	allocations = 0;
	for (u32 round = 0; round < 25; round++) {
		virtual_run(self->rig, MS(100));
		ASSERT_TRUE(send_on_all(self, 4));
	}
	EXPECT_EQ(0, allocations);
}

VIRTUAL_TEST(scale, the_direct_path_allocates_nothing_per_message)
{
	struct pipe *pipe;

	ASSERT_NE(0, hook_heap(count_allocation, ignore_free));
	start(self, 3, 0);
	pipe = add_pipe(self, 0, 2, (struct pipe){ .writer.longest = MIXED });
	ASSERT_TRUE(send_on_all(self, 20000));
	allocations = 0;
	ASSERT_TRUE(send_on_all(self, 20000));
	EXPECT_GT(talker_count(&pipe->writer, RIOVC_STAT_FRAMES_STORED), 30000);
	EXPECT_GT(talker_count(&pipe->writer, RIOVC_STAT_FRAMES_PLACED), 4000);
	/* A queue may yet reach a new depth. */
	EXPECT_LT(allocations, 100);
}

/* What two nodes do in a quiet minute. */
struct activity {
	u64 frames;
	u64 turns;
	u64 system_calls;
};

static struct activity activity(FIXTURE_DATA(scale) * self)
{
	struct activity sum = {};

	for (u32 i = 0; i < 2; i++) {
		sum.frames += core_counters(self->rig, i).tx_frames;
		sum.turns += self->processes[i]->turns;
		sum.system_calls += self->processes[i]->system_calls;
	}
	return sum;
}

static struct activity quiet_minute(FIXTURE_DATA(scale) * self)
{
	struct activity from, to;

	virtual_run(self->rig, MS(5000));
	from = activity(self);
	virtual_run(self->rig, MS(60000));
	to = activity(self);
	return (struct activity){ to.frames - from.frames,
				  to.turns - from.turns,
				  to.system_calls - from.system_calls };
}

VIRTUAL_TEST(scale, idle_channels_cause_no_frames_and_no_wake_ups)
{
	struct activity one, many;

	start(self, 2, 0);
	add_pipe(self, 0, 1, (struct pipe){});
	ASSERT_TRUE(send_on_all(self, 2));
	one = quiet_minute(self);

	while (self->pipes < CHANNELS)
		add_pipe(self, 0, 1, (struct pipe){});
	ASSERT_TRUE(send_on_all(self, 2));
	many = quiet_minute(self);

	/* Each node probes once a second, and now and then nudges its ring. */
	EXPECT_GE(one.frames, 4 * 60);
	EXPECT_LE(one.frames, 5 * 60);
	EXPECT_LE(many.frames, 5 * 60);
	EXPECT_LE(many.turns, 4 * 60 + 2);
	EXPECT_LE(many.system_calls, one.system_calls + 2);
}

static size_t memory_in_use(const struct pipe *pipe)
{
	return heap_bytes() + pipe->writer.channel->flow.endpoint->pool.backed +
	       pipe->reader.channel->flow.endpoint->pool.backed;
}

VIRTUAL_TEST(scale, an_idle_channel_costs_under_4_kib)
{
	size_t before, each;

	start(self, 2, 0);
	add_pipe(self, 0, 1, both_ways);
	ASSERT_TRUE(finish_all(self));
	before = memory_in_use(&pipes[0]);

	/* Each has been used, so that anything it keeps from that counts. */
	while (self->pipes < CHANNELS) {
		ASSERT_TRUE(pipe_finish(add_pipe(
			self, 0, 1,
			(struct pipe){
				.writer = { .quota = 8, .longest = MIXED } })));
		virtual_run(self->rig, MS(10));
	}

	/* The library's and the driver's memory, at both ends together. */
	each = (memory_in_use(&pipes[0]) - before) / (CHANNELS - 1);
	TH_LOG("%zu bytes for both ends", each);
	EXPECT_GE(each, 2 * sizeof(struct riovc_channel));
	EXPECT_LT(each, 4096);
}

static u64 sum_of(FIXTURE_DATA(scale) * self, enum riovc_stat stat)
{
	u64 sum = 0;

	for (u32 i = 0; i < self->pipes; i++)
		sum += talker_count(&pipes[i].writer, stat) +
		       talker_count(&pipes[i].reader, stat);
	return sum;
}

/* Their windows come to 16 MiB each way. */
#define CROWD 64

VIRTUAL_TEST(scale, an_overcommitted_pool_drops_and_counts_but_never_sticks)
{
	const struct pipe hoarder = {
		.writer = { .quota = 150, .shortest = 3000, .longest = MIXED },
		.reader.stalled = true,
	};
	const struct pipe runner = {
		.writer = { .quota = 200, .longest = MIB / 4 },
		.reader = { .quota = 200, .longest = MIXED, .zero_copy = true },
	};

	start(self, 2, MIB);
	virtual_fault(self->rig, node(0), 2 * PERCENT, PERCENT);
	for (u32 i = 0; i < CROWD; i++)
		add_pipe(self, i % 2, !(i % 2), hoarder);
	virtual_run(self->rig, MS(5000));
	ASSERT_GT(sum_of(self, RIOVC_STAT_DROPS_POOL), 0);

	/* Readers that never read have all of both pools, both ways. */
	ASSERT_TRUE(pipe_finish(add_pipe(self, 0, 1, runner)));
	EXPECT_GT(talker_count(&pipes[CROWD].writer, RIOVC_STAT_SPILLS), 0);
	EXPECT_GT(talker_count(&pipes[CROWD].reader, RIOVC_STAT_SPILLS), 0);

	/* One by one, so that each must finish while the rest still hoard. */
	for (u32 i = 0; i < CROWD; i++) {
		pipes[i].reader.stalled = false;
		talker_poke(&pipes[i].reader);
		ASSERT_TRUE(pipe_finish(&pipes[i]));
	}
	EXPECT_TRUE(finish_all(self));
	virtual_run(self->rig, MS(1000));
	EXPECT_EQ(0, pool_sending(&pipes[0].writer));
	EXPECT_EQ(0, pool_sending(&pipes[0].reader));
}

VIRTUAL_TEST(scale, a_slow_process_runs_out_of_clusters_and_loses_nothing)
{
	start(self, 2, MIB);
	self->processes[1]->wake_delay = MS(2);
	for (u32 i = 0; i < CROWD; i++)
		add_pipe(self, 0, 1,
			 (struct pipe){ .writer = { .quota = 100,
						    .shortest = 3000,
						    .longest = MIXED } });
	EXPECT_TRUE(finish_all(self));
	EXPECT_GT(core_counters(self->rig, 1).drops[RIOVC_DROP_RX_NO_CLUSTER],
		  0);
}

TEST_HARNESS_MAIN
