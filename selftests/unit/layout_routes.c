// SPDX-License-Identifier: MIT
/*
 * Routes between switches: complete, short, spread, free of deadlock and stable.
 *
 * riovc-test: unit
 */
#include "selftests/unit/layout_rig.h"

#define NODES_MAX 512

static struct rig rig;

static void add_switches(u32 count, const char *part)
{
	rig_start(&rig, 16);
	while (count--)
		rig_node(&rig, part, -1);
}

static void add_endpoints(u32 first, u32 end, u32 each)
{
	for (u32 node = first; node < end; node++)
		for (u32 i = 0; i < each; i++)
			rig_hang(&rig, "fpga", node);
}

static void make_grid(u32 width, u32 height, bool wrapped, u32 each)
{
	add_switches(width * height, "cps1848");
	for (u32 i = 0; i < width * height; i++) {
		const u32 x = i % width, y = i / width;

		if (x + 1 < width || (wrapped && width > 2))
			rig_link(&rig, i, y * width + (x + 1) % width);
		if (y + 1 < height || (wrapped && height > 2))
			rig_link(&rig, i, (y + 1) % height * width + x);
	}
	add_endpoints(0, width * height, each);
}

static void make_fat_tree(u32 spines, u32 leaves, u32 each)
{
	add_switches(spines + leaves, "generic-switch");
	for (u32 i = 0; i < spines * leaves; i++)
		rig_link(&rig, i % spines, spines + i / spines);
	add_endpoints(spines, spines + leaves, each);
}

static void make_random(u32 *seed)
{
	const u32 count = 2 + next_random(seed) % 14;

	add_switches(count, "generic-switch");
	for (u32 i = 1; i < count; i++)
		rig_link(&rig, i, next_random(seed) % i);
	for (u32 i = next_random(seed) % (2 * count); i--;) {
		const u32 a = next_random(seed) % count;
		const u32 b = next_random(seed) % count;

		if (a != b)
			rig_link(&rig, a, b);
	}
	for (u32 i = 0; i < count + 2; i++)
		rig_hang(&rig, "fpga", next_random(seed) % count);
	rig_link(&rig, rig_hang(&rig, "p4080", 0), count - 1);
}

static bool is_switch(u32 node)
{
	return layout_is_switch(&rig.layout->nodes[node]);
}

static void find_distances(u32 goal, int *distances)
{
	u32 queue[NODES_MAX] = { goal }, count = 1;

	memset(distances, 0xff, NODES_MAX * sizeof(*distances));
	distances[goal] = 0;
	for (u32 i = 0; i < count; i++) {
		for (u32 port = 0;
		     port < rig.layout->nodes[queue[i]].part->ports; port++) {
			const struct layout_port *far = rig_far(&rig, queue[i],
								port);

			if (!far || !is_switch(far->far_node) ||
			    distances[far->far_node] >= 0)
				continue;
			distances[far->far_node] = distances[queue[i]] + 1;
			queue[count++] = far->far_node;
		}
	}
}

struct tally {
	u32 routes;
	u32 longer; /* than the shortest */
};

/* Require that all arrives that can, with no deadlock. */
static void check_routes(struct tally *tally)
{
	int distances[NODES_MAX];

	rig_compute(&rig);
	REQUIRE(!rig_can_deadlock(&rig));
	for (u32 goal = 0; goal < rig.layout->node_count; goal++) {
		if (is_switch(goal))
			continue;
		find_distances(goal, distances);
		for (u32 node = 0; is_switch(node); node++) {
			const int length = rig_length(&rig, node, goal);

			REQUIRE((length < 0) == (distances[node] < 0));
			tally->routes++;
			tally->longer += length > distances[node];
		}
	}
}

static u32 count_longer(void)
{
	struct tally tally = {};

	check_routes(&tally);
	REQUIRE(!riovc_tables_audit(rig.tables, NULL, NULL));
	rig_stop(&rig);
	return tally.longer;
}

TEST(regular_fabrics_get_shortest_routes)
{
	make_grid(6, 5, false, 2);
	EXPECT_EQ(0U, count_longer());
	make_grid(4, 4, true, 2);
	EXPECT_EQ(0U, count_longer());
	make_grid(4, 1, true, 3);
	EXPECT_EQ(0U, count_longer());
	make_fat_tree(4, 9, 5);
	EXPECT_EQ(0U, count_longer());
	EXPECT_FALSE(leaked());
}

/* Each direction of a ring must lack one turn, which five routes of two need. */
TEST(a_ring_of_five_gives_up_one_route_each_way)
{
	make_grid(5, 1, true, 1);
	EXPECT_EQ(2U, count_longer());
}

TEST(rings_and_tori_cannot_deadlock)
{
	for (u32 size = 5; size < 9; size++) {
		make_grid(size, 1, true, 2);
		EXPECT_GT(count_longer(), 0U);
		make_grid(size, size - 1, true, 1);
		EXPECT_GT(count_longer(), 0U);
	}
}

TEST(random_fabrics_are_routed_nearly_shortest)
{
	struct tally tally = {};
	u32 seed = test_seed();

	TH_LOG("seed %u", seed);
	for (u32 i = 0; i < 200; i++) {
		make_random(&seed);
		check_routes(&tally);
		EXPECT_EQ(0, riovc_tables_audit(rig.tables, NULL, NULL));
		rig_stop(&rig);
	}
	TH_LOG("%u of %u routes are longer", tally.longer, tally.routes);
	EXPECT_LT(tally.longer * 50, tally.routes);
}

