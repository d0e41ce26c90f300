// SPDX-License-Identifier: MIT
/*
 * A trace names the register at which a packet is lost, and tables can be read
 * and set by hand.
 *
 * riovc-test: unit -
 */
#include "selftests/support/refusal.h"
#include "selftests/support/virtual_fabric.h"

/* The manager has no DMA, so it cannot read the DSPs' registers. */
#define CHAIN                                                               \
	"version: 1\nnodes:\n"                                              \
	"- {name: n0, part: mpc8548, id: 0, role: host}\n"                  \
	"- {name: n1, part: tsi721, id: 1}\n"                               \
	"- {name: n2, part: tsi721, id: 2}\n"                               \
	"- {name: n3, part: generic-endpoint, id: 3}\n"                     \
	"- {name: d0, part: c6472, id: 0x10}\n"                             \
	"- {name: d1, part: c6472, id: 0x11}\n"                             \
	"- {name: s0, part: cps1848}\n"                                     \
	"links:\n"                                                          \
	"- {ends: [n0/0, s0/0]}\n- {ends: [n1/0, s0/1]}\n"                  \
	"- {ends: [n2/0, s0/2]}\n- {ends: [n3/0, s0/3]}\n"                  \
	"- {ends: [d0/0, s0/4]}\n- {ends: [d0/1, d1/0]}\n"                  \
	"multicast:\n- {name: all, id: 0x80, from: n0, members: [n1, n2], " \
	"address: 0x10000000, size: 0x1000}\n"

#define ENDPOINT 0xff
#define CONTROL(port) (MODEL_SERIAL_BLOCK + 0x20 * (port) + REG_PORT_CONTROL)

__printf(2, 3) static void note_line(struct managed *it, const char *format,
				     ...)
{
	const size_t used = strlen(it->findings);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(it->findings + used, sizeof(it->findings) - used, format,
		  arguments);
	va_end(arguments);
}

static void note_hop(const struct riovc_hop *hop, void *it)
{
	note_line(it, "%s %s%s, %s: %s\n", hop->device,
		  riovc_verdict_name(hop->verdict),
		  hop->flags & RIOVC_HOP_ASSUMED ? " if as planned" : "",
		  hop->reg ?: "no register", hop->why);
}

static void note_route(const struct riovc_route *route, void *it)
{
	note_line(it, "%s %u-%u by %u\n", route->device, route->first,
		  route->last, route->port);
}

/* These two leave their lines where found() looks. */
static int trace(struct managed *it, const char *from, u32 id)
{
	*it->findings = '\0';
	return riovc_fabric_trace(it->fabric, from, id, note_hop, it);
}

static int routes(struct managed *it, const char *device)
{
	*it->findings = '\0';
	return riovc_fabric_routes(it->fabric, device, note_route, it);
}

static void poke(struct managed *it, const char *name, u32 offset, u32 value)
{
	REQUIRE(!riovc_reg_write(mport_of(it, name), RIOVC_LOCAL, 0, offset,
				 value));
}

static void poke_s0(struct managed *it, u32 offset, u32 value)
{
	REQUIRE(!riovc_reg_write(mport_of(it, "n0"), ENDPOINT, 0, offset,
				 value));
}

static void clear_in_s0(struct managed *it, u32 offset, u32 bits)
{
	u32 value;

	REQUIRE(!riovc_reg_read(mport_of(it, "n0"), ENDPOINT, 0, offset,
				&value));
	poke_s0(it, offset, value & ~bits);
}

FABRIC_TEST(a_port_that_is_not_enabled_drops_either_way)
{
	struct managed *it = &self->it;

	managed_start(it, CHAIN, false);
	clear_in_s0(it, CONTROL(1), REG_PORT_CONTROL_OUTPUT_ENABLE);
	EXPECT_EQ(1, trace(it, "n2", 1));
	EXPECT_TRUE(found(it, "s0 dropped, PnCCSR: port 1 is"));
	EXPECT_FALSE(rings(it, "n2", "n1"));

	clear_in_s0(it, CONTROL(2), REG_PORT_CONTROL_INPUT_ENABLE);
	EXPECT_EQ(1, trace(it, "n2", 0));
	EXPECT_TRUE(found(it, "s0 dropped, PnCCSR: port 2 is"));
	EXPECT_FALSE(rings(it, "n2", "n0"));
}

