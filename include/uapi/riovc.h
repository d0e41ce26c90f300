/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * /dev/riovcN: mport N's mailbox, shared among processes.
 *
 * Each open file is an endpoint. RIOVC_IOC_SETUP gives it rings and a pool,
 * which it maps. RIOVC_IOC_BIND gives it a binding: one end of a named
 * channel. The driver writes each frame's header and steers by it, and
 * promises nothing more: frames can be lost and repeated.
 *
 * Every structure has the same layout for 32-bit and 64-bit callers, and
 * grows only at its end. Its size travels in the ioctl number; the driver
 * takes a shorter one as zero-filled, and a longer one if the rest is zero.
 * Reserved fields must be zero.
 */
#ifndef _UAPI_RIOVC_H
#define _UAPI_RIOVC_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define RIOVC_ABI_VERSION 1

#define RIOVC_FEATURE_CHANNELS (1U << 0)
#define RIOVC_FEATURE_MAINTENANCE (1U << 1)
#define RIOVC_FEATURE_RAW (1U << 2) /* the calls of <riovc_raw.h> */
#define RIOVC_FEATURE_DMA (1U << 3) /* the mport has these three */
#define RIOVC_FEATURE_INBOUND (1U << 4)
#define RIOVC_FEATURE_OUTBOUND (1U << 5)
#define RIOVC_FEATURE_DIRECT (1U << 6) /* this file may use the direct path */
#define RIOVC_FEATURE_LINKS (1U << 7) /* the calls of <riovc_link.h> */

/* An mport that has no id yet; a binding that takes any peer. */
#define RIOVC_ID_NONE 0xffffU

#define RIOVC_MPORT_NAME_SIZE 64
#define RIOVC_NAME_SIZE 64
/* Binding a name with this prefix needs CAP_SYS_RAWIO. */
#define RIOVC_NAME_RESERVED "riovc."

#define RIOVC_PAYLOAD_MAX 4088
#define RIOVC_BINDINGS_MAX 4096
#define RIOVC_RING_MAX 16384

/* Clusters come in classes of 32 << class bytes, aligned to their size. */
#define RIOVC_CLUSTER_SHIFT 5
#define RIOVC_CLUSTER_CLASSES 8

/* The pool is backed with memory a segment at a time. */
#define RIOVC_SEGMENT_SIZE 0x10000U
#define RIOVC_POOL_MAX 0x40000000U

/* Why the driver dropped a frame. Values are only ever added. */
enum riovc_drop {
	RIOVC_DROP_TX_BAD_DESCRIPTOR,
	RIOVC_DROP_TX_UNBOUND,
	RIOVC_DROP_TX_PEER_ABSENT,
	RIOVC_DROP_TX_REFUSED,
	RIOVC_DROP_TX_STALLED,
	RIOVC_DROP_TX_NOTICE_OVERFLOW,
	RIOVC_DROP_RX_MALFORMED,
	RIOVC_DROP_RX_UNKNOWN_TOKEN,
	RIOVC_DROP_RX_UNKNOWN_NAME,
	RIOVC_DROP_RX_WRONG_PEER,
	RIOVC_DROP_RX_RING_FULL,
	RIOVC_DROP_RX_NO_CLUSTER,
	RIOVC_DROP_RX_BAD_CLUSTER,
	RIOVC_DROP_NO_MEMORY,
	RIOVC_DROP_RX_WRONG_MAILBOX,
	RIOVC_DROP_COUNT
};

/*
 * Frame types, as on the wire. The driver alone makes those from
 * RIOVC_FRAME_DRIVER on. It carries other types that it does not know between
 * connected bindings, unread.
 */
#define RIOVC_FRAME_DATA 0x00
#define RIOVC_FRAME_REQUEST 0x01 /* steered by name */
#define RIOVC_FRAME_REPLY 0x02 /* the first to arrive connects the binding */
#define RIOVC_FRAME_PROBE 0x03 /* answered by the peer's driver */
#define RIOVC_FRAME_ACK 0x04
#define RIOVC_FRAME_POLL 0x05
#define RIOVC_FRAME_CLOSE 0x06
#define RIOVC_FRAME_ASK 0x07
#define RIOVC_FRAME_ARM 0x08 /* acted on by the peer's driver */
#define RIOVC_FRAME_CUT 0x09
#define RIOVC_FRAME_BOND 0x0a /* between a bond's lanes; carried unread */
#define RIOVC_FRAME_DRIVER 0x80
#define RIOVC_FRAME_ALIVE 0x80 /* body: the peer's generation, big-endian */
#define RIOVC_FRAME_GONE 0x81 /* the peer's binding does not exist */
#define RIOVC_FRAME_HELLO 0x82 /* for no binding: @peer takes frames again */
#define RIOVC_FRAME_BYE 0x83 /* between drivers only */
#define RIOVC_FRAME_NUDGE 0x84 /* between drivers only */
#define RIOVC_FRAME_LANDING 0x85 /* a process asks for it; see below */
#define RIOVC_FRAME_PLACED 0x86 /* body: struct riovc_placed */
#define RIOVC_FRAME_RECALL 0x87 /* between drivers only */
#define RIOVC_FRAME_RECALLED 0x88 /* between drivers only */
#define RIOVC_FRAME_BELL 0xff /* a doorbell to or from the peer's binding */

