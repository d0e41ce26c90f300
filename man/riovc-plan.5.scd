riovc-plan(5) "riovc" "File Formats Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc-plan - description of a RapidIO fabric

# DESCRIPTION

A plan is one YAML file that describes a fabric. The simulator builds its fabric
from one. On a board a plan is optional: it lets *rioctl*(8) use names for ids,
find every port and arm them. It is also what routes, multicast masks and DSP
entries are computed from.

The first error stops a command with exit status 1, and is reported with the
file, the line and the cause. Unknown or repeated keys are errors, and so are
the no-break spaces, zero-width spaces and Markdown fences that come with pasted
text. A plan that loads may still not work, as when no link reaches a node.
*rioctl fabric check --offline* finds both kinds.

# KEYS

## The top level

*version* (required)
	1.

*id-bits*
	8, the default, or 16.

*health*
	Error settings for every port, but those of DSPs and FPGAs.

*nodes* (required), *links*, *channels*, *multicast*, *groups*, *gather*
	Lists of the entries below, in any order.

## A node

*name* (required)
	Not a number, and with no slash.

*part* (required)
	One of those under PARTS.

*id*
	Every endpoint has one, and no switch. Up to 0xfe; with 16-bit ids
	0xfffe, except on a *tsi721*.

*role*
	*host*, on one endpoint at most. It is the default node of *rioctl*, and
	its *riovcd*(8) is the HOST.

*board*
	A name that the mports of one computer share. A channel or a stream can
	be bonded over them.

*health*
	Error settings for its ports, in place of the plan's.

*outbound-windows*
	*false* for a *tsi721* whose BARs allow none; *true* by default.

*accept-all*
	*true* for a *c6472* or *c6678* that takes every id, and so forwards
	none.

*routes*
	For a switch, *c6472* or *c6678*: a list of routes given by hand. The
	earliest that holds an id wins. On a switch they replace the computed
	routes for those ids, and a DSP that has any has only those.

## A route

*first* (required), *last*
	A range of ids, both included. *last* is *first* by default.

*port* (required)
	The port that they leave by.

## Error settings

*health* is the name of a preset, or a map with these keys. Each takes what the
option of that name takes in *rioctl-err*(8), but *errors* may be a list, and
*unconfirmed* is *true* or *false*. *rioctl err apply* programs them.

	*preset*, *errors*, *tolerate*, *degraded*, *failed*, *cap*,
	*on-failed*, *link-timeout*, *response-timeout*, *ttl*, *retry-limit*,
	*logical-retry-limit*, *port-writes*, *poll*, *unconfirmed*

## A link

*ends* (required)
	A list of two ports, each as _NODE_/_PORT_. Ports count from 0, and each
	takes one link.

*lanes*
	1, 2 or 4; 4 by default.

*gbaud*
	Each lane's rate: 1.25, 2.5, 3.125, 5 or 6.25; 5 by default.

## A channel

The HOST creates the plan's channels. An entry also gives *rioctl* its window,
and its peer until the HOST says otherwise. Programs can open channels that the
plan does not list.

*name* (required)
	It must not start with "riovc.".

*ends* (required)
	Two different endpoints.

*window*
	1 to 4096 frames; 64 by default.

## A multicast

*name*, *id* (required)
	The id is one that no node or other multicast has.

*from*, *members* (required)
	An endpoint, and a list of one or more.

*address*, *size* (required)
	A range of at least one byte, within 34 address bits.

A member that maps another range is a map of *node*, and *address* or *size* or
both. That describes a board as it is, and the offline check reports the
difference.

## A group

*name*, *members* (required)
	*members* lists one or more endpoints.

*multicast*
	The name of a multicast.

*rioctl-group*(8) numbers the members in this order, and needs no HOST. It opens
a group only if the following holds. A plan with another kind of group still
loads, and the offline check reports it as *unusable-group*.

- The name has at most 57 bytes, and does not start with "riovc.".
- It has 2 to 64 members, and all run Linux.
- Its multicast is sent from a member, and reaches all the others, at one range,
  and nobody else.
- No earlier group names that multicast.

## A source

Each entry of *gather* is a source of frames for *rioctl-gather*(8).

*name* (required)
	For the command line.

*card* (required)
	The source in its frames, 0 to 15. Two sources of one computer cannot
	share one.

*from* (required)
	The endpoint that sends.

*to*
	The mport that gathers; the plan's host by default.

*address*, *size* (required)
	The ring, at *to*. The size is a power of two from 32 KiB to 256 MiB,
	and the address a multiple of it.

