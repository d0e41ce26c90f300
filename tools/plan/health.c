// SPDX-License-Identifier: MIT
/* A plan's error settings. The library knows their keys, and judges them. */
#include <stdio.h>

#include <riovc/errors.h>
#include <riovc/riovc.h>

#include "tools/plan/sections.h"

/* More than the names of all errors take. */
#define LIST_BYTES 1024

static int join(const struct blame *blame, const struct field *field,
		char *text)
{
	const struct value *item = field->value->first;
	size_t used = 0;

	for (; item; item = item->next) {
		const int error =
			field_expect(blame, &(struct field){ field->key, item },
				     VALUE_SCALAR);

		if (error)
			return error;
		used += snprintf(text + used, LIST_BYTES - used, "%s%s",
				 used ? "," : "", item->text);
		if (used >= LIST_BYTES)
			return plan_refuse(blame, item->line,
					   "%s is longer than %d bytes",
					   field->key, LIST_BYTES - 1);
	}
	return 0;
}

static int read_setting(struct loader *loader, const struct field *field,
			struct riovc_err_settings *judge,
			struct plan_setting *setting)
{
	const struct blame *blame = &loader->blame;
	const bool is_list = field->value->kind == VALUE_LIST;
	char list[LIST_BYTES] = "";
	const int error = is_list ? join(blame, field, list) :
				    field_expect(blame, field, VALUE_SCALAR);
	const char *text = is_list ? list : field->value->text;

	if (error)
		return error;
	if (riovc_err_option(judge, field->key, text))
		return plan_refuse(blame, field->value->line, "%s",
				   riovc_last_error());
	setting->key = field->key;
	setting->value = arena_text(&loader->plan->store->arena, text,
				    strlen(text));
	return setting->value ? 0 : plan_no_memory(blame);
}

static int read_fields(const struct blame *blame, const struct value *value,
		       struct field *fields)
{
	struct schema schema = { .what = "health" };

	if (value->kind == VALUE_SCALAR) {
		fields[0] = (struct field){ "preset", value };
		return 0;
	}
	for (u32 i = 0; i < SCHEMA_KEYS_MAX - 1; i++)
		schema.keys[i] = riovc_err_key(i);
	return fields_read(blame, value, &schema, fields);
}

int read_health(struct loader *loader, const struct field *field,
		const struct plan_setting **settings)
{
	const struct blame *blame = &loader->blame;
	struct field fields[SCHEMA_KEYS_MAX] = {};
	struct riovc_err_settings *judge;
	struct plan_setting *next;
	int error;

	if (!field->value)
		return 0;
	next = arena_alloc(&loader->plan->store->arena, SCHEMA_KEYS_MAX,
			   sizeof(*next));
	if (!next || riovc_err_new(&judge))
		return plan_no_memory(blame);
	*settings = next;

	error = read_fields(blame, field->value, fields);
	for (u32 i = 0; !error && fields[i].key; i++)
		if (fields[i].value)
			error = read_setting(loader, &fields[i], judge, next++);
	if (!error && riovc_err_check(judge))
		error = plan_refuse(blame, field->value->line, "%s",
				    riovc_last_error());
	riovc_err_free(judge);
	return error;
}
