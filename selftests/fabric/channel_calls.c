// SPDX-License-Identifier: MIT
/*
 * The library's calls: bad arguments, buffers, threads and event loops.
 *
 * riovc-test: memory,stock,i386,ppc selftests/plans/mixed.yaml --alias
 */
#include <poll.h>
#include <sys/epoll.h>

#include "selftests/fabric/pair.h"

#define NEAR TSI721_A
#define FAR FREESCALE_B
#define MIB (1 << 20)

FIXTURE(calls)
{
	struct pair pair;
};

FIXTURE_SETUP(calls)
{
	self->pair = pair_start(NEAR, FAR,
				OPTIONS({ RIOVC_OPT_POOL_LIMIT, MIB }));
}

FIXTURE_TEARDOWN(calls)
{
	EXPECT_TRUE(pair_end(&self->pair));
}

CASE(calls, bad_arguments_name_their_cause)
{
	struct riovc_context *context = self->pair.near, *none;
	struct riovc_channel *channel;
	char name[65] = {};

	EXPECT_GT(0, riovc_context_new(&none, "nowhere", NULL));
	EXPECT_TRUE(error_says("nowhere"));
	EXPECT_EQ(-EINVAL, riovc_open(context, name, FAR, NULL, &channel));
	memset(name, 'n', 64);
	EXPECT_EQ(-EINVAL, riovc_open(context, name, FAR, NULL, &channel));
	EXPECT_TRUE(error_says("1 to 63 bytes"));
	EXPECT_EQ(0, riovc_open(context, name + 1, FAR, NULL, &channel));
	EXPECT_EQ(-EINVAL, riovc_open(context, "x", NEAR, NULL, &channel));
	EXPECT_TRUE(error_says("this node itself"));
	EXPECT_EQ(-EINVAL, riovc_open(context, "x", 0x100, NULL, &channel));
	EXPECT_TRUE(error_says("too large for this fabric"));
	EXPECT_EQ(-EINVAL, riovc_open(context, "x", -2, NULL, &channel));
	EXPECT_EQ(-EINVAL,
		  riovc_open(context, "x", FAR, OPTIONS({ RIOVC_OPT_PORT, 1 }),
			     &channel));
	EXPECT_TRUE(error_says("no port 1"));
	EXPECT_EQ(-EINVAL, riovc_stat(self->pair.out, 1000));
	EXPECT_EQ(-EINVAL, riovc_watch(self->pair.out, 0x100, NULL));
}

CASE(calls, options_have_limits)
{
	struct riovc_options *options = OPTIONS({ RIOVC_OPT_POOL_LIMIT, MIB });
	struct riovc_context *none;

	EXPECT_EQ(-EINVAL, riovc_options_set(options, RIOVC_OPT_WINDOW, 0));
	EXPECT_EQ(-EINVAL, riovc_options_set(options, RIOVC_OPT_WINDOW, 4097));
	EXPECT_TRUE(error_says("a window is 1 to 4096, not 4097"));
	EXPECT_EQ(-EINVAL, riovc_options_set(options, 1000, 0));
	EXPECT_EQ(-EINVAL, riovc_options_set_clusters(options, 48, 1));
	EXPECT_EQ(-EINVAL, riovc_options_set_clusters(options, 32, 4097));
	EXPECT_EQ(0, riovc_options_set_clusters(options, 4096, 4096));
	EXPECT_EQ(-EINVAL, riovc_context_new(&none, "0", options));
	EXPECT_TRUE(error_says("more than a quarter"));
}

CASE(calls, a_message_too_long_is_kept_or_refused)
{
	const struct pair *pair = &self->pair;
	struct riovc_buf *buf;
	u8 small[10];

	EXPECT_EQ(MIB / 4, riovc_stat(pair->out, RIOVC_STAT_MESSAGE_MAX));
	EXPECT_EQ(-EMSGSIZE,
		  send_numbered(pair->out, 0, MIB / 4 + 1, PATIENCE));
	EXPECT_EQ(-EMSGSIZE, riovc_alloc(pair->out, SIZE_MAX, &buf, PATIENCE));
	EXPECT_EQ(-EAGAIN, riovc_stat(pair->in, RIOVC_STAT_NEXT_LENGTH));

	ASSERT_EQ(0, send_numbered(pair->out, 1, MIB / 4, PATIENCE));
	EXPECT_EQ(-EMSGSIZE,
		  riovc_recv(pair->in, small, sizeof(small), PATIENCE));
	EXPECT_EQ(MIB / 4, riovc_stat(pair->in, RIOVC_STAT_NEXT_LENGTH));
	EXPECT_TRUE(receives_numbered(pair->in, 1, MIB / 4));
}