FABRIC_TEST(an_id_with_no_route_takes_the_default_port)
{
	struct managed *it = &self->it;

	managed_start(it, CHAIN, false);
	inside(it, "s0")->registers.default_route = 3;
	EXPECT_EQ(1, trace(it, "n1", 0x55));
	EXPECT_TRUE(found(it, "DEFAULT_PORT: id 0x55 takes the default port"));
	EXPECT_TRUE(found(it, "n3 dropped, BASE_ID: its id is 0x3, not 0x55"));
}

FABRIC_TEST(a_freescale_takes_a_second_id_or_all)
{
	struct managed *it = &self->it;

	managed_start(it, CHAIN, false);
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s0", 0x55, 0));
	poke(it, "n0", REG_FSL_AACR, 0);
	EXPECT_EQ(1, trace(it, "n1", 0x55));
	EXPECT_TRUE(found(it, "n0 dropped, PnADIDCSR"));

	poke(it, "n0", REG_FSL_ADIDCSR, REG_FSL_ADIDCSR_ENABLE | 0x55 << 16);
	trace(it, "n1", 0x55);
	EXPECT_TRUE(found(it, "n0 delivered, PnADIDCSR: this is its second"));
	poke(it, "n0", REG_FSL_AACR, REG_FSL_AACR_ACCEPT_ALL);
	trace(it, "n1", 0x55);
	EXPECT_TRUE(found(it, "n0 delivered, PnAACR: it accepts every id"));
}

FABRIC_TEST(a_sender_needs_an_id_and_leave_to_send)
{
	struct managed *it = &self->it;

	managed_start(it, CHAIN, false);
	inside(it, "n1")->registers.general_control = 0;
	EXPECT_EQ(1, trace(it, "n1", 2));
	EXPECT_TRUE(found(it, "n1 dropped, GCCSR: it may not send requests"));
	inside(it, "n2")->registers.base_id = 0x00ffffff;
	EXPECT_EQ(1, trace(it, "n2", 1));
	EXPECT_TRUE(found(it, "n2 dropped, BASE_ID: it has no id"));
	EXPECT_INVALID("ids have 8 bits", trace(it, "n0", 0x100));
}

FABRIC_TEST(what_cannot_be_seen_is_unknown_and_not_lost)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	set_answers(it, "n3", MODEL_ANSWERS_NONE);
	EXPECT_EQ(1, trace(it, "n0", 3));
	EXPECT_TRUE(found(it, "s3 unknown, no register: the scan finds noth"));

	inside(it, "s1")->registers.host_lock = 7;
	EXPECT_EQ(1, trace(it, "n0", 1));
	EXPECT_TRUE(found(it, "s1 unknown, no register: another host holds"));
	EXPECT_FAILS(-EAGAIN, "host 0x7 holds the lock of s1",
		     routes(it, "s1"));
	EXPECT_LT(0, routes(it, NULL));
	EXPECT_TRUE(found(it, "locked s1"));
}

FABRIC_TEST(a_dsp_that_cannot_be_read_is_taken_to_follow_the_plan)
{
	struct managed *it = &self->it;

	managed_start(it, CHAIN, false);
	EXPECT_EQ(0, trace(it, "n1", 0x11));
	EXPECT_TRUE(found(it, "d0 forwarded if as planned, PF_8B_CNTL"));
	EXPECT_TRUE(found(it, "d1 delivered if as planned"));
	EXPECT_TRUE(found(it, "n1 delivered"));

	/* One that has lost its ranges hides the next from the scan as well. */
	memset(inside(it, "d0")->forwarding->ranges, 0xff,
	       sizeof(inside(it, "d0")->forwarding->ranges));
	trace(it, "n1", 0x11);
	EXPECT_EQ(NULL, device_named(it, "d1"));
	EXPECT_TRUE(found(it, "d1 delivered if as planned"));

	intend(it, NULL);
	EXPECT_EQ(1, trace(it, "local", 0x11));
	EXPECT_TRUE(found(it, "its forwarding registers cannot be read"));
}

