// SPDX-License-Identifier: MIT
/*
 * The in-memory fabric's socket: good requests, bad ones, and clients that die.
 *
 * riovc-test: memory selftests/plans/mixed.yaml
 */
#include <riovc/mport.h>
#include <riovc/riovc.h>

#include "lib/mport/manage.h"
#include "selftests/support/harness.h"
#include "selftests/unit/server_direct.h"
#include "sim/server/server.h"

FIXTURE(connection)
{
	struct memory_message message;
	int fd;
};

FIXTURE_SETUP(connection)
{
	self->fd = memory_connect(getenv("RIOVC_FABRIC"), &self->message);
	ASSERT_LE(0, self->fd);
}

FIXTURE_TEARDOWN(connection)
{
	struct memory_message message = { .type = MEMORY_LIST };

	close(self->fd);
	EXPECT_EQ(0, memory_ask(&message));
}

static int ask(int fd, u32 type, u32 code)
{
	struct memory_message message = { .type = type, .code = code };

	return memory_exchange(fd, &message, NULL);
}

TEST_F(connection, requests_out_of_order_or_unknown)
{
	EXPECT_EQ(-EBADF, ask(self->fd, MEMORY_CALL, RIOVC_IOC_INFO));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_MAP, 0));
	EXPECT_EQ(-EOPNOTSUPP, ask(self->fd, 0, 0));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_LIST, MANAGE_EVENTS + 1));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_CONTROL, 0));

	ASSERT_EQ(0, ask(self->fd, MEMORY_OPEN, 0));
	EXPECT_EQ(-EALREADY, ask(self->fd, MEMORY_OPEN, 0));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_MAP, 0));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_CALL, RIOVC_IOC_SETUP));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_READY, 0));
	EXPECT_EQ(-EINVAL, ask(self->fd, MEMORY_REGION, 1));
	EXPECT_EQ(-ENOTTY, ask(self->fd, MEMORY_CALL, RIOVC_IOC_KICK));
	EXPECT_EQ(-ENOTTY, ask(self->fd, MEMORY_CALL, RIOVC_IOC_INFO + 0x100));
	EXPECT_EQ(-E2BIG, ask(self->fd, MEMORY_CALL,
			      _IOR(RIOVC_IOC_MAGIC, 0x40, u8[5000])));
	EXPECT_EQ(0, ask(self->fd, MEMORY_CALL, RIOVC_IOC_INFO));
}

static int send_raw(int fd, const void *bytes, size_t size)
{
	struct memory_message answer;

	if (send(fd, bytes, size, 0) < 0 ||
	    recv(fd, &answer, sizeof(answer), 0) != sizeof(answer))
		return -EIO;
	return answer.status;
}

TEST_F(connection, messages_of_another_size_or_version)
{
	struct memory_message two[2] = { { .version = MEMORY_VERSION,
					   .type = MEMORY_LIST } };

	EXPECT_EQ(-EPROTO, send_raw(self->fd, two, 1));
	EXPECT_EQ(-EPROTO, send_raw(self->fd, two, sizeof(*two) - 1));
	EXPECT_EQ(-EPROTO, send_raw(self->fd, two, sizeof(two)));
	EXPECT_EQ(0, send_raw(self->fd, two, sizeof(*two)));
	two->version++;
	EXPECT_EQ(-EPROTO, send_raw(self->fd, two, sizeof(*two)));
}

TEST_F(connection, fields_with_every_bit_set)
{
	static const u32 types[] = {
		MEMORY_OPEN,   MEMORY_CALL,    MEMORY_MAP,    MEMORY_LIST,
		MEMORY_CHANGE, MEMORY_CONTROL, MEMORY_ATTACH, MEMORY_READY,
		MEMORY_REGION, MEMORY_ALIAS,   MEMORY_FETCH
	};
	struct memory_message *message = &self->message;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		memset(message, 0xff, sizeof(*message));
		message->type = types[i];
		EXPECT_GT(0, memory_exchange(self->fd, message, NULL));
		EXPECT_LT(0U, strnlen(message->why, sizeof(message->why)));
	}
	for (i = MANAGE_MPORTS; i <= MANAGE_CHANNELS; i++) {
		memset(message, 0xff, sizeof(*message));
		message->type = MEMORY_LIST;
		message->code = i;
		message->cursor_mport = 0;
		EXPECT_EQ(0, memory_exchange(self->fd, message, NULL));
		EXPECT_GE(sizeof(message->data), message->size);
	}
}

