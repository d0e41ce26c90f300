#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The check for owners of two boards, with both on the in-memory fabric.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

export board_check=$PWD/tools/board-check/riovc-board-check
mixed=$PWD/selftests/plans/cable.yaml
twins=$tap_dir/twins.yaml
sed s/mpc8548/tsi721/ "$mixed" >"$twins"

# on_both STATUS PLAN FAULT ARGUMENT...: both boards end so, and print the same results.
on_both() {
	# shellcheck disable=SC2016 # For the inner shell.
	rioctl sim run "$2" -- bash -c '
		eval "$0"
		"$board_check" -n b 1 --count 1000 "$@" >other &
		"$board_check" -n a 2 --count 1000 "$@" >report
		echo $? >status
		wait $!
		echo $? >>status' "${@:3}"
	[[ $(<status) == "$1"$'\n'"$1" ]] || fail "statuses $(<status): $(<report)"
	diff <(tail -n +2 report) <(tail -n +2 other)
	says 'SIMULATED FABRIC.*on a SIMULATED fabric' report
	expect 1 '' grep 'Please send' report
}

passes() {
	on_both 0 "$mixed" :
	says 'Board 1: Tsi721.*Board 2: Freescale.*ok +link, 2 to 1: 4 lanes at 3.125' report
	says 'ok +mailbox, 2 to 1.*ok +doorbells, 1 to 2: all 2048.*ok +dma, 1 to 2.*skipped +dma, 2 to 1' report
	says 'direct, 1 to 2: 23 messages.*skipped +direct, 2 to 1.*latency.*Not run without --disruptive' report
}

tells_a_freescale_halts() {
	on_both 0 "$mixed" : --disruptive patterns failed-dma outage ackids
	says 'ok +patterns, 2 to 1.*ok +failed-dma, 1 to 2.*ok +ackids, 1 to 2.*ok +ackids, 2 to 1' report
	says 'outage, 2 to 1: a stream by mailbox arrived whole' report
	says 'ok +outage, 2 to 1: the mailbox had to be reopened [1-9]' report
}

tells_a_tsi721_loses() {
	on_both 0 "$twins" : --disruptive failed-send
	says 'ok +failed-send, 1 to 2: [2-6][0-9] of 72' report
}

notices_loss() {
	on_both 2 "$mixed" 'rioctl sim fault a/0 --drop 0.05' mailbox doorbells
	says 'FAILED +mailbox, 1 to 2.*differs +doorbells' report
}

notices_bad_data() {
	on_both 2 "$mixed" 'rioctl sim fault b/0 --crc-errors 20 --crc-pattern counting' --disruptive patterns
	says 'FAILED +patterns, 1 to 2: errors by kind of data: counting [1-9][0-9]* fixed 0 random 0' report
}

alone() {
	expect 2 '^$' rioctl sim run "$mixed" -- "$board_check" -n a 2 --timeout 2 >report
	says 'FAILED +contact: no channel to id 2.*1 FAILED, on a SIMULATED fabric' report
}

bad_usage() {
	expect 1 "give the other board's id" "$board_check"
	expect 1 'outage needs --disruptive' "$board_check" 2 outage
	expect 1 "no check 'all'" "$board_check" 2 all
	expect 1 'multiple of 0x10000' "$board_check" 2 --address 0x1234
	expect 1 'choose one with -n' rioctl sim run "$mixed" -- "$board_check" 2
	expect 1 "this board's own id" rioctl sim run "$mixed" -- "$board_check" -n b 2
	expect 2 'has no id' rioctl sim run --cold "$mixed" -- "$board_check" -n a 2
}

check 'a sound pair passes, and the report says that it is simulated' passes
check 'the disruptive checks mend what they break, and see a Freescale halt' tells_a_freescale_halts
check 'and a Tsi721 report lost messages as sent' tells_a_tsi721_loses
check 'a link that loses messages fails it' notices_loss
check 'so does one that damages counting data' notices_bad_data
check 'and a peer that never comes' alone
check 'bad usage is named' bad_usage
finish
