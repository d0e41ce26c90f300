// SPDX-License-Identifier: MIT
/* One frame, to and from its bytes. */
#include "lib/error.h"
#include "lib/gather/wire.h"

static void put16(u8 *bytes, u16 value)
{
	bytes[0] = value >> 8;
	bytes[1] = value;
}

static void put32(u8 *bytes, u32 value)
{
	put16(bytes, value >> 16);
	put16(bytes + 2, value);
}

/* The rule that its fields break, or NULL. */
static const char *broken_rule(const struct riovc_gather_frame *frame)
{
	if (frame->type != RIOVC_GATHER_DATA &&
	    frame->type != RIOVC_GATHER_CONTROL)
		return "a frame's type is 1 for data or 2 for control";
	if (frame->source >= RIOVC_GATHER_CARDS)
		return "a source card is 0 to 15";
	if (frame->destination >= RIOVC_GATHER_CARDS &&
	    frame->destination != RIOVC_GATHER_TO_ALL)
		return "a destination card is 0 to 15, or 0xff for all";
	if (frame->length < RIOVC_GATHER_PAYLOAD_MIN ||
	    frame->length > RIOVC_GATHER_PAYLOAD_MAX)
		return "a payload has 64 to 4096 bytes";
	return NULL;
}

int gather_check_frame(const struct riovc_gather_frame *frame)
{
	const char *rule = broken_rule(frame);

	if (rule)
		return fail(-EINVAL, "%s", rule);
	if (!frame->payload)
		return fail(-EINVAL, "a frame needs a payload");
	if (frame->reserved[0] || frame->reserved[1])
		return fail(-EINVAL, "reserved fields must be zero");
	return 0;
}

bool gather_read_header(const u8 *header, struct riovc_gather_frame *frame)
{
	*frame = (struct riovc_gather_frame){
		.type = header[GATHER_AT_TYPE],
		.source = header[GATHER_AT_SOURCE],
		.destination = header[GATHER_AT_DESTINATION],
		.sequence = gather_get32(header + GATHER_AT_SEQUENCE),
		.length = gather_get16(header + GATHER_AT_LENGTH),
	};
	return gather_get16(header + GATHER_AT_MARKER) == GATHER_MARKER &&
	       !broken_rule(frame) &&
	       gather_header_crc(header) ==
		       gather_get32(header + GATHER_AT_CRC);
}

void gather_write_frame(const struct riovc_gather_frame *frame, u8 *bytes)
{
	const u32 length = frame->length;
	const u32 end = GATHER_AT_PAYLOAD + length + GATHER_CRC_SIZE;
	u8 *payload = bytes + GATHER_AT_PAYLOAD;

	if (frame->payload != payload)
		memmove(payload, frame->payload, length);
	put32(payload + length, gather_crc(payload, length));
	memset(bytes + end, 0, RIOVC_GATHER_FRAME_SIZE(length) - end);

	memcpy(bytes, GATHER_SYNC, GATHER_SYNC_SIZE);
	put16(bytes + GATHER_AT_MARKER, GATHER_MARKER);
	bytes[GATHER_AT_TYPE] = frame->type;
	bytes[GATHER_AT_SOURCE] = frame->source;
	bytes[GATHER_AT_DESTINATION] = frame->destination;
	put32(bytes + GATHER_AT_SEQUENCE, frame->sequence);
	put16(bytes + GATHER_AT_LENGTH, length);
	put32(bytes + GATHER_AT_CRC, gather_header_crc(bytes));
	bytes[GATHER_AT_ZERO] = 0;
}

int riovc_gather_encode(const struct riovc_gather_frame *frame, void *buffer,
			size_t size)
{
	const u32 needed = RIOVC_GATHER_FRAME_SIZE(frame->length);
	const int error = gather_check_frame(frame);

	if (error)
		return error;
	if (size < needed)
		return fail(-EMSGSIZE,
			    "the frame takes %u bytes, and the buffer has %zu",
			    needed, size);
	gather_write_frame(frame, buffer);
	return (int)needed;
}

void gather_write_request(const struct riovc_gather_source *source, bool fresh,
			  u8 *bytes)
{
	const u8 payload[RIOVC_GATHER_PAYLOAD_MIN] = {
		GATHER_REQUEST_VERSION,
		GATHER_REQUEST_CREDIT,
		fresh ? GATHER_REQUEST_FRESH : 0,
	};
	const struct riovc_gather_frame frame = {
		.payload = payload,
		.length = sizeof(payload),
		.type = RIOVC_GATHER_CONTROL,
		.source = source->card,
		.destination = source->host_card,
	};

	gather_write_frame(&frame, bytes);
}

bool gather_read_request(const u8 *bytes, u32 card, bool *fresh)
{
	const u8 *payload = bytes + GATHER_AT_PAYLOAD;
	struct riovc_gather_frame frame;

	*fresh = payload[2] & GATHER_REQUEST_FRESH;
	return !memcmp(bytes, GATHER_SYNC, GATHER_SYNC_SIZE) &&
	       gather_read_header(bytes, &frame) &&
	       frame.type == RIOVC_GATHER_CONTROL && frame.source == card &&
	       frame.length == RIOVC_GATHER_PAYLOAD_MIN &&
	       gather_payload_holds(payload, frame.length) &&
	       payload[0] == GATHER_REQUEST_VERSION &&
	       payload[1] == GATHER_REQUEST_CREDIT;
}
