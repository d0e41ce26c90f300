// SPDX-License-Identifier: MIT
/* Each error that a device can detect, with its likely cause. */
#include <common/base.h>
#include <common/regs.h>
#include <riovc/decode.h>

#include "lib/decode/masks.h"

#define NOISE "noise on the lanes into this port"
#define OUT_OF_STEP \
	"the ends disagree on ackIDs, as after one of them was reset"
#define PARALLEL "a test wrote the bit, which only parallel ports set"
#define LOST_SEGMENT "a segment was lost, or two senders share a stream"
#define WRONG_MTU "the ends differ in their MTU"

static const struct riovc_error_type port_errors[] = {
	{ "vendor", "an error of the vendor's own", "see the part's manual",
	  NULL, REG_DETECT_VENDOR },
	{ "link-down", "the link went down",
	  "the partner was reset, removed or switched off", NULL,
	  REG_DETECT_LINK_DOWN },
	{ "discard-timer", "the link stayed down, so output is discarded",
	  "the partner is gone; output resumes once this is cleared", NULL,
	  REG_DETECT_DISCARD_TIMER },
	{ "link-up", "the link came up",
	  "the partner was inserted or restarted", NULL, REG_DETECT_LINK_UP },
	{ "s-bit-parity", "an S bit had bad parity", PARALLEL, NULL,
	  REG_DETECT_S_BIT },
	{ "corrupt-symbol", "a control symbol arrived with a bad CRC", NOISE,
	  NULL, REG_DETECT_CORRUPT_SYMBOL },
	{ "ack-ackid", "an acknowledgement had an unexpected ackID",
	  "an earlier one was lost, or " OUT_OF_STEP, NULL,
	  REG_DETECT_ACK_ACKID },
	{ "not-accepted", "the partner refused a packet",
	  "the partner saw an error or has its input off; look at its end",
	  NULL, REG_DETECT_NOT_ACCEPTED },
	{ "packet-ackid", "a packet had an unexpected ackID", OUT_OF_STEP, NULL,
	  REG_DETECT_PACKET_ACKID },
	{ "packet-crc", "a packet arrived with a bad CRC",
	  NOISE ", or a faulty sender if captures share a source", NULL,
	  REG_DETECT_PACKET_CRC },
	{ "packet-too-long", "a packet was longer than any may be",
	  "noise destroyed its end, or the partner's logic is faulty", NULL,
	  REG_DETECT_PACKET_TOO_LONG },
	{ "bad-character", "an illegal or invalid character arrived",
	  NOISE ", or a poor reference clock", NULL, REG_DETECT_BAD_CHARACTER },
	{ "idle1-data", "a data character arrived in the IDLE1 sequence",
	  NOISE ", or the ends differ in their idle sequence", NULL,
	  REG_DETECT_IDLE1_DATA },
	{ "descrambler", "the descrambler lost its synchronisation",
	  "a burst of noise, or only one end scrambles", NULL,
	  REG_DETECT_DESCRAMBLER },
	{ "ordered-sequence", "a bad ordered sequence arrived", NOISE, NULL,
	  REG_DETECT_ORDERED_SEQUENCE },
	{ "ackid-not-outstanding",
	  "a link-response named an ackID that is not outstanding", OUT_OF_STEP,
	  NULL, REG_DETECT_NOT_OUTSTANDING },
	{ "protocol", "a control symbol came that the protocol did not allow",
	  "an earlier one was lost, or the partner's logic is faulty", NULL,
	  REG_DETECT_PROTOCOL },
	{ "frame-toggle", "the frame signal toggled at the wrong time",
	  PARALLEL, NULL, REG_DETECT_FRAME_TOGGLE },
	{ "delineation", "a delimiter was damaged or out of place",
	  NOISE ", or skew between them", NULL, REG_DETECT_DELINEATION },
	{ "unsolicited-ack", "an acknowledgement came with nothing outstanding",
	  "this end was reset with packets in flight, or its link time-out is too short",
	  NULL, REG_DETECT_UNSOLICITED_ACK },
	{ "link-timeout", "no acknowledgement or link-response came in time",
	  "a symbol was lost, the partner is stuck, or the link time-out is too short",
	  NULL, REG_DETECT_LINK_TIMEOUT },
	{}
};

/* Those that a TI part has too, where a @unit reports each. */
#define IO_ERROR_RESPONSE(unit)                                                           \
	{                                                                                 \
		"io-error-response",                                                      \
			"a read, write or doorbell got an ERROR response",                \
			"the peer has no window at that address, or refuses the request", \
			unit, REG_LOGICAL_IO_ERROR_RESPONSE                               \
	}
#define MESSAGE_ERROR_RESPONSE(unit)                                                    \
	{                                                                               \
		"message-error-response", "a message got an ERROR response",            \
			"the peer's mailbox is not open, or its buffers are too small", \
			unit, REG_LOGICAL_MESSAGE_ERROR_RESPONSE                        \
	}
#define MESSAGE_FORMAT(unit)                                            \
	{                                                               \
		"message-format",                                       \
			"a message had a bad size or segment number",   \
			"the sender builds its messages wrongly", unit, \
			REG_LOGICAL_MESSAGE_FORMAT                      \
	}
#define ILLEGAL_FIELD(unit)                                                                               \
	{                                                                                                 \
		"illegal-field", "a packet had illegal values in its fields",                             \
			"the sender uses a size, priority or width of id that this device does not take", \
			unit, REG_LOGICAL_ILLEGAL_FIELD                                                   \
	}
