// SPDX-License-Identifier: MIT
/*
 * The watcher, access by access: what it reports, keeps, writes and leaves be.
 *
 * riovc-test: unit
 */
#include "selftests/unit/core_registers.h"

#define LAST world.announced
#define CAUSE(name) RIOVC_CAUSE_##name
#define SLEICR(id) REG(id, 0x10160)

FIXTURE(watcher)
{
	struct riovc_mport *mport;
};

FIXTURE_SETUP(watcher)
{
	world_create(MPC8548);
	self->mport = open_as(0);
}

FIXTURE_TEARDOWN(watcher)
{
	riovc_mport_close(self->mport);
	EXPECT_TRUE(world_ends_cleanly());
}

/* The causes of the one event of the next 100 ms, or 0 for none. */
static u32 news(void)
{
	const u32 before = world.announcements;

	run(100);
	REQUIRE(world.announcements - before <= 1);
	return world.announcements == before ? 0 : LAST.causes;
}

static u32 kept_with(struct riovc_mport *mport, u32 causes, u32 flags)
{
	struct riovc_link_event event = {};
	u32 count = 0;

	while (!riovc_event_next(mport, event.sequence, &event))
		count += event.causes & causes && event.flags == flags;
	return count;
}

static struct riovc_mport_counters counters(void)
{
	struct riovc_mport_report report;

	REQUIRE(!riovc_core_report(world.core, &report));
	return report.counters;
}

static void port_write(u32 tag, u32 port, u32 detect)
{
	riovc_core_port_write(world.core, (u32[]){ tag, detect, port, 0 },
			      &(struct riovc_sender){});
}

TEST_F(watcher, a_quiet_port_costs_eight_reads_and_nobody_else_any)
{
	world.devices[0].accesses = 0;
	run(1000);
	EXPECT_EQ(80, world.devices[0].accesses);
	EXPECT_EQ(0, world.devices[0].writes + world.announcements);
	EXPECT_EQ(0, world.devices[1].accesses + world.devices[2].accesses);
}

TEST_F(watcher, each_change_is_reported_once)
{
	static const u32 steps[][2] = {
		{ 0x00000001, CAUSE(LINK_DOWN) },
		{ 0x00000002, CAUSE(LINK_UP) },
		{ 0x00120202, 0 },
		{ 0x01000002, CAUSE(DEGRADED) },
		{ 0x07000002, CAUSE(FAILED) | CAUSE(DROPPED) },
		{ 0x07010002, CAUSE(STOPPED) },
		{ 0x00000002, CAUSE(RESUMED) },
		{ 0x01000002, CAUSE(DEGRADED) },
	};

	for (u32 i = 0; i < ARRAY_SIZE(steps); i++) {
		STATUS(0, 0) = steps[i][0];
		EXPECT_EQ(steps[i][1], news());
		EXPECT_EQ(0, news());
	}
	REG(0, 0x10130) = 0x80000000;
	EXPECT_EQ(CAUSE(RETRY_LIMIT), news());
	EXPECT_EQ(8, LAST.sequence);
	EXPECT_EQ(0, world.devices[0].writes);
	EXPECT_STREQ("retry-limit", riovc_cause_name(LAST.causes));
	EXPECT_EQ(NULL, riovc_cause_name(3));
}

