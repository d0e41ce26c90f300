riovc(7) "riovc" "Miscellaneous Information Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc - named, lossless channels for RapidIO

# DESCRIPTION

riovc is a kernel module, a C library, a daemon and a tool for RapidIO on Linux,
and a simulated fabric on which all of it runs without a board. It has not yet
run on hardware.

## Terms

mport
	A RapidIO port of this machine. The module gives each a _/dev/riovcN_.

node, id
	A device on the fabric. An endpoint has an id of 8 or 16 bits, and a
	switch has none.

channel
	It joins two processes on two nodes under a name. While both live, each
	message arrives once, whole and in order. If the peer dies, the handle
	says so, and which messages are in doubt.

frame, window
	A message travels as one or more frames. An end's window is how many it
	has room for.

path
	Frames take the mailbox, or the direct path into the peer's memory
	wherever both ends can. The application changes nothing.

plan
	A file that describes the fabric; see *riovc-plan*(5).

HOST
	The node whose *riovcd*(8) decides the ends of channels that are opened
	by name alone.

## Errors

A call returns 0 or a count, or a negative errno. It does not report through
_errno_. After any error but *-EAGAIN* and *-ETIMEDOUT*, *riovc_last_error*(3)
says more. Each page lists the errors that are particular to its calls, and any
call may give these:

*-EINVAL*
	An argument is out of range, a flag is unknown, or a field named
	*reserved* is not zero.

*-ENODEV*
	There is no such mport, or it is gone.

*-ENOMEM*
	Memory is exhausted.

*-EPERM*
	The call needs *CAP_SYS_RAWIO*.

## Time-outs

_timeout_ms_ is in milliseconds, or *RIOVC_FOREVER*. With *RIOVC_NOWAIT* a call
that would have to wait fails with *-EAGAIN*; with a positive value it fails
with *-ETIMEDOUT*. Unless its page says otherwise, nothing is lost either way,
and the call can be repeated. A signal does not end a wait.

## Threads

Unless its page says otherwise, any thread may make any call at any time, also
on the same handle. But no other call may be using a handle while it is closed
or freed, or a buffer or options during a call that changes them. Calls on one
context take turns, so for parallel work give each thread its own.

No call is safe in a signal handler, or may be cancelled. A child of *fork*(2)
must not use its parent's context, and keeps its channels from ending with the
parent until it execs or exits.

## Memory

Unless its page says otherwise, a call has finished with its arguments when it
returns. Names and texts that the library returns are its own, and stay valid.
The calls that close or free one object take NULL.

## Privileges

Whoever can open _/dev/riovcN_, usually the group *riovc*, can use channels and
groups. The direct path also takes a grant; see *rioctl-mport*(8). Registers,
links and raw access take *CAP_SYS_RAWIO* at the time that the handle is opened.

RapidIO has no authentication. riovc keeps a node's processes apart, and trusts
the fabric.

## Compatibility

Programs written against a release's functions, ioctls, netlink attributes and
JSON keys keep working, and its nodes talk to later ones.

# CALLS

Channels
	*riovc_context_new*(3), *riovc_options_new*(3), *riovc_open*(3),
	*riovc_send*(3), *riovc_alloc*(3), *riovc_poll*(3), *riovc_stat*(3),
	*riovc_bond_open*(3), *riovc_last_error*(3)

Groups
	*riovc_group_open*(3), *riovc_group_send*(3)

Streams from acquisition cards
	*riovc_gather_open*(3), *riovc_gather_sender_open*(3),
	*riovc_gather_encode*(3)

Peers that do not run riovc
	*riovc_raw_open*(3), *riovc_raw_read*(3), *riovc_raw_submit*(3),
	*riovc_mem_alloc*(3), *riovc_db_open*(3), *riovc_mbox_open*(3),
	*riovc_mcast_join*(3)

Mports
	*riovc_mport_open*(3), *riovc_list_mports*(3), *riovc_tap_open*(3)

Links
	*riovc_snapshot_take*(3), *riovc_link_enable*(3), *riovc_err_new*(3),
	*riovc_port_watch*(3), *riovc_packet_decode*(3)

Fabrics
	*riovc_layout_new*(3), *riovc_fabric_open*(3)

# ENVIRONMENT

A program that runs set-user-ID or with file capabilities ignores these.

*RIOVC_MPORT*
	The mport to use where a program names none.

*RIOVC_DIRECT*
	With 0, channels keep to the mailbox unless the program chooses
	otherwise. The default is 1.

*RIOVC_RUNDIR*
	Where the daemons' sockets are, in place of _/run/riovc_. If it holds
	the socket of a simulated fabric, that fabric's mports take the place of
	the machine's.

*RIOVC_FABRIC*
	The path of that socket, as *rioctl-sim*(8) sets it. It keeps a program
	that outlives its fabric from going on to real hardware.

# FILES

_/dev/riovcN_
	An mport.

_/etc/riovc/plan.yaml_
	The plan of the systemd units.

_/usr/share/doc/riovc_
	The guides that these pages name, such as _links.md_. In the source they
	are in _docs_.

# EXAMPLES

*riovc_open*(3) has a first program. Build it like this:

; test: syntax
```
cc -o hello hello.c $(pkg-config --cflags --libs riovc)
```

The commands in these pages run on the plan _box.yaml_ of *riovc-plan*(5). This
starts a shell on a simulation of it:

; test: bare
```
rioctl sim run box.yaml -- bash
```

# SEE ALSO

*riovc-plan*(5), *rioctl*(8), *riovc-board-check*(8), *riovcd*(8)
