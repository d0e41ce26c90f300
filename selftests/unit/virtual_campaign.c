// SPDX-License-Identifier: MIT
/*
 * The fault campaign, over RIOVC_ROUNDS seeds from RIOVC_SEED on.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_campaign.h"
#include "selftests/support/virtual_test.h"

/* Enough that no count is 0 by chance. */
#define ROUNDS 60
#define A_WEEK (7 * 24 * 3600)

static const char *const count_names[COUNTS] = {
	[COUNT_MESSAGES] = "messages read",
	[COUNT_BYTES] = "bytes read",
	[COUNT_FRAMES] = "frames read",
	[COUNT_STORED] = "frames stored through a window",
	[COUNT_PLACED] = "frames placed by DMA",
	[COUNT_RESENT] = "frames sent again",
	[COUNT_NEEDLESS] = "frames that came twice",
	[COUNT_DAMAGED] = "direct frames found damaged",
	[COUNT_POOL_DROPS] = "frames that found no cluster",
	[COUNT_LOST] = "messages and packets lost",
	[COUNT_DUPLICATED] = "messages and packets duplicated",
	[COUNT_OVERTAKEN] = "messages overtaken",
	[COUNT_CORRUPTED] = "CRC errors",
	[COUNT_MOVES] = "moves with nothing in doubt",
	[COUNT_CLOSES_IN_MOVES] = "closes in the midst of a move",
	[COUNT_RESETS] = "resets reported",
	[COUNT_DOUBTED] = "messages in doubt",
	[COUNT_DOUBTED_ARRIVED] = "messages in doubt that were read",
};

static const char *const blow_names[BLOWS] = {
	[BLOW_FLAP] = "link flap",
	[BLOW_PORT_RESET] = "port reset",
	[BLOW_OUTAGE] = "long outage",
	[BLOW_RESTART] = "process restart",
	[BLOW_REBOOT] = "node reboot",
	[BLOW_STOP] = "stopped process",
	[BLOW_SUSPEND] = "suspension",
	[BLOW_HOST_SUSPEND] = "suspension by the HOST",
	[BLOW_MOVE] = "move",
	[BLOW_CLOSE] = "close",
};

/* Returns how many of the figures are 0. */
static u32 print_tally(const struct tally *tally)
{
	u32 zeroes = 0;

	for (u32 i = 0; i < COUNTS; i++) {
		ksft_print_msg("%14" PRIu64 " %s\n", (uint64_t)tally->counts[i],
			       count_names[i]);
		zeroes += !tally->counts[i];
	}
	ksft_print_msg("%-24s %8s %8s\n", "Busy senders struck by", "mailbox",
		       "direct");
	for (u32 i = 0; i < BLOWS; i++) {
		const uint64_t mailbox = tally->blows[i][RIOVC_PATH_MAILBOX];
		const uint64_t direct = tally->blows[i][RIOVC_PATH_DIRECT];

		ksft_print_msg("%-24s %8" PRIu64 " %8" PRIu64 "\n",
			       blow_names[i], mailbox, direct);
		zeroes += !mailbox + !direct;
	}
	ksft_print_msg("digest %016" PRIx64 "\n", (uint64_t)tally->digest);
	return zeroes;
}

/* clang-format off */
FIXTURE(campaign) {};
/* clang-format on */

FIXTURE_SETUP(campaign)
{
	print_seed();
}

FIXTURE_TEARDOWN(campaign)
{
}

TEST_F_TIMEOUT(campaign, the_promise_holds_whatever_happens, A_WEEK)
{
	const char *asked = getenv("RIOVC_ROUNDS");
	const u32 rounds = asked ? strtoul(asked, NULL, 0) : ROUNDS;
	const size_t heap_before = heap_bytes();
	struct tally tally = {};
	u32 zeroes;

	for (u32 round = 0; round < rounds; round++) {
		campaign_run(virtual_seed() + round, &tally);
		ASSERT_EQ(heap_before, heap_bytes())
		TH_LOG("seed %u has leaked", virtual_seed() + round);
	}
	ksft_print_msg("%14u seeds\n", rounds);
	zeroes = print_tally(&tally);
	if (rounds >= ROUNDS)
		EXPECT_EQ(0, zeroes);
}

VIRTUAL_TEST(campaign, a_seed_replays_exactly)
{
	struct tally first[3] = {};

	for (u32 i = 0; i < ARRAY_SIZE(first); i++)
		campaign_run(virtual_seed() + i, &first[i]);
	EXPECT_NE(first[0].digest, first[1].digest);

	/* Backwards, so that each follows another than it did. */
	for (u32 i = ARRAY_SIZE(first); i--;) {
		struct tally again = {};

		campaign_run(virtual_seed() + i, &again);
		EXPECT_EQ(0, memcmp(&first[i], &again, sizeof(again)));
	}
}

TEST_HARNESS_MAIN
