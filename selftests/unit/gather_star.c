// SPDX-License-Identifier: MIT
/*
 * riovc-test: unit
 * Cards stream to a host over the modelled fabric: credit, fairness, faults.
 */
#include "selftests/support/check.h"
#include "selftests/support/virtual_star.h"

#define MS NSEC_PER_MSEC
#define TOTAL RIOVC_GATHER_TOTAL

FIXTURE(star)
{
	struct star *star;
};

FIXTURE_SETUP(star)
{
	TH_LOG("seed %u", virtual_seed());
}

FIXTURE_TEARDOWN(star)
{
	star_destroy(self->star);
	EXPECT_FALSE(leaked());
}

#define CREATE(...) \
	(self->star = star_create((struct star_plan){ __VA_ARGS__ }))

TEST_F(star, eight_sources_lose_nothing_to_stalls_and_lost_updates)
{
	struct star *star = CREATE(.cards = 8, .fpgas = 0x55,
				   .lose_percent = 10);
	struct riovc_gather_stats total;
	u32 random = virtual_seed();

	star->step = 20 * NSEC_PER_USEC;
	for (u32 i = 0; i < 8; i++) {
		/* Most of them pass the sequence number's wrap. */
		star_start(star, i, -50 * i, 600);
		star_run(star, next_random(&random) % (300 * NSEC_PER_USEC));
		star->appetite = 0;
		star_run(star, next_random(&random) % (15 * MS));
		star->appetite = 1 + next_random(&random) % 8;
	}
	star->appetite = U32_MAX;
	star_finish(star);

	total = star_stats(star, TOTAL);
	EXPECT_EQ(8 * 600, total.frames);
	EXPECT_EQ(0, total.lost + total.crc_errors + total.overruns +
			     total.repeats + total.restarts + total.skipped);
	EXPECT_TRUE(total.locked);
	for (u32 i = 0; i < 8; i++)
		EXPECT_EQ(600, star->cards[i].received);
	EXPECT_LT(0, star->cards[1].updates_lost);
	/* An FPGA counts only those that it took. */
	EXPECT_GT(star_stats(star, 0).updates * 97 / 100,
		  star_sender_stats(star, 0).updates);
}

TEST_F(star, a_source_that_hears_nothing_asks_after_ten_periods)
{
	struct star *star = CREATE(.cards = 2, .fpgas = 1, .lose_percent = 100,
				   .gentle = true);

	star_start(star, 0, 0, 10);
	star_start(star, 1, 0, 10);
	star_run(star, 9 * STAR_PERIOD);
	EXPECT_EQ(2, star_stats(star, TOTAL).requests);
	star_run(star, 2 * STAR_PERIOD);
	EXPECT_EQ(4, star_stats(star, TOTAL).requests);
	EXPECT_EQ(0, star_stats(star, TOTAL).frames);
}

TEST_F(star, a_card_is_sent_nothing_until_it_has_written)
{
	struct star *star = CREATE(.cards = 1);

	star_run(star, 20 * STAR_PERIOD);
	EXPECT_EQ(0, star_stats(star, 0).updates);
	star_start(star, 0, 0, 0);
	star_run(star, 20 * STAR_PERIOD);
	EXPECT_LE(19, star_stats(star, 0).updates);
	EXPECT_GE(21, star_stats(star, 0).updates);
}

TEST_F(star, busy_sources_get_equal_bytes_whatever_their_frames)
{
	struct star *star = CREATE(.cards = 4, .gentle = true);
	static const u32 lengths[] = { 64, 1000, 4096, 4096 };
	u64 before[4];

	star->appetite = 1;
	star->step = 3 * NSEC_PER_USEC;
	for (u32 i = 0; i < 4; i++) {
		star_start(star, i, 0, STAR_ENDLESS)->length = lengths[i];
		star_run(star, MS);
	}
	for (u32 i = 0; i < 4; i++)
		before[i] = star->cards[i].bytes;
	star_run(star, 10 * MS);
	for (u32 i = 0; i < 4; i++)
		before[i] = star->cards[i].bytes - before[i];
	ASSERT_LT(100000, before[0]);
	for (u32 i = 1; i < 4; i++)
		EXPECT_GE(2 * 4096, llabs((s64)(before[i] - before[0])));
}

