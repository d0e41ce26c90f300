/* SPDX-License-Identifier: MIT */
/* Packets on their way, and the engines that send them. */
#ifndef RIOVC_MODEL_PACKET_H
#define RIOVC_MODEL_PACKET_H

#include <common/list.h>

#include "sim/model/transport.h"

#define PACKET_MAX 256

enum model_cargo {
	CARGO_MESSAGE,
	CARGO_DOORBELL,
	CARGO_WRITE,
	CARGO_READ,
};

/* On its way: a struct model_outbound's message, or a struct model_packet. */
struct model_flight {
	struct model_node *target; /* NULL if it was lost or has no way there */
	struct model_port *entry; /* of the target */
	u64 departure; /* when it is across the first link */
	u64 arrival;
	enum model_cargo cargo;
	u32 copies; /* 0 if it was lost */
	u32 length; /* of its payload on the wire */
	u16 destid;
	u16 source;
	u8 port; /* of the sender */
	bool narrow; /* its ids have 8 bits, even if the sender's have 16 */
	bool forks; /* copies of it go on from @entry */
};

/* Where a destid leads at present. */
struct model_way {
	struct model_port *entry; /* of the target; NULL at a dead end */
	bool faulty; /* it takes packets to find out what becomes of them */
};

/* What the sender of a packet, or of a transfer, comes to know. */
enum model_outcome {
	OUTCOME_DONE,
	OUTCOME_SILENCE,
	OUTCOME_ERROR,
	OUTCOME_RETRY,
	OUTCOME_LOCAL, /* its own memory failed it */
};

struct model_packet {
	struct model_packet *older;
	struct list_head link;
	struct model_flight flight;
	u64 address;
	u32 length;
	u32 resets; /* of both ends, when it left */
	enum model_outcome outcome;
	bool awaited; /* its mover's job waits for the response */
	u16 info;
	u8 data[PACKET_MAX];
};

/* A place in a transfer's local memory. */
struct model_cursor {
	const struct model_extent *extent;
	u32 offset;
};

/* A transfer under way, or a device's doorbell. */
struct model_job {
	enum model_cargo cargo;
	enum model_transfer_kind kind;
	struct model_cursor cursor;
	u64 address;
	u64 left; /* bytes to send or ask for; 1 for a doorbell */
	u64 due; /* it neither goes on nor ends before this */
	u16 destid;
	u16 info;
	u8 port;
	bool narrow; /* as a flight's */

	/* The rest starts as zero. */
	enum model_outcome outcome;
	bool begun;
	u32 awaited;
	u32 asked; /* bytes past @cursor that a read has asked for */
	struct model_device *holder; /* of its responses */
	u32 held;
};

/* An engine whose packets arrive in the order in which it sent them. */
struct model_mover {
	struct model_node *node;
	struct model_timer timer;
	struct list_head outward;
	struct list_head returning;
	u32 packets; /* on both lists */
	bool busy; /* with @job */
	struct model_job job;
	/* The job is over. This may begin another. */
	void (*end)(struct model_mover *mover, u64 now);
};

/* How much of @length fits the packet that starts at @address. */
static inline u32 model_cut(u64 address, u64 length)
{
	return min_t(u64, length, PACKET_MAX - (u32)address % PACKET_MAX);
}

/* Data travels in whole double-words. */
static inline u32 model_payload(u64 address, u32 length)
{
	return ALIGN((u32)address % 8 + length, 8);
}

#endif
