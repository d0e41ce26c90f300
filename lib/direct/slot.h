/* SPDX-License-Identifier: MIT */
/* What the direct path writes into a peer's memory. See docs/wire.md. */
#ifndef RIOVC_LIB_SLOT_H
#define RIOVC_LIB_SLOT_H

#define XXH_INLINE_ALL
#include <xxhash.h>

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

/* Up to here XXH3 uses no vectors, and a call would cost as much as it does. */
#define HASH_SHORT_MAX 240

static inline u64 hash_payload(const void *data, size_t length)
{
	return length <= HASH_SHORT_MAX ? XXH3_64bits(data, length) :
					  hash_long(data, length);
}

static inline u64 slot_checksum(const struct slot_header *header, u64 payload)
{
	return htobe64(XXH3_64bits_withSeed(
		header, offsetof(struct slot_header, checksum), payload));
}

#endif
