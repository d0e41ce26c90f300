// SPDX-License-Identifier: MIT
/*
 * AckIDs, the stopped states and link-requests. Hardware's own exchange takes
 * one step here, so a port is seen stopped only if that has failed.
 *
 * Each of these leaves model_link_review() to its caller, but for the last.
 */
#include "sim/model/internal.h"

static bool is_stopped(const struct model_port *port)
{
	return port->status & REG_PORT_STATUS_OUTPUT_ERROR_STOPPED;
}

static void stop(struct model_port *port)
{
	port->status |= REG_PORT_STATUS_OUTPUT_ERROR_SEEN |
			REG_PORT_STATUS_OUTPUT_ERROR_STOPPED |
			REG_PORT_STATUS_PORT_ERROR;
}

/*
 * Go on from the ackID that the partner expects, if that is outstanding. What
 * has piled up since a stop never left, so the partner cannot have had it.
 */
static bool resume(struct model_port *port)
{
	const u32 ahead = (port->peer->inbound - port->outstanding) &
			  port->link->ackid_mask;

	if (ahead > (is_stopped(port) ? 0 : port->unacknowledged))
		return false;
	port->outstanding = port->peer->inbound;
	port->unacknowledged = 0;
	port->status &= ~REG_PORT_STATUS_OUTPUT_ERROR_STOPPED;
	return true;
}

static void resume_or_stop(struct model_port *port)
{
	struct model_capture response;

	if (resume(port))
		return;
	response = model_encode_symbol(port->link, STYPE_LINK_RESPONSE,
				       model_expected_ackid(port->peer),
				       REG_LINK_RESPONSE_OK, false);
	stop(port);
	model_detect(port, REG_DETECT_NOT_OUTSTANDING, &response);
}

static bool reaches(struct model_port *port)
{
	if (!port->fault.lose_link_requests)
		return true;
	port->fault.lose_link_requests--;
	return false;
}

/* The status in the partner's link-response, or 0 if none comes. */
static u32 request_status(struct model_port *port)
{
	struct model_port *peer = port->peer;
	const u32 status = peer->status & REG_PORT_STATUS_INPUT_ERROR_STOPPED ?
				   REG_LINK_RESPONSE_ERROR_STOPPED :
				   REG_LINK_RESPONSE_OK;

	if (!reaches(peer))
		return 0;
	peer->reset_requests = 0;
	peer->status &= ~REG_PORT_STATUS_INPUT_ERROR_STOPPED;
	return reaches(port) ? status : 0;
}

/* What hardware does when its output meets an error. It tries only once. */
void model_resynchronise(struct model_port *port)
{
	if (is_stopped(port))
		return;
	port->status |= REG_PORT_STATUS_OUTPUT_ERROR_SEEN;
	if (request_status(port)) {
		resume_or_stop(port);
		return;
	}
	stop(port);
	model_detect(port, REG_DETECT_LINK_TIMEOUT, NULL);
}

/* The partner of @port has detected an error in what @port sent. */
void model_refuse(struct model_port *port, enum model_refusal cause)
{
	const struct model_capture symbol = model_encode_symbol(
		port->link, STYPE_NOT_ACCEPTED,
		model_expected_ackid(port->peer), cause, false);

	port->peer->status |= REG_PORT_STATUS_INPUT_ERROR_SEEN |
			      REG_PORT_STATUS_INPUT_ERROR_STOPPED;
	model_detect(port, REG_DETECT_NOT_ACCEPTED, &symbol);
	model_resynchronise(port);
}

static void request_reset(struct model_port *port)
{
	struct model_port *peer = port->peer;

	/* With no response to wait for, the bit says that the request left. */
	port->link_response = REG_LINK_RESPONSE_VALID;
	if (reaches(peer) && ++peer->reset_requests == REG_LINK_REQUEST_RESETS)
		model_port_reset(peer);
}

/* From software. */
void model_link_request(struct model_port *port, u32 command)
{
	u32 status;

	if (!model_port_ok(port))
		return;
	if (command == REG_LINK_REQUEST_RESET_DEVICE)
		request_reset(port);
	if (command != REG_LINK_REQUEST_STATUS)
		return;

	status = request_status(port);
	if (!status)
		return;
	port->link_response = REG_LINK_RESPONSE_VALID | status |
			      REG_PUT(REG_LINK_RESPONSE_ACKID,
				      model_expected_ackid(port->peer));
	if (is_stopped(port))
		resume(port);
}

static bool is_msc(const struct model_node *node)
{
	return !strncmp(node->part->name, "msc", 3);
}

/* From software, on a port that has a link. */
void model_set_outbound(struct model_port *port, u32 outstanding, u32 outbound,
			bool discard)
{
	if (discard) {
		model_timer_cancel(port->node->model, &port->lifetime);
		outstanding = outbound;
	} else if (is_msc(port->node)) {
		/* Its outstanding ackID only follows the outbound one. */
		if (port->unacknowledged)
			return;
		outstanding = outbound;
	}

	port->outstanding = outstanding;
	port->unacknowledged = (outbound - outstanding) &
			       port->link->ackid_mask;
	if (is_stopped(port) && model_port_ok(port))
		resume(port);
}

/* Its settings stay. Both ends then ask the other where to go on. */
void model_port_reset(struct model_port *port)
{
	model_port_disturb(port);
	model_timer_cancel(port->node->model, &port->lifetime);
	model_errors_forget(port);
	port->inbound = 0;
	port->outstanding = 0;
	port->unacknowledged = 0;
	port->status &= REG_PORT_STATUS_WRITABLE;
	port->link_response = 0;
	port->reset_requests = 0;
	port->freescale.errors = 0;
	port->freescale.configuration = 0;

	if (model_port_ok(port)) {
		port->peer->status &= ~REG_PORT_STATUS_INPUT_ERROR_STOPPED;
		resume_or_stop(port);
		resume_or_stop(port->peer);
	}
	model_link_train(port);
}
