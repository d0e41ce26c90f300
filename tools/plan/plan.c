// SPDX-License-Identifier: MIT
/* From a file to a plan: its top level, and what its sections have in common. */
#include <stdio.h>
#include <stdlib.h>

#include "tools/plan/sections.h"

/* The sections come in the order in which they are read. */
enum {
	PLAN_KEY_VERSION,
	PLAN_KEY_NODES,
	PLAN_KEY_LINKS,
	PLAN_KEY_CHANNELS,
	PLAN_KEY_MULTICAST,
	PLAN_KEY_GROUPS,
	PLAN_KEY_ID_BITS,
	PLAN_KEY_HEALTH,
	PLAN_KEY_GATHER,
	PLAN_KEYS
};

static const struct schema plan_schema = {
	.what = "a plan",
	.keys = { "version", "nodes", "links", "channels", "multicast",
		  "groups", "id-bits", "health", "gather" },
	.required = 2,
};

static int (*const section_readers[PLAN_KEYS])(struct loader *loader,
					       const struct value *entry) = {
	[PLAN_KEY_NODES] = read_node,
	[PLAN_KEY_LINKS] = read_link,
	[PLAN_KEY_CHANNELS] = read_channel,
	[PLAN_KEY_MULTICAST] = read_multicast,
	[PLAN_KEY_GROUPS] = read_group,
	[PLAN_KEY_GATHER] = read_source,
};

int read_name(struct loader *loader, const struct field *field,
	      const char **name)
{
	const int error = field_expect(&loader->blame, field, VALUE_SCALAR);
	const struct value *value = field->value;

	if (error || !value)
		return error;
	if (strlen(value->text) >= RIOVC_NAME_SIZE)
		return plan_refuse(&loader->blame, value->line,
				   "%s '%s' is longer than %d bytes",
				   field->key, value->text,
				   RIOVC_NAME_SIZE - 1);
	*name = arena_text(&loader->plan->store->arena, value->text,
			   strlen(value->text));
	return *name ? 0 : plan_no_memory(&loader->blame);
}

int refuse_name(const struct loader *loader, const struct field *field,
		u32 earlier_line)
{
	return plan_refuse(&loader->blame, field->value->line,
			   "the name '%s' is already used on line %u",
			   field->value->text, earlier_line);
}

int read_id(struct loader *loader, const struct field *field, u32 *id)
{
	const int error = field_u32(&loader->blame, field, 0, RIOVC_ID_NONE - 1,
				    id);
	const struct value *value = field->value;

	if (error)
		return error;
	/* All ones is the id of a device that has none yet. */
	if (*id >= BIT(loader->plan->id_bits) - 1)
		return plan_refuse(&loader->blame, value->line,
				   "id %s is above 0xfe, and needs id-bits: 16",
				   value->text);
	if (loader->id_lines[*id] && !loader->draft)
		return plan_refuse(&loader->blame, value->line,
				   "the id %s is already used on line %u",
				   value->text, loader->id_lines[*id]);
	loader->id_lines[*id] = value->line;
	return 0;
}

int read_ends(const struct loader *loader, const struct field *field,
	      const struct value *ends[2])
{
	const struct value *list = field->value;

	if (list->kind != VALUE_LIST || list->count != 2 ||
	    list->first->kind != VALUE_SCALAR ||
	    list->first->next->kind != VALUE_SCALAR)
		return plan_refuse(&loader->blame, list->line,
				   "ends must be a list of two, as in [A, B]");
	ends[0] = list->first;
	ends[1] = list->first->next;
	return 0;
}

/* This comes before all else, since a later version has keys that we lack. */
static int check_version(const struct blame *blame, const struct value *root)
{
	const struct value *key;
	u32 version = 0;

	if (root->kind != VALUE_MAPPING)
		return plan_refuse(
			blame, root->line,
			"a plan is a YAML mapping that starts with 'version: %d'",
			PLAN_VERSION);

	for (key = root->first; key; key = key->next->next) {
		const struct field field = { "version", key->next };
		int error;

		if (key->kind != VALUE_SCALAR ||
		    strcasecmp(key->text, field.key) != 0)
			continue;
		error = field_u32(blame, &field, 0, U32_MAX, &version);
		if (error || version == PLAN_VERSION)
			return error;
		return plan_refuse(
			blame, key->line,
			"the plan is of version %u, and this riovc reads version %d",
			version, PLAN_VERSION);
	}
	return 0;
}

static int read_id_bits(struct loader *loader, const struct field *field)
{
	u32 *bits = &loader->plan->id_bits;
	int error;

	*bits = 8;
	error = field_u32(&loader->blame, field, 0, U32_MAX, bits);
	if (!error && *bits != 8 && *bits != 16)
		return plan_refuse(&loader->blame, field->value->line,
				   "id-bits is 8 or 16, not %u", *bits);
	return error;
}

static u32 length_of(const struct field *field)
{
	return field->value ? field->value->count : 0;
}

