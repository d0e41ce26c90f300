// SPDX-License-Identifier: MIT
/*
 * A move to an application that takes less than its predecessor did.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_steered.h"

#define SMALL_POOL (1U << 20)

/* Returns what flushing gives, once a move has kept a message of @length. */
static int move_with(FIXTURE_DATA(steered) * self, size_t length)
{
	static const u8 message[SMALL_POOL];
	struct end *stays = &self->ends[0], *old = &self->ends[1];
	struct end *new = &self->ends[2];
	struct riovc_options *options;

	REQUIRE(!riovc_options_new(&options));
	REQUIRE(!riovc_options_set(options, RIOVC_OPT_POOL_LIMIT, SMALL_POOL));
	new->process = virtual_spawn(self->rig, node(new->id), options);
	riovc_options_free(options);
	for (u32 i = 0; i < 3; i++)
		end_open(&self->ends[i], RIOVC_PEER_ANY);
	join(stays, old, true);
	join(old, stays, true);
	REQUIRE(!riovc_send(stays->channel, message, length, 1000));
	join(stays, new, false);
	join(new, stays, false);
	return riovc_flush(stays->channel, 30000);
}

VIRTUAL_TEST(steered, a_message_at_its_limit_arrives)
{
	EXPECT_EQ(0, move_with(self, SMALL_POOL / 4));
	EXPECT_EQ(SMALL_POOL / 4,
		  riovc_stat(self->ends[2].channel, RIOVC_STAT_NEXT_LENGTH));
}

VIRTUAL_TEST(steered, a_longer_one_fails_the_sender)
{
	EXPECT_EQ(-EMSGSIZE, move_with(self, SMALL_POOL / 4 + 1));
	EXPECT_STREQ(
		"channel \"steered\": cannot turn to the HOST's peer: Message too long; messages in doubt: 1, from number 0",
		riovc_last_error());
	EXPECT_EQ(-EMSGSIZE, riovc_send(self->ends[0].channel, "", 0, 0));
}

TEST_HARNESS_MAIN
