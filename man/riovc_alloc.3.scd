riovc_alloc(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_alloc, riovc_send_buf, riovc_recv_buf, riovc_release, riovc_alloc_batch,
riovc_send_batch, riovc_recv_batch, riovc_release_batch, riovc_buf_length,
riovc_buf_data, riovc_buf_size, riovc_buf_next, riovc_buf_trim,
riovc_buf_clone - send and receive messages without copying

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int riovc_alloc(struct riovc_channel *channel, size_t length,
    struct riovc_buf **buf, int timeout_ms);
int riovc_send_buf(struct riovc_channel *channel,
    struct riovc_buf *buf, int timeout_ms);
int riovc_recv_buf(struct riovc_channel *channel,
    struct riovc_buf **buf, int timeout_ms);
void riovc_release(struct riovc_buf *buf);
int riovc_alloc_batch(struct riovc_channel *channel,
    size_t length, struct riovc_buf **bufs, unsigned int count,
    int timeout_ms);
int riovc_send_batch(struct riovc_channel *channel,
    struct riovc_buf *const *bufs, unsigned int count,
    int timeout_ms);
int riovc_recv_batch(struct riovc_channel *channel,
    struct riovc_buf **bufs, unsigned int count, int timeout_ms);
void riovc_release_batch(struct riovc_buf *const *bufs,
    unsigned int count);
size_t riovc_buf_length(const struct riovc_buf *buf);
void *riovc_buf_data(const struct riovc_buf *segment);
size_t riovc_buf_size(const struct riovc_buf *segment);
struct riovc_buf *riovc_buf_next(const struct riovc_buf *segment);
int riovc_buf_trim(struct riovc_buf *buf, size_t length);
int riovc_buf_clone(const struct riovc_buf *buf,
    struct riovc_buf **clone);
```

# DESCRIPTION

A buffer is one message, as a chain of segments in memory that the driver maps.
Segments are aligned to 8 bytes, and a message of up to *RIOVC_SEGMENT_MIN*
bytes, 4088, is always one.

*riovc_alloc*() gets a buffer of _length_ bytes to fill. While the pool is
exhausted, a channel gets one at a time from the heap, and waits for more.

*riovc_send_buf*() and *riovc_recv_buf*() wait as *riovc_send*(3) and
*riovc_recv*(3) do. Any buffer of the context can be sent, also a received one.
One from another port is copied.

*riovc_release*() gives back a buffer that will not be sent.

*riovc_alloc_batch*(), *riovc_send_batch*(), *riovc_recv_batch*() and
*riovc_release_batch*() do the same for up to _count_ buffers, at the cost of
one lock and at most one system call. Each waits only for the first. Buffers
that are released together must be of one context.

*riovc_buf_length*() gives the whole message's length. A buffer is its own first
segment: *riovc_buf_data*() and *riovc_buf_size*() give a segment's bytes, and
*riovc_buf_next*() the next segment, or NULL.

*riovc_buf_trim*() shortens a message to _length_ bytes.

*riovc_buf_clone*() makes a second buffer with the same memory, to send one
message on several channels. Neither may be written to afterwards.

# RETURN VALUE

The batch calls return how many buffers they did, and the other calls of type
_int_ 0. On failure they return a negative errno.

# ERRORS

Those of *riovc_send*(3), and:

*-EINVAL*
	The buffer is of another context, is sent or released, or is a later
	segment. Or _count_ is 0, or a trim would lengthen the message.

# NOTES

Once a send has succeeded the library owns the buffer, and the caller must not
touch it. On failure the caller still owns it, as it does those past the count
that a batch returns.

A buffer stays valid until it is sent or released, also after *riovc_close*(3),
but not after *riovc_context_free*(3). Any thread may use it, but no other while
one changes it.

A received buffer keeps its share of the window: its frames, but half the window
at most. A reader that holds a whole window gets nothing more. One that came by
the direct path gives *EFAULT* with *O_DIRECT*, with *vmsplice*(2) and on 9p, so
copy it first.

# EXAMPLES

Write a channel to standard output, a segment at a time:

; test: file=drain.c
```
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <riovc/riovc.h>

int main(void)
{
    struct riovc_context *context;
    struct riovc_channel *channel;
    struct riovc_buf *buf, *s;
    int result;

    if (riovc_context_new(&context, NULL, NULL) ||
        riovc_open(context, "data", RIOVC_PEER_ANY, NULL, &channel))
        errx(1, "%s", riovc_last_error());
    while (!(result = riovc_recv_buf(channel, &buf,
                                     RIOVC_FOREVER))) {
        for (s = buf; s; s = riovc_buf_next(s))
            fwrite(riovc_buf_data(s), riovc_buf_size(s), 1, stdout);
        riovc_release(buf);
    }
    if (result != -EPIPE || riovc_close(channel, RIOVC_FOREVER))
        errx(1, "%s", riovc_last_error());
    riovc_context_free(context);
    return 0;
}
```

```
seq 10000 | rioctl -n pe1 vc send data --to host --size 16K &
./drain | cmp - <(seq 10000)
```

# SEE ALSO

*riovc_open*(3), *riovc_options_set_clusters*(3), *riovc_send*(3), *riovc*(7)
