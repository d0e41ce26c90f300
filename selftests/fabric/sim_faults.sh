#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/mixed.yaml
# Each option of rioctl sim fault reaches the model.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

# holds NODE OFFSET VALUE: of a local register.
holds() {
	json ".registers[0].value == $(($3))" -n "$1" reg read "$2"
}

# shows PORT CONDITION: of a link.
shows() {
	json ".links[] | select(.port == \"$1\") | $2" sim show
}

reach_pe1() {
	rioctl -n "$1" reg read 0 --peer pe1 >/dev/null
}

crc_errors() {
	rioctl sim fault pe1/0 --crc-errors 3 --crc-source 2
	reach_pe1 host
	shows pe1/0 '.corrupted == 0'
	reach_pe1 pe2
	shows pe1/0 '.corrupted == 3'
	holds pe1 0x1040 0x00040000
}

crc_patterns() {
	rioctl sim fault pe1/0 --crc-source any --crc-pattern fixed --crc-rate 1000000
	head -c 100000 /dev/zero >fixed
	cross pe2 pe1 fixed
	shows pe1/0 '.corrupted > 3'
	rioctl sim fault pe1/0 --crc-pattern any --crc-rate 0
}

at_once() {
	# Linux would erase an error that is enabled.
	rioctl -n pe3 reg write 0x60c 0
	rioctl sim fault pe3/0 --symbol-errors 1 --unsolicited 1 --lanes-lost 1
	holds pe3 0x640 0x00400000
	holds pe3 0x608 0x00800000
	shows pe3/0 '.lanes == 2'
}

retries() {
	rioctl sim fault sw0/0 --retries 1
	expect 2 . reach_pe1 host
	shows host/0 '.retried > 0'
	rioctl sim fault sw0/0 --retries 0
	reach_pe1 host
}

port_writes() {
	rioctl sim fault sw1/2 --port-writes 100
	await json '.nodes[] | select(.name == "sw1") | .tx_pw == 100' sim show
}

lost_request() {
	rioctl sim fault pe1/0 --lose-link-requests 1 --symbol-errors 1
	shows pe1/0 '.state == "stopped"'
}

silence() {
	rioctl sim fault pe3/0 --answers none
	expect 2 . rioctl -n host reg read 0 --peer pe3
	shows pe3/0 '.state == "up"'
	rioctl sim fault pe3/0 --answers own-id
	rioctl -n host reg read 0 --peer pe3 >/dev/null
	json '.nodes[] | select(.name == "pe3") | .rx_maint > 0' sim show
}

swap() {
	rioctl sim pull pe3
	shows pe3/0 '.state == "down"'
	json '.nodes[] | select(.name == "pe3") | .state == "pulled"' sim show
	expect 2 'already pulled' rioctl sim pull pe3
	expect 1 'at most 0xfe' rioctl sim insert pe3 --id 255
	rioctl sim insert pe3 --id 9
	json '.nodes[] | select(.name == "pe3") | .id == 9 and .state == "ok"' sim show
}

refusals() {
	expect 1 'has no id' rioctl sim fault sw0/0 --answers own-id
	expect 1 'not a c6472' rioctl sim fault sw0/0 --byte-order little
	expect 1 'not an mport' rioctl sim fault sw0/0 --interrupts storm
	expect 1 'takes no responses' rioctl sim fault sw0/0 --unsolicited 1
	expect 1 "or 'any', not 'pe1'" rioctl sim fault sw0/0 --crc-source pe1
	expect 1 'ids have 8 bits' rioctl sim fault sw0/0 --crc-source 0x100
	expect 1 1000000 rioctl sim fault sw0/0 --crc-errors 1000001
}

check "CRC errors hit the packets of one source" crc_errors
check "a file crosses though its pattern is hit" crc_patterns
check "symbols, stray responses and lanes go wrong at once" at_once
check "a port that always answers retry passes nothing" retries
check "a switch sends port-writes" port_writes
check "a lost link-request stops the link" lost_request
check "a device stays silent with its link up" silence
check "a board is pulled, and returns with a strap id" swap
check "a fault that cannot be is refused" refusals
finish
