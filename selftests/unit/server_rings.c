// SPDX-License-Identifier: MIT
/*
 * The in-memory fabric's rings and wake-ups, through a raw port.
 *
 * riovc-test: memory selftests/plans/mixed.yaml
 */
#include <poll.h>
#include <pthread.h>

#include <riovc/mport.h>
#include <riovc/riovc.h>

#include "selftests/support/harness.h"
#include "selftests/unit/server_port.h"
#include "sim/server/server.h"

#define PATIENCE_MS (RAW_PATIENCE / NSEC_PER_MSEC)

FIXTURE(pair)
{
	struct raw a;
	struct raw b;
};

FIXTURE_SETUP(pair)
{
	ASSERT_EQ(0, raw_open(&self->a, "pe1"));
	ASSERT_EQ(0, raw_open(&self->b, "PE2"));
	ASSERT_TRUE(raw_connect(&self->a, &self->b, "pair"));
}

FIXTURE_TEARDOWN(pair)
{
	raw_close(&self->a);
	raw_close(&self->b);
}

static const struct riovc_desc ack = { .type = RIOVC_FRAME_ACK };

static bool readable(const struct raw *raw, int timeout_ms)
{
	struct pollfd entry = { .fd = raw->port->fd, .events = POLLIN };

	return poll(&entry, 1, timeout_ms) == 1;
}

/* Any call is answered only after the kicks before it. */
static void settle(struct raw *raw)
{
	struct riovc_info info;

	port_call(raw->port, RIOVC_IOC_INFO, &info);
}

static void drain(struct raw *raw)
{
	struct riovc_desc desc;

	settle(raw);
	raw_receive(raw, RIOVC_FRAME_NUDGE, 0, &desc);
}

struct drop_query {
	enum riovc_drop reason;
	int count;
};

static int add_drops(const struct riovc_endpoint_info *info, void *user)
{
	struct drop_query *query = user;

	query->count += (int)info->drops[query->reason];
	return 0;
}

/* Of the endpoints that are open now. */
static int drops(enum riovc_drop reason)
{
	struct drop_query query = { .reason = reason };

	riovc_list_endpoints(RIOVC_ALL_MPORTS, add_drops, &query);
	return query.count;
}

TEST_F(pair, a_frame_crosses_whole)
{
	struct riovc_grow grow = { .size = 2 * RIOVC_SEGMENT_SIZE };
	const u32 last = grow.size - 4096;
	struct riovc_desc desc;
	u32 i;

	for (i = 0; i < RIOVC_PAYLOAD_MAX; i++)
		self->a.pool[i] = i * 7;
	ASSERT_EQ(0, port_call(self->b.port, RIOVC_IOC_GROW, &grow));
	raw_fill(&self->b, last);
	raw_send(&self->a, (struct riovc_desc){ .length = RIOVC_PAYLOAD_MAX,
						.sequence = 77 });

	ASSERT_TRUE(
		raw_receive(&self->b, RIOVC_FRAME_DATA, RAW_PATIENCE, &desc));
	EXPECT_EQ(77, desc.sequence);
	EXPECT_EQ(1, desc.peer);
	ASSERT_EQ(last, desc.offset);
	ASSERT_EQ(RIOVC_PAYLOAD_MAX, desc.length);
	EXPECT_EQ(0, memcmp(self->a.pool, self->b.pool + last, desc.length));
}

