riovc_context_new(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_context_new, riovc_context_add_port, riovc_context_id,
riovc_context_free - attach a program to RapidIO mports

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int riovc_context_new(struct riovc_context **context,
    const char *mport, const struct riovc_options *options);
int riovc_context_add_port(struct riovc_context *context,
    const char *mport);
int riovc_context_id(struct riovc_context *context,
    unsigned int port);
void riovc_context_free(struct riovc_context *context);
```

# DESCRIPTION

A context holds a program's channels and groups, a pool of buffers for each of
its ports, and unless *RIOVC_OPT_THREAD* is 0, one thread.

*riovc_context_new*() makes a context with one port, whose number is 0. _mport_
is a number or a name. NULL means *RIOVC_MPORT*, or else the first. Under
*rioctl-sim*(8) the mports are the plan's nodes. _options_ may be NULL.

*riovc_context_add_port*() adds a port, of 8 at most.

*riovc_context_id*() gives the RapidIO id of one of the ports.

*riovc_context_free*() ends every channel at once, as a crash would. To deliver
what was sent, call *riovc_close*(3) first.

None of these waits for a peer.

# RETURN VALUE

*riovc_context_new*() returns 0, *riovc_context_add_port*() the port's number
for *RIOVC_OPT_PORT*, and *riovc_context_id*() the id. On failure each returns a
negative errno.

# ERRORS

*-EACCES*
	The process may not open _/dev/riovcN_.

*-EADDRNOTAVAIL*
	The mport has no id yet; see *rioctl-mport*(8).

*-EBUSY*
	Another driver holds the channels' mailbox, or a program has taken it
	whole.

*-EDQUOT*
	The user's memory on this mport has reached the driver's quota.

*-EINVAL*
	The context has no such port, or the clusters of _options_ take more
	than a quarter of the pool.

*-EMFILE*, *-ENFILE*
	The context has 8 ports, or the mport too many users.

*-ENODEV*
	There is no such mport.

# NOTES

*riovc_context_free*() also frees every channel, group and buffer of the
context, even buffers that the application holds. No other call may be using any
of them.

# EXAMPLES

See *riovc_open*(3).

# SEE ALSO

*riovc_open*(3), *riovc_options_new*(3), *riovc_poll*(3), *riovc*(7)
