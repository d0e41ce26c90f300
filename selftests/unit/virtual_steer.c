// SPDX-License-Identifier: MIT
/*
 * Handles under the HOST's orders: binding, suspension, moves and deletion.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_steered.h"

#define STAYS (&self->ends[0])
#define OLD (&self->ends[1])
#define NEW (&self->ends[2])
#define ORDERS 1000

/* STAYS and OLD are connected, and NEW is a spare. */
static void start(FIXTURE_DATA(steered) * self, u64 forth, u64 back)
{
	for (u32 i = 0; i < STEERED_NODES; i++)
		end_open(&self->ends[i], RIOVC_PEER_ANY);
	take_side(STAYS, &self->sides[0]);
	take_side(OLD, &self->sides[1]);
	join(STAYS, OLD, false);
	join(OLD, STAYS, false);
	REQUIRE(comes_true(self,
			   state(STAYS) == RIOVC_NM && state(OLD) == RIOVC_NM));
	self->sides[0].quota = forth;
	self->sides[1].quota = back;
}

static void begin_move(FIXTURE_DATA(steered) * self)
{
	take_side(NEW, &self->sides[1]);
	join(STAYS, NEW, false);
	join(NEW, STAYS, false);
}

static bool finished(const struct side *sides)
{
	return sides[0].sent == sides[0].quota &&
	       sides[1].sent == sides[1].quota && all_read(sides);
}

VIRTUAL_TEST(steered, a_handle_binds_when_ordered_with_the_window_of_the_host)
{
	end_open(STAYS, RIOVC_PEER_ANY);
	end_open(OLD, RIOVC_PEER_ANY);
	pass(self, MS(1000));
	EXPECT_EQ(RIOVC_UC, state(STAYS));

	tell(STAYS, (struct steer_order){
			    .kind = STEER_JOIN, .peer = 1, .window = 9 });
	ASSERT_TRUE(comes_true(self, state(OLD) == RIOVC_NM));
	EXPECT_EQ(9, riovc_stat(OLD->channel, RIOVC_STAT_CREDIT));
	tell(OLD, (struct steer_order){
			  .kind = STEER_JOIN, .peer = 0, .window = 200 });
	EXPECT_EQ(200, flow_status(&OLD->channel->flow)->window);
	EXPECT_EQ(RIOVC_NM, state(OLD));
}

VIRTUAL_TEST(steered, a_default_peer_holds_only_while_the_host_is_silent)
{
	end_open(STAYS, OLD->id);
	order(STAYS, STEER_AWAY);
	end_open(OLD, STAYS->id);
	pass(self, MS(1000));
	EXPECT_EQ(RIOVC_UC, state(STAYS));
	EXPECT_EQ(RIOVC_UC, state(OLD));

	end_close(STAYS);
	end_open(STAYS, OLD->id);
	order(STAYS, STEER_NONE);
	EXPECT_TRUE(comes_true(self, state(OLD) == RIOVC_NM));
}

VIRTUAL_TEST(steered, a_suspension_keeps_data_and_outlasts_a_close)
{
	start(self, 0, 0);
	join(STAYS, OLD, true);
	self->sides[0].quota = 10;
	pass(self, MS(1));
	pass(self, MS(1));
	EXPECT_EQ(10, self->sides[0].sent);
	riovc_resume(STAYS->channel);
	EXPECT_EQ(-ETIMEDOUT, riovc_shutdown(STAYS->channel, 30000));
	EXPECT_EQ(RIOVC_HG, state(STAYS));
	EXPECT_EQ(0, read_by(&self->sides[1]));

	join(STAYS, OLD, false);
	EXPECT_EQ(0, riovc_shutdown(STAYS->channel, 1000));
	EXPECT_TRUE(comes_true(self, OLD->verdict == -EPIPE));
	EXPECT_EQ(10, read_by(&self->sides[1]));
}

VIRTUAL_TEST(steered, a_move_waits_for_neither_reader)
{
	start(self, 1000, 1000);
	STAYS->stalled = OLD->stalled = true;
	for (u32 i = 0; i < 50; i++)
		pass(self, MS(1));
	ASSERT_EQ(RIOVC_CGST, state(STAYS));
	ASSERT_EQ(RIOVC_CGST, state(OLD));

	begin_move(self);
	EXPECT_TRUE(reported(STAYS) & STEER_CUTTING);
	ASSERT_TRUE(comes_true(self, NEW->tenure->count > 0));
	EXPECT_EQ(STEER_ENDED | STEER_HOLDING, reported(OLD));
	EXPECT_EQ(-EPIPE, riovc_send(OLD->channel, "", 0, 0));
	EXPECT_STREQ("channel \"steered\": the HOST has moved this end away",
		     riovc_last_error());

	STAYS->stalled = OLD->stalled = false;
	ASSERT_TRUE(comes_true(self, finished(self->sides) && OLD->verdict));
	EXPECT_GT(OLD->tenure->count, 0);
	EXPECT_EQ(-EPIPE, OLD->verdict);
	EXPECT_EQ(STEER_ENDED, reported(OLD));
	EXPECT_EQ(0, riovc_shutdown(OLD->channel, 0));
	EXPECT_EQ(1, count_of(STAYS, RIOVC_STAT_MOVES));
	EXPECT_EQ(0, STAYS->resets);
}

