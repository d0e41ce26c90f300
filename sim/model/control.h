/* SPDX-License-Identifier: MIT */
/*
 * Requests to a running model. One structure carries each request and its
 * answer: as MODEL_IOC_CONTROL on /dev/riovc_sim, or over the in-memory
 * fabric's socket. It is in the machine's byte order, and laid out alike for
 * 32-bit and 64-bit programs. Zero it before filling it in.
 */
#ifndef RIOVC_MODEL_CONTROL_H
#define RIOVC_MODEL_CONTROL_H

#include <linux/ioctl.h>

#include "sim/model/image.h"

/* Probabilities are in billionths. */
#define MODEL_CERTAIN 1000000000U
#define MODEL_PERCENT (MODEL_CERTAIN / 100)

/* The model keeps the first violations, and counts them all. */
#define MODEL_VIOLATIONS_KEPT 32
#define MODEL_TEXT_SIZE 128

enum model_command {
	MODEL_FAULT = 1, /* node, port: takes .fault */
	MODEL_LINK_UP, /* node, port */
	MODEL_LINK_DOWN, /* node, port */
	MODEL_RESET, /* node: its ports restart, with their ackIDs at 0 */
	MODEL_REMOVE, /* node, an mport; see model_control() */
	MODEL_QUIRKS, /* node, an mport: takes .quirks */
	MODEL_SHOW_FABRIC, /* gives .fabric */
	MODEL_SHOW_NODE, /* node: gives .node */
	MODEL_SHOW_PORT, /* node, port: gives .port */
	MODEL_SHOW_VIOLATION, /* index: gives .violation */
	MODEL_READ_MEMORY, /* node, a DSP or an fpga: fills in .memory */
	MODEL_PULL, /* node: its links go down */
	MODEL_INSERT, /* node: it returns as at power-on; takes .straps */
};

#define MODEL_FAULT_DROP (1U << 0)
#define MODEL_FAULT_DUP (1U << 1)
#define MODEL_FAULT_SEED (1U << 2)
#define MODEL_FAULT_DROP_DOORBELLS (1U << 3)
#define MODEL_FAULT_CRC_ERRORS (1U << 4)
#define MODEL_FAULT_CRC_RATE (1U << 5)
#define MODEL_FAULT_CRC_PATTERN (1U << 6)
#define MODEL_FAULT_CRC_SOURCE (1U << 7)
#define MODEL_FAULT_SYMBOL_ERRORS (1U << 8)
#define MODEL_FAULT_LANES_LOST (1U << 9)
#define MODEL_FAULT_RETRIES (1U << 10)
#define MODEL_FAULT_LOSE_LINK_REQUESTS (1U << 11)
#define MODEL_FAULT_UNSOLICITED (1U << 12)
#define MODEL_FAULT_PORT_WRITES (1U << 13)
#define MODEL_FAULT_INTERRUPTS (1U << 14)
#define MODEL_FAULT_ANSWERS (1U << 15)
#define MODEL_FAULT_BYTE_ORDER (1U << 16)

/* The most that a fault's count or rate may be. */
#define MODEL_FAULTS_MAX 1000000U

enum model_pattern {
	MODEL_PATTERN_ANY,
	MODEL_PATTERN_COUNTING,
	MODEL_PATTERN_FIXED,
	MODEL_PATTERN_RANDOM,
};

enum model_interrupts {
	MODEL_INTERRUPTS_NORMAL,
	MODEL_INTERRUPTS_SILENT,
	MODEL_INTERRUPTS_STORM,
};

enum model_answers {
	MODEL_ANSWERS_ANY,
	MODEL_ANSWERS_OWN_ID, /* of maintenance */
	MODEL_ANSWERS_NONE, /* the link is up, and all that arrives vanishes */
};

enum model_byte_order {
	MODEL_ORDER_BIG,
	MODEL_ORDER_LITTLE,
};

struct model_fault {
	u32 mask; /* what to change */

	/* These strike each message, doorbell and packet, without a trace. */
	u32 drop;
	u32 dup;
	u32 seed;
	u32 drop_doorbells; /* besides those that @drop takes */

	/* These strike what arrives at the port, and show in the registers. */
	u32 crc_errors; /* the next so many transmissions */
	u32 crc_rate; /* so many a second, while packets flow */
	u32 crc_pattern; /* those two hit only such payloads */
	u32 crc_source; /* and only packets from this id, unless MODEL_NONE */
	u32 symbol_errors; /* at once */
	u32 lanes_lost;
	u32 retries; /* the probability that the port answers so */
	u32 lose_link_requests; /* or link-responses */
	u32 unsolicited; /* responses, at once */

	u32 port_writes; /* the device sends so many about the port */
	u32 interrupts; /* an mport's, for the messages that it receives */
	u32 answers; /* to what arrives at the port */
	u32 byte_order; /* of a DSP's registers, but for maintenance */
};

/* What a board's pins tell it at power-on. */
struct model_straps {
	u32 has_id;
	u32 id;
};

/* How often an mport misbehaves where it may. */
struct model_quirks {
	u32 withhold_completion; /* it comes only with the next */
	u32 stale_completion; /* an older slot follows a newer one */
	u32 lose_receive_interrupt;
	u32 lose_doorbell; /* one sent while another is pending */
	u32 false_failure; /* a message arrives, yet its send fails */
	u32 replay; /* after a failure, a Tsi721 sends an old slot again */
	u32 linger; /* what an engine sends is late, and others overtake it */
	u32 repeat_port_write;
};

