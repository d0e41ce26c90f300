// SPDX-License-Identifier: MIT
/*
 * Every state of a channel at a tiny window, from before the open to after the
 * close, that RIOVC_FAULTS faults can lead to. Deliveries and the applications'
 * calls interleave freely, and so do time-outs while all else waits. A fault is
 * a frame that is lost, repeated or held back for any time, a time-out at any
 * other moment, a restart, or a peer that is wrongly given up.
 *
 * No state may break the promise or overrun a window, and from each there must
 * be a way to the end without a fault. There are only so many states, so any
 * fair run takes it.
 *
 * riovc-test: unit -
 */
#include <stdlib.h>

#include "selftests/support/harness.h"
#include "selftests/support/virtual_search.h"

#define FAULTS 1
/* No run with so few faults is this long, unless it never ends. */
#define DEPTH_MAX 150
#define WIRE_MAX 10
#define ASTRAY_MAX 5
#define A_WEEK (7 * 24 * 3600)

/* Frames to one side, up to a 0. */
struct way {
	u16 wire[WIRE_MAX]; /* in order */
	u16 astray[ASTRAY_MAX]; /* sorted, as they may come at any time */
};

struct world {
	u32 ends[2];
	struct way ways[2];
	u16 deaths;
	u16 ghosts; /* REPLYs that came late, after a death */
};

enum verb {
	DOES,
	TIME_PASSES,
	GETS,
	GETS_LATE,
	LOSES,
	GETS_AND_WILL_AGAIN,
	WILL_GET_LATE,
};

struct move {
	u8 side;
	u8 verb;
	u16 input;
};

struct node {
	struct world world;
	struct move move; /* from @parent */
	u32 parent;
	u16 depth;
	bool finishes;
};

#define MOVES_MAX (2 * (INPUT_FRAME + ASTRAY_MAX + 3))

struct moves {
	struct move list[MOVES_MAX];
	u32 count;
};

static struct index nodes = INDEX_OF(struct world, struct node);

static struct node *node_at(u32 number)
{
	return index_at(&nodes, number);
}

static void print_move(struct move move)
{
	static const char *const verbs[] = {
		"does",		 "",	  "gets",
		"gets late",	 "loses", "gets, and will again,",
		"will get late",
	};

	if (move.verb == TIME_PASSES)
		ksft_print_msg("  each channel timer fires\n");
	else
		ksft_print_msg("  %c %s %s\n", 'A' + move.side,
			       verbs[move.verb], input_name(move.input));
}

static void print_path(u32 number)
{
	for (u32 depth = 1; depth <= node_at(number)->depth; depth++) {
		const struct node *node = node_at(number);

		while (node->depth != depth)
			node = node_at(node->parent);
		print_move(node->move);
	}
}

static _Noreturn void found(const char *what, u32 number,
			    const struct move *last)
{
	ksft_print_msg("Found %s, after:\n", what);
	print_path(number);
	if (last)
		print_move(*last);
	fflush(stdout);
	abort();
}

static void take_out(u16 *frames, u32 room, u16 frame)
{
	u32 at = 0;

	while (frames[at] != frame)
		at++;
	memmove(frames + at, frames + at + 1, (room - at - 1) * sizeof(u16));
	frames[room - 1] = 0;
}

static void lead_astray(struct way *way, u16 frame)
{
	u32 at = ASTRAY_MAX - 1;

	for (; at && way->astray[at - 1] < frame; at--)
		way->astray[at] = way->astray[at - 1];
	way->astray[at] = frame;
}

/* Returns what is wrong, or NULL. */
static const char *feed(struct world *world, u32 side, u32 input)
{
	const struct step step = end_step(world->ends[side], input);
	u16 *wire = world->ways[!side].wire;
	u32 at = 0;

	world->ends[side] = step.state;
	for (u32 i = 0; i < OUTPUTS_MAX && step.outputs[i]; i++) {
		while (at < WIRE_MAX && wire[at])
			at++;
		if (at == WIRE_MAX)
			return "a flood of frames";
		wire[at] = step.outputs[i];
	}
	return step.wrong;
}

