/* SPDX-License-Identifier: MIT */
/* Part of driver_abi.c: ioctls, mappings, waiting and privilege. */

#define WITH_SIZE(command, size) \
	_IOC(_IOC_DIR(command), _IOC_TYPE(command), _IOC_NR(command), size)

FIXTURE(file)
{
	struct raw raw;
};

FIXTURE_SETUP(file)
{
	ASSERT_EQ(0, raw_open(&self->raw, TSI721));
}

FIXTURE_TEARDOWN(file)
{
	raw_close(&self->raw);
}

TEST(structures_have_one_size_for_every_caller)
{
	EXPECT_EQ(64, sizeof(struct riovc_desc));
	EXPECT_EQ(1408, sizeof(struct riovc_shared));
	EXPECT_EQ(32, sizeof(struct riovc_status));
	EXPECT_EQ(88, _IOC_SIZE(RIOVC_IOC_INFO));
	EXPECT_EQ(48, _IOC_SIZE(RIOVC_IOC_SETUP));
	EXPECT_EQ(72, _IOC_SIZE(RIOVC_IOC_BIND));
	EXPECT_EQ(16, _IOC_SIZE(RIOVC_IOC_MAINT));
}

TEST(each_device_describes_its_mport)
{
	static const char *const names[MPORTS] = { "host", "pe1", "pe2",
						   "pe3" };
	struct riovc_info info;
	struct raw raw;

	for (unsigned int mport = 0; mport < MPORTS; mport++) {
		ASSERT_EQ(0, raw_open(&raw, mport));
		ASSERT_EQ(0, raw_call(&raw, RIOVC_IOC_INFO, &info));
		EXPECT_EQ(RIOVC_ABI_VERSION, info.abi_version);
		EXPECT_EQ(mport, info.mport);
		EXPECT_EQ(mport, info.id);
		EXPECT_EQ(8, info.id_bits);
		EXPECT_STREQ(names[mport], info.name);
		/* Looking claims nothing. */
		EXPECT_EQ(GENL_ABSENT,
			  mport_value(mport, RIOVC_A_MPORT_MAILBOX_OPEN));
		raw_close(&raw);
	}
	EXPECT_EQ(-ENOENT, raw_open(&raw, MPORTS));
}

TEST_F(file, nothing_is_registered_without_a_scan)
{
	struct riovc_claims claims = { .total = 1, .flags = ~0U };

	EXPECT_EQ(400, _IOC_SIZE(RIOVC_IOC_CLAIMS));
	ASSERT_EQ(0, raw_call(&self->raw, RIOVC_IOC_CLAIMS, &claims));
	EXPECT_EQ(0, claims.total);
	EXPECT_EQ(0, claims.flags & RIOVC_CLAIMS_ENUMERATED);
}

