// SPDX-License-Identifier: MIT
/*
 * Real daemons under real handles: start orders, credentials, and what must not
 * hold them up.
 *
 * riovc-test: memory selftests/plans/control.yaml
 */
#include <grp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "selftests/support/check.h"
#include "selftests/support/control_daemons.h"

#define WAIT CONTROL_PATIENCE_MS
#define DAEMONS 3
/* An application may start before, between or after the daemons. */
#define SLOTS (DAEMONS + 1)
#define STRANGER 65534
#define MEMBER 4242
#define LIMIT_SECONDS 300

static const char *const nodes[DAEMONS] = { "host", "pe1", "pe2" };
static pid_t daemons[DAEMONS];
static struct riovc_context *contexts[DAEMONS];
static char state[4096];

static void start(u32 id)
{
	daemons[id] = daemon_spawn(nodes[id], state, "--group=4242");
	close(daemon_dial(id, false));
}

static void start_all(void)
{
	for (u32 id = 0; id < DAEMONS; id++)
		start(id);
}

static void stop_all(void)
{
	for (u32 id = 0; id < DAEMONS; id++) {
		REQUIRE(!daemons[id] || daemon_stop(daemons[id], SIGTERM));
		daemons[id] = 0;
	}
	for (u32 id = 0; id < DAEMONS; id++) {
		if (contexts[id])
			riovc_context_free(contexts[id]);
		contexts[id] = NULL;
	}
}

static struct riovc_channel *open_on(u32 id, const char *name)
{
	struct riovc_channel *channel;

	REQUIRE(contexts[id] ||
		!riovc_context_new(&contexts[id], nodes[id], NULL));
	REQUIRE(!riovc_open(contexts[id], name, RIOVC_PEER_ANY, NULL,
			    &channel));
	return channel;
}

static void cross(struct riovc_channel *from, struct riovc_channel *to,
		  u32 number)
{
	u32 got = ~number;

	REQUIRE(!riovc_send(from, &number, sizeof(number), WAIT));
	REQUIRE(riovc_recv(to, &got, sizeof(got), WAIT) == sizeof(got));
	REQUIRE(got == number);
}

static int shown_state(const char *name)
{
	struct channel_row row;
	const struct reply reply = host_answer(
		host_submit(request_for(REQUEST_SHOW, name, "", "")), &row);

	return reply.row_count ? (int)row.state : -ENOENT;
}

static void await_state(const char *name, int wanted)
{
	for (int waited = 0; shown_state(name) != wanted; waited += 10) {
		REQUIRE(waited < WAIT);
		usleep(10000);
	}
}

FIXTURE(box)
{
	char unused;
};

FIXTURE_SETUP(box)
{
	snprintf(state, sizeof(state), "%s/state.XXXXXX", run_directory());
	REQUIRE(mkdtemp(state));
}

FIXTURE_TEARDOWN(box)
{
	stop_all();
}

/* Channel number i has one end start in slot i / SLOTS, and one in i % SLOTS. */
static const char *name_of(u32 i)
{
	static char name[16];

	snprintf(name, sizeof(name), "c%u", i);
	return name;
}

#define PAIRS (SLOTS * SLOTS)

/* Where the two share a slot, a second channel has them the other way round. */
static void open_slot(u32 slot, struct riovc_channel *(*ends)[2])
{
	ends[PAIRS + slot][1] = open_on(2, name_of(PAIRS + slot));
	ends[PAIRS + slot][0] = open_on(1, name_of(PAIRS + slot));
	for (u32 i = 0; i < PAIRS; i++) {
		if (i / SLOTS == slot)
			ends[i][0] = open_on(1, name_of(i));
		if (i % SLOTS == slot)
			ends[i][1] = open_on(2, name_of(i));
	}
}

