/* SPDX-License-Identifier: MIT */
/*
 * Two boards in virtual time, whose applications share a channel, a bond or a
 * group. They take whatever comes, and check only what holds whoever sent it.
 */
#ifndef RIOVC_FUZZ_SCENE_H
#define RIOVC_FUZZ_SCENE_H

#include <riovc/group.h>

#include "selftests/fuzz/support/fuzz.h"
#include "sim/virtual/virtual.h"

#define SCENE_ENDS 2
#define SCENE_LANES 2
#define SCENE_HELD_MAX 4
#define SCENE_MULTICAST_ID 0x80

enum scene_kind {
	SCENE_CHANNEL,
	SCENE_BOND,
	SCENE_GROUP,
	SCENE_KINDS,
};

struct end {
	/* The rig gives each port a process. They share a context. */
	struct virtual_process *ports[SCENE_LANES];
	struct riovc_options *options;
	struct riovc_channel *channel; /* or NULL in a group */
	struct riovc_group *group;
	struct riovc_buf *held[SCENE_HELD_MAX];
	u32 held_count;
	bool stalled; /* does not read by itself */
};

struct scene {
	struct virtual_rig *rig;
	struct end ends[SCENE_ENDS];
	enum scene_kind kind;
	u32 lanes;
	bool any_peer; /* the second end names none */
};

/* The ends are open, and no time has passed. */
void scene_create(struct scene *scene, struct recipe *recipe);
/* Checks first that a new channel between the same processes still works. */
void scene_destroy(struct scene *scene);

void end_reopen(struct scene *scene, struct end *end);
void end_send(struct end *end, u32 length);
/* Takes a message and holds it, or else gives all of them back. */
void end_hold(struct end *end);
/* One of the calls that take no data: flush, shut down, suspend and so on. */
void end_call(struct end *end, u32 choice);

/* Its own, or one that the library has opened for it. It may be NULL. */
struct riovc_channel *end_channel(const struct end *end, u32 choice);

#endif
