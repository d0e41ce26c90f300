// SPDX-License-Identifier: MIT
/* Groups in virtual time, beside one channel. Every byte that arrives is checked. */
#include <err.h>
#include <stdio.h>

#include "selftests/support/virtual_party.h"
#include "selftests/support/virtual_talker.h"

#define LENGTH RIOVC_SEGMENT_MIN
#define WARM_UP 2000
/* On a full link, one sender may be tens of milliseconds late to get going. */
#define CROWD_WARM_UP 20000
#define MESSAGES 30000
#define SENDERS 5
#define READERS 6
#define RING_SIZE 0x10000

static double megabits(u64 messages, u64 ns)
{
	return (double)messages * LENGTH * 8 * 1000 / (double)ns;
}

/* From the second node to the first. */
static double channel_goodput(struct party_plan plan)
{
	struct party *party = party_create(plan);
	struct virtual_rig *rig = party->rig;
	struct talker writer = { .quota = TALKER_ENDLESS,
				 .shortest = LENGTH,
				 .longest = LENGTH,
				 .zero_copy = true };
	struct talker reader = { .zero_copy = true };
	u64 began, before;
	double goodput;

	talker_open(&writer, rig, talker_process(rig, party_node(1), 0, 0),
		    "bench", party->ids[0]);
	talker_open(&reader, rig, talker_process(rig, party_node(0), 0, 0),
		    "bench", party->ids[1]);
	talker_reach(&reader, WARM_UP, NSEC_PER_SEC);
	began = virtual_now(rig);
	before = reader.received;
	if (!talker_reach(&reader, before + MESSAGES, NSEC_PER_SEC))
		errx(2, "the channel has stopped");
	goodput = megabits(reader.received - before, virtual_now(rig) - began);
	party_destroy(party);
	return goodput;
}

static void flood(struct player *player, u64 to)
{
	player->quota = PARTY_QUOTA_MAX;
	player->shortest = LENGTH;
	player->longest = LENGTH;
	player->to = to;
	player->zero_copy = true;
}

static void reach(struct player *player, u32 count)
{
	if (!player_reach(player, count))
		errx(2, "the group has stopped");
}

/* Run for MESSAGES at @reader, and return how long that took. */
static u64 measure(struct player *reader, u32 warm_up)
{
	struct party *party = reader->party;
	u64 began;

	party_start(party);
	reach(reader, warm_up);
	began = virtual_now(party->rig);
	for (u32 i = 0; i < party->plan.count; i++)
		memset(party->players[i].received_from, 0,
		       sizeof(reader->received_from));
	reach(reader, reader->received + MESSAGES);
	return virtual_now(party->rig) - began;
}

static void print_row(const char *name, const char *suffix, double ours,
		      double peer)
{
	printf("{\"name\": \"%s%s\", \"ours\": %.4f, \"peer\": %.4f, \"ratio\": %.4f, \"unit\": \"Mbit/s\"}\n",
	       name, suffix, ours, peer, ours / peer);
}

static void print_fairness(const char *name, struct party_plan plan)
{
	struct party *party = party_create(plan);
	const u32 *counts = party->players[0].received_from;
	u32 least = U32_MAX, most = 0, total = 0;
	u64 ns;

	for (u32 i = 1; i <= SENDERS; i++)
		flood(&party->players[i], RIOVC_GROUP_MEMBER(0));
	ns = measure(&party->players[0], CROWD_WARM_UP);
	for (u32 i = 1; i <= SENDERS; i++) {
		least = min_t(u32, least, counts[i]);
		most = max_t(u32, most, counts[i]);
		total += counts[i];
	}
	party_destroy(party);
	print_row(name, "", megabits(least, ns), megabits(most, ns));
	print_row(name, "-total", megabits(total, ns), channel_goodput(plan));
}

static void print_fanout(const char *name, u32 ring_size)
{
	const struct party_plan plan = { .count = READERS + 1,
					 .ring_size = ring_size,
					 .gentle = true };
	struct party *party = party_create(plan);
	u32 least = U32_MAX;
	u64 ns;

	flood(&party->players[0], RIOVC_GROUP_ALL);
	ns = measure(&party->players[1], WARM_UP);
	for (u32 i = 1; i <= READERS; i++)
		least = min_t(u32, least, party->players[i].received_from[0]);
	party_destroy(party);
	print_row(name, "", megabits(least, ns), channel_goodput(plan));
}

int main(int argc, char **argv)
{
	const struct party_plan even = { .count = SENDERS + 1, .gentle = true };
	/* Three switches before a slow link, and the far two have no DMA. */
	const struct party_plan uneven = { .count = SENDERS + 1,
					   .per_switch = 2,
					   .freescale = 0x30,
					   .slow = 0x01,
					   .gentle = true };

	if (argc > 1)
		errx(1, "usage: group");
	print_fairness("group-fairness", even);
	print_fairness("group-fairness-uneven", uneven);
	print_fanout("group-fanout", RING_SIZE);
	print_fanout("group-fanout-unicast", 0);
	return 0;
}
