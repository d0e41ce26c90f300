#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/mixed.yaml --cpus 1
# A real file crosses the fabric, whatever happens to the links or the ends.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

# In memory, since a guest reads the host's files slowly.
file=$tap_dir/file
cp "$BASH" "$file"
size=$(stat -c %s "$file")
seed=${RIOVC_SEED:-1}
echo "# seed $seed"

# Every pair of personalities, each across the link sw0/4.
pairs=("host pe1" "host pe3" "pe2 pe1" "pe2 pe3")

lossy() {
	cross "$1" "$2" "$file"
	says '"retransmits":[1-9]' sent
}

# Start a transfer and let its first 100000 bytes arrive. Descriptor 3 then
# feeds the sender, whose options these are.
begin() {
	mkfifo input
	rioctl -n "$2" vc recv file --from "$1" >copy 2>received &
	receiver=$!
	rioctl -n "$1" vc send file --to "$2" "${@:3}" <input 2>sent &
	sender=$!
	exec 3>input
	head -c 100000 "$file" >&3
	await has_size 100000 copy
}

feed_rest() {
	tail -c +100001 "$file" >&3 &
	exec 3>&-
}

completes() {
	wait "$sender" || fail "$(<sent)"
	wait "$receiver" || fail "$(<received)"
	cmp "$file" copy
}

outage() {
	begin "$1" "$2"
	rioctl sim link "$3" down
	feed_rest
	sleep 0.3
	has_size 100000 copy
	rioctl sim link "$3" up
	completes
}

resets() {
	begin "$1" "$2"
	feed_rest
	rioctl sim reset "$1"
	rioctl sim reset "$2"
	rioctl -n "$1" link recover
	rioctl -n "$2" link recover
	completes
}

# The messages outnumber what the window and the pipe hold together.
paused_reader() {
	head -c 1000000 "$file" >input
	mkfifo output
	rioctl -j -n pe1 vc recv slow --stats >output 2>received &
	receiver=$!
	exec 3<output
	rioctl -n host vc send slow --to pe1 --size 1000 <input &
	sender=$!
	await in_state host slow CGST
	cross host pe1 "$file"
	in_state host slow CGST
	cmp input - <&3
	ends 0 "$sender"
	ends 0 "$receiver"
	says '"messages":1000,' received
}

successor_is_clean() {
	echo fresh >fresh
	cross "$1" "$2" fresh
}

sender_killed() {
	begin host pe3
	kill -KILL "$sender"
	ends 2 "$receiver"
	says 'incomplete, at 100000 bytes' received
	successor_is_clean host pe3
}

# It dies with a full window unread, and more queued for it.
receiver_killed() {
	local known

	begin pe2 pe1
	kill -STOP "$receiver"
	feed_rest
	await in_state pe2 file CGST
	kill -KILL "$receiver"
	ends 2 "$sender"
	says '; ([0-9]+) bytes are known to have arrived, and [1-9][0-9]* more are in doubt' sent
	known=$(sed -E 's/.*; ([0-9]+) bytes are known.*/\1/' sent)
	((known < size))
	successor_is_clean pe2 pe1
}

silent_peer() {
	begin host pe1 --peer-timeout 1
	rioctl sim link pe1/0 down
	ends 2 "$sender"
	rioctl sim link pe1/0 up
	says 'bytes are known to have arrived' sent
	ends 2 "$receiver"
	says incomplete received
}

nothing_left() {
	json '[.mports[].endpoints[]] == []' mport show
	json '.violations == []' sim show
}

mport_removed() {
	begin host pe3 --peer-timeout 1
	rioctl sim remove pe3
	ends 2 "$receiver"
	says 'incomplete, at 100000 bytes' received
	ends 2 "$sender"
	json '[.mports[].name] == ["host", "pe1", "pe2"]' mport show
	successor_is_clean host pe1
}

for pair in "${pairs[@]}"; do
	check "a file crosses from ${pair/ / to }" cross "${pair% *}" "${pair#* }" "$file"
done
rioctl sim fault sw0/4 --drop 0.05 --dup 0.05 --seed "$seed"
for pair in "${pairs[@]}"; do
	check "with drops and duplicates, from ${pair/ / to }" lossy "${pair% *}" "${pair#* }"
done
rioctl sim fault sw0/4 --drop 0 --dup 0
check "the link counted its faults" \
	json '.links[] | select(.port == "sw0/4") | .dropped > 0 and .duplicated > 0 and .drop == 0' sim show
check "through an outage at a Tsi721 sender" outage host pe3 host/0
check "through an outage at a Freescale sender" outage pe2 pe1 pe2/0
check "through an outage between the switches" outage pe2 pe3 sw0/4
check "through a reset of each end" resets pe2 pe1
check "a paused reader gets all 1000 messages, and stops no other" paused_reader
check "kill -9 of the sender fails the receiver, but not their successors" sender_killed
check "kill -9 of the receiver fails the sender, but not their successors" receiver_killed
check "a peer that falls silent is reported at both ends" silent_peer
check "no endpoint is left, and no contract was broken" nothing_left
check "removing an mport fails only its own transfer" mport_removed
finish
