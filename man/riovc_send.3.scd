riovc_send(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_send, riovc_recv - send and receive messages by copying

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int riovc_send(struct riovc_channel *channel, const void *data,
    size_t length, int timeout_ms);
ssize_t riovc_recv(struct riovc_channel *channel, void *data,
    size_t size, int timeout_ms);
```

# DESCRIPTION

*riovc_send*() queues a copy of one message, which may be empty. It waits for
the connection, and for room in a queue of one window, but not for the peer's
acknowledgement; see *riovc_flush*(3).

*riovc_recv*() waits for the next message, and copies it to _data_. It gives
every message that arrived whole before it reports that the peer has closed or
died.

# RETURN VALUE

*riovc_send*() returns 0, and *riovc_recv*() the message's length, which may be
0. On failure each returns a negative errno.

# ERRORS

Those of the calls that wait in *riovc_open*(3), and:

*-EMSGSIZE*
	A message to send is longer than *RIOVC_STAT_MESSAGE_MAX*. Or the next
	message is longer than _size_, and stays queued;
	*RIOVC_STAT_NEXT_LENGTH* gives its length.

*-EPIPE*
	Either end has closed, or this one has been moved or deleted.

# NOTES

_data_ can be used again as soon as the call returns. Any number of threads may
send and receive on one channel. Their messages are never mixed, and each goes
to one reader.

# EXAMPLES

See *riovc_open*(3).

# SEE ALSO

*riovc_alloc*(3), *riovc_open*(3), *riovc_poll*(3), *riovc_stat*(3), *riovc*(7)
