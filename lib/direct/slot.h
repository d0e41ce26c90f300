/* SPDX-License-Identifier: MIT */
/* What the direct path writes into a peer's memory. See docs/wire.md. */
#ifndef RIOVC_LIB_SLOT_H
#define RIOVC_LIB_SLOT_H

#include "lib/channel/frames.h"
#include "lib/direct/hash.h"

/* Whole pairs of cache lines, and no multiple of a cache's way. */
#define SLOT_SIZE (33 * 128)
#define SLOT_PAIR 128
#define SLOT_LINE 64

struct slot_header {
	__be32 sequence;
	__be16 length;
	__be16 flags; /* RIOVC_DESC_MORE and RIOVC_DESC_ACK */
	struct ack_head ack;
	u64 checksum; /* big-endian, of the payload and the fields above */
};

/* A short payload shares the header's lines; a long one is aligned. */
static inline u32 slot_payload_offset(u32 length)
{
	return length <= SLOT_PAIR - sizeof(struct slot_header) ?
		       sizeof(struct slot_header) :
		       SLOT_LINE;
}

static inline u32 slot_offset(u32 slots, u32 sequence)
{
	return (sequence & (slots - 1)) * SLOT_SIZE;
}

static inline u64 slot_checksum(const struct slot_header *header,
				const u8 *payload, u32 length)
{
	return htobe64(hash_slot(header, payload, length));
}

#endif
