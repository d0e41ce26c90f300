// SPDX-License-Identifier: MIT
/* A packet's header, field by field in the order of the wire. */
#include <common/regs.h>

#include "lib/decode/packet.h"

#define DOUBLE_WORD 8
#define PAYLOAD_MAX 256
#define MAINTENANCE_PAYLOAD_MAX 64
/* With a header, CRCs and padding, the longest that any revision allows. */
#define UNKNOWN_BODY_MAX 272

#define TT_RESERVED 3
#define SEGMENT_SIZE_8 9
#define SEGMENT_SIZE_256 14

#define STREAM_START 0x80
#define STREAM_END 0x40
#define STREAM_XTYPE 0x38
#define STREAM_EXTENDED 0x04
#define STREAM_ODD 0x02
#define STREAM_PAD 0x01

struct reader {
	struct riovc_packet *packet;
	struct payload_rule rule;
	const u8 *bytes;
	size_t length;
	size_t bit; /* it runs on past the end, where all reads as 0 */
	unsigned int flags;
};

static u64 take(struct reader *reader, unsigned int bits)
{
	u64 value = 0;

	for (; bits; bits--, reader->bit++) {
		const size_t at = reader->bit / 8;
		const u8 byte = at < reader->length ? reader->bytes[at] : 0;

		value = value << 1 | (byte >> (7 - reader->bit % 8) & 1);
	}
	return value;
}

/* Whether the bytes hold all that has been taken. */
static bool within(const struct reader *reader)
{
	return DIV_ROUND_UP(reader->bit, 8) <= reader->length;
}

static void note(struct reader *reader, enum riovc_packet_field field,
		 u64 value)
{
	if (within(reader))
		packet_set(reader->packet, field, value);
}

static u32 take_field(struct reader *reader, enum riovc_packet_field field,
		      unsigned int bits)
{
	const u32 value = take(reader, bits);

	note(reader, field, value);
	return value;
}

static void allow(struct reader *reader, u32 min, u32 max)
{
	reader->rule.min = min;
	reader->rule.max = max;
}

struct extent {
	u16 bytes;
	u8 offset; /* in the double-word */
};

static struct extent extent_of(u32 code, u32 address)
{
	static const struct extent extents[16][2] = {
		{ { 1, 0 }, { 1, 4 } },	    { { 1, 1 }, { 1, 5 } },
		{ { 1, 2 }, { 1, 6 } },	    { { 1, 3 }, { 1, 7 } },
		{ { 2, 0 }, { 2, 4 } },	    { { 3, 0 }, { 3, 5 } },
		{ { 2, 2 }, { 2, 6 } },	    { { 5, 0 }, { 5, 3 } },
		{ { 4, 0 }, { 4, 4 } },	    { { 6, 0 }, { 6, 2 } },
		{ { 7, 0 }, { 7, 1 } },	    { { 8, 0 }, { 16, 0 } },
		{ { 32, 0 }, { 64, 0 } },   { { 96, 0 }, { 128, 0 } },
		{ { 160, 0 }, { 192, 0 } }, { { 224, 0 }, { 256, 0 } },
	};

	return extents[code][!!(address & ADDRESS_WDPTR)];
}

static void allow_write(struct reader *reader, struct extent extent)
{
	allow(reader, DOUBLE_WORD, max_t(u32, extent.bytes, DOUBLE_WORD));
	if (extent.bytes < DOUBLE_WORD) {
		reader->rule.data_offset = extent.offset;
		reader->rule.data_length = extent.bytes;
	}
}

/* Returns its last word. The address is that of the double-word. */
static u32 take_address(struct reader *reader)
{
	const unsigned int extension = reader->flags & RIOVC_DECODE_ADDRESS_66 ?
					       32 :
				       reader->flags & RIOVC_DECODE_ADDRESS_50 ?
					       16 :
					       0;
	u64 high = take(reader, extension);
	const u32 word = take(reader, 32);

	high |= (u64)(word & ADDRESS_XAMSBS) << extension;
	note(reader, RIOVC_PACKET_ADDRESS, high << 32 | (word & ADDRESS_LOW));
	if (extension == 32)
		note(reader, RIOVC_PACKET_ADDRESS_HIGH, high >> 32);
	return word;
}

