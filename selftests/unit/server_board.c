// SPDX-License-Identifier: MIT
/*
 * A board's bus, doorbells and timers, and regions, in virtual time.
 *
 * riovc-test: unit
 */
#include "selftests/unit/server_direct.h"
#include "sim/server/board_internal.h"
#include "sim/virtual/internal.h"

static const char plan[] = "version: 1\n"
			   "id-bits: 8\n"
			   "nodes:\n"
			   "  - {name: a, part: tsi721, id: 0, role: host}\n"
			   "  - {name: b, part: tsi721, id: 1}\n"
			   "links:\n"
			   "  - {ends: [a/0, b/0]}\n";

FIXTURE(boards)
{
	struct virtual_rig *rig;
	struct port *a;
	struct port *b;
};

FIXTURE_SETUP(boards)
{
	self->rig = virtual_create(plan, NULL);
	self->a = virtual_port(self->rig, "a");
	self->b = virtual_port(self->rig, "b");
}

FIXTURE_TEARDOWN(boards)
{
	if (self->a)
		self->a->ops->close(self->a);
	self->b->ops->close(self->b);
	virtual_destroy(self->rig);
	EXPECT_EQ(0, leaked());
}

static u64 acquire(struct board *board, struct riovc_memory *memory)
{
	const char *why;

	*memory = (struct riovc_memory){ .kind = RIOVC_MEMORY_WINDOW,
					 .size = 0x10000 };
	REQUIRE(!board_memory_ops.acquire(board, NULL, memory, &why));
	return ((struct board_memory *)memory->host_data)->bus;
}

TEST_F(boards, a_released_bus_address_leads_nowhere_for_good)
{
	struct board *board = virtual_board(self->rig, "a");
	struct riovc_memory first, second;
	const u64 bus = acquire(board, &first), end = bus + first.size;
	u8 bytes[2] = { 1, 2 };

	EXPECT_EQ(0U, acquire(board, &second) % first.size);
	EXPECT_TRUE(board_write_bus(board, end - 2, bytes, 2));
	EXPECT_EQ(2, ((u8 *)first.cpu)[first.size - 1]);
	EXPECT_FALSE(board_write_bus(board, end - 1, bytes, 2));
	EXPECT_FALSE(board_write_bus(board, end, bytes, 1));
	EXPECT_FALSE(board_read_bus(board, bus - 1, bytes, 2));

	board_memory_ops.release(board, &first);
	board_memory_ops.release(board, &second);
	EXPECT_TRUE(board_read_bus(board, acquire(board, &first), bytes, 2));
	EXPECT_FALSE(board_read_bus(board, bus, bytes, 2));
	EXPECT_FALSE(board_write_bus(board, bus, bytes, 2));
	board_memory_ops.release(board, &first);
}

TEST_F(boards, doorbell_ranges_are_claimed_and_released_whole)
{
	struct board *board = virtual_board(self->rig, "a");

	ASSERT_EQ(0, board_claim_doorbells(board, 10, 19));
	EXPECT_EQ(-EBUSY, board_claim_doorbells(board, 19, 30));
	EXPECT_EQ(-EBUSY, board_claim_doorbells(board, 0, 10));
	EXPECT_FALSE(board_claims(board, 9) || board_claims(board, 20));
	board_release_doorbells(board, 10, 15);
	EXPECT_TRUE(board_claims(board, 10));
	board_release_doorbells(board, 10, 19);
	EXPECT_FALSE(board_claims(board, 10));
}

static u64 doorbells_sent(struct virtual_rig *rig)
{
	struct model_request request = { .command = MODEL_SHOW_NODE };

	virtual_control(rig, "a", &request);
	return request.node.counters.tx_doorbells;
}

TEST_F(boards, a_burst_of_doorbells_leaves_in_order_5_us_apart)
{
	struct riovc_doorbell doorbell;
	struct bare_queue bells;
	u32 rung = 0, i;

	bare_subscribe(&bells, self->b, 1024);
	/* Faster than they leave, so that the queue grows while it is wrapped. */
	for (i = 1; i <= 200; i++) {
		while (rung < 3 * i)
			board_ring(virtual_board(self->rig, "a"), 1, rung++);
		virtual_run(self->rig, 5 * NSEC_PER_USEC - 1);
		ASSERT_EQ(i, doorbells_sent(self->rig));
		virtual_run(self->rig, 1);
	}
	for (i = 0; i < rung; i++) {
		bare_take(&bells, &doorbell, sizeof(doorbell));
		ASSERT_EQ(i, doorbell.info);
	}
	bare_release(self->b, &bells.mapped);
}

