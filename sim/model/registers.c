// SPDX-License-Identifier: MIT
/* Configuration space. What is not here reads 0 and ignores writes. */
#include "sim/model/internal.h"

#define BASE_ID_BITS (REG_BASE_ID_8 | REG_BASE_ID_16)
#define PORT_FILTER_BITS 0x4030f000

/* Hardware starts with seconds, which no test could afford. */
#define USUAL_TIMEOUT_NS NSEC_PER_MSEC
#define TSI721_TIMEOUT_COUNT_NS 188ULL
#define TIMEOUT_COUNT_NS 268ULL /* all ones make 4.5 s */

static bool is_switch(const struct model_node *node)
{
	return node->part->kind == PART_SWITCH;
}

static u32 response_timeout_bits(const struct model_node *node)
{
	if (is_switch(node))
		return 0;
	return model_is_tsi721(node) ? REG_RESPONSE_TIMEOUT_TSI721 :
				       REG_TIMEOUT_VALUE;
}

/* How long @node waits for the response to a read or a write. */
u64 model_response_timeout(const struct model_node *node)
{
	const u32 value = node->registers.response_timeout;

	if (!node->registers.response_timeout_set)
		return USUAL_TIMEOUT_NS;
	return model_is_tsi721(node) ? value * TSI721_TIMEOUT_COUNT_NS :
				       (value >> 8) * TIMEOUT_COUNT_NS;
}

static u32 general_control_bits(const struct model_node *node)
{
	if (is_switch(node))
		return REG_GENERAL_CONTROL_DISCOVERED;
	return REG_GENERAL_CONTROL_HOST | REG_GENERAL_CONTROL_MASTER |
	       REG_GENERAL_CONTROL_DISCOVERED;
}

void model_registers_reset(struct model_node *node)
{
	u32 i;

	for (i = 0; i < node->part->ports; i++)
		node->ports[i].errors = (struct model_port_errors){
			.rate = REG_RATE_RESET,
			.thresholds = REG_THRESHOLDS_RESET,
		};
	node->registers = (struct model_registers){
		.base_id = is_switch(node) ? 0 : BASE_ID_BITS,
		.host_lock = REG_HOST_LOCK_ID,
		.default_route = is_switch(node) ? REG_ROUTE_UNSET : 0,
		.link_timeout = REG_TIMEOUT_VALUE,
		.response_timeout = response_timeout_bits(node),
	};
}

/* As an enumerating host leaves a device. */
void model_registers_configure(struct model_node *node)
{
	struct model_registers *registers = &node->registers;
	const u32 id = node->planned_id;
	u32 i;

	if (id != MODEL_NONE)
		registers->base_id = model_base_id(id);
	registers->component_tag = node->index + 1;
	registers->general_control = general_control_bits(node);
	if (!(node->flags & MODEL_NODE_HOST))
		registers->general_control &= ~REG_GENERAL_CONTROL_HOST;
	for (i = 0; i < node->part->ports; i++)
		node->ports[i].control = REG_PORT_CONTROL_INPUT_ENABLE |
					 REG_PORT_CONTROL_OUTPUT_ENABLE;
}

static bool routes_by_fours(const struct model_node *node)
{
	return is_switch(node) &&
	       model_vendor(node) != REG_IDENTITY_VENDOR_TUNDRA;
}

static u32 features(const struct model_node *node)
{
	static const u32 by_kind[] = {
		[PART_DEVICE] = REG_FEATURES_MEMORY,
		[PART_TSI721] = REG_FEATURES_BRIDGE | REG_FEATURES_MEMORY,
		[PART_FREESCALE] = REG_FEATURES_PROCESSOR | REG_FEATURES_MEMORY,
		[PART_SWITCH] = REG_FEATURES_SWITCH |
				REG_FEATURES_STANDARD_ROUTES,
	};

	return by_kind[node->part->kind] | REG_FEATURES_DEV16 |
	       REG_FEATURES_CHAIN | REG_FEATURES_ADDRESS_34 |
	       (node->multicast.mask_count ? REG_FEATURES_MULTICAST : 0) |
	       (routes_by_fours(node) ? REG_FEATURES_EXTENDED_ROUTES : 0) |
	       (node->part->ports > 1 ? REG_FEATURES_MULTIPORT : 0);
}