*status*
	128 aligned bytes at *to*, where the card says how far it has written;
	just after the ring by default.

*doorbell* (required)
	The value that the card rings. Two rings on one mport cannot share one.

*credit*
	Where *from* takes updates, a multiple of 8. Without it the card takes
	no credit.

*period-us*
	Of updates: 10 to 10000000 microseconds; 10000 by default.

*host-card*
	The destination that means this host, 0 to 15; 0 by default.

*bond*
	A list of up to 7 more rings, over which the stream is striped. Each may
	have *from*, *to*, *address*, *size*, *status*, *doorbell* and *credit*,
	and all but *status* default to the source's. Every *from* must be of
	one *board*, and so must every *to*. A ring whose *spare* is *true* is
	used only in place of another.

Rings, status blocks, credit addresses and multicasts' ranges must not overlap
on one node. A source that runs Linux needs the whole 4 KiB around its credit
address.

# PARTS

Each has the number of ports in brackets. Only the first kind has an mport and
can carry channels. The simulator numbers these from 0, in the file's order.

Endpoints that run Linux
	*tsi721*, *mpc8548*, *mpc8548e* (1)

Tsi switches
	*tsi572*, *tsi574* (8); *tsi576*, *tsi577*, *tsi578* (16)

Other switches
	*cps1432* (14); *cps1616*, *rxs1632* (16); *cps1848* (18); *rxs2448*
	(24); *generic-switch* (128)

Freescale processors
	*p2020*, *p2020e*, *p4080*, *p4080e* (2)

StarCore
	*msc8151*, *msc8152*, *msc8154*, *msc8156*, *msc8156e*, *msc8251*,
	*msc8252*, *msc8254*, *msc8256* (2)

TI DSPs
	*c6472*, *c6474* (2); *c6678*, *66ak2h06*, *66ak2h12* (4)

Other devices
	*fpga* (1); *generic-endpoint* (4)

# SPELLING

- Keys, parts and the plan's references to names may be in any letter case, and
  an underscore in a key stands for a hyphen. Within a section, two names must
  differ in more than case.
- Wherever a node is named, an endpoint's id will do.
- Numbers are decimal or hex after *0x*, and may contain underscores. 4.0 is 4.
  010 is refused, since it could be octal, decimal or hex.
- *yes*, *no*, *on* and *off* stand for *true* and *false*.
- An empty value or *null* is the same as leaving the key out.
- Anchors, aliases, merges and JSON work. So do a byte order mark and CRLF line
  ends.

# LIMITS

Nodes
	65535. To route or simulate it, 8192; in a simulated kernel, 8 that run
	Linux.

Links
	One for each port. To route or simulate it, 16384.

Multicasts
	One for each free id. To route or simulate it, 1024.

Routes given by hand
	4096 in all.

Sources
	1024, each with up to 8 rings.

A name
	63 bytes; 31 for a simulated node.

The file
	16 MiB, and one YAML document.

Values
	2 million with aliases written out, nested 16 deep, each of up to 255
	bytes.

# EXAMPLES

The examples of the other pages run on this plan, _box.yaml_:

; test: file=box.yaml
```
version: 1
health: production
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: tsi721, id: 3}
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: fpga0, part: fpga, id: 0x20}
  - {name: sw0, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe1/0, sw0/1]}
  - {ends: [pe2/0, sw0/2], gbaud: 3.125}
  - {ends: [pe3/0, sw0/3]}
  - {ends: [dsp0/0, sw0/4], lanes: 1, gbaud: 3.125}
  - {ends: [fpga0/0, sw0/5]}
channels:
  - {name: range-data, ends: [pe1, pe2], window: 64}
multicast:
  - {name: sync, id: 0x80, from: host, members: [pe1, dsp0],
     address: 0x10800000, size: 0x10000}
groups:
  - {name: nav, members: [host, pe1, pe2]}
gather:
  - {name: adc0, card: 1, from: fpga0, address: 0x20000000,
     size: 0x40000, doorbell: 0x2001, credit: 0x2000}
```

Check it, and list its mports in a simulation:

; test: bare shows=pe3
```
rioctl fabric check --offline box.yaml
rioctl sim run box.yaml -- rioctl mport
```

# SEE ALSO

*riovc_layout_new*(3), *riovc*(7), *rioctl*(8), *rioctl-fabric*(8),
*rioctl-sim*(8)

The guide _routing.md_ says how the tables are computed.