TEST_F(boards, each_file_has_its_own_pace_timer)
{
	struct riovc_pace slow = { RIOVC_QUEUE_DOORBELLS, 8, 700, 0 };
	struct riovc_pace fast = { RIOVC_QUEUE_DOORBELLS, 8, 300, 0 };
	struct riovc_subscribe range = { .first = 0x1000, .last = 0x1000 };
	struct port *other = virtual_port(self->rig, "b");
	const u64 start = virtual_now(self->rig);
	struct bare_queue first, second;

	bare_subscribe(&first, self->b, 64);
	bare_queue(&second, other, RIOVC_QUEUE_DOORBELLS, 64);
	ASSERT_EQ(0, port_call(other, RIOVC_IOC_SUBSCRIBE, &range));
	ASSERT_EQ(0, port_call(self->b, RIOVC_IOC_PACE, &slow));
	ASSERT_EQ(0, port_call(other, RIOVC_IOC_PACE, &fast));
	bare_ring(self->a, 1, 0);
	bare_ring(self->a, 1, 0x1000);

	ASSERT_EQ(0, other->ops->wait(other, NSEC_PER_SEC));
	EXPECT_EQ(3U, (virtual_now(self->rig) - start) / (100 * NSEC_PER_USEC));
	ASSERT_EQ(0, self->b->ops->wait(self->b, NSEC_PER_SEC));
	EXPECT_EQ(7U, (virtual_now(self->rig) - start) / (100 * NSEC_PER_USEC));

	/* One that is still running ends with its file. */
	second.head->done.consumer++;
	bare_ring(self->a, 1, 0x1000);
	virtual_run(self->rig, 100 * NSEC_PER_USEC);
	other->ops->unmap_region(other, &second.mapped);
	other->ops->close(other);
	virtual_run(self->rig, NSEC_PER_MSEC);
	bare_release(self->b, &first.mapped);
}

TEST_F(boards, every_store_crosses_the_model)
{
	const struct port_span span = { 8, 4 };
	struct port_region in, out;

	bare_inbound(self->b, &in);
	bare_outbound(self->a, 1, &out);
	EXPECT_FALSE(bare_store(self->a, &out, 8, 0x01010101));
	EXPECT_EQ(0U, bare_landed(&in, 8));
	virtual_run(self->rig, NSEC_PER_MSEC);
	EXPECT_EQ(0x01010101U, bare_landed(&in, 8));

	virtual_fault(self->rig, "a", MODEL_CERTAIN, 0);
	bare_store(self->a, &out, 8, 0x02020202);
	virtual_run(self->rig, NSEC_PER_MSEC);
	virtual_fault(self->rig, "a", 0, 0);
	self->a->ops->refresh(self->a, &out, &span);
	EXPECT_EQ(1, out.base[8]);
	bare_release(self->a, &out);
	bare_release(self->b, &in);
}

TEST_F(boards, a_mapping_that_outlives_its_region_leads_nowhere)
{
	struct port_region in, out;
	struct riovc_region region = {};

	bare_inbound(self->b, &in);
	bare_outbound(self->a, 1, &out);
	region.handle = out.handle;
	ASSERT_EQ(0, port_call(self->a, RIOVC_IOC_RELEASE, &region));
	bare_store(self->a, &out, 0, 1);
	virtual_run(self->rig, NSEC_PER_MSEC);
	EXPECT_EQ(0U, bare_landed(&in, 0));

	in.base[0] = 1;
	region.handle = in.handle;
	ASSERT_EQ(0, port_call(self->b, RIOVC_IOC_RELEASE, &region));
	EXPECT_EQ(0, in.base[0]);
	self->a->ops->unmap_region(self->a, &out);
	self->b->ops->unmap_region(self->b, &in);
}

static void close_during_dma(struct virtual_rig *rig, struct port *port,
			     u8 flags)
{
	u8 *own = malloc(WINDOW_SIZE);
	struct riovc_dma_request request = { .address = WINDOW_ADDRESS,
					     .length = WINDOW_SIZE,
					     .destid = 1,
					     .flags = flags };
	struct bare_queue queue;

	memset(own, 7, WINDOW_SIZE);
	request.region = bare_register(port, own, WINDOW_SIZE);
	bare_queue(&queue, port, RIOVC_QUEUE_DMA, 2);
	bare_submit(&queue, &request);
	virtual_run(rig, 10 * NSEC_PER_USEC);
	REQUIRE(!bare_waiting(&queue));
	port->ops->unmap_region(port, &queue.mapped);
	port->ops->close(port);
	free(own);
}

TEST_F(boards, dma_outlives_a_process_and_leaves_its_memory_alone)
{
	const struct board *board = virtual_board(self->rig, "a");
	struct port_region in;
	u32 i;

	bare_inbound(self->b, &in);
	close_during_dma(self->rig, self->a, 0);
	self->a = NULL;
	EXPECT_LT(0U, board->bus.count);
	virtual_run(self->rig, NSEC_PER_SEC);
	for (i = 0; i < RIOVC_TRANSFER_MAX; i++)
		ASSERT_EQ(7, in.base[i]);

	close_during_dma(self->rig, virtual_port(self->rig, "a"),
			 RIOVC_DMA_READ);
	virtual_run(self->rig, NSEC_PER_SEC);
	EXPECT_EQ(0U, board->bus.count);

	close_during_dma(self->rig, virtual_port(self->rig, "a"), 0);
	virtual_reboot(self->rig, "a");
	virtual_run(self->rig, NSEC_PER_SEC);
	bare_release(self->b, &in);
}

TEST_F(boards, an_ordinary_user_is_not_privileged)
{
	struct port *port = virtual_port_as(self->rig, "a", 1000);
	struct riovc_maint maint = {};

	EXPECT_EQ(-EPERM, port_call(port, RIOVC_IOC_MAINT, &maint));
	EXPECT_EQ(0, port_call(self->a, RIOVC_IOC_MAINT, &maint));
	port->ops->close(port);
}

TEST_HARNESS_MAIN
