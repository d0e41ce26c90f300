/* SPDX-License-Identifier: MIT */
/*
 * The host's side of a source: its rings, their credit, and their frames in one
 * order. It is given memory and the time, and does no I/O.
 *
 *   freed <= the oldest frame that is held <= scanner.at <= received <= limit
 *
 * Whatever is freed is zeroed. So where a write was lost the scanner finds
 * zeros, and never a frame of the lap before.
 */
#ifndef RIOVC_LIB_GATHER_RING_H
#define RIOVC_LIB_GATHER_RING_H

#include "lib/gather/scan.h"

/* A ring gives no more frames while this many are not released. */
#define GATHER_HELD_MAX 4096U

struct gather_held {
	u64 offset;
	u32 crc; /* of its payload */
	bool released;
};

struct gather_ring {
	u8 *bytes;
	struct gather_status *status;
	u32 size;
	bool credited;
	u32 card;

	struct gather_scanner scanner;
	u64 freed;
	u64 received;
	u64 limit;
	u64 update_due;
	u64 fresh_at; /* frames from here on may follow a restart; or U64_MAX */
	u64 first_fresh_at; /* the earliest, if the reader has not met several */
	u64 overruns;
	u8 in_flight; /* the rings that had frames on their way, at @received */
	bool heard;
	bool open; /* @received is within a frame */
	bool asked;
	bool reset; /* a card without credit has said so; its position is due */

	struct riovc_gather_frame head; /* the next, if it has a payload */
	u32 last; /* the sequence number of the one before */
	bool passed_over; /* the stream went on without it */

	u32 tickets; /* given out */
	u32 retired;
	struct gather_held held[GATHER_HELD_MAX];

	/* The end of the ring and then its start, for the frame that spans them. */
	u8 seam[2 * GATHER_FRAME_MAX];
};

struct gather_stream {
	struct gather_ring *rings;
	struct gather_tally tally;
	void (*damage)(const struct riovc_gather_damage *damage, void *user);
	void *user;
	u64 period;
	u64 gap_until; /* when we stop waiting for a missing frame */
	u64 gap_received; /* by all rings, when that was set */
	u32 ring_count;
	u32 card;
	u32 host_card;
};

/* For a ring of @size bytes of which @fill are taken. */
static inline u32 gather_grant(u64 fill, u32 size)
{
	if (fill < size / 4)
		return size / 2;
	return fill <= size - size / 4 ? size / 4 : 0;
}

/* ring.c. Take note of the card's position, and return whether it has moved. */
bool gather_ring_look(struct gather_ring *ring);
/* Take note of a request for credit. */
void gather_ring_listen(struct gather_stream *stream, struct gather_ring *ring);
/* Whether an update is to go now. If so it is in @update, and counts as sent. */
bool gather_ring_update(struct gather_stream *stream, struct gather_ring *ring,
			u64 now, struct gather_update *update);

/* Whether @head holds a frame. */
bool gather_ring_peek(struct gather_stream *stream, struct gather_ring *ring);
/* Be done with @head. With a @frame it is given there, and held. */
void gather_ring_take(struct gather_ring *ring,
		      struct riovc_gather_frame *frame);
/* -EINVAL if it is not held, and -EOVERFLOW if it has been written over. */
int gather_ring_release(struct gather_ring *ring,
			const struct riovc_gather_frame *frame);

/* stream.c. The source's next frame, which is then held; foreign ones too. */
bool gather_stream_next(struct gather_stream *stream, u64 now,
			struct riovc_gather_frame *frame);
void gather_stream_stat(const struct gather_stream *stream,
			struct riovc_gather_stats *stats);

#endif
