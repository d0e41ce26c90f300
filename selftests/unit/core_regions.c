// SPDX-License-Identifier: MIT
/*
 * The rules for windows, regions, queues and grants.
 *
 * riovc-test: unit -
 */
#include "selftests/unit/core_fabric.h"

#define OUTBOUND .flags = RIOVC_WINDOW_OUTBOUND, .destid = PEER
#define EXPECT_NO_WINDOW(error, text, port, bytes, ...)             \
	EXPECT_REFUSED(error, text, port, RIOVC_IOC_WINDOW, window, \
		       .region.size = (bytes), __VA_ARGS__)

static int add_window(struct port *port, u64 address, u32 flags)
{
	return CALL(port, RIOVC_IOC_WINDOW, window, .region.size = 32 * KIB,
		    .address = address, .flags = flags,
		    .destid = flags ? PEER : 0);
}

VIRTUAL_TEST(fabric, a_bad_window_names_its_rule)
{
	struct port *port = self->ports[HOST];

	EXPECT_NO_WINDOW(-EINVAL, "power of two", port, 0);
	EXPECT_NO_WINDOW(-EINVAL, "power of two", port, 12 * KIB);
	EXPECT_NO_WINDOW(-EINVAL, "power of two", port, (1ULL << 32) + 4096);
	EXPECT_NO_WINDOW(-EINVAL, "up to 1 GiB", port, 1ULL << 31);
	EXPECT_NO_WINDOW(-EINVAL, "at least 4 KiB", port, 2 * KIB);
	EXPECT_NO_WINDOW(-EINVAL, "at least 32 KiB", port, 16 * KIB, OUTBOUND);
	EXPECT_NO_WINDOW(-EINVAL, "aligned", port, MIB, .address = MIB / 2);
	EXPECT_NO_WINDOW(-EINVAL, "34 bits", port, MIB, .address = 1ULL << 34);
	EXPECT_NO_WINDOW(-EINVAL, "has no flag", port, MIB, .flags = 3);
	EXPECT_NO_WINDOW(-EINVAL, "physical", port, MIB, .physical = MIB);
	EXPECT_NO_WINDOW(-EINVAL, "open to all", port, MIB, .destid = 1);
	EXPECT_NO_WINDOW(-EINVAL, "too large", port, MIB, .destid = 256,
			 .flags = RIOVC_WINDOW_OUTBOUND);
	EXPECT_NO_WINDOW(-EINVAL, "reserved memory is aligned", port, MIB,
			 .flags = RIOVC_WINDOW_RESERVED, .physical = MIB / 2);
	/* A Tsi721 would take this one, and widen it. */
	EXPECT_NO_WINDOW(-EINVAL, "power of two", port, 12 * KIB,
			 .flags = RIOVC_WINDOW_RESERVED, .physical = WINDOW,
			 .address = WINDOW);

	ASSERT_EQ(0, add_window(port, WINDOW, 0));
	EXPECT_NO_WINDOW(-EADDRINUSE, "overlap", port, 4 * KIB,
			 .address = WINDOW + 28 * KIB);
	ASSERT_EQ(0, add_window(port, WINDOW, RIOVC_WINDOW_OUTBOUND));
	EXPECT_NO_WINDOW(-EADDRINUSE, "already starts", port, MIB,
			 .address = WINDOW, OUTBOUND);
}

VIRTUAL_TEST(fabric, windows_run_out_and_come_back_at_close)
{
	static const struct {
		u32 id, flags, count;
	} kinds[] = { { HOST, 0, 8 },
		      { HOST, RIOVC_WINDOW_OUTBOUND, 8 },
		      { FREESCALE, 0, 4 } };

	for (u32 i = 0; i < 2 * ARRAY_SIZE(kinds); i++) {
		struct port *port = virtual_port(self->rig,
						 node(kinds[i / 2].id));
		const u32 flags = kinds[i / 2].flags;

		for (u32 n = 0; n < kinds[i / 2].count; n++)
			ASSERT_EQ(0, add_window(port, n * 32ULL * KIB, flags));
		EXPECT_EQ(-ENOSPC, add_window(port, WINDOW, flags));
		EXPECT_TRUE(reason_says(port, "used up"));
		port_end(port);
	}
}

