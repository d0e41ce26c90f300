rioctl-perf(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-perf - measure a channel's latency and bandwidth

# SYNOPSIS

*rioctl perf lat* [_OPTION_...]

*rioctl perf bw* [_OPTION_...]

*rioctl perf serve* [_OPTION_...]

# DESCRIPTION

Every byte is checked. Without *--spin*, both sides sleep when idle. On a
simulated fabric the figures describe the simulator and this machine, and say
nothing of a board.

# COMMANDS

## lat

Measure half a round trip. It first warms up with up to 100 round trips, and
does not time filling and checking.

## bw

Measure a one-way stream, up to the last acknowledgement.

## serve

Be the other side of one run. It may start before or after.

*--from* _PEER_
	The measuring node; any by default.

# OPTIONS

*lat* and *bw* take these:

*--to* _PEER_
	The serving node. Without it the server must name this one with
	*--from*.

*--local*
	Start the server too, with the same options for path and waking. The
	peer must be an mport of this machine.

*--size* _BYTES_
	Of each message: 0 to 256 MiB. The default is 64 for *lat* and 4088 for
	*bw*.

*--count* _N_
	Of messages, up to 100 million. The default is 10000 for *lat* and 50000
	for *bw*, or fewer to move 256 MiB at most.

All three take these:

*--name* _NAME_
	The channel; *perf* by default.

*--timeout*, *--peer-timeout*, *--window*, *--ack*, *--path*, *--spin*,
*--wake-after*, *--wake-delay*
	As in *rioctl-vc*(8).

# OUTPUT

*test*, *node*, *peer*, *size*, *count*, *seconds*, *retransmits*,
*wrong_messages*
	Both tests.

*path*, *receive_path*, *path_reason*
	Both tests, as they ended.

*min_us*, *p50_us*, *p99_us*, *p999_us*, *max_us*, *mean_us*
	*lat*.

*mb_per_s*, *messages_per_s*
	*bw*. A MB is a million bytes.

*p1_mb_per_s*, *p50_mb_per_s*, *p99_mb_per_s*
	*bw*, over slices of 10 ms or more.

# EXIT STATUS

As for *rioctl*(8). Any wrong message gives 2.

# EXAMPLES

; test: shows=p50_us
```
rioctl -n pe2 perf serve &
rioctl -n pe1 perf lat --to pe2 --count 100
rioctl perf bw --to pe1 --local --count 1000
```

# SEE ALSO

*rioctl*(8), *rioctl-link*(8), *rioctl-vc*(8)
