// SPDX-License-Identifier: MIT
/* Numbers, sizes, times and choices as people type them. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "tools/common/message.h"
#include "tools/common/value.h"

/* Returns what follows the number, or NULL. A leading 0 does not mean octal. */
static const char *scan_number(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end;
}

bool value_is_number(const char *text, u64 *value)
{
	const char *rest = scan_number(text, value);

	return rest && !*rest;
}

static bool is_size(const char *text, u64 *value)
{
	static const char units[] = "KMG";
	const char *rest = scan_number(text, value);
	const char *unit;

	if (!rest || !*rest)
		return rest;
	unit = strchr(units, toupper((unsigned char)*rest));
	if (!unit || (rest[1] && strcasecmp(rest + 1, "iB") != 0))
		return false;
	return !__builtin_mul_overflow(*value, 1024U << 10 * (unit - units),
				       value);
}

static bool is_real(const char *text, double min, double max, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && *value >= min && *value <= max;
}

static int parse_integer(const struct setting *setting, const char *label,
			 const char *text)
{
	const bool bytes = setting->kind == VALUE_BYTES;
	u64 *value = setting->value;

	if ((bytes ? is_size(text, value) : value_is_number(text, value)) &&
	    *value >= setting->min && *value <= setting->max)
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"%s is a number from %" PRIu64 " to %" PRIu64
			" (decimal or 0x%s), not '%s'",
			label, setting->min, setting->max,
			bytes ? "; K, M and G mean KiB, MiB and GiB" : "",
			text);
}

static int parse_seconds(const struct setting *setting, const char *label,
			 const char *text)
{
	const double min = (double)setting->min / 1000;
	const double max = (double)setting->max / 1000;
	double seconds;

	if (!is_real(text, min, max, &seconds))
		return complain(STATUS_USAGE,
				"%s is from %g to %.0f seconds, not '%s'",
				label, min, max, text);
	*(u64 *)setting->value = llround(seconds * 1000);
	return STATUS_DONE;
}

static int parse_choice(const struct setting *setting, const char *label,
			const char *text)
{
	const char *choice = setting->placeholder;

	for (u64 index = 0; *choice; index++) {
		const size_t length = strcspn(choice, "|");

		if (strlen(text) == length &&
		    !strncasecmp(text, choice, length)) {
			*(u64 *)setting->value = index;
			return STATUS_DONE;
		}
		choice += length + (choice[length] == '|');
	}
	return complain(STATUS_USAGE, "%s is one of %s, not '%s'", label,
			setting->placeholder, text);
}

int value_parse(const struct setting *setting, const char *label,
		const char *text)
{
	switch (setting->kind) {
	case VALUE_FLAG:
		*(bool *)setting->value = true;
		break;
	case VALUE_TEXT:
		if (!*text)
			return complain(STATUS_USAGE, "%s is empty", label);
		*(const char **)setting->value = text;
		break;
	case VALUE_NUMBER:
	case VALUE_BYTES:
		return parse_integer(setting, label, text);
	case VALUE_SECONDS:
		return parse_seconds(setting, label, text);
	case VALUE_FRACTION:
		if (!is_real(text, 0, 1, setting->value))
			return complain(
				STATUS_USAGE,
				"%s is from 0 to 1, such as 0.02, not '%s'",
				label, text);
		break;
	case VALUE_CHOICE:
		return parse_choice(setting, label, text);
	}
	return STATUS_DONE;
}

int value_parse_number(const char *label, const char *text, u64 max, u64 *value)
{
	struct setting setting = { .kind = VALUE_NUMBER, .max = max };

	setting.value = value;
	return parse_integer(&setting, label, text);
}