/* All of them, or an end that polls could keep its peer's from ever firing. */
static const char *fire_channel_timers(struct world *world)
{
	const char *wrong = NULL;

	for (u32 side = 0; side < 2; side++)
		for (u32 input = INPUT_RETRY_TIMER; input <= INPUT_ACK_TIMER;
		     input++)
			wrong = wrong ?: feed(world, side, input);
	return wrong;
}

static const char *make_move(struct world *world, struct move move)
{
	struct way *way = &world->ways[move.side];

	if (move.verb == TIME_PASSES)
		return fire_channel_timers(world);
	if (move.verb == GETS_LATE)
		take_out(way->astray, ASTRAY_MAX, move.input);
	else if (move.verb != DOES)
		take_out(way->wire, WIRE_MAX, move.input);
	if (move.verb == GETS_AND_WILL_AGAIN || move.verb == WILL_GET_LATE)
		lead_astray(way, move.input);
	if (move.verb == LOSES || move.verb == WILL_GET_LATE)
		return NULL;
	world->deaths += move.input == INPUT_RESTART ||
			 move.input == INPUT_SILENCE;
	/* It can tie an end to the dead, though that has answered the living. */
	world->ghosts += move.verb == GETS_LATE && world->deaths &&
			 input_is_reply(move.input);
	return feed(world, move.side, move.input);
}

static const char *broken_promise(const struct world *world, u32 side)
{
	const struct view own = end_view(world->ends[side]);
	const struct view other = end_view(world->ends[!side]);

	if (own.confirmed & ~other.arrived)
		return "a loss that was never in doubt";
	if (own.resets > world->deaths + world->ghosts)
		return "a reset with no death";
	if (own.drained && !world->deaths && own.read != BIT(other.sent) - 1)
		return "an end of the stream before its last message";
	return NULL;
}

static void add_move(struct moves *moves, u32 side, enum verb verb, u32 input)
{
	if (input || verb <= TIME_PASSES)
		moves->list[moves->count++] = (struct move){ side, verb,
							     input };
}

/* Those of the inputs from @first to @last that have an effect. */
static void add_inputs(struct moves *moves, const struct world *world,
		       enum input first, enum input last)
{
	for (u32 side = 0; side < 2; side++) {
		for (u32 input = first; input <= last; input++) {
			const struct step step = end_step(world->ends[side],
							  input);

			if (step.state != world->ends[side] ||
			    step.outputs[0] || step.wrong)
				add_move(moves, side, DOES, input);
		}
	}
}

/* Returns whether all waits for a time-out. */
static bool add_fair_moves(struct moves *moves, const struct world *world)
{
	for (u32 side = 0; side < 2; side++)
		add_move(moves, side, GETS, world->ways[side].wire[0]);
	add_inputs(moves, world, INPUT_OPEN, INPUT_CLOSE);
	if (moves->count)
		return false;
	add_move(moves, 0, TIME_PASSES, 0);
	add_inputs(moves, world, INPUT_PROBE_TIMER, INPUT_PROBE_TIMER);
	return true;
}

static void add_free_moves(struct moves *moves, const struct world *world)
{
	add_fair_moves(moves, world);
	for (u32 side = 0; side < 2; side++)
		for (u32 i = 0; i < ASTRAY_MAX; i++)
			add_move(moves, side, GETS_LATE,
				 world->ways[side].astray[i]);
}

static void add_faults(struct moves *moves, const struct world *world)
{
	for (u32 side = 0; side < 2; side++)
		for (enum verb verb = LOSES; verb <= WILL_GET_LATE; verb++)
			add_move(moves, side, verb, world->ways[side].wire[0]);
	add_inputs(moves, world, INPUT_RETRY_TIMER, INPUT_SILENCE);
}

static u32 follow(u32 from, struct move move)
{
	struct world world = node_at(from)->world;
	const char *wrong = make_move(&world, move);
	const u32 known = nodes.count, to = index_find(&nodes, &world);

	if (to == known) {
		for (u32 side = 0; side < 2 && !wrong; side++)
			wrong = broken_promise(&world, side);
		*node_at(to) = (struct node){ world, move, from,
					      node_at(from)->depth + 1, false };
	}
	if (wrong)
		found(wrong, from, &move);
	return to;
}