VIRTUAL_TEST(steered, a_close_delivers_what_a_move_has_kept)
{
	start(self, 0, 0);
	join(STAYS, OLD, true);
	self->sides[0].quota = 8;
	pass(self, MS(1));
	end_close(NEW);
	join(STAYS, NEW, false);
	EXPECT_EQ(-ETIMEDOUT, riovc_flush(STAYS->channel, 30000));
	EXPECT_EQ(-ETIMEDOUT, riovc_shutdown(STAYS->channel, 30000));
	EXPECT_EQ(STEER_STRANDED, reported(STAYS));

	end_open(NEW, RIOVC_PEER_ANY);
	take_side(NEW, &self->sides[1]);
	EXPECT_EQ(0, riovc_shutdown(STAYS->channel, 5000));
	ASSERT_TRUE(comes_true(self, NEW->verdict == -EPIPE));
	EXPECT_EQ(8, NEW->tenure->count);
	EXPECT_EQ(0, OLD->tenure->count);
}

VIRTUAL_TEST(steered, a_close_in_a_move_outlasts_an_exhausted_pool)
{
	virtual_kill(STAYS->process);
	STAYS->process = talker_process(self->rig, node(STAYS->id), MIB, 0);
	end_open(STAYS, RIOVC_PEER_ANY);
	end_open(OLD, RIOVC_PEER_ANY);
	take_side(OLD, &self->sides[1]);
	tell(STAYS, (struct steer_order){ .kind = STEER_JOIN,
					  .peer = OLD->id,
					  .window = WINDOW_MAX });
	self->sides[1].quota = 1000;
	ASSERT_TRUE(comes_true(self,
			       self->sides[1].sent == 1000 &&
				       count_of(STAYS, RIOVC_STAT_DROPS_POOL)));

	join(STAYS, NEW, false);
	EXPECT_EQ(0, riovc_shutdown(STAYS->channel, 60000));
	EXPECT_EQ(0, riovc_shutdown(OLD->channel, 60000));
}

VIRTUAL_TEST(steered, a_dead_old_end_counts_as_a_restart)
{
	uint64_t first, count;

	start(self, 100, 0);
	ASSERT_TRUE(comes_true(self, finished(self->sides)));
	ASSERT_EQ(0, riovc_flush(STAYS->channel, 1000));
	virtual_link(self->rig, node(OLD->id), false);
	self->sides[0].quota += 5;
	pass(self, MS(1));
	begin_move(self);
	self->sides[0].quota += 20;
	ASSERT_TRUE(comes_true(self, NEW->tenure->count == 20));

	riovc_in_doubt(STAYS->channel, &first, &count);
	EXPECT_EQ(1, STAYS->resets);
	EXPECT_EQ(100, first);
	EXPECT_EQ(5, count);
	EXPECT_EQ(105, NEW->tenure->first);
}

VIRTUAL_TEST(steered, a_close_that_crosses_a_cut_ends_the_channel)
{
	start(self, 0, 20);
	ASSERT_TRUE(comes_true(self, self->sides[1].sent == 20));
	begin_move(self);
	OLD->process->stopped = true;
	riovc_shutdown(OLD->channel, RIOVC_NOWAIT);
	OLD->process->stopped = false;
	EXPECT_EQ(0, riovc_shutdown(OLD->channel, 5000));
	ASSERT_TRUE(comes_true(self, STAYS->verdict == -EPIPE));
	EXPECT_EQ(20, read_by(&self->sides[0]));
	EXPECT_FALSE(reported(STAYS) & STEER_CUTTING);
}

VIRTUAL_TEST(steered, a_deletion_delivers_all_and_waits_for_buffers)
{
	struct riovc_buf *buf;

	start(self, 1, 0);
	OLD->stalled = true;
	pass(self, MS(1));
	ASSERT_EQ(0, riovc_recv_buf(OLD->channel, &buf, 1000));
	*OLD->tenure = (struct tenure){ .count = 1 };
	OLD->stalled = false;
	virtual_fault(self->rig, node(0), 5 * PERCENT, 5 * PERCENT);
	self->sides[0].quota = self->sides[1].quota = U64_MAX;
	ASSERT_TRUE(comes_true(self, self->sides[1].sent > 300));

	order(STAYS, STEER_DELETE);
	ASSERT_TRUE(comes_true(self, STAYS->verdict && OLD->verdict));
	EXPECT_TRUE(all_read(self->sides));
	EXPECT_EQ(RIOVC_FATE_DELETED, count_of(OLD, RIOVC_STAT_FATE));
	EXPECT_EQ(STEER_ENDED, reported(STAYS));
	EXPECT_EQ(STEER_ENDED | STEER_HOLDING, reported(OLD));
	end_close(OLD);
	EXPECT_EQ(STEER_ENDED | STEER_CLOSED | STEER_HOLDING, reported(OLD));
	riovc_release(buf);
	EXPECT_EQ(STEER_ENDED | STEER_CLOSED, reported(OLD));
}

