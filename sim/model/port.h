/* SPDX-License-Identifier: MIT */
/* Links and their ports: a part of internal.h. All of it needs the lock. */
#ifndef RIOVC_MODEL_PORT_H
#define RIOVC_MODEL_PORT_H

#include "sim/model/model.h"

/* After so many errors in a row every counter is full, and no more would show. */
#define ERRORS_TO_SATURATE 300

struct model_timer {
	u64 deadline;
	u32 position; /* in the heap, from 1; 0 when idle */
	void (*expire)(struct model_timer *timer);
};

struct model_link {
	struct model_fault fault; /* those that leave no trace */
	u32 random;
	u32 planned_lanes;
	u32 planned_mbaud;
	bool plugged;

	/* As it last trained. */
	bool up;
	bool redundant; /* its one lane is not lane 0 */
	u32 lanes;
	u32 mbaud;
	u32 byte_time; /* in 1/65536 ns */
	u32 symbol_bytes;
	u32 ackid_mask;
};

struct model_capture {
	u32 info; /* REG_ATTRIBUTES_INFO_* */
	u32 words[REG_CAPTURE_WORDS];
};

/* A port's share of the error management block. */
struct model_port_errors {
	u32 detect;
	u32 enable;
	u32 attributes;
	u32 capture[REG_CAPTURE_WORDS];
	u32 rate;
	u32 thresholds;
	u64 leaked; /* when the counter last did */
};

/* These stay 0 on other vendors' parts. */
struct model_port_freescale {
	u32 second_id;
	u32 accept_all;
	u32 lifetime;
	u32 errors;
	u32 configuration;
	u32 lanes;
	u32 injection;
	u32 gap; /* characters until it next injects */
};

struct model_port {
	struct model_node *node;
	struct model_port *peer; /* NULL, as is @link, with nothing attached */
	struct model_link *link;
	/* Whatever leaves by it gets across unharmed. See model_link_review(). */
	bool clear;
	/* The ackIDs run free; only the link's mask of them counts. */
	u32 inbound;
	u32 outstanding;
	u32 unacknowledged; /* the outbound ackID is this far ahead */
	struct model_port_counters counters;
	u64 busy_until;

	u32 control; /* of these three, the bits that are not worked out */
	u32 control2;
	u32 status;
	u32 link_response;
	u32 reset_requests; /* that it has received in a row */
	struct model_port_errors errors;
	struct model_port_freescale freescale;
	struct model_timer lifetime; /* of the oldest packet that waits */

	struct model_fault fault; /* of what arrives */
	u64 next_crc_error;
	u32 random;
};

enum model_ftype {
	FTYPE_READ = 2,
	FTYPE_WRITE = 5,
	FTYPE_MAINTENANCE = 8,
	FTYPE_DOORBELL = 10,
	FTYPE_MESSAGE = 11,
	FTYPE_RESPONSE = 13,
};

enum model_ttype {
	TTYPE_NREAD = 4,
	TTYPE_NWRITE = 4,
	TTYPE_NWRITE_R = 5,

	TTYPE_MAINTENANCE_READ = 0,
	TTYPE_MAINTENANCE_WRITE = 1,
	TTYPE_READ_RESPONSE = 2,
	TTYPE_WRITE_RESPONSE = 3,
	TTYPE_PORT_WRITE = 4,

	TTYPE_NO_DATA = 0,
	TTYPE_MESSAGE_RESPONSE = 1,
	TTYPE_WITH_DATA = 8,
};

enum model_status {
	STATUS_CODE_DONE = 0,
	STATUS_CODE_RETRY = 3,
	STATUS_CODE_ERROR = 7,
};

/* What is on the wire: one packet, or those of a message or its responses. */
struct model_header {
	const u8 *data; /* or NULL */
	u64 address; /* or the offset of a register */
	u32 length; /* of @data, or of what is asked for */
	u32 packets;
	enum model_ftype ftype;
	enum model_ttype ttype;
	enum model_status status;
	u16 destid;
	u16 source;
	u16 info;
	u8 priority;
	u8 hops;
	u8 mailbox;
	bool wide; /* its ids have 16 bits */
};