TEST(a_device_cannot_be_opened_only_to_read)
{
	EXPECT_EQ(-1, open("/dev/riovc0", O_RDONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST_F(file, short_structures_read_as_zero_and_are_not_overrun)
{
	const size_t inputs = offsetof(struct riovc_setup, id);
	struct riovc_setup setup;
	struct riovc_info info;

	memset(&info, 0xa5, sizeof(info));
	ASSERT_EQ(0, raw_call(&self->raw, WITH_SIZE(RIOVC_IOC_INFO, 4), &info));
	EXPECT_EQ(RIOVC_ABI_VERSION, info.abi_version);
	EXPECT_TRUE(all_bytes_are((u8 *)&info + 4, sizeof(info) - 4, 0xa5));

	memset(&setup, 0xa5, sizeof(setup));
	memcpy(&setup, &self->raw.setup, inputs);
	EXPECT_EQ(-EINVAL,
		  raw_call(&self->raw, WITH_SIZE(RIOVC_IOC_SETUP, 0), &setup));
	EXPECT_EQ(0, raw_call(&self->raw, WITH_SIZE(RIOVC_IOC_SETUP, inputs),
			      &setup));
	EXPECT_EQ(0xa5a5a5a5, setup.id);
}

TEST_F(file, long_structures_need_a_zero_tail_and_get_one)
{
	struct {
		struct riovc_setup known;
		u8 tail[4000];
	} setup = { self->raw.setup, {} };
	struct {
		struct riovc_info known;
		u8 tail[40];
	} info;
	const unsigned long set_up = WITH_SIZE(RIOVC_IOC_SETUP, sizeof(setup));

	memset(&info, 0xa5, sizeof(info));
	ASSERT_EQ(0, raw_call(&self->raw,
			      WITH_SIZE(RIOVC_IOC_INFO, sizeof(info)), &info));
	EXPECT_STREQ("host", info.known.name);
	EXPECT_TRUE(all_bytes_are(info.known.name + 4,
				  RIOVC_MPORT_NAME_SIZE - 4, 0));
	EXPECT_TRUE(all_bytes_are(info.tail, sizeof(info.tail), 0));

	setup.tail[sizeof(setup.tail) - 1] = 1;
	EXPECT_EQ(-E2BIG, raw_call(&self->raw, set_up, &setup));
	EXPECT_TRUE(raw_blames(&self->raw, "does not have"));
	setup.tail[sizeof(setup.tail) - 1] = 0;
	EXPECT_EQ(0, raw_call(&self->raw, set_up, &setup));
	EXPECT_NE(0, setup.known.map_size);
}

TEST_F(file, unknown_commands_and_bad_addresses_are_refused)
{
	const struct raw *raw = &self->raw;
	struct riovc_info info;

	EXPECT_EQ(-ENOTTY, raw_call(raw, _IO(RIOVC_IOC_MAGIC, 0x7f), &info));
	EXPECT_EQ(-ENOTTY, raw_call(raw, _IOR('x', 0x40, info), &info));
	EXPECT_EQ(-ENOTTY,
		  raw_call(raw, _IOW(RIOVC_IOC_MAGIC, 0x40, info), &info));
	EXPECT_EQ(-EFAULT, raw_call(raw, RIOVC_IOC_INFO, NULL));
	EXPECT_EQ(-EFAULT, raw_call(raw, RIOVC_IOC_SETUP, NULL));
}

TEST_F(file, nothing_works_before_setup)
{
	struct pollfd ready = { .fd = self->raw.fd, .events = POLLIN };

	EXPECT_EQ(-EINVAL, raw_kick(&self->raw));
	EXPECT_EQ(-EINVAL, raw_wait(&self->raw, PATIENCE_MS));
	EXPECT_EQ(-EINVAL, raw_grow(&self->raw, RAW_POOL));
	EXPECT_EQ(-EINVAL, raw_bind(&self->raw, "early", FREESCALE));
	EXPECT_TRUE(raw_blames(&self->raw, "must come first"));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, 4096, PROT_READ, MAP_SHARED, self->raw.fd, 0));
	EXPECT_EQ(1, poll(&ready, 1, 0));
	EXPECT_EQ(POLLERR, ready.revents);
}

TEST_F(file, setup_checks_each_field_and_happens_once)
{
	static const struct riovc_setup bad[] = {
#define SETUP(tx, rx, fill, limit)                                \
	.tx_entries = tx, .rx_entries = rx, .fill_entries = fill, \
	.pool_limit = limit
		{ SETUP(1, 2, 2, RAW_POOL) },
		{ SETUP(2, 3, 2, RAW_POOL) },
		{ SETUP(2, 2, 2 * RIOVC_RING_MAX, RAW_POOL) },
		{ SETUP(0x80000000, 2, 2, RAW_POOL) },
		{ SETUP(2, 2, 2, 0) },
		{ SETUP(2, 2, 2, 4096) },
		{ SETUP(2, 2, 2, RIOVC_POOL_MAX + RIOVC_SEGMENT_SIZE) },
		{ SETUP(2, 2, 2, RAW_POOL), .reserved = 1 },
#undef SETUP
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct riovc_setup setup = bad[i];

		EXPECT_EQ(-EINVAL,
			  raw_call(&self->raw, RIOVC_IOC_SETUP, &setup))
		TH_LOG("case %zu", i);
	}
	EXPECT_EQ(0, raw_set_up(&self->raw));
	EXPECT_EQ(-EALREADY, raw_set_up(&self->raw));
}

/* How a process ends that reads @address. */
static int touch(const u8 *address)
{
	const pid_t child = fork();

	if (!child)
		_exit(READ_ONCE(*address));
	return reap(child);
}

TEST_F(file, the_mapping_ends_where_the_pool_does)
{
	struct raw *raw = &self->raw;
	const int access = PROT_READ | PROT_WRITE;
	size_t size;

	ASSERT_EQ(0, raw_set_up(raw));
	size = raw->setup.map_size;
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, size + 4096, access, MAP_SHARED, raw->fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, access, MAP_SHARED, raw->fd,
				   RIOVC_SEGMENT_SIZE));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, size, access, MAP_PRIVATE, raw->fd, 0));
	EXPECT_EQ(MAP_FAILED,
		  mremap(raw->shared, size, 2 * size, MREMAP_MAYMOVE));

	EXPECT_EQ(128 + SIGBUS, touch(raw->pool));
	ASSERT_EQ(0, raw_grow(raw, RAW_POOL));
	EXPECT_EQ(0, touch(raw->pool + RAW_POOL - 1));
	EXPECT_EQ(128 + SIGBUS, touch(raw->pool + RAW_POOL));

	EXPECT_EQ(-EINVAL, raw_grow(raw, RAW_POOL + 4096));
	EXPECT_EQ(-EINVAL, raw_grow(raw, RAW_POOL_LIMIT + RIOVC_SEGMENT_SIZE));
	/* It never shrinks. */
	raw->pool[RAW_POOL - 1] = 42;
	EXPECT_EQ(0, raw_grow(raw, 0));
	EXPECT_EQ(0, raw_grow(raw, RAW_POOL_LIMIT));
	EXPECT_EQ(42, touch(raw->pool + RAW_POOL - 1));
	EXPECT_EQ(0, touch(raw->pool + RAW_POOL_LIMIT - 1));
}

