/* SPDX-License-Identifier: MIT */
/*
 * The driver core: all that the driver decides, with no tie to Linux. A host
 * (riovc.ko, or the in-memory fabric) supplies the operations below and passes
 * on the mport's callbacks.
 *
 * Calls are of two kinds. Those marked "sleeps" are made from process context,
 * and the host serialises them per core with a mutex. The rest are safe in any
 * context, hard interrupts included, and at any time from riovc_core_create()
 * to riovc_core_destroy().
 *
 * The data path reads no clock. It counts the ticks that it asks for.
 */
#ifndef RIOVC_CORE_H
#define RIOVC_CORE_H

#include <common/report.h>
#include <uapi/riovc_raw.h>

#include "kernel/core/memory.h"

struct riovc_core;
struct riovc_endpoint;

#define RIOVC_MAILBOX_DEFAULT 0
#define RIOVC_DOORBELL_DEFAULT 0xf7c0
/* The driver's doorbells: the first four find peers; the rest wake channels. */
#define RIOVC_DOORBELL_COUNT 64
#define RIOVC_QUOTA_DEFAULT 0x20000000U
/* The most that Linux allocates in one piece without CMA. */
#define RIOVC_ARENA_DEFAULT 0x400000U

/* None is called after riovc_core_stop() returns, but for those marked. */
struct riovc_core_ops {
	/* These may sleep. They return 0 or a negative errno. */
	int (*local_read)(void *host, u32 offset, u32 *value);
	int (*local_write)(void *host, u32 offset, u32 value);
	int (*remote_read)(void *host, u16 destid, u8 hops, u32 offset,
			   u32 *value);
	int (*remote_write)(void *host, u16 destid, u8 hops, u32 offset,
			    u32 value);
	/* Tell the mport driver its id: Linux's host_deviceid. */
	void (*set_id)(void *host, u16 id);
	int (*open_inbound)(void *host, u32 mailbox, u32 entries);
	void (*close_inbound)(void *host, u32 mailbox);
	int (*open_outbound)(void *host, u32 mailbox, u32 entries);
	void (*close_outbound)(void *host, u32 mailbox);
	/* -EBUSY if any of them is taken. A range is released as claimed. */
	int (*claim_doorbells)(void *host, u16 first, u16 last);
	void (*release_doorbells)(void *host, u16 first, u16 last);
	/* Callbacks and ticks go on meanwhile. */
	void (*sleep)(void *host, u32 ms);
	/* Has any client of the mport opened it, the core included? */
	bool (*mailbox_claimed)(void *host, u32 mailbox);
	/*
	 * Fill in the devices that the host has registered, and whether it has
	 * enumerated the mport. NULL for a host that registers none.
	 */
	void (*list_claims)(void *host, struct riovc_claims *claims);
	/*
	 * Keep the host's own port-write handler off the fabric, and wait for
	 * one that is running; or let it go. The two alternate.
	 */
	int (*hold_handler)(void *host, bool held);

	/* These may sleep too, but must not call back into the core. */
	void (*announce)(void *host, const struct riovc_link_event *event);
	/*
	 * Call riovc_core_watch() once uptime() reaches @deadline. Replaces an
	 * earlier request. Early calls do no harm.
	 */
	void (*request_watch)(void *host, u64 deadline);
	/* Monotonic, in nanoseconds. */
	u64 (*uptime)(void *host);

	/*
	 * These run under the core's lock, with interrupts off, and must not
	 * call back into the core.
	 */
	int (*send)(void *host, u16 destid, u32 mailbox, void *message,
		    u32 length);
	int (*post)(void *host, u32 mailbox, void *buffer);
	void *(*get)(void *host, u32 mailbox);
	void (*ring)(void *host, u16 destid, u16 info);
	/* Call riovc_core_tick() once, in @ms. Replaces an earlier request. */
	void (*request_tick)(void *host, u32 ms);
	/* Call riovc_core_service() soon. */
	void (*request_service)(void *host);
	/* Also after stop. */
	u32 (*random)(void *host);
	/* Any context. Nanoseconds since the epoch. */
	u64 (*now)(void *host);

