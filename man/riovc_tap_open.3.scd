riovc_tap_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_tap_open, riovc_tap_close, riovc_tap_recv, riovc_tap_overruns,
riovc_tap_pace, riovc_tap_fd - copy the messages that channels exchange

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_tap_open(const char *mport, unsigned int depth,
    unsigned int snap_length, struct riovc_tap **tap);
void riovc_tap_close(struct riovc_tap *tap);
int riovc_tap_recv(struct riovc_tap *tap,
    struct riovc_tap_record *record, void *data, size_t size,
    int timeout_ms);
uint64_t riovc_tap_overruns(struct riovc_tap *tap);
int riovc_tap_pace(struct riovc_tap *tap, unsigned int events,
    unsigned int microseconds);
int riovc_tap_fd(struct riovc_tap *tap);
```

# DESCRIPTION

A tap gets a copy of each message of the channels' mailbox, both ways and of
every process. What takes the direct path passes no driver, and no tap. Traffic
never waits for one. The calls need *CAP_SYS_RAWIO*.

*riovc_tap_open*() keeps the first _snap_length_ bytes of each message: 8 to
4096, or 0 for all. There is room for _depth_ messages: a power of two, or 0 for
4096. Each takes 32 bytes more than the snap length.

*riovc_tap_recv*() waits for a message, and copies up to _size_ bytes of what
was kept. _flags_ has *RIOVC_TAP_SENT* unless it was received.

```
struct riovc_tap_record {
    uint64_t time; /* nanoseconds since the epoch */
    uint32_t length; /* of the whole message */
    /* just before this one, since the tap was full */
    uint32_t missed;
    int32_t id; /* the mport's */
    int32_t peer; /* or -1, for a frame that no channel takes */
    uint32_t mailbox;
    uint32_t flags;
    uint32_t reserved[4];
};
```

*riovc_tap_overruns*() counts messages that found the tap full.
*riovc_tap_pace*() and *riovc_tap_fd*() are as *riovc_raw_pace*(3) and
*riovc_raw_fd*(3).

# RETURN VALUE

*riovc_tap_recv*() returns how many bytes it copied, *riovc_tap_fd*() the
descriptor, and the other calls of type _int_ 0. On failure they return a
negative errno.

# ERRORS

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-EBUSY*
	The mport has 4 taps.

*-EINVAL*
	The depth or the snap length is out of range, or together they take more
	than 64 MiB.

# NOTES

Threads may share a tap, but none may be using it during *riovc_tap_close*().

# SEE ALSO

*riovc*(7), *rioctl-monitor*(8)

The guide _wire.md_ has the format of the messages.
