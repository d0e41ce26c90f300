/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * /dev/riovcN: DMA, windows, doorbells and whole mailboxes, for peers that do
 * not run riovc. The rules of <riovc.h> hold. Nothing here needs
 * RIOVC_IOC_SETUP, and all of it needs CAP_SYS_RAWIO. A service that the mport
 * lacks gives EOPNOTSUPP, and RIOVC_IOC_REASON names it.
 */
#ifndef _UAPI_RIOVC_RAW_H
#define _UAPI_RIOVC_RAW_H

#include "riovc.h"

#define RIOVC_ADDRESS_BITS 34

/* Contiguous, zeroed memory for DMA. Its size comes back in whole pages. */
struct riovc_buffer {
	struct riovc_region region; /* size: in */
};

#define RIOVC_REGISTER_READ_ONLY (1U << 0) /* only ever written to a peer */

/* Pin the process's own memory for DMA. The region cannot be mapped. */
struct riovc_register {
	struct riovc_region region; /* size: in */
	__aligned_u64 address;
	__u32 flags;
	__u32 reserved;
};

#define RIOVC_WINDOW_OUTBOUND (1U << 0)
#define RIOVC_WINDOW_RESERVED (1U << 1)
#define RIOVC_WINDOW_MULTICAST (1U << 2) /* inbound, for writes to @destid */

/**
 * struct riovc_window - make a window, whose size is a power of two
 * @region: its size is in: at least 4 KiB inbound, and 32 KiB outbound
 * @address: on the fabric, aligned to the size: ours, or if outbound @destid's
 * @physical: with RIOVC_WINDOW_RESERVED, memory that Linux does not use, to
 *	back an inbound window. Else the driver allocates it, zeroed.
 * @flags: one of RIOVC_WINDOW_*, or none
 * @destid: of an outbound window, or of a multicast
 * @reserved: zero
 *
 * Every device on the fabric can read and write an inbound window. Its region
 * also serves as a buffer for DMA. While an mport has a multicast window, its
 * port takes packets for any id.
 */
struct riovc_window {
	struct riovc_region region;
	__aligned_u64 address;
	__aligned_u64 physical;
	__u32 flags;
	__u16 destid;
	__u16 reserved;
};

enum riovc_write_type {
	RIOVC_WRITE_DEFAULT, /* the peer's setting, else RIOVC_WRITE_LAST */
	RIOVC_WRITE_POSTED, /* NWRITE: completes with no proof of arrival */
	RIOVC_WRITE_LAST, /* NWRITE_R for the last packet */
	RIOVC_WRITE_ALL, /* NWRITE_R for each */
};

#define RIOVC_DMA_READ 0x01
#define RIOVC_DMA_SPLIT 0x02 /* across the channels, in any order */
#define RIOVC_DMA_DOORBELL 0x04 /* then ring @info, if it has succeeded */

/* Transfers to one peer that are not split run in the order of submission. */
struct riovc_dma_request {
	__aligned_u64 user; /* comes back in the result */
	__aligned_u64 address;
	__aligned_u64 offset; /* in the region */
	__u32 region;
	__u32 length;
	__u16 destid;
	__u16 info;
	__u8 flags;
	__u8 write_type;
	__u8 reserved[26];
};

/* The rule that a request broke, or how it failed. Values are only added. */
enum riovc_dma_fault {
	RIOVC_DMA_OK,
	RIOVC_DMA_BAD_FLAGS,
	RIOVC_DMA_BAD_DESTID,
	RIOVC_DMA_BAD_REGION,
	RIOVC_DMA_BAD_LENGTH, /* 0, or past the region's end */
	RIOVC_DMA_BAD_ADDRESS, /* ends past 34 bits */
	RIOVC_DMA_BAD_ALIGNMENT, /* for the peer's limits */
	RIOVC_DMA_BAD_DIRECTION, /* a read into read-only memory */
	RIOVC_DMA_UNORDERED, /* a doorbell after posted writes */
	RIOVC_DMA_REFUSED, /* by the mport's driver */
	RIOVC_DMA_FAILED, /* an error response, or none; part may have landed */
	RIOVC_DMA_STUCK, /* the engine has not moved for 10 s, and may yet */
	RIOVC_DMA_GONE, /* the mport is */
};

