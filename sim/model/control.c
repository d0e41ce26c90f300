// SPDX-License-Identifier: MIT
/* Faults and queries. A request comes from user space, so nothing is assumed. */
#include "sim/model/internal.h"

static int find_node(struct model *model, struct model_request *request,
		     struct model_node **node)
{
	if (!request->name[0]) {
		*node = model_node(model, request->index);
		if (*node)
			return 0;
		return model_deny(request, -ENOENT, "the fabric has no node %u",
				  request->index);
	}

	*node = *model_name_slot(model, request->name);
	if (*node) {
		request->index = (*node)->index;
		return 0;
	}
	return model_deny(request, -ENOENT, "the fabric has no node named %s",
			  request->name);
}

static void describe(const struct model_node *node,
		     struct model_node_state *state)
{
	const struct model_mport *mport = node->mport;
	const u16 id = model_own_id(node);
	u32 i;

	*state = (struct model_node_state){
		.counters = node->counters,
		.part = node->part_number,
		.id = node->routes || id == model_id_mask(node) ? MODEL_NONE :
								  id,
		.planned_id = node->planned_id,
		.id_bits = node->id_bits,
		.mport = mport ? mport->number : MODEL_NONE,
		.board = node->board,
		.ports = node->part->ports,
		.flags = node->flags,
	};
	memcpy(state->name, node->name, sizeof(state->name));
	if (node->device) {
		state->starts = node->device->starts;
		state->checksum = node->device->checksum;
	}
	if (!mport)
		return;

	model_windows_count(mport, state);
	state->quirks = mport->quirks;
	for (i = 0; i < MODEL_MAILBOXES; i++)
		if (mport->outbound[i].engine == ENGINE_HALTED)
			state->flags |= MODEL_NODE_HALTED;
}

void model_describe(struct model_node *node, struct model_node_state *state)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	describe(node, state);
	env_unlock(&node->model->lock, flags);
}

static void show_port(const struct model_port *port,
		      struct model_port_state *state)
{
	const struct model_link *link = port->link;

	*state = (struct model_port_state){ .peer_node = MODEL_NONE };
	if (!link)
		return;

	memcpy(state->peer_name, port->peer->node->name,
	       sizeof(state->peer_name));
	state->counters = port->counters;
	state->peer_node = port->peer->node->index;
	state->peer_port = port->peer - port->peer->node->ports;
	state->up = model_port_ok(port);
	state->lanes = link->lanes;
	state->mbaud = link->mbaud;
	state->drop = link->fault.drop;
	state->dup = link->fault.dup;
	state->seed = link->fault.seed;
	state->drop_doorbells = link->fault.drop_doorbells;
	state->stopped = !!(port->status &
			    REG_PORT_STATUS_OUTPUT_ERROR_STOPPED);
	state->arriving = port->fault;
}

static int set_quirks(struct model_mport *mport, struct model_request *request)
{
	const struct model_quirks *quirks = &request->quirks;

	if (quirks->withhold_completion > MODEL_CERTAIN ||
	    quirks->stale_completion > MODEL_CERTAIN ||
	    quirks->lose_receive_interrupt > MODEL_CERTAIN ||
	    quirks->lose_doorbell > MODEL_CERTAIN ||
	    quirks->false_failure > MODEL_CERTAIN ||
	    quirks->replay > MODEL_CERTAIN || quirks->linger > MODEL_CERTAIN ||
	    quirks->repeat_port_write > MODEL_CERTAIN)
		return model_deny_probability(request);
	mport->quirks = *quirks;
	return 0;
}

static void take_down(struct model_port *port)
{
	model_port_disturb(port);
	if (port->link)
		port->link->plugged = false;
	model_link_train(port);
}

static int bring_up(struct model_port *port, struct model_request *request)
{
	if ((port->node->flags | port->peer->node->flags) & MODEL_NODE_REMOVED)
		return model_deny(request, -ENODEV,
				  "the mport on that link has been removed");
	port->link->plugged = true;
	model_link_train(port);
	return 0;
}

