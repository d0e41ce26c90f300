// SPDX-License-Identifier: MIT
/*
 * What stands in the way of a new id.
 *
 * riovc-test: unit -
 */
#include "lib/mport/claims.h"
#include "selftests/unit/core_fabric.h"

static bool mailbox_opened(struct port *port)
{
	struct riovc_mport mport = { .port = port };
	struct claims claims;

	REQUIRE(!mport_claims(&mport, &claims));
	REQUIRE(!claims.count && !claims.devices && !claims.enumerated);
	return claims.mailbox_opened;
}

TEST_F(fabric, a_mailbox_counts_from_its_first_open_on)
{
	struct port_region window;
	struct rings rings;

	window_open(self->ports[HOST], WINDOW, 64 * KIB, &window);
	for (u32 i = 0; i < MPORTS; i++)
		EXPECT_FALSE(mailbox_opened(self->ports[i]));

	ASSERT_EQ(0, set_up_channels(self->ports[FREESCALE]));
	EXPECT_TRUE(mailbox_opened(self->ports[FREESCALE]));
	rings_open(&rings, self->ports[HOST], RIOVC_QUEUE_MESSAGES, 2, 3);
	rings_close(&rings);
	EXPECT_TRUE(mailbox_opened(self->ports[HOST]));
	EXPECT_FALSE(mailbox_opened(self->ports[PEER]));

	EXPECT_REFUSED(-EINVAL, "reserved", self->ports[PEER], RIOVC_IOC_CLAIMS,
		       claims, .reserved = 1);
}

TEST_HARNESS_MAIN