#define RIOVC_DESC_MORE 0x02 /* the message goes on in the next frame */
#define RIOVC_DESC_ACK 0x04 /* the first 8 bytes of @body ride along */
#define RIOVC_DESC_PLACE 0x08 /* send by DMA; @token is its checksum */

#define RIOVC_ACK_SIZE 8
#define RIOVC_BODY_MAX 44

/**
 * struct riovc_desc - one frame, in the send or the receive ring
 * @binding: handle from RIOVC_IOC_BIND
 * @type: RIOVC_FRAME_*
 * @flags: RIOVC_DESC_*, for data
 * @length: bytes of payload for data, else bytes of @body
 * @offset: data: where in the pool the payload starts. It must not cross a
 *	multiple of 4096.
 * @sequence: data: the frame's number
 * @peer: received: the sender's id
 * @token: received control frames: the sender's token. Sent REPLY, and PROBE
 *	before the binding is connected: the token of the peer's request.
 * @body: a control frame's content, which so needs no cluster
 */
struct riovc_desc {
	__u32 binding;
	__u8 type;
	__u8 flags;
	__u16 length;
	__u32 offset;
	__u16 sequence;
	__u16 peer;
	__u32 token;
	__u8 body[RIOVC_BODY_MAX];
};

/* A handle is an index into the status table, and a count of its reuses. */
#define RIOVC_BINDING_INDEX(handle) ((handle)&0xffffU)

/*
 * Ring indices run freely and wrap at 2^32. Each side writes its own with a
 * release store, and reads the other's with an acquire load. So a consumer
 * sees the entries that the producer index covers, and a producer overwrites
 * an entry only after the consumer has read it.
 */
struct riovc_ring {
	__u32 producer;
	__u32 reserved1[15];
	__u32 consumer;
	__u32 reserved2[15];
};

/**
 * struct riovc_shared - the start of the mapping
 * @tx: the send ring's indices. A consumed frame's payload has been copied.
 * @rx: the receive ring's indices
 * @fill: per class, the indices of a ring of __u32 pool offsets: empty
 *	clusters for received data. The driver takes the smallest that fits.
 * @tx_idle: the driver has stopped looking at the send ring, and needs
 *	RIOVC_IOC_KICK. The process stores the producer index, then loads this;
 *	the driver stores this, then loads the index. With a full barrier in
 *	the middle on both sides, at least one sees the other's store.
 * @removed: the mport is gone, for good
 * @rx_starved: how many frames found no cluster
 * @tx_wanted: set by the process: if not 0, the endpoint is also ready while
 *	the send ring holds fewer than this many frames
 */
struct riovc_shared {
	struct riovc_ring tx;
	struct riovc_ring rx;
	struct riovc_ring fill[RIOVC_CLUSTER_CLASSES];
	__u32 tx_idle;
	__u32 removed;
	__u32 rx_starved;
	__u32 reserved1[13];
	__u32 tx_wanted;
	__u32 reserved2[15];
};

/*
 * The direct path. A landing is memory in one of the mport's inbound windows
 * that one binding's peer may write to. RIOVC_IOC_LANDING makes one, and a
 * RIOVC_FRAME_LANDING whose body starts with its kind offers it. The driver
 * adds the address, which the peer's driver keeps for RIOVC_IOC_ATTACH, so no
 * process chooses where it writes.
 */
enum riovc_landing_kind {
	RIOVC_LANDING_FRAMES, /* these two are written through a mapping */
	RIOVC_LANDING_ACKS,
	RIOVC_LANDING_BULK, /* by DMA: frame n at n % slots * RIOVC_PAYLOAD_MAX */
	RIOVC_LANDING_KINDS
};

#define RIOVC_MAPPED_KINDS RIOVC_LANDING_BULK
#define RIOVC_BULK_SLOTS_MAX 16384
#define RIOVC_PLACED_MAX 9

