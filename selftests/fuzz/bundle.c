// SPDX-License-Identifier: MIT
/*
 * riovc-test: fuzz -runs=2000 -max_len=16384
 * riovc-seeds: selftests/bundles
 * The doctor's bundles: loaded, judged by every rule, saved and loaded again.
 */
#include <json.h>
#include <stdlib.h>

#include "selftests/fuzz/support/fuzz.h"
#include "tools/doctor/bundle.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/gather.h"
#include "tools/doctor/schema.h"
#include "tools/common/message.h"
#include "tools/common/output.h"

/* Saving refers to it. Left undefined, it would bring in all of rioctl. */
int gather_survey(struct evidence *evidence, struct survey *survey)
{
	abort();
}

static int load(struct evidence *evidence, const char *text, size_t size)
{
	int status;

	printing_begin(false);
	status = bundle_parse(evidence, text, size, "input");
	printing_end(status);
	return status;
}

/* The caller frees what these two return. */
static char *judge(const struct evidence *evidence, bool json)
{
	struct diagnosis diagnosis;
	struct printed printed;
	bool faulty = false;
	int status;

	printing_begin(json);
	diagnose(&diagnosis, evidence);
	status = diagnosis_print(&diagnosis);
	printed = printing_end(status);
	for_each_in(finding, diagnosis.findings) {
		INVARIANT(*finding->evidence && finding->next &&
			  *finding->next);
		faulty |= !finding->advice;
	}
	INVARIANT(status == (faulty ? STATUS_FAILED : STATUS_DONE));
	diagnosis_free(&diagnosis);
	return must(strdup(printed.out));
}

static char *save(const struct evidence *evidence)
{
	printing_begin(true);
	INVARIANT(!bundle_save(evidence, "-"));
	return must(strdup(printing_end(STATUS_DONE).out));
}

static bool is_utf8(const char *text)
{
	char *escaped = escape_text(text, false);
	const bool same = !strcmp(text, escaped);

	free(escaped);
	return same;
}

/* Whoever is sent the saved bundle reads the same findings. */
static void check_round_trip(const struct evidence *evidence,
			     const char *findings, bool json)
{
	struct evidence loaded = {};
	char *saved = save(evidence), *again;

	INVARIANT(!load(&loaded, saved, strlen(saved)));
	again = judge(&loaded, json);
	INVARIANT(!strcmp(findings, again));
	free(again);
	free(saved);
	evidence_free(&loaded);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = memcpy(must(calloc(size + 1, 1)), data, size);
	struct evidence evidence = {};

	if (!load(&evidence, text, size)) {
		char *findings = judge(&evidence, size % 2);

		/* Saving spells other bytes out, so a name would change. */
		if (is_utf8(text))
			check_round_trip(&evidence, findings, size % 2);
		free(findings);
	}
	evidence_free(&evidence);
	free(text);
	return 0;
}

/*
 * Few changes of single bytes leave JSON, so most go by the schema: down to one
 * member, which is made if it is absent, and changed.
 */

static void change_number(struct json_object *record, const char *key,
			  size_t size, unsigned int *seed)
{
	u64 value = json_object_get_uint64(json_object_object_get(record, key));

	switch (fuzz_random(seed, 4)) {
	case 0:
		value = fuzz_random(seed, 6);
		break;
	case 1:
		LLVMFuzzerMutate((u8 *)&value, size, size);
		break;
	default:
		value ^= 1ULL << fuzz_random(seed, 8 * size);
	}
	json_object_object_add(
		record, key,
		fuzz_random(seed, 16) ? json_object_new_uint64(value) : NULL);
}

static void change_text(struct json_object *record, const char *key,
			unsigned int *seed)
{
	struct json_object *old = json_object_object_get(record, key);
	const size_t size = json_object_get_string_len(old), room = size + 16;
	char *text = must(calloc(room + 1, 1));

	memcpy(text, json_object_get_string(old) ?: "", size);
	text[LLVMFuzzerMutate((u8 *)text, size, room)] = '\0';
	json_object_object_add(
		record, key,
		fuzz_random(seed, 8) ? json_object_new_string(text) : NULL);
	free(text);
}

