// SPDX-License-Identifier: MIT
/*
 * Regions on the in-memory fabric, and the two ways to a peer's memory.
 *
 * riovc-test: memory selftests/plans/mixed.yaml
 */
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "selftests/unit/server_direct.h"
#include "sim/server/server.h"

static void fault(u32 drop, u32 dup)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.name = "pe1",
		.fault = { MODEL_FAULT_DROP | MODEL_FAULT_DUP, drop, dup, 0 },
	};

	REQUIRE(!server_control(&request));
}

static void control(enum model_command command, const char *node)
{
	struct model_request request = { .command = command };

	snprintf(request.name, sizeof(request.name), "%s", node);
	REQUIRE(!server_control(&request));
}

/* Any call is answered only after the stores before it. */
static void settle(struct port *port)
{
	struct riovc_info info;

	REQUIRE(!port_call(port, RIOVC_IOC_INFO, &info));
}

static bool readable(const struct port *port, int timeout_ms)
{
	struct pollfd entry = { .fd = port->fd, .events = POLLIN };

	return poll(&entry, 1, timeout_ms) == 1;
}

FIXTURE(way)
{
	struct port *from;
	struct port *to;
	struct port_region out;
	struct port_region in;
	int ours;
	int fabrics;
};

FIXTURE_SETUP(way)
{
	self->ours = resources_of(getpid());
	self->fabrics = fabric_resources();
	self->from = bare_open("host");
	self->to = bare_open("pe1");
	bare_outbound(self->from, 1, &self->out);
	bare_inbound(self->to, &self->in);
}

FIXTURE_TEARDOWN(way)
{
	fault(0, 0);
	self->from->ops->unmap_region(self->from, &self->out);
	self->to->ops->unmap_region(self->to, &self->in);
	self->from->ops->close(self->from);
	self->to->ops->close(self->to);
	EXPECT_EQ(self->ours, resources_of(getpid()));
	EXPECT_EQ(self->fabrics, fabric_resources());
}

TEST_F(way, a_clear_way_needs_nothing_of_the_fabric)
{
	struct memory_port *port = to_memory(self->from);
	const int socket = port->socket;
	u32 i;

	ASSERT_TRUE(bare_store(self->from, &self->out, 0, 1));
	/* Any request would now fail, and close the way. */
	port->socket = -1;
	for (i = 1; i < 1000; i++) {
		ASSERT_TRUE(bare_store(self->from, &self->out, i * 1024, i));
		ASSERT_EQ(i, bare_landed(&self->in, i * 1024));
	}
	port->socket = socket;
	EXPECT_EQ(0U, port->control->stored.producer);
}

TEST_F(way, a_flush_from_the_base_carries_its_spans_and_no_more)
{
	static const struct port_span spans[] = { { 4, 4 }, { 12, 4 } };
	u32 round, i;

	for (round = 1; round <= 2; round++) {
		memset(self->out.base, (int)round, 20);
		self->from->ops->flush(self->from, &self->out, spans, 2);
		settle(self->from);
		for (i = 0; i < 5; i++)
			EXPECT_EQ(i % 2 * round * 0x01010101,
				  bare_landed(&self->in, 4 * i));
		fault(0, MODEL_CERTAIN);
	}
}

TEST_F(way, a_fault_strikes_the_very_next_store)
{
	u32 i;

	for (i = 1; i < 100; i += 2) {
		ASSERT_TRUE(bare_store(self->from, &self->out, 0, i));
		fault(MODEL_CERTAIN, 0);
		ASSERT_FALSE(bare_store(self->from, &self->out, 0, i + 1));
		fault(0, 0);
		ASSERT_EQ(i, bare_landed(&self->in, 0));
	}
}

TEST_F(way, so_does_a_pulled_cable)
{
	EXPECT_TRUE(bare_store(self->from, &self->out, 0, 1));
	control(MODEL_LINK_DOWN, "pe1");
	EXPECT_FALSE(bare_store(self->from, &self->out, 0, 2));
	control(MODEL_LINK_UP, "pe1");
	EXPECT_EQ(1U, bare_landed(&self->in, 0));
	EXPECT_TRUE(bare_store(self->from, &self->out, 0, 3));
	EXPECT_EQ(3U, bare_landed(&self->in, 0));
}

TEST_F(way, stores_follow_a_window_that_is_made_again)
{
	EXPECT_TRUE(bare_store(self->from, &self->out, 0, 1));
	bare_release(self->to, &self->in);
	EXPECT_FALSE(bare_store(self->from, &self->out, 4, 2));
	bare_inbound(self->to, &self->in);
	EXPECT_TRUE(bare_store(self->from, &self->out, 8, 3));

	/* And one that changed while the sender was not looking. */
	bare_release(self->to, &self->in);
	bare_inbound(self->to, &self->in);
	EXPECT_TRUE(bare_store(self->from, &self->out, 12, 4));
	EXPECT_EQ(0U, bare_landed(&self->in, 0) | bare_landed(&self->in, 4) |
			      bare_landed(&self->in, 8));
	EXPECT_EQ(4U, bare_landed(&self->in, 12));
}

