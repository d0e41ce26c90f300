// SPDX-License-Identifier: MIT
/*
 * Processes, the module and mports come and go, on a harsh fabric that was
 * never enumerated. The tests run in order, and the last ones remove mports.
 *
 * riovc-test: stock,debug,ppc selftests/plans/mixed.yaml
 * riovc-share: debug life
 * riovc-only: debug any_allocation_may_fail
 */
#include <limits.h>
#include <poll.h>
#include <signal.h>

#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/raw.h"
#include "selftests/guest/driver/system.h"
#include "selftests/support/harness.h"

#define PROCESSES 16
#define EXCHANGES 20

static u64 doorbells_sent(u32 mport)
{
	struct model_request request = { .command = MODEL_SHOW_NODE,
					 .index = mport };

	return ask_fabric(&request) ? U64_MAX :
				      request.node.counters.tx_doorbells;
}

/* Keep the send ring full, and hand the clusters back. False at a bad frame. */
static bool churn(struct raw *raw, u32 seed, unsigned int *received)
{
	struct riovc_desc desc;

	while (raw_queued(raw) < RAW_ENTRIES)
		raw_queue(raw, (struct riovc_desc){ .length = 600 });
	while (!raw_expect(raw, RIOVC_FRAME_DATA, &desc, 0)) {
		if (desc.length != 600 ||
		    !pattern_holds(raw->pool + desc.offset, desc.length, seed))
			return false;
		raw_fill(raw, RAW_LARGEST_CLASS, desc.offset);
		++*received;
	}
	return true;
}

static void prepare_to_churn(struct raw *raw, u32 seed)
{
	raw_fill_all(raw);
	pattern_write(raw->pool, RAW_CLUSTER, seed);
}

/* Flood until the mport goes, which gives 0. */
static int flood(struct raw *raw)
{
	unsigned int received = 0;
	int error = 0;

	prepare_to_churn(raw, 0);
	while (!error) {
		if (!churn(raw, 0, &received))
			return 1;
		error = raw_kick(raw);
		if (!error)
			error = raw_wait(raw, 5);
	}
	return error == -ENODEV ? 0 : 2;
}

static pid_t start_flood(struct raw *raw)
{
	const pid_t child = fork();

	if (!child)
		_exit(flood(raw));
	return child;
}

static bool traffic_flows(int mport)
{
	const u64 before = mport_value(mport, RIOVC_A_MPORT_RX_FRAMES);

	return eventually(mport_value(mport, RIOVC_A_MPORT_RX_FRAMES) >
			  before + 100);
}

/* Every process has its own bytes, and one end on the same Tsi721. */
static int talk_among_many(u32 number)
{
	unsigned int received[2] = {};
	struct raw ends[2];
	char name[16];

	snprintf(name, sizeof(name), "process-%u", number);
	if (raw_start_pair(&ends[0], TSI721, &ends[1], 1 + number % 3, name))
		return 1;
	prepare_to_churn(&ends[0], number);
	prepare_to_churn(&ends[1], number);

	while (received[0] < EXCHANGES || received[1] < EXCHANGES) {
		for (int i = 0; i < 2; i++)
			if (!churn(&ends[i], number, &received[i]) ||
			    raw_kick(&ends[i]))
				return 2;
		raw_wait(&ends[received[1] < received[0]], RETRY_MS);
	}
	return 0;
}

FIXTURE(life)
{
	int unused;
};

FIXTURE_SETUP(life)
{
}

/* Whatever a test did, it left no file behind. */
FIXTURE_TEARDOWN(life)
{
	EXPECT_TRUE(eventually(genl_count(RIOVC_CMD_ENDPOINT_GET, -1) == 0));
}

#define LIFE_TEST(name) TEST_F_TIMEOUT(life, name, TEST_SECONDS)

static int write_base_id(const struct raw *raw, u32 flags, u32 value)
{
	struct riovc_maint maint = { .flags = RIOVC_MAINT_WRITE | flags,
				     .destid = TSI721_B,
				     .hops = 0xff,
				     .offset = 0x60,
				     .value = value };

	return raw_call(raw, RIOVC_IOC_MAINT, &maint);
}

