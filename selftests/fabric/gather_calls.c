// SPDX-License-Identifier: MIT
/*
 * Gather's calls name each rule that their arguments break, and report an mport
 * that goes. A node's mport number is its id.
 *
 * riovc-test: memory selftests/plans/devices.yaml
 */
#include <riovc/gather.h>

#include "selftests/fabric/pair.h"
#include "selftests/support/refusal.h"

#define SIZE RIOVC_GATHER_RING_MIN

/* A sound description, for a test to spoil. */
static struct riovc_gather_ring rings[RIOVC_GATHER_RINGS_MAX];
static struct riovc_gather_source sources[2];
static struct riovc_gather_config config;
static struct riovc_gather_sending sending;

static void describe(const char *mport, int peer)
{
	for (u32 i = 0; i < ARRAY_SIZE(rings); i++)
		rings[i] = (struct riovc_gather_ring){
			.mport = mport,
			.peer = peer,
			.address = 0x20000000 + i * SIZE,
			.size = SIZE,
			.status = 0x10000000 + i * RIOVC_GATHER_STATUS_SIZE,
			.credit = 0x4000,
			.doorbell = 0x100,
		};
	for (u32 i = 0; i < ARRAY_SIZE(sources); i++)
		sources[i] = (struct riovc_gather_source){ .rings = &rings[i],
							   .ring_count = 1,
							   .card = i };
	config = (struct riovc_gather_config){ .sources = sources,
					       .source_count = 1 };
	sending = (struct riovc_gather_sending){ .source = sources };
}

static int try_receiver(void)
{
	struct riovc_gather *gather = NULL;
	const int error = riovc_gather_open(&config, &gather);

	riovc_gather_close(gather);
	describe("host", 1);
	return error;
}

static int try_sender(void)
{
	struct riovc_gather_sender *sender = NULL;
	const int error = riovc_gather_sender_open(&sending, &sender);

	riovc_gather_sender_close(sender);
	describe("host", 1);
	return error;
}

#define RECEIVER_REFUSES(text, ...) \
	EXPECT_INVALID(text, (__VA_ARGS__, try_receiver()))
#define SENDER_REFUSES(text, ...) \
	EXPECT_INVALID(text, (__VA_ARGS__, try_sender()))

FIXTURE(calls)
{
	int descriptors;
};

FIXTURE_SETUP(calls)
{
	describe("host", 1);
	self->descriptors = count_descriptors();
}

FIXTURE_TEARDOWN(calls)
{
	EXPECT_EQ(self->descriptors, count_descriptors());
	EXPECT_FALSE(leaked());
}

TEST_F(calls, a_ring_or_a_source_that_breaks_a_rule_is_refused)
{
	EXPECT_EQ(0, try_receiver());
	RECEIVER_REFUSES("multiple of its size", rings->address += 8);
	RECEIVER_REFUSES("status address", rings->status += 8);
	RECEIVER_REFUSES("credit address", rings->credit += 4);
	RECEIVER_REFUSES("reserved", rings->reserved[3] = 1);
	RECEIVER_REFUSES("cannot be a spare", rings->spare = 1);
	RECEIVER_REFUSES("a source card", sources->card = 16);
	RECEIVER_REFUSES("the host's card", sources->host_card = 16);
	RECEIVER_REFUSES("a period", sources->period_us = 9);
	RECEIVER_REFUSES("1 to 8 rings", sources->ring_count = 9);
	RECEIVER_REFUSES("reserved", sources->reserved[3] = 1);
	RECEIVER_REFUSES("take credit, or none", sources->ring_count = 2,
			 rings[1].credit = RIOVC_GATHER_NO_CREDIT);
	RECEIVER_REFUSES("1 to 16 sources", config.source_count = 0);
	RECEIVER_REFUSES("reserved", config.reserved[3] = 1);
	RECEIVER_REFUSES("two sources are card 0", config.source_count = 2,
			 sources[1].card = 0);
}

TEST_F(calls, rings_must_fit_the_windows)
{
	sources->ring_count = 8;
	for (u32 i = 0; i < 8; i++) {
		rings[i].address = i * 0x80000000ULL;
		rings[i].status = rings[i].address + SIZE;
	}
	EXPECT_INVALID("too far apart", try_receiver());
}

TEST_F(calls, a_sender_that_breaks_a_rule_is_refused)
{
	EXPECT_EQ(0, try_sender());
	SENDER_REFUSES("needs a source", sending.source = NULL);
	SENDER_REFUSES("reserved", sending.reserved[4] = 1);
	SENDER_REFUSES("one port", sending.flags = RIOVC_GATHER_FPGA,
		       sources->ring_count = 2);
	SENDER_REFUSES("cannot take credit", sending.flags = RIOVC_GATHER_FPGA,
		       rings->credit = 0x100000);
}

