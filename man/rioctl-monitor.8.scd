rioctl-monitor(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-monitor - follow link events, error rates and frames

# SYNOPSIS

*rioctl monitor* [_OPTION_...] [_NODE_/_PORT_...]

# DESCRIPTION

The monitor follows one mport. It prints *ready* on standard error, and then
each event of the mport, or of the ports that are named. The table and the
metrics cover those ports, and by default the mport's own. Its last line on
standard error counts what it took and lost.

It changes no setting, so arm the ports with *rioctl-err*(8) first. It needs
*CAP_SYS_RAWIO*, and unless *--once* is given, *CAP_NET_ADMIN*.

# OPTIONS

*--all*
	Cover every port, but for DSPs and FPGAs that the plan gives no error
	settings.

*--poll*
	Have the driver poll those ports until the monitor ends. Without it,
	only a port-write tells of a remote port.

*--interval* _SECONDS_
	Between polls, tables and metrics files: 0.01 to 3600, and 1 by default.

*--history*
	Start with the events that the driver has kept.

*--count* _N_, *--idle* _SECONDS_
	End after so many events and captured messages, or after so long with
	none.

*--once*
	Give the history, one table or one metrics file, and end.

*-q*, *--quiet*
	Print no events.

The next three go together, but only one can have standard output, which is *-*.

*--live*
	Show a table of error rates instead of events. On a terminal it is
	redrawn in place.

*--prometheus* _FILE_
	Keep metrics in this file, for node_exporter's textfile collector. It is
	replaced whole each time.

*--capture* _FILE_
	Write the channels' frames and the captured packets as pcap, for
	Wireshark with the dissector _riovc.lua_. Payloads that take the direct
	path are not captured; set *RIOVC_DIRECT* to 0 for the programs to see
	them.

*--snap* _BYTES_
	Capture this much of each message: 8 to 4096, the default.

*--depth* _N_
	How many messages may wait: a power of two, 4096 by default.

# OUTPUT

Each line has a *type* and a *time* in UTC. An *event* has:

*time_ns*, *mport*, *sequence*
	When the driver read the port, and the event's number on its mport.

*port*
	Its name, or *null* if the driver cannot reach it.

*causes*
	A list, such as *link-down* and *degraded*.

*state*, *counter*, *peak*
	Of the port; *null* if it could not be read.

*errors*, *captures*
	As *detected* and *captures* in *rioctl-err*(8).

*port_write*
	Its *tag*, its *port_number*, and the errors that it *reported*.

*history*, *cleared*
	It comes from the history; the port's errors have been cleared since.

A *loss* says how many events the monitor *missed* by falling behind, and how
many the driver *dropped* at its rate limit, since the last such line.

A table is of the type *rates*. It has *missed*, *dropped*, the capture's
*overruns*, and *ports*, each with *port*, *state*, *lanes*, *gbaud*, *armed*,
*per_second*, *counter*, *peak*, *events* and *errors*. Hardware has only a
counter that leaks, so *per_second* is the least rate that explains the last two
readings.

# EXIT STATUS

As for *rioctl*(8). *SIGINT*, *SIGTERM* and *SIGHUP* end it with 0, after it has
written what was queued.

# EXAMPLES

; test: shows=riovc_port_state
```
rioctl err apply
rioctl monitor --history --once
rioctl monitor --all --live --once
rioctl monitor --all --once --prometheus -
```

# SEE ALSO

*riovc_monitor_open*(3), *riovc_tap_open*(3), *rioctl*(8), *rioctl-err*(8)

The guide _monitor.md_ lists the metrics, and has the capture's format.
