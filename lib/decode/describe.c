// SPDX-License-Identifier: MIT
/* Packets and symbols in words. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include <common/regs.h>

#include "lib/decode/packet.h"
#include "lib/decode/symbol.h"

#define RESERVED "reserved"
#define CODES 16

struct line {
	char *text;
	size_t size;
	size_t length;
};

static __printf(2, 3) void add(struct line *line, const char *format, ...)
{
	va_list arguments;

	if (line->length >= line->size)
		return;
	va_start(arguments, format);
	line->length += vsnprintf(line->text + line->length,
				  line->size - line->length, format, arguments);
	va_end(arguments);
}

const char *riovc_packet_name(const struct riovc_packet *packet)
{
	static const char *const kinds[CODES] = {
		[0] = "vendor packet",
		[1] = "shared-memory intervention",
		[FTYPE_REQUEST] = "request",
		[FTYPE_WRITE] = "write",
		[FTYPE_SWRITE] = "SWRITE",
		[FTYPE_FLOW_CONTROL] = "flow control",
		[FTYPE_MAINTENANCE] = "maintenance",
		[FTYPE_STREAM] = "stream",
		[FTYPE_DOORBELL] = "doorbell",
		[FTYPE_MESSAGE] = "message",
		[FTYPE_RESPONSE] = "response",
		[15] = "vendor packet",
	};
	static const struct {
		u8 ftype;
		u8 ttype;
		const char *name;
	} transactions[] = {
		{ FTYPE_REQUEST, 0x4, "NREAD" },
		{ FTYPE_REQUEST, 0xc, "atomic increment" },
		{ FTYPE_REQUEST, 0xd, "atomic decrement" },
		{ FTYPE_REQUEST, 0xe, "atomic set" },
		{ FTYPE_REQUEST, 0xf, "atomic clear" },
		{ FTYPE_WRITE, 0x4, "NWRITE" },
		{ FTYPE_WRITE, 0x5, "NWRITE_R" },
		{ FTYPE_WRITE, 0xc, "atomic swap" },
		{ FTYPE_WRITE, WRITE_COMPARE_SWAP, "atomic compare-and-swap" },
		{ FTYPE_WRITE, 0xe, "atomic test-and-swap" },
		{ FTYPE_MAINTENANCE, MAINTENANCE_READ, "maintenance read" },
		{ FTYPE_MAINTENANCE, MAINTENANCE_WRITE, "maintenance write" },
		{ FTYPE_MAINTENANCE, MAINTENANCE_READ_RESPONSE,
		  "maintenance read response" },
		{ FTYPE_MAINTENANCE, MAINTENANCE_WRITE_RESPONSE,
		  "maintenance write response" },
		{ FTYPE_MAINTENANCE, MAINTENANCE_PORT_WRITE, "port-write" },
		{ FTYPE_RESPONSE, RESPONSE_MESSAGE, "message response" },
		{ FTYPE_RESPONSE, RESPONSE_WITH_DATA, "response with data" },
	};
	const u64 ftype = packet->fields[RIOVC_PACKET_FTYPE] % CODES;

	for (size_t i = 0; i < ARRAY_SIZE(transactions); i++)
		if (riovc_packet_has(packet, RIOVC_PACKET_TTYPE) &&
		    transactions[i].ftype == ftype &&
		    transactions[i].ttype == packet->fields[RIOVC_PACKET_TTYPE])
			return transactions[i].name;
	if (riovc_packet_has(packet, RIOVC_PACKET_XON) &&
	    !packet->fields[RIOVC_PACKET_FAM])
		return packet->fields[RIOVC_PACKET_XON] ? "XON" : "XOFF";
	return kinds[ftype] ?: "reserved packet";
}

const char *riovc_packet_status_name(unsigned int status)
{
	static const char *const names[CODES] = {
		[RESPONSE_DONE] = "DONE",
		[3] = "RETRY",
		[RESPONSE_ERROR] = "ERROR",
		[12 ... 15] = "vendor",
	};

	return (status < CODES ? names[status] : NULL) ?: RESERVED;
}

static void add_ids(struct line *line, const struct riovc_packet *packet)
{
	const int digits = packet->fields[RIOVC_PACKET_ID_BITS] / 4 ?: 2;
	const u32 to = packet->fields[RIOVC_PACKET_DESTID];
	const u32 from = packet->fields[RIOVC_PACKET_SRCID];

	if (!riovc_packet_has(packet, RIOVC_PACKET_SRCID))
		return;
	if (packet->fields[RIOVC_PACKET_FTYPE] == FTYPE_FLOW_CONTROL)
		add(line, " to 0x%0*x, for its traffic to 0x%0*x", digits, to,
		    digits, from);
	else
		add(line, " from 0x%0*x to 0x%0*x", digits, from, digits, to);
}

static void add_extent(struct line *line, const struct riovc_packet *packet)
{
	const u64 *fields = packet->fields;
	const bool whole = riovc_packet_has(packet, RIOVC_PACKET_PAYLOAD);
	const bool read = fields[RIOVC_PACKET_FTYPE] == FTYPE_REQUEST ||
			  (fields[RIOVC_PACKET_FTYPE] == FTYPE_MAINTENANCE &&
			   fields[RIOVC_PACKET_TTYPE] == MAINTENANCE_READ);
	const u32 size = whole && !read ? packet->data_length :
					  fields[RIOVC_PACKET_SIZE];

	if (size)
		add(line, ", %s%u byte%s",
		    whole || read || size <= 8 ? "" : "up to ", size,
		    size == 1 ? "" : "s");
	if (!riovc_packet_has(packet, RIOVC_PACKET_ADDRESS))
		return;
	if (fields[RIOVC_PACKET_ADDRESS_HIGH])
		add(line, " at 0x%" PRIx64 "%016" PRIx64,
		    fields[RIOVC_PACKET_ADDRESS_HIGH],
		    fields[RIOVC_PACKET_ADDRESS]);
	else
		add(line, " at 0x%" PRIx64, fields[RIOVC_PACKET_ADDRESS]);
}

char *riovc_packet_describe(const struct riovc_packet *packet, char *text,
			    size_t size)
{
	static const struct {
		const char *label;
		enum riovc_packet_field field;
		bool hex;
	} details[] = {
		{ "info", RIOVC_PACKET_INFO, true },
		{ "hop count", RIOVC_PACKET_HOPS, false },
		{ "mailbox", RIOVC_PACKET_MAILBOX, false },
		{ "letter", RIOVC_PACKET_LETTER, false },
		{ "segment", RIOVC_PACKET_SEGMENT, false },
		{ "flow", RIOVC_PACKET_FLOW, false },
		{ "stream", RIOVC_PACKET_STREAM, true },
		{ "tid", RIOVC_PACKET_TID, true },
		{ "prio", RIOVC_PACKET_PRIO, false },
	};
	struct line line = { .size = size };

	line.text = text;
	add(&line, "%s", riovc_packet_name(packet));
	add_ids(&line, packet);
	if (riovc_packet_has(packet, RIOVC_PACKET_STATUS))
		add(&line, ", %s",
		    riovc_packet_status_name(
			    packet->fields[RIOVC_PACKET_STATUS]));
	add_extent(&line, packet);
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (riovc_packet_has(packet, details[i].field))
			add(&line, details[i].hex ? ", %s 0x%x" : ", %s %u",
			    details[i].label,
			    (u32)packet->fields[details[i].field]);
	if (riovc_packet_has(packet, RIOVC_PACKET_CRC_OK) &&
	    !packet->fields[RIOVC_PACKET_CRC_OK])
		add(&line, ", bad CRC");
	return text;
}

const char *riovc_symbol_name(enum riovc_symbol_part part, unsigned int value)
{
	static const char *const names[][32] = {
		[RIOVC_SYMBOL_STYPE0] = { "packet-accepted", "packet-retry",
			"packet-not-accepted", "timestamp", "status", "vc-status",
			"link-response", "vendor" },
		[RIOVC_SYMBOL_STYPE1] = { "start-of-packet", "stomp",
			"end-of-packet", "restart-from-retry", "link-request",
			"multicast-event", [STYPE1_NO_OP] = "no-op" },
		[RIOVC_SYMBOL_CAUSE] = { [1] = "unexpected-ackid", "symbol-crc",
			"maintenance-only", "packet-crc", "bad-character",
			"no-resources", "descrambler", [31] = "general" },
		[RIOVC_SYMBOL_PORT_STATUS] = {
			[REG_LINK_RESPONSE_UNRECOVERABLE] = "unrecoverable",
			[REG_LINK_RESPONSE_RETRY_STOPPED] = "retry-stopped",
			[REG_LINK_RESPONSE_ERROR_STOPPED] = "error-stopped",
			[REG_LINK_RESPONSE_OK] = "ok",
		},
		[RIOVC_SYMBOL_COMMAND] = {
			[REG_LINK_REQUEST_RESET_PORT] = "reset-port",
			[REG_LINK_REQUEST_RESET_DEVICE] = "reset-device",
			[REG_LINK_REQUEST_STATUS] = "input-status",
		},
	};

	if (part >= ARRAY_SIZE(names) || value >= ARRAY_SIZE(names[0]))
		return RESERVED;
	return names[part][value] ?: RESERVED;
}

char *riovc_symbol_describe(const struct riovc_symbol *symbol, char *text,
			    size_t size)
{
	const u32 first = symbol->parameter0, second = symbol->parameter1;
	struct line line = { .size = size };

	line.text = text;
	add(&line, "%s",
	    riovc_symbol_name(RIOVC_SYMBOL_STYPE0, symbol->stype0));
	switch (symbol->stype0) {
	case STYPE0_ACCEPTED:
	case STYPE0_RETRY:
		add(&line, " (ackID %u, buffers %u)", first, second);
		break;
	case STYPE0_NOT_ACCEPTED:
		add(&line, " (cause %s)",
		    riovc_symbol_name(RIOVC_SYMBOL_CAUSE, second));
		break;
	case STYPE0_STATUS:
		add(&line, " (expects ackID %u, buffers %u)", first, second);
		break;
	case STYPE0_LINK_RESPONSE:
		add(&line, " (expects ackID %u, %s)", first,
		    riovc_symbol_name(RIOVC_SYMBOL_PORT_STATUS, second));
		break;
	default:
		add(&line, " (%u, %u)", first, second);
	}
	add(&line, " with %s",
	    riovc_symbol_name(RIOVC_SYMBOL_STYPE1, symbol->stype1));
	if (symbol->stype1 == STYPE1_LINK_REQUEST)
		add(&line, " (%s)",
		    riovc_symbol_name(RIOVC_SYMBOL_COMMAND, symbol->cmd));
	if (symbol->crc != symbol->crc_expected)
		add(&line, ", bad CRC");
	if (!symbol->delimiter_ok)
		add(&line, ", wrong delimiter");
	return text;
}
