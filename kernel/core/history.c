// SPDX-License-Identifier: MIT
/* Events: their numbers, their rate limits, and the history that keeps them. */
#include "kernel/core/internal.h"

#define EVENT_GAP_MS 20
#define EVENT_BURST HISTORY_DEPTH

#define CAUSES_THRESHOLD (RIOVC_CAUSE_DEGRADED | RIOVC_CAUSE_FAILED)
#define CAUSES_ERROR \
	(RIOVC_CAUSE_ERRORS | RIOVC_CAUSE_CAPTURE | RIOVC_CAUSE_LOGICAL)

static enum event_class class_of(u32 causes)
{
	if (causes & CAUSES_THRESHOLD)
		return EVENTS_THRESHOLD;
	if (causes & ~(CAUSES_ERROR | RIOVC_CAUSE_PORT_WRITE))
		return EVENTS_STATE;
	return causes & CAUSES_ERROR ? EVENTS_ERROR : EVENTS_PORT_WRITE;
}

void riovc_event_drop(struct riovc_core *core)
{
	unsigned long flags;

	env_lock(&core->lock, flags);
	core->counters.events_dropped++;
	env_unlock(&core->lock, flags);
}

void riovc_event_post(struct riovc_core *core, struct riovc_link_event *event)
{
	struct history *history =
		&core->watcher.histories[class_of(event->causes)];
	unsigned long flags;

	event->mport = core->config.index;
	if (event->causes != RIOVC_CAUSE_PORT_WRITE)
		trace_riovc_link(event);
	if (!limit_allows(&history->limit, core->ops->uptime(core->host),
			  EVENT_GAP_MS, EVENT_BURST)) {
		riovc_event_drop(core);
		return;
	}

	if (!event->snapshot.time)
		event->snapshot.time = core->ops->now(core->host);
	env_lock(&core->lock, flags);
	event->sequence = ++core->counters.events;
	event->dropped = core->counters.events_dropped;
	env_unlock(&core->lock, flags);

	history->events[history->next] = *event;
	history->next = (history->next + 1) % HISTORY_DEPTH;
	history->count = min_t(u32, history->count + 1, HISTORY_DEPTH);
	core->ops->announce(core->host, event);
}

/* Every class's events in turn, by @index from 0; NULL past the last. */
static struct riovc_link_event *kept(struct watcher *watcher, u32 index)
{
	struct history *history = watcher->histories;

	for (; history < watcher->histories + EVENT_CLASSES; history++) {
		if (index < history->count)
			return &history->events[index];
		index -= history->count;
	}
	return NULL;
}

bool riovc_core_next_event(struct riovc_core *core, u64 *cursor,
			   struct riovc_link_event *result)
{
	const struct riovc_link_event *event, *next = NULL;
	u32 i;

	env_mutex_lock(&core->watcher.mutex);
	for (i = 0; (event = kept(&core->watcher, i)); i++)
		if (event->sequence > *cursor &&
		    (!next || event->sequence < next->sequence))
			next = event;
	if (next) {
		*result = *next;
		*cursor = next->sequence;
	}
	env_mutex_unlock(&core->watcher.mutex);
	return next;
}

static bool agree(const struct riovc_snapshot *a,
		  const struct riovc_snapshot *b, enum riovc_snap reg)
{
	return a->regs[reg] == b->regs[reg];
}

/*
 * Many sites lead to one switch, and @a may have come through another mport.
 * So go by what the device says of itself, wherever it does.
 */
static bool same_port(const struct riovc_snapshot *a,
		      const struct riovc_snapshot *b)
{
	if (a->site.port != b->site.port)
		return false;
	if (!a->present || !b->present)
		return same_device(&a->site, &b->site);
	if (!agree(a, b, RIOVC_SNAP_IDENTITY))
		return false;
	if (a->regs[RIOVC_SNAP_TAG] && agree(a, b, RIOVC_SNAP_TAG))
		return true;
	if (a->present & b->present & SNAP(BASE_ID))
		return agree(a, b, RIOVC_SNAP_BASE_ID);
	return same_device(&a->site, &b->site);
}

/* By its own words, which serve even if we could not read the port. */
static bool is_port_write_of(const struct riovc_link_event *event,
			     const struct riovc_snapshot *port)
{
	const u32 *words = event->port_write;
	const u32 tag = port->regs[RIOVC_SNAP_TAG];

	return tag && words[REG_PORT_WRITE_TAG] == tag &&
	       (words[REG_PORT_WRITE_PORT] & REG_PORT_WRITE_PORT_NUMBER) ==
		       port->site.port;
}

static bool is_about(const struct riovc_link_event *event,
		     const struct riovc_snapshot *port, bool own)
{
	const struct riovc_site *site = &event->snapshot.site;

	if (is_port_write_of(event, port))
		return true;
	if (event->flags & RIOVC_EVENT_NO_SITE)
		return false;
	if (own && !site_is_remote(site) && site->port == port->site.port)
		return true;
	return same_port(port, &event->snapshot);
}

static void forget_port(struct watcher *watcher,
			const struct riovc_snapshot *port, bool own)
{
	struct riovc_link_event *event;
	struct watch *watch;
	u32 i;

	for (i = 0; (event = kept(watcher, i)); i++)
		if (is_about(event, port, own))
			event->flags |= RIOVC_EVENT_CLEARED;

	/* An error that is back before the next poll is news again. */
	list_for_each_entry(watch, &watcher->watches, node) {
		if (same_port(port, &watch->last) ||
		    (own && watch == &watcher->own)) {
			riovc_watch_wipe(watch);
			memset(watch->capture, 0, sizeof(watch->capture));
		}
	}
}

int riovc_forget(struct riovc_core *core, struct riovc_snapshot *snapshot,
		 const char **why)
{
	struct watcher *watcher = &core->watcher;
	struct riovc_snapshot own;
	int error = riovc_site_check(&snapshot->site, why);

	if (error)
		return error;
	env_mutex_lock(&watcher->mutex);
	/* Afresh, since the mport may have been renumbered. */
	error = riovc_snapshot_take_at(core, watcher->own.last.site, &own, why);
	if (!error)
		forget_port(watcher, snapshot, same_port(snapshot, &own));
	env_mutex_unlock(&watcher->mutex);
	return error;
}
