// SPDX-License-Identifier: MIT
/* One look at a watched port: what is new, and the captures that it frees. */
#include <common/snapshot.h>

#include "kernel/core/internal.h"

/* Enough to tell whether anything has happened. */
#define SNAP_GLANCE                                       \
	(SNAP(STATUS) | SNAP(DETECT) | SNAP(ATTRIBUTES) | \
	 SNAP(LOGICAL_DETECT) | SNAP(LOGICAL_ENABLE) | SNAP(IECSR))
/* And what snapshot_status() goes by on Freescale. */
#define SNAP_PEAK (SNAP(RATE) | SNAP(THRESHOLDS))

/* Causes that are a register's bit going from 0 to 1. */
static const struct {
	enum riovc_snap reg;
	u32 mask;
	u32 cause;
} rises[] = {
	{ RIOVC_SNAP_STATUS, REG_PORT_STATUS_OK, RIOVC_CAUSE_LINK_UP },
	{ RIOVC_SNAP_STATUS, REG_PORT_STATUS_STOPPED, RIOVC_CAUSE_STOPPED },
	{ RIOVC_SNAP_STATUS, REG_PORT_STATUS_OUTPUT_DROPPED,
	  RIOVC_CAUSE_DROPPED },
	{ RIOVC_SNAP_DETECT, U32_MAX, RIOVC_CAUSE_ERRORS },
	{ RIOVC_SNAP_LOGICAL_DETECT, U32_MAX, RIOVC_CAUSE_LOGICAL },
	{ RIOVC_SNAP_IECSR, REG_FSL_IECSR_RETRY_LIMIT,
	  RIOVC_CAUSE_RETRY_LIMIT },
};

static u32 causes_of(const struct watch *watch,
		     const struct riovc_snapshot *snapshot)
{
	const u32 *old = watch->last.regs, *now = snapshot->regs;
	const u32 was = snapshot_status(&watch->last);
	const u32 is = snapshot_status(snapshot);
	u32 causes = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rises); i++)
		if (now[rises[i].reg] & ~old[rises[i].reg] & rises[i].mask)
			causes |= rises[i].cause;
	if (is & ~was & REG_PORT_STATUS_DEGRADED)
		causes |= RIOVC_CAUSE_DEGRADED;
	if (is & ~was & REG_PORT_STATUS_FAILED)
		causes |= RIOVC_CAUSE_FAILED;
	if (was & ~is & REG_PORT_STATUS_OK)
		causes |= RIOVC_CAUSE_LINK_DOWN;
	if (was & REG_PORT_STATUS_STOPPED && !(is & REG_PORT_STATUS_STOPPED) &&
	    is & REG_PORT_STATUS_OK)
		causes |= RIOVC_CAUSE_RESUMED;
	/* One that we have left locked has been reported. */
	if (has_link_capture(snapshot) &&
	    memcmp(&old[RIOVC_SNAP_ATTRIBUTES], &now[RIOVC_SNAP_ATTRIBUTES],
		   sizeof(watch->capture)) != 0)
		causes |= RIOVC_CAUSE_CAPTURE;
	return causes;
}

void riovc_watch_wipe(struct watch *watch)
{
	u32 *regs = watch->last.regs;

	regs[RIOVC_SNAP_STATUS] &= ~REG_PORT_STATUS_STICKY;
	regs[RIOVC_SNAP_RATE] &= ~REG_RATE_PEAK;
	regs[RIOVC_SNAP_DETECT] = 0;
	regs[RIOVC_SNAP_ATTRIBUTES] = 0;
	regs[RIOVC_SNAP_LOGICAL_DETECT] = 0;
	regs[RIOVC_SNAP_IECSR] = 0;
}

static void set_backoff(struct riovc_core *core, const struct riovc_site *site,
			u32 ms)
{
	const u64 until = ms_after(core->ops->uptime(core->host), ms);
	struct watch *watch;

	list_for_each_entry(watch, &core->watcher.watches, node) {
		if (same_device(&watch->last.site, site)) {
			watch->backoff_ms = ms;
			watch->quiet_until = until;
		}
	}
}

u32 riovc_watch_silent(struct riovc_core *core, const struct watch *watch)
{
	const u32 backoff_ms = watch->backoff_ms;

	set_backoff(core, &watch->last.site, longer_backoff(backoff_ms));
	return backoff_ms ? 0 : RIOVC_CAUSE_SILENT;
}

/* That the link is up or down is no change. Errors that it has had are news. */
static void start_from(struct watch *watch,
		       const struct riovc_snapshot *snapshot)
{
	watch->last = *snapshot;
	watch->last.regs[RIOVC_SNAP_STATUS] &= REG_PORT_STATUS_OK;
	riovc_watch_wipe(watch);
}

