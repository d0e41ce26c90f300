// SPDX-License-Identifier: MIT
/*
 * The DMA scheduler, against engines that do the worst that theirs may.
 *
 * riovc-test: unit -
 */
#include "selftests/unit/core_host.h"

#define ENTRIES 256
#define SIZE (4 * MIB)
#define GRACE_MS 100
#define STUCK_MS 11000

FIXTURE(dma)
{
	struct port *port;
	struct rings rings;
	struct port_region buffer;
	size_t heap;
	u64 pushed;
};

FIXTURE_SETUP(dma)
{
	print_seed();
	self->heap = heap_bytes();
	host_create(RIOVC_DMA_CHANNELS_MAX);
	self->port = host_port(0);
	rings_open(&self->rings, self->port, RIOVC_QUEUE_DMA, ENTRIES, 0);
	buffer_open(self->port, SIZE, &self->buffer);
}

FIXTURE_TEARDOWN(dma)
{
	if (self->port)
		riovc_endpoint_close(host_endpoint(self->port));
	if (!host.core)
		return;
	if (!host.stopped)
		host_stop(true);
	EXPECT_EQ(0, host.memories);
	EXPECT_EQ(0, host.files);
	EXPECT_EQ(0, host_open_channels());
	riovc_core_destroy(host.core);
	EXPECT_EQ(self->heap, heap_bytes());
}

/* Results carry the number of their request. */
static void write_to(FIXTURE_DATA(dma) * self, u16 destid, u32 count,
		     u32 length, u8 flags)
{
	while (count--)
		PUSH(&self->rings, .user = self->pushed++, .destid = destid,
		     .region = self->buffer.handle, .length = length,
		     .flags = flags);
	REQUIRE(!rings_submit(&self->rings));
}

static void kill_process(FIXTURE_DATA(dma) * self)
{
	riovc_endpoint_close(host_endpoint(self->port));
	self->port = NULL;
}

#define done(self) held(&(self)->rings.head->done)
#define failed(self) held(&(self)->rings.head->failed)

TEST_F(dma, the_next_transfer_is_always_with_the_engine)
{
	size_t heap;

	write_to(self, 2, 100, 64 * KIB, 0);
	heap = heap_bytes();
	for (u32 i = 0; i < 100; i++) {
		ASSERT_GE(host_load(0), i < 99 ? 2 : 1);
		host_succeed(0);
		ASSERT_EQ(i, pop_done(&self->rings).user);
		ASSERT_EQ(heap, heap_bytes());
	}
	EXPECT_EQ(1, host_open_channels());
}

TEST_F(dma, a_callback_may_come_before_start_returns)
{
	host.instant = true;
	write_to(self, 2, ENTRIES, SIZE, 0);
	for (u32 i = 0; i < ENTRIES; i++)
		ASSERT_EQ(i, pop_done(&self->rings).user);
}

TEST_F(dma, a_later_callback_shows_a_failure)
{
	write_to(self, 2, 2, KIB, RIOVC_DMA_DOORBELL);
	host_fail(0);
	host_succeed(0);
	EXPECT_EQ(RIOVC_DMA_FAILED, pop_failed(&self->rings).fault);
	EXPECT_EQ(1, pop_done(&self->rings).user);
	EXPECT_EQ(1, host.rings);
}

TEST_F(dma, completion_alone_is_failure_but_not_at_once)
{
	struct riovc_transfer *slow;

	write_to(self, 2, 1, KIB, 0);
	slow = host_fail(0);
	host_run(20);
	riovc_core_dma_done(host.core, slow);
	EXPECT_EQ(0, pop_done(&self->rings).user);

	write_to(self, 2, 1, KIB, 0);
	host_fail(0);
	host_run(GRACE_MS);
	EXPECT_EQ(-EIO, pop_failed(&self->rings).status);
	EXPECT_EQ(0, done(self));
}

TEST_F(dma, a_very_late_callback_vouches_for_no_other)
{
	struct riovc_transfer *late;

	write_to(self, 3, 1, KIB, 0);
	host_succeed(0);
	write_to(self, 2, 1, KIB, 0);
	late = host_fail(0);
	host_run(GRACE_MS);
	write_to(self, 3, 20, KIB, 0);
	riovc_core_dma_done(host.core, late);
	EXPECT_EQ(1, done(self));
	EXPECT_EQ(1, failed(self));
}

TEST_F(dma, a_refusal_fails_only_its_own_request)
{
	host.refusals = 1;
	write_to(self, 2, 2, KIB, RIOVC_DMA_DOORBELL);
	EXPECT_EQ(RIOVC_DMA_REFUSED, pop_failed(&self->rings).fault);
	EXPECT_EQ(0, host.rings);
	host_succeed(0);
	EXPECT_EQ(1, pop_done(&self->rings).user);
}

