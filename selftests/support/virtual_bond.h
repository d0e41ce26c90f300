/* SPDX-License-Identifier: MIT */
/*
 * Two boards with several mports each, in virtual time, and a talker on each for
 * a bond between them. Link n joins mport an to bn through the switch sn.
 *
 * Such a process has several ports, so its calls must not wait.
 */
#ifndef RIOVC_VIRTUAL_BOND_H
#define RIOVC_VIRTUAL_BOND_H

#include <riovc/bond.h>

#include "selftests/support/virtual_talker.h"

struct duplex_plan {
	u32 links;
	u32 spares; /* the last so many */
	u32 seed; /* 0 for virtual_seed() */
	u32 uid;
	u32 pool_limit; /* these two: 0 for the default */
	u32 peer_timeout_ms;
	u8 freescale; /* a bit for each link that ends in two mpc8548s */
	u8 lanes[RIOVC_BOND_LINKS_MAX]; /* 0 for 4 */
	bool mailbox; /* and not the direct path */
	bool gentle; /* with no quirks */
};

struct duplex_end {
	struct talker talker;
	/* The rig gives each port a process. They share a context. */
	struct virtual_process *ports[RIOVC_BOND_LINKS_MAX];
	struct duplex *duplex;
	char board;
};

struct duplex {
	struct duplex_plan plan;
	struct virtual_rig *rig;
	struct duplex_end a, b;
};

/* Both ends have a process, and no channel. */
void duplex_create(struct duplex *duplex, struct duplex_plan plan);

const char *duplex_node(const struct duplex_end *end, u32 link);
u32 duplex_id(const struct duplex_end *end, u32 link);
struct duplex_end *duplex_other(const struct duplex_end *end);

/* Open the bond "bond", for a talker that the caller has set up. */
void duplex_open(struct duplex_end *end);
/* Kill its process, and start one that has no channel. */
void duplex_restart(struct duplex_end *end);
void duplex_stop(struct duplex_end *end, bool stopped);

#endif
