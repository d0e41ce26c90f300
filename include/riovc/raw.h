/* SPDX-License-Identifier: MIT */
/*
 * libriovc: DMA, windows, doorbells and whole mailboxes, for peers that do not
 * run riovc, such as FPGAs and DSPs. Nothing here is retried or acknowledged
 * beyond what RapidIO itself does.
 *
 * Errors, time-outs and threads are as in <riovc/riovc.h>. No other call may be
 * using a handle or memory while it is closed or freed. Everything needs
 * CAP_SYS_RAWIO, or gives -EPERM. A service that the mport lacks gives
 * -EOPNOTSUPP, and riovc_last_error() names it.
 *
 * @mport is as for riovc_context_new(), a @peer is an id, and an @address is on
 * the fabric and has 34 bits. Fields named "reserved" must be zero.
 */
#ifndef RIOVC_RAW_H
#define RIOVC_RAW_H

#include <riovc/mport.h>
#include <riovc/riovc.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_raw;
struct riovc_mem;
struct riovc_db;
struct riovc_mbox;
struct riovc_tap;

/* Opening sends nothing, and takes no mailbox, window or DMA channel. */
int riovc_raw_open(const char *mport, struct riovc_raw **raw);

/* Frees its memory too. Transfers in flight may still run, harmlessly. */
void riovc_raw_close(struct riovc_raw *raw);

/* The mport's id, or -EADDRNOTAVAIL if it has none yet. */
int riovc_raw_id(struct riovc_raw *raw);

/* What the mport has: RIOVC_SERVICE_*. */
unsigned int riovc_raw_services(const struct riovc_raw *raw);

/*
 * Memory
 *
 * All but an outbound window can be the local end of its handle's transfers.
 * What the driver maps gives EFAULT with O_DIRECT and on 9p: copy it first.
 */

/* A zeroed, contiguous buffer. */
int riovc_mem_alloc(struct riovc_raw *raw, size_t size, struct riovc_mem **mem);

#define RIOVC_MEM_READ_ONLY 0x1U /* it is only ever written to a peer */

/* Pin the caller's own memory, which must stay mapped until it is freed here. */
int riovc_mem_register(struct riovc_raw *raw, void *data, size_t size,
		       unsigned int flags, struct riovc_mem **mem);

/*
 * Zeroed memory that every device on the fabric can read and write, at
 * @address of this mport. @size is a power of two from 4 KiB, and @address a
 * multiple of it.
 */
int riovc_mem_inbound(struct riovc_raw *raw, uint64_t address, size_t size,
		      struct riovc_mem **mem);

/* The same over memory at @physical that Linux was told not to use. */
int riovc_mem_inbound_reserved(struct riovc_raw *raw, uint64_t address,
			       size_t size, uint64_t physical,
			       struct riovc_mem **mem);

/*
 * A peer's memory, for loads and stores. @size is a power of two from 32 KiB,
 * and @address a multiple of it. Nothing acknowledges a store, and a load that
 * fails gives all ones.
 */
int riovc_mem_outbound(struct riovc_raw *raw, int peer, uint64_t address,
		       size_t size, struct riovc_mem **mem);

/* A transfer in flight may still reach memory that was registered. */
void riovc_mem_free(struct riovc_mem *mem);

void *riovc_mem_data(const struct riovc_mem *mem);
size_t riovc_mem_size(const struct riovc_mem *mem);

/*
 * Stores to a window end with a flush of what they wrote, and loads from one
 * begin with a refresh of what they will read. On a board these are barriers.
 * In a simulator, they are when an outbound window's bytes cross the fabric.
 */
int riovc_mem_flush(struct riovc_mem *mem, size_t offset, size_t length);
int riovc_mem_refresh(struct riovc_mem *mem, size_t offset, size_t length);

/*
 * DMA
 */

/* One of these in a write's flags; with none, the peer's limits decide. */
#define RIOVC_RAW_POSTED 0x1U /* NWRITE: success is no proof of arrival */
#define RIOVC_RAW_ACK_LAST 0x2U /* NWRITE_R for the last: proves no other */
#define RIOVC_RAW_ACK_ALL 0x3U /* NWRITE_R for each */
#define RIOVC_RAW_WRITE_TYPE 0x3U /* their mask */

#define RIOVC_RAW_SPLIT 0x4U /* across the DMA channels, in any order */
#define RIOVC_RAW_READ 0x8U /* from the peer */
#define RIOVC_RAW_RING 0x10U /* on success, ring @info; not if posted */

/*
 * Transfers to one peer that are not split run in the order of submission. A
 * write's doorbell proves its data whole only with RIOVC_RAW_ACK_ALL.
 */
struct riovc_raw_transfer {
	uint64_t address;
	struct riovc_mem *mem;
	size_t offset; /* in @mem */
	size_t length;
	void *user;
	int peer;
	uint32_t flags;
	uint32_t info;
	uint32_t reserved[3];
};

struct riovc_raw_completion {
	void *user;
	int status; /* 0, or a negative errno; part may then have been moved */
	uint32_t cause; /* for riovc_raw_cause_text() */
};