	/*
	 * These take the @file of riovc_endpoint_open(), and are also called
	 * after stop. share() may sleep. It returns zeroed memory that the
	 * process will see at @offset of its mapping, or NULL; both numbers
	 * are whole segments, and the first call is for offset 0. unshare()
	 * comes just before retire(). notify() runs under the lock
	 * when the endpoint may have become ready.
	 */
	void *(*share)(void *file, u32 offset, u32 size);
	void (*unshare)(void *file, void *memory, u32 size);
	void (*notify)(void *file);
	/*
	 * Under the lock. Call riovc_endpoint_pace_over() for this queue once,
	 * in @microseconds. Replaces an earlier request for it.
	 */
	void (*request_pace)(void *file, enum riovc_queue_kind kind,
			     u32 microseconds);
	/*
	 * May sleep. The last use of @file, within riovc_endpoint_close() or,
	 * if a DMA was still running, in a later sleeping call. The endpoint is
	 * freed when this returns, so stop its timers here.
	 */
	void (*retire)(void *file);

	const struct riovc_memory_ops *memory;
	const struct riovc_dma_ops *dma;
};

struct riovc_core_config {
	const char *name;
	u32 index; /* the N of /dev/riovcN */
	u32 id_bits; /* 8 or 16 */
	u32 serial_block; /* offset of the LP-Serial block */
	u32 port; /* this mport's, on its device */
	u32 port_offset; /* that number times the port stride */
	u32 mailbox;
	u16 doorbell;
	u32 quota; /* bytes of shared memory for each unprivileged user */
	u32 features; /* RIOVC_FEATURE_DMA, _INBOUND and _OUTBOUND */
	u32 page_size;
	u32 arena_size; /* of each inbound window for channels; 0 for none */
};

/* Sleeps. Touches no hardware: the mailbox opens when it is first needed. */
struct riovc_core *riovc_core_create(const struct riovc_core_config *config,
				     const struct riovc_core_ops *ops,
				     void *host);
/*
 * Sleeps. Gives the mport up. With @removed nothing waits for the hardware;
 * else the peers are first told to fall silent. Endpoints live on, and their
 * calls fail with -ENODEV.
 */
void riovc_core_stop(struct riovc_core *core, bool removed);
/* Sleeps. After stop, the last endpoint and the last callback. */
void riovc_core_destroy(struct riovc_core *core);

/* The mport's callbacks. */
void riovc_core_sent(struct riovc_core *core, int slot);
void riovc_core_doorbell(struct riovc_core *core, u16 source, u16 target,
			 u16 info);
/*
 * As riovc_core_sent() and riovc_core_receive(), for any mailbox. They know
 * whether it is the channels' or was taken whole, which can change.
 */
void riovc_core_raw_sent(struct riovc_core *core, u32 mailbox, int slot);
bool riovc_core_raw_receive(struct riovc_core *core, u32 mailbox);
/* These two need interrupts on: a tasklet will do. */
void riovc_core_dma_done(struct riovc_core *core,
			 struct riovc_transfer *transfer);
void riovc_core_pump(struct riovc_core *core);
/* Takes a bounded batch. If it returns true, call it again soon. */
bool riovc_core_receive(struct riovc_core *core);

/* Returns as riovc_core_receive() does, since it polls the mailbox. */
bool riovc_core_tick(struct riovc_core *core);
/* Sleeps. */
void riovc_core_service(struct riovc_core *core);

/* Sleeps. The caller checks privilege. On failure *@why is a static text. */
int riovc_core_change(struct riovc_core *core,
		      const struct riovc_mport_change *change,
		      const char **why);
/* Sleeps. */
int riovc_core_report(struct riovc_core *core,
		      struct riovc_mport_report *report);
