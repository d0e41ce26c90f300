// SPDX-License-Identifier: MIT
/*
 * The driver's tracepoints. Switching them patches the scheduler, which is
 * safe under QEMU only with one processor: see docs/guests.md.
 *
 * riovc-test: stock selftests/plans/mixed.yaml --cpus 1
 */
#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/raw.h"
#include "selftests/guest/driver/system.h"
#include "selftests/support/harness.h"

#define TRACING "/sys/kernel/tracing/"

FIXTURE(trace)
{
	int unused;
};

FIXTURE_SETUP(trace)
{
}

FIXTURE_TEARDOWN(trace)
{
	EXPECT_TRUE(eventually(genl_count(RIOVC_CMD_ENDPOINT_GET, -1) == 0));
}

TEST_F_TIMEOUT(trace, tracepoints_fire, TEST_SECONDS)
{
	static const char *const expected[] = {
		"riovc_drop: mport=0 reason=tx_peer_absent",
		"riovc_doorbell: mport=0 peer=3 sent",
		"riovc_doorbell: mport=3 peer=0 received",
		"riovc_send: mport=3 peer=0 type=HELLO sequence=0 length=0",
		"riovc_peer: mport=0 peer=3 present",
		"riovc_send: mport=0 peer=3 type=DATA sequence=16385 length=4088",
		"riovc_receive: mport=3 peer=0 type=DATA sequence=16385 length=4088",
	};

	ASSERT_TRUE(write_file(TRACING "events/riovc/enable", "1"));
	EXPECT_TRUE(channel_works(TSI721, FREESCALE_B));
	ASSERT_TRUE(write_file(TRACING "events/riovc/enable", "0"));

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		EXPECT_LT(0, count_lines(TRACING "trace", expected[i]))
		TH_LOG("missing: %s", expected[i]);
	}
}

TEST_HARNESS_MAIN
