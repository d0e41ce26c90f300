// SPDX-License-Identifier: MIT
/*
 * Handles that threads use, open and close while their agents, which are the
 * test's own, move and suspend them and hang up.
 *
 * riovc-test: threads selftests/plans/mixed.yaml
 */
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <common/steer.h>

#include "selftests/fabric/pair.h"

#define MOVES 40
#define SENDERS 2
#define SOURCE TSI721_A

/* The harness ends a test with _exit(), which would lose the verdict. */
const char *__tsan_default_options(void)
{
	return "halt_on_error=1";
}

struct agent {
	int listener;
	int line; /* or -1 */
	u32 serial;
	struct steer_report last; /* of the channel "moved" */
};

static void agent_start(struct agent *agent, unsigned int id)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), STEER_SOCKET,
		 getenv("RIOVC_RUNDIR"), id);
	unlink(address.sun_path);
	*agent = (struct agent){ .listener = socket(AF_UNIX, SOCK_SEQPACKET, 0),
				 .line = -1 };
	REQUIRE(!bind(agent->listener, (void *)&address, sizeof(address)));
	REQUIRE(!listen(agent->listener, 1));
}

static void agent_hang_up(struct agent *agent)
{
	close(agent->line);
	agent->line = -1;
	agent->last.version = 0;
}

static void agent_listen(struct agent *agent)
{
	struct pollfd fd = { agent->line < 0 ? agent->listener : agent->line,
			     POLLIN, 0 };
	struct steer_report reports[STEER_BATCH];
	ssize_t size;

	REQUIRE(poll(&fd, 1, PATIENCE) == 1);
	if (agent->line < 0) {
		agent->line = accept(agent->listener, NULL, NULL);
		return;
	}
	size = recv(agent->line, reports, sizeof(reports), 0);
	REQUIRE(size > 0);
	for (size_t i = 0; i < size / sizeof(*reports); i++)
		if (!strcmp(reports[i].name, "moved"))
			agent->last = reports[i];
}

/* Returns once the handle has done it. */
static void agent_join(struct agent *agent, u16 peer, u8 flags)
{
	struct steer_order order = { STEER_VERSION, STEER_JOIN, flags,
				     .serial = ++agent->serial, .peer = peer };

	while (!agent->last.version)
		agent_listen(agent);
	order.handle = agent->last.handle;
	REQUIRE(send(agent->line, &order, sizeof(order), 0) == sizeof(order));
	while (agent->last.serial != order.serial ||
	       agent->last.flags & STEER_CUTTING)
		agent_listen(agent);
}

struct shared {
	struct riovc_context *source;
	struct riovc_channel *channel;
	u32 sent[SENDERS];
	u32 senders;
	bool stop;
};

static bool stopped(struct shared *shared)
{
	return __atomic_load_n(&shared->stop, __ATOMIC_RELAXED);
}

static void *send_all(void *argument)
{
	struct shared *shared = argument;
	const u32 me = __atomic_fetch_add(&shared->senders, 1,
					  __ATOMIC_RELAXED);

	while (!stopped(shared)) {
		const u32 message[] = { me, shared->sent[me] };
		const int error = riovc_send(shared->channel, message,
					     sizeof(message), 5);

		REQUIRE(!error || error == -ETIMEDOUT);
		shared->sent[me] += !error;
	}
	return NULL;
}

static void *open_and_close(void *argument)
{
	struct shared *shared = argument;

	while (!stopped(shared)) {
		struct riovc_channel *channel = channel_to(
			shared->source, "other", RIOVC_PEER_ANY, NULL);

		REQUIRE(riovc_wait_connected(channel, 1) == -ETIMEDOUT);
		REQUIRE(riovc_stat(shared->channel, RIOVC_STAT_RESETS) == 0);
		REQUIRE(!riovc_close(channel, RIOVC_NOWAIT));
	}
	return NULL;
}

