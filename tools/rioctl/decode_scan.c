// SPDX-License-Identifier: MIT
/* From pasted text to its groups of hex digits. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "tools/common/message.h"
#include "tools/rioctl/decode_hex.h"

#define DIGITS "0123456789abcdefABCDEF"
#define LINE_ENDS "\r\n"
#define BLANKS " \t"
#define SEPARATORS BLANKS ",;:=-{}[]()\"'`"
#define QUOTE_MAX 40

struct scanner {
	struct hex_groups *groups;
	char *store_end;
	const char *at;
	size_t line_first; /* the group */
	unsigned int line;
	bool addressed; /* this line's label was an address */
};

static size_t prefix_length(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (!strncasecmp(text, *prefixes, strlen(*prefixes)))
			return strlen(*prefixes);
	return 0;
}

static size_t separator_length(const char *text)
{
	/* A byte order mark, and the blanks that documents put into numbers. */
	static const char *const unicode[] = { "\xef\xbb\xbf", "\xc2\xa0",
					       "\xe2\x80\x89", "\xe2\x80\xaf",
					       "\xe2\x80\x8b", NULL };

	return *text && strchr(SEPARATORS, *text) ?
		       1 :
		       prefix_length(text, unicode);
}

static bool ends_word(const char *text)
{
	return strchr(LINE_ENDS "\\#/|", *text) || separator_length(text);
}

u8 hex_group_byte(const struct hex_group *group, size_t end)
{
	const char pair[] = { end > 1 ? group->digits[end - 2] : '0',
			      group->digits[end - 1], '\0' };

	return strtoul(pair, NULL, 16);
}

/* Returns what follows the group, or NULL if there is none here. */
static const char *read_group(const char *text, struct hex_group *group,
			      char *store)
{
	static const char *const prefixes[] = { "0x",	"\\x",	"8'h", "16'h",
						"32'h", "64'h", NULL };
	static const char *const suffixes[] = { "h", "ul", "u", NULL };
	const size_t prefix = prefix_length(text, prefixes);
	size_t suffix;

	*group = (struct hex_group){ .digits = store };
	for (text += prefix; *text && strchr(DIGITS "_", *text); text++)
		if (*text != '_')
			store[group->count++] = *text;
	suffix = prefix_length(text, suffixes);
	group->marked = prefix || suffix;
	return group->count && ends_word(text + suffix) ? text + suffix : NULL;
}

/* Such as "ffec064c:", "0x1000 <buffer>:" or "PnECACSR =". 0 if there is none. */
static size_t label_length(const char *text)
{
	size_t length = strcspn(text, LINE_ENDS BLANKS ":=,");
	size_t end = length + strspn(text + length, BLANKS);

	if (text[end] == '<' || text[end] == '(') {
		end += strcspn(text + end, LINE_ENDS ">)");
		end += text[end] == '>' || text[end] == ')';
		end += strspn(text + end, BLANKS);
	}
	if (!length || (text[end] != ':' && text[end] != '='))
		return 0;
	/* A colon also stands between the bytes or words of a list. */
	if (text[end] == ':' && end == length &&
	    strspn(text, DIGITS "xX") == length &&
	    isxdigit((unsigned char)text[end + 1]))
		return 0;
	return end + 1;
}

static bool is_address(const char *label)
{
	const char *digits = label + (strncasecmp(label, "0x", 2) ? 0 : 2);
	const size_t count = strspn(digits, DIGITS);

	return count >= HEX_ADDRESS_DIGITS_MIN &&
	       strchr(BLANKS ":", digits[count]);
}

/* Whether the rest of the line shows, as text, the bytes that came before it. */
static bool at_ascii_column(const struct scanner *scanner)
{
	const struct hex_groups *groups = scanner->groups;
	size_t left = strcspn(scanner->at, LINE_ENDS);
	bool matching = false;

	while (left && scanner->at[left - 1] == ' ')
		left--;
	for (size_t i = groups->count; i-- > scanner->line_first;) {
		const struct hex_group *group = &groups->all[i];

		for (size_t end = group->count; end > 1; end -= 2) {
			const u8 byte = hex_group_byte(group, end);

			if (byte == ' ' && (!matching || !left))
				continue;
			/* The first group may be an address. */
			if (!left)
				return i == scanner->line_first;
			if (scanner->at[--left] != (isprint(byte) ? byte : '.'))
				return false;
			matching = true;
		}
	}
	return matching && !left;
}