/* How many transfers a handle may have submitted and not yet reaped. */
#define RIOVC_RAW_DEPTH 256

/*
 * Start up to @count transfers with one system call, and return how many. It
 * stops before one that breaks a rule or finds no room, and fails if that is
 * the first: with -EAGAIN for room. Each that it took gets one completion.
 */
int riovc_raw_submit(struct riovc_raw *raw,
		     const struct riovc_raw_transfer *transfers,
		     unsigned int count);

/* Wait for a completion, and return how many it gave. Failures come first. */
int riovc_raw_reap(struct riovc_raw *raw,
		   struct riovc_raw_completion *completions, unsigned int count,
		   int timeout_ms);

/* The rule that a transfer broke, or how it failed, as one line. */
const char *riovc_raw_cause_text(uint32_t cause);

/*
 * Wake a waiting reader once @events wait, or @microseconds after the first, up
 * to a million or 0 for never. The default is 1 event. With 0 events nothing
 * wakes it, and a call that must wait polls. Failures and overruns are never
 * paced.
 */
int riovc_raw_pace(struct riovc_raw *raw, unsigned int events,
		   unsigned int microseconds);

/*
 * A descriptor for poll() or epoll, which the handle owns. Whenever it is
 * readable, reap with RIOVC_NOWAIT.
 */
int riovc_raw_fd(struct riovc_raw *raw);

/*
 * Blocking calls
 *
 * These copy, so any memory will do. They take a write type and RIOVC_RAW_SPLIT
 * in @flags, and make no completion. Those of one handle take turns. The
 * time-out cannot be RIOVC_NOWAIT. After -ETIMEDOUT the write, and then its
 * doorbell, may yet happen, but @data is not touched again.
 */

int riovc_raw_read(struct riovc_raw *raw, int peer, uint64_t address,
		   void *data, size_t length, unsigned int flags,
		   int timeout_ms);
int riovc_raw_write(struct riovc_raw *raw, int peer, uint64_t address,
		    const void *data, size_t length, unsigned int flags,
		    int timeout_ms);

/*
 * The doorbell leaves only once the peer has acknowledged every packet. They go
 * 32 at a time, unless its limits give the bytes in flight. RIOVC_RAW_ACK_LAST,
 * in @flags or in the limits, is faster, but may ring over data with gaps.
 */
int riovc_raw_write_ring(struct riovc_raw *raw, int peer, uint64_t address,
			 const void *data, size_t length, unsigned int flags,
			 unsigned int info, int timeout_ms);

enum riovc_step {
	RIOVC_STEP_NOT_REACHED, /* an earlier one failed */
	RIOVC_STEP_SKIPPED, /* at the caller's wish */
	RIOVC_STEP_DONE,
	RIOVC_STEP_FAILED,
};

/* Such as "not reached"; "unknown" for any other value. */
const char *riovc_step_name(enum riovc_step step);

struct riovc_load_report {
	uint64_t bytes_written; /* from the start, and acknowledged */
	uint64_t bytes_verified; /* from the start, and read back the same */
	uint32_t written; /* enum riovc_step, as are the next two */
	uint32_t verified;
	uint32_t doorbell_issued; /* nothing says whether it arrived */
	uint32_t reserved[5];
};

#define RIOVC_NO_DOORBELL (-1)
#define RIOVC_LOAD_NO_VERIFY 0x100U /* for a peer that cannot be read */

/*
 * Write an image, read it back, and ring @info. A step that fails stops the
 * later ones, and an image that reads back otherwise gives -EBADMSG. The writes
 * are never posted, and with RIOVC_LOAD_NO_VERIFY they are acknowledged as for
 * riovc_raw_write_ring(). @report is filled in whatever happens.
 *
 * The image is bare bytes. An ELF, TI COFF, Intel HEX or S-record file gives
 * -EINVAL before anything is sent; riovc_raw_write() takes any bytes.
 */
int riovc_raw_load(struct riovc_raw *raw, int peer, uint64_t address,
		   const void *image, size_t length, unsigned int flags,
		   int info, struct riovc_load_report *report, int timeout_ms);

/*
 * What a peer can take. The limits hold for every user of the mport, until they
 * are set again or the driver is unloaded. 0 is each field's default. With no
 * write type here or in the call, riovc_raw_write_ring() and a load that is not
 * verified use RIOVC_RAW_ACK_ALL, and all other writes RIOVC_RAW_ACK_LAST.
 */
struct riovc_peer_limits {
	uint32_t write_type;
	uint32_t in_flight; /* bytes; longer transfers run a piece at a time */
	uint32_t alignment; /* of addresses and lengths: 2^n, up to 256 */
	uint32_t reserved[5];
};

int riovc_raw_get_limits(struct riovc_raw *raw, int peer,
			 struct riovc_peer_limits *limits);
int riovc_raw_set_limits(struct riovc_raw *raw, int peer,
			 const struct riovc_peer_limits *limits);

/*
 * Doorbells
 *
 * The fabric can lose one, and an mport that falls 512 behind loses the rest
 * uncounted. So take a doorbell as a hint to look, and look on a timer too.
 */

