rioctl-gather(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-gather - merge framed streams from acquisition cards

# SYNOPSIS

*rioctl gather recv* [_OPTION_...] [_SOURCE_...]

*rioctl gather send* [_OPTION_...] [_SOURCE_]

*rioctl gather decode* [_OPTION_...] _FILE_

# DESCRIPTION

A _SOURCE_ is an entry of the plan's *gather* list. *recv* and *send* need
*CAP_SYS_RAWIO*. Either may start first, and a source that takes credit waits
for the host. One without credit does not, and what it sends before *recv* is
ready is gone.

# COMMANDS

## recv

Merge the named sources, or all that go to this computer. It prints *ready* on
standard error, and ends at a signal too. Counts start at a source's first good
frame.

*--count* _N_
	End once _N_ frames are delivered or lost. A loss shows only when a
	later frame arrives, so give *--idle* too where frames can be lost.

*--idle* _SECONDS_
	End once no frame has come for this long.

## send

Be a software source, which sends standard input. _SOURCE_ may be left out if
this computer has only one. A source on a simulated *fpga* is fed from the local
mport, and that FPGA speaks to the host.

*--size* _BYTES_
	Of each payload: 64 to 4096, the default. The last two are resized so
	that none is under 64. Input of 1 to 63 bytes is refused.

*--count* _N_
	Send _N_ frames of counting words instead.

*--first* _N_
	The first sequence number; 0 by default.

*--to-card* _N_
	The destination, or 0xff for all; the source's *host-card* by default.

*--control*
	Send control frames.

*--rate* _N_
	At most _N_ frames a second.

*--timeout* _SECONDS_
	Fail if the host takes nothing for this long.

*--stats*
	Report *frames*, *bytes*, *in_doubt*, *updates*, *requests* and *moves*
	on standard error.

*--file* _FILE_
	Write the frames here, addressed to all, and use no fabric.

*--card* _N_
	With *--file*, the source card; 0 by default.

## decode

Read bare frames from a file, a pipe or *-*, in constant memory. It needs no
plan or mport.

*--card* _N_
	Drop the frames for other cards, as this host would. By default it takes
	all.

# OPTIONS

*recv* and *decode* take these. A _FILE_ of *-* is standard output, and the
report then goes to standard error.

*--record* _FILE_
	Write the good frames, for *decode*. Those for other cards are there
	too, so that they leave no gaps.

*-o*, *--output* _FILE_
	Write the payloads of data frames, as they are merged.

*--split* _DIR_
	The same, in _DIR_/card-_N_ for each source.

*--errors* _DIR_
	Save each frame that fails a CRC as _DIR_/crc-NNNN.bin, with up to 64
	bytes on each side. It prints the file as *saved*, with the *source*,
	the *offset* and the bytes *before* the frame.

*--errors-max* _N_
	Save no more than _N_; 100 by default.

*--list*
	Print a line for each frame, with *offset*, *type*, *source*,
	*destination*, *sequence* and *length*.

# OUTPUT

*recv* and *decode* end with a line for each source, which has its *name*, its
*card* and these counts. The last line is JSON, also without *-j*, and has the
totals of the first four.

*frames*, *bytes*
	Frames delivered, and their payloads' bytes.

*crc_errors*
	Frames that fail a CRC, are cut short, or have a field out of range.

*lost*
	Sequence numbers that are missing, CRC drops included.

*repeats*, *restarts*
	Frames up to 1024 behind the last good one, which are dropped; and
	longer steps back, which are delivered.

*foreign*, *misplaced*
	Frames for another card, and frames in the ring of another source. Both
	are dropped.

*overruns*
	Times that a card wrote over what was not yet read.

*updates*, *requests*
	Credit updates sent, and requests for one.

*skipped*
	Bytes that belong to no good frame.

*sync*, *sync_losses*
	*locked* or *searching*, and how often it fell back.

# EXIT STATUS

As for *rioctl*(8). Loss does not change it.

*recv* exits 2 if it ends short of *--count*. *decode* exits 0 whatever the file
holds: 1 if it cannot read, and 2 if it cannot write. *send* exits 0 once the
host's memory has the last position, and 2 if any write went unacknowledged.
Only the host's counts prove that every frame arrived.

# EXAMPLES

Record 100 frames of a simulated card, and check the record:

; test: shows="frames":100,"bytes":409600,"crc_errors":0,"lost":0
```
rioctl gather send adc0 --count 100 &
rioctl gather recv --count 100 --record run.frames
rioctl gather decode run.frames
```

# SEE ALSO

*riovc_gather_open*(3), *riovc-plan*(5), *rioctl*(8)

The guides _gather.md_ and _gather-card.md_.