TEST_F(pair, bad_descriptors_are_counted_drops)
{
	static const struct riovc_desc bad[] = {
		{ .length = RIOVC_PAYLOAD_MAX + 1 },
		{ .length = 8, .offset = RIOVC_SEGMENT_SIZE },
		{ .length = 8, .offset = U32_MAX - 7 },
		{ .length = 16, .offset = RIOVC_SEGMENT_SIZE - 8 },
		{ .length = 8, .flags = 0x80 },
		{ .type = RIOVC_FRAME_ACK, .length = RIOVC_BODY_MAX + 1 },
		{ .type = RIOVC_FRAME_BYE },
	};
	struct riovc_desc desc;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bad); i++)
		raw_send(&self->a, bad[i]);
	raw_send(&self->a, (struct riovc_desc){ .binding = U32_MAX });
	raw_send(&self->a, ack);

	ASSERT_TRUE(
		raw_receive(&self->b, RIOVC_FRAME_ACK, RAW_PATIENCE, &desc));
	EXPECT_EQ((int)ARRAY_SIZE(bad), drops(RIOVC_DROP_TX_BAD_DESCRIPTOR));
	EXPECT_EQ(1, drops(RIOVC_DROP_TX_UNBOUND));
}

TEST_F(pair, a_cluster_past_the_pool_is_a_counted_drop)
{
	raw_fill(&self->b, RIOVC_SEGMENT_SIZE);
	raw_send(&self->a, (struct riovc_desc){ .length = 100 });
	raw_send(&self->a, (struct riovc_desc){ .length = 100 });
	EXPECT_EQ(1, drops(RIOVC_DROP_RX_BAD_CLUSTER));
	EXPECT_EQ(1, drops(RIOVC_DROP_RX_NO_CLUSTER));
}

TEST_F(pair, garbage_in_the_mapping_harms_nobody_else)
{
	const char *text = getenv("RIOVC_SEED");
	unsigned int seed = text ? strtoul(text, NULL, 0) : 1;
	u32 *words = (void *)self->a.shared;
	struct raw c, d;
	u32 round, i;

	TH_LOG("seed %u", seed);
	for (round = 0; round < 200; round++) {
		/* Small values are the ones that get past the first checks. */
		for (i = 0; i < self->a.setup.status_offset / sizeof(u32); i++)
			WRITE_ONCE(words[i], rand_r(&seed) >> (round % 31));
		self->a.shared->removed = 0;
		ASSERT_EQ(0, self->a.port->ops->kick(self->a.port));
		raw_send(&self->b, (struct riovc_desc){ .length = 100 });
		drain(&self->b);
	}
	EXPECT_LT(0, drops(RIOVC_DROP_TX_BAD_DESCRIPTOR));

	ASSERT_EQ(0, raw_open(&c, "pe1"));
	ASSERT_EQ(0, raw_open(&d, "pe2"));
	EXPECT_TRUE(raw_connect(&c, &d, "after"));
	raw_close(&c);
	raw_close(&d);
}

TEST_F(pair, the_descriptor_is_readable_only_when_armed_and_ready)
{
	struct port *port = self->b.port;
	struct riovc_desc desc;

	drain(&self->b);
	raw_send(&self->a, ack);
	settle(&self->b);
	EXPECT_NE(self->b.shared->rx.consumer, self->b.shared->rx.producer);
	EXPECT_FALSE(readable(&self->b, 0));

	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_TRUE(readable(&self->b, 0));
	ASSERT_TRUE(raw_receive(&self->b, RIOVC_FRAME_ACK, 0, &desc));
	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_FALSE(readable(&self->b, 0));

	/* Waking a waiter is no news for the descriptor. */
	port->ops->wake(port);
	EXPECT_FALSE(readable(&self->b, 0));

	raw_send(&self->a, ack);
	EXPECT_TRUE(readable(&self->b, PATIENCE_MS));
	EXPECT_EQ(0, port->ops->wait(port, RAW_PATIENCE));
	EXPECT_TRUE(readable(&self->b, 0));
	ASSERT_TRUE(raw_receive(&self->b, RIOVC_FRAME_ACK, 0, &desc));
	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_FALSE(readable(&self->b, 0));
}

TEST_F(pair, room_in_the_send_ring_makes_it_ready)
{
	struct riovc_desc *ring = raw_at(&self->a, self->a.setup.tx_offset);
	struct riovc_shared *shared = self->a.shared;
	struct port *port = self->a.port;

	drain(&self->a);
	ring[shared->tx.producer++ % RAW_ENTRIES] = ack;
	shared->tx_wanted = 1;
	ASSERT_EQ(0, port->ops->arm(port));
	EXPECT_FALSE(readable(&self->a, 0));
	ASSERT_EQ(0, port->ops->kick(port));
	EXPECT_TRUE(readable(&self->a, PATIENCE_MS));
}