TEST_F(star, lost_packets_are_counted_and_no_damage_is_delivered)
{
	struct star *star = CREATE(.cards = 1, .ring_size = 0x8000);
	struct star_card *card = star_start(star, 0, 0, 1);
	struct riovc_gather_stats stats;

	/* These lie in the same places in each lap. */
	card->length = 4096 - 28;
	star_finish(star);
	virtual_fault(star->rig, "c0", MODEL_PERCENT, MODEL_PERCENT);
	card->quota = 999;
	star_finish(star);
	virtual_fault(star->rig, "c0", 0, 0);
	card->quota = 1000;
	star_finish(star);

	stats = star_stats(star, 0);
	EXPECT_LT(50, stats.lost);
	EXPECT_LT(50, stats.crc_errors);
	EXPECT_LT(700, stats.frames);
	EXPECT_EQ(1000, stats.frames + stats.lost);
	EXPECT_EQ(0, stats.repeats + stats.restarts + stats.overruns);
}

TEST_F(star, a_link_that_goes_down_and_up_costs_half_a_ring_at_most)
{
	struct star *star = CREATE(.cards = 1);

	star_start(star, 0, 0, 2000)->length = 4096;
	star_run(star, MS);
	virtual_link(star->rig, "c0", false);
	star_run(star, 30 * MS);
	virtual_link(star->rig, "c0", true);
	star_finish(star);
	EXPECT_EQ(2000, star->cards[0].received + star_stats(star, 0).lost);
	EXPECT_GE(8, star_stats(star, 0).lost);
}

TEST_F(star, cards_without_credit_overrun_and_are_counted)
{
	struct star *star = CREATE(.cards = 2, .fpgas = 1, .no_credit = 3);

	for (u32 i = 0; i < 2; i++)
		star_start(star, i, 0, 400)->interval = 20 * NSEC_PER_USEC;
	star_run(star, 2 * MS);
	EXPECT_LT(50, star_stats(star, TOTAL).frames);
	EXPECT_EQ(0, star_stats(star, TOTAL).overruns);
	star->appetite = 0;
	star_run(star, 5 * MS);
	star->appetite = U32_MAX;
	star_finish(star);

	for (int i = 0; i < 2; i++) {
		const struct riovc_gather_stats stats = star_stats(star, i);

		EXPECT_LT(0, stats.overruns);
		EXPECT_LT(20, stats.lost);
		EXPECT_EQ(400, stats.frames + stats.lost);
		EXPECT_EQ(0, stats.updates + stats.repeats + stats.restarts);
	}
}

TEST_F(star, a_held_frame_that_is_written_over_says_so)
{
	struct star *star = CREATE(.cards = 1, .no_credit = 1);
	struct star_card *card = star_start(star, 0, 0, 2);
	struct riovc_gather_frame frames[2];

	star->appetite = 0;
	star_finish(star);
	ASSERT_EQ(2, riovc_gather_recv(star->gather, 1, frames, 2, 0));
	EXPECT_EQ(0, riovc_gather_release(star->gather, &frames[1], 1));
	card->quota = 100;
	star_finish(star);
	EXPECT_EQ(-EOVERFLOW, riovc_gather_release(star->gather, frames, 1));
	EXPECT_TRUE(error_says("card 0 has written over its frame 0"));
	EXPECT_EQ(-EINVAL, riovc_gather_release(star->gather, frames, 1));
}

