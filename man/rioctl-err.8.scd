rioctl-err(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-err - arm, read and clear the error counters of RapidIO ports

# SYNOPSIS

*rioctl err* [*show* [*--all*] [_NODE_/_PORT_]]

*rioctl err set* _OPTION_... [_NODE_/_PORT_]

*rioctl err apply*

*rioctl err clear* [*--all*] [_NODE_/_PORT_]

*rioctl err inject* *--unconfirmed* [_OPTION_...] [_NODE_/_PORT_]

*rioctl err list*

# DESCRIPTION

A port counts and captures nothing until it is armed. It has one 8-bit counter,
to which each enabled error adds 1, and which leaks at a fixed rate. So
*--tolerate* is the rate that does no harm, and the thresholds are bursts beyond
it.

The default port is the mport's own. All but *list* need *CAP_SYS_RAWIO*.

# COMMANDS

## show

Show a port's errors and their causes, its ackIDs, registers and settings, and
its captures: the port's own, and the last 8 in the driver's history. It changes
and unlocks nothing.

## set

Arm a port, and print what it reads back. What is not given stays as it is. A
TIME ends in *ns*, *us*, *ms* or *s*.

*--preset* *bringup*|*production*|*off*
	Fill in what no other option gives. *bringup* counts all errors,
	tolerates none, and has thresholds of 1 and 255. *production* counts
	CRC, symbol, ackID, protocol, time-out and logical errors, tolerates 1 a
	second, and has thresholds of 8 and 64. Both send port-writes *here*.
	*off* counts no link error, and has no thresholds.

*--errors* _NAME_,...
	Names from *list*, *all* or *none*. *+*_NAME_ and *-*_NAME_ change the
	set, and bare names replace the link errors. Only *-*_NAME_ or *-all*
	turns a logical error off.

*--tolerate* _RATE_
	Errors a second, or _N_*/min* or _N_*/h*; 0 for no leak. Hardware has
	the powers of ten from 0.0001 to 1000.

*--degraded* _N_, *--failed* _N_
	The thresholds: 1 to 255, or *off*.

*--cap* *2*|*4*|*16*|*off*
	How far the counter may pass *--failed*.

*--on-failed* *retry*|*stop*|*drop*|*drop-refused*
	What a failed port does with its output. Only a switch has the last.

*--link-timeout* _TIME_, *--response-timeout* _TIME_
	For an acknowledgement and for a response, up to 4.5 s. Only endpoints
	have the second.

*--ttl* _TIME_
	How long a packet may wait, or *off*: up to 100 ms on a switch, and 4.2
	s on Freescale.

*--retry-limit* _N_, *--logical-retry-limit* _N_
	Freescale's PRETCR and LRETCR: 1 to 255, or *off*.

*--port-writes* *here*|*keep*|_ID_
	Where the device reports. With *here* the driver watches the port.

*--poll* _TIME_
	Have the driver poll the port this often: 10 ms to 60 s, or *off*.

*--unconfirmed*
	Allow Freescale's *--ttl* and *--logical-retry-limit*, whose fields no
	manual confirms.

These are refused with status 1, before anything is written:

- *--failed* that is not above *--degraded*, or a threshold with no error to
  count;
- *--cap* or *--on-failed* with no *--failed*;
- *production* without *packet-crc*, *corrupt-symbol* or *protocol*;
- *--response-timeout* that is not above *--link-timeout* and *--ttl*, or on
  Freescale *--ttl* that is not above *--link-timeout*;
- a setting that the port lacks. With *--all* and in a plan, such a port leaves
  it out instead.

## apply

Set what the plan's *health* keys say: on the plan's host for every port, and on
any other node for its own. The systemd unit *riovc-health@*_N_ runs this with
_/etc/riovc/plan.yaml_ whenever _/dev/riovcN_ appears.

## clear

Clear a port's errors, captures and counter, and no setting.

## inject

Have a Freescale port damage what it sends, and then show what its partner saw.
The driver turns injection off when the time is up, or if the command is killed.

*--unconfirmed*
	Needed, since no manual confirms the fields of PnSLEICR.

*--lanes* _LIST_
	Such as 0,2; or *all*, or *together*. The default is 0.

*--spacing* _CHARACTERS_
	The longest gap between errors; 1M by default.

*--seconds* _SECONDS_
	How long; 5 by default. A signal ends it too.

## list

List the errors by name, with their likely causes.

# OPTIONS

*--all*
	For *show*, *set* and *clear*: every port that has a link.

*--devices*
	For those and *inject*: include DSPs and FPGAs that are not named.

# OUTPUT

*set* and *apply* print *ports*, each with:

*port*, *armed*
	Its name, and whether it counts any error.

*counting*
	*tolerate*, *degraded*, *failed*, *cap* and *on_failed*. A port's timers
	may be 34% off, hence *tolerate_min* and *tolerate_max*.

*limits*
	*link_timeout_us*, *response_timeout_us*, *ttl_us*, their
	*tolerance_percent*, *retry_limit*, *logical_retry_limit* and
	*port_writes_to*.

*link*, *logical*
	What is enabled, as *link_errors* and *logical_errors*.

*show* adds:

*state*, *errors*, *peak*, *detected*
	As in *rioctl-link*(8).

*ackid_in*, *ackid_outstanding*, *ackid_out*
	The ackIDs.

*registers*
	*escsr*, *edcsr*, *erecsr*, *ecacsr*, *ercsr*, *ertcsr*, *ltledcsr*,
	*ltleecsr*, *epwisr*, *iecsr* and *slcsr*.

*captures*
	Each has *error*, *layer*, *words*, *summary*, and a *packet* or a
	*symbol* as in *rioctl-decode*(8).

*inject* prints *port*, *sleicr*, *lanes*, *spacing*, *nominal_per_s* and
*seconds*; and of the *partner*, its *errors*, *at_least*, *detected*, *state*,
*counter* and *peak*.

*list* prints *errors*, each with *error*, *layer*, *mask*, *text* and *cause*.

# EXIT STATUS

As for *rioctl*(8).

# EXAMPLES

Arm every port, and tolerate more on one:

```
rioctl err set --all --preset production
rioctl err set sw0/1 --tolerate 10 --link-timeout 200us
```

Damage three packets, look at them, and clear the port:

; test: shows=packet-crc
```
rioctl err apply
rioctl sim fault pe1/0 --crc-errors 3
rioctl reg read 0 --peer pe1
rioctl err show pe1/0
rioctl err clear pe1/0
```

# SEE ALSO

*riovc_err_new*(3), *riovc-plan*(5), *rioctl*(8), *rioctl-link*(8),
*rioctl-monitor*(8)

The guide _links.md_, also for what Linux erases on a Freescale mport.
