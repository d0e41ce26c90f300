/* SPDX-License-Identifier: MIT */
/* Options, and their values as people type them. */
#ifndef TOOLS_VALUE_H
#define TOOLS_VALUE_H

#include <common/base.h>

/* For a macro that stands for several arguments, or entries of a table. */
#define LIST(...) __VA_ARGS__

/* The value of a numeric option that was not given. */
#define UNSET U64_MAX

enum value_kind {
	VALUE_FLAG, /* bool */
	VALUE_TEXT, /* const char * */
	VALUE_NUMBER, /* u64, from min to max */
	VALUE_BYTES, /* the same, and may end in K, M or G */
	VALUE_SECONDS, /* u64, in milliseconds from min to max */
	VALUE_FRACTION, /* double, from 0 to 1 */
	VALUE_CHOICE, /* u64: which of the placeholder's "a|b" */
};

/* Lists of these end with an entry that has no name. */
struct setting {
	const char *name;
	const char *placeholder;
	const char *help;
	enum value_kind kind;
	char letter;
	void *value;
	u64 min;
	u64 max;
};

/* Store @text in the setting's value. @label names it in a complaint. */
int value_parse(const struct setting *setting, const char *label,
		const char *text);
int value_parse_number(const char *label, const char *text, u64 max,
		       u64 *value);
/* Whether @text is a decimal or 0x number. It does not complain. */
bool value_is_number(const char *text, u64 *value);

#endif