LIFE_TEST(the_id_comes_from_register_0x60)
{
	struct raw host, agent;

	ASSERT_EQ(0, raw_open(&host, FREESCALE));
	ASSERT_EQ(0, raw_open(&agent, TSI721_B));
	ASSERT_EQ(0, write_base_id(&agent, 0, 0x00ffffff));
	EXPECT_EQ(-EADDRNOTAVAIL, raw_set_up(&agent));
	EXPECT_TRUE(raw_blames(&agent, "no id yet"));
	EXPECT_EQ(GENL_ABSENT, mport_value(TSI721_B, RIOVC_A_MPORT_ID));

	ASSERT_EQ(0, write_base_id(&host, RIOVC_MAINT_REMOTE, 0x00010001));
	EXPECT_EQ(0, raw_set_up(&agent));
	EXPECT_EQ(TSI721_B, agent.setup.id);
	EXPECT_TRUE(channel_works(FREESCALE, TSI721_B));
	raw_close(&agent);
	raw_close(&host);
}

LIFE_TEST(an_id_that_was_only_named_is_never_rung)
{
	struct raw raw;

	ASSERT_EQ(0, raw_start(&raw, FREESCALE_B));
	ASSERT_EQ(0, raw_bind(&raw, "mistake", NOBODY_ID));
	raw_close(&raw);
	ASSERT_EQ(0, reload(""));
	EXPECT_EQ(0, doorbells_sent(FREESCALE_B));
	EXPECT_LT(0, doorbells_sent(FREESCALE));
}

LIFE_TEST(many_processes_share_one_mailbox)
{
	pid_t children[PROCESSES];

	ASSERT_EQ(-1, access("/sys/module/rio_scan", F_OK));
	for (u32 i = 0; i < PROCESSES; i++) {
		children[i] = fork();
		if (!children[i])
			_exit(talk_among_many(i));
	}
	for (u32 i = 0; i < PROCESSES; i++)
		EXPECT_EQ(0, reap(children[i]));
}

static int mapped_areas(void)
{
	return count_lines("/proc/vmallocinfo", "riovc_memory_share");
}

LIFE_TEST(kill_9_leaks_nothing)
{
	for (int round = 0; round < 4; round++) {
		const int mport = round % 2 ? FREESCALE : TSI721;
		struct raw victim, peer;
		pid_t killed, other;

		ASSERT_EQ(0, raw_start_pair(&victim, mport, &peer, TSI721_B,
					    "doomed"));
		EXPECT_LT(0, mapped_areas());
		killed = start_flood(&victim);
		raw_close(&victim);
		other = start_flood(&peer);
		raw_close(&peer);
		ASSERT_TRUE(traffic_flows(mport));

		ASSERT_EQ(0, kill(killed, SIGKILL));
		EXPECT_EQ(128 + SIGKILL, reap(killed));
		EXPECT_EQ(0, genl_count(RIOVC_CMD_ENDPOINT_GET, mport));
		ASSERT_EQ(0, kill(other, SIGKILL));
		EXPECT_EQ(128 + SIGKILL, reap(other));
	}
	EXPECT_EQ(0, genl_count(RIOVC_CMD_CHANNEL_GET, -1));
	EXPECT_TRUE(eventually(mapped_areas() == 0));
	EXPECT_EQ(1, count_lines("/sys/module/riovc/refcnt", "0"));
}

/* Both units halt with their rings full, and each end believes the other dead. */
LIFE_TEST(traffic_resumes_after_an_outage)
{
	struct raw a, b;
	pid_t floods[2];

	ASSERT_EQ(0, raw_start_pair(&a, FREESCALE, &b, FREESCALE_B, "outage"));
	floods[0] = start_flood(&a);
	floods[1] = start_flood(&b);
	raw_close(&a);
	raw_close(&b);
	EXPECT_TRUE(traffic_flows(FREESCALE));

	EXPECT_EQ(0, control_fabric(MODEL_LINK_DOWN, FREESCALE));
	EXPECT_EQ(GENL_ABSENT, mport_value(FREESCALE, RIOVC_A_MPORT_LINK_UP));
	usleep(600 * 1000);
	EXPECT_EQ(0, control_fabric(MODEL_LINK_UP, FREESCALE));
	EXPECT_TRUE(traffic_flows(FREESCALE));
	EXPECT_TRUE(traffic_flows(FREESCALE_B));
	EXPECT_LT(0, mport_value(FREESCALE, RIOVC_A_MPORT_REOPENS));

	for (int i = 0; i < 2; i++) {
		kill(floods[i], SIGKILL);
		EXPECT_EQ(128 + SIGKILL, reap(floods[i]));
	}
}

