// SPDX-License-Identifier: MIT
/*
 * Members that die, leave and return at random, under load and faults, and a
 * peer whose notes make no sense.
 *
 * riovc-test: unit -
 */
#include "lib/group/wire.h"
#include "selftests/support/virtual_party_test.h"

#define COUNT 4
#define RING 0x4000
#define ROUNDS 16

static void shake(struct party *party, u64 *state)
{
	struct player *victim = &party->players[talker_random(state) % COUNT];
	const bool dies = talker_random(state) % 2;
	u32 reports[COUNT];

	for (u32 i = 0; i < COUNT; i++) {
		struct player *player = &party->players[i];

		player->read_time = talker_random(state) % 3 * 50000ULL;
		reports[i] = dies ? player->deaths : player->ends;
		send_more(player, i ? 30 : 150);
	}
	virtual_run(party->rig, talker_random(state) % MS(4));
	if (dies)
		player_kill(victim);
	else
		REQUIRE(!player_leave(victim));
	virtual_run(party->rig, MS(4000));
	REQUIRE(party_finish(party));
	for (u32 i = 0; i < COUNT; i++) {
		const struct player *player = &party->players[i];

		REQUIRE(player == victim ||
			reports[i] + 1 ==
				(dies ? player->deaths : player->ends));
		/* What the victim has missed is reported once. */
		if (player != victim && riovc_group_flush(player->group, 5000))
			REQUIRE(!riovc_group_flush(player->group, 0));
	}

	victim->window = 1 + talker_random(state) % 80;
	victim->zero_copy = talker_random(state) % 2;
	victim->uid = talker_random(state) % 8 ? 0 : 1000;
	victim->quota = 0;
	player_start(victim);
	virtual_run(party->rig, MS(2000));
}

VIRTUAL_TEST(group, members_come_and_go)
{
	struct player *players = PARTY(.count = COUNT, .ring_size = RING);
	u64 state = virtual_seed();

	disturb(self->party, PERCENT / 2, PERCENT / 2);
	for (u32 i = 0; i < COUNT; i++)
		script(&players[i], 0, 1, MIXED);
	party_start(self->party);
	virtual_run(self->party->rig, MS(2000));
	for (u32 round = 0; round < ROUNDS; round++)
		shake(self->party, &state);
	for (u32 i = 0; i < COUNT; i++) {
		EXPECT_LT(ROUNDS * 10, players[i].received);
		EXPECT_EQ(0xf & ~MEMBER(i),
			  members(&players[i], RIOVC_GROUP_PRESENT));
	}
}

static struct note note_of(u8 type, u64 first, u64 third)
{
	return (struct note){ .magic = htobe64(NOTE_MAGIC),
			      .type = type,
			      .version = GROUP_VERSION,
			      .words = { htobe64(first), 0, htobe64(third) } };
}

/* Member 0 is a plain channel, which echoes the greeting and then sends @note. */
static int after_note(struct party *party, struct note note)
{
	struct virtual_process *process = virtual_spawn(party->rig, "n0", NULL);
	struct player *player = &party->players[1];
	struct riovc_channel *channel;
	struct note hello;
	u32 source;
	int result;

	player_start(player);
	player->process->application = NULL;
	REQUIRE(!riovc_open(process->context, "group:party", 2, NULL,
			    &channel));
	REQUIRE(riovc_recv(channel, &hello, sizeof(hello), 1000) > 0);
	hello.flags = htobe16(HELLO_WRITES_RING);
	hello.hello.epoch = 1;
	REQUIRE(!riovc_send(channel, &hello, sizeof(hello), 1000));
	REQUIRE(!riovc_send(channel, &note, sizeof(note), 1000));
	REQUIRE(!riovc_send(channel, "", 0, 1000));
	result = (int)riovc_group_recv(player->group, &source, NULL, 0, 1000);
	virtual_kill(process);
	player_kill(player);
	virtual_run(party->rig, MS(100));
	return result;
}

VIRTUAL_TEST(group, notes_that_make_no_sense_are_refused)
{
	PARTY(.count = 2, .ring_size = RING);
	EXPECT_EQ(0, after_note(self->party, note_of(200, 1, 2)));
	EXPECT_EQ(-EPROTO, after_note(self->party, note_of(NOTE_RUN, 8, 0)));
	EXPECT_EQ(-EPROTO,
		  after_note(self->party, note_of(NOTE_RUN, 0, RING + 8)));
	EXPECT_EQ(-EPROTO, after_note(self->party, note_of(NOTE_ACK, 0, 0)));
	/* Nothing may overtake a record that never comes. */
	EXPECT_EQ(-ETIMEDOUT,
		  after_note(self->party, note_of(NOTE_RUN, 0, 64)));
}

int main(int argc, char **argv)
{
	print_seed();
	return test_harness_run(argc, argv);
}
