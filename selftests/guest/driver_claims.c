// SPDX-License-Identifier: MIT
/*
 * A fabric that rio-scan has enumerated: what the driver tells of it, and what
 * rioctl fabric does with it. The tests run in order.
 *
 * riovc-test: stock selftests/plans/registered.yaml --scan --cold --cpus 1
 */
#include <common/regs.h>

#include "lib/mport/claims.h"
#include "selftests/guest/intree_modules.h"
#include "selftests/support/check.h"

#define MPORTS 4
#define SEEN_BY_EACH 10

static struct claims claims_of(const char *name)
{
	struct riovc_mport *mport;
	struct claims claims;

	REQUIRE(!riovc_mport_open(name, &mport));
	REQUIRE(!mport_claims(mport, &claims));
	riovc_mport_close(mport);
	return claims;
}

static u32 read_at(struct riovc_mport *mport, const struct claim *claim,
		   u32 offset)
{
	u32 value;

	REQUIRE(!riovc_reg_read(mport, claim->destid, claim->hops, offset,
				&value));
	return value;
}

static void check_devices(struct __test_metadata *_metadata, const char *name)
{
	const struct claims claims = claims_of(name);
	u32 ours = 0, switches = 0, tags = 0;
	struct riovc_mport *mport;

	EXPECT_TRUE(claims.enumerated);
	ASSERT_EQ(MPORTS * SEEN_BY_EACH, claims.count);
	ASSERT_EQ(0, riovc_mport_open(name, &mport));
	for (u32 i = 0; i < claims.count; i++) {
		const struct claim *claim = &claims.devices[i];

		switches += claim->is_switch;
		if (!claim->ours)
			continue;
		ours++;
		tags |= BIT(claim->tag);
		EXPECT_EQ(claim->identity,
			  read_at(mport, claim, REG_DEVICE_IDENTITY));
		EXPECT_EQ(claim->tag, read_at(mport, claim, REG_COMPONENT_TAG));
	}
	EXPECT_EQ(SEEN_BY_EACH, ours);
	EXPECT_EQ(SEEN_BY_EACH, __builtin_popcount(tags));
	EXPECT_EQ(2 * MPORTS, switches);
	riovc_mport_close(mport);
	free(claims.devices);
}

TEST(each_mport_lists_all_devices_and_marks_its_own)
{
	check_devices(_metadata, "host");
	check_devices(_metadata, "pe1");
	check_devices(_metadata, "pe2");
	check_devices(_metadata, "pe3");
}

static bool mailbox_opened(const char *name)
{
	const struct claims claims = claims_of(name);

	free(claims.devices);
	return claims.mailbox_opened;
}

TEST(another_drivers_mailbox_counts_even_after_it_has_gone)
{
	EXPECT_FALSE(mailbox_opened("host"));
	EXPECT_FALSE(mailbox_opened("pe1"));
	ASSERT_EQ(0, module_load("rio_cm", ""));
	EXPECT_TRUE(mailbox_opened("host"));
	EXPECT_TRUE(mailbox_opened("pe1"));
	ASSERT_EQ(0, module_unload("rio_cm"));
	EXPECT_TRUE(mailbox_opened("pe1"));
}

#include "selftests/guest/fabric_enumerated.h"

TEST_HARNESS_MAIN
