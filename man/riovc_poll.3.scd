riovc_poll(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_poll, riovc_watch, riovc_fd - wait for many channels, or in an event loop

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int riovc_poll(struct riovc_context *context,
    struct riovc_event *events, unsigned int count,
    int timeout_ms);
int riovc_watch(struct riovc_channel *channel, uint32_t events,
    void *user);
int riovc_fd(struct riovc_context *context);
```

# DESCRIPTION

*riovc_watch*() has *riovc_poll*() report these _events_ of a channel, or with 0
none. It replaces the channel's last choice, and does not wait.

*RIOVC_READABLE*
	Receiving would not wait.

*RIOVC_WRITABLE*
	Sending would not wait. Once the pool has refused the channel a buffer,
	this is off until the pool frees one, or all that the channel sent is
	acknowledged.

*RIOVC_FLUSHED*
	Flushing, or a shutdown once begun, would not wait.

A call that would fail at once does not wait either, so errors show as these
events.

*riovc_poll*() does the work that is due, and waits until a watched channel is
ready. It reports up to _count_ of them, in turn and for as long as they are
ready. For a group, _channel_ is NULL; see *riovc_group_watch*(3).

```
struct riovc_event {
    struct riovc_channel *channel;
    void *user;
    uint32_t events;
    uint32_t reserved;
};
```

*riovc_fd*() gives a descriptor for *poll*(2) or *epoll*(7). Whenever it is
readable, call *riovc_poll*() with *RIOVC_NOWAIT*.

# RETURN VALUE

*riovc_watch*() returns 0, and *riovc_fd*() the descriptor. *riovc_poll*()
returns how many events it gave, which is 0 at the time-out. On failure each
returns a negative errno.

# ERRORS

*-EINVAL*
	_events_ has an unknown bit.

*-EMFILE*
	The process has no descriptor left.

*-ENODEV*
	All the context's mports are gone.

# NOTES

The context owns the descriptor, so do not read or close it. The library only
hands _user_ back. If threads share a channel, another may have taken what was
ready, so act on an event with *RIOVC_NOWAIT*.

# EXAMPLES

; test: file=loop.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/riovc.h>

int main(void)
{
    struct riovc_context *context;
    struct riovc_channel *channel;
    struct riovc_event event;
    char text[4096];
    ssize_t length = 0;

    if (riovc_context_new(&context, NULL, NULL) ||
        riovc_open(context, "log", 1, NULL, &channel) ||
        riovc_watch(channel, RIOVC_READABLE, stdout))
        errx(1, "%s", riovc_last_error());
    while (length >= 0 &&
           riovc_poll(context, &event, 1, RIOVC_FOREVER) == 1) {
        length = riovc_recv(event.channel, text, sizeof(text),
                            RIOVC_NOWAIT);
        if (length > 0)
            fwrite(text, length, 1, event.user);
    }
    riovc_close(channel, RIOVC_FOREVER);
    riovc_context_free(context);
    return 0;
}
```

; test: shows=hello
```
echo hello | rioctl -n pe1 vc send log --to host &
./loop
```

# SEE ALSO

*riovc_open*(3), *riovc_send*(3), *riovc*(7)
