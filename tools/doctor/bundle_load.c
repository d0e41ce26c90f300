// SPDX-License-Identifier: MIT
/*
 * From a bundle, which may hold anything, to evidence. A key that is absent or
 * null leaves its field empty, and one that is unknown is passed over.
 */
#include <inttypes.h>
#include <json.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/doctor/bundle.h"
#include "tools/doctor/evidence.h"
#include "tools/doctor/schema.h"

#define BYTES_MAX ((size_t)BUNDLE_MIB_MAX << 20)
#define UTF8_BOM "\xef\xbb\xbf"

/* Where in which file a value is. */
struct spot {
	const char *path;
	char keys[128];
};

static struct spot spot_within(const struct spot *outer, const char *key)
{
	struct spot spot = { .path = outer->path };

	snprintf(spot.keys, sizeof(spot.keys), "%.80s%s%.40s", outer->keys,
		 *outer->keys && *key != '[' ? "." : "", key);
	return spot;
}

static int expected(const struct spot *spot, const char *what)
{
	return complain(STATUS_USAGE, "%s: %s must be %s", spot->path,
			spot->keys, what);
}

/* Programs such as jq rewrite a time as 1.7e+18. */
static bool is_whole(struct json_object *value)
{
	const double real = json_object_get_double(value);

	if (json_object_is_type(value, json_type_double))
		return real >= 0 && real < (double)U64_MAX &&
		       real == floor(real);
	return json_object_is_type(value, json_type_int) && real >= 0;
}

static int read_number(const struct spot *spot, struct json_object *value,
		       u64 max, u64 *number)
{
	*number = is_whole(value) ? json_object_get_uint64(value) : 0;
	if (!value || (is_whole(value) && *number <= max))
		return STATUS_DONE;
	return complain(STATUS_USAGE,
			"%s: %s must be a whole number from 0 to %" PRIu64,
			spot->path, spot->keys, max);
}

static int read_sized(const struct spot *spot, struct json_object *value,
		      void *field, size_t size)
{
	u64 number;
	const int status = read_number(spot, value, U64_MAX >> (64 - 8 * size),
				       &number);

	if (size == sizeof(u8))
		*(u8 *)field = number;
	else if (size == sizeof(u16))
		*(u16 *)field = number;
	else if (size == sizeof(u32))
		*(u32 *)field = number;
	else
		*(u64 *)field = number;
	return status;
}

static int read_optional(const struct spot *spot, struct json_object *value,
			 s32 *field)
{
	u64 number;
	const int status = read_number(spot, value, INT32_MAX, &number);

	*field = value ? (s32)number : -1;
	return status;
}

static int read_text(const struct spot *spot, struct json_object *value,
		     char **field)
{
	const size_t length = json_object_get_string_len(value);

	if (!length || length > BUNDLE_TEXT_MAX ||
	    strlen(json_object_get_string(value)) != length)
		return complain(STATUS_USAGE,
				"%s: %s must be a text of 1 to %d bytes",
				spot->path, spot->keys, BUNDLE_TEXT_MAX);
	*field = must(strdup(json_object_get_string(value)));
	return STATUS_DONE;
}

static bool is_text(struct json_object *value, const char *text)
{
	return json_object_is_type(value, json_type_string) &&
	       !strcmp(json_object_get_string(value), text);
}

static int read_sight(const struct spot *spot, struct json_object *value,
		      u32 *sight)
{
	for (*sight = SIGHT_UNTRIED; *sight <= SIGHT_WRONG_PART; ++*sight)
		if (!value || is_text(value, sight_name(*sight)))
			return STATUS_DONE;
	return expected(spot, "a word such as \"read\"");
}

static int read_drops(const struct spot *outer, struct json_object *record,
		      u64 *drops)
{
	int status = STATUS_DONE;

	for (unsigned int i = 0; !status && i < RIOVC_DROP_COUNT; i++) {
		const char *key = riovc_drop_name(i);
		const struct spot spot = spot_within(outer, key);

		status = read_number(&spot, json_object_object_get(record, key),
				     U64_MAX, &drops[i]);
	}
	return status;
}

static int read_registers(const struct spot *outer, struct json_object *record,
			  struct riovc_snapshot *snapshot)
{
	int status = STATUS_DONE;

