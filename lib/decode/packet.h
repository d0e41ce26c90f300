/* SPDX-License-Identifier: MIT */
/* The codes in a packet's header. */
#ifndef RIOVC_DECODE_PACKET_H
#define RIOVC_DECODE_PACKET_H

#include <common/base.h>
#include <riovc/decode.h>

enum ftype {
	FTYPE_REQUEST = 2,
	FTYPE_WRITE = 5,
	FTYPE_SWRITE,
	FTYPE_FLOW_CONTROL,
	FTYPE_MAINTENANCE,
	FTYPE_STREAM,
	FTYPE_DOORBELL,
	FTYPE_MESSAGE,
	FTYPE_RESPONSE = 13,
};

enum maintenance_ttype {
	MAINTENANCE_READ,
	MAINTENANCE_WRITE,
	MAINTENANCE_READ_RESPONSE,
	MAINTENANCE_WRITE_RESPONSE,
	MAINTENANCE_PORT_WRITE,
};

#define WRITE_COMPARE_SWAP 0xd
#define RESPONSE_MESSAGE 1
#define RESPONSE_WITH_DATA 8
#define RESPONSE_DONE 0
#define RESPONSE_ERROR 7

/* The word that ends an address, or a register's offset. */
#define ADDRESS_LOW 0xfffffff8
#define ADDRESS_WDPTR 0x4
#define ADDRESS_XAMSBS 0x3
#define ADDRESS_OFFSET 0x00fffff8

/* The byte that places a message's segment. */
#define MESSAGE_LETTER 0xc0
#define MESSAGE_MAILBOX 0x30
#define MESSAGE_SEGMENT 0x0f

#define CAPTURE_BYTES 16

/* What a header allows to follow it. */
struct payload_rule {
	u32 header; /* its own bytes */
	u32 min;
	u32 max;
	u32 step;
	/* Of the payload, these bytes are data; or with 0, all but @filler. */
	u32 data_offset;
	u32 data_length;
	u32 filler;
};

static inline void packet_set(struct riovc_packet *packet,
			      enum riovc_packet_field field, u64 value)
{
	packet->present |= 1ULL << field;
	packet->fields[field] = value;
}

/* In a message of a @single packet, the segment's bits extend the mailbox. */
void packet_set_segment(struct riovc_packet *packet, u32 place, bool single);

/* Find the packet's end if it is there, check its CRCs and copy its data. */
void packet_read_body(struct riovc_packet *packet, const u8 *bytes,
		      size_t length, unsigned int flags,
		      const struct payload_rule *rule);

#endif