TEST_F(connection, a_client_that_never_reads_is_dropped)
{
	const struct memory_message message = { .version = MEMORY_VERSION,
						.type = MEMORY_LIST };

	while (send(self->fd, &message, sizeof(message), MSG_NOSIGNAL) > 0)
		;
	EXPECT_TRUE(errno == EPIPE || errno == ECONNRESET);
}

TEST_F(connection, the_rings_cannot_be_shrunk_or_sealed)
{
	const struct riovc_setup setup = { 2, 2, 2,
					   .pool_limit = RIOVC_POOL_MAX };
	struct memory_message *message = &self->message;
	int fds[MEMORY_FDS] = {};

	ASSERT_EQ(0, ask(self->fd, MEMORY_OPEN, 0));
	*message = (struct memory_message){ .type = MEMORY_CALL,
					    .code = RIOVC_IOC_SETUP };
	memcpy(message->data, &setup, sizeof(setup));
	ASSERT_EQ(0, memory_exchange(self->fd, message, NULL));
	message->type = MEMORY_MAP;
	ASSERT_EQ(0, memory_exchange(self->fd, message, fds));

	EXPECT_EQ(-1, ftruncate(fds[0], 0));
	EXPECT_EQ(EPERM, errno);
	EXPECT_EQ(-1, fcntl(fds[0], F_ADD_SEALS, F_SEAL_GROW));

	message->type = MEMORY_ATTACH;
	ASSERT_EQ(0, memory_exchange(self->fd, message, fds));
	EXPECT_EQ(-1, ftruncate(fds[MEMORY_FD_CONTROL], 0));

	/* A kick that outlives its connection must find no freed client. */
	ASSERT_EQ(0, shutdown(self->fd, SHUT_RDWR));
	message->type = MEMORY_LIST;
	message->code = MANAGE_MPORTS;
	ASSERT_EQ(0, memory_ask(message));
	EXPECT_EQ(8, write(fds[MEMORY_FD_KICK], &(u64){ 1 }, 8));
}

TEST(structures_of_other_sizes)
{
	struct longer {
		struct riovc_maint maint;
		u32 added;
	} longer = {};
	const u32 command = _IOWR(RIOVC_IOC_MAGIC, 0x47, struct longer);
	u32 shorter[3] = { 0, 0, 0xdead };
	struct port *port;

	ASSERT_EQ(0, port_open("host", &port));
	EXPECT_EQ(0, port_call(port, command, &longer));
	EXPECT_EQ(0x80ab0038, longer.maint.value);
	longer.added = 1;
	EXPECT_EQ(-E2BIG, port_call(port, command, &longer));

	EXPECT_EQ(0, port_call(port, _IOR(RIOVC_IOC_MAGIC, 0x40, u32[2]),
			       shorter));
	EXPECT_EQ((u32)RIOVC_ABI_VERSION, shorter[0]);
	EXPECT_EQ(0xdeadU, shorter[2]);
	port->ops->close(port);
}

static int index_of(const char *name)
{
	struct riovc_mport *mport;
	int result = riovc_mport_open(name, &mport);

	if (result)
		return result;
	result = (int)riovc_mport_index(mport);
	riovc_mport_close(mport);
	return result;
}

TEST(mports_go_by_name_or_number)
{
	EXPECT_EQ(0, index_of(NULL));
	EXPECT_EQ(2, index_of("Pe2"));
	EXPECT_EQ(3, index_of("3"));
	EXPECT_EQ(1, index_of("0x1"));

	EXPECT_EQ(-ENODEV, index_of("4"));
	EXPECT_STREQ("there is no mport 4; the plan's last is 3",
		     riovc_last_error());
	EXPECT_EQ(-ENODEV, index_of("4294967296"));
	EXPECT_EQ(-ENODEV, index_of("pe9"));
	EXPECT_STREQ("no mport is named \"pe9\"", riovc_last_error());
	EXPECT_EQ(-ENODEV, index_of("sw0"));
	EXPECT_STREQ("sw0 is no mport: its part, tsi578, runs no programs here",
		     riovc_last_error());
}

