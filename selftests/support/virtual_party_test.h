/* SPDX-License-Identifier: MIT */
/* What the tests of groups share. Each makes its party, and this ends it. */
#ifndef RIOVC_VIRTUAL_PARTY_TEST_H
#define RIOVC_VIRTUAL_PARTY_TEST_H

#include "selftests/support/check.h"
#include "selftests/support/virtual_party.h"
#include "selftests/support/virtual_test.h"

#define MEMBER RIOVC_GROUP_MEMBER

FIXTURE(group)
{
	struct party *party;
	size_t heap;
};

FIXTURE_SETUP(group)
{
	self->heap = heap_bytes();
}

FIXTURE_TEARDOWN(group)
{
	party_destroy(self->party);
	EXPECT_EQ(self->heap, heap_bytes());
}

static inline struct player *players_of(struct party **party,
					struct party_plan plan)
{
	*party = party_create(plan);
	return (*party)->players;
}

#define PARTY(...) players_of(&self->party, (struct party_plan){ __VA_ARGS__ })

static inline u64 members(const struct player *player, enum riovc_group_set set)
{
	return riovc_group_members(player->group, set);
}

static inline s64 stat_of(const struct player *player,
			  enum riovc_group_stat stat)
{
	return riovc_group_stat(player->group, stat);
}

static inline void script(struct player *player, u64 to, u32 quota, u32 longest)
{
	player->to = to;
	player->quota = quota;
	player->longest = longest;
}

static inline void send_more(struct player *player, u32 count)
{
	player->quota = player->sent + count;
	player_poke(player);
}

static inline void disturb(struct party *party, u32 drop, u32 dup)
{
	for (u32 i = 0; i < party->plan.count; i++)
		virtual_fault(party->rig, party_node(i), drop, dup);
}

#endif
