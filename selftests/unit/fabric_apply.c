// SPDX-License-Identifier: MIT
/*
 * Checking a fabric against a plan, applying the plan, and hot swap.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_fabric.h"

static bool is_settled(struct managed *it)
{
	const u64 before = digest(it);

	return gives(it, riovc_fabric_check, 0) &&
	       gives(it, riovc_fabric_apply, 0) && !it->fixed &&
	       digest(it) == before && all_talk(it, NULL);
}

FABRIC_TEST(a_warm_fabric_needs_nothing)
{
	managed_start(&self->it, SQUARE, false);
	EXPECT_TRUE(is_settled(&self->it));
}

FABRIC_TEST(a_cold_fabric_becomes_the_warm_one)
{
	struct managed *it = &self->it;
	u64 warm, cold;

	managed_start(it, SQUARE, false);
	warm = digest(it);
	managed_stop(it);
	managed_start(it, SQUARE, true);
	cold = digest(it);
	EXPECT_GT(run(it, riovc_fabric_check), 20);
	EXPECT_TRUE(found(it, "id n2: it has no id"));
	EXPECT_TRUE(found(it, "port-enable s1/2"));
	EXPECT_TRUE(found(it, "missing-route s3: 5 ids"));
	EXPECT_EQ(cold, digest(it));

	ASSERT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_EQ(warm, digest(it));
	EXPECT_TRUE(is_settled(it));
}

FABRIC_TEST(each_difference_is_listed_and_mended)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s1", 2, 0));
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s2", 3, -1));
	ASSERT_EQ(0, riovc_fabric_set_route(it->fabric, "s3", 0x40, 1));
	inside(it, "s0")->registers.default_route = 1;
	inside(it, "s1")->registers.port_write_target = 0x00030000;
	inside(it, "s2")->registers.component_tag =
		inside(it, "s0")->registers.component_tag;
	inside(it, "n1")->registers.base_id = 0x00070007;
	inside(it, "n3")->registers.general_control = 0;

	EXPECT_TRUE(gives(it, riovc_fabric_check, 8));
	EXPECT_TRUE(found(
		it,
		"wrong-route s1: id 0x2 leaves by port 0, and is planned to leave by port 1"));
	EXPECT_TRUE(found(it, "missing-route s2: id 0x3"));
	EXPECT_TRUE(found(it, "stale-route s3: id 0x40"));
	EXPECT_TRUE(found(it, "default-route s0"));
	EXPECT_TRUE(found(it, "port-write-target s1"));
	EXPECT_TRUE(found(it, "tag s2"));
	EXPECT_TRUE(found(it, "id n1: it has id 0x7"));
	EXPECT_TRUE(found(it, "not-enabled n3"));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_EQ(8, it->fixed);
	EXPECT_TRUE(is_settled(it));
}

FABRIC_TEST(what_no_write_can_mend_is_listed)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	intend(it, "version: 1\nnodes:\n"
		   "- {name: n0, part: tsi721, id: 0, role: host}\n"
		   "- {name: n1, part: p2020, id: 1}\n"
		   "- {name: n3, part: tsi721, id: 3}\n"
		   "- {name: ghost, part: fpga, id: 4}\n"
		   "- {name: s0, part: cps1848}\n- {name: s1, part: tsi578}\n"
		   "- {name: s3, part: rxs1632}\nlinks:\n"
		   "- {ends: [n0/0, s0/0]}\n- {ends: [n1/0, s1/0], lanes: 1}\n"
		   "- {ends: [n3/0, s3/0]}\n- {ends: [ghost/0, s0/7]}\n"
		   "- {ends: [s0/1, s1/2]}\n- {ends: [s3/5, s0/2]}\n");
	EXPECT_GT(run(it, riovc_fabric_apply), 0);
	EXPECT_TRUE(found(it, "wrong-part n1: it is a mpc8548"));
	EXPECT_TRUE(found(it, "link-speed s1/0: the link is 4x"));
	EXPECT_TRUE(found(it, "miswired s0/2: it leads to port 1"));
	EXPECT_TRUE(found(it, "link-down s0/7"));
	EXPECT_TRUE(found(it, "missing ghost"));
	EXPECT_TRUE(found(it, "unplanned s1/1"));
	/* What the plan does not know keeps its routes. */
	EXPECT_TRUE(talks(it, "n1", "n2"));
}