TEST_F(pair, a_wake_ends_the_next_wait_only)
{
	struct port *port = self->b.port;
	u64 start;

	drain(&self->b);
	/* Use up any wake-up that crossed with the end of an earlier wait. */
	EXPECT_EQ(0, port->ops->wait(port, 0));
	port->ops->wake(port);
	EXPECT_EQ(0, port->ops->wait(port, PORT_NEVER));

	start = port->ops->now(port);
	EXPECT_EQ(0, port->ops->wait(port, RAW_RETRY));
	EXPECT_LE(start + RAW_RETRY, port->ops->now(port));
}

#define ROUND_TRIPS 10000

static void *echo(void *raw)
{
	struct riovc_desc desc;
	int i;

	for (i = 0; i < ROUND_TRIPS &&
		    raw_receive(raw, RIOVC_FRAME_ACK, PORT_NEVER / 2, &desc);
	     i++)
		raw_send(raw, ack);
	return NULL;
}

/* Nothing here retries or times out, so one missed wake-up or kick hangs it. */
TEST_F(pair, no_wake_up_is_missed)
{
	struct riovc_desc desc;
	pthread_t thread;
	int i;

	ASSERT_EQ(0, pthread_create(&thread, NULL, echo, &self->b));
	for (i = 0; i < ROUND_TRIPS; i++) {
		raw_send(&self->a, ack);
		while (!raw_receive(&self->a, RIOVC_FRAME_ACK, 0, &desc)) {
			ASSERT_EQ(0, self->a.port->ops->arm(self->a.port));
			ASSERT_TRUE(readable(&self->a, -1));
		}
	}
	EXPECT_EQ(0, pthread_join(thread, NULL));
}

TEST_F(pair, frames_sent_before_a_close_arrive)
{
	struct riovc_desc desc;

	raw_send(&self->a, ack);
	raw_close(&self->a);
	EXPECT_TRUE(
		raw_receive(&self->b, RIOVC_FRAME_ACK, RAW_PATIENCE, &desc));
	EXPECT_TRUE(
		raw_receive(&self->b, RIOVC_FRAME_GONE, RAW_PATIENCE, &desc));
}

TEST_F(pair, a_closed_port_frees_its_names_at_once)
{
	struct raw other;
	int i;

	for (i = 0; i < 300; i++) {
		ASSERT_EQ(0, raw_open(&other, "pe1"));
		ASSERT_EQ(-EADDRINUSE, raw_bind(&other, "pair", 2));
		raw_close(&self->a);
		ASSERT_EQ(0, raw_bind(&other, "pair", 2));
		self->a = other;
	}
}

TEST(a_removed_mport_wakes_its_clients_and_is_gone)
{
	struct model_request request = { .command = MODEL_REMOVE,
					 .name = "pe3" };
	struct port *port;
	struct raw raw;

	ASSERT_EQ(0, raw_open(&raw, "pe3"));
	ASSERT_EQ(0, raw.port->ops->arm(raw.port));
	ASSERT_EQ(0, server_control(&request));

	EXPECT_TRUE(readable(&raw, PATIENCE_MS));
	EXPECT_EQ(1U, raw.shared->removed);
	EXPECT_EQ(-ENODEV, raw.port->ops->wait(raw.port, PORT_NEVER));
	EXPECT_EQ(-ENODEV, raw.port->ops->kick(raw.port));
	EXPECT_EQ(-ENODEV, raw_bind(&raw, "late", 1));
	raw_close(&raw);

	EXPECT_EQ(-ENODEV, port_open("pe3", &port));
	EXPECT_STREQ("mport 3, pe3, was removed", riovc_last_error());
}

TEST_HARNESS_MAIN
