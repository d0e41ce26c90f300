#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/dsps.yaml --cold
# A chain and a ring of DSPs, from power-on.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

readonly ram=0x10800000

# findings STATUS FILTER ARGUMENT...
findings() {
	expect "$1" '' rioctl -j fabric "${@:3}" >document
	jq -e ".findings // .hops | $2" document >/dev/null || fail "not $2: $(jq -c '(.findings // .hops)[] | del(.next)' document)"
}

# poke DSP ADDRESS BYTES: as firmware would set a register.
poke() {
	printf '%b' "$3" | rioctl dma write "$1" "$2" --type all
}

holds() {
	rioctl sim read "$1" "$2" "$(stat -c %s "$3")" | cmp -s - "$3"
}

nothing_is_written_unasked() {
	findings 2 'any(.id == "not-forwarded" and .where == "c0/1") and
		any(.id == "missing" and .where == "r3") and
		(map(select(.id == "dsp-register")) | length > 0 and all(.fixed | not))' apply
	[[ $(rioctl dma read c0 0x02d00094 4 | od -An -tx1) == ' 00 03 ff ff' ]]
}

written_on_request_in_either_byte_order() {
	rioctl sim fault r1/0 --byte-order little
	findings 0 'any(.id == "id" and .where == "c2" and .fixed)' apply --write-dsps
	findings 0 'length == 0' check
	findings 0 'length == 0' apply --write-dsps
	json '(.devices | length) == 11 and (.links | length) == 11' fabric scan
}

unicast_arrives() {
	local dsp

	for dsp in c0 c2 r0 r2 r3 r5; do
		echo "for $dsp" >"$dsp"
		rioctl dma write "$dsp" "$ram" "$dsp" --type all
	done
	for dsp in c0 c2 r0 r2 r3 r5; do
		holds "$dsp" "$ram" "$dsp"
	done
	findings 0 'map(.device) == ["host", "sw0", "c0", "c1", "c2", "c2", "c1", "c0", "sw0", "host"]
		and all(.source == "live")' trace host c2
}

multicast_is_traced_to_each_member_once() {
	findings 0 'map(select(.verdict == "delivered").device) | sort ==
		["c0", "c2", "r0", "r2", "r3", "r5"]' trace host sync
}

a_damaged_range_is_named() {
	local register

	rioctl -j fabric trace host r1 >before
	register=$(jq '.hops[] | select(.device == "r0" and .way == "there").offset' before)
	poke r0 "$register" '\x00\x03\xff\xff'
	expect 2 'failed' rioctl dma write r1 "$ram" before --type all
	findings 2 '.[-1] | .device == "r0" and .verdict == "dropped" and
		.register == "PF_8B_CNTLn"' trace host r1
	findings 2 'any(.id == "dsp-register" and .where == "r0")' check
	findings 0 'any(.id == "dsp-register" and .fixed)' apply --write-dsps
	rioctl dma write r1 "$ram" before --type all
}

accept_all_swallows_the_chain() {
	poke c0 0x02d00020 '\x09\x00\x00\x00'
	findings 2 '.[-1] | .device == "c0" and .register == "PER_SET_CNTL"' trace host c2
	findings 0 'any(.evidence | test("PER_SET_CNTL"))' apply --write-dsps
	findings 0 'length == 10' trace host c2
}

a_broken_ring_is_used_from_both_ends() {
	rioctl sim link r0/1 down
	findings 2 'all(.fixed | not)' apply
	findings 2 '.[-1] | .device == "r0" and .verdict == "dropped"' trace host r1
	findings 2 'map(select(.fixed | not) | .id) == ["link-down"]' apply --write-dsps
	findings 0 'map(select(.way == "there").device) ==
		["host", "sw0", "r5", "r4", "r3", "r2", "r1"]' trace host r1
	echo round >data
	rioctl dma write r1 "$ram" data --type all
	holds r1 "$ram" data
	findings 2 'map(.id) == ["link-down"]' apply
	rioctl sim link r0/1 up
	findings 2 'all(.id != "wrong-route")' apply
	findings 0 'length == 14' trace host r1
	findings 0 'length > 0' apply --write-dsps
	findings 0 'length == 0' check
}

# It comes back cold, and the break behind it is found only once it is set up.
a_swapped_dsp_is_set_up_again() {
	rioctl sim pull r0
	findings 2 'any(.id == "missing" and .where == "r0")' apply --write-dsps
	rioctl sim link r1/1 down
	rioctl sim insert r0 --id 0x33
	findings 2 'map(select(.fixed | not) | .id) == ["link-down"]' apply --write-dsps
	findings 0 'length == 8' trace host r1
	findings 0 'length == 12' trace host r2
	rioctl sim link r1/1 up
}

# The second DSP would pass a question for its new id on to the third.
no_dsp_gets_the_id_of_another() {
	sed 's/id: 0x1\([012]\)/id: 0x3\1/' "$RIOVC_PLAN" >moved.yaml
	# As if firmware had set them up, and no host had been there.
	rioctl reg write --peer c1 0x13c 0x40000000
	rioctl reg write --peer c2 0x13c 0x40000000
	findings 2 'map(select(.id == "id").where) == ["c0"]' apply moved.yaml --write-dsps
	echo moved >data
	rioctl dma write 0x30 "$ram" data --type all
	holds c0 "$ram" data
	findings 0 'length > 0' apply --write-dsps
}

check "apply leaves the DSPs' registers alone, and says what is lacking" nothing_is_written_unasked
check "--write-dsps sets up chain and ring" written_on_request_in_either_byte_order
check "each DSP gets its own data" unicast_arrives
check "a multicast is traced to each member once" multicast_is_traced_to_each_member_once
check "trace names a damaged range" a_damaged_range_is_named
check "trace names accept-all" accept_all_swallows_the_chain
check "a broken ring is used from both ends" a_broken_ring_is_used_from_both_ends
check "a swapped DSP is set up again" a_swapped_dsp_is_set_up_again
check "of a running chain, only the first takes a new id" no_dsp_gets_the_id_of_another
finish
