// SPDX-License-Identifier: MIT
/* Who talks to whom: a plan's channels, multicasts and groups. */
#include "tools/plan/sections.h"

#define WINDOW_MAX 4096
/* RapidIO's ordinary addresses have 34 bits. */
#define ADDRESS_LIMIT (1ULL << 34)

enum {
	CHANNEL_NAME,
	CHANNEL_ENDS,
	CHANNEL_WINDOW,
	CHANNEL_KEYS
};

static const struct schema channel_schema = {
	.what = "a channel",
	.keys = { "name", "ends", "window" },
	.required = 2,
};

enum {
	MULTICAST_NAME,
	MULTICAST_ID,
	MULTICAST_FROM,
	MULTICAST_MEMBERS,
	MULTICAST_ADDRESS,
	MULTICAST_SIZE,
	MULTICAST_KEYS
};

static const struct schema multicast_schema = {
	.what = "a multicast",
	.keys = { "name", "id", "from", "members", "address", "size" },
	.required = MULTICAST_KEYS,
};

enum {
	MEMBER_NODE,
	MEMBER_ADDRESS,
	MEMBER_SIZE,
	MEMBER_KEYS
};

static const struct schema member_schema = {
	.what = "a member",
	.keys = { "node", "address", "size" },
	.required = 1,
};

enum {
	GROUP_NAME,
	GROUP_MEMBERS,
	GROUP_MULTICAST,
	GROUP_KEYS
};

static const struct schema group_schema = {
	.what = "a group",
	.keys = { "name", "members", "multicast" },
	.required = 2,
};

int read_endpoint(const struct loader *loader, const char *what,
		  const struct value *value, const struct plan_node **node)
{
	const struct field field = { what, value };
	int error = field_expect(&loader->blame, &field, VALUE_SCALAR);

	if (!error)
		error = find_node(loader->plan, &loader->blame, value->line,
				  value->text, node);
	if (!error && (*node)->id == RIOVC_ID_NONE)
		return plan_refuse(&loader->blame, value->line,
				   "%s must be an endpoint, and %s is a switch",
				   what, (*node)->name);
	return error;
}

/* A field that is absent leaves its part of @map alone. */
static int read_map(const struct blame *blame, const struct field *address,
		    const struct field *size, struct plan_map *map)
{
	int error = field_u64(blame, address, 0, U64_MAX, &map->address);
	const struct value *value = address->value ? address->value :
						     size->value;

	if (!error)
		error = field_u64(blame, size, 1, ADDRESS_LIMIT, &map->size);
	if (!error && value && map->address > ADDRESS_LIMIT - map->size)
		return plan_refuse(
			blame, value->line,
			"address and size reach past RapidIO's 34 address bits");
	return error;
}

/* With a @map, the member may be a mapping that changes it. */
static int read_member(const struct loader *loader, const struct value *item,
		       struct plan_map *map, const struct plan_node **node)
{
	struct field fields[MEMBER_KEYS];
	int error;

	if (!map || item->kind != VALUE_MAPPING)
		return read_endpoint(loader, "a member", item, node);
	error = fields_read(&loader->blame, item, &member_schema, fields);
	if (!error)
		error = read_map(&loader->blame, &fields[MEMBER_ADDRESS],
				 &fields[MEMBER_SIZE], map);
	return error ? error :
		       read_endpoint(loader, "a member",
				     fields[MEMBER_NODE].value, node);
}

static int read_members(struct loader *loader, const struct field *field,
			struct plan_members *members, struct plan_map *maps)
{
	int error = field_expect(&loader->blame, field, VALUE_LIST);
	const struct value *item;

	if (error)
		return error;
	if (!field->value->count)
		return plan_refuse(&loader->blame, field->value->line,
				   "members must name at least one node");
	members->nodes = arena_alloc(&loader->plan->store->arena,
				     field->value->count, sizeof(void *));
	if (!members->nodes)
		return plan_no_memory(&loader->blame);

	for (item = field->value->first; item; item = item->next) {
		const struct plan_node *node;

		error = read_member(loader, item,
				    maps ? &maps[members->count] : NULL, &node);
		if (error)
			return error;
		if (loader->listed[node->index] == members)
			return plan_refuse(&loader->blame, item->line,
					   "%s is a member twice", node->name);
		loader->listed[node->index] = members;
		members->nodes[members->count++] = node;
	}
	return 0;
}

static int read_channel_ends(const struct loader *loader,
			     const struct field *field,
			     struct plan_channel *channel)
{
	const struct value *ends[2];
	int i, error = read_ends(loader, field, ends);

	for (i = 0; !error && i < 2; i++)
		error = read_endpoint(loader, "a channel's end", ends[i],
				      &channel->ends[i]);
	if (!error && channel->ends[0] == channel->ends[1])
		return plan_refuse(&loader->blame, ends[1]->line,
				   "both ends of the channel are %s",
				   channel->ends[0]->name);
	return error;
}

