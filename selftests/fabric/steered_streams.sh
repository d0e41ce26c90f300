#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory examples/radar.yaml
# vc send and vc recv while the HOST suspends, moves and deletes their channel.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

declare -A jobs

for node in host pe1 pe2 pe3; do
	riovcd -n "$node" 2>"$tap_dir/$node.log" &
done

receive() {
	# shellcheck disable=SC2094 # the file is named after the node
	rioctl -n "$1" vc recv "${@:2}" >"$1" 2>"$1.said" 3>&- &
	jobs[$1]=$!
}

# begin NAME [OPTION...]: from pe1, which descriptor 3 feeds, to pe2.
begin() {
	mkfifo input
	receive pe2 "$@"
	rioctl -n pe1 vc send "$@" <input 2>pe1.said &
	jobs[pe1]=$!
	exec 3>input
	printf one >&3
	await has_size 3 pe2
}

create() {
	await rioctl vc create "$1" --ends pe1,pe2
}

# The plan has this channel, and pe3 is no end of it.
receiver_moves() {
	receive pe3 range-data
	begin range-data
	await rioctl vc move range-data --from pe2 --to pe3
	ends 0 "${jobs[pe2]}"
	says 'moved this end to another node; all 3 bytes' pe2.said
	printf two >&3
	await has_size 3 pe3
	says '^one two$' <(echo "$(<pe2) $(<pe3)")
	kill -KILL "${jobs[pe3]}"
	ends 2 "${jobs[pe1]}"
	says 'the end on pe3 died' pe1.said
}

sender_moves() {
	create relay
	begin relay
	rioctl vc move relay --from pe1 --to pe3
	ends 2 "${jobs[pe1]}"
	says 'moved this end to another node; 3 bytes are known to have arrived, and 0 more' pe1.said
	printf two | rioctl -n pe3 vc send relay
	ends 0 "${jobs[pe2]}"
	says '^onetwo$' pe2
}

suspension_is_no_death() {
	create held
	begin held --peer-timeout 1
	rioctl vc suspend held
	await in_state pe1 held HG
	printf two >&3
	exec 3>&-
	sleep 1.5
	has_size 3 pe2
	rioctl vc resume held
	ends 0 "${jobs[pe1]}"
	ends 0 "${jobs[pe2]}"
	says '^onetwo$' pe2
}

deletion() {
	create brief
	begin brief
	rioctl vc delete brief
	ends 0 "${jobs[pe2]}"
	says 'deleted the channel; all 3 bytes' pe2.said
	ends 2 "${jobs[pe1]}"
	says 'deleted the channel; 3 bytes are known' pe1.said
}

# The receiver's output is a pipe that nobody reads yet, and which holds 64 KiB.
# With two windows of 64 messages, the sender then has all its input and a tail.
stall() {
	head -c $((120 * 4088)) /dev/urandom >data
	mkfifo output
	create "$1"
	rioctl -n pe2 vc recv "$1" >output &
	jobs[pe2]=$!
	exec 4<output 5<data
	rioctl -n pe1 vc send "$1" --size 4088 <&5 4<&- &
	jobs[pe1]=$!
	await grep -q "^pos:.$((120 * 4088))" "/proc/${jobs[pe1]}/fdinfo/0"
}

tail_moves() {
	stall tail
	await in_state pe1 tail CGST
	receive pe3 tail
	rioctl vc move tail --from pe2 --to pe3
	ends 0 "${jobs[pe1]}"
	await test -s pe3
	ends 0 "${jobs[pe3]}"
	cat - pe3 <&4 | cmp - data
}

tail_is_suspended() {
	stall halt
	rioctl vc suspend halt
	await in_state pe1 halt HG
	rioctl vc resume halt
	cmp - data <&4
	ends 0 "${jobs[pe1]}"
}

late_spare() {
	create late
	begin late --peer-timeout 60
	rioctl vc move late --from pe2 --to pe3
	exec 3>&-
	await grep -q 'waiting for pe3' pe1.said
	rioctl -n pe3 vc recv late --timeout 60 >rest
	ends 0 "${jobs[pe1]}"
	has_size 0 rest
}

absent_spare() {
	create absent
	begin absent --peer-timeout 1
	rioctl vc move absent --from pe2 --to pe3
	exec 3>&-
	ends 0 "${jobs[pe1]}"
}

# Only the time after the move is to run out, so the peer is there first.
time_out_after_move() {
	create lonely
	mkfifo input
	rioctl -n pe1 vc send lonely <input &
	exec 3>input
	printf one >&3
	await json '.channels[0].ends[0].application' vc show lonely
	receive pe2 lonely --timeout 3
	await has_size 3 pe2
	rioctl vc move lonely --from pe1 --to pe3
	await grep -q . pe2.said
	ends 2 "${jobs[pe2]}"
	says 'moved the other end to pe3, which did not open it within 3 s.* at 3 bytes' pe2.said
}

shared_input() {
	head -c 2M /dev/urandom >data
	mkfifo output
	create shared
	rioctl -n pe2 vc recv shared >output &
	exec 4<output 5<data
	rioctl -n pe1 vc send shared <&5 &
	jobs[pe1]=$!
	await in_state pe1 shared CGST
	rioctl vc suspend shared
	cat <&4 >copy &
	jobs[copy]=$!
	rioctl vc move shared --from pe1 --to pe3
	ends 2 "${jobs[pe1]}"
	rioctl vc resume shared
	rioctl -n pe3 vc send shared <&5
	ends 0 "${jobs[copy]}"
	cmp copy data
}

suspended_alone() {
	create alone
	rioctl vc suspend alone
	expect 2 'did not open its end within 1 s|no peer came' rioctl -n pe2 vc recv alone --timeout 1
}

unknown_name() {
	expect 2 "no peer came.*the HOST has not made pe1 an end.*rioctl vc show" \
		rioctl -n pe1 vc send nameless --timeout 0.3
}

check "a spare takes over from a receiver, which exits 0" receiver_moves
check "a sender that is moved away says what it delivered" sender_moves
check "a suspension outlasts the peer time-out" suspension_is_no_death
check "a deletion ends both" deletion
check "the last window of the input follows a move" tail_moves
check "and obeys a suspension" tail_is_suspended
check "a spare that comes late still hears the end of the input" late_spare
check "one that never comes does not fail the sender" absent_spare
check "--timeout holds after a move too" time_out_after_move
check "and for a suspended end whose peer never comes" suspended_alone
check "the next sender goes on in the file where the last left off" shared_input
check "a name that the HOST lacks is reported as that" unknown_name
# shellcheck disable=SC2046
kill $(jobs -p)
wait
finish
