// SPDX-License-Identifier: MIT
/* Which ports are watched, for whom and when; and holding the watcher still. */
#include "kernel/core/internal.h"

#define WATCHES_MAX 256
/* Ports that nobody asked for, and of which we remember the last port-write. */
#define SENDERS_MAX 32

static u64 uptime(const struct riovc_core *core)
{
	return core->ops->uptime(core->host);
}

static struct watch_request *request_of(struct watch *watch,
					const struct riovc_endpoint *owner)
{
	u32 i;

	for (i = 0; i < watch->request_count; i++)
		if (watch->requests[i].owner == owner)
			return &watch->requests[i];
	return NULL;
}

static void choose_interval(struct watch *watch)
{
	u32 i, shortest = U32_MAX;

	for (i = 0; i < watch->request_count; i++)
		if (watch->requests[i].interval_ms)
			shortest = min_t(u32, shortest,
					 watch->requests[i].interval_ms);
	watch->interval_ms = shortest == U32_MAX ? 0 : shortest;
	watch->due = watch->interval_ms ? 0 : WATCH_NEVER;
}

static int add_request(struct watch *watch, const struct riovc_endpoint *owner,
		       u32 interval_ms)
{
	struct watch_request *request = request_of(watch, owner);

	if (!request && watch->request_count == WATCH_REQUESTS_MAX)
		return -ENOSPC;
	if (!request)
		request = &watch->requests[watch->request_count++];
	*request = (struct watch_request){ owner, interval_ms };
	choose_interval(watch);
	return 0;
}

static bool drop_request(struct watch *watch,
			 const struct riovc_endpoint *owner)
{
	struct watch_request *request = request_of(watch, owner);

	if (!request)
		return false;
	*request = watch->requests[--watch->request_count];
	choose_interval(watch);
	return true;
}

static void remove_watch(struct watch *watch)
{
	list_del(&watch->node);
	env_free(watch);
}

/* After it has lost a request. */
static void settle(struct watcher *watcher, struct watch *watch)
{
	if (watch == &watcher->own && !request_of(watch, NULL))
		add_request(watch, NULL, RIOVC_POLL_MS_DEFAULT);
	if (!watch->request_count)
		remove_watch(watch);
}

void riovc_watcher_init(struct riovc_core *core)
{
	struct watcher *watcher = &core->watcher;

	env_mutex_init(&watcher->mutex);
	INIT_LIST_HEAD(&watcher->watches);
	list_add_tail(&watcher->own.node, &watcher->watches);
	watcher->own.last.site.port = core->config.port;
	add_request(&watcher->own, NULL, RIOVC_POLL_MS_DEFAULT);
}

struct watch *riovc_watch_find(struct riovc_core *core,
			       const struct riovc_site *site)
{
	struct watch *watch;

	list_for_each_entry(watch, &core->watcher.watches, node) {
		struct riovc_site wanted = *site;

		if (wanted.port == RIOVC_PORT_ENTRY)
			wanted.port = riovc_entry_port(core, &watch->last);
		if (same_site(&watch->last.site, &wanted))
			return watch;
	}
	return NULL;
}

struct watch *riovc_watch_add(struct riovc_core *core,
			      const struct riovc_site *site)
{
	struct watch *added = env_zalloc(sizeof(*added));
	struct watch *watch, *oldest = NULL;
	u32 senders = 0;

	if (!added)
		return NULL;
	added->last.site = *site;
	added->due = WATCH_NEVER;
	list_for_each_entry(watch, &core->watcher.watches, node) {
		if (!watch->request_count && !senders++)
			oldest = watch;
		if (same_device(&watch->last.site, site)) {
			added->backoff_ms = watch->backoff_ms;
			added->quiet_until = watch->quiet_until;
		}
	}
	list_add_tail(&added->node, &core->watcher.watches);
	if (senders == SENDERS_MAX)
		remove_watch(oldest);
	return added;
}

static u64 next_look(const struct watcher *watcher, const struct watch *watch)
{
	if (watcher->holder && site_is_remote(&watch->last.site))
		return WATCH_NEVER;
	return max_t(u64, watch->due, watch->quiet_until);
}

static void schedule_from(struct riovc_core *core, u64 earliest)
{
	const struct watcher *watcher = &core->watcher;
	const struct watch *watch;
	u64 next = WATCH_NEVER;
	u32 i;

	if (watcher->stopped)
		return;
	list_for_each_entry(watch, &watcher->watches, node)
		next = min_t(u64, next, next_look(watcher, watch));
	for (i = 0; i < watcher->injection_count && !watcher->holder; i++)
		next = min_t(u64, next, watcher->injections[i].off_at);
	if (next != WATCH_NEVER)
		core->ops->request_watch(core->host,
					 max_t(u64, next, earliest));
}

void riovc_watcher_schedule(struct riovc_core *core)
{
	schedule_from(core, 0);
}

/* Returns false if it broke off, to leave the processor to others. */
static bool poll_due(struct riovc_core *core, u64 now)
{
	struct watch *watch;

	list_for_each_entry(watch, &core->watcher.watches, node) {
		if (next_look(&core->watcher, watch) > now)
			continue;
		watch->due = ms_after(now, watch->interval_ms);
		if (!riovc_watch_poll(core, watch))
			return false;
	}
	return true;
}

void riovc_core_watch(struct riovc_core *core)
{
	struct watcher *watcher = &core->watcher;

	env_mutex_lock(&watcher->mutex);
	if (!watcher->stopped) {
		const u64 now = uptime(core);

		if (!watcher->holder)
			riovc_injections_end(core, now, true);
		schedule_from(core, poll_due(core, now) ?
					    0 :
					    ms_after(uptime(core), TICK_MS));
	}
	env_mutex_unlock(&watcher->mutex);
}

