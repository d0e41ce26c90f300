riovc_fabric_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_fabric_open, riovc_fabric_close, riovc_fabric_set, riovc_fabric_observe,
riovc_fabric_scan, riovc_fabric_check, riovc_fabric_apply, riovc_fabric_changed,
riovc_fabric_device, riovc_fabric_port, riovc_fabric_id_bits,
riovc_fabric_trace, riovc_verdict_name, riovc_fabric_routes,
riovc_fabric_set_route - scan a live fabric, and take it to a layout

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/fabric.h>

int riovc_fabric_open(struct riovc_mport *mport,
    const struct riovc_layout *layout, unsigned int local,
    struct riovc_fabric **fabric);
void riovc_fabric_close(struct riovc_fabric *fabric);
int riovc_fabric_set(struct riovc_fabric *fabric,
    enum riovc_fabric_option option, uint32_t value);
void riovc_fabric_observe(struct riovc_fabric *fabric,
    riovc_report_fn *report,
    int (*proceed)(uint64_t transactions, void *user),
    void *user);
int riovc_fabric_scan(struct riovc_fabric *fabric);
int riovc_fabric_check(struct riovc_fabric *fabric);
int riovc_fabric_apply(struct riovc_fabric *fabric);
int riovc_fabric_changed(struct riovc_fabric *fabric);
const struct riovc_device *riovc_fabric_device(
    const struct riovc_fabric *fabric, unsigned int device);
const struct riovc_device_port *riovc_fabric_port(
    const struct riovc_fabric *fabric, unsigned int device,
    unsigned int port);
unsigned int riovc_fabric_id_bits(
    const struct riovc_fabric *fabric);
int riovc_fabric_trace(struct riovc_fabric *fabric,
    const char *device, unsigned int id,
    void (*visit)(const struct riovc_hop *hop, void *user),
    void *user);
const char *riovc_verdict_name(enum riovc_verdict verdict);
int riovc_fabric_routes(struct riovc_fabric *fabric,
    const char *device,
    void (*visit)(const struct riovc_route *route, void *user),
    void *user);
int riovc_fabric_set_route(struct riovc_fabric *fabric,
    const char *device, unsigned int id, int port);
```

# DESCRIPTION

*riovc_fabric_open*() sends nothing. _layout_ may be NULL; else the mport is its
node number _local_.

Each call that reads the fabric needs *CAP_SYS_RAWIO*, and begins with a scan.
That holds the mport as *riovc_mport_hold*(3) does, and takes each switch's host
lock. It writes nothing else but route selectors, switches' tags that are unset,
the routes of one scratch id, and routes back to the mport where none works. It
puts back the locks and routes. It waits for every access, and for other hosts'
locks.

*riovc_fabric_set*() sets one of these:

```
enum riovc_fabric_option {
    /* by default the highest that is free */
    RIOVC_FABRIC_SCRATCH_ID,
    /* for others' locks, in all; 2000 */
    RIOVC_FABRIC_PATIENCE_MS,
    RIOVC_FABRIC_BREAK_LOCKS, /* 1: then take them */
    /* 1: apply writes forwarding registers too */
    RIOVC_FABRIC_WRITE_DSPS,
};
```

*riovc_fabric_observe*() has _report_ given each finding, as in
*riovc_tables_audit*(3). _proceed_ is asked before each maintenance transaction,
and told how many the handle has made. If it returns 0, the call puts back what
it borrowed, and ends. Either may be NULL.

## Scanning and applying

*riovc_fabric_scan*() finds every device. *riovc_fabric_check*() reports each
difference from the layout. *riovc_fabric_apply*() mends them, going round links
that are down and isolating their ports.

*riovc_fabric_changed*() says whether it is time to apply again, as when a board
has come or gone. It only reads, by the live routes, with no scan and no lock.

*riovc_fabric_device*() and *riovc_fabric_port*() give what the last scan found,
and NULL past the last. Device 0 is the mport, and a parent comes before its
children. *riovc_fabric_id_bits*() gives 8 or 16.

```
struct riovc_device {
    const char *name; /* the layout's, or one made up; unique */
    /* the layout's, or else told from the identity */
    const char *part;
    uint32_t identity; /* register 0x00 */
    uint32_t tag;
    int32_t id; /* -1 for a switch, or if unset */
    int32_t node; /* in the layout, or -1 */
    int32_t lock; /* the other host that holds it, or -1 */
    /* the device through which it was found, or -1 */
    int32_t parent;
    uint32_t parent_port;
    uint32_t port_count;
    uint32_t flags;
};

