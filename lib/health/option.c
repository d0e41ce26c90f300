// SPDX-License-Identifier: MIT
/* Error settings as people type them, on a command line or in a plan. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include <common/regs.h>
#include <riovc/decode.h>

#include "lib/error.h"
#include "lib/health/settings.h"

#define SEPARATORS ", \t"

struct key {
	const char *name;
	/* Returns false, with no text, for a value that is not as @takes says. */
	bool (*parse)(const struct key *key, const char *text, double *value);
	const char *takes; /* for a choice, "a|b" */
	double min;
	double max;
	bool may_be_off; /* which is 0 */
};

/* In any letter case, and with _ for -. */
static bool is_word(const char *text, size_t length, const char *word,
		    size_t word_length)
{
	size_t i;

	for (i = 0; length == word_length && i < length; i++)
		if ((text[i] == '_' ? '-' : tolower((u8)text[i])) != word[i])
			return false;
	return length == word_length;
}

static bool parse_choice(const struct key *key, const char *text, double *value)
{
	const char *choice = key->takes;
	unsigned int index;

	for (index = 0; *choice; index++) {
		const size_t length = strcspn(choice, "|");

		*value = index;
		if (is_word(text, strlen(text), choice, length))
			return true;
		choice += length + (choice[length] == '|');
	}
	return false;
}

/* Returns what follows the number, or NULL. */
static const char *scan(const char *text, double *value)
{
	char *end;

	if (!isdigit((u8)*text) && *text != '.')
		return NULL;
	*value = strtod(text, &end);
	return end == text ? NULL : end + strspn(end, " ");
}

static bool in_range(const struct key *key, double value)
{
	/* A unit's factor is not exact. */
	return value >= key->min * (1 - 1e-9) && value <= key->max * (1 + 1e-9);
}

static bool parse_count(const struct key *key, const char *text, double *value)
{
	const char *rest = scan(text, value);

	return rest && !*rest && in_range(key, *value) && *value == (u32)*value;
}

static bool parse_cap(const struct key *key, const char *text, double *value)
{
	return parse_count(key, text, value) &&
	       (*value == 2 || *value == 4 || *value == 16);
}

struct unit {
	const char *name;
	double factor;
};

static bool parse_in(const struct unit *unit, const struct key *key,
		     const char *text, double *value)
{
	const char *rest = scan(text, value);

	while (rest && unit->name && strcasecmp(rest, unit->name) != 0)
		unit++;
	if (!rest || !unit->name)
		return false;
	*value *= unit->factor;
	return in_range(key, *value);
}

static bool parse_time(const struct key *key, const char *text, double *value)
{
	static const struct unit units[] = {
		{ "ns", 1e-9 },
		{ "us", 1e-6 },
		{ "\xc2\xb5s", 1e-6 },
		{ "\xce\xbcs", 1e-6 },
		{ "ms", 1e-3 },
		{ "s", 1 },
		{},
	};

	return parse_in(units, key, text, value);
}

static bool parse_rate(const struct key *key, const char *text, double *value)
{
	static const struct unit units[] = {
		{ "", 1 },
		{ "/s", 1 },
		{ "/min", 1.0 / 60 },
		{ "/h", 1.0 / 3600 },
		{},
	};

	return parse_in(units, key, text, value);
}

static bool parse_target(const struct key *key, const char *text, double *value)
{
	*value = strcasecmp(text, "here") ? PORT_WRITES_KEEP : PORT_WRITES_HERE;
	return *value == PORT_WRITES_HERE || !strcasecmp(text, "keep") ||
	       parse_count(key, text, value);
}

#define TIME "a time with its unit (ns, us, ms or s), "

