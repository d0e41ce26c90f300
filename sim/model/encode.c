// SPDX-License-Identifier: MIT
/* Packets and control symbols as bytes. Only a capture needs them so. */
#include "sim/model/internal.h"

#define CAPTURE_BYTES (REG_CAPTURE_WORDS * sizeof(u32))
#define HEADER_MAX 12
#define DOUBLE_WORD 8

#define DELIMITER 0x1c
#define STYPE1_NO_OP 7

struct bytes {
	u8 data[HEADER_MAX + DOUBLE_WORD + CAPTURE_BYTES];
	u32 length;
};

static void put(struct bytes *bytes, u32 value, u32 width)
{
	while (width--)
		bytes->data[bytes->length++] = value >> 8 * width;
}

/* Shift the low @bits of @value into a CRC of @width bits, the highest first. */
static u32 crc_add(u32 crc, u32 width, u32 polynomial, u64 value, u32 bits)
{
	while (bits--) {
		const bool carry = (crc >> (width - 1) ^ value >> bits) & 1;

		crc = (crc << 1 ^ (carry ? polynomial : 0)) & (BIT(width) - 1);
	}
	return crc;
}

/* The ackID changes from link to link, so the CRC leaves it out. */
static u32 packet_crc(const struct bytes *bytes)
{
	u32 crc = U16_MAX, i;

	for (i = 0; i < bytes->length; i++)
		crc = crc_add(crc, 16, 0x1021, bytes->data[i] & (i ? 0xff : 3),
			      8);
	return crc;
}

/* The size code, times 2, plus wdptr. */
static u32 size_code(const struct model_header *header)
{
	/* Bytes, and where in a double-word they start. */
	static const u8 parts[][2] = {
		{ 1, 0 }, { 1, 4 }, { 1, 1 }, { 1, 5 }, { 1, 2 }, { 1, 6 },
		{ 1, 3 }, { 1, 7 }, { 2, 0 }, { 2, 4 }, { 3, 0 }, { 3, 5 },
		{ 2, 2 }, { 2, 6 }, { 5, 0 }, { 5, 3 }, { 4, 0 }, { 4, 4 },
		{ 6, 0 }, { 6, 2 }, { 7, 0 }, { 7, 1 },
	};
	static const u16 wholes[] = {
		8, 16, 32, 64, 96, 128, 160, 192, 224, 256
	};
	const u32 payload = model_payload(header->address, header->length);
	u32 i;

	for (i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i][0] == header->length &&
		    parts[i][1] == (u32)header->address % DOUBLE_WORD)
			return i;
	/* Writes have only the powers of 2. */
	for (i = 0; i < ARRAY_SIZE(wholes) - 1; i++)
		if (wholes[i] >= payload &&
		    (!header->data || is_power_of_2(wholes[i])))
			break;
	return ARRAY_SIZE(parts) + i;
}

/* A response has that of its request. */
static u8 transaction_id(const struct model_header *header)
{
	return header->address / PACKET_MAX;
}

static u8 message_place(const struct model_header *header, u32 index)
{
	return header->mailbox << 4 | index;
}

static void put_request(struct bytes *bytes, const struct model_header *header)
{
	const u32 code = size_code(header);
	const u32 word = ((u32)header->address & ~7U) | (code & 1) << 2;

	put(bytes, header->ttype << 4 | code >> 1, 1);
	put(bytes, transaction_id(header), 1);
	if (header->ftype == FTYPE_MAINTENANCE)
		put(bytes, (u32)header->hops << 24 | word, 4);
	else
		put(bytes, word | (header->address >> 32 & 3), 4);
}

static void put_response(struct bytes *bytes, const struct model_header *header,
			 u32 index)
{
	put(bytes, header->ttype << 4 | header->status, 1);
	put(bytes,
	    header->ttype == TTYPE_MESSAGE_RESPONSE ?
		    message_place(header, index) :
		    transaction_id(header),
	    1);
	if (header->ftype == FTYPE_MAINTENANCE)
		put(bytes, (u32)HOPS_TO_ENDPOINT << 24, 4);
}