static struct riovc_buf *numbered_buf(struct riovc_channel *channel, u32 number,
				      size_t length)
{
	struct riovc_buf *buf, *segment;
	u8 *data = malloc(length), *at = data;

	pattern_fill(data, length, number);
	REQUIRE(!riovc_alloc(channel, length, &buf, PATIENCE));
	for (segment = buf; segment; segment = riovc_buf_next(segment)) {
		REQUIRE(!((uintptr_t)riovc_buf_data(segment) % 8));
		memcpy(riovc_buf_data(segment), at, riovc_buf_size(segment));
		at += riovc_buf_size(segment);
	}
	REQUIRE(at == data + length);
	free(data);
	return buf;
}

CASE(calls, buffers_can_be_trimmed_cloned_and_sent_on)
{
	const struct pair *pair = &self->pair;
	const struct pair other = pair_add(pair, "other", NULL);
	struct riovc_buf *buf = numbered_buf(pair->out, 3, 20000), *clone;

	EXPECT_EQ(-EINVAL, riovc_buf_trim(buf, 20001));
	ASSERT_EQ(0, riovc_buf_trim(buf, 2UL * RIOVC_SEGMENT_MIN));
	ASSERT_EQ(0, riovc_buf_clone(buf, &clone));
	EXPECT_EQ(riovc_buf_data(buf), riovc_buf_data(clone));
	ASSERT_EQ(0, riovc_send_buf(pair->out, buf, PATIENCE));
	ASSERT_EQ(0, riovc_send_buf(other.out, clone, PATIENCE));
	EXPECT_TRUE(receives_numbered(other.in, 3, 2UL * RIOVC_SEGMENT_MIN));

	ASSERT_EQ(0, riovc_recv_buf(pair->in, &buf, PATIENCE));
	ASSERT_EQ(0, riovc_send_buf(other.in, buf, PATIENCE));
	EXPECT_TRUE(receives_numbered(other.out, 3, 2UL * RIOVC_SEGMENT_MIN));
}

CASE(calls, a_buffer_that_is_not_ours_is_refused)
{
	const struct pair *pair = &self->pair;
	struct riovc_buf *buf = numbered_buf(pair->out, 1, 5000);

	EXPECT_EQ(-EINVAL, riovc_send_buf(pair->in, buf, PATIENCE));
	EXPECT_EQ(-EINVAL,
		  riovc_send_buf(pair->out, riovc_buf_next(buf), PATIENCE));
	EXPECT_EQ(-EINVAL, riovc_send_buf(pair->out, NULL, PATIENCE));
	EXPECT_EQ(-EINVAL, riovc_send_batch(pair->out, &buf, 0, PATIENCE));
	ASSERT_EQ(0, riovc_send_buf(pair->out, buf, PATIENCE));
	EXPECT_EQ(-EINVAL, riovc_send_buf(pair->out, buf, PATIENCE));
	EXPECT_TRUE(receives_numbered(pair->in, 1, 5000));
}

CASE(calls, an_empty_pool_stops_only_its_hoarder)
{
	const struct pair *pair = &self->pair;
	const struct pair other = pair_add(pair, "other", NULL);
	struct riovc_buf *bufs[256];
	int held;

	held = riovc_alloc_batch(pair->out, 4000, bufs, 256, RIOVC_NOWAIT);
	ASSERT_GT(held, 100);
	ASSERT_LT(held, 256);
	EXPECT_EQ(-EAGAIN,
		  riovc_alloc(pair->out, 4000, &bufs[held], RIOVC_NOWAIT));
	EXPECT_EQ(-ETIMEDOUT, send_numbered(pair->out, 0, 4000, 20));

	for (u32 i = 0; i < 10; i++) {
		ASSERT_EQ(0, send_numbered(other.out, i, 9000, PATIENCE));
		ASSERT_TRUE(receives_numbered(other.in, i, 9000));
	}
	EXPECT_LT(0, riovc_stat(other.out, RIOVC_STAT_SPILLS));

	riovc_release_batch(bufs, held);
	ASSERT_EQ(0, send_numbered(pair->out, 0, 4000, RIOVC_NOWAIT));
	EXPECT_TRUE(receives_numbered(pair->in, 0, 4000));
}