/* Returns false at the channel's end. */
static bool read_one(struct riovc_channel *channel, u32 *next)
{
	u32 message[2];
	const ssize_t length = riovc_recv(channel, message, sizeof(message),
					  PATIENCE);

	if (length == -EPIPE)
		return false;
	REQUIRE(length == sizeof(message) && message[0] < SENDERS);
	REQUIRE(message[1] == next[message[0]]++);
	return true;
}

static void drain(struct riovc_channel *channel, u32 *next)
{
	while (read_one(channel, next))
		continue;
	REQUIRE(!riovc_close(channel, PATIENCE));
}

FIXTURE(agents)
{
	struct agent agent;
};

FIXTURE_SETUP(agents)
{
}

FIXTURE_TEARDOWN(agents)
{
	agent_hang_up(&self->agent);
	close(self->agent.listener);
}

CASE(agents, threads_keep_their_handle_through_moves)
{
	struct riovc_context *sinks[] = { context_on(TSI721_B, NULL),
					  context_on(FREESCALE_A, NULL) };
	struct shared shared = { .source = context_on(SOURCE, NULL) };
	pthread_t threads[SENDERS + 1];
	struct riovc_channel *sink = NULL;
	u32 next[SENDERS] = {};

	shared.channel = channel_to(shared.source, "moved", RIOVC_PEER_ANY,
				    NULL);
	for (u32 i = 0; i <= SENDERS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL,
					    i ? send_all : open_and_close,
					    &shared));
	agent_start(&self->agent, SOURCE);

	for (u32 i = 0; i < MOVES; i++) {
		const u16 peer = TSI721_B + i % 2;

		agent_join(&self->agent, peer, i % 3 ? 0 : STEER_SUSPENDED);
		if (sink)
			drain(sink, next);
		if (i % 4 == 1)
			agent_hang_up(&self->agent);
		agent_join(&self->agent, peer, 0);
		sink = channel_to(sinks[i % 2], "moved", SOURCE, NULL);
		for (u32 j = 0; j < 100; j++)
			ASSERT_TRUE(read_one(sink, next));
	}

	__atomic_store_n(&shared.stop, true, __ATOMIC_RELAXED);
	for (u32 i = 0; i <= SENDERS; i++)
		pthread_join(threads[i], NULL);
	riovc_shutdown(shared.channel, RIOVC_NOWAIT);
	drain(sink, next);
	EXPECT_EQ(0, memcmp(next, shared.sent, sizeof(next)));
	EXPECT_EQ(MOVES - 1, riovc_stat(shared.channel, RIOVC_STAT_MOVES));
	riovc_context_free(shared.source);
	riovc_context_free(sinks[0]);
	riovc_context_free(sinks[1]);
}

/* With no thread, only the descriptor can tell the application of an order. */
CASE(agents, an_order_wakes_an_event_loop)
{
	struct riovc_context *context =
		context_on(SOURCE, OPTIONS({ RIOVC_OPT_THREAD, 0 }));
	struct pollfd fd = { riovc_fd(context), POLLIN, 0 };
	struct steer_order order = { STEER_VERSION, STEER_REFUSED,
				     .error = EACCES };
	struct riovc_channel *channel;
	struct riovc_event event;

	agent_start(&self->agent, SOURCE);
	channel = channel_to(context, "moved", RIOVC_PEER_ANY, NULL);
	ASSERT_EQ(0, riovc_watch(channel, RIOVC_READABLE, NULL));
	while (!self->agent.last.version)
		agent_listen(&self->agent);

	order.handle = self->agent.last.handle;
	ASSERT_EQ(sizeof(order),
		  send(self->agent.line, &order, sizeof(order), 0));
	do {
		ASSERT_EQ(1, poll(&fd, 1, PATIENCE));
	} while (!riovc_poll(context, &event, 1, RIOVC_NOWAIT));
	EXPECT_EQ(-EACCES, riovc_recv(channel, NULL, 0, RIOVC_NOWAIT));
	riovc_context_free(context);
}

TEST_HARNESS_MAIN
