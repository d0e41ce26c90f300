// SPDX-License-Identifier: MIT
/* Finding things in a plan. */
#include "tools/plan/boards.h"
#include "tools/plan/sections.h"

const struct plan_node *plan_node_by_name(const struct plan *plan,
					  const char *name)
{
	return names_find(&plan->store->nodes, name);
}

const struct plan_node *plan_node_by_id(const struct plan *plan, u32 id)
{
	return id < BIT(plan->id_bits) ? plan->store->by_id[id] : NULL;
}

const struct plan_node *plan_node_by_mport(const struct plan *plan, u32 mport)
{
	return mport < plan->mport_count ? plan->store->by_mport[mport] : NULL;
}

const struct plan_channel *plan_channel_by_name(const struct plan *plan,
						const char *name)
{
	return names_find(&plan->store->channels, name);
}

const struct plan_multicast *plan_multicast_by_name(const struct plan *plan,
						    const char *name)
{
	return names_find(&plan->store->multicasts, name);
}

const struct plan_group *plan_group_by_name(const struct plan *plan,
					    const char *name)
{
	return names_find(&plan->store->groups, name);
}

const struct plan_source *plan_source_by_name(const struct plan *plan,
					      const char *name)
{
	return names_find(&plan->store->sources, name);
}

bool plan_same_computer(const struct plan_node *a, const struct plan_node *b)
{
	return a == b || plan_same_board(a, b);
}

const struct plan_node *plan_channel_peer(const struct plan_channel *channel,
					  const struct plan_node *node)
{
	if (channel->ends[0] == node)
		return channel->ends[1];
	return channel->ends[1] == node ? channel->ends[0] : NULL;
}

const struct plan_port *plan_far_end(const struct plan_node *node, u32 port)
{
	const struct plan_link *link = node->links[port];

	if (!link)
		return NULL;
	return &link->ends[link->ends[0].node == node &&
			   link->ends[0].number == port];
}

int find_node(const struct plan *plan, const struct blame *blame, u32 line,
	      const char *text, const struct plan_node **node)
{
	u64 id;

	if (plan_number(text, &id)) {
		*node = plan_node_by_name(plan, text);
		return *node ? 0 :
			       plan_refuse(blame, line,
					   "the plan has no node named '%s'",
					   text);
	}
	*node = plan_node_by_id(plan, min_t(u64, id, U32_MAX));
	return *node ? 0 :
		       plan_refuse(blame, line,
				   "the plan has no node with the id %s", text);
}

int find_port(const struct plan *plan, const struct blame *blame, u32 line,
	      const char *text, struct plan_port *port)
{
	const char *digits = strchr(text, '/');
	char name[RIOVC_MPORT_NAME_SIZE] = "";
	size_t length = digits ? digits - text : 0;
	const char *fault;
	u64 number;
	int error;

	while (length && text[length - 1] == ' ')
		length--;
	if (!length || length >= sizeof(name))
		return plan_refuse(blame, line,
				   "'%s' is not NODE/PORT, such as sw0/2",
				   text);
	memcpy(name, text, length);
	error = find_node(plan, blame, line, name, &port->node);
	if (error)
		return error;

	digits += 1 + strspn(digits + 1, " ");
	fault = plan_number(digits, &number);
	if (fault)
		return plan_refuse(blame, line, "the port in '%s' %s", text,
				   fault);
	if (port->node->ports == 1 && number)
		return plan_refuse(blame, line,
				   "%s has no port %s, only port 0",
				   port->node->name, digits);
	if (number >= port->node->ports)
		return plan_refuse(blame, line,
				   "%s has no port %s, only ports 0 to %u",
				   port->node->name, digits,
				   port->node->ports - 1);
	port->number = number;
	return 0;
}

int plan_parse_node(const struct plan *plan, const char *text,
		    const struct plan_node **node, struct plan_error *error)
{
	const struct blame blame = { .error = error };

	return find_node(plan, &blame, 0, text, node);
}

int plan_parse_port(const struct plan *plan, const char *text,
		    struct plan_port *port, struct plan_error *error)
{
	const struct blame blame = { .error = error };

	return find_port(plan, &blame, 0, text, port);
}