static bool is_writable(struct riovc_context *context, int timeout_ms)
{
	struct riovc_event event;

	return riovc_poll(context, &event, 1, timeout_ms) == 1;
}

CASE(calls, a_channel_that_the_pool_refused_is_not_writable)
{
	const struct pair *pair = &self->pair;
	const struct pair other = pair_add(pair, "other", NULL);
	struct riovc_buf *bufs[256];
	int held;

	held = riovc_alloc_batch(other.out, 4000, bufs, 256, RIOVC_NOWAIT);
	ASSERT_GT(held, 100);
	ASSERT_EQ(0, riovc_watch(pair->out, RIOVC_WRITABLE, NULL));
	riovc_suspend(pair->out);
	ASSERT_EQ(0, send_numbered(pair->out, 0, 4000, RIOVC_NOWAIT));
	ASSERT_EQ(-EAGAIN, send_numbered(pair->out, 1, 4000, RIOVC_NOWAIT));
	EXPECT_FALSE(is_writable(pair->near, RIOVC_NOWAIT));

	/* Until it may borrow again. */
	riovc_resume(pair->out);
	EXPECT_TRUE(is_writable(pair->near, PATIENCE));
	riovc_suspend(pair->out);
	ASSERT_EQ(0, send_numbered(pair->out, 1, 4000, RIOVC_NOWAIT));
	ASSERT_EQ(-EAGAIN, send_numbered(pair->out, 2, 4000, RIOVC_NOWAIT));
	EXPECT_FALSE(is_writable(pair->near, RIOVC_NOWAIT));

	/* Or the pool has more. */
	riovc_release_batch(bufs, held);
	EXPECT_TRUE(is_writable(pair->near, RIOVC_NOWAIT));
	EXPECT_EQ(0, send_numbered(pair->out, 2, 4000, RIOVC_NOWAIT));
}

#define THREADS 4
#define EACH 500

static u32 thread_numbers, tally[THREADS * EACH];

static void *send_own_numbers(void *channel)
{
	const u32 first = __atomic_fetch_add(&thread_numbers, EACH,
					     __ATOMIC_RELAXED);

	for (u32 i = first; i < first + EACH; i++)
		REQUIRE(!riovc_send(channel, &i, sizeof(i), PATIENCE));
	return NULL;
}

static void *tally_numbers(void *channel)
{
	u32 number;
	ssize_t got;

	while ((got = riovc_recv(channel, &number, 4, PATIENCE)) == 4)
		__atomic_fetch_add(&tally[number], 1, __ATOMIC_RELAXED);
	REQUIRE(got == -EPIPE);
	return NULL;
}