static void read_request(struct reader *reader, bool write)
{
	const u32 ttype = take_field(reader, RIOVC_PACKET_TTYPE, 4);
	const u32 code = take(reader, 4);
	struct extent extent;

	take_field(reader, RIOVC_PACKET_TID, 8);
	extent = extent_of(code, take_address(reader));
	note(reader, RIOVC_PACKET_ADDRESS,
	     reader->packet->fields[RIOVC_PACKET_ADDRESS] + extent.offset);
	note(reader, RIOVC_PACKET_SIZE, extent.bytes);
	if (write && ttype == WRITE_COMPARE_SWAP)
		allow(reader, 2 * DOUBLE_WORD, 2 * DOUBLE_WORD);
	else if (write)
		allow_write(reader, extent);
}

static void read_flow_control(struct reader *reader)
{
	take_field(reader, RIOVC_PACKET_XON, 1);
	take_field(reader, RIOVC_PACKET_FAM, 3);
	take(reader, 4);
	take_field(reader, RIOVC_PACKET_FLOW, 7);
	take_field(reader, RIOVC_PACKET_FROM_ENDPOINT, 1);
}

static void read_maintenance(struct reader *reader)
{
	const u32 ttype = take_field(reader, RIOVC_PACKET_TTYPE, 4);
	const bool response = ttype == MAINTENANCE_READ_RESPONSE ||
			      ttype == MAINTENANCE_WRITE_RESPONSE;
	const u32 code = response ? take_field(reader, RIOVC_PACKET_STATUS, 4) :
				    take(reader, 4);
	struct extent extent;
	u32 word;

	take_field(reader, RIOVC_PACKET_TID, 8);
	take_field(reader, RIOVC_PACKET_HOPS, 8);
	word = take(reader, 24);
	if (ttype == MAINTENANCE_READ_RESPONSE)
		allow(reader, code == RESPONSE_DONE ? DOUBLE_WORD : 0,
		      MAINTENANCE_PAYLOAD_MAX);
	if (response)
		return;
	if (ttype > MAINTENANCE_PORT_WRITE) {
		allow(reader, 0, MAINTENANCE_PAYLOAD_MAX);
		return;
	}
	extent = extent_of(code, word);
	if (ttype != MAINTENANCE_PORT_WRITE)
		note(reader, RIOVC_PACKET_ADDRESS,
		     (word & ADDRESS_OFFSET) + extent.offset);
	note(reader, RIOVC_PACKET_SIZE, extent.bytes);
	if (ttype != MAINTENANCE_READ)
		allow_write(reader, extent);
}

static void read_stream(struct reader *reader)
{
	u32 flags;

	take_field(reader, RIOVC_PACKET_COS, 8);
	flags = take(reader, 8);
	if (flags & STREAM_EXTENDED) {
		note(reader, RIOVC_PACKET_XTYPE, REG_GET(STREAM_XTYPE, flags));
		take_field(reader, RIOVC_PACKET_STREAM, 16);
		take(reader, 32);
		return;
	}
	note(reader, RIOVC_PACKET_START, !!(flags & STREAM_START));
	note(reader, RIOVC_PACKET_END, !!(flags & STREAM_END));
	if (flags & STREAM_START) {
		take_field(reader, RIOVC_PACKET_STREAM, 16);
	} else if (flags & STREAM_END) {
		const u32 length = take(reader, 16);

		note(reader, RIOVC_PACKET_PDU_LENGTH, length ?: U16_MAX + 1);
	}

	/* Only the last segment can end within a word. */
	reader->rule.step = sizeof(u32);
	if (!(flags & STREAM_END)) {
		allow(reader, sizeof(u32), PAYLOAD_MAX);
		return;
	}
	reader->rule.filler = flags & STREAM_PAD;
	if (flags & STREAM_ODD)
		allow(reader, sizeof(u16), PAYLOAD_MAX - sizeof(u16));
	else
		allow(reader, flags & STREAM_START ? sizeof(u32) : 0,
		      PAYLOAD_MAX);
}

static void read_doorbell(struct reader *reader)
{
	take(reader, 8);
	take_field(reader, RIOVC_PACKET_TID, 8);
	take_field(reader, RIOVC_PACKET_INFO, 16);
}

void packet_set_segment(struct riovc_packet *packet, u32 place, bool single)
{
	const u32 mailbox = REG_GET(MESSAGE_MAILBOX, place);
	const u32 segment = place & MESSAGE_SEGMENT;

	packet_set(packet, RIOVC_PACKET_LETTER, REG_GET(MESSAGE_LETTER, place));
	packet_set(packet, RIOVC_PACKET_MAILBOX,
		   single ? segment << 2 | mailbox : mailbox);
	packet_set(packet, RIOVC_PACKET_SEGMENT, single ? 0 : segment);
}

