// SPDX-License-Identifier: MIT
/*
 * A group's calls, one at a time: their errors, their ends, and riovc_poll().
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_party_test.h"

static const int ids[] = { 1, 2, 3 };

static struct riovc_context *context_on(struct party *party, u32 member)
{
	struct player *player = &party->players[member];

	if (!player->process)
		player->process = virtual_spawn(party->rig, party_node(member),
						NULL);
	return player->process->context;
}

static struct riovc_group *join(struct party *party, u32 member, u32 flags)
{
	struct riovc_group *group;

	REQUIRE(!riovc_group_open(context_on(party, member), "g", ids, 3, NULL,
				  flags, NULL, &group));
	return group;
}

static int say(struct riovc_group *group, u64 to, const char *text)
{
	return riovc_group_send(group, to, text, strlen(text), 1000);
}

/* The next message's length or error, if it is from @member. */
static ssize_t next_from(struct riovc_group *group, u32 member)
{
	u32 source = U32_MAX;
	char text[8];
	const ssize_t result = riovc_group_recv(group, &source, text,
						sizeof(text), 1000);

	return source == member ? result : -ESRCH;
}

VIRTUAL_TEST(group, bad_arguments_are_named)
{
	static const int twice[] = { 1, 2, 2 }, wide[] = { 1, 0xffff };
	const struct riovc_group_multicast empty = { .id = 0x80, .from = 1 };
	char name[RIOVC_GROUP_NAME_MAX + 2] = {};
	struct riovc_context *context;
	struct riovc_channel *channel;
	struct riovc_group *group;

	PARTY(.count = 3);
	context = context_on(self->party, 0);
#define OPEN(...) riovc_group_open(context, __VA_ARGS__, NULL, &group)
	EXPECT_EQ(-EINVAL, OPEN("g", ids, 1, NULL, 0));
	EXPECT_EQ(-EINVAL, OPEN("g", ids, 65, NULL, 0));
	EXPECT_TRUE(error_says("2 to 64 members"));
	EXPECT_EQ(-EINVAL, OPEN("g", twice, 3, NULL, 0));
	EXPECT_EQ(-EINVAL, OPEN("g", wide, 2, NULL, 0));
	EXPECT_EQ(-EINVAL, OPEN("g", ids + 1, 2, NULL, 0));
	EXPECT_TRUE(error_says("not a member"));
	EXPECT_EQ(-EINVAL, OPEN("g", ids, 3, NULL, 3));
	EXPECT_EQ(-EINVAL, OPEN("g", ids, 3, NULL, RIOVC_GROUP_HALF));
	EXPECT_EQ(-EINVAL, OPEN("g", ids, 3, NULL, 8));
	EXPECT_EQ(-EINVAL, OPEN("g", ids, 3, &empty, 0));
	memset(name, 'x', RIOVC_GROUP_NAME_MAX + 1);
	EXPECT_EQ(-EINVAL, OPEN(name, ids, 3, NULL, 0));
	EXPECT_EQ(0, OPEN(name + 1, ids, 3, NULL, 0));

	EXPECT_EQ(0, riovc_open(context, "g", 2, NULL, &channel));
	ASSERT_EQ(0, OPEN("g", ids, 3, NULL, 0));
	EXPECT_EQ(-EADDRINUSE, OPEN("g", ids, 3, NULL, 0));
	EXPECT_EQ(-EINVAL, say(group, MEMBER(0), "self"));
	EXPECT_EQ(-EINVAL, say(group, MEMBER(3), "nobody"));
	EXPECT_EQ(-ETIMEDOUT, say(group, MEMBER(1), "absent"));
	EXPECT_EQ(-EMSGSIZE, riovc_group_send(group, MEMBER(1), name, 1 << 30,
					      RIOVC_FOREVER));
	EXPECT_EQ(-EINVAL, riovc_group_send_buf(group, MEMBER(1), NULL, 0));
	EXPECT_EQ(0, riovc_group_close(group, RIOVC_NOWAIT));
}

