// SPDX-License-Identifier: MIT
/*
 * Raw DMA across a fabric.
 *
 * riovc-test: unit -
 */
#include "selftests/unit/core_fabric.h"

#define SIZE (2ULL * MIB)
#define BELL 0x42
/* Longer than a response time-out. */
#define TIMEOUT MS(6000)

struct bench {
	struct rings dma;
	struct rings bells;
	struct port_region buffer;
	struct port_region window;
};

/* From a buffer of the host's to a window of @peer's. */
static void bench_open(struct bench *bench, FIXTURE_DATA(fabric) * self,
		       u32 peer)
{
	rings_open(&bench->dma, self->ports[HOST], RIOVC_QUEUE_DMA, 256, 0);
	buffer_open(self->ports[HOST], SIZE, &bench->buffer);
	pattern_fill(bench->buffer.base, SIZE, 1);
	window_open(self->ports[peer], WINDOW, SIZE, &bench->window);
	listen_to(&bench->bells, self->ports[peer], 256, BELL, BELL);
}

#define MOVE(bench, ...) \
	PUSH(&(bench).dma, .region = (bench).buffer.handle, __VA_ARGS__)

static bool finish(struct virtual_rig *rig, struct bench *bench, u32 count)
{
	REQUIRE(!rings_submit(&bench->dma));
	return await(rig, &bench->dma.head->done, count, MS(500));
}

VIRTUAL_TEST(fabric, a_split_write_is_whole_when_its_doorbell_rings)
{
	struct bench bench;

	bench_open(&bench, self, FREESCALE);
	MOVE(bench, .destid = FREESCALE, .address = WINDOW, .length = SIZE,
	     .flags = RIOVC_DMA_SPLIT | RIOVC_DMA_DOORBELL, .info = BELL);
	ASSERT_EQ(0, rings_submit(&bench.dma));
	ASSERT_EQ(0, self->ports[FREESCALE]->ops->wait(self->ports[FREESCALE],
						       TIMEOUT));
	ASSERT_EQ(1, held(&bench.bells.head->done));
	EXPECT_TRUE(pattern_holds(bench.window.base, SIZE, 1));
}

VIRTUAL_TEST(fabric, pinned_memory_goes_out_and_comes_back)
{
	static u8 memory[700 * KIB + 3];
	struct riovc_register pinned = { .region.size = sizeof(memory) - 1,
					 .address = (uintptr_t)memory + 1 };
	struct bench bench;

	bench_open(&bench, self, PEER);
	pattern_fill(memory + 1, pinned.region.size, 7);
	ASSERT_EQ(0, port_call(self->ports[HOST], RIOVC_IOC_REGISTER, &pinned));
	PUSH(&bench.dma, .region = pinned.region.handle, .destid = PEER,
	     .address = WINDOW + 5, .length = pinned.region.size);
	ASSERT_TRUE(finish(self->rig, &bench, 1));
	EXPECT_TRUE(
		pattern_holds(bench.window.base + 5, pinned.region.size, 7));

	memset(memory, 0, sizeof(memory));
	PUSH(&bench.dma, .region = pinned.region.handle, .destid = PEER,
	     .address = WINDOW + 5, .length = pinned.region.size,
	     .flags = RIOVC_DMA_READ | RIOVC_DMA_SPLIT);
	ASSERT_TRUE(finish(self->rig, &bench, 2));
	EXPECT_TRUE(pattern_holds(memory + 1, pinned.region.size, 7));
}

VIRTUAL_TEST(fabric, writes_to_one_peer_land_in_order)
{
	static u8 expected[SIZE];
	u32 seed = test_seed();
	struct bench bench;

	bench_open(&bench, self, PEER);
	for (u32 i = 0; i < 100; i++) {
		const u32 length = 1 + next_random(&seed) % (i % 4 ? KIB : MIB);
		const u32 offset = next_random(&seed) % MIB;

		MOVE(bench, .user = i, .destid = PEER, .address = WINDOW,
		     .offset = offset, .length = length);
		memcpy(expected, bench.buffer.base + offset, length);
	}
	ASSERT_TRUE(finish(self->rig, &bench, 100));
	for (u32 i = 0; i < 100; i++)
		ASSERT_EQ(i, pop_done(&bench.dma).user);
	EXPECT_EQ(0, memcmp(expected, bench.window.base, SIZE));
}

VIRTUAL_TEST(fabric, a_dead_peer_holds_up_no_other)
{
	struct bench bench;

	bench_open(&bench, self, PEER);
	virtual_link(self->rig, node(OTHER), false);
	for (u32 i = 0; i < 100; i++)
		MOVE(bench, .user = i, .destid = i % 50 ? PEER : OTHER,
		     .address = WINDOW, .length = 64 * KIB);
	ASSERT_TRUE(finish(self->rig, &bench, 98));
	ASSERT_TRUE(await(self->rig, &bench.dma.head->failed, 2, 2 * TIMEOUT));
	EXPECT_EQ(RIOVC_DMA_FAILED, pop_failed(&bench.dma).fault);
	EXPECT_EQ(50, pop_failed(&bench.dma).user);
}

