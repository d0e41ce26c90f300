rioctl-sim(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-sim - run and disturb a simulated RapidIO fabric

# SYNOPSIS

*rioctl sim run* [_OPTION_...] _PLAN_ *--* _COMMAND_...

*rioctl sim image* [*--cold*] _PLAN_

*rioctl sim* [*show*]

*rioctl sim fault* _OPTION_... _NODE_/_PORT_

*rioctl sim link* _NODE_/_PORT_ *up*|*down*

*rioctl sim reset* _NODE_

*rioctl sim pull* _NODE_

*rioctl sim insert* [*--id* _ID_] _NODE_

*rioctl sim remove* _NODE_

*rioctl sim read* _NODE_ _ADDRESS_ _LENGTH_

# DESCRIPTION

All but *run* and *image* act on the in-memory fabric that they run under, or
else on the kernel's, which _riovc_sim.ko_ holds. A _NODE_ is a name or an id.

# COMMANDS

## run

Build the fabric in memory and run _COMMAND_ on it, with no root, module or
board. _PLAN_ may be a pipe. Processes run in real time, so even with one seed a
run does not repeat exactly.

*--cold*
	Start as at power-on: no ids, no routes, and ports that pass only
	maintenance. Without it, each endpoint has its id, and switches and DSPs
	have their computed tables.

*--timed*
	Links take the time that their lanes and rate imply. Otherwise they take
	none.

*--harsh*
	Mports misbehave more: they lose interrupts and replay messages.

*--seed* _N_
	Seed the model's random choices; 0 by default.

*SIGHUP*, *SIGINT*, *SIGQUIT*, *SIGTERM*, *SIGALRM*, *SIGUSR1* and *SIGUSR2* are
passed on to _COMMAND_, and the fabric stays up until it exits. Whatever it
leaves running gets *SIGTERM* after 1 second, and *SIGKILL* after 3.

## image

Write the plan's image to standard output. Writing that to _/dev/riovc_sim_
creates the kernel's fabric.

*--cold*
	As for *run*.

## show

List the simulator's state.

## fault

Make a link lose, repeat or damage traffic. What is not given stays as it was,
and 0 ends a fault. _P_ is a fraction from 0 to 1, and a count or a rate is at
most 1000000.

The first three strike messages, doorbells and packets in both directions, spare
maintenance, and leave no trace in a port's registers.

*--drop* _P_
	Lose this fraction.

*--dup* _P_
	Deliver this fraction twice.

*--drop-doorbells* _P_
	Lose this fraction of doorbells alone.

The others strike what arrives at the port, or its device. The link sends a
damaged or retried packet again, so it is late but not lost.

*--crc-errors* _N_
	Corrupt the next _N_ transmissions, so one packet may be hit _N_ times.

*--crc-rate* _R_
	Corrupt _R_ a second, while they flow.

*--crc-pattern* *any*|*counting*|*fixed*|*random*
	Those two hit only such payloads.

*--crc-source* _ID_|*any*
	Those two hit only packets from this id.

*--symbol-errors* _N_
	Corrupt _N_ control symbols now.

*--lanes-lost* _N_
	Break _N_ lanes, up to 4. The link retrains at 2 lanes or 1, or stays
	down.

*--retries* _P_
	Answer this fraction of packets with a retry.

*--lose-link-requests* _N_
	Lose the next _N_ link-requests or link-responses.

*--unsolicited* _N_
	Send this endpoint _N_ stray responses.

*--port-writes* _N_
	Make the device send _N_ port-writes about this port.

*--interrupts* *normal*|*silent*|*storm*
	This mport raises no receive interrupt, or 10000 more each second.

*--answers* *any*|*own-id*|*none*
	With *own-id* an endpoint answers maintenance only for its base id. With
	*none* the link stays up, and all that arrives vanishes.

*--byte-order* *big*|*little*
	Of a DSP's registers, to reads and writes though not to maintenance.

*--seed* _N_
	Start the random choices from this.

## link

Pull a cable, or put it back.

## reset

Restart a node's ports, so that its links need *rioctl link recover*. Its id,
routes, settings and programs stay.

## pull

Pull a node's board, so that all its links go down.

## insert

Put it back as at power-on, with no id, routes, lock or tag.

*--id* _ID_
	The id that its strap pins give it.

## remove

Take an mport away for good.

## read

Copy a DSP's or an *fpga*'s RAM to standard output. It sends nothing on the
fabric.

# OUTPUT

*show* prints these lists:

*nodes*
	*name*, *part*, *id*, *mport*, and *state*, which is *ok*, *halted*,
	*pulled* or *removed*. Messages as *tx_messages*, *tx_failed*,
	*tx_flushed*, *rx_messages* and *rx_dropped*. Port-writes as *tx_pw*,
	*rx_pw* and *lost_pw*. Maintenance requests sent, *tx_maint*, and
	carried out, *rx_maint*.

*links*
	*port*, *peer*, *lanes*, *gbaud*, *drop*, *dup*, *drop_db*, and *state*,
	which is *up*, *down* or *stopped*. For both ways together: *messages*,
	*packets*, *dropped*, *duplicated*, *corrupted* and *retried*.

*endpoints*
	*name*; *windows_in* and *windows_out* in use; *transfers*, and those
	that *failed*. Bytes that it *stored* through windows, and that others
	have *written* to it and *read* from it. Packets and doorbells
	*refused*; an FPGA's *stalls*; doorbells as *tx_db*, *rx_db* and
	*lost_db*.

*started*
	Of each DSP that has started: *name*, *core*, *starts*, and *checksum*,
	zlib's CRC-32 of its RAM then.

*violations*
	Each has a *violation*: a line about something that a driver did and
	that would harm real hardware.

# EXIT STATUS

As for *rioctl*(8). *show* exits 2 if there is a violation. *run* exits with
that of _COMMAND_, which is 128 plus its number for a signal, or else with:

*1*
	Bad usage, or a bad plan.

*2*
	The fabric failed, or _COMMAND_ succeeded despite a violation.

*126*, *127*
	_COMMAND_ could not be run, or was not found.

# ENVIRONMENT

*run* gives _COMMAND_ these:

*RIOVC_FABRIC*
	The fabric's socket in *RIOVC_RUNDIR*, which the library then uses in
	place of _/dev/riovcN_.

*RIOVC_PLAN*
	The plan's absolute path, or that of a copy if it came through a pipe.

*RIOVC_RUNDIR*
	A private directory under *TMPDIR*, which is removed at the end.

*PATH*
	The caller's, with the directory of *rioctl* first.

# EXAMPLES

Move a file over a link that loses one message in twenty:

; test: bare
```
rioctl sim run box.yaml -- sh -ec '
    rioctl sim fault pe2/0 --drop 0.05
    rioctl -n pe2 vc recv data --from pe1 >copy &
    rioctl -n pe1 vc send data --to pe2 --size 16 <box.yaml
    wait $!; cmp box.yaml copy; rioctl sim show'
```

# SEE ALSO

*riovc-plan*(5), *rioctl*(8)

The guide _simulator.md_ says what the model does.
