// SPDX-License-Identifier: MIT
/*
 * The model's callbacks and doorbells are as unkind as the two real drivers'.
 *
 * riovc-test: unit -
 */
#include "model_bench.h"
#include "sim/model/internal.h"

static int doorbells(u32 index, struct model_event *last)
{
	const bool tsi721 = index == TSI_A || index == TSI_B;

	return collect(index, tsi721 ? MODEL_LINE_WORK : MODEL_LINE_IRQ,
		       MODEL_EVENT_DOORBELL, last);
}

static int receive_callbacks(u32 index, struct model_event *last)
{
	return collect(index, MODEL_LINE_IRQ, MODEL_EVENT_RECEIVED, last);
}

TEST(callback_arguments)
{
	struct model_event event = {};

	BENCH_OPEN();
	send_mark(FSL_A, TSI_B, 1);
	send_mark(TSI_A, FSL_B, 1);
	ASSERT_EQ(1, collect(FSL_A, MODEL_LINE_IRQ, MODEL_EVENT_SENT, &event));
	EXPECT_EQ(-1, event.mailbox_argument);
	EXPECT_EQ(1, event.slot);
	ASSERT_EQ(1, collect(TSI_A, MODEL_LINE_IRQ, MODEL_EVENT_SENT, &event));
	EXPECT_EQ(0, event.mailbox_argument);
	ASSERT_EQ(1, receive_callbacks(TSI_B, &event));
	EXPECT_EQ(0, event.mailbox_argument);
	EXPECT_EQ(-1, event.slot);
	ASSERT_EQ(1, receive_callbacks(FSL_B, &event));
	EXPECT_EQ(-1, event.mailbox_argument);
	EXPECT_EQ(-1, event.slot);
}

TEST(interrupts_merge)
{
	int i;

	BENCH_OPEN();
	for (i = 0; i < 5; i++)
		send_mark(FSL_A, TSI_B, i);
	EXPECT_EQ(1, bench.raised[TSI_B][MODEL_LINE_IRQ]);
	EXPECT_EQ(1, receive_callbacks(TSI_B, NULL));
	EXPECT_EQ(1, collect(FSL_A, MODEL_LINE_IRQ, MODEL_EVENT_SENT, NULL));
	send_mark(FSL_A, TSI_B, i);
	EXPECT_EQ(2, bench.raised[TSI_B][MODEL_LINE_IRQ]);
}

TEST(tsi721_reports_nothing_until_its_queue_drains)
{
	int i;

	BENCH_OPEN(.timed = true, .harsh = true);
	for (i = 0; i < 20; i++)
		send_mark(TSI_A, TSI_B, i);
	while (COUNTER(TSI_B, rx_messages) < 20) {
		EXPECT_EQ(-1, completed_slot(TSI_A));
		ASSERT_TRUE(bench_step());
	}
	EXPECT_EQ(20, completed_slot(TSI_A));
}

TEST(a_withheld_completion_comes_with_the_next)
{
	BENCH_OPEN();
	QUIRKS(FSL_A, .withhold_completion = MODEL_CERTAIN);
	send_mark(FSL_A, TSI_B, 1);
	bench_settle();
	EXPECT_EQ(1, receive_mark(TSI_B));
	EXPECT_EQ(-1, completed_slot(FSL_A));

	QUIRKS(FSL_A, 0);
	send_mark(FSL_A, TSI_B, 2);
	EXPECT_EQ(2, completed_slot(FSL_A));
}

TEST(a_stale_slot_follows_a_newer_one)
{
	struct model_event event;

	BENCH_OPEN();
	send_mark(TSI_A, TSI_B, 1);
	ASSERT_EQ(1, completed_slot(TSI_A));
	QUIRKS(TSI_A, .stale_completion = MODEL_CERTAIN);
	send_mark(TSI_A, TSI_B, 2);
	ASSERT_TRUE(model_next_event(node(TSI_A), MODEL_LINE_IRQ, &event));
	EXPECT_EQ(2, event.slot);
	EXPECT_EQ(1, completed_slot(TSI_A));
}

