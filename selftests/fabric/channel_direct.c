// SPDX-License-Identifier: MIT
/*
 * The direct path through the public calls, with real threads and processes.
 *
 * riovc-test: memory,stock,i386,ppc,debug selftests/plans/mixed.yaml --alias
 */
#include <poll.h>

#include "selftests/fabric/pair.h"

#define LONG 70000

/* clang-format off */
FIXTURE(direct) { struct pair pair; };
FIXTURE_VARIANT(direct) { int to; };
FIXTURE_VARIANT_ADD(direct, to_tsi721) { TSI721_B };
FIXTURE_VARIANT_ADD(direct, to_mpc8548) { FREESCALE_A };
/* clang-format on */

FIXTURE_SETUP(direct)
{
}

FIXTURE_TEARDOWN(direct)
{
	EXPECT_TRUE(pair_end(&self->pair));
}

static struct pair start_direct(int to, u32 spin_us)
{
	return pair_start(TSI721_A, to,
			  OPTIONS({ RIOVC_OPT_DIRECT, 1 },
				  { RIOVC_OPT_SPIN, spin_us }));
}

static bool passes(const struct pair *pair, u32 number, size_t length)
{
	return !send_numbered(pair->out, number, length, PATIENCE) &&
	       receives_numbered(pair->in, number, length);
}

/* The first messages take the mailbox. */
static bool reaches(const struct pair *pair, size_t length,
		    enum riovc_stat stat)
{
	return EVENTUALLY(passes(pair, 0, length) &&
			  riovc_stat(pair->out, stat));
}

struct stream {
	struct riovc_channel *channel;
	u32 count;
};

static size_t length_of(u32 number)
{
	return number % 16 ? number * 37 % 4089 : LONG;
}

static void *write_stream(void *argument)
{
	const struct stream *stream = argument;

	for (u32 i = 0; i < stream->count; i++)
		REQUIRE(!send_numbered(stream->channel, i, length_of(i),
				       PATIENCE));
	REQUIRE(!riovc_flush(stream->channel, PATIENCE));
	return NULL;
}

static bool carries_stream(const struct pair *pair, u32 count)
{
	struct stream stream = { pair->out, count };
	const pthread_t writer = start_thread(write_stream, &stream);

	for (u32 i = 0; i < count; i++)
		REQUIRE(receives_numbered(pair->in, i, length_of(i)));
	return !pthread_join(writer, NULL);
}

CASE(direct, short_and_long_messages_mix_in_order)
{
	const u32 count = load_of(1600);

	self->pair = start_direct(variant->to, 50);
	ASSERT_TRUE(reaches(&self->pair, 1, RIOVC_STAT_FRAMES_STORED));
	ASSERT_TRUE(reaches(&self->pair, LONG, RIOVC_STAT_FRAMES_PLACED));
	ASSERT_TRUE(carries_stream(&self->pair, count));

	EXPECT_GT(riovc_stat(self->pair.out, RIOVC_STAT_FRAMES_STORED),
		  count * 8 / 10);
	EXPECT_GT(riovc_stat(self->pair.out, RIOVC_STAT_FRAMES_PLACED), count);
	EXPECT_EQ(RIOVC_PATH_DIRECT,
		  riovc_stat(self->pair.out, RIOVC_STAT_PATH));
	EXPECT_EQ(RIOVC_PATH_DIRECT,
		  riovc_stat(self->pair.in, RIOVC_STAT_RECEIVE_PATH));
}

CASE(direct, damaged_writes_are_seen_and_repaired)
{
	self->pair = start_direct(variant->to, 0);
	set_faults(variant->to, 1, 1);
	ASSERT_TRUE(reaches(&self->pair, 1, RIOVC_STAT_FRAMES_STORED));
	/* With only stores so far, so that they are known to be struck. */
	ASSERT_TRUE(EVENTUALLY(
		passes(&self->pair, 1, 4088) &&
		riovc_stat(self->pair.in, RIOVC_STAT_DROPS_CHECKSUM)));
	ASSERT_TRUE(reaches(&self->pair, LONG, RIOVC_STAT_FRAMES_PLACED));
	ASSERT_TRUE(carries_stream(&self->pair, load_of(480)));
	EXPECT_GT(riovc_stat(self->pair.in, RIOVC_STAT_DROPS_CHECKSUM), 3);
}

CASE(direct, a_store_makes_the_descriptor_readable)
{
	struct pollfd waiter = { .events = POLLIN };
	struct riovc_event event;

	self->pair = pair_start(TSI721_A, variant->to,
				OPTIONS({ RIOVC_OPT_DIRECT, 1 }));
	ASSERT_TRUE(reaches(&self->pair, 1, RIOVC_STAT_FRAMES_STORED));
	ASSERT_EQ(0, riovc_watch(self->pair.in, RIOVC_READABLE, NULL));
	waiter.fd = riovc_fd(self->pair.far);

	for (u32 i = 0; i < 100; i++) {
		ASSERT_EQ(0, send_numbered(self->pair.out, i, 64, PATIENCE));
		do
			REQUIRE(poll(&waiter, 1, PATIENCE) == 1);
		while (!riovc_poll(self->pair.far, &event, 1, RIOVC_NOWAIT));
		ASSERT_TRUE(receives_numbered(self->pair.in, i, 64));
	}
	EXPECT_GT(riovc_stat(self->pair.out, RIOVC_STAT_DOORBELLS), 0);
}

CASE(direct, a_landed_buffer_can_be_sent_on_and_outlives_its_channel)
{
	struct riovc_buf *first, *second;

	self->pair = start_direct(variant->to, 0);
	ASSERT_TRUE(reaches(&self->pair, LONG, RIOVC_STAT_FRAMES_PLACED));
	ASSERT_TRUE(reaches(&self->pair, 1, RIOVC_STAT_FRAMES_STORED));
	ASSERT_EQ(0, send_numbered(self->pair.out, 1, LONG, PATIENCE));
	ASSERT_EQ(0, send_numbered(self->pair.out, 2, 4000, PATIENCE));
	ASSERT_EQ(0, riovc_recv_buf(self->pair.in, &first, PATIENCE));
	ASSERT_EQ(0, riovc_recv_buf(self->pair.in, &second, PATIENCE));

	ASSERT_EQ(0, riovc_send_buf(self->pair.in, first, PATIENCE));
	EXPECT_TRUE(receives_numbered(self->pair.out, 1, LONG));
	EXPECT_EQ(0, riovc_close(self->pair.in, PATIENCE));
	EXPECT_TRUE(pattern_holds(riovc_buf_data(second), 4000, 2));
	riovc_release(second);
}

TEST(the_environment_is_0_or_1)
{
	struct riovc_context *context = context_on(TSI721_A, NULL);
	struct riovc_channel *channel;

	setenv("RIOVC_DIRECT", "yes", 1);
	EXPECT_EQ(-EINVAL, riovc_open(context, "x", TSI721_B, NULL, &channel));
	EXPECT_TRUE(strstr(riovc_last_error(), "RIOVC_DIRECT is 0 or 1"));
	setenv("RIOVC_DIRECT", "0", 1);
	channel = channel_to(context, "x", TSI721_B, NULL);
	EXPECT_EQ(RIOVC_REASON_CHOSEN,
		  riovc_stat(channel, RIOVC_STAT_PATH_REASON));
	riovc_context_free(context);
}

TEST_HARNESS_MAIN
