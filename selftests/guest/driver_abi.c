// SPDX-License-Identifier: MIT
/*
 * What riovc.ko promises to a process, with no library in between. The parts
 * are one program, since a guest takes longer to boot than they do to run. The
 * fabric is gentle, so that a missing frame is the driver's doing.
 *
 * riovc-test: stock,debug,ppc,i386 selftests/plans/mixed.yaml --gentle --no-driver
 */
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <uapi/riovc_raw.h>

#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/raw.h"
#include "selftests/guest/intree_modules.h"
#include "selftests/support/harness.h"

#define QUOTA_MIB 2

TEST(the_driver_finds_the_mports_that_exist)
{
	char parameters[32];

	snprintf(parameters, sizeof(parameters), "quota=%d", QUOTA_MIB);
	ASSERT_EQ(0, module_load("riovc", parameters));
	EXPECT_EQ(0, access("/sys/class/rapidio_port/rapidio3/riovc3", F_OK));
}

#include "selftests/guest/driver/calls.h"
#include "selftests/guest/driver/rings.h"
#include "selftests/guest/driver/wire.h"
#include "selftests/guest/driver/manage.h"

TEST_HARNESS_MAIN
