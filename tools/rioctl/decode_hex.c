// SPDX-License-Identifier: MIT
/* Which of the groups of digits are data, and how wide each is. */
#include <stdlib.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/rioctl/data.h"
#include "tools/rioctl/decode_hex.h"

#define WORD_DIGITS 8
#define ADDRESS_DIGITS_MAX 16
#define DUMP_ROW_BYTES 16
/* With no option, hexdump and od have so many, and swap each pair of bytes. */
#define SWAPPING_DUMP_DIGITS 7

#define GROUP(group) \
	LIST((int)min_t(size_t, (group)->count, 40), (group)->digits)

static int read_input(char **text)
{
	struct input input;
	size_t length = 0;
	int status;

	if (isatty(STDIN_FILENO))
		message_print("paste the hex, and end with Ctrl-D");
	*text = must(calloc(HEX_TEXT_MAX + 2, 1));
	status = input_open(&input, NULL) ?:
			 input_read(&input, (u8 *)*text, HEX_TEXT_MAX + 1,
				    &length);
	if (!status && strlen(*text) < length)
		return complain(
			STATUS_USAGE,
			"the input is binary or UTF-16, not plain text; pass it through xxd or iconv");
	return status;
}

static char *join(char **operands)
{
	size_t size = 1;
	char *text, *end;

	for (char **operand = operands; *operand; operand++)
		size += strlen(*operand) + 1;
	text = must(calloc(size, 1));
	for (end = text; *operands; operands++)
		end = stpcpy(stpcpy(end, *operands), " ");
	return text;
}

static u64 value_of(const struct hex_group *group, unsigned int base)
{
	u64 value = 0;

	for (size_t end = 1; end <= group->count; end++)
		value = value * base + hex_group_byte(group, end) % 16;
	return value;
}

static bool is_in_base(const struct hex_group *group, unsigned int base)
{
	for (size_t end = 1; end <= group->count; end++)
		if (hex_group_byte(group, end) % 16 >= base)
			return false;
	return true;
}

static bool starts_line(const struct hex_groups *groups, size_t index)
{
	return !index || groups->all[index].line != groups->all[index - 1].line;
}

/*
 * Whether each line's first number counts the bytes of the lines before it. A
 * column of addresses never gets narrower.
 */
static bool lines_count_up(const struct hex_groups *groups, unsigned int base)
{
	const struct hex_group *all = groups->all;
	u64 expected = value_of(all, base);

	if (!is_in_base(all, base) || starts_line(groups, 1) ||
	    all[groups->count - 1].line == all->line)
		return false;
	for (size_t i = 1; i < groups->count; i++) {
		if (!starts_line(groups, i))
			expected += all[i].count / 2;
		else if (all[i].count < all->count ||
			 !is_in_base(&all[i], base) ||
			 value_of(&all[i], base) != expected)
			return false;
	}
	return true;
}

/* Whether it is one line, whose first group is wider than all the others. */
static bool is_one_row(const struct hex_groups *groups)
{
	const struct hex_group *all = groups->all;

	for (size_t i = 1; i < groups->count; i++)
		if (all[i].line != all->line || all[i].count != all[1].count)
			return false;
	return groups->count > 3 && all->count > all[1].count && !all[1].marked;
}

/* One with a colon has gone already, as a label. */
static int drop_address_column(struct hex_groups *groups)
{
	const struct hex_group first = groups->all[0];
	unsigned int line = 0;
	size_t kept = 0;

	if (groups->addressed || groups->count < 2 ||
	    first.count < HEX_ADDRESS_DIGITS_MIN ||
	    first.count > ADDRESS_DIGITS_MAX)
		return STATUS_DONE;
	if (!lines_count_up(groups, 16) && !lines_count_up(groups, 8)) {
		if (!is_one_row(groups) ||
		    value_of(&first, 16) % DUMP_ROW_BYTES)
			return STATUS_DONE;
		if (value_of(&first, 16))
			return complain(
				STATUS_USAGE,
				"'%.*s' may be a dump's address or data; put a colon after it, or group it like the rest",
				GROUP(&first));
	}
	if (first.count == SWAPPING_DUMP_DIGITS && groups->all[1].count > 2)
		return complain(
			STATUS_USAGE,
			"hexdump and od print groups in their machine's byte order, which is unknown; use 'hexdump -C' or xxd");
	for (size_t i = 0; i < groups->count; i++) {
		if (groups->all[i].line == line)
			groups->all[kept++] = groups->all[i];
		else
			line = groups->all[i].line;
	}
	groups->count = kept;
	return STATUS_DONE;
}

static size_t widest(const struct hex_groups *groups)
{
	size_t digits = 0;

	for (size_t i = 0; i < groups->count; i++)
		digits = max_t(size_t, digits, groups->all[i].count);
	return digits;
}

/*
 * A list as printf's %#x makes it has lost its leading zeros. Returns the digits
 * that each number stands for, or 0 if they stand for themselves.
 */