TEST_F(dma, a_long_transfer_stops_at_its_first_failure)
{
	write_to(self, 2, 1, SIZE, RIOVC_DMA_DOORBELL);
	host_fail(0);
	host_succeed(0);
	EXPECT_EQ(RIOVC_DMA_FAILED, pop_failed(&self->rings).fault);
	EXPECT_EQ(2, host.engines[0].started);
	EXPECT_EQ(0, host.rings);
}

TEST_F(dma, a_split_one_ends_with_its_last_part)
{
	write_to(self, 2, 1, MIB, RIOVC_DMA_SPLIT | RIOVC_DMA_DOORBELL);
	ASSERT_GE(host_open_channels(), 3);
	for (u32 channel = RIOVC_DMA_CHANNELS_MAX; channel--;) {
		while (host_load(channel)) {
			ASSERT_EQ(0, done(self) + host.rings);
			host_succeed(channel);
		}
	}
	EXPECT_EQ(1, done(self));
	EXPECT_EQ(1, host.rings);
}

TEST_F(dma, split_ones_leave_channels_for_other_peers)
{
	write_to(self, 2, 1, SIZE, RIOVC_DMA_SPLIT);
	write_to(self, 3, 1, SIZE, RIOVC_DMA_SPLIT);
	write_to(self, 4, 1, KIB, 0);
	ASSERT_NE(NULL, host_running(5));
	EXPECT_EQ(4, host_running(5)->destid);
	EXPECT_EQ(1, host.free_channels);
}

TEST_F(dma, a_limit_cuts_transfers_and_keeps_to_one_channel)
{
	ASSERT_EQ(0, CALL(self->port, RIOVC_IOC_LIMITS, limits, .destid = 2,
			  .flags = RIOVC_LIMITS_SET, .in_flight = 8 * KIB,
			  .write_type = RIOVC_WRITE_ALL));
	write_to(self, 2, 1, MIB, RIOVC_DMA_SPLIT);
	for (u32 at = 0; at < MIB; at += 8 * KIB) {
		ASSERT_EQ(at, host_running(0)->address);
		ASSERT_EQ(at, host_running(0)->pieces[0].offset);
		ASSERT_EQ(8 * KIB, host_running(0)->length);
		ASSERT_EQ(RIOVC_WRITE_ALL, host_running(0)->write_type);
		host_succeed(0);
	}
	EXPECT_EQ(1, done(self));
	EXPECT_EQ(1, host_open_channels());
}

/* If no two pages are neighbours on the bus, each one's end ends a packet. */
static u32 packets_of(const struct riovc_transfer *transfer)
{
	const struct riovc_piece *piece = transfer->pieces;
	const u64 local = piece->memory->origin + piece->offset;
	u32 packets = 1;

	for (u32 i = 1; i < transfer->length; i++)
		packets += !((transfer->address + i) % 256) ||
			   !((local + i) % (4 * KIB));
	return packets;
}

TEST_F(dma, a_limit_bounds_the_packets_of_scattered_pages)
{
	struct riovc_register pinned = { .region.size = MIB, .address = MIB };

	ASSERT_EQ(0, port_call(self->port, RIOVC_IOC_REGISTER, &pinned));
	ASSERT_EQ(0, CALL(self->port, RIOVC_IOC_LIMITS, limits, .destid = 2,
			  .flags = RIOVC_LIMITS_SET, .in_flight = 8 * KIB));
	for (u64 i = 0; i < 9; i++) {
		PUSH(&self->rings, .region = pinned.region.handle, .destid = 2,
		     .offset = i % 3 * 8, .address = i / 3 * 8,
		     .length = 64 * KIB);
		ASSERT_EQ(0, rings_submit(&self->rings));
		for (; host_running(0); host_succeed(0))
			ASSERT_LE(packets_of(host_running(0)), 32);
	}
	EXPECT_EQ(9, done(self));
}

TEST_F(dma, peers_take_turns_at_a_single_channel)
{
	u32 before = 0;

	host.free_channels = 0;
	write_to(self, 2, 100, KIB, 0);
	write_to(self, 3, 1, KIB, 0);
	for (; host_running(0)->destid == 2; before++)
		host_succeed(0);
	EXPECT_LE(before, 8);
}

