// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "lib/group/wire.h"
#include "selftests/support/virtual_party.h"
#include "selftests/support/virtual_talker.h"

#define PATIENCE (5 * NSEC_PER_SEC)
#define OFFSETS (1U << 16)
#define MULTICAST_ID 0x80
#define MULTICAST_ADDRESS 0x10800000

/* Every message is a slice of this. */
static u8 noise[OFFSETS + PARTY_LONGEST];

struct line {
	const u8 *data;
	u32 length;
	u64 to;
};

static u32 number_of(const struct player *player)
{
	return player - player->party->players;
}

static u64 random_set(const struct player *player, u64 *state)
{
	const u32 count = player->party->plan.count;
	const u32 other = number_of(player) + 1 +
			  talker_random(state) % (count - 1);
	const u64 high = talker_random(state);
	const u64 set = high << 32 | talker_random(state);

	return (set & (U64_MAX >> (64 - count))) |
	       RIOVC_GROUP_MEMBER(other % count);
}

static struct line line_of(const struct player *player, u32 number)
{
	u64 state = (u64)(virtual_seed() * 64 + number_of(player)) << 32 |
		    number;
	const u32 spread = player->longest - player->shortest;
	const u32 bits = talker_random(&state) % (fls(spread) + 1);
	struct line line = { .to = player->to };

	line.data = noise + talker_random(&state) % OFFSETS;
	line.length = player->shortest +
		      min_t(u32, spread, talker_random(&state) % BIT(bits));
	/* One that the library could take for a note of its own. */
	if (spread && !(talker_random(&state) % 32))
		line = (struct line){ noise, sizeof(struct note), line.to };
	if (!line.to)
		line.to = talker_random(&state) % 2 ?
				  RIOVC_GROUP_ALL :
				  random_set(player, &state);
	return line;
}

static void must(const struct player *player, long result)
{
	if (result < 0)
		virtual_fail(player->party->rig, "member %u: %s",
			     number_of(player), riovc_last_error());
}

static int send_in_place(struct player *player, struct line line)
{
	struct riovc_buf *buf;
	int error;

	must(player,
	     riovc_group_alloc(player->group, line.length, &buf, RIOVC_NOWAIT));
	for (struct riovc_buf *part = buf; part; part = riovc_buf_next(part)) {
		memcpy(riovc_buf_data(part), line.data, riovc_buf_size(part));
		line.data += riovc_buf_size(part);
	}
	error = riovc_group_send_buf(player->group, line.to, buf, RIOVC_NOWAIT);
	if (error)
		riovc_release(buf);
	return error;
}

static bool is_time(struct player *player, u64 when)
{
	if (when <= virtual_now(player->party->rig))
		return true;
	virtual_wake_at(player->process, when);
	return false;
}

static void send_some(struct player *player)
{
	while (player->sent < player->quota &&
	       is_time(player, player->send_at)) {
		const struct line line = line_of(player, player->sent);
		const int error = player->zero_copy ?
					  send_in_place(player, line) :
					  riovc_group_send(player->group,
							   line.to, line.data,
							   line.length,
							   RIOVC_NOWAIT);

		if (error == -EAGAIN)
			return;
		if (error == -ECONNRESET) {
			player->send_resets++;
			continue;
		}
		if (error != -EPIPE)
			must(player, error);
		player->sets[player->sent++] =
			line.to & riovc_group_members(player->group,
						      RIOVC_GROUP_RECEIVING);
		player->send_at = virtual_now(player->party->rig) +
				  player->send_time;
	}
}

/* Moves on to the next message that @source has sent it, if there is one. */
static bool expects(struct player *player, u32 source)
{
	const struct player *sender = &player->party->players[source];
	u32 *next = &player->next[source];

	while (*next < sender->sent &&
	       !(sender->sets[*next] & RIOVC_GROUP_MEMBER(number_of(player))))
		++*next;
	return *next < sender->sent;
}

