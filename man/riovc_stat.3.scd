riovc_stat(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_stat, riovc_state_name, riovc_path_name, riovc_path_reason_text - read a
channel's state and counters

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int64_t riovc_stat(struct riovc_channel *channel,
    enum riovc_stat stat);
const char *riovc_state_name(enum riovc_state state);
const char *riovc_path_name(enum riovc_path path);
const char *riovc_path_reason_text(enum riovc_path_reason reason);
```

# DESCRIPTION

*riovc_stat*() gives one figure of a channel. It does not wait.

```
enum riovc_stat {
    RIOVC_STAT_STATE, /* enum riovc_state */
    RIOVC_STAT_PATH, /* enum riovc_path, for sending */
    RIOVC_STAT_PEER, /* its id, or -ENOTCONN */
    RIOVC_STAT_CREDIT, /* frames that the peer has room for */
    /* the longest that can be sent, or -ENOTCONN */
    RIOVC_STAT_MESSAGE_MAX,
    /* of the next message to read, or -EAGAIN */
    RIOVC_STAT_NEXT_LENGTH,
    RIOVC_STAT_MESSAGES_SENT, /* accepted from the application */
    RIOVC_STAT_MESSAGES_ACKED,
    RIOVC_STAT_MESSAGES_RECEIVED,
    RIOVC_STAT_BYTES_SENT,
    RIOVC_STAT_BYTES_ACKED, /* in whole messages */
    RIOVC_STAT_BYTES_RECEIVED,
    RIOVC_STAT_RETRANSMITS, /* frames */
    RIOVC_STAT_ACKS, /* sent as frames of their own */
    RIOVC_STAT_ACKS_RIDING, /* sent with data */
    RIOVC_STAT_POLLS, /* requests for an ACK */
    RIOVC_STAT_CONGESTIONS, /* times the credit ran out */
    RIOVC_STAT_RESETS,
    RIOVC_STAT_DROPS_DUPLICATE,
    /* malformed, or beyond the window */
    RIOVC_STAT_DROPS_INVALID,
    /* before the handshake's end, or after close */
    RIOVC_STAT_DROPS_STATE,
    RIOVC_STAT_DROPS_POOL, /* for want of a cluster */
    /* frames on the heap, as the pool was exhausted */
    RIOVC_STAT_SPILLS,
    RIOVC_STAT_PATH_REASON, /* enum riovc_path_reason */
    RIOVC_STAT_RECEIVE_PATH, /* enum riovc_path */
    RIOVC_STAT_FRAMES_STORED, /* sent through a mapped window */
    RIOVC_STAT_FRAMES_PLACED, /* sent by DMA */
    /* came directly, but could not stay in place */
    RIOVC_STAT_FRAMES_MOVED,
    RIOVC_STAT_DROPS_CHECKSUM,
    RIOVC_STAT_DOORBELLS, /* rung by the library */
    /* of the other end, with nothing in doubt */
    RIOVC_STAT_MOVES,
    RIOVC_STAT_FATE, /* enum riovc_fate */
};
```

Some are values of these:

```
enum riovc_state {
    RIOVC_UC, /* unconnected; our request is out */
    /* the peer's request came first; we wait for its reply */
    RIOVC_URP,
    /* the peer's reply came first; we wait for its request */
    RIOVC_UBB,
    RIOVC_NM, /* normal */
    RIOVC_CGST, /* congested: no credit left */
    RIOVC_HG, /* suspended; queued data is kept */
    RIOVC_DEL, /* closed by either end */
};

enum riovc_fate {
    RIOVC_FATE_NONE,
    RIOVC_FATE_MOVED, /* to another node */
    RIOVC_FATE_DELETED,
};

enum riovc_path {
    RIOVC_PATH_MAILBOX,
    /* into the peer's memory: by a window, DMA or both */
    RIOVC_PATH_DIRECT,
};

enum riovc_path_reason {
    /* it has yet to send, and to be answered */
    RIOVC_REASON_IDLE,
    RIOVC_REASON_BEST,
    RIOVC_REASON_CHOSEN, /* by RIOVC_OPT_DIRECT */
    /* this mport has no DMA or outbound window */
    RIOVC_REASON_NO_SERVICE,
    RIOVC_REASON_NO_GRANT,
    /* for small messages; long ones go by DMA */
    RIOVC_REASON_NO_WINDOW,
    RIOVC_REASON_NO_ROOM,
    /* by its option, or as it is too old */
    RIOVC_REASON_PEER_DECLINES,
    RIOVC_REASON_PEER_NO_SERVICE,
    RIOVC_REASON_PEER_NO_GRANT,
    RIOVC_REASON_PEER_NO_ROOM,
    /* direct writes did not arrive; it will try again */
    RIOVC_REASON_FAILING,
};
```

*riovc_state_name*() and *riovc_path_name*() give names such as "NM" and
"mailbox", or "unknown". *riovc_path_reason_text*() gives one line for a person.

# RETURN VALUE

*riovc_stat*() returns the figure, or a negative errno. The texts are constant.

# ERRORS

*-EAGAIN*
	For *RIOVC_STAT_NEXT_LENGTH*: no message is waiting.

*-EINVAL*
	This library has no such statistic.

*-ENOTCONN*
	For *RIOVC_STAT_PEER* and *RIOVC_STAT_MESSAGE_MAX*: that is not known
	yet.

# NOTES

Any thread may call these. Traffic goes on between two calls, so their figures
need not be of one moment.

# SEE ALSO

*riovc_bond_stat*(3), *riovc_list_channels*(3), *riovc_open*(3), *riovc*(7)

The guide _direct.md_ says what to do about each reason.
