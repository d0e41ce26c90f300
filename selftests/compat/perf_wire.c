// SPDX-License-Identifier: MIT
/*
 * A released `rioctl perf` as the client, byte by byte, against today's server.
 *
 * riovc-test: memory selftests/plans/cable.yaml
 */
#include <stdio.h>

#include <riovc/riovc.h>

#include "selftests/support/check.h"

#define PATIENCE 120000

TEST(the_server_checks_a_bandwidth_run)
{
	FILE *server = popen("rioctl -n b perf serve --from a 2>&1", "r");
	struct riovc_context *context;
	struct riovc_channel *channel;
	char verdict[8], said[80];

	ASSERT_EQ(0, riovc_context_new(&context, "a", NULL));
	ASSERT_EQ(0, riovc_open(context, "perf", 2, NULL, &channel));
	/* Two messages of four bytes, of which the second is wrong. */
	ASSERT_EQ(0, riovc_send(channel, "per1\0\0\0\2\0\0\0\4\0\0\0\2", 16,
				PATIENCE));
	ASSERT_EQ(0, riovc_send(channel, "\x3c\x5e\x81\xb4", 4, PATIENCE));
	ASSERT_EQ(0, riovc_send(channel, "\x3c\x5e\x81\xb4", 4, PATIENCE));
	ASSERT_EQ(4, riovc_recv(channel, verdict, sizeof(verdict), PATIENCE));
	EXPECT_EQ(0, memcmp("\0\0\0\1", verdict, 4));
	EXPECT_EQ(0, riovc_close(channel, PATIENCE));
	EXPECT_STREQ("rioctl: 1 messages had wrong data\n",
		     fgets(said, sizeof(said), server) ?: "");
	EXPECT_EQ(2, WEXITSTATUS(pclose(server)));
	riovc_context_free(context);
}

TEST_HARNESS_MAIN