TEST(a_receive_interrupt_gets_lost)
{
	BENCH_OPEN();
	QUIRKS(TSI_B, .lose_receive_interrupt = MODEL_CERTAIN);
	send_mark(TSI_A, TSI_B, 1);
	EXPECT_EQ(0, receive_callbacks(TSI_B, NULL));
	EXPECT_EQ(1, receive_mark(TSI_B));
}

TEST(a_harsh_open_calls_back_before_it_returns)
{
	BENCH_START(.harsh = true);
	ASSERT_EQ(0, model_open_inbound(node(FSL_A), 0, ENTRIES, ID(FSL_A)));
	EXPECT_EQ(1, bench.raised[FSL_A][MODEL_LINE_IRQ]);
	EXPECT_EQ(1, receive_callbacks(FSL_A, NULL));
}

TEST(a_tsi721_mailbox_that_opens_too_early_stays_deaf)
{
	const struct bench_image image = bench_image(1, 1250);
	u32 i;

	bench_load(&image, (struct model_config){ .harsh = true });
	for (i = 0; i < DSP; i++)
		open_mailbox(i);
	send_mark(TSI_A, FSL_B, 1);
	EXPECT_EQ(0, receive_callbacks(FSL_B, NULL));

	for (i = 0; i < DSP; i++)
		model_start(node(i), bench.raised[i]);
	EXPECT_EQ(1, bench.raised[FSL_B][MODEL_LINE_IRQ]);
	send_mark(FSL_A, TSI_B, 2);
	EXPECT_EQ(0, receive_callbacks(TSI_B, NULL));
	EXPECT_EQ(2, receive_mark(TSI_B));
}

TEST(removal_stops_interrupts_first)
{
	struct model_request up = { .command = MODEL_LINK_UP, .index = TSI_B };

	BENCH_OPEN();
	send_mark(TSI_A, TSI_B, 1);
	model_ring(node(TSI_A), ID(TSI_B), 1);
	ASK(MODEL_REMOVE, TSI_B);
	send_mark(TSI_B, TSI_A, 2);
	EXPECT_EQ(0, doorbells(TSI_B, NULL));
	EXPECT_EQ(-1, completed_slot(TSI_B));
	EXPECT_EQ(-1, receive_mark(TSI_A));

	model_close_inbound(node(TSI_B), 0);
	send_mark(TSI_A, TSI_B, 3);
	EXPECT_EQ(0, violation());
	EXPECT_EQ(-ENODEV, model_control(bench.model, &up));
}

/* One thread cannot race with itself, so these mark a caller as inside. */
TEST(sends_may_race_only_on_a_tsi721)
{
	BENCH_OPEN();
	model_enter(&node(TSI_A)->mport->outbound[0].gate);
	send_mark(TSI_A, TSI_B, 1);
	EXPECT_EQ(0, violation());
	model_enter(&node(FSL_A)->mport->outbound[0].gate);
	send_mark(FSL_A, TSI_B, 1);
	EXPECT_EQ(MODEL_UNLOCKED_CALLS, violation());
}

TEST(gets_and_posts_may_not_race)
{
	BENCH_OPEN();
	model_enter(&node(TSI_A)->mport->inbound[0].gate);
	receive_mark(TSI_A);
	EXPECT_EQ(MODEL_UNLOCKED_CALLS, violation());

	BENCH_OPEN();
	model_enter(&node(FSL_A)->mport->inbound[0].gate);
	model_post(node(FSL_A), 0, bench.buffers[0]);
	EXPECT_EQ(MODEL_UNLOCKED_CALLS, violation());
}

TEST(doorbells_come_by_the_personalitys_line)
{
	struct model_event event = {};

	BENCH_START();
	model_ring(node(FSL_A), ID(TSI_B), 0x1234);
	EXPECT_EQ(0, bench.raised[TSI_B][MODEL_LINE_IRQ]);
	EXPECT_EQ(1, bench.raised[TSI_B][MODEL_LINE_WORK]);
	ASSERT_EQ(1, doorbells(TSI_B, &event));
	EXPECT_EQ(ID(FSL_A), event.source);
	EXPECT_EQ(ID(TSI_B), event.target);
	EXPECT_EQ(0x1234, event.info);

	model_ring(node(TSI_A), ID(FSL_B), 1);
	EXPECT_EQ(0, bench.raised[FSL_B][MODEL_LINE_WORK]);
	EXPECT_EQ(1, doorbells(FSL_B, NULL));

	model_ring(node(TSI_A), ID(DSP), 1);
	EXPECT_EQ(1, COUNTER(DSP, rx_doorbells));
}

