/* SPDX-License-Identifier: MIT */
/* What names on the command line stand for: the plan, mports and peers. */
#ifndef TOOLS_TARGET_H
#define TOOLS_TARGET_H

#include "tools/plan/plan.h"

/* The ids of a fabric with 16-bit ids; the last one means "unset". */
#define TARGET_ID_MAX 0xffff

struct local_mport {
	char name[RIOVC_MPORT_NAME_SIZE];
	char number[sizeof("4294967295")]; /* as the library takes it */
	u32 index;
	s32 id; /* or -1 */
	u32 id_bits;
};

/* What a command knows of its surroundings. It lasts until the exit. */
struct target {
	struct plan *plan; /* or NULL */
	struct local_mport *mports;
	u32 mport_count;
	const struct local_mport *local; /* or NULL for all */
};

extern struct target target;

/* Load @path, or else the plan of --plan or $RIOVC_PLAN, if there is one. */
int target_load_plan(const char *path);

/* Load the plan, and choose the mport of -n, or else the default one. */
int target_choose_mport(void);
/* The same for listings, which cover every mport unless -n is given. */
int target_choose_listing(int *index);

/* Each gives NULL if there is none. */
const struct local_mport *target_mport_by_index(u32 index);
const struct local_mport *target_mport_by_id(u32 id);
const struct plan_node *target_node_of(const char *name, s32 id);
const struct plan_node *target_local_node(void);
const char *target_peer_name(int id);

/* An id, or an endpoint's name in the plan. */
int target_parse_peer(const char *text, int *id);

/* The plan's multicast with this name or id, or NULL. */
const struct plan_multicast *target_multicast(const char *text);
/* The same where a peer is meant, so that a node's name comes first. */
const struct plan_multicast *target_multicast_peer(const char *text);
/* For a request that has a response: refuse a peer that is a multicast. */
int target_refuse_multicast(const char *text);

#endif
