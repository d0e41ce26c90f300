// SPDX-License-Identifier: MIT
/* What would not work: ids that clash, nodes out of reach, and full DSPs. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/error.h"
#include "lib/layout/audit.h"

void audit_say(struct audit *audit, const char *format, ...)
{
	const size_t used = strlen(audit->evidence);
	va_list args;

	va_start(args, format);
	vsnprintf(audit->evidence + used, sizeof(audit->evidence) - used,
		  format, args);
	va_end(args);
}

void audit_report(struct audit *audit, const char *id, u32 flags, u32 node,
		  u32 port, const char *format, ...)
{
	char where[AUDIT_TEXT_SIZE], next[AUDIT_TEXT_SIZE];
	const struct riovc_finding finding = { id, where, audit->evidence, next,
					       flags };
	va_list args;

	if (port == NO_PORT)
		snprintf(where, sizeof(where), "%s", audit_name(audit, node));
	else
		snprintf(where, sizeof(where), "%s/%u", audit_name(audit, node),
			 port);
	va_start(args, format);
	vsnprintf(next, sizeof(next), format, args);
	va_end(args);

	if (audit->report)
		audit->report(&finding, audit->user);
	audit->faults += !(flags & RIOVC_FINDING_NOTE);
	audit->evidence[0] = '\0';
}

static void check_ids(struct audit *audit)
{
	const struct riovc_layout *layout = audit->layout;

	for (u32 node = 0; node < layout->node_count; node++) {
		const u32 id = layout->nodes[node].id;

		if (id == LAYOUT_NONE || layout->by_id[id] == node)
			continue;
		audit_say(audit, "%s and %s both have the id 0x%02x",
			  audit_name(audit, layout->by_id[id]),
			  audit_name(audit, node), id);
		audit_report(audit, "duplicate-id", 0, node, NO_PORT,
			     "give %s an id of its own",
			     audit_name(audit, node));
	}
}

/* Mark what @start reaches, and return how many that is. */
static u32 flood(const struct audit *audit, u32 start, bool through_all,
		 bool *seen, u32 *queue)
{
	u32 count = 1;

	queue[0] = start;
	seen[start] = true;
	for (u32 i = 0; i < count; i++) {
		const u32 node = queue[i];

		if (i && !through_all &&
		    audit->tables->router_of[node] == LAYOUT_NONE)
			continue;
		for (u32 port = 0;
		     port < audit->layout->nodes[node].part->ports; port++) {
			const struct layout_port *far = live_port(audit->tables,
								  node, port);

			if (!far || seen[far->far_node])
				continue;
			seen[far->far_node] = true;
			queue[count++] = far->far_node;
		}
	}
	return count;
}

/* A link from one of @nodes to a node that is reached, or NULL. */
static const struct layout_port *find_border(const struct audit *audit,
					     const u32 *nodes, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		const struct layout_node *node =
			&audit->layout->nodes[nodes[i]];

		for (u32 port = 0; port < node->part->ports; port++)
			if (node->ports[port].link != LAYOUT_NONE &&
			    !audit->cut_off[node->ports[port].far_node])
				return &node->ports[port];
	}
	return NULL;
}

static void report_island(struct audit *audit, u32 origin, const u32 *nodes,
			  u32 count)
{
	const struct layout_port *border = find_border(audit, nodes, count);
	const struct layout_node *gate;

	audit_say(audit, "nothing leads from %s to %s",
		  audit_name(audit, origin), audit_name(audit, nodes[0]));
	if (count > 1)
		audit_say(audit, ", or to %u more beside it", count - 1);
	if (!border) {
		audit_report(audit, "unreachable", 0, nodes[0], NO_PORT,
			     "add the link that is missing");
		return;
	}

	gate = &audit->layout->nodes[border->far_node];
	if (audit->tables->use[border->link] == LINK_DOWN) {
		audit_say(audit, ": the link at %s/%u is down", gate->name,
			  border->far_port);
		audit_report(audit, "unreachable", 0, nodes[0], NO_PORT,
			     "bring that link up");
	} else if (gate->flags & RIOVC_NODE_ACCEPT_ALL) {
		audit_say(
			audit,
			": %s accepts all ids, which turns its forwarding off",
			gate->name);
		audit_report(
			audit, "accept-all-forwarding", 0, border->far_node,
			NO_PORT,
			"take accept-all off %s, or put it last in the chain",
			gate->name);
		audit->blamed[border->far_node] = true;
	} else {
		audit_say(audit, ": %s is a %s, which forwards nothing",
			  gate->name, gate->part->name);
		audit_report(audit, "unreachable", 0, nodes[0], NO_PORT,
			     "link it to a switch, or to a c6472 or c6678");
	}
}

/* The host, or else the first endpoint that has a link. */
static u32 find_origin(const struct riovc_layout *layout)
{
	if (layout->host != LAYOUT_NONE)
		return layout->host;
	for (u32 i = 0; i < layout->node_count; i++) {
		const struct layout_node *node = &layout->nodes[i];

		for (u32 port = 0; port < node->part->ports; port++)
			if (!layout_is_switch(node) &&
			    node->ports[port].link != LAYOUT_NONE)
				return i;
	}
	return 0;
}

