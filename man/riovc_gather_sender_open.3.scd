riovc_gather_sender_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_gather_sender_open, riovc_gather_sender_close, riovc_gather_send,
riovc_gather_flush, riovc_gather_sender_tend, riovc_gather_sender_stat - be a
software source of gathered frames

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/gather.h>

int riovc_gather_sender_open(
    const struct riovc_gather_sending *sending,
    struct riovc_gather_sender **sender);
void riovc_gather_sender_close(
    struct riovc_gather_sender *sender);
int riovc_gather_send(struct riovc_gather_sender *sender,
    const struct riovc_gather_frame *frame, unsigned int flags,
    int timeout_ms);
int riovc_gather_flush(struct riovc_gather_sender *sender,
    int timeout_ms);
int riovc_gather_sender_tend(struct riovc_gather_sender *sender);
void riovc_gather_sender_stat(struct riovc_gather_sender *sender,
    struct riovc_gather_sender_stats *stats);
```

# DESCRIPTION

A sender does what an acquisition card does. It needs *CAP_SYS_RAWIO*, and an
mport with DMA.

*riovc_gather_sender_open*() takes the description of the source that
*riovc_gather_open*(3) is given, with each ring's _mport_ and _peer_ as seen
from this end. It does not wait.

```
struct riovc_gather_sending {
    const struct riovc_gather_source *source;
    uint32_t sequence; /* of the first frame */
    uint32_t flags;
    /*
     * With RIOVC_GATHER_FPGA: its id. The ring's mport only
     * feeds it.
     */
    int32_t fpga;
    uint32_t reserved[5];
};
```

With *RIOVC_GATHER_FPGA* in _flags_, the simulator's *fpga* part sends the
frames, as a card would. With *RIOVC_GATHER_POLLED* there is no thread and no
call can wait; call *riovc_gather_sender_tend*() whenever a transfer may have
ended.

*riovc_gather_send*() waits for credit, and copies a frame's type, destination
and payload. *RIOVC_GATHER_MORE* says that another follows at once, so that this
one may wait for it, up to a period.

*riovc_gather_flush*() waits until the host knows of every frame, but for those
of a failed link. *riovc_gather_sender_close*() does not, so what has not been
flushed may be lost.

*riovc_gather_sender_stat*() gives the counts:

```
struct riovc_gather_sender_stats {
    uint64_t frames;
    uint64_t bytes;
    /* frames whose write was not acknowledged */
    uint64_t in_doubt;
    uint64_t updates; /* of credit */
    uint64_t requests; /* for credit */
    uint64_t moves; /* changes of rings, after the first frame */
    uint32_t rings; /* a bit for each that is in use */
    uint32_t reserved[7];
};
```

# RETURN VALUE

0, or a negative errno.

# ERRORS

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-EINVAL*
	The source or the frame breaks a rule, or a polled handle was asked to
	wait.

*-EOPNOTSUPP*
	The mport has no DMA engine.

# NOTES

_sending_ and what it points to are copied, and a payload can be used again as
soon as the call returns. Threads may share a sender.

# SEE ALSO

*riovc_gather_encode*(3), *riovc_gather_open*(3), *riovc*(7), *rioctl-gather*(8)