static const struct key keys[KEYS] = {
	[KEY_PRESET] = { "preset", parse_choice, "off|bringup|production" },
	[KEY_ERRORS] = { "errors" },
	[KEY_TOLERATE] = { "tolerate", parse_rate,
			   "errors a second, from 0.0001 to 1000, or 0", 0.0001,
			   1000, true },
	[KEY_DEGRADED] = { "degraded", parse_count,
			   "a burst of 1 to 255 errors, or off", 1, 255, true },
	[KEY_FAILED] = { "failed", parse_count,
			 "a burst of 1 to 255 errors, or off", 1, 255, true },
	[KEY_CAP] = { "cap", parse_cap, "2, 4, 16 or off", 2, 16, true },
	[KEY_ON_FAILED] = { "on-failed", parse_choice,
			    "retry|stop|drop|drop-refused" },
	[KEY_LINK_TIMEOUT] = { "link-timeout", parse_time,
			       TIME "from 5us to 4.5s", 5e-6, 4.5 },
	[KEY_RESPONSE_TIMEOUT] = { "response-timeout", parse_time,
				   TIME "from 10us to 4.5s", 10e-6, 4.5 },
	[KEY_TTL] = { "ttl", parse_time, TIME "from 10us to 4.2s, or off",
		      10e-6, 4.2, true },
	[KEY_RETRY_LIMIT] = { "retry-limit", parse_count,
			      "1 to 255 retries, or off", 1, 255, true },
	[KEY_LOGICAL_RETRY_LIMIT] = { "logical-retry-limit", parse_count,
				      "1 to 255 retries, or off", 1, 255,
				      true },
	[KEY_PORT_WRITES] = { "port-writes", parse_target,
			      "here, keep, or an id", 0, 0xfffe },
	[KEY_POLL] = { "poll", parse_time, TIME "from 10ms to 60s, or off",
		       0.01, 60, true },
	[KEY_UNCONFIRMED] = { "unconfirmed", parse_choice, "false|true" },
};

static bool means_off(const char *text)
{
	double value;
	const char *rest = scan(text, &value);

	return (rest && !*rest && value == 0) || !strcasecmp(text, "off") ||
	       !strcasecmp(text, "none") || !strcasecmp(text, "never");
}

static u32 mask_if_named(const struct riovc_error_type *type, const char *name,
			 size_t length)
{
	return type && is_word(name, length, type->name, strlen(type->name)) ?
		       type->mask :
		       0;
}

static bool find_errors(const char *name, size_t length, u32 *port,
			u32 *logical)
{
	const bool all = is_word(name, length, "all", strlen("all"));
	u32 bit;

	*port = all ? REG_DETECT_SERIAL : 0;
	*logical = all ? REG_LOGICAL_COMMON : 0;
	for (bit = 1; bit; bit <<= 1) {
		*port |= mask_if_named(riovc_port_error(bit), name, length);
		*logical |= mask_if_named(riovc_logical_error(0, bit), name,
					  length);
	}
	return *port || *logical ||
	       is_word(name, length, "none", strlen("none"));
}

/* Bare names are the whole set. With + or - they change what there is. */
static int parse_errors(struct riovc_err_settings *settings, const char *text)
{
	struct err_change port = {}, logical = {};
	bool replaces = false;

	text += strspn(text, SEPARATORS);
	if (!*text)
		return fail(
			-EINVAL,
			"errors names no error; to count nothing, give none");
	while (*text) {
		const bool removes = *text == '-',
			   bare = !removes && *text != '+';
		const char *name = text + !bare;
		const size_t length = strcspn(name, SEPARATORS);
		u32 in_port, in_logical;

		if (!find_errors(name, length, &in_port, &in_logical))
			return fail(
				-EINVAL,
				"no error is named '%.*s'; `rioctl err list` has the names",
				(int)min_t(size_t, length, 64), name);
		*(removes ? &port.remove : &port.add) |= in_port;
		*(removes ? &logical.remove : &logical.add) |= in_logical;
		replaces |= bare;
		text = name + length + strspn(name + length, SEPARATORS);
	}
	settings->port = port;
	settings->logical = logical;
	settings->replaces = replaces;
	settings->given |= BIT(KEY_ERRORS);
	return 0;
}

int riovc_err_option(struct riovc_err_settings *settings, const char *name,
		     const char *text)
{
	const struct key *key = keys;
	double value = 0;

	while (!is_word(name, strlen(name), key->name, strlen(key->name)))
		if (++key == keys + KEYS)
			return fail(-EINVAL,
				    "no error setting is named '%.64s'", name);
	if (!key->parse)
		return parse_errors(settings, text);

	if (!(key->may_be_off && means_off(text)) &&
	    !key->parse(key, text, &value))
		return fail(-EINVAL, "%s is %s%s, not '%.64s'", key->name,
			    key->parse == parse_choice ? "one of " : "",
			    key->takes, text);
	settings->values[key - keys] = value;
	settings->given |= BIT(key - keys);
	return 0;
}

const char *riovc_err_key(unsigned int index)
{
	return index < KEYS ? keys[index].name : NULL;
}

int riovc_err_new(struct riovc_err_settings **settings)
{
	*settings = calloc(1, sizeof(**settings));
	return *settings ? 0 : fail_memory();
}

void riovc_err_free(struct riovc_err_settings *settings)
{
	free(settings);
}