#define SEGMENT_TIMEOUT(unit)                                                                 \
	{                                                                                     \
		"segment-timeout",                                                            \
			"a message's next segment did not come in time",                      \
			"the sender stopped within a message, or a switch dropped a segment", \
			unit, REG_LOGICAL_SEGMENT_TIMEOUT                                     \
	}
#define RESPONSE_TIMEOUT(unit)                                                                                   \
	{                                                                                                        \
		"response-timeout", "a request got no response in time",                                         \
			"a route is missing one way or the other, no device has that id, or a link has stopped", \
			unit, REG_LOGICAL_RESPONSE_TIMEOUT                                                       \
	}
#define UNSOLICITED_RESPONSE(unit)                                                         \
	{                                                                                  \
		"unsolicited-response",                                                    \
			"a response came that no request awaited",                         \
			"it came after the response time-out, or two devices share an id", \
			unit, REG_LOGICAL_UNSOLICITED_RESPONSE                             \
	}
#define UNSUPPORTED(unit)                                                                   \
	{                                                                                   \
		"unsupported-transaction",                                                  \
			"a request was of a kind that this device lacks",                   \
			"the sender uses an operation that this device does not advertise", \
			unit, REG_LOGICAL_UNSUPPORTED                                       \
	}

static const struct riovc_error_type logical_errors[] = {
	IO_ERROR_RESPONSE(NULL),
	MESSAGE_ERROR_RESPONSE(NULL),
	MESSAGE_FORMAT(NULL),
	ILLEGAL_FIELD(NULL),
	SEGMENT_TIMEOUT(NULL),
	RESPONSE_TIMEOUT(NULL),
	UNSOLICITED_RESPONSE(NULL),
	UNSUPPORTED(NULL),
	{ "shared-memory-error-response",
	  "a shared-memory request got an ERROR response",
	  "the peer does not share that memory", NULL,
	  REG_LOGICAL_SHARED_ERROR_RESPONSE },
	{ "wrong-id", "a packet arrived for another id",
	  "a route leads to the wrong port, or this device's id is unset or has changed",
	  NULL, REG_LOGICAL_WRONG_ID },
	{ "stream-no-context", "a stream's segment came without its start",
	  LOST_SEGMENT, NULL, REG_LOGICAL_STREAM_NO_CONTEXT },
	{ "stream-context-open",
	  "a stream's PDU began before the last had ended", LOST_SEGMENT, NULL,
	  REG_LOGICAL_STREAM_CONTEXT_OPEN },
	{ "stream-segment-long", "a stream's segment was longer than the MTU",
	  WRONG_MTU, NULL, REG_LOGICAL_STREAM_LONG_SEGMENT },
	{ "stream-segment-short", "a stream's segment was shorter than the MTU",
	  WRONG_MTU, NULL, REG_LOGICAL_STREAM_SHORT_SEGMENT },
	{ "stream-pdu-length", "a stream's PDU was not of its stated length",
	  LOST_SEGMENT, NULL, REG_LOGICAL_STREAM_PDU_LENGTH },
	{ "lost-tick", "a time tick did not come",
	  "the time master stopped, or a link to it did", NULL,
	  REG_LOGICAL_LOST_TICK },
	{ "lost-time-sync", "the device lost its time synchronisation",
	  "too many time ticks did not come", NULL, REG_LOGICAL_LOST_SYNC },
	{ "vendor-logical", "a logical error of the vendor's own",
	  "see the part's manual", NULL, REG_LOGICAL_VENDOR },
	{}
};

static const struct riovc_error_type ti_errors[] = {
	IO_ERROR_RESPONSE("LSU"),
	MESSAGE_ERROR_RESPONSE("TXU"),
	MESSAGE_FORMAT("RXU"),
	ILLEGAL_FIELD("LSU, TXU, MAU or RXU"),
	SEGMENT_TIMEOUT("RXU"),
	RESPONSE_TIMEOUT("LSU or TXU"),
	UNSOLICITED_RESPONSE("LSU or TXU"),
	UNSUPPORTED("MAU"),
	{ "rx-cppi-security", "a message was refused by its receive queue",
	  "the mailbox mapping does not admit its sender", "RXU",
	  REG_LOGICAL_TI_CPPI_SECURITY },
	{ "rx-io-dma-access",
	  "a peer's read or write was blocked inside the DSP",
	  "the address is protected, or is not memory", "MAU",
	  REG_LOGICAL_TI_DMA_ACCESS },
	{}
};

static const struct riovc_error_type keystone_errors[] = {
	{ "stream", "a stream's segments did not fit together",
	  LOST_SEGMENT ", or " WRONG_MTU, "RXU", REG_TI_KEYSTONE_STREAM },
	{}
};

static const struct riovc_error_type *find(const struct riovc_error_type *type,
					   u32 mask)
{
	if (!is_power_of_2(mask))
		return NULL;
	while (type->name && !(type->mask & mask))
		type++;
	return type->name ? type : NULL;
}

const struct riovc_error_type *riovc_port_error(uint32_t mask)
{
	return find(port_errors, mask);
}

const struct riovc_error_type *riovc_logical_error(uint32_t identity,
						   uint32_t mask)
{
	const struct riovc_error_type *type;

	if ((identity & REG_IDENTITY_VENDOR) != REG_IDENTITY_VENDOR_TI)
		return find(logical_errors, mask);
	type = find(ti_errors, mask);
	if (type || identity == REG_IDENTITY_C6472)
		return type;
	if (identity & REG_IDENTITY_DEVICE)
		type = find(keystone_errors, mask);
	return type ?: find(logical_errors, mask);
}
