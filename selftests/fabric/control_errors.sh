#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/control.yaml
# What riovcd and the HOST's commands refuse, and how they say so.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/support/control_shell.sh
. selftests/support/control_shell.sh

no_daemon() {
	expect 2 'riovcd is not running on host' rioctl vc suspend Range --timeout 0.1
	expect 2 'pe1 is not the HOST; give this command on host' rioctl -n pe1 vc delete Range
	expect 1 'two nodes' rioctl vc create x --ends pe1
	expect 1 'needs --from and --to' rioctl vc move x --to pe1
	expect 1 '1 to 63 bytes' rioctl vc resume "$(printf '%064d' 0)"
	expect 1 "^riovcd: unexpected 'x'" riovcd x
	expect 1 "no group 'no such'" riovcd --group 'no such'
	json '.channels == []' vc show
}

refusals() {
	start host pe1 pe2
	vc create x --ends 'pe1, 2'
	expect 2 "no channel is named 'y'" vc suspend y
	expect 2 "no channel is named 'y'" vc move y --from pe1 --to host
	expect 2 "'x' is in use.*pe1 and pe2" vc create x --ends host,pe1
	expect 2 "'Range' is in use" vc create RANGE --ends host,pe1
	expect 2 'pe3 is unreachable.*nothing was changed' rioctl vc create y --ends host,pe3 --timeout 0.3
	expect 2 'dsp0 is unreachable.*no agent' vc move x --from pe1 --to dsp0
	expect 2 "host is not an end of 'x'" vc move x --from host --to pe3
	expect 2 'pe2 is already the other end' vc move x --from pe1 --to pe2
	expect 1 "no node named 'pe9'" vc create y --ends pe1,pe9
	expect 1 'sw0 is a switch' vc create y --ends pe1,sw0
	expect 1 'pe1 is named twice' vc create y --ends pe1,1
	expect 1 reserved vc create riovc.y --ends pe1,pe2
	expect 2 'another riovcd is running for pe1' riovcd -n pe1
	json '[.channels[] | .name, .ends[].id] == ["Range", 1, 2, "x", 1, 2]' vc show

	rioctl -n pe3 vc recv own --from pe1 &
	await json '[.channels[] | .name] == ["Range", "x", "own"] and .channels[2].node == "pe3"' vc show
	rioctl vc show >text
	says $'\nRange +UC .*\nx +pe2 +2 +yes .*\nown +pe3 ' text
	json '.channels == []' -n pe1 vc show
}

dead_end() {
	start host pe1 pe3
	rioctl sim link pe2/0 down
	vc move range --from PE2 --to pe3
	rioctl sim link pe2/0 up
	shows Range '[.ends[].node] == ["pe1", "pe3"]'
}

# The sender has turned to pe3 by the time it learns of the death.
death_in_a_move() {
	local mover

	start host pe1 pe3
	stream Range pe1 pe2 2>said
	arrives one
	kill -STOP "$receiver"
	vc move Range --from pe2 --to pe3 &
	mover=$!
	await shows Range '.ends[0].state == "HG"'
	kill -KILL "$receiver"
	ends 0 "$mover"
	ends 2 "$sender"
	says 'the end on pe2 died' said
}

bad_state() {
	start host pe1 pe2
	vc suspend Range
	stop TERM host
	sed -i s/true/null/ state/channels.state
	cp state/channels.state before
	expect 1 'state/channels.state is damaged' riovcd --state state
	cmp before state/channels.state
	sed -i '1s/ 1 / 2 /' state/channels.state
	expect 1 'has version 2' riovcd --state state
}

check "without a daemon, and bad usage" no_daemon
check "each refusal names its cause, and changes nothing" refusals
check "an end can be moved off a dead PE" dead_end
check "one that dies in a move is named, and not its successor" death_in_a_move
check "a damaged or later state file is refused, and left alone" bad_state
finish
