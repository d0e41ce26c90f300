// SPDX-License-Identifier: MIT
/*
 * What riovc must get right on the kernel's own Tsi721 driver, and what shows
 * that the driver is really there.
 *
 * riovc-test: tsi721 selftests/plans/devices.yaml
 */
#include "selftests/fabric/raw_rig.h"

#define MAILBOX 1
#define MESSAGE 64

static void set_quirks(int node, struct model_quirks quirks)
{
	steer(node, &(struct model_request){ .command = MODEL_QUIRKS,
					     .quirks = quirks });
}

static struct model_quirks quirks_of(int node)
{
	struct model_request request = { .command = MODEL_SHOW_NODE };

	steer(node, &request);
	return request.node.quirks;
}

/* How often the interrupts whose names end so have come, or -1 with none. */
static long interrupts_named(const char *ending)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[256];
	long total = -1;

	REQUIRE(file);
	while (fgets(line, sizeof(line), file)) {
		char *next = strchr(line, ':');

		if (!next || !strstr(line, ending))
			continue;
		total = total < 0 ? 0 : total;
		for (next++; next[strspn(next, " ")] <= '9';)
			total += strtol(next, &next, 10);
	}
	fclose(file);
	return total;
}

FIXTURE(tsi721)
{
	struct riovc_mbox *near, *far;
	struct model_quirks quirks;
};

FIXTURE_SETUP(tsi721)
{
	self->quirks = quirks_of(HOST);
	set_quirks(HOST, (struct model_quirks){});
	REQUIRE(!riovc_mbox_open("0", MAILBOX, 64, &self->near));
	REQUIRE(!riovc_mbox_open("1", MAILBOX, 1024, &self->far));
}

FIXTURE_TEARDOWN(tsi721)
{
	riovc_mbox_close(self->near);
	riovc_mbox_close(self->far);
	set_quirks(HOST, self->quirks);
}

static void post(struct riovc_mbox *mbox, int destid, u32 number)
{
	u8 data[MESSAGE];

	pattern_fill(data, sizeof(data), number);
	REQUIRE(!riovc_mbox_send(mbox, destid, MAILBOX, data, sizeof(data),
				 PATIENCE));
}

static bool arrives(struct riovc_mbox *mbox, u32 number, int timeout_ms)
{
	u8 data[MESSAGE];

	while (!riovc_mbox_recv(mbox, data, sizeof(data), timeout_ms))
		if (pattern_holds(data, sizeof(data), number))
			return true;
	return false;
}

CASE(tsi721, the_kernels_driver_takes_the_interrupts_that_were_asked_for)
{
	const char *kinds = getenv("RIOVC_TSI721");
	const char *name = kinds && !strncmp(kinds, "msix", 4) ?
				   "tsi721-ombd1@pci:0000:01:00.0\n" :
				   " tsi721\n";
	const long before = interrupts_named(name);

	ASSERT_TRUE(!!kinds);
	ASSERT_LE(0, before);
	EXPECT_EQ(0,
		  access("/sys/module/tsi721_mport/parameters/mbox_sel", F_OK));
	post(self->near, PE1, 1);
	EXPECT_TRUE(arrives(self->far, 1, PATIENCE));
	EXPECT_TRUE(EVENTUALLY(interrupts_named(name) > before));
}

/*
 * Each message waits for the last, so riovc never fills the ring, and nothing
 * but the registers tells it that the engine has stopped.
 */
CASE(tsi721, a_failure_with_a_status_unread_costs_one_message_later)
{
	const u64 failed = counters_of(HOST).tx_failed;
	u32 number, lost = 0;

	for (number = 0; number < 3; number++) {
		post(self->near, PE1, number);
		ASSERT_TRUE(arrives(self->far, number, PATIENCE));
		ASSERT_EQ(0, riovc_mbox_flush(self->near, PATIENCE));
	}
	set_quirks(HOST, (struct model_quirks){
				 .withhold_completion = MODEL_CERTAIN });
	post(self->near, PE1, number);
	ASSERT_TRUE(arrives(self->far, number, PATIENCE));
	post(self->near, NOBODY, 0);
	ASSERT_TRUE(EVENTUALLY(counters_of(HOST).tx_failed > failed));
	set_quirks(HOST, (struct model_quirks){});
	ASSERT_EQ(0, riovc_mbox_flush(self->near, PATIENCE));

	for (number = 10; number < 20; number++) {
		post(self->near, PE1, number);
		lost += !!riovc_mbox_flush(self->near, PATIENCE);
	}
	EXPECT_TRUE(arrives(self->far, number - 1, PATIENCE));
	EXPECT_EQ(1, lost);
}

TEST_HARNESS_MAIN
