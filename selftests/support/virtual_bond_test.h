/* SPDX-License-Identifier: MIT */
/* A fixture for bonds: on the direct path, by mailbox, and between Freescales. */
#ifndef RIOVC_VIRTUAL_BOND_TEST_H
#define RIOVC_VIRTUAL_BOND_TEST_H

#include "selftests/support/virtual_bond.h"
#include "selftests/support/virtual_test.h"

#define RIG (self->duplex.rig)
#define END_A (&self->duplex.a)
#define END_B (&self->duplex.b)
#define A (&END_A->talker)
#define B (&END_B->talker)
#define FULL RIOVC_PAYLOAD_MAX
#define LINK(talker, link, stat) \
	riovc_bond_stat((talker)->channel, link, RIOVC_BOND_STAT_##stat)

/* What docs/bonding.md promises. */
#define FAILOVER MS(100)

FIXTURE(bond)
{
	struct duplex duplex;
	size_t heap_before;
};

FIXTURE_VARIANT(bond)
{
	bool mailbox;
	u8 freescale;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(bond, direct) { false, 0 };
FIXTURE_VARIANT_ADD(bond, mailbox) { true, 0 };
FIXTURE_VARIANT_ADD(bond, freescale) { true, 0xff };
/* clang-format on */

FIXTURE_SETUP(bond)
{
	print_seed();
	allow_direct(!variant->mailbox);
	self->heap_before = heap_bytes();
}

FIXTURE_TEARDOWN(bond)
{
	destroy(_metadata, RIG, self->heap_before);
}

/* Takes the fields of a struct duplex_plan. */
#define CREATE(...)                                                          \
	duplex_create(&self->duplex,                                         \
		      (struct duplex_plan){ .mailbox = variant->mailbox,     \
					    .freescale = variant->freescale, \
					    __VA_ARGS__ })

static inline void open_both(struct duplex *duplex)
{
	duplex_open(&duplex->a);
	duplex_open(&duplex->b);
}

static inline void set_link(struct duplex *duplex, u32 link, bool up)
{
	virtual_link(duplex->rig, duplex_node(&duplex->b, link), up);
}

static inline void send_more(struct talker *talker, u64 count)
{
	talker->quota += count;
	talker_poke(talker);
}

/*
 * For @duration, each end that has a longest message sends a burst every few
 * milliseconds. At the links' own rate, seconds would take minutes.
 */
static inline void trickle(struct duplex *duplex, u64 duration)
{
	const u64 until = virtual_now(duplex->rig) + duration;

	while (virtual_now(duplex->rig) < until) {
		if (duplex->a.talker.longest)
			send_more(&duplex->a.talker, 20);
		if (duplex->b.talker.longest)
			send_more(&duplex->b.talker, 20);
		virtual_run(duplex->rig, MS(5));
	}
}

/* Run until each end has the other's quota. */
static inline bool finish(struct duplex *duplex)
{
	const struct talker *a = &duplex->a.talker, *b = &duplex->b.talker;

	return (!a->quota || talker_await(b, a, PATIENCE)) &&
	       (!b->quota || talker_await(a, b, PATIENCE));
}

/* The bytes that @link carries of @count more messages from A, in percent. */
static inline s64 share_of(struct duplex *duplex, u32 link, u64 count)
{
	struct talker *reader = &duplex->b.talker;
	s64 before, all;

	if (!finish(duplex))
		return -1;
	before = LINK(reader, link, BYTES_RECEIVED);
	all = reader->received_bytes;
	send_more(&duplex->a.talker, count);
	if (!finish(duplex))
		return -1;
	return 100 * (LINK(reader, link, BYTES_RECEIVED) - before) /
	       ((s64)reader->received_bytes - all);
}

/* On a harsh fabric, a link may pause for as long as one burst takes. */
static inline bool is_used(struct duplex *duplex, u32 link)
{
	for (u32 i = 0; i < 20; i++) {
		if (share_of(duplex, link, 1000) > 0)
			return true;
		virtual_run(duplex->rig, MS(50));
	}
	return false;
}

#endif
