/* SPDX-License-Identifier: MIT */
/*
 * The watcher, which shares nothing with the data path.
 *
 * It has a mutex of its own, within the host's. Linux delivers a port-write
 * under the mport's lock, which the host takes within its mutex to claim
 * doorbells. Functions here need the watcher's mutex unless they say so.
 */
#ifndef RIOVC_CORE_WATCH_H
#define RIOVC_CORE_WATCH_H

#include <common/env.h>
#include <common/list.h>

#include "kernel/core/snapshot.h"

#define WATCH_NEVER U64_MAX
#define WATCH_REQUESTS_MAX 8
#define INJECTIONS_MAX 16
#define HISTORY_DEPTH 64

struct watch_request {
	const struct riovc_endpoint *owner; /* or NULL, if it lasts */
	u32 interval_ms;
};

/* A port that was asked for or, with no request, one that sent a port-write. */
struct watch {
	struct list_head node;
	struct riovc_snapshot last; /* as we have left the port */
	/* The attributes and words of its latest capture. */
	u32 capture[1 + REG_CAPTURE_WORDS];
	struct watch_request requests[WATCH_REQUESTS_MAX];
	u32 request_count;
	u32 interval_ms; /* the shortest of theirs */
	u64 due;
	/* These two are the same for all the ports of a device. */
	u32 backoff_ms; /* 0 while it answers */
	u64 quiet_until;
	u64 port_write_limit;
	u32 port_write[REG_PORT_WRITE_WORDS]; /* the latest that was handled */
};

/* Each has its own rate limit and history, so none crowds out another. */
enum event_class {
	EVENTS_THRESHOLD,
	EVENTS_STATE,
	EVENTS_ERROR,
	EVENTS_PORT_WRITE,
	EVENT_CLASSES
};

struct history {
	u64 limit;
	u32 count;
	u32 next;
	struct riovc_link_event events[HISTORY_DEPTH];
};

struct injection {
	const struct riovc_endpoint *owner; /* NULL once that has closed */
	struct riovc_site site;
	u64 off_at;
	u32 backoff_ms;
};

/* Times are by ops->uptime(). */
struct watcher {
	struct env_mutex mutex; /* see above */
	struct list_head watches; /* the mport's own is first */
	struct watch own;
	const struct riovc_endpoint *holder;
	bool stopped;
	u64 port_write_limit;
	struct injection injections[INJECTIONS_MAX];
	u32 injection_count;
	struct history histories[EVENT_CLASSES];
};

/*
 * A rate limit: *@limit is when a whole @burst is allowed again, and each use
 * puts that @gap_ms later. Returns whether this one is within it.
 */
static inline bool limit_allows(u64 *limit, u64 now, u32 gap_ms, u32 burst)
{
	const u64 gap = (u64)gap_ms * NSEC_PER_MSEC;
	const u64 next = max_t(u64, *limit, now) + gap;

	if (next - now > gap * burst)
		return false;
	*limit = next;
	return true;
}

static inline u64 ms_after(u64 time, u32 ms)
{
	return time + (u64)ms * NSEC_PER_MSEC;
}

/* A read that nobody answers can stop a processor for seconds. */
static inline u32 longer_backoff(u32 ms)
{
	return ms ? min_t(u32, 2 * ms, 64000) : 1000;
}

static inline bool same_device(const struct riovc_site *a,
			       const struct riovc_site *b)
{
	return a->flags == b->flags && a->destid == b->destid &&
	       a->hops == b->hops;
}

static inline bool same_site(const struct riovc_site *a,
			     const struct riovc_site *b)
{
	return same_device(a, b) && a->port == b->port;
}

/* watch.c: the first four take the mutex themselves, or need none. */
void riovc_watcher_init(struct riovc_core *core);
void riovc_watcher_leave(struct riovc_endpoint *endpoint);
void riovc_watcher_stop(struct riovc_core *core, bool removed);
int riovc_hold(struct riovc_endpoint *endpoint, const struct riovc_hold *hold);
struct watch *riovc_watch_find(struct riovc_core *core,
			       const struct riovc_site *site);
/* One with no request, which may take the place of another such. Or NULL. */
struct watch *riovc_watch_add(struct riovc_core *core,
			      const struct riovc_site *site);
void riovc_watcher_schedule(struct riovc_core *core);

/* look.c */
/* Take no error of the port as known. */
void riovc_watch_wipe(struct watch *watch);
/* @snapshot says where the port is, and whether its link is up. */
void riovc_watch_begin(struct riovc_core *core, struct watch *watch,
		       const struct riovc_snapshot *snapshot);
/* Returns false if the port has kept us waiting. */
bool riovc_watch_poll(struct riovc_core *core, struct watch *watch);
/* Add what is new in its snapshot to @event, post that, and unlock last. */
void riovc_watch_report(struct riovc_core *core, struct watch *watch,
			struct riovc_link_event *event);
/* Its device has not answered. Returns the cause, if that is news. */
u32 riovc_watch_silent(struct riovc_core *core, const struct watch *watch);

/* history.c: the last takes the mutex itself. */
void riovc_event_post(struct riovc_core *core, struct riovc_link_event *event);
void riovc_event_drop(struct riovc_core *core);
int riovc_forget(struct riovc_core *core, struct riovc_snapshot *snapshot,
		 const char **why);

/* inject.c: the first takes the mutex itself. */
int riovc_inject(struct riovc_endpoint *endpoint,
		 const struct riovc_inject *request);
void riovc_injections_leave(const struct riovc_endpoint *endpoint);
/* End those that are due at @now. */
void riovc_injections_end(struct riovc_core *core, u64 now, bool remote_too);

#endif
