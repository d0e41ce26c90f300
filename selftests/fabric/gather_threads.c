// SPDX-License-Identifier: MIT
/*
 * riovc-test: memory,threads selftests/plans/gather.yaml
 * Several threads share a receiver, while each source has a thread of its own.
 */
#include <pthread.h>

#include "selftests/support/frames.h"

#define SOURCES 3
#define READERS 4
#define FRAMES 1000
#define SIZE 0x10000
#define LIMIT_MS 120000

static const char *const nodes[SOURCES] = { "pe0", "pe1", "pe2" };
static struct riovc_gather *gather;
static u8 times_seen[SOURCES][FRAMES];
static u32 left = SOURCES * FRAMES;

static struct riovc_gather_ring ring_of(u32 card, bool host)
{
	return (struct riovc_gather_ring){
		.mport = host ? "host" : nodes[card],
		.peer = host ? 2 + (int)card : 0,
		.address = 0x20000000 + card * SIZE,
		.size = SIZE,
		.status = 0x10000000 + card * RIOVC_GATHER_STATUS_SIZE,
		.credit = 0x4000,
		.doorbell = 0x100 + card,
	};
}

static void *send_all(void *node)
{
	const u32 card = (const char *const *)node - nodes;
	const struct riovc_gather_ring ring = ring_of(card, false);
	const struct riovc_gather_source source = { .rings = &ring,
						    .ring_count = 1,
						    .card = card };
	const struct riovc_gather_sending sending = { .source = &source };
	u8 payload[RIOVC_GATHER_PAYLOAD_MAX];
	struct riovc_gather_sender *sender;

	REQUIRE(!riovc_gather_sender_open(&sending, &sender));
	for (u32 i = 0; i < FRAMES; i++) {
		const struct riovc_gather_frame frame = {
			.payload = payload,
			.length = 64 + i * 61 % 4033,
			.type = RIOVC_GATHER_DATA,
		};

		payload_fill(payload, frame.length, i);
		REQUIRE(!riovc_gather_send(sender, &frame, i % 2, LIMIT_MS));
	}
	REQUIRE(!riovc_gather_flush(sender, LIMIT_MS));
	riovc_gather_sender_close(sender);
	return NULL;
}

static void *read_some(void *cards)
{
	struct riovc_gather_frame frames[5];
	u32 next[SOURCES] = {};

	while (READ_ONCE(left)) {
		int count = riovc_gather_recv(gather, *(u32 *)cards, frames,
					      ARRAY_SIZE(frames), 20);

		REQUIRE(count > 0 || count == -ETIMEDOUT);
		for (int i = 0; i < count; i++) {
			const struct riovc_gather_frame *frame = &frames[i];

			REQUIRE(*(u32 *)cards & BIT(frame->source));
			REQUIRE(frame->sequence >= next[frame->source]);
			REQUIRE(payload_is_right(frame));
			next[frame->source] = frame->sequence + 1;
			times_seen[frame->source][frame->sequence]++;
			__atomic_sub_fetch(&left, 1, __ATOMIC_RELAXED);
		}
		while (count-- > 0)
			REQUIRE(!riovc_gather_release(gather, &frames[count],
						      1));
	}
	return NULL;
}

static int open_host(struct riovc_gather_ring *rings)
{
	struct riovc_gather_source sources[SOURCES];
	const struct riovc_gather_config config = { .sources = sources,
						    .source_count = SOURCES };

	for (u32 i = 0; i < SOURCES; i++)
		sources[i] = (struct riovc_gather_source){ .rings = &rings[i],
							   .ring_count = 1,
							   .card = i };
	return riovc_gather_open(&config, &gather);
}

TEST(each_frame_goes_to_one_thread_whole_and_in_order)
{
	static u32 cards[READERS] = { RIOVC_GATHER_ANY, RIOVC_GATHER_ANY, 1,
				      6 };
	struct riovc_gather_ring rings[SOURCES];
	pthread_t threads[SOURCES + READERS];

	for (u32 i = 0; i < SOURCES; i++)
		rings[i] = ring_of(i, true);
	ASSERT_EQ(0, open_host(rings));
	for (u32 i = 0; i < SOURCES; i++)
		pthread_create(&threads[i], NULL, send_all, (void *)&nodes[i]);
	for (u32 i = 0; i < READERS; i++)
		pthread_create(&threads[SOURCES + i], NULL, read_some,
			       &cards[i]);
	for (u32 i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	riovc_gather_close(gather);

	for (u32 i = 0; i < SOURCES * FRAMES; i++)
		ASSERT_EQ(1, times_seen[i / FRAMES][i % FRAMES]);
	EXPECT_FALSE(leaked());
}

TEST(rings_that_break_a_rule_are_refused)
{
	struct riovc_gather_ring rings[SOURCES];

	for (u32 i = 0; i < SOURCES; i++)
		rings[i] = ring_of(i, true);
	rings[2].status = rings[0].address;
	EXPECT_EQ(-EINVAL, open_host(rings));
	EXPECT_TRUE(error_says("overlap at 0x20000000"));
	rings[1].size = SIZE + 8;
	EXPECT_EQ(-EINVAL, open_host(rings));
	EXPECT_TRUE(error_says("power of two"));
	rings[0].mport = "nowhere";
	EXPECT_GT(0, open_host(rings));
	EXPECT_FALSE(leaked());
}

TEST_HARNESS_MAIN
