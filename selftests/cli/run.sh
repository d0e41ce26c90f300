#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# rioctl sim run: what its command gets, and that nothing stays behind.

# The quoted scripts are for the shells on the fabric to expand.
# shellcheck disable=SC2016
# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN RIOVC_RUNDIR RIOVC_MPORT
cable=$PWD/selftests/plans/cable.yaml

is_gone() {
	[[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]]
}

# Every process in the file "pids" has ended, and so has the run's directory.
nothing_left() {
	local pid

	while read -r pid; do
		is_gone "$pid" || fail "process $pid is left"
	done <pids
	rmdir tmp
}

# start SCRIPT: in the background, where job control leaves SIGINT in force.
start() {
	mkdir tmp
	set -m
	TMPDIR=tmp rioctl sim run "$cable" -- bash -c "$1" &
	set +m
}

passes_on() {
	expect 7 '^to stderr$' rioctl sim run "$cable" -- sh -c 'cat; echo to stderr >&2; exit 7' <<<text >stdout
	says '^text$' stdout
	expect 126 'Permission denied' rioctl sim run "$cable" -- "$cable"
	expect 127 no-such-command rioctl sim run "$cable" -- no-such-command
	rioctl sim run "$cable" --cold echo --cold -j -- >stdout
	says '^--cold -j --$' stdout
}

environment() {
	PATH=/usr/bin:/bin "$(command -v rioctl)" sim run <(cat "$cable") -- \
		sh -ec 'cd "$RIOVC_RUNDIR"; rioctl --version >&2; cat "$RIOVC_PLAN"' | cmp - "$cable"
}

# signalled SIGNAL STATUS: in the middle of a transfer.
signalled() {
	start 'rioctl -n a vc send x --to b </dev/zero & echo $! >>pids
		echo $$ >>pids
		mkdir "$RIOVC_RUNDIR/state"
		exec rioctl -n b vc recv x > >(head -c 1 >begun; exec cat >/dev/null)'
	await test -s begun
	kill "-$1" $!
	ends "$2" $!
	nothing_left
}

killed() {
	start 'echo $$ >pid; exec sleep 100'
	await test -s pid
	kill -KILL $!
	await is_gone "$(<pid)"
}

# One finishes on the fabric, one obeys SIGTERM, and one must be killed.
leftovers() {
	start '(sleep 0.1; exec rioctl mport show >late) &
		(trap "touch warned; exit" TERM; sleep 100 & echo $! >>pids; wait) &
		(trap "" TERM; exec setsid sleep 100) & echo $! >>pids
		exit 3'
	ends 3 $!
	[[ -s late && -e warned ]]
	nothing_left
}

# A shell that execs leaves its own children to us.
bystander() {
	sh -c 'sleep 100 & echo $! >pid; exec rioctl sim run "$0" -- true' "$cable"
	expect 1 '' is_gone "$(<pid)"
	kill "$(<pid)"
}

check "arguments, input, output and status are passed on" passes_on
check "the command gets rioctl, a directory and the plan, even from a pipe" environment
check "SIGINT reaches the command, and nothing is left" signalled INT 130
check "so does SIGTERM" signalled TERM 143
check "so does SIGHUP" signalled HUP 129
check "SIGKILL takes the command along" killed
check "what the command leaves may finish, and is then ended" leftovers
check "a process that the command did not start is spared" bystander
finish
