#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# rioctl doctor --from: the stored format, bad bundles, and the rules that a
# simulated fabric does not reach.

# The quoted text is for jq, or must not be expanded.
# shellcheck disable=SC2016
# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN RIOVC_RUNDIR RIOVC_MPORT
sample=$PWD/selftests/bundles/version-1.json

# The sample with nothing wrong. a and b are its ports' registers.
readonly healthy='def a: .ports[0].snapshot.registers; def b: .ports[1].snapshot.registers;
	.events[0] as $event | .events = [] | .channels[0].after.tx_frames += 100'

# gives FILTER VERDICT: of the healthy bundle, changed so. Advice is in brackets.
gives() {
	local found

	jq "$healthy | $1" "$sample" >bundle
	rioctl -j doctor --from bundle >verdict || (($? == 2))
	found=$(jq -r '[(.findings[] | "\(.id) \(.where)"), (.advice[] | "(\(.id) \(.where))")] |
		join(", ")' verdict)
	[[ $found == "$2" ]] || fail "not '$2' from '$1': $(<verdict)"
}

refuses() {
	jq "$1" "$sample" >bundle
	expect 1 "$2" rioctl doctor --from bundle
}

version_1() {
	expect 2 '^$' rioctl -j doctor --from "$sample" >verdict
	jq -e '[.findings[] | [.id, .where, .next]] == [
		["crc-errors", "a/0", "rioctl err clear a/0"],
		["credit-starved", "a:log", "Find out why the program on b does not read."]] and
		.advice == [] and (.findings[0].evidence | test("packet-crc.*NREAD.*0x80001000"))' verdict
	rioctl doctor --from "$sample" --save - | jq -S . >again
	jq -S . "$sample" | diff - again
}