static u32 count_asked(const struct watcher *watcher)
{
	const struct watch *watch;
	u32 count = 0;

	list_for_each_entry(watch, &watcher->watches, node)
		count += watch->request_count && watch != &watcher->own;
	return count;
}

static int start_watching(struct riovc_core *core,
			  const struct riovc_endpoint *owner,
			  const struct riovc_watch *request, const char **why)
{
	struct riovc_snapshot snapshot;
	struct watch *watch;
	int error = riovc_snapshot_locate(core, request->site, &snapshot, why);

	if (!error)
		error = riovc_snapshot_read(
			core, &snapshot,
			SNAP(BASE_ID) | SNAP(TAG) | SNAP(STATUS), why);
	if (error)
		return error;
	if (!(snapshot.present & SNAP(STATUS)))
		return riovc_refuse(why, -EOPNOTSUPP,
				    "the device has no LP-Serial registers");

	watch = riovc_watch_find(core, &snapshot.site);
	if ((!watch || !watch->request_count) &&
	    count_asked(&core->watcher) == WATCHES_MAX)
		return riovc_refuse(
			why, -ENOSPC,
			"an mport watches at most 256 ports besides its own");
	if (!watch)
		watch = riovc_watch_add(core, &snapshot.site);
	if (!watch)
		return -ENOMEM;

	riovc_watch_begin(core, watch, &snapshot);
	if (add_request(watch, owner, request->interval_ms))
		return riovc_refuse(why, -ENOSPC,
				    "at most 8 requests may watch one port");
	return 0;
}

static int stop_watching(struct riovc_core *core,
			 const struct riovc_endpoint *owner,
			 struct riovc_site site, const char **why)
{
	const int error = riovc_site_check(&site, why);
	struct watch *watch = riovc_watch_find(core, &site);

	if (error)
		return error;
	if (!watch ||
	    !(drop_request(watch, owner) || drop_request(watch, NULL)))
		return riovc_refuse(why, -ENOENT, "that port is not watched");
	settle(&core->watcher, watch);
	return 0;
}

int riovc_core_set_watch(struct riovc_core *core,
			 const struct riovc_endpoint *caller,
			 const struct riovc_watch *request, const char **why)
{
	const u32 interval_ms = request->interval_ms;
	int error;

	if (core->stopped)
		return riovc_refuse_gone(why);
	if (request->flags & ~(RIOVC_WATCH_WHILE_OPEN | RIOVC_WATCH_END))
		return riovc_refuse_reserved(why);
	if (interval_ms && (interval_ms < RIOVC_POLL_MS_MIN ||
			    interval_ms > RIOVC_POLL_MS_MAX))
		return riovc_refuse(
			why, -EINVAL,
			"a port is polled every 10 ms to every hour, or with 0 never");

	env_mutex_lock(&core->watcher.mutex);
	if (request->flags & RIOVC_WATCH_END)
		error = stop_watching(core, caller, request->site, why);
	else
		error = start_watching(
			core,
			request->flags & RIOVC_WATCH_WHILE_OPEN ? caller : NULL,
			request, why);
	riovc_watcher_schedule(core);
	env_mutex_unlock(&core->watcher.mutex);
	return riovc_pause_if_silent(core, error);
}

/* Taking the mutex also waits for a poll or a port-write that is under way. */
static void set_holder(struct riovc_core *core,
		       const struct riovc_endpoint *holder)
{
	env_mutex_lock(&core->watcher.mutex);
	core->watcher.holder = holder;
	riovc_watcher_schedule(core);
	env_mutex_unlock(&core->watcher.mutex);
}

static void let_go(struct riovc_core *core)
{
	core->ops->hold_handler(core->host, false);
	set_holder(core, NULL);
}

int riovc_hold(struct riovc_endpoint *endpoint, const struct riovc_hold *hold)
{
	struct riovc_core *core = endpoint->core;
	const struct riovc_endpoint *holder = core->watcher.holder;
	int error;

	if (hold->held > 1 || hold->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	if (holder && holder != endpoint)
		return riovc_refuse(
			&endpoint->why, -EBUSY,
			"another program holds the mport for a repair");
	if (holder && !hold->held)
		let_go(core);
	if (holder || !hold->held)
		return 0;

	set_holder(core, endpoint);
	error = core->ops->hold_handler(core->host, true);
	if (!error)
		return 0;
	set_holder(core, NULL);
	return riovc_refuse(
		&endpoint->why, error,
		"another driver takes the port-writes of a switch, so the kernel's handler cannot be held off");
}

void riovc_watcher_leave(struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	struct watcher *watcher = &core->watcher;
	struct watch *watch, *next;

	if (watcher->holder == endpoint)
		let_go(core);
	env_mutex_lock(&watcher->mutex);
	riovc_injections_leave(endpoint);
	riovc_watcher_schedule(core);
	/* The timer is now soon enough for the requests that remain. */
	list_for_each_entry_safe(watch, next, &watcher->watches, node)
		if (drop_request(watch, endpoint))
			settle(watcher, watch);
	env_mutex_unlock(&watcher->mutex);
}

void riovc_watcher_stop(struct riovc_core *core, bool removed)
{
	struct watcher *watcher = &core->watcher;
	const bool held = watcher->holder;
	struct watch *watch, *next;

	env_mutex_lock(&watcher->mutex);
	watcher->stopped = true;
	watcher->holder = NULL;
	riovc_injections_end(core, WATCH_NEVER, !removed);
	watcher->injection_count = 0;
	list_for_each_entry_safe(watch, next, &watcher->watches, node)
		if (watch != &watcher->own)
			remove_watch(watch);
	env_mutex_unlock(&watcher->mutex);
	if (held)
		core->ops->hold_handler(core->host, false);
}
