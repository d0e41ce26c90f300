// SPDX-License-Identifier: MIT
/* rioctl sim show: the simulator's own view, which no real fabric offers. */
#include <stdlib.h>

#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/rioctl/sim.h"

static s64 optional(u32 value)
{
	return value == MODEL_NONE ? -1 : (s64)value;
}

static const char *node_state(const struct model_node_state *node)
{
	if (node->flags & MODEL_NODE_REMOVED)
		return "removed";
	if (node->flags & MODEL_NODE_PULLED)
		return "pulled";
	return node->flags & MODEL_NODE_HALTED ? "halted" : "ok";
}

static void add_node(struct json_object *nodes,
		     const struct model_node_state *state)
{
	const struct model_node_counters *counters = &state->counters;
	const struct part *part = part_get(state->part);
	struct json_object *node = add_record(nodes);

	put_text(node, "name", state->name);
	put_text(node, "part", part ? part->name : NULL);
	put_optional(node, "id", optional(state->id));
	put_optional(node, "mport", optional(state->mport));
	put_text(node, "state", node_state(state));
	put_number(node, "tx_messages", counters->tx_messages);
	put_number(node, "tx_failed", counters->tx_failed);
	put_number(node, "tx_flushed", counters->tx_flushed);
	put_number(node, "rx_messages", counters->rx_messages);
	put_number(node, "rx_dropped", counters->rx_dropped);
	put_number(node, "tx_pw", counters->tx_port_writes);
	put_number(node, "rx_pw", counters->rx_port_writes);
	put_number(node, "lost_pw", counters->lost_port_writes);
	put_number(node, "tx_maint", counters->tx_maintenance);
	put_number(node, "rx_maint", counters->rx_maintenance);
}

/* What concerns memory and doorbells, of a node that has either. */
static void add_endpoint(struct json_object *endpoints,
			 const struct model_node_state *state)
{
	const struct model_node_counters *counters = &state->counters;
	struct json_object *node = add_record(endpoints);

	put_text(node, "name", state->name);
	put_number(node, "windows_in", state->inbound_windows);
	put_number(node, "windows_out", state->outbound_windows);
	put_number(node, "transfers", counters->transfers);
	put_number(node, "failed", counters->failed_transfers);
	put_number(node, "stored", counters->stored_bytes);
	put_number(node, "written", counters->written_bytes);
	put_number(node, "read", counters->read_bytes);
	put_number(node, "refused", counters->refused);
	put_number(node, "stalls", counters->stalls);
	put_number(node, "tx_db", counters->tx_doorbells);
	put_number(node, "rx_db", counters->rx_doorbells);
	put_number(node, "lost_db", counters->lost_doorbells);
}

static void add_core(struct json_object *cores,
		     const struct model_node_state *state)
{
	struct json_object *core = add_record(cores);

	put_text(core, "name", state->name);
	put_number(core, "core", 0);
	put_number(core, "starts", state->starts);
	put_hex(core, "checksum", state->checksum);
}

static void put_port(struct json_object *link, const char *key,
		     const char *node, u32 port)
{
	char *text = format_text("%s/%u", node, port);

	put_text(link, key, text);
	free(text);
}

static const char *link_state(const struct model_port_state *near,
			      const struct model_port_state *far)
{
	if (!near->up)
		return "down";
	return near->stopped || far->stopped ? "stopped" : "up";
}

static void fill_link(struct json_object *link,
		      const struct model_port_state *near,
		      const struct model_port_state *far)
{
	put_port(link, "port", far->peer_name, far->peer_port);
	put_port(link, "peer", near->peer_name, near->peer_port);
	put_text(link, "state", link_state(near, far));
	put_number(link, "lanes", near->lanes);
	put_exact(link, "gbaud", near->mbaud / 1000.0);
	put_exact(link, "drop", (double)near->drop / MODEL_CERTAIN);
	put_exact(link, "dup", (double)near->dup / MODEL_CERTAIN);
	put_exact(link, "drop_db",
		  (double)near->drop_doorbells / MODEL_CERTAIN);
	put_number(link, "messages",
		   near->counters.messages + far->counters.messages);
	put_number(link, "packets",
		   near->counters.packets + far->counters.packets);
	put_number(link, "dropped",
		   near->counters.dropped + far->counters.dropped);
	put_number(link, "duplicated",
		   near->counters.duplicated + far->counters.duplicated);
	put_number(link, "corrupted",
		   near->counters.corrupted + far->counters.corrupted);
	put_number(link, "retried",
		   near->counters.retried + far->counters.retried);
}

/* A link is listed at whichever of its ends comes first. */
static int add_link(struct json_object *links, u32 node, u32 port)
{
	struct model_request near = { .command = MODEL_SHOW_PORT,
				      .index = node,
				      .port_number = port };
	struct model_request far = { .command = MODEL_SHOW_PORT };
	int status = sim_control(&near);

	far.index = near.port.peer_node;
	far.port_number = near.port.peer_port;
	if (status || far.index == MODEL_NONE || far.index < node ||
	    (far.index == node && far.port_number < port))
		return status;
	status = sim_control(&far);
	if (!status)
		fill_link(add_record(links), &near.port, &far.port);
	return status;
}

static int add_nodes(struct json_object *document, u32 count)
{
	struct json_object *nodes = put_list(document, "nodes");
	struct json_object *links = put_list(document, "links");
	struct json_object *endpoints = put_list(document, "endpoints");
	struct json_object *cores = put_list(document, "started");
	int status = STATUS_DONE;

	for (u32 index = 0; !status && index < count; index++) {
		struct model_request request = { .command = MODEL_SHOW_NODE,
						 .index = index };

		status = sim_control(&request);
		if (status)
			break;
		add_node(nodes, &request.node);
		if (request.node.planned_id != MODEL_NONE)
			add_endpoint(endpoints, &request.node);
		if (request.node.starts)
			add_core(cores, &request.node);
		for (u32 port = 0; !status && port < request.node.ports; port++)
			status = add_link(links, index, port);
	}
	return status;
}

static int add_violations(struct json_object *document, u32 count)
{
	struct json_object *violations = put_list(document, "violations");

	for (u32 i = 0; i < min_t(u32, count, MODEL_VIOLATIONS_KEPT); i++) {
		struct model_request request = {
			.command = MODEL_SHOW_VIOLATION,
			.index = i,
		};
		const int status = sim_control(&request);

		if (status)
			return status;
		put_text(add_record(violations), "violation",
			 request.violation.text);
	}
	return STATUS_DONE;
}

static int show(char **operands)
{
	struct model_request request = { .command = MODEL_SHOW_FABRIC };
	struct json_object *document = new_record();
	int status = sim_control(&request);

	if (!status)
		status = add_nodes(document, request.fabric.nodes);
	if (!status)
		status = add_violations(document, request.fabric.violations);
	if (status) {
		json_object_put(document);
		return status;
	}
	print_lists(document);
	return request.fabric.violations ? STATUS_FAILED : STATUS_DONE;
}

const struct verb sim_show_verb = {
	.name = "show",
	.summary = "List the fabric's nodes, links and faults",
	.details =
		"It exits 2 if a driver has done something that would harm real hardware.",
	.run = show,
};
