// SPDX-License-Identifier: MIT
/*
 * The model's mailboxes are as unkind as the two real drivers.
 *
 * riovc-test: unit -
 */
#include "model_bench.h"

#define JUNK 0xa5

TEST(mailbox_counts_and_ring_limits)
{
	BENCH_START();
	EXPECT_EQ(0, model_open_outbound(node(TSI_A), 3, 512));
	EXPECT_EQ(-EBUSY, model_open_outbound(node(TSI_A), 3, 512));
	EXPECT_EQ(-EBUSY, model_open_outbound(node(TSI_A), 4, 32));
	EXPECT_EQ(-EINVAL, model_open_outbound(node(TSI_A), 0, 16));
	EXPECT_EQ(-EINVAL, model_open_outbound(node(TSI_A), 0, 1024));
	EXPECT_EQ(-EINVAL, model_open_inbound(node(TSI_A), 0, 48, 1));
	EXPECT_EQ(0, model_open_inbound(node(TSI_A), 0, 32, 1));
	EXPECT_EQ(-EBUSY, model_open_inbound(node(TSI_A), 0, 32, 1));

	EXPECT_EQ(-EBUSY, model_open_inbound(node(FSL_A), 1, 32, 2));
	EXPECT_EQ(-EBUSY, model_open_outbound(node(FSL_A), 1, 32));
	EXPECT_EQ(-EINVAL, model_open_outbound(node(FSL_A), 0, 1));
	EXPECT_EQ(-EINVAL, model_open_outbound(node(FSL_A), 0, 4096));
	EXPECT_EQ(0, model_open_outbound(node(FSL_A), 0, 2));
	EXPECT_EQ(0, model_open_inbound(node(FSL_A), 0, 2048, 2));
}

TEST(bad_lengths_and_too_many_buffers)
{
	BENCH_OPEN();
	EXPECT_EQ(-EINVAL, send_marked(TSI_A, ID(TSI_B), 1, 7));
	EXPECT_EQ(-EINVAL, send_marked(FSL_A, ID(TSI_B), 1, 4097));
	EXPECT_EQ(-EINVAL, model_post(node(TSI_A), 0, bench.buffers[0]));
	EXPECT_EQ(-EINVAL, model_post(node(FSL_A), 0, bench.buffers[0]));
	EXPECT_EQ(0, violation());
}

TEST(tsi721_pads_with_an_earlier_message)
{
	u8 *buffer = bench.buffers[TSI_B];
	int i;

	BENCH_OPEN();
	for (i = 0; i < ENTRIES; i++) {
		ASSERT_EQ(0, send_marked(TSI_A, ID(TSI_B), 0x11, 64));
		ASSERT_EQ(0x11, receive_mark(TSI_B));
	}
	memset(buffer, 0, MODEL_MESSAGE_MAX);
	ASSERT_EQ(0, send_marked(TSI_A, ID(TSI_B), 0x22, 9));
	ASSERT_EQ(0x22, receive_mark(TSI_B));
	EXPECT_EQ(0x22, buffer[8]);
	EXPECT_EQ(0x11, buffer[9]);
	EXPECT_EQ(0x11, buffer[15]);
	EXPECT_EQ(JUNK, buffer[16]);
	EXPECT_EQ(0, buffer[4095]);
}

TEST(freescale_rounds_to_a_power_of_two_and_gets_a_whole_slot)
{
	const u8 *buffer = bench.buffers[FSL_B];

	BENCH_OPEN();
	ASSERT_EQ(0, send_marked(FSL_A, ID(FSL_B), 0x33, 1025));
	ASSERT_EQ(0x33, receive_mark(FSL_B));
	EXPECT_EQ(2048, ASK(MODEL_SHOW_PORT, FSL_A).port.counters.bytes);
	EXPECT_EQ(0, buffer[1025]);
	EXPECT_EQ(0, buffer[2047]);
	EXPECT_EQ(JUNK, buffer[2048]);
	EXPECT_EQ(JUNK, buffer[4095]);

	ASSERT_EQ(0, send_marked(FSL_A, ID(FSL_B), 0x44, 4091));
	ASSERT_EQ(0x44, receive_mark(FSL_B));
	EXPECT_EQ(0, buffer[4095]);
	ASSERT_EQ(0, send_marked(FSL_A, ID(FSL_B), 0x55, 4092));
	ASSERT_EQ(0x55, receive_mark(FSL_B));
	EXPECT_EQ(JUNK, buffer[4095]);
}