VIRTUAL_TEST(steered, a_refusal_and_a_name_in_use_say_so)
{
	struct riovc_channel *rival;

	end_open(STAYS, RIOVC_PEER_ANY);
	tell(STAYS,
	     (struct steer_order){ .kind = STEER_REFUSED, .error = EACCES });
	EXPECT_EQ(-EACCES, riovc_send(STAYS->channel, "", 0, 1000));
	EXPECT_NE(NULL, strstr(riovc_last_error(), "agent does not let"));

	end_open(OLD, STAYS->id);
	ASSERT_EQ(0, riovc_open(OLD->process->context, "steered", NEW->id, NULL,
				&rival));
	join(OLD, NEW, false);
	EXPECT_EQ(-EADDRINUSE, riovc_wait_connected(OLD->channel, 1000));
}

struct host {
	struct end *at[2];
	bool suspended;
	u64 random;
	u32 moves;
};

/* Orders reach their nodes at different times. */
static void delay(FIXTURE_DATA(steered) * self, struct host *host)
{
	if (talker_random(&host->random) % 2)
		pass(self, talker_random(&host->random) % (MS(1) / 10));
}

static struct end *find_spare(FIXTURE_DATA(steered) * self, struct host *host)
{
	for (;;) {
		struct end *end = &self->ends[talker_random(&host->random) %
					      STEERED_NODES];

		if (end == host->at[0] || end == host->at[1])
			continue;
		if (end->side) {
			REQUIRE(comes_true(self, end->verdict == -EPIPE));
			REQUIRE(!riovc_shutdown(end->channel, RIOVC_NOWAIT));
			end_close(end);
			end_open(end, RIOVC_PEER_ANY);
		}
		return end;
	}
}

static void move(FIXTURE_DATA(steered) * self, struct host *host, u32 side)
{
	struct end *stays = host->at[!side], *old = host->at[side];
	struct end *new = find_spare(self, host);
	const bool new_first = talker_random(&host->random) % 2;

	REQUIRE(comes_true(self, !(reported(old) & STEER_STRANDED)));
	take_side(new, &self->sides[side]);
	order(old, STEER_LEAVING);
	join(new_first ? new : stays, new_first ? stays : new, host->suspended);
	delay(self, host);
	join(new_first ? stays : new, new_first ? new : stays, host->suspended);
	REQUIRE(comes_true(self, !(reported(stays) & STEER_CUTTING)));
	order(old, STEER_AWAY);
	host->at[side] = new;
	host->moves++;
}

static void set_suspended(FIXTURE_DATA(steered) * self, struct host *host,
			  bool suspended)
{
	host->suspended = suspended;
	join(host->at[0], host->at[1], suspended);
	delay(self, host);
	join(host->at[1], host->at[0], suspended);
}

VIRTUAL_TEST(steered, a_thousand_orders_under_faults_lose_and_repeat_nothing)
{
	struct host host = { { STAYS, OLD }, .random = virtual_seed() };

	start(self, 0, 0);
	for (u32 i = 0; i < STEERED_NODES; i++)
		virtual_fault(self->rig, node(i), 2 * PERCENT, PERCENT);

	for (u32 i = 0; i < ORDERS; i++) {
		const u32 draw = talker_random(&host.random);

		self->sides[0].quota = self->sides[0].sent + draw % 61;
		self->sides[1].quota = self->sides[1].sent + draw % 59;
		delay(self, &host);
		if (draw % 7 < 2)
			pass(self, MS(draw % 40));
		if (draw % 3)
			move(self, &host, draw >> 16 & 1);
		else
			set_suspended(self, &host, !host.suspended);
	}
	set_suspended(self, &host, false);
	EXPECT_TRUE(comes_true(self, finished(self->sides)));
	for (u32 i = 0; i < STEERED_NODES; i++)
		EXPECT_EQ(0, self->ends[i].resets);
	EXPECT_GT(self->sides[0].sent, 5 * ORDERS);
	ksft_print_msg("%u moves, %llu messages\n", host.moves,
		       (unsigned long long)self->sides[0].sent +
			       self->sides[1].sent);
}

TEST_HARNESS_MAIN
