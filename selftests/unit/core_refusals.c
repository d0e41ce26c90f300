// SPDX-License-Identifier: MIT
/*
 * The driver's core refuses a malformed or excessive request, gives the reason,
 * and keeps nothing of it.
 *
 * riovc-test: unit -
 */
#include "selftests/unit/core_fabric.h"

#define EXPECT_RESERVED(port, ...) \
	EXPECT_REFUSED(-EINVAL, "reserved", port, __VA_ARGS__)

#define SUBSCRIPTIONS_MAX 1024

VIRTUAL_TEST(fabric, reserved_fields_and_unknown_flags_stay_free)
{
	struct port *port = self->ports[HOST];

	EXPECT_RESERVED(port, RIOVC_IOC_BUFFER, buffer,
			.region = { .size = 4 * KIB, .reserved = 1 });
	EXPECT_RESERVED(port, RIOVC_IOC_REGISTER, register, .region.size = 1,
			.flags = 2);
	EXPECT_RESERVED(port, RIOVC_IOC_WINDOW, window, .reserved = 1);
	EXPECT_RESERVED(port, RIOVC_IOC_RELEASE, region, .reserved = 1);
	EXPECT_RESERVED(port, RIOVC_IOC_DOORBELL, doorbell, .reserved = 1);
	EXPECT_RESERVED(port, RIOVC_IOC_SUBSCRIBE, subscribe, .flags = 2);
	EXPECT_RESERVED(port, RIOVC_IOC_LIMITS, limits, .flags = 2);
	EXPECT_RESERVED(port, RIOVC_IOC_PACE, pace, .reserved = 1);
	EXPECT_RESERVED(port, RIOVC_IOC_MAINT, maint, .flags = 4);
	EXPECT_RESERVED(port, RIOVC_IOC_HOLD, hold, .held = 2);
	EXPECT_RESERVED(port, RIOVC_IOC_WATCH, watch, .flags = 4);
	EXPECT_RESERVED(port, RIOVC_IOC_QUEUE, queue, .kind = RIOVC_QUEUE_DMA,
			.entries = 2, .mailbox = 1);
	EXPECT_RESERVED(port, RIOVC_IOC_SETUP, setup, .tx_entries = 2,
			.rx_entries = 2, .fill_entries = 2,
			.pool_limit = RIOVC_SEGMENT_SIZE, .reserved = 1);
}

VIRTUAL_TEST(fabric, values_out_of_range_are_named)
{
	struct port *port = self->ports[HOST];

	EXPECT_REFUSED(-EINVAL, "write type", port, RIOVC_IOC_LIMITS, limits,
		       .flags = RIOVC_LIMITS_SET, .destid = PEER,
		       .write_type = RIOVC_WRITE_ALL + 1);
	EXPECT_REFUSED(-EINVAL, "multiple of 4", port, RIOVC_IOC_MAINT, maint,
		       .offset = 2);
	EXPECT_REFUSED(-ERANGE, "offset", port, RIOVC_IOC_MAINT, maint,
		       .offset = REG_SPACE_SIZE);
	EXPECT_REFUSED(-EINVAL, "pool", port, RIOVC_IOC_SETUP, setup,
		       .tx_entries = 2, .rx_entries = 2, .fill_entries = 2,
		       .pool_limit = RIOVC_SEGMENT_SIZE + 1);
}

VIRTUAL_TEST(fabric, channel_calls_keep_their_order)
{
	struct port *port = self->ports[HOST];
	struct riovc_bind bind = { .name = "c", .peer = PEER };

	EXPECT_REFUSED(-EINVAL, "SETUP", port, RIOVC_IOC_BIND, bind,
		       .name = "c", .peer = PEER);
	ASSERT_EQ(0, set_up_channels(port));
	EXPECT_EQ(-EALREADY, set_up_channels(port));
	EXPECT_REFUSED(-EINVAL, "pool", port, RIOVC_IOC_GROW, grow,
		       .size = 2 * RIOVC_SEGMENT_SIZE);
	EXPECT_REFUSED(-EINVAL, "1 to 63 bytes", port, RIOVC_IOC_BIND, bind,
		       .peer = PEER);

	ASSERT_EQ(0, port_call(port, RIOVC_IOC_BIND, &bind));
	EXPECT_REFUSED(-EINVAL, "this node itself", port, RIOVC_IOC_REDIRECT,
		       redirect, .binding = bind.binding, .peer = HOST);
	EXPECT_REFUSED(-EINVAL, "no such binding", port, RIOVC_IOC_REDIRECT,
		       redirect, .binding = bind.binding + 1, .peer = OTHER);
	EXPECT_REFUSED(-ENOTCONN, "connected", port, RIOVC_IOC_ATTACH, landing,
		       .binding = bind.binding);
	EXPECT_EQ(0, CALL(port, RIOVC_IOC_UNBIND, handle,
			  .binding = bind.binding));
}

VIRTUAL_TEST(fabric, a_subscription_that_does_not_fit_is_undone)
{
	struct port *port = self->ports[HOST];
	const u16 first = 0x8000, end = first + 2 * (SUBSCRIPTIONS_MAX - 1);
	struct rings rings;

	/* Every other value, and room for one range more. */
	listen_to(&rings, port, 2, first, first);
	for (u16 info = first + 2; info < end; info += 2)
		ASSERT_EQ(0, CALL(port, RIOVC_IOC_SUBSCRIBE, subscribe,
				  .first = info, .last = info));
	EXPECT_REFUSED(-ENOSPC, "at most 1024 ranges", port,
		       RIOVC_IOC_SUBSCRIBE, subscribe, .first = first,
		       .last = first + 4, .flags = RIOVC_SUBSCRIBE_UNCLAIMED);
	EXPECT_EQ(0, CALL(port, RIOVC_IOC_SUBSCRIBE, subscribe,
			  .first = first + 1, .last = first + 1));
}

static int change(struct virtual_rig *rig, struct riovc_mport_change wanted,
		  const char *text)
{
	const char *why = "";
	const int error = riovc_core_change(virtual_core(rig, node(HOST)),
					    &wanted, &why);

	return strstr(why, text) ? error : 0;
}

#define CHANGE(text, what, ...)                                          \
	change(self->rig,                                                \
	       (struct riovc_mport_change){ .mask = RIOVC_CHANGE_##what, \
					    __VA_ARGS__ },               \
	       text)

VIRTUAL_TEST(fabric, an_id_or_a_mailbox_in_use_stays)
{
	struct rings rings;

	EXPECT_EQ(-EINVAL, CHANGE("at most 0xfe", ID, .id = 0xff));
	rings_open(&rings, self->ports[HOST], RIOVC_QUEUE_MESSAGES, 2, 3);
	EXPECT_EQ(-EBUSY, CHANGE("taken that mailbox", MAILBOX, .mailbox = 3));
	ASSERT_EQ(0, set_up_channels(self->ports[HOST]));
	EXPECT_EQ(-EBUSY, CHANGE("a Tsi721 keeps the id", ID, .id = 9));
	remove_mport(self, HOST);
	EXPECT_EQ(-ENODEV, CHANGE("gone", ID, .id = 9));
}

TEST_HARNESS_MAIN
