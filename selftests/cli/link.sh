#!/bin/bash
# SPDX-License-Identifier: MIT
# rioctl link show, set and recover.
#
# riovc-test: unit

# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's variables
. "$(dirname "$0")/../support/links.sh"

side_by_side() {
	json '(.links | length == 8) and (.links[0].ends | map([.port, .state, .lanes, .gbaud, .errors])
		== [["host/0", "ok", 4, 5, null], ["sw0/0", "ok", 4, 5, null]])' link
	json '[.links[].ends[] | select(.state != "ok") | [.port, .state]] == [["dsp0/0", "unasked"]]' link
	json '.links[0].ends[0] | .state == "ok" and .lanes == 1 and .gbaud == 3.125' link show dsp0
	rioctl link show sw0/1 >text
	says 'sw0/1 +ok +4 +3.125 +- +- +sw1/0 +ok' text
	json '.links[0].ends | map(.state) == ["down", null]' link show sw0/9
}

without_a_plan() {
	export RIOVC_PLAN='' RIOVC_MPORT=0
	json '[.links[].ends[0].port] == ["host/0", "partner/1", "partner/2", "partner/3"]' link
	json '.ports[0].registers.epwisr != null' err show 2/0
	rioctl sim reset pe1
	expect 2 'still broken' rioctl -n 1 link recover >text
	says 'give --partner-port' text
	state_is pe1/0 stopped -n 1
	json '.links[0].ok' -n 1 link recover --partner-port 4
}

width_and_rate() {
	json '[.links[0].ends[].lanes] == [2, 2]' link set --lanes 2
	json '[.links[0].ends[].lanes] == [1, 1]' link set sw0/0 --lanes redundant
	rioctl link set sw0/0 --lanes any >/dev/null
	json '[.links[0].ends[] | .lanes, .gbaud] == [4, 2.5, 4, 2.5]' link set --lanes any --gbaud 2.5
	expect 1 'stay down for good' rioctl link set sw0/0 --gbaud 1.25
	expect 2 'does not support 12.5' rioctl link set --gbaud 12.5
	json '.links[0].ends[1].gbaud == 5' link set --gbaud any
	json '[.links[0].ends[].state] == ["ok", "ok"]' link set pe2/0 --retrain
}

on_and_off() {
	expect 1 'disable sw1/4 instead' rioctl link set pe1/0 --disable
	expect 1 'contradicts' rioctl link set --disable --retrain
	json '[.links[0].ends[].state] == ["disabled", "blocked"]' link set sw1/4 --disable
	state_is pe1/0 down -n pe1
	json '.links == []' link recover
	expect 2 'through sw1/4, which is disabled' rioctl err show pe1/0
	rioctl link set sw1/4 --enable >/dev/null
	all_links_ok
}

# Each end's ackIDs agree by chance once in 32 times, so go round often enough.
every_ackid() {
	for _ in $(seq 34); do
		rioctl sim reset "$1"
		json '.links | length == 1 and all(.ok)' -n "$2" link recover "$3"
		rioctl -n "$2" reg read --hops 0 0 >/dev/null
	done
}

every_node() {
	local node

	for node in host pe1 pe2 dsp1 sw0 sw1 sw2; do
		rioctl sim reset "$node"
		json '.links | all(.ok)' link recover --devices
		all_links_ok
	done
	json '.links == []' link recover
	json '[.ports[].detected[]] == []' err show --all --devices
}

a_dsp_must_be_named() {
	rioctl sim reset dsp0
	expect 2 'still broken' rioctl link recover >text
	says 'only if it is named: rioctl link recover dsp0/0' text
	json '.links[0] | .ok and .port == "sw0/3"' link recover dsp0/0
}

