// SPDX-License-Identifier: MIT
/*
 * Multicast through the library.
 *
 * riovc-test: memory,stock selftests/plans/multicast.yaml --cpus 1
 */
#include <signal.h>
#include <sys/wait.h>

#include <riovc/mcast.h>

#include "selftests/fabric/raw_rig.h"

#define FREESCALE 2
#define PE3 3
#define MPORTS 4
#define OTHER_DSP 0x11

#define SYNC 0x80
#define SYNC_SIZE 0x10000
#define ODD 0x81
#define ODD_ADDRESS 0x200001f00ULL
#define ODD_SIZE 1000

FIXTURE(mcast)
{
	struct riovc_raw *raws[MPORTS];
};

FIXTURE_SETUP(mcast)
{
	for (int node = 0; node < MPORTS; node++)
		self->raws[node] = raw_on(node);
}

FIXTURE_TEARDOWN(mcast)
{
	for (int node = 0; node < MPORTS; node++)
		riovc_raw_close(self->raws[node]);
	EXPECT_FALSE(leaked());
}

static u8 image[SYNC_SIZE], copy[SYNC_SIZE];

/* An earlier case's window may take a moment to go. */
static struct riovc_mcast *join(struct riovc_raw *raw, int id)
{
	struct riovc_mcast *mcast;

	REQUIRE(EVENTUALLY(
		!riovc_mcast_join(raw, id, id == SYNC ? DSP_RAM : ODD_ADDRESS,
				  id == SYNC ? SYNC_SIZE : ODD_SIZE, &mcast)));
	return mcast;
}

static void send_pattern(struct riovc_raw *raw, int id, u32 number)
{
	const size_t size = id == SYNC ? SYNC_SIZE : ODD_SIZE;

	pattern_fill(image, size, number);
	REQUIRE(!riovc_mcast_write(raw, id, id == SYNC ? DSP_RAM : ODD_ADDRESS,
				   image, size, PATIENCE));
}

static bool receives(struct riovc_mcast *mcast, u32 number)
{
	struct riovc_mem *mem = riovc_mcast_mem(mcast);

	return EVENTUALLY(mem_holds(mem, 0, riovc_mem_size(mem), number));
}

static bool dsp_holds(struct riovc_raw *raw, int id, u32 number)
{
	REQUIRE(!riovc_raw_read(raw, id, DSP_RAM, copy, SYNC_SIZE, 0,
				PATIENCE));
	return pattern_holds(copy, SYNC_SIZE, number);
}

/* Whether the port takes any id, after setting it so unless @set is negative. */
static bool any_id(int node, int set)
{
	const u32 offset = node == FREESCALE ? 0x10120 : 0x10380;
	const u32 bit = node == FREESCALE ? 0x1 : 0x00200000;
	const char name[] = { '0' + node, '\0' };
	struct riovc_mport *mport;
	u32 value;

	REQUIRE(!riovc_mport_open(name, &mport));
	REQUIRE(!riovc_reg_read(mport, RIOVC_LOCAL, 0, offset, &value));
	if (set >= 0) {
		value = set ? value | bit : value & ~bit;
		REQUIRE(!riovc_reg_write(mport, RIOVC_LOCAL, 0, offset, value));
	}
	riovc_mport_close(mport);
	return value & bit;
}

CASE(mcast, each_member_gets_it_once_and_nobody_else)
{
	const struct riovc_peer_limits limits = { .write_type =
							  RIOVC_RAW_ACK_ALL };
	const u64 before[] = { counters_of(PE1).written_bytes,
			       counters_of(FREESCALE).written_bytes,
			       counters_of(PE3).written_bytes };
	struct riovc_mcast *tsi721 = join(self->raws[PE1], SYNC);
	struct riovc_mcast *freescale = join(self->raws[FREESCALE], SYNC);
	struct riovc_mcast *stranger = join(self->raws[PE3], SYNC);

	/* The write is posted all the same. */
	ASSERT_EQ(0, riovc_raw_set_limits(self->raws[HOST], SYNC, &limits));
	send_pattern(self->raws[HOST], SYNC, 1);
	EXPECT_EQ(0, riovc_raw_set_limits(self->raws[HOST], SYNC,
					  &(struct riovc_peer_limits){}));
	EXPECT_TRUE(receives(tsi721, 1));
	EXPECT_TRUE(receives(freescale, 1));
	EXPECT_TRUE(EVENTUALLY(dsp_holds(self->raws[HOST], DSP, 1)));

	EXPECT_FALSE(dsp_holds(self->raws[HOST], OTHER_DSP, 1));
	EXPECT_FALSE(mem_holds(riovc_mcast_mem(stranger), 0, SYNC_SIZE, 1));
	EXPECT_EQ(before[0] + SYNC_SIZE, counters_of(PE1).written_bytes);
	EXPECT_EQ(before[1] + SYNC_SIZE, counters_of(FREESCALE).written_bytes);
	EXPECT_EQ(before[2], counters_of(PE3).written_bytes);
}