CASE(calls, threads_share_a_channel)
{
	const struct pair pair = pair_add(&self->pair, "narrow",
					  OPTIONS({ RIOVC_OPT_WINDOW, 4 }));
	pthread_t senders[THREADS], readers[THREADS];

	for (int i = 0; i < THREADS; i++) {
		senders[i] = start_thread(send_own_numbers, pair.out);
		readers[i] = start_thread(tally_numbers, pair.in);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(senders[i], NULL);
	EXPECT_EQ(0, riovc_shutdown(pair.out, PATIENCE));
	for (int i = 0; i < THREADS; i++)
		pthread_join(readers[i], NULL);
	for (int i = 0; i < THREADS * EACH; i++)
		ASSERT_EQ(1U, tally[i]);
}

CASE(calls, a_context_relays_between_its_ports)
{
	const struct pair *pair = &self->pair;
	struct riovc_context *third = context_on(FREESCALE_A, NULL);
	struct riovc_channel *onward, *end;
	struct riovc_buf *buf;

	ASSERT_EQ(1, riovc_context_add_port(pair->far, "1"));
	EXPECT_EQ(TSI721_B, riovc_context_id(pair->far, 1));
	onward = channel_to(pair->far, "on", FREESCALE_A,
			    OPTIONS({ RIOVC_OPT_PORT, 1 }));
	end = channel_to(third, "on", TSI721_B, NULL);

	for (u32 i = 0; i < 30; i++) {
		ASSERT_EQ(0, send_numbered(pair->out, i, i * 4001UL, PATIENCE));
		ASSERT_EQ(0, riovc_recv_buf(pair->in, &buf, PATIENCE));
		ASSERT_EQ(0, riovc_send_buf(onward, buf, PATIENCE));
		ASSERT_TRUE(receives_numbered(end, i, i * 4001UL));
	}
	riovc_context_free(third);
}

CASE(calls, the_descriptor_is_readable_while_a_channel_is)
{
	const struct pair *pair = &self->pair;
	struct pollfd fd = { riovc_fd(pair->far), POLLIN, 0 };
	struct riovc_event event = {};

	ASSERT_EQ(0, riovc_watch(pair->in, RIOVC_READABLE, &fd));
	EXPECT_EQ(0, riovc_poll(pair->far, &event, 1, 20));
	ASSERT_EQ(0, send_numbered(pair->out, 0, 10, PATIENCE));
	ASSERT_EQ(1, riovc_poll(pair->far, &event, 1, PATIENCE));
	EXPECT_EQ(pair->in, event.channel);
	EXPECT_EQ((void *)&fd, event.user);
	EXPECT_EQ(RIOVC_READABLE, event.events);
	EXPECT_EQ(1, poll(&fd, 1, 0));

	ASSERT_TRUE(receives_numbered(pair->in, 0, 10));
	EXPECT_TRUE(EVENTUALLY(!riovc_poll(pair->far, &event, 1, 0) &&
			       !poll(&fd, 1, 0)));
}

#define STREAMS 8
#define STREAM_MESSAGES load_of(200)

struct stream {
	u32 sent, received;
};

/* Returns whether a stream has ended. */
static bool serve(const struct riovc_event *event)
{
	struct riovc_channel *channel = event->channel;
	struct stream *stream = event->user;

	if (event->events & RIOVC_WRITABLE) {
		REQUIRE(!send_numbered(channel, stream->sent++, 700, 0));
		if (stream->sent == STREAM_MESSAGES)
			riovc_watch(channel, 0, NULL);
		return false;
	}
	REQUIRE(receives_numbered(channel, stream->received++, 700));
	return stream->received == STREAM_MESSAGES;
}

/* The descriptor must also cover the timers, or a lost tail ends it all. */
CASE(calls, epoll_alone_drives_contexts_without_threads)
{
	const struct riovc_options *options = OPTIONS({ RIOVC_OPT_THREAD, 0 });
	struct riovc_context *contexts[] = { context_on(NEAR, options),
					     context_on(FAR, options) };
	const int epoll = epoll_create1(0);
	struct stream streams[STREAMS] = {};
	struct riovc_event events[STREAMS];
	struct epoll_event ready;

	set_faults(FAR, 10, 2);
	/* A guest's simulator reads each lossy window whole, at every send. */
	options = OPTIONS({ RIOVC_OPT_WINDOW, 4 });
	for (int i = 0; i < STREAMS; i++) {
		const char name[] = { 'a' + i, '\0' };

		riovc_watch(channel_to(contexts[0], name, FAR, options),
			    RIOVC_WRITABLE, &streams[i]);
		riovc_watch(channel_to(contexts[1], name, NEAR, options),
			    RIOVC_READABLE, &streams[i]);
	}
	for (int i = 0; i < 2; i++) {
		ready = (struct epoll_event){ EPOLLIN, { contexts[i] } };
		ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD,
				       riovc_fd(contexts[i]), &ready));
	}

	for (int ended = 0, count; ended < STREAMS;) {
		ASSERT_EQ(1, epoll_wait(epoll, &ready, 1, PATIENCE));
		count = riovc_poll(ready.data.ptr, events, STREAMS, 0);
		ASSERT_LE(0, count);
		while (count--)
			ended += serve(&events[count]);
	}
	close(epoll);
	riovc_context_free(contexts[0]);
	riovc_context_free(contexts[1]);
}

TEST_HARNESS_MAIN
