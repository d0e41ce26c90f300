#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/multicast.yaml
# rioctl mcast, and what the other commands make of a multicast's id.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

declare -A members

# join NODE ARGUMENT...: start mcast read, with its output in NODE.got, and wait until it is ready.
join() {
	rioctl -n "$1" mcast read "${@:2}" --for 60 >"$1.got" 2>"$1.said" &
	members[$1]=$!
	await grep -qsx ready "$1.said"
}

dsp_holds() {
	rioctl dma read "$1" 0x10800000 "$(stat -c %s "$2")" | cmp - "$2"
}

members_get_it() {
	cat <(head -c 65535 /dev/urandom) <(printf x) >data
	join pe1 sync --until-set 65535
	join pe2 0x80 --until-set 65535
	json '. == {name: "sync", id: 128, address: 276824064, length: 65536}' mcast write SYNC data
	ends 0 "${members[pe1]}"
	ends 0 "${members[pe2]}"
	cmp data pe1.got
	cmp data pe2.got
	await dsp_holds dsp0 data
	head -c 65536 /dev/zero >zeros
	dsp_holds dsp1 zeros
}

parts_of_a_range() {
	join pe2 odd --offset 995 --hex --until-set 999
	printf a | rioctl -n pe3 dma write odd 0x2000022e4 --type posted
	printf bcd | rioctl -n pe3 mcast write odd --offset 997
	ends 0 "${members[pe2]}"
	says '^0x2000022e3: 00 61 62 63 64$' pe2.got
	expect 2 'was not set' rioctl -j -n pe1 mcast read odd --length 2 --until-set 0 --for 0.05 >out
	says '"length":2,"data":"0000"' out
}

shows_the_plan() {
	json '.multicasts | map([.name, .id, .from, .size, (.members | map(.member))]) ==
		[["sync", 128, "host", 65536, ["pe1", "pe2", "dsp0"]], ["odd", 129, "pe3", 1000, ["pe1", "pe2"]]]' mcast
	says 'odd +129 +pe3 +0x200001f00 +1000.*odd +pe2 +2 +mpc8548' <(rioctl mcast show odd)
}

only_posted_writes() {
	local words

	printf 12345678 >data
	for words in 'dma read 0x80 0 4' 'dma write sync 0 data' 'dma write 128 0 data --type all' \
		'dma write sync 0 data --type posted --ring 1' 'dma load sync 0 data --no-verify' \
		'window read sync 0 4' 'db send 0x80 1' 'mbox send sync 0 data' 'vc send name --to 0x80'; do
		# shellcheck disable=SC2086
		expect 1 'multicast sync, which takes only posted writes' rioctl $words
	done
}

mistakes_are_named() {
	printf ab >data
	expect 1 "no multicast 'other'" rioctl mcast write other data
	expect 1 'named in a plan' env RIOVC_PLAN= rioctl -n 0 mcast write sync data
	expect 1 'odd is sent from pe3, and this is host' rioctl mcast write odd data
	expect 1 'pe3 is no member of sync' rioctl -n pe3 mcast read sync
	expect 1 '65536 bytes, and 2 at offset 65535' rioctl mcast write sync data --offset 65535
	expect 1 'at offset 1000 would pass' rioctl -n pe1 mcast read odd --offset 1000
	expect 1 'at offset 1000 would pass' rioctl -n pe1 mcast read odd --until-set 1000
	sed 's/members: \[pe1, pe2\]/members: [pe1, {node: pe2, size: 1}]/' "$RIOVC_PLAN" >unequal.yaml
	expect 1 'pe2 does not map all 2 bytes' rioctl --plan unequal.yaml -n pe3 mcast write odd data
	expect 1 'pe2 does not map all 1000 bytes' rioctl --plan unequal.yaml -n pe2 mcast read odd
}

check "members of each kind get a write, and others do not" members_get_it
check "part of a range is written and read" parts_of_a_range
check "show lists the plan's multicasts" shows_the_plan
check "a request with a response is refused" only_posted_writes
check "mistakes are named" mistakes_are_named
finish
