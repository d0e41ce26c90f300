riovc_mbox_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_mbox_open, riovc_mbox_close, riovc_mbox_send, riovc_mbox_flush,
riovc_mbox_recv, riovc_mbox_overruns, riovc_mbox_pace, riovc_mbox_fd - send and
receive bare RapidIO messages

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/raw.h>

int riovc_mbox_open(const char *mport, unsigned int mailbox,
    unsigned int depth, struct riovc_mbox **mbox);
void riovc_mbox_close(struct riovc_mbox *mbox);
int riovc_mbox_send(struct riovc_mbox *mbox, int peer,
    unsigned int mailbox, const void *data, size_t length,
    int timeout_ms);
int riovc_mbox_flush(struct riovc_mbox *mbox, int timeout_ms);
int riovc_mbox_recv(struct riovc_mbox *mbox, void *data,
    size_t size, int timeout_ms);
uint64_t riovc_mbox_overruns(struct riovc_mbox *mbox);
int riovc_mbox_pace(struct riovc_mbox *mbox, unsigned int events,
    unsigned int microseconds);
int riovc_mbox_fd(struct riovc_mbox *mbox);
```

# DESCRIPTION

These messages have no header of riovc's, and can be lost or repeated. The calls
need *CAP_SYS_RAWIO*.

*riovc_mbox_open*() takes a whole _mailbox_, which channels then cannot have. It
has room for _depth_ messages each way: a power of two up to 4096, or 0 for 256.

*riovc_mbox_send*() waits for room, and queues a copy of a message for the
peer's _mailbox_. _length_ is a multiple of 8, from 8 to
*RIOVC_MBOX_MESSAGE_MAX*, which is 4096.

*riovc_mbox_flush*() waits until the mport has finished with every message,
which proves no arrival.

*riovc_mbox_recv*() waits for a message, and copies its first _size_ bytes, up
to 4096. Mports report neither sender nor length, and what follows the message's
end is undefined.

*riovc_mbox_overruns*() counts messages that found the queue full.
*riovc_mbox_pace*() and *riovc_mbox_fd*() are as *riovc_raw_pace*(3) and
*riovc_raw_fd*(3).

# RETURN VALUE

*riovc_mbox_fd*() returns the descriptor, and the other calls of type _int_ 0.
On failure they return a negative errno.

# ERRORS

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-EBUSY*
	Channels, another program or another driver have the mailbox.

*-EINVAL*
	A mailbox or a length is out of range, or a Tsi721 was to send to a
	mailbox other than the handle's own number.

*-EIO*
	From a flush: the mport has refused a message since the last one.

*-EMSGSIZE*
	The message is too long.

# NOTES

Threads may share a handle. Call *riovc_mbox_flush*() before
*riovc_mbox_close*(), which does not wait.

# EXAMPLES

; test: file=bare.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/raw.h>

int main(void)
{
    struct riovc_mbox *from, *to;
    char text[8] = "a note";

    if (riovc_mbox_open("pe1", 1, 0, &to) ||
        riovc_mbox_open("host", 1, 0, &from) ||
        riovc_mbox_send(from, 1, 1, text, 8, RIOVC_FOREVER) ||
        riovc_mbox_recv(to, text, 8, RIOVC_FOREVER))
        errx(1, "%s", riovc_last_error());
    printf("%.8s\\n", text);
    riovc_mbox_close(from);
    riovc_mbox_close(to);
    return 0;
}
```

; test: shows=a.note
```
./bare
```

# SEE ALSO

*riovc_raw_open*(3), *riovc*(7), *rioctl-mbox*(8)