/* Six orders of the daemons, by twenty places for two applications. */
TEST_F_TIMEOUT(box, all_120_start_orders_end_in_nm, LIMIT_SECONDS)
{
	static const char *const orders[] = { "012", "021", "102",
					      "120", "201", "210" };
	struct riovc_channel *ends[PAIRS + SLOTS][2];

	start_all();
	for (u32 i = 0; i < ARRAY_SIZE(ends); i++)
		host_must(REQUEST_CREATE, name_of(i), "pe1", "pe2");

	for (size_t order = 0; order < ARRAY_SIZE(orders); order++) {
		stop_all();
		for (u32 slot = 0; slot < SLOTS; slot++) {
			open_slot(slot, ends);
			if (slot < DAEMONS)
				start(orders[order][slot] - '0');
		}
		for (u32 i = 0; i < ARRAY_SIZE(ends); i++) {
			cross(ends[i][0], ends[i][1], i);
			await_state(name_of(i), RIOVC_NM);
		}
		for (u32 i = 0; i < 2 * ARRAY_SIZE(ends); i++)
			riovc_close(ends[i / 2][i % 2], WAIT);
	}
}

TEST_F_TIMEOUT(box, del_waits_for_a_held_buffer, LIMIT_SECONDS)
{
	struct riovc_channel *a = open_on(0, "x"), *b = open_on(1, "x");
	struct pollfd deletion = { .events = POLLIN };
	struct riovc_buf *held;
	char byte;

	start_all();
	host_must(REQUEST_CREATE, "x", "host", "pe1");
	ASSERT_EQ(0, riovc_send(a, "kept", 5, WAIT));
	ASSERT_EQ(0, riovc_recv_buf(b, &held, WAIT));
	deletion.fd = host_submit(request_for(REQUEST_DELETE, "x", "", ""));
	ASSERT_EQ(-EPIPE, riovc_recv(a, &byte, 1, WAIT));
	ASSERT_EQ(-EPIPE, riovc_recv(b, &byte, 1, WAIT));
	riovc_close(a, WAIT);
	riovc_close(b, WAIT);
	ASSERT_EQ(RIOVC_DEL, shown_state("x"));
	ASSERT_EQ(0, poll(&deletion, 1, 0));
	ASSERT_STREQ("kept", riovc_buf_data(held));
	riovc_release(held);
	ASSERT_EQ(0, host_answer(deletion.fd, NULL).status);
	ASSERT_EQ(-ENOENT, shown_state("x"));
}

static atomic_bool calm;

static void *flood(void *channel)
{
	static const u8 block[RIOVC_SEGMENT_MIN];

	while (!calm)
		riovc_send(channel, block, sizeof(block), 10);
	return NULL;
}

static void *swallow(void *channel)
{
	u8 block[RIOVC_SEGMENT_MIN];

	while (!calm)
		riovc_recv(channel, block, sizeof(block), 10);
	return NULL;
}

