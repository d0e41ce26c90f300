/* SPDX-License-Identifier: MIT */
/*
 * libriovc: the driver's view of ports. Errors and threads are as in
 * <riovc/mport.h>. All of this needs CAP_SYS_RAWIO.
 *
 * A remote access gives -ENETDOWN or -ENOLINK, with nothing sent, while the
 * mport's own link is down or its output has stopped; and -EIO for no answer.
 */
#ifndef RIOVC_WATCH_H
#define RIOVC_WATCH_H

#include <riovc/mport.h>
#include <riovc/riovc_link.h>

#ifdef __cplusplus
extern "C" {
#endif

int riovc_snapshot_take(struct riovc_mport *mport,
			const struct riovc_site *site,
			struct riovc_snapshot *snapshot);

static inline int riovc_snapshot_has(const struct riovc_snapshot *snapshot,
				     enum riovc_snap reg)
{
	return snapshot->present >> reg & 1;
}

/* -EOPNOTSUPP if the port has no error counter. */
int riovc_rates_set(struct riovc_mport *mport, struct riovc_rates *rates);

/*
 * Have the driver watch a port: it moves the captures into its history, unlocks
 * them, and sends events. It always watches the mport's own, and for that this
 * only sets the interval. It outlasts the handle, but for RIOVC_WATCH_WHILE_OPEN.
 */
int riovc_port_watch(struct riovc_mport *mport, const struct riovc_site *site,
		     unsigned int interval_ms, unsigned int flags);
int riovc_port_unwatch(struct riovc_mport *mport,
		       const struct riovc_site *site);

/* Mark the history of the port of @snapshot with RIOVC_EVENT_CLEARED. */
int riovc_port_forget(struct riovc_mport *mport,
		      const struct riovc_snapshot *snapshot);

/*
 * For a repair: until it is let go or the handle is closed, neither the kernel's
 * port-write handler nor the watcher sends anything through this mport, or
 * writes a register. -EBUSY if another handle holds it.
 */
int riovc_mport_hold(struct riovc_mport *mport, int held);

/*
 * Write a Freescale port's PnSLEICR. The driver writes 0 there after @ms, or when
 * the handle is closed. A @value of 0 does so now. A handle injects at one port.
 */
int riovc_port_inject(struct riovc_mport *mport, const struct riovc_site *site,
		      uint32_t value, unsigned int ms);

/* The history's oldest event with a sequence above @after; -ENOENT if none. */
int riovc_event_next(struct riovc_mport *mport, uint64_t after,
		     struct riovc_link_event *event);

/* The history, oldest first. As the listings of <riovc/mport.h>. */
int riovc_list_events(int index,
		      int (*visit)(const struct riovc_link_event *event,
				   void *user),
		      void *user);

/* The name of one RIOVC_CAUSE_*, or NULL. */
const char *riovc_cause_name(uint32_t cause);

/* Events as they happen. One thread at a time may use a monitor. */
struct riovc_monitor;

/* @index is an mport's, or RIOVC_ALL_MPORTS. Linux asks for CAP_NET_ADMIN. */
int riovc_monitor_open(int index, struct riovc_monitor **monitor);
void riovc_monitor_close(struct riovc_monitor *monitor);
/* Readable while there may be an event. */
int riovc_monitor_fd(const struct riovc_monitor *monitor);
/*
 * -EAGAIN or -ETIMEDOUT if none came. A reader that falls behind misses events,
 * and finds a gap in their sequence.
 */
int riovc_monitor_next(struct riovc_monitor *monitor,
		       struct riovc_link_event *event, int timeout_ms);

#ifdef __cplusplus
}
#endif

#endif