static struct json_object *inner_record(struct json_object *record,
					const char *key)
{
	struct json_object *inner = json_object_object_get(record, key);

	return json_object_is_type(inner, json_type_object) ?
		       inner :
		       put_record(record, key);
}

/* One of the list's records, which may be a new copy; NULL if one has gone. */
static struct json_object *pick_item(struct json_object *record,
				     const char *key, unsigned int *seed)
{
	struct json_object *list = json_object_object_get(record, key);
	struct json_object *item, *copy = NULL;
	size_t index;

	if (!json_object_is_type(list, json_type_array) ||
	    !json_object_array_length(list))
		return add_record(put_list(record, key));
	index = fuzz_random(seed, json_object_array_length(list));
	item = json_object_array_get_idx(list, index);
	if (!json_object_is_type(item, json_type_object) ||
	    !fuzz_random(seed, 32)) {
		json_object_array_del_idx(list, index, 1);
		return NULL;
	}
	if (fuzz_random(seed, 16))
		return item;
	json_object_deep_copy(item, &copy, NULL);
	json_object_array_add(list, copy);
	return copy;
}

/* The rules go by registers above all, and then by how the ports are joined. */
static u32 weight_of(const struct member *member)
{
	if (member->kind == MEMBER_REGISTERS || !strcmp(member->key, "ports") ||
	    !strcmp(member->key, "snapshot"))
		return 16;
	return member->members || member->kind == MEMBER_OPTIONAL ? 4 : 1;
}

static const struct member *pick_member(const struct member *members,
					unsigned int *seed)
{
	const struct member *picked = NULL;
	u32 total = 0;

	for (const struct member *member = members; member->key; member++) {
		const u32 weight = weight_of(member);

		total += weight;
		if (fuzz_random(seed, total) < weight)
			picked = member;
	}
	return picked;
}

static void change_leaf(struct json_object *record, const struct member *member,
			unsigned int *seed)
{
	const char *key = member->key, *name;

	switch (member->kind) {
	case MEMBER_FLAG:
		json_object_object_add(
			record, key,
			json_object_new_boolean(fuzz_random(seed, 2)));
		break;
	case MEMBER_OPTIONAL:
		if (fuzz_random(seed, 4))
			json_object_object_add(
				record, key,
				json_object_new_uint64(fuzz_random(seed, 8)));
		else
			change_number(record, key, member->size, seed);
		break;
	case MEMBER_SIGHT:
		name = sight_name(fuzz_random(seed, SIGHT_WRONG_PART + 1));
		json_object_object_add(record, key,
				       json_object_new_string(name));
		break;
	case MEMBER_NAME:
	case MEMBER_TEXT:
		change_text(record, key, seed);
		break;
	case MEMBER_DROPS:
		name = riovc_drop_name(fuzz_random(seed, RIOVC_DROP_COUNT));
		change_number(inner_record(record, key), name, sizeof(u64),
			      seed);
		break;
	case MEMBER_REGISTERS:
		do
			name = register_key(fuzz_random(seed, 64));
		while (!name);
		change_number(inner_record(record, key), name, sizeof(u32),
			      seed);
		break;
	default:
		change_number(record, key, member->size, seed);
	}
}

static void change_member(struct json_object *record, unsigned int *seed)
{
	const struct member *member = pick_member(evidence_members, seed);

	while (member->members) {
		record = member->kind == MEMBER_LIST ?
				 pick_item(record, member->key, seed) :
				 inner_record(record, member->key);
		if (!record)
			return;
		member = pick_member(member->members, seed);
	}
	change_leaf(record, member, seed);
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room,
			       unsigned int seed)
{
	char *old = must(strndup((const char *)data, size));
	struct json_object *bundle = json_tokener_parse(old);
	const u32 way = fuzz_random(&seed, 32);
	const char *text = NULL;
	size_t length;

	if (json_object_is_type(bundle, json_type_object) && way > 2) {
		if (way == 3)
			change_text(bundle, "plan", &seed);
		for (u32 i = 0; i <= way % 4; i++)
			change_member(bundle, &seed);
		text = json_object_to_json_string_length(
			bundle, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
	}
	if (text && length <= room)
		memcpy(data, text, length);
	else
		length = LLVMFuzzerMutate(data, size, room);
	json_object_put(bundle);
	free(old);
	return length;
}
