// SPDX-License-Identifier: MIT
/*
 * Faults that only the direct path can meet. A talker checks every byte, so a
 * torn message ends the run.
 *
 * riovc-test: unit -
 */
#include "kernel/core/internal.h"
#include "selftests/support/virtual_direct.h"

/* This core's next allocation of a lane fails. */
static const struct riovc_core *starved;

void *calloc(size_t count, size_t size)
{
	void *memory;

	if (starved && starved->lock.held && size == sizeof(struct dma_lane)) {
		starved = NULL;
		return NULL;
	}
	memory = reallocarray(NULL, count, size);
	return memory ? memset(memory, 0, count * size) : NULL;
}

static void drop_doorbells(struct virtual_rig *rig, u32 id, u32 percent)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.fault = { .mask = MODEL_FAULT_DROP_DOORBELLS,
			   .drop_doorbells = percent * PERCENT },
	};

	virtual_control(rig, node(id), &request);
}

VIRTUAL_TEST(direct, a_packet_lost_in_the_middle_tears_no_message)
{
	struct pipe stored = stream_of(FULL, 100),
		    placed = stream_of(65536, 10);

	pipe_open(&stored, self->rig, self->a, self->b, "stored");
	pipe_open(&placed, self->rig, self->a, self->b, "placed");
	ASSERT_TRUE(settle(&stored) && settle(&placed));
	virtual_fault(self->rig, node(A), PERCENT, PERCENT);
	ASSERT_TRUE(send_more(&stored, 10000) && send_more(&placed, 600));

	/* A frame is 16 packets, so about one in seven is struck. */
	EXPECT_GT(COUNT(stored.writer, FRAMES_STORED), 9000);
	EXPECT_GT(COUNT(stored.reader, DROPS_CHECKSUM), 1000);
	EXPECT_LT(COUNT(stored.writer, RETRANSMITS), 2500);
	EXPECT_GT(COUNT(placed.writer, FRAMES_PLACED), 9000);
	EXPECT_GT(COUNT(placed.reader, DROPS_CHECKSUM), 1000);
	EXPECT_LT(COUNT(placed.writer, RETRANSMITS), 2500);
}

VIRTUAL_TEST(direct, lost_doorbells_cost_only_time)
{
	static const u32 percents[] = { 10, 50, 100 };
	struct pipe rpc = {
		.writer = { .quota = 100, .longest = 600, .pace = PACE_REQUEST },
		.reader = { .quota = 100, .longest = 600, .pace = PACE_REPLY },
	};
	struct pipe stream = stream_of(FULL, 100);

	pipe_open(&rpc, self->rig, self->a, self->b, "rpc");
	pipe_open(&stream, self->rig, self->b, self->a, "stream");
	ASSERT_TRUE(settle(&rpc) && settle(&stream));

	for (u32 i = 0; i < ARRAY_SIZE(percents); i++) {
		const u64 stored = COUNT(rpc.writer, FRAMES_STORED);
		const u64 dropped = port_counters(self->rig, A).dropped;

		drop_doorbells(self->rig, A, percents[i]);
		rpc.reader.quota += 500;
		talker_poke(&rpc.reader);
		ASSERT_TRUE(send_more(&rpc, 500) && send_more(&stream, 2000));
		EXPECT_EQ(stored + 500, COUNT(rpc.writer, FRAMES_STORED));
		EXPECT_GT(port_counters(self->rig, A).dropped, dropped + 25);
	}
	EXPECT_EQ(0, rpc.writer.resets + stream.writer.resets);
}

