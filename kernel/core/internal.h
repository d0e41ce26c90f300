/* SPDX-License-Identifier: MIT */
/*
 * What the files of the driver core share.
 *
 * Whatever the data path reads is written under core->lock. What only sleeping
 * calls change, such as the list of endpoints, they may read without it, since
 * the host serialises them. Functions here need the lock unless they say so.
 */
#ifndef RIOVC_CORE_INTERNAL_H
#define RIOVC_CORE_INTERNAL_H

#include <common/env.h>
#include <common/list.h>

#include "kernel/core/core.h"
#include "kernel/core/direct.h"
#include "kernel/core/raw.h"
#include "kernel/core/scheduler.h"
#include "kernel/core/trace.h"
#include "kernel/core/watch.h"
#include "kernel/core/wire.h"

#define TICK_MS 4
#define INBOUND_ENTRIES 128
/* Small, since the Freescale driver leaks a page per entry at each close. */
#define OUTBOUND_ENTRIES 64
/* Messages per batch, which bounds the time with interrupts off. */
#define RECEIVE_BUDGET 16
#define NOTICE_ENTRIES 2048
#define BINDING_BUCKETS 4096
#define PEER_BUCKETS 256

/* Peers that wait to be rung for one user, or for the driver. */
struct bell_queue {
	struct list_head node; /* in core->bells, unless it is empty */
	struct list_head peers;
	u32 count;
};

/* One user of an mport, for as long as they have an endpoint. */
struct riovc_user {
	struct list_head node; /* in core->users */
	struct list_head standing; /* endpoints that wait for a seat */
	struct bell_queue bells;
	u32 uid;
	u32 endpoints; /* closed ones too, until they are retired */
	u32 seated; /* of those, in core->senders or core->blocked */
	u16 notices; /* that wait, about their bindings */
};

/* Another node. A record lasts as long as the core. */
struct riovc_peer {
	struct riovc_peer *next; /* in its bucket */
	struct list_head watch;
	struct list_head bell; /* in @bell_queue, unless that is NULL */
	struct bell_queue *bell_queue;
	u32 generation; /* changes when a binding to it ends */
	u16 id;
	u16 notices; /* that wait, in answer to frames for no binding */
	u8 in_flight; /* messages in the outbound ring */
	u8 quiet_ticks; /* since it was last heard or rung */
	u8 rings; /* unanswered */
	bool present; /* its mailbox is known to be open */
	bool heard; /* since we last sent to it */
	bool met; /* it was heard or rung, so it may count us as present */
	bool missed; /* a frame was dropped for its absence */
};

struct riovc_binding {
	struct riovc_binding *token_next;
	struct riovc_binding *name_next;
	struct riovc_endpoint *endpoint;
	struct riovc_peer *peer; /* NULL until a peer asks, if @any_peer */
	u32 handle;
	u32 token;
	u32 peer_token; /* 0 until connected */
	u32 prompt; /* the receive index after its latest REQUEST or BELL */
	bool any_peer;
	u64 tx_frames;
	u64 tx_bytes;
	u64 rx_frames;
	u64 rx_bytes;
	char name[RIOVC_NAME_SIZE];
	struct direct_binding direct;
};

struct pace {
	u32 events; /* these two are as in struct riovc_pace */
	u32 microseconds;
	bool due; /* the entries that the queue holds make it ready */
	bool timing;
};

struct riovc_endpoint {
	struct riovc_core *core;
	void *file;
	struct riovc_shared *shared; /* NULL until set up */
	const struct riovc_desc *tx_ring;
	struct riovc_desc *rx_ring;
	const u32 *fill_rings;
	struct riovc_status *status;
	struct ring_cursor tx, rx, fill[RIOVC_CLUSTER_CLASSES];
	u8 **segments;
	u32 pool_offset;
	u32 pool_size;
	u32 pool_limit;

	struct riovc_binding **bindings;
	u32 binding_count;
	u32 first_free; /* no lower index is free */
	u16 epoch;

	struct region **regions; /* NULL until it has had one */
	u64 region_bytes; /* that count against the quota */
	u32 region_count;
	u32 first_free_region;
	u32 region_epoch;