struct model_fabric_state {
	u32 nodes;
	u32 links;
	u32 mports;
	u32 id_bits;
	u32 cold; /* it started so */
	u32 violations;
	u64 maintenance; /* requests that mports have sent, answered or not */
};

struct model_node_counters {
	u64 tx_messages; /* taken from the client */
	u64 tx_failed; /* ended in an error or a time-out */
	u64 tx_flushed; /* abandoned behind one that failed */
	u64 tx_retried; /* had to wait for a full receiver */
	u64 rx_messages;
	u64 rx_dropped; /* taken with no buffer posted */
	u64 tx_doorbells;
	u64 rx_doorbells;
	u64 lost_doorbells;
	u64 transfers; /* by DMA or an LSU, or blocks of a stream */
	u64 failed_transfers;
	u64 stored_bytes; /* through its outbound windows */
	u64 written_bytes; /* to its memory and registers, by others */
	u64 read_bytes; /* from them */
	u64 refused; /* packets and doorbells that it did not take */
	u64 stalls; /* acknowledged writes that found an fpga out of responses */
	u64 tx_port_writes;
	u64 rx_port_writes;
	u64 lost_port_writes; /* reception was off, or the queue full */
	u64 tx_maintenance; /* requests, answered or not */
	u64 rx_maintenance; /* that it has carried out */
};

#define MODEL_NODE_HOST (1U << 0)
#define MODEL_NODE_REMOVED (1U << 1)
#define MODEL_NODE_HALTED (1U << 2) /* an outbound mailbox has */
#define MODEL_NODE_NO_BAR (1U << 3) /* a Tsi721 with no outbound windows */
#define MODEL_NODE_PULLED (1U << 4)

#define MODEL_NONE 0xffffffffU

struct model_node_state {
	struct model_node_counters counters;
	struct model_quirks quirks;
	char name[IMAGE_NAME_SIZE];
	u32 part; /* see common/parts.h */
	u32 id; /* from register 0x60, or MODEL_NONE */
	u32 planned_id; /* from the image, or MODEL_NONE */
	u32 id_bits; /* a Tsi721 has 8 on any fabric */
	u32 mport; /* counts from 0 in the image's order, or MODEL_NONE */
	u32 board;
	u32 ports;
	u32 flags;
	u32 inbound_windows; /* in use */
	u32 outbound_windows;
	u32 starts; /* of a DSP's core 0 */
	u32 checksum; /* zlib's CRC-32 of all its RAM, at the latest start */
};

/* What left by a port. */
struct model_port_counters {
	u64 messages;
	u64 bytes; /* of messages, with their padding */
	u64 doorbells;
	u64 packets; /* writes, and requests to read */
	u64 dropped; /* by a fault, or to end a loop */
	u64 duplicated;
	u64 corrupted; /* transmissions that had a bad CRC */
	u64 retried; /* and that were answered with a retry */
};

struct model_port_state {
	struct model_port_counters counters;
	char peer_name[IMAGE_NAME_SIZE];
	u32 peer_node; /* MODEL_NONE if the port has no link */
	u32 peer_port;
	u32 up;
	u32 lanes; /* as it last trained */
	u32 mbaud;
	u32 drop;
	u32 dup;
	u32 seed;
	u32 drop_doorbells;
	u32 stopped; /* its output is error-stopped */
	struct model_fault arriving; /* the faults that last, and what is left */
};

/* What would have hung or corrupted real hardware. */
enum model_violation_kind {
	MODEL_RING_OVERRUN = 1,
	MODEL_UNLOCKED_CALLS,
	MODEL_NO_BUFFER,
	MODEL_CLOSED_MAILBOX_TRAFFIC,
	MODEL_CLOSED_MAILBOX_CALL,
	MODEL_LOCAL_OFFSET,
	MODEL_FREED_MEMORY,
	MODEL_DMA_CONTEXT,
	MODEL_DMA_END_MARKER,
	MODEL_DMA_OVERSIZED,
	MODEL_DMA_LIST_CHANGED,
	MODEL_DMA_TERMINATED,
	MODEL_DMA_DEADLOCK,
	MODEL_DMA_RELEASED,
	MODEL_STOPPED_MAINTENANCE,
	MODEL_MULTICAST_RESPONSE,
};

struct model_violation {
	char text[MODEL_TEXT_SIZE]; /* starts with the node's name */
	u32 kind;
	u32 node;
};

#define MODEL_READ_MAX 256

struct model_memory {
	u64 address; /* on the fabric */
	u32 length;
	u32 reserved;
	u8 data[MODEL_READ_MAX];
};

struct model_request {
	u32 command;
	/* Of the node, unless @name is given; the answer always has it. */
	u32 index;
	u32 port_number;
	u32 reserved;
	char name[IMAGE_NAME_SIZE]; /* of the node, in any letter case */
	/* After a failure, so hosts copy the request back even then. */
	char why[MODEL_TEXT_SIZE];
	union {
		struct model_fault fault;
		struct model_quirks quirks;
		struct model_straps straps;
		struct model_fabric_state fabric;
		struct model_node_state node;
		struct model_port_state port;
		struct model_violation violation;
		struct model_memory memory;
		u64 room[40];
	};
};

#define MODEL_IOC_CONTROL _IOWR('R', 0xf0, struct model_request)

#endif
