rioctl-mcast(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-mcast - write once to many RapidIO nodes

# SYNOPSIS

*rioctl mcast* [*show* [_NAME_]]

*rioctl mcast write* [_OPTION_...] _NAME_ [_FILE_]

*rioctl mcast read* [_OPTION_...] _NAME_

# DESCRIPTION

A multicast is one write that the fabric copies to every member. The plan
describes it, and *rioctl fabric apply* sets the switches up. _NAME_ is its name
or id. *write* and *read* need *CAP_SYS_RAWIO*.

The writes are posted: nothing tells who has received one, and nothing repeats
one that was lost. A doorbell may overtake the data, so write a marker last, and
poll that. For a broadcast without loss, see *rioctl-group*(8).

# COMMANDS

## show

List the plan's multicasts. It reads only the plan.

## write

Copy _FILE_, or standard input, to every member. The mport must be the
multicast's sender, and have a DMA engine.

*--offset* _BYTES_
	Start this far into the range. Nothing may pass its end.

*--timeout* _SECONDS_
	Give up then.

## read

Be a member, print *ready* on standard error, and at the end print the range.
What was not written meanwhile is 0.

*--offset* _BYTES_, *--length* _BYTES_
	Print only this part of the range.

*--until-set* _OFFSET_
	End when this byte of the range is not 0.

*--until* _INFO_
	End at this doorbell.

*--for* _SECONDS_
	End then, as at *SIGINT*, *SIGTERM* or *SIGHUP*.

*--hex*
	Print a hex dump, as on a terminal.

# OUTPUT

*show* prints *multicasts*, each with *name*, *id*, *from*, *address*, *size*
and *members*, which have *member*, *id* and *part*. With *-j*, *write* prints
*name*, *id*, *address* and *length*.

# EXIT STATUS

As for *rioctl*(8). *read* exits 2 if the byte or the doorbell that it awaits
has not come.

# EXAMPLES

; test: shows=hello
```
rioctl mcast show
rioctl -n pe1 mcast read sync --length 5 --until-set 4 2>log &
until grep -qs ready log; do sleep 0.1; done
printf hello | rioctl -n host mcast write sync
```

# SEE ALSO

*riovc_mcast_join*(3), *riovc-plan*(5), *rioctl*(8), *rioctl-dma*(8),
*rioctl-fabric*(8)