struct census {
	bool seen[1000];
	int count;
	int stop_at;
};

static int count_channel(const struct riovc_channel_info *info, void *user)
{
	struct census *census = user;
	bool *seen = &census->seen[strtoul(info->name, NULL, 10)];

	if (*seen || info->pid != (u32)getpid())
		return -EEXIST;
	*seen = true;
	return ++census->count == census->stop_at ? 7 : 0;
}

TEST(a_long_listing_gives_each_channel_once)
{
	struct census all = {}, one_mport = {}, stopped = { .stop_at = 100 };
	struct raw raws[2];
	char name[16];
	int i;

	ASSERT_EQ(0, raw_open(&raws[0], "pe1"));
	ASSERT_EQ(0, raw_open(&raws[1], "pe3"));
	for (i = 0; i < 1000; i++) {
		snprintf(name, sizeof(name), "%d", i);
		ASSERT_EQ(0, raw_bind(&raws[i % 4 == 0], name, 0));
	}

	EXPECT_EQ(0,
		  riovc_list_channels(RIOVC_ALL_MPORTS, count_channel, &all));
	EXPECT_EQ(1000, all.count);
	EXPECT_EQ(0, riovc_list_channels(3, count_channel, &one_mport));
	EXPECT_EQ(250, one_mport.count);
	EXPECT_EQ(7, riovc_list_channels(1, count_channel, &stopped));
	EXPECT_EQ(100, stopped.count);
	EXPECT_EQ(-ENODEV, riovc_list_channels(4, count_channel, &all));
	raw_close(&raws[0]);
	raw_close(&raws[1]);
}

TEST(control_requests_come_back_with_their_answers)
{
	struct model_request request = { .command = MODEL_SHOW_PORT,
					 .name = "SW0",
					 .port_number = 4 };

	ASSERT_TRUE(server_present());
	ASSERT_EQ(0, server_control(&request));
	EXPECT_STREQ("sw1", request.port.peer_name);
	EXPECT_EQ(3125U, request.port.mbaud);

	strcpy(request.name, "nobody");
	EXPECT_EQ(-ENOENT, server_control(&request));
	EXPECT_NE('\0', request.why[0]);
}

/* The change sleeps while the peers answer, so the fabric must run meanwhile. */
TEST(a_mailbox_in_use_can_be_left_and_taken_again)
{
	struct riovc_mport *mport;
	struct raw a, b;

	ASSERT_EQ(0, riovc_mport_open("host", &mport));
	ASSERT_EQ(0, raw_open(&a, "host"));
	ASSERT_EQ(0, raw_open(&b, "pe1"));
	ASSERT_TRUE(raw_connect(&a, &b, "before"));
	EXPECT_EQ(-EBUSY, riovc_mport_set_mailbox(mport, 2));
	EXPECT_NE(NULL, strstr(riovc_last_error(), "while programs use"));

	raw_close(&a);
	ASSERT_EQ(0, riovc_mport_set_mailbox(mport, 2));
	/* Had pe1 not been told, this would violate the contract. */
	raw_send(&b, (struct riovc_desc){ .type = RIOVC_FRAME_REQUEST });
	ASSERT_EQ(0, riovc_mport_set_mailbox(mport, 0));

	ASSERT_EQ(0, raw_open(&a, "host"));
	EXPECT_TRUE(raw_connect(&a, &b, "after"));
	raw_close(&a);
	raw_close(&b);
	riovc_mport_close(mport);
}

TEST(killed_clients_leak_nothing)
{
	const int before = fabric_resources();
	int i, status;

	ASSERT_LT(0, before);
	for (i = 0; i < 50; i++) {
		const pid_t child = fork();
		struct raw a, b;

		ASSERT_LE(0, child);
		if (!child) {
			if (raw_open(&a, "pe1") || raw_open(&b, "pe2") ||
			    !raw_connect(&a, &b, "doomed") ||
			    fabric_resources() <= before)
				_exit(1);
			raw_send(&a, (struct riovc_desc){ .length = 100 });
			raise(SIGKILL);
		}
		ASSERT_EQ(child, waitpid(child, &status, 0));
		ASSERT_TRUE(WIFSIGNALED(status));
	}
	EXPECT_EQ(before, fabric_resources());
}

TEST_HARNESS_MAIN
