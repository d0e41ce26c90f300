#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/control.yaml --cold
# The HOST sets up the routes that channels need. The tests run in order.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/support/control_shell.sh
. selftests/support/control_shell.sh

runs() {
	stream "$@"
	arrives hello
	stream_ends
}

from_power_on() {
	start pe1 pe2 host
	vc create x --ends pe1,pe2
	runs x pe1 pe2
	stop TERM host
}

# Only pe1 and pe3 need sw1's route to pe2: the HOST reaches all three.
new_channel() {
	rioctl route del sw1 pe2
	rioctl route del sw0 dsp0
	start host pe2 pe3
	vc create x --ends pe3,pe2
	rioctl fabric trace pe3 pe2
	runs x pe3 pe2
	stop TERM host
	expect 2 '' rioctl fabric trace host dsp0
}

control_channel() {
	rioctl route set sw1 pe3 1
	rioctl route del sw0 pe3
	start host pe3
	vc create x --ends host,pe3
	stop TERM host
}

planned_channel() {
	rioctl route set sw1 pe2 2
	start host pe1 pe2
	runs Range pe1 pe2
}

check "a cold fabric is given its ids and routes" from_power_on
check "a new channel gets its route, and others are left alone" new_channel
check "so does a control channel" control_channel
check "and a channel of the plan whose ends cannot meet" planned_channel
finish
