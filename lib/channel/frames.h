/* SPDX-License-Identifier: MIT */
/*
 * The bodies of the control frames that the library writes. Each grows only at
 * its end, and unknown flags are ignored. See docs/wire.md.
 */
#ifndef RIOVC_LIB_FRAMES_H
#define RIOVC_LIB_FRAMES_H

#include <common/base.h>
#include <uapi/riovc.h>

/* Close below the wrap, so that no connection runs long without crossing it. */
#define SEQUENCE_FIRST 0xfffff000U
/* Far below 2^15, so that 16 bits of a sequence are never ambiguous. */
#define WINDOW_MAX 4096

#define OFFER_WANT_REQUEST 0x0001 /* we have not had yours */

#define FEATURE_DIRECT 0x00000001 /* we answer an ASK */
#define FEATURE_BOND 0x00000002 /* this is a lane, and only for another */

/* REQUEST and REPLY */
struct offer_body {
	__be16 flags;
	__be16 window;
	__be32 message_max;
	__be32 features;
};

#define ACK_ECHO 0x0001 /* it answers a POLL */
#define ACK_CUT 0x0002 /* frames past the end of the map have also come */
#define ACK_CLOSE_SEEN 0x0004
/* That landing's slots are free for all the frames that this ACK allows. */
#define ACK_FRAMES_CLEAR 0x0008
#define ACK_BULK_CLEAR 0x0010
#define ACK_DAMAGED 0x0020 /* a placed frame has failed its checksum */

/* All of an ACK that rides on data. */
struct ack_head {
	__be32 total; /* TotalRcvPacks */
	__be16 allow; /* AllowRcvPacks */
	__be16 flags;
};

#define ACK_MAP_BITS 256

struct ack_body {
	struct ack_head head;
	__be32 echo;
	/* Bit i % 8 of byte i / 8: frame total + i is here. Zeroes are cut. */
	u8 map[ACK_MAP_BITS / 8];
};

struct poll_body {
	__be32 order; /* how many transmissions went before it */
};

struct close_body {
	__be32 received; /* and no more will be */
	__be32 sent; /* once the sender's queue is empty */
};

#define CUT_DONE 0x0001 /* we have all of yours, and you of ours */
#define CUT_DELETED 0x0002 /* both ends leave */

struct cut_body {
	__be32 sent; /* once the sender's queue is empty */
	__be16 flags;
	u8 reserved[2];
};

struct ask_body {
	u8 kind; /* enum riovc_landing_kind */
	u8 reserved[3];
	__be32 frames; /* of the message that calls for a bulk landing */
};

struct landing_body {
	u8 kind;
	u8 refusal; /* enum riovc_path_reason, or 0 */
	u8 reserved[2];
	__be32 slots;
	__be32 clear; /* the slots of the frames before this one are free */
};

_Static_assert(sizeof(struct ack_head) == RIOVC_ACK_SIZE, "rides on data");
_Static_assert(sizeof(struct ack_body) <= RIOVC_BODY_MAX, "fits a descriptor");

static inline bool before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

static inline void frame_write(struct riovc_desc *desc, u8 type,
			       const void *body, u16 length)
{
	desc->type = type;
	desc->length = length;
	memcpy(desc->body, body, length);
}

/* Fails if the frame is shorter than @size. */
static inline bool frame_read(const struct riovc_desc *desc, void *body,
			      u16 size)
{
	memcpy(body, desc->body, size);
	return desc->length >= size;
}

#endif
