#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/groups.yaml
# Whom rioctl group addresses, when it ends, and what it refuses.

# shellcheck source=selftests/support/groups.sh
. selftests/support/groups.sh

# pe3 never runs, and pe2 hears only the second sender.
subsets() {
	echo first >first
	echo second >second
	listen pe2 all --from pe1
	await json '.channels != []' -n pe2 vc show
	listen pe1 all --from host
	rioctl group send ALL --to pe1 <first
	got first pe1
	rioctl -n pe1 group send all --to ' 2 , pe2' <second
	got second pe2
}

empty_input() {
	listen pe1 all --from host
	rioctl group send all --to pe1 </dev/null
	got /dev/null pe1
}

# A busy host can only make the wait longer.
stragglers() {
	local began

	listen pe1 all
	await json '.channels != []' -n pe1 vc show
	began=${EPOCHREALTIME/./}
	rioctl group send all --to pe1 </dev/null
	got /dev/null pe1
	((${EPOCHREALTIME/./} - began > 900000))
}

late_senders() {
	head -c 300000 /dev/urandom >a
	head -c 200000 /dev/urandom >b
	listen host all --from pe1,pe2,pe3 --split parts
	rioctl -n pe1 group send all --to host <a &
	rioctl -n pe2 group send all --to host --size 9000 <b
	ends 0 $!
	echo late | rioctl -n pe3 group send all --to host
	got /dev/null host
	cmp a parts/pe1
	cmp b parts/pe2
	says '^late$' parts/pe3
}

messages_stay_whole() {
	listen host all --from pe1,pe2
	seq -f 'a%06g' 500 | rioctl -n pe1 group send all --to host --size 8 &
	seq -f 'b%06g' 500 | rioctl -n pe2 group send all --to host --size 8
	ends 0 $!
	ends 0 "${jobs[host]}"
	cmp <(sort -s -k 1.1,1.1 host) <(seq -f 'a%06g' 500 && seq -f 'b%06g' 500)
}

sender_killed() {
	listen pe1 all --from host
	feed host all --to pe1
	printf part >&3
	await has_size 4 pe1
	kill -KILL "${jobs[host]}"
	ends 2 "${jobs[pe1]}"
	says 'host did not finish; the output is incomplete, at 4 bytes' pe1.said
}

last_receiver_killed() {
	listen pe1 all
	feed host all --to pe1
	printf part >&3
	await has_size 4 pe1
	kill -KILL "${jobs[pe1]}"
	ends 2 "${jobs[host]}"
	says 'pe1 died or left early; 4 bytes were sent' host.said
}

absentees_are_named() {
	expect 2 'pe1, pe2, pe3 did not join within 0.1 s' rioctl group send all --timeout 0.1
	expect 2 'pe3 did not join' rioctl group recv all --from pe3 --timeout 0.1
	expect 2 'no peer came within' rioctl group recv all --timeout 0.1
}

mistakes_are_named() {
	expect 1 "no group 'other'" rioctl group send other
	expect 1 'named in a plan' env RIOVC_PLAN= rioctl -n 0 group recv all
	expect 1 "does not put pe3 in 'nav'" rioctl -n pe3 group recv nav
	expect 1 "pe3 is no member of 'nav'" rioctl group send nav --to pe1,pe3
	expect 1 'host is this node' rioctl group send nav --to host
	expect 1 'not a list of members' rioctl group send nav --to pe1,
	expect 2 'cannot write in no/such' rioctl group recv nav --split no/such
}

# unusable PATTERN EDIT: the plan still loads, but its group nav does not open.
unusable() {
	sed "$2" "$RIOVC_PLAN" >plan.yaml
	expect 1 "plan.yaml:[0-9]+: .*$1" rioctl --plan plan.yaml group send nav
}

plans_are_checked() {
	local i

	json '.groups | map([.name, .multicast, .fault, (.members | map(.member))]) ==
		[["all", null, null, ["host", "pe1", "pe2", "pe3"]], ["nav", "sync", null, ["pe2", "host", "pe1"]]]' group
	unusable 'dsp0 is a c6472' 's/pe2, host, pe1/&, dsp0/'
	unusable 'needs a second member' 's/pe2, host, pe1/host/'
	unusable 'does not reach pe3' 's/pe2, host, pe1/&, pe3/'
	unusable 'sent from pe3, which is not' 's/from: host/from: pe3/'
	unusable 'pe2 maps another range' 's/\[pe1, pe2\]/[pe1, {node: pe2, size: 8}]/'
	unusable "already carries the group 'all'" 's/, pe3\]/], multicast: sync/'
	unusable 'also reaches dsp0' 's/\[pe1, pe2\]/[pe1, pe2, dsp0]/'
	expect 2 '' rioctl fabric check --offline plan.yaml >out
	says 'nav \[unusable-group\]' out

	{
		printf 'version: 1\nnodes:\n'
		for i in {0..64}; do
			echo "- {name: n$i, part: tsi721, id: $i}"
		done
		echo "groups: [{name: most, members: [$(seq -s , 64)]}, {name: more, members: [$(seq -s , 0 64)]}]"
	} >plan.yaml
	json '.groups[0].members | length == 64' --plan plan.yaml group show most
	expect 2 '' rioctl --plan plan.yaml group show >out
	says 'at most 64 members, not 65' out
}

check "only the members that are addressed hear, or need run" subsets
check "empty input ends a receiver" empty_input
check "without --from, a receiver waits a while for other senders" stragglers
check "--from waits for late senders, and --split keeps them apart" late_senders
check "two senders' messages stay whole, and in their order" messages_stay_whole
check "a sender that vanishes fails its receiver" sender_killed
check "an idle sender notices that nobody is left" last_receiver_killed
check "a time-out names who is missing" absentees_are_named
check "mistakes are named" mistakes_are_named
check "a plan's groups are listed and checked" plans_are_checked
finish
