// SPDX-License-Identifier: MIT
/*
 * Channels, bonds and groups keep their promise whichever allocation fails, in
 * the library or in the driver's core: alone, and as the first of many.
 *
 * riovc-test: unit -
 */
#include "selftests/support/virtual_bond.h"
#include "selftests/support/virtual_party.h"
#include "selftests/support/virtual_test.h"

#include "selftests/support/shortage.h"

#define LONGEST 70000
#define MEMBERS 3
#define BURST 12

static const size_t lengths[] = { 1, 300, 9000, 40, LONGEST, 2000, 64 };
static u8 data[LONGEST];
static struct virtual_rig *rig;

/* As INSIST(), for a call that must not wait, as the peer's calls come in turn. */
#define EVENTUALLY(call)                                        \
	({                                                      \
		const u64 until = virtual_now(rig) + MS(30000); \
		long result;                                    \
		while ((result = INSIST(call)) == -EAGAIN) {    \
			REQUIRE(virtual_now(rig) < until);      \
			virtual_run(rig, MS(1));                \
		}                                               \
		result;                                         \
	})

static void pass_message(struct riovc_channel *from, struct riovc_channel *to,
			 u32 number)
{
	const size_t length = lengths[number % ARRAY_SIZE(lengths)];
	struct riovc_buf *buf, *clone;

	pattern_fill(data, length, number);
	REQUIRE(!EVENTUALLY(riovc_send(from, data, length, RIOVC_NOWAIT)));
	memset(data, 0, length);
	if (number % 2) {
		REQUIRE(EVENTUALLY(riovc_recv(to, data, LONGEST,
					      RIOVC_NOWAIT)) == (long)length);
	} else {
		u8 *at = data;

		REQUIRE(!EVENTUALLY(riovc_recv_buf(to, &buf, RIOVC_NOWAIT)));
		REQUIRE(!INSIST(riovc_buf_clone(buf, &clone)));
		riovc_release(buf);
		for (buf = clone; buf; buf = riovc_buf_next(buf))
			at = mempcpy(at, riovc_buf_data(buf),
				     riovc_buf_size(buf));
		REQUIRE(at == data + length);
		riovc_release(clone);
	}
	REQUIRE(pattern_holds(data, length, number));
}

static void converse(struct riovc_channel *a, struct riovc_channel *b)
{
	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++) {
		pass_message(a, b, i);
		pass_message(b, a, i + 1);
	}
	REQUIRE(!EVENTUALLY(riovc_shutdown(a, RIOVC_NOWAIT)));
	REQUIRE(EVENTUALLY(riovc_recv(b, data, 1, RIOVC_NOWAIT)) == -EPIPE);
}

static void channel_scene(void)
{
	struct riovc_context *near, *far;
	struct riovc_channel *a, *b;

	rig = fabric(2, 0, virtual_seed());
	near = virtual_spawn(rig, node(0), NULL)->context;
	far = virtual_spawn(rig, node(1), NULL)->context;
	shortage_begin();
	REQUIRE(!INSIST(riovc_open(near, "c", 1, NULL, &a)));
	REQUIRE(!INSIST(riovc_open(far, "c", RIOVC_PEER_ANY, NULL, &b)));
	converse(a, b);
	shortage_end();
	virtual_destroy(rig);
}

static struct riovc_channel *open_bond(const struct duplex_end *end)
{
	const struct duplex_end *other = duplex_other(end);
	const struct riovc_bond_link links[] = {
		{ .port = 0, .peer = duplex_id(other, 0) },
		{ .port = 1, .peer = duplex_id(other, 1) },
	};
	struct riovc_channel *channel;

	REQUIRE(!INSIST(riovc_bond_open(end->ports[0]->context, "b", links,
					ARRAY_SIZE(links), NULL, &channel)));
	return channel;
}

static void bond_scene(void)
{
	struct riovc_channel *a, *b;
	struct duplex duplex;

	duplex_create(&duplex, (struct duplex_plan){ .links = 2 });
	rig = duplex.rig;
	/* No talkers here. */
	for (u32 i = 0; i < 2; i++) {
		duplex.a.ports[i]->application = NULL;
		duplex.b.ports[i]->application = NULL;
	}
	shortage_begin();
	a = open_bond(&duplex.a);
	b = open_bond(&duplex.b);
	converse(a, b);
	shortage_end();
	virtual_destroy(rig);
}

static void tell_all(struct riovc_group *const *groups, u32 from, u32 number)
{
	const size_t length = lengths[number];
	u32 source;

	pattern_fill(data, length, number);
	REQUIRE(!EVENTUALLY(riovc_group_send(groups[from], RIOVC_GROUP_ALL,
					     data, length, RIOVC_NOWAIT)));
	for (u32 i = 0; i < MEMBERS; i++) {
		if (i == from)
			continue;
		memset(data, 0, length);
		REQUIRE(EVENTUALLY(riovc_group_recv(groups[i], &source, data,
						    LONGEST, RIOVC_NOWAIT)) ==
			(long)length);
		REQUIRE(source == from && pattern_holds(data, length, number));
	}
}

static void group_scene(void)
{
	struct party *party = party_create(
		(struct party_plan){ .count = MEMBERS, .ring_size = MIB });
	struct riovc_context *contexts[MEMBERS];
	struct riovc_group *groups[MEMBERS];

	rig = party->rig;
	for (u32 i = 0; i < MEMBERS; i++)
		contexts[i] = virtual_spawn(rig, party_node(i), NULL)->context;
	shortage_begin();
	for (u32 i = 0; i < MEMBERS; i++)
		REQUIRE(!INSIST(riovc_group_open(contexts[i], "g", party->ids,
						 MEMBERS, &party->multicast, 0,
						 NULL, &groups[i])));
	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++)
		tell_all(groups, i % 2, i);
	for (u32 i = 0; i < MEMBERS; i++)
		REQUIRE(!EVENTUALLY(
			riovc_group_shutdown(groups[i], RIOVC_NOWAIT)));
	shortage_end();
	party_destroy(party);
}

FIXTURE(memory)
{
	u32 allocations;
};

FIXTURE_VARIANT(memory)
{
	u32 length;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(memory, once) { 1 };
FIXTURE_VARIANT_ADD(memory, for_a_while) { BURST };
/* clang-format on */

FIXTURE_SETUP(memory)
{
	print_seed();
	allow_direct(true);
}

FIXTURE_TEARDOWN(memory)
{
	EXPECT_GT(self->allocations, 50);
}

VIRTUAL_TEST(memory, fails_a_channel)
{
	self->allocations = shortage_sweep(channel_scene, variant->length);
}

VIRTUAL_TEST(memory, fails_a_bond)
{
	self->allocations = shortage_sweep(bond_scene, variant->length);
}

VIRTUAL_TEST(memory, fails_a_group)
{
	self->allocations = shortage_sweep(group_scene, variant->length);
}

TEST_HARNESS_MAIN