VIRTUAL_TEST(direct, a_path_that_loses_everything_is_left_and_tried_again)
{
	struct pipe pipe = stream_of(FULL, 100);
	u64 stored;

	pipe_open(&pipe, self->rig, self->a, self->b, "failing");
	ASSERT_TRUE(settle(&pipe));
	/* Which most messages survive, and hardly a train of 17 packets. */
	virtual_fault(self->rig, node(A), 30 * PERCENT, 0);
	for (u32 i = 0; i < 100 && path_of(&pipe.writer); i++) {
		pipe.writer.quota += 64;
		talker_poke(&pipe.writer);
		/* At this rate, ten POLLs in a row can go unanswered. */
		ASSERT_TRUE(
			talker_await(&pipe.reader, &pipe.writer, 4 * PATIENCE));
	}
	EXPECT_EQ(RIOVC_PATH_MAILBOX, path_of(&pipe.writer));
	EXPECT_EQ(RIOVC_REASON_FAILING, reason_of(&pipe.writer));

	virtual_fault(self->rig, node(A), 0, 0);
	virtual_run(self->rig, MS(4000));
	stored = COUNT(pipe.writer, FRAMES_STORED);
	ASSERT_TRUE(send_more(&pipe, 1000));
	EXPECT_GT(COUNT(pipe.writer, FRAMES_STORED), stored + 900);
}

static u32 fill_arenas(struct virtual_rig *rig, struct virtual_process *from,
		       struct virtual_process *to, struct pipe *pipes,
		       u32 count)
{
	static u32 opened;
	u32 direct = 0;

	for (u32 i = 0; i < count; i++) {
		char name[16];

		snprintf(name, sizeof(name), "fill%u", opened++);
		pipes[i] = stream_of(FULL, 100);
		pipes[i].reader.window = 512;
		pipe_open(&pipes[i], rig, from, to, name);
		if (settle(&pipes[i]))
			direct += path_of(&pipes[i].writer);
	}
	return direct;
}

/* Such a landing takes more than half an arena, and Freescale has two. */
VIRTUAL_TEST(direct, pages_wait_for_a_writer_that_may_still_write)
{
	struct pipe old[2], early[1], late[2];
	struct virtual_process *successor;

	ASSERT_EQ(2, fill_arenas(self->rig, self->a, self->freescale, old, 2));
	self->a->stopped = true;
	virtual_kill(self->freescale);
	virtual_run(self->rig, MS(30000));

	successor = talker_process(self->rig, node(FREESCALE), 0, 0);
	EXPECT_EQ(0, fill_arenas(self->rig, self->b, successor, early, 1));

	/* Once it runs, it learns of the death, and lets go. */
	self->a->stopped = false;
	virtual_run(self->rig, MS(3000));
	EXPECT_EQ(2, fill_arenas(self->rig, self->b, successor, late, 2));
}

VIRTUAL_TEST(direct, pages_come_back_from_a_writer_that_has_rebooted)
{
	struct pipe old[2], fresh[2], hello = stream_of(64, 1);

	ASSERT_EQ(2, fill_arenas(self->rig, self->a, self->freescale, old, 2));
	virtual_link(self->rig, node(A), false);
	virtual_kill(self->a);
	virtual_reboot(self->rig, node(A));
	virtual_run(self->rig, MS(20000));
	ASSERT_EQ(1, old[0].reader.resets);

	virtual_link(self->rig, node(A), true);
	pipe_open(&hello, self->rig, talker_process(self->rig, node(A), 0, 0),
		  self->b, "hello");
	virtual_run(self->rig, MS(3000));
	EXPECT_EQ(2,
		  fill_arenas(self->rig, self->b, self->freescale, fresh, 2));
}

VIRTUAL_TEST(direct, pages_come_back_after_an_outage_that_both_ends_left)
{
	struct pipe old[2], fresh[2];
	struct virtual_process *successor;

	ASSERT_EQ(2, fill_arenas(self->rig, self->a, self->freescale, old, 2));
	virtual_link(self->rig, node(A), false);
	virtual_run(self->rig, MS(20000));
	virtual_kill(self->a);
	virtual_kill(self->freescale);
	virtual_run(self->rig, MS(2000));
	virtual_link(self->rig, node(A), true);
	virtual_run(self->rig, MS(10000));

	successor = talker_process(self->rig, node(FREESCALE), 0, 0);
	EXPECT_EQ(2, fill_arenas(self->rig, self->b, successor, fresh, 2));
}

