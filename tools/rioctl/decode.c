// SPDX-License-Identifier: MIT
/* rioctl decode: what hex means. It touches no hardware. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include <common/parts.h>

#include "lib/decode/packet.h"
#include "tools/common/explain.h"
#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/decode_hex.h"
#include "tools/rioctl/decode_reg.h"

#define PORT_WRITE_BYTES (REG_PORT_WRITE_WORDS * sizeof(u32))
#define CAPTURE_WORDS (1 + REG_CAPTURE_WORDS)

static const char *part_name;
static u64 ackid_bits = UNSET;
static u64 address_bits;
static bool whole, cut, list, logical, reg6, icsr;

static int find_identity(u32 *identity)
{
	char *name;
	int number;

	*identity = 0;
	if (!part_name)
		return STATUS_DONE;
	name = must(strdup(part_name));
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	number = part_find(name);
	free(name);
	if (number < 0)
		return complain(
			STATUS_USAGE,
			"--part is one that a plan may name, such as tsi721, mpc8548 or c6472, not '%s'",
			part_name);
	*identity = part_get(number)->identity;
	return STATUS_DONE;
}

static int decode_named(const char *name, char **operands)
{
	const struct reg *reg;
	u32 identity, value;
	int status = find_identity(&identity);

	status = status ?: reg_find(name, &identity, &reg);
	status = status ?:
			  hex_read_words(&value, 1, operands,
					 "a register has 32 bits");
	if (!status)
		reg_print(reg, identity, value);
	return status;
}

static int decode_reg(char **operands)
{
	if (list && *operands)
		return complain(STATUS_USAGE, "--list takes no NAME");
	if (list) {
		reg_print_names();
		return STATUS_DONE;
	}
	if (!*operands)
		return complain(STATUS_USAGE,
				"decode reg needs NAME VALUE, or --list");
	return decode_named(operands[0], operands + 1);
}

static int read_packet(const struct hex *hex, struct riovc_packet *packet)
{
	static const unsigned int addresses[] = { 0, RIOVC_DECODE_ADDRESS_50,
						  RIOVC_DECODE_ADDRESS_66 };
	unsigned int flags = addresses[address_bits];
	int error;

	if (whole && (cut || hex->elided))
		return complain(STATUS_USAGE, "--whole contradicts %s",
				cut ? "--cut" : "the ellipsis");
	if (whole)
		flags |= RIOVC_DECODE_WHOLE;
	if (cut || hex->elided)
		flags |= RIOVC_DECODE_CUT;
	if (ackid_bits != UNSET)
		flags |= ackid_bits ? RIOVC_DECODE_ACKID_6 :
				      RIOVC_DECODE_ACKID_5;

	error = riovc_packet_decode(hex->bytes, hex->length, flags, packet);
	if (error == -EBADMSG)
		return complain(
			STATUS_USAGE,
			"the second byte, %02x, gives a size of id that is reserved; are the bytes swapped, or is this not a packet's start?",
			hex->bytes[1]);
	if (!riovc_packet_has(packet, RIOVC_PACKET_SRCID))
		return complain(
			STATUS_USAGE,
			"%zu bytes do not reach the end of a packet's ids",
			hex->length);
	if (whole && !riovc_packet_has(packet, RIOVC_PACKET_CRC))
		return complain(STATUS_USAGE,
				"no whole %s with this header has %zu bytes",
				riovc_packet_name(packet), hex->length);
	return STATUS_DONE;
}

/* A dump from a little-endian processor shows each word's bytes reversed. */
static bool is_whole_if_swapped(const struct hex *hex)
{
	struct riovc_packet packet;
	u8 bytes[HEX_BYTES_MAX];

	if (hex->length % sizeof(u32))
		return false;
	for (size_t i = 0; i < hex->length; i++)
		bytes[i] = hex->bytes[i ^ 3];
	return !riovc_packet_decode(bytes, hex->length, 0, &packet) &&
	       packet.fields[RIOVC_PACKET_CRC_OK] &&
	       packet.fields[RIOVC_PACKET_LENGTH] == hex->length;
}