enum model_stype {
	STYPE_NOT_ACCEPTED = 2,
	STYPE_STATUS = 4,
	STYPE_LINK_RESPONSE = 6,
};

/* Why a packet was not accepted. */
enum model_refusal {
	REFUSAL_ACKID = 1,
	REFUSAL_SYMBOL_CRC = 2,
	REFUSAL_PACKET_CRC = 4,
};

static inline bool model_port_ok(const struct model_port *port)
{
	return port->link && port->link->up;
}

/* The partner has accepted so many more. */
static inline void model_port_carry(struct model_port *port, u32 packets)
{
	port->outstanding += packets;
	port->peer->inbound += packets;
}

static inline u32 model_next_ackid(const struct model_port *port)
{
	return (port->outstanding + port->unacknowledged) &
	       port->link->ackid_mask;
}

static inline u32 model_expected_ackid(const struct model_port *port)
{
	return port->inbound & port->link->ackid_mask;
}

#define BYTE_TIME_SHIFT 16
#define EARLY_CRC_AFTER 80
#define LONG_SYMBOL_MBAUD 5000

static inline u64 model_duration(const struct model_link *link, u32 bytes)
{
	return ((u64)bytes * link->byte_time + BIT(BYTE_TIME_SHIFT - 1)) >>
	       BYTE_TIME_SHIFT;
}

/* With its CRCs, its padding and the symbol that starts it. */
static inline u32 model_packet_bytes(const struct model_link *link, u32 size)
{
	return ALIGN(size + (size > EARLY_CRC_AFTER ? 4 : 2), 4) +
	       link->symbol_bytes;
}

/* link.c */
void model_link_init(struct model_port *near, u32 lanes, u32 mbaud, u32 seed);
void model_port_power_on(struct model_port *port);
u32 model_link_rates(const struct model_port *port);
void model_link_train(struct model_port *port);
void model_link_review(struct model_port *port);
bool model_port_passes(const struct model_port *port, bool maintenance);
void model_port_disturb(struct model_port *port);

/* recovery.c */
void model_resynchronise(struct model_port *port);
void model_refuse(struct model_port *port, enum model_refusal cause);
void model_link_request(struct model_port *port, u32 command);
void model_set_outbound(struct model_port *port, u32 outstanding, u32 outbound,
			bool discard);
void model_port_reset(struct model_port *port);

/* crossing.c */
u64 model_cross(struct model_port *port, const struct model_header *header);
void model_lifetime_expire(struct model_timer *timer);

/* encode.c */
const u8 *model_packet_data(const struct model_header *header, u32 index,
			    u32 *length);
u32 model_packet_size(const struct model_header *header, u32 index);
struct model_capture model_encode_packet(const struct model_port *port,
					 const struct model_header *header,
					 u32 index, bool corrupt);
struct model_capture model_encode_symbol(const struct model_link *link,
					 enum model_stype stype, u32 ackid,
					 u32 parameter, bool corrupt);

/* serial.c */
u32 model_serial_read(struct model_node *node, u32 offset);
void model_serial_write(struct model_node *node, u32 offset, u32 value);

/* errors.c. Offsets are from the start of the block. */
u32 model_errors_block(const struct model_node *node);
u32 model_errors_read(struct model_node *node, u32 offset);
void model_errors_write(struct model_node *node, u32 offset, u32 value);
void model_errors_forget(struct model_port *port);
bool model_above_failed(struct model_port *port);
void model_detect(struct model_port *port, u32 error,
		  const struct model_capture *capture);
void model_detect_logical(struct model_port *port, u32 error,
			  const struct model_header *header);

/* freescale.c */
u32 model_freescale_read(const struct model_node *node, u32 offset);
void model_freescale_write(struct model_node *node, u32 offset, u32 value);
void model_freescale_interrupt(struct model_port *port);
u32 model_injecting_lanes(const struct model_port *port);
bool model_injects(struct model_port *port, u32 bytes);

/* fault.c */
int model_set_fault(struct model_port *port, struct model_request *request);

#endif
