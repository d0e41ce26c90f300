// SPDX-License-Identifier: MIT
/*
 * What riovc.ko refuses to whom, and the limits that only Linux can tie to a
 * user. Each case is a process of its own, and changes who it is.
 *
 * riovc-test: stock selftests/plans/mixed.yaml --gentle --cpus 1
 */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "kernel/core/core.h"
#include "selftests/guest/driver/catalogue.h"
#include "selftests/guest/driver/genl.h"
#include "selftests/guest/driver/regions.h"
#include "selftests/guest/driver/system.h"
#include "selftests/support/harness.h"
#include "selftests/support/require.h"

#define PAGE 4096UL
#define USER 1000
#define TRUSTED 1001
#define USER_FILES 512

static const struct operation *look_up(const struct operation *table,
				       size_t count, u32 number, u32 mask)
{
	for (size_t i = 0; i < count; i++)
		if ((table[i].number & mask) == number)
			return &table[i];
	return NULL;
}

/* The driver takes a structure of any size, so 0 finds them all. */
TEST(every_ioctl_is_in_the_catalogue)
{
	u32 found = 0;
	struct raw raw;

	ASSERT_EQ(0, raw_start(&raw, TSI721));
	for (u32 code = 0; code < 4 * (_IOC_NRMASK + 1); code++) {
		const u32 request = _IOC(code % 4, RIOVC_IOC_MAGIC, code / 4,
					 0);

		if (raw_call(&raw, request, NULL) == -ENOTTY)
			continue;
		found++;
		EXPECT_NE(NULL, look_up(ioctls, ARRAY_SIZE(ioctls), request,
					~IOCSIZE_MASK))
		TH_LOG("say in catalogue.h who may use ioctl %#x", request);
	}
	EXPECT_EQ(ARRAY_SIZE(ioctls), found);
}

static int ask(u8 command, u16 flags)
{
	struct genl_message request;
	struct genl_result result;

	genl_start(&request, command, flags);
	genl_put_u32(&request, RIOVC_A_MPORT, TSI721);
	return genl_run(&request, &result);
}

/* The kernel numbers each command and group of a family from 1. */
static const struct nlattr *listed(const struct genl_result *family, u16 list,
				   u16 number)
{
	const struct nlattr *nest = genl_find(family, list);

	return genl_search(nest + 1, nest->nla_len - NLA_HDRLEN, number);
}

TEST(every_netlink_command_is_in_the_catalogue)
{
	struct genl_result family;
	const struct nlattr *entry;
	u32 found = 0;

	ASSERT_EQ(0, genl_describe(&family));
	while ((entry = listed(&family, CTRL_ATTR_OPS, found + 1))) {
		const u32 command = genl_number(
			genl_search(entry + 1, entry->nla_len - NLA_HDRLEN,
				    CTRL_ATTR_OP_ID));

		found++;
		EXPECT_NE(NULL, look_up(commands, ARRAY_SIZE(commands), command,
					U32_MAX))
		TH_LOG("say in catalogue.h who may use command %u", command);
	}
	EXPECT_EQ(ARRAY_SIZE(commands), found);
	EXPECT_NE(NULL, listed(&family, CTRL_ATTR_MCAST_GROUPS, 1));
	EXPECT_EQ(NULL, listed(&family, CTRL_ATTR_MCAST_GROUPS, 2))
	TH_LOG("only the first group is checked below");
}

static void become(uid_t uid)
{
	REQUIRE(!chmod("/dev/riovc0", 0666));
	REQUIRE(!setresgid(uid, uid, uid) && !setresuid(uid, uid, uid));
}

static void stay_root(void)
{
}

static void become_user(void)
{
	become(USER);
}

static void become_trusted(void)
{
	struct genl_result result;

	REQUIRE(!genl_set(TSI721, RIOVC_A_MPORT_GRANT, TRUSTED, &result));
	become(TRUSTED);
}

static void drop_the_two_capabilities(void)
{
	REQUIRE(drop_capability(CAP_SYS_RAWIO));
	REQUIRE(drop_capability(CAP_NET_ADMIN));
}