VIRTUAL_TEST(fabric, a_failure_rings_nothing_and_spares_the_next)
{
	struct bench bench;

	bench_open(&bench, self, PEER);
	MOVE(bench, .user = 1, .destid = PEER, .address = WINDOW + SIZE,
	     .length = KIB, .flags = RIOVC_DMA_DOORBELL, .info = BELL);
	MOVE(bench, .user = 2, .destid = PEER, .address = WINDOW,
	     .length = KIB);
	ASSERT_EQ(0, rings_submit(&bench.dma));
	ASSERT_TRUE(await(self->rig, &bench.dma.head->done, 1, TIMEOUT));
	EXPECT_EQ(1, pop_failed(&bench.dma).user);
	EXPECT_EQ(0, node_counters(self->rig, HOST).tx_doorbells);
}

VIRTUAL_TEST(fabric, limits_keep_an_fpga_from_stalling)
{
	struct riovc_limits limits = { .destid = FPGA };
	struct bench bench;

	bench_open(&bench, self, PEER);
	MOVE(bench, .destid = FPGA, .address = FPGA_RAM, .length = MIB,
	     .write_type = RIOVC_WRITE_ALL);
	ASSERT_FALSE(finish(self->rig, &bench, 1));
	ASSERT_TRUE(await(self->rig, &bench.dma.head->failed, 1, 2 * TIMEOUT));

	ASSERT_EQ(0,
		  CALL(self->ports[HOST], RIOVC_IOC_LIMITS, limits,
		       .flags = RIOVC_LIMITS_SET, .destid = FPGA,
		       .write_type = RIOVC_WRITE_ALL, .in_flight = 32 * 256));
	MOVE(bench, .destid = FPGA, .address = FPGA_RAM, .length = MIB,
	     .flags = RIOVC_DMA_SPLIT);
	EXPECT_TRUE(finish(self->rig, &bench, 1));
	ASSERT_EQ(0, port_call(self->ports[HOST], RIOVC_IOC_LIMITS, &limits));
	EXPECT_EQ(32 * 256, limits.in_flight);

	/* From there, 8 KiB would be 33 packets. */
	MOVE(bench, .destid = FPGA, .address = FPGA_RAM + 8,
	     .length = 64 * KIB);
	MOVE(bench, .destid = FPGA, .address = FPGA_RAM + 128,
	     .length = 8 * KIB);
	EXPECT_TRUE(finish(self->rig, &bench, 3));
}

VIRTUAL_TEST(fabric, a_peers_alignment_holds_for_pinned_memory_too)
{
	static u8 memory[KIB] __aligned(8);
	struct riovc_register pinned = { .region.size = sizeof(memory) - 1,
					 .address = (uintptr_t)memory + 1 };
	struct port *port = self->ports[HOST];
	struct bench bench;

	bench_open(&bench, self, PEER);
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_REGISTER, &pinned));
	ASSERT_EQ(0, CALL(port, RIOVC_IOC_LIMITS, limits, .destid = PEER,
			  .flags = RIOVC_LIMITS_SET, .alignment = 8));
	for (u32 offset = 0; offset < 8; offset += 7)
		PUSH(&bench.dma, .user = offset, .region = pinned.region.handle,
		     .offset = offset, .destid = PEER, .address = WINDOW,
		     .length = 8);
	/* A buffer has no gaps. */
	MOVE(bench, .offset = 1, .destid = PEER, .address = WINDOW,
	     .length = 8);
	ASSERT_TRUE(finish(self->rig, &bench, 2));
	ASSERT_EQ(1, held(&bench.dma.head->failed));
	EXPECT_EQ(RIOVC_DMA_BAD_ALIGNMENT, pop_failed(&bench.dma).fault);
	EXPECT_EQ(7, pop_done(&bench.dma).user);
}

