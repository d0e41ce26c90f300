/* SPDX-License-Identifier: MIT */
/*
 * libriovc: what registers, packets and symbols mean. It needs no hardware, and
 * any thread may call it. A failure is a negative errno, with no text.
 */
#ifndef RIOVC_DECODE_H
#define RIOVC_DECODE_H

#include <stddef.h>
#include <stdint.h>

#include <riovc/riovc_link.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library owns these, and later versions add to their end. */
struct riovc_error_type {
	const char *name; /* such as "packet-crc" */
	const char *text; /* what happened */
	const char *cause; /* the likely one */
	const char *unit; /* of a TI part that reports it, or NULL */
	uint32_t mask; /* one bit, or all that share a name */
};

/*
 * The bit @mask of PnEDCSR, and of LTLEDCSR on a device with this @identity,
 * which may be 0. NULL for a reserved bit.
 */
const struct riovc_error_type *riovc_port_error(uint32_t mask);
const struct riovc_error_type *riovc_logical_error(uint32_t identity,
						   uint32_t mask);

/*
 * Packets
 */

enum riovc_packet_field {
	RIOVC_PACKET_FTYPE,
	RIOVC_PACKET_TTYPE,
	RIOVC_PACKET_PRIO,
	RIOVC_PACKET_CRF,
	RIOVC_PACKET_VC,
	RIOVC_PACKET_ACKID,
	RIOVC_PACKET_ACKID_BITS,
	RIOVC_PACKET_ID_BITS,
	RIOVC_PACKET_DESTID,
	RIOVC_PACKET_SRCID, /* in flow control, the congested destination */
	RIOVC_PACKET_TID,
	RIOVC_PACKET_STATUS,
	RIOVC_PACKET_HOPS,
	RIOVC_PACKET_ADDRESS, /* of the first byte, or a register's offset */
	RIOVC_PACKET_ADDRESS_HIGH, /* bits 65 and 64 */
	RIOVC_PACKET_SIZE, /* in bytes; for a write from 16 up, a limit */
	RIOVC_PACKET_INFO,
	RIOVC_PACKET_SEGMENTS,
	RIOVC_PACKET_SEGMENT,
	RIOVC_PACKET_LETTER,
	RIOVC_PACKET_MAILBOX,
	RIOVC_PACKET_XON,
	RIOVC_PACKET_FAM,
	RIOVC_PACKET_FLOW,
	RIOVC_PACKET_FROM_ENDPOINT,
	RIOVC_PACKET_COS,
	RIOVC_PACKET_START,
	RIOVC_PACKET_END,
	RIOVC_PACKET_XTYPE, /* only in an extended header */
	RIOVC_PACKET_STREAM,
	RIOVC_PACKET_PDU_LENGTH,
	/* The rest only if the packet's end is there. */
	RIOVC_PACKET_LENGTH, /* on the wire */
	RIOVC_PACKET_PAYLOAD,
	RIOVC_PACKET_PADDING,
	RIOVC_PACKET_EARLY_CRC,
	RIOVC_PACKET_EARLY_CRC_EXPECTED,
	RIOVC_PACKET_CRC,
	RIOVC_PACKET_CRC_EXPECTED,
	RIOVC_PACKET_CRC_OK, /* both of them */
};

#define RIOVC_PACKET_FIELDS_MAX 64
#define RIOVC_PACKET_DATA_MAX 288

/* Its 16 bytes may be a whole, damaged packet or the start of a longer one. */
#define RIOVC_PACKET_AMBIGUOUS 0x1U

struct riovc_packet {
	uint64_t present; /* a bit for each field; the others are 0 */
	uint64_t fields[RIOVC_PACKET_FIELDS_MAX];
	uint32_t flags;
	uint32_t data_length;
	uint8_t data[RIOVC_PACKET_DATA_MAX]; /* as much of it as was given */
};

static inline int riovc_packet_has(const struct riovc_packet *packet,
				   enum riovc_packet_field field)
{
	return packet->present >> field & 1;
}

/* A packet does not tell these. With neither, 6 bits if the sixth is set. */
#define RIOVC_DECODE_ACKID_5 0x1U
#define RIOVC_DECODE_ACKID_6 0x2U
/* With neither, 34 bits. */
#define RIOVC_DECODE_ADDRESS_50 0x4U
#define RIOVC_DECODE_ADDRESS_66 0x8U
/* The bytes are known to end where the packet does, or known not to. */
#define RIOVC_DECODE_WHOLE 0x10U
#define RIOVC_DECODE_CUT 0x20U

/*
 * Decode as many fields as @length bytes hold. Bytes past the end that the
 * header gives are ignored. -EINVAL for under two bytes or for flags that
 * contradict, and -EBADMSG for a reserved size of id.
 */
int riovc_packet_decode(const void *bytes, size_t length, unsigned int flags,
			struct riovc_packet *packet);

/* Such as "NWRITE_R" or "doorbell". */
const char *riovc_packet_name(const struct riovc_packet *packet);
/* Of a RIOVC_PACKET_STATUS, such as "DONE". */
const char *riovc_packet_status_name(unsigned int status);

/* Room for any description. One that does not fit is cut short. */
#define RIOVC_DESCRIPTION_SIZE 192

/* One line. Returns @text. */
char *riovc_packet_describe(const struct riovc_packet *packet, char *text,
			    size_t size);

/*
 * Control symbols
 */

struct riovc_symbol {
	uint32_t bits; /* 24 or 48 */
	uint32_t stype0;
	uint32_t parameter0;
	uint32_t parameter1;
	uint32_t stype1;
	uint32_t cmd;
	uint32_t crc;
	uint32_t crc_expected;
	int32_t delimiter; /* or -1 if none was given */
	uint32_t delimiter_ok; /* each given one suits @stype1 */
	uint32_t reserved[6];
};

/*
 * A short symbol has 3 bytes, or 4 with its delimiter. A long one has 6, or 8
 * with both. -EINVAL for any other @length.
 */
int riovc_symbol_decode(const void *bytes, size_t length,
			struct riovc_symbol *symbol);

enum riovc_symbol_part {
	RIOVC_SYMBOL_STYPE0,
	RIOVC_SYMBOL_STYPE1,
	RIOVC_SYMBOL_CAUSE, /* of a packet-not-accepted */
	RIOVC_SYMBOL_PORT_STATUS, /* of a link-response */
	RIOVC_SYMBOL_COMMAND, /* of a link-request */
};

/* In lower case with dashes, or "reserved". */
const char *riovc_symbol_name(enum riovc_symbol_part part, unsigned int value);
char *riovc_symbol_describe(const struct riovc_symbol *symbol, char *text,
			    size_t size);

/*
 * Captures
 *
 * Each gives -ENODATA if the snapshot has no valid capture of its kind.
 */

int riovc_capture_packet(const struct riovc_snapshot *snapshot,
			 struct riovc_packet *packet);
int riovc_capture_symbol(const struct riovc_snapshot *snapshot,
			 struct riovc_symbol *symbol);
/* It has only the type, the ids, and an address or a mailbox. */
int riovc_capture_logical(const struct riovc_snapshot *snapshot,
			  struct riovc_packet *packet);

#ifdef __cplusplus
}
#endif

#endif
