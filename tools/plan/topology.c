// SPDX-License-Identifier: MIT
/* What is wired to what: a plan's nodes and links. */
#include <stdlib.h>

#include <common/dsp.h>

#include "sim/model/image.h"
#include "tools/plan/sections.h"

#define DEFAULT_LANES 4
#define DEFAULT_MBAUD 5000

enum {
	NODE_NAME,
	NODE_PART,
	NODE_ID,
	NODE_ROLE,
	NODE_BOARD,
	NODE_OUTBOUND_WINDOWS,
	NODE_HEALTH,
	NODE_ACCEPT_ALL,
	NODE_ROUTES,
	NODE_KEYS
};

static const struct schema node_schema = {
	.what = "a node",
	.keys = { "name", "part", "id", "role", "board", "outbound-windows",
		  "health", "accept-all", "routes" },
	.required = 2,
};

enum {
	LINK_ENDS,
	LINK_LANES,
	LINK_GBAUD,
	LINK_KEYS
};

static const struct schema link_schema = {
	.what = "a link",
	.keys = { "ends", "lanes", "gbaud" },
	.required = 1,
};

static int read_node_name(struct loader *loader, const struct field *field,
			  struct plan_node *node)
{
	const int error = read_name(loader, field, &node->name);
	const struct plan_node *owner;
	u64 number;

	if (error)
		return error;
	if (strchr(node->name, '/'))
		return plan_refuse(&loader->blame, field->value->line,
				   "the name '%s' has a /, which starts a port",
				   node->name);
	if (!plan_number(node->name, &number))
		return plan_refuse(&loader->blame, field->value->line,
				   "the name '%s' would be taken for an id",
				   node->name);

	owner = names_add(&loader->plan->store->nodes, node);
	if (!owner)
		return plan_no_memory(&loader->blame);
	return owner == node ? 0 : refuse_name(loader, field, owner->line);
}

static int read_part(const struct blame *blame, const struct field *field,
		     struct plan_node *node)
{
	const int error = field_expect(blame, field, VALUE_SCALAR);
	struct choices known = {};
	u32 i;

	if (error)
		return error;
	for (i = 0; part_get(i); i++) {
		node->part = part_get(i);
		if (!strcasecmp(node->part->name, field->value->text))
			return 0;
	}

	for (i = 0; part_get(i); i++)
		choices_add(&known, part_get(i)->name);
	return plan_refuse(blame, field->value->line,
			   "unknown part '%.64s'; the parts are %s",
			   field->value->text, known.text);
}

static int read_node_id(struct loader *loader, const struct field *field,
			struct plan_node *node)
{
	const struct blame *blame = &loader->blame;
	int error;

	node->id = RIOVC_ID_NONE;
	if (node->part->kind == PART_SWITCH)
		return field->value ?
			       plan_refuse(blame, field->value->line,
					   "%s is a switch, which has no id",
					   node->name) :
			       0;
	if (!field->value)
		return plan_refuse(blame, node->line,
				   "%s is an endpoint, and needs 'id'",
				   node->name);

	error = read_id(loader, field, &node->id);
	if (error)
		return error;
	if (node->part->kind == PART_TSI721 && node->id >= UINT8_MAX)
		return plan_refuse(
			blame, field->value->line,
			"a tsi721's id is at most 0xfe, as its driver has only 8-bit ids");
	if (!loader->plan->store->by_id[node->id])
		loader->plan->store->by_id[node->id] = node;
	return 0;
}

static int read_role(const struct loader *loader, const struct field *field,
		     const struct plan_node *node)
{
	const struct blame *blame = &loader->blame;
	const int error = field_expect(blame, field, VALUE_SCALAR);
	const struct value *value = field->value;
	struct plan *plan = loader->plan;

	if (error || !value)
		return error;
	if (strcasecmp(value->text, "host") != 0)
		return plan_refuse(
			blame, value->line,
			"unknown role '%s'; one node may have 'role: host', and the rest have none",
			value->text);
	if (node->part->kind == PART_SWITCH)
		return plan_refuse(blame, value->line,
				   "%s is a switch, and cannot be the host",
				   node->name);
	if (plan->host)
		return plan_refuse(blame, value->line,
				   "a second host; the first is %s, on line %u",
				   plan->host->name, plan->host->line);
	plan->host = node;
	return 0;
}

static int read_outbound_windows(const struct blame *blame,
				 const struct field *field,
				 struct plan_node *node)
{
	bool present = true;
	int error;

	if (field->value && node->part->kind != PART_TSI721)
		return plan_refuse(blame, field->value->line,
				   "%s is no tsi721, so it cannot take '%s'",
				   node->name, field->key);
	error = field_flag(blame, field, &present);
	node->no_outbound_windows = !present;
	return error;
}