static int check_reach(struct audit *audit)
{
	const u32 count = audit->layout->node_count;
	const u32 origin = find_origin(audit->layout);
	u32 *queue = calloc(count, sizeof(*queue) + sizeof(bool));
	bool *seen;

	if (!queue)
		return -ENOMEM;
	seen = (bool *)(queue + count);
	flood(audit, origin, false, seen, queue);
	for (u32 node = 0; node < count; node++)
		audit->cut_off[node] = !seen[node];
	for (u32 node = 0; node < count; node++)
		if (!seen[node])
			report_island(audit, origin, queue,
				      flood(audit, node, true, seen, queue));
	free(queue);
	return 0;
}

/* The first of @count ids in a row that nothing has, or LAYOUT_NONE. */
static u32 find_free_ids(const struct audit *audit, u32 count)
{
	u32 run = 0;

	for (u32 id = 0; id < layout_all_ones(audit->layout) - 1; id++) {
		run = id_is_in_use(audit->tables, id) ? 0 : run + 1;
		if (run == count)
			return id + 1 - count;
	}
	return LAYOUT_NONE;
}

static void suggest_ids(struct audit *audit, u32 node)
{
	const u32 count = audit->tables->dsps[node].behind + 1;
	const u32 first = find_free_ids(audit, count);
	char example[64] = "";

	if (first != LAYOUT_NONE)
		snprintf(example, sizeof(example), ", such as 0x%02x to 0x%02x",
			 first, first + count - 1);
	audit_report(
		audit, "dsp-ranges", 0, node, NO_PORT,
		"give %s and the %u behind it ids in a row, in their order along the chain%s%s",
		audit_name(audit, node), count - 1, example,
		audit->layout->multicast_count ?
			"; and give multicasts that go the same way ids in a row" :
			"");
}

/* Renumbering what is behind a full DSP takes care of the next one too. */
static bool is_behind_full_dsp(const struct riovc_tables *tables, u32 node)
{
	for (u32 port = 0; port < tables->layout->nodes[node].part->ports;
	     port++) {
		const struct layout_port *far = live_port(tables, node, port);

		if (far && tables->dsps[far->far_node].behind >
				   tables->dsps[node].behind)
			return true;
	}
	return false;
}

static void report_ranges(struct audit *audit, u32 number)
{
	const struct layout_node *node = &audit->layout->nodes[number];
	const u32 needed = audit->tables->dsps[number].ranges_needed;

	audit->blamed[number] = true;
	if (!node->range_count && is_behind_full_dsp(audit->tables, number))
		return;
	audit_say(audit, "a %s has %u forwarding ranges, and %s ",
		  node->part->name, node->dsp->range_count, node->name);
	if (node->range_count) {
		audit_say(audit, "is given %u", needed);
		audit_report(audit, "dsp-ranges", 0, number, NO_PORT,
			     "merge its routes, or leave them to be computed");
		return;
	}
	if (needed == DSP_RANGES_MANY)
		audit_say(audit, "needs far more");
	else
		audit_say(audit, "needs %u", needed);
	audit_say(
		audit,
		", since ids that leave by different ports, or must not leave, alternate");
	suggest_ids(audit, number);
}

static void check_dsp(struct audit *audit, u32 number)
{
	const struct layout_node *node = &audit->layout->nodes[number];
	const struct dsp_entries *entries = &audit->tables->dsps[number];
	const bool accepts_all = node->flags & RIOVC_NODE_ACCEPT_ALL;

	if (accepts_all && node->range_count && !audit->blamed[number]) {
		audit_say(
			audit,
			"%s has routes, but accepts all ids, which turns its forwarding off",
			node->name);
		audit_report(audit, "accept-all-forwarding", 0, number, NO_PORT,
			     "take accept-all or the routes off %s",
			     node->name);
		audit->blamed[number] = true;
	}
	if (entries->ranges_needed > node->dsp->range_count)
		report_ranges(audit, number);
	if (!accepts_all &&
	    entries->multicasts_needed > node->dsp->multicast_count) {
		audit_say(
			audit,
			"a %s takes %u multicast ids, and %s is a member of %u",
			node->part->name, node->dsp->multicast_count,
			node->name, entries->multicasts_needed);
		audit_report(
			audit, "dsp-multicast-ids", 0, number, NO_PORT,
			"merge multicasts, or set accept-all if %s forwards nothing",
			node->name);
	}
}

static int run(struct audit *audit)
{
	int error;

	check_ids(audit);
	error = check_reach(audit);
	for (u32 node = 0; !error && node < audit->layout->node_count; node++)
		if (audit->layout->nodes[node].dsp)
			check_dsp(audit, node);
	if (!error)
		error = audit_paths(audit);
	if (!error)
		error = audit_responses(audit);
	return error ? error : audit_multicasts(audit);
}

int riovc_tables_audit(const struct riovc_tables *tables,
		       riovc_report_fn *report, void *user)
{
	const u32 count = tables->layout->node_count;
	struct audit audit = { .tables = tables,
			       .layout = tables->layout,
			       .report = report,
			       .user = user };
	int error;

	if (!count)
		return 0;
	audit.blamed = calloc(count, 2 * sizeof(bool));
	if (!audit.blamed)
		return fail_memory();
	audit.cut_off = audit.blamed + count;
	error = run(&audit);
	free(audit.blamed);
	return error ? fail_memory() : audit.faults;
}
