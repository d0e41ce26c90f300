// SPDX-License-Identifier: MIT
/*
 * Several callers asleep on one file. The library lets only one sleep there, so
 * no other test has more.
 *
 * riovc-test: stock selftests/plans/mixed.yaml --cpus 1
 */
#include "selftests/guest/driver/raw.h"
#include "selftests/guest/driver/system.h"
#include "selftests/support/harness.h"

#define WAITERS 3

FIXTURE(waiters)
{
	struct raw raw;
	pid_t children[WAITERS];
};

static bool sleeps_in_ioctl(pid_t child)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/syscall", child);
	return read_number(path, "") == SYS_ioctl;
}

FIXTURE_SETUP(waiters)
{
	ASSERT_EQ(0, raw_start(&self->raw, TSI721));
	for (int i = 0; i < WAITERS; i++) {
		self->children[i] = fork();
		if (!self->children[i])
			_exit(-raw_wait(&self->raw, ULONG_MAX));
		ASSERT_TRUE(eventually(sleeps_in_ioctl(self->children[i])));
	}
}

FIXTURE_TEARDOWN(waiters)
{
	raw_close(&self->raw);
}

TEST_F_TIMEOUT(waiters, one_wake_ends_every_wait, TEST_SECONDS)
{
	ASSERT_EQ(0, raw_call(&self->raw, RIOVC_IOC_WAKE, NULL));
	for (int i = 0; i < WAITERS; i++)
		EXPECT_EQ(0, reap(self->children[i]));
}

/* Last, as the mport stays gone. */
TEST_F_TIMEOUT(waiters, the_rest_outlive_the_first_and_hear_of_a_removal,
	       TEST_SECONDS)
{
	ASSERT_EQ(0, kill(self->children[0], SIGKILL));
	EXPECT_EQ(128 + SIGKILL, reap(self->children[0]));
	ASSERT_EQ(0, control_fabric(MODEL_REMOVE, TSI721));
	for (int i = 1; i < WAITERS; i++)
		EXPECT_EQ(ENODEV, reap(self->children[i]));
}

TEST_HARNESS_MAIN
