// SPDX-License-Identifier: MIT
/* What a flight is on the wire, and what the logical layers make of it. */
#include "sim/model/internal.h"

static void describe_message(const struct model_flight *flight,
			     struct model_header *header)
{
	const struct model_outbound *box =
		container_of(flight, const struct model_outbound, flight);

	header->ftype = FTYPE_MESSAGE;
	header->data = ring_data(&box->ring, box->flying);
	header->length = flight->length;
	header->packets = DIV_ROUND_UP(flight->length, PACKET_MAX);
	header->mailbox = ring_slot(&box->ring, box->flying)->mailbox;
}

static const struct model_packet *packet_of(const struct model_flight *flight)
{
	return container_of(flight, const struct model_packet, flight);
}

static void describe_packet(const struct model_packet *packet,
			    struct model_header *header)
{
	if (packet->flight.cargo == CARGO_DOORBELL) {
		header->ftype = FTYPE_DOORBELL;
		header->info = packet->info;
		return;
	}

	header->address = packet->address;
	header->length = packet->length;
	if (packet->flight.cargo == CARGO_READ) {
		header->ftype = FTYPE_READ;
		header->ttype = TTYPE_NREAD;
	} else {
		header->ftype = FTYPE_WRITE;
		header->ttype = packet->awaited ? TTYPE_NWRITE_R : TTYPE_NWRITE;
		header->data = packet->data;
	}
}

struct model_header model_request_header(const struct model_node *sender,
					 const struct model_flight *flight)
{
	struct model_header header = {
		.packets = 1,
		.destid = flight->destid,
		.source = flight->source,
		.wide = model_flies_wide(sender, flight),
	};

	if (flight->cargo == CARGO_MESSAGE)
		describe_message(flight, &header);
	else
		describe_packet(packet_of(flight), &header);
	return header;
}

/* A response outranks its request, so that it can always get by. */
void model_turn_around(struct model_header *header)
{
	const u16 requester = header->source;

	header->source = header->destid;
	header->destid = requester;
	header->priority++;
	header->hops = HOPS_TO_ENDPOINT;
	header->data = NULL;
}

struct model_header model_response_header(const struct model_node *sender,
					  const struct model_flight *flight,
					  enum model_outcome outcome)
{
	struct model_header header = model_request_header(sender, flight);

	model_turn_around(&header);
	header.ftype = FTYPE_RESPONSE;
	header.ttype = flight->cargo == CARGO_MESSAGE ? TTYPE_MESSAGE_RESPONSE :
							TTYPE_NO_DATA;
	if (outcome) {
		header.status = outcome == OUTCOME_RETRY ? STATUS_CODE_RETRY :
							   STATUS_CODE_ERROR;
	} else if (flight->cargo == CARGO_READ) {
		header.ttype = TTYPE_WITH_DATA;
		header.data = packet_of(flight)->data;
	}
	return header;
}

/* Of an endpoint that does not forward. One that has no id yet takes any. */
bool model_takes_id(const struct model_port *entry, u16 destid)
{
	const struct model_node *node = entry->node;
	const u32 second = entry->freescale.second_id;
	const u16 own = model_own_id(node);

	if (destid == own || own == model_id_mask(node) ||
	    destid == REG_GET(REG_BASE_ID_8, node->registers.base_id))
		return true;
	return node->registers.port_filter & REG_TSI721_PORT_FILTER_ANY_ID ||
	       entry->freescale.accept_all ||
	       (second & REG_FSL_ADIDCSR_ENABLE &&
		destid == REG_GET(REG_FSL_ADIDCSR_ID, second));
}

/* Of a flight that has come in by @entry, with an id that the node does not take. */
bool model_admit(const struct model_node *sender,
		 const struct model_flight *flight, struct model_port *entry)
{
	struct model_node *node = entry->node;
	struct model_header header;

	if (flight->cargo == CARGO_MESSAGE && model_is_tsi721(node) &&
	    node->mport->id_latched &&
	    flight->destid == node->registers.inbound_id)
		return true;
	header = model_request_header(sender, flight);
	node->counters.refused++;
	model_detect_logical(entry, REG_LOGICAL_WRONG_ID, &header);
	return false;
}

static bool takes_response(const struct model_port *entry,
			   const struct model_header *header)
{
	const bool for_lsu = header->ftype != FTYPE_RESPONSE ||
			     header->ttype != TTYPE_MESSAGE_RESPONSE;

	if (!entry->node->forwarding)
		return model_takes_id(entry, header->destid);
	return model_dsp_takes_response(entry->node, header->destid,
					header->wide, for_lsu);
}

/* A response has come in by @entry, to a node that never asked. */
void model_stray(struct model_port *entry, const struct model_header *header)
{
	model_detect_logical(entry,
			     takes_response(entry, header) ?
				     REG_LOGICAL_UNSOLICITED_RESPONSE :
				     REG_LOGICAL_WRONG_ID,
			     header);
}

/* The target of @flight finds fault with it. */
void model_target_objects(const struct model_node *sender,
			  const struct model_flight *flight, u32 error)
{
	const struct model_header header = model_request_header(sender, flight);

	model_detect_logical(flight->entry, error, &header);
}

/* The sender of @flight has had an ERROR response or none. It captures its own. */
void model_sender_learns(struct model_node *sender,
			 const struct model_flight *flight,
			 enum model_outcome outcome)
{
	const struct model_header header = model_request_header(sender, flight);
	u32 error = REG_LOGICAL_RESPONSE_TIMEOUT;

	if (outcome == OUTCOME_ERROR)
		error = flight->cargo == CARGO_MESSAGE ?
				REG_LOGICAL_MESSAGE_ERROR_RESPONSE :
				REG_LOGICAL_IO_ERROR_RESPONSE;
	else if (outcome != OUTCOME_SILENCE)
		return;
	model_detect_logical(&sender->ports[flight->port], error, &header);
}

/* What the logical layers note of a packet that was not taken. */
void model_not_taken(struct model_node *sender,
		     const struct model_packet *packet)
{
	const struct model_flight *flight = &packet->flight;
	const struct model_device *device = flight->target ?
						    flight->target->device :
						    NULL;

	if (flight->cargo == CARGO_DOORBELL) {
		/* An mport's doorbell has had its response, as it left. */
		if (!packet->awaited && packet->outcome == OUTCOME_ERROR)
			model_sender_learns(sender, flight, OUTCOME_ERROR);
	} else if (device && flight->cargo == CARGO_READ &&
		   !device->type->read) {
		model_target_objects(sender, flight, REG_LOGICAL_UNSUPPORTED);
	} else if (flight->target && packet->outcome == OUTCOME_ERROR &&
		   model_vendor(flight->target) == REG_IDENTITY_VENDOR_TI) {
		model_target_objects(sender, flight, REG_LOGICAL_TI_DMA_ACCESS);
	}
}
