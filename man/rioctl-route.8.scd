rioctl-route(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-route - show and set the routes of RapidIO switches

# SYNOPSIS

*rioctl route* [*show* [_SWITCH_]]

*rioctl route set* _SWITCH_ _PEER_ _PORT_

*rioctl route del* _SWITCH_ _PEER_

# DESCRIPTION

A _SWITCH_ goes by the name that *rioctl fabric scan* gives it. Each command
begins with a scan, and needs *CAP_SYS_RAWIO*. The next *rioctl fabric apply*
undoes a change, unless the plan has it under *routes*.

# COMMANDS

## show

List the routes of one switch, or of all. With 16-bit ids and no switch named,
it reads only near the ids that are in use.

## set

Send the id of _PEER_ by _PORT_.

## del

Remove the route for that id.

# OPTIONS

*--as*, *--patience*, *--break-locks*, *--scratch-id*
	As in *rioctl-fabric*(8).

# OUTPUT

*show* prints *routes*, each with its *switch*, the ids from *first* to *last*,
the *port*, and the *node* that has the id.

# EXIT STATUS

As for *rioctl*(8).

# EXAMPLES

; test: shows=sw0
```
rioctl route del sw0 pe3
rioctl route set sw0 pe3 3
rioctl route show sw0
```

# SEE ALSO

*riovc_fabric_trace*(3), *riovc-plan*(5), *rioctl*(8), *rioctl-fabric*(8)