struct riovc_device_port {
    int32_t far_device; /* or -1 */
    uint32_t far_port;
    uint32_t state; /* enum riovc_link_state */
    uint32_t lanes; /* these two are 0 if not known */
    uint32_t mbaud;
    uint32_t flags;
};
```

A port's _flags_ may have *RIOVC_PORT_SILENT*: it is up, and nothing answered. A
device's may have:

*RIOVC_DEVICE_SWITCH*, *RIOVC_DEVICE_UNEXPLORED*
	It is a switch, and one that could not be crossed.

*RIOVC_DEVICE_FORWARDED*
	It is behind a DSP, and was found by its planned id.

*RIOVC_DEVICE_DUPLICATE*
	Another has its id.

## Tables

Here a _device_ is a name as a scan gives it, in any letter case.

*riovc_fabric_trace*() follows a packet from an endpoint to _id_, and its
response back, by reading tables. A multicast is followed down each branch, and
has no response. A hop's _flags_ may have *RIOVC_HOP_RESPONSE*, and
*RIOVC_HOP_ASSUMED* if it goes by the layout, as a DSP could not be read.
*riovc_verdict_name*() names its verdict.

```
struct riovc_hop {
    const char *device;
    /* the name of the register that decides, or NULL */
    const char *reg;
    const char *why;
    /* of that register; a DSP's own by its address */
    uint32_t offset;
    uint32_t value;
    int32_t in; /* ports, or -1 */
    int32_t out;
    uint32_t depth; /* in links from the sender */
    uint32_t verdict;
    uint32_t flags;
};

enum riovc_verdict {
    RIOVC_HOP_SENT,
    RIOVC_HOP_FORWARDED,
    RIOVC_HOP_DELIVERED,
    RIOVC_HOP_DROPPED,
    RIOVC_HOP_LOOPED,
    RIOVC_HOP_UNKNOWN, /* what lies there could not be read */
};
```

*riovc_fabric_routes*() lists the routes of one switch, or with NULL of all.
*riovc_fabric_set_route*() sets one, or with a _port_ of -1 removes it.

```
struct riovc_route {
    const char *device;
    uint32_t first; /* ids */
    uint32_t last;
    uint32_t port;
};
```

# RETURN VALUE

A scan, a check, an apply and a trace return the number of faults that remain.
*riovc_fabric_changed*() returns 1 or 0, and the other calls of type _int_ 0. On
failure they return a negative errno.

# ERRORS

*-E2BIG*
	The fabric has too many devices.

*-EAGAIN*
	Another host holds a lock, or the kernel's own scan is under way.

*-EBUSY*
	Another program holds the mport, or an apply would change an id that
	must not change. Once a handle has applied its layout, such an id is
	only a fault.

*-EHOSTUNREACH*, *-ENOENT*
	The scan does not reach that device, or it is not of the kind that the
	call needs.

*-EINTR*
	_proceed_ returned 0.

*-EINVAL*
	There is no layout, or it fails its audit.

*-EIO*
	A device does not keep what was written.

*-ENOSPC*
	No id is free to be the scratch id.

An apply that is refused with *-EAGAIN*, *-EBUSY* or *-EINVAL* has changed no id
or route.

# NOTES

_mport_ and _layout_ must outlast the handle, and one thread at a time may use
it. The library owns the structures, and later versions add to their ends.
Devices and ports are valid until the next call that scans or
*riovc_fabric_close*(), and the rest during their callback.

# EXAMPLES

; test: file=scan.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/fabric.h>
#include <riovc/riovc.h>

int main(void)
{
    const struct riovc_device *device;
    struct riovc_fabric *fabric;
    struct riovc_mport *mport;

    if (riovc_mport_open(NULL, &mport) ||
        riovc_fabric_open(mport, NULL, 0, &fabric) ||
        riovc_fabric_scan(fabric) < 0)
        errx(1, "%s", riovc_last_error());
    for (int i = 0; (device = riovc_fabric_device(fabric, i)); i++)
        printf("%s is a %s\\n", device->name, device->part);
    riovc_fabric_close(fabric);
    riovc_mport_close(mport);
    return 0;
}
```

; test: shows=is.a.cps1848
```
./scan
```

# SEE ALSO

*riovc_layout_new*(3), *riovc_mport_open*(3), *riovc*(7), *rioctl-fabric*(8)

The guide _fabric.md_.