static void put_message(struct bytes *bytes, const struct model_header *header,
			u32 index)
{
	/* Code 9 is for 8 bytes, and each one more doubles that. */
	const u32 size = 6 + fls(min_t(u32, header->length, PACKET_MAX) - 1);

	put(bytes, (header->packets - 1) << 4 | size, 1);
	put(bytes, message_place(header, index), 1);
}

static void put_header(struct bytes *bytes, const struct model_header *header,
		       u32 index)
{
	const u32 id_bytes = header->wide ? 2 : 1;

	put(bytes, header->priority << 6 | header->wide << 4 | header->ftype,
	    2);
	put(bytes, header->destid, id_bytes);
	put(bytes, header->source, id_bytes);

	if (header->ftype == FTYPE_MESSAGE)
		put_message(bytes, header, index);
	else if (header->ftype == FTYPE_DOORBELL)
		put(bytes, header->info, 4);
	else if (header->ftype == FTYPE_RESPONSE ||
		 (header->ftype == FTYPE_MAINTENANCE &&
		  (header->ttype == TTYPE_READ_RESPONSE ||
		   header->ttype == TTYPE_WRITE_RESPONSE)))
		put_response(bytes, header, index);
	else
		put_request(bytes, header);
}

/* The payload of packet @index, without its padding. */
const u8 *model_packet_data(const struct model_header *header, u32 index,
			    u32 *length)
{
	const u32 start = index * PACKET_MAX;

	*length = 0;
	if (!header->data)
		return NULL;
	*length = min_t(u32, header->length - start, PACKET_MAX);
	return header->data + start;
}

/* Header and payload. */
u32 model_packet_size(const struct model_header *header, u32 index)
{
	struct bytes bytes = {};
	u32 length;

	put_header(&bytes, header, index);
	if (model_packet_data(header, index, &length))
		return bytes.length + model_payload(header->address, length);
	return bytes.length;
}

static struct model_capture capture_of(const struct bytes *bytes, u32 info)
{
	struct model_capture capture = { .info = info };
	u32 i;

	for (i = 0; i < CAPTURE_BYTES; i++)
		capture.words[i / 4] = capture.words[i / 4] << 8 |
				       bytes->data[i];
	return capture;
}

/*
 * The start of packet @index as @port now sends it. The damage is to the CRC,
 * so the header can be trusted.
 */
struct model_capture model_encode_packet(const struct model_port *port,
					 const struct model_header *header,
					 u32 index, bool corrupt)
{
	const u32 size = model_packet_size(header, index);
	struct bytes bytes = {};
	u32 length;
	const u8 *data = model_packet_data(header, index, &length);

	put_header(&bytes, header, index);
	if (data)
		memcpy(bytes.data + bytes.length +
			       (u32)header->address % DOUBLE_WORD,
		       data, min_t(u32, length, CAPTURE_BYTES));
	if (size < CAPTURE_BYTES) {
		bytes.length = size;
		put(&bytes, packet_crc(&bytes) ^ corrupt, 2);
	}
	bytes.data[0] = model_next_ackid(port)
			<< (8 - fls(port->link->ackid_mask));
	return capture_of(&bytes, REG_ATTRIBUTES_INFO_PACKET);
}

/* The damage is to the last bit of @parameter, once the CRC is made. */
struct model_capture model_encode_symbol(const struct model_link *link,
					 enum model_stype stype, u32 ackid,
					 u32 parameter, bool corrupt)
{
	const u32 width = fls(link->ackid_mask);
	const u32 fields = ((stype << width | ackid) << width | parameter)
				   << 6 |
			   STYPE1_NO_OP << 3;
	const u32 received = fields ^ corrupt << 6;
	struct bytes bytes = {};

	put(&bytes, DELIMITER, 1);
	if (link->mbaud < LONG_SYMBOL_MBAUD) {
		put(&bytes,
		    received << 5 | crc_add(0x1f, 5, 0x15, fields << 1, 20), 3);
		return capture_of(&bytes, REG_ATTRIBUTES_INFO_SHORT_SYMBOL);
	}
	/* 21 bits of fields, 14 that are reserved, and 13 of CRC. */
	put(&bytes, received << 3, 3);
	put(&bytes, crc_add(0, 13, 0x0525, (u64)fields << 14, 35), 3);
	put(&bytes, DELIMITER, 1);
	return capture_of(&bytes, REG_ATTRIBUTES_INFO_LONG_SYMBOL);
}