static void others_talk(struct managed *it)
{
	REQUIRE(all_talk(it, "n2"));
}

FABRIC_TEST(renumbering_one_leaves_the_others_alone)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE_WITH(8, 0x22, tsi721, ""), false);
	set_answers(it, "n2", MODEL_ANSWERS_OWN_ID);
	intend(it, SQUARE);
	it->meanwhile = others_talk;
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_EQ(0x00020002, inside(it, "n2")->registers.base_id);
	EXPECT_TRUE(gives(it, riovc_fabric_check, 0));
}

static void everyone_talks(struct managed *it)
{
	REQUIRE(all_talk(it, NULL));
}

/* Were s0 changed first, it and s3 would send id 1 to each other, and so on. */
FABRIC_TEST(live_routes_move_with_no_gap)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	for (u32 id = 0; id < 2; id++) {
		static const char *const longest[][3] = {
			{ "s3", "s2", "s1" },
			{ "s2", "s3", "s0" },
		};

		for (u32 i = 0; i < 3; i++)
			ASSERT_EQ(0, riovc_fabric_set_route(it->fabric,
							    longest[id][i], id,
							    id ? 2 : 1));
	}
	for (u32 i = 0; i < 3; i++) {
		static const char *const other_way[] = { "s0", "s1", "s2" };

		ASSERT_EQ(0, riovc_fabric_set_route(it->fabric,
						    other_way[2 - i], 3, 1));
	}
	it->meanwhile = everyone_talks;
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_GE(it->fixed, 3);
	it->meanwhile = NULL;
	EXPECT_TRUE(is_settled(it));
}

FABRIC_TEST(an_opened_mailbox_keeps_a_tsi721_from_a_new_id)
{
	struct managed *it = &self->it;
	struct virtual_process *process;
	u64 before;

	managed_start(it, SQUARE_WITH(8, 0x22, tsi721, ""), false);
	process = virtual_spawn(it->rig, "n2",
				OPTIONS({ RIOVC_OPT_WINDOW, 8 }));
	virtual_kill(process);
	before = digest(it);
	intend(it, SQUARE);
	EXPECT_GT(run(it, riovc_fabric_check), 0);
	EXPECT_TRUE(found(it, "id-in-use n2"));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EBUSY));
	EXPECT_TRUE(error_says(
		"n2 cannot be given id 0x2: its mailbox has been opened"));
	EXPECT_EQ(before, digest(it));
}

/* As if killed: from here on nothing is answered, so nothing is put back. */
static void cut_off(struct managed *it)
{
	if (it->transactions == *(u64 *)it->user)
		set_answers(it, "s0", MODEL_ANSWERS_NONE);
}

FABRIC_TEST(an_apply_that_is_cut_short_is_finished_by_the_next)
{
	struct managed *it = &self->it;
	u32 seed = test_seed();
	u64 whole;

	ksft_print_msg("RIOVC_SEED=%u\n", seed);
	managed_start(it, SQUARE, true);
	ASSERT_TRUE(gives(it, riovc_fabric_apply, 0));
	whole = it->transactions;
	managed_stop(it);
	for (u64 step = 1; step < whole; step += 1 + next_random(&seed) % 24) {
		managed_start(it, SQUARE, true);
		it->user = &step;
		if (step % 2)
			it->stop_at = step;
		else
			it->meanwhile = cut_off;
		run(it, riovc_fabric_apply);
		ASSERT_TRUE(it->meanwhile || all_unlocked(it));
		it->stop_at = 0;
		it->meanwhile = NULL;
		set_answers(it, "s0", MODEL_ANSWERS_ANY);
		ASSERT_TRUE(gives(it, riovc_fabric_apply, 0))
		TH_LOG("after %llu", (unsigned long long)step);
		ASSERT_TRUE(gives(it, riovc_fabric_check, 0));
		ASSERT_TRUE(all_talk(it, NULL));
		managed_stop(it);
	}
}

