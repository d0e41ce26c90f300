/* SPDX-License-Identifier: MIT */
/* What the direct path writes into a peer's memory. See docs/wire.md. */
#ifndef RIOVC_LIB_SLOT_H
#define RIOVC_LIB_SLOT_H

#include "lib/channel/direct/hash.h"
#include "lib/channel/frames.h"
#include "lib/port/port.h"

/* Whole pairs of cache lines, and no multiple of a cache's way. */
#define SLOT_SIZE 4224U
#define SLOT_PAIR 128
#define SLOT_LINE 64

/*
 * Big-endian in a slot. It is handled in whole words, since a processor is slow
 * to load one that it has just stored in parts.
 */
struct slot_header {
	u64 frame; /* sequence 32, length 16, RIOVC_DESC_MORE and _ACK 16 */
	u64 ack; /* struct ack_head */
	u64 checksum;
};

static inline u64 slot_frame(u32 sequence, u16 length, u16 flags)
{
	return (u64)sequence << 32 | (u32)length << 16 | flags;
}

static inline u64 slot_ack(struct ack_head head)
{
	return slot_frame(be32_to_cpu(head.total), be16_to_cpu(head.allow),
			  be16_to_cpu(head.flags));
}

/* The factors are odd, so a change to one word always shows. */
static inline u64 slot_checksum(u64 frame, u64 ack, u64 payload_hash)
{
	return payload_hash + frame * 0x9e3779b185ebca87ULL +
	       ack * 0xc2b2ae3d27d4eb4fULL;
}

/* Read once. It may be torn, since 32-bit PowerPC has no 8-byte atomics. */
static inline u64 slot_word(const u64 *word)
{
	const u64 value = *word;

	barrier();
	return be64toh(value);
}

/*
 * The checksum is what makes a slot whole. The sequence goes last only to spare
 * a polling reader the work of finding that out.
 */
static inline void slot_write(void *slot, u64 frame, u64 ack, u64 payload_hash)
{
	struct slot_header *header = slot;

	header->ack = htobe64(ack);
	header->checksum = htobe64(slot_checksum(frame, ack, payload_hash));
	__atomic_thread_fence(__ATOMIC_RELEASE);
	header->frame = htobe64(frame);
}

/* A short payload shares the header's lines; a long one is aligned. */
struct short_slot {
	struct slot_header header;
	u8 payload[SLOT_PAIR - sizeof(struct slot_header)];
} __aligned(SLOT_LINE);

#define SLOT_SHORT_MAX (sizeof(struct short_slot) - sizeof(struct slot_header))

static inline u32 slot_payload_offset(u32 length)
{
	return length <= SLOT_SHORT_MAX ? sizeof(struct slot_header) :
					  SLOT_LINE;
}

/* stream.c. Later stores may overtake these, until the port's flush. */
void stream_payload(u8 *to, const u8 *from, u32 length);
void stream_slots(u8 *base, const struct port_span *spans,
		  const struct short_slot *slots, u32 count);

static inline u32 slot_offset(u32 slots, u32 sequence)
{
	return (sequence & (slots - 1)) * SLOT_SIZE;
}

#endif
