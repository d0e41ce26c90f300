// SPDX-License-Identifier: MIT
/* One seed of the campaign, from the plan to the search for leaks. */
#include <stdlib.h>

#include "kernel/core/landing.h"
#include "selftests/support/virtual_campaign.h"

#define FAULTS 40
/* Loss goes on to the end, so this is ample and no bound on speed. */
#define STALL_TIME MS(120000)

void campaign_pass(struct campaign *campaign, u64 duration)
{
	const u64 end = virtual_now(campaign->rig) + duration;

	while (virtual_now(campaign->rig) < end) {
		const u64 next = faults_release(campaign);

		virtual_run_turn(campaign->rig, min_t(u64, end, next));
	}
}

void campaign_start_process(struct campaign *campaign, u32 id)
{
	struct virtual_process *process = talker_process(
		campaign->rig, node(id),
		ONE_OF(campaign, MIB, 2 * MIB, 2 * MIB, 128 * MIB),
		CAMPAIGN_TIMEOUT_MS);

	process->application = seats_turn;
	process->user = campaign;
	process->wake_delay = ONE_OF(campaign, 0, 0, 5000, 200000, 3000000);
	campaign->processes[id] = process;
	for_each_seat(seat, campaign)
		if (seat->node == id)
			seat_open(seat);
}

static void plan_seat(struct campaign *campaign, struct seat *seat)
{
	seat->campaign = campaign;
	seat->longest = ONE_OF(campaign, 0, 64, 64, 104, 600, RIOVC_PAYLOAD_MAX,
			       MIXED, CAMPAIGN_LONGEST);
	seat->window = below(campaign, 40) ?
			       ONE_OF(campaign, 1, 2, 3, 8, 64, 64, 300, 300) :
			       WINDOW_MAX;
	seat->policy = below(campaign, 2);
	seat->style = below(campaign, STYLES);
	seat->direct = below(campaign, 8);
}

static void plan_circuit(struct campaign *campaign, struct circuit *circuit)
{
	const u32 first = below(campaign, campaign->nodes);
	const u32 spares = min_t(u32, campaign->nodes, SEATS_MAX) - 2;
	struct seat *seats = circuit->seats;

	snprintf(circuit->name, sizeof(circuit->name), "c%td",
		 circuit - campaign->circuits);
	circuit->steered = spares && below(campaign, 2);
	circuit->seat_count = 2 + (circuit->steered ? spares : 0);
	circuit->ends[0] = &seats[0];
	circuit->ends[1] = &seats[1];
	for_each_seat_of(seat, circuit) {
		seat->circuit = circuit;
		seat->node = (first + (seat - seats)) % campaign->nodes;
		seat->peer = RIOVC_PEER_ANY;
		plan_seat(campaign, seat);
	}
	if (circuit->steered)
		return;
	seats[1].node = (first + 1 + below(campaign, campaign->nodes - 1)) %
			campaign->nodes;
	seats[0].peer = seats[1].node;
	if (below(campaign, 3))
		seats[1].peer = first;
}

static void start(struct campaign *campaign, u32 seed)
{
	u32 freescale;

	campaign->random = seed;
	campaign->nodes = 2 + below(campaign, CAMPAIGN_NODES - 1);
	campaign->deadly = below(campaign, 2);
	freescale = below(campaign, BIT(CAMPAIGN_NODES));
	campaign->rig = fabric(campaign->nodes, freescale, seed);
	campaign->circuit_count = 1 + below(campaign, CAMPAIGN_CIRCUITS);
	for_each_circuit(circuit, campaign)
		plan_circuit(campaign, circuit);
	faults_start(campaign);
	for (u32 id = 0; id < campaign->nodes; id++)
		campaign_start_process(campaign, id);
	for_each_circuit(circuit, campaign)
		if (circuit->steered)
			host_issue(circuit);
}

/* Fewer messages where each costs more: long ones, or one to a round trip. */
static u32 burst(struct campaign *campaign, const struct seat *seat)
{
	const struct circuit *circuit = seat->circuit;
	const u32 window = circuit->ends[seat == circuit->ends[0]]->window;

	if (seat->longest > MIXED)
		return ONE_OF(campaign, 1, 1, 5);
	if (seat->longest > 104 || window < 64)
		return ONE_OF(campaign, 1, 1, 10, 60);
	return ONE_OF(campaign, 1, 10, 300, 1900);
}