# Nothing shows until a packet trips, and on Freescale that would be a violation.
hidden_disagreement() {
	local next

	next=$(rioctl -j -n pe2 err show | jq '(.ports[0].ackid_out + 7) % 32')
	rioctl -n pe2 reg write 0x148 $((next << 8 | next))
	json '.ports[0].state == "ok"' -n pe2 err show
	json '.links[0] | .ok and (.repaired | index("ackids"))' -n pe2 link recover
	all_links_ok
}

discards_are_reported() {
	rioctl sim reset sw0
	rioctl db send pe1 1 --count 5
	json '.links[0].discarded > 0' link recover host/0
	json '.links[0].discarded == 0' link recover host/0
}

lost_requests() {
	rioctl sim reset pe1
	rioctl sim fault pe1/0 --lose-link-requests 3
	json '.links[0] | .ok and .link_requests == 5' link recover pe1/0
	rioctl sim reset pe1
	rioctl sim fault pe1/0 --lose-link-requests 1000
	expect 2 'still broken' rioctl link recover pe1/0 >text
	says 'none of 8 link-requests' text
	# It has given the port its output back.
	json '.registers[0].value / 4194304 | floor % 2 == 1' reg read --peer pe1 --hops 1 0x1dc
}

a_lost_exchange() {
	rioctl sim fault "$1" --lose-link-requests 1 --crc-errors 1
	rioctl reg read --hops 0 0 >/dev/null 2>&1 || true
	state_is host/0 stopped
	json '.links[0].ok' link recover
	all_links_ok
}

lockout_drain_and_failure() {
	rioctl -n pe2 reg write 0x10140 4
	state_is pe2/0 draining -n pe2
	json '.links[0].repaired == ["drain"]' -n pe2 link recover
	register_is 0 0x10140 -n pe2

	rioctl reg write --hops 0 0x17c 0x00600003
	json '.links[0] | .port == "sw0/1" and .repaired == ["lockout"]' link recover

	rioctl err set --preset bringup --failed 3 --on-failed stop >/dev/null
	rioctl sim fault host/0 --crc-errors 4
	rioctl reg read --hops 0 0 >/dev/null 2>&1 || true
	state_is host/0 failed
	json '.links[0].repaired | index("failed")' link recover
	all_links_ok
}

# route ID PORT: in the first switch.
route() {
	rioctl reg write --hops 0 0x70 "$1"
	rioctl reg write --hops 0 0x74 "$2"
}

a_misroute_touches_no_other_device() {
	rioctl sim reset pe2
	route 2 2
	expect 2 'still broken' rioctl link recover sw0/1 >text
	says 'does not send id 0x2 by port 1' text
	state_is dsp0/0 ok

	route 2 1
	json '.links[0].ok' link recover sw0/1
	route 2 2
	expect 2 'has the id of dsp0' rioctl err set pe2/0 --preset production
	json '.ports[0].armed == false' err show dsp0
}

a_silent_board_is_not_reset() {
	route 2 0xff
	rioctl -j link recover --auto --seconds 0.001 --evidence . >reports
	reports '.[0] | .remedy == "realign" and (.why | test("mend its route"))'
	route 2 1

	rioctl reg write --peer pe2 0x10140 4 2>/dev/null || true
	rioctl -j link recover pe2/0 --auto --seconds 0.001 --evidence . >reports
	reports '.[0] | .reason == "silent" and .remedy == "realign" and (.why | test("link is sound"))'
}

a_far_drain_and_a_far_failure() {
	rioctl reg write --peer dsp0 0x10140 4 2>/dev/null || true
	expect 2 'still broken' rioctl link recover dsp0/0 >text
	says 'give --partner-pcr' text
	json '.links[0].ok' link recover dsp0/0 --partner-pcr 0
	register_is 0 0x10140 --peer dsp0

	rioctl err set dsp0/0 --preset bringup --failed 3 --on-failed stop >/dev/null
	rioctl sim fault dsp0/0 --symbol-errors 4
	state_is dsp0/0 silent
	json '.links[0].ok' link recover dsp0/0
}

