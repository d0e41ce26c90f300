// SPDX-License-Identifier: MIT
/* Planting faults. A request is checked whole before any of it takes effect. */
#include "sim/model/internal.h"

#define FAULTS_KNOWN ((MODEL_FAULT_BYTE_ORDER << 1) - 1)

static int check_values(struct model_request *request)
{
	const struct model_fault *fault = &request->fault;

	if (fault->mask & ~FAULTS_KNOWN ||
	    fault->crc_pattern > MODEL_PATTERN_RANDOM ||
	    fault->interrupts > MODEL_INTERRUPTS_STORM ||
	    fault->answers > MODEL_ANSWERS_NONE ||
	    fault->byte_order > MODEL_ORDER_LITTLE)
		return model_deny(request, -EINVAL,
				  "the model has no such fault");
	if (fault->drop > MODEL_CERTAIN || fault->dup > MODEL_CERTAIN ||
	    fault->drop_doorbells > MODEL_CERTAIN ||
	    fault->retries > MODEL_CERTAIN)
		return model_deny_probability(request);
	if (fault->crc_errors > MODEL_FAULTS_MAX ||
	    fault->crc_rate > MODEL_FAULTS_MAX ||
	    fault->symbol_errors > MODEL_FAULTS_MAX ||
	    fault->lose_link_requests > MODEL_FAULTS_MAX ||
	    fault->unsolicited > MODEL_FAULTS_MAX ||
	    fault->port_writes > MODEL_FAULTS_MAX)
		return model_deny(request, -EINVAL,
				  "a count or a rate is at most %u",
				  MODEL_FAULTS_MAX);
	return 0;
}

static int check_place(const struct model_port *port,
		       struct model_request *request)
{
	const struct model_fault *fault = &request->fault;
	const struct model_node *node = port->node;

	if (fault->lanes_lost > port->link->planned_lanes)
		return model_deny(request, -EINVAL,
				  "%s/%u cannot lose %u lanes; it has %u",
				  node->name, request->port_number,
				  fault->lanes_lost, port->link->planned_lanes);
	if (fault->crc_source != MODEL_NONE &&
	    fault->crc_source >= BIT(node->model->fabric.id_bits))
		return model_deny(request, -EINVAL,
				  "the fabric's ids have %u bits",
				  node->model->fabric.id_bits);
	if (fault->mask & MODEL_FAULT_UNSOLICITED && node->routes)
		return model_deny(request, -EINVAL,
				  "%s is a switch, and takes no responses",
				  node->name);
	if (fault->mask & MODEL_FAULT_INTERRUPTS && !node->mport)
		return model_deny(request, -EINVAL, "%s is a %s, not an mport",
				  node->name, node->part->name);
	if (fault->answers == MODEL_ANSWERS_OWN_ID && node->routes)
		return model_deny(request, -EINVAL,
				  "%s is a switch, and has no id", node->name);
	if (fault->mask & MODEL_FAULT_BYTE_ORDER && !node->forwarding)
		return model_deny(request, -EINVAL,
				  "%s is a %s, not a c6472 or a c6678",
				  node->name, node->part->name);
	return 0;
}

static void set_silent(struct model_port *port, const struct model_fault *fault)
{
	struct model_link *link = port->link;

	if (fault->mask & MODEL_FAULT_DROP)
		link->fault.drop = fault->drop;
	if (fault->mask & MODEL_FAULT_DUP)
		link->fault.dup = fault->dup;
	if (fault->mask & MODEL_FAULT_DROP_DOORBELLS)
		link->fault.drop_doorbells = fault->drop_doorbells;
	if (fault->mask & MODEL_FAULT_SEED) {
		link->fault.seed = fault->seed;
		link->random = fault->seed;
		port->random = ~fault->seed;
	}
}