static int control_port(struct model_node *node, struct model_request *request)
{
	struct model_port *port;

	if (request->port_number >= node->part->ports)
		return model_deny(request, -ENOENT,
				  "%s has no port %u; its last is %u",
				  node->name, request->port_number,
				  node->part->ports - 1);

	port = &node->ports[request->port_number];
	if (request->command == MODEL_SHOW_PORT) {
		show_port(port, &request->port);
		return 0;
	}
	if (!port->link)
		return model_deny(request, -ENOTCONN, "%s/%u has no link",
				  node->name, request->port_number);

	if (request->command == MODEL_FAULT)
		return model_set_fault(port, request);
	if (request->command == MODEL_LINK_UP)
		return bring_up(port, request);
	take_down(port);
	return 0;
}

static void stop_mport(struct model_node *node)
{
	node->mport->stopped = true;
	take_down(node->ports);
	model_reset(node);
	model_engines_stop(node->mport);
}

void model_finish_removal(struct model_node *node)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	stop_mport(node);
	model_changed(node->model);
	env_unlock(&node->model->lock, flags);
}

static int control_mport(struct model_node *node, struct model_request *request)
{
	if (!node->mport)
		return model_deny(request, -EINVAL, "%s is a %s, not an mport",
				  node->name, node->part->name);
	if (node->flags & MODEL_NODE_REMOVED)
		return model_deny(request, -ENODEV, "%s has been removed",
				  node->name);
	if (request->command == MODEL_QUIRKS)
		return set_quirks(node->mport, request);

	node->flags |= MODEL_NODE_REMOVED;
	model_interrupt_mask(node->mport, U32_MAX);
	if (!node->model->ops->staged_removal)
		stop_mport(node);
	return 0;
}

static int read_memory(const struct model_node *node,
		       struct model_request *request)
{
	const struct model_device *device = node->device;
	struct model_memory *memory = &request->memory;

	if (!device)
		return model_deny(
			request, -EINVAL,
			"%s is a %s; only a c6472, a c6678 or an fpga has RAM here",
			node->name, node->part->name);
	if (memory->length > MODEL_READ_MAX)
		return model_deny(request, -EINVAL,
				  "a request reads at most %d bytes",
				  MODEL_READ_MAX);
	if (!model_ram_read(device, memory->address, memory->data,
			    memory->length))
		return model_deny(
			request, -EINVAL, "%s has RAM from %#x to %#x",
			node->name, device->type->ram_address,
			device->type->ram_address + device->type->ram_size - 1);
	return 0;
}

static int control_node(struct model *model, struct model_request *request)
{
	struct model_node *node;
	const int error = find_node(model, request, &node);

	if (error)
		return error;

	switch (request->command) {
	case MODEL_SHOW_NODE:
		describe(node, &request->node);
		return 0;
	case MODEL_READ_MEMORY:
		return read_memory(node, request);
	case MODEL_RESET:
		model_reset(node);
		return 0;
	case MODEL_PULL:
		return model_pull(node, request);
	case MODEL_INSERT:
		return model_insert(node, request);
	case MODEL_REMOVE:
	case MODEL_QUIRKS:
		return control_mport(node, request);
	default:
		return control_port(node, request);
	}
}

static int show_violation(const struct model *model,
			  struct model_request *request)
{
	if (request->index >=
	    min_t(u32, model->fabric.violations, MODEL_VIOLATIONS_KEPT))
		return model_deny(request, -ENOENT,
				  "no violation %u is on record",
				  request->index);
	request->violation = model->violations[request->index];
	return 0;
}

static int control(struct model *model, struct model_request *request)
{
	if (request->command < MODEL_FAULT || request->command > MODEL_INSERT ||
	    request->reserved)
		return model_deny(request, -EINVAL,
				  "the model does not know this request");
	if (strnlen(request->name, IMAGE_NAME_SIZE) == IMAGE_NAME_SIZE)
		return model_deny(request, -EINVAL,
				  "a node's name has at most %d bytes",
				  IMAGE_NAME_SIZE - 1);

	switch (request->command) {
	case MODEL_SHOW_FABRIC:
		request->fabric = model->fabric;
		return 0;
	case MODEL_SHOW_VIOLATION:
		return show_violation(model, request);
	default:
		return control_node(model, request);
	}
}

int model_control(struct model *model, struct model_request *request)
{
	unsigned long flags;
	int error;

	request->why[0] = '\0';
	env_lock(&model->lock, flags);
	error = control(model, request);
	if (!error && request->command < MODEL_SHOW_FABRIC)
		model_changed(model);
	env_unlock(&model->lock, flags);
	return error;
}
