/* SPDX-License-Identifier: MIT */
/*
 * A software source's end of one ring. Frames are staged as they will lie in the
 * ring, and leave in bursts: posted data, and then the position. That write is
 * acknowledged, so that the doorbell cannot overtake it, and a dead link shows.
 *
 *   retired <= submitted <= written <= limit
 */
#ifndef RIOVC_LIB_GATHER_LANE_H
#define RIOVC_LIB_GATHER_LANE_H

#include "lib/gather/station.h"

#define GATHER_BURSTS 8

struct gather_burst {
	u32 end;
	u32 frames;
	u32 transfers; /* that have yet to complete */
	bool failed;
};

struct gather_lane {
	struct riovc_gather_ring ring;
	struct gather_mport *mport;
	struct riovc_mem *stage; /* and after it, a status block for each burst */
	struct gather_update *update; /* NULL without credit */
	u32 stage_size;

	u32 written;
	u32 submitted;
	u32 retired;
	u32 confirmed; /* the host has been told of this much */
	u32 limit;
	u32 staged_frames;
	struct gather_burst bursts[GATHER_BURSTS];
	u32 first_burst;
	u32 burst_count;

	u64 heard_at;
	u64 ask_due;
	u64 tell_due;
	bool placed; /* it knows where in the ring to write */
	bool failed; /* its latest burst has */
	bool far_degraded;
};

int gather_lane_open(struct gather_lane *lane);

/* Take the host's latest update, and return whether there was one. */
bool gather_lane_listen(struct gather_lane *lane);
/* Once completions have been counted. Returns whether a burst has succeeded. */
bool gather_lane_retire(struct gather_lane *lane, u64 *in_doubt);

/* Whether credit and the stage allow a frame of @size bytes. */
bool gather_lane_has_room(const struct gather_lane *lane, u32 size);
void gather_lane_stage(struct gather_lane *lane,
		       const struct riovc_gather_frame *frame);
/*
 * Start a burst, for which there is room, of what is staged; that may be
 * nothing. @request, if not NULL, is GATHER_REQUEST_SIZE bytes to go with it.
 */
void gather_lane_submit(struct gather_lane *lane, u32 in_flight,
			const u8 *request);

#endif