/* @info has 16 bits. Success does not say that it arrived. */
int riovc_raw_ring(struct riovc_raw *raw, int peer, unsigned int info);

/* The info that sets bit 0 to 15 of a TI DSP's DOORBELL register 0 to 3. */
int riovc_ti_doorbell(unsigned int reg, unsigned int bit);
/* The reverse. -EINVAL for a value that TI reserves. */
int riovc_ti_doorbell_decode(unsigned int info, unsigned int *reg,
			     unsigned int *bit);

/* A queue for @depth doorbells: a power of two up to 2^20, or 0 for 65536. */
int riovc_db_open(const char *mport, unsigned int depth, struct riovc_db **db);
void riovc_db_close(struct riovc_db *db);

#define RIOVC_DB_UNCLAIMED 0x1U /* pass over taken values; else -EBUSY */

/* Take the values from @first to @last too, until the queue is closed. */
int riovc_db_subscribe(struct riovc_db *db, unsigned int first,
		       unsigned int last, unsigned int flags);

struct riovc_db_event {
	uint16_t source;
	uint16_t destid;
	uint16_t info;
	uint16_t reserved;
};

/* Wait for a doorbell, and return how many it gave. */
int riovc_db_recv(struct riovc_db *db, struct riovc_db_event *events,
		  unsigned int count, int timeout_ms);

/* How many found the queue full. Exact if a call comes in every 2^32. */
uint64_t riovc_db_overruns(struct riovc_db *db);

/* As riovc_raw_pace() and riovc_raw_fd(). */
int riovc_db_pace(struct riovc_db *db, unsigned int events,
		  unsigned int microseconds);
int riovc_db_fd(struct riovc_db *db);

/*
 * Whole mailboxes
 *
 * Messages have no header of ours, and can be lost or repeated.
 */

#define RIOVC_MBOX_MESSAGE_MAX 4096

/*
 * Take @mailbox, which channels then cannot have, with room for @depth messages
 * each way: a power of two up to 4096, or 0 for 256.
 */
int riovc_mbox_open(const char *mport, unsigned int mailbox, unsigned int depth,
		    struct riovc_mbox **mbox);
void riovc_mbox_close(struct riovc_mbox *mbox);

/*
 * Queue a message for the peer's @mailbox, which from a Tsi721 must be this
 * handle's own number, or it gives -EINVAL. @length is a multiple of 8, from 8
 * to 4096.
 */
int riovc_mbox_send(struct riovc_mbox *mbox, int peer, unsigned int mailbox,
		    const void *data, size_t length, int timeout_ms);

/*
 * Wait until the mport has finished with every message, which proves no
 * arrival. -EIO if it has refused any since the last flush.
 */
int riovc_mbox_flush(struct riovc_mbox *mbox, int timeout_ms);

/*
 * Take a message, and copy its first @size bytes, up to 4096. Mports report
 * neither sender nor length, and what follows the message's end is undefined.
 */
int riovc_mbox_recv(struct riovc_mbox *mbox, void *data, size_t size,
		    int timeout_ms);

/* As for doorbells. */
uint64_t riovc_mbox_overruns(struct riovc_mbox *mbox);
int riovc_mbox_pace(struct riovc_mbox *mbox, unsigned int events,
		    unsigned int microseconds);
int riovc_mbox_fd(struct riovc_mbox *mbox);

/*
 * Taps
 *
 * A tap gets a copy of each message of the channels' mailbox, both ways and of
 * every process. What takes the direct path passes no driver, and no tap.
 * Traffic never waits for one. An mport has at most 4.
 */

/*
 * Keep the first @snap_length bytes of each message: 8 to 4096, or 0 for all.
 * There is room for @depth messages: a power of two, or 0 for 4096. Each takes 32
 * bytes more than the snap length, and together they take at most 64 MiB.
 */
int riovc_tap_open(const char *mport, unsigned int depth,
		   unsigned int snap_length, struct riovc_tap **tap);
void riovc_tap_close(struct riovc_tap *tap);

#define RIOVC_TAP_SENT 0x1U /* else it was received */

struct riovc_tap_record {
	uint64_t time; /* nanoseconds since the epoch */
	uint32_t length; /* of the whole message */
	uint32_t missed; /* just before this one, since the tap was full */
	int32_t id; /* the mport's */
	int32_t peer; /* or -1, for a frame that no channel takes */
	uint32_t mailbox;
	uint32_t flags;
	uint32_t reserved[4];
};

/* Take a message, copy up to @size bytes of what was kept, and return how many. */
int riovc_tap_recv(struct riovc_tap *tap, struct riovc_tap_record *record,
		   void *data, size_t size, int timeout_ms);

/* As for doorbells. */
uint64_t riovc_tap_overruns(struct riovc_tap *tap);
int riovc_tap_pace(struct riovc_tap *tap, unsigned int events,
		   unsigned int microseconds);
int riovc_tap_fd(struct riovc_tap *tap);

#ifdef __cplusplus
}
#endif

#endif