static u32 operations(const struct model_node *node)
{
	if (is_switch(node))
		return 0;
	return REG_OPS_WRITE | REG_OPS_SWRITE | REG_OPS_NWRITE_R |
	       REG_OPS_DOORBELL |
	       (!node->device || node->device->type->read ? REG_OPS_READ : 0) |
	       (node->mport ? REG_OPS_MESSAGE : 0);
}

static u32 route_select_bits(const struct model_node *node)
{
	if (!is_switch(node))
		return 0;
	return REG_ROUTE_SELECT_ID |
	       (routes_by_fours(node) ? REG_ROUTE_SELECT_FOUR : 0);
}

/* How many ids from *@first on are behind the route port register's bytes. */
static u32 selected_routes(const struct model_node *node, u32 *first)
{
	const u32 select = node->registers.route_select;

	*first = select & REG_ROUTE_SELECT_ID;
	if (!node->routes || *first > model_id_mask(node))
		return 0;
	return min_t(u32, select & REG_ROUTE_SELECT_FOUR ? 4 : 1,
		     model_id_mask(node) + 1 - *first);
}

static u32 read_routes(const struct model_node *node)
{
	u32 first, lane, value = 0;
	const u32 lanes = selected_routes(node, &first);

	if (node->routes && !lanes)
		return REG_ROUTE_UNSET;
	for (lane = 0; lane < lanes; lane++)
		value |= (u32)model_route_entry(node, first + lane) << 8 * lane;
	return value;
}

static void write_routes(struct model_node *node, u32 value)
{
	u32 first, lane;
	const u32 lanes = selected_routes(node, &first);

	for (lane = 0; lane < lanes; lane++)
		model_set_route(node, first + lane, value >> 8 * lane);
}

static u32 serial_block_id(const struct model_node *node)
{
	return (is_switch(node) ? REG_BLOCK_SERIAL_SWITCH_RECOVERY :
				  REG_BLOCK_SERIAL_ENDPOINT_RECOVERY) |
	       (model_is_revision_3(node) ? REG_BLOCK_MAP2 : 0);
}

static bool is_freescale_space(const struct model_node *node, u32 offset)
{
	return offset >= REG_FSL_EPWISR && model_is_freescale(node);
}

static u32 read_block(struct model_node *node, u32 offset)
{
	const u32 errors = model_errors_block(node);

	if (is_freescale_space(node, offset))
		return model_freescale_read(node, offset);
	if (offset >= errors)
		return model_errors_read(node, offset - errors);
	if (offset >= MODEL_SERIAL_BLOCK)
		return model_serial_read(node, offset - MODEL_SERIAL_BLOCK);
	return 0;
}

static void write_block(struct model_node *node, u32 offset, u32 value)
{
	const u32 errors = model_errors_block(node);

	if (is_freescale_space(node, offset))
		model_freescale_write(node, offset, value);
	else if (offset >= errors)
		model_errors_write(node, offset - errors, value);
	else if (offset >= MODEL_SERIAL_BLOCK)
		model_serial_write(node, offset - MODEL_SERIAL_BLOCK, value);
}

/* The channel whose status register is at @offset, or NULL. */
static const struct model_channel *channel_of(const struct model_node *node,
					      u32 offset)
{
	const u32 from = offset - REG_TSI721_DMA_STATUS;

	if (!node->mport || !model_is_tsi721(node) ||
	    from % REG_TSI721_DMA_STRIDE ||
	    from / REG_TSI721_DMA_STRIDE >= MODEL_DMA_CHANNELS)
		return NULL;
	return &node->mport->channels[from / REG_TSI721_DMA_STRIDE];
}

