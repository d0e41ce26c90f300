// SPDX-License-Identifier: MIT
/*
 * The decoder, against packets and symbols that were made without it.
 *
 * riovc-test: unit -
 */
#include <common/base.h>
#include <riovc/decode.h>

#include "selftests/support/harness.h"

#define BYTES_MAX 300

#define EXPECT_FIELD(value, field)                                            \
	do {                                                                  \
		EXPECT_TRUE(riovc_packet_has(&packet, RIOVC_PACKET_##field)); \
		EXPECT_EQ(value, packet.fields[RIOVC_PACKET_##field]);        \
	} while (0)
#define EXPECT_ABSENT(field) \
	EXPECT_FALSE(riovc_packet_has(&packet, RIOVC_PACKET_##field))

static size_t unhex(u8 *bytes, const char *hex)
{
	size_t length = 0;

	for (; *hex; hex += 2) {
		hex += *hex == ' ';
		bytes[length++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL,
					  16);
	}
	return length;
}

static struct riovc_packet decode(const char *hex, unsigned int flags)
{
	struct riovc_packet packet;
	u8 bytes[BYTES_MAX];

	riovc_packet_decode(bytes, unhex(bytes, hex), flags, &packet);
	return packet;
}

static const struct vector {
	const char *hex;
	const char *text;
	u32 ackid;
	u32 crc;
} vectors[] = {
	{ "28020201 4F2A8000 10046F5F",
	  "NREAD from 0x01 to 0x02, 256 bytes at 0x80001000, tid 0x2a, prio 0",
	  5, 0x6f5f },
	{ "18551234 00015807 10800004 00000000 DEADBEEF 76330000",
	  "NWRITE_R from 0x0001 to 0x1234, 4 bytes at 0x10800004, tid 0x7, prio 1",
	  3, 0x7633 },
	{ "0008FF00 08010100 015865E2",
	  "maintenance read from 0x00 to 0xff, 4 bytes at 0x158, hop count 1, tid 0x1, prio 0",
	  0, 0x65e2 },
	{ "084800FF 2001FF00 00000000 00020000 0000E935",
	  "maintenance read response from 0xff to 0x00, DONE, 8 bytes, hop count 255, tid 0x1, prio 1",
	  1, 0xe935 },
	{ "00C80000 4B00FF00 00040001 00030004 00000000 00050000 0000BE0F",
	  "port-write from 0x00 to 0x00, 16 bytes, hop count 255, tid 0x0, prio 3",
	  0, 0xbe0f },
	{ "849A0003 00000010 00272D89",
	  "doorbell from 0x0000 to 0x0003, info 0x27, tid 0x10, prio 2", 33,
	  0x2d89 },
	{ "100B0401 39910011 22334455 66775A33",
	  "message from 0x01 to 0x04, 8 bytes, mailbox 1, letter 2, segment 1, prio 0",
	  2, 0x5a33 },
	{ "484D0102 072A3A69",
	  "response from 0x02 to 0x01, ERROR, tid 0x2a, prio 1", 9, 0x3a69 },
	{ "01C70102 0002274A",
	  "XOFF to 0x01, for its traffic to 0x02, flow 1, prio 3", 0, 0x274a },
	{ "00190005 000120C0 0042CAFE BABE5FD3",
	  "stream from 0x0001 to 0x0005, 4 bytes, stream 0x42, prio 0", 0,
	  0x5fd3 },
};

TEST(whole_packets)
{
	char text[RIOVC_DESCRIPTION_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		const struct riovc_packet packet = decode(vectors[i].hex, 0);

		EXPECT_STREQ(vectors[i].text,
			     riovc_packet_describe(&packet, text,
						   sizeof(text)));
		EXPECT_FIELD(vectors[i].ackid, ACKID);
		EXPECT_FIELD(vectors[i].crc, CRC);
		EXPECT_FIELD(1, CRC_OK);
	}
}

TEST(fields_that_the_description_leaves_out)
{
	struct riovc_packet packet = decode(vectors[1].hex, 0);

	EXPECT_FIELD(2, PADDING);
	EXPECT_FIELD(24, LENGTH);
	ASSERT_EQ(4, packet.data_length);
	EXPECT_EQ(0, memcmp(packet.data, "\xde\xad\xbe\xef", 4));
	packet = decode(vectors[3].hex, 0);
	EXPECT_EQ(0, memcmp(packet.data, "\0\0\0\2", 4));
	EXPECT_ABSENT(ADDRESS);
	packet = decode(vectors[6].hex, 0);
	EXPECT_FIELD(4, SEGMENTS);
	EXPECT_FIELD(8, SIZE);
	EXPECT_ABSENT(TID);
	packet = decode(vectors[8].hex, 0);
	EXPECT_FIELD(1, CRF);
	EXPECT_FIELD(0, FROM_ENDPOINT);
	packet = decode(vectors[9].hex, 0);
	EXPECT_FIELD(0x20, COS);
	EXPECT_FIELD(1, START);
	EXPECT_FIELD(1, END);
}

TEST(a_flipped_bit_fails_the_crc_unless_it_is_the_ackid)
{
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		struct riovc_packet packet = decode(vectors[i].hex, 0);
		const size_t end = packet.fields[RIOVC_PACKET_LENGTH] -
				   packet.fields[RIOVC_PACKET_PADDING];
		u8 bytes[BYTES_MAX];

		for (size_t bit = 0; bit < 8 * end; bit++) {
			const size_t length = unhex(bytes, vectors[i].hex);

			bytes[bit / 8] ^= 0x80 >> bit % 8;
			riovc_packet_decode(bytes, length, 0, &packet);
			EXPECT_EQ(bit < 6, packet.fields[RIOVC_PACKET_CRC_OK]);
			if (bit / 8 >= end - 2)
				EXPECT_FIELD(0, CRC_OK);
		}
	}
}

TEST(a_long_packet_has_an_early_crc)
{
	struct riovc_packet packet;
	u8 bytes[BYTES_MAX];
	size_t length = unhex(bytes, "00068000 0C000002");

	for (int i = 0; i < 256; i++) {
		if (length == 80)
			length += unhex(bytes + length, "49D0");
		bytes[length++] = i;
	}
	length += unhex(bytes + length, "98C2");
	ASSERT_EQ(0, riovc_packet_decode(bytes, length, 0, &packet));
	EXPECT_FIELD(0x80, DESTID);
	EXPECT_FIELD(0x20c000000, ADDRESS);
	EXPECT_FIELD(268, LENGTH);
	EXPECT_FIELD(0x49d0, EARLY_CRC_EXPECTED);
	EXPECT_FIELD(0x98c2, CRC_EXPECTED);
	EXPECT_FIELD(1, CRC_OK);
	ASSERT_EQ(256, packet.data_length);
	for (int i = 0; i < 256; i++)
		EXPECT_EQ(i, packet.data[i]);

	/* Only the early one is wrong: the last is made to match. */
	bytes[80] ^= 1;
	riovc_packet_decode(bytes, length, 0, &packet);
	bytes[266] = packet.fields[RIOVC_PACKET_CRC_EXPECTED] >> 8;
	bytes[267] = packet.fields[RIOVC_PACKET_CRC_EXPECTED];
	riovc_packet_decode(bytes, length, 0, &packet);
	EXPECT_FIELD(0, CRC_OK);

	riovc_packet_decode(bytes, 16, 0, &packet);
	EXPECT_FIELD(0x20c000000, ADDRESS);
	EXPECT_ABSENT(CRC_OK);
}

TEST(lengths_on_the_wire)
{
	static const u32 payloads[] = { 8, 32, 64, 128, 256 };
	static const struct {
		const char *header;
		u32 lengths[5];
	} kinds[] = {
		{ "00050102 4F000000 0004", { 20, 44, 76, 144, 272 } },
		{ "00150001 00024F00 00000004", { 24, 48, 80, 144, 272 } },
		{ "00060102", { 20, 44, 76, 140, 268 } },
		{ "00160001", { 20, 44, 76, 144, 272 } },
		{ "000D0102 8000", { 16, 40, 72, 140, 268 } },
		{ "001B0001 00020E00", { 20, 44, 76, 140, 268 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(payloads); j++) {
			struct riovc_packet packet;
			u8 bytes[BYTES_MAX] = {};

			unhex(bytes, kinds[i].header);
			riovc_packet_decode(bytes, kinds[i].lengths[j],
					    RIOVC_DECODE_WHOLE, &packet);
			EXPECT_FIELD(payloads[j], PAYLOAD);
			EXPECT_FIELD(kinds[i].lengths[j], LENGTH);
		}
	}
}

TEST(sizes_and_first_bytes)
{
	static const u16 sizes[2][16] = {
		{ 1, 1, 1, 1, 2, 3, 2, 5, 4, 6, 7, 8, 32, 96, 160, 224 },
		{ 1, 1, 1, 1, 2, 3, 2, 5, 4, 6, 7, 16, 64, 128, 192, 256 },
	};
	static const u8 offsets[2][16] = {
		{ 0, 1, 2, 3, 0, 0, 2 }, { 4, 5, 6, 7, 4, 5, 6, 3, 4, 2, 1 }
	};

	for (int i = 0; i < 32; i++) {
		const u8 bytes[] = { 0, 2, 2, 1,    0x40 | i % 16,
				     0, 0, 0, 0x10, i / 16 << 2 };
		struct riovc_packet packet;

		riovc_packet_decode(bytes, sizeof(bytes), 0, &packet);
		EXPECT_FIELD(sizes[i / 16][i % 16], SIZE);
		EXPECT_FIELD(0x1000U + offsets[i / 16][i % 16], ADDRESS);
	}
}

TEST(sixteen_bytes_may_be_less_or_more_than_a_packet)
{
	struct riovc_packet packet =
		decode("28020201 4F2A8000 10046F5F 7C05F812", 0);

	EXPECT_FIELD(1, CRC_OK);
	packet = decode("18551234 00015807 10800004 00000000", 0);
	EXPECT_FIELD(0x10800004, ADDRESS);
	EXPECT_ABSENT(CRC_OK);
	EXPECT_EQ(0, packet.flags);
	packet = decode("004D0102 802A0001 02030405 06070809", 0);
	EXPECT_ABSENT(CRC_OK);
	EXPECT_EQ(RIOVC_PACKET_AMBIGUOUS, packet.flags);
	packet = decode("004D0102 802A0001 02030405 06070809",
			RIOVC_DECODE_WHOLE);
	EXPECT_FIELD(0, CRC_OK);
	packet = decode("28020201 4F2A80", 0);
	EXPECT_FIELD(0x2a, TID);
	EXPECT_ABSENT(ADDRESS);
}

TEST(what_a_packet_does_not_tell)
{
	struct riovc_packet packet = decode(vectors[0].hex,
					    RIOVC_DECODE_ACKID_6);

	EXPECT_FIELD(10, ACKID);
	packet = decode(vectors[5].hex, RIOVC_DECODE_ACKID_5);
	EXPECT_FIELD(16, ACKID);
	packet = decode("00020201 482A1234 80001006", RIOVC_DECODE_ADDRESS_50);
	EXPECT_FIELD(0x2123480001004, ADDRESS);
	packet = decode("00060201 F2345678 80001003", RIOVC_DECODE_ADDRESS_66);
	EXPECT_FIELD(0xf234567880001000, ADDRESS);
	EXPECT_FIELD(3, ADDRESS_HIGH);
	EXPECT_EQ(-EINVAL,
		  riovc_packet_decode("\0\2", 2,
				      RIOVC_DECODE_WHOLE | RIOVC_DECODE_CUT,
				      &packet));
	EXPECT_EQ(-EBADMSG, riovc_packet_decode("\0\x32", 2, 0, &packet));
}

TEST(rarer_headers)
{
	struct riovc_packet packet = decode("000B0401 09D5", 0);

	EXPECT_FIELD(21, MAILBOX);
	EXPECT_FIELD(3, LETTER);
	packet = decode("004D0104 1391", 0);
	EXPECT_FIELD(3, STATUS);
	EXPECT_FIELD(2, LETTER);
	packet = decode("00090501 20430000 AA000000", 0);
	EXPECT_FIELD(65536, PDU_LENGTH);
	EXPECT_EQ(1, packet.data_length);
	packet = decode("00090501 2000AABB", 0);
	EXPECT_ABSENT(STREAM);
	packet = decode("002A1234 56789ABC DEF00007 0027", 0);
	EXPECT_FIELD(0x9abcdef0, SRCID);
	EXPECT_FIELD(0x27, INFO);
}

TEST(any_bytes_stay_within_bounds)
{
	u32 state = 1;

	for (u32 round = 0; round < 30000; round++) {
		const size_t length = round % BYTES_MAX + 1;
		u8 *bytes = malloc(length);
		char text[RIOVC_DESCRIPTION_SIZE];
		struct riovc_packet packet;

		for (size_t i = 0; i < length; i++)
			bytes[i] = (state = state * 1664525 + 1013904223) >> 24;
		riovc_packet_decode(bytes, length,
				    (round % 3) * RIOVC_DECODE_ADDRESS_50,
				    &packet);
		free(bytes);
		ASSERT_LE(packet.data_length, length);
		ASSERT_LT(strlen(riovc_packet_describe(&packet, text,
						       sizeof(text))),
			  sizeof(text) - 1);
	}
}

TEST(symbols)
{
	static const char *const symbols[][2] = {
		{ "1C80FF0F",
		  "status (expects ackID 0, buffers 31) with no-op" },
		{ "7C05F812",
		  "packet-accepted (ackID 5, buffers 31) with start-of-packet" },
		{ "1C402712",
		  "packet-not-accepted (cause packet-crc) with no-op" },
		{ "1C40FC88",
		  "packet-not-accepted (cause general) with link-request (input-status)" },
		{ "1CC7870F",
		  "link-response (expects ackID 7, ok) with no-op" },
		{ "1C807FC0 000A351C",
		  "status (expects ackID 0, buffers 63) with no-op" },
		{ "7C10FE80 000D637C",
		  "packet-accepted (ackID 33, buffers 63) with end-of-packet" },
	};
	char text[RIOVC_DESCRIPTION_SIZE];
	struct riovc_symbol symbol;
	u8 bytes[8];

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		const size_t length = unhex(bytes, symbols[i][0]);

		ASSERT_EQ(0, riovc_symbol_decode(bytes, length, &symbol));
		EXPECT_STREQ(symbols[i][1],
			     riovc_symbol_describe(&symbol, text,
						   sizeof(text)));
		ASSERT_EQ(0, riovc_symbol_decode(bytes + 1, length / 4 * 3,
						 &symbol));
		EXPECT_STREQ(symbols[i][1],
			     riovc_symbol_describe(&symbol, text,
						   sizeof(text)));
		for (size_t bit = 0; bit < 8 * length; bit++) {
			unhex(bytes, symbols[i][0]);
			bytes[bit / 8] ^= 1 << bit % 8;
			riovc_symbol_decode(bytes, length, &symbol);
			EXPECT_TRUE(symbol.crc != symbol.crc_expected ||
				    !symbol.delimiter_ok);
		}
	}
	EXPECT_EQ(-EINVAL, riovc_symbol_decode(bytes, 5, &symbol));
}

TEST(captures)
{
	struct riovc_snapshot snapshot = {
		.present = U64_MAX,
		.regs = {
			[RIOVC_SNAP_ATTRIBUTES] = 0x0d000001, 0x28020201, 0x4f2a8000, 0x10046f5e,
			[RIOVC_SNAP_LOGICAL_DETECT] = 0x01000000, 0, 0, 0x80001002, 0x00100001, 0x24000000,
		},
	};
	struct riovc_packet packet;
	struct riovc_symbol symbol;

	ASSERT_EQ(0, riovc_capture_packet(&snapshot, &packet));
	EXPECT_FIELD(5, ACKID);
	EXPECT_FIELD(0, CRC_OK);
	EXPECT_EQ(-ENODATA, riovc_capture_symbol(&snapshot, &symbol));
	snapshot.regs[RIOVC_SNAP_STATUS] = 0xe0000002;
	ASSERT_EQ(0, riovc_capture_packet(&snapshot, &packet));
	EXPECT_FIELD(10, ACKID);
	snapshot.regs[RIOVC_SNAP_ATTRIBUTES] = 0x0d000000;
	EXPECT_EQ(-ENODATA, riovc_capture_packet(&snapshot, &packet));

	snapshot.regs[RIOVC_SNAP_ATTRIBUTES] = 0x49000001;
	ASSERT_EQ(0, riovc_capture_symbol(&snapshot, &symbol));
	EXPECT_EQ(24, symbol.bits);
	snapshot.regs[RIOVC_SNAP_ATTRIBUTES] = 0x69000001;
	ASSERT_EQ(0, riovc_capture_symbol(&snapshot, &symbol));
	EXPECT_EQ(48, symbol.bits);

	EXPECT_EQ(-ENODATA, riovc_capture_logical(&snapshot, &packet));
	snapshot.regs[RIOVC_SNAP_LOGICAL_ENABLE] = 0xffc00000;
	ASSERT_EQ(0, riovc_capture_logical(&snapshot, &packet));
	EXPECT_STREQ("NREAD", riovc_packet_name(&packet));
	EXPECT_FIELD(0x10, DESTID);
	EXPECT_FIELD(0x01, SRCID);
	EXPECT_FIELD(0x280001000, ADDRESS);

	/* Letter 1, mailbox 2, segment 3. */
	snapshot.regs[RIOVC_SNAP_LOGICAL_HEADER] = 0xb0630000;
	ASSERT_EQ(0, riovc_capture_logical(&snapshot, &packet));
	EXPECT_FIELD(1, LETTER);
	EXPECT_FIELD(2, MAILBOX);
	EXPECT_FIELD(3, SEGMENT);
}

TEST(a_description_is_cut_to_its_buffer)
{
	const struct riovc_symbol symbol = { .stype0 = 3,
					     .parameter0 = 4,
					     .parameter1 = 5 };
	char whole[128], part[6];

	riovc_symbol_describe(&symbol, whole, sizeof(whole));
	EXPECT_NE(NULL, strstr(whole, " (4, 5) with "));
	whole[sizeof(part) - 1] = '\0';
	EXPECT_STREQ(whole, riovc_symbol_describe(&symbol, part, sizeof(part)));
}

TEST(errors_have_names_and_causes)
{
	u32 port = 0, logical = 0, c6472 = 0;

	for (u32 mask = 1; mask; mask <<= 1) {
		const struct riovc_error_type *type =
			riovc_logical_error(0x00920030, mask);

		port |= riovc_port_error(mask) ? mask : 0;
		logical |= riovc_logical_error(0, mask) ? mask : 0;
		c6472 |= type && type->unit && type->cause ? mask : 0;
	}
	EXPECT_EQ(0xf0ffe03f, port);
	EXPECT_EQ(0xfffe03ff, logical);
	EXPECT_EQ(0xdbc000c0, c6472);
	EXPECT_STREQ("packet-crc", riovc_port_error(0x00040000)->name);
	EXPECT_STREQ("MAU", riovc_logical_error(0x00920030, 0x00400000)->unit);
	EXPECT_EQ(NULL, riovc_logical_error(0x00130002, 0x00400000)->unit);
	EXPECT_STREQ("stream", riovc_logical_error(0x009e0030, 0x400)->name);
	EXPECT_EQ(NULL, riovc_port_error(0x00060000));
}

TEST_HARNESS_MAIN
