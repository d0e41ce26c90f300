// SPDX-License-Identifier: MIT
/* A register's value as its flags and fields. */
#include <stdlib.h>

#include "tools/common/explain.h"
#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/decode_reg.h"

#define UNCONFIRMED "(unconfirmed)"

char *reg_duration(double seconds)
{
	static const char *const units[] = { "s", "ms", "us", "ns" };
	size_t unit = 0;

	for (; seconds && seconds < 1 && unit + 1 < ARRAY_SIZE(units); unit++)
		seconds *= 1000;
	return format_text(seconds < 999 ? "%.3g %s" : "%.0f %s", seconds,
			   units[unit]);
}

char *reg_duration_range(double least, double most)
{
	char *from = reg_duration(least), *to = reg_duration(most);
	char *text = format_text("%s to %s", from, to);

	free(from);
	free(to);
	return text;
}

static char *choose(const char *choices, u32 value)
{
	while (*choices) {
		char *text;
		const u32 choice = strtoul(choices, &text, 0);
		const size_t length = strcspn(++text, "|");

		if (choice == value)
			return must(strndup(text, length));
		choices = text + length + (text[length] == '|');
	}
	return must(strdup("reserved"));
}

/* The same text goes to people and to programs, who also get it as a flag. */
static void put_meaning(struct json_object *record, const char *key,
			const char *text, bool unconfirmed)
{
	char *marked = format_text("%s%s" UNCONFIRMED, text ?: "",
				   text ? " " : "");

	put_text(record, key, unconfirmed ? marked : text);
	if (globals.json)
		put_flag(record, "unconfirmed", unconfirmed);
	free(marked);
}

static void add_field(struct json_object *values, struct json_object *details,
		      const struct reg_bits *bits, u32 word)
{
	const u32 value = bits->in_place ? word & bits->mask :
					   REG_GET(bits->mask, word);
	struct json_object *record = add_record(details);
	char *meaning = NULL;

	if (bits->choices)
		meaning = choose(bits->choices, value);
	else if (bits->meaning)
		meaning = bits->meaning(value, word);
	put_number(values, bits->name, value);
	put_text(record, "field", bits->name);
	put_hex(record, "mask", bits->mask);
	put_number(record, "value", value);
	if (!globals.json)
		explain_put_hex(record, "hex", value, 1);
	put_meaning(record, "meaning", meaning ?: bits->text,
		    bits->unconfirmed);
	free(meaning);
}

static const char *ti_bit_name(u32 mask)
{
	static const struct reg_bits names[] = {
		FLAG(REG_LOGICAL_IO_ERROR_RESPONSE, "IO_ERR_RSPNS", NULL),
		FLAG(REG_LOGICAL_MESSAGE_ERROR_RESPONSE, "MSG_ERR_RSPNS", NULL),
		FLAG(REG_LOGICAL_MESSAGE_FORMAT, "ERR_MSG_FORMAT", NULL),
		FLAG(REG_LOGICAL_ILLEGAL_FIELD, "ILL_TRANS_DECODE", NULL),
		FLAG(REG_LOGICAL_SEGMENT_TIMEOUT, "MSG_REQ_TIMEOUT", NULL),
		FLAG(REG_LOGICAL_RESPONSE_TIMEOUT, "PKT_RSPNS_TIMEOUT", NULL),
		FLAG(REG_LOGICAL_UNSOLICITED_RESPONSE, "UNSOLICITED_RSPNS",
		     NULL),
		FLAG(REG_LOGICAL_UNSUPPORTED, "UNSUPPORTED_TRANS", NULL),
		FLAG(REG_LOGICAL_TI_CPPI_SECURITY, "RX_CPPI_SECURITY", NULL),
		FLAG(REG_LOGICAL_TI_DMA_ACCESS, "RX_IO_DMA_ACCESS", NULL),
		{}
	};
	const struct reg_bits *bits = names;

	while (bits->mask && bits->mask != mask)
		bits++;
	return bits->name;
}

static void put_error(struct json_object *record, const struct reg *reg,
		      u32 identity, u32 mask)
{
	const bool logical = reg->errors == ERRORS_LOGICAL;
	const struct riovc_error_type *type =
		logical ? riovc_logical_error(identity, mask) :
			  riovc_port_error(mask);

	put_text(record, "name", type ? type->name : "reserved");
	if (logical &&
	    (identity & REG_IDENTITY_VENDOR) == REG_IDENTITY_VENDOR_TI) {
		put_text(record, "ti_name", ti_bit_name(mask));
		put_text(record, "unit", type ? type->unit : NULL);
	}
	put_meaning(record, "text", type ? type->text : NULL, false);
	put_text(record, "cause", type ? type->cause : NULL);
}

static void add_flag(struct json_object *flags, const struct reg *reg,
		     u32 identity, u32 mask)
{
	const struct reg_bits *bits = reg->bits;
	struct json_object *record;

	while (bits && bits->mask && !(bits->mask & mask))
		bits++;
	if (bits && bits->mask & ~mask)
		return;
	record = add_record(flags);
	put_hex(record, "mask", mask);
	if (!bits) {
		put_error(record, reg, identity, mask);
		return;
	}
	put_text(record, "name", bits->name ?: "reserved");
	put_meaning(record, "text", bits->text, bits->unconfirmed);
}

void reg_print(const struct reg *reg, u32 identity, u32 value)
{
	struct json_object *document = new_record();
	struct json_object *flags, *values, *details;
	char *name = reg_name(reg);

	if (globals.json) {
		put_text(document, "register", name);
		put_text(document, "title", reg->title);
		put_hex(document, "value", value);
	} else {
		printf("%s, %s: 0x%08x\n\n", name, reg->title, value);
	}
	free(name);

	flags = put_list(document, "flags");
	values = put_record(document, "fields");
	details = put_list(document, "field_details");
	for (u32 mask = BIT(31); mask; mask >>= 1)
		if (value & mask)
			add_flag(flags, reg, identity, mask);
	for (const struct reg_bits *bits = reg->bits; bits && bits->mask;
	     bits++)
		if (!is_power_of_2(bits->mask))
			add_field(values, details, bits, value);

	if (!globals.json) {
		/* The details have the values too. */
		json_object_object_del(document, "fields");
		if (!value && !json_object_array_length(details))
			puts("No bit is set.");
	}
	print_lists(document);
}
