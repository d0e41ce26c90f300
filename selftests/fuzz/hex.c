// SPDX-License-Identifier: MIT
/*
 * riovc-test: fuzz -runs=3000 -max_len=1024
 * Pasted hex. The first line has a verb of `rioctl decode`, its options as
 * NAME or NAME=VALUE, and a register's name. The rest is the paste.
 *
 * The input is also taken as bare bytes: a packet, a symbol, a DSP's image, and
 * what a dump shows.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include <riovc/decode.h>
#include <riovc/riovc.h>

#include "lib/error.h"
#include "lib/raw/image.h"
#include "selftests/fuzz/support/fuzz.h"
#include "tools/rioctl/decode_hex.h"
#include "tools/common/message.h"

#define WORDS_MAX 4
#define ROW_BYTES 16

/* Options are static, and must not outlast an input. */
struct saved_option {
	void *value;
	size_t size;
	u64 before;
};

static const struct setting *find_option(const struct verb *verb,
					 const char *word)
{
	const size_t length = strcspn(word, "=");

	for (size_t i = 0; i < ARRAY_SIZE(verb->settings); i++)
		for (const struct setting *setting = verb->settings[i];
		     setting && setting->name; setting++)
			if (!strncmp(word, setting->name, length) &&
			    !setting->name[length])
				return setting;
	return NULL;
}

static int set_option(const struct setting *setting, const char *word,
		      struct saved_option *saved)
{
	const char *value = strchrnul(word, '=');

	saved->value = setting->value;
	saved->size = setting->kind == VALUE_FLAG ? sizeof(bool) :
		      setting->kind == VALUE_TEXT ? sizeof(char *) :
						    sizeof(u64);
	memcpy(&saved->before, saved->value, saved->size);
	return value_parse(setting, setting->name, value + !!*value);
}

static int run_verb(const struct verb *verb, char **words, char *paste,
		    bool json)
{
	struct saved_option saved[WORDS_MAX];
	char *operands[WORDS_MAX + 2] = {};
	size_t options = 0, count = 0;
	int status = STATUS_DONE;
	struct printed printed;

	printing_begin(json);
	for (; !status && *words; words++) {
		const struct setting *setting = find_option(verb, *words);

		if (setting)
			status = set_option(setting, *words, &saved[options++]);
		else
			operands[count++] = *words;
	}
	/* With a second operand, none is taken to mean standard input. */
	operands[count++] = paste;
	operands[count] = "";
	status = status ?: verb->run(operands);
	printed = printing_end(status);
	INVARIANT(status == STATUS_USAGE || (!status && *printed.out));

	while (options--)
		memcpy(saved[options].value, &saved[options].before,
		       saved[options].size);
	return status;
}

static void run_command(char *line, char *paste)
{
	const char *name = strsep(&line, " ");
	char *words[WORDS_MAX] = {};

	for (size_t i = 0; i < WORDS_MAX - 1; i++)
		words[i] = strsep(&line, " ");
	for (const struct verb *const *verb = decode_object.verbs; *verb;
	     verb++)
		if (!strcmp((*verb)->name, name))
			INVARIANT(run_verb(*verb, words, paste, false) ==
				  run_verb(*verb, words, paste, true));
}

static int read_paste(struct hex *hex, char *paste)
{
	int status;

	printing_begin(false);
	status = hex_read(hex, (char *[]){ paste, "", NULL }, 0);
	printing_end(status);
	INVARIANT(status || (hex->length && hex->length <= HEX_BYTES_MAX));
	return status;
}

struct dump_style {
	const char *address; /* what follows one, or NULL */
	const char *prefix; /* of each byte */
	const char *text; /* what surrounds the ASCII column, or NULL */
	size_t group; /* of bytes, between blanks */
	bool may_refuse; /* it can be ambiguous */
};

static void dump_row(FILE *dump, const struct dump_style *style,
		     const u8 *bytes, int count)
{
	char text[ROW_BYTES + 1] = {};

	for (int i = 0; i < count; i++) {
		fprintf(dump, "%s%s%02x", i % style->group ? "" : " ",
			style->prefix, bytes[i]);
		text[i] = isprint(bytes[i]) ? (char)bytes[i] : '.';
	}
	if (style->text)
		fprintf(dump, "  %s%s%s", style->text, text, style->text);
	/* Rows of bare words can count up just as a dump's addresses do. */
	if (style->address || style->group == 1)
		fputc('\n', dump);
}