static void read_message(struct reader *reader)
{
	const u32 last = take(reader, 4);
	const u32 code = take(reader, 4);
	const u32 place = take(reader, 8);
	u32 size;

	note(reader, RIOVC_PACKET_SEGMENTS, last + 1);
	if (within(reader))
		packet_set_segment(reader->packet, place, !last);
	if (code < SEGMENT_SIZE_8 || code > SEGMENT_SIZE_256) {
		allow(reader, DOUBLE_WORD, PAYLOAD_MAX);
		return;
	}
	size = DOUBLE_WORD << (code - SEGMENT_SIZE_8);
	note(reader, RIOVC_PACKET_SIZE, size);
	allow(reader, (place & MESSAGE_SEGMENT) < last ? size : DOUBLE_WORD,
	      size);
}

static void read_response(struct reader *reader)
{
	const u32 ttype = take_field(reader, RIOVC_PACKET_TTYPE, 4);
	const u32 status = take_field(reader, RIOVC_PACKET_STATUS, 4);
	const u32 tid = take_field(reader, RIOVC_PACKET_TID, 8);

	if (ttype == RESPONSE_MESSAGE && within(reader))
		packet_set_segment(reader->packet, tid, false);
	else if (ttype == RESPONSE_WITH_DATA && status != RESPONSE_ERROR)
		allow(reader, DOUBLE_WORD, PAYLOAD_MAX);
}

static void read_logical(struct reader *reader, enum ftype ftype)
{
	switch (ftype) {
	case FTYPE_REQUEST:
	case FTYPE_WRITE:
		read_request(reader, ftype == FTYPE_WRITE);
		break;
	case FTYPE_SWRITE:
		take_address(reader);
		allow(reader, DOUBLE_WORD, PAYLOAD_MAX);
		break;
	case FTYPE_FLOW_CONTROL:
		read_flow_control(reader);
		break;
	case FTYPE_MAINTENANCE:
		read_maintenance(reader);
		break;
	case FTYPE_STREAM:
		read_stream(reader);
		break;
	case FTYPE_DOORBELL:
		read_doorbell(reader);
		break;
	case FTYPE_MESSAGE:
		read_message(reader);
		break;
	case FTYPE_RESPONSE:
		read_response(reader);
		break;
	default:
		reader->rule.step = sizeof(u16);
		allow(reader, 0, UNKNOWN_BODY_MAX);
	}
}

static void read_ackid(struct reader *reader)
{
	const u32 ackid = take(reader, 6);
	/* Where it has five bits, the sixth is reserved and so is 0. */
	const bool six = reader->flags & RIOVC_DECODE_ACKID_6 ||
			 (ackid & 1 && !(reader->flags & RIOVC_DECODE_ACKID_5));

	note(reader, RIOVC_PACKET_ACKID, six ? ackid : ackid >> 1);
	note(reader, RIOVC_PACKET_ACKID_BITS, six ? 6 : 5);
}

static bool both(unsigned int flags, unsigned int pair)
{
	return (flags & pair) == pair;
}

int riovc_packet_decode(const void *bytes, size_t length, unsigned int flags,
			struct riovc_packet *packet)
{
	struct reader reader = {
		.packet = packet,
		.rule.step = DOUBLE_WORD,
		.bytes = bytes,
		.length = length,
		.flags = flags,
	};
	u32 tt, ftype;

	*packet = (struct riovc_packet){};
	if (length < sizeof(u16) || flags >= 2 * RIOVC_DECODE_CUT ||
	    both(flags, RIOVC_DECODE_ACKID_5 | RIOVC_DECODE_ACKID_6) ||
	    both(flags, RIOVC_DECODE_ADDRESS_50 | RIOVC_DECODE_ADDRESS_66) ||
	    both(flags, RIOVC_DECODE_WHOLE | RIOVC_DECODE_CUT))
		return -EINVAL;

	read_ackid(&reader);
	take_field(&reader, RIOVC_PACKET_VC, 1);
	take_field(&reader, RIOVC_PACKET_CRF, 1);
	take_field(&reader, RIOVC_PACKET_PRIO, 2);
	tt = take(&reader, 2);
	ftype = take_field(&reader, RIOVC_PACKET_FTYPE, 4);
	if (tt == TT_RESERVED)
		return -EBADMSG;
	note(&reader, RIOVC_PACKET_ID_BITS, 8U << tt);
	take_field(&reader, RIOVC_PACKET_DESTID, 8U << tt);
	take_field(&reader, RIOVC_PACKET_SRCID, 8U << tt);
	read_logical(&reader, ftype);

	reader.rule.header = reader.bit / 8;
	packet_read_body(packet, bytes, length, flags, &reader.rule);
	return 0;
}