static bool is_locked_out(struct managed *it, const char *name, u32 port)
{
	return inside(it, name)->ports[port].control & 0x2;
}

FABRIC_TEST(a_pulled_board_is_isolated_and_comes_back)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_TRUE(is_settled(it));
	EXPECT_EQ(0, riovc_fabric_changed(it->fabric));
	ask_model(it, "n2", 0, MODEL_PULL);
	EXPECT_EQ(1, riovc_fabric_changed(it->fabric));
	it->meanwhile = others_talk;
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 2));
	EXPECT_TRUE(found(it, "not-isolated s2/0"));
	EXPECT_TRUE(found(it, "missing n2"));
	EXPECT_TRUE(is_locked_out(it, "s2", 0));
	EXPECT_EQ(0, riovc_fabric_changed(it->fabric));

	ask_model(it, "n2", 0, MODEL_INSERT);
	EXPECT_EQ(1, riovc_fabric_changed(it->fabric));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	it->meanwhile = NULL;
	EXPECT_TRUE(is_settled(it));
}

FABRIC_TEST(a_swap_between_two_looks_is_noticed)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_TRUE(is_settled(it));
	ask_model(it, "n1", 0, MODEL_PULL);
	ask_model(it, "n1", 0, MODEL_INSERT);
	EXPECT_EQ(1, riovc_fabric_changed(it->fabric));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_TRUE(is_settled(it));
}

FABRIC_TEST(routes_go_round_a_link_and_return_to_it)
{
	struct managed *it = &self->it;
	u64 intact;

	managed_start(it, SQUARE, false);
	intact = digest(it);
	ASSERT_TRUE(is_settled(it));
	ask_model(it, "s0", 1, MODEL_LINK_DOWN);
	ASSERT_FALSE(answers(it, "n0", "n1"));
	EXPECT_EQ(1, riovc_fabric_changed(it->fabric));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 1));
	EXPECT_TRUE(all_talk(it, NULL));
	EXPECT_TRUE(is_locked_out(it, "s0", 1) && is_locked_out(it, "s1", 2));
	EXPECT_EQ(0, riovc_fabric_changed(it->fabric));

	ask_model(it, "s0", 1, MODEL_LINK_UP);
	it->meanwhile = everyone_talks;
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_EQ(intact, digest(it));
}

FABRIC_TEST(a_pulled_switch_gets_its_routes_back)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_TRUE(is_settled(it));
	ask_model(it, "s1", 0, MODEL_PULL);
	EXPECT_GT(run(it, riovc_fabric_apply), 0);
	EXPECT_TRUE(all_talk(it, "n1"));
	ask_model(it, "s1", 0, MODEL_INSERT);
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_TRUE(is_settled(it));
}

/* For some counts the probe gets in, and only its answer is out of step. */
FABRIC_TEST(a_swap_is_mended_whatever_the_ackids)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	for (u32 ackid = 0; ackid < 4; ackid++) {
		ask_model(it, "n3", 0, MODEL_PULL);
		ask_model(it, "n3", 0, MODEL_INSERT);
		inside(it, "s3")->ports[0].outstanding = ackid / 2;
		inside(it, "s3")->ports[0].inbound = ackid % 2 * 9;
		model_link_review(inside(it, "s3")->ports);
		ASSERT_TRUE(gives(it, riovc_fabric_apply, 0));
		ASSERT_TRUE(talks(it, "n1", "n3"));
	}
}

