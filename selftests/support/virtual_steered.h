/* SPDX-License-Identifier: MIT */
/*
 * One steered channel in virtual time, with the test as HOST and agents. Each
 * side numbers its messages across all the handles that it has had, so a move
 * must leave each reader a run that begins where its predecessor's ended.
 */
#ifndef RIOVC_VIRTUAL_STEERED_H
#define RIOVC_VIRTUAL_STEERED_H

#include "lib/api/context.h"
#include "selftests/support/check.h"
#include "selftests/support/virtual_test.h"

#define STEERED_NODES 4
#define TURN_MESSAGES 8
#define TENURES_MAX 2048

/* What one handle has read. */
struct tenure {
	u64 first;
	u64 count;
};

struct side {
	u64 quota;
	u64 sent;
	u32 tenure_count;
	struct tenure tenures[TENURES_MAX];
};

struct end {
	struct virtual_process *process;
	struct riovc_channel *channel;
	struct side *side; /* NULL for a spare */
	struct tenure *tenure;
	u32 id;
	u32 serial;
	u32 resets;
	int verdict; /* of receiving, once that has ended */
	bool stalled;
};

FIXTURE(steered)
{
	struct virtual_rig *rig;
	struct end ends[STEERED_NODES];
	struct side sides[2];
	size_t heap_before;
};

static inline u32 length_of(u64 number)
{
	u64 state = number;
	const u32 draw = talker_random(&state);

	return sizeof(u64) + (draw >> 8) % (draw % 4 ? 200 : MIXED);
}

static inline void compose(u8 *message, u64 number)
{
	memset(message, number, length_of(number));
	memcpy(message, &number, sizeof(number));
}

static inline void end_read(struct end *end)
{
	static u8 message[MIXED + sizeof(u64)], expected[sizeof(message)];

	for (u32 i = 0; i < TURN_MESSAGES && !end->stalled && !end->verdict;
	     i++) {
		const ssize_t length = riovc_recv(end->channel, message,
						  sizeof(message), 0);
		u64 number;

		if (length == -EAGAIN)
			return;
		if (length == -ECONNRESET) {
			end->resets++;
			continue;
		}
		if (length < 0) {
			end->verdict = length;
			return;
		}
		memcpy(&number, message, sizeof(number));
		compose(expected, number);
		REQUIRE(length == length_of(number) &&
			!memcmp(message, expected, length));
		if (!end->tenure->count)
			end->tenure->first = number;
		REQUIRE(end->resets ||
			number == end->tenure->first + end->tenure->count);
		end->tenure->count++;
	}
}

static inline void end_write(struct end *end)
{
	static u8 message[MIXED + sizeof(u64)];
	struct side *side = end->side;

	for (u32 i = 0; i < TURN_MESSAGES && side->sent < side->quota; i++) {
		int error;

		compose(message, side->sent);
		error = riovc_send(end->channel, message, length_of(side->sent),
				   0);
		end->resets += error == -ECONNRESET;
		if (error)
			return;
		side->sent++;
	}
}

static inline void end_turn(struct virtual_process *process)
{
	struct end *end = process->user;

	if (!end->channel || !end->side)
		return;
	end_read(end);
	end_write(end);
}

/* Give every application a turn, and let a moment pass. */
static inline void pass(FIXTURE_DATA(steered) * self, u64 duration)
{
	for (u32 i = 0; i < STEERED_NODES; i++)
		if (self->ends[i].process)
			virtual_wake_at(self->ends[i].process, 0);
	virtual_run(self->rig, duration);
}

#define comes_true(self, condition)                                        \
	({                                                                 \
		const u64 give_up = virtual_now((self)->rig) + MS(30000);  \
		while (!(condition) && virtual_now((self)->rig) < give_up) \
			pass(self, MS(1) / 8);                             \
		(condition);                                               \
	})

static inline void end_open(struct end *end, int default_peer)
{
	struct riovc_options *options;

	REQUIRE(!riovc_options_new(&options));
	if (default_peer != RIOVC_PEER_ANY)
		riovc_options_set(options, RIOVC_OPT_DEFAULT_PEER,
				  default_peer);
	REQUIRE(!riovc_open(end->process->context, "steered", RIOVC_PEER_ANY,
			    options, &end->channel));
	riovc_options_free(options);
	end->side = NULL;
	end->verdict = 0;
}

static inline void end_close(struct end *end)
{
	riovc_close(end->channel, RIOVC_NOWAIT);
	end->channel = NULL;
}

static inline void take_side(struct end *end, struct side *side)
{
	REQUIRE(side->tenure_count < TENURES_MAX);
	end->side = side;
	end->tenure = &side->tenures[side->tenure_count++];
}

static inline void tell(struct end *end, struct steer_order order)
{
	struct riovc_context *context = end->process->context;

	order.version = STEER_VERSION;
	order.handle = end->channel->claim->handle;
	order.serial = ++end->serial;
	context_enter(context, RIOVC_NOWAIT);
	claims_obey(end->channel->claim->claims, &order);
	context_leave(context);
	virtual_wake_at(end->process, 0);
}

static inline void join(struct end *end, const struct end *peer, bool suspended)
{
	tell(end,
	     (struct steer_order){ .kind = STEER_JOIN,
				   .peer = peer->id,
				   .flags = suspended ? STEER_SUSPENDED : 0 });
}

static inline void order(struct end *end, enum steer_kind kind)
{
	tell(end, (struct steer_order){ .kind = kind });
}

/* The flags of its newest handle. */
static inline u16 reported(const struct end *end)
{
	struct claims *claims = &end->process->context->agents.lines[0].claims;
	struct steer_report reports[STEER_BATCH];
	u32 count;

	claims_heed(claims, true);
	count = claims_report(claims, reports, STEER_BATCH);
	claims_reported(claims, count);
	claims_heed(claims, false);
	REQUIRE(!end->channel ||
		(count && reports[count - 1].serial <= end->serial));
	return count ? reports[count - 1].flags : STEER_ENDED | STEER_CLOSED;
}

static inline enum riovc_state state(const struct end *end)
{
	return channel_state(end->channel);
}

static inline u64 count_of(const struct end *end, enum riovc_stat stat)
{
	return end->channel->stats[stat];
}

/* How many messages a side has read, or -1 if they are not one run from 0. */
static inline s64 read_by(const struct side *side)
{
	u64 next = 0;

	for (u32 i = 0; i < side->tenure_count; i++) {
		const struct tenure *tenure = &side->tenures[i];

		if (tenure->count && tenure->first != next)
			return -1;
		next += tenure->count;
	}
	return next;
}

static inline bool all_read(const struct side *sides)
{
	return read_by(&sides[0]) == (s64)sides[1].sent &&
	       read_by(&sides[1]) == (s64)sides[0].sent;
}

FIXTURE_VARIANT(steered)
{
	u64 freescale;
	bool direct;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(steered, mailbox) { BIT(1) | BIT(2), false };
FIXTURE_VARIANT_ADD(steered, direct) { BIT(3), true };
/* clang-format on */

FIXTURE_SETUP(steered)
{
	print_seed();
	allow_direct(variant->direct);
	self->heap_before = heap_bytes();
	self->rig = fabric(STEERED_NODES, variant->freescale, virtual_seed());
	for (u32 i = 0; i < STEERED_NODES; i++) {
		struct end *end = &self->ends[i];

		end->id = i;
		end->process = virtual_spawn(self->rig, node(i), NULL);
		end->process->application = end_turn;
		end->process->user = end;
	}
}

FIXTURE_TEARDOWN(steered)
{
	destroy(_metadata, self->rig, self->heap_before);
}

#endif
