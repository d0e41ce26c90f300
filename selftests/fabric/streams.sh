#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory examples/demo.yaml
# vc send and vc recv with awkward input, output and signals.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

# sized LENGTH SIZE MESSAGES
sized() {
	head -c "$1" /dev/urandom >input
	cross host pe1 input --size "$2"
	says "\"bytes\":$1,\"messages\":$3," received
	says "\"bytes\":$1,\"messages\":$3," sent
}

# Start both ends, with these options for the sender, which descriptor 3 feeds.
# Job control keeps SIGINT from being ignored.
begin() {
	mkfifo input
	set -m
	rioctl -n pe1 vc recv to-pe1 --stats >copy 2>received &
	receiver=$!
	await in_state pe1 to-pe1 UC
	rioctl vc send to-pe1 "$@" <input 2>sent &
	sender=$!
	set +m
	exec 3>input
}

trickle() {
	begin --timeout 2
	printf one >&3
	await has_size 3 copy
	sleep 2.2
	printf two >&3
	await has_size 6 copy
	exec 3>&-
	ends 0 "$sender"
	ends 0 "$receiver"
	says 'messages 2 ' received
	[[ ! -s sent ]]
}

trickle_with_size() {
	begin --size 4
	printf abcdef >&3
	await has_size 4 copy
	printf ghi >&3
	await has_size 8 copy
	exec 3>&-
	ends 0 "$receiver"
	says 'bytes 9  messages 3 ' received
	says '^abcdefghi$' copy
}

# dd sets O_NONBLOCK on the pipes that it shares with rioctl.
non_blocking() {
	{
		dd oflag=nonblock count=0 status=none
		rioctl -n pe1 vc recv to-pe1
	} | {
		sleep 0.3
		dd bs=777 status=none of=copy
	} &
	{
		sleep 0.1
		cat "$BASH"
	} | {
		dd iflag=nonblock count=0 status=none
		rioctl vc send to-pe1 --size 100K
	}
	wait $!
	cmp "$BASH" copy
}

windows_and_policies() {
	local options

	for options in '--window 1' '--window 4096' '--ack half-queue --window 8'; do
		# shellcheck disable=SC2086
		rioctl -n pe2 vc recv to-pe2 $options >copy &
		# shellcheck disable=SC2086
		rioctl vc send to-pe2 $options --size 20000 <"$BASH"
		wait $!
		cmp "$BASH" copy
	done
}

plan_decides() {
	sed 's/window: 64/window: 9/' "$RIOVC_PLAN" >plan.yaml
	rioctl --plan plan.yaml -n pe2 vc recv to-pe2 &
	await json '.channels | map([.peer, .window]) == [[0, 9]]' vc show
	expect 1 "demo.yaml:[0-9]+ puts 'to-pe1' between host and pe1" rioctl -n pe2 vc recv to-pe1
	expect 1 "spells this channel 'to-pe1'" rioctl vc send TO-PE1
	expect 2 "cannot open 'to-pe2' on pe2" rioctl -n pe2 vc recv to-pe2
}

any_peer() {
	echo data | rioctl -n pe2 vc send unplanned &
	says '^data$' <(rioctl -n pe1 vc recv unplanned --from pe2)
	ends 0 $!
	expect 2 'no peer came within 0.1 s' rioctl vc recv unplanned --timeout 0.1
}

unusable_descriptors() {
	expect 1 'standard input is a directory' rioctl vc send to-pe1 <.
	expect 1 'standard input is not open' rioctl vc send to-pe1 <&-
	expect 2 'standard output is not open' rioctl vc recv to-pe1 >&-
}

# This file opens, but its first page cannot be read.
failing_input() {
	rioctl -n pe1 vc recv to-pe1 2>received &
	exec 3</proc/self/mem
	expect 1 'cannot read standard input: Input/output error' rioctl vc send to-pe1 <&3
	ends 2 $!
	says incomplete received
}

full_output() {
	rioctl vc send to-pe1 </dev/zero 2>sent &
	expect 2 'No space left.*incomplete, at 0 bytes' rioctl -n pe1 vc recv to-pe1 >/dev/full
	ends 2 $!
	says 'known to have arrived' sent
}

closed_output() {
	rioctl vc send to-pe1 </dev/zero 2>sent &
	expect 2 'Broken pipe' rioctl -n pe1 vc recv to-pe1 | head -c 1 >/dev/null
	ends 2 $!
}