static u32 features_of(struct port *port)
{
	struct riovc_info info;

	REQUIRE(!port_call(port, RIOVC_IOC_INFO, &info));
	return info.features;
}

VIRTUAL_TEST(fabric, a_missing_service_is_named)
{
	const u32 both = RIOVC_FEATURE_DMA | RIOVC_FEATURE_OUTBOUND;
	struct port *port = self->ports[FREESCALE];

	EXPECT_EQ(both, features_of(self->ports[HOST]) & both);
	EXPECT_EQ(0, features_of(port) & both);
	EXPECT_NO_WINDOW(-EOPNOTSUPP, "no outbound", port, MIB, OUTBOUND);
	EXPECT_REFUSED(-EOPNOTSUPP, "no DMA", port, RIOVC_IOC_QUEUE, queue,
		       .kind = RIOVC_QUEUE_DMA, .entries = 2);
	EXPECT_REFUSED(-EOPNOTSUPP, "no DMA", port, RIOVC_IOC_BUFFER, buffer,
		       .region.size = 1);
}

VIRTUAL_TEST(fabric, bad_queues_buffers_and_limits_are_refused)
{
	struct port *port = self->ports[HOST];
	struct rings rings;

	EXPECT_EQ(-EINVAL, port->ops->submit(port));
	EXPECT_REFUSED(-EINVAL, "a queue is for", port, RIOVC_IOC_QUEUE, queue,
		       .entries = 2);
	EXPECT_REFUSED(-EINVAL, "power of two", port, RIOVC_IOC_QUEUE, queue,
		       .kind = RIOVC_QUEUE_DMA, .entries = 8192);
	EXPECT_REFUSED(-EINVAL, "power of two", port, RIOVC_IOC_QUEUE, queue,
		       .kind = RIOVC_QUEUE_DOORBELLS, .entries = 6);
	rings_open(&rings, port, RIOVC_QUEUE_DMA, 2, 0);
	EXPECT_REFUSED(-EALREADY, "already", port, RIOVC_IOC_QUEUE, queue,
		       .kind = RIOVC_QUEUE_DMA, .entries = 2);
	rings_close(&rings);
	EXPECT_REFUSED(-EINVAL, "no such region", port, RIOVC_IOC_RELEASE,
		       region, .handle = rings.layout.region.handle);

	EXPECT_REFUSED(-EINVAL, "1 GiB", port, RIOVC_IOC_BUFFER, buffer,
		       .region.size = (1ULL << 32) + 1);
	EXPECT_REFUSED(-EFAULT, "past the end", port, RIOVC_IOC_REGISTER,
		       register, .region.size = 2, .address = U64_MAX);
	EXPECT_REFUSED(-EINVAL, "up to 256", port, RIOVC_IOC_LIMITS, limits,
		       .flags = RIOVC_LIMITS_SET, .alignment = 512);
	EXPECT_REFUSED(-EINVAL, "multiple", port, RIOVC_IOC_LIMITS, limits,
		       .flags = RIOVC_LIMITS_SET, .alignment = 8,
		       .in_flight = 12);
	EXPECT_REFUSED(-EINVAL, "too large", port, RIOVC_IOC_DOORBELL, doorbell,
		       .destid = 256);
}

VIRTUAL_TEST(fabric, a_file_has_only_so_many_regions)
{
	struct port *port = self->ports[HOST];
	static u8 byte;

	for (u32 i = 0; i <= RIOVC_REGIONS_MAX; i++)
		ASSERT_EQ(i < RIOVC_REGIONS_MAX ? 0 : -EMFILE,
			  CALL(port, RIOVC_IOC_REGISTER, register,
			       .region.size = 1, .address = (uintptr_t)&byte));
	EXPECT_TRUE(reason_says(port, "4096 regions"));
}

static int change(FIXTURE_DATA(fabric) * self, u32 mask, u32 value)
{
	const struct riovc_mport_change change = { mask, value, value, value,
						   value };
	const char *why;

	return riovc_core_change(virtual_core(self->rig, node(HOST)), &change,
				 &why);
}

