#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/doctor.yaml
# rioctl doctor on a healthy fabric, and what it does to a sick one.

# Cases are named in the arguments of on_own_fabric.
# shellcheck disable=SC2317
# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/cli/doctor_rig.sh
. selftests/cli/doctor_rig.sh

# advises ID WHERE: the last verdict has this advice.
advises() {
	jq -e --arg id "$1" --arg where "$2" \
		'any(.advice[]; .id == $id and .where == $where)' verdict >/dev/null ||
		fail "no advice $1 for $2 in: $(<verdict)"
}

fresh() {
	finds
	replays
	advises not-seen 'dsp0/0, dsp1/0, fpga0/0'
	advises long-timeout 'host, sw0, pe2, sw1, pe1'
	(($(jq '[.advice[] | select(.id == "unarmed")] | length' verdict) == 1))
	says $'Advice for host/0, .*\\[unarmed\\].*\nNo findings\\.$' <(rioctl doctor)

	doctor_options=(--devices --probe)
	finds
	jq -e 'all(.advice[]; .id != "not-seen")' verdict
	for node in pe1 pe2; do
		doctor_options=(-n "$node")
		finds
	done
	doctor_options=(-n host)
	RIOVC_PLAN='' finds
	replays
}

# It reads a little at a time, so that its sender is mostly out of credit.
dawdle() {
	while head -c 300000 >/dev/null; do
		sleep 0.05
	done
}

under_load() {
	stream host pe1
	stream pe1 host --path mailbox
	stream pe2 pe1
	stream host pe2
	rioctl -n pe1 vc recv slow --from host > >(dawdle) &
	rioctl vc send slow --to pe1 --size 512 </dev/zero &
	await in_state host slow CGST
	finds
	finds
	doctor_options=(--probe --devices)
	finds
	jq -e '[.channels[] | select(.after != .before)] | length >= 4' bundle
}

# All that software can set or clear, but for the ackIDs, which any read moves.
registers() {
	local device

	for device in '-n host' '-n pe1' '-n pe2' '--peer dsp0' '--hops 0' '--peer pe1 --hops 1'; do
		# shellcheck disable=SC2086
		{
			rioctl -j reg read 0 --count 112 $device
			rioctl -j reg read 0x600 --count 32 $device
			rioctl -j reg read 0x1000 --count 80 $device
			rioctl -j reg read 0x10100 --count 32 $device
		} | jq -c '[.registers[] | select(.offset < 320 or .offset > 448 or .offset % 32 != 8)]'
	done
}

# A link-request would leave the valid bit in its port's response register.
changes_nothing() {
	rioctl reg write --hops 0 0x70 0x42
	rioctl reg write --hops 0 0x1084 0x00400000
	rioctl sim fault sw0/1 --symbol-errors 2
	rioctl sim fault dsp0/0 --unsolicited 1
	registers >before
	doctor_options=(--devices)
	finds 'symbol-errors sw0/1' 'unsolicited-response dsp0'
	registers >after
	cmp before after
	json 'all(.mports[]; .mailbox_open | not)' mport show

	doctor_options=(--devices --probe)
	finds 'symbol-errors sw0/1' 'unsolicited-response dsp0'
	jq -e '[.ports[] | select(.probe.answered) | .name] ==
		["host/0", "sw0/1", "sw0/2", "sw0/3", "sw1/1", "sw1/2", "sw1/3"]' bundle
}

# Each packet that crosses a link moves the ackIDs at both its ends.
ackids() {
	rioctl -j reg read "$@" | jq '.registers[0].value'
}

leaves_devices_alone() {
	local dsp0 dsp1

	dsp0=$(ackids --hops 0 0x188) dsp1=$(ackids --peer pe1 --hops 1 0x188)
	doctor_options=(--probe)
	finds
	jq -e 'all(.ports[] | select(.name | test("sw0/2|sw1/[23]")); .probe.sent | not)' bundle
	(($(ackids --hops 0 0x188) == dsp0))

	doctor_options=(dsp0)
	finds
	advises not-seen 'dsp1/0, fpga0/0'
	(($(ackids --peer pe1 --hops 1 0x188) == dsp1))
	jq -e 'any(.ports[]; .name == "dsp0/0" and .sight == "read")' bundle
	expect 1 nobody rioctl doctor nobody/0
}

# read_nothing_remote ACKIDS: a read would have queued, and then timed out.
read_nothing_remote() {
	(($(ackids -n pe2 0x148) == $1))
	json '.registers[0].value == 0' -n pe2 reg read 0x61c
	jq -e '[.ports[1:][] | .sight] - ["blocked", "unasked"] == []' bundle
	json '.violations == []' sim show
}

# The first maintenance read of this PowerPC host would hang it.
ackids_after_reset() {
	local before

	rioctl sim reset pe2
	before=$(ackids -n pe2 0x148)
	doctor_options=(-n pe2)
	finds 'ackid-mismatch pe2/0'
	read_nothing_remote "$before"
	RIOVC_PLAN='' finds 'ackid-mismatch pe2/0'
	read_nothing_remote "$before"
	finds 'ackid-mismatch pe2/0'
	follow_advice
	finds
}

