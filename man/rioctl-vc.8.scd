rioctl-vc(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-vc - use and steer named, lossless channels

# SYNOPSIS

*rioctl vc* [*show* [_NAME_]]

*rioctl vc send* [_OPTION_...] _NAME_

*rioctl vc recv* [_OPTION_...] _NAME_

*rioctl vc create* *--ends* _A_,_B_ [*--window* _FRAMES_] _NAME_

*rioctl vc move* *--from* _NODE_ *--to* _NODE_ _NAME_

*rioctl vc suspend* _NAME_

*rioctl vc resume* _NAME_

*rioctl vc delete* _NAME_

# DESCRIPTION

A channel joins two processes on two nodes under a name of 1 to 63 bytes. *send*
and *recv* are its two ends, and either may start first. A peer that the plan
calls a switch, DSP or FPGA is refused, and nothing is sent to it.

With no *--to* or *--from*, the HOST decides the peer, and may suspend, move or
delete the channel. Until it does, or with no *riovcd*(8), the plan's entry for
_NAME_ decides:

- If it has this node as an end, the peer is the other end.
- If there is no such entry, the peer is whoever names this node.
- If it has other ends, this is a spare until an end is moved here. Without
  *--timeout*, it exits 1 if this node has no *riovcd* within 5 seconds.

# COMMANDS

## show

List the ends that are open on this machine; without *-n*, on every mport. A
_NAME_ that matches nothing gives an empty list.

On the HOST's node, the HOST's channels come first, fabric-wide. It asks each
agent afresh, and waits 3 seconds for one that is silent.

## send

Copy standard input to a channel. Idle input, a slow reader and a suspension
never time out.

*--to* _PEER_
	The other end.

*--size* _BYTES_
	Make every message but the last this long: 1 byte to 256 MiB. Without
	it, input leaves as it comes, in messages of up to 4088 bytes.

A sender that is moved away may have read more than it delivered. If its input
is a file, it seeks back to the first byte that it did not deliver, so a second
sender on the same open file sends the rest. From a pipe those bytes are gone,
and the next sender must start at the count that this one gives. If the input
ends before a moved receiver has connected, the sender waits up to
*--peer-timeout* to tell it so, and exits 0 either way.

## recv

Copy a channel to standard output.

*--from* _PEER_
	The other end.

## create

Have the HOST join whoever opens _NAME_ on two nodes, before or after, and set
up their route.

*--ends* _A_,_B_
	The two nodes.

*--window* _FRAMES_
	Each end's, unless its application chooses one.

## suspend

Hold both ends' data. Nothing is discarded.

## resume

Let it go again.

## move

Take one end to another node, between two messages. The other end notices
nothing.

*--from* _NODE_
	The end to replace.

*--to* _NODE_
	The node that takes its place.

## delete

Deliver what was accepted, and end the channel. It shows as *DEL* while an
application holds messages of it.

# OPTIONS

## Of create, suspend, resume, move and delete

These run on the HOST, as root or as the daemon's user. They print nothing, and
return once the agents and the running applications have confirmed the change.

*--timeout* _SECONDS_
	Limit the wait: 30 by default, and 3 for a daemon that is silent. The
	message then says whether nothing was changed, or the change is recorded
	and will still take effect.

## Of send and recv

*--bond*
	At both ends: use every link between the two boards of the plan. _PEER_
	is then the other board, or any of its mports. The HOST does not steer a
	bond.

*--spare* _A_,_B_
	With *--bond*: send on the links of these mports only in place of
	others.

*--progress*
	Report each second, also into a pipe or file, and at the end.

*--stats*
	Report at the end.

*-q*, *--quiet*
	Draw no progress line on a terminal.

## Of any channel

*send* and *recv* take these, and so do the commands of other objects that open
channels.

*--timeout* _SECONDS_
	How long to wait for the peer to open its end, and again after each
	move. There is no limit by default.

*--peer-timeout* _SECONDS_
	A node that is silent this long counts as dead: at least 1, and 10 by
	default.

*--window* _FRAMES_
	Room at this end: 1 to 4096. The default is the plan's, else 64.

*--ack* *adaptive*|*half-queue*
	When this end acknowledges; see *riovc_options_set*(3). The default is
	*adaptive*.

*--path* *auto*|*mailbox*
	*auto* takes the direct path where it can, and is the default unless
	*RIOVC_DIRECT* is 0.

*--spin* _MICROSECONDS_
	Poll this long before sleeping; 0 by default.

*--wake-after* _FRAMES_
	Wake once this many wait: 1, the default, to 2048.

*--wake-delay* _MICROSECONDS_
	Or this long after the first; 100 by default.

# OUTPUT

## Open ends

*show* prints *channels*, each with:

*name*, *node*, *pid*
	The channel, the local mport's name, and the process.

*peer*, *peer_name*
	The peer's id, and its name in the plan.

*state*
	*UC*, *URP* or *UBB* while connecting; *NM* normal; *CGST* out of
	credit; *HG* suspended; *DEL* closed.

*path*, *receive_path*
	*mailbox* or *direct*, for sending and for receiving.

*path_reason*
	Why it sends by that path, as a sentence.

*window*, *credit*
	Frames that this end has room for in all, and that it may send now.

*retransmits*
	Frames sent again.

*traffic*
	*mport*, *endpoint*, *tx_frames*, *tx_bytes*, *rx_frames* and
	*rx_bytes*, as the driver counts them.

## The HOST's channels

*name*, *state*
	*DEL* or *HG* if the HOST says so. Else *UC* until each reachable end is
	connected to the other.

*note*
	Such as "no application on pe2", or *null*.

*path*, *window*, *credit*
	Of the end that has sent more.

*frames*, *bytes*, *retransmits*
	Sent, by both ends together.

*ends*
	For each: *node*, *id*, *reachable*, *application*, *state*, *path*,
	*receive_path*, *window*, *credit*, *retransmits*, *pid*, *tx_frames*,
	*tx_bytes*, *rx_frames* and *rx_bytes*.

## Reports of send and recv

These go to standard error.

*event*
	*progress*, *done* or *failed*.

*bytes*, *messages*
	Acknowledged to a sender, or written out by a receiver.

*seconds*, *retransmits*, *congestions*, *duplicates*, *acks*
	So far.

*name*, *state*, *path*, *receive_path*, *path_reason*
	As above.

*links*
	For each link of a bond: the two mports as *node* and *peer_name*; its
	*state*, as in *riovc_bond_stat*(3); whether it is *carrying* now; the
	*bytes* that it has carried, and their *share* of 1; its *path*; its
	*failures*; the frames *taken_over* from another link; and its
	*retransmits*.

# EXIT STATUS

As for *rioctl*(8). For *send* and *recv*:

The input ends, and all is acknowledged
	Both exit 0.

The other end is moved
	Either goes on, with the new peer.

This end is moved away, or the channel is deleted
	*send* exits 2, having delivered what it counts. *recv* exits 0, having
	written all that came.

The input cannot be read
	*send* exits 1, and *recv* 2.

The output is closed or full
	Both exit 2.

The peer is killed, restarts or falls silent, or the mport is removed
	Either exits 2.

*SIGINT*, *SIGTERM* or *SIGHUP*
	Either dies of that signal, and its peer exits 2.

After a failure, the sender says how many bytes are known to have arrived and
how many are in doubt, and the receiver says how many it wrote. An
acknowledgement means that the receiving process has the data, so a sender can
finish before the receiver's last writes fail: only the receiver's status proves
the copy. A producer that crashes looks like the end of the input, as in any
pipeline.

# EXAMPLES

Copy a file over a channel of the plan, which names the peers:

```
rioctl -n pe2 vc recv range-data >copy &
rioctl -j -n pe1 vc send range-data --stats <box.yaml
wait $! && cmp box.yaml copy
```

Have the HOST make a channel, and move its receiving end:

; test: daemons shows=hello
```
for node in host pe1 pe2 pe3; do riovcd -n $node & done
rioctl vc create log --ends pe1,pe2
rioctl vc move log --from pe2 --to pe3
rioctl vc show log
echo hello | rioctl -n pe1 vc send log &
rioctl -n pe3 vc recv log
```

Bond two links between two computers:

; test: bare shows=hello
```
cat >pair.yaml <<EOF
version: 1
nodes:
  - {name: a0, part: tsi721, id: 1, board: left}
  - {name: a1, part: tsi721, id: 2, board: left}
  - {name: b0, part: tsi721, id: 3, board: right}
  - {name: b1, part: tsi721, id: 4, board: right}
links: [{ends: [a0/0, b0/0]}, {ends: [a1/0, b1/0]}]
EOF
rioctl sim run pair.yaml -- sh -c '
    echo hello | rioctl -n a0 vc send x --bond --to right --stats &
    rioctl -n b0 vc recv x --bond --from left; wait'
```

# SEE ALSO

*riovc_open*(3), *riovc-plan*(5), *rioctl*(8), *rioctl-group*(8),
*rioctl-perf*(8), *riovcd*(8)