/* Repeats make a way unclear, and lose nothing. */
TEST_F(way, staged_bytes_are_safe_from_the_next_store)
{
	const u32 size = self->out.size, seed = test_seed();
	u32 state = seed, round;
	u8 *expected = calloc(1, size);

	TH_LOG("RIOVC_SEED=%u", seed);
	fault(0, MODEL_PERCENT);
	for (round = 0; round < 2000; round++) {
		const u32 longest = round % 500 ? 3000 : size;
		struct port_span span;

		span.length = 1 + next_random(&state) % longest;
		span.offset = next_random(&state) % (size - span.length + 1);
		pattern_fill(expected + span.offset, span.length, round);
		pattern_fill(self->out.base + span.offset, span.length, round);
		self->from->ops->flush(self->from, &self->out, &span, 1);
		memset(self->out.base + span.offset, 0, span.length);
	}
	settle(self->from);
	EXPECT_LT(2 * MEMORY_STORES_SIZE,
		  to_memory(self->from)->control->stored.producer);
	EXPECT_EQ(0, memcmp(expected, self->in.base + WINDOW_SIZE / 2, size));
	free(expected);
}

TEST_F(way, staged_stores_arrive_unasked_and_before_a_doorbell)
{
	const u64 end = port_monotonic_now(NULL) + RAW_PATIENCE;
	struct riovc_doorbell doorbell;
	struct bare_queue bells;
	u32 i;

	bare_subscribe(&bells, self->to, 16);
	/* Too rare to happen. */
	fault(0, 1);
	ASSERT_FALSE(bare_store(self->from, &self->out, 0, 1));
	while (!bare_landed(&self->in, 0))
		ASSERT_GT(end, port_monotonic_now(NULL));

	for (i = 2; i < 200; i++) {
		bare_store(self->from, &self->out, 0, i);
		bare_ring(self->from, 1, i);
		bare_take(&bells, &doorbell, sizeof(doorbell));
		ASSERT_EQ(doorbell.info, bare_landed(&self->in, 0));
	}
	bare_release(self->to, &bells.mapped);
}

TEST_F(way, a_frame_waits_for_stores_that_the_fabric_has_not_heard_of)
{
	struct riovc_desc desc;
	struct raw a, b;

	/* First, since the close of its connection would take the stores. */
	fault(0, 1);
	ASSERT_EQ(0, raw_open(&a, "host"));
	ASSERT_EQ(0, raw_open(&b, "pe1"));
	ASSERT_TRUE(raw_connect(&a, &b, "behind"));
	/* As if the flush had been stopped just short of its eventfd. */
	to_memory(self->from)->control->wanted = MEMORY_WANTS_LOOK;
	bare_store(self->from, &self->out, 0, 1);
	raw_send(&a, (struct riovc_desc){ .type = RIOVC_FRAME_ACK });
	ASSERT_TRUE(raw_receive(&b, RIOVC_FRAME_ACK, RAW_PATIENCE, &desc));
	EXPECT_EQ(1U, bare_landed(&self->in, 0));
	raw_close(&a);
	raw_close(&b);
}

TEST_F(way, a_refresh_reads_through_the_model)
{
	const struct port_span span = { 100, 10000 };

	pattern_fill(self->in.base + WINDOW_SIZE / 2 + 100, 10001, 7);
	self->from->ops->refresh(self->from, &self->out, &span);
	EXPECT_TRUE(pattern_holds(self->out.base + 100, 10000, 7));
	EXPECT_EQ(0, self->out.base[10100]);

	fault(MODEL_CERTAIN, 0);
	self->from->ops->refresh(self->from, &self->out, &span);
	EXPECT_EQ(0xff, self->out.base[100] & self->out.base[10099]);
}

TEST_F(way, garbage_in_the_queue_of_stores_stays_in_the_window)
{
	struct memory_control *shared = to_memory(self->from)->control;
	struct memory_store *stores = (void *)shared->stores;
	u32 state = test_seed(), round, i;

	TH_LOG("RIOVC_SEED=%u", state);
	for (round = 0; round < 300; round++) {
		for (i = 0; i < sizeof(shared->stores) / sizeof(*stores); i++)
			stores[i] = (struct memory_store){
				self->out.handle,
				(next_random(&state) << 8) >> (round % 16),
				next_random(&state) >> (round % 23), 1
			};
		shared->stored.producer += next_random(&state) >> (round % 13);
		settle(self->from);
	}
	for (i = 0; i < WINDOW_SIZE / 2; i++)
		ASSERT_EQ(0, self->in.base[i]);
	EXPECT_NE(0, memcmp(self->in.base, self->in.base + WINDOW_SIZE / 2,
			    WINDOW_SIZE / 2));
}