/* For the caller to free, or NULL. */
static char *packet_note(const struct hex *hex,
			 const struct riovc_packet *packet)
{
	const size_t length = packet->fields[RIOVC_PACKET_LENGTH];

	if (!packet->fields[RIOVC_PACKET_CRC_OK] && is_whole_if_swapped(hex))
		return format_text(
			"with each word's bytes reversed, this is a packet with a good CRC");
	if (packet->flags & RIOVC_PACKET_AMBIGUOUS)
		return format_text(
			"taken as cut off, but it may be a whole, damaged packet; --whole says so");
	if (!length)
		return format_text("cut off, so the CRC cannot be checked");
	if (hex->length > length)
		return format_text("%zu bytes follow the packet's end",
				   hex->length - length);
	return NULL;
}

static int decode_packet(char **operands)
{
	char summary[RIOVC_DESCRIPTION_SIZE];
	struct riovc_packet packet;
	struct json_object *record;
	struct hex hex;
	char *note;
	const int status = hex_read(&hex, operands, 0) ?:
				   read_packet(&hex, &packet);

	if (status)
		return status;
	record = new_record();
	put_text(record, "summary",
		 riovc_packet_describe(&packet, summary, sizeof(summary)));
	explain_packet(record, &packet);
	note = packet_note(&hex, &packet);
	if (note)
		put_text(record, "note", note);
	free(note);
	print_record(record);
	return STATUS_DONE;
}

static int decode_symbol(char **operands)
{
	char summary[RIOVC_DESCRIPTION_SIZE];
	struct json_object *record;
	struct riovc_symbol symbol;
	struct hex hex;
	const int status = hex_read(&hex, operands, 0);
	/* No delimiter is 0: that is a short symbol, printed as a word. */
	const bool padded = hex.length == sizeof(u32) && !hex.bytes[0];

	if (status)
		return status;
	if (riovc_symbol_decode(hex.bytes + padded, hex.length - padded,
				&symbol))
		return complain(
			STATUS_USAGE,
			"a short symbol has 3 bytes, or 4 with its delimiter, and a long one 6 or 8, not %zu",
			hex.length);
	record = new_record();
	put_text(record, "summary",
		 riovc_symbol_describe(&symbol, summary, sizeof(summary)));
	explain_symbol(record, &symbol);
	print_record(record);
	return STATUS_DONE;
}

/* One document in JSON; in text, the fields and then a table. */
static void print_with_errors(struct json_object *record,
			      const struct riovc_snapshot *snapshot)
{
	struct json_object *errors = globals.json ? put_list(record, "errors") :
						    new_list();

	explain_errors(errors, snapshot);
	print_record(record);
	if (globals.json)
		return;
	if (json_object_array_length(errors))
		putchar('\n');
	print_list("errors", errors);
}

static int decode_port_write(char **operands)
{
	struct riovc_snapshot snapshot = {};
	struct riovc_packet packet = {};
	u32 words[REG_PORT_WRITE_WORDS];
	struct json_object *record;
	const u8 *payload;
	struct hex hex;
	int status = find_identity(&snapshot.regs[RIOVC_SNAP_IDENTITY]) ?:
			     hex_read(&hex, operands, REG_PORT_WRITE_WORDS);

	if (status)
		return status;
	payload = hex.bytes;
	if (hex.length != PORT_WRITE_BYTES) {
		riovc_packet_decode(hex.bytes, hex.length, 0, &packet);
		if (packet.fields[RIOVC_PACKET_FTYPE] != FTYPE_MAINTENANCE ||
		    packet.fields[RIOVC_PACKET_TTYPE] !=
			    MAINTENANCE_PORT_WRITE ||
		    packet.data_length < PORT_WRITE_BYTES)
			return complain(
				STATUS_USAGE,
				"these %zu bytes are neither a port-write's four words nor its whole packet",
				hex.length);
		payload = packet.data;
	}
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = hex_word(payload + i * sizeof(u32));
	snapshot.regs[RIOVC_SNAP_DETECT] = words[REG_PORT_WRITE_DETECT];
	snapshot.regs[RIOVC_SNAP_LOGICAL_DETECT] =
		words[REG_PORT_WRITE_LOGICAL];

	record = new_record();
	put_hex(record, "tag", words[REG_PORT_WRITE_TAG]);
	put_number(record, "port",
		   words[REG_PORT_WRITE_PORT] & REG_PORT_WRITE_PORT_NUMBER);
	put_hex(record, "detect", words[REG_PORT_WRITE_DETECT]);
	put_hex(record, "logical_detect", words[REG_PORT_WRITE_LOGICAL]);
	explain_put_hex(record, "vendor",
			REG_GET(~REG_PORT_WRITE_PORT_NUMBER,
				words[REG_PORT_WRITE_PORT]),
			6);
	if (packet.present) {
		explain_put_hex(record, "destid",
				packet.fields[RIOVC_PACKET_DESTID], 2);
		explain_put_hex(record, "srcid",
				packet.fields[RIOVC_PACKET_SRCID], 2);
	}
	if (riovc_packet_has(&packet, RIOVC_PACKET_CRC_OK))
		put_flag(record, "crc_ok", packet.fields[RIOVC_PACKET_CRC_OK]);
	print_with_errors(record, &snapshot);
	return STATUS_DONE;
}