static void expand(u32 number,
		   void (*add)(struct moves *moves, const struct world *world))
{
	struct moves moves;

	moves.count = 0;
	add(&moves, &node_at(number)->world);
	for (u32 i = 0; i < moves.count; i++)
		follow(number, moves.list[i]);
}

/* After a death, an end may be left to wait for a peer that has had its turn. */
static bool is_over(const struct world *world, bool quiet)
{
	const struct view a = end_view(world->ends[0]);
	const struct view b = end_view(world->ends[1]);

	if (a.done && b.done)
		return true;
	return world->deaths && quiet && (a.done || b.done) && !a.connected &&
	       !b.connected && !a.shutting && !b.shutting;
}

static bool leads_on(u32 number)
{
	const struct world *world = &node_at(number)->world;
	struct moves moves;

	moves.count = 0;
	if (is_over(world, add_fair_moves(&moves, world)))
		return true;
	for (u32 i = 0; i < moves.count; i++) {
		const u32 next = follow(number, moves.list[i]);

		if (node_at(next)->finishes)
			return true;
	}
	return false;
}

/* Backwards, since most moves lead to a later node. */
static void check_for_deadlock(u32 first)
{
	bool changed;

	do {
		changed = false;
		for (u32 i = nodes.count; i-- > first;) {
			if (!node_at(i)->finishes && leads_on(i)) {
				node_at(i)->finishes = true;
				changed = true;
			}
		}
	} while (changed);
	for (u32 i = first; i < nodes.count; i++)
		if (!node_at(i)->finishes)
			found("a deadlock", i, NULL);
}

/* In layers, so that a state is reached with the fewest faults that it takes. */
static void search(u32 faults_max)
{
	const struct world start = { .ends = { 0, 1 } };
	u32 first = index_find(&nodes, &start), depth = 0;

	for (u32 faults = 0;; faults++) {
		u32 end;

		for (end = first; end < nodes.count; end++) {
			expand(end, add_free_moves);
			if (node_at(end)->depth > DEPTH_MAX)
				found("a livelock", end, NULL);
			depth = max_t(u32, depth, node_at(end)->depth);
		}
		check_for_deadlock(first);
		ksft_print_msg(
			"%u faults: %u states, of %u at the ends, %u moves deep\n",
			faults, nodes.count, ends_state_count(), depth);
		if (faults == faults_max)
			return;
		for (; first < end; first++)
			expand(first, add_faults);
	}
}

/* clang-format off */
FIXTURE(search) {};
/* clang-format on */

FIXTURE_VARIANT(search)
{
	struct scenario scenario;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(search, one_way) {
	{ .window = 1, .policy = RIOVC_ACK_HALF_QUEUE, .messages = { 2, 0 }, .closes[0] = true }
};

FIXTURE_VARIANT_ADD(search, gaps) {
	{ .window = 2, .policy = RIOVC_ACK_ADAPTIVE, .messages = { 3, 0 }, .closes[0] = true }
};

FIXTURE_VARIANT_ADD(search, both_close) {
	{ .window = 1, .policy = RIOVC_ACK_ADAPTIVE, .messages = { 1, 1 },
	  .closes = { true, true } }
};

FIXTURE_VARIANT_ADD(search, long_to_any_peer) {
	{ .window = 1, .policy = RIOVC_ACK_ADAPTIVE, .messages = { 1, 0 }, .closes[0] = true,
	  .any_peer = true, .long_first = true }
};

/* clang-format on */

FIXTURE_SETUP(search)
{
	ends_create(&variant->scenario);
}

FIXTURE_TEARDOWN(search)
{
	ends_destroy();
	index_free(&nodes);
}

TEST_F_TIMEOUT(search, finds_no_deadlock_overrun_or_loss, A_WEEK)
{
	const char *asked = getenv("RIOVC_FAULTS");
	const u32 faults = asked ? strtoul(asked, NULL, 0) : FAULTS;

	ASSERT_LE(faults, ASTRAY_MAX)
	TH_LOG("RIOVC_FAULTS is 0 to %d", ASTRAY_MAX);
	search(faults);
}

TEST_HARNESS_MAIN
