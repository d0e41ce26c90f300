// SPDX-License-Identifier: MIT
/*
 * What a scan finds, and that it leaves all as it was.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_fabric.h"

static u32 link_count(const struct managed *it)
{
	const struct riovc_device_port *port;
	u32 ends = 0;

	for (u32 i = 0; i < device_count(it); i++)
		for (u32 j = 0; (port = riovc_fabric_port(it->fabric, i, j));
		     j++)
			ends += port->far_device >= 0;
	return ends / 2;
}

static bool finds_the_square(struct managed *it)
{
	const u64 before = digest(it);

	REQUIRE(gives(it, riovc_fabric_scan, 0));
	REQUIRE(device_count(it) == SQUARE_DEVICES);
	REQUIRE(link_count(it) == 10);
	return digest(it) == before;
}

FABRIC_TEST(loops_are_found_once_with_or_without_a_plan)
{
	struct managed *it = &self->it;

	for (u32 cold = 0; cold < 2; cold++) {
		managed_start(it, SQUARE, cold);
		EXPECT_TRUE(finds_the_square(it));
		EXPECT_EQ(cold ? -1 : 3, device_named(it, "n3")->id);
		intend(it, NULL);
		EXPECT_TRUE(finds_the_square(it));
		EXPECT_STREQ("cps1848", device_named(it, "switch1")->part);
		managed_stop(it);
	}
}

static void keep_talking(struct managed *it)
{
	REQUIRE(all_talk(it, NULL));
}

FABRIC_TEST(traffic_flows_at_every_step)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	it->meanwhile = keep_talking;
	EXPECT_TRUE(finds_the_square(it));
}

static void keep_the_long_way(struct managed *it)
{
	REQUIRE(model_route_entry(inside(it, "s1"), 0) == 1);
}

/* The way back from s1 is then the long one, which the scan has yet to see. */
FABRIC_TEST(a_live_return_route_is_followed_and_never_borrowed)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s2", 0, 1));
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s1", 0, 1));
	it->meanwhile = keep_the_long_way;
	EXPECT_TRUE(finds_the_square(it));
}

FABRIC_TEST(dead_return_routes_are_borrowed_and_put_back)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s2", 0, 2));
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s1", 0, 1));
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s3", 0, -1));
	ASSERT_FALSE(answers(it, "n0", "n2"));
	EXPECT_TRUE(finds_the_square(it));
}

FABRIC_TEST(a_silent_port_is_listed_and_found_next_time)
{
	struct managed *it = &self->it;
	u64 usual;

	managed_start(it, SQUARE, true);
	ASSERT_TRUE(finds_the_square(it));
	usual = it->transactions;
	set_answers(it, "n2", MODEL_ANSWERS_NONE);
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 1));
	EXPECT_TRUE(found(it, "silent-port s2/0"));
	EXPECT_EQ(SQUARE_DEVICES - 1, device_count(it));
	EXPECT_LT(it->transactions, 3 * usual);
	EXPECT_TRUE(all_unlocked(it));
	set_answers(it, "n2", MODEL_ANSWERS_ANY);
	EXPECT_TRUE(finds_the_square(it));
}

FABRIC_TEST(one_that_answers_only_to_its_id_is_asked_by_that)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	set_answers(it, "n2", MODEL_ANSWERS_OWN_ID);
	EXPECT_TRUE(finds_the_square(it));
	intend(it, NULL);
	EXPECT_TRUE(finds_the_square(it));
}

FABRIC_TEST(strapped_ids_are_listed_by_port_and_kept)
{
	struct managed *it = &self->it;
	const struct riovc_device *device;
	u64 before;

	managed_start(it,
		      "version: 1\nnodes:\n- {name: n0, part: tsi721, id: 0}\n"
		      "- {name: a, part: c6472, id: 1}\n"
		      "- {name: b, part: c6472, id: 2}\n"
		      "- {name: c, part: c6678, id: 3}\n"
		      "- {name: s, part: tsi578}\nlinks:\n"
		      "- {ends: [n0/0, s/0]}\n- {ends: [a/0, s/2]}\n"
		      "- {ends: [b/0, s/4]}\n- {ends: [c/0, s/6]}\n",
		      true);
	for (u32 i = 0; i < 3; i++) {
		const char name[] = { 'a' + i, '\0' };

		ask_model(it, name, 0, MODEL_PULL);
		insert_strapped(it, name, i ? 0xfe : 0x20);
	}
	before = digest(it);
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 1));
	EXPECT_TRUE(found(it, "duplicate-id c: it has id 0xfe, as b has"));
	device = device_named(it, "a");
	EXPECT_EQ(0x20, device->id);
	EXPECT_EQ(2, device->parent_port);
	EXPECT_EQ(RIOVC_DEVICE_DUPLICATE, device_named(it, "b")->flags);
	EXPECT_EQ(before, digest(it));
}