static bool at_line_tail(const struct scanner *scanner, bool is_hex)
{
	static const char *const comments[] = { "#", "//", NULL };
	const char *at = scanner->at;
	const bool after_bytes = scanner->groups->count > scanner->line_first;
	const size_t rest = strcspn(at, LINE_ENDS);

	if (prefix_length(at, comments))
		return true;
	if (!after_bytes || !strchr(BLANKS, at[-1]))
		return false;
	if (rest > 1 && ((*at == '|' && memchr(at + 1, '|', rest - 1)) ||
			 (*at == '>' && memchr(at + 1, '<', rest - 1))))
		return true;
	return (!is_hex || strchr(BLANKS, at[-2])) && at_ascii_column(scanner);
}

static int refuse(const struct scanner *scanner)
{
	const int length = (int)min_t(
		size_t, strcspn(scanner->at, LINE_ENDS BLANKS ","), QUOTE_MAX);
	char where[sizeof("line 4294967295: ")] = "";

	if (scanner->groups->has_lines)
		sprintf(where, "line %u: ", scanner->line);
	if (*scanner->at == '*' && length == 1)
		return complain(
			STATUS_USAGE,
			"%sthe dump leaves out lines that repeat; make it with -v",
			where);
	return complain(STATUS_USAGE, "%s'%.*s' is not hex", where, length,
			scanner->at);
}

/* The length of what is at @text if that is not data, or else 0. */
static size_t filler_length(const char *text)
{
	const char *end;

	if (strncmp(text, "/*", 2) != 0)
		return separator_length(text) ?: label_length(text);
	end = strstr(text + 2, "*/");
	return end ? end + 2 - text : 0;
}

static bool at_ellipsis(const char *text)
{
	static const char *const ellipses[] = { "...", "\xe2\x80\xa6", NULL };
	const size_t length = prefix_length(text, ellipses);

	return length &&
	       !text[length + strspn(text + length, SEPARATORS LINE_ENDS)];
}

/* A hyphen is one, where no digit leads it. */
static bool at_sign(const struct scanner *scanner)
{
	const char *at = scanner->at;

	return *at == '-' && isxdigit((unsigned char)at[1]) &&
	       (!scanner->groups->count || strchr(BLANKS, at[-1]));
}

/* Whether @text is all that the group which was just read shows as. */
static bool shows_group(const struct scanner *scanner, const char *text)
{
	struct hex_groups groups = *scanner->groups;
	const struct hex_group *group = &groups.all[groups.count++];
	const struct scanner tail = { .groups = &groups,
				      .at = text,
				      .line_first = scanner->line_first };

	return group->count > 1 && hex_group_byte(group, 2) == (u8)*text &&
	       at_ascii_column(&tail);
}

/* A dump's last group is no label, though its text may start with = or :. */
static bool ends_row(const struct scanner *scanner, const char *after)
{
	const size_t gap = after ? strspn(after, BLANKS) : 0;

	return gap > 1 && (scanner->addressed ||
			   scanner->groups->count > scanner->line_first ||
			   shows_group(scanner, after + gap));
}

static int scan_item(struct scanner *scanner)
{
	struct hex_groups *groups = scanner->groups;
	struct hex_group *group = &groups->all[groups->count];
	const char *at = scanner->at;
	const char *after = read_group(at, group, scanner->store_end);
	const size_t filler = ends_row(scanner, after) ? 0 : filler_length(at);

	if (!strchr(BLANKS, *at) && at_line_tail(scanner, after)) {
		scanner->at += strcspn(at, LINE_ENDS);
	} else if (filler && !at_sign(scanner)) {
		scanner->addressed |= is_address(at);
		scanner->at += filler;
	} else if (after) {
		group->line = scanner->line;
		groups->addressed |= !groups->count && scanner->addressed;
		groups->count++;
		scanner->store_end += group->count;
		scanner->at = after;
	} else if (at_ellipsis(at)) {
		groups->elided = true;
		scanner->at += strlen(at);
	} else {
		return refuse(scanner);
	}
	return STATUS_DONE;
}

int hex_scan(struct hex_groups *groups, const char *text)
{
	const char *second = text + strcspn(text, LINE_ENDS);
	struct scanner scanner = { .groups = groups, .at = text, .line = 1 };
	int status = STATUS_DONE;

	*groups = (struct hex_groups){
		.all = must(
			calloc(HEX_BYTES_MAX * 2 + 1, sizeof(*groups->all))),
		.store = must(malloc(strlen(text) + 1)),
		.has_lines = second[strspn(second, LINE_ENDS)],
	};
	scanner.store_end = groups->store;
	while (!status && *scanner.at) {
		if (strchr(LINE_ENDS, *scanner.at)) {
			scanner.line += strncmp(scanner.at++, "\r\n", 2) != 0;
			scanner.line_first = groups->count;
			scanner.addressed = false;
		} else if (groups->count == HEX_BYTES_MAX * 2) {
			status = complain(STATUS_USAGE, HEX_TOO_LONG);
		} else {
			status = scan_item(&scanner);
		}
	}
	return status;
}
