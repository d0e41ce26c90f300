// SPDX-License-Identifier: MIT
/* Each port's registers in the LP-Serial block. */
#include "sim/model/internal.h"

#define TRAINING_CONTROLS (REG_PORT_CONTROL_OVERRIDE | REG_PORT_CONTROL_DISABLE)

static struct model_port *port_of(const struct model_node *node, u32 *offset)
{
	return model_port_at(node, offset, REG_PORT_FIRST,
			     model_serial_stride(node));
}

static u32 read_control(const struct model_port *port)
{
	const u32 value = port->control | REG_PORT_CONTROL_SUPPORTS_2X |
			  REG_PORT_CONTROL_SUPPORTS_4X |
			  REG_PORT_CONTROL_SERIAL;

	if (!model_port_ok(port))
		return value;
	if (port->link->redundant)
		return value | REG_PORT_CONTROL_TRAINED_1X_REDUNDANT;
	if (port->link->lanes == 1)
		return value;
	return value | (port->link->lanes == 4 ? REG_PORT_CONTROL_TRAINED_4X :
						 REG_PORT_CONTROL_TRAINED_2X);
}

static u32 read_control2(const struct model_port *port)
{
	const u32 code = model_port_ok(port) ?
				 image_rate_code(port->link->mbaud) :
				 0;

	return REG_PUT(REG_PORT_CONTROL2_RATE, code) | port->control2 |
	       (model_link_rates(port) & REG_PORT_CONTROL2_SUPPORTED);
}

static bool has_idle2(const struct model_port *port)
{
	return port->link && port->link->planned_mbaud >= LONG_SYMBOL_MBAUD;
}

static u32 read_status(const struct model_port *port)
{
	const u32 value = port->status |
			  (has_idle2(port) ? REG_PORT_STATUS_IDLE2_SUPPORTED :
					     0);

	if (!model_port_ok(port))
		return value | REG_PORT_STATUS_UNINITIALISED;
	return value | REG_PORT_STATUS_OK |
	       (port->link->mbaud >= LONG_SYMBOL_MBAUD ? REG_PORT_STATUS_IDLE2 :
							 0);
}

static u32 take_response(struct model_port *port)
{
	const u32 value = port->link_response;

	port->link_response &= ~REG_LINK_RESPONSE_VALID;
	return value;
}

static u32 read_ackids(const struct model_port *port, u32 offset)
{
	const u32 outstanding = port->outstanding & port->link->ackid_mask;

	if (offset == REG_ACKIDS_IN)
		return model_expected_ackid(port);
	if (offset == REG_ACKIDS_OUT)
		return REG_PUT(REG_ACKIDS_OUT_OUTSTANDING, outstanding) |
		       model_next_ackid(port);
	return REG_PUT(REG_ACKIDS_INBOUND, model_expected_ackid(port)) |
	       REG_PUT(REG_ACKIDS_OUTSTANDING, outstanding) |
	       model_next_ackid(port);
}

static bool holds_ackids(const struct model_port *port, u32 offset)
{
	if (!port->link)
		return false;
	if (model_is_revision_3(port->node))
		return offset == REG_ACKIDS_OUT || offset == REG_ACKIDS_IN;
	return offset == REG_ACKIDS;
}

u32 model_serial_read(struct model_node *node, u32 offset)
{
	struct model_port *port = port_of(node, &offset);

	if (!port)
		return 0;
	switch (offset) {
	case REG_LINK_RESPONSE:
		return take_response(port);
	case REG_PORT_CONTROL2:
		return read_control2(port);
	case REG_PORT_STATUS:
		return read_status(port);
	case REG_PORT_CONTROL:
		return read_control(port);
	default:
		return holds_ackids(port, offset) ? read_ackids(port, offset) :
						    0;
	}
}

static void write_status(struct model_port *port, u32 value)
{
	const u32 writable = has_idle2(port) ? REG_PORT_STATUS_WRITABLE :
					       REG_PORT_STATUS_PORT_WRITES_OFF;

	port->status &= ~(value & REG_PORT_STATUS_STICKY) & ~writable;
	port->status |= value & writable;
}

static void write_control(struct model_port *port, u32 value)
{
	const u32 changed = port->control ^ value;

	port->control = value & REG_PORT_CONTROL_WRITABLE;
	if (changed & TRAINING_CONTROLS)
		model_link_train(port);
}

static void write_ackids(struct model_port *port, u32 offset, u32 value)
{
	const bool discard = value & REG_ACKIDS_DISCARD;

	if (offset == REG_ACKIDS_IN) {
		port->inbound = value & REG_ACKIDS_IN_INBOUND;
	} else if (offset == REG_ACKIDS_OUT) {
		model_set_outbound(port,
				   REG_GET(REG_ACKIDS_OUT_OUTSTANDING, value),
				   value & REG_ACKIDS_OUT_OUTBOUND, discard);
	} else {
		port->inbound = REG_GET(REG_ACKIDS_INBOUND, value);
		model_set_outbound(port, REG_GET(REG_ACKIDS_OUTSTANDING, value),
				   value & REG_ACKIDS_OUTBOUND, discard);
	}
}

void model_serial_write(struct model_node *node, u32 offset, u32 value)
{
	struct model_port *port = port_of(node, &offset);

	if (!port)
		return;
	switch (offset) {
	case REG_LINK_REQUEST:
		model_link_request(port, value & REG_LINK_REQUEST_COMMAND);
		break;
	case REG_PORT_CONTROL2:
		port->control2 = value & model_link_rates(port) &
				 REG_PORT_CONTROL2_ENABLED;
		model_link_train(port);
		break;
	case REG_PORT_STATUS:
		write_status(port, value);
		break;
	case REG_PORT_CONTROL:
		write_control(port, value);
		break;
	default:
		if (holds_ackids(port, offset))
			write_ackids(port, offset, value);
	}
	model_link_review(port);
}