/* The most pairs of endpoints that share a channel between switches. */
static u32 heaviest_load(void)
{
	static u32 loads[2 * RIOVC_LAYOUT_LINKS_MAX];
	const struct layout_node *nodes = rig.layout->nodes;
	const u32 count = rig.layout->node_count;
	u32 most = 0;

	memset(loads, 0, sizeof(loads));
	rig_compute(&rig);
	for (u32 i = 0; i < count * count; i++) {
		const struct layout_port *far = nodes[i / count].ports;

		if (is_switch(i / count) || is_switch(i % count))
			continue;
		while ((far = rig_next(&rig, far->far_node,
				       nodes[i % count].id)) &&
		       is_switch(far->far_node))
			most = max_t(u32, most,
				     ++loads[rig_channel(&rig, far)]);
	}
	rig_stop(&rig);
	return most;
}

TEST(equal_paths_share_the_load)
{
	add_switches(2, "cps1848");
	for (u32 i = 0; i < 4; i++)
		rig_link(&rig, 0, 1);
	add_endpoints(0, 2, 8);
	EXPECT_EQ(8U * 8 / 4, heaviest_load());

	make_fat_tree(4, 6, 8);
	EXPECT_EQ(8U * 40 / 4, heaviest_load());
}

/* Take each link down in turn, and count the sound routes that changed. */
static void count_moves(u32 *sound, u32 *moved)
{
	static struct rig intact;
	struct tally tally = {};

	intact = rig;
	intact.tables = NULL;
	rig_compute(&intact);
	for (u32 link = 0; link < rig.layout->link_count; link++) {
		rig.down[link] = intact.down[link] = 1;
		check_routes(&tally);
		for (u32 goal = 0; goal < rig.layout->node_count; goal++) {
			const u32 id = rig.layout->nodes[goal].id;

			for (u32 node = 0; is_switch(node); node++) {
				const int port = riovc_tables_route(rig.tables,
								    node, id);

				REQUIRE(port < 0 || rig_far(&rig, node, port));
				if (rig_length(&intact, node, goal) < 0)
					continue;
				++*sound;
				*moved += port !=
					  riovc_tables_route(intact.tables,
							     node, id);
			}
		}
		rig.down[link] = intact.down[link] = 0;
	}
	riovc_tables_free(intact.tables);
	rig_stop(&rig);
}

TEST(a_lost_link_moves_only_its_own_routes)
{
	u32 sound = 0, moved = 0, seed = test_seed();

	make_grid(7, 1, true, 2);
	count_moves(&sound, &moved);
	EXPECT_EQ(0U, moved);
	make_fat_tree(3, 5, 3);
	count_moves(&sound, &moved);
	EXPECT_EQ(0U, moved);

	TH_LOG("seed %u", seed);
	make_grid(4, 4, false, 1);
	count_moves(&sound, &moved);
	make_grid(5, 4, true, 1);
	count_moves(&sound, &moved);
	for (u32 i = 0; i < 30; i++) {
		make_random(&seed);
		count_moves(&sound, &moved);
	}
	TH_LOG("%u of %u sound routes moved", moved, sound);
	EXPECT_LT(moved * 200, sound);
	EXPECT_FALSE(leaked());
}

TEST(many_lost_links_leave_the_rest_connected)
{
	struct tally tally = {};
	u32 seed = test_seed();

	TH_LOG("seed %u", seed);
	for (u32 i = 0; i < 200; i++) {
		make_random(&seed);
		for (u32 link = 0; link < rig.layout->link_count; link++)
			rig.down[link] = next_random(&seed) % 5 == 0;
		check_routes(&tally);
		rig_stop(&rig);
	}
	EXPECT_GT(tally.routes, 0U);
}

TEST(a_pulled_board_costs_one_entry)
{
	struct riovc_tables *intact;
	u32 changed = 0;

	make_grid(5, 5, true, 2);
	REQUIRE(!riovc_tables_compute(rig.layout, NULL, &intact));
	rig.down[rig.layout->link_count - 1] = 1;
	rig_compute(&rig);
	for (u32 node = 0; is_switch(node); node++)
		for (u32 id = 0; id < rig.next_id; id++)
			changed += riovc_tables_route(intact, node, id) !=
				   riovc_tables_route(rig.tables, node, id);
	EXPECT_EQ(1U, changed);
	EXPECT_EQ(-ENOENT, riovc_tables_route(rig.tables, 24, rig.next_id - 1));
	EXPECT_EQ(-ENOENT, riovc_tables_route(intact, 0, rig.next_id));
	riovc_tables_free(intact);
	rig_stop(&rig);
}

TEST(four_thousand_endpoints_on_a_torus)
{
	make_grid(17, 17, true, 14);
	rig.down[100] = 1;
	rig_compute(&rig);
	EXPECT_EQ(0, riovc_tables_audit(rig.tables, NULL, NULL));
	for (u32 goal = 17 * 17; goal < rig.layout->node_count; goal++)
		ASSERT_GT(rig_length(&rig, goal * 7 % (17 * 17), goal), 0);
	rig_stop(&rig);
}

TEST_HARNESS_MAIN
