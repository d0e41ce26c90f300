riovc_layout_new(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_layout_new, riovc_layout_free, riovc_layout_add_node,
riovc_layout_add_link, riovc_layout_add_multicast, riovc_layout_add_member,
riovc_layout_add_route, riovc_tables_compute, riovc_tables_free,
riovc_tables_audit, riovc_tables_route, riovc_tables_mask,
riovc_tables_mask_has, riovc_tables_dsp - describe a fabric, and compute its
tables

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/layout.h>

int riovc_layout_new(unsigned int id_bits,
    struct riovc_layout **layout);
void riovc_layout_free(struct riovc_layout *layout);
int riovc_layout_add_node(struct riovc_layout *layout,
    const char *name, const char *part, int id,
    unsigned int flags);
int riovc_layout_add_link(struct riovc_layout *layout,
    unsigned int node_a, unsigned int port_a, unsigned int node_b,
    unsigned int port_b, unsigned int lanes, unsigned int mbaud);
int riovc_layout_add_multicast(struct riovc_layout *layout,
    const char *name, unsigned int id, unsigned int from,
    uint64_t address, uint64_t size);
int riovc_layout_add_member(struct riovc_layout *layout,
    unsigned int multicast, unsigned int node, uint64_t address,
    uint64_t size);
int riovc_layout_add_route(struct riovc_layout *layout,
    unsigned int node, unsigned int first, unsigned int last,
    unsigned int port);
int riovc_tables_compute(const struct riovc_layout *layout,
    const uint8_t *down, struct riovc_tables **tables);
void riovc_tables_free(struct riovc_tables *tables);
int riovc_tables_audit(const struct riovc_tables *tables,
    riovc_report_fn *report, void *user);
int riovc_tables_route(const struct riovc_tables *tables,
    unsigned int node, unsigned int id);
int riovc_tables_mask(const struct riovc_tables *tables,
    unsigned int node, unsigned int multicast);
int riovc_tables_mask_has(const struct riovc_tables *tables,
    unsigned int node, unsigned int multicast, unsigned int port);
int riovc_tables_dsp(const struct riovc_tables *tables,
    unsigned int node, unsigned int index,
    struct riovc_dsp_register *reg);
```

# DESCRIPTION

A layout is a fabric as it is meant to be, as *riovc-plan*(5) describes one.
Nothing here touches a device, or waits.

## Layouts

*riovc_layout_new*() makes an empty layout with ids of 8 or 16 bits. Nodes,
links and multicasts are each numbered from 0 as they are added.

*riovc_layout_add_node*() takes a _part_ as a plan does, and -1 as the _id_ of a
switch. Ids that clash are left for the audit. *RIOVC_NODE_HOST* marks the node
to which switches send their port-writes, and *RIOVC_NODE_ACCEPT_ALL* a DSP that
takes any id.

*riovc_layout_add_link*() joins two ports. _lanes_ and _mbaud_ may be 0 for any.

*riovc_layout_add_multicast*() adds a multicast that the node _from_ sends, and
*riovc_layout_add_member*() one of its members, with the range that this member
maps. A _size_ of 0 there is the multicast's.

*riovc_layout_add_route*() sends the ids from _first_ to _last_ by _port_,
whatever would be computed. A DSP that is given any such ranges has only those,
with the earliest winning.

## Tables

*riovc_tables_compute*() computes routes, multicast masks and DSP entries.
_down_ is NULL, or has a byte for each link, which is not 0 for one to go round.
The same input always gives the same tables, and a layout with faults gets the
best that there is.

*riovc_tables_audit*() calls _report_ for each thing that would not work.

```
struct riovc_finding {
    const char *id; /* such as "duplicate-id" */
    const char *where; /* NODE or NODE/PORT */
    const char *evidence;
    const char *next; /* what to do about it */
    uint32_t flags;
};
```

_flags_ may have *RIOVC_FINDING_NOTE* for what is no fault. Findings about a
live fabric may have *RIOVC_FINDING_FIXABLE* and *RIOVC_FINDING_FIXED*.

*riovc_tables_route*() gives the port by which a switch or a DSP sends an id on.
*riovc_tables_mask*() gives the mask that a switch uses for a multicast, and
*riovc_tables_mask_has*() says whether that holds a port.

*riovc_tables_dsp*() gives register number _index_ of those that decide which
ids a DSP takes and forwards.

```
struct riovc_dsp_register {
    char name[24]; /* as in TI's manual */
    uint32_t address; /* in the DSP's memory map */
    uint32_t value;
    uint32_t mask; /* the other bits are to be kept */
    /* it has the value that leaves it out of use */
    uint32_t unused;
    uint32_t reserved[2];
};
```

# RETURN VALUE

Adding a node, a link or a multicast returns its number, and an audit the number
of faults. The look-ups return what they give, and the other calls 0. On failure
each returns a negative errno.

# ERRORS

*-E2BIG*
	The layout has *RIOVC_LAYOUT_NODES_MAX* nodes (8192),
	*RIOVC_LAYOUT_LINKS_MAX* links (16384), *RIOVC_LAYOUT_MULTICASTS_MAX*
	multicasts (1024) or *RIOVC_LAYOUT_ROUTES_MAX* routes (4096).

*-EINVAL*
	There is no such part, node or port, the port has a link, or the part
	cannot do that.

*-ENOENT*
	There is no such route, mask or register.

# NOTES

Names are copied, and a finding is valid only during the callback. Call
*riovc_tables_free*() and *riovc_fabric_close*(3) before *riovc_layout_free*().
Once built, a layout and its tables may be read by any number of threads.

# EXAMPLES

; test: file=route.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/layout.h>
#include <riovc/riovc.h>

int main(void)
{
    struct riovc_layout *plan;
    struct riovc_tables *tables;

    if (riovc_layout_new(8, &plan) ||
        riovc_layout_add_node(plan, "sw", "cps1848", -1, 0) < 0 ||
        riovc_layout_add_node(plan, "a", "tsi721", 1, 0) < 0 ||
        riovc_layout_add_node(plan, "b", "tsi721", 2, 0) < 0 ||
        riovc_layout_add_link(plan, 0, 4, 1, 0, 0, 0) < 0 ||
        riovc_layout_add_link(plan, 0, 5, 2, 0, 0, 0) < 0 ||
        riovc_tables_compute(plan, NULL, &tables))
        errx(1, "%s", riovc_last_error());
    printf("id 2 leaves by %d\\n", riovc_tables_route(tables, 0, 2));
    riovc_tables_free(tables);
    riovc_layout_free(plan);
    return 0;
}
```

; test: bare shows=leaves.by.5
```
./route
```

# SEE ALSO

*riovc_fabric_open*(3), *riovc-plan*(5), *riovc*(7)

The guide _routing.md_.
