riovc_snapshot_take(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_snapshot_take, riovc_snapshot_has, riovc_link_state,
riovc_link_state_name, riovc_link_passes, riovc_link_value,
riovc_link_allows_gbaud - read the state of a RapidIO port

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/link.h>

int riovc_snapshot_take(struct riovc_mport *mport,
    const struct riovc_site *site,
    struct riovc_snapshot *snapshot);
int riovc_snapshot_has(const struct riovc_snapshot *snapshot,
    enum riovc_snap reg);
enum riovc_link_state riovc_link_state(
    const struct riovc_snapshot *snapshot);
const char *riovc_link_state_name(enum riovc_link_state state);
int riovc_link_passes(const struct riovc_snapshot *snapshot);
double riovc_link_value(const struct riovc_snapshot *snapshot,
    enum riovc_link_value which);
int riovc_link_allows_gbaud(const struct riovc_snapshot *snapshot,
    double gbaud);
```

# DESCRIPTION

*riovc_snapshot_take*() reads one port's registers. It changes none, unlocks no
capture, and needs *CAP_SYS_RAWIO*. For a remote port it waits as
*riovc_reg_read*(3) does.

```
struct riovc_site {
    __u32 flags;
    __u16 destid;
    __u8 hops;
    __u8 port;
};

struct riovc_snapshot {
    __aligned_u64 time; /* nanoseconds since the epoch */
    /* a bit for each register; the others are 0 */
    __aligned_u64 present;
    struct riovc_site site; /* never with RIOVC_PORT_ENTRY */
    __u32 regs[RIOVC_SNAP_MAX];
};
```

A site is the mport itself, unless _flags_ has *RIOVC_SITE_REMOTE*. As a _port_,
*RIOVC_PORT_ENTRY* is the mport's own, or that by which the access enters the
device.

_regs_ is indexed by the values of _enum riovc_snap_ in _riovc/riovc_link.h_,
such as *RIOVC_SNAP_STATUS*. *riovc_snapshot_has*() says whether the port has
one.

The other calls only look at a snapshot. *riovc_link_state*() gives the first of
these that is true, and *riovc_link_state_name*() its name:

```
enum riovc_link_state {
    RIOVC_LINK_DISABLED,
    RIOVC_LINK_DOWN,
    RIOVC_LINK_LOCKED_OUT,
    /* by an error; see riovc_link_recover() */
    RIOVC_LINK_STOPPED,
    /* a Freescale port discards its output */
    RIOVC_LINK_DRAINING,
    RIOVC_LINK_FAILED,
    RIOVC_LINK_MAINTENANCE_ONLY,
    RIOVC_LINK_DEGRADED,
    RIOVC_LINK_OK,
};
```

*riovc_link_passes*() says whether maintenance that leaves by the port can be
answered, and *riovc_link_allows_gbaud*() whether the port may train at a rate,
as it is set now.

*riovc_link_value*() gives one figure. Times are in seconds and nominal: silicon
may be a third off either way.

```
enum riovc_link_value {
    RIOVC_LINK_LANES,
    RIOVC_LINK_LANES_SUPPORTED,
    RIOVC_LINK_GBAUD,
    RIOVC_LINK_ACKID_COUNT,
    RIOVC_LINK_ACKID_INBOUND,
    RIOVC_LINK_ACKID_OUTSTANDING,
    RIOVC_LINK_ACKID_OUTBOUND,
    RIOVC_LINK_COUNTER,
    RIOVC_LINK_PEAK,
    RIOVC_LINK_TOLERATED, /* errors a second */
    RIOVC_LINK_DEGRADED_AT, /* these three are 0 for never */
    RIOVC_LINK_FAILED_AT,
    RIOVC_LINK_CAP, /* above the failed threshold */
    RIOVC_LINK_TIMEOUT,
    RIOVC_LINK_RESPONSE_TIMEOUT,
    RIOVC_LINK_TIME_TO_LIVE, /* these three are 0 for no limit */
    RIOVC_LINK_RETRY_LIMIT,
    RIOVC_LINK_LOGICAL_RETRY_LIMIT,
};
```

# RETURN VALUE

*riovc_snapshot_take*() returns 0, or a negative errno. *riovc_link_value*() is
negative if the snapshot does not tell.

# ERRORS

*-EIO*
	The device does not answer.

*-ENETDOWN*, *-ENOLINK*
	The mport's own link is down, or its output has stopped. Nothing was
	sent.

*-ERANGE*
	The device has no port of that number.

# NOTES

A snapshot is the caller's, and holds no pointer. One thread at a time may use
_mport_.

# EXAMPLES

; test: file=state.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/link.h>
#include <riovc/riovc.h>

int main(void)
{
    const struct riovc_site site = { .port = RIOVC_PORT_ENTRY };
    struct riovc_snapshot port;
    struct riovc_mport *mport;

    if (riovc_mport_open(NULL, &mport) ||
        riovc_snapshot_take(mport, &site, &port))
        errx(1, "%s", riovc_last_error());
    printf("%s, %g lanes\\n",
           riovc_link_state_name(riovc_link_state(&port)),
           riovc_link_value(&port, RIOVC_LINK_LANES));
    riovc_mport_close(mport);
    return 0;
}
```

; test: shows=ok,.4.lanes
```
./state
```

# SEE ALSO

*riovc_capture_packet*(3), *riovc_link_enable*(3), *riovc_mport_open*(3),
*riovc_port_watch*(3), *riovc*(7), *rioctl-link*(8)