/* Each failed send costs the messages that are queued for other nodes. */
VIRTUAL_TEST(direct, a_dead_writer_is_not_sent_recalls_for_ever)
{
	struct pipe pipe = stream_of(FULL, 100);
	u64 failed;

	pipe_open(&pipe, self->rig, self->a, self->b, "recalled");
	ASSERT_TRUE(settle(&pipe));
	self->a->stopped = true;
	virtual_kill(self->b);
	virtual_run(self->rig, MS(200));
	virtual_link(self->rig, node(A), false);
	virtual_run(self->rig, MS(10000));

	failed = node_counters(self->rig, B).tx_failed;
	virtual_run(self->rig, MS(60000));
	EXPECT_EQ(failed, node_counters(self->rig, B).tx_failed);
}

/* The model fails the run if memory is freed under a transfer. */
VIRTUAL_TEST(direct, either_end_may_die_in_the_middle_of_a_dma)
{
	struct pipe bystander = stream_of(65536, TALKER_ENDLESS);
	u64 random = virtual_seed();

	pipe_open(&bystander, self->rig, self->a, self->b, "bystander");
	for (u32 round = 0; round < 40; round++) {
		struct virtual_process *ends[] = {
			talker_process(self->rig, node(A), 0, 0),
			talker_process(self->rig, node(B), 0, 0),
		};
		struct pipe pipe = stream_of(MIB / 4, TALKER_ENDLESS);

		pipe_open(&pipe, self->rig, ends[0], ends[1], "mortal");
		ASSERT_TRUE(receive_more(&pipe.reader, 5));
		virtual_run(self->rig, talker_random(&random) % 300000);
		ASSERT_GT(COUNT(pipe.writer, FRAMES_PLACED), 0);
		virtual_kill(ends[round % 2]);
		virtual_run(self->rig, talker_random(&random) % 300000);
		virtual_kill(ends[!(round % 2)]);
		bystander.reader.stalled = true;
		talker_poke(&bystander.reader);
		virtual_run(self->rig, MS(300));
		bystander.reader.stalled = false;
		talker_poke(&bystander.reader);
	}
	EXPECT_TRUE(receive_more(&bystander.reader, 10));
	EXPECT_EQ(0, bystander.reader.resets);
}

TEST_F_TIMEOUT(direct, without_memory_for_a_lane_nothing_is_placed, 30)
{
	struct pipe pipe = stream_of(65536, 400);

	pipe_open(&pipe, self->rig, self->a, self->b, "scarce");
	starved = virtual_core(self->rig, node(A));
	EXPECT_TRUE(settle(&pipe));
	EXPECT_EQ(NULL, starved);
	EXPECT_EQ(0, COUNT(pipe.writer, FRAMES_PLACED));
	EXPECT_EQ(0, pipe.writer.resets);
}

#define FLOOD 200

/* How many doorbells A rings at once for a flood of @desc from @talker. */
static u64 rings_for(const struct talker *talker, struct riovc_desc desc)
{
	struct endpoint *endpoint = talker->channel->flow.endpoint;
	const u64 before = node_counters(talker->rig, A).tx_doorbells;

	desc.binding = talker->channel->flow.handle;
	for (u32 i = 0; i < FLOOD; i++) {
		const u32 index = endpoint->send_producer++ % SEND_ENTRIES;

		endpoint->send_ring[index] = desc;
		endpoint->slots[index].cluster = NULL;
	}
	endpoint->shared->tx.producer = endpoint->send_producer;
	endpoint->port->ops->kick(endpoint->port);
	virtual_run(talker->rig, MS(1));
	return node_counters(talker->rig, A).tx_doorbells - before;
}

