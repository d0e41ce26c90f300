// SPDX-License-Identifier: MIT
/* From evidence to a bundle. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/doctor/bundle.h"
#include "tools/doctor/gather.h"
#include "tools/doctor/schema.h"

static u64 number_at(const void *field, size_t size)
{
	switch (size) {
	case sizeof(u8):
		return *(const u8 *)field;
	case sizeof(u16):
		return *(const u16 *)field;
	case sizeof(u32):
		return *(const u32 *)field;
	default:
		return *(const u64 *)field;
	}
}

static void put_drops(struct json_object *record, const u64 *drops)
{
	for (unsigned int i = 0; i < RIOVC_DROP_COUNT; i++)
		if (drops[i])
			put_number(record, riovc_drop_name(i), drops[i]);
}

static void put_registers(struct json_object *record,
			  const struct riovc_snapshot *snapshot)
{
	for (unsigned int i = 0; register_key(i); i++)
		if (riovc_snapshot_has(snapshot, i))
			put_number(record, register_key(i), snapshot->regs[i]);
}

/* It goes as deep as the schema, and no deeper. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void put_members(struct json_object *record, const struct member *member,
			const void *base)
{
	for (; member->key; member++) {
		const void *field = (const char *)base + member->offset;
		const struct any_list *list = field;
		const char *key = member->key;
		struct json_object *items;

		switch (member->kind) {
		case MEMBER_FLAG:
			put_flag(record, key, *(const bool *)field);
			break;
		case MEMBER_NUMBER:
			put_number(record, key, number_at(field, member->size));
			break;
		case MEMBER_OPTIONAL:
			put_optional(record, key, *(const s32 *)field);
			break;
		case MEMBER_SIGHT:
			put_text(record, key, sight_name(*(const u32 *)field));
			break;
		case MEMBER_NAME:
		case MEMBER_TEXT:
			put_text(record, key, *(char *const *)field);
			break;
		case MEMBER_DROPS:
			put_drops(put_record(record, key), field);
			break;
		case MEMBER_REGISTERS:
			put_registers(put_record(record, key), field);
			break;
		case MEMBER_RECORD:
			put_members(put_record(record, key), member->members,
				    field);
			break;
		case MEMBER_LIST:
			items = put_list(record, key);
			for (u32 i = 0; i < list->count; i++)
				put_members(add_record(items), member->members,
					    (const char *)list->items +
						    i * member->size);
			break;
		}
	}
}

/* A plan may be in UTF-16, which no JSON string can hold. */
static void put_plan(struct json_object *bundle, const char *text, size_t size)
{
	char *hex;

	if (!memchr(text, 0, size)) {
		put_text(bundle, "plan", text);
		return;
	}
	hex = must(calloc(size + 1, 2));
	for (size_t i = 0; i < size; i++)
		sprintf(hex + 2 * i, "%02x", (u8)text[i]);
	put_text(bundle, "plan_hex", hex);
	free(hex);
}

static int check_counts(const struct evidence *evidence, const char *path)
{
	for (const struct member *member = evidence_members; member->key;
	     member++) {
		const struct any_list *list =
			(const void *)((const char *)evidence + member->offset);

		if (member->kind == MEMBER_LIST && list->count > member->max)
			return complain(STATUS_FAILED,
					"%s: a bundle holds %u %s, not %u",
					path, member->max, member->key,
					list->count);
	}
	return STATUS_DONE;
}

static int write_text(const char *text, const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "we") : stdout;
	bool written = file && fprintf(file, "%s\n", text) >= 0;

	if (file && (file == stdout ? fflush(file) : fclose(file)))
		written = false;
	if (written)
		return STATUS_DONE;
	return complain(STATUS_FAILED, "cannot write %s: %m", path);
}

int bundle_save(const struct evidence *evidence, const char *path)
{
	struct json_object *bundle = new_record();
	const char *text;
	int status;

	put_text(bundle, "format", BUNDLE_FORMAT);
	put_number(bundle, "version", BUNDLE_VERSION);
	put_members(bundle, evidence_members, evidence);
	if (evidence->plan_text)
		put_plan(bundle, evidence->plan_text, evidence->plan_size);

	text = must((char *)json_object_to_json_string_ext(
		bundle, JSON_C_TO_STRING_NOSLASHESCAPE));
	status = check_counts(evidence, path);
	if (!status)
		status = bundle_check_size(text, strlen(text) + 1, path,
					   STATUS_FAILED);
	if (!status)
		status = write_text(text, path);
	json_object_put(bundle);
	return status;
}

int bundle_capture(struct survey *survey, const char *path)
{
	struct evidence evidence = {};
	int status = gather_survey(&evidence, survey);

	if (!status)
		status = bundle_save(&evidence, path);
	evidence_free(&evidence);
	return status;
}