static void complain(const struct player *player, u32 source, const char *what)
{
	virtual_fail(player->party->rig, "member %u: message %u of %u %s",
		     number_of(player), player->next[source], source, what);
}

static void check(struct player *player, u32 source, const u8 *data, u32 length)
{
	struct party *party = player->party;
	struct line line;

	if (!expects(player, source))
		complain(player, source, "was never sent to it");
	line = line_of(&party->players[source], player->next[source]);
	if (length != line.length || memcmp(data, line.data, length) != 0)
		complain(player, source, "is not what came");
	player->next[source]++;
	player->received_from[source]++;
	player->received++;
	party->received_at = virtual_now(party->rig);
	player->read_at = party->received_at + player->read_time;
}

static ssize_t receive_in_place(struct player *player, u32 *source, u8 *data)
{
	struct riovc_buf *buf;
	ssize_t length = riovc_group_recv_buf(player->group, source, &buf,
					      RIOVC_NOWAIT);

	if (length)
		return length;
	for (struct riovc_buf *part = buf; part; part = riovc_buf_next(part)) {
		memcpy(data + length, riovc_buf_data(part),
		       riovc_buf_size(part));
		length += (ssize_t)riovc_buf_size(part);
	}
	riovc_release(buf);
	return length;
}

static bool reads(const struct player *player)
{
	return player->group && !player->stalled &&
	       !(player->flags & RIOVC_GROUP_SEND_ONLY);
}

static void receive_some(struct player *player)
{
	static u8 data[PARTY_LONGEST];

	while (reads(player) && is_time(player, player->read_at)) {
		u32 source = 0;
		const ssize_t result =
			player->zero_copy ?
				receive_in_place(player, &source, data) :
				riovc_group_recv(player->group, &source, data,
						 sizeof(data), RIOVC_NOWAIT);

		if (result == -EAGAIN || result == -ESHUTDOWN)
			return;
		if (result == -ECONNRESET) {
			player->deaths++;
			player->next[source] =
				player->party->players[source].first;
		} else if (result == -EPIPE) {
			player->ends++;
		} else {
			must(player, result);
			check(player, source, data, result);
		}
	}
}

static void play(struct virtual_process *process)
{
	receive_some(process->user);
	send_some(process->user);
	/* Those calls may have taken in more. */
	receive_some(process->user);
}

void player_poke(struct player *player)
{
	virtual_wake_at(player->process, virtual_now(player->party->rig));
}

void player_start(struct player *player)
{
	struct party *party = player->party;
	struct riovc_options *options;

	for (u32 i = 0; i < party->plan.count; i++)
		player->next[i] = party->players[i].sent;
	player->process = virtual_spawn_as(
		party->rig, party_node(number_of(player)), NULL, player->uid);
	must(player, riovc_options_new(&options));
	if (player->window)
		riovc_options_set(options, RIOVC_OPT_WINDOW, player->window);
	must(player,
	     riovc_group_open(player->process->context, "party", party->ids,
			      party->plan.count,
			      party->plan.ring_size ? &party->multicast : NULL,
			      player->flags, options, &player->group));
	riovc_options_free(options);
	player->process->application = play;
	player->process->user = player;
	player_poke(player);
}

void party_start(struct party *party)
{
	for (u32 i = 0; i < party->plan.count; i++)
		if (!party->players[i].process)
			player_start(&party->players[i]);
}

void player_kill(struct player *player)
{
	virtual_kill(player->process);
	player->process = NULL;
	player->group = NULL;
	player->first = player->sent;
}

int player_leave(struct player *player)
{
	const int result = riovc_group_close(player->group, RIOVC_FOREVER);

	player_kill(player);
	return result;
}

static bool run_turn(struct party *party, u64 began)
{
	return virtual_run_turn(
		party->rig, max_t(u64, began, party->received_at) + PATIENCE);
}

