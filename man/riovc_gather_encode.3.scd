riovc_gather_encode(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_gather_encode, riovc_gather_decoder_new, riovc_gather_decoder_free,
riovc_gather_decode, riovc_gather_decode_end, riovc_gather_decoder_stat - write
and read gathered frames in memory

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/gather.h>

int riovc_gather_encode(const struct riovc_gather_frame *frame,
    void *buffer, size_t size);
int riovc_gather_decoder_new(
    const struct riovc_gather_decoding *decoding,
    struct riovc_gather_decoder **decoder);
void riovc_gather_decoder_free(
    struct riovc_gather_decoder *decoder);
void riovc_gather_decode(struct riovc_gather_decoder *decoder,
    const void *data, size_t length);
void riovc_gather_decode_end(
    struct riovc_gather_decoder *decoder);
int riovc_gather_decoder_stat(
    const struct riovc_gather_decoder *decoder, int card,
    struct riovc_gather_stats *stats);
```

# DESCRIPTION

These calls need no mport and no privilege, and never wait.

```
struct riovc_gather_frame {
    const void *payload;
    /* of its sync word, in the file or the ring's stream */
    uint64_t offset;
    uint32_t sequence;
    uint16_t length;
    uint8_t type;
    uint8_t source;
    uint8_t destination;
    /* it is for another card; see RIOVC_GATHER_FOREIGN */
    uint8_t foreign;
    uint16_t ring; /* these two are for riovc_gather_release() */
    uint32_t ticket;
    uint32_t reserved[2];
};
```

_type_ is *RIOVC_GATHER_DATA* or *RIOVC_GATHER_CONTROL*. _source_ is a card from
0 to 15, and _destination_ a card or *RIOVC_GATHER_TO_ALL*. A payload has
*RIOVC_GATHER_PAYLOAD_MIN* to *RIOVC_GATHER_PAYLOAD_MAX* bytes, 64 to 4096.

*riovc_gather_encode*() writes the frame that has this type, source,
destination, sequence, length and payload. It takes
*RIOVC_GATHER_FRAME_SIZE*(_length_) bytes. The payload may already be in its
place, *RIOVC_GATHER_HEADER_SIZE* bytes into _buffer_.

*riovc_gather_decoder_new*() makes a decoder, which lasts until
*riovc_gather_decoder_free*(). It takes bytes in pieces of any size from
*riovc_gather_decode*(), in constant memory, and calls back with each frame that
is good or damaged. *riovc_gather_decode_end*() says that the input has ended,
so that it judges what was waiting for more.

```
struct riovc_gather_decoding {
    /* Either may be NULL. A frame lasts only for the call. */
    void (*frame)(const struct riovc_gather_frame *frame, void
        *user);
    void (*damage)(const struct riovc_gather_damage *damage,
        void *user);
    void *user;
    /* ours, or RIOVC_GATHER_TO_ALL to take every frame */
    uint32_t card;
    uint32_t reserved[5];
};

struct riovc_gather_damage {
    const void *bytes;
    size_t length;
    size_t before; /* how many of them precede its sync word */
    uint64_t offset; /* as a frame's */
    int source; /* or -1, if a file's damaged header hides it */
};
```

*riovc_gather_decoder_stat*() gives counts as *riovc_gather_stat*(3) does. Only
*RIOVC_GATHER_TOTAL* has the sync state, and what cannot be laid to one card.

# RETURN VALUE

*riovc_gather_encode*() returns the frame's size, and the others 0. On failure
each returns a negative errno.

# ERRORS

*-EINVAL*
	A field or a card is out of range.

*-EMSGSIZE*
	The frame does not fit in _size_ bytes.

# NOTES

What a callback is given lasts only for that call. A decoder is for one thread
at a time.

# EXAMPLES

; test: file=frame.c
```
#include <err.h>
#include <stdio.h>
#include <riovc/gather.h>

int main(void)
{
    static const char payload[64] = "samples";
    const struct riovc_gather_frame frame = {
        .type = RIOVC_GATHER_DATA, .source = 3,
        .payload = payload, .length = sizeof(payload),
    };
    char bytes[RIOVC_GATHER_FRAME_SIZE(64)];

    if (riovc_gather_encode(&frame, bytes, sizeof(bytes)) < 0)
        errx(1, "%s", riovc_last_error());
    return fwrite(bytes, sizeof(bytes), 1, stdout) != 1;
}
```

; test: bare shows="frames":1,
```
./frame | rioctl gather decode -
```

# SEE ALSO

*riovc_gather_open*(3), *riovc*(7), *rioctl-gather*(8)

The guide _gather-card.md_ has the format.