int read_channel(struct loader *loader, const struct value *entry)
{
	struct plan *plan = loader->plan;
	struct plan_channel *channel = &plan->channels[plan->channel_count++];
	const struct blame *blame = &loader->blame;
	const struct plan_channel *owner;
	struct field fields[CHANNEL_KEYS];
	int error = fields_read(blame, entry, &channel_schema, fields);

	channel->line = entry->line;
	if (!error)
		error = read_name(loader, &fields[CHANNEL_NAME],
				  &channel->name);
	if (!error)
		error = read_channel_ends(loader, &fields[CHANNEL_ENDS],
					  channel);
	if (!error)
		error = field_u32(blame, &fields[CHANNEL_WINDOW], 1, WINDOW_MAX,
				  &channel->window);
	if (error)
		return error;

	if (!strncmp(channel->name, RIOVC_NAME_RESERVED,
		     strlen(RIOVC_NAME_RESERVED)))
		return plan_refuse(blame, fields[CHANNEL_NAME].value->line,
				   "names that start with '%s' are reserved",
				   RIOVC_NAME_RESERVED);
	owner = names_add(&plan->store->channels, channel);
	if (!owner)
		return plan_no_memory(blame);
	return owner == channel ?
		       0 :
		       refuse_name(loader, &fields[CHANNEL_NAME], owner->line);
}

static int read_receivers(struct loader *loader, const struct field *fields,
			  struct plan_multicast *multicast)
{
	const u32 count = fields[MULTICAST_MEMBERS].value->count;
	struct plan_map map = {};
	const int error = read_map(&loader->blame, &fields[MULTICAST_ADDRESS],
				   &fields[MULTICAST_SIZE], &map);

	if (error)
		return error;
	multicast->address = map.address;
	multicast->size = map.size;
	multicast->maps = arena_alloc(&loader->plan->store->arena, count,
				      sizeof(map));
	if (!multicast->maps)
		return plan_no_memory(&loader->blame);
	for (u32 i = 0; i < count; i++)
		multicast->maps[i] = map;
	return read_members(loader, &fields[MULTICAST_MEMBERS],
			    &multicast->members, multicast->maps);
}

int read_multicast(struct loader *loader, const struct value *entry)
{
	struct plan *plan = loader->plan;
	struct plan_multicast *multicast =
		&plan->multicasts[plan->multicast_count++];
	const struct blame *blame = &loader->blame;
	const struct plan_multicast *owner;
	struct field fields[MULTICAST_KEYS];
	int error = fields_read(blame, entry, &multicast_schema, fields);

	multicast->line = entry->line;
	if (!error)
		error = read_name(loader, &fields[MULTICAST_NAME],
				  &multicast->name);
	if (!error)
		error = read_id(loader, &fields[MULTICAST_ID], &multicast->id);
	if (!error)
		error = read_endpoint(loader, "from",
				      fields[MULTICAST_FROM].value,
				      &multicast->from);
	if (!error)
		error = read_receivers(loader, fields, multicast);
	if (error)
		return error;

	owner = names_add(&plan->store->multicasts, multicast);
	if (!owner)
		return plan_no_memory(blame);
	return owner == multicast ? 0 :
				    refuse_name(loader, &fields[MULTICAST_NAME],
						owner->line);
}

static int read_carrier(const struct loader *loader, const struct field *field,
			struct plan_group *group)
{
	const int error = field_expect(&loader->blame, field, VALUE_SCALAR);

	if (error || !field->value)
		return error;
	group->multicast = names_find(&loader->plan->store->multicasts,
				      field->value->text);
	if (!group->multicast)
		return plan_refuse(&loader->blame, field->value->line,
				   "the plan has no multicast named '%s'",
				   field->value->text);
	return 0;
}

int read_group(struct loader *loader, const struct value *entry)
{
	struct plan *plan = loader->plan;
	struct plan_group *group = &plan->groups[plan->group_count++];
	const struct plan_group *owner;
	struct field fields[GROUP_KEYS];
	int error = fields_read(&loader->blame, entry, &group_schema, fields);

	group->line = entry->line;
	if (!error)
		error = read_name(loader, &fields[GROUP_NAME], &group->name);
	if (!error)
		error = read_members(loader, &fields[GROUP_MEMBERS],
				     &group->members, NULL);
	if (!error)
		error = read_carrier(loader, &fields[GROUP_MULTICAST], group);
	if (error)
		return error;

	owner = names_add(&plan->store->groups, group);
	if (!owner)
		return plan_no_memory(&loader->blame);
	return owner == group ?
		       0 :
		       refuse_name(loader, &fields[GROUP_NAME], owner->line);
}