TEST(a_send_copies)
{
	BENCH_OPEN(.timed = true);
	send_mark(TSI_A, FSL_B, 1);
	send_mark(TSI_A, FSL_B, 2);
	EXPECT_EQ(-1, receive_mark(FSL_B));
	bench_settle();
	EXPECT_EQ(1, receive_mark(FSL_B));
	EXPECT_EQ(2, receive_mark(FSL_B));
}

TEST(freescale_takes_any_mailbox_and_sends_to_any)
{
	static const u8 message[8] = { 7 };

	BENCH_OPEN();
	ASSERT_EQ(0, model_open_outbound(node(TSI_A), 2, ENTRIES));
	ASSERT_EQ(0, model_send(node(TSI_A), ID(FSL_B), 2, message, 8));
	EXPECT_EQ(7, receive_mark(FSL_B));

	ASSERT_EQ(0, model_open_inbound(node(TSI_B), 3, ENTRIES, ID(TSI_B)));
	ASSERT_EQ(0, model_post(node(TSI_B), 3, bench.buffers[DSP]));
	ASSERT_EQ(0, model_send(node(FSL_A), ID(TSI_B), 3, message, 8));
	EXPECT_EQ(-1, receive_mark(TSI_B));
	EXPECT_TRUE(model_get(node(TSI_B), 3) == bench.buffers[DSP]);
}

TEST(a_full_ring_takes_the_send_and_is_a_violation)
{
	int i;

	BENCH_OPEN(.timed = true);
	for (i = 0; i < ENTRIES; i++)
		send_mark(FSL_A, FSL_B, i);
	EXPECT_EQ(0, violation());
	EXPECT_EQ(0, send_marked(FSL_A, ID(FSL_B), 99, 8));
	EXPECT_EQ(MODEL_RING_OVERRUN, violation());
	EXPECT_STREQ("fsl_a: mailbox 0: a send overran the outbound ring",
		     ASK(MODEL_SHOW_VIOLATION, 0).violation.text);
}

TEST(a_closed_mailbox_may_not_be_used)
{
	BENCH_START();
	EXPECT_EQ(-EINVAL, send_marked(TSI_A, ID(TSI_B), 1, 8));
	EXPECT_EQ(MODEL_CLOSED_MAILBOX_CALL, violation());
	BENCH_START();
	EXPECT_EQ(-1, receive_mark(FSL_A));
	EXPECT_EQ(MODEL_CLOSED_MAILBOX_CALL, violation());
}

TEST(tsi721_get_without_a_buffer_is_a_violation)
{
	BENCH_START();
	open_mailbox(TSI_A);
	ASSERT_EQ(0, model_open_inbound(node(TSI_B), 0, ENTRIES, ID(TSI_B)));
	EXPECT_EQ(-1, receive_mark(TSI_B));
	EXPECT_EQ(0, violation());
	send_mark(TSI_A, TSI_B, 1);
	EXPECT_EQ(-1, receive_mark(TSI_B));
	EXPECT_EQ(MODEL_NO_BUFFER, violation());
}

TEST(freescale_get_without_a_buffer_drops_and_slips)
{
	BENCH_START();
	open_mailbox(TSI_A);
	ASSERT_EQ(0, model_open_inbound(node(FSL_B), 0, ENTRIES, ID(FSL_B)));
	send_mark(TSI_A, FSL_B, 1);
	EXPECT_EQ(-1, receive_mark(FSL_B));

	/* This buffer goes into slot 0, and the next message into slot 1. */
	ASSERT_EQ(0, model_post(node(FSL_B), 0, bench.buffers[FSL_B]));
	send_mark(TSI_A, FSL_B, 2);
	EXPECT_EQ(-1, receive_mark(FSL_B));
	EXPECT_EQ(2, COUNTER(FSL_B, rx_dropped));
	EXPECT_EQ(0, violation());
}