TEST_F(calls, an_mport_with_no_dma_gives_no_credit_and_sends_nothing)
{
	describe("pe2", 1);
	EXPECT_FAILS(-EOPNOTSUPP, "cannot give credit", try_receiver());
	describe("pe2", 1);
	EXPECT_FAILS(-EOPNOTSUPP, "no DMA", try_sender());
}

TEST_F(calls, a_receiver_knows_its_cards_and_that_it_is_polled)
{
	struct riovc_gather_frame frame;
	struct riovc_gather_stats stats;
	struct riovc_gather *gather;

	config.flags = RIOVC_GATHER_POLLED;
	ASSERT_EQ(0, riovc_gather_open(&config, &gather));
	EXPECT_INVALID("none of the cards 0x2",
		       riovc_gather_recv(gather, 2, &frame, 1, RIOVC_NOWAIT));
	EXPECT_INVALID("cannot wait",
		       riovc_gather_recv(gather, 1, &frame, 1, 1));
	EXPECT_INVALID("card 1 is not", riovc_gather_stat(gather, 1, &stats));
	riovc_gather_close(gather);
}

TEST_F(calls, a_frame_or_a_decoder_that_breaks_a_rule_is_refused)
{
	u8 bytes[RIOVC_GATHER_FRAME_SIZE(64)] = {};
	struct riovc_gather_frame frame = { .type = RIOVC_GATHER_DATA,
					    .length = 64 };
	struct riovc_gather_decoding decoding = { .card = 16 };
	struct riovc_gather_decoder *decoder;
	struct riovc_gather_stats stats;

	EXPECT_INVALID("needs a payload",
		       riovc_gather_encode(&frame, bytes, sizeof(bytes)));
	frame.payload = bytes + RIOVC_GATHER_HEADER_SIZE;
	EXPECT_FAILS(-EMSGSIZE, "96",
		     riovc_gather_encode(&frame, bytes, sizeof(bytes) - 1));
	frame.reserved[1] = 1;
	EXPECT_INVALID("reserved",
		       riovc_gather_encode(&frame, bytes, sizeof(bytes)));

	EXPECT_INVALID("a card is",
		       riovc_gather_decoder_new(&decoding, &decoder));
	decoding = (struct riovc_gather_decoding){ .reserved[4] = 1 };
	EXPECT_INVALID("reserved",
		       riovc_gather_decoder_new(&decoding, &decoder));
	decoding.reserved[4] = 0;
	ASSERT_EQ(0, riovc_gather_decoder_new(&decoding, &decoder));
	riovc_gather_decode(decoder, NULL, 0);
	EXPECT_INVALID("not 16",
		       riovc_gather_decoder_stat(decoder, 16, &stats));
	riovc_gather_decoder_free(decoder);
}

/* Last, as the mports stay gone. */
TEST_F(calls, both_ends_report_that_their_mport_is_gone)
{
	static const u8 payload[64];
	struct riovc_gather_frame frame = { .type = RIOVC_GATHER_DATA,
					    .payload = payload,
					    .length = sizeof(payload) };
	struct riovc_gather_sender *sender;
	struct riovc_gather_frame received;
	struct riovc_gather *gather;
	int error;

	ASSERT_EQ(0, riovc_gather_open(&config, &gather));
	describe("pe1", 0);
	ASSERT_EQ(0, riovc_gather_sender_open(&sending, &sender));
	ASSERT_EQ(0, riovc_gather_send(sender, &frame, 0, PATIENCE));
	ASSERT_EQ(1, riovc_gather_recv(gather, 1, &received, 1, PATIENCE));
	EXPECT_EQ(0, riovc_gather_release(gather, &received, 1));

	steer(0, &(struct model_request){ .command = MODEL_REMOVE });
	EXPECT_FAILS(-ENODEV, "the mport is gone",
		     riovc_gather_recv(gather, 1, &received, 1, PATIENCE));
	steer(1, &(struct model_request){ .command = MODEL_REMOVE });
	do {
		error = riovc_gather_send(sender, &frame, 0, PATIENCE);
	} while (!error);
	EXPECT_FAILS(-ENODEV, "the mport is gone", error);
	riovc_gather_sender_close(sender);
	riovc_gather_close(gather);
}

TEST_HARNESS_MAIN