CASE(mcast, a_range_of_any_shape_is_the_end_of_a_transfer_too)
{
	struct riovc_mcast *member = join(self->raws[PE1], ODD);
	struct riovc_mem *window = window_of(self->raws[HOST]);
	struct riovc_raw_completion completion;
	struct riovc_raw_transfer transfer = { .address = WINDOW,
					       .mem = riovc_mcast_mem(member),
					       .length = ODD_SIZE + 1,
					       .peer = HOST };

	EXPECT_EQ(ODD_SIZE, riovc_mem_size(transfer.mem));
	send_pattern(self->raws[PE3], ODD, 2);
	ASSERT_TRUE(receives(member, 2));

	EXPECT_REFUSED(-EINVAL, "pass the memory's end",
		       riovc_raw_submit(self->raws[PE1], &transfer, 1));
	transfer.length--;
	ASSERT_EQ(1, riovc_raw_submit(self->raws[PE1], &transfer, 1));
	ASSERT_EQ(1, riovc_raw_reap(self->raws[PE1], &completion, 1, PATIENCE));
	EXPECT_TRUE(mem_holds(window, 0, ODD_SIZE, 2));
}

CASE(mcast, the_last_to_leave_puts_the_filter_back_as_it_was)
{
	for (int round = 0; round < 4; round++) {
		const int node = round % 2 ? FREESCALE : PE1;
		struct riovc_raw *other = raw_on(node);
		const bool at_first = any_id(node, -1);
		const bool lifted = round / 2;
		struct riovc_mcast *first, *second;

		any_id(node, lifted);
		first = join(other, SYNC);
		second = join(self->raws[node], ODD);
		riovc_mcast_leave(first);
		riovc_raw_close(other);
		send_pattern(self->raws[PE3], ODD, 3 + round);
		EXPECT_TRUE(receives(second, 3 + round));
		riovc_mcast_leave(second);
		EXPECT_EQ(lifted, any_id(node, -1));
		any_id(node, at_first);
	}
}

CASE(mcast, a_member_that_is_killed_leaves_nothing)
{
	const bool at_first = any_id(PE1, -1);
	pid_t child;

	any_id(PE1, false);
	child = fork();
	if (!child) {
		join(raw_on(PE1), SYNC);
		pause();
	}
	EXPECT_TRUE(EVENTUALLY(any_id(PE1, -1)));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_TRUE(EVENTUALLY(!any_id(PE1, -1)));
	any_id(PE1, at_first);
}

CASE(mcast, a_bad_join_names_its_rule)
{
	struct riovc_raw *raw = self->raws[PE1];
	struct riovc_mcast *mcast;

	EXPECT_REFUSED(-EINVAL, "8-bit ids",
		       riovc_mcast_join(raw, 0x100, DSP_RAM, 1, &mcast));
	EXPECT_REFUSED(-EINVAL, "at least one byte",
		       riovc_mcast_join(raw, SYNC, DSP_RAM, 0, &mcast));
	EXPECT_REFUSED(-EINVAL, "34 bits",
		       riovc_mcast_join(raw, SYNC, 1ULL << 34, 1, &mcast));
	EXPECT_REFUSED(-EINVAL, "none of up to 1 GiB covers",
		       riovc_mcast_join(raw, SYNC, 0x7fffffff, 2, &mcast));
	join(raw, SYNC);
	EXPECT_REFUSED(-EADDRINUSE, "overlap",
		       riovc_mcast_join(raw, ODD, DSP_RAM, 1, &mcast));
	riovc_mcast_leave(NULL);
}

TEST_HARNESS_MAIN
