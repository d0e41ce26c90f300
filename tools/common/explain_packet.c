// SPDX-License-Identifier: MIT
/* The fields of packets and symbols, as results. */
#include <inttypes.h>

#include "lib/decode/symbol.h"
#include "tools/common/explain.h"
#include "tools/common/message.h"

#define DECIMAL 0
#define FLAG (-1)

static const struct {
	const char *key;
	int digits; /* of hex, or one of the above */
} packet_fields[] = {
	[RIOVC_PACKET_FTYPE] = { "ftype", DECIMAL },
	[RIOVC_PACKET_TTYPE] = { "ttype", DECIMAL },
	[RIOVC_PACKET_PRIO] = { "prio", DECIMAL },
	[RIOVC_PACKET_CRF] = { "crf", DECIMAL },
	[RIOVC_PACKET_VC] = { "vc", DECIMAL },
	[RIOVC_PACKET_ACKID] = { "ackid", DECIMAL },
	[RIOVC_PACKET_ACKID_BITS] = { "ackid_bits", DECIMAL },
	[RIOVC_PACKET_ID_BITS] = { "id_bits", DECIMAL },
	[RIOVC_PACKET_DESTID] = { "destid", 2 },
	[RIOVC_PACKET_SRCID] = { "srcid", 2 },
	[RIOVC_PACKET_TID] = { "tid", 2 },
	[RIOVC_PACKET_STATUS] = { "status", DECIMAL },
	[RIOVC_PACKET_HOPS] = { "hops", DECIMAL },
	[RIOVC_PACKET_ADDRESS] = { "address", 1 },
	[RIOVC_PACKET_ADDRESS_HIGH] = { "address_high", 1 },
	[RIOVC_PACKET_SIZE] = { "size", DECIMAL },
	[RIOVC_PACKET_INFO] = { "info", 4 },
	[RIOVC_PACKET_SEGMENTS] = { "segments", DECIMAL },
	[RIOVC_PACKET_SEGMENT] = { "segment", DECIMAL },
	[RIOVC_PACKET_LETTER] = { "letter", DECIMAL },
	[RIOVC_PACKET_MAILBOX] = { "mailbox", DECIMAL },
	[RIOVC_PACKET_XON] = { "xon", FLAG },
	[RIOVC_PACKET_FAM] = { "fam", DECIMAL },
	[RIOVC_PACKET_FLOW] = { "flow", DECIMAL },
	[RIOVC_PACKET_FROM_ENDPOINT] = { "from_endpoint", FLAG },
	[RIOVC_PACKET_COS] = { "cos", 2 },
	[RIOVC_PACKET_START] = { "start", FLAG },
	[RIOVC_PACKET_END] = { "end", FLAG },
	[RIOVC_PACKET_XTYPE] = { "xtype", DECIMAL },
	[RIOVC_PACKET_STREAM] = { "stream", 4 },
	[RIOVC_PACKET_PDU_LENGTH] = { "pdu_length", DECIMAL },
	[RIOVC_PACKET_LENGTH] = { "length", DECIMAL },
	[RIOVC_PACKET_PAYLOAD] = { "payload", DECIMAL },
	[RIOVC_PACKET_PADDING] = { "padding", DECIMAL },
	[RIOVC_PACKET_EARLY_CRC] = { "early_crc", 4 },
	[RIOVC_PACKET_EARLY_CRC_EXPECTED] = { "early_expected", 4 },
	[RIOVC_PACKET_CRC] = { "crc", 4 },
	[RIOVC_PACKET_CRC_EXPECTED] = { "crc_expected", 4 },
	[RIOVC_PACKET_CRC_OK] = { "crc_ok", FLAG },
};

void explain_put_hex(struct json_object *record, const char *key, u64 value,
		     int digits)
{
	put_number(record, key, value);
	json_object_set_userdata(json_object_object_get(record, key),
				 format_text("0x%0*" PRIx64, digits, value),
				 json_object_free_userdata);
}

static void put_data(struct json_object *record,
		     const struct riovc_packet *packet)
{
	char text[2 * RIOVC_PACKET_DATA_MAX + 1];

	for (size_t i = 0; i < packet->data_length; i++)
		sprintf(text + 2 * i, "%02x", packet->data[i]);
	if (packet->data_length)
		put_text(record, "data", text);
}

void explain_packet(struct json_object *record,
		    const struct riovc_packet *packet)
{
	put_text(record, "type", riovc_packet_name(packet));
	for (size_t i = 0; i < ARRAY_SIZE(packet_fields); i++) {
		const char *key = packet_fields[i].key;
		const u64 value = packet->fields[i];

		if (!riovc_packet_has(packet, i))
			continue;
		if (packet_fields[i].digits == FLAG)
			put_flag(record, key, value);
		else if (packet_fields[i].digits == DECIMAL)
			put_number(record, key, value);
		else
			explain_put_hex(record, key, value,
					packet_fields[i].digits);
		if (i == RIOVC_PACKET_STATUS)
			put_text(record, "status_name",
				 riovc_packet_status_name(value));
	}
	put_data(record, packet);
}

static void put_parameters(struct json_object *record,
			   const struct riovc_symbol *symbol)
{
	const u32 second = symbol->parameter1;

	put_number(record, "parameter0", symbol->parameter0);
	put_number(record, "parameter1", second);
	switch (symbol->stype0) {
	case STYPE0_ACCEPTED:
	case STYPE0_RETRY:
	case STYPE0_STATUS:
		put_number(record, "ackid", symbol->parameter0);
		put_number(record, "buffers", second);
		break;
	case STYPE0_NOT_ACCEPTED:
		put_text(record, "cause",
			 riovc_symbol_name(RIOVC_SYMBOL_CAUSE, second));
		break;
	case STYPE0_LINK_RESPONSE:
		put_number(record, "ackid", symbol->parameter0);
		put_text(record, "port_status",
			 riovc_symbol_name(RIOVC_SYMBOL_PORT_STATUS, second));
		break;
	default:
		break;
	}
}

void explain_symbol(struct json_object *record,
		    const struct riovc_symbol *symbol)
{
	put_text(record, "format", symbol->bits == 24 ? "short" : "long");
	put_number(record, "stype0", symbol->stype0);
	put_text(record, "stype0_name",
		 riovc_symbol_name(RIOVC_SYMBOL_STYPE0, symbol->stype0));
	put_parameters(record, symbol);
	put_number(record, "stype1", symbol->stype1);
	put_text(record, "stype1_name",
		 riovc_symbol_name(RIOVC_SYMBOL_STYPE1, symbol->stype1));
	put_number(record, "cmd", symbol->cmd);
	if (symbol->stype1 == STYPE1_LINK_REQUEST)
		put_text(record, "cmd_name",
			 riovc_symbol_name(RIOVC_SYMBOL_COMMAND, symbol->cmd));
	if (symbol->delimiter >= 0) {
		explain_put_hex(record, "delimiter", symbol->delimiter, 2);
		put_flag(record, "delimiter_ok", symbol->delimiter_ok);
	}
	explain_put_hex(record, "crc", symbol->crc, 2);
	explain_put_hex(record, "crc_expected", symbol->crc_expected, 2);
	put_flag(record, "crc_ok", symbol->crc == symbol->crc_expected);
}