	struct queue *queues[RIOVC_QUEUE_KINDS]; /* but for frames */
	struct pace paces[RIOVC_QUEUE_KINDS];
	u32 queue_count;
	u32 jobs; /* of DMA, that have not ended */
	bool closed;
	bool has_rung;
	bool watching; /* the watcher may refer to it */

	struct list_head node; /* in core->endpoints, or else core->closed */
	/* If @seated, in core->senders or core->blocked; else in user->standing. */
	struct list_head sending;
	struct riovc_endpoint *next_waker;
	bool seated;
	bool waking; /* it is in core->wakers */
	bool missed; /* it has lost frames to a peer's absence */
	u32 number;
	struct riovc_caller caller;
	struct riovc_user *user;
	const char *why;
	u64 drops[RIOVC_DROP_COUNT];
};

/* A frame of the driver's own, waiting for a slot. */
struct riovc_notice {
	struct riovc_peer *peer;
	u16 *charge; /* a user's or a peer's @notices, or NULL */
	u32 token;
	u32 source_token;
	u32 generation;
	u8 type;
};

/* The outbound ring, as we count it: the mport drivers do not. */
struct riovc_slots {
	struct riovc_peer *peer[OUTBOUND_ENTRIES];
	bool is_notice[OUTBOUND_ENTRIES];
	u32 queued;
	u32 completed;
	u32 notices; /* in flight */
	u32 nudges; /* queued since any other message */
	u32 stalled_ticks;
	u32 reopened_at;
	bool open;
	bool reopen_wanted;
};

enum mailbox_state {
	MAILBOX_CLOSED,
	MAILBOX_OPEN,
	MAILBOX_LEAVING, /* telling the peers to fall silent */
};

/* Who found the messages that are left over from a batch. */
enum backlog {
	BACKLOG_NONE,
	BACKLOG_INTERRUPT,
	BACKLOG_TICK,
};

struct riovc_core {
	const struct riovc_core_ops *ops;
	void *host;
	struct riovc_core_config config;
	char name[RIOVC_MPORT_NAME_SIZE];

	enum mailbox_state state;
	enum backlog backlog;

	struct env_lock lock;
	/*
	 * Keeps a queue alive for riovc_endpoint_ready(), whose caller may hold
	 * locks that notify() takes. Nothing is taken within it.
	 */
	struct env_lock queues_lock;

	bool stopped;
	bool detached; /* it has stopped, and no longer calls the host */
	bool ever_opened;
	bool doorbell_claimed;
	u16 id;
	u32 identity;

	u32 ticks;
	u32 idle_ticks;

	struct list_head users;
	struct list_head endpoints;
	struct list_head closed; /* endpoints whose DMA is still running */
	struct list_head senders; /* with frames to send, served in turn */
	struct list_head blocked; /* whose next peer has had its share */
	struct riovc_endpoint *wakers; /* to notify before the lock is dropped */
	u32 endpoint_count;
	u32 last_endpoint;
	u32 binding_count;

	u32 grants[RIOVC_GRANTS_MAX];
	u32 grant_count;

	struct list_head watched; /* peers that owe us a sign of life */
	struct list_head bells; /* queues that take turns to ring one peer */
	struct bell_queue own_bells;
	struct riovc_peer *ringing;
	struct riovc_peer *last_heard;

	struct list_head windows;
	struct raw_core raw;
	struct direct_core direct;
	struct riovc_slots slots;
	u32 notice_head;
	u32 notice_tail;
	struct riovc_mport_counters counters;

	struct riovc_notice notices[NOTICE_ENTRIES];
	struct riovc_peer *peers[PEER_BUCKETS];
	struct riovc_binding *by_token[BINDING_BUCKETS];
	struct riovc_binding *by_name[BINDING_BUCKETS];
	struct dma_core dma;
	struct watcher watcher;
	u8 tx_message[WIRE_MESSAGE_MAX] __aligned(64);
	u8 rx_message[WIRE_MESSAGE_MAX] __aligned(64);
};

/* core.c */
void riovc_drop(struct riovc_core *core, struct riovc_endpoint *endpoint,
		enum riovc_drop reason);
void riovc_tick_hurry(struct riovc_core *core);
void riovc_wake_all(struct riovc_core *core);
void riovc_request_service(struct riovc_core *core);
/* Sleeps. Frees what has waited for its DMA to end. */
void riovc_reap(struct riovc_core *core);