FABRIC_TEST(ids_of_16_bits_are_read_by_either_mport)
{
	static const char *const parts[] = { "mpc8548", "tsi721" };
	struct managed *it = &self->it;
	char plan[512];

	for (u32 i = 0; i < ARRAY_SIZE(parts); i++) {
		snprintf(plan, sizeof(plan),
			 "version: 1\nid-bits: 16\nnodes:\n"
			 "- {name: n0, part: %s, id: 0}\n"
			 "- {name: a, part: p2020, id: 0x1234}\n"
			 "- {name: s, part: cps1616}\nlinks:\n"
			 "- {ends: [n0/0, s/0]}\n- {ends: [a/0, s/1]}\n",
			 parts[i]);
		managed_start(it, plan, false);
		intend(it, NULL);
		EXPECT_TRUE(gives(it, riovc_fabric_scan, 0));
		EXPECT_EQ(16, riovc_fabric_id_bits(it->fabric));
		EXPECT_EQ(0x1234, device_named(it, "endpoint2")->id);
		managed_stop(it);
	}
}

FABRIC_TEST(another_hosts_lock_is_respected_until_told_otherwise)
{
	struct managed *it = &self->it;
	u64 before;

	managed_start(it, SQUARE, false);
	inside(it, "s2")->registers.host_lock = 7;
	inside(it, "s2")->registers.route_select = 0x33;
	before = digest(it);
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 1));
	EXPECT_TRUE(found(it, "locked s2: host 0x7"));
	EXPECT_EQ(SQUARE_DEVICES - 1, device_count(it));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EAGAIN));
	EXPECT_EQ(0x33, inside(it, "s2")->registers.route_select);
	EXPECT_EQ(before, digest(it));

	riovc_fabric_set(it->fabric, RIOVC_FABRIC_BREAK_LOCKS, 1);
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 0));
	EXPECT_EQ(SQUARE_DEVICES, device_count(it));
	EXPECT_TRUE(all_unlocked(it));
}

/* The lower id gives way, so that the other host can finish. */
static void finish_once_s0_is_free(struct managed *it)
{
	if (inside(it, "s0")->registers.host_lock == 0)
		it->user = it;
	else if (it->user)
		inside(it, "s2")->registers.host_lock = 0xffff;
}

FABRIC_TEST(two_hosts_do_not_wait_for_each_other)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	inside(it, "s2")->registers.host_lock = 7;
	it->meanwhile = finish_once_s0_is_free;
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 0));
	EXPECT_EQ(SQUARE_DEVICES, device_count(it));
}

/* The second switch is entered by a port number that is still open on the first. */
FABRIC_TEST(stale_locks_and_equal_tags_are_no_loop)
{
	struct managed *it = &self->it;

	managed_start(it,
		      "version: 1\nnodes:\n- {name: n0, part: tsi721, id: 0}\n"
		      "- {name: e, part: fpga, id: 1}\n"
		      "- {name: root, part: cps1848}\n"
		      "- {name: a, part: cps1848}\n"
		      "- {name: b, part: cps1848}\nlinks:\n"
		      "- {ends: [n0/0, root/0]}\n- {ends: [root/4, a/0]}\n"
		      "- {ends: [root/5, b/1]}\n- {ends: [e/0, a/1]}\n",
		      false);
	for (u32 i = 2; i < 5; i++) {
		it->rig->model->nodes[i].registers.component_tag = 5;
		it->rig->model->nodes[i].registers.host_lock = 0;
	}
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 0));
	EXPECT_EQ(5, device_count(it));
	EXPECT_EQ(4, link_count(it));
	EXPECT_TRUE(all_unlocked(it));
}

FABRIC_TEST(an_interrupted_scan_puts_all_back)
{
	struct managed *it = &self->it;
	u64 before, whole;

	managed_start(it, SQUARE, true);
	before = digest(it);
	ASSERT_TRUE(gives(it, riovc_fabric_scan, 0));
	whole = it->transactions;
	for (u64 step = 1; step < whole - 20; step++) {
		intend(it, SQUARE);
		it->stop_at = step;
		if (run(it, riovc_fabric_scan) != -EINTR)
			break;
		ASSERT_EQ(before, digest(it));
	}
	EXPECT_GT(it->stop_at, whole / 2);
}

static void pull_s1_midway(struct managed *it)
{
	if (it->user || inside(it, "s1")->registers.host_lock)
		return;
	it->user = it;
	ask_model(it, "s1", 0, MODEL_PULL);
}

FABRIC_TEST(a_switch_that_vanishes_ends_the_scan_in_order)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	it->meanwhile = pull_s1_midway;
	EXPECT_TRUE(gives(it, riovc_fabric_scan, -EIO));
	EXPECT_TRUE(error_says("s1 has stopped answering"));
	EXPECT_EQ(0xffff, inside(it, "s0")->registers.host_lock);
	EXPECT_TRUE(gives(it, riovc_fabric_scan, 0));
	EXPECT_EQ(SQUARE_DEVICES - 2, device_count(it));
}

FABRIC_TEST(a_scratch_id_that_is_in_use_is_refused)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	riovc_fabric_set(it->fabric, RIOVC_FABRIC_SCRATCH_ID, 3);
	EXPECT_TRUE(gives(it, riovc_fabric_scan, -EINVAL));
	EXPECT_TRUE(error_says("0x3 is in use"));
	riovc_fabric_set(it->fabric, RIOVC_FABRIC_SCRATCH_ID, 0x70);
	EXPECT_TRUE(finds_the_square(it));
}

TEST_HARNESS_MAIN
