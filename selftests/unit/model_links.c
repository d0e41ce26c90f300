// SPDX-License-Identifier: MIT
/*
 * What links cost in virtual time, and the faults that strike them.
 *
 * riovc-test: unit -
 */
#include "model_bench.h"

#define STREAM 2000

static void set_fault(u32 index, u32 port, u32 drop, u32 dup, u32 seed)
{
	ASK(MODEL_FAULT, index, .port_number = port,
	    .fault = { MODEL_FAULT_DROP | MODEL_FAULT_DUP | MODEL_FAULT_SEED,
		       drop, dup, seed });
}

/* Megabits a second that reach fsl_b, with each sender's queue kept full. */
static u64 stream_rate(u32 senders, size_t length)
{
	u64 received = 0;
	u32 from;

	while (received < STREAM) {
		for (from = FSL_A + 1 - senders; from <= FSL_A; from++)
			while (COUNTER(from, tx_messages) <
			       ASK(MODEL_SHOW_PORT, from).port.counters.messages +
				       4)
				MUST(send_marked(from, ID(FSL_B), 1, length));
		MUST(!bench_step());
		received += receive_all(FSL_B);
	}
	return received * length * 8 * 1000 / bench.now;
}

static u64 rate_of(u16 lanes, u16 mbaud, u32 senders, size_t length)
{
	const struct bench_image image = bench_image(lanes, mbaud);

	bench_open(&image, (struct model_config){ .timed = true });
	return stream_rate(senders, length);
}

/*
 * 256 bytes make a packet of 268, which a symbol of 4 or 8 bytes delimits, and
 * 4 characters in 5000 compensate the clock.
 */
TEST(a_stream_runs_at_the_links_efficiency)
{
	/* 1000 * 256 / 272 * 4996 / 5000 = 940.4 */
	EXPECT_EQ(940, rate_of(1, 1250, 1, 4096));
	/* 10000 * 256 / 272 * 4996 / 5000 = 9404 */
	EXPECT_EQ(940, rate_of(4, 3125, 1, 4096) / 10);
	/* 16000 * 256 / 276 * 4996 / 5000 = 14829 */
	EXPECT_EQ(1482, rate_of(4, 5000, 1, 4096) / 10);
	/* 1000 * 64 / 76 * 4996 / 5000 = 841.4 */
	EXPECT_EQ(841, rate_of(1, 1250, 1, 64));
}

TEST(two_senders_share_a_link)
{
	EXPECT_EQ(940, rate_of(1, 1250, 2, 4096));
	EXPECT_GT(COUNTER(TSI_A, tx_messages), STREAM * 45 / 100);
	EXPECT_GT(COUNTER(FSL_A, tx_messages), STREAM * 45 / 100);
}

TEST(the_slowest_link_sets_the_rate)
{
	struct bench_image image = bench_image(4, 5000);

	image.links[LINKS - 1].lanes = cpu_to_be16(1);
	image.links[LINKS - 1].mbaud = cpu_to_be16(1250);
	bench_open(&image, (struct model_config){ .timed = true });
	EXPECT_EQ(940, stream_rate(1, 4096));
}

static u64 latency_of(u16 id_bits, size_t length)
{
	struct bench_image image = bench_image(1, 1250);

	image.header.id_bits = cpu_to_be16(id_bits);
	bench_open(&image, (struct model_config){ .timed = true });
	bench.now = NSEC_PER_SEC;
	MUST(send_marked(FSL_A, ID(FSL_B), 1, length));
	bench_settle();
	MUST(receive_mark(FSL_B) != 1);
	return bench.now - NSEC_PER_SEC;
}

/* Over three links, at 8.0064 ns a byte. A lone packet has two delimiters. */
TEST(switches_pass_a_message_on_packet_by_packet)
{
	EXPECT_EQ(3 * (16 + 8) * 8, latency_of(8, 8));
	EXPECT_EQ(3 * (20 + 8) * 8, latency_of(16, 8));
	EXPECT_EQ(3 * (72 + 8) * 8, latency_of(8, 64));
	/* (16 + 2) * 272 + 3 * 4 bytes */
	EXPECT_EQ(3929, latency_of(8, 4096) / 10);
}

/* How many of STREAM messages arrive, and a digest of which. */
static int survivors(u32 *digest)
{
	int i, count = 0;

	for (i = 0; i < STREAM; i++) {
		int copies;

		send_mark(TSI_A, TSI_B, i);
		copies = receive_all(TSI_B);
		count += copies;
		*digest = *digest * 31 + copies;
	}
	return count;
}