/* Frames that a DMA has carried. All but the last are full, and have MORE. */
struct riovc_placed {
	__be16 sequence;
	__be16 last_length;
	__u8 count;
	__u8 last_flags;
	__u8 reserved[2];
	__be32 checksums[RIOVC_PLACED_MAX];
};

/* The sender has seen the stores before @from, and is about to sleep. */
struct riovc_arm {
	__be32 from;
	__be32 until; /* ring it until a store before this one has been made */
	__u8 kind;
	__u8 reserved[3];
};

/**
 * struct riovc_status - one binding, between its process and the driver
 * @state: enum riovc_state. Netlink passes on this and the next four.
 * @path: enum riovc_path, for sending
 * @window: frames that this end has room for
 * @credit: frames that it may send now
 * @retransmits: frames sent again
 * @stored: the number after that of the last store into the peer's landing
 * @wake_until: from the driver: @until of the peer's last RIOVC_FRAME_ARM. The
 *	process writes @stored and then reads this, and the driver the reverse,
 *	with a full barrier between. So one of them rings the peer.
 * @placed: from the driver: the sequence after the last frame whose DMA is over
 * @path_reason: enum riovc_path_reason, which netlink also passes on
 * @receive_path: enum riovc_path, likewise
 */
struct riovc_status {
	__u8 state; /* enum riovc_state */
	__u8 path; /* enum riovc_path */
	__u16 window;
	__u32 credit;
	__u32 retransmits;
	__u32 stored[RIOVC_MAPPED_KINDS];
	__u32 wake_until[RIOVC_MAPPED_KINDS];
	__u16 placed;
	__u8 path_reason;
	__u8 receive_path;
};

struct riovc_info {
	__u32 abi_version;
	__u32 features;
	__u32 mport;
	__u32 id;
	__u32 id_bits;
	__u32 mailbox;
	char name[RIOVC_MPORT_NAME_SIZE];
};

/**
 * struct riovc_setup - make the rings, once, and open the mailbox if need be
 * @tx_entries: in: a power of two from 2 to RIOVC_RING_MAX
 * @rx_entries: in: likewise
 * @fill_entries: in: likewise, for each class
 * @pool_limit: in: bytes to which the pool may grow, in whole segments
 * @id: out: the mport's id
 * @tx_offset: out: of the send ring's entries in the mapping
 * @rx_offset: out: of the receive ring's entries
 * @fill_offset: out: of the fill rings' entries, class after class
 * @status_offset: out: of RIOVC_BINDINGS_MAX times struct riovc_status
 * @pool_offset: out: of the pool, which is empty until RIOVC_IOC_GROW
 * @map_size: out: what to map, shared, from offset 0
 * @reserved: zero
 *
 * Fails with EADDRNOTAVAIL if the mport has no id, and with EBUSY if another
 * driver has the mailbox.
 */
struct riovc_setup {
	__u32 tx_entries;
	__u32 rx_entries;
	__u32 fill_entries;
	__u32 pool_limit;
	__u32 id;
	__u32 tx_offset;
	__u32 rx_offset;
	__u32 fill_offset;
	__u32 status_offset;
	__u32 pool_offset;
	__u32 map_size;
	__u32 reserved;
};

/* Back the first @size bytes of the pool. Past the user's quota: EDQUOT. */
struct riovc_grow {
	__u32 size;
	__u32 reserved;
};

/*
 * On one mport a name and a peer are bound once, and a name bound to
 * RIOVC_ID_NONE is bound to nothing else: EADDRINUSE. The first REQUEST to
 * arrive gives such a binding its peer, until RIOVC_IOC_REBIND.
 */
struct riovc_bind {
	char name[RIOVC_NAME_SIZE];
	__u32 peer;
	__u32 binding; /* out */
};

/*
 * RIOVC_IOC_UNBIND ends a binding and tells its peer. RIOVC_IOC_REBIND does
 * too, but keeps the name under a new token and returns a new handle.
 */
struct riovc_handle {
	__u32 binding;
	__u32 reserved;
};

/*
 * As RIOVC_IOC_REBIND, and from then on for @peer alone. If the name is taken
 * for that peer it gives EADDRINUSE, and changes nothing.
 */
struct riovc_redirect {
	__u32 binding;
	__u32 peer;
};

#define RIOVC_MAINT_WRITE (1U << 0)
#define RIOVC_MAINT_REMOTE (1U << 1) /* else @destid and @hops are unused */

/* One 32-bit register. Needs CAP_SYS_RAWIO. */
struct riovc_maint {
	__u32 flags;
	__u16 destid;
	__u8 hops;
	__u8 reserved;
	__u32 offset;
	__u32 value;
};