# signalled SIGNAL STATUS: at the sender, while it waits for input.
signalled() {
	begin
	printf part >&3
	await has_size 4 copy
	kill "-$1" "$sender"
	ends "$2" "$sender"
	says "stopped by SIG$1; [04] bytes are known" sent
	ends 2 "$receiver"
	says 'incomplete, at 4 bytes' received
}

blocked_receiver_signalled() {
	mkfifo output
	rioctl -n pe1 vc recv to-pe1 >output 2>received &
	receiver=$!
	exec 3<output
	rioctl vc send to-pe1 </dev/zero &
	await in_state host to-pe1 CGST
	kill -TERM "$receiver"
	ends 143 "$receiver"
	says 'stopped by SIGTERM; the output is incomplete' received
	ends 2 $!
}

# The receiver is stuck in a write when its sender dies and another starts.
# What the second one sends must not be acknowledged, only to be thrown away.
second_sender() {
	mkfifo output
	rioctl -n pe1 vc recv to-pe1 >output 2>received &
	receiver=$!
	exec 3<output
	rioctl vc send to-pe1 </dev/zero &
	await in_state host to-pe1 CGST
	kill -KILL $!
	ends 137 $!
	expect 2 '' rioctl vc send to-pe1 --timeout 1 <<<second
	cat <&3 >copy
	ends 2 "$receiver"
	cmp -n "$(stat -c %s copy)" copy /dev/zero
}

idle_sender_bereaved() {
	begin
	printf part >&3
	await has_size 4 copy
	sleep 0.1
	kill -KILL "$receiver"
	ends 2 "$sender"
	says 'the end on pe1 died' sent
}

# Each would acknowledge the other's data, and throw it away.
two_senders() {
	rioctl -n pe1 vc send to-pe1 </dev/zero 2>other &
	expect 2 '' rioctl vc send to-pe1 </dev/zero
	ends 2 $!
	says 'is sending too' <(cat other stderr)
}

waiting_explained() {
	expect 2 '' script -qec 'rioctl perf lat --to pe1 --timeout 1.3' /dev/null >terminal
	says "waiting for pe1; is 'rioctl perf serve' running there" terminal
	rioctl sim link pe2/0 down
	expect 2 'the link of pe2 is down' rioctl -n pe2 vc recv to-pe2 --timeout 0.1
	rioctl sim link pe2/0 up
}

progress() {
	rioctl -j -n pe1 vc recv to-pe1 --progress >copy 2>received &
	receiver=$!
	mkfifo input
	script -qec 'rioctl vc send to-pe1 <input' /dev/null >terminal &
	exec 3>input
	echo data >&3
	await says 'to pe1: NM .* retransmitted' terminal
	await says progress received
	exec 3>&-
	ends 0 $!
	ends 0 "$receiver"
	says $'\r''to pe1: NM .* MiB/s  0 retransmitted' terminal
	jq -es '.[0].event == "progress" and (.[-1] | .event == "done" and .bytes == 5)' received
}

check "empty input" sized 0 1 0
check "messages of 1 byte" sized 5000 1 5000
check "messages that just fill a frame" sized 40880 4088 10
check "messages of a frame and a byte" sized 40891 4089 11
check "messages of 16 MiB" sized 40000000 16M 3
check "a message of 40 MiB" sized 41943040 40M 1
check "a trickle leaves at once, and a pause is no time-out" trickle
check "a trickle keeps to --size" trickle_with_size
check "non-blocking pipes and short writes" non_blocking
check "--window and --ack" windows_and_policies
check "the plan gives the peer and the window" plan_decides
check "a sender may take any peer" any_peer
check "unusable input or output is refused at once" unusable_descriptors
check "input that fails does not look like its end" failing_input
check "a full output fails both ends" full_output
check "a closed output fails both ends" closed_output
check "SIGINT does not look like the end of the input" signalled INT 130
check "SIGTERM does not either" signalled TERM 143
check "a signal ends a blocked write" blocked_receiver_signalled
check "a failed receiver takes no second sender" second_sender
check "a sender with idle input notices a dead receiver" idle_sender_bereaved
check "two senders on one channel fail" two_senders
check "a wait for the peer says what may be missing" waiting_explained
check "progress, on a terminal and as JSON lines" progress
finish
