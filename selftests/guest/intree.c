// SPDX-License-Identifier: MIT
/*
 * The kernel's own RapidIO clients, unchanged, on the simulator. The debug
 * guest is left out: it reports the leaks and lock mistakes that they have.
 *
 * Mports 0 and 1 are Tsi721s and 2 and 3 are Freescales, behind two switches.
 *
 * riovc-test: stock,ppc selftests/plans/mixed.yaml --scan --cold --no-driver
 * riovc-only: stock,ppc doorbells_carry_their_source_and_value
 * riovc-only: stock moves_frames_between_every_pair
 */
#include <arpa/inet.h>
#include <glob.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <poll.h>
#include <sys/socket.h>

#include "selftests/guest/intree_cdev.h"
#include "selftests/guest/intree_cm.h"
#include "selftests/guest/intree_modules.h"
#include "selftests/support/harness.h"
#include "sim/model/control.h"

#define MPORTS 4
#define TSI721_MPORTS 2
#define IDENTITY_TSI721 0x80ab0038
#define WAIT_MS 60000
#define NOBODY 0x77
#define ETHER_TYPE 0x88b5 /* for local experiments */
#define RIONET_JOIN 0x1000

#define for_each_pair(from, to, count) \
	for (int from = 0, to = 1; from < (count); next_pair(&from, &to, count))

static void next_pair(int *from, int *to, int count)
{
	do {
		*to = (*to + 1) % count;
		*from += !*to;
	} while (*from == *to);
}

static void fill(uint8_t *data, size_t size, unsigned int number)
{
	for (size_t i = 0; i < size; i++)
		data[i] = (size_t)number * 31 + i * 7 + (i >> 8);
}

