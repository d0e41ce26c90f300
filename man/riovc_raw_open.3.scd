riovc_raw_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_raw_open, riovc_raw_close, riovc_raw_id, riovc_raw_services,
riovc_raw_get_limits, riovc_raw_set_limits - reach RapidIO peers that do not run
riovc

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_raw_open(const char *mport, struct riovc_raw **raw);
void riovc_raw_close(struct riovc_raw *raw);
int riovc_raw_id(struct riovc_raw *raw);
unsigned int riovc_raw_services(const struct riovc_raw *raw);
int riovc_raw_get_limits(struct riovc_raw *raw, int peer,
    struct riovc_peer_limits *limits);
int riovc_raw_set_limits(struct riovc_raw *raw, int peer,
    const struct riovc_peer_limits *limits);
```

# DESCRIPTION

A raw handle gives DMA, windows and doorbells as they are, for peers such as
FPGAs and DSPs. Nothing is retried. Every call on it needs *CAP_SYS_RAWIO*. A
_peer_ is an id, and an _address_ is on the fabric and has 34 bits.

*riovc_raw_open*() takes _mport_ as *riovc_context_new*(3) does. It sends
nothing, and takes no mailbox, window or DMA channel.

*riovc_raw_id*() gives the mport's id, and *riovc_raw_services*() what it has,
of *RIOVC_SERVICE_DMA*, *RIOVC_SERVICE_INBOUND* and *RIOVC_SERVICE_OUTBOUND*.
The last two are windows.

*riovc_raw_set_limits*() says what a peer can take, and *riovc_raw_get_limits*()
reads that back. The limits hold for every user of the mport, until they are set
again or the driver is unloaded. 0 is each field's default.

```
struct riovc_peer_limits {
    uint32_t write_type;
    /* bytes; longer transfers run a piece at a time */
    uint32_t in_flight;
    /* of addresses and lengths: 2^n, up to 256 */
    uint32_t alignment;
    uint32_t reserved[5];
};
```

_write_type_ is one of those of *riovc_raw_submit*(3), for writes that name
none. _in_flight_ is a multiple of _alignment_.

None of these waits.

# RETURN VALUE

*riovc_raw_id*() returns the id, and the other calls of type _int_ 0. On failure
they return a negative errno.

# ERRORS

*-EADDRNOTAVAIL*
	The mport has no id yet.

*-EINVAL*
	The peer's id is too large for this fabric, or a limit is out of range.

*-EPERM*
	The process lacks *CAP_SYS_RAWIO*.

# NOTES

Threads may share a handle. *riovc_raw_close*() frees its memory and leaves its
multicasts too, so no other call may be using those. Transfers in flight may
still run, harmlessly.

# EXAMPLES

See *riovc_raw_read*(3).

# SEE ALSO

*riovc_db_open*(3), *riovc_mem_alloc*(3), *riovc_raw_read*(3),
*riovc_raw_submit*(3), *riovc*(7), *rioctl-dma*(8)

The guide _raw.md_.