TEST_F(dma, failing_peers_never_hold_every_channel)
{
	for (u16 destid = 10; destid < 20; destid++)
		write_to(self, destid, 20, KIB, 0);
	for (u32 round = 0; round < 20; round++) {
		for (u32 i = 0; i < RIOVC_DMA_CHANNELS_MAX; i++)
			if (host_load(i))
				host_fail(i);
		host_run(GRACE_MS);
	}
	ASSERT_LT(failed(self), 200);

	host.instant = true;
	write_to(self, 2, 1, KIB, 0);
	EXPECT_EQ(1, done(self));
}

TEST_F(dma, idle_channels_go_back_and_then_ticks_stop)
{
	write_to(self, 2, 1, KIB, 0);
	write_to(self, 3, 1, KIB, 0);
	host_run(2000);
	EXPECT_EQ(2, host_open_channels());
	host_succeed(0);
	host_succeed(1);
	host_run(2000);
	EXPECT_EQ(1, host_open_channels());

	rings_close(&self->rings);
	EXPECT_EQ(0, host_open_channels());
	host_run(2000);
	EXPECT_EQ(0, host.tick_at);

	host.free_channels = 0;
	EXPECT_REFUSED(-EBUSY, "every DMA channel", self->port, RIOVC_IOC_QUEUE,
		       queue, .kind = RIOVC_QUEUE_DMA, .entries = 2);
}

TEST_F(dma, a_stuck_engine_is_reported_and_keeps_its_memory)
{
	write_to(self, 2, 5, KIB, RIOVC_DMA_DOORBELL);
	host_run(STUCK_MS / 2);
	EXPECT_EQ(0, failed(self));
	host_run(STUCK_MS / 2);
	for (u32 i = 0; i < 5; i++)
		ASSERT_EQ(RIOVC_DMA_STUCK, pop_failed(&self->rings).fault);

	write_to(self, 2, 1, KIB, 0);
	write_to(self, 3, 1, KIB, 0);
	host_succeed(1);
	host_run(GRACE_MS);
	EXPECT_EQ(-ETIMEDOUT, pop_failed(&self->rings).status);
	EXPECT_EQ(6, pop_done(&self->rings).user);

	release(self->port, &self->buffer);
	host_run(STUCK_MS);
	EXPECT_EQ(2, host.memories);
	host_succeed(0);
	host_succeed(0);
	EXPECT_EQ(1, host.memories);
	EXPECT_EQ(0, done(self) + failed(self) + host.rings);

	buffer_open(self->port, KIB, &self->buffer);
	write_to(self, 2, 1, KIB, 0);
	host_succeed(0);
	EXPECT_EQ(1, done(self));
}

TEST_F(dma, nobody_waits_for_the_only_channel_if_it_is_stuck)
{
	host.free_channels = 0;
	write_to(self, 2, 1, KIB, 0);
	write_to(self, 3, 1, KIB, 0);
	host_run(STUCK_MS);
	EXPECT_EQ(2, failed(self));
}

TEST_F(dma, memory_and_file_outlive_a_killed_process)
{
	write_to(self, 2, 50, 64 * KIB, RIOVC_DMA_READ);
	kill_process(self);
	host_run(1000);
	host_succeed(0);
	EXPECT_EQ(1, host.files);
	EXPECT_EQ(2, host.memories);

	host_fail(0);
	host_run(GRACE_MS);
	EXPECT_EQ(2, host.engines[0].started);
	EXPECT_EQ(0, host.files + host.memories + host_open_channels());
}

TEST_F(dma, removal_answers_every_request_in_order)
{
	write_to(self, 2, 10, MIB, RIOVC_DMA_DOORBELL);
	host_stop(true);
	EXPECT_EQ(0, host.now);
	EXPECT_EQ(1, host.closed_busy);
	for (u32 i = 0; i < 10; i++) {
		const struct riovc_dma_result result = pop_failed(&self->rings);

		ASSERT_EQ(i, result.user);
		ASSERT_EQ(RIOVC_DMA_GONE, result.fault);
	}
	riovc_core_dma_done(host.core, host_fail(0));
	EXPECT_EQ(0, host.rings + done(self));
	EXPECT_EQ(1, self->rings.head->removed);
	EXPECT_EQ(-ENODEV, rings_submit(&self->rings));
	release(self->port, &self->buffer);
}

TEST_F(dma, unloading_waits_for_the_engine)
{
	write_to(self, 2, 1, KIB, 0);
	host_fail(0);
	kill_process(self);
	host_stop(false);
	EXPECT_EQ(0, host.closed_busy);
}

