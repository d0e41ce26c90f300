rioctl-fabric(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-fabric - scan a RapidIO fabric, and take it to a plan

# SYNOPSIS

*rioctl fabric* [*scan*] [_OPTION_...]

*rioctl fabric check* [_OPTION_...] [_PLAN_]

*rioctl fabric apply* [_OPTION_...] [_PLAN_]

*rioctl fabric watch* [_OPTION_...] [_PLAN_]

*rioctl fabric trace* [_OPTION_...] _FROM_ _TO_

*rioctl fabric header* [_PLAN_]

# DESCRIPTION

These commands need no scan by the kernel. All but *check --offline* and
*header* need *CAP_SYS_RAWIO*, and begin with a scan of their own, which is safe
under traffic. A device is the plan's node that has its position: the same ports
lead to it from the mport.

# COMMANDS

## scan

Find every device, link and id. It changes no id and no live route. A plan lends
its names, and the ids by which DSPs behind DSPs are found.

*--format* *table*|*tree*|*dot*|*plan*
	Each id by switch port; a tree, the default; Graphviz, with link health
	in colour; or a plan to edit.

## show

The same as *scan*, with *--format*.

## check

List each difference from the plan, and change nothing.

*--offline*
	Audit the plan alone, with no fabric.

## apply

Take a cold or running fabric to the plan. It sets ids, routes, multicast masks,
port enables and port-write targets, and goes round links that are down. It
keeps no state, so one that was cut short is finished by the next.

*--dry-run*
	List the changes, and make none.

*--write-dsps*
	Also write the DSPs' forwarding registers, which takes an mport with
	DMA.

## watch

Apply the plan again whenever a board or a cable comes or goes. It prints
*ready* on standard error after the first apply, and a line for each repair and
each new fault. Run it on one host.

*--interval* _SECONDS_
	Between looks: 0.01 to 3600, and 0.25 by default.

*--write-dsps*
	As for *apply*.

## trace

Follow a packet through the live tables, and its response back. No such packet
is sent. _FROM_ is any endpoint, and _TO_ an endpoint, an id, or a multicast,
which is followed to every member.

## header

Print the DSPs' forwarding registers as a C header, for their firmware. A plan
with faults gets none.

# OPTIONS

Each command that scans takes these.

*--as* _NODE_
	The mport's place in the plan. It is needed if neither the mport's cable
	nor its id decides.

*--patience* _SECONDS_
	How long to wait for another host's locks, in all; 2 by default. What
	lies behind one is then left out.

*--break-locks*
	Then take them instead, as that host has died.

*--scratch-id* _ID_
	The id by which the scan reaches devices. The default is the highest
	that is neither planned nor routed.

# OUTPUT

*check* and *apply* print *findings*, and *watch* a line for each. A finding has
*id*, *where*, *evidence* and *next*, and the flags *fixable*, *fixed* and
*note*. A note is no fault.

*scan* prints *id_bits*, *findings*, and:

*devices*
	*name*, *part*, *id*, *identity*, *tag*, *ports*, *parent*,
	*parent_port* and *locked_by*, and the flags *switch*, *planned*,
	*duplicate*, *forwarded* and *unexplored*.

*links*
	*from*, *from_port*, *to*, *to_port*, *state*, *lanes*, *gbaud* and
	*silent*.

*trace* prints *hops*, each with:

*way*, *depth*, *device*, *in*, *out*
	There or back, the links from the sender, the device and its ports.

*verdict*, *why*
	*sent*, *forwarded*, *delivered*, *dropped*, *looped* or *unknown*, and
	the reason.

*register*, *offset*, *value*, *source*
	What decides it. *source* is *live*, or *plan* for a DSP that could not
	be read.

With *-j*, *header* prints *dsps*, each with *name*, *part*, *id* and
*registers*, which have *name*, *address*, *mask*, *value* and *used*.

# EXIT STATUS

As for *rioctl*(8). It is 2 if a fault remains, or if a traced packet is
dropped, loops, or arrives where it should not.

# EXAMPLES

Take a fabric from power-on to its plan, and follow a packet:

; test: cold shows=delivered
```
rioctl fabric check --offline box.yaml
rioctl fabric apply --write-dsps box.yaml
rioctl fabric trace pe1 pe2
```

Write down what is there:

; test: shows=cps1848
```
rioctl fabric scan --format plan
```

# SEE ALSO

*riovc_fabric_open*(3), *riovc-plan*(5), *rioctl*(8), *rioctl-doctor*(8),
*rioctl-route*(8)

The guides _fabric.md_ and _routing.md_ list the findings, and say what a scan
writes and what an apply refuses.