/* Of the node that has the port @entry, by which the read arrived. */
u32 model_register_read(struct model_port *entry, u32 offset)
{
	struct model_node *node = entry->node;
	const struct model_registers *registers = &node->registers;
	const struct model_channel *channel = channel_of(node, offset);
	const struct model_device *device = node->device;
	u32 value;

	if (channel)
		return channel->mover.busy ? REG_TSI721_DMA_STATUS_RUNNING : 0;
	if (model_outbound_read(node, offset, &value))
		return value;
	if (device && device->type->report &&
	    device->type->report(device, offset, &value))
		return value;

	switch (offset) {
	case REG_DEVICE_IDENTITY:
		return node->part->identity;
	case REG_ASSEMBLY_INFO:
		return MODEL_SERIAL_BLOCK;
	case REG_FEATURES:
		return features(node);
	case REG_PORT_INFO:
		return node->part->ports << REG_PORT_INFO_COUNT_SHIFT |
		       (u32)(entry - node->ports);
	case REG_SOURCE_OPS:
	case REG_DESTINATION_OPS:
		return operations(node);
	case REG_ROUTE_LIMIT:
		return is_switch(node) ? model_id_mask(node) : 0;
	case REG_MULTICAST_INFO:
		return model_multicast_info(node);
	case REG_LOGICAL_CONTROL:
		return is_switch(node) ? 0 : REG_LOGICAL_CONTROL_ADDRESS_34;
	case REG_BASE_ID:
		return registers->base_id;
	case REG_HOST_LOCK:
		return registers->host_lock;
	case REG_COMPONENT_TAG:
		return registers->component_tag;
	case REG_ROUTE_SELECT:
		return registers->route_select;
	case REG_ROUTE_PORT:
		return read_routes(node);
	case REG_ROUTE_DEFAULT:
		return registers->default_route;
	case REG_MASK_PORT:
		return registers->mask_port;
	case REG_ASSOCIATE_SELECT:
		return registers->associate_select;
	case REG_ASSOCIATE:
		return registers->associate;
	case MODEL_SERIAL_BLOCK:
		return REG_PUT(REG_BLOCK_NEXT, model_errors_block(node)) |
		       serial_block_id(node);
	case MODEL_SERIAL_BLOCK + REG_LINK_TIMEOUT:
		return registers->link_timeout;
	case MODEL_SERIAL_BLOCK + REG_RESPONSE_TIMEOUT:
		return registers->response_timeout;
	case MODEL_SERIAL_BLOCK + REG_GENERAL_CONTROL:
		return registers->general_control;
	case REG_TSI721_INBOUND_ID:
		return registers->inbound_id;
	case REG_TSI721_PORT_FILTER:
		return registers->port_filter;
	default:
		return read_block(node, offset);
	}
}

/* The first write sticks, and only the same value releases it. */
static void write_host_lock(struct model_registers *registers, u32 id)
{
	if (registers->host_lock == REG_HOST_LOCK_ID)
		registers->host_lock = id;
	else if (registers->host_lock == id)
		registers->host_lock = REG_HOST_LOCK_ID;
}

void model_register_write(struct model_node *node, u32 offset, u32 value)
{
	struct model_registers *registers = &node->registers;

	model_changed(node->model);
	switch (offset) {
	case REG_BASE_ID:
		if (!is_switch(node))
			registers->base_id = value & BASE_ID_BITS;
		break;
	case REG_HOST_LOCK:
		write_host_lock(registers, value & REG_HOST_LOCK_ID);
		break;
	case REG_COMPONENT_TAG:
		registers->component_tag = value;
		break;
	case REG_ROUTE_SELECT:
		registers->route_select = value & route_select_bits(node);
		break;
	case REG_ROUTE_PORT:
		write_routes(node, value);
		break;
	case REG_ROUTE_DEFAULT:
		if (is_switch(node))
			registers->default_route = (u8)value;
		break;
	case REG_MASK_PORT:
	case REG_ASSOCIATE_SELECT:
	case REG_ASSOCIATE:
		model_multicast_write(node, offset, value);
		break;
	case MODEL_SERIAL_BLOCK + REG_LINK_TIMEOUT:
		registers->link_timeout = value & REG_TIMEOUT_VALUE;
		break;
	case MODEL_SERIAL_BLOCK + REG_RESPONSE_TIMEOUT:
		registers->response_timeout = value &
					      response_timeout_bits(node);
		registers->response_timeout_set = true;
		break;
	case MODEL_SERIAL_BLOCK + REG_GENERAL_CONTROL:
		registers->general_control = value & general_control_bits(node);
		break;
	case REG_TSI721_INBOUND_ID:
		if (model_is_tsi721(node))
			registers->inbound_id = (u16)value;
		break;
	case REG_TSI721_PORT_FILTER:
		if (model_is_tsi721(node))
			registers->port_filter = value & PORT_FILTER_BITS;
		break;
	default:
		write_block(node, offset, value);
	}
}
