rioctl-link(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-link - show, set, repair and test RapidIO links

# SYNOPSIS

*rioctl link* [*show* [*--devices*] [_NODE_/_PORT_]]

*rioctl link set* _OPTION_... [_NODE_/_PORT_]

*rioctl link recover* [_OPTION_...] [_NODE_/_PORT_]

*rioctl link test* [_OPTION_...] _PEER_

# DESCRIPTION

These commands need *CAP_SYS_RAWIO*. They read ports from the mport outward, and
send nothing through one that is down or stopped, since that can hang a PowerPC
host. To find out what is wrong, start with *rioctl-doctor*(8).

# COMMANDS

## show

Show both ends of one link, or of all.

*--devices*
	Include DSPs and FPGAs. Otherwise one is left alone unless it is named,
	or its node has a *health* key.

## set

Change a port, by default the mport's own, and show its link. Packets on the
link may be lost meanwhile; channels send theirs again.

*--enable*
	Turn the port on, lift a lockout, and let more than maintenance pass.

*--disable*
	Turn its drivers off.

*--retrain*
	Take the link down and up again.

*--lanes* *any*|*1*|*2*|*4*|*redundant*
	Force a width. *redundant* is one lane, and not the first.

*--gbaud* *any*|*1.25*|*2.5*|*3.125*|*5*|*6.25*|*10.3125*|*12.5*
	Force a rate, on a port that has the Control 2 register.

*--force*
	Allow a change that could cut off the only way to the port.

## recover

Repair the link that is named, or every link that needs it, nearest first. It
realigns ackIDs, ends the stopped states, a lockout and Freescale's drain,
proves the link, and clears its errors.

*--up-to* *realign*|*retrain*|*reset*
	Try each remedy up to this one: by default *realign*, or *reset* with
	*--auto*. A reset restarts the partner's whole device, and goes to a
	switch only if the link is named.

*--partner-port* _PORT_
	The partner's port, if there is no plan. A stopped partner cannot be
	asked.

*--partner-pcr* _VALUE_
	The usual PnPCR of a Freescale partner that drains. It answers no read,
	and the register's other bits must be kept.

*--devices*
	As for *show*.

*--auto*
	Stay, and repair links as they break. A link that breaks again waits 1
	second, then 2, and so on up to 64, until it has held for a minute.
	Locked-out and disabled ports are left alone.

*--evidence* _DIR_
	Where *--auto* saves a bundle for *rioctl-doctor*(8) before each repair:
	*RIOVC_RUNDIR* if that is set, or else _/var/log/riovc_. It keeps the
	first 16 and the last 48.

*--interval* _SECONDS_
	How often *--auto* looks; 0.2 by default.

*--count* _N_, *--seconds* _SECONDS_
	End *--auto* after so many repairs, or after so long.

## test

Write patterns to a peer's memory, read them back, and count the errors for
each. Another mport of this machine needs no *--address*, and any other Linux
node may run *--serve* instead.

Meanwhile the ports on the way count every error and have no thresholds. They
get their settings back at the end, and on the usual signals. After *SIGKILL* or
a crash, run *rioctl err apply*.

*--address* _ADDRESS_, *--size* _BYTES_
	Memory that the peer can spare, which is overwritten: up to 1 MiB, and
	64 KiB by default.

*--seconds* _SECONDS_, *--bytes* _BYTES_
	How long to send each pattern; 1 second by default.

*--pattern* *counting*|*fixed*|*random*|*all*
	What to send; *all* by default.

*--word* _N_
	The word of *fixed*, which alternates with its complement; 0xb5b5b5b5 by
	default.

*--method* *dma*|*window*|*channel*|*auto*
	By default the first that the mport has. *channel* needs a peer that
	runs Linux.

*--no-verify*
	Do not read back. An *fpga* never is.

*--serve*
	Be the far end of one test by a channel.

*--sweep*
	Measure goodput with no errors, and then with errors injected ever
	closer.

*--spacings* _LIST_
	Those of *--sweep*, in characters; 1M,256K,64K,16K,4K,2K by default.

*--at* _NODE_/_PORT_
	Inject there; by default at the first Freescale port on the way.

*--unconfirmed*, *--lanes* _LIST_
	As for *inject* in *rioctl-err*(8). A sweep needs the first.

*--timeout*, *--peer-timeout*, *--window*, *--ack*, *--path*, *--spin*,
*--wake-after*, *--wake-delay*
	For a test by a channel, as in *rioctl-vc*(8).

# OUTPUT

## Of show and set

Each of *links* has two *ends*, with:

*port*, *lanes*, *gbaud*
	Its name, width and rate.

*state*
	The first that is true of *disabled*, *down*, *locked-out*, *stopped*,
	*draining*, *failed*, *maintenance-only*, *degraded* and *ok*; see
	*riovc_link_state*(3). A port that was not read is *unasked*, *blocked*,
	*no-route*, *silent* or *wrong-part*, and *unread* says *why*.

*errors*, *peak*
	The leaky counter, and the most that it has held. Both are absent for a
	port that is not armed.

*detected*
	Each *error*, with its *layer*, *mask*, *text* and likely *cause*.
	*unit* names the block of a TI part that raised it.

## Of recover

Each of *links* has *port*, *partner*, *ok*, *remedy*, *repaired*, *discarded*,
*link_requests*, *passes* and *why*. *discarded* counts packets that the near
end had not got across.

With *--auto*, each line has a *time* and an *event*. A *repair* has those keys,
its *reason* and its *evidence*. A *backoff* has *port* and *pause_seconds*.

## Of test

Each of *patterns* has *pattern*, *method*, *complete*, *bytes*, *mb_per_s*,
*mismatches* in bytes, *errors* and *ports*. The total of *errors* counts a
damaged packet at both ends of its link. Each of *ports* has *port*, *errors*,
*detected*, and *at_least* for a count that may be short. A sweep prints
*steps*, which add *spacing* and *injector*.

# EXIT STATUS

As for *rioctl*(8). *recover* exits 2 if a link is still broken, and *test* if
there was a mismatch or an error.

# EXAMPLES

Repair a link after its board was reset:

```
rioctl sim reset pe1
rioctl link recover
rioctl link show pe1/0
```

Hold a link to one lane, and test it:

; test: shows=random
```
rioctl link set sw0/1 --lanes 1
rioctl link test pe1 --bytes 64K
```

# SEE ALSO

*riovc_link_recover*(3), *rioctl*(8), *rioctl-doctor*(8), *rioctl-err*(8),
*rioctl-monitor*(8)

The guide _links.md_.