TEST(the_doorbell_queue_overflows_in_silence)
{
	struct model_event event = {};
	int i;

	BENCH_START();
	for (i = 0; i < 600; i++)
		model_ring(node(TSI_A), ID(FSL_B), i);
	EXPECT_EQ(512, doorbells(FSL_B, &event));
	EXPECT_EQ(511, event.info);
	EXPECT_EQ(88, COUNTER(FSL_B, lost_doorbells));

	/* A Tsi721 has two pointers, which are equal when it is empty. */
	for (i = 0; i < 600; i++)
		model_ring(node(TSI_A), ID(TSI_B), i);
	EXPECT_EQ(511, doorbells(TSI_B, &event));
}

TEST(a_doorbell_is_lost_while_another_is_pending)
{
	BENCH_START(.timed = true);
	QUIRKS(TSI_A, .lose_doorbell = MODEL_CERTAIN);
	model_ring(node(TSI_A), ID(FSL_B), 1);
	model_ring(node(TSI_A), ID(TSI_B), 2);
	EXPECT_EQ(0, doorbells(FSL_B, NULL));
	bench_settle();
	EXPECT_EQ(1, doorbells(FSL_B, NULL));
	EXPECT_EQ(0, doorbells(TSI_B, NULL));

	/* The first has arrived, but its response is not back. */
	model_ring(node(TSI_A), ID(TSI_B), 3);
	bench.now += 1000;
	model_ring(node(TSI_A), ID(TSI_B), 4);
	bench_settle();
	EXPECT_EQ(1, doorbells(TSI_B, NULL));
	EXPECT_EQ(2, COUNTER(TSI_A, lost_doorbells));
}

TEST(a_gap_saves_doorbells_that_nobody_has_taken)
{
	int timed, i;

	for (timed = 0; timed < 2; timed++) {
		BENCH_START(.timed = timed);
		QUIRKS(TSI_A, .lose_doorbell = MODEL_CERTAIN);
		for (i = 0; i < 100; i++) {
			model_ring(node(TSI_A), ID(TSI_B), i);
			model_ring(node(TSI_A), ID(TSI_B), i);
			bench.now += 5000;
		}
		bench_settle();
		EXPECT_EQ(100, doorbells(TSI_B, NULL));
		EXPECT_EQ(100, COUNTER(TSI_A, lost_doorbells));
	}
}

TEST(a_doorbell_overtakes_queued_messages)
{
	int i;

	BENCH_OPEN(.timed = true);
	for (i = 0; i < 10; i++)
		ASSERT_EQ(0, send_marked(TSI_A, ID(TSI_B), i, 4096));
	model_ring(node(TSI_A), ID(TSI_B), 1);
	while (!doorbells(TSI_B, NULL))
		ASSERT_TRUE(bench_step());
	EXPECT_LT(receive_all(TSI_B), 3);
}

TEST(pending_causes_come_in_either_order)
{
	int i, doorbell_first = 0;
	struct model_event event;

	BENCH_OPEN();
	for (i = 0; i < 100; i++) {
		send_mark(TSI_A, FSL_B, 1);
		model_ring(node(TSI_A), ID(FSL_B), 1);
		ASSERT_TRUE(
			model_next_event(node(FSL_B), MODEL_LINE_IRQ, &event));
		doorbell_first += event.kind == MODEL_EVENT_DOORBELL;
		doorbells(FSL_B, NULL);
		receive_all(FSL_B);
	}
	EXPECT_GT(doorbell_first, 0);
	EXPECT_LT(doorbell_first, 100);
}

TEST_HARNESS_MAIN
