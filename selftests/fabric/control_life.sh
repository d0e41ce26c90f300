#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/control.yaml --cpus 1
# A channel's life under the HOST, through the deaths of daemons and of a PE.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/support/control_shell.sh
. selftests/support/control_shell.sh

life() {
	start host pe1 pe2 pe3
	vc create x --ends pe1,pe2 --window 8
	shows x '.state == "UC" and .note == "no application on pe1; no application on pe2"'
	stream x pe1 pe2
	arrives one
	await shows x '.state == "NM" and .window == 8 and .credit > 0 and .bytes >= 4 and
		[.ends[].pid] == '"[$sender, $receiver]"

	vc suspend x
	echo two >&3
	stop KILL host pe1
	start host pe1 3>&-
	await shows x '.state == "HG" and all(.ends[]; .state == "HG")'
	says '^one$' copy
	vc resume x
	await grep -qx two copy

	rioctl -n pe3 vc recv x >rest 3>&- &
	vc move x --from pe2 --to pe3
	wait "$receiver"
	receiver=$!
	arrives three rest

	stop TERM host pe1 pe2 pe3
	arrives four rest
	start host pe1 pe3 3>&-
	await shows x '.state == "NM" and [.ends[].node] == ["pe1", "pe3"]'
	stream_ends
	says '^one.two$' copy
	says '^three.four$' rest
	vc delete x
	json '[.channels[].name] == ["Range"]' vc show
}

reboot() {
	start host pe2
	RIOVC_PLAN='' start pe1
	vc create y --ends host,pe1
	stop KILL pe1
	await shows y '.ends[1].reachable == false and (.note | test("pe1 is unreachable"))'
	RIOVC_PLAN='' start pe1
	stream y host pe1
	arrives back
	stream_ends
}

check "create, suspend, move and delete, while daemons die" life
check "a rebooted PE gets its channels back, with no plan" reboot
finish
