// SPDX-License-Identifier: MIT
/*
 * Every order of the handshake's frames, with each lost or repeated in turn.
 *
 * The test holds each frame back. A script says which of those held to deliver
 * next, or that the second end opens now; all scripts are walked as a tree.
 *
 * riovc-test: unit
 */
#include "kernel/core/wire.h"
#include "selftests/support/cable.h"

#define HELD_MAX 32
#define STEPS_MAX 32
/* Long enough for any answer, and too short for any retry. */
#define SETTLE (100 * NSEC_PER_USEC)

enum fate {
	ARRIVES,
	IS_LOST,
	IS_REPEATED, /* now, and again when all is over */
};

static struct {
	struct virtual_rig *rig;
	struct virtual_process *processes[2];
	struct virtual_copy held[HELD_MAX];
	int held_count;
	bool holding;
	u32 states_seen;
} world;

struct script {
	int choices[STEPS_MAX];
	int options[STEPS_MAX]; /* how many there were at each step */
	int steps;
	int victim; /* the step whose frame meets the fate */
	enum fate fate;
	bool any_peer;
};

static bool hold(void *user, const struct model_message *message)
{
	const u8 *frame = message->data;

	if (!world.holding || !wire_is_handshake(frame_type(frame)))
		return true;
	for (; frame; frame = frame_after(frame)) {
		REQUIRE(world.held_count < HELD_MAX);
		frame_copy(&world.held[world.held_count++], message, frame);
	}
	return false;
}

static void deliver(const struct virtual_copy *copy)
{
	const bool holding = world.holding;

	world.holding = false;
	REQUIRE(!virtual_deliver(world.rig, copy));
	world.holding = holding;
}

static void settle(struct riovc_channel *const *ends)
{
	virtual_run(world.rig, SETTLE);
	for (int i = 0; i < 2; i++)
		if (ends[i])
			world.states_seen |=
				BIT(riovc_stat(ends[i], RIOVC_STAT_STATE));
}

static bool is_normal(struct riovc_channel *end)
{
	return riovc_stat(end, RIOVC_STAT_STATE) == RIOVC_NM &&
	       !riovc_stat(end, RIOVC_STAT_RESETS);
}

static bool carries(struct riovc_channel *from, struct riovc_channel *to)
{
	char text[8];

	return !riovc_send(from, "ping", 4, RIOVC_NOWAIT) &&
	       riovc_recv(to, text, sizeof(text), 1000) == 4;
}

static void play(struct script *script, struct riovc_channel **ends,
		 struct virtual_copy *repeated)
{
	int step;

	for (step = 0; world.held_count || !ends[1]; step++) {
		const int choice = script->choices[step];
		struct virtual_copy copy;

		REQUIRE(step < STEPS_MAX - 1);
		script->options[step] = world.held_count + !ends[1];
		REQUIRE(choice < script->options[step]);
		if (choice == world.held_count) {
			ends[1] = cable_open(
				world.processes[1], "h",
				script->any_peer ? RIOVC_PEER_ANY : ID_A, NULL);
			settle(ends);
			continue;
		}
		copy = world.held[choice];
		world.held[choice] = world.held[--world.held_count];
		if (step != script->victim || script->fate != IS_LOST)
			deliver(&copy);
		if (step == script->victim && script->fate == IS_REPEATED)
			*repeated = copy;
		settle(ends);
	}
	script->steps = step;
}

static bool reaches_normal(struct script *script)
{
	struct riovc_channel *ends[2] = {};
	struct virtual_copy repeated = {};
	bool reached;

	world.holding = true;
	ends[0] = cable_open(world.processes[0], "h", ID_B, NULL);
	settle(ends);
	play(script, ends, &repeated);
	world.holding = false;

	virtual_run(world.rig, 100 * MS);
	reached = is_normal(ends[0]) && is_normal(ends[1]) &&
		  carries(ends[0], ends[1]);
	if (repeated.message.length)
		deliver(&repeated);
	virtual_run(world.rig, 10 * MS);
	reached = reached && is_normal(ends[0]) && is_normal(ends[1]) &&
		  carries(ends[1], ends[0]) && carries(ends[0], ends[1]);

	riovc_close(ends[0], 1000);
	riovc_close(ends[1], 1000);
	virtual_run(world.rig, MS);
	return reached;
}

static bool next_script(struct script *script)
{
	for (int step = script->steps; step--;) {
		if (++script->choices[step] < script->options[step])
			return true;
		script->choices[step] = 0;
	}
	return false;
}

/* clang-format off */
FIXTURE(handshake) {};
/* clang-format on */

FIXTURE_VARIANT(handshake)
{
	enum fate fate;
	bool any_peer;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(handshake, lossless) { ARRIVES, false };
FIXTURE_VARIANT_ADD(handshake, one_lost) { IS_LOST, false };
FIXTURE_VARIANT_ADD(handshake, one_repeated) { IS_REPEATED, false };
FIXTURE_VARIANT_ADD(handshake, any_peer_one_lost) { IS_LOST, true };
FIXTURE_VARIANT_ADD(handshake, any_peer_one_repeated) { IS_REPEATED, true };
/* clang-format on */

FIXTURE_SETUP(handshake)
{
	struct riovc_channel *ends[2];

	world.rig = cable_create();
	virtual_tap(world.rig, hold, NULL);
	world.processes[0] = virtual_spawn(world.rig, "a", NULL);
	world.processes[1] = virtual_spawn(world.rig, "b", NULL);
	/* So that the drivers know of each other. */
	ends[0] = cable_open(world.processes[0], "first", ID_B, NULL);
	ends[1] = cable_open(world.processes[1], "first", ID_A, NULL);
	ASSERT_EQ(0, riovc_wait_connected(ends[0], 1000));
	ASSERT_EQ(0, riovc_close(ends[0], 1000));
	ASSERT_EQ(0, riovc_close(ends[1], 1000));
	virtual_run(world.rig, MS);
}

FIXTURE_TEARDOWN(handshake)
{
	virtual_destroy(world.rig);
	EXPECT_FALSE(leaked());
}

TEST_F_TIMEOUT(handshake, every_order_reaches_nm, 300)
{
	int scripts = 0, longest = 1;

	for (int victim = 0; victim < longest; victim++) {
		struct script script = { .victim = victim,
					 .fate = variant->fate,
					 .any_peer = variant->any_peer };

		do {
			scripts++;
			ASSERT_TRUE(reaches_normal(&script))
			TH_LOG("script %d, seed %u", scripts, test_seed());
			if (variant->fate != ARRIVES)
				longest = max_t(int, longest, script.steps);
		} while (next_script(&script));
	}
	TH_LOG("%d orders", scripts);
	EXPECT_TRUE(world.states_seen & BIT(RIOVC_UC));
	EXPECT_TRUE(world.states_seen & BIT(RIOVC_URP));
	EXPECT_TRUE(world.states_seen & BIT(RIOVC_UBB));
}

TEST_HARNESS_MAIN
