riovc_mcast_join(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_mcast_join, riovc_mcast_leave, riovc_mcast_mem, riovc_mcast_write - write
once to many RapidIO nodes

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/mcast.h>

int riovc_mcast_join(struct riovc_raw *raw, int id,
    uint64_t address, size_t size, struct riovc_mcast **mcast);
void riovc_mcast_leave(struct riovc_mcast *mcast);
struct riovc_mem *riovc_mcast_mem(struct riovc_mcast *mcast);
int riovc_mcast_write(struct riovc_raw *raw, int id,
    uint64_t address, const void *data, size_t length,
    int timeout_ms);
```

# DESCRIPTION

The fabric copies a multicast write to every member. These calls work on a
handle of *riovc_raw_open*(3), and set up no switch: *riovc_fabric_apply*(3)
does. Only posted writes can be multicast, so nothing tells the sender who has
received one.

*riovc_mcast_join*() receives what is written to _id_ at the _size_ bytes from
_address_. It opens the smallest inbound window that covers them, has the mport
take the id, and does not wait.

*riovc_mcast_mem*() gives just those bytes, which are zero at first. Call
*riovc_mem_refresh*(3) before loading from them.

*riovc_mcast_leave*() ends the membership, as does closing the handle or the end
of the process.

*riovc_mcast_write*() waits as *riovc_raw_write*(3) does, but its writes are
posted and in order. To write without copying, give *riovc_raw_submit*(3)
*RIOVC_RAW_POSTED*.

# RETURN VALUE

The calls of type _int_ return 0, or a negative errno.

# ERRORS

Those of *riovc_mem_inbound*(3) and *riovc_raw_write*(3), and:

*-EADDRINUSE*
	The window overlaps another, such as that of another member.

*-EINVAL*
	The range is empty, or no aligned window of up to 1 GiB covers it.

*-EOPNOTSUPP*
	The mport is neither a Tsi721 nor a Freescale unit.

# NOTES

The membership owns its memory, which is valid until it ends. No other call may
be using either of them then.

# SEE ALSO

*riovc_group_open*(3), *riovc_raw_open*(3), *riovc*(7), *rioctl-mcast*(8)

The guide _multicast.md_.
