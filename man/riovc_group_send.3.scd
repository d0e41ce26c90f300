riovc_group_send(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_group_send, riovc_group_alloc, riovc_group_send_buf, riovc_group_recv,
riovc_group_recv_buf, riovc_group_watch - send and receive in a group

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/group.h>

int riovc_group_send(struct riovc_group *group, uint64_t to,
    const void *data, size_t length, int timeout_ms);
int riovc_group_alloc(struct riovc_group *group, size_t length,
    struct riovc_buf **buf, int timeout_ms);
int riovc_group_send_buf(struct riovc_group *group, uint64_t to,
    struct riovc_buf *buf, int timeout_ms);
ssize_t riovc_group_recv(struct riovc_group *group,
    unsigned int *source, void *data, size_t size,
    int timeout_ms);
int riovc_group_recv_buf(struct riovc_group *group,
    unsigned int *source, struct riovc_buf **buf, int timeout_ms);
int riovc_group_watch(struct riovc_group *group, uint32_t events,
    uint64_t to, void *user);
```

# DESCRIPTION

*riovc_group_send*() queues a copy of a message for the set _to_, in which this
member's own bit is ignored. It waits until each has been met and has room. The
message is queued for all or for none, so a call that fails can be repeated.

*riovc_group_alloc*() and *riovc_group_send_buf*() are as *riovc_alloc*(3) and
*riovc_send_buf*(3). All destinations share the buffer's memory, and while the
pool is exhausted it comes from the heap.

*riovc_group_recv*() and *riovc_group_recv_buf*() wait for a message, and set
_source_ to its sender's number. Members that have a message waiting take turns,
one message each.

*riovc_group_watch*() has *riovc_poll*(3) report _events_ of this group, or with
0 none. Such an event has _user_, and no channel. *RIOVC_WRITABLE* is about
sending to _to_.

# RETURN VALUE

*riovc_group_recv*() returns the message's length, and the others 0. On failure
each returns a negative errno.

# ERRORS

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

Sending also gives:

*-ECONNRESET*
	One of _to_ has died, which no call has reported yet.

*-EMSGSIZE*
	The message is too long for this member or for one of _to_.

*-EPIPE*
	All of _to_ are gone or only send, or this member has finished.

*-EPROTO*
	One of _to_ has another list of members.

Receiving sets _source_ with the next four. The first three come once, after
that member's last message, and the group goes on.

*-EPIPE*
	It has finished or left.

*-ECONNRESET*
	It has died.

*-EPROTO*
	It has another list of members, and is not heard.

*-EMSGSIZE*
	Its message is longer than _size_, and stays the next.

It gives *-ESHUTDOWN* once this member has shut down, or if it only sends.

# NOTES

Any number of threads may send and receive. A buffer is owned, and stays valid,
as in *riovc_alloc*(3).

# EXAMPLES

The first member tells the other two to start:

; test: file=start.c
```
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <riovc/group.h>

int main(void)
{
    static const int ids[] = { 0, 1, 2 };
    struct riovc_context *context;
    struct riovc_group *group;
    unsigned int from;
    ssize_t length;
    char text[3];

    if (riovc_context_new(&context, NULL, NULL) ||
        riovc_group_open(context, "start", ids, 3, NULL, 0, NULL,
                         &group))
        errx(1, "%s", riovc_last_error());
    if (riovc_context_id(context, 0) == ids[0]) {
        if (riovc_group_send(group, RIOVC_GROUP_ALL, "go", 3,
                             RIOVC_FOREVER))
            errx(1, "%s", riovc_last_error());
    } else {
        /* The other listener may leave first. */
        do
            length = riovc_group_recv(group, &from, text, 3,
                                      RIOVC_FOREVER);
        while (length == -EPIPE && from != 0);
        if (length < 0)
            errx(1, "%s", riovc_last_error());
        printf("%u says %.2s\\n", from, text);
    }
    riovc_group_close(group, RIOVC_FOREVER);
    riovc_context_free(context);
    return 0;
}
```

; test: shows=0.says.go
```
for node in host pe1 pe2; do RIOVC_MPORT=$node ./start & done
```

# SEE ALSO

*riovc_alloc*(3), *riovc_group_open*(3), *riovc_poll*(3), *riovc*(7)