	for (unsigned int i = 0; !status && register_key(i); i++) {
		const struct spot spot = spot_within(outer, register_key(i));
		struct json_object *value =
			json_object_object_get(record, register_key(i));

		status = read_sized(&spot, value, &snapshot->regs[i],
				    sizeof(u32));
		snapshot->present |= (u64) !!value << i;
	}
	return status;
}

/* These go as deep as the schema, whatever the bundle holds. */
/* NOLINTBEGIN(misc-no-recursion) */
static int read_members(const struct spot *outer, struct json_object *record,
			const struct member *member, void *base);

static int read_list(const struct spot *outer, struct json_object *items,
		     const struct member *member, struct any_list *list)
{
	int status = STATUS_DONE;

	if (!json_object_is_type(items, json_type_array))
		return expected(outer, "a list");
	if (json_object_array_length(items) > member->max)
		return complain(STATUS_USAGE, "%s: it has more than %u %s",
				outer->path, member->max, member->key);

	list->count = json_object_array_length(items);
	list->items = must(calloc(list->count + 1, member->size));
	for (u32 i = 0; !status && i < list->count; i++) {
		struct json_object *item = json_object_array_get_idx(items, i);
		char index[sizeof("[4294967295]")];
		struct spot spot;

		snprintf(index, sizeof(index), "[%u]", i);
		spot = spot_within(outer, index);
		if (!json_object_is_type(item, json_type_object))
			return expected(&spot, "an object");
		status = read_members(&spot, item, member->members,
				      (char *)list->items + i * member->size);
	}
	return status;
}

static int read_member(const struct spot *spot, struct json_object *value,
		       const struct member *member, void *field)
{
	switch (member->kind) {
	case MEMBER_FLAG:
		*(bool *)field = json_object_get_boolean(value);
		if (value && !json_object_is_type(value, json_type_boolean))
			return expected(spot, "true or false");
		return STATUS_DONE;
	case MEMBER_NUMBER:
		return read_sized(spot, value, field, member->size);
	case MEMBER_OPTIONAL:
		return read_optional(spot, value, field);
	case MEMBER_SIGHT:
		return read_sight(spot, value, field);
	case MEMBER_NAME:
		return read_text(spot, value, field);
	case MEMBER_TEXT:
		return value ? read_text(spot, value, field) : STATUS_DONE;
	case MEMBER_LIST:
		return value ? read_list(spot, value, member, field) :
			       STATUS_DONE;
	default:
		break;
	}

	if (!value)
		return STATUS_DONE;
	if (!json_object_is_type(value, json_type_object))
		return expected(spot, "an object");
	if (member->kind == MEMBER_DROPS)
		return read_drops(spot, value, field);
	if (member->kind == MEMBER_REGISTERS)
		return read_registers(spot, value, field);
	return read_members(spot, value, member->members, field);
}

static int read_members(const struct spot *outer, struct json_object *record,
			const struct member *member, void *base)
{
	int status = STATUS_DONE;

	for (; !status && member->key; member++) {
		const struct spot spot = spot_within(outer, member->key);

		status = read_member(
			&spot, json_object_object_get(record, member->key),
			member, (char *)base + member->offset);
	}
	return status;
}
/* NOLINTEND(misc-no-recursion) */

static int read_plan(const struct spot *top, struct json_object *bundle,
		     struct evidence *evidence)
{
	struct json_object *hex = json_object_object_get(bundle, "plan_hex");
	struct json_object *plan =
		hex ?: json_object_object_get(bundle, "plan");
	const struct spot spot = spot_within(top, hex ? "plan_hex" : "plan");
	const size_t size = json_object_get_string_len(plan);
	const char *text;

	if (!plan)
		return STATUS_DONE;
	if (!json_object_is_type(plan, json_type_string))
		return expected(&spot, "a text");
	text = json_object_get_string(plan);
	if (hex && (size % 2 || strspn(text, "0123456789abcdefABCDEF") != size))
		return expected(&spot, "pairs of hex digits");

