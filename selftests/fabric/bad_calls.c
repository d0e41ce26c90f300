// SPDX-License-Identifier: MIT
/*
 * Calls on contexts, groups, raw handles and links that cannot be carried out
 * say why: for a bad argument, for what the hardware lacks, or for an mport
 * that is gone.
 *
 * riovc-test: memory selftests/plans/mixed.yaml
 */
#include <poll.h>

#include <riovc/errors.h>
#include <riovc/group.h>
#include <riovc/link.h>
#include <riovc/raw.h>

#include "selftests/fabric/pair.h"
#include "selftests/support/refusal.h"

static const struct riovc_site own_port = {};
static const int ids[] = { TSI721_A, TSI721_B };

static struct riovc_mport *mport_named(const char *name)
{
	struct riovc_mport *mport;

	REQUIRE(!riovc_mport_open(name, &mport));
	return mport;
}

TEST(a_context_has_so_many_ports)
{
	struct riovc_context *context = context_on(TSI721_A, NULL);
	int port, last = 0;

	EXPECT_INVALID("no port 1", riovc_context_id(context, 1));
	while ((port = riovc_context_add_port(context, "pe1")) > 0)
		last = port;
	EXPECT_FAILS(-EMFILE, "a context has at most", port);
	EXPECT_EQ(TSI721_B, riovc_context_id(context, last));
	riovc_context_free(context);
}

TEST(a_later_segment_is_no_buffer)
{
	struct pair pair = pair_start(TSI721_A, TSI721_B, NULL);
	struct riovc_buf *buf, *clone;

	ASSERT_EQ(0, riovc_alloc(pair.out, 3UL * RIOVC_SEGMENT_MIN, &buf, 0));
	EXPECT_INVALID("a later segment",
		       riovc_buf_clone(riovc_buf_next(buf), &clone));
	EXPECT_EQ(0, riovc_buf_trim(buf, RIOVC_SEGMENT_MIN + 1));
	EXPECT_EQ(1, riovc_buf_size(riovc_buf_next(buf)));
	ASSERT_EQ(0, riovc_send_buf(pair.out, buf, PATIENCE));
	ASSERT_EQ(0, riovc_recv_buf(pair.in, &buf, PATIENCE));
	EXPECT_EQ(RIOVC_SEGMENT_MIN + 1, riovc_buf_length(buf));
	riovc_release(buf);
	EXPECT_TRUE(pair_end(&pair));
}

TEST(a_group_names_what_it_lacks)
{
	struct riovc_context *context = context_on(TSI721_A, NULL);
	struct riovc_group_multicast multicast = { .address = 0x10000000,
						   .size = 0x100000,
						   .id = 0x80 };
	struct riovc_group *group;
	struct riovc_buf *buf;

#define OPEN(options) \
	riovc_group_open(context, "g", ids, 2, &multicast, 0, options, &group)
	EXPECT_INVALID("no port 1", OPEN(OPTIONS({ RIOVC_OPT_PORT, 1 })));
	multicast.reserved[3] = 1;
	EXPECT_INVALID("reserved", OPEN(NULL));
	multicast.reserved[3] = 0;
	multicast.from = -1;
	EXPECT_INVALID("from -1", OPEN(NULL));

	multicast.from = FREESCALE_A;
	ASSERT_EQ(0, OPEN(NULL));
	EXPECT_STREQ("its sender, node 2, is not a member",
		     riovc_group_multicast_error(group));
	riovc_group_close(group, RIOVC_NOWAIT);
	multicast.from = TSI721_A;
	multicast.size = 64;
	ASSERT_EQ(0, OPEN(NULL));
	EXPECT_NE(NULL, strstr(riovc_group_multicast_error(group), "fewer"));
	EXPECT_EQ(0, riovc_group_stat(group, RIOVC_GROUP_STAT_MULTICAST_MAX));

	EXPECT_EQ(RIOVC_GROUP_MEMBER(0),
		  riovc_group_members(group, RIOVC_GROUP_SELF));
	EXPECT_INVALID("no group statistic 99", riovc_group_stat(group, 99));
	EXPECT_INVALID("no event", riovc_group_watch(group, 0x80, 0, NULL));
	EXPECT_EQ(-EMSGSIZE, riovc_group_alloc(group, U32_MAX, &buf, 0));
	riovc_context_free(context);
}

TEST(a_raw_handle_names_the_broken_rule)
{
	struct riovc_raw_transfer transfer = { .peer = TSI721_B, .length = 8 };
	struct riovc_peer_limits limits = { .write_type = 4 };
	struct riovc_mbox *mbox;
	struct riovc_raw *raw;
	struct riovc_mem *mem;
	u8 message[8];

	ASSERT_EQ(0, riovc_raw_open("host", &raw));
	ASSERT_EQ(0, riovc_mem_alloc(raw, 8, &transfer.mem));
	transfer.flags = RIOVC_RAW_READ | RIOVC_RAW_ACK_ALL;
	EXPECT_INVALID("no write type", riovc_raw_submit(raw, &transfer, 1));
	transfer.flags = RIOVC_RAW_RING | RIOVC_RAW_POSTED;
	EXPECT_INVALID("posted", riovc_raw_submit(raw, &transfer, 1));
	EXPECT_INVALID("a write type is 0 to 3",
		       riovc_raw_set_limits(raw, TSI721_B, &limits));
	limits = (struct riovc_peer_limits){ .reserved[4] = 1 };
	EXPECT_INVALID("reserved",
		       riovc_raw_set_limits(raw, TSI721_B, &limits));
	EXPECT_EQ(-EINVAL, riovc_raw_get_limits(raw, 0x10000, &limits));
	EXPECT_FAILS(-EOPNOTSUPP, "no reserved memory",
		     riovc_mem_inbound_reserved(raw, 0x10000000, 0x1000,
						0x20000000, &mem));
	riovc_raw_close(raw);

	ASSERT_EQ(0, riovc_mbox_open("host", 3, 0, &mbox));
	EXPECT_INVALID("at most 4096 bytes",
		       riovc_mbox_recv(mbox, message, 4097, RIOVC_NOWAIT));
	riovc_mbox_close(mbox);
}

