#!/bin/bash
# SPDX-License-Identifier: MIT
# rioctl err: human units against literal register values, and refusals.
#
# riovc-test: unit

# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's variables
. "$(dirname "$0")/../support/links.sh"

# The error block is at 0x1000 on a Tsi721, and at 0x600 on Freescale.
presets() {
	json '.ports[0].armed == false' err show
	register_is 0xffff0000 0x106c
	rioctl err set --preset BringUp
	register_is 0x007fe037 0x1044
	register_is 0xffc00000 0x100c
	register_is 0xff010000 0x106c
	register_is 0x00000000 0x1068
	rioctl err set --preset production
	register_is 0x006e0033 0x1044
	register_is 0x40080000 0x106c
	register_is 0x08000000 0x1068
	json '.ports[0].armed == false' err set --preset off
	register_is 0 0x1044
	rioctl err set --errors -all
	register_is 0 0x100c
}

what_others_rely_on_stays() {
	rioctl err set --all --preset production >/dev/null
	rioctl err set sw0/1 --errors packet-crc >/dev/null
	rioctl err set sw0/2 --preset off >/dev/null
	register_is 0xffc00000 0x100c --hops 0
	register_is 0xffc000fc 0x60c -n pe2

	rioctl reg write --peer pe2 --hops 1 0x1084 0x50000000
	json '.ports[0].armed == false' err show sw2/1
	rioctl err set sw2/1 --preset production >/dev/null
	register_is 0x506e0033 0x1084 --peer pe2 --hops 1
}

half_done_settings_are_pointed_out() {
	expect 0 'counts no error yet' rioctl err set --degraded 5 >/dev/null
	expect 0 'set link-timeout below' rioctl err set --response-timeout 20ms >/dev/null
	expect 0 '^$' rioctl err set --link-timeout 1ms --errors all >/dev/null
}

has_event() {
	rioctl -j -n pe2 monitor --history --once | jq -es "any(.causes | index(\"$1\"))" >/dev/null
}

thresholds_outlive_freescales_handler() {
	rioctl -n pe2 err set --preset bringup --degraded 2 --failed 4 >/dev/null
	rioctl sim fault pe2/0 --symbol-errors 2
	json '.ports[0] | .state == "degraded" and .registers.edcsr == 0 and .registers.epwisr == 0' -n pe2 err show
	await has_event degraded
	rioctl sim fault pe2/0 --symbol-errors 2
	await has_event failed
	expect 2 '' rioctl -n pe2 doctor >text
	says 'pe2/0: .*link-failed.*corrupt-symbol' text
	rioctl -n pe2 err clear
	state_is pe2/0 ok -n pe2
}

errors_by_name() {
	rioctl err set --errors 'packet-crc, Link_Timeout,wrong-id'
	register_is 0x00040001 0x1044
	register_is 0x04000000 0x100c
	json '.ports[0].link.link_errors == ["corrupt-symbol", "packet-crc"]' \
		err set --errors +corrupt-symbol,-link-timeout
	register_is 0x04000000 0x100c
	rioctl err set --preset production --errors +delineation,-link-timeout
	register_is 0x006e0036 0x1044
	json '.errors | map(select(.error == "packet-crc"))[0] | .mask == 262144 and (.cause | length > 10)' err list
}

rates() {
	local rate bias

	while read -r rate bias; do
		rioctl err set --tolerate "$rate" >/dev/null
		register_is "$bias" 0x1068
	done <<-EOF
		1000 0x01000000
		317 0x01000000
		316 0x02000000
		10/s 0x04000000
		60/min 0x08000000
		0.1 0x10000000
		36/h 0x20000000
		1e-3 0x40000000
		0.0001 0x80000000
		0 0
	EOF
	json '.ports[0].counting | .tolerate == 10 and .tolerate_min == 7.46 and .tolerate_max == 15.15
		and .degraded == 5 and .failed == 20 and .cap == 16 and .on_failed == "stop"' \
		err set --tolerate 25 --degraded 5 --failed 0x14 --cap 16 --on-failed stop
	register_is 0x04020000 0x1068
	register_is 0x14050000 0x106c
	json '.registers[0].value % 16 == 9' reg read 0x15c
}

times() {
	json '.ports[0].limits | .link_timeout_us == 268 and .tolerance_percent == 34' \
		err set --link-timeout 268us --response-timeout '18.8 MS'
	register_is 0x0003e800 0x120
	register_is 100000 0x124
	rioctl -n pe2 err set --response-timeout 0.0268s --retry-limit 200
	register_is 0x0186a000 0x124 -n pe2
	register_is 200 0x10080 -n pe2
	rioctl err set sw0/0 --ttl 100ms
	register_is 0xffff0000 0x102c --hops 0
	json '.ports[0].limits.ttl_us == 0' err set sw0/0 --ttl off
}