TEST_F(watcher, a_capture_is_kept_and_then_unlocked)
{
	struct riovc_link_event event;

	capture(0, 0, 0x1234);
	REG(0, 0x1008) = 0x01800000;
	REG(0, 0x100c) = 0x01000000;
	REG(0, 0x1018) = 0x00770000;
	EXPECT_EQ(CAUSE(ERRORS) | CAUSE(CAPTURE) | CAUSE(LOGICAL), news());
	EXPECT_EQ(0, world.writes_when_announced);
	EXPECT_EQ(2, world.devices[0].writes);
	EXPECT_EQ(0, ERRORS(0, 0, 0x48));
	EXPECT_EQ(0x00040000, ERRORS(0, 0, 0x40));
	EXPECT_EQ(0x00800000, REG(0, 0x1008));
	ASSERT_EQ(0, riovc_event_next(self->mport, 0, &event));
	EXPECT_EQ(0x1234, event.snapshot.regs[RIOVC_SNAP_CAPTURE2]);
	EXPECT_EQ(0x00770000, event.snapshot.regs[RIOVC_SNAP_LOGICAL_IDS]);
	EXPECT_EQ(-ENOENT, riovc_event_next(self->mport, 1, &event));

	capture(0, 0, 0x1234);
	EXPECT_EQ(CAUSE(CAPTURE), news());
	STATUS(0, 0) |= 0x01000000;
	EXPECT_EQ(CAUSE(DEGRADED), news());
	EXPECT_EQ(0x0d000001, LAST.snapshot.regs[RIOVC_SNAP_ATTRIBUTES]);
	EXPECT_EQ(0x1234, LAST.snapshot.regs[RIOVC_SNAP_CAPTURE0]);

	/* Enabling an error that has happened locks the register. */
	REG(0, 0x100c) = 0x01800000;
	run(100);
	EXPECT_EQ(0, REG(0, 0x1008));
}

TEST_F(watcher, captures_crowd_out_nothing_rarer)
{
	ASSERT_EQ(0, riovc_port_watch(self->mport, OWN, 10, 0));
	for (u32 i = 0; i < 2000; i++) {
		capture(0, 0, i);
		if (i == 500 || i == 600)
			STATUS(0, 0) |= i == 500 ? 0x01000000 : 0x00010000;
		run(10);
	}
	EXPECT_EQ(1, kept_with(self->mport, CAUSE(DEGRADED), 0));
	EXPECT_EQ(1, kept_with(self->mport, CAUSE(STOPPED), 0));
	EXPECT_EQ(66, kept_with(self->mport, U32_MAX, 0));
	/* 64 at once, and then 50 a second. */
	EXPECT_EQ(64 + 1000 + 2, counters().events);
	EXPECT_EQ(2000, counters().events + counters().events_dropped);
	EXPECT_LE(counters().events_dropped - 1, LAST.dropped);
}

TEST_F(watcher, forgetting_marks_one_port_by_whatever_way)
{
	struct riovc_snapshot port;

	ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, 4), 100, 0));
	ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, 5), 100, 0));
	STATUS(0, 0) = STATUS(1, 4) = STATUS(1, 5) = 0x01000002;
	run(100);
	ASSERT_EQ(0, riovc_snapshot_take(self->mport, AT(1, 4), &port));
	port.site.destid = 0x55;
	ASSERT_EQ(0, riovc_port_forget(self->mport, &port));
	EXPECT_EQ(1, kept_with(self->mport, U32_MAX, RIOVC_EVENT_CLEARED));
	/* It was cleared, and is back before the next poll. */
	EXPECT_EQ(CAUSE(DEGRADED), news());
	EXPECT_EQ(4, LAST.snapshot.site.port);

	/* Our own, renumbered and as another mport sees it. */
	REG(0, 0x60) = 0x00330000;
	REG(0, 0x6c) = 0;
	ASSERT_EQ(0, riovc_snapshot_take(self->mport, OWN, &port));
	port.site = *AT(0x33, 0);
	ASSERT_EQ(0, riovc_port_forget(self->mport, &port));
	EXPECT_EQ(2, kept_with(self->mport, U32_MAX, RIOVC_EVENT_CLEARED));

	/* Of a device that was not watched, there are only its port-writes. */
	port_write(0x102, 0, 1);
	port_write(0x102, 1, 1);
	ASSERT_EQ(0, riovc_snapshot_take(self->mport, AT(2, 0), &port));
	ASSERT_EQ(0, riovc_port_forget(self->mport, &port));
	EXPECT_EQ(1, kept_with(self->mport, U32_MAX,
			       RIOVC_EVENT_CLEARED | RIOVC_EVENT_NO_SITE));
}