static void set_lasting(struct model_port *port,
			const struct model_fault *fault)
{
	struct model_fault *own = &port->fault;

	if (fault->mask & MODEL_FAULT_CRC_ERRORS)
		own->crc_errors = fault->crc_errors;
	if (fault->mask & MODEL_FAULT_CRC_RATE) {
		own->crc_rate = fault->crc_rate;
		port->next_crc_error = model_clock(port->node->model) +
				       (u32)NSEC_PER_SEC / (own->crc_rate ?: 1);
	}
	if (fault->mask & MODEL_FAULT_CRC_PATTERN)
		own->crc_pattern = fault->crc_pattern;
	if (fault->mask & MODEL_FAULT_CRC_SOURCE)
		own->crc_source = fault->crc_source;
	if (fault->mask & MODEL_FAULT_RETRIES)
		own->retries = fault->retries;
	if (fault->mask & MODEL_FAULT_LOSE_LINK_REQUESTS)
		own->lose_link_requests = fault->lose_link_requests;
	if (fault->mask & MODEL_FAULT_ANSWERS)
		own->answers = fault->answers;
	if (fault->mask & MODEL_FAULT_BYTE_ORDER)
		port->node->device->swapped = fault->byte_order ==
					      MODEL_ORDER_LITTLE;
	if (fault->mask & MODEL_FAULT_LANES_LOST) {
		if (fault->lanes_lost > own->lanes_lost)
			model_port_disturb(port);
		own->lanes_lost = fault->lanes_lost;
		model_link_train(port);
	}
}

/* Status symbols flow even while no packet does, so these strike at once. */
static void corrupt_symbols(struct model_port *port, u32 count)
{
	for (; count && model_port_ok(port); count--) {
		const struct model_capture symbol =
			model_encode_symbol(port->link, STYPE_STATUS,
					    model_expected_ackid(port->peer),
					    port->link->ackid_mask, true);

		model_detect(port, REG_DETECT_CORRUPT_SYMBOL, &symbol);
		model_refuse(port->peer, REFUSAL_SYMBOL_CRC);
	}
}

/* The partner's id, or else that of the first other endpoint. */
static u16 stray_source(const struct model_port *port)
{
	const struct model *model = port->node->model;
	u32 i;

	for (i = 0; port->peer->node->routes && i < model->fabric.nodes; i++)
		if (!model->nodes[i].routes && &model->nodes[i] != port->node)
			return model_own_id(&model->nodes[i]);
	return model_own_id(port->peer->node);
}

static void send_strays(struct model_port *port, u32 count)
{
	const struct model_header header = {
		.packets = 1,
		.ftype = FTYPE_RESPONSE,
		.ttype = TTYPE_NO_DATA,
		.destid = model_own_id(port->node),
		.source = stray_source(port) & model_id_mask(port->node),
		.priority = 1,
		.wide = port->node->id_bits == 16,
	};

	while (count-- && model_cross(port->peer, &header) != MODEL_NEVER)
		model_stray(port, &header);
}

int model_set_fault(struct model_port *port, struct model_request *request)
{
	const struct model_fault *fault = &request->fault;
	const int error = check_values(request) ?: check_place(port, request);

	if (error)
		return error;

	set_silent(port, fault);
	set_lasting(port, fault);
	if (fault->mask & MODEL_FAULT_SYMBOL_ERRORS)
		corrupt_symbols(port, min_t(u32, fault->symbol_errors,
					    ERRORS_TO_SATURATE));
	if (fault->mask & MODEL_FAULT_UNSOLICITED)
		send_strays(port,
			    min_t(u32, fault->unsolicited, ERRORS_TO_SATURATE));
	if (fault->mask & MODEL_FAULT_PORT_WRITES)
		model_port_write_storm(port, fault->port_writes);
	if (fault->mask & MODEL_FAULT_INTERRUPTS) {
		port->fault.interrupts = fault->interrupts;
		model_interrupt_fault(port->node->mport, fault->interrupts);
	}
	model_link_review(port);
	return 0;
}
