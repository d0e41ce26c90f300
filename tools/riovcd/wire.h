/* SPDX-License-Identifier: MIT */
/*
 * What passes between the HOST and an agent. A message is a version byte and
 * then records, each a head, a body and a channel's name. See docs/control.md.
 */
#ifndef RIOVCD_WIRE_H
#define RIOVCD_WIRE_H

#include <common/steer.h>

#define CONTROL_CHANNEL RIOVC_NAME_RESERVED "control"
#define CONTROL_VERSION 1
/* One frame. */
#define CONTROL_MESSAGE_MAX 4088

enum control_type {
	/* From the HOST. */
	CONTROL_ORDER = 1,
	CONTROL_SYNCED, /* orders of earlier connections are void */
	CONTROL_PING,
	/* From an agent. */
	CONTROL_STATUS,
	CONTROL_PONG, /* each status that was due has been sent */
};

struct order {
	u32 serial;
	u16 peer;
	u16 window;
	u8 kind; /* enum steer_kind; STEER_NONE withdraws the name */
	u8 flags;
};

enum presence {
	APPLICATION_NONE,
	APPLICATION_SILENT, /* it has the name open, but has yet to answer */
	APPLICATION_ANSWERED,
};

/* From the driver's listing. */
struct end_details {
	u64 tx_frames;
	u64 tx_bytes;
	u64 rx_frames;
	u64 rx_bytes;
	u32 pid;
	u32 window;
	u32 credit;
	u32 retransmits;
	u8 path;
	u8 receive_path;
};

struct end_status {
	struct end_details details;
	u32 serial; /* of the order that the agent has */
	u16 peer;
	u16 flags; /* as in struct steer_report */
	u8 presence;
	u8 state;
};

struct ping {
	u32 token;
	bool details; /* list the driver's channels first */
};

struct control_record {
	enum control_type type;
	char name[RIOVC_NAME_SIZE]; /* of an order or a status */
	union {
		struct order order;
		struct end_status status;
		struct ping ping; /* also a pong's */
	};
};

/* Zeroed, it is empty. */
struct control_message {
	size_t size;
	u8 bytes[CONTROL_MESSAGE_MAX];
};

/* Returns false if there is no room. */
bool control_put(struct control_message *message,
		 const struct control_record *record);

/*
 * Read the record at *@offset, which starts at 0, skipping unknown ones. Returns
 * 1, or 0 at the end, or -EPROTONOSUPPORT, or -EBADMSG.
 */
int control_get(const struct control_message *message, size_t *offset,
		struct control_record *record);

#endif