/* As a port's snapshot would be, had the capture just locked. */
static void fill_snapshot(struct riovc_snapshot *snapshot, const u32 *words)
{
	const enum riovc_snap first = logical ?
					      RIOVC_SNAP_LOGICAL_ADDRESS_HIGH :
					      RIOVC_SNAP_CAPTURE0;
	u32 *regs = snapshot->regs;

	if (logical) {
		regs[RIOVC_SNAP_LOGICAL_DETECT] = words[0];
		regs[RIOVC_SNAP_LOGICAL_ENABLE] = U32_MAX;
	} else {
		regs[RIOVC_SNAP_ATTRIBUTES] = words[0];
		regs[RIOVC_SNAP_DETECT] =
			BIT(31) >> REG_GET(REG_ATTRIBUTES_TYPE, words[0]);
	}
	for (int i = 0; i < REG_CAPTURE_WORDS; i++) {
		regs[first + i] = words[1 + i];
		snapshot->present |= 1ULL << (first + i);
	}
}

static int decode_capture(char **operands)
{
	struct riovc_snapshot snapshot = {};
	struct riovc_packet packet;
	struct riovc_symbol symbol;
	struct json_object *record;
	u32 words[CAPTURE_WORDS];
	char *summary;
	const int status =
		find_identity(&snapshot.regs[RIOVC_SNAP_IDENTITY]) ?:
			hex_read_words(
				words, CAPTURE_WORDS, operands,
				logical ? "give LTLEDCSR and four captures" :
					  "give PnECACSR and four captures");

	if (status)
		return status;
	fill_snapshot(&snapshot, words);
	summary = explain_link_capture(&snapshot) ?:
			  explain_logical_capture(&snapshot);
	record = new_record();
	put_flag(record, "valid", summary);
	put_text(record, "summary",
		 summary ?: "nothing is captured, so the words are stale");
	if (!summary)
		snapshot.regs[RIOVC_SNAP_DETECT] = 0;
	free(summary);
	if (!riovc_capture_packet(&snapshot, &packet) ||
	    !riovc_capture_logical(&snapshot, &packet))
		explain_packet(record, &packet);
	else if (!riovc_capture_symbol(&snapshot, &symbol))
		explain_symbol(record, &symbol);
	print_with_errors(record, &snapshot);
	return STATUS_DONE;
}