static u32 polls_in_a_second(u16 id, u32 port)
{
	run(0);
	READS(id, 0x158 + 0x20 * port) = 0;
	run(1000);
	return READS(id, 0x158 + 0x20 * port);
}

TEST_F(watcher, a_port_is_watched_while_anyone_asks)
{
	struct riovc_mport *other = open_as(0);

	ASSERT_EQ(0, riovc_port_watch(other, AT(1, 1), 500, 0));
	ASSERT_EQ(0, riovc_port_watch(other, AT(1, RIOVC_PORT_ENTRY), 20,
				      RIOVC_WATCH_WHILE_OPEN));
	ASSERT_EQ(0, riovc_port_watch(other, AT(2, 0), 100,
				      RIOVC_WATCH_WHILE_OPEN));
	EXPECT_EQ(50, polls_in_a_second(1, 1));
	riovc_mport_close(other);
	EXPECT_EQ(2, polls_in_a_second(1, 1));
	EXPECT_EQ(0, polls_in_a_second(2, 0));
	EXPECT_EQ(0, riovc_port_unwatch(self->mport, AT(1, RIOVC_PORT_ENTRY)));
	EXPECT_EQ(0, polls_in_a_second(1, 1));
	EXPECT_EQ(-ENOENT, riovc_port_unwatch(self->mport, AT(1, 1)));

	ASSERT_EQ(0, riovc_port_watch(self->mport, OWN, RIOVC_POLL_NEVER, 0));
	EXPECT_EQ(0, polls_in_a_second(0, 0));
	ASSERT_EQ(0, riovc_port_unwatch(self->mport, OWN));
	EXPECT_EQ(10, polls_in_a_second(0, 0));
}

TEST_F(watcher, the_table_has_limits)
{
	struct riovc_site site = *AT(1, 0);

	EXPECT_EQ(-EINVAL, riovc_port_watch(self->mport, &site, 9, 0));
	EXPECT_EQ(-EINVAL, riovc_port_watch(self->mport, &site, 3600001, 0));
	EXPECT_EQ(-EINVAL, riovc_port_watch(self->mport, &site, 10, 2));
	for (u32 hops = 0; hops < 256; hops++) {
		site.hops = hops;
		ASSERT_EQ(0, riovc_port_watch(self->mport, &site, 1000, 0));
	}
	EXPECT_EQ(-ENOSPC, riovc_port_watch(self->mport, AT(2, 0), 1000, 0));
	EXPECT_TRUE(error_says("256"));
	EXPECT_EQ(0, riovc_port_watch(self->mport, &site, 10, 0));
}

TEST_F(watcher, a_silent_device_is_asked_ever_more_rarely)
{
	for (u32 port = 0; port < 18; port++)
		ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, port), 10, 0));
	world.devices[1].accesses = world.devices[1].answers = 0;
	EXPECT_EQ(CAUSE(SILENT), news());
	/* After 1, 3, 7, 15, 31, 63, 127 and 191 seconds. */
	run(200000);
	EXPECT_EQ(9, world.devices[1].accesses);
	EXPECT_EQ(1, world.announcements);

	world.devices[1].answers = U32_MAX;
	run(64000);
	EXPECT_EQ(CAUSE(ANSWERS), LAST.causes);
	EXPECT_EQ(100, polls_in_a_second(1, 17));

	/* It is not silent because our own link is down. */
	STATUS(0, 0) = 1;
	EXPECT_EQ(CAUSE(LINK_DOWN), news());
}