unattended_repair_remembers_the_pcr() {
	local healer

	rioctl -j link recover dsp0/0 --auto --interval 0.02 --count 2 --seconds 60 --evidence . >reports &
	healer=$!
	rioctl sim reset dsp0
	await reports 'any(.ok)'
	rioctl reg write --peer dsp0 0x10140 4 2>/dev/null || true
	ends 0 "$healer"
	reports 'last | .ok and .reason == "silent" and .remedy == "realign"'
}

# The read would leave its capture, and on a board would hang the host.
a_freescale_host_asks_before_it_reads() {
	rioctl -n pe2 reg write 0x148 0
	json '.links[0].ends[1] | .state == "blocked" and (.unread[0].why | test("may disagree"))' -n pe2 link
	register_is 0 0x61c -n pe2
}

reports() {
	jq -es "$1" reports >/dev/null
}

unattended() {
	local healer

	rioctl -j link recover --auto --interval 0.02 --evidence saved >reports &
	healer=$!
	rioctl sim reset pe1
	await reports '.[0] | .event == "repair" and .ok and .remedy == "realign" and .port == "sw1/4"'
	expect 2 '' rioctl doctor --from "$(jq -rs '.[0].evidence' reports)" >text
	says 'sw1/4' text

	# It flaps. However slow we are, the pause soon outgrows us.
	for _ in $(seq 8); do
		! reports 'any(.event == "backoff")' || break
		rioctl sim reset pe1
		await state_is sw1/4 ok
	done
	reports 'any(.event == "backoff")'
	kill -TERM "$healer"
	ends 0 "$healer"
	all_links_ok
}

# Eight link-requests are spent on each remedy.
escalation() {
	rioctl sim reset pe1
	rioctl sim fault pe1/0 --lose-link-requests 10
	rioctl -j link recover --auto --count 1 --seconds 60 --evidence . >reports
	reports '.[0] | .ok and .remedy == "retrain"'
	rioctl sim reset pe1
	rioctl sim fault pe1/0 --lose-link-requests 16
	json '.links[0] | .ok and .remedy == "reset"' link recover --up-to reset

	rioctl sim link sw0/1 down
	rioctl -j link recover --auto --seconds 0.001 --evidence . >reports
	reports '.[0] | .reason == "down" and .remedy == "retrain" and (.ok | not)'
	expect 1 'cannot save evidence' rioctl link recover --auto --evidence reports/x
	expect 1 'need --auto' rioctl link recover --count 1
}

check "both ends show side by side" on ring side_by_side
check "no plan is needed for what is near" on ring without_a_plan
check "width and rate can be forced" on ring width_and_rate
check "a port goes off and on, but not the way in" on ring on_and_off
check "a Freescale port that was reset repairs itself" on cable every_ackid b b b/0
check "a partner that was reset is repaired" on cable every_ackid b a b/0
check "any node can be reset, even off the host's ways" on ring every_node
check "a DSP is repaired only when named" on ring a_dsp_must_be_named
check "a disagreement is found before a packet trips on it" on ring hidden_disagreement
check "discarded packets are reported" on ring discards_are_reported
check "lost link-requests are repeated, a bounded number of times" on ring lost_requests
check "a stopped output resumes" on ring a_lost_exchange sw0/0
check "a stopped input resumes" on ring a_lost_exchange host/0
check "a drain, a lockout and a failure are lifted" on ring lockout_drain_and_failure
check "so are they at the far end" on doctor a_far_drain_and_a_far_failure
check "a misroute touches no other device" on doctor a_misroute_touches_no_other_device
check "a Freescale host that was reset asks before it reads" on doctor a_freescale_host_asks_before_it_reads
check "a board that is only silent is not reset" on doctor a_silent_board_is_not_reset
check "unattended repair ends a far drain by itself" on doctor unattended_repair_remembers_the_pcr
check "unattended repair saves evidence, and backs off" on ring unattended
check "repair escalates, but resets no switch unasked" on ring escalation
finish