void riovc_watch_begin(struct riovc_core *core, struct watch *watch,
		       const struct riovc_snapshot *snapshot)
{
	struct watch *other;

	if (!watch->last.present)
		start_from(watch, snapshot);
	list_for_each_entry(other, &core->watcher.watches, node) {
		if (same_device(&other->last.site, &snapshot->site)) {
			other->last.regs[RIOVC_SNAP_TAG] =
				snapshot->regs[RIOVC_SNAP_TAG];
			other->quiet_until = 0;
		}
	}
}

/* The errors that crossed a threshold may have found the capture just freed. */
static void add_latest_capture(const struct watch *watch,
			       struct riovc_snapshot *snapshot)
{
	if (has_link_capture(snapshot) || !watch->capture[0])
		return;
	memcpy(&snapshot->regs[RIOVC_SNAP_ATTRIBUTES], watch->capture,
	       sizeof(watch->capture));
	snapshot->present |= SNAP_CAPTURE;
}

static int clear_register(struct riovc_core *core, struct watch *watch,
			  enum riovc_snap reg, u32 bits)
{
	const u32 value = watch->last.regs[reg] & ~bits;
	const char *why;
	const int error = riovc_snapshot_write(core, &watch->last, reg, value,
					       &why);

	if (!error)
		watch->last.regs[reg] = value;
	return error;
}

/*
 * A logical capture has no lock but its detect bits, so those go. The bits that
 * are not enabled stay, and writing them back counts as no error.
 */
static void unlock(struct riovc_core *core, struct watch *watch)
{
	const struct riovc_snapshot *last = &watch->last;
	int error = 0;

	if (has_link_capture(last))
		error = clear_register(core, watch, RIOVC_SNAP_ATTRIBUTES,
				       U32_MAX);
	if (!error && has_logical_capture(last))
		clear_register(core, watch, RIOVC_SNAP_LOGICAL_DETECT,
			       last->regs[RIOVC_SNAP_LOGICAL_ENABLE]);
}

void riovc_watch_report(struct riovc_core *core, struct watch *watch,
			struct riovc_link_event *event)
{
	struct riovc_snapshot *snapshot = &event->snapshot;

	if (watch->backoff_ms) {
		event->causes |= RIOVC_CAUSE_ANSWERS;
		set_backoff(core, &snapshot->site, 0);
	}
	if (!watch->last.present)
		start_from(watch, snapshot);
	event->causes |= causes_of(watch, snapshot);
	watch->last = *snapshot;
	if (has_link_capture(snapshot))
		memcpy(watch->capture, &snapshot->regs[RIOVC_SNAP_ATTRIBUTES],
		       sizeof(watch->capture));
	if (event->causes & (RIOVC_CAUSE_DEGRADED | RIOVC_CAUSE_FAILED))
		add_latest_capture(watch, snapshot);

	if (event->causes)
		riovc_event_post(core, event);
	if (!core->watcher.holder)
		unlock(core, watch);
}

/* Gives 1 if there is more to see, 0 if not, or an error. */
static int glance(struct riovc_core *core, struct watch *watch,
		  struct riovc_snapshot *snapshot)
{
	const u64 peak = snapshot_is_freescale(&watch->last) ? SNAP_PEAK : 0;
	const char *why;
	int error;

	/* Another device may answer after a silence. */
	if (!watch->last.present || watch->backoff_ms)
		return 1;
	*snapshot = watch->last;
	error = riovc_snapshot_read(core, snapshot, SNAP_GLANCE | peak, &why);
	if (error)
		return error;
	if (causes_of(watch, snapshot) ||
	    (!core->watcher.holder &&
	     (has_link_capture(snapshot) || has_logical_capture(snapshot))))
		return 1;
	watch->last = *snapshot;
	return 0;
}

bool riovc_watch_poll(struct riovc_core *core, struct watch *watch)
{
	struct riovc_link_event event = {};
	struct riovc_snapshot *snapshot = &event.snapshot;
	int result = glance(core, watch, snapshot);
	const char *why;

	if (result > 0) {
		result = riovc_snapshot_take_at(core, watch->last.site,
						snapshot, &why);
		if (!result)
			riovc_watch_report(core, watch, &event);
	}
	/* If our own link is in the way, the port is not to blame. */
	if (result != -EIO)
		return true;

	event = (struct riovc_link_event){
		.causes = riovc_watch_silent(core, watch),
		.snapshot.site = watch->last.site,
	};
	if (event.causes)
		riovc_event_post(core, &event);
	return false;
}