TEST(memory_comes_zeroed)
{
	struct raw raw;

	/* Each round is likely to get the pages that the last one dirtied. */
	for (int round = 0; round < 3; round++) {
		size_t size;

		ASSERT_EQ(0, raw_start(&raw, TSI721));
		size = raw.setup.pool_offset + RAW_POOL;
		EXPECT_EQ(1, raw.shared->tx_idle);
		raw.shared->tx_idle = 0;
		EXPECT_TRUE(all_bytes_are(raw.shared, size, 0));
		memset(raw.shared, 0x5a, size);
		raw_close(&raw);
	}
}

TEST_F(file, names_are_checked_and_bound_once)
{
	struct riovc_bind unterminated = { .peer = FREESCALE };
	struct raw *raw = &self->raw, other;
	struct riovc_handle handle = {};

	ASSERT_EQ(0, raw_set_up(raw));
	ASSERT_EQ(0, raw_start(&other, TSI721));
	memset(unterminated.name, 'x', sizeof(unterminated.name));
	EXPECT_EQ(-EINVAL, raw_call(raw, RIOVC_IOC_BIND, &unterminated));
	EXPECT_EQ(-EINVAL, raw_bind(raw, "", FREESCALE));
	EXPECT_EQ(-EINVAL, raw_bind(raw, "self", TSI721));
	EXPECT_EQ(-EINVAL, raw_bind(raw, "far", 0x100));

	ASSERT_EQ(0, raw_bind(raw, "one", FREESCALE));
	EXPECT_EQ(-EADDRINUSE, raw_bind(&other, "one", FREESCALE));
	EXPECT_EQ(-EADDRINUSE, raw_bind(&other, "one", RIOVC_ID_NONE));

	/* A handle means nothing on another file, or once it is replaced. */
	handle.binding = raw->binding;
	EXPECT_EQ(-EINVAL, raw_call(&other, RIOVC_IOC_UNBIND, &handle));
	ASSERT_EQ(0, raw_call(raw, RIOVC_IOC_REBIND, &handle));
	EXPECT_EQ(-EINVAL,
		  raw_call(raw, RIOVC_IOC_UNBIND,
			   &(struct riovc_handle){ .binding = raw->binding }));
	EXPECT_EQ(0, raw_call(raw, RIOVC_IOC_UNBIND, &handle));
	EXPECT_EQ(0, raw_bind(&other, "one", FREESCALE));
}

TEST_F(file, a_binding_turns_only_to_a_peer_that_is_free)
{
	struct raw *raw = &self->raw, other;
	struct riovc_redirect redirect = { .peer = FREESCALE_B };

	ASSERT_EQ(0, raw_set_up(raw));
	ASSERT_EQ(0, raw_start(&other, TSI721));
	ASSERT_EQ(0, raw_bind(&other, "one", FREESCALE_B));
	ASSERT_EQ(0, raw_bind(raw, "one", FREESCALE));
	redirect.binding = raw->binding;

	EXPECT_EQ(-EADDRINUSE, raw_call(raw, RIOVC_IOC_REDIRECT, &redirect));
	redirect.peer = TSI721;
	EXPECT_EQ(-EINVAL, raw_call(raw, RIOVC_IOC_REDIRECT, &redirect));
	redirect.peer = RIOVC_ID_NONE;
	EXPECT_EQ(-EINVAL, raw_call(raw, RIOVC_IOC_REDIRECT, &redirect));
	EXPECT_EQ(-EADDRINUSE, raw_bind(&other, "one", FREESCALE));

	redirect.peer = TSI721_B;
	ASSERT_EQ(0, raw_call(raw, RIOVC_IOC_REDIRECT, &redirect));
	EXPECT_NE(raw->binding, redirect.binding);
	EXPECT_EQ(-EADDRINUSE, raw_bind(&other, "one", TSI721_B));
	EXPECT_EQ(0, raw_bind(&other, "one", FREESCALE));
}