FABRIC_TEST(a_board_that_keeps_a_wrong_id_stops_no_upkeep)
{
	struct managed *it = &self->it;

	managed_start(it, SQUARE, false);
	ASSERT_TRUE(is_settled(it));
	ask_model(it, "n2", 0, MODEL_PULL);
	insert_strapped(it, "n2", 0x44);
	inside(it, "n2")->registers.inbound_id = 0x44;
	ask_model(it, "s0", 1, MODEL_LINK_DOWN);
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 2));
	EXPECT_TRUE(found(it, "id-in-use n2"));
	EXPECT_EQ(0, inside(it, "n2")->registers.general_control);
	EXPECT_TRUE(all_talk(it, "n2"));

	ask_model(it, "n3", 0, MODEL_PULL);
	intend(it, SQUARE);
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EBUSY));
	EXPECT_TRUE(is_locked_out(it, "s3", 0));
}

#define TRIO(port_of_n0, id_of_n0, more_nodes, more_links)           \
	"version: 1\nnodes:\n- {name: s, part: cps1848}\n"           \
	"- {name: n0, part: tsi721, id: " #id_of_n0 "}\n" more_nodes \
	"links:\n- {ends: [n0/0, s/" #port_of_n0 "]}\n" more_links
#define NODE(name, id) "- {name: " #name ", part: mpc8548, id: " #id "}\n"
#define LINK(name, port) "- {ends: [" #name "/0, s/" #port "]}\n"

FABRIC_TEST(a_plan_for_another_fabric_breaks_nothing)
{
	struct managed *it = &self->it;

	managed_start(it,
		      TRIO(0, 0, NODE(a, 1) NODE(b, 2), LINK(a, 1) LINK(b, 2)),
		      false);
	intend(it, TRIO(5, 7, NODE(a, 1), LINK(a, 1)));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EBUSY));
	EXPECT_TRUE(error_says("the mport is some other node"));
	intend(it, TRIO(0, 0, NODE(a, 2), LINK(a, 1)));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EBUSY));
	EXPECT_TRUE(error_says("no place in the plan has that id"));
	intend(it,
	       TRIO(0, 0, NODE(a, 1),
		    LINK(a,
			 1)) "multicast:\n"
			     "- {name: m, id: 2, from: n0, members: [a], address: 0, size: 8}\n");
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EBUSY));
	EXPECT_TRUE(error_says("an unplanned device has the id of m"));
	intend(it, TRIO(0, 0, NODE(a, 1) NODE(b, 2), LINK(a, 1) LINK(b, 6)));
	EXPECT_GT(run(it, riovc_fabric_apply), 0);
	EXPECT_TRUE(all_talk(it, NULL));
}

#define WIDE(id_of_b, multicast)                                           \
	"id-bits: 16\n" TRIO(0, 0, NODE(a, 1) NODE(c, 3) NODE(b, id_of_b), \
			     LINK(a, 1) LINK(b, 2) LINK(c, 3)) multicast
#define MULTICAST(id, from)                                      \
	"multicast:\n- {name: m, id: " #id ", from: " #from ", " \
	"members: [b, c], address: 0, size: 4096}\n"

FABRIC_TEST(masks_follow_the_sender_and_are_given_up)
{
	struct managed *it = &self->it;

	managed_start(it, WIDE(2, MULTICAST(0x80, n0)), false);
	EXPECT_TRUE(gives(it, riovc_fabric_check, 0));
	intend(it, WIDE(2, MULTICAST(0x900, n0)));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, -EINVAL));
	EXPECT_TRUE(found(it, "multicast-id-size n0"));
	intend(it, WIDE(2, MULTICAST(0x900, a)));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_TRUE(found(it, "id 0x80 should not be associated with mask 0"));
	intend(it, WIDE(0x900, ""));
	EXPECT_TRUE(gives(it, riovc_fabric_apply, 0));
	EXPECT_TRUE(found(it, "id 0x900 should not be associated"));
	EXPECT_TRUE(gives(it, riovc_fabric_check, 0));

	EXPECT_EQ(0, riovc_fabric_trace(it->fabric, "a", 0x900, NULL, NULL));
	EXPECT_EQ(1, riovc_fabric_trace(it->fabric, "n0", 0x900, NULL, NULL));
}

TEST_HARNESS_MAIN