TEST_F(watcher, a_port_write_leads_to_its_port)
{
	ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, 1), 0, 0));
	capture(1, 7, 0x77);
	STATUS(1, 7) = 0x41000012;
	port_write(0x101, 7, 0x00040000);
	EXPECT_EQ(CAUSE(PORT_WRITE) | CAUSE(DEGRADED) | CAUSE(ERRORS) |
			  CAUSE(CAPTURE),
		  LAST.causes);
	EXPECT_EQ(7, LAST.snapshot.site.port);
	EXPECT_EQ(0x00040000, LAST.port_write[1]);
	EXPECT_EQ(0x41000002, STATUS(1, 7));
	/* The attributes, to unlock. */
	EXPECT_EQ(0x1208, world.devices[1].last_written);
	EXPECT_EQ(0, polls_in_a_second(1, 7));

	STATUS(1, 7) |= 0x02000000;
	port_write(0x101, 7, 0x00040000);
	EXPECT_EQ(CAUSE(PORT_WRITE) | CAUSE(FAILED), LAST.causes);
	EXPECT_EQ(0x77, LAST.snapshot.regs[RIOVC_SNAP_CAPTURE0]);
}

TEST_F(watcher, what_the_host_will_wipe_is_left_to_it)
{
	const struct riovc_sender sender = { *AT(1, 0), true };

	STATUS(1, 3) = 0x01000012;
	for (int i = 0; i < 2; i++) {
		riovc_core_port_write(world.core, (u32[]){ 0x101, 0, 3, 0 },
				      &sender);
		EXPECT_EQ(CAUSE(PORT_WRITE) | CAUSE(DEGRADED), LAST.causes);
	}
	EXPECT_EQ(0, world.devices[1].writes);
}

TEST_F(watcher, a_port_write_that_leads_nowhere_touches_nothing)
{
	static const u32 cases[][2] = {
		{ 0x102, 0 },	 { 0, 0 },     { 0x101, 18 },
		{ 0x101, 0xff }, { 0x101, 2 },
	};

	ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, 1), 0, 0));
	/* Another switch has taken its place. */
	REG(1, 0x6c) = 0x999;
	capture(1, 2, 1);
	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		port_write(cases[i][0], cases[i][1], 0);
		EXPECT_EQ(i + 1, LAST.sequence);
		EXPECT_EQ(RIOVC_EVENT_NO_SITE, LAST.flags);
		EXPECT_EQ(0, LAST.snapshot.present);
		EXPECT_EQ(world.now, LAST.snapshot.time);
	}
	EXPECT_EQ(0, world.devices[2].accesses + world.devices[1].writes);
}

TEST_F(watcher, past_the_limit_a_port_write_is_only_counted)
{
	u32 accesses;

	ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, 1), 0, 0));
	for (u32 i = 0; i < 9; i++)
		port_write(0x101, 1, 0);
	accesses = world.devices[1].accesses;
	for (u32 i = 9; i < 100000; i++)
		port_write(0x101, 1, 0);
	EXPECT_EQ(accesses, world.devices[1].accesses);
	EXPECT_EQ(100000, counters().port_writes);
	EXPECT_EQ(100000 - 9, counters().events_dropped);

	/* There is room for news, until that too is a storm. */
	STATUS(1, 1) |= 0x02000000;
	port_write(0x101, 1, 1);
	EXPECT_EQ(CAUSE(PORT_WRITE) | CAUSE(FAILED), LAST.causes);
	for (u32 i = 0; i < 100000; i++)
		port_write(0x101, i % 18, i);
	EXPECT_EQ(64, counters().events);
}