TEST(a_full_receiver_holds_up_other_destinations)
{
	int i;

	BENCH_OPEN();
	for (i = 0; i < ENTRIES; i++)
		send_mark(FSL_A, TSI_B, i);
	send_mark(FSL_A, FSL_B, 99);
	EXPECT_EQ(ENTRIES - 1, COUNTER(TSI_B, rx_messages));
	EXPECT_EQ(-1, receive_mark(FSL_B));

	for (i = 0; i < ENTRIES; i++)
		EXPECT_EQ(i, receive_mark(TSI_B));
	EXPECT_EQ(99, receive_mark(FSL_B));
	EXPECT_EQ(1, COUNTER(FSL_A, tx_retried));
}

TEST(senders_take_turns_at_a_full_receiver)
{
	int i;

	BENCH_OPEN();
	for (i = 0; i < ENTRIES + 2; i++)
		send_mark(TSI_A, TSI_B, 1);
	send_mark(FSL_A, TSI_B, 2);
	for (i = 0; i < ENTRIES; i++)
		EXPECT_EQ(1, receive_mark(TSI_B));
	EXPECT_EQ(2, receive_mark(TSI_B));
	EXPECT_EQ(2, receive_all(TSI_B));
}

TEST(tsi721_gives_up_on_a_full_receiver_and_reports_all_as_sent)
{
	int i;

	BENCH_OPEN();
	for (i = 0; i < ENTRIES; i++)
		send_mark(TSI_A, TSI_B, i);
	send_mark(TSI_A, FSL_B, 99);
	EXPECT_EQ(ENTRIES - 1, completed_slot(TSI_A));

	bench_settle();
	EXPECT_EQ(NSEC_PER_SEC, bench.now);
	EXPECT_EQ(1, completed_slot(TSI_A));
	EXPECT_EQ(-1, receive_mark(FSL_B));
	EXPECT_EQ(1, COUNTER(TSI_A, tx_flushed));
}

TEST(a_dead_peer_costs_a_tsi721_its_queue)
{
	BENCH_OPEN(.timed = true);
	ASK(MODEL_LINK_DOWN, TSI_B);
	send_mark(TSI_A, TSI_B, 1);
	send_mark(TSI_A, FSL_B, 2);
	bench_settle();
	EXPECT_EQ(2, completed_slot(TSI_A));
	EXPECT_EQ(-1, receive_mark(FSL_B));

	send_mark(TSI_A, FSL_B, 3);
	bench_settle();
	EXPECT_EQ(3, receive_mark(FSL_B));
}

TEST(a_dead_peer_halts_freescale_until_it_reopens)
{
	BENCH_OPEN();
	ASK(MODEL_LINK_DOWN, TSI_B);
	send_mark(FSL_A, TSI_B, 1);
	ASK(MODEL_LINK_UP, TSI_B);
	send_mark(FSL_A, FSL_B, 2);
	bench_settle();
	EXPECT_EQ(-1, completed_slot(FSL_A));
	EXPECT_EQ(-1, receive_mark(FSL_B));
	EXPECT_EQ(MODEL_NODE_HALTED, ASK(MODEL_SHOW_NODE, FSL_A).node.flags);

	model_close_outbound(node(FSL_A), 0);
	ASSERT_EQ(0, model_open_outbound(node(FSL_A), 0, ENTRIES));
	send_mark(FSL_A, FSL_B, 3);
	EXPECT_EQ(3, receive_mark(FSL_B));
	EXPECT_EQ(1, completed_slot(FSL_A));
}

TEST(a_message_can_arrive_and_still_fail)
{
	BENCH_OPEN();
	QUIRKS(FSL_A, .false_failure = MODEL_CERTAIN);
	send_mark(FSL_A, TSI_B, 1);
	EXPECT_EQ(1, receive_mark(TSI_B));
	EXPECT_EQ(1, COUNTER(FSL_A, tx_failed));

	/* So does one whose response has no route. */
	write_remote(ID(TSI_B), 1, 0x70, ID(FSL_A));
	write_remote(ID(TSI_B), 1, 0x74, 0xff);
	write_local(FSL_B, 0x60, ID(FSL_A) << 16);
	send_mark(FSL_B, TSI_B, 2);
	EXPECT_EQ(2, receive_mark(TSI_B));
	EXPECT_EQ(1, COUNTER(FSL_B, tx_failed));
}