VIRTUAL_TEST(group, another_list_is_an_error_at_both_ends)
{
	static const int swapped[] = { 2, 1, 3 };
	struct riovc_group *a, *b;

	PARTY(.count = 3);
	a = join(self->party, 0, 0);
	ASSERT_EQ(0, riovc_group_open(context_on(self->party, 1), "g", swapped,
				      3, NULL, 0, NULL, &b));
	EXPECT_EQ(-EPROTO, next_from(b, 1));
	EXPECT_TRUE(error_says("node 1 has another list"));
	EXPECT_EQ(0, riovc_group_close(b, 1000));
	EXPECT_EQ(-EPROTO, say(a, RIOVC_GROUP_ALL, "x"));
	EXPECT_EQ(-EPROTO, riovc_group_wait(a, MEMBER(1), 1000));
	EXPECT_EQ(-EPROTO, next_from(a, 1));

	b = join(self->party, 1, 0);
	EXPECT_EQ(0, say(b, MEMBER(0), "again"));
	EXPECT_EQ(5, next_from(a, 1));
}

VIRTUAL_TEST(group, turns_and_ends_come_in_order)
{
	struct riovc_group *a, *b, *c;
	struct riovc_buf *held;
	u32 source;

	PARTY(.count = 3);
	a = join(self->party, 0, 0);
	b = join(self->party, 1, 0);
	c = join(self->party, 2, RIOVC_GROUP_SEND_ONLY);
	EXPECT_EQ(0, say(c, MEMBER(0), "too long a one"));
	EXPECT_EQ(0, say(c, MEMBER(0), ""));
	EXPECT_EQ(0, riovc_group_flush(c, 1000));
	EXPECT_EQ(-EMSGSIZE, next_from(a, 2));
	EXPECT_EQ(-ESHUTDOWN, riovc_group_recv(c, &source, NULL, 0, 0));
	EXPECT_EQ(-EPIPE, say(a, MEMBER(2), "unheard"));

	EXPECT_EQ(0, say(b, MEMBER(0), "1"));
	riovc_group_finish(b);
	EXPECT_EQ(-EPIPE, say(b, MEMBER(0), "late"));
	EXPECT_EQ(0, riovc_group_flush(b, 1000));
	virtual_kill(self->party->players[2].process);
	virtual_run(self->party->rig, MS(100));

	EXPECT_EQ(14, riovc_group_stat(a, RIOVC_GROUP_STAT_NEXT_LENGTH));
	ASSERT_EQ(0, riovc_group_recv_buf(a, &source, &held, 0));
	EXPECT_EQ(1, next_from(a, 1));
	EXPECT_EQ(0, next_from(a, 2));
	EXPECT_EQ(-EPIPE, next_from(a, 1));
	EXPECT_EQ(MEMBER(2), riovc_group_members(a, RIOVC_GROUP_SENDING));
	EXPECT_EQ(-ECONNRESET, next_from(a, 2));
	EXPECT_EQ(0, riovc_group_members(a, RIOVC_GROUP_SENDING));

	/* One that has finished still receives, and its leaving is no news. */
	EXPECT_EQ(0, say(a, RIOVC_GROUP_ALL, "yet"));
	EXPECT_EQ(0, riovc_group_flush(a, 1000));
	EXPECT_EQ(0, riovc_group_close(b, 1000));
	EXPECT_EQ(-ETIMEDOUT, riovc_group_recv(a, &source, NULL, 0, 100));
	EXPECT_EQ(0, riovc_group_close(a, 1000));
	EXPECT_EQ(0, memcmp(riovc_buf_data(held), "too long a one", 14));
	riovc_release(held);
}

VIRTUAL_TEST(group, a_member_that_comes_after_the_finish_is_told)
{
	struct riovc_group *early, *late;

	PARTY(.count = 3);
	early = join(self->party, 0, 0);
	riovc_group_finish(early);
	late = join(self->party, 1, 0);
	EXPECT_EQ(-EAGAIN,
		  riovc_group_stat(late, RIOVC_GROUP_STAT_NEXT_LENGTH));
	EXPECT_EQ(-EPIPE, next_from(late, 0));
	EXPECT_EQ(0, say(late, MEMBER(0), "yet"));
	EXPECT_EQ(3, next_from(early, 1));

	EXPECT_EQ(0, riovc_group_shutdown(early, 1000));
	EXPECT_EQ(-ESHUTDOWN, riovc_group_wait(early, MEMBER(2), 1000));
}