TEST_F(star, a_held_frame_stays_whole_and_holds_its_card_back)
{
	struct star *star = CREATE(.cards = 2);
	struct riovc_gather_frame frame;

	star->appetite = 0;
	star_start(star, 0, 0, 300);
	star_start(star, 1, 0, 300);
	star_run(star, MS);
	ASSERT_EQ(1, riovc_gather_recv(star->gather, 2, &frame, 1, 0));
	ASSERT_EQ(1, frame.source);
	star->appetite = U32_MAX;
	star_run(star, 20 * MS);
	EXPECT_EQ(300, star->cards[0].received);
	EXPECT_GE(0x10000, star->cards[1].bytes);

	star->cards[1].received = 0;
	star_check(star, &frame);
	EXPECT_EQ(0, riovc_gather_release(star->gather, &frame, 1));
	star_finish(star);
	EXPECT_EQ(600, star_stats(star, TOTAL).frames);
}

TEST_F(star, frames_for_another_card_are_dropped_and_not_lost)
{
	struct star *star = CREATE(.cards = 1);
	struct star_card *card = star_start(star, 0, 0, 0);
	static const u8 destinations[] = { 15, 3, RIOVC_GATHER_TO_ALL };

	for (u32 i = 0; i < ARRAY_SIZE(destinations); i++) {
		card->destination = destinations[i];
		card->quota += 100;
		star_finish(star);
	}
	EXPECT_EQ(200, card->received);
	EXPECT_EQ(card->bytes, star_stats(star, 0).bytes);
	EXPECT_EQ(100, star_stats(star, 0).foreign);
	EXPECT_EQ(0, star_stats(star, 0).lost);
}

TEST_F(star, a_card_that_restarts_soon_is_not_taken_for_a_repeat)
{
	struct star *star = CREATE(.cards = 3, .fpgas = 1, .no_credit = 4);

	/* The last step, from near the wrap to 0, looks like one forward. */
	for (u32 quota = 13; quota > 9; quota--) {
		for (u32 i = 0; i < 3; i++)
			star_start(star, i, quota == 11 ? -5000 : 0, quota);
		star_finish(star);
		for (u32 i = 0; i < 3; i++)
			EXPECT_EQ(quota, star->cards[i].received);
	}
	EXPECT_EQ(9, star_stats(star, TOTAL).restarts);
	EXPECT_EQ(0, star_stats(star, TOTAL).lost);
}

TEST_F(star, a_restart_loses_nothing_when_its_first_request_is_lost)
{
	struct star *star = CREATE(.cards = 2, .fpgas = 1, .gentle = true);

	for (u32 run = 0; run < 2; run++) {
		virtual_fault(star->rig, "h0", MODEL_CERTAIN, 0);
		for (u32 i = 0; i < 2; i++)
			star_start(star, i, 0, 10);
		star_run(star, STAR_PERIOD);
		virtual_fault(star->rig, "h0", 0, 0);
		star_finish(star);
		for (u32 i = 0; i < 2; i++)
			EXPECT_EQ(10, star->cards[i].received);
	}
	EXPECT_EQ(0, star_stats(star, TOTAL).repeats);
}

TEST_F(star, cards_without_credit_restart_between_two_looks_of_the_host)
{
	struct star *star = CREATE(.cards = 2, .fpgas = 1, .no_credit = 3);

	star->step = STAR_PERIOD;
	for (u32 run = 0; run < 2; run++) {
		for (u32 i = 0; i < 2; i++)
			star_start(star, i, 0, 1)->interval = 1;
		star_finish(star);
		for (u32 i = 0; i < 2; i++)
			EXPECT_EQ(1, star->cards[i].received);
	}
}

TEST_F(star, a_new_host_joins_streams_that_are_running)
{
	struct star *star = CREATE(.cards = 3, .fpgas = 1, .no_credit = 4);

	for (u32 i = 0; i < 3; i++)
		star_start(star, i, 0, 1000)->interval = 20 * NSEC_PER_USEC;
	star_run(star, 3 * MS);
	star_restart_host(star);
	star_finish(star);
	for (int i = 0; i < 3; i++) {
		EXPECT_EQ(999, star->cards[i].last);
		EXPECT_LT(500, star_stats(star, i).frames);
		EXPECT_EQ(0, star_stats(star, i).lost);
	}
}

