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

check "a spare takes over from a receiver, which exits 0" receiver_moves
check "a sender that is moved away says what it delivered" sender_moves
check "a suspension outlasts the peer time-out" suspension_is_no_death
check "a deletion ends both" deletion
# shellcheck disable=SC2046
kill $(jobs -p)
wait
finish
