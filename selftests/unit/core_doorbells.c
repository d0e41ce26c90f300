// SPDX-License-Identifier: MIT
/*
 * Doorbells, and the pacing of wake-ups.
 *
 * riovc-test: unit -
 */
#include "selftests/unit/core_fabric.h"
#include "sim/virtual/internal.h"

#define FLIGHT US(100)

static void ring(FIXTURE_DATA(fabric) * self, u16 destid, u16 info, u32 count)
{
	while (count--)
		REQUIRE(!CALL(self->ports[HOST], RIOVC_IOC_DOORBELL, doorbell,
			      .destid = destid, .info = info++));
}

static void ring_peer(FIXTURE_DATA(fabric) * self, u32 count)
{
	ring(self, PEER, 0, count);
	virtual_run(self->rig, FLIGHT);
}

static bool ready(struct port *port)
{
	return riovc_endpoint_ready(virtual_port_of(port)->file.endpoint) == 1;
}

static void pace(struct port *port, u32 events, u32 microseconds)
{
	REQUIRE(!CALL(port, RIOVC_IOC_PACE, pace, .kind = RIOVC_QUEUE_DOORBELLS,
		      .events = events, .microseconds = microseconds));
}

static void drain(struct rings *rings)
{
	rings->head->done.consumer = rings->head->done.producer;
}

VIRTUAL_TEST(fabric, received_and_overruns_add_up_to_a_flood)
{
	for (u32 id = PEER; id <= FREESCALE; id++) {
		const struct riovc_doorbell *bell;
		struct rings rings;
		u32 received = 0;

		listen_to(&rings, self->ports[id], 64, 0, 19999);
		for (u32 round = 0; round < 5; round++) {
			ring(self, id, 0, 20000);
			virtual_run(self->rig, MS(100));
			for (u32 i = 0;
			     (bell = rings_pop(&rings, sizeof(*bell))); i++) {
				ASSERT_EQ(i, bell->info);
				ASSERT_EQ(HOST, bell->source);
				ASSERT_EQ(id, bell->destid);
				received++;
			}
		}
		EXPECT_EQ(5 * 64, received);
		EXPECT_EQ(100000, received + rings.head->overruns);
	}
}

VIRTUAL_TEST(fabric, a_channel_connects_and_runs_during_a_flood)
{
	static struct pipe pipe = { .writer = { .quota = 200,
						.longest = MIXED } };
	struct rings rings;
	u32 sent = 0;

	listen_to(&rings, self->ports[PEER], 2, 0, 999);
	pipe_open(&pipe, self->rig, talker_process(self->rig, node(HOST), 0, 0),
		  talker_process(self->rig, node(PEER), 0, 0), "beside");
	for (; pipe.reader.received < 200 && sent < 100000; sent += 1000)
		ring(self, PEER, 0, 1000);
	EXPECT_EQ(200, pipe.reader.received);
}

VIRTUAL_TEST(fabric, each_doorbell_has_one_owner)
{
	struct port *port = self->ports[PEER];
	struct port *other = virtual_port(self->rig, node(PEER));
	struct rings some, rest;

	EXPECT_REFUSED(-EINVAL, "must come first", port, RIOVC_IOC_SUBSCRIBE,
		       subscribe, .first = 1, .last = 2);
	listen_to(&some, other, 64, 10, 19);
	rings_open(&rest, port, RIOVC_QUEUE_DOORBELLS, 1 << 17, 0);
	EXPECT_REFUSED(-EBUSY, "another subscription", port,
		       RIOVC_IOC_SUBSCRIBE, subscribe, .first = 19, .last = 20);
	EXPECT_REFUSED(-EBUSY, "for channels", port, RIOVC_IOC_SUBSCRIBE,
		       subscribe, .first = RIOVC_DOORBELL_DEFAULT + 63,
		       .last = 0xffff);
	EXPECT_REFUSED(-EBUSY, "every one", port, RIOVC_IOC_SUBSCRIBE,
		       subscribe, .first = 10, .last = 19,
		       .flags = RIOVC_SUBSCRIBE_UNCLAIMED);
	EXPECT_REFUSED(-EINVAL, "before it starts", port, RIOVC_IOC_SUBSCRIBE,
		       subscribe, .first = 2, .last = 1);
	ASSERT_EQ(0, CALL(port, RIOVC_IOC_SUBSCRIBE, subscribe, .first = 0,
			  .last = 0xffff, .flags = RIOVC_SUBSCRIBE_UNCLAIMED));

	ring(self, PEER, 0, 0x10000);
	virtual_run(self->rig, MS(100));
	EXPECT_EQ(10, held(&some.head->done));
	EXPECT_EQ(0x10000 - 10 - RIOVC_DOORBELL_COUNT, held(&rest.head->done));
	EXPECT_EQ(0, set_up_channels(port));

	port_end(other);
	EXPECT_EQ(0, CALL(port, RIOVC_IOC_SUBSCRIBE, subscribe, .first = 10,
			  .last = 19));
}