/* Whatever the bytes spell in a dump's ASCII column, none is misread. */
static void check_dump(const u8 *bytes, size_t length, u32 choice)
{
	static const struct dump_style styles[] = {
		{ NULL, "", NULL, 1 },	   { NULL, "", NULL, 4, true },
		{ NULL, "0x", NULL, 1 },   { ":", "", "", 2, true }, /* xxd */
		{ ":", "", "", 1, true }, /* print_hex_dump() */
		{ " ", "", "|", 1, true }, /* hexdump -C */
	};
	const struct dump_style *style = &styles[choice % ARRAY_SIZE(styles)];
	struct hex hex;
	size_t size;
	char *paste;
	FILE *dump = must(open_memstream(&paste, &size));

	for (size_t at = 0; at < length; at += ROW_BYTES) {
		if (style->address)
			fprintf(dump, "%08zx%s", at, style->address);
		dump_row(dump, style, bytes + at,
			 min_t(int, length - at, ROW_BYTES));
	}
	if (style->text && *style->text)
		fprintf(dump, "%08zx\n", length);
	fclose(dump);
	if (read_paste(&hex, paste))
		INVARIANT(style->may_refuse);
	else
		INVARIANT(hex.length == length &&
			  !memcmp(hex.bytes, bytes, length));
	free(paste);
}

static void check_packet(const u8 *bytes, size_t length, unsigned int flags)
{
	char text[2 * RIOVC_DESCRIPTION_SIZE], start[16];
	struct riovc_packet packet;
	const int error = riovc_packet_decode(bytes, length, flags, &packet);

	INVARIANT(!error || error == -EINVAL || error == -EBADMSG);
	if (error)
		return;
	INVARIANT(packet.data_length <=
		  min_t(size_t, length, sizeof(packet.data)));
	for (int i = 0; i < RIOVC_PACKET_FIELDS_MAX; i++)
		INVARIANT(riovc_packet_has(&packet, i) || !packet.fields[i]);
	if (packet.fields[RIOVC_PACKET_CRC_OK])
		INVARIANT(packet.fields[RIOVC_PACKET_CRC] ==
			  packet.fields[RIOVC_PACKET_CRC_EXPECTED]);

	riovc_packet_describe(&packet, text, sizeof(text));
	riovc_packet_describe(&packet, start, sizeof(start));
	INVARIANT(is_one_line(text) && strlen(text) < RIOVC_DESCRIPTION_SIZE);
	INVARIANT(!strncmp(text, start, sizeof(start) - 1));
}

static void check_symbol(const u8 *bytes, size_t length)
{
	char text[2 * RIOVC_DESCRIPTION_SIZE];
	struct riovc_symbol symbol;

	if (riovc_symbol_decode(bytes, length, &symbol))
		return;
	riovc_symbol_describe(&symbol, text, sizeof(text));
	INVARIANT(is_one_line(text) && strlen(text) < RIOVC_DESCRIPTION_SIZE);
}

static void check_bytes(const u8 *bytes, size_t length, u8 choice)
{
	check_packet(bytes, length, choice % (2 * RIOVC_DECODE_CUT));
	check_symbol(bytes, length);
	if (length && length <= HEX_BYTES_MAX)
		check_dump(bytes, length, choice);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *line = must(strndup((const char *)data, size));
	char *paste = line;
	struct hex hex;

	strsep(&paste, "\n");
	if (paste) {
		/* The scanner looks behind, and must not find the first line. */
		paste = must(strdup(paste));
		run_command(line, paste);
		if (!read_paste(&hex, paste))
			check_bytes(hex.bytes, hex.length, size);
	}
	free(paste);
	free(line);

	if (size)
		check_bytes(data + 1, size - 1, data[0]);
	error_set("%s", "");
	if (raw_check_image(data, size))
		INVARIANT(is_one_line(riovc_last_error()));
	return 0;
}
