// SPDX-License-Identifier: MIT
/*
 * DMA with a process's own memory on the in-memory fabric. Links are timed, so
 * that transfers are still running when the process dies.
 *
 * riovc-test: memory selftests/plans/mixed.yaml --timed
 */
#include <sys/mman.h>

#include "selftests/unit/server_direct.h"

#define LENGTH (WINDOW_SIZE / 2)

FIXTURE(target)
{
	struct port *port;
	struct port_region in;
	u8 *own;
};

FIXTURE_SETUP(target)
{
	self->port = bare_open("pe2");
	bare_inbound(self->port, &self->in);
	self->own = mmap(NULL, WINDOW_SIZE, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, self->own);
}

FIXTURE_TEARDOWN(target)
{
	munmap(self->own, WINDOW_SIZE);
	bare_release(self->port, &self->in);
	self->port->ops->close(self->port);
}

static void copy(struct bare_queue *queue, u32 region, u32 offset, u8 flags)
{
	const struct riovc_dma_request request = { .address = WINDOW_ADDRESS,
						   .offset = offset,
						   .region = region,
						   .length = LENGTH - 3,
						   .destid = 2,
						   .flags = flags };

	bare_submit(queue, &request);
}

TEST_F(target, registered_memory_is_written_and_read_back)
{
	struct port *port = bare_open("host");
	const u32 region = bare_register(port, self->own + 1, WINDOW_SIZE - 1);
	struct riovc_dma_result result;
	struct bare_queue queue;

	bare_queue(&queue, port, RIOVC_QUEUE_DMA, 4);
	pattern_fill(self->own + 1, LENGTH - 3, 5);
	copy(&queue, region, 0, 0);
	copy(&queue, region, LENGTH, RIOVC_DMA_READ);
	bare_take(&queue, &result, sizeof(result));
	bare_take(&queue, &result, sizeof(result));
	EXPECT_TRUE(pattern_holds(self->in.base, LENGTH - 3, 5));
	EXPECT_TRUE(pattern_holds(self->own + 1 + LENGTH, LENGTH - 3, 5));
	EXPECT_EQ(0, self->own[LENGTH] | self->own[WINDOW_SIZE - 2]);
	bare_release(port, &queue.mapped);
	port->ops->close(port);
}

TEST_F(target, memory_is_registered_only_as_it_is_mapped)
{
	struct riovc_register request = { .region.size = WINDOW_SIZE,
					  .address = (uintptr_t)self->own };
	struct riovc_register read_only = request;
	struct port *port = bare_open("host");

	read_only.flags = RIOVC_REGISTER_READ_ONLY;
	ASSERT_EQ(0, mprotect(self->own + LENGTH, LENGTH, PROT_READ));
	EXPECT_EQ(-EFAULT, port_call(port, RIOVC_IOC_REGISTER, &request));
	EXPECT_TRUE(error_says("writable unless"));
	EXPECT_EQ(0, port_call(port, RIOVC_IOC_REGISTER, &read_only));

	request.flags = RIOVC_REGISTER_READ_ONLY;
	ASSERT_EQ(0, mprotect(self->own + LENGTH, LENGTH, PROT_NONE));
	EXPECT_EQ(-EFAULT, port_call(port, RIOVC_IOC_REGISTER, &request));
	port->ops->close(port);
}

/* Dies once the first bytes have landed, with many milliseconds still queued. */
static void write_and_die(const u8 *landed, u8 *own, int value)
{
	struct port *port = bare_open("host");
	const u32 region = bare_register(port, own, WINDOW_SIZE);
	const u64 end = port->ops->now(port) + RAW_PATIENCE;
	struct bare_queue queue;
	struct port_region out;
	int i;

	bare_outbound(port, 2, &out);
	bare_store(port, &out, 0, value);
	bare_queue(&queue, port, RIOVC_QUEUE_DMA, 64);
	memset(own, value, LENGTH);
	for (i = 0; i < 64; i += 2) {
		copy(&queue, region, 0, 0);
		copy(&queue, region, LENGTH, RIOVC_DMA_READ);
	}
	while (READ_ONCE(*landed) != value)
		REQUIRE(port->ops->now(port) < end && !usleep(100));
	raise(SIGKILL);
}

/* This queues behind the transfers that are still running. */
static void read_back(u8 *own)
{
	struct port *port = bare_open("host");
	struct riovc_dma_result result;
	struct bare_queue queue;

	bare_queue(&queue, port, RIOVC_QUEUE_DMA, 2);
	copy(&queue, bare_register(port, own, LENGTH), 0, RIOVC_DMA_READ);
	bare_take(&queue, &result, sizeof(result));
	bare_release(port, &queue.mapped);
	port->ops->close(port);
}

TEST_F(target, a_process_killed_during_dma_leaks_and_garbles_nothing)
{
	const int before = fabric_resources();
	int round, status;
	u32 i;

	for (round = 1; round <= 5; round++) {
		const u64 end = port_monotonic_now(NULL) + RAW_PATIENCE;
		pid_t child;

		memset(self->in.base, 0xee, WINDOW_SIZE);
		child = fork();
		ASSERT_LE(0, child);
		if (!child)
			write_and_die(self->in.base, self->own, round);
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_TRUE(WIFSIGNALED(status));
		ASSERT_EQ(SIGKILL, WTERMSIG(status));

		while (fabric_resources() != before)
			ASSERT_GT(end, port_monotonic_now(NULL));
		read_back(self->own);
		for (i = 0; i < LENGTH - 3; i++)
			ASSERT_TRUE(self->own[i] == round ||
				    self->own[i] == 0xee);
	}
}

TEST_HARNESS_MAIN