static int read_accept_all(const struct blame *blame, const struct field *field,
			   struct plan_node *node)
{
	if (field->value && !dsp_family_of(node->part))
		return plan_refuse(
			blame, field->value->line,
			"%s is no c6472 or c6678, so it cannot take '%s'",
			node->name, field->key);
	return field_flag(blame, field, &node->accept_all);
}

int read_node(struct loader *loader, const struct value *entry)
{
	struct plan *plan = loader->plan;
	struct plan_node *node = &plan->nodes[plan->node_count];
	struct field fields[NODE_KEYS];
	int error = fields_read(&loader->blame, entry, &node_schema, fields);

	node->index = plan->node_count++;
	node->line = entry->line;
	if (!error)
		error = read_node_name(loader, &fields[NODE_NAME], node);
	if (!error)
		error = read_part(&loader->blame, &fields[NODE_PART], node);
	if (!error)
		error = read_node_id(loader, &fields[NODE_ID], node);
	if (!error)
		error = read_role(loader, &fields[NODE_ROLE], node);
	if (!error)
		error = read_name(loader, &fields[NODE_BOARD], &node->board);
	if (!error)
		error = read_outbound_windows(
			&loader->blame, &fields[NODE_OUTBOUND_WINDOWS], node);
	if (!error)
		error = read_health(loader, &fields[NODE_HEALTH],
				    &node->health);
	if (!error)
		error = read_accept_all(&loader->blame,
					&fields[NODE_ACCEPT_ALL], node);
	if (!error)
		error = read_routes(loader, &fields[NODE_ROUTES], node);
	if (error)
		return error;

	node->mport = -1;
	if (part_is_mport(node->part)) {
		node->mport = (int)plan->mport_count++;
		plan->store->by_mport[node->mport] = node;
	}
	node->ports = node->part->ports;
	node->links = arena_alloc(&plan->store->arena, node->ports,
				  sizeof(void *));
	return node->links ? 0 : plan_no_memory(&loader->blame);
}

static int plug(const struct loader *loader, const struct value *value,
		const struct plan_link *link, struct plan_port *port)
{
	const int error = find_port(loader->plan, &loader->blame, value->line,
				    value->text, port);
	const struct plan_link **socket;

	if (error)
		return error;
	socket = &port->node->links[port->number];
	if (*socket == link)
		return plan_refuse(&loader->blame, value->line,
				   "both ends of the link are %s/%u",
				   port->node->name, port->number);
	if (*socket)
		return plan_refuse(&loader->blame, value->line,
				   "%s/%u already has the link on line %u",
				   port->node->name, port->number,
				   (*socket)->line);
	*socket = link;
	return 0;
}

static int read_lanes(const struct blame *blame, const struct field *field,
		      u32 *lanes)
{
	int error;

	*lanes = DEFAULT_LANES;
	error = field_u32(blame, field, 0, U32_MAX, lanes);
	if (!error && *lanes != 1 && *lanes != 2 && *lanes != 4)
		return plan_refuse(blame, field->value->line,
				   "lanes is 1, 2 or 4, not %u", *lanes);
	return error;
}

static int read_rate(const struct blame *blame, const struct field *field,
		     u32 *mbaud)
{
	const int error = field_expect(blame, field, VALUE_SCALAR);
	double rate;
	char *end;

	*mbaud = DEFAULT_MBAUD;
	if (error || !field->value)
		return error;

	/* Every rate is a binary fraction, so the comparison is exact. */
	rate = strtod(field->value->text, &end) * 1000;
	*mbaud = !*end && rate > 0 && rate < U16_MAX ? (u32)rate : 0;
	if (*mbaud != rate || !image_rate_code(*mbaud))
		return plan_refuse(
			blame, field->value->line,
			"gbaud is 1.25, 2.5, 3.125, 5 or 6.25, not '%s'",
			field->value->text);
	return 0;
}

int read_link(struct loader *loader, const struct value *entry)
{
	struct plan_link *link =
		&loader->plan->links[loader->plan->link_count++];
	const struct blame *blame = &loader->blame;
	struct field fields[LINK_KEYS];
	const struct value *ends[2];
	int i, error = fields_read(blame, entry, &link_schema, fields);

	link->line = entry->line;
	if (!error)
		error = read_ends(loader, &fields[LINK_ENDS], ends);
	for (i = 0; !error && i < 2; i++)
		error = plug(loader, ends[i], link, &link->ends[i]);
	if (!error)
		error = read_lanes(blame, &fields[LINK_LANES], &link->lanes);
	if (!error)
		error = read_rate(blame, &fields[LINK_GBAUD], &link->mbaud);
	return error;
}