as_saved() {
	expect 2 '' rioctl doctor --from "$sample" >plain
	{ printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' "$sample" && printf '\r\n'; } >bundle
	expect 2 '' rioctl doctor --from - <bundle >pasted
	cmp plain pasted
	gives '.later = {a: [1]} | a.later = 1 | del(.endpoints, .ports[].probe)' ''
	iconv -t UTF-16 "$sample" >bundle
	expect 1 'UTF-16' rioctl doctor --from bundle
}

not_bundles() {
	expect 1 'cannot read absent: No such file' rioctl doctor --from absent
	expect 1 'cannot read \.: Is a directory' rioctl doctor --from .
	expect 1 'not a bundle' rioctl doctor --from /dev/null
	head -n 20 "$sample" >bundle
	expect 1 'bundle:21: not a bundle' rioctl doctor --from bundle
	cat "$sample" "$sample" >bundle
	expect 1 'not a bundle' rioctl doctor --from bundle
	refuses '{findings: []}' 'is JSON, but not a bundle'
	refuses '[.]' 'is JSON, but not a bundle'
	refuses 'null' 'is JSON, but not a bundle'
	refuses '.version = 2' 'version 2, and this rioctl reads version 1'
	refuses 'del(.setup)' 'setup is missing'
	expect 1 'takes no port' rioctl doctor --from "$sample" --probe
	expect 1 'takes no port' rioctl doctor --from "$sample" a/0
}

bad_values() {
	refuses '.ports[1].snapshot.registers.status = "2"' \
		'ports\[1\]\.snapshot\.registers\.status must be a whole number from 0 to 4294967295'
	refuses '.ports[1].snapshot.hops = 256' 'hops must be a whole number from 0 to 255'
	refuses '.mports[0].after.drops.no_memory = -1' 'no_memory must be a whole number'
	refuses '.interval = 0.5' 'interval must be a whole number'
	refuses '.ports = {}' 'ports must be a list'
	refuses '.ports[0] = null' 'ports\[0\] must be an object'
	refuses '.ports[0].probe = 1' 'probe must be an object'
	refuses '.ports[0].sight = "seen"' 'sight must be'
	refuses '.setup.core = 1' 'core must be true or false'
	refuses 'del(.channels[0].name)' 'name must be a text'
	refuses '.ports[0].name = "a\u0000b"' 'name must be a text'
	refuses '.plan = "version: 7"' 'bundle: its plan'
	refuses '.plan_hex = "abc"' 'pairs of hex digits'
	refuses '.local = 1' '"local" is not'
	refuses '.mports = []' '"local" is not'
	refuses '.mports[0].port = 2' '"port" is not'
	refuses '.ports[0].via = 1' 'not an earlier port'
	refuses '.ports[1].partner = 1' 'not another of the ports'
	refuses '.channels[0].mport = null' '"mport" is not'
	refuses '.endpoints[0].mport = 1' '"mport" is not'
	refuses '.events[0].port = 2' 'not in its list'
}

limits() {
	expect 1 'at most 32 MiB' rioctl doctor --from /dev/zero
	refuses '.later = reduce range(16) as $i (0; [.])' 'nests at most 16 deep'
	refuses '.later = [range(250000) | []]' 'at most 250000 objects'
	refuses '.ports = [range(8193) | {name: "p"}]' 'more than 8192 ports'
	refuses '.ports[0].name = "x" * 4097' '1 to 4096 bytes'
	refuses '.ports += [range(1; 300) | {name: "p", via: .}]' 'more than 257 ports away'
}

# The shell must hand rioctl each name as one word, and run nothing else.
names_stay_text() {
	local name='-$(touch ran) `touch ran`;'\''"\ *'

	jq --arg name "$name" '.plan = null | .channels = [] | .ports[0].name = $name + "/0" |
		.plan_option = "my plan" | .mports += [{name: "other"}]' "$sample" >bundle
	rioctl -j doctor --from bundle | jq -r '.findings[0].next' >next || (($? == 2))
	bash -c 'rioctl() { printf "%s\n" "$@"; }; . ./next' >words
	printf '%s\n' --plan 'my plan' -n 'Tsi721(0000:01:00.0)' err clear -- "$name/0" | diff - words
	[[ ! -e ran ]]

	jq '.channels[0].name = "\u001b[2J\n"' "$sample" >bundle
	expect 2 '' rioctl doctor --from bundle >text
	says 'a:\\x1b\[2J\\x0a: the channel' text
}

machine() {
	local bare='{format, version, setup}'

	gives "$bare | .setup = {}" 'no-core this machine'
	gives "$bare | .setup = {core: true}" 'no-mport this machine'
	gives "$bare | .setup.driver = false" 'no-driver this machine'
	gives '.mports[0].mailbox_taken = true' 'mailbox-taken a'
	gives '.mports[0].after.drops.rx_wrong_mailbox = 3' 'mailbox-mismatch a'
	gives '.mports[0][("before", "after")].drops.rx_wrong_mailbox = 3' '(mailbox-mismatch a)'
	gives '.denied = "no" | .ports = [{name: "a/0"}] | .mports[0].link_up = false' \
		'link-down a/0, (not-seen every port)'
	gives 'a.inbound_id = 65535 | .mports[0].mailbox_open = false' ''
	gives '.plan |= sub("mpc8548"; "msc8251") | b.general_control = 0' '(master-off b)'
}

# Hardware stops for a moment at each error, and 65538 says so.
links() {
	gives . ''
	gives 'a.status = 65538' ''
	gives 'a.status = 65538 | .ports[0].status_before = 65538' 'link-stopped a/0'
	gives 'a.status = 65542 | b.ackids = 0' 'ackid-mismatch a/0'
	gives 'b.detect = 16' 'protocol-errors b/0'
	gives 'a.detect = 262144 | b.detect = 4194304' 'crc-errors a/0, symbol-errors b/0'
	gives 'a.detect = 1 | a.link_timeout = 4294967040' 'protocol-errors a/0, long-timeout a/0'
	gives 'a.logical_detect = 25165824' 'response-timeout a'
	says 'too short' verdict
	gives 'a.status = 1048578' '(link-retries a/0)'
}

history() {
	local falls='.events = [range(3) as $i | $event | .causes = 1 | del(.snapshot.registers)]'
	local hits='.events = [range(3) as $i | $event | .snapshot.registers.capture0 += $i * 134217728]'

	gives "$falls" 'link-flapping a/0'
	gives "$falls | .events[0].snapshot.time = 1699999000000000000" ''
	gives '.events = [$event | .snapshot.registers = {logical_detect: 16777216}] |
		.outage = 1699999989000000000' '(response-timeout a)'
	gives '.events = [$event | .snapshot.registers = {logical_detect: 16777216}] |
		.outage = 1699999900000000000' 'response-timeout a'
	gives "$hits" 'same-address a/0'
	gives "$hits | .events[2].snapshot.registers.capture1 += 1" 'crc-errors a/0'
	says 'come from b, but nothing else' verdict
	gives '.events = [$event, $event, $event]' 'crc-errors a/0'
}

# PnCCSR with one lane, and with the redundant one.
throughput() {
	gives 'a.control = 3227516929' 'link-narrow a/0'
	gives '.plan = null | a.control = 3227516929' '(link-narrow a/0)'
	gives '.plan = null | a.control = 3361734657' 'link-narrow a/0'
	gives '.plan = null | (a, b).control2 += 524288' '(link-slow a/0)'
	gives '.plan = null | a.control2 += 524288' ''

	gives '.channels[0] |= (.after = .before)' 'credit-starved a:log'
	gives '.channels[0] |= (.after = .before) | .interval = 250000000' ''
	gives '.channels[0] |= (.after = .before | .after.stored = 1)' ''
	gives '.channels[0] |= (.after = .before) | a.status = 1' 'link-down a/0'
	gives '.channels[0].after.retransmits = 200' 'retransmissions a:log'
	gives '.channels[0][("before", "after")].retransmits = 50' ''
	gives '.endpoints[0].after.rx_no_cluster = 9' '(receiver-overrun a)'
}

# Every id that the program has is in the manual.
documented() {
	local id

	while read -r id; do
		grep -qE "^\| .*\`$id\`.* \|" "$top/docs/doctor.md" || fail "$id is not in the manual"
	done < <(tr -d '\n\t' <"$top/tools/doctor/print.c" | grep -oP '\] = ?\{ ?"\K[a-z-]+' | tee ids)
	(($(wc -l <ids) > 40))
}

top=$PWD
check 'a bundle of version 1 is read, and saved as it was' version_1
check 'CRLF, a BOM and unknown keys do no harm' as_saved
check 'what is no bundle is refused' not_bundles
check 'a bad value is named' bad_values
check 'size, depth and counts have limits' limits
check 'names stay text in a shell and on a terminal' names_stay_text
check 'the rules about the machine' machine
check 'the rules about links' links
check 'the rules about the history' history
check 'the rules about throughput' throughput
check 'the manual has every id' documented
finish
