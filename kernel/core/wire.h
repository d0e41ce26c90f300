/* SPDX-License-Identifier: MIT */
/* The part of the wire format that the driver writes. See docs/wire.md. */
#ifndef RIOVC_CORE_WIRE_H
#define RIOVC_CORE_WIRE_H

#include <common/base.h>
#include <uapi/riovc.h>

#define WIRE_VERSION 1
#define WIRE_MESSAGE_MAX 4096
#define WIRE_ALIGN 8

#define WIRE_CONTROL 0x8000
#define WIRE_ACK 0x4000
#define WIRE_MORE 0x2000
#define WIRE_CHAIN 0x1000 /* another frame follows in this message */
#define WIRE_LENGTH 0x0fff
#define WIRE_FLAGS_SHIFT 12

/* The half of a token that is unique on its mport. */
#define WIRE_TOKEN_KEY 0x0000ffffU

struct wire_header {
	__be16 flags_length;
	__be16 sequence; /* in a control frame: type << 8 | version */
	__be32 token;
};

/* Starts a control frame's payload. */
struct wire_origin {
	__be16 id;
	__be16 reserved;
	__be32 token;
};

/* Follows the origin of a LANDING frame. */
struct wire_landing {
	__be32 arena_high; /* the address of an inbound window */
	__be32 arena_low;
	__be32 arena_size;
	__be32 offset;
	__be32 size;
	__be16 doorbell;
	__be16 reserved;
};

static inline bool wire_is_handshake(u8 type)
{
	return type == RIOVC_FRAME_REQUEST || type == RIOVC_FRAME_REPLY;
}

/*
 * Data frames name no sender, and one binding may answer the requests of a
 * peer and of its successor. Mixing in the sender's token makes the
 * predecessor's frames miss.
 */
static inline u32 wire_data_token(u32 receiver, u32 sender)
{
	return receiver ^ (sender & ~WIRE_TOKEN_KEY);
}

#endif