static int decode_lsu(char **operands)
{
	const struct lsu_code *code;
	struct json_object *record;
	u32 value;
	int status;

	if (reg6 && icsr)
		return complain(STATUS_USAGE,
				"give --reg6 or --icsr, not both");
	if (reg6 || icsr)
		return decode_named(reg6 ? "LSU_REG6" : "LSU_ICSR", operands);
	status = hex_read_words(&value, 1, operands,
				"an LSU's code is in 32 bits");
	if (status)
		return status;
	if (value >= LSU_CODES)
		return complain(
			STATUS_USAGE,
			"completion codes go from 0 to 7; if 0x%x is a register, say which with --reg6 or --icsr",
			value);
	code = &lsu_codes[value];
	record = new_record();
	put_number(record, "code", value);
	put_text(record, "name", code->name);
	put_text(record, "text", code->text);
	put_text(record, "cause", code->cause);
	put_hex(record, "reg6", REG_PUT(REG_TI_LSU_CODE, value));
	explain_put_hex(record, "icsr_bit", code->icsr, 2);
	put_flag(record, "icsr_unconfirmed", code->icsr_unconfirmed);
	print_record(record);
	return STATUS_DONE;
}

static const struct setting part_settings[] = {
	{ "part", "PART", "the device, if its bits are not the standard's",
	  VALUE_TEXT, .value = &part_name },
	{}
};

static const struct setting reg_settings[] = {
	{ "list", NULL, "show the registers and their names", VALUE_FLAG,
	  .value = &list },
	{}
};

static const struct setting packet_settings[] = {
	{ "ackid-bits", "5|6",
	  "6 on IDLE2 links (default: 6 if the sixth is set)", VALUE_CHOICE,
	  .value = &ackid_bits },
	{ "address-bits", "34|50|66", "of the fabric (default 34)",
	  VALUE_CHOICE, .value = &address_bits },
	{ "whole", NULL, "the bytes end where the packet does", VALUE_FLAG,
	  .value = &whole },
	{ "cut", NULL, "they are only its start", VALUE_FLAG, .value = &cut },
	{}
};

static const struct setting capture_settings[] = {
	{ "logical", NULL, "LTLEDCSR, then high address, address, ids, control",
	  VALUE_FLAG, .value = &logical },
	{}
};

static const struct setting lsu_settings[] = {
	{ "reg6", NULL, "it is all of an LSU's REG6", VALUE_FLAG,
	  .value = &reg6 },
	{ "icsr", NULL, "it is LSU_ICSR", VALUE_FLAG, .value = &icsr },
	{}
};

#define TAKES_HEX                                                                               \
	.max_operands = UINT_MAX,                                                               \
	.details =                                                                              \
		"Input is always hex: words, bytes or a dump, with or without 0x. If none is\n" \
		"given, it is read from standard input."

static const struct verb reg_verb = {
	.name = "reg",
	.operands = "NAME VALUE",
	.summary = "A register, by its standard, Freescale, TI or Linux name",
	.settings = { reg_settings, part_settings },
	.run = decode_reg,
	TAKES_HEX,
};

static const struct verb packet_verb = {
	.name = "packet",
	.operands = "HEX...",
	.summary = "A packet, whole or cut off",
	.settings = { packet_settings },
	.run = decode_packet,
	TAKES_HEX,
};

static const struct verb symbol_verb = {
	.name = "symbol",
	.operands = "HEX...",
	.summary = "A short or long control symbol",
	.run = decode_symbol,
	TAKES_HEX,
};

static const struct verb port_write_verb = {
	.name = "port-write",
	.operands = "HEX...",
	.summary = "A port-write's four words, or its packet",
	.settings = { part_settings },
	.run = decode_port_write,
	TAKES_HEX,
};

static const struct verb capture_verb = {
	.name = "capture",
	.operands = "ATTRIBUTES WORD0 WORD1 WORD2 WORD3",
	.summary =
		"A port's capture, from PnECACSR and the four words after it",
	.settings = { capture_settings, part_settings },
	.run = decode_capture,
	TAKES_HEX,
};

static const struct verb lsu_verb = {
	.name = "lsu",
	.operands = "CODE",
	.summary = "The completion code of a TI load/store unit",
	.settings = { lsu_settings },
	.run = decode_lsu,
	TAKES_HEX,
};

const struct object decode_object = {
	.name = "decode",
	.summary = "What hex means",
	.verbs = (const struct verb *const[]){ &reg_verb, &packet_verb,
					       &symbol_verb, &port_write_verb,
					       &capture_verb, &lsu_verb, NULL },
};
