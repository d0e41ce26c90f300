riovc_port_watch(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_port_watch, riovc_port_unwatch, riovc_port_forget, riovc_event_next,
riovc_list_events, riovc_cause_name, riovc_monitor_open, riovc_monitor_close,
riovc_monitor_fd, riovc_monitor_next - follow the events of RapidIO ports

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/watch.h>

int riovc_port_watch(struct riovc_mport *mport,
    const struct riovc_site *site, unsigned int interval_ms,
    unsigned int flags);
int riovc_port_unwatch(struct riovc_mport *mport,
    const struct riovc_site *site);
int riovc_port_forget(struct riovc_mport *mport,
    const struct riovc_snapshot *snapshot);
int riovc_event_next(struct riovc_mport *mport, uint64_t after,
    struct riovc_link_event *event);
int riovc_list_events(int index,
    int (*visit)(const struct riovc_link_event *event, void
        *user), void *user);
const char *riovc_cause_name(uint32_t cause);
int riovc_monitor_open(int index, struct riovc_monitor **monitor);
void riovc_monitor_close(struct riovc_monitor *monitor);
int riovc_monitor_fd(const struct riovc_monitor *monitor);
int riovc_monitor_next(struct riovc_monitor *monitor,
    struct riovc_link_event *event, int timeout_ms);
```

# DESCRIPTION

The driver watches ports: it moves their captures into its history, unlocks
them, and sends events. These calls need *CAP_SYS_RAWIO*, and a monitor
*CAP_NET_ADMIN*.

*riovc_port_watch*() adds the port at _site_, which is as for
*riovc_snapshot_take*(3). The mport's own is always watched, and for that it
only sets the interval. _interval_ms_ is from 10 to 3600000, or
*RIOVC_POLL_NEVER* to go by port-writes alone. The request lasts until
*riovc_port_unwatch*(), or with *RIOVC_WATCH_WHILE_OPEN* until the handle is
closed.

```
struct riovc_link_event {
    /* counts each mport's events from 1 */
    __aligned_u64 sequence;
    /* By the rate limit, so far. They have no number. */
    __aligned_u64 dropped;
    __u32 mport;
    __u32 causes;
    __u32 flags;
    __u32 reserved;
    __u32 port_write[4];
    /* has a time, even with no register */
    struct riovc_snapshot snapshot;
};
```

_causes_ has one or more of these, and *riovc_cause_name*() gives the name of
one, or NULL:

*RIOVC_CAUSE_LINK_DOWN*, *RIOVC_CAUSE_LINK_UP*
	The link has fallen, or trained.

*RIOVC_CAUSE_DEGRADED*, *RIOVC_CAUSE_FAILED*, *RIOVC_CAUSE_RETRY_LIMIT*
	That threshold has been reached.

*RIOVC_CAUSE_STOPPED*, *RIOVC_CAUSE_RESUMED*
	An error has stopped the port, or no longer does.

*RIOVC_CAUSE_DROPPED*
	It has dropped output packets.

*RIOVC_CAUSE_ERRORS*, *RIOVC_CAUSE_LOGICAL*, *RIOVC_CAUSE_CAPTURE*
	There is a new link error, a logical or transport error, or a capture.

*RIOVC_CAUSE_PORT_WRITE*
	_port_write_ holds one. _flags_ has *RIOVC_EVENT_NO_SITE* if the driver
	cannot reach its sender.

*RIOVC_CAUSE_SILENT*, *RIOVC_CAUSE_ANSWERS*
	A watched port does not answer, or does again.

*riovc_event_next*() gives the history's oldest event with a sequence above
_after_. *riovc_list_events*() gives all, oldest first, as
*riovc_list_mports*(3) lists. *riovc_port_forget*() marks those of a port with
*RIOVC_EVENT_CLEARED*.

*riovc_monitor_open*() subscribes to the events of the mport whose number is
_index_, or with *RIOVC_ALL_MPORTS* of all. *riovc_monitor_next*() waits for
one, and is the only call here that waits for an event. The descriptor of
*riovc_monitor_fd*() is readable while there may be one. A reader that falls
behind misses events, and finds a gap in their sequence.

# RETURN VALUE

*riovc_monitor_fd*() returns the descriptor, and the other calls of type _int_
0. On failure they return a negative errno.

# ERRORS

Those of *riovc_snapshot_take*(3), and:

*-EAGAIN*, *-ETIMEDOUT*
	No event came within the time-out.

*-ENOENT*
	The history has no later event, or that port is not watched.

*-ENOSPC*
	The mport watches 256 ports besides its own, or 8 requests watch this
	one.

*-EOPNOTSUPP*
	The device has no LP-Serial registers.

# NOTES

One thread at a time may use _mport_ or _monitor_. The monitor owns its
descriptor until *riovc_monitor_close*(). A listed event is valid only during
the callback.

# SEE ALSO

*riovc_err_new*(3), *riovc_snapshot_take*(3), *riovc*(7), *rioctl-monitor*(8)
