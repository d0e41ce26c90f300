// SPDX-License-Identifier: MIT
/*
 * Snapshots and events through the driver, in real time. The tests run in order,
 * and the last removes an mport.
 *
 * riovc-test: memory,stock,i386,ppc,debug selftests/plans/mixed.yaml
 * riovc-share: debug mixed
 */
#include <poll.h>
#include <time.h>

#include <riovc/decode.h>
#include <riovc/watch.h>

#include "selftests/fabric/pair.h"

#define SWITCH_0 4 /* for steer() */
#define CRC 0x00040000
#define DEGRADED_AT 10
#define FAILED_AT 20
#define LEAK_EACH_SECOND 0x08000000
#define ERROR_GAP_MS 100
#define STORM 100000

static const struct riovc_site own = { .port = RIOVC_PORT_ENTRY };

FIXTURE(watch)
{
	struct riovc_mport *host, *peer;
	u64 seen; /* of the host's events */
};

FIXTURE_SETUP(watch)
{
	struct riovc_link_event event;

	ASSERT_EQ(0, riovc_mport_open("0", &self->host));
	ASSERT_EQ(0, riovc_mport_open("2", &self->peer));
	while (!riovc_event_next(self->host, self->seen, &event))
		self->seen = event.sequence;
}

FIXTURE_TEARDOWN(watch)
{
	riovc_mport_close(self->host);
	riovc_mport_close(self->peer);
}

