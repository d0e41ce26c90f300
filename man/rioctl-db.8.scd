rioctl-db(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-db - ring and hear RapidIO doorbells

# SYNOPSIS

*rioctl db send* [*--count* _N_] [*--rate* _N_] _PEER_ _INFO_

*rioctl db listen* [_OPTION_...]

# DESCRIPTION

A doorbell carries 16 bits, and nothing says whether it arrived. Both commands
need *CAP_SYS_RAWIO*.

# COMMANDS

## send

Ring a peer. A value that TI reserves is refused for a peer that the plan calls
a *c6472* or *c6474*.

*--count* _N_
	Ring this many times; 1 by default.

*--rate* _N_
	At most this many a second, or 0 for no limit. The default is 50000,
	since an mport that falls 512 behind loses doorbells uncounted.

## listen

Take every unclaimed value, print *ready* on standard error, and then print a
line for each doorbell. *SIGINT*, *SIGTERM* and *SIGHUP* end it.

*--idle* _SECONDS_
	End once none has come for this long.

*--count* _N_
	End once this many are received or dropped.

*--first* _INFO_, *--last* _INFO_
	With both, take just this range, and fail if any of it is taken. With
	one, take what is unclaimed from or up to it.

*--depth* _N_
	Of the queue: a power of two up to 1048576; 65536 by default.

*--wake-after* _N_
	Wake once this many wait; 1 by default. With 0 it polls.

*--wake-delay* _MICROSECONDS_
	Or this long after the first; 100 by default.

*-q*, *--quiet*
	Print only the counts.

# OUTPUT

With *-j*, *send* prints *peer*, *info* and *sent*.

A line of *listen* has *source*, *destid* and *info*. Its last line is JSON,
also without *-j*, and has *received* and *dropped*.

# EXIT STATUS

As for *rioctl*(8). A broken rule gives 1, and dropped doorbells leave it 0.

# EXAMPLES

; test: shows="received":3
```
rioctl -n pe1 db listen --count 3 2>log &
until grep -qs ready log; do sleep 0.1; done
rioctl db send pe1 0x42 --count 3
```

# SEE ALSO

*riovc_db_open*(3), *rioctl*(8), *rioctl-dma*(8), *rioctl-mbox*(8)
