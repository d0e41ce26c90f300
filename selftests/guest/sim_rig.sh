#!/bin/bash
# SPDX-License-Identifier: MIT
# selftests/vm/run itself, seen from the host: what it passes on, and what it
# fails a run for. A boot takes seconds, so each one serves several checks.
#
# riovc-test: host -

set -u
plan=selftests/plans/cable.yaml
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
count=0 failed=0

# guest ARGUMENT...: leaves the output in $work and the status in $status.
guest() {
	selftests/vm/run --no-driver "$@" >"$work/out" 2>"$work/err"
	status=$?
}

# check DESCRIPTION COMMAND...
check() {
	if "${@:2}"; then
		echo "ok $((++count)) $1"
		return
	fi
	echo "not ok $((++count)) $1"
	sed 's/^/# /' "$work/err"
	failed=1
}

# reported DESCRIPTION TEXT
reported() {
	check "$1" grep -qF -- "$2" "$work/err"
}

echo 'TAP version 13'

head -c 300000 /dev/urandom >"$work/in"
# shellcheck disable=SC2016 # the guest expands it
guest "$plan" -- sh -c 'cat; echo "$1" >&2; pwd >"$2"; exit 7' - "a  'b' \$c" "$work/cwd" \
	<"$work/in"
check 'the status is passed on' test "$status" = 7
check 'standard input and output carry any bytes' cmp -s "$work/in" "$work/out"
check 'arguments and standard error are intact' test "$(<"$work/err")" = "a  'b' \$c"
check 'the guest shares the directory and files' test "$(<"$work/cwd")" = "$(pwd -P)"

# shellcheck disable=SC2016
guest --gentle "$plan" -- sh -c 'insmod "$RIOVC_MODULES/riovc_sim_test.ko" scenario=violations &&
	echo succeeded' </dev/null
check 'a violation fails a command that succeeded' \
	test "$status $(<"$work/out")" = '125 succeeded'
reported 'an overrun is shown' 'contract violation: b: mailbox 0: a send overran'
reported 'a get with no buffer is shown' 'contract violation: a: mailbox 0: a get with no'
reported 'a bad offset is shown' 'contract violation: a: local offset 0x800000'
reported 'unlocked calls are shown' 'contract violation: b: mailbox 0: two calls raced'
reported 'a missing end marker is shown' 'a: DMA channel 0: a scatterlist does not end'
reported 'a bad context is shown' 'a: DMA channel 0: it was called with interrupts off'
reported 'a busy terminate is shown' 'a: DMA channel 0: it was terminated while busy'
reported 'a deadlock is shown' 'a: DMA channel 0: a callback called it under'

guest --timeout 1 - -- sleep 100 </dev/null
check 'a time-out gives 124' test "$status" = 124

echo 'version: 1' >"$work/plan.yaml"
guest "$work/plan.yaml" -- touch "$work/ran" </dev/null
reported 'a bad plan is named' plan.yaml
check 'a bad plan starts no guest' test "$status" = 1 -a ! -e "$work/ran"

echo "1..$count"
exit "$failed"
