#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# rioctl sim run: what it says when it cannot go on, and what its programs say then.

# The quoted scripts are for the shells on the fabric to expand.
# shellcheck disable=SC2016
# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN RIOVC_RUNDIR RIOVC_MPORT
plans=$PWD/selftests/plans

no_directory() {
	TMPDIR=$PWD/absent expect 2 'cannot make a directory in .*absent: No such file' \
		rioctl sim run "$plans/cable.yaml" -- touch ran
	[[ ! -e ran ]]
}

# Each member would answer the read, which rioctl knows only from the plan.
violation() {
	expect 2 'contract violation: host: .*the run fails, with [0-9]+ contract violation' \
		rioctl sim run "$plans/multicast.yaml" -- \
		sh -c 'unset RIOVC_PLAN; rioctl -n 0 dma read 0x80 0x10800000 8 >data; true'
}

# RIOVC_FABRIC names the socket, so the last program does not go on to a real device.
fabric_dies() {
	TMPDIR=$PWD rioctl sim run "$plans/cable.yaml" -- bash -c '(
		rioctl -n b vc recv x 2>channel; echo $? >>status
		rioctl mport show 2>later; echo $? >>status) &
		until [[ $(rioctl -j -n b vc show) == *state* ]]; do sleep 0.05; done
		touch ready
		wait' &
	await test -e ready
	kill -KILL $!
	await has_size 4 status
	says '^2.2$' status
	says 'the mport b is gone' channel
	says 'the in-memory fabric is gone' later
}

check "without a directory for its socket, it runs nothing" no_directory
check "a violation fails a command that succeeded" violation
check "a program that waits, and a later one, say that the fabric is gone" fabric_dies
finish