/* By mailbox, as control goes. One way runs flat out, and one is backed up. */
TEST_F_TIMEOUT(box, control_passes_a_saturated_link, LIMIT_SECONDS)
{
	struct riovc_channel *a, *b;
	pthread_t threads[3];

	setenv("RIOVC_DIRECT", "0", 1);
	start_all();
	a = open_on(0, "bulk");
	b = open_on(2, "bulk");
	host_must(REQUEST_CREATE, "bulk", "host", "pe2");
	ASSERT_EQ(0, pthread_create(&threads[0], NULL, flood, a));
	ASSERT_EQ(0, pthread_create(&threads[1], NULL, flood, b));
	ASSERT_EQ(0, pthread_create(&threads[2], NULL, swallow, b));
	await_state("bulk", RIOVC_CGST);

	for (u32 i = 0;
	     i < 10 || riovc_stat(b, RIOVC_STAT_MESSAGES_RECEIVED) < 500; i++) {
		host_must(REQUEST_CREATE, "x", "host", "pe2");
		host_must(REQUEST_DELETE, "x", "", "");
	}
	host_must(REQUEST_SUSPEND, "bulk", "", "");
	ASSERT_EQ(RIOVC_HG, riovc_stat(a, RIOVC_STAT_STATE));
	ASSERT_EQ(RIOVC_HG, riovc_stat(b, RIOVC_STAT_STATE));
	calm = true;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void claim(int fd, const char *name, u32 handle)
{
	struct steer_report report = { .version = STEER_VERSION,
				       .handle = handle,
				       .peer = RIOVC_ID_NONE };

	strcpy(report.name, name);
	REQUIRE(send(fd, &report, sizeof(report), MSG_NOSIGNAL) > 0);
}

static struct steer_order answer_to(const char *name)
{
	const int fd = daemon_dial(1, false);
	struct steer_order order;

	claim(fd, name, 0);
	REQUIRE(recv(fd, &order, sizeof(order), 0) == sizeof(order));
	return order;
}

TEST_F_TIMEOUT(box, rioctl_gives_the_reason_for_a_refusal, LIMIT_SECONDS)
{
	char said[256] = "";
	FILE *command;

	start_all();
	host_must(REQUEST_CREATE, "x", "pe1", "pe2");
	ASSERT_EQ(STEER_JOIN, answer_to("x").kind);
	/* NOLINTNEXTLINE(cert-env33-c) */
	command = popen("rioctl -n pe1 vc recv x 2>&1", "r");
	ASSERT_NE(NULL, fgets(said, sizeof(said), command));
	ASSERT_EQ(W_EXITCODE(2, 0), pclose(command));
	EXPECT_NE(NULL, strstr(said, "another handle on this node"));
}

TEST_F_TIMEOUT(box, clients_that_stop_hold_nobody_up, LIMIT_SECONDS)
{
	struct steer_order orders[STEER_BATCH];
	const u32 claims = 20000;
	int deaf, mute, garbled;

	start_all();
	deaf = daemon_dial(0, false);
	mute = daemon_dial(0, true);
	garbled = daemon_dial(0, false);
	for (u32 i = 0; i < claims; i++)
		claim(deaf, name_of(i), i);
	ASSERT_EQ(3, send(garbled, "abc", 3, 0));
	ASSERT_EQ(0, recv(garbled, orders, sizeof(orders), 0));

	host_must(REQUEST_CREATE, "x", "host", "pe1");
	cross(open_on(1, "Range"), open_on(2, "Range"), 7);
	for (size_t answers = 0; answers < claims;) {
		const ssize_t size = recv(deaf, orders, sizeof(orders), 0);

		ASSERT_LT(0, size);
		answers += size / sizeof(*orders);
	}
	close(mute);
}

static void as_stranger(void)
{
	const struct reply reply = host_answer(
		host_submit(request_for(REQUEST_SUSPEND, "Range", "", "")),
		NULL);
	int fd;

	REQUIRE(reply.status && strstr(reply.text, "permission denied"));
	REQUIRE(shown_state("Range") == RIOVC_UC);
	REQUIRE(answer_to("Range").error == EACCES);
	REQUIRE(answer_to("own").kind == STEER_NONE);
	/* With those two, this is one socket more than a user may have. */
	for (u32 i = 0; i < 255; i++)
		fd = daemon_dial(1, false);
	REQUIRE(recv(fd, &fd, 1, 0) == 0);
}

static void as_member(void)
{
	REQUIRE(answer_to("Range").kind == STEER_JOIN);
	REQUIRE(answer_to("Range").error == EADDRINUSE);
}

static bool passes_as(uid_t uid, gid_t extra, void (*body)(void))
{
	const pid_t pid = fork();
	int status;

	if (!pid) {
		REQUIRE(!setgroups(1, &extra) && !setgid(STRANGER) &&
			!setuid(uid));
		body();
		_exit(0);
	}
	return waitpid(pid, &status, 0) == pid && !status;
}

TEST_F_TIMEOUT(box, credentials_are_checked, LIMIT_SECONDS)
{
	char inside[32];

	if (geteuid())
		SKIP(return, "only root can be another user");
	start_all();
	host_must(REQUEST_RESUME, "Range", "", "");
	/* By descriptor, as the directories above may be closed to others. */
	ASSERT_EQ(0, chmod(run_directory(), 0711));
	snprintf(inside, sizeof(inside), "/proc/self/fd/%d",
		 open(run_directory(), O_PATH));
	setenv("RIOVC_RUNDIR", inside, 1);
	EXPECT_TRUE(passes_as(STRANGER, STRANGER, as_stranger));
	EXPECT_TRUE(passes_as(STRANGER - 1, MEMBER, as_member));
	chmod(run_directory(), 0700);
}

TEST_HARNESS_MAIN