/* Root there, with every capability. */
static void enter_user_namespace(void)
{
	become(USER);
	REQUIRE(!prctl(PR_SET_DUMPABLE, 1) && !unshare(CLONE_NEWUSER));
	REQUIRE(write_file("/proc/self/uid_map", "0 1000 1") && !geteuid());
}

FIXTURE(caller)
{
	struct raw root;
	struct area window;
	struct raw raw;
};

FIXTURE_VARIANT(caller)
{
	void (*become)(void);
	enum right has;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(caller, root) { stay_root, PRIVILEGED };
FIXTURE_VARIANT_ADD(caller, user) { become_user, ANYONE };
FIXTURE_VARIANT_ADD(caller, user_with_a_grant) { become_trusted, GRANTED };
FIXTURE_VARIANT_ADD(caller, root_without_capabilities) { drop_the_two_capabilities, ANYONE };
FIXTURE_VARIANT_ADD(caller, root_of_a_user_namespace) { enter_user_namespace, ANYONE };
/* clang-format on */

FIXTURE_SETUP(caller)
{
	ASSERT_EQ(0, raw_open(&self->root, TSI721));
	ASSERT_EQ(0, area_inbound(&self->root, &self->window, 0, PAGE));
	variant->become();
	ASSERT_EQ(0, raw_start(&self->raw, TSI721));
}

FIXTURE_TEARDOWN(caller)
{
}

TEST_F(caller, ioctls_need_their_rights)
{
	for (size_t i = 0; i < ARRAY_SIZE(ioctls); i++) {
		const u32 command = ioctls[i].number;
		union riovc_call call = {};
		const int error = raw_call(&self->raw, command,
					   _IOC_SIZE(command) ? &call : NULL);

		EXPECT_EQ(variant->has < ioctls[i].needs, error == -EPERM)
		TH_LOG("%s gives %d", ioctls[i].name, error);
		EXPECT_TRUE(error != -EPERM ||
			    raw_blames(&self->raw, "CAP_SYS_RAWIO"));
	}
	EXPECT_EQ(variant->has < PRIVILEGED ? -EPERM : 0,
		  raw_bind(&self->raw, RIOVC_NAME_RESERVED "name", TSI721_B));
}

TEST_F(caller, netlink_needs_its_rights)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const bool refused = variant->has < commands[i].needs;
		const int one = ask(commands[i].number, NLM_F_ACK);
		const int all = ask(commands[i].number, NLM_F_DUMP);

		EXPECT_TRUE(refused == (one == -EPERM) &&
			    (all == -EOPNOTSUPP || refused == (all == -EPERM)))
		TH_LOG("%s gives %d, and as a dump %d", commands[i].name, one,
		       all);
	}
	EXPECT_EQ(variant->has < PRIVILEGED ? -EPERM : 0, genl_join_events());
}

TEST_F(caller, nothing_can_be_mapped_but_the_file_s_own_rings)
{
	struct riovc_region rings = { .size = self->raw.setup.map_size + PAGE };
	struct area area;

	EXPECT_EQ(-EINVAL, area_map(&self->raw, &area, &self->window.region));
	EXPECT_EQ(-EINVAL, area_release(&self->raw, &self->window));
	EXPECT_EQ(-EINVAL, area_map(&self->raw, &area, &rings));
	rings = (struct riovc_region){ .map_offset = self->raw.setup.map_size,
				       .size = PAGE };
	EXPECT_EQ(-EINVAL, area_map(&self->raw, &area, &rings));
}

/* There the caller does have CAP_NET_ADMIN. */
TEST(a_network_namespace_has_no_such_family)
{
	struct genl_message request;
	struct genl_result result;

	genl_start(&request, RIOVC_CMD_EVENT_GET, NLM_F_DUMP);
	enter_user_namespace();
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	EXPECT_EQ(-ENOENT, genl_describe(&result));
	EXPECT_EQ(-ENOENT, genl_run(&request, &result));
}