VIRTUAL_TEST(group, a_close_that_gives_up_names_who_was_silent)
{
	struct riovc_group *group;

	PARTY(.count = 3);
	group = join(self->party, 0, 0);
	join(self->party, 1, 0);
	join(self->party, 2, 0);
	ASSERT_EQ(0, riovc_group_wait(group, RIOVC_GROUP_ALL, 1000));
	self->party->players[2].process->stopped = true;
	EXPECT_EQ(0, say(group, RIOVC_GROUP_ALL, "last"));
	EXPECT_EQ(-ETIMEDOUT, riovc_group_close(group, 500));
	EXPECT_TRUE(error_says("closed before node 3 had answered"));
}

#define SENDING_HALF (RIOVC_GROUP_HALF | RIOVC_GROUP_SEND_ONLY)
#define RECEIVING_HALF (RIOVC_GROUP_HALF | RIOVC_GROUP_RECV_ONLY)

/* Members 0 and 2 lie either side of it, and so use its lanes the other way. */
VIRTUAL_TEST(group, a_whole_member_meets_two_halves)
{
	struct riovc_group *whole, *sender, *receiver;

	PARTY(.count = 3);
	whole = join(self->party, 1, 0);
	for (u32 i = 0; i < 3; i += 2) {
		sender = join(self->party, i, SENDING_HALF);
		EXPECT_EQ(0, say(sender, MEMBER(1), "1"));
		EXPECT_EQ(1, next_from(whole, i));
		EXPECT_EQ(-ETIMEDOUT, say(whole, MEMBER(i), "early"));
		receiver = join(self->party, i, RECEIVING_HALF);
		EXPECT_EQ(0, say(whole, MEMBER(i), "22"));
		EXPECT_EQ(2, next_from(receiver, 1));

		EXPECT_EQ(0, riovc_group_close(sender, 1000));
		EXPECT_EQ(-EPIPE, next_from(whole, i));
		EXPECT_EQ(0, say(whole, MEMBER(i), "333"));
		EXPECT_EQ(3, next_from(receiver, 1));

		sender = join(self->party, i, SENDING_HALF);
		EXPECT_EQ(0, riovc_group_wait(sender, MEMBER(1), 1000));
		EXPECT_EQ(0, riovc_group_close(receiver, 1000));
		EXPECT_EQ(0, say(sender, MEMBER(1), "4444"));
		EXPECT_EQ(4, next_from(whole, i));
		EXPECT_EQ(-EPIPE, say(whole, MEMBER(i), "late"));
		EXPECT_EQ(0, riovc_group_close(sender, 1000));
		EXPECT_EQ(-EPIPE, next_from(whole, i));
	}
	EXPECT_EQ(0, riovc_group_close(whole, 1000));
}

VIRTUAL_TEST(group, halves_and_whole_members_follow_each_other_in_order)
{
	struct riovc_group *reader, *writer;

	PARTY(.count = 3);
	reader = join(self->party, 0, 0);
	for (u32 i = 0; i < 4; i++) {
		writer = join(self->party, 1, i % 2 ? 0 : SENDING_HALF);
		EXPECT_EQ(0, say(writer, MEMBER(0), "1"));
		EXPECT_EQ(0, riovc_group_close(writer, 1000));

		writer = join(self->party, 1, i % 2 ? SENDING_HALF : 0);
		/* Only a whole one is greeted before its turn. */
		if (i % 2) {
			EXPECT_EQ(-ETIMEDOUT, say(writer, MEMBER(0), "early"));
			EXPECT_EQ(1, next_from(reader, 1));
		}
		EXPECT_EQ(0, say(writer, MEMBER(0), "22"));
		EXPECT_EQ(0, riovc_group_close(writer, 1000));
		if (!(i % 2))
			EXPECT_EQ(1, next_from(reader, 1));
		EXPECT_EQ(-EPIPE, next_from(reader, 1));
		EXPECT_EQ(2, next_from(reader, 1));
		EXPECT_EQ(-EPIPE, next_from(reader, 1));
	}
	EXPECT_EQ(0, riovc_group_stat(reader, RIOVC_GROUP_STAT_DEATHS));
}