# No packet has met the disagreement, so no register shows it.
ackids_before_any_packet() {
	local wrong=$(($(ackids -n pe2 0x148) ^ 0x0808))

	rioctl -n pe2 reg write 0x148 "$wrong"
	doctor_options=(-n pe2 --probe)
	finds 'ackid-mismatch pe2/0'
	says 'Asked by a link-request, sw0/1 expects ackID' verdict
	read_nothing_remote "$wrong"
}

# As a board comes up, whose partner has gone on running.
ackids_of_a_new_start() {
	rioctl -n pe2 reg write 0x148 0
	doctor_options=(-n pe2)
	finds
	replays
	read_nothing_remote 0
	jq -e 'any(.advice[]; .id == "not-seen" and .next == "rioctl -n pe2 doctor --probe")' verdict
	doctor_options=(-n pe2 --probe)
	finds 'ackid-mismatch pe2/0'
	read_nothing_remote 0
}

a_tolerated_error() {
	rioctl err set --all --preset production --tolerate 1000 >/dev/null
	rioctl sim fault sw1/0 --crc-errors 1
	rioctl reg read 0 --peer pe1 >/dev/null
	await finds
	advises crc-errors sw1/0
}

an_unrelated_fault_hides_no_time_out() {
	rioctl -n pe1 err set --preset production --link-timeout 1ms --response-timeout 5ms >/dev/null
	expect 2 '' rioctl -n pe1 reg read 0 --peer 0x33
	rioctl sim link dsp1/0 down
	finds 'link-down sw1/2' 'response-timeout pe1'
}

has_sent() {
	json "any(.channels[]; .node == \"pe2\" and .traffic.tx_frames > $1)" vc show
}

# Behind the stopped link a channel stalls, and its messages time out.
one_cause() {
	local sent

	stream pe2 pe1 --peer-timeout 600
	rioctl sim reset pe1
	await finds 'ackid-mismatch sw1/1'
	follow_advice
	sent=$(rioctl -j -n pe2 vc show | jq '.channels[0].traffic.tx_frames')
	await has_sent $((sent + 1000))
	finds
}

# The FPGA holds 32 responses, and this write asks for more at once.
stalled_writes() {
	finds
	head -c 65536 /dev/zero | expect 2 '' rioctl dma write fpga0 0x100000 --type all
	finds 'response-timeout host' 'long-timeout host'
	says 'response time-out of 3\.[0-9] s.*fpga0.*--in-flight 8K' verdict
	follow_advice
	finds
}

power_on() {
	finds 'id-unset host' 'id-unset pe2' 'id-unset pe1' \
		'port-not-enabled sw0/0' 'port-not-enabled sw0/1' 'port-not-enabled sw0/2' \
		'port-not-enabled sw0/3'
}

no_mport() {
	local node

	for node in host pe1 pe2; do
		rioctl sim remove "$node"
	done
	await finds 'no-mport this machine'
	replays
}

most_urgent_first() {
	rioctl sim fault sw0/2 --lanes-lost 2
	rioctl sim fault sw0/0 --symbol-errors 1
	rioctl sim link pe1/0 down
	finds 'link-down sw1/1' 'symbol-errors sw0/0' 'link-narrow sw0/2'
	expect 2 '' rioctl doctor >text
	says $'^sw1/1: the link is down \\[link-down\\]\n.*\n3 findings\\.$' text
}

saving() {
	rioctl doctor --save - | rioctl -j doctor --from - | jq -e '.findings == []'
	expect 2 'cannot write /dev/full' rioctl doctor --save /dev/full >text
	says 'No findings' text
	iconv -t UTF-16 "$doctor_plan" >'my plan.yaml'
	rioctl sim fault sw0/0 --symbol-errors 1
	doctor_options=(--plan 'my plan.yaml')
	finds 'symbol-errors sw0/0'
	replays
	follow_advice
	finds
}

serve_case "$@"
check 'a fresh fabric has only advice' fresh
check 'so has one under load, with a slow reader' under_load
check 'it changes no register, and probes only when asked' on_own_fabric changes_nothing
check 'it sends nothing to a DSP unasked' on_own_fabric leaves_devices_alone
check 'it names a reset without a remote read' on_own_fabric ackids_after_reset
check 'a probe finds ackIDs that are about to stop the link' on_own_fabric ackids_before_any_packet
check 'a Freescale host with new ackIDs reads nothing before a probe' on_own_fabric ackids_of_a_new_start
check 'an error that has leaked away is advice' on_own_fabric a_tolerated_error
check 'a fault elsewhere hides no time-out' on_own_fabric an_unrelated_fault_hides_no_time_out
check 'what a stopped link causes is no finding, then or after' on_own_fabric one_cause
check 'a long time-out is a finding once it has stalled a write' on_own_fabric stalled_writes
check 'at power-on nothing is blamed for being silent' on_own_fabric --cold power_on
check 'having no mport is a finding' on_own_fabric no_mport
check 'several faults come most urgent first' on_own_fabric most_urgent_first
check 'bundles go through pipes, and keep any plan' on_own_fabric saving
finish
