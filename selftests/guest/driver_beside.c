// SPDX-License-Identifier: MIT
/*
 * riovc.ko on a fabric that rio-scan enumerated, beside rio_cm and rionet. The
 * tests run in order. The debug guest would report those drivers' own faults.
 *
 * riovc-test: stock,ppc selftests/plans/mixed.yaml --scan --cold
 */
#include <glob.h>
#include <net/if.h>

#include <riovc/watch.h>

#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/system.h"
#include "selftests/guest/intree_cm.h"
#include "selftests/support/harness.h"

static int set_rionet(int mport, short flags)
{
	const int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
	struct ifreq request = { .ifr_flags = flags };
	int error = -ENODEV;
	char pattern[64];
	glob_t found;

	snprintf(pattern, sizeof(pattern),
		 "/sys/class/rapidio_port/rapidio%d/net/*", mport);
	if (!glob(pattern, 0, NULL, &found)) {
		snprintf(request.ifr_name, sizeof(request.ifr_name), "%s",
			 basename(found.gl_pathv[0]));
		globfree(&found);
		error = ioctl(fd, SIOCSIFFLAGS, &request) ? -errno : 0;
	}
	close(fd);
	return error;
}

static int set_mailbox(int mport, u32 mailbox)
{
	struct genl_result result;

	return genl_set(mport, RIOVC_A_MPORT_MAILBOX, mailbox, &result);
}

/* Whether the mport refuses to start, and names @culprit. */
static bool clashes_with(int mport, const char *culprit)
{
	struct raw raw;
	const bool named = raw_start(&raw, mport) == -EBUSY &&
			   raw_blames(&raw, culprit);

	raw_close(&raw);
	return named;
}

TEST(channels_use_the_ids_that_rio_scan_gave)
{
	ASSERT_EQ(0, access("/sys/module/rio_scan", F_OK));
	EXPECT_TRUE(channel_works(TSI721, FREESCALE));
	EXPECT_TRUE(channel_works(FREESCALE, TSI721_B));
}

TEST(rio_cm_and_a_channel_share_two_tsi721s)
{
	struct cm_channel writer, reader;
	u8 message[CM_MESSAGE_MAX];
	struct raw a, b;
	pid_t child;

	ASSERT_EQ(0, module_load("rio_cm", ""));
	ASSERT_EQ(0, raw_start_pair(&a, TSI721, &b, TSI721_B, "beside"));
	ASSERT_EQ(0, cm_create(&reader, 0));
	ASSERT_EQ(0, cm_listen(&reader, TSI721_B));
	ASSERT_EQ(0, cm_create(&writer, 0));
	child = fork();
	if (!child)
		_exit(!!cm_connect(&writer, TSI721, TSI721_B, reader.number));
	ASSERT_EQ(0, cm_accept(&reader, PATIENCE_MS));
	ASSERT_EQ(0, reap(child));

	for (u32 i = 0; i < 50; i++) {
		pattern_write(message + CM_HEADER_SIZE, 1000, i);
		ASSERT_EQ(0, cm_send(&writer, message, CM_HEADER_SIZE + 1000));
		ASSERT_TRUE(raw_works(&a, &b));
		memset(message, 0, sizeof(message));
		ASSERT_EQ(0, cm_receive(&reader, message, sizeof(message),
					PATIENCE_MS));
		ASSERT_TRUE(pattern_holds(message + CM_HEADER_SIZE, 1000, i));
	}
}

TEST(a_clash_with_rio_cm_is_named)
{
	ASSERT_EQ(0, set_mailbox(TSI721_B, 1));
	EXPECT_NE(GENL_ABSENT,
		  mport_value(TSI721_B, RIOVC_A_MPORT_MAILBOX_TAKEN));
	EXPECT_EQ(GENL_ABSENT,
		  mport_value(TSI721, RIOVC_A_MPORT_MAILBOX_TAKEN));
	EXPECT_TRUE(clashes_with(TSI721_B, "rio_cm"));
}

TEST(a_clash_with_rionet_is_named_and_both_remedies_work)
{
	ASSERT_EQ(0, module_load("rionet", ""));
	ASSERT_EQ(0, set_rionet(TSI721_B, IFF_UP));
	ASSERT_EQ(0, set_rionet(FREESCALE_B, IFF_UP));
	ASSERT_EQ(0, set_mailbox(TSI721_B, 0));
	EXPECT_TRUE(clashes_with(TSI721_B, "rionet"));
	EXPECT_TRUE(clashes_with(FREESCALE_B, "rionet"));

	ASSERT_EQ(0, set_mailbox(TSI721, 2));
	ASSERT_EQ(0, set_mailbox(TSI721_B, 2));
	EXPECT_TRUE(channel_works(TSI721, TSI721_B));

	ASSERT_EQ(0, set_rionet(FREESCALE_B, 0));
	EXPECT_TRUE(channel_works(FREESCALE_B, FREESCALE));
}

#include "selftests/guest/driver/port_writes.h"

TEST_HARNESS_MAIN
