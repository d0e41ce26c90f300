// SPDX-License-Identifier: MIT
/*
 * How channels begin and end, also when a process is killed or a link fails.
 *
 * riovc-test: memory,stock,ppc,debug selftests/plans/mixed.yaml
 * riovc-share: debug mixed
 *
 * One direction takes both kinds of mport through the slow debug guest.
 * riovc-only: memory,stock,ppc mpc8548_to_tsi721
 */
#include <sys/prctl.h>

#include "lib/api/context.h"
#include "selftests/fabric/pair.h"

#define NEAR (variant->near)
#define FAR (variant->far)

FIXTURE(life)
{
	struct pair pair;
};

FIXTURE_VARIANT(life)
{
	int near, far;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(life, tsi721_to_mpc8548) { TSI721_B, FREESCALE_A };
FIXTURE_VARIANT_ADD(life, mpc8548_to_tsi721) { FREESCALE_A, TSI721_B };
/* clang-format on */

FIXTURE_SETUP(life)
{
	self->pair = pair_start(NEAR, FAR, NULL);
}

FIXTURE_TEARDOWN(life)
{
	EXPECT_TRUE(pair_end(&self->pair));
}

static bool is_in(struct riovc_channel *channel, enum riovc_state state)
{
	return EVENTUALLY(riovc_stat(channel, RIOVC_STAT_STATE) == state);
}

static bool has_acked(struct riovc_channel *channel, int messages)
{
	return EVENTUALLY(riovc_stat(channel, RIOVC_STAT_MESSAGES_ACKED) ==
			  messages);
}

static bool doubts(struct riovc_channel *channel, u64 first, u64 count)
{
	uint64_t range[2];

	riovc_in_doubt(channel, &range[0], &range[1]);
	return range[0] == first && range[1] == count;
}

static ssize_t receive(struct riovc_channel *channel, int timeout_ms)
{
	u8 data[64];

	return riovc_recv(channel, data, sizeof(data), timeout_ms);
}

CASE(life, an_end_waits_for_the_other)
{
	struct riovc_channel *early = channel_to(self->pair.near, "x", FAR,
						 NULL);
	struct riovc_channel *late;

	EXPECT_EQ(-ETIMEDOUT, riovc_wait_connected(early, 100));
	EXPECT_EQ(-EAGAIN, riovc_send(early, "", 0, RIOVC_NOWAIT));
	EXPECT_EQ(RIOVC_UC, riovc_stat(early, RIOVC_STAT_STATE));

	late = channel_to(self->pair.far, "x", NEAR, NULL);
	EXPECT_TRUE(is_in(early, RIOVC_NM));
	EXPECT_TRUE(is_in(late, RIOVC_NM));
}

CASE(life, an_end_without_a_peer_serves_one_after_another)
{
	struct riovc_channel *any = channel_to(self->pair.near, "any",
					       RIOVC_PEER_ANY, NULL);

	EXPECT_EQ(-ENOTCONN, riovc_stat(any, RIOVC_STAT_PEER));
	for (int i = 0; i < 2; i++) {
		const int node = i ? FREESCALE_B : FAR;
		struct riovc_context *context = context_on(node, NULL);
		struct riovc_channel *end = channel_to(context, "any", NEAR,
						       NULL);

		ASSERT_EQ(0, send_numbered(end, node, 40, PATIENCE));
		ASSERT_TRUE(receives_numbered(any, node, 40));
		EXPECT_EQ(node, riovc_stat(any, RIOVC_STAT_PEER));
		riovc_context_free(context);
		EXPECT_EQ(-ECONNRESET, receive(any, PATIENCE));
	}
}

CASE(life, a_name_is_free_once_closed)
{
	struct pair *pair = &self->pair;
	struct riovc_channel *second;

	EXPECT_EQ(-EADDRINUSE,
		  riovc_open(pair->near, "pair", FAR, NULL, &second));
	EXPECT_TRUE(error_says("already has a channel of that name"));

	for (u32 i = 0; i < 10; i++) {
		ASSERT_EQ(0, send_numbered(pair->out, i, 100, PATIENCE));
		ASSERT_EQ(0, riovc_close(pair->out, PATIENCE));
		ASSERT_TRUE(receives_numbered(pair->in, i, 100));
		ASSERT_EQ(-EPIPE, receive(pair->in, PATIENCE));
		ASSERT_EQ(0, riovc_close(pair->in, PATIENCE));
		*pair = pair_add(pair, "pair", NULL);
	}
}

CASE(life, a_reader_that_closes_early_is_noticed)
{
	const struct pair *pair = &self->pair;

	for (u32 i = 0; i < 100; i++)
		ASSERT_EQ(0, send_numbered(pair->out, i, 8, PATIENCE));
	ASSERT_TRUE(has_acked(pair->out, 64));
	EXPECT_EQ(0, riovc_close(pair->in, PATIENCE));

	EXPECT_EQ(-EPIPE, riovc_flush(pair->out, PATIENCE));
	EXPECT_TRUE(error_says("in doubt: 36, from number 64"));
	EXPECT_TRUE(doubts(pair->out, 64, 36));
	EXPECT_EQ(-EPIPE, riovc_send(pair->out, "", 0, PATIENCE));
	EXPECT_EQ(RIOVC_DEL, riovc_stat(pair->out, RIOVC_STAT_STATE));
	EXPECT_EQ(-EPIPE, riovc_close(pair->out, PATIENCE));
}

CASE(life, a_buffer_outlives_its_channel)
{
	const struct pair *pair = &self->pair;
	struct riovc_buf *buf;

	ASSERT_EQ(0, send_numbered(pair->out, 5, 3000, PATIENCE));
	ASSERT_EQ(0, riovc_recv_buf(pair->in, &buf, PATIENCE));
	ASSERT_EQ(0, riovc_close(pair->in, PATIENCE));
	EXPECT_TRUE(pattern_holds(riovc_buf_data(buf), 3000, 5));
	riovc_release(buf);
}

CASE(life, suspending_keeps_the_data)
{
	const struct pair *pair = &self->pair;

	riovc_suspend(pair->out);
	EXPECT_EQ(RIOVC_HG, riovc_stat(pair->out, RIOVC_STAT_STATE));
	ASSERT_EQ(0, send_numbered(pair->out, 1, 10000, RIOVC_NOWAIT));
	EXPECT_EQ(-ETIMEDOUT, receive(pair->in, 100));
	riovc_resume(pair->out);
	EXPECT_TRUE(receives_numbered(pair->in, 1, 10000));
}

CASE(life, a_short_outage_loses_nothing)
{
	const struct pair *pair = &self->pair;

	/* Queued first, or a slow guest would make the outage a long one. */
	riovc_suspend(pair->out);
	for (u32 i = 0; i < 50; i++)
		ASSERT_EQ(0, send_numbered(pair->out, i, 1000, PATIENCE));
	set_link(FAR, false);
	riovc_resume(pair->out);
	EXPECT_EQ(-ETIMEDOUT, riovc_flush(pair->out, 300));
	set_link(FAR, true);
	for (u32 i = 0; i < 50; i++)
		ASSERT_TRUE(receives_numbered(pair->in, i, 1000));
	EXPECT_EQ(0, riovc_stat(pair->out, RIOVC_STAT_RESETS));
}

CASE(life, a_silent_node_is_reported_and_stops_no_other)
{
	struct riovc_context *impatient =
		context_on(NEAR, OPTIONS({ RIOVC_OPT_PEER_TIMEOUT, 3000 }));
	struct riovc_context *third = context_on(FREESCALE_B, NULL);
	struct pair sick = { impatient, self->pair.far, .from = NEAR,
			     .to = FAR };
	struct pair well = { impatient, third, .from = NEAR,
			     .to = FREESCALE_B };

	sick = pair_add(&sick, "sick", NULL);
	well = pair_add(&well, "well", NULL);
	ASSERT_EQ(0, send_numbered(sick.out, 0, 8, PATIENCE));
	ASSERT_EQ(0, riovc_flush(sick.out, PATIENCE));

	/* Queued first, since the time-out runs from when the link goes. */
	riovc_suspend(sick.out);
	for (u32 i = 1; i <= 20; i++)
		ASSERT_EQ(0, send_numbered(sick.out, i, 4000, PATIENCE));
	set_link(FAR, false);
	riovc_resume(sick.out);
	for (u32 i = 0; i < 20; i++) {
		ASSERT_EQ(0, send_numbered(well.out, i, 4000, PATIENCE));
		ASSERT_TRUE(receives_numbered(well.in, i, 4000));
	}
	EXPECT_EQ(-ECONNRESET, riovc_flush(sick.out, PATIENCE));
	EXPECT_TRUE(doubts(sick.out, 1, 20));

	/* Both ends hear of it once, and then meet again. */
	set_link(FAR, true);
	EXPECT_TRUE(receives_numbered(sick.in, 0, 8));
	EXPECT_EQ(-ECONNRESET, receive(sick.in, PATIENCE));
	ASSERT_EQ(0, send_numbered(sick.out, 99, 30, PATIENCE));
	EXPECT_TRUE(receives_numbered(sick.in, 99, 30));
	riovc_context_free(impatient);
	riovc_context_free(third);
}

FIXTURE(killed)
{
	struct pair pair;
};

FIXTURE_VARIANT(killed)
{
	int near, far;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(killed, tsi721_to_mpc8548) { TSI721_B, FREESCALE_A };
FIXTURE_VARIANT_ADD(killed, mpc8548_to_tsi721) { FREESCALE_A, TSI721_B };
/* clang-format on */

FIXTURE_SETUP(killed)
{
	self->pair = (struct pair){ .descriptors = count_descriptors() };
	set_link(FAR, true);
}

FIXTURE_TEARDOWN(killed)
{
	EXPECT_TRUE(pair_end(&self->pair));
}

/* A process with the far end, which sends so many messages and reads none. */
static pid_t start_victim(const FIXTURE_VARIANT(killed) * variant, u32 messages,
			  size_t length)
{
	const pid_t pid = fork();
	struct riovc_channel *channel;

	REQUIRE(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	channel = channel_to(context_on(FAR, NULL), "k", NEAR, NULL);
	for (u32 i = 0; i < messages; i++)
		REQUIRE(!send_numbered(channel, i, length, PATIENCE));
	for (;;)
		pause();
}

static bool kill_victim(pid_t pid)
{
	int status;

	return !kill(pid, SIGKILL) && waitpid(pid, &status, 0) == pid &&
	       WTERMSIG(status) == SIGKILL;
}

/* The in-memory fabric learns of a death only some time after the parent. */
static struct riovc_channel *start_successor(const FIXTURE_VARIANT(killed) *
						     variant,
					     struct pair *pair)
{
	struct riovc_channel *channel = NULL;

	pair->far = context_on(FAR, NULL);
	REQUIRE(EVENTUALLY(!riovc_open(pair->far, "k", NEAR, NULL, &channel)));
	return channel;
}

CASE(killed, the_readers_successor_gets_nothing_stale)
{
	const pid_t victim = start_victim(variant, 0, 0);
	struct pair *pair = &self->pair;

	pair->near = context_on(NEAR, NULL);
	pair->out = channel_to(pair->near, "k", FAR, NULL);
	for (u32 i = 0; i < 100; i++)
		ASSERT_EQ(0, send_numbered(pair->out, i, 500, PATIENCE));
	ASSERT_TRUE(has_acked(pair->out, 64));
	ASSERT_TRUE(kill_victim(victim));
	pair->in = start_successor(variant, pair);

	EXPECT_EQ(-ECONNRESET, riovc_flush(pair->out, PATIENCE));
	EXPECT_TRUE(error_says(variant->far == FREESCALE_A ?
				       "on node 2, died" :
				       "on node 1, died"));
	EXPECT_TRUE(doubts(pair->out, 64, 36));
	ASSERT_EQ(0, send_numbered(pair->out, 100, 20, PATIENCE));
	EXPECT_EQ(0, riovc_close(pair->out, PATIENCE));
	EXPECT_TRUE(receives_numbered(pair->in, 100, 20));
	EXPECT_EQ(-EPIPE, receive(pair->in, PATIENCE));
}

CASE(killed, the_senders_last_message_is_whole_or_absent)
{
	const size_t length = 100000;
	const pid_t victim = start_victim(variant, U32_MAX, length);
	struct pair *pair = &self->pair;
	u32 number;

	pair->near = context_on(NEAR, NULL);
	pair->in = channel_to(pair->near, "k", FAR, NULL);
	for (number = 0; number < 10; number++)
		ASSERT_TRUE(receives_numbered(pair->in, number, length));
	ASSERT_TRUE(kill_victim(victim));
	pair->out = start_successor(variant, pair);

	while (receive(pair->in, PATIENCE) == -EMSGSIZE)
		ASSERT_TRUE(receives_numbered(pair->in, number++, length));
	EXPECT_TRUE(error_says("died or restarted"));

	ASSERT_EQ(0, send_numbered(pair->out, 7, 20, PATIENCE));
	EXPECT_TRUE(receives_numbered(pair->in, 7, 20));
	EXPECT_EQ(1, riovc_stat(pair->in, RIOVC_STAT_RESETS));
}

/* Each of these threads returns its channel if its call reported a reset. */
static void *send_is_reset(void *channel)
{
	return riovc_send(channel, "", 0, PATIENCE) == -ECONNRESET ? channel :
								     NULL;
}

static void *receive_is_reset(void *channel)
{
	return receive(channel, PATIENCE) == -ECONNRESET ? channel : NULL;
}

static bool was_reset(pthread_t thread)
{
	void *channel;

	return !pthread_join(thread, &channel) && channel;
}

static unsigned int count_waiting(struct riovc_context *context)
{
	unsigned int count;

	pthread_mutex_lock(&context->lock);
	count = context->followers + context->leader.present;
	pthread_mutex_unlock(&context->lock);
	return count;
}

/* Fill the victim's window and our queue. Only callers wait in this context. */
static void congest(const FIXTURE_VARIANT(killed) * variant, struct pair *pair)
{
	pair->near = context_on(NEAR, OPTIONS({ RIOVC_OPT_THREAD, 0 }));
	pair->out = channel_to(pair->near, "k", FAR, NULL);
	for (u32 i = 0; i < 128; i++)
		REQUIRE(!send_numbered(pair->out, i, 8, PATIENCE));
	REQUIRE(has_acked(pair->out, 64));
}

CASE(killed, every_call_that_was_waiting_fails)
{
	const pid_t victim = start_victim(variant, 0, 0);
	struct pair *pair = &self->pair;
	pthread_t threads[4];

	congest(variant, pair);
	for (u32 i = 0; i < 4; i++)
		threads[i] = start_thread(
			i % 2 ? send_is_reset : receive_is_reset, pair->out);
	ASSERT_TRUE(EVENTUALLY(count_waiting(pair->near) == 4));
	ASSERT_TRUE(kill_victim(victim));
	pair->in = start_successor(variant, pair);
	for (u32 i = 0; i < 4; i++)
		EXPECT_TRUE(was_reset(threads[i]));
	EXPECT_EQ(128, riovc_stat(pair->out, RIOVC_STAT_MESSAGES_SENT));
}

static void *flush_is_reset(void *channel)
{
	return riovc_flush(channel, PATIENCE) == -ECONNRESET ? channel : NULL;
}

CASE(killed, every_flush_that_was_waiting_fails)
{
	const pid_t victim = start_victim(variant, 0, 0);
	struct pair *pair = &self->pair;
	pthread_t threads[2];

	congest(variant, pair);
	for (u32 i = 0; i < 2; i++)
		threads[i] = start_thread(flush_is_reset, pair->out);
	ASSERT_TRUE(EVENTUALLY(count_waiting(pair->near) == 2));
	ASSERT_TRUE(kill_victim(victim));
	for (u32 i = 0; i < 2; i++)
		EXPECT_TRUE(was_reset(threads[i]));
}

CASE(killed, a_loss_that_another_thread_heard_of_fails_flush_and_close)
{
	struct pair *pair = &self->pair;

	for (int closing = 0; closing < 2; closing++) {
		const pid_t victim = start_victim(variant, 0, 0);

		congest(variant, pair);
		ASSERT_TRUE(kill_victim(victim));
		ASSERT_TRUE(
			was_reset(start_thread(receive_is_reset, pair->out)));
		EXPECT_EQ(-ECONNRESET, (closing ? riovc_close : riovc_flush)(
					       pair->out, PATIENCE));
		EXPECT_TRUE(error_says("in doubt: 64, from number 64"));
		if (!closing)
			EXPECT_EQ(0, riovc_close(pair->out, PATIENCE));
		riovc_context_free(pair->near);
		pair->near = NULL;
	}
}

static void *flush_succeeds(void *channel)
{
	return riovc_flush(channel, PATIENCE) ? NULL : channel;
}

CASE(life, a_flush_does_not_wait_for_later_messages)
{
	const struct riovc_options *options = OPTIONS({ RIOVC_OPT_THREAD, 0 });
	struct pair pair = self->pair;
	pthread_t thread;
	void *flushed;

	pair.near = context_on(NEAR, options);
	pair.out = channel_to(pair.near, "later", FAR, NULL);
	pair.in = channel_to(pair.far, "later", NEAR, NULL);
	for (u32 i = 0; i < 65; i++)
		ASSERT_EQ(0, send_numbered(pair.out, i, 8, PATIENCE));
	thread = start_thread(flush_succeeds, pair.out);
	ASSERT_TRUE(EVENTUALLY(count_waiting(pair.near) == 1));

	/* The reader makes room for all but the last of these. */
	for (u32 i = 65; i < 128; i++)
		ASSERT_EQ(0, send_numbered(pair.out, i, 8, PATIENCE));
	for (u32 i = 0; i < 63; i++)
		ASSERT_TRUE(receives_numbered(pair.in, i, 8));
	pthread_join(thread, &flushed);
	EXPECT_NE(NULL, flushed);
	riovc_context_free(pair.near);
}

TEST_HARNESS_MAIN
