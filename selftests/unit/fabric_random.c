// SPDX-License-Identifier: MIT
/*
 * Random fabrics from power-on, and traces beside what real packets do.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_fabric.h"

#define FABRICS 24
#define SWITCHES_MAX 9
#define PORTS 14
#define ENDPOINTS_MAX 8
#define NODES (SWITCHES_MAX + ENDPOINTS_MAX)
#define DAMAGES 6

struct shape {
	u32 switches;
	u32 endpoints;
	u32 used[SWITCHES_MAX]; /* a bit for each port */
	u32 seed;
};

static u32 below(struct shape *shape, u32 limit)
{
	return next_random(&shape->seed) % limit;
}

static u32 free_port(struct shape *shape, u32 sw)
{
	u32 port = below(shape, PORTS);

	while (shape->used[sw] & BIT(port))
		port = (port + 1) % PORTS;
	shape->used[sw] |= BIT(port);
	return port;
}

static u32 roomy_switch(struct shape *shape, u32 limit)
{
	u32 sw = below(shape, limit);

	while (__builtin_popcount(shape->used[sw]) > PORTS - 3)
		sw = (sw + 1) % limit;
	return sw;
}

static void link_switches(FILE *text, struct shape *shape, u32 a, u32 b)
{
	fprintf(text, "- {ends: [s%u/%u, ", a, free_port(shape, a));
	fprintf(text, "s%u/%u]}\n", b, free_port(shape, b));
}

/* A random tree, and as many links again at most, which make loops. */
static char *random_plan(struct shape *shape)
{
	static const char *const parts[] = { "cps1848", "tsi578", "cps1432",
					     "rxs1632" };
	const bool wide = below(shape, 3) == 0;
	size_t size;
	char *plan;
	FILE *text = open_memstream(&plan, &size);

	memset(shape->used, 0, sizeof(shape->used));
	shape->switches = 2 + below(shape, SWITCHES_MAX - 1);
	shape->endpoints = 3 + below(shape, ENDPOINTS_MAX - 2);
	fprintf(text, "version: 1\nid-bits: %d\nnodes:\n", wide ? 16 : 8);
	for (u32 i = 0; i < shape->endpoints; i++)
		fprintf(text, "- {name: n%u, part: %s, id: %u}\n", i,
			wide || below(shape, 2) ? "mpc8548" : "tsi721",
			i * (wide ? 5000 : 30) + below(shape, 30));
	for (u32 i = 0; i < shape->switches; i++)
		fprintf(text, "- {name: s%u, part: %s}\n", i,
			parts[below(shape, ARRAY_SIZE(parts))]);
	fputs("links:\n", text);
	for (u32 i = 1; i < shape->switches; i++)
		link_switches(text, shape, i, roomy_switch(shape, i));
	for (u32 i = 0; i < shape->endpoints; i++) {
		const u32 sw = roomy_switch(shape, shape->switches);

		fprintf(text, "- {ends: [n%u/0, s%u/%u]}\n", i, sw,
			free_port(shape, sw));
	}
	for (u32 i = below(shape, shape->switches + 1); i; i--) {
		const u32 a = roomy_switch(shape, shape->switches);
		const u32 b = roomy_switch(shape, shape->switches);

		if (a != b)
			link_switches(text, shape, a, b);
	}
	fclose(text);
	return plan;
}

struct told {
	struct managed *it;
	bool left[NODES][PORTS + 16]; /* by the request */
	bool arrives;
	bool blames; /* a register of the damaged switch, for the damaged id */
	const char *damaged;
};

static void note_hop(const struct riovc_hop *hop, void *user)
{
	struct told *told = user;
	const u32 node = plan_node_by_name(told->it->plan, hop->device)->index;

	if (told->damaged && !strcmp(hop->device, told->damaged) &&
	    hop->offset == 0x74 && strstr(hop->why, "the plan says"))
		told->blames = true;
	if (hop->flags & RIOVC_HOP_RESPONSE)
		return;
	if (hop->out >= 0)
		told->left[node][hop->out] = hop->verdict != RIOVC_HOP_DROPPED;
	if (hop->verdict == RIOVC_HOP_DELIVERED &&
	    !strstr(hop->why, "not meant"))
		told->arrives = true;
}

static void count_doorbells(struct managed *it, u64 counts[NODES][PORTS])
{
	for (u32 i = 0; i < it->plan->node_count; i++) {
		const struct model_node *node = &it->rig->model->nodes[i];

		for (u32 j = 0; j < PORTS; j++)
			counts[i][j] =
				j < node->part->ports ?
					node->ports[j].counters.doorbells :
					0;
	}
}

/* Returns whether the pair fails. */
static bool compare(struct managed *it, const struct plan_node *from,
		    const struct plan_node *to, const char *damaged)
{
	struct told told = { .it = it, .damaged = damaged };
	const int faults = riovc_fabric_trace(it->fabric, from->name, to->id,
					      note_hop, &told);
	u64 before[NODES][PORTS], after[NODES][PORTS];

	REQUIRE(faults >= 0);
	count_doorbells(it, before);
	REQUIRE(rings(it, from->name, to->name) == told.arrives);
	count_doorbells(it, after);
	for (u32 i = 0; i < it->plan->node_count; i++)
		for (u32 j = 0; j < PORTS; j++)
			REQUIRE(told.left[i][j] ==
				(after[i][j] > before[i][j]));
	REQUIRE(answers(it, from->name, to->name) == !faults);
	REQUIRE(!faults || told.blames);
	return faults;
}

static const struct plan_node *endpoint(struct managed *it, u32 number)
{
	return &it->plan->nodes[number];
}

/* Returns how many pairs the damage broke. */
static u32 damage_one_entry(struct managed *it, struct shape *shape)
{
	const struct plan_node *victim =
		endpoint(it, below(shape, shape->endpoints));
	const char *sw =
		it->plan->nodes[shape->endpoints + below(shape, shape->switches)]
			.name;
	const int port = (int)below(shape, PORTS + 1) - 1;
	u32 broken = 0;

	REQUIRE(!riovc_fabric_set_route(it->fabric, sw, victim->id, port));
	for (u32 i = 0; i < shape->endpoints; i++) {
		if (endpoint(it, i) == victim)
			continue;
		broken += i % 2 ? compare(it, endpoint(it, i), victim, sw) :
				  compare(it, victim, endpoint(it, i), sw);
	}
	REQUIRE(gives(it, riovc_fabric_apply, 0));
	REQUIRE(it->fixed == 1 || (!it->fixed && !broken));
	return broken;
}

FABRIC_TEST(every_pair_talks_and_traces_tell_the_truth)
{
	struct shape shape = { .seed = test_seed() };
	struct managed *it = &self->it;
	u32 broken = 0;

	ksft_print_msg("RIOVC_SEED=%u\n", shape.seed);
	for (u32 i = 0; i < FABRICS; i++) {
		char *plan = random_plan(&shape);

		managed_start(it, plan, true);
		free(plan);
		ASSERT_TRUE(gives(it, riovc_fabric_apply, 0));
		ASSERT_EQ(it->plan->node_count, device_count(it));
		ASSERT_TRUE(all_talk(it, NULL));
		ASSERT_FALSE(
			compare(it, endpoint(it, 1), endpoint(it, 2), NULL));
		for (u32 j = 0; j < DAMAGES; j++)
			broken += damage_one_entry(it, &shape);
		managed_stop(it);
	}
	EXPECT_GT(broken, FABRICS);
}

TEST_HARNESS_MAIN