static size_t common_width(const struct hex_groups *groups)
{
	const size_t digits = widest(groups);
	const size_t width = digits <= 2 ? 2 : digits <= 4 ? 4 : WORD_DIGITS;

	if (digits > WORD_DIGITS || groups->count == 1)
		return 0;
	for (size_t i = 0; i < groups->count; i++) {
		const struct hex_group *group = &groups->all[i];

		if (group->count == width ||
		    (group->count == 1 && *group->digits == '0'))
			continue;
		if (!group->marked || *group->digits == '0')
			return 0;
	}
	return width;
}

/* Whether a group among words may be either a few bytes or a small word. */
static bool is_in_doubt(const struct hex_groups *groups, size_t index,
			size_t width)
{
	const struct hex_group *group = &groups->all[index];
	const bool last = index + 1 == groups->count;

	if (widest(groups) != WORD_DIGITS || group->count == WORD_DIGITS ||
	    *group->digits == '0' || !index)
		return false;
	/* Only a packet's CRC is so likely to stand alone at the end. */
	if (width)
		return last && group->count == 4 &&
		       group[-1].count == WORD_DIGITS;
	return !last && group[-1].count == WORD_DIGITS &&
	       group[1].count != group->count;
}

static int check_group(const struct hex_groups *groups, size_t index,
		       size_t width)
{
	const struct hex_group *group = &groups->all[index];

	if (!width && group->count % 2)
		return complain(
			STATUS_USAGE,
			"'%.*s' has an odd number of digits, %zu; one is missing, or a leading zero is",
			GROUP(group), group->count);
	if (is_in_doubt(groups, index, width))
		return complain(
			STATUS_USAGE,
			"'%.*s' may be just those bytes, or a word without its leading zeros; write all 8 digits of each word, or only bytes",
			GROUP(group));
	return STATUS_DONE;
}

static int pack(struct hex *hex, const struct hex_groups *groups, size_t words)
{
	const bool as_words = groups->count == words &&
			      widest(groups) <= WORD_DIGITS;
	const size_t width = as_words ? WORD_DIGITS : common_width(groups);

	for (size_t i = 0; i < groups->count; i++) {
		const struct hex_group *group = &groups->all[i];
		const size_t bytes = (width ?: group->count) / 2;
		const int status = as_words ? STATUS_DONE :
					      check_group(groups, i, width);

		if (status)
			return status;
		if (bytes > HEX_BYTES_MAX - hex->length)
			return complain(STATUS_USAGE, HEX_TOO_LONG);
		hex->length += bytes;
		for (size_t back = 0; 2 * back < group->count; back++)
			hex->bytes[hex->length - 1 - back] =
				hex_group_byte(group, group->count - 2 * back);
	}
	return STATUS_DONE;
}

/* A register's value may have come from a wider variable. */
static void trim_zeros(struct hex_group *group)
{
	while (group->count > WORD_DIGITS && *group->digits == '0') {
		group->digits++;
		group->count--;
	}
}

static int parse(struct hex *hex, const char *text, size_t words)
{
	struct hex_groups groups;
	int status;

	if (strlen(text) > HEX_TEXT_MAX)
		return complain(STATUS_USAGE, "the input has over %u bytes",
				HEX_TEXT_MAX);
	status = hex_scan(&groups, text);
	if (!status && groups.count != words)
		status = drop_address_column(&groups);
	if (!status && !groups.count)
		status = complain(STATUS_USAGE, "there is no hex to decode");
	if (!status && words == 1 && groups.count == 1) {
		trim_zeros(groups.all);
		if (groups.all->count > WORD_DIGITS)
			status = complain(
				STATUS_USAGE,
				"'%.*s' has over 32 bits; input is always hex",
				GROUP(groups.all));
	}
	status = status ?: pack(hex, &groups, words);
	hex->elided = groups.elided;
	free(groups.all);
	free(groups.store);
	return status;
}

int hex_read(struct hex *hex, char **operands, size_t words)
{
	char *text = NULL;
	int status = STATUS_DONE;

	*hex = (struct hex){};
	if (!*operands || (!strcmp(*operands, "-") && !operands[1]))
		status = read_input(&text);
	else
		text = join(operands);
	status = status ?: parse(hex, text, words);
	free(text);
	return status;
}

u32 hex_word(const u8 *bytes)
{
	__be32 word;

	memcpy(&word, bytes, sizeof(word));
	return be32_to_cpu(word);
}

int hex_read_words(u32 *words, size_t count, char **operands, const char *what)
{
	struct hex hex;
	const int status = hex_read(&hex, operands, count);

	if (status)
		return status;
	if (hex.length != count * sizeof(u32))
		return complain(STATUS_USAGE,
				"%s, which make %zu bytes, not %zu", what,
				count * sizeof(u32), hex.length);
	for (size_t i = 0; i < count; i++)
		words[i] = hex_word(hex.bytes + i * sizeof(u32));
	return STATUS_DONE;
}
