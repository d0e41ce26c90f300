riovc_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_open, riovc_wait_connected, riovc_flush, riovc_shutdown, riovc_close,
riovc_suspend, riovc_resume, riovc_in_doubt - open and close a channel

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int riovc_open(struct riovc_context *context, const char *name,
    int peer, const struct riovc_options *options,
    struct riovc_channel **channel);
int riovc_wait_connected(struct riovc_channel *channel,
    int timeout_ms);
int riovc_flush(struct riovc_channel *channel, int timeout_ms);
int riovc_shutdown(struct riovc_channel *channel, int timeout_ms);
int riovc_close(struct riovc_channel *channel, int timeout_ms);
void riovc_suspend(struct riovc_channel *channel);
void riovc_resume(struct riovc_channel *channel);
void riovc_in_doubt(struct riovc_channel *channel,
    uint64_t *first, uint64_t *count);
```

# DESCRIPTION

*riovc_open*() opens this node's end of the channel _name_, of 1 to 63 bytes, to
the node whose id is _peer_. It does not wait, and either end may open first.

With *RIOVC_PEER_ANY* the HOST decides the peer, whenever it and this node's
*riovcd*(8) come to run. Until then, the other end may name this one. If the
other end is moved the handle follows it, and nothing is lost.

*riovc_wait_connected*() waits until the channel is connected, as sending and
receiving also do.

*riovc_flush*() waits until the peer's library has acknowledged every message
that was sent before the call. Only a reply proves that its application has
acted on one.

*riovc_shutdown*() stops receiving, delivers what was sent, tells the peer, and
waits until that has acknowledged it all. It undoes *riovc_suspend*() for good,
but waits while the HOST holds messages back.

*riovc_close*() does the same, and then frees the handle whatever the result. So
here *-ETIMEDOUT* and *-EAGAIN* discard what is not yet acknowledged, and
*riovc_last_error*(3) gives the numbers of those messages. To be able to try
again, use *riovc_shutdown*().

*riovc_suspend*() holds back this end's data, and *riovc_resume*() lets it go
again. Neither waits, and nothing is discarded.

## When the peer dies or restarts

The handle says so once, with *-ECONNRESET*, and then connects to whoever next
opens the other end. What was not yet acknowledged is never sent again.

*riovc_in_doubt*() gives those messages, as of the last *-ECONNRESET* or
*-EPIPE*. A handle numbers the messages that it accepts from 0. The _count_ from
_first_ may not have arrived, and earlier ones of that connection reached the
peer's library.

The handle does not connect again while messages of the old peer are unread, so
that no answer to one reaches the new peer. If a send or a flush reports the
reset ahead of such messages, receiving gives them and then an *-ECONNRESET* of
its own. Until then sending fails with *-ENOTCONN*, so a program that otherwise
only sends must receive them, or close.

# RETURN VALUE

0, or a negative errno.

# ERRORS

*riovc_open*() gives:

*-EADDRINUSE*
	This node has the name open to that peer.

*-EDQUOT*, *-EMFILE*, *-ENFILE*
	The user has 8192 channels on the mport, the port 4096, or the mport
	32768.

*-EINVAL*
	The name, the id or the port is out of range, the peer is this node, or
	*RIOVC_DIRECT* is neither 0 nor 1.

*-EPERM*
	The name starts with "riovc.", which takes *CAP_SYS_RAWIO*.

The calls that wait, and those that send and receive, give:

*-EACCES*, *-EADDRINUSE*
	The agent refuses this process a name that the HOST manages, or another
	handle has it.

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-ECONNRESET*
	The peer has died or restarted.

*-ENOTCONN*
	Messages from before a reset must be received first.

*-EPIPE*
	The channel is closed, or this end has been moved or deleted. From a
	flush or a shutdown: messages were left unacknowledged.

# NOTES

No other call may be using a channel during *riovc_close*(). Buffers that the
application holds stay valid until it releases them.

Every call that was waiting at a reset fails, whichever thread reports it. If
messages were lost, the next flush or shutdown of another thread fails too. A
send that begins after the report is for the new peer, so threads that share a
channel must tell each other.

# EXAMPLES

Two nodes greet each other:

; test: file=hello.c
```
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <riovc/riovc.h>

int main(int argc, char **argv)
{
    struct riovc_context *context;
    struct riovc_channel *channel;
    char text[64];
    ssize_t length;

    if (argc != 3)
        errx(1, "usage: hello MPORT PEER_ID");
    if (riovc_context_new(&context, argv[1], NULL) ||
        riovc_open(context, "hi", atoi(argv[2]), NULL, &channel) ||
        riovc_send(channel, "hello", 5, RIOVC_FOREVER))
        errx(1, "%s", riovc_last_error());

    length = riovc_recv(channel, text, sizeof(text), RIOVC_FOREVER);
    if (length < 0 || riovc_close(channel, RIOVC_FOREVER))
        errx(1, "%s", riovc_last_error());
    printf("%s got %.*s\\n", argv[1], (int)length, text);
    riovc_context_free(context);
    return 0;
}
```

; test: shows=pe1.got.hello
```
./hello pe1 2 &
./hello pe2 1
```

# SEE ALSO

*riovc_alloc*(3), *riovc_context_new*(3), *riovc_options_new*(3),
*riovc_send*(3), *riovc_stat*(3), *riovc*(7), *rioctl-vc*(8)

The guide _channels.md_.
