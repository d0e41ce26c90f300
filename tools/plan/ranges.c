// SPDX-License-Identifier: MIT
/* The routes that a plan gives by hand. */
#include <common/dsp.h>

#include "tools/plan/sections.h"

enum {
	ROUTE_FIRST,
	ROUTE_PORT,
	ROUTE_LAST,
	ROUTE_KEYS
};

static const struct schema route_schema = {
	.what = "a route",
	.keys = { "first", "port", "last" },
	.required = 2,
};

static int read_route(const struct loader *loader, const struct value *entry,
		      const struct plan_node *node, struct plan_range *range)
{
	const u32 highest = BIT(loader->plan->id_bits) - 1;
	const struct blame *blame = &loader->blame;
	struct field fields[ROUTE_KEYS];
	int error = fields_read(blame, entry, &route_schema, fields);

	if (!error)
		error = field_u32(blame, &fields[ROUTE_FIRST], 0, highest,
				  &range->first);
	range->last = range->first;
	if (!error)
		error = field_u32(blame, &fields[ROUTE_LAST], range->first,
				  highest, &range->last);
	if (!error)
		error = field_u32(blame, &fields[ROUTE_PORT], 0,
				  node->part->ports - 1, &range->port);
	return error;
}

int read_routes(struct loader *loader, const struct field *field,
		struct plan_node *node)
{
	int error = field_expect(&loader->blame, field, VALUE_LIST);
	const struct value *list = field->value;
	struct plan_range *ranges;

	if (error || !list)
		return error;
	if (node->part->kind != PART_SWITCH && !dsp_family_of(node->part))
		return plan_refuse(
			&loader->blame, list->line,
			"%s is no switch, c6472 or c6678, so it cannot take '%s'",
			node->name, field->key);
	loader->range_count += list->count;
	if (loader->range_count > RIOVC_LAYOUT_ROUTES_MAX)
		return plan_refuse(&loader->blame, list->line,
				   "a plan gives at most %u routes",
				   RIOVC_LAYOUT_ROUTES_MAX);
	ranges = arena_alloc(&loader->plan->store->arena, list->count,
			     sizeof(*ranges));
	if (!ranges)
		return plan_no_memory(&loader->blame);

	node->ranges = ranges;
	for (const struct value *entry = list->first; !error && entry;
	     entry = entry->next)
		error = read_route(loader, entry, node,
				   &ranges[node->range_count++]);
	return error;
}
