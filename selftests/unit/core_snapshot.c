// SPDX-License-Identifier: MIT
/*
 * Snapshots and rates, on devices that the model does not have, and when remote
 * maintenance is refused.
 *
 * riovc-test: unit
 */
#include "selftests/unit/core_registers.h"

#define HAS(name) riovc_snapshot_has(&snapshot, RIOVC_SNAP_##name)
#define GOT(name) snapshot.regs[RIOVC_SNAP_##name]

static struct riovc_snapshot snapshot;
static struct riovc_mport *mport;

static void start(u32 own_identity)
{
	world_create(own_identity);
	mport = open_as(0);
}

static int take(const struct riovc_site *site)
{
	return riovc_snapshot_take(mport, site, &snapshot);
}

TEST(the_structures_have_their_promised_sizes)
{
	EXPECT_EQ(0xc118b970, RIOVC_IOC_SNAPSHOT);
	EXPECT_EQ(0xc018b971, RIOVC_IOC_RATES);
	EXPECT_EQ(0x4010b972, RIOVC_IOC_WATCH);
	EXPECT_EQ(0xc148b973, RIOVC_IOC_EVENT);
	EXPECT_EQ(0x4118b974, RIOVC_IOC_FORGET);
	EXPECT_EQ(0x4008b975, RIOVC_IOC_HOLD);
	EXPECT_EQ(0x4010b976, RIOVC_IOC_INJECT);
}

TEST(a_snapshot_changes_nothing)
{
	start(TSI721);
	capture(1, 5, 0xabcd);
	REG(1, 0x1e8) = 0x01020303;
	ERRORS(1, 5, 0x68) = 0x04000907;
	ASSERT_EQ(0, take(AT(1, 5)));
	EXPECT_EQ(0x01000009, GOT(SERIAL_BLOCK));
	EXPECT_EQ(0x10000007, GOT(ERROR_BLOCK));
	EXPECT_EQ(0x01020303, GOT(ACKIDS));
	EXPECT_EQ(0x00040000, GOT(DETECT));
	EXPECT_EQ(0xabcd, GOT(CAPTURE3));
	EXPECT_EQ(0x04000907, GOT(RATE));
	EXPECT_EQ(world.now, snapshot.time);
	EXPECT_TRUE(HAS(TIME_TO_LIVE));
	EXPECT_FALSE(HAS(BASE_ID) || HAS(RESPONSE_TIMEOUT) || HAS(ACKIDS_IN));
	EXPECT_EQ(0, world.devices[1].writes);
	/* The link response. */
	EXPECT_EQ(0, READS(1, 0x1e4));
}

TEST(captures_are_read_only_while_valid)
{
	start(TSI721);
	ERRORS(2, 0, 0x4c) = 0xdead;
	REG(2, 0x1008) = 0x01000000;
	REG(2, 0x1018) = 0x00020001;
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_FALSE(HAS(CAPTURE0) || HAS(LOGICAL_IDS));
	EXPECT_EQ(0, READS(2, 0x104c) + READS(2, 0x1018));

	REG(2, 0x100c) = 0x01000000;
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_EQ(0x00020001, GOT(LOGICAL_IDS));
}

static u32 unlocks_left;

/* Another host unlocks it, and the next error has the same attributes. */
static void replace_capture(u16 id, u32 offset)
{
	if (id != 2 || offset != 0x1054 || !unlocks_left)
		return;
	ERRORS(2, 0, 0x48) = 0;
	capture(2, 0, unlocks_left--);
}

TEST(a_capture_is_never_made_of_two_packets)
{
	start(TSI721);
	capture(2, 0, 0xffff);
	world.before_read = replace_capture;
	unlocks_left = 2;
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_EQ(1, GOT(CAPTURE0));
	EXPECT_EQ(1, GOT(CAPTURE3));

	unlocks_left = 1000;
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_FALSE(HAS(ATTRIBUTES) || HAS(CAPTURE0));
	EXPECT_TRUE(HAS(THRESHOLDS));
}

