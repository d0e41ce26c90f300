#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/devices.yaml
# rioctl link test and err inject.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

DSP=(dsp0 --address 0x10800000)
SLEICR=0x10160

# finds FILTER ARGUMENT...: as json, for a command that exits with 2.
finds() {
	expect 2 '' rioctl -j "${@:2}" >document
	jq -e "$1" document >/dev/null || fail "not $1: $(<document)"
}

# PnERECSR, PnERCSR and PnERTCSR of sw0's port 0, and then of its port 2.
settings() {
	local offset

	for offset in 0x1044 0x1068 0x106c 0x10c4 0x10e8 0x10ec; do
		rioctl -j reg read --hops 0 "$offset"
	done | jq -sc 'map(.registers[0].value)'
}

has_no_thresholds() {
	[[ $(settings) == *,0,*,*,*']' ]]
}

injects() {
	json ".registers[0].value == $(($1))" -n pe2 reg read "$SLEICR"
}

clean_links() {
	local clean='[.patterns[] | [.pattern, .bytes, .mismatches, .errors]] ==
		(["counting", "fixed", "random"] | map([., 131072, 0, 0]))'

	json "$clean"' and .patterns[0].method == "dma" and
		[.patterns[0].ports[].port] == ["host/0", "sw0/0", "sw0/1", "pe1/0"]' link test pe1 --bytes 128K
	json "$clean" link test "${DSP[@]}" --bytes 128K
	json "$clean"' and .patterns[0].method == "window"' link test "${DSP[@]}" --bytes 128K --method window
	json "$clean"' and .patterns[0].method == "channel"' -n pe2 link test pe1 --bytes 128K
	json '.patterns[0].bytes > 0' link test pe1 --seconds 0.01
	RIOVC_PLAN='' json "$clean" -n 0 link test 1 --bytes 128K
}

what_is_sent() {
	rioctl link test "${DSP[@]}" --pattern counting --bytes 16
	[[ $(rioctl dma read dsp0 0x10800000 16 | od -An -tx1 | tr -d ' ') == 00000000000000010000000200000003 ]]
	rioctl link test "${DSP[@]}" --pattern fixed --word 0x41424344 --bytes 8
	[[ $(rioctl dma read dsp0 0x10800000 8) == ABCDABCD ]]
}