TEST(tsi721_replays_an_old_slot_after_a_failure)
{
	int i;

	BENCH_OPEN(.seed = 1);
	QUIRKS(TSI_A, .replay = MODEL_CERTAIN);
	for (i = 0; i < ENTRIES; i++) {
		send_mark(TSI_A, FSL_B, 5);
		ASSERT_EQ(1, receive_all(FSL_B));
	}
	for (i = 0; i < 4; i++)
		send_mark(TSI_A, DSP, 6);
	EXPECT_EQ(4, COUNTER(TSI_A, tx_failed));
	EXPECT_EQ(5, receive_mark(FSL_B));
}

TEST(tsi721_latches_its_id_once)
{
	BENCH_START();
	open_mailbox(FSL_A);
	open_mailbox(TSI_A);
	ASSERT_EQ(0, model_open_inbound(node(TSI_B), 1, ENTRIES, -1));
	open_mailbox(TSI_B);
	EXPECT_EQ(0xffff, read_local(TSI_B, 0x60020));
	send_mark(TSI_A, TSI_B, 1);
	EXPECT_EQ(-1, receive_mark(TSI_B));

	write_local(TSI_B, 0x60020, ID(TSI_B));
	send_mark(TSI_A, TSI_B, 2);
	EXPECT_EQ(2, receive_mark(TSI_B));
}

TEST(traffic_into_a_closed_tsi721_mailbox_is_a_violation)
{
	BENCH_OPEN();
	model_close_inbound(node(FSL_B), 0);
	send_mark(TSI_A, FSL_B, 1);
	EXPECT_EQ(1, COUNTER(TSI_A, tx_failed));
	EXPECT_EQ(0, violation());

	model_close_inbound(node(TSI_B), 0);
	send_mark(TSI_A, TSI_B, 1);
	EXPECT_EQ(MODEL_CLOSED_MAILBOX_TRAFFIC, violation());
}

TEST(closing_releases_a_sender_that_waits)
{
	int i;

	BENCH_OPEN();
	for (i = 0; i < ENTRIES; i++)
		send_mark(TSI_A, FSL_B, i);
	model_close_inbound(node(FSL_B), 0);
	EXPECT_EQ(1, COUNTER(TSI_A, tx_failed));

	for (i = 0; i < ENTRIES; i++)
		send_mark(FSL_A, TSI_B, i);
	model_close_outbound(node(FSL_A), 0);
	EXPECT_EQ(ENTRIES - 1, receive_all(TSI_B));
	bench_settle();
	EXPECT_EQ(0, COUNTER(FSL_A, tx_failed));
}

static bool lose_odd_marks(void *host, const struct model_message *message)
{
	return !(*(const u8 *)message->data & 1);
}

TEST(a_tap_loses_and_an_injection_delivers)
{
	static const u8 bytes[8] = { 9 };
	struct model_message message = { bytes, 8, TSI_A, FSL_B, 0 };

	bench_ops.tap = lose_odd_marks;
	BENCH_OPEN();
	send_mark(TSI_A, FSL_B, 1);
	send_mark(TSI_A, FSL_B, 2);
	EXPECT_EQ(0, model_inject(bench.model, &message));
	EXPECT_EQ(2, receive_mark(FSL_B));
	EXPECT_EQ(9, receive_mark(FSL_B));

	while (!model_inject(bench.model, &message))
		;
	EXPECT_EQ(-ENOSPC, model_inject(bench.model, &message));
	message.to = DSP;
	EXPECT_EQ(-ENXIO, model_inject(bench.model, &message));
	message.length = 4097;
	EXPECT_EQ(-EINVAL, model_inject(bench.model, &message));
}

TEST_HARNESS_MAIN