/* Sleep out a wait, which may end early. Returns how many calls that took. */
static int wait_out(const struct raw *raw, int timeout_ms)
{
	const s64 deadline = now_ms() + timeout_ms;
	int calls = 0;

	for (s64 left = timeout_ms; left > 0; left = deadline - now_ms())
		calls += raw_wait(raw, left) ? 1000 : 1;
	return calls;
}

static void ignore_signal(int number)
{
}

TEST_F(file, a_wait_ends_on_time_on_wake_and_on_a_signal)
{
	const struct sigaction action = { .sa_handler = ignore_signal,
					  .sa_flags = SA_RESTART };
	const struct itimerval soon = { { 0, 20000 }, { 0, 20000 } };
	const struct raw *raw = &self->raw;
	pid_t waker;
	int error;

	ASSERT_EQ(0, raw_set_up(&self->raw));
	EXPECT_EQ(0, raw_wait(raw, 0));
	EXPECT_GE(2, wait_out(raw, 30));

	/* If any of these missed its end, the test would time out. */
	ASSERT_EQ(0, raw_call(raw, RIOVC_IOC_WAKE, NULL));
	EXPECT_EQ(0, raw_wait(raw, ULONG_MAX));
	waker = fork();
	if (!waker) {
		usleep(50000);
		_exit(-raw_call(raw, RIOVC_IOC_WAKE, NULL));
	}
	EXPECT_EQ(0, raw_wait(raw, ULONG_MAX));
	EXPECT_EQ(0, reap(waker));
	/* The timer is now far off, and no wake-up is left over. */
	EXPECT_EQ(1, wait_out(raw, 30));

	ASSERT_EQ(0, sigaction(SIGALRM, &action, NULL));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &soon, NULL));
	error = raw_wait(raw, ULONG_MAX);
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &(struct itimerval){}, NULL));
	EXPECT_EQ(-EINTR, error);
}

static int read_register(const struct raw *raw, int destid, u32 offset,
			 u32 *value)
{
	struct riovc_maint maint = { .offset = offset };
	int error;

	if (destid >= 0) {
		maint.flags = RIOVC_MAINT_REMOTE;
		maint.destid = destid;
		maint.hops = 0xff;
	}
	error = raw_call(raw, RIOVC_IOC_MAINT, &maint);
	*value = maint.value;
	return error;
}

TEST_F(file, registers_are_reached_within_bounds)
{
	struct riovc_maint tag = { .flags = RIOVC_MAINT_REMOTE |
					    RIOVC_MAINT_WRITE,
				   .destid = FREESCALE_B,
				   .hops = 0xff,
				   .offset = 0x6c,
				   .value = 0x12345678 };
	const struct raw *raw = &self->raw;
	struct raw target;
	u32 value;

	ASSERT_EQ(0, read_register(raw, -1, 0, &value));
	EXPECT_EQ(0x80ab0038, value);
	ASSERT_EQ(0, raw_call(raw, RIOVC_IOC_MAINT, &tag));
	ASSERT_EQ(0, raw_open(&target, FREESCALE_B));
	ASSERT_EQ(0, read_register(&target, -1, 0x6c, &value));
	EXPECT_EQ(0x12345678, value);

	EXPECT_EQ(-EINVAL, read_register(raw, -1, 2, &value));
	EXPECT_EQ(-ERANGE, read_register(raw, -1, 0x20000, &value));
	EXPECT_EQ(-ERANGE, read_register(&target, -1, 0x11000, &value));
	EXPECT_EQ(-ERANGE, read_register(raw, FREESCALE, 0x1000000, &value));
	EXPECT_EQ(-EIO, read_register(raw, NOBODY_ID, 0, &value));
	EXPECT_EQ(-EIO, read_register(&target, NOBODY_ID, 0, &value));
}

