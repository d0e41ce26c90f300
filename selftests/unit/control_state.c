// SPDX-License-Identifier: MIT
/*
 * The HOST's state file: its format, what a crash leaves, and damage.
 *
 * riovc-test: unit
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "selftests/support/check.h"
#include "tools/riovcd/state.h"

/* The exit status for unreadable input. */
#define REFUSED 1

/* As version 1 wrote it. Never change this. */
static const char sample[] =
	"riovc-state 1 0000018e 9dea4dfc\n"
	"{\"name\":\"x\",\"created\":true,\"ends\":[\"host\",\"pe1\"],\"window\":8}\n"
	"{\"name\":\"Range\",\"suspended\":true}\n"
	"{\"name\":\"Range\",\"ends\":[\"pe1\",\"pe3\"],\"leaving\":\"pe2\",\"staying\":\"pe1\",\"suspended\":true}\n"
	"{\"name\":\"Range\",\"ends\":[\"pe1\",\"pe3\"],\"former\":[\"pe2\"],\"suspended\":true}\n"
	"{\"name\":\"x\",\"created\":true,\"ends\":[\"host\",\"pe1\"],\"window\":8,\"deleted\":true}\n"
	"{\"name\":\"x\"}\n"
	"{\"name\":\"Range\",\"ends\":[\"pe1\",\"pe3\"],\"former\":[\"pe2\"]}\n";

#define NODES                                               \
	"version: 1\nnodes:\n"                              \
	"- {name: host, part: tsi721, id: 0, role: host}\n" \
	"- {name: pe1, part: tsi721, id: 1}\n"              \
	"- {name: pe2, part: tsi721, id: 2}\n"
#define PE3 "- {name: pe3, part: tsi721, id: 3}\n"
#define RANGE "channels: [{name: Range, ends: [pe1, pe2], window: 32}]\n"

static char directory[32], path[64];
static struct plan *plan;
static struct controller controller;
static struct state state;

static int save(void *user, const struct vc *vc)
{
	return state_save(&state, vc);
}

static const struct controller_ops ops = { .save = save };

static void stop(void)
{
	if (!plan)
		return;
	state_close(&state);
	controller_uninit(&controller);
	plan_free(plan);
}

static int start(const char *text)
{
	struct plan_error error;

	stop();
	REQUIRE(!plan_parse("plan", text, strlen(text), &plan, &error));
	controller_init(&controller, plan, &ops, NULL, 0, 0);
	return state_open(&state, directory, &controller);
}

static void write_file(const char *text, size_t size)
{
	FILE *file = fopen(path, "w");

	REQUIRE(file && fwrite(text, 1, size, file) == size && !fclose(file));
}

static bool file_is(const char *text, size_t size)
{
	FILE *file = fopen(path, "r");
	char found[1024];
	const size_t length = fread(found, 1, sizeof(found), file);

	fclose(file);
	return length == size && !memcmp(found, text, size);
}

static struct order order_of(const char *name, u32 node)
{
	return vc_seat(vc_find(&controller, name), &controller.nodes[node])
		->order;
}

static int suspend(bool suspended)
{
	struct vc *vc = vc_find(&controller, "Range");
	struct intent intent = vc->intent;

	intent.suspended = suspended;
	return vc_change(&controller, vc, &intent);
}

FIXTURE(file)
{
	char unused;
};

FIXTURE_SETUP(file)
{
	REQUIRE(mkdtemp(strcpy(directory, "/tmp/riovc-state.XXXXXX")));
	snprintf(path, sizeof(path), "%s/" STATE_FILE, directory);
}

FIXTURE_TEARDOWN(file)
{
	stop();
	unlink(path);
	REQUIRE(!rmdir(directory) && !leaked());
}

TEST_F(file, version_1_is_read)
{
	write_file(sample, strlen(sample));
	ASSERT_EQ(0, start(NODES PE3 RANGE));
	ASSERT_EQ(1, controller.vc_count);
	ASSERT_EQ(3, order_of("Range", 1).peer);
	ASSERT_EQ(32, order_of("Range", 1).window);
	ASSERT_EQ(0, order_of("Range", 1).flags);
	ASSERT_EQ(STEER_AWAY, order_of("Range", 2).kind);
}

TEST_F(file, it_may_have_been_through_an_editor)
{
	char text[1024], *end = stpcpy(text, "\xef\xbb\xbf\n");

	for (const char *at = sample; *at; at++)
		if (*at == '\n')
			end = stpcpy(end, "\r\n\r\n");
		else
			*end++ = *at;
	write_file(text, end - text);
	ASSERT_EQ(0, start(NODES PE3 RANGE));
	ASSERT_EQ(0, suspend(true));
	ASSERT_EQ(0, start(NODES PE3 RANGE));
	ASSERT_EQ(3, order_of("Range", 1).peer);
	ASSERT_EQ(STEER_SUSPENDED, order_of("Range", 1).flags);
}

