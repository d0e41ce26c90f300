// SPDX-License-Identifier: MIT
/*
 * A bond under calls that wait, on several threads, which virtual time cannot have.
 *
 * riovc-test: memory,threads,ppc selftests/plans/mixed.yaml
 */
#include <poll.h>

#include <riovc/bond.h>

#include "selftests/fabric/pair.h"

#define MESSAGES load_of(2000)

struct end {
	struct riovc_context *context;
	struct riovc_channel *channel;
};

/* Each end has a Tsi721 and a Freescale mport, two numbers apart. */
static struct end open_end(int node, u32 peer)
{
	const struct riovc_bond_link links[] = {
		{ .port = 0, .peer = peer },
		{ .port = 1, .peer = peer + 2 },
	};
	const char second[] = { '2' + node, '\0' };
	struct end end = { .context = context_on(node, NULL) };

	REQUIRE(riovc_context_add_port(end.context, second) == 1);
	REQUIRE(!riovc_bond_open(end.context, "calls", links, ARRAY_SIZE(links),
				 NULL, &end.channel));
	return end;
}

static size_t length_of(u32 number)
{
	return number * 7919 % (5 * RIOVC_SEGMENT_MIN);
}

static void *send_all(void *channel)
{
	for (u32 i = 0; i < MESSAGES; i++)
		REQUIRE(!send_numbered(channel, i, length_of(i), PATIENCE));
	REQUIRE(!riovc_flush(channel, PATIENCE));
	return NULL;
}

/* Sends each buffer back as it is, and sleeps only on the descriptor. */
static void *echo(void *argument)
{
	const struct end *end = argument;
	struct pollfd ready = { riovc_fd(end->context), POLLIN, 0 };
	struct riovc_event event;
	struct riovc_buf *buf;

	REQUIRE(!riovc_watch(end->channel, RIOVC_READABLE, NULL));
	for (;;) {
		while (!riovc_poll(end->context, &event, 1, RIOVC_NOWAIT))
			REQUIRE(poll(&ready, 1, PATIENCE) == 1);
		REQUIRE(event.channel == end->channel);
		if (riovc_recv_buf(end->channel, &buf, RIOVC_NOWAIT) == -EPIPE)
			return NULL;
		REQUIRE(!riovc_send_buf(end->channel, buf, PATIENCE));
	}
}

TEST(an_echo_outlasts_a_link)
{
	struct end near = open_end(TSI721_A, TSI721_B);
	struct end far = open_end(TSI721_B, TSI721_A);
	pthread_t sender, echoer;

	REQUIRE(!pthread_create(&sender, NULL, send_all, near.channel));
	REQUIRE(!pthread_create(&echoer, NULL, echo, &far));
	for (u32 i = 0; i < MESSAGES; i++) {
		ASSERT_TRUE(receives_numbered(near.channel, i, length_of(i)));
		if (i == MESSAGES / 2)
			set_link(TSI721_A, false);
	}
	pthread_join(sender, NULL);
	EXPECT_TRUE(EVENTUALLY(
		riovc_bond_stat(near.channel, 0, RIOVC_BOND_STAT_STATE) ==
		RIOVC_BOND_DOWN));
	EXPECT_EQ(0, riovc_close(near.channel, PATIENCE));
	pthread_join(echoer, NULL);
	EXPECT_EQ(0, riovc_close(far.channel, PATIENCE));
	riovc_context_free(near.context);
	riovc_context_free(far.context);
}

TEST_HARNESS_MAIN
