/* SPDX-License-Identifier: MIT */
/* Part of driver_direct.c: privilege, grants and limits. */

DIRECT_TEST(pins_count_against_the_limit_on_locked_memory)
{
	const struct rlimit limit = { 16 * PAGE, 16 * PAGE };
	u8 *memory = anonymous(32 * PAGE);
	struct area first, second;
	struct raw raw, other;

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &limit));
	ASSERT_EQ(0, raw_open(&raw, TSI721));
	ASSERT_EQ(0, raw_open(&other, TSI721_B));
	ASSERT_EQ(0, area_register(&raw, &first, memory, 32 * PAGE, 0));
	EXPECT_EQ(32, pinned_pages());
	ASSERT_EQ(0, area_release(&raw, &first));

	ASSERT_TRUE(drop_capability(CAP_IPC_LOCK));
	ASSERT_EQ(0, area_register(&raw, &first, memory + 1, 15 * PAGE, 0));
	EXPECT_EQ(64, read_number("/proc/self/status", "VmPin:"));
	EXPECT_EQ(-ENOMEM, area_register(&other, &second, memory, 1, 0));
	EXPECT_TRUE(raw_blames(&other, "RLIMIT_MEMLOCK"));
	ASSERT_EQ(0, area_release(&raw, &first));
	EXPECT_EQ(0, area_register(&other, &second, memory, 1, 0));
}

static int open_as_nobody(struct raw *raw, unsigned int mport)
{
	char path[32];
	int error;

	snprintf(path, sizeof(path), "/dev/riovc%u", mport);
	if (chmod(path, 0666) || seteuid(NOBODY_UID))
		return -errno;
	error = raw_start(raw, mport);
	return seteuid(0) ? -errno : error;
}

static int make_landing(const struct raw *raw, struct area *area)
{
	struct riovc_landing landing = { .region.size = PAGE,
					 .binding = raw->binding,
					 .kind = RIOVC_LANDING_FRAMES };
	const int error = raw_call(raw, RIOVC_IOC_LANDING, &landing);

	return error ? error : area_map(raw, area, &landing.region);
}

static bool may_go_direct(const struct raw *raw)
{
	struct riovc_info info;

	return !raw_call(raw, RIOVC_IOC_INFO, &info) &&
	       info.features & RIOVC_FEATURE_DIRECT;
}

DIRECT_TEST(a_grant_gives_the_direct_path_and_no_raw_access)
{
	struct genl_result result;
	struct raw user, peer;
	struct area area;

	ASSERT_EQ(0, open_as_nobody(&user, TSI721));
	ASSERT_EQ(0, raw_start(&peer, TSI721_B));
	ASSERT_EQ(0, raw_connect(&user, &peer, "granted"));
	EXPECT_FALSE(may_go_direct(&user));
	EXPECT_EQ(-EPERM, make_landing(&user, &area));

	ASSERT_EQ(0, seteuid(NOBODY_UID));
	EXPECT_EQ(-EPERM,
		  genl_set(TSI721, RIOVC_A_MPORT_GRANT, NOBODY_UID, &result));
	ASSERT_EQ(0, seteuid(0));
	ASSERT_EQ(0,
		  genl_set(TSI721, RIOVC_A_MPORT_GRANT, NOBODY_UID, &result));
	EXPECT_EQ(NOBODY_UID, mport_value(TSI721, RIOVC_A_MPORT_GRANTS));
	EXPECT_EQ(GENL_ABSENT, mport_value(TSI721_B, RIOVC_A_MPORT_GRANTS));
	EXPECT_TRUE(may_go_direct(&user));
	ASSERT_EQ(0, make_landing(&user, &area));
	EXPECT_TRUE(all_bytes_are(area.data, PAGE, 0));
	/* The rest of the window is other channels'. */
	EXPECT_EQ(-EINVAL, map_error(&user, area.region.map_offset,
				     area.region.size + PAGE, MAP_SHARED));

	EXPECT_EQ(-EPERM, area_buffer(&user, &area, PAGE));
	EXPECT_TRUE(raw_blames(&user, "CAP_SYS_RAWIO"));
	EXPECT_EQ(-EPERM,
		  area_register(&user, &area, anonymous(PAGE), PAGE, 0));
	EXPECT_EQ(-EPERM,
		  raw_call(&user, RIOVC_IOC_CLAIMS, &(struct riovc_claims){}));
	EXPECT_EQ(-EPERM, area_inbound(&user, &area, ADDRESS, PAGE));
	EXPECT_EQ(-EPERM,
		  area_outbound(&user, &area, TSI721_B, ADDRESS, 32 * KIB));

	ASSERT_EQ(0,
		  genl_set(TSI721, RIOVC_A_MPORT_REVOKE, NOBODY_UID, &result));
	EXPECT_EQ(GENL_ABSENT, mport_value(TSI721, RIOVC_A_MPORT_GRANTS));
	EXPECT_FALSE(may_go_direct(&user));
}
