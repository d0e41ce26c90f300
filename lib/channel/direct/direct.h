/* SPDX-License-Identifier: MIT */
/*
 * The direct path: a channel's frames go into the peer's memory, and are read
 * there. Sequences, credit and repair stay the channel's own.
 *
 * An inlet is a landing of ours, and an outlet is our way into one of the
 * peer's. Frame n has slot n % slots, and is written there at most once: a
 * repair goes through the mailbox, as does a frame whose slot is still held.
 * Only one engine writes to a landing, so no write overtakes an older one.
 */
#ifndef RIOVC_LIB_DIRECT_H
#define RIOVC_LIB_DIRECT_H

#include <riovc/riovc.h>

#include "lib/buffer/landing.h"
#include "lib/buffer/mblk.h"
#include "lib/channel/frames.h"

enum outlet_state {
	OUTLET_UNASKED,
	OUTLET_ASKING,
	OUTLET_READY,
	OUTLET_REFUSED,
};

struct outlet {
	struct port_region region;
	u32 slots;
	u32 limit; /* the slots of the frames before this one are clear */
	u32 wake_until; /* as last seen */
	bool must_ring;
	u8 state;
	u8 refusal; /* enum riovc_path_reason */
};

struct inlet {
	struct landing *landing;
	u32 clear; /* the slots up to this frame's are not held */
	u32 wiped_at; /* no slot has the header of a frame before this one */
	u32 armed_from;
	u32 armed_until;
	u16 reach; /* how many stores one ARM covers */
	u16 naps; /* since the last one */
	bool streaming; /* frames last came in a run */
	u8 refusal;
};

struct direct {
	struct outlet outlets[RIOVC_LANDING_KINDS];
	struct inlet inlets[RIOVC_LANDING_KINDS];
	u32 acks_stored;
	u32 acks_seen;
	u32 strikes; /* direct frames lost since one arrived */
	u32 bulk_frames; /* in the message that made us ask */
	u16 placed_end; /* after the last frame given to DMA */
	u16 placed_at_poll; /* after the last whose DMA was then over */

	/* Frames to send, a bit for each kind. */
	u8 asks;
	u8 offers;
	u8 arms;
	u8 bells;

	bool enabled; /* by the option */
	bool has_slots; /* for frames, in a landing of ours */
	bool has_outlets;
	bool paused;
	bool stuck; /* a DMA has not ended, and we have stopped waiting */
	bool damaged; /* and the peer has yet to be told */
	u8 path;
	u8 reason;
	u8 receive_path;

	u64 ask_at;
	u64 ask_delay;
	u64 retry_at; /* what was refused for want of room, or paused */
	u64 retry_delay;
	u64 look_at;
};

static inline u64 direct_deadline(const struct direct *direct)
{
	const u64 asking = min_t(u64, direct->ask_at, direct->retry_at);

	return min_t(u64, asking, direct->look_at);
}

static inline bool frame_is_long(const struct riovc_buf *frame)
{
	return frame->length > RIOVC_PAYLOAD_MAX;
}

/* negotiate.c */
void direct_init(struct riovc_channel *channel, bool enabled);
void direct_start(struct riovc_channel *channel, bool peer_willing);
void direct_stop(struct riovc_channel *channel);
/* Ask for the landing that @message would use. */
void direct_want(struct riovc_channel *channel,
		 const struct riovc_buf *message);
void direct_pause(struct riovc_channel *channel);
void direct_run_deadlines(struct riovc_channel *channel, u64 now);
/* Returns false if there is nothing more to send. */
bool direct_write_control(struct riovc_channel *channel,
			  struct riovc_desc *desc);
/* These return false for a frame that makes no sense. */
bool direct_asked(struct riovc_channel *channel, const struct riovc_desc *desc);
bool direct_offered(struct riovc_channel *channel,
		    const struct riovc_desc *desc);

/* outlet.c */
void outlet_store(struct riovc_channel *channel);
/* If @frame can go by DMA, mark it and @desc so. */
void outlet_place(struct riovc_channel *channel, struct riovc_buf *frame,
		  struct riovc_desc *desc);
bool outlet_store_ack(struct riovc_channel *channel);
void outlet_credit(struct riovc_channel *channel, const struct ack_head *ack);
void outlet_polled(struct riovc_channel *channel);
/* Had the DMA of @frame ended when the last POLL was sent? */
bool outlet_was_placed(const struct riovc_channel *channel,
		       const struct riovc_buf *frame);
void outlet_lost(struct riovc_channel *channel);
void outlet_despair(struct riovc_channel *channel);

/* inlet.c */
void inlet_look(struct riovc_channel *channel);
/* Also beyond slots that are missing or damaged. */
void inlet_search(struct riovc_channel *channel);
bool inlet_placed(struct riovc_channel *channel, const struct riovc_desc *desc);
/* The ACK_*_CLEAR flags that are true of the acker's limit. */
u16 inlet_promise(struct riovc_channel *channel);

/* doze.c */
void inlet_doze(struct riovc_channel *channel);
void inlet_disarm(struct riovc_channel *channel, enum riovc_landing_kind kind);
void inlet_rung(struct riovc_channel *channel);
void inlet_write_arm(const struct riovc_channel *channel, u8 kind,
		     struct riovc_desc *desc);

#endif