VIRTUAL_TEST(fabric, a_consumer_that_lies_causes_only_overruns)
{
	struct rings rings;

	listen_to(&rings, self->ports[PEER], 4, 0, 99);
	rings.head->done.consumer = 1000;
	rings.head->done.producer = 77;
	ring_peer(self, 10);
	EXPECT_EQ(4, rings.head->done.producer);
	EXPECT_EQ(6, rings.head->overruns);
}

VIRTUAL_TEST(fabric, a_count_wakes_and_holds_until_empty)
{
	struct port *port = self->ports[PEER];
	struct rings rings;

	listen_to(&rings, port, 64, 0, 99);
	ring_peer(self, 1);
	EXPECT_TRUE(ready(port));
	drain(&rings);

	pace(port, 5, 0);
	for (u32 round = 0; round < 2; round++) {
		ring_peer(self, 4);
		virtual_run(self->rig, MS(2000));
		EXPECT_FALSE(ready(port));
		ring_peer(self, 1);
		rings.head->done.consumer += 4;
		ring_peer(self, 1);
		EXPECT_TRUE(ready(port));
		drain(&rings);
		EXPECT_FALSE(ready(port));
	}

	pace(port, 1000, 0);
	ring_peer(self, 31);
	EXPECT_FALSE(ready(port));
	ring_peer(self, 1);
	EXPECT_TRUE(ready(port));
}

VIRTUAL_TEST(fabric, the_time_counts_from_the_first_entry)
{
	struct port *port = self->ports[PEER];
	struct rings rings;

	listen_to(&rings, port, 64, 0, 99);
	pace(port, 20, 5000);
	/* One that was read early starts no clock for the next. */
	ring_peer(self, 1);
	drain(&rings);
	virtual_run(self->rig, MS(3));

	for (u32 i = 0; i < 4; i++) {
		ring_peer(self, 1);
		virtual_run(self->rig, MS(1));
		EXPECT_FALSE(ready(port));
	}
	virtual_run(self->rig, MS(1));
	EXPECT_TRUE(ready(port));
}

VIRTUAL_TEST(fabric, a_reader_that_polls_is_woken_only_by_an_overrun)
{
	struct port *port = self->ports[PEER];
	struct rings rings;

	listen_to(&rings, port, 8, 0, 99);
	pace(port, 0, 100);
	ring_peer(self, 8);
	virtual_run(self->rig, MS(10));
	EXPECT_FALSE(ready(port));
	ring_peer(self, 1);
	EXPECT_TRUE(ready(port));
}

VIRTUAL_TEST(fabric, a_new_pace_applies_to_what_is_waiting)
{
	struct port *port = self->ports[PEER];
	struct rings rings;

	listen_to(&rings, port, 64, 0, 99);
	pace(port, 0, 0);
	ring_peer(self, 3);
	pace(port, 4, 0);
	EXPECT_FALSE(ready(port));
	pace(port, 1, 0);
	EXPECT_TRUE(ready(port));

	EXPECT_REFUSED(-EINVAL, "no such kind", port, RIOVC_IOC_PACE, pace,
		       .kind = RIOVC_QUEUE_KINDS);
	EXPECT_REFUSED(-EINVAL, "at most 1000000", port, RIOVC_IOC_PACE, pace,
		       .microseconds = RIOVC_PACE_MICROSECONDS_MAX + 1);

	/* Its timer is running as the file closes. */
	drain(&rings);
	pace(port, 4, 1000);
	ring_peer(self, 1);
	close_port(self, PEER);
	virtual_run(self->rig, MS(10));
}

TEST_HARNESS_MAIN