static u64 date(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void fault(int node, u32 port, struct model_fault what)
{
	steer(node, &(struct model_request){ .command = MODEL_FAULT,
					     .port_number = port,
					     .fault = what });
}

static u32 read_own(struct riovc_mport *mport, enum riovc_snap reg)
{
	struct riovc_snapshot snapshot;

	REQUIRE(!riovc_snapshot_take(mport, &own, &snapshot));
	REQUIRE(riovc_snapshot_has(&snapshot, reg));
	return snapshot.regs[reg];
}

/* Moves on through the history to the first event that has @cause. */
static bool has_come(FIXTURE_DATA(watch) * self, u32 cause,
		     struct riovc_link_event *event)
{
	while (!riovc_event_next(self->host, self->seen, event)) {
		self->seen = event->sequence;
		if (event->causes & cause)
			return true;
	}
	return false;
}

CASE(watch, a_port_reads_the_same_from_near_and_far)
{
	const struct riovc_site far = { RIOVC_SITE_REMOTE, FREESCALE_A, 0xff,
					RIOVC_PORT_ENTRY };
	struct riovc_rates rates = { far, 7, CRC, 0x04010000, 0x30100000 };
	struct riovc_snapshot near, seen;

	ASSERT_EQ(0, riovc_rates_set(self->host, &rates));
	ASSERT_EQ(0, riovc_snapshot_take(self->host, &far, &seen));
	ASSERT_EQ(0, riovc_snapshot_take(self->peer, &own, &near));
	EXPECT_EQ(near.present, seen.present);
	EXPECT_EQ(0x06000007, near.regs[RIOVC_SNAP_ERROR_BLOCK]);
	EXPECT_EQ(0x30100000, near.regs[RIOVC_SNAP_THRESHOLDS]);
	EXPECT_TRUE(riovc_snapshot_has(&near, RIOVC_SNAP_SLCSR));
	/* The ackIDs count the reads themselves. */
	seen.regs[RIOVC_SNAP_ACKIDS] = near.regs[RIOVC_SNAP_ACKIDS];
	EXPECT_EQ(0, memcmp(near.regs, seen.regs, sizeof(near.regs)));
}

struct bucket {
	u64 start;
	u32 errors;
};

/* Error n hits a read of a register of its own, and never comes early. */
static void fill_until(FIXTURE_DATA(watch) * self, struct bucket *bucket,
		       u32 status)
{
	u32 value;

	while (!(read_own(self->host, RIOVC_SNAP_STATUS) & status)) {
		const u32 n = ++bucket->errors;

		while (date() <
		       bucket->start + n * NSEC_PER_MSEC * ERROR_GAP_MS)
			usleep(1000);
		fault(TSI721_A, 0,
		      (struct model_fault){ .mask = MODEL_FAULT_CRC_ERRORS,
					    .crc_errors = 1 });
		REQUIRE(!riovc_reg_read(self->peer, TSI721_A, 0xff,
					0x8000 + 4 * n, &value));
	}
}

static void expect_threshold(struct __test_metadata *_metadata,
			     FIXTURE_DATA(watch) * self,
			     const struct bucket *bucket, u32 cause,
			     u32 threshold)
{
	const u64 leaks = (date() - bucket->start) / NSEC_PER_SEC;
	struct riovc_link_event event;
	struct riovc_packet packet;
	const u32 *regs = event.snapshot.regs;

	ASSERT_TRUE(EVENTUALLY(has_come(self, cause, &event)));
	printf("# %s after %u errors and %u ms\n", riovc_cause_name(cause),
	       bucket->errors,
	       (u32)((event.snapshot.time - bucket->start) / NSEC_PER_MSEC));
	EXPECT_LE(threshold, bucket->errors);
	EXPECT_GE(threshold + leaks, bucket->errors);
	EXPECT_LE(bucket->start + bucket->errors * NSEC_PER_MSEC * ERROR_GAP_MS,
		  event.snapshot.time + NSEC_PER_MSEC * ERROR_GAP_MS);
	EXPECT_EQ(threshold, regs[RIOVC_SNAP_RATE] >> 8 & 0xff);

	EXPECT_STREQ("packet-crc",
		     riovc_port_error(regs[RIOVC_SNAP_DETECT] & CRC)->name);
	ASSERT_EQ(0, riovc_capture_packet(&event.snapshot, &packet));
	EXPECT_EQ(8, packet.fields[RIOVC_PACKET_FTYPE]);
	EXPECT_EQ(FREESCALE_A, packet.fields[RIOVC_PACKET_SRCID]);
	EXPECT_EQ(TSI721_A, packet.fields[RIOVC_PACKET_DESTID]);
	EXPECT_LT(0x8000, packet.fields[RIOVC_PACKET_ADDRESS]);
	EXPECT_GE(0x8000 + 4 * bucket->errors,
		  packet.fields[RIOVC_PACKET_ADDRESS]);
}

/* Ten errors and one leak a second: degraded after 1.1 s, failed after 2.2. */
CASE(watch, crc_errors_raise_degraded_and_then_failed)
{
	struct riovc_rates rates = { own, 7, CRC, LEAK_EACH_SECOND,
				     FAILED_AT << 24 | DEGRADED_AT << 16 };
	struct bucket bucket = { .start = date() };

	ASSERT_EQ(0, riovc_rates_set(self->host, &rates));
	fill_until(self, &bucket, 0x01000000);
	expect_threshold(_metadata, self, &bucket, RIOVC_CAUSE_DEGRADED,
			 DEGRADED_AT);
	fill_until(self, &bucket, 0x02000000);
	expect_threshold(_metadata, self, &bucket, RIOVC_CAUSE_FAILED,
			 FAILED_AT);
}

CASE(watch, a_hold_and_an_injection_end_with_their_handle)
{
	const struct riovc_site port = { RIOVC_SITE_REMOTE, TSI721_B, 0, 2 };
	const u32 rare = 0x800fffff;
	struct riovc_link_event event;
	struct riovc_mport *other;

	ASSERT_EQ(0, riovc_mport_open("2", &other));
	ASSERT_EQ(0, riovc_port_inject(other, &own, rare, 20));
	EXPECT_TRUE(EVENTUALLY(!read_own(other, RIOVC_SNAP_SLEICR)));
	ASSERT_EQ(0, riovc_port_inject(other, &own, rare, RIOVC_INJECT_MS_MAX));
	EXPECT_EQ(rare, read_own(other, RIOVC_SNAP_SLEICR));
	ASSERT_EQ(0, riovc_mport_hold(other, 1));
	EXPECT_EQ(-EBUSY, riovc_mport_hold(self->peer, 1));
	riovc_mport_close(other);
	EXPECT_EQ(0, read_own(self->peer, RIOVC_SNAP_SLEICR));
	EXPECT_EQ(0, riovc_mport_hold(self->peer, 1));

	/* This hold has a port-write handler to wait for. */
	ASSERT_EQ(0, riovc_port_watch(self->host, &port, RIOVC_POLL_NEVER,
				      RIOVC_WATCH_WHILE_OPEN));
	fault(SWITCH_0, 4,
	      (struct model_fault){ .mask = MODEL_FAULT_PORT_WRITES,
				    .port_writes = 1 });
	ASSERT_TRUE(EVENTUALLY(has_come(self, RIOVC_CAUSE_PORT_WRITE, &event)));
	EXPECT_EQ(4, event.snapshot.site.port);
	EXPECT_EQ(event.port_write[0], event.snapshot.regs[RIOVC_SNAP_TAG]);
	EXPECT_EQ(0, riovc_mport_hold(self->host, 1));
}

/* The 32-bit builds have no libmnl, and so no listings. */
#ifdef __LP64__

static int keep_if_down(const struct riovc_link_event *event, void *kept)
{
	if (event->causes & RIOVC_CAUSE_LINK_DOWN)
		memcpy(kept, event, sizeof(*event));
	return 0;
}

CASE(watch, a_monitor_and_the_listing_give_the_same_event)
{
	const struct riovc_site port = { RIOVC_SITE_REMOTE, TSI721_B, 1, 1 };
	struct riovc_link_event event, listed = {}, kept;
	struct riovc_monitor *monitor;
	struct pollfd readable = { .events = POLLIN };

	EXPECT_EQ(-ENODEV, riovc_monitor_open(7, &monitor));
	ASSERT_EQ(0, riovc_monitor_open(FREESCALE_A, &monitor));
	ASSERT_EQ(0, riovc_port_watch(self->peer, &port, 10,
				      RIOVC_WATCH_WHILE_OPEN));
	set_link(TSI721_B, false);
	readable.fd = riovc_monitor_fd(monitor);
	EXPECT_EQ(1, poll(&readable, 1, PATIENCE));
	do {
		ASSERT_EQ(0, riovc_monitor_next(monitor, &event, PATIENCE));
		EXPECT_EQ(FREESCALE_A, event.mport);
	} while (!(event.causes & RIOVC_CAUSE_LINK_DOWN));

	ASSERT_EQ(0, riovc_list_events(FREESCALE_A, keep_if_down, &listed));
	ASSERT_EQ(0, riovc_event_next(self->peer, event.sequence - 1, &kept));
	EXPECT_EQ(0, memcmp(&port, &kept.snapshot.site, sizeof(port)));
	EXPECT_EQ(0, memcmp(&kept, &event, sizeof(kept)));
	EXPECT_EQ(0, memcmp(&kept, &listed, sizeof(kept)));
	/* A later look at the port may add an event. */
	EXPECT_TRUE(
		EVENTUALLY(riovc_monitor_next(monitor, &event, 0) == -EAGAIN));
	EXPECT_TRUE(EVENTUALLY(riovc_monitor_next(monitor, &event, 20) ==
			       -ETIMEDOUT));
	riovc_monitor_close(monitor);
	set_link(TSI721_B, true);
}

static int keep_info(const struct riovc_mport_info *info, void *kept)
{
	memcpy(kept, info, sizeof(*info));
	return 0;
}

static struct riovc_mport_info host_info(void)
{
	struct riovc_mport_info info;

	REQUIRE(!riovc_list_mports(TSI721_A, keep_info, &info));
	return info;
}

/* Of the kernel, or else of the fabric, which is the other end of its socket. */
static long driver_kib(void)
{
	const char *label = getenv("RIOVC_KERNEL") ? "SUnreclaim:" : "RssAnon:";
	char path[64] = "/proc/meminfo", line[128];
	struct memory_message message;
	long kib = -1;
	FILE *file;

	if (!getenv("RIOVC_KERNEL")) {
		const int fd = memory_connect_ours(&message);
		socklen_t size = sizeof(struct ucred);
		struct ucred fabric;

		REQUIRE(!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &fabric,
				    &size));
		close(fd);
		snprintf(path, sizeof(path), "/proc/%d/status", fabric.pid);
	}
	file = fopen(path, "r");
	REQUIRE(file);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, label, strlen(label)))
			kib = strtol(line + strlen(label), NULL, 10);
	fclose(file);
	REQUIRE(kib > 0);
	return kib;
}

