// SPDX-License-Identifier: MIT
/*
 * A group in real time: threads that share it, a descriptor, and the library's
 * own thread.
 *
 * riovc-test: memory,threads selftests/plans/groups.yaml
 */
#include <poll.h>

#include <riovc/group.h>

#include "selftests/fabric/pair.h"

#define COUNT 3
#define WRITERS 2
#define MESSAGES 300
#define LONGEST 6000

static const int ids[COUNT] = { 0, 1, 2 };
static const struct riovc_group_multicast multicast = {
	.address = 0x10800000, .size = 0x40000, .id = 0x80, .from = 0
};

struct member {
	struct riovc_context *context;
	struct riovc_group *group;
	u32 writers;
	bool polls;
};

static void join(struct member *member, int node)
{
	member->context = context_on(node, NULL);
	REQUIRE(!riovc_group_open(member->context, "threads", ids, COUNT,
				  &multicast, 0, NULL, &member->group));
}

static size_t length_of(u32 number)
{
	return number * 997 % LONGEST;
}

/* The first byte says which of a member's threads sent it. */
static void *write_all(void *argument)
{
	struct member *member = argument;
	u8 data[1 + LONGEST];

	data[0] = __atomic_fetch_add(&member->writers, 1, __ATOMIC_RELAXED);
	for (u32 i = 0; i < MESSAGES; i++) {
		pattern_fill(data + 1, length_of(i), i);
		REQUIRE(!riovc_group_send(member->group, RIOVC_GROUP_ALL, data,
					  1 + length_of(i), PATIENCE));
		REQUIRE(i % 100 || !riovc_group_flush(member->group, PATIENCE));
	}
	return NULL;
}

static void await_descriptor(const struct member *member)
{
	struct pollfd fd = { riovc_fd(member->context), POLLIN, 0 };
	struct riovc_event event;

	do
		REQUIRE(poll(&fd, 1, PATIENCE) == 1);
	while (!riovc_poll(member->context, &event, 1, RIOVC_NOWAIT));
	REQUIRE(event.user == member);
}

static void *read_all(void *argument)
{
	struct member *member = argument;
	u32 next[COUNT][WRITERS] = {}, ends = 0, source, number;
	u8 data[1 + LONGEST];

	while (ends < COUNT - 1) {
		ssize_t length;

		if (member->polls)
			await_descriptor(member);
		length = riovc_group_recv(member->group, &source, data,
					  sizeof(data),
					  member->polls ? 0 : PATIENCE);
		if (length == -EPIPE) {
			REQUIRE(next[source][0] + next[source][1] ==
				WRITERS * MESSAGES);
			ends++;
			continue;
		}
		REQUIRE(length > 0 && data[0] < WRITERS);
		number = next[source][data[0]]++;
		REQUIRE((size_t)length == 1 + length_of(number));
		REQUIRE(pattern_holds(data + 1, length - 1, number));
	}
	return NULL;
}

FIXTURE(members)
{
	struct member all[COUNT];
};

FIXTURE_SETUP(members)
{
	for (int i = 0; i < COUNT; i++)
		join(&self->all[i], i);
}

FIXTURE_TEARDOWN(members)
{
	for (int i = 0; i < COUNT; i++) {
		EXPECT_EQ(0, riovc_group_close(self->all[i].group, PATIENCE));
		riovc_context_free(self->all[i].context);
	}
	EXPECT_EQ(0, leaked());
}

CASE(members, all_send_and_receive_at_once)
{
	pthread_t readers[COUNT], writers[COUNT][WRITERS];
	struct member *all = self->all;

	all[1].polls = true;
	ASSERT_EQ(0,
		  riovc_group_watch(all[1].group, RIOVC_READABLE, 0, &all[1]));
	for (int i = 0; i < COUNT; i++) {
		REQUIRE(!pthread_create(&readers[i], NULL, read_all, &all[i]));
		for (int j = 0; j < WRITERS; j++)
			REQUIRE(!pthread_create(&writers[i][j], NULL, write_all,
						&all[i]));
	}
	for (int i = 0; i < COUNT; i++) {
		for (int j = 0; j < WRITERS; j++)
			pthread_join(writers[i][j], NULL);
		riovc_group_finish(all[i].group);
	}
	for (int i = 0; i < COUNT; i++)
		pthread_join(readers[i], NULL);
	EXPECT_EQ(WRITERS * MESSAGES,
		  riovc_group_stat(all[0].group,
				   RIOVC_GROUP_STAT_MULTICAST_SENT));
}

CASE(members, the_tail_of_a_burst_needs_no_further_call)
{
	struct member *all = self->all;
	u32 source, number;

	for (u32 i = 0; i < 50; i++)
		ASSERT_EQ(0, riovc_group_send(all[0].group, RIOVC_GROUP_ALL, &i,
					      sizeof(i), PATIENCE));
	for (u32 i = 0; i < 50; i++) {
		ASSERT_EQ(sizeof(number),
			  riovc_group_recv(all[1].group, &source, &number,
					   sizeof(number), PATIENCE));
		EXPECT_EQ(i, number);
	}
	EXPECT_EQ(0, riovc_group_flush(all[0].group, PATIENCE));
}

TEST_HARNESS_MAIN