TEST_F(watcher, a_held_watcher_sends_and_writes_nothing)
{
	struct riovc_mport *holder = open_as(0);

	ASSERT_EQ(0, riovc_port_watch(self->mport, AT(1, 1), 100, 0));
	ASSERT_EQ(0, riovc_port_inject(self->mport, AT(2, 0), 0x80000010, 50));
	ASSERT_EQ(0, riovc_mport_hold(holder, 1));
	ASSERT_EQ(0, riovc_mport_hold(holder, 1));
	EXPECT_TRUE(world.handler_held);
	EXPECT_EQ(-EBUSY, riovc_mport_hold(self->mport, 1));
	EXPECT_EQ(-EBUSY, riovc_mport_hold(self->mport, 0));

	world.devices[1].accesses = world.devices[2].accesses = 0;
	capture(0, 0, 1);
	EXPECT_EQ(CAUSE(ERRORS) | CAUSE(CAPTURE), news());
	EXPECT_EQ(0, news());
	port_write(0x101, 1, 0);
	EXPECT_EQ(CAUSE(PORT_WRITE), LAST.causes);
	EXPECT_EQ(1, LAST.snapshot.site.destid);
	EXPECT_EQ(0, world.devices[0].writes + world.devices[1].accesses +
			     world.devices[2].accesses);

	riovc_mport_close(holder);
	EXPECT_FALSE(world.handler_held);
	EXPECT_EQ(0, news());
	EXPECT_EQ(0, ERRORS(0, 0, 0x48));
	EXPECT_EQ(0, SLEICR(2));
	EXPECT_EQ(10, polls_in_a_second(1, 1));

	world.hold_error = -EBUSY;
	EXPECT_EQ(-EBUSY, riovc_mport_hold(self->mport, 1));
	EXPECT_EQ(10, polls_in_a_second(1, 1));
}

TEST_F(watcher, an_injection_ends_by_its_timer_or_with_its_handle)
{
	struct riovc_mport *other = open_as(0);

	EXPECT_EQ(-EOPNOTSUPP, riovc_port_inject(other, AT(1, 0), 1, 10));
	EXPECT_EQ(-EINVAL, riovc_port_inject(other, OWN, 1, 0));
	EXPECT_EQ(-EINVAL, riovc_port_inject(other, OWN, 1, 3600001));
	ASSERT_EQ(0, riovc_port_inject(other, OWN, 0x80000010, 250));
	EXPECT_EQ(-EBUSY, riovc_port_inject(other, AT(2, 0), 1, 10));
	EXPECT_EQ(-EBUSY, riovc_port_inject(self->mport, OWN, 1, 10));
	run(249);
	EXPECT_EQ(0x80000010, SLEICR(0));
	run(1);
	EXPECT_EQ(0, SLEICR(0));

	ASSERT_EQ(0, riovc_port_inject(other, AT(2, 0), 1, 1000));
	ASSERT_EQ(0, riovc_port_inject(self->mport, AT(2, 0), 0, 0));
	EXPECT_EQ(0, SLEICR(2));
	ASSERT_EQ(0, riovc_port_inject(other, OWN, 1, 1000));
	riovc_mport_close(other);
	EXPECT_EQ(0, SLEICR(0));
}

TEST_F(watcher, an_injection_out_of_reach_ends_once_it_can)
{
	ASSERT_EQ(0, riovc_port_inject(self->mport, AT(2, 0), 1, 10));
	STATUS(0, 0) = 0x00010002;
	run(500);
	STATUS(0, 0) = 0x2;
	world.devices[2].answers = 0;
	run(500);
	EXPECT_EQ(1, SLEICR(2));
	world.devices[2].answers = U32_MAX;
	run(1000);
	EXPECT_EQ(0, SLEICR(2));
}

TEST(stopping_undoes_holds_and_injections)
{
	struct riovc_mport *near, *far;

	world_create(MPC8548);
	near = open_as(0);
	far = open_as(0);
	ASSERT_EQ(0, riovc_port_inject(near, OWN, 1, 1000));
	ASSERT_EQ(0, riovc_port_inject(far, AT(2, 0), 1, 1000));
	ASSERT_EQ(0,
		  riovc_port_watch(far, AT(1, 0), 10, RIOVC_WATCH_WHILE_OPEN));
	ASSERT_EQ(0, riovc_mport_hold(far, 1));
	riovc_core_stop(world.core, false);
	EXPECT_EQ(0, SLEICR(0) + SLEICR(2));
	EXPECT_FALSE(world.handler_held);

	world.devices[0].accesses = 0;
	port_write(0x101, 0, 0);
	riovc_mport_close(near);
	riovc_mport_close(far);
	run(1000);
	EXPECT_EQ(0, world.devices[0].accesses + world.announcements);
	riovc_core_destroy(world.core);
	EXPECT_FALSE(leaked());
}

TEST_HARNESS_MAIN