TEST_F(dma, unloading_abandons_what_a_stuck_engine_holds)
{
	write_to(self, 2, 1, KIB, RIOVC_DMA_READ);
	kill_process(self);
	host_stop(false);
	EXPECT_LE(host.now, STUCK_MS);
	EXPECT_EQ(1, host.closed_busy);
	EXPECT_EQ(1, host.files);
	EXPECT_EQ(2, host.memories);
	host.core = NULL;
}

TEST_F(dma, a_request_waits_for_room_for_its_result)
{
	host.instant = true;
	write_to(self, 2, ENTRIES, KIB, 0);
	write_to(self, 2, 3, KIB, 0);
	self->rings.head->submit_wanted = 3;
	EXPECT_EQ(3, held(&self->rings.head->submit));

	pop_done(&self->rings);
	ASSERT_EQ(0, rings_submit(&self->rings));
	EXPECT_EQ(2, held(&self->rings.head->submit));
	EXPECT_EQ(ENTRIES, done(self));
	self->rings.head->done.consumer += ENTRIES;
	EXPECT_EQ(1, riovc_endpoint_ready(host_endpoint(self->port)));
	self->rings.head->submit_wanted = 2;
	EXPECT_EQ(0, riovc_endpoint_ready(host_endpoint(self->port)));
}

static void move_engines(u32 *seed)
{
	const u32 channel = next_random(seed) % RIOVC_DMA_CHANNELS_MAX;
	const u32 dice = next_random(seed) % 10000;

	if (dice < 3)
		host_run(STUCK_MS);
	else if (dice < 100)
		host.refusals = 1;
	else if (dice < 500)
		host_run(dice % 32);
	else if (dice < 1000 && host_load(channel))
		host_fail(channel);
	else if (host_load(channel))
		host_succeed(channel);
}

#define PEERS 9
#define REQUESTS 20000

TEST_F(dma, whatever_happens_each_request_has_one_result)
{
	static bool answered[REQUESTS];
	static u8 peers[REQUESTS];
	u32 seed = test_seed(), results = 0, rings = 0, steps = 0;
	u64 last[PEERS] = {};

	while (results < REQUESTS) {
		const u32 dice = next_random(&seed);

		ASSERT_LT(steps++, 1000 * REQUESTS);
		if (self->pushed < REQUESTS && self->pushed - results < 64) {
			/* Those to peer 0 are split, and so have no order. */
			peers[self->pushed] = dice % PEERS;
			write_to(self, dice % PEERS, 1, 1 + dice % (600 * KIB),
				 RIOVC_DMA_DOORBELL |
					 (dice % PEERS ? 0 : RIOVC_DMA_SPLIT));
		}
		if (dice % 5000 == 0)
			host.free_channels = dice % 3;
		move_engines(&seed);

		for (; done(self) || failed(self); results++) {
			const bool good = done(self);
			const u64 user = good ? pop_done(&self->rings).user :
						pop_failed(&self->rings).user;

			ASSERT_FALSE(answered[user]);
			answered[user] = true;
			rings += good;
			if (!good || !peers[user])
				continue;
			ASSERT_GE(user, last[peers[user]]);
			last[peers[user]] = user;
		}
	}
	EXPECT_EQ(rings, host.rings);
	EXPECT_GT(rings, REQUESTS / 2);
	EXPECT_LT(rings, REQUESTS);
}

TEST_F(dma, scribbling_on_the_rings_harms_nothing)
{
	struct riovc_queue_head *head = self->rings.head;
	u32 seed = test_seed(), refused = 0;

	for (u32 i = 0; i < 20000; i++) {
		u32 *const indices[] = {
			&head->submit.producer, &head->done.producer,
			&head->done.consumer,	&head->failed.producer,
			&head->failed.consumer,
		};
		u32 *index = indices[next_random(&seed) % ARRAY_SIZE(indices)];
		u32 truth, lie;
		u8 *entry;

		head->submit.producer = head->submit.consumer;
		PUSH(&self->rings, .region = self->buffer.handle,
		     .length = KIB);
		entry = rings_entry(&self->rings,
				    self->rings.layout.submit_offset,
				    head->submit.producer - 1,
				    sizeof(struct riovc_dma_request));
		entry[next_random(&seed) % 40] = next_random(&seed);
		head->done.consumer = head->done.producer;
		head->failed.consumer = head->failed.producer;

		truth = *index;
		lie = truth + next_random(&seed) % (4 * ENTRIES) - 2 * ENTRIES;
		*index = lie;
		refused += rings_submit(&self->rings) == -EINVAL;
		if (*index == lie)
			*index = truth;
		move_engines(&seed);
	}
	EXPECT_GT(refused, 0);
	EXPECT_GT(host.engines[0].started, 100);
}

TEST_HARNESS_MAIN
