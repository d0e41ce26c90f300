riovc_list_mports(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_list_mports, riovc_list_endpoints, riovc_list_channels, riovc_drop_name -
list this machine's mports and their users

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/mport.h>

int riovc_list_mports(int index,
    int (*visit)(const struct riovc_mport_info *info, void *user),
    void *user);
int riovc_list_endpoints(int index,
    int (*visit)(const struct riovc_endpoint_info *info, void
        *user), void *user);
int riovc_list_channels(int index,
    int (*visit)(const struct riovc_channel_info *info, void
        *user), void *user);
const char *riovc_drop_name(unsigned int reason);
```

# DESCRIPTION

*riovc_list_mports*(), *riovc_list_endpoints*() and *riovc_list_channels*() call
_visit_ for each item of the mport whose number is _index_, or with
*RIOVC_ALL_MPORTS* of all. They need no privilege, and send nothing on the
fabric. An endpoint is one port of one context.

```
struct riovc_mport_info {
    const char *name;
    const uint64_t *drops; /* by reason */
    uint64_t tx_messages;
    uint64_t tx_frames;
    uint64_t rx_messages;
    uint64_t rx_frames;
    uint64_t nudges;
    uint64_t reopens;
    uint32_t index;
    uint32_t identity; /* register 0x00 */
    int32_t id; /* or -1 */
    uint32_t id_bits;
    uint32_t mailbox;
    uint32_t mailbox_open;
    uint32_t link_up;
    uint32_t endpoints;
    uint32_t services; /* RIOVC_SERVICE_* */
    uint32_t grant_count;
    const uint32_t *grants; /* user ids */
    uint64_t rx_interrupts;
    uint64_t rx_idle_interrupts; /* that found no message */
    /* messages that the tick found, for want of one */
    uint64_t rx_polled;
    uint64_t port_writes;
    uint64_t events; /* the sequence number of the last */
    uint64_t events_dropped;
    /* by another driver, or whole by a program */
    uint32_t mailbox_taken;
};

struct riovc_endpoint_info {
    const uint64_t *drops; /* by reason */
    uint32_t mport;
    uint32_t endpoint;
    uint32_t pid;
    uint32_t uid;
    uint32_t pool_size;
    uint32_t channels;
};

struct riovc_channel_info {
    const char *name;
    uint64_t tx_frames;
    uint64_t tx_bytes;
    uint64_t rx_frames;
    uint64_t rx_bytes;
    uint32_t mport;
    uint32_t endpoint;
    uint32_t pid;
    int32_t peer; /* or -1 */
    uint32_t state; /* enum riovc_state */
    uint32_t path; /* enum riovc_path */
    uint32_t window;
    uint32_t credit;
    uint32_t retransmits;
    uint32_t path_reason; /* enum riovc_path_reason */
    uint32_t receive_path; /* enum riovc_path */
    /* changes with each frame stored through a window */
    uint32_t stored;
};
```

_drops_ has a count for each reason that *riovc_drop_name*() names, from 0. Past
the last, that gives NULL.

# RETURN VALUE

0, or a negative errno. A callback that returns other than 0 ends the listing,
which returns that value.

# ERRORS

*-ENODEV*
	There is no such mport, _riovc.ko_ is not loaded, or this is not the
	first network namespace.

# NOTES

The library owns the structures, and later versions add to their ends. One is
valid only during the callback, as is all that it points to. Any thread may
list.

# EXAMPLES

; test: file=mports.c
```
#include <stdio.h>
#include <riovc/mport.h>

static int print(const struct riovc_mport_info *info, void *out)
{
    fprintf(out, "%s has id %d\\n", info->name, info->id);
    return 0;
}

int main(void)
{
    return riovc_list_mports(RIOVC_ALL_MPORTS, print, stdout) < 0;
}
```

; test: shows=pe2.has.id.2
```
./mports
```

# SEE ALSO

*riovc_mport_open*(3), *riovc_stat*(3), *riovc*(7), *rioctl-mport*(8),
*rioctl-vc*(8)
