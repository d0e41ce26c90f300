#!/bin/bash
# SPDX-License-Identifier: MIT
# What users stored with a release opens whole. The samples of the other formats are
# with their own tests, which docs/compatibility.md lists.
#
# riovc-test: memory selftests/samples/plan-v1.yaml

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"

samples=$PWD/selftests/samples

plan_gives_its_fabric() {
	json '.findings == []' fabric check --offline
	json '.findings == []' fabric check
	json '[.mports[].services.outbound_windows] == [true, false, true, true, false]' mport show
	json '.routes[-1] | [.first, .last, .port] == [48, 49, 4]' route show
	json 'any(.. | objects; .port == "pe1/0" and .lanes == 2 and .gbaud == 2.5)' link show
}

plan_gives_its_health() {
	json '.ports[] | select(.port == "pe2/0") | [(.counting | .tolerate, .degraded, .failed,
		.on_failed), (.limits | .retry_limit, .logical_retry_limit)] == [10, 10, 200, "stop", 30, 40]' err apply
}

plan_gives_its_traffic() {
	json '[.multicasts[] | [.id, .address, .size, (.members | length)]] ==
		[[128, 2147483648, 65536, 2], [129, 2415919104, 4096, 1]]' mcast show
	json '.groups[0] | .multicast == "ring" and [.members[].id] == [0, 1, 2]' group show
	rioctl -n pe1 vc recv range-data --timeout 60 >/dev/null &
	await json '.channels[0].window == 48' -n pe1 vc show range-data
}

recorded_frames_are_decoded() {
	unhex <"$samples/frames-v1.hex" >frames
	rioctl -j gather decode frames --list --output payloads >lines
	jq -es '[.[:2][] | [.source, .sequence, .length]] == [[3, 4294967294, 64], [3, 4294967295, 64]]
		and .[-1] == {frames: 2, bytes: 128, crc_errors: 0, lost: 0}' lines
	printf '%08x' {0..31} | unhex | cmp - payloads
	rioctl gather send --file again --card 3 --count 2 --size 64 --first 0xfffffffe
	cmp frames again
}

fabric_image_is_as_it_was() {
	rioctl sim image /dev/stdin >written <<-EOF
		version: 1
		nodes: [{name: a, part: tsi721, id: 1}, {name: b, part: mpc8548, id: 2}]
		links: [{ends: [a/0, b/0], gbaud: 3.125}]
	EOF
	unhex <"$samples/image-v1.hex" | cmp - written
}

check "a plan of version 1 gives its nodes, links and routes" plan_gives_its_fabric
check "and its error settings" plan_gives_its_health
check "and its channels, multicasts and groups" plan_gives_its_traffic
check "recorded frames are read, and written alike" recorded_frames_are_decoded
check "a fabric's image is written as it was" fabric_image_is_as_it_was
finish
