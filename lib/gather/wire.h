/* SPDX-License-Identifier: MIT */
/* What a card and the host write to each other. docs/gather-card.md has it all. */
#ifndef RIOVC_LIB_GATHER_WIRE_H
#define RIOVC_LIB_GATHER_WIRE_H

#include <common/base.h>
#include <riovc/gather.h>

#define GATHER_SYNC "\x5a\x5a\xa5\xa5\xf0\xf0\x0f\x0f"
#define GATHER_SYNC_SIZE 8
#define GATHER_MARKER 0xeb90
#define GATHER_CRC_SIZE 4
#define GATHER_FRAME_MAX RIOVC_GATHER_FRAME_SIZE(RIOVC_GATHER_PAYLOAD_MAX)

/* Where a frame's fields are. */
enum {
	GATHER_AT_MARKER = 8,
	GATHER_AT_TYPE = 10,
	GATHER_AT_SOURCE = 11,
	GATHER_AT_DESTINATION = 12,
	GATHER_AT_SEQUENCE = 13,
	GATHER_AT_LENGTH = 17,
	GATHER_AT_CRC = 19,
	GATHER_AT_ZERO = 23,
	GATHER_AT_PAYLOAD = RIOVC_GATHER_HEADER_SIZE,
};

/* A request for credit is a control frame, whose payload starts with these. */
#define GATHER_REQUEST_SIZE RIOVC_GATHER_FRAME_SIZE(RIOVC_GATHER_PAYLOAD_MIN)
#define GATHER_REQUEST_VERSION 1
#define GATHER_REQUEST_CREDIT 1
#define GATHER_REQUEST_FRESH 0x01 /* no frame has been sent since a reset */

/* The periods of silence after which a source asks, or leaves a link. */
#define GATHER_PATIENCE 10

/* In a position: the frame that it ends in is not whole yet. */
#define GATHER_POSITION_OPEN 0x1U
/* In an update's @received: the host's end of this link is degraded. */
#define GATHER_RECEIVED_DEGRADED 0x1U
/* Likewise: the host knows of the card's reset, and has had nothing since. */
#define GATHER_RECEIVED_START 0x2U
#define GATHER_FLAG_BITS 0x7U

/* @check is ~@position, with a bit flipped for each ring that has frames in flight. */
struct gather_mark {
	__be32 position;
	__be32 check;
};

/* At the host, beside each ring. A request needs no room in a ring that is full. */
struct gather_status {
	struct gather_mark mark;
	u8 unused[24];
	u8 request[GATHER_REQUEST_SIZE];
};

_Static_assert(sizeof(struct gather_status) == RIOVC_GATHER_STATUS_SIZE,
	       "the size is published");

struct gather_update {
	__be32 received;
	__be32 limit;
};

/* For a word that the other end writes while we run. */
static inline u32 gather_load(const __be32 *word)
{
	/* What was written before the word is read after it. */
	const u32 raw = smp_load_acquire((__force const u32 *)word);

	return be32_to_cpu((__force __be32)raw);
}

/* For one that it reads. Returns what was there. */
static inline u32 gather_swap(__be32 *word, u32 value)
{
	u32 *plain = (__force u32 *)word;
	const u32 raw = __atomic_exchange_n(
		plain, (__force u32)cpu_to_be32(value), __ATOMIC_ACQ_REL);

	return be32_to_cpu((__force __be32)raw);
}

u32 gather_crc(const void *data, size_t length);

static inline u16 gather_get16(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static inline u32 gather_get32(const u8 *bytes)
{
	return (u32)gather_get16(bytes) << 16 | gather_get16(bytes + 2);
}

static inline u32 gather_header_crc(const u8 *header)
{
	return gather_crc(header + GATHER_AT_MARKER,
			  GATHER_AT_CRC - GATHER_AT_MARKER);
}

/* Whether the CRC and every field are good. It sets neither payload nor offset. */
bool gather_read_header(const u8 *header, struct riovc_gather_frame *frame);

static inline bool gather_payload_holds(const u8 *payload, u32 length)
{
	return gather_crc(payload, length) == gather_get32(payload + length);
}

/* It sets the last error. */
int gather_check_frame(const struct riovc_gather_frame *frame);
/* For a frame that has been checked. */
void gather_write_frame(const struct riovc_gather_frame *frame, u8 *bytes);

void gather_write_request(const struct riovc_gather_source *source, bool fresh,
			  u8 *bytes);
bool gather_read_request(const u8 *bytes, u32 card, bool *fresh);

#endif