struct riovc_dma_result {
	__aligned_u64 user;
	__s32 status; /* 0 or a negative errno */
	__u32 fault; /* enum riovc_dma_fault */
};

struct riovc_doorbell {
	__u16 source;
	__u16 destid;
	__u16 info;
	__u16 reserved;
};

#define RIOVC_MESSAGE_MAX 4096

/* Mports report neither sender nor length, so a received one has only @data. */
struct riovc_message {
	__u16 destid;
	__u16 length; /* 8 to 4096, a multiple of 8 */
	__u8 mailbox; /* the peer's; a Tsi721 can reach only its own number */
	__u8 reserved[59];
	__u8 data[RIOVC_MESSAGE_MAX];
};

#define RIOVC_TAP_SNAP_MIN 8
#define RIOVC_TAP_BYTES_MAX 0x4000000U /* of one tap's ring */
#define RIOVC_TAPS_MAX 4 /* on one mport */

#define RIOVC_TAP_ENTRY_SENT (1U << 0) /* else it was received */

/**
 * struct riovc_tap_entry - a copy of one message of the channels' mailbox
 * @time: nanoseconds since the epoch, when the driver handled it
 * @overruns: the queue's count, as it was then
 * @length: of its frames. A received message that is malformed has 4096.
 * @id: the mport's
 * @peer: the other node's id, or RIOVC_ID_NONE if the driver cannot tell
 * @mailbox: its number
 * @flags: RIOVC_TAP_ENTRY_*
 * @reserved: zero
 * @data: its first bytes, up to the queue's snap length
 */
struct riovc_tap_entry {
	__aligned_u64 time;
	__u32 overruns;
	__u16 length;
	__u16 id;
	__u16 peer;
	__u8 mailbox;
	__u8 flags;
	__u32 reserved[3];
	__u8 data[];
};

#define RIOVC_TAP_ENTRY_SIZE(snap_length) \
	(sizeof(struct riovc_tap_entry) + ((snap_length) + 7UL) / 8 * 8)

/**
 * struct riovc_queue_head - the start of a queue's region
 * @submit: from the process: requests, or messages to send. A request is taken
 *	only while there is room for its result, so none is lost.
 * @done: from the driver: results of transfers that succeeded, doorbells,
 *	received messages, or a tap's entries of RIOVC_TAP_ENTRY_SIZE()
 * @failed: from the driver: results of transfers that failed
 * @overruns: doorbells or messages that found @done full; wraps
 * @refused: messages to send that were malformed, refused, or lost in a halt
 * @sent: messages that the mport has finished with, or has held for 200 ms
 *	without a word. It proves no arrival. Neither count makes the endpoint ready.
 * @removed: the mport is gone, for good
 * @reserved1: zero
 * @submit_wanted: set by the process: if not 0, the endpoint is also ready
 *	while @submit holds fewer than this many entries
 * @reserved2: zero
 */
struct riovc_queue_head {
	struct riovc_ring submit;
	struct riovc_ring done;
	struct riovc_ring failed;
	__u32 overruns;
	__u32 refused;
	__u32 sent;
	__u32 removed;
	__u32 reserved1[12];
	__u32 submit_wanted;
	__u32 reserved2[15];
};

/**
 * struct riovc_queue - make one of a file's queues; releasing its region ends it
 * @region: out
 * @kind: any enum riovc_queue_kind but RIOVC_QUEUE_FRAMES
 * @entries: of each ring: a power of two from 2, up to 4096 for DMA, 2^20 for
 *	doorbells, 4096 for messages, and for a tap as RIOVC_TAP_BYTES_MAX allows
 * @mailbox: for RIOVC_QUEUE_MESSAGES: which to take, whole
 * @snap_length: for RIOVC_QUEUE_TAP: bytes to keep of each message, from
 *	RIOVC_TAP_SNAP_MIN to RIOVC_MESSAGE_MAX
 * @submit_offset: out: of each ring's entries in the region, if it has that ring
 * @done_offset: out
 * @failed_offset: out
 */