TEST_F(way, a_queue_alone_makes_the_descriptor_follow_its_pace)
{
	struct riovc_pace pace = { RIOVC_QUEUE_DOORBELLS, 3,
				   RIOVC_PACE_MICROSECONDS_MAX, 0 };
	struct port *port = self->to;
	struct bare_queue bells;
	u64 start;

	EXPECT_EQ(-EINVAL, port->ops->wait(port, 0));
	EXPECT_EQ(-EINVAL, port->ops->submit(port));
	bare_subscribe(&bells, port, 16);
	EXPECT_EQ(-EINVAL, port->ops->kick(port));

	/* By count. */
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_PACE, &pace));
	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_FALSE(readable(port, 0));
	while (bare_waiting(&bells) < 3) {
		bare_ring(self->from, 1, 0);
		settle(port);
	}
	EXPECT_TRUE(readable(port, 0));
	EXPECT_EQ(0, port->ops->wait(port, PORT_NEVER));
	bells.head->done.consumer += 3;
	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_FALSE(readable(port, 0));

	/* By time, and never early. */
	pace.microseconds = 20000;
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_PACE, &pace));
	start = port->ops->now(port);
	bare_ring(self->from, 1, 0);
	EXPECT_TRUE(readable(port, -1));
	EXPECT_LE(start + 20 * NSEC_PER_MSEC, port->ops->now(port));
	bells.head->done.consumer++;

	/* Not at all. */
	pace = (struct riovc_pace){ .kind = RIOVC_QUEUE_DOORBELLS };
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_PACE, &pace));
	bare_ring(self->from, 1, 0);
	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_EQ(1U, bare_waiting(&bells));
	EXPECT_FALSE(readable(port, 0));

	bare_release(port, &bells.mapped);
	EXPECT_EQ(-EINVAL, port->ops->wait(port, 0));
}

TEST_F(way, only_a_live_region_of_this_file_can_be_mapped)
{
	struct riovc_region region = { .size = WINDOW_SIZE + 4096,
				       .handle = self->in.handle };
	struct port *port = self->to;
	struct port_region mapped;
	u8 own[64] = {};

	EXPECT_EQ(-EINVAL, port->ops->map_region(port, &region, &mapped));
	region.size = sizeof(own);
	region.handle += RIOVC_REGIONS_MAX;
	EXPECT_EQ(-EINVAL, port->ops->map_region(port, &region, &mapped));
	region.handle = bare_register(port, own, sizeof(own));
	EXPECT_EQ(-EINVAL, port->ops->map_region(port, &region, &mapped));
}

static off_t memfd_size(struct port *port, u32 handle)
{
	struct memory_message message = { .type = MEMORY_REGION,
					  .code = handle };
	int fds[MEMORY_FDS] = { -1 };
	struct stat status;

	REQUIRE(!memory_port_exchange(to_memory(port), &message, fds));
	REQUIRE(!fstat(fds[0], &status));
	close(fds[0]);
	return status.st_size;
}

TEST(a_landing_is_a_file_of_its_own_within_the_window)
{
	struct riovc_landing landing = { .region.size = 0x4000 };
	struct riovc_landing attach = {};
	struct port_region in, out;
	struct riovc_desc desc;
	struct raw a, b;

	ASSERT_EQ(0, raw_open(&a, "host"));
	ASSERT_EQ(0, raw_open(&b, "pe1"));
	ASSERT_TRUE(raw_connect(&a, &b, "landing"));
	landing.binding = b.binding;
	bare_map(b.port, RIOVC_IOC_LANDING, &landing, &in);
	EXPECT_EQ(0x4000, memfd_size(b.port, in.handle));

	raw_send(&b, (struct riovc_desc){ .type = RIOVC_FRAME_LANDING,
					  .length = RIOVC_BODY_MAX });
	ASSERT_TRUE(raw_receive(&a, RIOVC_FRAME_LANDING, RAW_PATIENCE, &desc));
	attach.binding = a.binding;
	bare_map(a.port, RIOVC_IOC_ATTACH, &attach, &out);
	EXPECT_TRUE(bare_store(a.port, &out, 0x3ff8, 0x01010101));
	fault(0, 1);
	EXPECT_FALSE(bare_store(a.port, &out, 0x3ffc, 0x02020202));
	fault(0, 0);
	EXPECT_EQ(0, memcmp(in.base + 0x3ff8, "\1\1\1\1\2\2\2\2", 8));

	bare_release(a.port, &out);
	bare_release(b.port, &in);
	raw_close(&a);
	raw_close(&b);
}

/* Last, since the mport does not come back. */
TEST_F(way, removal_closes_the_way_and_ends_a_sleep)
{
	struct bare_queue bells;

	bare_subscribe(&bells, self->from, 2);
	ASSERT_EQ(0, self->from->ops->arm(self->from));
	EXPECT_TRUE(bare_store(self->from, &self->out, 0, 1));
	control(MODEL_REMOVE, "host");
	EXPECT_FALSE(bare_store(self->from, &self->out, 0, 2));
	settle(self->to);
	EXPECT_EQ(1U, bare_landed(&self->in, 0));
	EXPECT_TRUE(readable(self->from, 0));
	EXPECT_EQ(-ENODEV, self->from->ops->wait(self->from, PORT_NEVER));
	EXPECT_EQ(-ENODEV, self->from->ops->submit(self->from));
	self->from->ops->unmap_region(self->from, &bells.mapped);
}

TEST_HARNESS_MAIN