TEST(map_two_and_hot_swap_are_found_anywhere_in_the_chain)
{
	start(TSI721);
	REG(1, 0x0c) = 0x4000;
	REG(1, 0x4000) = 0x3000000e;
	REG(1, 0x3000) = 0x20000017;
	REG(1, 0x2000) = 0x00000019;
	REG(1, 0x2058 + 3 * 0x40) = 0x02000002;
	REG(1, 0x2064 + 3 * 0x40) = 0xabc;
	REG(1, 0x3040 + 3 * 0x40) = 0x40000000;
	ASSERT_EQ(0, take(AT(1, 3)));
	EXPECT_EQ(0x02000002, GOT(STATUS));
	EXPECT_EQ(0xabc, GOT(ACKIDS_IN));
	EXPECT_EQ(0x40000000, GOT(DETECT));
	EXPECT_FALSE(HAS(ACKIDS) || HAS(RATE) || HAS(ATTRIBUTES) ||
		     HAS(LOGICAL_DETECT));
	EXPECT_EQ(-EOPNOTSUPP,
		  riovc_rates_set(mport,
				  &(struct riovc_rates){ .site = *AT(1, 3) }));

	/* The same, said by the capabilities. */
	REG(1, 0x3000) = 0x20000007;
	REG(1, 0x3004) = 0xc0000000;
	ASSERT_EQ(0, take(AT(1, 3)));
	EXPECT_FALSE(HAS(RATE));
}

TEST(only_blocks_with_software_recovery_have_ackids)
{
	static const bool recovers[] = { [2] = true, [5] = true, [9] = true };

	start(TSI721);
	for (u32 id = 1; id < ARRAY_SIZE(recovers); id++) {
		REG(2, 0x100) = id;
		ASSERT_EQ(0, take(AT(2, 0)));
		EXPECT_EQ(id != 7 && id != 8, HAS(STATUS));
		EXPECT_EQ(recovers[id], HAS(ACKIDS));
	}
}

TEST(a_bad_chain_ends)
{
	static const u32 headers[] = { 0x01000002, 0x00040002, 0x10020002 };

	start(TSI721);
	for (u32 i = 0; i < ARRAY_SIZE(headers); i++) {
		plant(2, MPC8548, 1);
		REG(2, 0x100) = headers[i];
		ASSERT_EQ(0, take(AT(2, 0)));
		EXPECT_TRUE(HAS(STATUS) && !HAS(DETECT));
		EXPECT_GT(64, world.devices[2].accesses);
	}
	REG(2, 0x10) = 0;
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_FALSE(HAS(STATUS));
	EXPECT_EQ(-EOPNOTSUPP, riovc_port_watch(mport, AT(2, 0), 100, 0));
}

TEST(a_port_must_exist)
{
	start(TSI721);
	ASSERT_EQ(0, take(AT(1, RIOVC_PORT_ENTRY)));
	EXPECT_EQ(1, snapshot.site.port);
	EXPECT_EQ(0, take(AT(1, 17)));
	EXPECT_EQ(-ERANGE, take(AT(1, 18)));
	EXPECT_TRUE(error_says("no port of that number"));
	EXPECT_EQ(-ERANGE, take(AT(2, 1)));
	EXPECT_EQ(-ERANGE, take(&(struct riovc_site){ .port = 1 }));
	EXPECT_EQ(-EINVAL, take(AT(0x100, 0)));
	EXPECT_EQ(-EINVAL, take(&(struct riovc_site){ .flags = 2 }));
}

TEST(vendors_registers_are_read_only_on_their_parts)
{
	start(TSI721);
	REG(2, 0x10130) = 0x80000000;
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_EQ(0x80000000, GOT(IECSR));
	EXPECT_TRUE(HAS(EPWISR) && HAS(SLCSR) && !HAS(INBOUND_ID));

	ASSERT_EQ(0, take(OWN));
	EXPECT_TRUE(HAS(INBOUND_ID) && !HAS(EPWISR));
	plant(2, TSI721, 1);
	ASSERT_EQ(0, take(AT(2, 0)));
	EXPECT_FALSE(HAS(INBOUND_ID));
	EXPECT_EQ(0, READS(2, 0x10010) + READS(0, 0x10010));
}

