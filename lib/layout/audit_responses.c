// SPDX-License-Identifier: MIT
/*
 * A response leaves by the port that its request came in by, and must pass the
 * same DSPs on its way back. Between switches it may go as it likes. Computed
 * routes have one way past each DSP, so only those given by hand can fail this.
 */
#include <stdlib.h>

#include "lib/layout/audit.h"

/* Every pair is walked, so a large fabric is given about a second. */
#define STEPS_MAX 30000000

struct mismatch {
	u32 sender;
	u32 goal;
	u32 node; /* where the response strays */
	u32 port; /* by which, or NO_PORT if it ends there */
};

struct pairs {
	struct audit *audit;
	const struct riovc_tables *tables;
	u32 *links; /* those at DSPs that the request crossed */
	u32 link_count;
	u32 steps;
	struct mismatch first;
	u32 mismatches;
};

static bool is_at_dsp(const struct riovc_tables *tables, u32 link)
{
	for (u32 i = 0; i < 2; i++) {
		const u32 node = tables->layout->links[link].nodes[i];

		if (tables->layout->nodes[node].dsp &&
		    tables->router_of[node] != LAYOUT_NONE)
			return true;
	}
	return false;
}

/* The last link of a request that starts over @far, or NULL if it is lost. */
static const struct layout_port *send_request(struct pairs *pairs,
					      const struct layout_port *far,
					      u32 goal)
{
	const struct riovc_tables *tables = pairs->tables;

	pairs->link_count = 0;
	for (u32 i = 0; far && i <= tables->router_count; i++) {
		pairs->steps++;
		if (is_at_dsp(tables, far->link))
			pairs->links[pairs->link_count++] = far->link;
		if (far->far_node == goal)
			return far;
		far = audit_next(tables, far->far_node,
				 tables->layout->nodes[goal].id);
	}
	return NULL;
}

/* Whether the response retraces the request, or fails as a finding has told. */
static bool send_response(struct pairs *pairs, const struct layout_port *entry,
			  struct mismatch *at)
{
	const struct riovc_tables *tables = pairs->tables;
	const u32 id = tables->layout->nodes[at->sender].id;
	u32 left = pairs->link_count;

	at->node = entry->far_node;
	at->port = entry->far_port;
	for (u32 i = 0; i <= tables->router_count; i++) {
		const struct layout_port *far = live_port(tables, at->node,
							  at->port);
		int port;

		pairs->steps++;
		if (i && pairs->audit->blamed[at->node])
			return true;
		if (!far || (is_at_dsp(tables, far->link) &&
			     (!left || pairs->links[--left] != far->link)))
			return false;
		if (far->far_node == at->sender)
			return !left;
		port = riovc_tables_route(tables, far->far_node, id);
		at->node = far->far_node;
		at->port = port < 0 ? NO_PORT : port;
	}
	return true;
}

/* A DSP sends as it would forward. Others may use any port that works. */
static void check_pair(struct pairs *pairs, u32 sender, u32 goal)
{
	const struct layout_node *nodes = pairs->tables->layout->nodes;
	const int own = riovc_tables_route(pairs->tables, sender,
					   nodes[goal].id);
	struct mismatch at = { sender, goal, LAYOUT_NONE, NO_PORT };

	for (u32 port = 0; port < nodes[sender].part->ports; port++) {
		const struct layout_port *entry;

		if (own >= 0 && port != (u32)own)
			continue;
		entry = send_request(
			pairs, live_port(pairs->tables, sender, port), goal);
		if (entry && send_response(pairs, entry, &at))
			return;
	}
	if (at.node != LAYOUT_NONE && !pairs->mismatches++)
		pairs->first = at;
}

static void report_mismatch(struct audit *audit, const struct mismatch *at,
			    u32 count)
{
	audit_say(audit, "a request from %s reaches %s, but %s ",
		  audit_name(audit, at->sender), audit_name(audit, at->goal),
		  audit_name(audit, at->node));
	if (at->port == NO_PORT)
		audit_say(audit, "drops the response");
	else
		audit_say(
			audit,
			"sends the response by port %u, which is not the way that it came",
			at->port);
	audit_say(audit, "; reads, messages and doorbells all have responses");
	if (count > 1)
		audit_say(audit, "; so it is with %u more pair%s", count - 1,
			  count == 2 ? "" : "s");
	audit_report(
		audit, "response-path", 0, at->node, at->port,
		"route id 0x%02x back the way that its requests come, or leave routes to be computed",
		audit->layout->nodes[at->sender].id);
}

static bool has_dsp_routers(const struct riovc_tables *tables)
{
	for (u32 router = 0; router < tables->router_count; router++)
		if (router_node(tables, router)->dsp)
			return true;
	return false;
}

static void check_sender(struct pairs *pairs, u32 sender)
{
	const struct riovc_tables *tables = pairs->tables;

	for (u32 i = 0; i < tables->column_count && pairs->steps < STEPS_MAX;
	     i++)
		if (tables->owners[i] != sender)
			check_pair(pairs, sender, tables->owners[i]);
}

int audit_responses(struct audit *audit)
{
	const struct riovc_tables *tables = audit->tables;
	struct pairs pairs = { .audit = audit, .tables = tables };
	u32 column = 0;

	if (!audit->layout->range_count || !has_dsp_routers(tables))
		return 0;
	pairs.links = calloc(tables->router_count + 1, sizeof(u32));
	if (!pairs.links)
		return -ENOMEM;
	for (; column < tables->column_count && pairs.steps < STEPS_MAX;
	     column++)
		check_sender(&pairs, tables->owners[column]);
	free(pairs.links);

	if (pairs.mismatches)
		report_mismatch(audit, &pairs.first, pairs.mismatches);
	if (pairs.steps >= STEPS_MAX) {
		const u32 node = tables->owners[column - 1];

		audit_say(
			audit,
			"the fabric is too large to follow every response: senders from id 0x%02x up were left out",
			audit->layout->nodes[node].id);
		audit_report(
			audit, "response-unchecked", RIOVC_FINDING_NOTE, node,
			NO_PORT,
			"leave routes to be computed, which needs no such check");
	}
	return 0;
}