TEST_F(star, a_bond_stripes_in_order_and_leaves_its_spare_idle)
{
	struct star *star = CREATE(.bonded = 4, .spares = 1,
				   .ring_size = 0x40000);
	struct star_card *card = star_start(star, 0, -100, STAR_ENDLESS);

	star->step = 4 * NSEC_PER_USEC;
	star_run(star, 3 * MS);
	EXPECT_EQ(0x7, star_sender_stats(star, 0).rings);
	/* Two links carry under 12 MB in that time. */
	EXPECT_LT(13000000, card->bytes);
	card->quota = card->sent;
	star_finish(star);
	EXPECT_EQ(card->sent, card->received);

	/* Fewer frames than a repeat may step back. */
	for (u32 i = 0; i < 2; i++) {
		star_start(star, 0, 0, 500);
		star_finish(star);
		EXPECT_EQ(500, card->received);
	}
	EXPECT_EQ(2, star_stats(star, 0).restarts);
	EXPECT_EQ(0, star_stats(star, 0).lost);
}

/* Runs have one frame and six by turns, and each its own length of payload. */
static void expect_next(struct star *star, u32 *count)
{
	struct riovc_gather_frame frame;

	if (riovc_gather_recv(star->gather, 1, &frame, 1, RIOVC_NOWAIT) == 1) {
		const u32 at = *count % 7;

		REQUIRE(frame.length == 64 + (*count)++ / 7 * 2 + (at > 0));
		REQUIRE(frame.sequence == (at ? at - 1 : 0));
		REQUIRE(!riovc_gather_release(star->gather, &frame, 1));
	}
	star_run(star, STAR_PERIOD);
}

TEST_F(star, a_bond_keeps_its_order_over_restarts_while_the_reader_lags)
{
	struct star *star = CREATE(.bonded = 2);
	u32 count = 0;

	star->appetite = 0;
	for (u32 run = 0; run < 6; run++) {
		struct star_card *card = star_start(star, 0, 0,
						    run % 2 ? 6 : 1);

		card->length = 64 + run;
		card->interval = 1;
		star_run(star, 3 * STAR_PERIOD);
		for (u32 i = 0; card->sent < card->quota && i < 100; i++)
			expect_next(star, &count);
		star_finish(star);
	}
	for (u32 i = 0; i < 30; i++)
		expect_next(star, &count);
	EXPECT_EQ(21, count);
}

TEST_F(star, sources_know_what_they_sent_to_no_host)
{
	struct star *star = CREATE(.cards = 2, .fpgas = 1, .no_credit = 3);

	star->step = STAR_PERIOD;
	virtual_fault(star->rig, "h0", MODEL_CERTAIN, 0);
	for (u32 i = 0; i < 2; i++)
		star_start(star, i, 0, 5);
	star_run(star, 200 * MS);
	virtual_fault(star->rig, "h0", 0, 0);
	star_finish(star);
	for (u32 i = 0; i < 2; i++)
		EXPECT_EQ(5, star_sender_stats(star, i).in_doubt);
}

FIXTURE(bond)
{
	struct star *star;
	struct star_card *card;
};

