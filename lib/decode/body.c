// SPDX-License-Identifier: MIT
/* What follows a packet's header: the payload, one or two CRCs, and padding. */
#include "lib/decode/packet.h"

#define CRC_BYTES 2
#define CRC_POLYNOMIAL 0x1021
#define EARLY_CRC_AT 80
/* Each link gives the packet another ackID, so the CRC leaves that out. */
#define COVERED_OF_FIRST_BYTE 0x03
#define NO_END (-1)

static u16 crc_shift(u16 crc)
{
	return crc << 1 ^ (crc & 0x8000 ? CRC_POLYNOMIAL : 0);
}

static u16 crc_of(const u8 *bytes, u32 length)
{
	u16 crc = U16_MAX;

	for (u32 i = 0; i < length; i++) {
		crc ^= (i ? bytes[i] : bytes[i] & COVERED_OF_FIRST_BYTE) << 8;
		for (int bit = 0; bit < 8; bit++)
			crc = crc_shift(crc);
	}
	return crc;
}

static u16 half_word(const u8 *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

/* Where the last CRC stands, after @size bytes of header and payload. */
static u32 crc_place(u32 size)
{
	return size > EARLY_CRC_AT ? size + CRC_BYTES : size;
}

static u32 wire_length(u32 size)
{
	return ALIGN(crc_place(size) + CRC_BYTES, 4);
}

/* 0 if the last CRC is right. */
static u16 syndrome(const u8 *bytes, u32 size)
{
	const u32 place = crc_place(size);

	return crc_of(bytes, place) ^ half_word(bytes + place);
}

/* By chance, the start of a longer packet is so only once in 500. */
static bool is_one_bit_off(const u8 *bytes, u32 size)
{
	const u16 found = syndrome(bytes, size);
	u16 flipped = 1;

	for (u32 bit = 0; bit < 8 * (size + CRC_BYTES); bit++) {
		if (found == flipped)
			return true;
		flipped = crc_shift(flipped);
	}
	return false;
}

/*
 * Returns the bytes of header and payload, or NO_END. Most headers give only a
 * range, so the length and the CRC must decide.
 */
static int find_end(struct riovc_packet *packet, const u8 *bytes, size_t length,
		    unsigned int flags, const struct payload_rule *rule)
{
	const u32 longest = rule->header + rule->max;
	const bool capture = length <= CAPTURE_BYTES &&
			     !(flags & RIOVC_DECODE_WHOLE);
	int end = NO_END;

	for (u32 size = rule->header + rule->min;
	     size <= longest && crc_place(size) + CRC_BYTES <= length;
	     size += rule->step) {
		/* A capture is filled up after a short packet. */
		const bool may_end = capture || wire_length(size) >= length ||
				     length > wire_length(longest);

		if (may_end && !syndrome(bytes, size))
			return size;
		if (wire_length(size) >= length || size == longest)
			end = size;
	}
	if (end == NO_END || (u32)end == longest || length != CAPTURE_BYTES ||
	    !capture || is_one_bit_off(bytes, end))
		return end;
	packet->flags |= RIOVC_PACKET_AMBIGUOUS;
	return NO_END;
}

static bool check_crc(struct riovc_packet *packet, const u8 *bytes, u32 place,
		      enum riovc_packet_field found,
		      enum riovc_packet_field expected)
{
	packet_set(packet, found, half_word(bytes + place));
	packet_set(packet, expected, crc_of(bytes, place));
	return packet->fields[found] == packet->fields[expected];
}

static void check_end(struct riovc_packet *packet, const u8 *bytes, u32 size)
{
	const u32 place = crc_place(size);
	bool ok = check_crc(packet, bytes, place, RIOVC_PACKET_CRC,
			    RIOVC_PACKET_CRC_EXPECTED);

	if (place != size)
		ok &= check_crc(packet, bytes, EARLY_CRC_AT,
				RIOVC_PACKET_EARLY_CRC,
				RIOVC_PACKET_EARLY_CRC_EXPECTED);
	packet_set(packet, RIOVC_PACKET_CRC_OK, ok);
	packet_set(packet, RIOVC_PACKET_LENGTH, wire_length(size));
	packet_set(packet, RIOVC_PACKET_PADDING,
		   wire_length(size) - place - CRC_BYTES);
}

void packet_read_body(struct riovc_packet *packet, const u8 *bytes,
		      size_t length, unsigned int flags,
		      const struct payload_rule *rule)
{
	const int size = flags & RIOVC_DECODE_CUT ?
				 NO_END :
				 find_end(packet, bytes, length, flags, rule);
	const u32 first = rule->header + rule->data_offset;
	u32 end = rule->header + rule->max;

	if (size != NO_END) {
		check_end(packet, bytes, size);
		packet_set(packet, RIOVC_PACKET_PAYLOAD, size - rule->header);
		end = size - rule->filler;
	}
	if (rule->data_length)
		end = first + rule->data_length;
	for (u32 i = first; i < end; i++) {
		const u32 at = i < EARLY_CRC_AT ? i : i + CRC_BYTES;

		if (at < length)
			packet->data[packet->data_length++] = bytes[at];
	}
}