static void add_traffic(struct campaign *campaign)
{
	for_each_seat(seat, campaign) {
		seat_release(seat);
		if (below(campaign, 2))
			seat->backlog = burst(campaign, seat);
		seat_poke(seat);
	}
}

static bool is_end(const struct seat *seat)
{
	return seat == seat->circuit->ends[0] || seat == seat->circuit->ends[1];
}

static bool is_served(const struct seat *seat)
{
	return !seat->circuit->leaving && !seat->closes &&
	       (!is_end(seat) || !seat->backlog) &&
	       oracle_is_settled(seat->ledger);
}

static bool is_closed(const struct seat *seat)
{
	return !seat->channel;
}

static const struct seat *find_laggard(struct campaign *campaign,
				       bool (*done)(const struct seat *seat))
{
	for_each_seat(seat, campaign)
		if (!done(seat))
			return seat;
	return NULL;
}

static void await_all(struct campaign *campaign,
		      bool (*done)(const struct seat *seat))
{
	const u64 give_up = virtual_now(campaign->rig) + STALL_TIME;
	const struct seat *seat;

	while ((seat = find_laggard(campaign, done))) {
		if (virtual_now(campaign->rig) > give_up)
			oracle_fail(
				seat, "stalled in %s",
				riovc_state_name(channel_state(seat->channel)));
		campaign_pass(campaign, MS(20));
	}
}

/* Let every death be noticed, and then use each channel once more. */
static void calm_down(struct campaign *campaign)
{
	campaign->calm = true;
	for_each_circuit(circuit, campaign) {
		circuit->suspended = false;
		if (circuit->steered)
			host_issue(circuit);
	}
	for_each_seat(seat, campaign) {
		seat_release(seat);
		seat->stalled = false;
		seat_poke(seat);
	}
	await_all(campaign, is_served);
	for_each_seat(seat, campaign) {
		seat->backlog = 3;
		seat_poke(seat);
	}
	await_all(campaign, is_served);
}

static void close_all(struct campaign *campaign)
{
	campaign->ending = true;
	for_each_seat(seat, campaign) {
		seat->closes = true;
		seat_poke(seat);
		campaign_pass(campaign, some_time(campaign) / 100);
	}
	await_all(campaign, is_closed);
}

/* With no channel left, only the fill rings have clusters. */
static const char *find_leak(struct campaign *campaign, u32 id)
{
	struct riovc_context *context = campaign->processes[id]->context;
	const struct riovc_core *core = virtual_core(campaign->rig, node(id));
	const struct endpoint *endpoint = context->endpoints[0];
	const struct arena *arena;
	u32 posted = 0;

	context_enter(context, RIOVC_NOWAIT);
	context_leave(context);
	for (u32 i = 0; i < RIOVC_CLUSTER_CLASSES; i++)
		posted += endpoint->fill[i].count * cluster_size(i);
	if (endpoint->pool.used[CLUSTER_SEND] ||
	    endpoint->pool.used[CLUSTER_RECEIVE] != posted)
		return "a cluster";
	if (!list_empty(&context->channels.all) || core->binding_count)
		return "a channel";
	if (!list_empty(&core->direct.attachments) ||
	    !list_empty(&core->direct.apertures))
		return "a way into a peer's memory";
	list_for_each_entry(arena, &core->direct.arenas, node)
		if (!list_empty(&arena->extents))
			return "a landing";
	return NULL;
}

static void await_no_leak(struct campaign *campaign, u32 id)
{
	const u64 give_up = virtual_now(campaign->rig) + STALL_TIME;
	const char *leak;

	while ((leak = find_leak(campaign, id))) {
		if (virtual_now(campaign->rig) > give_up)
			virtual_fail(campaign->rig, "node %u has leaked %s", id,
				     leak);
		campaign_pass(campaign, MS(100));
	}
}

void campaign_run(u32 seed, struct tally *tally)
{
	static struct campaign the_campaign;
	struct campaign *campaign = &the_campaign;

	memset(campaign, 0, sizeof(*campaign));
	campaign->tally = tally;
	start(campaign, seed);
	for (u32 i = 0; i < FAULTS; i++) {
		add_traffic(campaign);
		campaign_pass(campaign, some_time(campaign) / 1000);
		faults_strike(campaign);
		campaign_pass(campaign, some_time(campaign));
	}
	calm_down(campaign);
	close_all(campaign);
	oracle_finish(campaign);
	for (u32 id = 0; id < campaign->nodes; id++)
		await_no_leak(campaign, id);
	faults_count(campaign);
	virtual_destroy(campaign->rig);
}