/* Until so many have reached the driver, for a full queue loses some. */
static void weather(const struct pair *pair, u32 count)
{
	const u64 goal = host_info().port_writes + count;

	for (u32 sent = 0; host_info().port_writes < goal;) {
		fault(SWITCH_0, 2,
		      (struct model_fault){ .mask = MODEL_FAULT_PORT_WRITES,
					    .port_writes = count });
		for (u32 i = 0; i < 200; i++, sent++) {
			REQUIRE(!send_numbered(pair->out, sent, 1000,
					       PATIENCE));
			REQUIRE(receives_numbered(pair->in, sent, 1000));
			usleep(500);
		}
	}
	fault(SWITCH_0, 2,
	      (struct model_fault){ .mask = MODEL_FAULT_PORT_WRITES });
}

/*
 * KASAN keeps what is freed, so its kernel's memory is never flat.
 * riovc-only: memory,stock a_storm_leaves_memory_flat_and_channels_running
 */
CASE(watch, a_storm_leaves_memory_flat_and_channels_running)
{
	const struct riovc_site port = { RIOVC_SITE_REMOTE, TSI721_B, 0, 2 };
	struct pair pair = pair_start(FREESCALE_A, TSI721_A, NULL);
	struct riovc_link_event event = {};
	struct riovc_mport_info info;
	u32 kept = 0, thresholds = 0;
	long before;

	ASSERT_EQ(0, riovc_port_watch(self->host, &port, RIOVC_POLL_NEVER,
				      RIOVC_WATCH_WHILE_OPEN));
	weather(&pair, STORM / 20);
	before = driver_kib();
	weather(&pair, STORM);
	printf("# from %ld to %ld KiB\n", before, driver_kib());
	/* The smallest allocation for each port-write would make 800. */
	EXPECT_GT(before + 512, driver_kib());

	info = host_info();
	EXPECT_LT(info.port_writes / 2, info.events_dropped);
	for (; !riovc_event_next(self->host, event.sequence, &event); kept++)
		thresholds += !!(event.causes &
				 (RIOVC_CAUSE_DEGRADED | RIOVC_CAUSE_FAILED));
	EXPECT_GE(256, kept);
	EXPECT_EQ(2, thresholds);
	EXPECT_TRUE(pair_end(&pair));
}

#endif

CASE(watch, an_mport_may_go_while_it_is_held_and_watching)
{
	const struct riovc_site port = { RIOVC_SITE_REMOTE, TSI721_B, 0, 2 };
	struct riovc_snapshot snapshot;

	ASSERT_EQ(0, riovc_port_watch(self->host, &port, 10, 0));
	ASSERT_EQ(0, riovc_port_inject(self->peer, &own, 0x800fffff, 100000));
	ASSERT_EQ(0, riovc_mport_hold(self->peer, 1));
	fault(SWITCH_0, 2,
	      (struct model_fault){ .mask = MODEL_FAULT_PORT_WRITES,
				    .port_writes = load_of(2000) });
	steer(TSI721_A, &(struct model_request){ .command = MODEL_REMOVE });
	steer(FREESCALE_A, &(struct model_request){ .command = MODEL_REMOVE });
	EXPECT_EQ(-ENODEV, riovc_snapshot_take(self->host, &own, &snapshot));
	EXPECT_EQ(-ENODEV, riovc_mport_hold(self->peer, 0));
}

TEST_HARNESS_MAIN
