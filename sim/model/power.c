// SPDX-License-Identifier: MIT
/* Resetting a node, and pulling its board and putting it back. */
#include "sim/model/internal.h"

/* Its ports restart. Its id, routes and settings stay. */
void model_reset(struct model_node *node)
{
	u32 i;

	node->resets++;
	node->logical =
		(struct model_logical){ .enable = node->logical.enable };
	for (i = 0; i < node->part->ports; i++)
		model_port_reset(&node->ports[i]);
	for (i = 0; node->mport && i < MODEL_MAILBOXES; i++)
		model_outbound_abort(&node->mport->outbound[i]);
}

/* What an mport's driver has set stays, since no driver is loaded anew. */
static void forget_registers(struct model_node *node)
{
	const u32 inbound_id = node->registers.inbound_id;
	u32 i;

	model_registers_reset(node);
	node->registers.inbound_id = inbound_id;
	if (!node->mport)
		node->logical.enable = 0;
	for (i = 0; i < node->part->ports; i++)
		model_port_power_on(&node->ports[i]);
}

/* @id is the one that its pins give it, or MODEL_NONE. */
static void power_on(struct model_node *node, u32 id)
{
	struct model_device *device = node->device;

	model_reset(node);
	model_notifier_stop(node);
	forget_registers(node);
	if (id != MODEL_NONE)
		node->registers.base_id = model_base_id(id);
	if (node->routes)
		memset(node->routes, 0, BIT(node->id_bits));
	model_multicast_reset(node);
	if (device) {
		model_ram_clear(device);
		device->type->reset(device);
	}
}

static void train_links(struct model_node *node)
{
	u32 i;

	for (i = 0; i < node->part->ports; i++)
		model_link_train(&node->ports[i]);
	model_changed(node->model);
}

int model_pull(struct model_node *node, struct model_request *request)
{
	u32 i;

	if (node->flags & MODEL_NODE_PULLED)
		return model_deny(request, -EALREADY, "%s is already pulled",
				  node->name);
	for (i = 0; i < node->part->ports; i++)
		model_port_disturb(&node->ports[i]);
	node->flags |= MODEL_NODE_PULLED;
	train_links(node);
	power_on(node, MODEL_NONE);
	return 0;
}

/* Its partners keep their ackIDs, and the first packet each way finds out. */
int model_insert(struct model_node *node, struct model_request *request)
{
	const struct model_straps *straps = &request->straps;

	if (straps->has_id && node->routes)
		return model_deny(request, -EINVAL,
				  "%s is a switch, and has no id", node->name);
	if (straps->has_id && straps->id >= model_id_mask(node))
		return model_deny(
			request, -EINVAL,
			"%s has %u-bit ids, so its own is at most %#x",
			node->name, node->id_bits, model_id_mask(node) - 1);
	if (!(node->flags & MODEL_NODE_PULLED))
		return model_deny(request, -EALREADY, "%s has not been pulled",
				  node->name);

	power_on(node, straps->has_id ? straps->id : MODEL_NONE);
	node->flags &= ~MODEL_NODE_PULLED;
	train_links(node);
	return 0;
}