static inline void riovc_wake_later(struct riovc_endpoint *endpoint)
{
	if (endpoint->waking)
		return;
	endpoint->waking = true;
	endpoint->next_waker = endpoint->core->wakers;
	endpoint->core->wakers = endpoint;
}

static inline int riovc_refuse(const char **why, int error, const char *text)
{
	*why = text;
	return error;
}

static inline int riovc_refuse_reserved(const char **why)
{
	return riovc_refuse(why, -EINVAL,
			    "an unknown flag or a reserved field is set");
}

static inline int riovc_refuse_gone(const char **why)
{
	return riovc_refuse(why, -ENODEV, "the mport is gone");
}

static inline int riovc_check_destid(const struct riovc_core *core, u16 destid,
				     const char **why)
{
	if (destid < BIT(core->config.id_bits))
		return 0;
	return riovc_refuse(why, -EINVAL,
			    "the id is too large for this fabric");
}

static inline bool riovc_addressable(u64 address, u32 length)
{
	return address <= (1ULL << RIOVC_ADDRESS_BITS) - length;
}

/* mailbox.c */
bool riovc_is_freescale(const struct riovc_core *core);
int riovc_check_mailbox(const struct riovc_core *core, u32 mailbox,
			const char **why);
int riovc_refuse_mailbox(u32 mailbox, int error, const char **why);
void riovc_post_buffers(struct riovc_core *core, u32 mailbox);

/* mailbox.c and registers.c: these sleep, and take the lock themselves. */
int riovc_adopt_id(struct riovc_core *core, const char **why);
int riovc_mailbox_open(struct riovc_core *core, const char **why);
void riovc_mailbox_close(struct riovc_core *core, bool removed);
int riovc_read_id(struct riovc_core *core, u16 *id);
int riovc_write_id(struct riovc_core *core, u16 id);
int riovc_latch_id(struct riovc_core *core, u16 id);
int riovc_read_link(struct riovc_core *core, bool *up);
int riovc_maintain(struct riovc_endpoint *endpoint, struct riovc_maint *maint);

/* claims.c: sleeps. */
int riovc_claims(struct riovc_endpoint *endpoint, struct riovc_claims *claims);

/* link_calls.c: sleeps. */
int riovc_call_for_links(struct riovc_endpoint *endpoint, u32 command,
			 union riovc_call *call);

/* pace.c: the first sleeps, and takes the lock itself. */
int riovc_pace_set(struct riovc_endpoint *endpoint,
		   const struct riovc_pace *request);
void riovc_pace_init(struct pace *pace);
void riovc_pace_count(struct riovc_endpoint *endpoint,
		      enum riovc_queue_kind kind, bool urgent);

/* A queue has one more entry. riovc_wake_all() follows. */
static inline void riovc_pace_event(struct riovc_endpoint *endpoint,
				    enum riovc_queue_kind kind, bool urgent)
{
	if (likely(endpoint->paces[kind].events == 1))
		riovc_wake_later(endpoint);
	else
		riovc_pace_count(endpoint, kind, urgent);
}

/* doorbell.c: every doorbell leaves through this. */
void riovc_ring(struct riovc_core *core, u16 destid, u16 info);

/* grant.c: may the endpoint take the direct path? Sleeping calls only. */
bool riovc_granted(const struct riovc_endpoint *endpoint);
int riovc_grants_check(const struct riovc_core *core,
		       const struct riovc_mport_change *change,
		       const char **why);
void riovc_grants_change(struct riovc_core *core,
			 const struct riovc_mport_change *change);

/* peer.c */
void riovc_bells_init(struct bell_queue *queue);
void riovc_bells_cancel(struct bell_queue *queue);
void riovc_peer_doorbell(struct riovc_core *core, u16 source, u32 mailbox);
struct riovc_peer *riovc_peer_get(struct riovc_core *core, u16 id);
void riovc_peer_sent(struct riovc_core *core, struct riovc_peer *peer);
void riovc_peer_heard(struct riovc_core *core, struct riovc_peer *peer);
void riovc_peer_wanted(struct riovc_core *core, struct riovc_peer *peer,
		       struct bell_queue *queue);