struct riovc_queue {
	struct riovc_region region;
	__u32 kind;
	__u32 entries;
	union {
		__u32 mailbox;
		__u32 snap_length;
	};
	__u32 submit_offset;
	__u32 done_offset;
	__u32 failed_offset;
};

#define RIOVC_SUBSCRIBE_UNCLAIMED (1U << 0) /* skip taken values; else EBUSY */

/* Have the doorbells from @first to @last go to the file's queue. */
struct riovc_subscribe {
	__u16 first;
	__u16 last;
	__u32 flags;
};

#define RIOVC_LIMITS_SET (1U << 0)

/**
 * struct riovc_limits - get or set what a peer can take, for the whole mport
 * @flags: RIOVC_LIMITS_*
 * @destid: the peer
 * @write_type: for requests that say RIOVC_WRITE_DEFAULT
 * @reserved: zero
 * @in_flight: bytes: longer transfers are cut, and run one after another. 0
 *	for no limit. From 256 up, a part of a 256-byte packet counts as a whole.
 * @alignment: of addresses and lengths, and of where a transfer starts in
 *	registered memory: a power of two up to 256, or 0
 */
struct riovc_limits {
	__u32 flags;
	__u16 destid;
	__u8 write_type;
	__u8 reserved;
	__u32 in_flight;
	__u32 alignment;
};

#define RIOVC_CLAIM_SWITCH 0x01 /* which borrows an endpoint's id */
#define RIOVC_CLAIM_OURS 0x02 /* it was found through this mport */

/* A device that Linux's RapidIO core has registered, through any mport. */
struct riovc_claim {
	__u32 identity;
	__u32 tag;
	__u16 destid;
	__u8 hops;
	__u8 flags;
};

#define RIOVC_CLAIMS_ENUMERATED (1U << 0) /* or discovered: it has a net */
#define RIOVC_CLAIMS_MAILBOX_OPENED (1U << 1) /* any, by any driver */
#define RIOVC_CLAIMS_BATCH 32

/**
 * struct riovc_claims - what the kernel would not see change on the fabric
 * @first: in: how many devices to pass over
 * @total: of devices
 * @flags: RIOVC_CLAIMS_*, of the mport itself
 * @reserved: zero
 * @devices: those from @first on, as far as @total
 */
struct riovc_claims {
	__u32 first;
	__u32 total;
	__u32 flags;
	__u32 reserved;
	struct riovc_claim devices[RIOVC_CLAIMS_BATCH];
};

#define RIOVC_IOC_BUFFER _IOWR(RIOVC_IOC_MAGIC, 0x50, struct riovc_buffer)
#define RIOVC_IOC_REGISTER _IOWR(RIOVC_IOC_MAGIC, 0x51, struct riovc_register)
#define RIOVC_IOC_WINDOW _IOWR(RIOVC_IOC_MAGIC, 0x52, struct riovc_window)
#define RIOVC_IOC_QUEUE _IOWR(RIOVC_IOC_MAGIC, 0x53, struct riovc_queue)
#define RIOVC_IOC_SUBSCRIBE _IOW(RIOVC_IOC_MAGIC, 0x54, struct riovc_subscribe)
#define RIOVC_IOC_LIMITS _IOWR(RIOVC_IOC_MAGIC, 0x55, struct riovc_limits)
/*
 * Takes @destid and @info. Nothing says whether the doorbell arrived. In a
 * flood, every 128th call sleeps for a millisecond.
 */
#define RIOVC_IOC_DOORBELL _IOW(RIOVC_IOC_MAGIC, 0x56, struct riovc_doorbell)
#define RIOVC_IOC_CLAIMS _IOWR(RIOVC_IOC_MAGIC, 0x57, struct riovc_claims)

/*
 * Look at the @submit rings. Never waits for the hardware. Requests that found
 * no room for their results wait for the next call. EINVAL if a ring claims
 * more entries than it has.
 */
#define RIOVC_IOC_SUBMIT _IO(RIOVC_IOC_MAGIC, 0x68)

#endif