VIRTUAL_TEST(fabric, a_bad_request_names_its_rule)
{
	struct port *port = self->ports[HOST];
	static u8 memory[KIB];
	struct riovc_register read_only = { .region.size = sizeof(memory),
					    .address = (uintptr_t)memory,
					    .flags = RIOVC_REGISTER_READ_ONLY };
	struct riovc_window outbound = { .region.size = 32 * KIB,
					 .flags = RIOVC_WINDOW_OUTBOUND };
	struct port_region stale;
	struct bench bench;

	bench_open(&bench, self, PEER);
	buffer_open(port, KIB, &stale);
	const u32 released = stale.handle;

	release(port, &stale);
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_REGISTER, &read_only));
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_WINDOW, &outbound));
	ASSERT_EQ(0, CALL(port, RIOVC_IOC_LIMITS, limits, .destid = FPGA,
			  .flags = RIOVC_LIMITS_SET, .alignment = 8,
			  .write_type = RIOVC_WRITE_POSTED));

	MOVE(bench, .user = RIOVC_DMA_BAD_FLAGS, .length = 8, .flags = 0x80);
	MOVE(bench, .user = RIOVC_DMA_BAD_FLAGS, .length = 8, .write_type = 4);
	MOVE(bench, .user = RIOVC_DMA_BAD_FLAGS, .length = 8,
	     .reserved[25] = 1);
	MOVE(bench, .user = RIOVC_DMA_BAD_DESTID, .length = 8, .destid = 256);
	MOVE(bench, .user = RIOVC_DMA_BAD_LENGTH);
	MOVE(bench, .user = RIOVC_DMA_BAD_LENGTH, .length = SIZE + 1);
	MOVE(bench, .user = RIOVC_DMA_BAD_LENGTH, .length = 2,
	     .offset = SIZE - 1);
	MOVE(bench, .user = RIOVC_DMA_BAD_LENGTH, .length = 2,
	     .offset = U64_MAX);
	MOVE(bench, .user = RIOVC_DMA_BAD_ADDRESS, .length = 2,
	     .address = (1ULL << 34) - 1);
	MOVE(bench, .user = RIOVC_DMA_BAD_ADDRESS, .length = 2,
	     .address = U64_MAX);
	MOVE(bench, .user = RIOVC_DMA_BAD_ALIGNMENT, .destid = FPGA,
	     .length = 12);
	MOVE(bench, .user = RIOVC_DMA_BAD_ALIGNMENT, .destid = FPGA,
	     .length = 8, .address = 4);
	MOVE(bench, .user = RIOVC_DMA_UNORDERED, .destid = FPGA, .length = 8,
	     .flags = RIOVC_DMA_DOORBELL);
	PUSH(&bench.dma, .user = RIOVC_DMA_BAD_DIRECTION, .length = 8,
	     .region = read_only.region.handle, .flags = RIOVC_DMA_READ);
	const u32 handles[] = { 0, released, outbound.region.handle,
				bench.dma.mapped.handle };

	for (u32 i = 0; i < ARRAY_SIZE(handles); i++)
		PUSH(&bench.dma, .user = RIOVC_DMA_BAD_REGION, .length = 8,
		     .region = handles[i]);

	ASSERT_EQ(0, rings_submit(&bench.dma));
	for (u32 i = 0; i < bench.dma.head->submit.producer; i++) {
		const struct riovc_dma_result result = pop_failed(&bench.dma);

		EXPECT_EQ(result.user, result.fault);
		EXPECT_EQ(-EINVAL, result.status);
	}
}

VIRTUAL_TEST(fabric, errors_wake_a_reader_that_polls)
{
	struct port *port = self->ports[HOST];
	struct bench bench;
	u64 began;

	bench_open(&bench, self, PEER);
	ASSERT_EQ(0, CALL(port, RIOVC_IOC_PACE, pace, .kind = RIOVC_QUEUE_DMA,
			  .events = 0));
	MOVE(bench, .destid = PEER, .address = WINDOW, .length = KIB);
	MOVE(bench, .destid = FPGA, .length = KIB, .flags = RIOVC_DMA_READ);
	ASSERT_TRUE(finish(self->rig, &bench, 1));
	began = virtual_now(self->rig);
	ASSERT_EQ(0, port->ops->wait(port, 10 * TIMEOUT));
	EXPECT_EQ(1, held(&bench.dma.head->failed));
	EXPECT_LT(virtual_now(self->rig) - began, TIMEOUT);
}

/* A read into freed memory would be a violation, or a sanitizer's report. */
VIRTUAL_TEST(fabric, death_during_dma_frees_all_in_the_end)
{
	struct riovc_endpoint_report report;
	struct bench bench;
	u64 cursor = 0;
	size_t heap;

	bench_open(&bench, self, PEER);
	for (u32 i = 0; i < 20; i++)
		MOVE(bench, .destid = i ? PEER : FPGA, .address = WINDOW,
		     .length = SIZE, .flags = RIOVC_DMA_READ | RIOVC_DMA_SPLIT);
	ASSERT_EQ(0, rings_submit(&bench.dma));
	virtual_run(self->rig, US(300));
	close_port(self, HOST);
	EXPECT_FALSE(riovc_core_next_endpoint(
		virtual_core(self->rig, node(HOST)), &cursor, &report));

	heap = heap_bytes();
	virtual_run(self->rig, 3 * TIMEOUT);
	EXPECT_LT(heap_bytes(), heap);
}

VIRTUAL_TEST(fabric, removal_during_dma_leaves_memory_in_place)
{
	struct port *port = self->ports[HOST];
	struct bench bench;

	bench_open(&bench, self, PEER);
	for (u32 i = 0; i < 20; i++)
		MOVE(bench, .destid = PEER, .address = WINDOW, .length = SIZE);
	ASSERT_TRUE(finish(self->rig, &bench, 1));
	remove_mport(self, HOST);

	EXPECT_EQ(-ENODEV, port->ops->wait(port, TIMEOUT));
	EXPECT_EQ(20,
		  held(&bench.dma.head->done) + held(&bench.dma.head->failed));
	EXPECT_EQ(RIOVC_DMA_GONE, pop_failed(&bench.dma).fault);
	EXPECT_TRUE(pattern_holds(bench.buffer.base, SIZE, 1));
	release(port, &bench.buffer);
	rings_close(&bench.dma);
}

TEST_HARNESS_MAIN
