// SPDX-License-Identifier: MIT
/*
 * Threads make every call of riovc.ko at random, on files that they share, with
 * arguments that are often spoilt. Meanwhile allocations fail, mports are removed
 * and return, and the driver is unloaded. The kernel's checkers are the judges.
 *
 * RIOVC_SEED decides each thread's choices, but not how the threads interleave.
 * RIOVC_ROUNDS makes the run so many times as long. It takes whichever of the
 * plan's mports are left, and the driver in any state.
 *
 * riovc-test: stock,debug selftests/plans/mixed.yaml --append memmap=16M$256M
 * riovc-share: debug life
 */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/fsuid.h>

#include <common/regs.h>

#include "kernel/core/core.h"
#include "selftests/guest/driver/catalogue.h"
#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/regions.h"
#include "selftests/guest/driver/system.h"
#include "selftests/support/harness.h"
#include "selftests/support/require.h"

#include "selftests/guest/stress/chance.h"
#include "selftests/guest/stress/file.h"
#include "selftests/guest/stress/channels.h"
#include "selftests/guest/stress/regions.h"
#include "selftests/guest/stress/manage.h"

#define THREADS 4
#define STEPS_PER_LIFE 200 /* of a file, on average */
/* Of one stretch between upheavals. */
#define STEPS_DEBUG 500
#define STEPS_STOCK 1500
/* For what has yet to succeed. A sound driver needs a small part of them. */
#define EXTRA_STEPS_MAX 300000
#define FAULTS_ALLOWED 1000000000

static const struct {
	void (*take)(struct file *file);
	u32 weight;
} steps[] = {
	{ talk, 40 },
	{ receive, 30 },
	{ change_binding, 8 },
	{ set_up, 1 },
	{ grow, 1 },
	{ pace, 1 },
	{ sleep_on, 3 },
	{ scribble_on_rings, 1 },
	{ use_queue, 24 },
	{ make_buffer, 4 },
	{ make_window, 4 },
	{ release_region, 1 },
	{ release_queue, 1 },
	{ touch_region, 4 },
	{ map_anything, 1 },
	{ scribble_on_queue, 1 },
	{ ring, 3 },
	{ limit, 1 },
	{ ask_about_mport, 4 },
	{ tend_link, 7 },
	{ use_netlink, 9 },
	{ cause_event, 1 },
};

enum mode {
	MODE_BUSY,
	MODE_KNOCKING, /* no file stays open, so that modules can go */
	MODE_DONE,
};

static _Atomic enum mode mode = MODE_KNOCKING;
static atomic_uint steps_taken;
static u32 total_weight;

static void take_step(struct file *file)
{
	u32 choice = below(total_weight), i = 0;

	while (choice >= steps[i].weight)
		choice -= steps[i++].weight;
	steps[i].take(file);
}

static void reopen(struct file *file)
{
	pthread_rwlock_wrlock(&file->life);
	close_file(file);
	open_file(file);
	if (mode != MODE_BUSY)
		close_file(file);
	pthread_rwlock_unlock(&file->life);
}

/* Loading a module is slow enough with the processors to itself. */
static void rest(void)
{
	for (u32 naps = below(8); naps && mode == MODE_KNOCKING; naps--)
		usleep(200000);
}

static void *work(void *seed)
{
	memcpy(dice, seed, sizeof(dice));
	fault_fd = open("/proc/thread-self/fail-nth", O_RDWR);
	while (mode != MODE_DONE) {
		struct file *file = &files[below(FILES)];
		bool usable;

		pthread_rwlock_rdlock(&file->life);
		usable = mode == MODE_BUSY && file->raw.fd >= 0;
		if (usable)
			take_step(file);
		pthread_rwlock_unlock(&file->life);
		if (!usable || one_in(STEPS_PER_LIFE))
			reopen(file);
		if (mode == MODE_KNOCKING) {
			use_netlink(file);
			rest();
		}
		steps_taken += mode == MODE_BUSY;
	}
	close(fault_fd);
	return NULL;
}

static bool debugging(void)
{
	return !strcmp(getenv("RIOVC_KERNEL") ?: "", "debug");
}

