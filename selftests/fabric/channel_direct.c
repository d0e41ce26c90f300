// SPDX-License-Identifier: MIT
/*
 * The direct path through the public calls, with real threads and processes.
 *
 * riovc-test: memory,stock,i386,ppc,debug selftests/plans/mixed.yaml --alias
 * riovc-share: debug aliased
 */
#include <poll.h>

#include "lib/channel/channel.h"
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
	do {
		ASSERT_TRUE(carries_stream(&self->pair, load_of(480)));
	} while (riovc_stat(self->pair.in, RIOVC_STAT_DROPS_CHECKSUM) <= 3);
}

#define BATCH 50

/* Every short length, and now and then one that breaks the run. */
static size_t batched_length_of(u32 number)
{
	return number % 41 ? number % 105 : number % 5000;
}

static void *write_batches(void *argument)
{
	const struct stream *stream = argument;
	struct riovc_buf *bufs[BATCH];
	u8 data[5000];

	for (u32 number = 0; number < stream->count;) {
		for (int i = 0; i < BATCH; i++, number++) {
			const size_t length = batched_length_of(number);
			const u8 *from = data;

			pattern_fill(data, length, number);
			REQUIRE(!riovc_alloc(stream->channel, length, &bufs[i],
					     PATIENCE));
			for (struct riovc_buf *part = bufs[i]; part;
			     part = riovc_buf_next(part)) {
				memcpy(riovc_buf_data(part), from,
				       riovc_buf_size(part));
				from += riovc_buf_size(part);
			}
		}
		for (int done = 0, some; done < BATCH; done += some) {
			some = riovc_send_batch(stream->channel, bufs + done,
						BATCH - done, PATIENCE);
			REQUIRE(some > 0);
		}
	}
	REQUIRE(!riovc_flush(stream->channel, PATIENCE));
	return NULL;
}

/* Returns how many bytes the messages had. */
static u64 read_batches(struct riovc_channel *channel, u32 count)
{
	struct riovc_buf *bufs[BATCH + 1];
	u64 bytes = 0;

	for (u32 number = 0; number < count;) {
		const int got = riovc_recv_batch(channel, bufs, BATCH,
						 PATIENCE);

		REQUIRE(got > 0);
		for (int i = 0; i < got; i++, number++) {
			REQUIRE(riovc_buf_length(bufs[i]) ==
				batched_length_of(number));
			REQUIRE(pattern_holds(riovc_buf_data(bufs[i]),
					      riovc_buf_size(bufs[i]), number));
			bytes += riovc_buf_length(bufs[i]);
		}
		/* One that is released twice must give its credit back once. */
		bufs[got] = bufs[got - 1];
		riovc_release_batch(bufs, got + 1);
	}
	return bytes;
}

static void check_batches(struct __test_metadata *_metadata,
			  const struct pair *pair)
{
	struct stream stream = { pair->out, BATCH * load_of(80) };
	pthread_t writer;
	s64 messages, bytes;

	ASSERT_TRUE(reaches(pair, 1, RIOVC_STAT_FRAMES_STORED));
	messages = riovc_stat(pair->in, RIOVC_STAT_MESSAGES_RECEIVED);
	bytes = riovc_stat(pair->in, RIOVC_STAT_BYTES_RECEIVED);

	writer = start_thread(write_batches, &stream);
	bytes += read_batches(pair->in, stream.count);
	messages += stream.count;
	pthread_join(writer, NULL);

	EXPECT_GT(riovc_stat(pair->out, RIOVC_STAT_FRAMES_STORED),
		  stream.count / 2);
	EXPECT_EQ(messages, riovc_stat(pair->in, RIOVC_STAT_MESSAGES_RECEIVED));
	EXPECT_EQ(messages, riovc_stat(pair->out, RIOVC_STAT_MESSAGES_ACKED));
	EXPECT_EQ(bytes, riovc_stat(pair->in, RIOVC_STAT_BYTES_RECEIVED));
	EXPECT_EQ(bytes, riovc_stat(pair->out, RIOVC_STAT_BYTES_ACKED));
	EXPECT_EQ(0, pair->in->receiver.used);
	EXPECT_EQ(0, pair->in->held);
}

CASE(direct, batches_of_short_messages_keep_order_and_counts)
{
	self->pair = start_direct(variant->to, 50);
	check_batches(_metadata, &self->pair);
	EXPECT_EQ(0, riovc_stat(self->pair.in, RIOVC_STAT_DROPS_INVALID));
	/* Repair would hide a bad store. A POLL may meet one that is half done. */
	EXPECT_LT(riovc_stat(self->pair.in, RIOVC_STAT_DROPS_CHECKSUM), 10);
}

CASE(direct, batches_of_short_messages_survive_a_lossy_link)
{
	self->pair = start_direct(variant->to, 50);
	set_faults(variant->to, 1, 1);
	/* A light load may get through unharmed. */
	do
		check_batches(_metadata, &self->pair);
	while (!riovc_stat(self->pair.out, RIOVC_STAT_RETRANSMITS));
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
