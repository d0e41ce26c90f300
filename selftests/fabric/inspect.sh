#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/mixed.yaml --cpus 1
# Listings, registers and benchmarks, as text and as JSON.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

mports() {
	json '[.mports[] | [.name, .index, .id, .id_bits, .link, .mailbox]] ==
		[["host", 0, 0, 8, "up", 0], ["pe1", 1, 1, 8, "up", 0],
		 ["pe2", 2, 2, 8, "up", 0], ["pe3", 3, 3, 8, "up", 0]] and
		all(.mports[]; .drops.rx_unknown_name == 0 and .traffic.tx_frames == 0)' mport show
	rioctl sim link pe2/0 down
	rioctl -n pe2 mport show >text
	rioctl sim link pe2/0 up
	says $'\n''pe2 +2 +0x00130002 +2 +8 +down ' text
}

registers() {
	rioctl reg read 0 --count 2 >text
	says '0x00000000 +0x80ab0038'$'\n''0x00000004 ' text
	rioctl reg write 0x6c 0xfeedf00d --peer pe3
	json '.registers == [{offset: 108, value: 4277006349}]' -n pe3 reg read 0x6c
	says 0x0578000d <(rioctl reg read 0 --hops 0)
	says 0x03740038 <(rioctl reg read 0 --peer pe1 --hops 1)
	expect 2 'cannot read 0x0 of 77: no response' rioctl reg read 0 --peer 77
}

states() {
	mkfifo input
	rioctl -n pe1 vc recv watched --from pe2 --window 7 >/dev/null &
	receiver=$!
	await in_state pe1 watched UC
	rioctl -n pe2 vc send watched --to pe1 <input &
	sender=$!
	exec 3>input
	await in_state pe2 watched NM
	await in_state pe1 watched NM
	json "[.channels[] | [.name, .node, .peer, .peer_name, .state, .path, .pid]] ==
		[[\"watched\", \"pe1\", 2, \"pe2\", \"NM\", \"mailbox\", $receiver],
		 [\"watched\", \"pe2\", 1, \"pe1\", \"NM\", \"mailbox\", $sender]] and
		.channels[0].window == 7 and .channels[1].credit == 7 and
		.channels[0].receive_path == \"mailbox\" and (.channels[1].path_reason | length > 10)" vc show
	says 'watched +pe2 +1 +pe1 +NM +mailbox ' <(rioctl vc)
	json "[.mports[].endpoints[] | [.pid, .channels]] == [[$receiver, 1], [$sender, 1]]" mport show
	exec 3>&-
	ends 0 "$sender"
	ends 0 "$receiver"
	says '^\{"channels":\[\]\}$' <(rioctl -j vc show)
}

# has_dropped NODE REASON
has_dropped() {
	says "$2=[1-9]" <(rioctl -n "$1" mport show)
}

# A slow guest may give up before its request has left, so await repeats these.
goes_unheard() {
	expect 2 "'unheard': pe3 did not open its end within 0.5 s" \
		rioctl vc send unheard --to pe3 --timeout 0.5 &&
		has_dropped pe3 rx_unknown_name
}

goes_astray() {
	expect 2 'another mailbox than 2' rioctl -n pe1 vc send astray --to pe2 --timeout 2 &&
		has_dropped pe2 rx_wrong_mailbox
}

# The mailbox of pe3 is open, but nothing there has this name.
drops() {
	rioctl -n pe3 vc recv other >/dev/null &
	await in_state pe3 other UC
	await goes_unheard
}

odd_name() {
	local name=$'-"a\\b\'\n\e[2J\xff\xc2\x9b\xed\xa0\x80\xc3\xa9%s'

	rioctl -n pe1 vc recv -- "$name" >copy &
	receiver=$!
	await json '.channels | length == 1' -n pe1 vc show
	iconv -f UTF-8 -t UTF-16 document >/dev/null
	jq -j '.channels[0].name' document >name
	printf %s $'-"a\\b\'\n\e[2J\\xff\xc2\x9b\\xed\\xa0\\x80\xc3\xa9%s' | cmp - name
	rioctl -n pe1 vc show >text
	says '.x0a.x1b.2J.xff.xc2.x9b' text
	echo data | rioctl vc send --to pe1 --stats -- "$name" 2>sent
	says '^event done  name .*.x0a.x1b.2J.xff.xc2.x9b' sent
	ends 0 "$receiver"
	says '^data$' copy
}

latency() {
	json '.test == "lat" and .count == 200 and .size == 64 and .wrong_messages == 0 and
		0 < .min_us and .min_us <= .p50_us and .p50_us <= .p99_us and
		.p99_us <= .p999_us and .p999_us <= .max_us and
		(.mean_us * 2 * .count / 1e6 / .seconds - 1 | fabs) < 0.02' \
		perf lat --to pe3 --local --count 200
}

bandwidth() {
	rioctl -n pe1 perf serve --timeout 60 &
	json '.test == "bw" and .peer == 1 and .size == 10240 and .wrong_messages == 0 and
		.p1_mb_per_s <= .p99_mb_per_s and
		(.size * .count / 1e6 / .seconds / .mb_per_s - 1 | fabs) < 0.02' \
		perf bw --to pe1 --size 10K --count 100
	wait $!
}

# A request for three messages of 16 bytes, which are then not the pattern.
wrong_data() {
	rioctl -n pe1 perf serve 2>served &
	{
		printf 'per1\0\0\0\2\0\0\0\20\0\0\0\3%048d' 0
		await test -s served
	} | rioctl vc send perf --to pe1 --size 16 || true
	ends 2 $!
	says '3 messages had wrong data' served
}

mailboxes() {
	expect 2 '[Mm]ailbox' rioctl -n pe2 mport set --mailbox 1
	rioctl -n host mport set --mailbox 2
	rioctl -n pe1 mport set --mailbox 2
	echo data >input
	cross host pe1 input
	json '[.mports[].mailbox] == [2, 2, 0, 0]' mport show

	rioctl -n pe2 vc recv astray --from pe1 >/dev/null &
	await in_state pe2 astray UC
	await goes_astray
}

check "mport show" mports
check "reg reaches the mport, a peer and each switch" registers
check "vc show and mport show follow a channel's life" states
check "an unanswered name times out, and is a counted drop" drops
check "a hostile name stays text" odd_name
check "perf lat" latency
check "perf bw, against perf serve" bandwidth
check "perf notices wrong data" wrong_data
check "mport set moves channels to another mailbox" mailboxes
finish