#define RIOVC_REGIONS_MAX 4096
#define RIOVC_REGION_SIZE_MAX 0x40000000U

/*
 * Memory that a file has besides its rings and pool. Map @size bytes of it,
 * shared, from @map_offset. RIOVC_IOC_RELEASE takes @handle and ends the region:
 * what is still mapped of it then leads nowhere. The same befalls a mapping of
 * a peer's memory when the mport is removed.
 */
struct riovc_region {
	__aligned_u64 map_offset;
	__aligned_u64 size;
	__u32 handle; /* never 0 */
	__u32 reserved;
};

/*
 * For a connected binding, once for each kind. Both calls need CAP_SYS_RAWIO or
 * a grant, or give EPERM. EOPNOTSUPP means that the mport lacks the service,
 * and ENOSPC that its windows are used up. The region outlives the binding.
 */
struct riovc_landing {
	struct riovc_region region; /* size: in, for RIOVC_IOC_LANDING */
	__u32 binding;
	__u32 kind;
	__u32 slots; /* to attach RIOVC_LANDING_BULK, which is not mapped */
	__u32 reserved;
};

enum riovc_queue_kind {
	RIOVC_QUEUE_FRAMES, /* the receive ring */
	RIOVC_QUEUE_DMA,
	RIOVC_QUEUE_DOORBELLS,
	RIOVC_QUEUE_MESSAGES,
	RIOVC_QUEUE_TAP,
	RIOVC_QUEUE_KINDS
};

#define RIOVC_PACE_MICROSECONDS_MAX 1000000

/*
 * A queue makes its endpoint ready once it holds @events entries or is half
 * full, or @microseconds after the first; and until it is empty. The default is
 * 1 event. With 0 it never does, for a reader that polls. Errors, overruns and
 * control frames are never paced.
 */
struct riovc_pace {
	__u32 kind;
	__u32 events;
	__u32 microseconds;
	__u32 reserved;
};

/* Why this file's last ioctl that took a structure failed; may be empty. */
struct riovc_reason {
	char text[256];
};

#define RIOVC_IOC_MAGIC 0xb9

#define RIOVC_IOC_INFO _IOR(RIOVC_IOC_MAGIC, 0x40, struct riovc_info)
#define RIOVC_IOC_REASON _IOR(RIOVC_IOC_MAGIC, 0x41, struct riovc_reason)
#define RIOVC_IOC_SETUP _IOWR(RIOVC_IOC_MAGIC, 0x42, struct riovc_setup)
#define RIOVC_IOC_GROW _IOW(RIOVC_IOC_MAGIC, 0x43, struct riovc_grow)
#define RIOVC_IOC_BIND _IOWR(RIOVC_IOC_MAGIC, 0x44, struct riovc_bind)
#define RIOVC_IOC_REBIND _IOWR(RIOVC_IOC_MAGIC, 0x45, struct riovc_handle)
#define RIOVC_IOC_UNBIND _IOW(RIOVC_IOC_MAGIC, 0x46, struct riovc_handle)
#define RIOVC_IOC_MAINT _IOWR(RIOVC_IOC_MAGIC, 0x47, struct riovc_maint)
#define RIOVC_IOC_RELEASE _IOW(RIOVC_IOC_MAGIC, 0x48, struct riovc_region)
#define RIOVC_IOC_LANDING _IOWR(RIOVC_IOC_MAGIC, 0x49, struct riovc_landing)
#define RIOVC_IOC_ATTACH _IOWR(RIOVC_IOC_MAGIC, 0x4a, struct riovc_landing)
#define RIOVC_IOC_PACE _IOW(RIOVC_IOC_MAGIC, 0x4b, struct riovc_pace)
#define RIOVC_IOC_REDIRECT _IOWR(RIOVC_IOC_MAGIC, 0x4c, struct riovc_redirect)

/* Look at the send ring. Never waits for the hardware. */
#define RIOVC_IOC_KICK _IO(RIOVC_IOC_MAGIC, 0x60)
/*
 * Sleep until the endpoint is ready, which poll() reports as POLLIN: the
 * receive ring has a frame, or see @tx_wanted. The argument is a time-out in
 * milliseconds, by value. It may return 0 early, so look at the rings and the
 * clock. Once the mport is gone it fails with ENODEV, and poll() reports
 * POLLHUP.
 */
#define RIOVC_IOC_WAIT _IO(RIOVC_IOC_MAGIC, 0x61)
/* End the present RIOVC_IOC_WAIT, or else the next. */
#define RIOVC_IOC_WAKE _IO(RIOVC_IOC_MAGIC, 0x62)

#endif