	evidence->plan_size = hex ? size / 2 : size;
	evidence->plan_text = memcpy(must(malloc(size + 1)), text, size + 1);
	for (size_t i = 0; hex && i < evidence->plan_size; i++) {
		const char pair[] = { text[2 * i], text[2 * i + 1], 0 };

		evidence->plan_text[i] = (char)strtoul(pair, NULL, 16);
	}
	return STATUS_DONE;
}

static int read_bundle(struct evidence *evidence, struct json_object *bundle,
		       const char *path)
{
	struct json_object *version = json_object_object_get(bundle, "version");
	const struct spot top = { .path = path };
	int status;

	if (!is_text(json_object_object_get(bundle, "format"), BUNDLE_FORMAT))
		return complain(
			STATUS_USAGE,
			"%s is JSON, but not a bundle; 'rioctl doctor --save FILE' makes one",
			path);
	if (!json_object_is_type(version, json_type_int) ||
	    json_object_get_int64(version) != BUNDLE_VERSION)
		return complain(
			STATUS_USAGE,
			"%s is a bundle of version %.20s, and this rioctl reads version %d",
			path, json_object_to_json_string(version),
			BUNDLE_VERSION);
	if (!json_object_object_get(bundle, "setup"))
		return complain(STATUS_USAGE, "%s: setup is missing", path);

	status = read_members(&top, bundle, evidence_members, evidence);
	if (!status)
		status = read_plan(&top, bundle, evidence);
	return status ?: evidence_connect(evidence, path);
}

int bundle_check_size(const char *text, size_t size, const char *path,
		      int status)
{
	size_t openers = 0, commas = 0;

	if (size > BYTES_MAX)
		return complain(status, "%s: a bundle is at most %d MiB", path,
				BUNDLE_MIB_MAX);
	for (size_t i = 0; i < size; i++) {
		openers += text[i] == '{' || text[i] == '[';
		commas += text[i] == ',';
	}
	if (openers <= BUNDLE_OPENERS_MAX && commas <= BUNDLE_COMMAS_MAX)
		return STATUS_DONE;
	return complain(
		status,
		"%s: a bundle has at most %d objects and lists, and %d values",
		path, BUNDLE_OPENERS_MAX, BUNDLE_COMMAS_MAX);
}

static int refuse_syntax(struct json_tokener *tokener, const char *text,
			 const char *path)
{
	const enum json_tokener_error error = json_tokener_get_error(tokener);
	const size_t end = json_tokener_get_parse_end(tokener);
	unsigned int line = 1;

	for (size_t i = 0; i < end; i++)
		line += text[i] == '\n';
	if (error == json_tokener_error_depth)
		return complain(STATUS_USAGE,
				"%s:%u: a bundle nests at most %d deep", path,
				line, BUNDLE_DEPTH_MAX);
	return complain(STATUS_USAGE, "%s:%u: not a bundle, which is JSON: %s",
			path, line, json_tokener_error_desc(error));
}

int bundle_parse(struct evidence *evidence, const char *text, size_t size,
		 const char *path)
{
	int status = bundle_check_size(text, size, path, STATUS_USAGE);
	struct json_tokener *tokener;
	struct json_object *bundle;

	if (status)
		return status;
	if (strlen(text) != size)
		return complain(
			STATUS_USAGE,
			"%s is binary or in UTF-16, and a bundle is JSON in UTF-8",
			path);
	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM)))
		text += strlen(UTF8_BOM);

	tokener = must(json_tokener_new_ex(BUNDLE_DEPTH_MAX));
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	bundle = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
	if (json_tokener_get_error(tokener) == json_tokener_success)
		status = read_bundle(evidence, bundle, path);
	else
		status = refuse_syntax(tokener, text, path);
	json_object_put(bundle);
	json_tokener_free(tokener);
	return status;
}

int bundle_load(struct evidence *evidence, const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "rbe") : stdin;
	/* It may be a pipe, with no size to ask. */
	char *text = must(malloc(BYTES_MAX + 2));
	const size_t size = file ? fread(text, 1, BYTES_MAX + 1, file) : 0;
	int status;

	text[size] = 0;
	if (file == stdin)
		path = "standard input";
	if (!file || ferror(file))
		status = complain(STATUS_USAGE, "cannot read %s: %m", path);
	else
		status = bundle_parse(evidence, text, size, path);
	if (file && file != stdin)
		fclose(file);
	free(text);
	return status;
}
