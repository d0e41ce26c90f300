// SPDX-License-Identifier: MIT
/*
 * One end of a link is reset under load, again and again.
 *
 * riovc-test: memory,stock,ppc selftests/plans/mixed.yaml
 */
#include <riovc/link.h>

#include "selftests/fabric/pair.h"

#define RESETS 12

struct traffic {
	struct riovc_channel *out, *in;
	u32 sent, received;
	bool stop;
};

/* clang-format off */
FIXTURE(reset) { struct pair pair; struct riovc_mport *mport; };
/* Who is reset, and the link's two ends as the repairing node reaches them. */
FIXTURE_VARIANT(reset) { int victim, repairer, direct; struct riovc_site near, partner; };
FIXTURE_VARIANT_ADD(reset, a_tsi721_repairs_itself) {
	TSI721_B, TSI721_B, 1, { 0, 0, 0, RIOVC_PORT_ENTRY }, { RIOVC_SITE_REMOTE, 0xff, 0, 1 } };
FIXTURE_VARIANT_ADD(reset, freescale_repairs_itself) {
	FREESCALE_B, FREESCALE_B, 0, { 0, 0, 0, RIOVC_PORT_ENTRY }, { RIOVC_SITE_REMOTE, 0xff, 0, 2 } };
FIXTURE_VARIANT_ADD(reset, the_host_repairs_two_switches_away) {
	FREESCALE_B, TSI721_A, 0, { RIOVC_SITE_REMOTE, 3, 1, 2 }, { RIOVC_SITE_REMOTE, 3, 0xff, 0 } };
/* clang-format on */

FIXTURE_SETUP(reset)
{
	const char name[] = { '0' + variant->repairer, '\0' };

	self->pair = pair_start(TSI721_A, variant->victim,
				OPTIONS({ RIOVC_OPT_DIRECT, variant->direct },
					{ RIOVC_OPT_WINDOW, 8 },
					{ RIOVC_OPT_PEER_TIMEOUT, PATIENCE }));
	ASSERT_EQ(0, riovc_mport_open(name, &self->mport));
}

FIXTURE_TEARDOWN(reset)
{
	riovc_mport_close(self->mport);
	EXPECT_TRUE(pair_end(&self->pair));
}

static size_t length_of(u32 number)
{
	return number % 16 ? 8 + number * 37 % 3000 : 9000;
}

static void *produce(void *argument)
{
	struct traffic *traffic = argument;

	for (; !READ_ONCE(traffic->stop); traffic->sent++)
		REQUIRE(!send_numbered(traffic->out, traffic->sent,
				       length_of(traffic->sent), PATIENCE));
	REQUIRE(!riovc_send(traffic->out, "", 0, PATIENCE));
	REQUIRE(!riovc_flush(traffic->out, PATIENCE));
	return NULL;
}

static void *consume(void *argument)
{
	struct traffic *traffic = argument;
	u8 data[9000];
	ssize_t length;

	while ((length = riovc_recv(traffic->in, data, sizeof(data),
				    PATIENCE))) {
		REQUIRE(length == (ssize_t)length_of(traffic->received));
		REQUIRE(pattern_holds(data, length, traffic->received));
		WRITE_ONCE(traffic->received, traffic->received + 1);
	}
	return NULL;
}

/* More than was on its way or waiting to be read. */
static bool flows(struct traffic *traffic)
{
	const u32 goal = READ_ONCE(traffic->received) + 20;

	return EVENTUALLY(READ_ONCE(traffic->received) > goal);
}

CASE(reset, channels_resume_with_nothing_lost)
{
	struct traffic ways[] = {
		{ .out = self->pair.out, .in = self->pair.in },
		{ .out = self->pair.in, .in = self->pair.out },
	};
	pthread_t threads[4];
	u32 realigned = 0;

	for (int i = 0; i < 4; i++)
		threads[i] = start_thread(i < 2 ? produce : consume,
					  &ways[i % 2]);
	for (int i = 0; i < RESETS; i++) {
		struct model_request reset = { .command = MODEL_RESET };
		struct riovc_recovery recovery = {
			.near = variant->near, .partner = variant->partner
		};

		REQUIRE(flows(&ways[0]) && flows(&ways[1]));
		steer(variant->victim, &reset);
		usleep(i % 3 * 10000);
		REQUIRE(!riovc_link_recover(self->mport, &recovery));
		realigned += !!(recovery.repaired &
				RIOVC_REPAIRED_PARTNER_ACKIDS);
	}
	for (int i = 0; i < 2; i++)
		WRITE_ONCE(ways[i].stop, true);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);

	EXPECT_GT(realigned, RESETS / 2U);
	EXPECT_EQ(ways[0].sent, ways[0].received);
	EXPECT_EQ(ways[1].sent, ways[1].received);
	EXPECT_GT(riovc_stat(self->pair.out, RIOVC_STAT_RETRANSMITS), 0);
	EXPECT_EQ(0, riovc_stat(self->pair.out, RIOVC_STAT_RESETS));
}

TEST_HARNESS_MAIN