TEST_F(file, a_move_and_a_deletion_go_on_after_a_restart)
{
	static const char name[] = "a \"b\"\n\xff/";
	struct node *nodes;

	ASSERT_EQ(0, start(NODES PE3 RANGE));
	nodes = controller.nodes;
	ASSERT_EQ(0, vc_change(&controller, vc_find(&controller, "Range"),
			       &(struct intent){ .ends = { nodes, nodes + 2 },
						 .leaving = nodes + 1,
						 .staying = 1 }));
	ASSERT_EQ(0, vc_change(&controller, vc_get(&controller, name),
			       &(struct intent){ .ends = { nodes, nodes + 3 },
						 .created = true,
						 .deleted = true }));
	ASSERT_EQ(0, start(NODES PE3 RANGE));
	ASSERT_EQ(STEER_LEAVING, order_of("Range", 1).kind);
	ASSERT_EQ(2, order_of("Range", 1).peer);
	ASSERT_EQ(STEER_DELETE, order_of(name, 3).kind);
}

TEST_F(file, edits_of_the_plan_take_effect)
{
	ASSERT_EQ(0, start(NODES RANGE));
	ASSERT_EQ(0, suspend(true));
	ASSERT_EQ(0, start(NODES
			   "channels: [{name: RANGE, ends: [pe1, host]}]\n"));
	ASSERT_EQ(0, order_of("RANGE", 1).peer);
	ASSERT_EQ(0, order_of("RANGE", 1).window);
	ASSERT_EQ(STEER_SUSPENDED, order_of("RANGE", 1).flags);
	ASSERT_EQ(0, start(NODES));
	ASSERT_EQ(0, controller.vc_count);

	write_file(sample, strlen(sample));
	ASSERT_EQ(REFUSED, start(NODES RANGE));
}

TEST_F(file, any_cut_or_changed_byte_is_refused_and_left)
{
	char text[sizeof(sample)];
	const size_t size = strlen(sample);

	ASSERT_NE(NULL, freopen("/dev/null", "w", stderr));
	for (size_t i = 0; i < size; i++) {
		write_file(sample, i);
		ASSERT_EQ(i < size - 1 ? REFUSED : 0, start(NODES PE3 RANGE));
		ASSERT_TRUE(file_is(sample, i));

		memcpy(text, sample, sizeof(text));
		text[i] ^= 2;
		write_file(text, size);
		ASSERT_EQ(REFUSED, start(NODES PE3 RANGE));
		ASSERT_TRUE(file_is(text, size));
	}
}

TEST_F(file, an_append_that_the_header_lacks_never_happened)
{
	char text[1024];

	write_file(text, sprintf(text, "%s{\"name\":\"Range\",\"susp", sample));
	ASSERT_EQ(0, start(NODES PE3 RANGE));
	ASSERT_EQ(0, suspend(true));
	ASSERT_EQ(0, start(NODES PE3 RANGE));
	ASSERT_EQ(3, order_of("Range", 1).peer);
	ASSERT_EQ(STEER_SUSPENDED, order_of("Range", 1).flags);
}

TEST_F(file, a_write_that_fails_loses_nothing)
{
	struct rlimit usual, tight;
	struct stat about;
	int error;

	ASSERT_EQ(0, start(NODES RANGE));
	ASSERT_EQ(0, suspend(true));
	ASSERT_EQ(0, stat(path, &about) ?: getrlimit(RLIMIT_FSIZE, &usual));
	tight = (struct rlimit){ about.st_size + 5, usual.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &tight);
	error = suspend(false);
	setrlimit(RLIMIT_FSIZE, &usual);
	ASSERT_EQ(-EFBIG, error);
	ASSERT_EQ(STEER_SUSPENDED, order_of("Range", 1).flags);
	ASSERT_EQ(0, start(NODES RANGE));
	ASSERT_EQ(STEER_SUSPENDED, order_of("Range", 1).flags);
}

TEST_F(file, it_is_compacted)
{
	struct stat about;

	ASSERT_EQ(0, start(NODES RANGE));
	ASSERT_EQ(0, suspend(true));
	state.compact_at = 200;
	for (u32 i = 0; state.compact_at == 200; i++) {
		ASSERT_LT(i, 20);
		ASSERT_EQ(0, suspend(true));
	}
	ASSERT_EQ(0, stat(path, &about));
	ASSERT_LT(about.st_size, 100);
	ASSERT_EQ(0, start(NODES RANGE));
	ASSERT_EQ(STEER_SUSPENDED, order_of("Range", 1).flags);
}

TEST_HARNESS_MAIN