TEST(drops_are_silent_and_repeat_from_a_seed)
{
	u32 first = 0, again = 0, other = 0;
	int count;

	BENCH_OPEN();
	set_fault(NEAR, TRUNK, 10 * MODEL_PERCENT, 0, 7);
	count = survivors(&first);
	EXPECT_GT(count, STREAM * 87 / 100);
	EXPECT_LT(count, STREAM * 93 / 100);
	EXPECT_EQ(STREAM - count,
		  ASK(MODEL_SHOW_PORT, NEAR, .port_number = TRUNK)
			  .port.counters.dropped);
	EXPECT_EQ(0, COUNTER(TSI_A, tx_failed));

	set_fault(FAR, TRUNK, 10 * MODEL_PERCENT, 0, 7);
	survivors(&again);
	EXPECT_EQ(first, again);
	set_fault(FAR, TRUNK, 10 * MODEL_PERCENT, 0, 8);
	survivors(&other);
	EXPECT_NE(first, other);
}

TEST(faults_strike_both_ways_and_spare_maintenance)
{
	BENCH_OPEN();
	set_fault(TSI_B, 0, 0, MODEL_CERTAIN, 0);
	send_mark(TSI_A, TSI_B, 1);
	send_mark(TSI_B, TSI_A, 1);
	model_ring(node(TSI_B), ID(DSP), 1);
	EXPECT_EQ(2, receive_all(TSI_A));
	EXPECT_EQ(2, receive_all(TSI_B));
	EXPECT_EQ(2, COUNTER(DSP, rx_doorbells));

	set_fault(TSI_B, 0, MODEL_CERTAIN, 0, 0);
	send_mark(TSI_B, TSI_A, 1);
	model_ring(node(TSI_A), ID(TSI_B), 1);
	EXPECT_EQ(0, receive_all(TSI_A));
	EXPECT_EQ(0, COUNTER(TSI_B, rx_doorbells));
	EXPECT_EQ(0x80ab0038, read_remote(ID(TSI_B), 0xff, 0));
}

TEST(a_reset_fails_the_message_under_way)
{
	BENCH_OPEN(.timed = true);
	send_mark(TSI_A, TSI_B, 1);
	ASK(MODEL_RESET, TSI_A);
	bench_settle();
	EXPECT_EQ(-1, receive_mark(TSI_B));
	EXPECT_EQ(1, COUNTER(TSI_A, tx_failed));
}

static const char *refusal(int error, struct model_request request)
{
	static struct model_request answer;

	answer = request;
	return model_control(bench.model, &answer) == error ? answer.why :
							      "another result";
}

#define REFUSAL(error, ...) \
	refusal(error, (struct model_request){ __VA_ARGS__ })

TEST(bad_requests_name_their_cause)
{
	struct model_request endless = { .command = MODEL_RESET };

	BENCH_START();
	EXPECT_STREQ("the model does not know this request",
		     REFUSAL(-EINVAL, .command = 99));
	EXPECT_STREQ("the fabric has no node 7",
		     REFUSAL(-ENOENT, .command = MODEL_RESET, .index = NODES));
	EXPECT_STREQ("the fabric has no node named %s",
		     REFUSAL(-ENOENT, .command = MODEL_RESET, .name = "%s"));
	EXPECT_STREQ("near has no port 16; its last is 15",
		     REFUSAL(-ENOENT, .command = MODEL_FAULT, .name = "NEAR",
			     .port_number = 16));
	EXPECT_STREQ("near/9 has no link",
		     REFUSAL(-ENOTCONN, .command = MODEL_LINK_DOWN,
			     .name = "near", .port_number = 9));
	EXPECT_STREQ("a probability is from 0 to 1",
		     REFUSAL(-EINVAL, .command = MODEL_FAULT,
			     .fault.dup = MODEL_CERTAIN + 1));
	EXPECT_STREQ("a probability is from 0 to 1",
		     REFUSAL(-EINVAL, .command = MODEL_QUIRKS,
			     .quirks.replay = MODEL_CERTAIN + 1));
	EXPECT_STREQ("dsp is a c6472, not an mport",
		     REFUSAL(-EINVAL, .command = MODEL_REMOVE, .index = DSP));
	EXPECT_STREQ("no violation 0 is on record",
		     REFUSAL(-ENOENT, .command = MODEL_SHOW_VIOLATION));
	memset(endless.name, 'x', sizeof(endless.name));
	EXPECT_STREQ("a node's name has at most 31 bytes",
		     refusal(-EINVAL, endless));
}

TEST(a_request_has_one_layout)
{
	EXPECT_EQ(496, sizeof(struct model_request));
	EXPECT_EQ(176, offsetof(struct model_request, fault));
	EXPECT_EQ(280, sizeof(struct model_node_state));
	EXPECT_EQ(208, sizeof(struct model_port_state));
}

TEST_HARNESS_MAIN