static void run_steps(u32 count)
{
	const u32 end = steps_taken + count;

	mode = MODE_BUSY;
	while (steps_taken < end) {
		const u32 before = steps_taken;

		usleep(20000);
		REQUIRE(eventually(steps_taken != before));
	}
}

static void run_stretch(void)
{
	const u32 rounds = strtoul(getenv("RIOVC_ROUNDS") ?: "1", NULL, 0);

	run_steps(rounds * (debugging() ? STEPS_DEBUG : STEPS_STOCK));
}

static void close_files(void)
{
	mode = MODE_KNOCKING;
	for (u32 i = 0; i < FILES; i++) {
		pthread_rwlock_wrlock(&files[i].life);
		close_file(&files[i]);
		pthread_rwlock_unlock(&files[i].life);
	}
}

/* A raw message to a closed Tsi721 mailbox does harm. These then stay open. */
static void open_mailboxes(void)
{
	struct genl_message request;

	genl_start(&request, 0, 0);
	family = request.header.nlmsg_type;
	/* Nobody reads it, so events also meet a full socket. */
	REQUIRE(!genl_join(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC)));
	for (u32 node = 0; node < NODES; node++) {
		struct riovc_queue queue = { .kind = RIOVC_QUEUE_MESSAGES,
					     .entries = 2,
					     .mailbox = WHOLE_MAILBOX };
		struct raw raw;

		if (raw_open(&raw, first_mport + node))
			continue;
		REQUIRE(!raw_set_up(&raw));
		REQUIRE(node >= FREESCALE ||
			!raw_call(&raw, RIOVC_IOC_QUEUE, &queue));
		raw_close(&raw);
	}
}

static bool all_is_given_back(void)
{
	return !genl_count(RIOVC_CMD_CHANNEL_GET, -1) && nothing_is_held() &&
	       !count_lines("/proc/vmallocinfo", "riovc_memory_share") &&
	       !count_lines("/proc/vmallocinfo", "riovc_block_acquire") &&
	       !count_lines("/proc/iomem", ": riovc\n");
}

static void check_recovery(struct __test_metadata *_metadata, u32 a, u32 b)
{
	close_files();
	EXPECT_TRUE(channel_works(first_mport + a, first_mport + b));
	EXPECT_TRUE(eventually(all_is_given_back()));
}

static void reload_driver(struct __test_metadata *_metadata)
{
	close_files();
	ASSERT_TRUE(eventually(!module_unload("riovc")));
	for (u32 node = 0; node < NODES; node++)
		EXPECT_EQ(0, windows_in_use(node));
	ASSERT_EQ(0, module_load("riovc", ""));
	open_mailboxes();
}

/* The threads go on with their dead files for a while. */
static void remove_mport(u32 node)
{
	run_steps(50);
	control_fabric(MODEL_REMOVE, node);
	run_steps(50);
}

/* With the driver loaded, and the threads knocking at the new numbers. */
static void bring_mports_back(struct __test_metadata *_metadata)
{
	char parameters[32];

	close_files();
	ASSERT_TRUE(eventually(all_is_given_back()));
	ASSERT_TRUE(eventually(!module_unload("riovc_sim")));
	snprintf(parameters, sizeof(parameters), "harsh=1 seed=%u",
		 test_seed());
	ASSERT_EQ(0, module_load("riovc_sim", parameters));
	first_mport += NODES;
	ASSERT_EQ(0, system("rioctl sim image $RIOVC_PLAN >/dev/riovc_sim"));
	open_mailboxes();
}

/* Counting a thread's allocations misses those of interrupts and tasklets. */
static void starve_atomic_allocations(bool starve)
{
	REQUIRE(!debugging() ||
		(write_file(DEBUGFS "failslab/probability", "0") &&
		 write_file(DEBUGFS "failslab/ignore-gfp-wait",
			    starve ? "Y" : "N") &&
		 write_file(DEBUGFS "failslab/probability",
			    starve ? "10" : "0")));
}

static u32 count_idle(const char *name, const struct score *score, bool print)
{
	if (print)
		ksft_print_msg("%-24s %7u of %7u\n", name, score->succeeded,
			       score->tried);
	return !score->succeeded;
}

