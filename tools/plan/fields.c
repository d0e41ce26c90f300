// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "tools/plan/fields.h"

#define MERGE_KEY "<<"

static const char *const kind_names[] = {
	[VALUE_NOTHING] = "empty",
	[VALUE_SCALAR] = "a single value",
	[VALUE_LIST] = "a list",
	[VALUE_MAPPING] = "a mapping",
};

void choices_add(struct choices *choices, const char *word)
{
	const size_t used = strlen(choices->text);

	snprintf(choices->text + used, sizeof(choices->text) - used, "%s%s",
		 used ? ", " : "", word);
}

static int expect(const struct blame *blame, const char *what,
		  const struct value *value, enum value_kind kind)
{
	if (value->kind == kind)
		return 0;
	if (value->kind == VALUE_SCALAR)
		return plan_refuse(blame, value->line,
				   "%s must be %s, not '%s'", what,
				   kind_names[kind], value->text);
	return plan_refuse(blame, value->line, "%s must be %s, but is %s", what,
			   kind_names[kind], kind_names[value->kind]);
}

int field_expect(const struct blame *blame, const struct field *field,
		 enum value_kind kind)
{
	return field->value ? expect(blame, field->key, field->value, kind) : 0;
}

/* In any letter case, and with _ for -. */
static bool is_key(const char *text, const char *key)
{
	for (; *key; text++, key++)
		if (tolower((u8)*text) != *key && (*text != '_' || *key != '-'))
			return false;
	return !*text;
}

static int find_key(const struct blame *blame, const struct schema *schema,
		    const struct value *key)
{
	struct choices allowed = {};
	int i;

	for (i = 0; schema->keys[i]; i++)
		if (is_key(key->text, schema->keys[i]))
			return i;

	for (i = 0; schema->keys[i]; i++)
		choices_add(&allowed, schema->keys[i]);
	return plan_refuse(blame, key->line, "unknown key '%s'%s; %s takes %s",
			   key->text,
			   strchr(key->text, ':') ?
				   " (a colon needs a space after it)" :
				   "",
			   schema->what, allowed.text);
}

/* Take the mapping's own keys. *@merged is the value of its `<<`, or NULL. */
static int collect(const struct blame *blame, const struct value *mapping,
		   const struct schema *schema, struct field *fields,
		   const struct value **merged)
{
	const struct value *seen[SCHEMA_KEYS_MAX] = {};
	const struct value *key, *merging = NULL;
	int error = expect(blame, schema->what, mapping, VALUE_MAPPING);

	if (error)
		return error;

	for (key = mapping->first; key; key = key->next->next) {
		const struct value **earlier = &merging;

		error = expect(blame, "a key", key, VALUE_SCALAR);
		if (error)
			return error;
		if (strcmp(key->text, MERGE_KEY) != 0) {
			const int index = find_key(blame, schema, key);

			if (index < 0)
				return index;
			earlier = &seen[index];
			if (!fields[index].value)
				fields[index].value = key->next;
		}
		if (*earlier)
			return plan_refuse(
				blame, key->line,
				"the key '%s' is given twice, first on line %u",
				key->text, (*earlier)->line);
		*earlier = key;
	}
	*merged = merging ? merging->next : NULL;
	return 0;
}

/* YAML's `<<: *other`, or a list of such, gives what is not yet given. */
static int collect_all(const struct blame *blame, const struct value *mapping,
		       const struct schema *schema, struct field *fields)
{
	/* What is left of each list on the way here. Each is a level deeper. */
	const struct value *rests[PLAN_DEPTH_MAX];
	u32 lists = 0;

	for (;;) {
		const struct value *merged = NULL;
		const int error = collect(blame, mapping, schema, fields,
					  &merged);

		if (error)
			return error;
		if (merged && merged->kind != VALUE_LIST) {
			mapping = merged;
			continue;
		}
		if (merged && merged->first)
			rests[lists++] = merged->first;
		if (!lists)
			return 0;
		mapping = rests[--lists];
		if (mapping->next)
			rests[lists++] = mapping->next;
	}
}

int fields_read(const struct blame *blame, const struct value *mapping,
		const struct schema *schema, struct field *fields)
{
	int error;
	u32 i;

	for (i = 0; schema->keys[i]; i++)
		fields[i] = (struct field){ .key = schema->keys[i] };
	error = collect_all(blame, mapping, schema, fields);
	if (error)
		return error;

	for (i = 0; schema->keys[i]; i++) {
		if (fields[i].value && fields[i].value->kind == VALUE_NOTHING)
			fields[i].value = NULL;
		if (!fields[i].value && i < schema->required)
			return plan_refuse(blame, mapping->line,
					   "%s needs '%s'", schema->what,
					   schema->keys[i]);
	}
	return 0;
}

static unsigned int digit_value(u8 character)
{
	if (isdigit(character))
		return character - '0';
	if (isxdigit(character))
		return tolower(character) - 'a' + 10;
	return U32_MAX;
}

const char *plan_number(const char *text, u64 *number)
{
	const bool hex = !strncasecmp(text, "0x", 2);
	const unsigned int base = hex ? 16 : 10;
	const char *at, *digits = text + (hex ? 2 : *text == '+');

	*number = 0;
	for (at = digits;
	     digit_value(*at) < base || (*at == '_' && at > digits); at++)
		if (*at != '_' &&
		    (__builtin_mul_overflow(*number, base, number) ||
		     __builtin_add_overflow(*number, digit_value(*at), number)))
			return "is too large";

	/* What writes plans from a table may make 4.0 of 4. */
	if (at > digits && !hex && *at == '.')
		at += 1 + strspn(at + 1, "0");
	if (at == digits || *at)
		return "is not a whole number, in decimal or with 0x";
	/* YAML's versions disagree, and ids are often written in bare hex. */
	if (!hex && *digits == '0' && *number >= 8)
		return "could be octal, decimal or hex; drop the leading 0, or write 0x";
	return NULL;
}

int field_u64(const struct blame *blame, const struct field *field, u64 least,
	      u64 most, u64 *number)
{
	const int error = field_expect(blame, field, VALUE_SCALAR);
	const struct value *value = field->value;
	const char *fault;

	if (error || !value)
		return error;
	fault = plan_number(value->text, number);
	if (fault)
		return plan_refuse(blame, value->line, "%s '%s' %s", field->key,
				   value->text, fault);
	if (*number < least || *number > most)
		return plan_refuse(blame, value->line,
				   "%s %s is not from %" PRIu64 " to %" PRIu64,
				   field->key, value->text, least, most);
	return 0;
}

int field_u32(const struct blame *blame, const struct field *field, u32 least,
	      u32 most, u32 *number)
{
	u64 wide = *number;
	const int error = field_u64(blame, field, least, most, &wide);

	*number = wide;
	return error;
}

int field_flag(const struct blame *blame, const struct field *field, bool *flag)
{
	static const char *const words[] = { "false", "true", "no",
					     "yes",   "off",  "on" };
	const int error = field_expect(blame, field, VALUE_SCALAR);

	if (error || !field->value)
		return error;
	for (u32 i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(field->value->text, words[i])) {
			*flag = i % 2;
			return 0;
		}
	}
	return plan_refuse(blame, field->value->line,
			   "%s is true or false, not '%.64s'", field->key,
			   field->value->text);
}
