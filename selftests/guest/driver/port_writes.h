/* SPDX-License-Identifier: MIT */
/* Part of driver_beside.c: riovc.ko beside the core's own port-write handler. */

#define CRC_ERROR 0x00040000
#define DEGRADED 0x01000000

#define SOON(condition)                                        \
	({                                                     \
		const s64 end = now_ms() + PATIENCE_MS;        \
		bool met;                                      \
		while (!(met = (condition)) && now_ms() < end) \
			usleep(1000);                          \
		met;                                           \
	})

/* That of sw0 towards FREESCALE. Nobody watches it: only the core has the tag. */
static const struct riovc_site sick_port = { RIOVC_SITE_REMOTE, 0xff, 0, 2 };

static int strike_switch(struct model_fault fault)
{
	return ask_fabric(
		&(struct model_request){ .command = MODEL_FAULT,
					 .name = "sw0",
					 .port_number = sick_port.port,
					 .fault = fault });
}

/* With one CRC error. */
static int degrade(struct riovc_mport *host)
{
	struct riovc_rates rates = { sick_port, 7, CRC_ERROR, 0, 0x00010000 };
	struct riovc_mport *sender = NULL;
	u32 value;
	const int error =
		riovc_rates_set(host, &rates) ?:
			strike_switch((struct model_fault){ .mask = MODEL_FAULT_CRC_ERRORS, .crc_errors = 1 }) ?:
			riovc_mport_open("2", &sender) ?:
			riovc_reg_read(sender, 0xff, 0, 0x6c, &value);

	riovc_mport_close(sender);
	return error;
}

static int repeat_port_write(void)
{
	return strike_switch((struct model_fault){
		.mask = MODEL_FAULT_PORT_WRITES, .port_writes = 1 });
}

static bool is_wiped(struct riovc_mport *host)
{
	struct riovc_snapshot port;

	return !riovc_snapshot_take(host, &sick_port, &port) &&
	       !port.regs[RIOVC_SNAP_DETECT] &&
	       !(port.regs[RIOVC_SNAP_STATUS] & DEGRADED);
}

static bool next_port_write(struct riovc_mport *host,
			    struct riovc_link_event *event)
{
	return SOON(!riovc_event_next(host, event->sequence, event) &&
		    event->causes & RIOVC_CAUSE_PORT_WRITE);
}

TEST(the_snapshot_comes_before_the_cores_wipe)
{
	struct riovc_link_event event = {
		.sequence = mport_value(TSI721, RIOVC_A_MPORT_EVENTS),
	};
	const u32 *regs = event.snapshot.regs;
	struct riovc_mport *host;

	ASSERT_EQ(0, riovc_mport_open("0", &host));
	ASSERT_EQ(0, degrade(host));
	ASSERT_TRUE(next_port_write(host, &event));
	EXPECT_TRUE(event.causes & RIOVC_CAUSE_DEGRADED);
	EXPECT_EQ(sick_port.port, event.snapshot.site.port);
	EXPECT_TRUE(regs[RIOVC_SNAP_DETECT] & CRC_ERROR);
	EXPECT_TRUE(regs[RIOVC_SNAP_STATUS] & DEGRADED);
	/* A maintenance packet to 0xff. */
	EXPECT_EQ(0x0008ff00, regs[RIOVC_SNAP_CAPTURE0] & 0x003fff00);
	EXPECT_TRUE(SOON(is_wiped(host)));
	riovc_mport_close(host);
}

TEST(a_hold_keeps_the_core_off)
{
	struct riovc_link_event event = {};
	struct riovc_mport *host, *holder;

	ASSERT_EQ(0, riovc_mport_open("0", &host));
	ASSERT_EQ(0, riovc_mport_open("0", &holder));
	ASSERT_EQ(0, riovc_mport_hold(holder, 1));
	event.sequence = mport_value(TSI721, RIOVC_A_MPORT_EVENTS);
	ASSERT_EQ(0, degrade(host));
	ASSERT_TRUE(next_port_write(host, &event));
	EXPECT_EQ(CRC_ERROR, event.port_write[1] & CRC_ERROR);
	EXPECT_EQ(0, event.snapshot.present);
	/* They are handled in turn, so the core has done with the first. */
	ASSERT_EQ(0, repeat_port_write());
	ASSERT_TRUE(next_port_write(host, &event));
	EXPECT_FALSE(is_wiped(host));

	riovc_mport_close(holder);
	ASSERT_EQ(0, repeat_port_write());
	EXPECT_TRUE(SOON(is_wiped(host)));
	riovc_mport_close(host);
}

TEST(netlink_keeps_captures_from_ordinary_users)
{
	struct genl_message request;
	struct genl_result result;

	EXPECT_LT(0, genl_count(RIOVC_CMD_EVENT_GET, TSI721));
	EXPECT_EQ(0, genl_join_events());

	ASSERT_EQ(0, seteuid(NOBODY_UID));
	EXPECT_EQ(-EPERM, genl_count(RIOVC_CMD_EVENT_GET, TSI721));
	EXPECT_EQ(-EPERM, genl_join_events());
	for (int command = RIOVC_CMD_SNAPSHOT_GET;
	     command <= RIOVC_CMD_EVENT_GET; command++) {
		genl_start(&request, command, NLM_F_ACK);
		genl_put_u32(&request, RIOVC_A_LINK_MPORT, TSI721);
		EXPECT_EQ(-EPERM, genl_run(&request, &result));
	}
}