static size_t count_paths(const char *pattern)
{
	glob_t found;
	size_t count;

	if (glob(pattern, 0, NULL, &found))
		return 0;
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

TEST(every_mport_finds_the_whole_fabric)
{
	char pattern[64];

	for (int mport = 0; mport < MPORTS; mport++) {
		snprintf(pattern, sizeof(pattern),
			 "/sys/bus/rapidio/devices/%02x:e:*", mport);
		EXPECT_EQ(MPORTS - 1, count_paths(pattern));
		snprintf(pattern, sizeof(pattern),
			 "/sys/bus/rapidio/devices/%02x:s:*", mport);
		EXPECT_EQ(2, count_paths(pattern));
	}
	EXPECT_EQ(MPORTS,
		  count_paths("/sys/bus/rapidio/drivers/idt_gen2/*:s:*"));
}

FIXTURE(cdev)
{
	struct mport mports[MPORTS];
};

FIXTURE_SETUP(cdev)
{
	for (int i = 0; i < MPORTS; i++)
		ASSERT_EQ(0, mport_open(&self->mports[i], i));
}

FIXTURE_TEARDOWN(cdev)
{
}

static int control(struct model_request request)
{
	const int fd = open("/dev/riovc_sim", O_RDONLY);
	const int error = ioctl(fd, MODEL_IOC_CONTROL, &request) ? -errno : 0;

	close(fd);
	return error;
}

static uint32_t read_own(const struct mport *mport, uint32_t offset)
{
	uint32_t value = 0;

	maintain(mport, RIO_MPORT_MAINT_READ_LOCAL, 0, offset, &value);
	return value;
}

/* Mport 1 is on port 1 of the second switch. */
TEST_F(cdev, after_a_port_write_the_core_realigns_a_reset_link)
{
	const struct mport *host = &self->mports[0], *pe1 = &self->mports[1];
	struct rio_pw_filter filter = {};
	struct rio_event event;
	uint32_t value, tag;

	ASSERT_EQ(0, ioctl(host->fd, RIO_SET_EVENT_MASK, RIO_PORTWRITE));
	ASSERT_EQ(0, ioctl(host->fd, RIO_ENABLE_PORTWRITE_RANGE, &filter));
	ASSERT_EQ(0, maintain_at(host, RIO_MPORT_MAINT_READ_REMOTE, pe1->id, 1,
				 0x6c, &tag));
	/* A direction whose ackID happens to be 0 would survive the reset. */
	while (!(read_own(pe1, 0x148) >> 24) || !(read_own(pe1, 0x148) & 0x3f))
		ASSERT_EQ(0, maintain(host, RIO_MPORT_MAINT_READ_REMOTE,
				      pe1->id, 0x00, &value));

	ASSERT_EQ(0, control((struct model_request){ .command = MODEL_RESET,
						     .name = "pe1" }));
	EXPECT_EQ(-EIO, maintain(host, RIO_MPORT_MAINT_READ_REMOTE, pe1->id,
				 0x00, &value));
	ASSERT_EQ(0, control((struct model_request){
			     .command = MODEL_FAULT,
			     .name = "sw1",
			     .port_number = 1,
			     .fault = { MODEL_FAULT_PORT_WRITES,
					.port_writes = 1 } }));
	ASSERT_TRUE(readable(host->fd, WAIT_MS));
	ASSERT_EQ(sizeof(event), read(host->fd, &event, sizeof(event)));
	EXPECT_EQ(tag, event.u.portwrite.payload[0]);
	EXPECT_EQ(0x00000020, event.u.portwrite.payload[1]);
	EXPECT_EQ(1, event.u.portwrite.payload[2]);

	for (int ms = 0; ms < WAIT_MS && read_own(pe1, 0x158) & 0x10000; ms++)
		usleep(1000);
	EXPECT_EQ(0, maintain(host, RIO_MPORT_MAINT_READ_REMOTE, pe1->id, 0x00,
			      &value));
}

TEST_F(cdev, registers_are_the_same_from_near_and_far)
{
	for_each_pair(from, to, MPORTS) {
		const struct mport *near = &self->mports[from];
		const struct mport *far = &self->mports[to];
		uint32_t tag = 0x1000 + from * 16 + to, value;

		ASSERT_NE(near->id, far->id);
		ASSERT_EQ(0, maintain(near, RIO_MPORT_MAINT_READ_REMOTE,
				      far->id, 0x00, &value));
		EXPECT_EQ(to < TSI721_MPORTS, value == IDENTITY_TSI721);
		ASSERT_EQ(0, maintain(near, RIO_MPORT_MAINT_WRITE_REMOTE,
				      far->id, 0x6c, &tag));
		ASSERT_EQ(0, maintain(far, RIO_MPORT_MAINT_READ_LOCAL, 0, 0x6c,
				      &value));
		EXPECT_EQ(tag, value);
	}
}

TEST_F(cdev, a_missing_target_fails_by_personality)
{
	const struct mport *tsi721 = &self->mports[0];
	const struct mport *mpc8548 = &self->mports[TSI721_MPORTS];
	uint32_t value = 0;

	EXPECT_EQ(-EIO, maintain(tsi721, RIO_MPORT_MAINT_READ_REMOTE, NOBODY,
				 0x00, &value));
	EXPECT_EQ(-EIO, maintain(tsi721, RIO_MPORT_MAINT_WRITE_REMOTE, NOBODY,
				 0x6c, &value));
	EXPECT_EQ(-EFAULT, maintain(mpc8548, RIO_MPORT_MAINT_READ_REMOTE,
				    NOBODY, 0x00, &value));
	EXPECT_EQ(0, maintain(mpc8548, RIO_MPORT_MAINT_WRITE_REMOTE, NOBODY,
			      0x6c, &value));
}

TEST_F(cdev, doorbells_carry_their_source_and_value)
{
	struct rio_doorbell_filter filter = { .rioid = 0xffff,
					      .low = 0x4000,
					      .high = 0x40ff };

	for (int i = 0; i < MPORTS; i++) {
		const int fd = self->mports[i].fd;

		ASSERT_EQ(0, ioctl(fd, RIO_SET_EVENT_MASK, RIO_DOORBELL));
		ASSERT_EQ(0, ioctl(fd, RIO_ENABLE_DOORBELL_RANGE, &filter));
	}
	for_each_pair(from, to, MPORTS) {
		const struct mport *far = &self->mports[to];
		const uint16_t info = filter.low + from * 16 + to;
		struct rio_event event;

		ASSERT_TRUE(ring(&self->mports[from], far->id, info));
		ASSERT_TRUE(readable(far->fd, WAIT_MS));
		ASSERT_EQ(sizeof(event), read(far->fd, &event, sizeof(event)));
		EXPECT_EQ(self->mports[from].id, event.u.doorbell.rioid);
		EXPECT_EQ(info, event.u.doorbell.payload);
	}
}

struct connection {
	struct cm_channel writer, reader;
};

static int cm_pair(struct connection *connection, int from, int to)
{
	int error = cm_create(&connection->reader, 0);
	int status;
	pid_t child;

	if (!error)
		error = cm_listen(&connection->reader, to);
	if (!error)
		error = cm_create(&connection->writer, 0);
	if (error)
		return error;

	/* Each of the two calls waits for the other. */
	child = fork();
	if (!child)
		_exit(!!cm_connect(&connection->writer, from, to,
				   connection->reader.number));
	error = cm_accept(&connection->reader, WAIT_MS);
	if (waitpid(child, &status, 0) != child || status)
		return -ECONNREFUSED;
	return error;
}

/* Unloading must wait until the last message has landed. */
static bool cm_part(struct connection *connection)
{
	uint8_t message[CM_HEADER_SIZE];
	int error;

	cm_close(&connection->writer);
	error = cm_receive(&connection->reader, message, sizeof(message),
			   WAIT_MS);
	cm_close(&connection->reader);
	return error && error != -ETIME;
}

static int cm_write(const struct connection *connection, unsigned int number,
		    uint16_t size)
{
	uint8_t message[CM_MESSAGE_MAX];
	int error;

	fill(message + CM_HEADER_SIZE, size - CM_HEADER_SIZE, number);
	while ((error = cm_send(&connection->writer, message, size)) == -EBUSY)
		usleep(1000);
	return error;
}

static int cm_read(const struct connection *connection, unsigned int number,
		   uint16_t size, int timeout_ms)
{
	uint8_t message[CM_MESSAGE_MAX], expected[CM_MESSAGE_MAX];
	const int error = cm_receive(&connection->reader, message, size,
				     timeout_ms);

	if (error)
		return error;
	fill(expected, size - CM_HEADER_SIZE, number);
	return memcmp(expected, message + CM_HEADER_SIZE,
		      size - CM_HEADER_SIZE) ?
		       -EBADMSG :
		       0;
}

/* clang-format off */
FIXTURE(rio_cm) {};
/* clang-format on */

FIXTURE_VARIANT(rio_cm)
{
	const char *parameters;
	int mports;
};

/* A Freescale mport has only mailbox 0. */
/* clang-format off */
FIXTURE_VARIANT_ADD(rio_cm, mailbox_1) { "", TSI721_MPORTS };
FIXTURE_VARIANT_ADD(rio_cm, mailbox_0) { "cmbox=0", MPORTS };
/* clang-format on */

FIXTURE_SETUP(rio_cm)
{
	ASSERT_EQ(0, module_load("rio_cm", variant->parameters));
}

FIXTURE_TEARDOWN(rio_cm)
{
	EXPECT_EQ(0, module_unload("rio_cm"));
}

TEST_F(rio_cm, serves_the_mports_that_have_its_mailbox)
{
	struct cm_channel channel;

	ASSERT_EQ(0, cm_create(&channel, 0));
	for (int mport = 0; mport < MPORTS; mport++)
		EXPECT_EQ(mport < variant->mports,
			  cm_mport_id(&channel, mport) >= 0);
	cm_close(&channel);
}

/* More than a ring's worth, in bursts that the reader's queue can hold. */
TEST_F(rio_cm, moves_data_between_every_pair)
{
	static const uint16_t sizes[] = { 21, 64, 255, 2049, 4093, 4096 };

	for_each_pair(from, to, variant->mports) {
		struct connection connection;

		ASSERT_EQ(0, cm_pair(&connection, from, to));
		for (size_t burst = 0; burst < ARRAY_SIZE(sizes); burst++) {
			for (int i = 0; i < CM_QUEUE / 4; i++)
				ASSERT_EQ(0, cm_write(&connection, burst + i,
						      sizes[burst]));
			for (int i = 0; i < CM_QUEUE / 4; i++)
				ASSERT_EQ(0, cm_read(&connection, burst + i,
						     sizes[burst], WAIT_MS));
		}
		ASSERT_TRUE(cm_part(&connection));
	}
}

TEST_F(rio_cm, loses_messages_while_its_reader_pauses)
{
	struct connection connection, marker;
	unsigned int arrived = 0;

	ASSERT_EQ(0, cm_pair(&connection, 0, variant->mports - 1));
	for (int i = 0; i < 1000; i++)
		ASSERT_EQ(0, cm_write(&connection, i, 64));
	/* A second connection shares the mailbox, so it comes after them. */
	ASSERT_EQ(0, cm_pair(&marker, 0, variant->mports - 1));
	ASSERT_TRUE(cm_part(&marker));

	while (!cm_read(&connection, arrived, 64, 100))
		arrived++;
	EXPECT_EQ(CM_QUEUE, arrived);
	ASSERT_TRUE(cm_part(&connection));
}

struct interface {
	struct sockaddr_ll address;
	int fd;
};

static int interface_up(struct interface *interface, int mport)
{
	struct sockaddr *address = (struct sockaddr *)&interface->address;
	socklen_t size = sizeof(interface->address);
	struct ifreq request = { .ifr_flags = IFF_UP };
	char pattern[64];
	glob_t found;

	snprintf(pattern, sizeof(pattern),
		 "/sys/class/rapidio_port/rapidio%d/net/*", mport);
	if (glob(pattern, 0, NULL, &found))
		return -ENODEV;
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s",
		 strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);

	interface->address = (struct sockaddr_ll){
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETHER_TYPE),
		.sll_ifindex = if_nametoindex(request.ifr_name),
	};
	interface->fd = socket(AF_PACKET, SOCK_DGRAM, 0);
	if (interface->fd < 0 || ioctl(interface->fd, SIOCSIFFLAGS, &request) ||
	    bind(interface->fd, address, size) ||
	    getsockname(interface->fd, address, &size))
		return -errno;
	return 0;
}