only_one_pattern_fails() {
	local pattern

	for pattern in counting fixed random; do
		rioctl sim fault fpga0/0 --crc-errors 30 --crc-pattern "$pattern"
		finds "[.patterns[] | select(.errors > 0) | .pattern] == [\"$pattern\"] and
			[.patterns[] | .ports[] | select(.errors > 0) | [.port, .errors, .detected]] ==
			[[\"sw0/5\", 30, \"not-accepted\"], [\"fpga0/0\", 30, \"packet-crc\"]] and
			all(.patterns[]; .mismatches == null)" link test fpga0 --address 0x100000 --bytes 64K
	done
}

a_channel_shows_the_pattern_too() {
	rioctl sim fault sw0/2 --crc-errors 7 --crc-pattern counting
	finds '[.patterns[].ports[1].errors] == [7, 0, 0]' -n pe2 link test pe1 --bytes 64K
}

a_full_counter_is_marked() {
	rioctl sim fault pe1/0 --crc-errors 300 --crc-pattern fixed
	finds '.patterns[1].ports[3] | .errors == 255 and .at_least' link test pe1 --bytes 8K
}

lost_writes_are_mismatches() {
	rioctl sim fault dsp0/0 --drop 1
	finds '.patterns[1].mismatches > 0' link test "${DSP[@]}" --method window --bytes 8K --size 1K
	rioctl sim fault dsp0/0 --drop 0
}

settings_come_back() {
	local before tester

	rioctl err clear --all
	rioctl err set sw0/0 --preset production --degraded 3 --failed 5 --on-failed stop
	before=$(settings)
	rioctl sim fault sw0/0 --crc-errors 40 --crc-pattern random
	finds '.patterns[2].ports[1].errors == 40 and .patterns[2].complete' link test pe1 --bytes 64K
	[[ $(settings) == "$before" ]]

	rioctl -j link test pe1 --seconds 1000 >report 2>complaint &
	tester=$!
	await has_no_thresholds
	kill -TERM "$tester"
	ends 2 "$tester"
	says 'interrupted' complaint
	says '"complete":false' report
	[[ $(settings) == "$before" ]]
}

# As a peer on another machine does.
a_server_echoes() {
	local server

	rioctl -n pe1 link test --serve --timeout 60 &
	server=$!
	await in_state pe1 link-test UC
	json 'all(.patterns[]; .mismatches == 0 and .bytes == 65536)' -n pe2 link test pe1 --bytes 64K
	ends 0 "$server"
}

sweeps() {
	json '[.steps[].spacing] == [null, 65536, 2048] and .steps[0].errors == 0 and
		.steps[2].errors > 4 * .steps[1].errors and .steps[1].errors > 0 and
		(.steps[2].ports[2] | .errors > 255 and (.at_least | not)) and
		all(.steps[]; .mismatches == 0 and .mb_per_s > 0)' \
		link test pe2 --sweep --unconfirmed --spacings 64K,2K --bytes 2M
	injects 0
}

injection_is_seen_and_ends() {
	local before

	before=$(settings)
	json '.sleicr == 2684354562 and .spacing == 64 and .partner == "sw0/2" and .errors > 0 and
		.detected == "packet-crc"' -n pe2 err inject --unconfirmed --lanes 0,2 --spacing 70 --seconds 0.3
	injects 0
	[[ $(settings) == "$before" ]]
}

a_signal_ends_injection() {
	local signal injector

	for signal in TERM:0 KILL:137; do
		rioctl err inject pe2/0 --unconfirmed --lanes all --seconds 1000 &
		injector=$!
		await injects 0xf0008000
		kill "-${signal%:*}" "$injector"
		ends "${signal#*:}" "$injector"
		await injects 0
	done
}

an_armed_partner_keeps_its_settings() {
	local injector

	rioctl err clear sw0/2
	rioctl err set sw0/2 --preset bringup --tolerate 0.001 --degraded 200 --failed 250
	rioctl -j -n pe2 err inject --unconfirmed --spacing 64 --seconds 1000 >report &
	injector=$!
	await injects 0x80000002
	rioctl -n pe2 db send pe1 1 --count 20
	kill -TERM "$injector"
	ends 0 "$injector"
	jq -e '.errors == null and .peak > 0' report
	json '.ports[0].counting.degraded == 200' err show sw0/2
}

refusals() {
	expect 1 'add --unconfirmed' rioctl err inject pe2
	expect 1 'add --unconfirmed' rioctl link test pe2 --sweep
	expect 1 'host/0 cannot inject.*only Freescale' rioctl err inject --unconfirmed
	expect 1 "lanes from 0 to 3.*not '4'" rioctl err inject pe2 --unconfirmed --lanes 4
	expect 1 'from 32 to' rioctl err inject pe2 --unconfirmed --spacing 0
	expect 1 'none is on the way to pe1' rioctl link test pe1 --sweep --unconfirmed
	expect 1 'pe2/0 is not on the way' rioctl link test pe1 --sweep --unconfirmed --at pe2/0
	expect 1 'give the --address' rioctl link test dsp0
	expect 1 '--address needs DMA' rioctl -n pe2 link test "${DSP[@]}"
	expect 1 'multiples of 8' rioctl link test pe1 --size 12
	expect 1 'needs PEER' rioctl link test
	expect 2 'cannot write to dsp0' rioctl link test dsp0 --address 0x1000
	injects 0
	rioctl sim link pe3/0 down
	expect 2 'sw0/3 is down' rioctl link test pe3
}

check "clean links pass, by each method" clean_links
check "the patterns are as named" what_is_sent
check "a link that fails on one pattern shows it" only_one_pattern_fails
check "also from an mport without DMA" a_channel_shows_the_pattern_too
check "a count that may be short says so" a_full_counter_is_marked
check "data that is lost reads back wrong" lost_writes_are_mismatches
check "settings come back, also on a signal" settings_come_back
check "a server echoes" a_server_echoes
check "a sweep counts past the counter's 8 bits" sweeps
check "the partner sees an injection, which ends" injection_is_seen_and_ends
check "a signal ends it too" a_signal_ends_injection
check "an armed partner is left as it is" an_armed_partner_keeps_its_settings
check "refusals name their cause" refusals
finish
