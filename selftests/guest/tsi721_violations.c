// SPDX-License-Identifier: MIT
/*
 * The register-level Tsi721 records what would corrupt a real machine. Only
 * rio_mport_cdev lets a program at the registers that it takes.
 *
 * riovc-test: tsi721 selftests/plans/devices.yaml --gentle --no-driver
 */
#include <riovc/raw.h>

#include "selftests/fabric/pair.h"
#include "selftests/guest/intree_cdev.h"
#include "selftests/guest/intree_modules.h"

#define HOST 0
#define PE1 1
#define MAILBOX 2
#define WRITE_COUNT (0x61000 + MAILBOX * 0x1000)
#define CONTROL (WRITE_COUNT + 8)
#define CONTROL_INIT 1
#define TAINT_WARNING 0x200

/* The guest fails if its console shows a violation. */
static void set_console_level(int level)
{
	FILE *file = fopen("/proc/sys/kernel/printk", "w");

	REQUIRE(file && fprintf(file, "%d", level) > 0 && !fclose(file));
}

static bool has_warned(void)
{
	FILE *file = fopen("/proc/sys/kernel/tainted", "r");
	char text[32];

	REQUIRE(file && fgets(text, sizeof(text), file) && !fclose(file));
	return strtol(text, NULL, 10) & TAINT_WARNING;
}

static u32 violations(void)
{
	struct model_request request = { .command = MODEL_SHOW_FABRIC };

	steer(HOST, &request);
	return request.fabric.violations;
}

FIXTURE(violation)
{
	struct mport host;
	u32 seen;
};

FIXTURE_SETUP(violation)
{
	const int error = module_load("riovc", "");

	ASSERT_TRUE(!error || error == -EEXIST);
	ASSERT_EQ(0, mport_open(&self->host, HOST));
	self->seen = violations();
	set_console_level(1);
}

FIXTURE_TEARDOWN(violation)
{
	set_console_level(8);
	EXPECT_EQ(self->seen, violations());
	EXPECT_FALSE(has_warned());
}

static u32 next_kind(FIXTURE_DATA(violation) * self)
{
	struct model_request request = { .command = MODEL_SHOW_VIOLATION,
					 .index = self->seen++ };

	REQUIRE(EVENTUALLY(violations() >= self->seen));
	steer(HOST, &request);
	return request.violation.kind;
}

static void write_own(const struct mport *mport, u32 offset, u32 value)
{
	REQUIRE(!maintain(mport, RIO_MPORT_MAINT_WRITE_LOCAL, 0, offset,
			  &value));
}

CASE(violation, an_offset_beyond_the_bar)
{
	write_own(&self->host, 0x80000, 0);
	EXPECT_EQ(MODEL_LOCAL_OFFSET, next_kind(self));
}

CASE(violation, an_overrun_ring_and_then_a_freed_one)
{
	struct riovc_mbox *mbox;

	ASSERT_EQ(0, riovc_mbox_open("0", MAILBOX, 0, &mbox));
	write_own(&self->host, WRITE_COUNT, 66);
	EXPECT_EQ(MODEL_RING_OVERRUN, next_kind(self));
	riovc_mbox_close(mbox);
	ASSERT_TRUE(EVENTUALLY(!module_unload("riovc")));

	write_own(&self->host, CONTROL, CONTROL_INIT);
	write_own(&self->host, WRITE_COUNT, 1);
	EXPECT_EQ(MODEL_FREED_MEMORY, next_kind(self));
}

CASE(violation, a_message_for_a_closed_mailbox)
{
	static const u8 data[8];
	struct riovc_mbox *mbox;

	ASSERT_EQ(0, riovc_mbox_open("1", MAILBOX, 0, &mbox));
	riovc_mbox_close(mbox);
	ASSERT_TRUE(EVENTUALLY(!module_unload("riovc")));
	ASSERT_EQ(0, module_load("riovc", ""));

	ASSERT_EQ(0, riovc_mbox_open("0", MAILBOX, 0, &mbox));
	ASSERT_EQ(0, riovc_mbox_send(mbox, PE1, MAILBOX, data, sizeof(data),
				     PATIENCE));
	EXPECT_EQ(MODEL_CLOSED_MAILBOX_TRAFFIC, next_kind(self));
	riovc_mbox_close(mbox);
}

TEST_HARNESS_MAIN