LIFE_TEST(a_mapping_alone_holds_the_module)
{
	struct raw raw;

	ASSERT_EQ(0, raw_start(&raw, TSI721));
	ASSERT_EQ(0, close(raw.fd));
	raw.fd = -1;
	EXPECT_EQ(-EWOULDBLOCK, module_unload("riovc"));
	EXPECT_TRUE(all_bytes_are(raw.pool, RAW_POOL, 0));
	raw_close(&raw);

	ASSERT_EQ(0, module_unload("riovc"));
	EXPECT_EQ(-ENOENT, raw_open(&raw, TSI721));
	EXPECT_GT(0, genl_count(RIOVC_CMD_MPORT_GET, -1));
	ASSERT_EQ(0, module_load("riovc", ""));
	EXPECT_TRUE(channel_works(TSI721, FREESCALE));
}

LIFE_TEST(parameters_are_checked_and_obeyed)
{
	struct raw raw;

	EXPECT_EQ(-EINVAL, reload("mailbox=4"));
	EXPECT_EQ(-EINVAL, reload("quota=4096"));
	EXPECT_EQ(-ERANGE, reload("doorbell=0x10000"));
	EXPECT_EQ(-EINVAL, reload("doorbell=0xffc1"));
	EXPECT_EQ(-EINVAL, reload("arena=3"));
	EXPECT_EQ(-EINVAL, reload("arena=2048"));

	ASSERT_EQ(0, reload("mailbox=3 doorbell=0x1234"));
	EXPECT_TRUE(channel_works(TSI721, TSI721_B));
	EXPECT_EQ(3, mport_value(TSI721, RIOVC_A_MPORT_MAILBOX));
	EXPECT_EQ(-EBUSY, raw_start(&raw, FREESCALE));
	EXPECT_TRUE(raw_blames(&raw, "this mport has none"));
	raw_close(&raw);
}

LIFE_TEST(an_open_mailbox_can_be_changed)
{
	struct genl_result result;

	for (int mport = 0; mport < MPORTS; mport++) {
		ASSERT_EQ(0,
			  genl_set(mport, RIOVC_A_MPORT_MAILBOX, 0, &result));
		EXPECT_EQ(GENL_ABSENT,
			  mport_value(mport, RIOVC_A_MPORT_MAILBOX_OPEN));
	}
	EXPECT_TRUE(channel_works(TSI721, TSI721_B));
	EXPECT_TRUE(channel_works(FREESCALE, TSI721));
}

/* Every call of ours that allocates, one to a step. */
static int take_step(struct raw *raw, int step)
{
	switch (step) {
	case 0:
		return raw_open(raw, TSI721);
	case 1:
		return raw_call(raw, RIOVC_IOC_SETUP, &raw->setup);
	case 2:
		return raw_grow(raw, RIOVC_SEGMENT_SIZE);
	}
	return raw_bind(raw, "scarce", NOBODY_ID);
}

#define STEPS 4

