/* SPDX-License-Identifier: MIT */
/*
 * A fixture for each pair of personalities, on the mailbox and, where a Tsi721
 * can write, on the direct path. Node A is of the first, and nodes B
 * and C are of the second. Each has a process with the default options.
 */
#ifndef RIOVC_VIRTUAL_PAIR_H
#define RIOVC_VIRTUAL_PAIR_H

#include "selftests/support/virtual_test.h"

enum {
	A,
	B,
	C,
	PAIR_NODES
};

FIXTURE(pair)
{
	struct virtual_rig *rig;
	struct virtual_process *a, *b, *c;
	size_t heap_before;
};

FIXTURE_VARIANT(pair)
{
	u64 freescale;
	bool direct;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(pair, tsi721_to_tsi721) { 0, false };
FIXTURE_VARIANT_ADD(pair, tsi721_to_mpc8548) { BIT(B) | BIT(C), false };
FIXTURE_VARIANT_ADD(pair, mpc8548_to_tsi721) { BIT(A), false };
FIXTURE_VARIANT_ADD(pair, mpc8548_to_mpc8548) { BIT(A) | BIT(B) | BIT(C), false };
FIXTURE_VARIANT_ADD(pair, direct_tsi721_to_tsi721) { 0, true };
FIXTURE_VARIANT_ADD(pair, direct_tsi721_to_mpc8548) { BIT(B) | BIT(C), true };
/* clang-format on */

FIXTURE_SETUP(pair)
{
	print_seed();
	allow_direct(variant->direct);
	self->heap_before = heap_bytes();
	self->rig = fabric(PAIR_NODES, variant->freescale, virtual_seed());
	self->a = talker_process(self->rig, node(A), 0, 0);
	self->b = talker_process(self->rig, node(B), 0, 0);
	self->c = talker_process(self->rig, node(C), 0, 0);
}

FIXTURE_TEARDOWN(pair)
{
	destroy(_metadata, self->rig, self->heap_before);
}

#endif