VIRTUAL_TEST(group, a_sending_half_meets_whom_it_addresses_once)
{
	struct riovc_group *sender, *receiver, *bystander;

	PARTY(.count = 3);
	sender = join(self->party, 0, SENDING_HALF);
	receiver = join(self->party, 1, RECEIVING_HALF);
	bystander = join(self->party, 2, RECEIVING_HALF);
	EXPECT_EQ(0, say(sender, MEMBER(1), "head"));
	EXPECT_EQ(4, next_from(receiver, 0));
	EXPECT_EQ(0, riovc_group_close(receiver, 1000));
	receiver = join(self->party, 1, RECEIVING_HALF);
	virtual_run(self->party->rig, MS(3000));
	EXPECT_EQ(-EPIPE, say(sender, MEMBER(1), "tail"));
	EXPECT_EQ(0, riovc_group_members(receiver, RIOVC_GROUP_SENDING));
	EXPECT_EQ(0, riovc_group_members(bystander, RIOVC_GROUP_SENDING));
}

VIRTUAL_TEST(group, it_shares_poll_with_channels)
{
	struct riovc_channel *ours, *theirs;
	struct riovc_context *context;
	struct riovc_event events[4];
	struct riovc_group *a, *b;

	PARTY(.count = 3);
	a = join(self->party, 0, 0);
	context = context_on(self->party, 0);
	ASSERT_EQ(0, riovc_open(context, "g", 2, NULL, &ours));
	ASSERT_EQ(0, riovc_watch(ours, RIOVC_READABLE, ours));
	ASSERT_EQ(0, riovc_group_watch(a, RIOVC_WRITABLE, MEMBER(1), a));
	EXPECT_EQ(0, riovc_poll(context, events, 4, 100));
	b = join(self->party, 1, 0);
	ASSERT_EQ(1, riovc_poll(context, events, 4, 1000));
	EXPECT_EQ(RIOVC_WRITABLE, events[0].events);

	while (!say(a, MEMBER(1), "fill"))
		;
	ASSERT_EQ(0, riovc_group_watch(a, CHANNEL_EVENTS, MEMBER(1), a));
	EXPECT_EQ(0, riovc_poll(context, events, 4, 100));
	ASSERT_EQ(0, riovc_open(context_on(self->party, 1), "g", 1, NULL,
				&theirs));
	EXPECT_EQ(0, say(b, MEMBER(0), "hi"));
	EXPECT_EQ(0, riovc_group_flush(b, 1000));
	EXPECT_EQ(0, riovc_send(theirs, "x", 1, 1000));
	virtual_run(self->party->rig, MS(100));
	ASSERT_EQ(2, riovc_poll(context, events, 4, 0));
	EXPECT_TRUE(!events[0].channel && events[0].user == a);
	EXPECT_EQ(RIOVC_READABLE, events[0].events);
	EXPECT_TRUE(events[1].channel == ours);

	riovc_watch(ours, 0, NULL);
	EXPECT_EQ(2, next_from(a, 1));
	while (next_from(b, 0) == 4)
		;
	ASSERT_EQ(1, riovc_poll(context, events, 4, 1000));
	EXPECT_EQ(RIOVC_WRITABLE | RIOVC_FLUSHED, events[0].events);
	EXPECT_EQ(0, riovc_group_close(a, 1000));
	EXPECT_EQ(0, riovc_poll(context, events, 4, 0));
}

int main(int argc, char **argv)
{
	print_seed();
	return test_harness_run(argc, argv);
}
