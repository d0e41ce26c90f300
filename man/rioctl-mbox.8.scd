rioctl-mbox(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-mbox - send and receive bare RapidIO messages

# SYNOPSIS

*rioctl mbox send* [_OPTION_...] _PEER_ _MAILBOX_ [_FILE_]

*rioctl mbox recv* [_OPTION_...] _MAILBOX_

# DESCRIPTION

These take a whole mailbox, 0 to 3, which channels then cannot have. Messages
have no header, and can be lost or repeated. Both commands need *CAP_SYS_RAWIO*.

# COMMANDS

## send

Send _FILE_, or standard input. Zeros pad the last message to a multiple of 8
bytes. Success proves no arrival, and nothing slows down for the receiver.

*--size* _BYTES_
	Of each message: a multiple of 8 up to 4096, the default.

*--from-mailbox* _N_
	The mailbox to take here; _MAILBOX_ by default. A Tsi721 sends only to
	the mailbox with its own number, so this is for a Freescale unit, which
	has only mailbox 0.

*--timeout* _SECONDS_
	How long to wait for the mport; 10 by default.

## recv

Print *ready* on standard error, and then copy messages to standard output. A
signal ends it.

*--size* _BYTES_
	Print this much of each message, since mports report no length; 4096 by
	default.

*--depth* _N_
	Of the queue: a power of two up to 4096; 256 by default.

*--hex*
	Print a hex dump, as on a terminal.

*--idle*, *--count*, *--wake-after*, *--wake-delay*
	As for *listen* in *rioctl-db*(8).

# OUTPUT

With *-j*, *send* prints *peer*, *mailbox* and *sent*. *recv* ends with
*received* and *dropped*, on standard error, or with *-j* as the last line.

# EXIT STATUS

As for *rioctl*(8). A broken rule gives 1, and *recv* exits 2 if it dropped any.

# EXAMPLES

; test: shows=hello
```
rioctl -n pe1 mbox recv 1 --size 6 --count 1 2>log &
until grep -qs ready log; do sleep 0.1; done
echo hello | rioctl mbox send pe1 1
```

# SEE ALSO

*riovc_mbox_open*(3), *rioctl*(8), *rioctl-db*(8), *rioctl-vc*(8)