static bool is_done(struct player *player)
{
	if (player->group && player->sent < player->quota)
		return false;
	for (u32 i = 0; reads(player) && i < player->party->plan.count; i++)
		if (expects(player, i))
			return false;
	return true;
}

bool party_finish(struct party *party)
{
	const u64 began = virtual_now(party->rig);

	/* First for the quotas, and then for what they have led to. */
	for (u32 i = 0; i < 2 * party->plan.count; i++)
		while (!is_done(&party->players[i % party->plan.count]))
			if (!run_turn(party, began))
				return false;
	return true;
}

bool player_reach(struct player *player, u32 count)
{
	const u64 began = virtual_now(player->party->rig);

	while (player->received < count)
		if (!run_turn(player->party, began))
			return false;
	return true;
}

const char *party_node(u32 member)
{
	static char names[RIOVC_GROUP_MEMBERS_MAX][4];

	snprintf(names[member], sizeof(*names), "n%u",
		 member % RIOVC_GROUP_MEMBERS_MAX);
	return names[member];
}

static void write_plan(FILE *text, const struct party_plan *plan)
{
	const u32 each = plan->per_switch ?: 8;
	const u32 switches = DIV_ROUND_UP(plan->count, each);

	fputs("version: 1\nnodes:\n", text);
	for (u32 i = 0; i < switches; i++)
		fprintf(text, "- {name: sw%u, part: cps1848}\n", i);
	for (u32 i = 0; i < plan->count; i++)
		fprintf(text, "- {name: n%u, id: %u, part: %s}\n", i, i + 1,
			plan->freescale >> i & 1 ? "mpc8548" : "tsi721");
	fputs("links:\n", text);
	for (u32 i = 1; i < switches; i++)
		fprintf(text, "- {ends: [sw%u/8, sw%u/9]}\n", i - 1, i);
	for (u32 i = 0; i < plan->count; i++)
		fprintf(text, "- {ends: [n%u/0, sw%u/%u]%s}\n", i, i / each,
			i % each,
			plan->slow >> i & 1 ? ", lanes: 1, gbaud: 1.25" : "");
	if (!plan->ring_size)
		return;
	fprintf(text,
		"multicast:\n- {name: all, id: %u, from: n0, address: %u, size: %u, members: [n1",
		MULTICAST_ID, MULTICAST_ADDRESS, plan->ring_size);
	for (u32 i = 2; i < plan->count; i++)
		if (!(plan->unrouted >> i & 1))
			fprintf(text, ", n%u", i);
	fputs("]}\n", text);
}

static void make_noise(void)
{
	const u64 magic = htobe64(NOTE_MAGIC);
	u64 state = 0;

	for (size_t i = 0; i < sizeof(noise); i++)
		noise[i] = talker_random(&state);
	memcpy(noise, &magic, sizeof(magic));
	noise[offsetof(struct note, type)] = NOTE_FINISH;
}

struct party *party_create(struct party_plan plan)
{
	const struct model_config config = { .seed = virtual_seed(),
					     .timed = true,
					     .harsh = !plan.gentle };
	struct party *party = calloc(1, sizeof(*party));
	static char text[16384];
	FILE *stream = fmemopen(text, sizeof(text), "w");

	if (!party || !stream)
		abort();
	write_plan(stream, &plan);
	fclose(stream);
	make_noise();
	party->plan = plan;
	party->rig = virtual_create(text, &config);
	party->multicast = (struct riovc_group_multicast){
		MULTICAST_ADDRESS, plan.ring_size, MULTICAST_ID, 1, {}
	};
	for (u32 i = 0; i < plan.count; i++) {
		party->ids[i] = (int)i + 1;
		party->players[i].party = party;
		party->players[i].sets = malloc(PARTY_QUOTA_MAX * sizeof(u64));
		if (!party->players[i].sets)
			abort();
	}
	return party;
}

void party_destroy(struct party *party)
{
	virtual_destroy(party->rig);
	for (u32 i = 0; i < party->plan.count; i++)
		free(party->players[i].sets);
	free(party);
}