FIXTURE_VARIANT(bond)
{
	const char *node; /* whose link fails */
	bool no_credit;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(bond, at_the_source) { "c1", false };
FIXTURE_VARIANT_ADD(bond, at_the_host) { "h1", false };
FIXTURE_VARIANT_ADD(bond, without_credit) { "h1", true };
/* clang-format on */

FIXTURE_SETUP(bond)
{
	TH_LOG("seed %u", virtual_seed());
	CREATE(.bonded = 3, .spares = 1, .no_credit = variant->no_credit,
	       .ring_size = variant->no_credit ? 0x400000 : 0x40000);
	self->card = star_start(self->star, 0, 0, STAR_ENDLESS);
	self->card->interval = 1;
	star_run(self->star, 3 * MS);
	ASSERT_EQ(0x3, star_sender_stats(self->star, 0).rings);
}

FIXTURE_TEARDOWN(bond)
{
	star_destroy(self->star);
}

static struct riovc_gather_stats wind_up(struct star *star)
{
	star->cards->quota = star->cards->sent + 10;
	star_finish(star);
	return star_stats(star, 0);
}

/* The limits are those of docs/gather.md, less the period that threads may add. */
TEST_F(bond, moves_to_the_spare_when_a_link_fails_and_back)
{
	struct riovc_gather_stats stats;

	virtual_link(self->star->rig, variant->node, false);
	star_run(self->star, 11 * STAR_PERIOD);
	EXPECT_EQ(0x5, star_sender_stats(self->star, 0).rings);
	/* Long enough for the failed ring's last frames to look like a restart. */
	star_run(self->star, 15 * STAR_PERIOD);
	virtual_link(self->star->rig, variant->node, true);
	for (u32 i = 0; i < 100 && star_sender_stats(self->star, 0).rings != 3;
	     i++)
		star_run(self->star, STAR_PERIOD);
	EXPECT_EQ(0x3, star_sender_stats(self->star, 0).rings);

	stats = wind_up(self->star);
	TH_LOG("%llu lost, after a pause of %llu us",
	       (unsigned long long)stats.lost,
	       (unsigned long long)self->card->longest_pause / 1000);
	EXPECT_GE(12 * STAR_PERIOD, self->card->longest_pause);
	EXPECT_EQ(self->card->sent, stats.frames + stats.lost);
	EXPECT_GE(star_sender_stats(self->star, 0).in_doubt, stats.lost);
	EXPECT_EQ(0, stats.restarts);
}

TEST_F(bond, leaves_a_link_that_swallows_everything)
{
	struct riovc_gather_stats stats;

	virtual_fault(self->star->rig, variant->node, MODEL_CERTAIN, 0);
	star_run(self->star, 11 * STAR_PERIOD);
	EXPECT_EQ(0x5, star_sender_stats(self->star, 0).rings);
	stats = wind_up(self->star);
	EXPECT_LT(0, stats.lost);
	EXPECT_EQ(self->card->sent, stats.frames + stats.lost);
	EXPECT_GE(12 * STAR_PERIOD, self->card->longest_pause);
}

TEST_F(bond, leaves_a_link_that_has_lost_lanes_and_loses_nothing)
{
	struct model_request request = {
		.command = MODEL_FAULT,
		.fault = { .mask = MODEL_FAULT_LANES_LOST, .lanes_lost = 2 },
	};

	/* Only an update can carry the host's word. */
	virtual_control(self->star->rig,
			variant->no_credit ? "c1" : variant->node, &request);
	star_run(self->star, 3 * STAR_PERIOD);
	EXPECT_EQ(0x5, star_sender_stats(self->star, 0).rings);
	EXPECT_EQ(0, wind_up(self->star).lost);
	EXPECT_EQ(self->card->sent, self->card->received);
}

static void set_register(struct port *port, u32 offset, u32 value)
{
	struct riovc_maint maint = { .flags = RIOVC_MAINT_WRITE,
				     .offset = offset,
				     .value = value };

	REQUIRE(!port_call(port, RIOVC_IOC_MAINT, &maint));
}

TEST_F(bond, leaves_a_port_whose_errors_pass_the_degraded_threshold)
{
	const char *node = variant->no_credit ? "c1" : variant->node;
	struct port *port = virtual_port(self->star->rig, node);
	struct model_request request = {
		.command = MODEL_FAULT,
		.fault = { .mask = MODEL_FAULT_SYMBOL_ERRORS,
			   .symbol_errors = 3 },
	};

	/* Count every error, and be degraded at the second. */
	set_register(port, 0x1044, U32_MAX);
	set_register(port, 0x106c, 0x00020000);
	port->ops->close(port);
	virtual_control(self->star->rig, node, &request);
	star_run(self->star, 3 * STAR_PERIOD);
	EXPECT_EQ(0x5, star_sender_stats(self->star, 0).rings);
	EXPECT_EQ(0, wind_up(self->star).lost);
	EXPECT_EQ(self->card->sent, self->card->received);
}

TEST_HARNESS_MAIN