VIRTUAL_TEST(fabric, a_grant_gives_the_direct_path_and_nothing_raw)
{
	struct port *port = virtual_port_as(self->rig, node(HOST), USER);
	struct riovc_mport_report report;

	EXPECT_FALSE(features_of(port) & RIOVC_FEATURE_DIRECT);
	for (u32 i = 0; i < RIOVC_GRANTS_MAX; i++)
		ASSERT_EQ(0, change(self, RIOVC_CHANGE_GRANT, USER + i));
	EXPECT_EQ(0, change(self, RIOVC_CHANGE_GRANT, USER));
	EXPECT_EQ(-ENOSPC, change(self, RIOVC_CHANGE_GRANT, 1));
	EXPECT_TRUE(features_of(port) & RIOVC_FEATURE_DIRECT);

	for (u32 nr = _IOC_NR(RIOVC_IOC_BUFFER);
	     nr <= _IOC_NR(RIOVC_IOC_DOORBELL); nr++) {
		union riovc_call call = {};

		EXPECT_EQ(-EPERM,
			  port->ops->call(port, riovc_call_command(nr), &call));
		EXPECT_TRUE(reason_says(port, "CAP_SYS_RAWIO"));
	}

	EXPECT_EQ(0, change(self, RIOVC_CHANGE_REVOKE, USER));
	EXPECT_EQ(-ENOENT, change(self, RIOVC_CHANGE_REVOKE, USER));
	EXPECT_FALSE(features_of(port) & RIOVC_FEATURE_DIRECT);
	ASSERT_EQ(0, riovc_core_report(virtual_core(self->rig, node(HOST)),
				       &report));
	EXPECT_EQ(RIOVC_GRANTS_MAX - 1, report.grant_count);
	EXPECT_EQ(USER + RIOVC_GRANTS_MAX - 1, report.grants[0]);
	port_end(port);
}

VIRTUAL_TEST(fabric, raw_traffic_needs_an_id_and_pins_it)
{
	struct port *port = self->ports[HOST];
	struct port_region window;

	window_open(port, WINDOW, MIB, &window);
	EXPECT_EQ(-EBUSY, change(self, RIOVC_CHANGE_ID, 9));
	release(port, &window);
	EXPECT_EQ(0, change(self, RIOVC_CHANGE_ID, 9));

	ASSERT_EQ(0,
		  CALL(port, RIOVC_IOC_MAINT, maint, .flags = RIOVC_MAINT_WRITE,
		       .offset = 0x60, .value = 0xffffff));
	EXPECT_NO_WINDOW(-EADDRNOTAVAIL, "no id", port, MIB);
	EXPECT_REFUSED(-EADDRNOTAVAIL, "no id", port, RIOVC_IOC_DOORBELL,
		       doorbell, .destid = PEER);
	EXPECT_REFUSED(-EADDRNOTAVAIL, "no id", port, RIOVC_IOC_QUEUE, queue,
		       .kind = RIOVC_QUEUE_DMA, .entries = 2);
}

static void store(struct port *port, struct port_region *mapped, u8 value)
{
	const struct port_span span = { .length = 1 };

	*port->ops->begin_stores(port, mapped) = value;
	port->ops->flush(port, mapped, &span, 1);
}

VIRTUAL_TEST(fabric, removal_cuts_off_a_peers_memory_and_keeps_ours)
{
	struct riovc_window request = { .region.size = MIB,
					.address = WINDOW,
					OUTBOUND };
	struct port *port = self->ports[HOST];
	struct port_region ours, theirs, view, *mapped;

	window_open(port, WINDOW, MIB, &ours);
	window_open(self->ports[PEER], WINDOW, MIB, &theirs);
	ASSERT_EQ(0, port_call(port, RIOVC_IOC_WINDOW, &request));
	mapped = map(port, &request.region, &view);
	store(port, mapped, 1);
	ours.base[0] = 2;
	virtual_run(self->rig, MS(1));

	remove_mport(self, HOST);
	store(port, mapped, 3);
	virtual_run(self->rig, MS(1));
	EXPECT_EQ(1, theirs.base[0]);
	EXPECT_EQ(2, ours.base[0]);
	release(port, &view);
}

TEST_HARNESS_MAIN