FABRIC_TEST(a_mask_that_lacks_a_port_starves_its_member)
{
	struct managed *it = &self->it;
	const u32 remove = REG_MASK_PORT_REMOVE;

	managed_start(it, CHAIN, false);
	poke_s0(it, REG_MASK_PORT, remove | REG_PUT(REG_MASK_PORT_PORT, 2));
	EXPECT_LT(0, trace(it, "n0", 0x80));
	EXPECT_TRUE(found(it, "s0 dropped, MASK_PORT: multicast mask 0 lacks"));
	EXPECT_TRUE(found(it, "n2 dropped, no register: this member of all"));

	poke_s0(it, REG_MASK_PORT, remove | REG_PUT(REG_MASK_PORT_PORT, 1));
	intend(it, SQUARE_WITH(8, 2, tsi721, ""));
	EXPECT_EQ(1, trace(it, "n0", 0x80));
	EXPECT_TRUE(found(it, "mask 0, which holds no way on"));
}

FABRIC_TEST(routes_are_listed_in_runs_for_every_switch)
{
	struct managed *it = &self->it;

	managed_start(it, CHAIN, false);
	EXPECT_EQ(0, routes(it, NULL));
	EXPECT_STREQ("s0 0-0 by 0\ns0 1-1 by 1\ns0 2-2 by 2\ns0 3-3 by 3\n"
		     "s0 16-17 by 4\n",
		     it->findings);
	managed_stop(it);

	managed_start(it, SQUARE_WITH(16, 2, tsi721, ""), false);
	EXPECT_EQ(0, routes(it, NULL));
	EXPECT_TRUE(found(it, "s0 0-0 by 0\n"));
	EXPECT_TRUE(found(it, "s1 1-1 by 0\n"));
	EXPECT_TRUE(found(it, "s2 2-2 by 0\n"));
	EXPECT_TRUE(found(it, "s3 3-3 by 0\n"));
}

static const char *name_of(const struct managed *it, u32 device)
{
	return riovc_fabric_device(it->fabric, device)->name;
}

/* Each of these calls scans, which frees the names that the last one made up. */
FABRIC_TEST(a_name_may_be_the_last_scans_own)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	intend(it, NULL);
	ASSERT_TRUE(gives(it, riovc_fabric_scan, 0));
	EXPECT_EQ(0, trace(it, name_of(it, 0), 2));
	EXPECT_EQ(0, riovc_fabric_set_route(it->fabric, name_of(it, 1), 50, 1));
	EXPECT_EQ(0, routes(it, name_of(it, 1)));
	EXPECT_TRUE(found(it, "switch1 50-50 by 1"));
}

FABRIC_TEST(a_link_that_the_plan_lacks_or_has_faster_is_listed)
{
	struct managed *it = &self->it;

	managed_start(it,
		      SQUARE_WITH(8, 2, tsi721,
				  "- {ends: [s0/5, s2/5], gbaud: 2.5}\n"),
		      false);
	intend(it, SQUARE);
	EXPECT_LT(0, run(it, riovc_fabric_check));
	EXPECT_TRUE(found(it, "unplanned s0/5: the plan has no link from"));
	intend(it,
	       SQUARE_WITH(8, 2, tsi721, "- {ends: [s0/5, s2/5], gbaud: 5}\n"));
	EXPECT_TRUE(gives(it, riovc_fabric_check, 1));
	EXPECT_TRUE(found(it, "runs at 2500 Mbaud, and is planned at 5000"));
}

FABRIC_TEST(bad_arguments_are_named)
{
	struct managed *it = &self->it;
	struct riovc_fabric *other;

	managed_start(it, SQUARE, false);
	EXPECT_INVALID("no node number 99",
		       riovc_fabric_open(mport_of(it, "n0"), it->layout, 99,
					 &other));
	EXPECT_INVALID("an id is 0 to 0xffff",
		       riovc_fabric_set(it->fabric, RIOVC_FABRIC_SCRATCH_ID,
					0x10000));
	EXPECT_INVALID("no fabric option 99",
		       riovc_fabric_set(it->fabric, 99, 0));
	intend(it, NULL);
	EXPECT_INVALID("no layout", riovc_fabric_check(it->fabric));
	EXPECT_INVALID("no layout", riovc_fabric_apply(it->fabric));
}

TEST_HARNESS_MAIN