/* A child that has run @take, and keeps what it took until it is killed. */
static pid_t start_holder(void (*take)(void))
{
	const pid_t child = fork();
	int status;

	if (!child) {
		take();
		raise(SIGSTOP);
		_exit(0);
	}
	REQUIRE(waitpid(child, &status, WUNTRACED) == child &&
		WIFSTOPPED(status));
	return child;
}

static void end_holder(pid_t child)
{
	REQUIRE(!kill(child, SIGKILL) && reap(child) == 128 + SIGKILL);
}

static u32 open_all(void)
{
	struct raw raw;
	u32 count = 0;

	while (count <= USER_FILES && !raw_open(&raw, TSI721))
		count++;
	return count;
}

static void take_all_files(void)
{
	REQUIRE(open_all() == USER_FILES);
}

TEST(files_are_limited_over_a_user_s_processes_and_return_at_death)
{
	struct raw raw;
	pid_t holder;

	become(USER);
	holder = start_holder(take_all_files);
	EXPECT_EQ(-ENFILE, raw_open(&raw, TSI721));
	end_holder(holder);
	EXPECT_EQ(USER_FILES, open_all());
}

/* As newuidmap does it, from outside. */
static void take_files_as_subordinate(void)
{
	char path[32];
	pid_t mapper;

	snprintf(path, sizeof(path), "/proc/%d/uid_map", getpid());
	mapper = fork();
	if (!mapper)
		_exit(!eventually(write_file(path, "0 100000 65536")));
	become(USER);
	REQUIRE(!unshare(CLONE_NEWUSER) && !reap(mapper));
	REQUIRE(!setresuid(7, 7, 7));
	take_all_files();
}

TEST(a_user_s_subordinate_ids_have_no_limits_of_their_own)
{
	const pid_t holder = start_holder(take_files_as_subordinate);
	struct genl_result result;
	struct raw raw;

	ASSERT_EQ(0, genl_dump(RIOVC_CMD_ENDPOINT_GET, TSI721, &result));
	EXPECT_EQ(100007, genl_value(&result, RIOVC_A_ENDPOINT_UID));
	ASSERT_EQ(0, seteuid(USER));
	EXPECT_EQ(-ENFILE, raw_open(&raw, TSI721));
	ASSERT_EQ(0, seteuid(0));
	end_holder(holder);
}

/* A privileged file of its own, in a process that then gives up root. */
static int pin_as(uid_t uid, u32 pages, struct raw *raw)
{
	static u8 memory[16 * PAGE] __aligned(PAGE);
	struct area area;

	if (raw->fd < 0) {
		REQUIRE(!raw_open(raw, TSI721));
		become(uid);
	}
	return area_register(raw, &area, memory, pages * PAGE, 0);
}

static void pin_as_user(void)
{
	REQUIRE(!pin_as(USER, 12, &(struct raw){ .fd = -1 }));
}

static void pin_as_another(void)
{
	REQUIRE(!pin_as(TRUSTED, 16, &(struct raw){ .fd = -1 }));
}

TEST(pins_are_limited_over_a_user_s_processes_and_return_at_death)
{
	struct raw raw = { .fd = -1 };
	pid_t holder;

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK,
			       &(struct rlimit){ 16 * PAGE, 16 * PAGE }));
	holder = start_holder(pin_as_user);
	end_holder(start_holder(pin_as_another));

	EXPECT_EQ(-ENOMEM, pin_as(USER, 5, &raw));
	EXPECT_TRUE(raw_blames(&raw, "RLIMIT_MEMLOCK"));
	EXPECT_EQ(0, pin_as(USER, 4, &raw));
	end_holder(holder);
	EXPECT_EQ(0, pin_as(USER, 12, &raw));
	EXPECT_EQ(-ENOMEM, pin_as(USER, 1, &raw));
}

TEST(all_of_it_has_come_back)
{
	EXPECT_TRUE(eventually(nothing_is_held()));
	EXPECT_EQ(0, genl_count(RIOVC_CMD_ENDPOINT_GET, -1));
}

TEST_HARNESS_MAIN
