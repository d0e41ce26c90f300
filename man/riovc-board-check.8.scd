riovc-board-check(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc-board-check - try on two boards what riovc assumes of them

# SYNOPSIS

*riovc-board-check* [_OPTION_...] PEER_ID [_CHECK_...]

# DESCRIPTION

riovc assumes things about the silicon that no simulator can confirm. This tries
them, and prints what it saw and what that means. Run it as root on two boards
that have ids and routes, each with the other's id and with the same options.
Both print the whole report.

By default it runs the checks that change no setting: *link*, *mailbox*,
*doorbells*, *dma*, *direct* and *latency*. Name some to run only those.

# OPTIONS

*-n*, *--node* _NODE_
	The local mport, if there are several.

*--disruptive*
	Also break the link on purpose, in the checks *patterns*, *failed-dma*,
	*failed-send*, *outage* and *ackids*. Stop every other user of the link
	first. If a repair fails, it stays broken until the boards are reset.

*--count* _N_
	Messages in each stream: at least 100, and 100000 by default.

*--address* _ADDRESS_
	64 KiB on the fabric that no window has, in hex; 0x30000000 by default.

*--timeout* _SECONDS_
	For the other board, and for each step: 1 to 9999, and 300 by default.

*-h*, *--help*
	Describe the options.

# EXIT STATUS

*0*
	Nothing failed.

*1*
	Bad usage.

*2*
	A check failed, or could not run.

# EXAMPLES

On the board with id 1, while the one with id 2 names this one:

; test: syntax
```
riovc-board-check 2 | tee report.txt
```

# SEE ALSO

*riovc*(7), *rioctl*(8), *rioctl-doctor*(8)

The guide _board-check.md_ says what each check settles.
