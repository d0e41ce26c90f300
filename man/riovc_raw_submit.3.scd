riovc_raw_submit(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_raw_submit, riovc_raw_reap, riovc_raw_cause_text, riovc_raw_pace,
riovc_raw_fd - run DMA transfers without copying or waiting

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_raw_submit(struct riovc_raw *raw,
    const struct riovc_raw_transfer *transfers,
    unsigned int count);
int riovc_raw_reap(struct riovc_raw *raw,
    struct riovc_raw_completion *completions, unsigned int count,
    int timeout_ms);
const char *riovc_raw_cause_text(uint32_t cause);
int riovc_raw_pace(struct riovc_raw *raw, unsigned int events,
    unsigned int microseconds);
int riovc_raw_fd(struct riovc_raw *raw);
```

# DESCRIPTION

*riovc_raw_submit*() starts up to _count_ transfers with one system call, and
does not wait. It stops before one that breaks a rule or finds no room. A handle
may have *RIOVC_RAW_DEPTH* transfers, 256, submitted and not yet reaped. Those
to one peer run in order.

```
struct riovc_raw_transfer {
    uint64_t address;
    struct riovc_mem *mem;
    size_t offset; /* in mem */
    size_t length;
    void *user;
    int peer;
    uint32_t flags;
    uint32_t info;
    uint32_t reserved[3];
};
```

A write has at most one type in _flags_, under the mask *RIOVC_RAW_WRITE_TYPE*.
With none it has that of the peer's limits, or else *RIOVC_RAW_ACK_LAST*.

*RIOVC_RAW_POSTED*
	Nothing is acknowledged, so success is no proof of arrival.

*RIOVC_RAW_ACK_LAST*
	The last packet is, which proves no other.

*RIOVC_RAW_ACK_ALL*
	Each packet is.

The other flags are:

*RIOVC_RAW_READ*
	Read from the peer.

*RIOVC_RAW_SPLIT*
	Spread it over the DMA channels, in any order.

*RIOVC_RAW_RING*
	On success, ring the doorbell _info_. That proves the data whole only
	with *RIOVC_RAW_ACK_ALL*, and is refused for a posted write.

*riovc_raw_reap*() waits for a completion, and gives up to _count_, failures
first. Each transfer that was started gets one. *riovc_raw_cause_text*() says in
one line which rule it broke, or how it failed.

```
struct riovc_raw_completion {
    void *user;
    /* 0, or a negative errno; part may then have been moved */
    int status;
    uint32_t cause; /* for riovc_raw_cause_text() */
};
```

*riovc_raw_pace*() wakes a waiting reader once _events_ wait, or _microseconds_
after the first, which is up to a million, or 0 for never. The default is 1
event. With 0 events nothing wakes it, and a call that must wait polls. Failures
and overruns are never paced.

*riovc_raw_fd*() gives a descriptor for *poll*(2) or *epoll*(7), which the
handle owns. Whenever it is readable, reap with *RIOVC_NOWAIT*.

# RETURN VALUE

*riovc_raw_submit*() and *riovc_raw_reap*() return how many they did,
*riovc_raw_pace*() 0, and *riovc_raw_fd*() the descriptor. On failure each
returns a negative errno. A submission fails only if it cannot start the first
transfer.

# ERRORS

*-EAGAIN*
	There is no room to submit, or with *RIOVC_NOWAIT* nothing to reap.

*-EINVAL*
	The memory is of another handle, or the range or the flags break a rule.

*-EOPNOTSUPP*
	The mport has no DMA engine.

*-ETIMEDOUT*
	The time-out has passed.

A completion's _status_ is 0, *-EINVAL*, *-EIO*, *-ENODEV* or *-ETIMEDOUT*. A
failure ends no other transfer.

# NOTES

_transfers_ is copied, but the engine uses the bytes of _mem_ until the
completion has come. Until then, do not change those of a write or trust those
of a read. Threads may share a handle, and any of them may reap any completion.

# EXAMPLES

; test: file=peek.c
```
#include <err.h>
#include <riovc/raw.h>

int main(void)
{
    struct riovc_raw_transfer transfer = {
        .peer = 0x10, .address = 0x10800000, .length = 4096,
        .flags = RIOVC_RAW_READ,
    };
    struct riovc_raw_completion done;
    struct riovc_raw *raw;

    if (riovc_raw_open(NULL, &raw) ||
        riovc_mem_alloc(raw, transfer.length, &transfer.mem) ||
        riovc_raw_submit(raw, &transfer, 1) < 0 ||
        riovc_raw_reap(raw, &done, 1, RIOVC_FOREVER) < 0)
        errx(1, "%s", riovc_last_error());
    if (done.status)
        errx(1, "%s", riovc_raw_cause_text(done.cause));
    riovc_raw_close(raw);
    return 0;
}
```

```
./peek
```

# SEE ALSO

*riovc_mem_alloc*(3), *riovc_raw_open*(3), *riovc_raw_read*(3), *riovc*(7)
