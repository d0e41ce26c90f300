#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/gather.yaml --cpus 1
# Cards stream to `rioctl gather recv`, through the driver.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

file=$tap_dir/file
head -c 200010 "$BASH" >"$file"

# listen ARGUMENT...: start a receiver, whose report goes to "report".
listen() {
	rioctl -j gather recv "$@" >report 2>said &
	receiver=$!
	await grep -q ready said
}

total_is() {
	[[ $(tail -n 1 report) == "$1" ]] || fail "not $1: $(<report)"
}

# The record is a pipe that nobody reads until every card has started, and so the
# consumer stalls with more waiting than all the rings hold.
eight_cards() {
	local card senders=()

	mkfifo pipe
	exec 3<>pipe
	printf '\0\0\0\12' >ten
	for card in {0..7}; do
		((card != 2)) || listen adc{0..7} --count 800 --record pipe --split cards 3>&-
		rioctl dma write "fpga$card" 0x1030 ten
		rioctl -n pe2 gather send "adc$card" --size 2000 --first $((2 ** 32 - 1 - card)) \
			--timeout 120 <"$file" 3>&- &
		senders+=($!)
	done
	exec 4<pipe 3>&-
	cat <&4 >record
	for card in {0..7}; do
		ends 0 "${senders[card]}"
		cmp "$file" "cards/card-$card"
	done
	ends 0 "$receiver"
	total_is '{"frames":800,"bytes":1600080,"crc_errors":0,"lost":0}'
	rioctl gather decode record >report
	total_is '{"frames":800,"bytes":1600080,"crc_errors":0,"lost":0}'
}

# 49 frames.
send_bonded() {
	rioctl -n pe0 gather send --timeout 120 <"$file"
}

the_spare_takes_over() {
	listen bonded --count 98 --output copy
	send_bonded
	rioctl sim link host/0 down
	send_bonded
	ends 0 "$receiver"
	rioctl sim link host/0 up
	cat "$file" "$file" | cmp - copy
	says '"lost":0,"repeats":0,"restarts":1,' report
}

# The sender is fed in two parts, and the receiver is stopped for the second.
an_overrun_is_counted() {
	local sender

	listen blind --count 101 --output copy
	mkfifo input
	rioctl -n pe2 gather send --timeout 120 <input &
	sender=$!
	exec 3>input
	head -c $((4096 + 64)) /dev/zero >&3
	await has_size 4096 copy
	kill -STOP "$receiver"
	await grep -q 'State:.T' "/proc/$receiver/status"
	head -c $((100 * 4096 - 64)) /dev/zero >&3
	exec 3>&-
	ends 0 "$sender"
	kill -CONT "$receiver"
	ends 0 "$receiver"
	says '"lost":[89][0-9],.*"overruns":[1-9]' report
}

# The test is the card here, with a frame of which one byte is wrong.
damage_is_saved() {
	rioctl gather send --file frames --card 9 --count 3 --size 68
	printf x | dd of=frames bs=1 seek=130 conv=notrunc status=none
	printf '\0\0\1\40\377\377\376\337' >position
	listen blind --count 3 --errors bad
	rioctl -n pe2 dma write host 0x30020000 frames
	rioctl -n pe2 dma write host 0x30030000 position
	ends 0 "$receiver"
	total_is '{"frames":2,"bytes":136,"crc_errors":1,"lost":1}'
	says '"saved":"bad/crc-0001.bin","source":9,"offset":96,"before":64' report
	tail -c +33 frames | head -c 224 | cmp - bad/crc-0001.bin
}

nobody_listens() {
	expect 2 'taken nothing for 0.1 seconds' rioctl -n pe0 gather send --count 1 --timeout 0.1
	expect 2 '1 of the 1 frames did not come' rioctl gather recv --count 1 --idle 0
}

a_second_receiver_or_sender_is_told_why_not() {
	listen bonded adc0 --output copy
	expect 2 'bytes at 0x20[0-9]* .* one receiver' rioctl gather recv adc1
	mkfifo input
	rioctl -n pe0 gather send --size 64 <input &
	exec 3>input
	head -c 128 /dev/zero >&3
	await has_size 64 copy
	expect 2 'credit address 0x4000 .* already' rioctl -n pe0 gather send --count 1
}

check "eight cards lose nothing to a stalled consumer and lost credit" eight_cards
check "a bond's spare carries the stream while a link is down" the_spare_takes_over
check "a card without credit overruns, and its loss is counted" an_overrun_is_counted
check "the bytes around a CRC error are saved" damage_is_saved
check "each end says when the other is missing" nobody_listens
check "a second receiver or sender is told what is in its way" a_second_receiver_or_sender_is_told_why_not
finish