static int lanes_of(struct riovc_mport *mport)
{
	struct riovc_snapshot snapshot;

	REQUIRE(!riovc_snapshot_take(mport, &own_port, &snapshot));
	return (int)riovc_link_value(&snapshot, RIOVC_LINK_LANES);
}

TEST(a_port_is_held_only_to_what_it_can_do)
{
	struct riovc_mport *mport = mport_named("pe2");
	struct riovc_recovery recovery = { .reserved[3] = 1 };
	u32 value;

	EXPECT_INVALID("not 3", riovc_link_force_lanes(mport, &own_port, 3));
	EXPECT_EQ(0, riovc_link_force_lanes(mport, &own_port, 1));
	EXPECT_EQ(1, lanes_of(mport));
	EXPECT_EQ(0, riovc_link_force_lanes(mport, &own_port, 4));
	EXPECT_EQ(4, lanes_of(mport));
	EXPECT_INVALID("not 4", riovc_link_force_gbaud(mport, &own_port, 4));
	EXPECT_FAILS(-EOPNOTSUPP, "does not support 12.5 Gbaud",
		     riovc_link_force_gbaud(mport, &own_port, 12.5));
	EXPECT_INVALID("an id is",
		       riovc_reg_read(mport, 0x10000, 0, 0, &value));
	EXPECT_INVALID("no such flag, remedy or field",
		       riovc_link_recover(mport, &recovery));

	ASSERT_EQ(0, riovc_link_enable(mport, &own_port, 0));
	EXPECT_INVALID("disabled", riovc_link_retrain(mport, &own_port));
	recovery = (struct riovc_recovery){};
	EXPECT_FAILS(-ENETDOWN, "disabled",
		     riovc_link_recover(mport, &recovery));
	EXPECT_EQ(0, riovc_link_force_lanes(mport, &own_port, RIOVC_LANES_ANY));
	EXPECT_EQ(0, riovc_link_enable(mport, &own_port, 1));
	riovc_mport_close(mport);
}

TEST(error_settings_must_agree)
{
	struct riovc_mport *mport = mport_named("host");
	struct riovc_err_settings *settings;

	ASSERT_EQ(0, riovc_err_new(&settings));
	EXPECT_INVALID("named 'bogus'",
		       riovc_err_option(settings, "bogus", "1"));
	EXPECT_INVALID("no flag 0x80",
		       riovc_err_apply(mport, &own_port, settings, 0x80));
	ASSERT_EQ(0, riovc_err_option(settings, "ttl", "10ms"));
	ASSERT_EQ(0, riovc_err_option(settings, "response-timeout", "5ms"));
	EXPECT_INVALID("must exceed ttl", riovc_err_check(settings));
	riovc_err_free(settings);
	riovc_mport_close(mport);
}

/* Last, as the mport stays gone. */
TEST(every_handle_reports_that_its_mport_is_gone)
{
	struct riovc_context *context = context_on(TSI721_B, NULL);
	struct pollfd descriptor = { .fd = riovc_fd(context),
				     .events = POLLIN };
	struct riovc_mport *mport = mport_named("pe1");
	struct riovc_snapshot snapshot;
	struct riovc_channel *channel;
	struct riovc_db_event bell;
	struct riovc_group *group;
	struct riovc_event event;
	struct riovc_db *db;
	u32 source;

	ASSERT_EQ(0, riovc_group_open(context, "g", ids, 2, NULL, 0, NULL,
				      &group));
	ASSERT_EQ(0, riovc_db_open("pe1", 0, &db));
	steer(TSI721_B, &(struct model_request){ .command = MODEL_REMOVE });

#define EXPECT_GONE(call) EXPECT_FAILS(-ENODEV, "the mport is gone", call)
	EXPECT_EQ(1, poll(&descriptor, 1, PATIENCE));
	EXPECT_GONE(riovc_poll(context, &event, 1, PATIENCE));
	EXPECT_GONE(riovc_open(context, "c", TSI721_A, NULL, &channel));
	EXPECT_GONE(riovc_group_send(group, RIOVC_GROUP_ALL, "x", 1, PATIENCE));
	EXPECT_GONE(riovc_group_recv(group, &source, &bell, 1, PATIENCE));
	EXPECT_GONE(riovc_db_recv(db, &bell, 1, PATIENCE));
	EXPECT_GONE(riovc_snapshot_take(mport, &own_port, &snapshot));
	EXPECT_GONE(riovc_link_force_lanes(mport, &own_port, 1));
	EXPECT_GONE(riovc_link_force_gbaud(mport, &own_port, 0));
	riovc_mport_close(mport);
	riovc_db_close(db);
	riovc_context_free(context);
	EXPECT_FALSE(leaked());
}

TEST_HARNESS_MAIN