void riovc_peer_lost(struct riovc_core *core, struct riovc_peer *peer);
void riovc_peers_tick(struct riovc_core *core);
void riovc_peers_call(struct riovc_core *core);
void riovc_peers_forget(struct riovc_core *core);
void riovc_peers_free(struct riovc_core *core); /* without the lock */

/* binding.c: the first five sleep, and take the lock themselves. */
int riovc_bind(struct riovc_endpoint *endpoint, struct riovc_bind *bind);
int riovc_rebind(struct riovc_endpoint *endpoint, struct riovc_handle *handle);
int riovc_redirect(struct riovc_endpoint *endpoint,
		   struct riovc_redirect *redirect);
int riovc_unbind(struct riovc_endpoint *endpoint,
		 const struct riovc_handle *handle);
void riovc_unbind_all(struct riovc_endpoint *endpoint);
struct riovc_binding *riovc_binding_by_name(struct riovc_core *core,
					    const char *name,
					    const struct riovc_peer *peer);

/* The only binding that @token can mean; the caller checks its upper half. */
static inline struct riovc_binding *riovc_binding_by_key(
	const struct riovc_core *core, u32 token)
{
	struct riovc_binding *binding = core->by_token[token % BINDING_BUCKETS];

	while (binding && ((binding->token ^ token) & WIRE_TOKEN_KEY))
		binding = binding->token_next;
	return binding;
}

static inline struct riovc_binding *riovc_binding_by_handle(
	const struct riovc_endpoint *endpoint, u32 handle)
{
	const u32 index = RIOVC_BINDING_INDEX(handle) % RIOVC_BINDINGS_MAX;
	struct riovc_binding *binding = endpoint->bindings[index];

	return binding && binding->handle == handle ? binding : NULL;
}

/* user.c: these sleep, and take the lock themselves. */
int riovc_user_get(struct riovc_core *core, const struct riovc_caller *caller,
		   struct riovc_user **user);
void riovc_user_put(struct riovc_core *core, struct riovc_user *user);
int riovc_check_quota(struct riovc_endpoint *endpoint, u32 bytes);
int riovc_check_binding_share(struct riovc_endpoint *endpoint);
int riovc_check_region_share(struct riovc_endpoint *endpoint);

/* endpoint.c */
bool riovc_endpoint_has_room(const struct riovc_endpoint *endpoint);
/* Has any of them rings, or with @raw, rings or a region? */
bool riovc_endpoints_in_use(const struct riovc_core *core, bool raw);
void riovc_endpoints_reap(struct riovc_core *core); /* sleeps */

/* The pool at @offset, which is below pool_size. */
static inline u8 *riovc_pool_at(const struct riovc_endpoint *endpoint,
				u32 offset)
{
	/* A process chose it, so the check must also hold under speculation. */
	offset = array_index_nospec(offset, endpoint->pool_size);
	return endpoint->segments[offset / RIOVC_SEGMENT_SIZE] +
	       offset % RIOVC_SEGMENT_SIZE;
}

/* slots.c */
bool riovc_slots_free(const struct riovc_core *core);
bool riovc_slots_free_for(const struct riovc_peer *peer);
void riovc_slots_submit(struct riovc_core *core, struct riovc_peer *peer,
			u32 length);
void riovc_slots_submit_notice(struct riovc_core *core,
			       const struct riovc_notice *notice);
void riovc_slots_unblock(struct riovc_core *core);
bool riovc_slots_tick(struct riovc_core *core);
void riovc_slots_reset(struct riovc_core *core);
void riovc_slots_service(struct riovc_core *core); /* sleeps */

/* notice.c */
void riovc_notify_peer(struct riovc_core *core, struct riovc_peer *peer,
		       u8 type, u32 token, u32 source_token, u16 *charge);
void riovc_notices_send(struct riovc_core *core);
void riovc_notices_discard(struct riovc_core *core);
void riovc_notices_disown(struct riovc_core *core, const u16 *charge);

/* send.c */
void riovc_stop_sending(struct riovc_endpoint *endpoint);
u32 riovc_write_notice(struct riovc_core *core,
		       const struct riovc_notice *notice);
void riovc_transmit(struct riovc_core *core);

/* receive.c */
bool riovc_receive_polling(struct riovc_core *core);
void riovc_announce_peer(struct riovc_core *core,
			 const struct riovc_peer *peer);

#endif
