/* SPDX-License-Identifier: MIT */
/*
 * Cards that stream to a host, in virtual time. The nodes are h0 to h3, one
 * computer; the cards c0 and up; and the feeder of those that are FPGAs. Every
 * payload that arrives is checked, and so is its order.
 */
#ifndef RIOVC_SELFTESTS_VIRTUAL_STAR_H
#define RIOVC_SELFTESTS_VIRTUAL_STAR_H

#include "lib/gather/station.h"
#include "sim/virtual/virtual.h"

#define STAR_CARDS 8
#define STAR_HOSTS 4
#define STAR_PERIOD_US 1000
#define STAR_PERIOD (STAR_PERIOD_US * NSEC_PER_USEC)
#define STAR_ENDLESS U32_MAX

struct star_plan {
	u32 cards;
	u32 fpgas; /* a bit for each card */
	u32 no_credit; /* likewise */
	u32 ring_size; /* 0 for 64 KiB */
	/* Card 0 is the only one, with a ring from each cN to hN. */
	u32 bonded;
	u32 spares; /* the last of those */
	u32 lose_percent; /* of credit updates */
	bool gentle;
};

struct star_card {
	struct riovc_gather_ring near[STAR_HOSTS], far[STAR_HOSTS];
	struct riovc_gather_sender *sender; /* NULL until it is started */
	struct gather_update *update; /* a software source's last */
	u64 interval; /* between frames; or 0 */
	u64 due;
	u32 length; /* 0 for all kinds */
	u32 destination;
	u32 quota;
	u32 sent;
	u32 sequence; /* of the next to send */

	u32 received;
	u32 last; /* sequence number */
	u64 bytes;
	u64 updates_lost;
	u64 received_at;
	u64 longest_pause;
};

struct star {
	struct star_plan plan;
	struct virtual_rig *rig;
	struct riovc_gather *gather;
	struct gather_opener opener;
	struct star_card cards[STAR_CARDS];
	u32 appetite; /* frames that the host reads in a step; 0 stalls it */
	u32 random;
	u64 step;
};

/* With the host listening, and no card started. */
struct star *star_create(struct star_plan plan);
void star_destroy(struct star *star);
/* Close the receiver, and open another. */
void star_restart_host(struct star *star);

/* Start or restart a card, which sends @quota frames from @sequence. */
struct star_card *star_start(struct star *star, u32 card, u32 sequence,
			     u32 quota);
void star_run(struct star *star, u64 duration);
/* Until every card has flushed its quota, and the host has read all there is. */
void star_finish(struct star *star);

void star_check(struct star *star, const struct riovc_gather_frame *frame);
struct riovc_gather_stats star_stats(struct star *star, int card);
struct riovc_gather_sender_stats star_sender_stats(struct star *star, u32 card);

#endif
