riovcd(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

riovcd - steer RapidIO channels by name

# SYNOPSIS

*riovcd* [*-n* _NODE_] [*--plan* _PLAN_] [*--state* _DIR_] [*--group* _GROUP_]

# DESCRIPTION

Applications can open a channel by name alone. One node, the HOST, then decides
which two nodes it joins, and can suspend it or move an end while it runs; see
*rioctl-vc*(8). Data never passes through a daemon.

*riovcd* is its node's agent. If the plan gives that node *role: host*, it is
the HOST as well. Run one for each mport, in any order. It stays in the
foreground, logs to standard error, and needs *CAP_SYS_RAWIO*. Running channels
go on as they are when it ends or is killed.

Anyone may list channels, or open a name that the HOST does not manage. To open
one that it manages takes root, the daemon's user, or a member of *--group*. To
change a channel takes one of the first two.

# OPTIONS

*-n*, *--node* _NODE_
	The mport, by number or name: by default the only one, or the plan's
	host. It waits for the mport to have an id.

*--plan* _PLAN_
	The fabric's plan; *RIOVC_PLAN* by default. Only the HOST needs one, and
	reads it at the start.

*--state* _DIR_
	Where the HOST keeps the changes that commands have made.

*--group* _GROUP_
	Whose members may open the HOST's channels; *riovc* by default.

*-h*, *--help*
	Describe the options.

*-V*, *--version*
	Print the version.

# EXIT STATUS

*0*
	*SIGTERM*, *SIGINT* or *SIGHUP* ended it.

*1*
	Bad usage, a bad plan, or a state file that is damaged, is of a later
	version, or names a node that the plan lacks. The file is left alone.

*2*
	It failed, as when the mport has gone or already has a daemon.

# FILES

_/var/lib/riovc/NODE/channels.state_
	The HOST's changes, which lie on top of the plan. With *RIOVC_RUNDIR*
	set, the default directory is _state/NODE_ in that.

_/run/riovc/riovcd-ID.agent_, _/run/riovc/riovcd-ID.host_
	The sockets for applications and for *rioctl*. With *RIOVC_RUNDIR* set,
	they are in that.

_/etc/riovc/plan.yaml_
	The plan of the systemd unit *riovcd@*_N_, which runs the daemon for
	_/dev/riovcN_. A node without this file is an agent.

# EXAMPLES

; test: daemons shows=hello
```
for node in host pe1 pe2; do riovcd -n $node & done
rioctl vc create log --ends pe1,pe2
echo hello | rioctl -n pe1 vc send log &
rioctl -n pe2 vc recv log
```

# SEE ALSO

*riovc_open*(3), *riovc-plan*(5), *riovc*(7), *rioctl-vc*(8)

The guide _control.md_ has the failures, limits and formats.
