rioctl-group(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-group - broadcast without loss among the members of a group

# SYNOPSIS

*rioctl group* [*show* [_NAME_]]

*rioctl group send* [_OPTION_...] _NAME_

*rioctl group recv* [_OPTION_...] _NAME_

# DESCRIPTION

The plan gives a group's members and its multicast, and no daemon is needed. Any
member may start first. A node can run *send* and *recv* at once, and several
senders if they address different members.

# COMMANDS

## show

List the plan's groups. It reads only the plan.

## send

Copy standard input to members of a group. Empty input is sent as one empty
message.

*--to* _A_,_B_
	Only these members, and the rest need not run. By default it waits for a
	receiver on each.

*--size* _BYTES_
	Make every message but the last this long. Senders take turns, a whole
	message each, so with this their records are never mixed.

## recv

Copy what is sent to this node to standard output. It ends once a member has
sent to it and every sender that it has met has finished. It cannot know of one
that has yet to start, and stays only until a second after the latest began, so
name those with *--from*.

*--from* _A_,_B_
	Stay until each of these has come and finished. Others are still heard.

*--split* _DIR_
	Write each sender's data to _DIR_/_NODE_, making the directory if need
	be.

# OPTIONS

*--timeout* _SECONDS_
	How long to wait for the members that are addressed or named; for *recv*
	without *--from*, for any sender.

*--peer-timeout*, *--window*, *--ack*, *--path*, *--spin*, *--wake-after*,
*--wake-delay*, *--progress*, *--stats*, *-q*, *--quiet*
	As in *rioctl-vc*(8).

# OUTPUT

*show* prints *groups*, each with *name*, *multicast*, *fault* and *members*,
which have *member*, *number* and *id*. *fault* says why a group cannot be
opened.

Reports have *event*, *name*, *state*, *seconds*, *bytes*, *messages* and
*retransmits* as in *rioctl-vc*(8), but a sender counts what it has queued. They
add:

*peers*, *lost*
	How many members it sent to or heard from, and how many went too soon.

*multicast*, *repairs*
	Messages that went by the hardware multicast, and that were then sent
	again by unicast.

*multicast_error*
	Why this member does without the multicast, or *null*.

# EXIT STATUS

As for *rioctl*(8). *show* exits 2 if a group has a fault.

The input ends, and all is acknowledged
	All exit 0.

A receiver dies or leaves
	*send* names it, sends the rest to the others, and exits 2. The others
	exit 0.

A sender dies
	*recv* names it, hears the others out, and exits 2.

# EXAMPLES

; test: shows=hello.hello
```
rioctl group show
rioctl -n pe1 group recv nav &
rioctl -n pe2 group recv nav &
echo hello | rioctl -j -n host group send nav --stats
```

# SEE ALSO

*riovc_group_open*(3), *riovc-plan*(5), *rioctl*(8), *rioctl-mcast*(8),
*rioctl-vc*(8)
