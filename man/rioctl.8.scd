rioctl(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl - use, set up and repair a RapidIO fabric

# SYNOPSIS

*rioctl* [*-j*] [*-n* _NODE_] [*--plan* _PLAN_]
_OBJECT_ [_VERB_] [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

*rioctl* is the command line of *riovc*(7). It works alike on a board and on a
simulated fabric.

A bare object runs its verb *show*, if it has one. No word or option can be
shortened. A verb's options go anywhere after it, those under OPTIONS go
anywhere at all, and *--* ends them.

# OBJECTS

Each has a page, such as *rioctl-vc*(8).

*mport*
	This machine's RapidIO ports.

*reg*
	Registers of an mport, a peer or a switch.

*vc*
	Named, lossless channels.

*group*
	Lossless broadcast among the members of a group.

*gather*
	Framed streams from acquisition cards.

*perf*
	Benchmarks of a channel.

*link*
	Showing, setting, repairing and testing links.

*err*
	Error counting and captures.

*doctor*
	Find what is wrong, and what to do next.

*monitor*
	Follow link events, error rates and frames.

*fabric*
	Scan the fabric, and take it to a plan.

*route*
	The switches' routes.

*mcast*
	One write to many nodes.

*decode*
	What hex means.

*dma*
	A peer's memory, by DMA.

*window*
	Inbound and outbound windows.

*db*
	Doorbells.

*mbox*
	Whole mailboxes, with no header.

*sim*
	Simulated fabrics.

# OPTIONS

*-j*, *--json*
	Print JSON: one document for a query, and one object a line for a stream.

*-n*, *--node* _NODE_
	The local mport, by number, by name, or by the plan's name for its id. The
	default is *RIOVC_MPORT*, else the only mport, else the plan's host.

*--plan* _PLAN_
	The fabric's plan; see *riovc-plan*(5). The default is *RIOVC_PLAN*. None is
	needed if peers are given as ids.

*-h*, *--help*
	Describe the program, the object or the verb. The word *help* before a verb
	does the same.

*-V*, *--version*
	Print the versions of the program and of the library.

*--complete* _WORD_...
	Only as the first argument: print what the last _WORD_ of a command line can
	become, for a shell's completion. The first line is *files*, *directories*,
	*users*, *command* _INDEX_ for a command that starts at that word, or *words*,
	which then follow one to a line. It reads the plan, and opens no mport.

# ARGUMENTS

_PEER_
	A name in the plan, or an id.

_NODE_/_PORT_
	A port of a device. A node with one link needs no _PORT_. Without a plan the
	neighbour is *partner*, and an endpoint further off goes by its id.

Numbers
	Decimal, or hex after *0x*. A leading 0 is not octal.

_BYTES_, _LENGTH_, _SIZE_
	These may end in *K*, *M* or *G*, for KiB, MiB or GiB.

_SECONDS_
	These may have a fraction.

_INFO_
	A doorbell's 16 bits, or *ti:*_REGISTER_._BIT_ for a TI DSP.

# OUTPUT

Text and JSON have the same fields, and keys are only ever added. An absent
value is *null*, or *-* in text. A byte that is not UTF-8 prints as *\\x*_NN_. In
text and in messages, so do control characters.

Commands that read memory print it as bare bytes; as a hex dump on a terminal or
with *--hex*; and with *-j* as *address*, *length* and *data*, which is in hex.

Commands that wait for traffic print *ready* on standard error once they can
take it.

# EXIT STATUS

*0*
	Done.

*1*
	Bad usage, a bad plan, or unreadable input.

*2*
	Failed, or there are findings.

# ENVIRONMENT

*RIOVC_PLAN*
	The default for *--plan*.

*riovc*(7) has the library's variables, which hold here too.

# EXAMPLES

The examples in these pages use _box.yaml_, the plan in *riovc-plan*(5). To try
them with no board, start a shell on a simulated fabric:

; test: bare
```
rioctl sim run box.yaml -- bash
```

List the mports, and move a file between two of them:

```
rioctl mport
rioctl -n pe2 vc recv data --from pe1 >copy &
rioctl -n pe1 vc send data --to pe2 <box.yaml
wait $! && cmp box.yaml copy
```

# SEE ALSO

*riovc-plan*(5), *riovc*(7), *rioctl-db*(8), *rioctl-decode*(8),
*rioctl-dma*(8), *rioctl-doctor*(8), *rioctl-err*(8), *rioctl-fabric*(8),
*rioctl-gather*(8), *rioctl-group*(8), *rioctl-link*(8), *rioctl-mbox*(8),
*rioctl-mcast*(8), *rioctl-monitor*(8), *rioctl-mport*(8), *rioctl-perf*(8),
*rioctl-reg*(8), *rioctl-route*(8), *rioctl-sim*(8), *rioctl-vc*(8),
*rioctl-window*(8), *riovcd*(8)