static bool make_room(struct loader *loader, const struct field *fields)
{
	const u32 nodes = length_of(&fields[PLAN_KEY_NODES]);
	struct plan *plan = loader->plan;
	struct plan_store *store = plan->store;
	struct arena *arena = &store->arena;
	const u32 ids = BIT(plan->id_bits);

	plan->nodes = arena_alloc(arena, nodes, sizeof(*plan->nodes));
	plan->links = arena_alloc(arena, length_of(&fields[PLAN_KEY_LINKS]),
				  sizeof(*plan->links));
	plan->channels = arena_alloc(arena,
				     length_of(&fields[PLAN_KEY_CHANNELS]),
				     sizeof(*plan->channels));
	plan->multicasts = arena_alloc(arena,
				       length_of(&fields[PLAN_KEY_MULTICAST]),
				       sizeof(*plan->multicasts));
	plan->groups = arena_alloc(arena, length_of(&fields[PLAN_KEY_GROUPS]),
				   sizeof(*plan->groups));
	plan->sources = arena_alloc(arena, length_of(&fields[PLAN_KEY_GATHER]),
				    sizeof(*plan->sources));
	store->by_id = arena_alloc(arena, ids, sizeof(void *));
	store->by_mport = arena_alloc(arena, nodes, sizeof(void *));
	loader->listed = arena_alloc(loader->scratch, nodes, sizeof(void *));
	loader->id_lines = arena_alloc(loader->scratch, ids, sizeof(u32));

	return plan->nodes && plan->links && plan->channels &&
	       plan->multicasts && plan->groups && plan->sources &&
	       store->by_id && store->by_mport && loader->listed &&
	       loader->id_lines;
}

static int read_sections(struct loader *loader, const struct field *fields)
{
	const struct value *nodes = fields[PLAN_KEY_NODES].value, *entry;
	int key, error = 0;

	for (key = PLAN_KEY_NODES; !error && key < PLAN_KEYS; key++)
		if (section_readers[key])
			error = field_expect(&loader->blame, &fields[key],
					     VALUE_LIST);
	if (error)
		return error;
	if (!nodes->count || nodes->count > PLAN_NODES_MAX)
		return plan_refuse(&loader->blame, nodes->line,
				   "a plan has from 1 to %u nodes, not %u",
				   PLAN_NODES_MAX, nodes->count);
	if (!make_room(loader, fields))
		return plan_no_memory(&loader->blame);

	for (key = PLAN_KEY_NODES; key < PLAN_KEYS; key++) {
		if (!section_readers[key] || !fields[key].value)
			continue;
		for (entry = fields[key].value->first; !error && entry;
		     entry = entry->next)
			error = section_readers[key](loader, entry);
	}
	return error ? error : check_sources(loader);
}

static int read_plan(struct loader *loader, const u8 *text, size_t size)
{
	const struct blame *blame = &loader->blame;
	struct field fields[PLAN_KEYS];
	const struct value *root;
	int error = document_parse(blame, loader->scratch, text, size, &root);

	if (error)
		return error;
	if (!root)
		return plan_refuse(blame, 1, "the plan is empty");

	error = check_version(blame, root);
	if (!error)
		error = fields_read(blame, root, &plan_schema, fields);
	if (!error)
		error = read_id_bits(loader, &fields[PLAN_KEY_ID_BITS]);
	if (!error)
		error = read_health(loader, &fields[PLAN_KEY_HEALTH],
				    &loader->plan->health);
	return error ? error : read_sections(loader, fields);
}

static int parse(const char *source, const void *text, size_t size, bool draft,
		 struct plan **result, struct plan_error *error)
{
	struct arena scratch = {};
	struct loader loader = { { source, error },
				 .scratch = &scratch,
				 .draft = draft };
	struct plan *plan;
	int status;

	if (size > PLAN_BYTES_MAX)
		return plan_refuse(&loader.blame, 0, "a plan is at most %u MiB",
				   PLAN_BYTES_MAX >> 20);

	plan = calloc(1, sizeof(*plan) + sizeof(*plan->store));
	if (!plan)
		return plan_no_memory(&loader.blame);
	plan->store = (void *)(plan + 1);
	plan->source = arena_text(&plan->store->arena, source, strlen(source));
	plan->text = arena_text(&plan->store->arena, text, size);
	plan->text_size = size;
	loader.plan = plan;

	status = plan->source && plan->text ? read_plan(&loader, text, size) :
					      plan_no_memory(&loader.blame);
	arena_free(&scratch);
	if (status)
		plan_free(plan);
	else
		*result = plan;
	return status;
}

int plan_parse(const char *source, const void *text, size_t size,
	       struct plan **plan, struct plan_error *error)
{
	return parse(source, text, size, false, plan, error);
}

static int refuse_file(const struct blame *blame)
{
	const int error = errno;

	plan_explain(blame, 0, "%s", strerror(error));
	return -error;
}

static int load(const char *path, bool draft, struct plan **plan,
		struct plan_error *error)
{
	const struct blame blame = { path, error };
	FILE *file = fopen(path, "rbe");
	size_t size;
	int status;
	u8 *text;

	if (!file)
		return refuse_file(&blame);

	/* It may be a pipe, with no size to ask. Untouched pages cost nothing. */
	text = malloc(PLAN_BYTES_MAX + 1);
	size = text ? fread(text, 1, PLAN_BYTES_MAX + 1, file) : 0;
	if (!text)
		status = plan_no_memory(&blame);
	else if (ferror(file))
		status = refuse_file(&blame);
	else
		status = parse(path, text, size, draft, plan, error);
	free(text);
	fclose(file);
	return status;
}

int plan_load(const char *path, struct plan **plan, struct plan_error *error)
{
	return load(path, false, plan, error);
}

int plan_load_draft(const char *path, struct plan **plan,
		    struct plan_error *error)
{
	return load(path, true, plan, error);
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	names_free(&plan->store->nodes);
	names_free(&plan->store->channels);
	names_free(&plan->store->groups);
	names_free(&plan->store->multicasts);
	names_free(&plan->store->sources);
	arena_free(&plan->store->arena);
	free(plan);
}
