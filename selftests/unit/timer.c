// SPDX-License-Identifier: MIT
/*
 * The timer heap, against a plain search for the earliest deadline.
 *
 * riovc-test: unit
 */
#include "lib/link/timer.h"
#include "selftests/support/check.h"

#define COUNT 200

static struct timer all[COUNT];
static u64 expected[COUNT], now, last_fired;

static void fire(struct timer *timer)
{
	u64 *due = &expected[timer - all];

	REQUIRE(*due <= now && *due >= last_fired);
	last_fired = *due;
	*due = PORT_NEVER;
}

TEST(timers_fire_once_and_in_order)
{
	struct timers timers = {};
	u32 state = test_seed();

	printf("# seed %u\n", test_seed());
	for (int i = 0; i < COUNT; i++) {
		ASSERT_EQ(0, timer_add(&timers, &all[i], fire));
		expected[i] = PORT_NEVER;
	}
	for (now = 1; now < 20000; now++) {
		const u32 i = next_random(&state) % COUNT;
		const u64 due = now + next_random(&state) % 500;
		u64 earliest = PORT_NEVER;

		if (!(now % 7)) {
			timer_remove(&timers, &all[i]);
			ASSERT_EQ(0, timer_add(&timers, &all[i], fire));
			expected[i] = PORT_NEVER;
		} else {
			timer_by(&timers, &all[i], due);
			expected[i] = min_t(u64, expected[i], due);
		}
		timers_run(&timers, now);

		for (int j = 0; j < COUNT; j++)
			earliest = min_t(u64, earliest, expected[j]);
		ASSERT_GT(earliest, now);
		ASSERT_EQ(earliest, timers_next(&timers));
	}
	timers_destroy(&timers);
	EXPECT_FALSE(leaked());
}

TEST_HARNESS_MAIN
