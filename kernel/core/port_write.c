// SPDX-License-Identifier: MIT
/* Port-writes: who sent one, and that port's registers before they are wiped. */
#include "kernel/core/internal.h"

/* For those that lead to maintenance: in all, and for a port that repeats. */
#define HANDLED_GAP_MS 20
#define HANDLED_BURST 64
#define REPEAT_GAP_MS 100
#define REPEAT_BURST 8

/* Of several devices with one tag, prefer that on which the port is watched. */
static bool find_sender(const struct watcher *watcher, u32 tag,
			struct riovc_site *site)
{
	const struct watch *watch;
	const u8 port = site->port;
	bool found = false;

	/* Every device has tag 0 after a reset. */
	if (!tag)
		return false;
	list_for_each_entry(watch, &watcher->watches, node) {
		if (!watch->request_count ||
		    watch->last.regs[RIOVC_SNAP_TAG] != tag ||
		    (found && watch->last.site.port != port))
			continue;
		*site = watch->last.site;
		site->port = port;
		found = true;
	}
	return found;
}

/*
 * A port that says the same again and again has a smaller limit, so that it
 * leaves room for others and for its own news. @watch may be NULL.
 */
static bool within_limits(struct watcher *watcher, struct watch *watch,
			  const u32 *words, u64 now)
{
	if (watch &&
	    !memcmp(watch->port_write, words, sizeof(watch->port_write)) &&
	    !limit_allows(&watch->port_write_limit, now, REPEAT_GAP_MS,
			  REPEAT_BURST))
		return false;
	return limit_allows(&watcher->port_write_limit, now, HANDLED_GAP_MS,
			    HANDLED_BURST);
}

static void clear_pending(struct riovc_core *core,
			  const struct riovc_snapshot *snapshot)
{
	const u32 status = snapshot->regs[RIOVC_SNAP_STATUS];
	const char *why;

	if (status & REG_PORT_STATUS_PORT_WRITE_PENDING)
		riovc_snapshot_write(core, snapshot, RIOVC_SNAP_STATUS,
				     (status & REG_PORT_STATUS_WRITABLE) |
					     REG_PORT_STATUS_PORT_WRITE_PENDING,
				     &why);
}

static void post_without_site(struct riovc_core *core,
			      struct riovc_link_event *event)
{
	memset(&event->snapshot, 0, sizeof(event->snapshot));
	event->flags |= RIOVC_EVENT_NO_SITE;
	riovc_event_post(core, event);
}

static void visit(struct riovc_core *core, struct watch *watch,
		  struct riovc_link_event *event, bool wiped)
{
	struct riovc_snapshot *snapshot = &event->snapshot;
	const struct riovc_site site = watch->last.site;
	const char *why;
	const int error = riovc_snapshot_take_at(core, site, snapshot, &why);

	/* It has no such port, or the id has come to lead to another device. */
	if (error == -ERANGE ||
	    (!error && snapshot->regs[RIOVC_SNAP_TAG] !=
			       event->port_write[REG_PORT_WRITE_TAG])) {
		post_without_site(core, event);
		return;
	}
	if (error) {
		*snapshot = (struct riovc_snapshot){ .site = site };
		if (error == -EIO)
			event->causes |= riovc_watch_silent(core, watch);
		riovc_event_post(core, event);
		return;
	}

	if (!watch->last.present) {
		/* It would hardly write of a link that had long been down. */
		watch->last = (struct riovc_snapshot){
			.present = SNAP(STATUS),
			.site = site,
			.regs[RIOVC_SNAP_STATUS] = REG_PORT_STATUS_OK,
		};
	}
	if (!wiped)
		clear_pending(core, snapshot);
	riovc_watch_report(core, watch, event);
	if (wiped)
		riovc_watch_wipe(watch);
}

static void handle(struct riovc_core *core, struct riovc_link_event *event,
		   const struct riovc_sender *sender)
{
	const u32 *words = event->port_write;
	const u8 port = words[REG_PORT_WRITE_PORT] & REG_PORT_WRITE_PORT_NUMBER;
	const u64 now = core->ops->uptime(core->host);
	struct riovc_site *site = &event->snapshot.site;
	struct watcher *watcher = &core->watcher;
	struct watch *watch;

	*site = sender->site;
	site->port = port;
	if (port == RIOVC_PORT_ENTRY ||
	    (!find_sender(watcher, words[REG_PORT_WRITE_TAG], site) &&
	     !site_is_remote(site))) {
		post_without_site(core, event);
		return;
	}

	watch = riovc_watch_find(core, site);
	if (!within_limits(watcher, watch, words, now)) {
		riovc_event_drop(core);
		return;
	}
	if (!watch)
		watch = riovc_watch_add(core, site);
	if (watch)
		memcpy(watch->port_write, words, sizeof(watch->port_write));
	if (watch && !watcher->holder && now >= watch->quiet_until)
		visit(core, watch, event, sender->wiped);
	else
		riovc_event_post(core, event);
}

void riovc_core_port_write(struct riovc_core *core, const u32 *words,
			   const struct riovc_sender *sender)
{
	struct riovc_link_event event = { .causes = RIOVC_CAUSE_PORT_WRITE };
	unsigned long flags;

	memcpy(event.port_write, words, sizeof(event.port_write));
	env_mutex_lock(&core->watcher.mutex);
	if (!core->watcher.stopped)
		handle(core, &event, sender);
	/* Last, so that whoever sees it counted finds its event. */
	env_lock(&core->lock, flags);
	core->counters.port_writes++;
	env_unlock(&core->lock, flags);
	env_mutex_unlock(&core->watcher.mutex);
}