TEST(the_first_failed_read_is_the_last)
{
	u32 whole;

	start(TSI721);
	capture(2, 0, 1);
	ASSERT_EQ(0, take(AT(2, 0)));
	whole = world.devices[2].accesses;
	for (u32 answers = 0; answers < whole; answers++) {
		world.devices[2].accesses = 0;
		world.devices[2].answers = answers;
		ASSERT_EQ(-EIO, take(AT(2, 0)));
		ASSERT_EQ(answers + 1, world.devices[2].accesses);
	}
}

TEST(nothing_is_sent_through_a_port_that_cannot_carry_it)
{
	static const struct {
		u32 status, control, pcr;
		int read, write;
	} cases[] = {
		{ 0x00000001, 0, 0, -ENETDOWN, -ENETDOWN },
		{ 0x00010002, 0, 0, -ENOLINK, -ENOLINK },
		{ 0x00000006, 0, 0, -ENOLINK, -ENOLINK },
		{ 0x00000002, 0x2, 0, -ENOLINK, -ENOLINK },
		{ 0x00000002, 0, 0x4, -ENOLINK, -ENOLINK },
		{ 0x02000002, 0x8, 0, -ENOLINK, -ENOLINK },
		{ 0x00000102, 0, 0, -ENOLINK, 0 },
		{ 0x03020202, 0, 0, 0, 0 },
	};
	u32 value;

	start(MPC8548);
	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		STATUS(0, 0) = cases[i].status;
		REG(0, 0x15c) = cases[i].control;
		REG(0, 0x10140) = cases[i].pcr;
		world.devices[2].accesses = 0;
		EXPECT_EQ(cases[i].read,
			  riovc_reg_read(mport, 2, 0, 0, &value));
		EXPECT_EQ(cases[i].write,
			  riovc_reg_write(mport, 2, 0, 0x6c, 1));
		EXPECT_EQ(!cases[i].read + !cases[i].write,
			  world.devices[2].accesses);
		EXPECT_EQ(cases[i].read, take(AT(2, 0)));
		EXPECT_EQ(0, take(OWN));
	}
}

TEST(rates_are_written_as_asked_and_enabled_last)
{
	struct riovc_rates rates = { *AT(1, RIOVC_PORT_ENTRY), 7, 0x00040000,
				     0x04000000, 0x20100000 };

	start(TSI721);
	ASSERT_EQ(0, riovc_rates_set(mport, &rates));
	EXPECT_EQ(1, rates.site.port);
	EXPECT_EQ(0x04000000, ERRORS(1, 1, 0x68));
	EXPECT_EQ(0x20100000, ERRORS(1, 1, 0x6c));
	EXPECT_EQ(0x1084, world.devices[1].last_written);

	rates = (struct riovc_rates){ *AT(1, 1), RIOVC_RATES_RATE, 1, 2, 3 };
	ASSERT_EQ(0, riovc_rates_set(mport, &rates));
	EXPECT_EQ(0x00040000, rates.enable);
	EXPECT_EQ(2, rates.rate);
	EXPECT_EQ(0x20100000, rates.thresholds);
	rates.mask = 8;
	EXPECT_EQ(-EINVAL, riovc_rates_set(mport, &rates));
}

static void expect_all(struct __test_metadata *_metadata, int error)
{
	struct riovc_link_event event;

	EXPECT_EQ(error, take(OWN));
	EXPECT_EQ(error, riovc_rates_set(mport, &(struct riovc_rates){}));
	EXPECT_EQ(error, riovc_port_watch(mport, OWN, 100, 0));
	EXPECT_EQ(error, riovc_port_unwatch(mport, OWN));
	EXPECT_EQ(error, riovc_port_forget(mport, &snapshot));
	EXPECT_EQ(error, riovc_event_next(mport, 0, &event));
	EXPECT_EQ(error, riovc_mport_hold(mport, 1));
	EXPECT_EQ(error, riovc_port_inject(mport, OWN, 1, 1));
}

TEST(every_call_needs_privilege_and_an_mport)
{
	world_create(MPC8548);
	mport = open_as(1000);
	expect_all(_metadata, -EPERM);
	EXPECT_TRUE(error_says("CAP_SYS_RAWIO"));

	mport = open_as(0);
	riovc_core_stop(world.core, true);
	world.devices[0].accesses = 0;
	expect_all(_metadata, -ENODEV);
	run(1000);
	EXPECT_EQ(0, world.devices[0].accesses);
}

TEST_HARNESS_MAIN