unconfirmed_fields() {
	expect 1 'unconfirmed' rioctl -n pe2 err set --ttl 100ms --link-timeout 1ms
	expect 1 'unconfirmed' rioctl -n pe2 err set --logical-retry-limit 9
	register_is 0 0x10124 -n pe2
	register_is 0xffffff00 0x120 -n pe2
	expect 1 'ttl .* must exceed link-timeout' rioctl -n pe2 err set --ttl 100ms --unconfirmed
	rioctl -n pe2 err set --ttl 252.25ms --link-timeout 1ms --logical-retry-limit 9 --unconfirmed
	register_is 0x0f424000 0x10124 -n pe2
	register_is 9 0x10020 -n pe2
}

refusals() {
	local words options

	while IFS='|' read -r words options; do
		read -ra options <<<"$options"
		expect 1 "$words" rioctl err set "${options[@]}"
	done <<-EOF
		give a setting|--unconfirmed
		failed \(5\) must be above degraded \(5\)|--degraded 5 --failed 5
		failed \(64\) must be above degraded \(100\)|--preset production --degraded 100
		as the port would then have them|--failed 50
		always counts packet-crc|--preset production --errors -packet-crc
		always counts packet-crc|--preset production --errors delineation
		nothing would count|--errors none --degraded 3
		on-failed needs a failed threshold|--failed off --on-failed drop
		cap needs a failed threshold|--failed 0 --cap 4
		must exceed link-timeout|--link-timeout 2ms --response-timeout 1ms
		with its unit|--link-timeout 200
		1 to 255|--degraded 256
		1 to 255|--degraded 2.5
		0.0001 to 1000|--tolerate 5000
		0.0001 to 1000|--tolerate nan
		no error is named 'crc'|--errors crc
		one of off.bringup.production|--preset all
		at most 3.15s|--response-timeout 4s
		only Freescale|--retry-limit 3
		only a switch drops|--on-failed drop-refused
		awaits no responses|sw0/0 --response-timeout 1s
		at most 100ms|sw0/0 --ttl 1s
		at most 100ms|--all --preset bringup --ttl 1s
		above 0xfe|sw0/0 --port-writes 0x100
		not both|sw0/0 --all --preset off
		has 4 links|sw0 --preset off
		no node named|nobody/0 --preset off
	EOF
	json '[.ports[].armed] | unique == [false]' err show --all
}

from_the_plan() {
	json '[.ports[].port] == ["pe2/0"]' -n pe2 err apply
	register_is 0x006f0037 0x644 -n pe2
	register_is 0x10000000 0x668 -n pe2
	register_is 30 0x10080 -n pe2
	rioctl err apply >/dev/null
	json '.ports | map(select(.armed | not).port) == ["dsp0/0"]' err show --all --devices
	json '.ports[0].counting.degraded == 1' err show dsp1/1
}

bad_plans() {
	local words health

	while IFS='|' read -r words health; do
		printf 'version: 1\nnodes:\n  - {name: a, part: tsi721, id: 0}\nhealth: %s\n' "$health" >plan.yaml
		expect 1 "plan.yaml:4: $words" rioctl sim image plan.yaml
	done <<-EOF
		preset is one of|strict
		unknown key 'tolerance'|{tolerance: 3}
		failed \(2\) must be above|{degraded: 3, failed: 2}
		no error is named 'x'|{errors: [protocol, x]}
		errors names no error|{errors: []}
		health must be|[production]
	EOF
	expect 1 "no 'health' key" rioctl sim run "$plans/cable.yaml" -- rioctl -n a err apply
}

captures_and_clearing() {
	rioctl err set --all --preset production --devices >/dev/null
	rioctl sim fault dsp0/0 --crc-errors 3
	rioctl db send dsp0 0x27
	await json '.ports[0].peak == 3' err show dsp0/0
	json '.ports[0] | .detected[0].error == "packet-crc" and .registers.ecacsr % 2 == 1
		and (.captures[0].packet | .ftype == 10 and .info == 39 and .destid == 16)' err show dsp0/0

	# The watcher takes the mport's own out of the registers, and they still show.
	rioctl sim fault host/0 --crc-errors 9
	rioctl reg read --hops 0 0 >/dev/null
	await json '.ports[0] | .registers.ecacsr % 2 == 0 and .state == "degraded"
		and .captures[0].packet.ftype == 8' err show

	rioctl err clear --all --devices
	json '[.ports[] | .errors, .peak, (.detected, .captures | length)] | unique == [0]' err show --all --devices
	all_links_ok
	register_is 0x08000000 0x1068
	register_is 0xe0000002 0x158
}

check "presets" on ring presets
check "one port's settings leave the device's and Linux's" on ring what_others_rely_on_stays
check "half-done settings are pointed out" on ring half_done_settings_are_pointed_out
check "thresholds outlive Freescale's handler" on ring thresholds_outlive_freescales_handler
check "errors go by name" on ring errors_by_name
check "rates and bursts become bias and thresholds" on ring rates
check "times become counts" on ring times
check "unconfirmed fields are written only on request" on ring unconfirmed_fields
check "a refusal gives its reason, and changes nothing" on ring refusals
check "settings come from the plan" on ring from_the_plan
check "a plan's bad settings name their line" bad_plans
check "captures show until they are cleared" on ring captures_and_clearing
finish
