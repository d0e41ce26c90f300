// SPDX-License-Identifier: MIT
/*
 * A million messages of mixed sizes, through drops, duplicates and outages.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_pair.h"

#define MESSAGES 1000000
#define OUTAGES 40

static bool near(u64 count, u64 total, u32 percent)
{
	return count * 1000 > total * percent * 9 &&
	       count * 1000 < total * percent * 11;
}

VIRTUAL_TEST(pair, a_million_messages_arrive_once_in_order_and_intact)
{
	struct pipe pipe = {
		.writer = { .quota = MESSAGES, .longest = MIXED },
		.reader = { .quota = MESSAGES / 20,
			    .longest = MIXED,
			    .zero_copy = true },
	};
	struct virtual_rig *rig = self->rig;
	const struct sender *sender;
	struct model_port_counters sent;
	u64 random = virtual_seed(), exposed;
	u32 first_sequence, first_order;

	virtual_fault(rig, node(A), 2 * PERCENT, PERCENT);
	pipe_open(&pipe, rig, self->a, self->b, "million");
	ASSERT_TRUE(receive_more(&pipe.reader, 1));
	sender = &pipe.writer.channel->sender;
	first_sequence = sender->acked;
	first_order = sender->order;

	/* From 100 microseconds to 3 seconds, at either end. */
	for (u32 i = 0; i < OUTAGES; i++) {
		ASSERT_TRUE(
			receive_more(&pipe.reader, MESSAGES / (OUTAGES + 1)));
		outage(rig, i % 2 ? A : B,
		       100 * NSEC_PER_USEC << talker_random(&random) % 16);
	}
	ASSERT_TRUE(pipe_finish(&pipe));
	virtual_run(rig, MS(2000));

	EXPECT_EQ(MESSAGES, pipe.reader.received);
	EXPECT_EQ(MESSAGES / 20, pipe.writer.received);
	EXPECT_EQ(MESSAGES,
		  talker_count(&pipe.writer, RIOVC_STAT_MESSAGES_ACKED));
	EXPECT_EQ(pipe.reader.received_bytes,
		  talker_count(&pipe.writer, RIOVC_STAT_BYTES_ACKED));
	EXPECT_EQ(0, pipe.writer.resets + pipe.reader.resets);
	EXPECT_EQ(0, talker_count(&pipe.reader, RIOVC_STAT_DROPS_INVALID));
	EXPECT_EQ(0, pool_sending(&pipe.writer));

	/* The faults struck, and the protocol met them. */
	sent = port_counters(rig, A);
	exposed = sent.messages + sent.doorbells + sent.packets;
	EXPECT_TRUE(near(sent.dropped, exposed, 2));
	EXPECT_TRUE(near(sent.duplicated, exposed, 1));
	if (variant->direct) {
		EXPECT_GT(talker_count(&pipe.writer, RIOVC_STAT_FRAMES_STORED),
			  MESSAGES * 8 / 10);
		EXPECT_GT(talker_count(&pipe.writer, RIOVC_STAT_FRAMES_PLACED),
			  MESSAGES / 10);
		EXPECT_GT(talker_count(&pipe.reader, RIOVC_STAT_DROPS_CHECKSUM),
			  MESSAGES / 50);
	}
	EXPECT_GE(node_counters(rig, A).tx_failed, OUTAGES / 2);
	EXPECT_GT(talker_count(&pipe.writer, RIOVC_STAT_RETRANSMITS),
		  MESSAGES / 50);
	EXPECT_GT(talker_count(&pipe.reader, RIOVC_STAT_DROPS_DUPLICATE),
		  MESSAGES / 200);

	/* The 32-bit counters wrapped, and so did the wire's 16 bits, often. */
	EXPECT_LT(sender->acked, first_sequence);
	EXPECT_LT(sender->order, first_order);
	EXPECT_GE((sender->acked - first_sequence) >> 16, 15);

	TH_LOG("%" PRIu64 " bytes; %" PRIu64 " messages dropped, %" PRIu64
	       " frames sent again",
	       pipe.reader.received_bytes, sent.dropped,
	       talker_count(&pipe.writer, RIOVC_STAT_RETRANSMITS));
}

VIRTUAL_TEST(pair, messages_of_16_mib_arrive_through_the_same_faults)
{
	struct pipe pipe = {
		.writer = { .quota = 3,
			    .shortest = 16 * MIB,
			    .longest = 16 * MIB },
		.reader.zero_copy = true,
	};

	virtual_fault(self->rig, node(A), 2 * PERCENT, PERCENT);
	pipe_open(&pipe, self->rig, self->a, self->b, "long");
	ASSERT_TRUE(receive_more(&pipe.reader, 1));
	virtual_run(self->rig, MS(1));
	ASSERT_EQ(1, pipe.reader.received);
	outage(self->rig, B, MS(100));
	ASSERT_TRUE(pipe_finish(&pipe));
	EXPECT_EQ(32UL * MIB + sizeof(struct script),
		  pipe.reader.received_bytes);
}

TEST_HARNESS_MAIN