/*
 * Sleep. Each gives the next item and advances *@cursor, which starts at 0,
 * or returns false at the end.
 */
bool riovc_core_next_endpoint(struct riovc_core *core, u64 *cursor,
			      struct riovc_endpoint_report *report);
bool riovc_core_next_channel(struct riovc_core *core, u64 *cursor,
			     struct riovc_channel_report *report);

/* Sleep. As their ioctls, and as riovc_core_change(). */
int riovc_core_snapshot(struct riovc_core *core,
			struct riovc_snapshot *snapshot, const char **why);
int riovc_core_rates(struct riovc_core *core, struct riovc_rates *rates,
		     const char **why);
/* @caller is NULL for a request that comes through no file. */
int riovc_core_set_watch(struct riovc_core *core,
			 const struct riovc_endpoint *caller,
			 const struct riovc_watch *request, const char **why);

/* What the host knows of the device with a port-write's tag. */
struct riovc_sender {
	struct riovc_site site; /* all zero if it does not know the way */
	bool wiped; /* the host goes on to clear the port's errors */
};

/*
 * These three sleep, but need not the host's mutex. Call the first once to set
 * the watcher going. The cursor is the sequence number of an event, or 0.
 */
void riovc_core_watch(struct riovc_core *core);
void riovc_core_port_write(struct riovc_core *core, const u32 *words,
			   const struct riovc_sender *sender);
bool riovc_core_next_event(struct riovc_core *core, u64 *cursor,
			   struct riovc_link_event *event);

struct riovc_caller {
	u32 pid;
	u32 uid;
	bool privileged; /* had CAP_SYS_RAWIO when it opened the file */
	u32 owner; /* if not 0, the user whose limits it has in place of @uid's */
};

/* Room for the argument of any ioctl that riovc_endpoint_call() takes. */
union riovc_call {
	struct riovc_info info;
	struct riovc_reason reason;
	struct riovc_setup setup;
	struct riovc_grow grow;
	struct riovc_bind bind;
	struct riovc_handle handle;
	struct riovc_redirect redirect;
	struct riovc_maint maint;
	struct riovc_region region;
	struct riovc_landing landing;
	struct riovc_pace pace;
	struct riovc_buffer buffer;
	struct riovc_register registration;
	struct riovc_window window;
	struct riovc_queue queue;
	struct riovc_subscribe subscribe;
	struct riovc_limits limits;
	struct riovc_doorbell doorbell;
	struct riovc_claims claims;
	struct riovc_snapshot snapshot;
	struct riovc_rates rates;
	struct riovc_watch watch;
	struct riovc_link_event event;
	struct riovc_hold hold;
	struct riovc_inject inject;
};

/* Sleep. */
int riovc_endpoint_open(struct riovc_core *core, void *file,
			const struct riovc_caller *caller,
			struct riovc_endpoint **endpoint);
void riovc_endpoint_close(struct riovc_endpoint *endpoint);

/* This version's ioctl with the number _IOC_NR() @nr, or 0 if none. */
u32 riovc_call_command(u32 nr);
/* Sleeps. Any ioctl that takes a structure; @command is from above. */
int riovc_endpoint_call(struct riovc_endpoint *endpoint, u32 command,
			union riovc_call *call);
/* Sleeps. The host itself refused a call, for the static text @why or NULL. */
void riovc_endpoint_explain(struct riovc_endpoint *endpoint, const char *why);

/*
 * These two need interrupts on, but not the mutex. -EINVAL without rings or
 * queues to look at, -ENODEV after stop.
 */
int riovc_endpoint_kick(struct riovc_endpoint *endpoint);
int riovc_endpoint_submit(struct riovc_endpoint *endpoint);
void riovc_endpoint_pace_over(struct riovc_endpoint *endpoint,
			      enum riovc_queue_kind kind);
/* Any context. 1 if ready, 0 if not, or an error as above. */
int riovc_endpoint_ready(const struct riovc_endpoint *endpoint);

#endif