static bool frame_send(const struct interface *from, const struct interface *to,
		       unsigned int number, size_t size)
{
	struct sockaddr_ll address = to->address;
	uint8_t frame[CM_MESSAGE_MAX];

	address.sll_ifindex = from->address.sll_ifindex;
	fill(frame, size, number);
	return sendto(from->fd, frame, size, 0, (struct sockaddr *)&address,
		      sizeof(address)) == (ssize_t)size;
}

/* Skips frames of other numbers, which an earlier try may have left. */
static bool frame_arrives(const struct interface *to, unsigned int number,
			  size_t size, int timeout_ms)
{
	uint8_t frame[CM_MESSAGE_MAX], expected[CM_MESSAGE_MAX];

	fill(expected, size, number);
	while (readable(to->fd, timeout_ms))
		if (read(to->fd, frame, size) == (ssize_t)size &&
		    !memcmp(frame, expected, size))
			return true;
	return false;
}

/*
 * Rionet greets its peers with doorbells back to back, most of which hardware
 * drops. So the test repeats the greeting until a frame gets through.
 */
static bool introduce(const struct mport *mports,
		      const struct interface *interfaces, int from, int to)
{
	for (int tries = 0; tries < 100; tries++)
		if (ring(&mports[to], mports[from].id, RIONET_JOIN) &&
		    frame_send(&interfaces[from], &interfaces[to], 0, 64) &&
		    frame_arrives(&interfaces[to], 0, 64, 20))
			return true;
	return false;
}

/* Fixtures run in order, and rionet cannot give its mailbox back safely. */
/* clang-format off */
FIXTURE(rionet) {};
/* clang-format on */

FIXTURE_SETUP(rionet)
{
}

FIXTURE_TEARDOWN(rionet)
{
}

TEST_F(rionet, moves_frames_between_every_pair)
{
	struct interface interfaces[MPORTS];
	struct mport mports[MPORTS];

	ASSERT_EQ(0, module_load("rionet", ""));
	for (int i = 0; i < MPORTS; i++) {
		ASSERT_EQ(0, mport_open(&mports[i], i));
		ASSERT_EQ(0, interface_up(&interfaces[i], i));
	}

	for_each_pair(from, to, MPORTS) {
		ASSERT_TRUE(introduce(mports, interfaces, from, to));
		for (unsigned int i = 1; i <= 50; i++) {
			const size_t size = 32 + i * 81;

			ASSERT_TRUE(frame_send(&interfaces[from],
					       &interfaces[to], i, size));
			ASSERT_TRUE(frame_arrives(&interfaces[to], i, size,
						  WAIT_MS));
		}
	}
}

TEST_HARNESS_MAIN
