rioctl-mport(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-mport - show and set up this machine's RapidIO ports

# SYNOPSIS

*rioctl mport* [*show*]

*rioctl mport set* [*--id* _ID_] [*--mailbox* _N_] [*--grant*
_USER_] [*--revoke* _USER_]

# COMMANDS

## show

List mports, then their services, grants, traffic and endpoints. An endpoint is
one program's use of an mport. Without *-n* it covers every mport.

## set

Give an mport its id or its mailbox, or grant the direct path. It needs
*CAP_SYS_RAWIO*, and at least one option.

*--id* _ID_
	Take this id, and enable the port, which is all that two boards on one
	cable need. It cannot change while programs use the mport, nor on a
	Tsi721 whose mailbox has been opened.

*--mailbox* _N_
	Carry channels in this mailbox, 0 to 3. Every node must use the same
	one, and a Freescale unit has only mailbox 0. It cannot change while
	programs use the mport.

*--grant* _USER_
	Let this user's channels take the direct path on this mport. _USER_ is a
	name or an id. An mport holds 64 grants, until the driver is unloaded.

*--revoke* _USER_
	Take that back, for channels that have yet to take the path.

# OUTPUT

*show* prints *mports*, each with:

*name*, *index*
	*index* is the _N_ of _/dev/riovcN_.

*identity*
	Register 0x00: the device and its vendor.

*id*, *id_bits*
	*id* is *null* until it is set.

*link*
	*up* or *down*.

*mailbox*, *mailbox_open*, *mailbox_taken*
	The mailbox that carries channels; whether riovc holds it, or another
	driver does.

*drops*
	A count of frames for each reason, such as *rx_ring_full*. Text leaves
	out zeros.

*services*
	Whether it has *dma*, *inbound_windows* and *outbound_windows*.

*grants*
	The *uid* and *user* of those who may take the direct path.

*traffic*
	*tx_messages*, *tx_frames*, *rx_messages*, *rx_frames*, *nudges* and
	*reopens*. A nudge is sent to flush out a lost completion, and a halted
	mailbox is reopened.

*interrupts*
	*rx_interrupts*; *rx_idle_interrupts*, which found no message; and
	*rx_polled*, the messages that the driver's timer found.

*watcher*
	*port_writes*, *events*, and *events_dropped* at the rate limit.

*endpoints*
	*endpoint*, *pid*, *uid*, *pool_size* in bytes, *channels* and *drops*.

# EXIT STATUS

As for *rioctl*(8).

# EXAMPLES

Give an mport its id, on a fabric that nobody has set up:

; test: cold
```
rioctl -n pe1 mport set --id 1
rioctl -n pe1 mport show
```

Let the user with id 1000 take the direct path:

```
rioctl mport set --grant 1000
```

# SEE ALSO

*riovc_mport_open*(3), *rioctl*(8), *rioctl-fabric*(8)