LIFE_TEST(any_allocation_may_fail)
{
	ASSERT_TRUE(allow_starving());
	for (int starved = 0; starved < STEPS; starved++) {
		bool struck = true;
		int failures = 0;

		for (int nth = 1; struck; nth++) {
			struct raw raw = { .fd = -1 };
			int error;

			for (int step = 0; step < starved; step++)
				ASSERT_EQ(0, take_step(&raw, step));
			error = starve_step(take_step, &raw, starved, nth,
					    &struck);
			/* Copies to and from the process fail in turn too. */
			EXPECT_TRUE(!error || (struck && (error == -ENOMEM ||
							  error == -EFAULT)))
			TH_LOG("step %d, allocation %d: %d", starved, nth,
			       error);
			/* The file is as it was, so the call can be repeated. */
			if (error == -ENOMEM) {
				EXPECT_EQ(0, take_step(&raw, starved));
				failures++;
			}
			raw_close(&raw);
		}
		TH_LOG("step %d failed in %d places", starved, failures);
		EXPECT_LT(0, failures);
	}
	EXPECT_TRUE(eventually(mapped_areas() == 0));
	EXPECT_TRUE(channel_works(TSI721, FREESCALE));
}

static int sleep_until_removal(const struct raw *raw)
{
	int error;

	do
		error = raw_wait(raw, ULONG_MAX);
	while (!error);
	return error != -ENODEV;
}

static int poll_until_removal(const struct raw *raw)
{
	struct pollfd ready = { .fd = raw->fd, .events = POLLIN };

	return poll(&ready, 1, -1) != 1 || ready.revents != POLLHUP;
}

static void check_removal(struct __test_metadata *_metadata, int mport)
{
	struct raw busy, idle, unused, peer;
	pid_t children[3], survivor;
	struct riovc_info info;

	ASSERT_EQ(0, raw_start_pair(&busy, mport, &peer, TSI721, "doomed"));
	ASSERT_EQ(0, raw_start(&idle, mport));
	ASSERT_EQ(0, raw_bind(&idle, "idle", TSI721));
	ASSERT_EQ(0, raw_open(&unused, mport));
	idle.pool[0] = 42;
	survivor = start_flood(&peer);
	children[0] = start_flood(&busy);
	children[1] = fork();
	if (!children[1])
		_exit(sleep_until_removal(&idle));
	children[2] = fork();
	if (!children[2])
		_exit(poll_until_removal(&idle));
	EXPECT_TRUE(traffic_flows(mport));

	EXPECT_EQ(0, control_fabric(MODEL_REMOVE, mport));
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		EXPECT_EQ(0, reap(children[i]));
	EXPECT_EQ(1, idle.shared->removed);
	EXPECT_EQ(42, idle.pool[0]);
	/* Pages that were never touched are still there to fault in. */
	EXPECT_TRUE(all_bytes_are(idle.pool + 1, RAW_POOL - 1, 0));
	EXPECT_EQ(-ENODEV, raw_kick(&idle));
	EXPECT_EQ(-ENODEV, raw_bind(&idle, "late", TSI721));
	EXPECT_EQ(-ENODEV, raw_call(&idle, RIOVC_IOC_INFO, &info));
	EXPECT_EQ(-ENODEV, raw_set_up(&unused));
	EXPECT_TRUE(raw_blames(&unused, "the mport is gone"));
	EXPECT_EQ(-ENODEV, genl_count(RIOVC_CMD_MPORT_GET, mport));

	/* Its peer, which floods on, still serves others. */
	EXPECT_TRUE(channel_works(TSI721, FREESCALE));
	kill(survivor, SIGKILL);
	EXPECT_EQ(128 + SIGKILL, reap(survivor));
	raw_close(&busy);
	raw_close(&idle);
	raw_close(&unused);
	raw_close(&peer);
	EXPECT_EQ(-ENOENT, raw_open(&unused, mport));
	EXPECT_TRUE(eventually(mapped_areas() == 0));
}

LIFE_TEST(files_outlive_a_tsi721_removed_under_traffic)
{
	check_removal(_metadata, TSI721_B);
}

LIFE_TEST(files_outlive_a_freescale_removed_under_traffic)
{
	check_removal(_metadata, FREESCALE_B);
}

LIFE_TEST(the_driver_reloads_with_the_mports_that_are_left)
{
	ASSERT_EQ(0, reload(""));
	EXPECT_EQ(2, genl_count(RIOVC_CMD_MPORT_GET, -1));
	EXPECT_TRUE(channel_works(FREESCALE, TSI721));
}

TEST_HARNESS_MAIN