/* On a board each one is a delay with interrupts off. */
VIRTUAL_TEST(direct, a_flood_of_bells_is_rung_a_few_at_a_time)
{
	const struct riovc_desc bell = { .type = RIOVC_FRAME_BELL,
					 .length = 1 };
	struct pipe pipe = stream_of(FULL, 100);
	u64 before;

	pipe_open(&pipe, self->rig, self->a, self->b, "bells");
	ASSERT_TRUE(settle(&pipe));
	before = node_counters(self->rig, A).tx_doorbells;
	EXPECT_LE(rings_for(&pipe.writer, bell), 64);
	virtual_run(self->rig, MS(100));
	EXPECT_GE(node_counters(self->rig, A).tx_doorbells, before + FLOOD);
	EXPECT_TRUE(send_more(&pipe, 100));
}

VIRTUAL_TEST(direct, a_flood_of_arms_rings_only_a_few)
{
	struct riovc_desc desc = { .type = RIOVC_FRAME_ARM,
				   .length = sizeof(struct riovc_arm) };
	const struct riovc_arm arm = { .from = cpu_to_be32(SEQUENCE_FIRST) };
	struct pipe pipe = stream_of(FULL, 1000);

	pipe_open(&pipe, self->rig, self->a, self->b, "arms");
	ASSERT_TRUE(settle(&pipe));
	memcpy(desc.body, &arm, sizeof(arm));
	for (u32 round = 0; round < 2; round++) {
		const u64 rings = rings_for(&pipe.reader, desc);

		EXPECT_GT(rings, 0);
		EXPECT_LE(rings, 32);
		virtual_run(self->rig, MS(100));
	}
	EXPECT_TRUE(send_more(&pipe, 100));
}

static int call(const struct talker *talker, u32 command, u32 kind, u64 size,
		u32 slots)
{
	struct riovc_landing request = { .region.size = size,
					 .binding =
						 talker->channel->flow.handle,
					 .kind = kind,
					 .slots = slots };

	return port_call(talker->channel->flow.endpoint->port, command,
			 &request);
}

#define REFUSES(error, words, ...)                             \
	do {                                                   \
		EXPECT_EQ(-(error), call(__VA_ARGS__));        \
		EXPECT_TRUE(strstr(riovc_last_error(), words)) \
		TH_LOG("%s", riovc_last_error());              \
	} while (0)

VIRTUAL_TEST(direct, the_driver_names_the_rule_that_a_request_breaks)
{
	struct pipe pipe = stream_of(64, 100);
	const struct talker *writer = &pipe.writer, *reader = &pipe.reader;

	pipe_open(&pipe, self->rig, self->a, self->b, "rules");
	REFUSES(ENOTCONN, "connected", reader, RIOVC_IOC_LANDING, 0, 4096, 0);
	ASSERT_TRUE(settle(&pipe));

	REFUSES(EINVAL, "kind", reader, RIOVC_IOC_LANDING, 3, 4096, 0);
	REFUSES(EEXIST, "has such", reader, RIOVC_IOC_LANDING, 0, 4096, 0);
	REFUSES(EINVAL, "empty", reader, RIOVC_IOC_LANDING, 2, 0, 0);
	REFUSES(ENOSPC, "arena", reader, RIOVC_IOC_LANDING, 2, 1ULL << 32, 0);
	REFUSES(EEXIST, "attached", writer, RIOVC_IOC_ATTACH, 0, 0, 0);
	REFUSES(ENOENT, "offered", writer, RIOVC_IOC_ATTACH, 2, 0, 64);

	/* The writer cannot reach past what the reader's driver has said. */
	ASSERT_EQ(0, call(reader, RIOVC_IOC_LANDING, 2, 8ULL * FULL, 0));
	reader->channel->direct.offers |= BIT(RIOVC_LANDING_BULK);
	channel_owe(reader->channel, OWE_DIRECT);
	talker_poke(&pipe.reader);
	virtual_run(self->rig, MS(10));
	REFUSES(EINVAL, "fits", writer, RIOVC_IOC_ATTACH, 2, 0, 16);
	REFUSES(EINVAL, "power of two", writer, RIOVC_IOC_ATTACH, 2, 0, 3);
	EXPECT_EQ(0, call(writer, RIOVC_IOC_ATTACH, 2, 0, 8));
}

TEST_HARNESS_MAIN
