/* SPDX-License-Identifier: MIT */
/*
 * A group in virtual time. Each player is a member with a process of its own,
 * and runs from its event loop. A reader knows whom each sender has addressed,
 * so a message that is missing, repeated, out of order, damaged or not for it
 * ends the run through virtual_fail().
 */
#ifndef RIOVC_VIRTUAL_PARTY_H
#define RIOVC_VIRTUAL_PARTY_H

#include <riovc/group.h>

#include "sim/virtual/virtual.h"

#define PARTY_LONGEST (128U << 10)
#define PARTY_QUOTA_MAX 32768

/* A test sets the first group. After any later change it calls player_poke(). */
struct player {
	u32 quota; /* messages to send in all */
	u32 shortest; /* these two are fixed once it has sent */
	u32 longest;
	u64 to; /* 0 for all in half of the messages, and else for a random set */
	u64 read_time; /* that each message takes it */
	u64 send_time;
	u32 flags;
	u32 uid;
	u32 window; /* 0 for the default */
	bool zero_copy;
	bool stalled; /* does not read */

	struct party *party;
	struct virtual_process *process;
	struct riovc_group *group;
	u64 *sets; /* whom each message was queued for */
	u32 sent;
	u32 first; /* the number that follows those of its dead predecessor */
	u32 next[RIOVC_GROUP_MEMBERS_MAX];
	u32 received_from[RIOVC_GROUP_MEMBERS_MAX];
	u32 received;
	u64 read_at;
	u64 send_at;
	u32 deaths; /* that receiving has reported */
	u32 ends;
	u32 send_resets;
};

struct party_plan {
	u32 count; /* member N is node "nN", whose id is N + 1 */
	u32 per_switch; /* the switches form a chain; 0 for eight */
	u32 ring_size; /* of a multicast from member 0 to all, or 0 */
	u64 freescale; /* these are mpc8548, and the rest tsi721 */
	u64 slow; /* these have one lane at 1.25 Gbaud */
	u64 unrouted; /* the fabric does not copy the multicast to these */
	bool gentle; /* the model is not harsh */
};

struct party {
	struct party_plan plan;
	struct virtual_rig *rig;
	int ids[RIOVC_GROUP_MEMBERS_MAX];
	struct riovc_group_multicast multicast;
	u64 received_at;
	struct player players[RIOVC_GROUP_MEMBERS_MAX];
};

struct party *party_create(struct party_plan plan);
void party_destroy(struct party *party);
const char *party_node(u32 member);

void player_start(struct player *player);
/* Those that have no process. */
void party_start(struct party *party);
void player_poke(struct player *player);
void player_kill(struct player *player);
/* Returns as riovc_group_close(), and ends its process. */
int player_leave(struct player *player);

/*
 * Run until the players that live have sent their quotas, and those that read
 * have it all. False if nothing is received for five seconds.
 */
bool party_finish(struct party *party);
/* The same until @player has received @count. */
bool player_reach(struct player *player, u32 count);

#endif