/* Each fault counts its file "times" down. */
static const char *const fault_counters[] = {
	DEBUGFS "failslab/times",
	DEBUGFS "fail_page_alloc/times",
	DEBUGFS "fail_usercopy/times",
};

/* How many operations, effects and kinds of fault have yet to occur. */
static u32 count_all_idle(bool print)
{
	u32 idle = 0;

	for (u32 i = 0; i < ARRAY_SIZE(ioctls); i++)
		idle += count_idle(ioctls[i].name,
				   &ioctl_scores[_IOC_NR(ioctls[i].number)],
				   print);
	for (u32 i = 0; i < ARRAY_SIZE(commands); i++)
		idle += count_idle(commands[i].name,
				   &command_scores[commands[i].number], print);
	for (u32 i = 0; i < EFFECT_COUNT; i++)
		idle += count_idle(effect_names[i], &effect_scores[i], print);
	for (u32 i = 0; debugging() && i < ARRAY_SIZE(fault_counters); i++) {
		const long faults = FAULTS_ALLOWED -
				    read_number(fault_counters[i], "");

		if (print)
			ksft_print_msg("%s: %ld\n", fault_counters[i], faults);
		idle += !faults;
	}
	return idle;
}

static void allow_faults(void)
{
	char times[16];

	snprintf(times, sizeof(times), "%d", FAULTS_ALLOWED);
	REQUIRE(allow_starving());
	for (u32 i = 0; i < ARRAY_SIZE(fault_counters); i++)
		REQUIRE(write_file(fault_counters[i], times));
}

static void start_threads(pthread_t *threads)
{
	static u16 seeds[THREADS][3];

	for (u32 i = 0; i < ARRAY_SIZE(steps); i++)
		total_weight += steps[i].weight;
	for (u32 i = 0; i < FILES; i++)
		files[i] = (struct file){ .life = PTHREAD_RWLOCK_INITIALIZER,
					  .lock = PTHREAD_MUTEX_INITIALIZER,
					  .node = i % NODES,
					  .raw.fd = -1 };
	for (u32 i = 0; i < THREADS; i++) {
		seeds[i][0] = i;
		seeds[i][1] = test_seed();
		seeds[i][2] = test_seed() >> 16;
		REQUIRE(!pthread_create(&threads[i], NULL, work, seeds[i]));
	}
}

FIXTURE(stress)
{
	pthread_t threads[THREADS];
};

FIXTURE_SETUP(stress)
{
	ksft_print_msg("RIOVC_SEED=%u\n", test_seed());
	if (debugging())
		allow_faults();
	ASSERT_EQ(0, reload(""));
	open_mailboxes();
	start_threads(self->threads);
}

FIXTURE_TEARDOWN(stress)
{
	mode = MODE_DONE;
	starve_atomic_allocations(false);
}

/* The guest's own time-out is the limit, so that a long run can raise it. */
TEST_F_TIMEOUT(stress, every_call_at_random, 24 * 3600)
{
	run_stretch();
	check_recovery(_metadata, TSI721, FREESCALE);

	for (u32 node = NODES - 1; node > TSI721; node--)
		remove_mport(node);
	remove_mport(TSI721);
	bring_mports_back(_metadata);
	run_stretch();

	reload_driver(_metadata);
	starve_atomic_allocations(true);
	run_stretch();
	starve_atomic_allocations(false);
	run_stretch();
	for (u32 extra = 0; extra < EXTRA_STEPS_MAX && count_all_idle(false);
	     extra += STEPS_DEBUG)
		run_steps(STEPS_DEBUG);
	remove_mport(TSI721_B);
	check_recovery(_metadata, FREESCALE_B, TSI721);

	mode = MODE_DONE;
	for (u32 i = 0; i < THREADS; i++)
		pthread_join(self->threads[i], NULL);
	TH_LOG("%u steps", steps_taken);
	EXPECT_EQ(0, count_all_idle(true));
	EXPECT_TRUE(eventually(genl_count(RIOVC_CMD_ENDPOINT_GET, -1) == 0));
}

TEST_HARNESS_MAIN
