riovc_bond_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_bond_open, riovc_bond_links, riovc_bond_stat, riovc_bond_state_name - run
one channel over several links

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/bond.h>

int riovc_bond_open(struct riovc_context *context,
    const char *name, const struct riovc_bond_link *links,
    unsigned int count, const struct riovc_options *options,
    struct riovc_channel **channel);
unsigned int riovc_bond_links(
    const struct riovc_channel *channel);
int64_t riovc_bond_stat(struct riovc_channel *channel,
    unsigned int link, enum riovc_bond_stat stat);
const char *riovc_bond_state_name(enum riovc_bond_state state);
```

# DESCRIPTION

A bond is a channel, and every call and promise of a channel holds for it. Each
link carries what its speed allows, and the bond lives for as long as one of
them does.

*riovc_bond_open*() is as *riovc_open*(3), over 1 to *RIOVC_BOND_LINKS_MAX*
links, which is 8. It does not wait. The other end must be a bond too, and a
link is used if both ends name it, in any order. The HOST does not steer a bond.

```
struct riovc_bond_link {
    uint32_t port; /* of the context */
    uint32_t peer; /* the id of the mport at the other end */
    uint32_t flags; /* RIOVC_BOND_LINK_* */
    uint32_t reserved; /* zero */
};
```

With *RIOVC_BOND_LINK_SPARE* this end sends on a link only in place of another.
*RIOVC_OPT_WINDOW* is for each link that is no spare, and *RIOVC_OPT_PORT* is
ignored.

*riovc_bond_links*() gives the number of links, or 0 for a channel that is no
bond.

*riovc_bond_stat*() gives a figure of one link, by its index in _links_.
*riovc_bond_state_name*() names a state, or gives "unknown".

```
enum riovc_bond_stat {
    RIOVC_BOND_STAT_STATE, /* enum riovc_bond_state */
    RIOVC_BOND_STAT_CARRYING, /* 1 if this end sends on it now */
    /* also those that another link had before */
    RIOVC_BOND_STAT_BYTES_SENT,
    RIOVC_BOND_STAT_BYTES_RECEIVED, /* that came by it first */
    /* times that it has ceased to be sound */
    RIOVC_BOND_STAT_FAILURES,
    /* frames that another link had before */
    RIOVC_BOND_STAT_TAKEN_OVER,
    /* frames that it lost and repaired */
    RIOVC_BOND_STAT_RETRANSMITS,
    RIOVC_BOND_STAT_PATH, /* enum riovc_path, for sending */
    RIOVC_BOND_STAT_RECEIVE_PATH,
};

enum riovc_bond_state {
    RIOVC_BOND_ACTIVE,
    RIOVC_BOND_SPARE, /* sound, and not needed */
    /* sound again, but not for long enough */
    RIOVC_BOND_RECOVERING,
    RIOVC_BOND_LOSSY, /* it has lately lost many frames */
    /* by the error counter of either end's port */
    RIOVC_BOND_DEGRADED,
    /* it answers, but its data does not arrive */
    RIOVC_BOND_STALLED,
    RIOVC_BOND_DOWN, /* it does not answer, or is not connected */
};
```

# RETURN VALUE

*riovc_bond_open*() returns 0, and *riovc_bond_stat*() the figure. On failure
each returns a negative errno.

# ERRORS

Those of *riovc_open*(3), and:

*-EINVAL*
	Two links share a port or a peer, or all are spares. Or there is no such
	link or statistic.

*-EPROTO*
	From the channel's later calls: the other end is an ordinary channel.

# NOTES

_links_ is copied. Threads may share a bond as any channel, and *riovc_close*(3)
frees it.

# EXAMPLES

; test: file=bond.c
```
#include <riovc/bond.h>

int open_bond(struct riovc_context *context,
              struct riovc_channel **channel)
{
    static const struct riovc_bond_link links[] = {
        { .port = 0, .peer = 0x20 },
        { .port = 1, .peer = 0x21 },
    };
    int port = riovc_context_add_port(context, "1");

    if (port < 0)
        return port;
    return riovc_bond_open(context, "x", links, 2, NULL, channel);
}
```

# SEE ALSO

*riovc_context_add_port*(3), *riovc_open*(3), *riovc*(7), *rioctl-vc*(8)

The guide _bonding.md_.