/* As the udev rule would have it, for a member of the group. */
static int become_user(uid_t uid)
{
	if (seteuid(0) || chown("/dev/riovc0", 0, NOBODY_UID) ||
	    chmod("/dev/riovc0", 0660) || setegid(NOBODY_UID) || seteuid(uid))
		return -errno;
	return 0;
}

TEST(an_ordinary_user_gets_channels_only)
{
	struct genl_result result;
	struct raw user, peer;
	u32 value;

	ASSERT_EQ(0, raw_start(&peer, FREESCALE));
	ASSERT_EQ(0, raw_bind(&peer, "riovc.control", TSI721));
	ASSERT_EQ(0, become_user(NOBODY_UID));
	EXPECT_EQ(-EACCES, raw_open(&user, FREESCALE));
	ASSERT_EQ(0, raw_start(&user, TSI721));
	EXPECT_EQ(-EPERM, genl_set(TSI721_B, RIOVC_A_MPORT_ID, 9, &result));
	EXPECT_NE(NULL, strstr(result.why, "CAP_SYS_RAWIO"));
	EXPECT_EQ(TSI721_B, mport_value(TSI721_B, RIOVC_A_MPORT_ID));

	/* What counts is who opened the file. */
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EQ(-EPERM, read_register(&user, -1, 0, &value));
	EXPECT_TRUE(raw_blames(&user, "CAP_SYS_RAWIO"));
	EXPECT_EQ(-EPERM, raw_bind(&user, "riovc.control", FREESCALE));
	ASSERT_EQ(0, raw_connect(&user, &peer, "plain"));
	EXPECT_TRUE(raw_works(&user, &peer));
}

TEST_F_TIMEOUT(file, a_user_has_a_quota_over_all_files, TEST_SECONDS)
{
	const u32 quota = QUOTA_MIB << 20;
	struct raw first, second, stranger;
	u32 rest;

	ASSERT_EQ(0, become_user(NOBODY_UID));
	ASSERT_EQ(0, raw_open(&first, TSI721));
	first.setup.pool_limit = 2 * quota;
	ASSERT_EQ(0, raw_set_up(&first));
	rest = quota - first.setup.pool_offset;
	EXPECT_EQ(-EDQUOT, raw_grow(&first, rest + RIOVC_SEGMENT_SIZE));
	EXPECT_TRUE(raw_blames(&first, "quota"));
	ASSERT_EQ(0, raw_grow(&first, rest));
	ASSERT_EQ(0, raw_open(&second, TSI721));
	EXPECT_EQ(-EDQUOT, raw_set_up(&second));

	/* It binds neither root nor another user, and closing returns it. */
	self->raw.setup.pool_limit = 2 * quota;
	ASSERT_EQ(0, raw_set_up(&self->raw));
	EXPECT_EQ(0, raw_grow(&self->raw, 2 * quota));
	ASSERT_EQ(0, become_user(NOBODY_UID - 1));
	EXPECT_EQ(0, raw_start(&stranger, TSI721));
	raw_close(&first);
	EXPECT_EQ(0, raw_set_up(&second));
}

TEST_F_TIMEOUT(file, a_user_has_512_files, TEST_SECONDS)
{
	struct raw raw;
	int files = 0;

	ASSERT_EQ(0, become_user(NOBODY_UID));
	while (files < 600 && !raw_open(&raw, TSI721))
		files++;
	EXPECT_EQ(512, files);
	EXPECT_EQ(-ENFILE, raw_open(&raw, TSI721));
	EXPECT_EQ(513, genl_count(RIOVC_CMD_ENDPOINT_GET, -1));
}

TEST_F_TIMEOUT(file, a_user_has_8192_channels, TEST_SECONDS)
{
	struct raw files[3];
	char name[16];

	ASSERT_EQ(0, become_user(NOBODY_UID));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		ASSERT_EQ(0, raw_open(&files[i], TSI721));
		ASSERT_EQ(0, raw_set_up(&files[i]));
	}
	for (int i = 0; i < 8192; i++) {
		snprintf(name, sizeof(name), "c%d", i);
		ASSERT_EQ(0, raw_bind(&files[i % 3], name, RIOVC_ID_NONE));
	}
	EXPECT_EQ(-EDQUOT, raw_bind(&files[0], "more", RIOVC_ID_NONE));
	EXPECT_TRUE(raw_blames(&files[0], "at most 8192"));

	ASSERT_EQ(0, raw_set_up(&self->raw));
	EXPECT_EQ(0, raw_bind(&self->raw, "more", RIOVC_ID_NONE));
}
