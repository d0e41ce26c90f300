#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/bond.yaml --cpus 1
# A file crosses a bond whose links fail in mid-stream.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

file=$tap_dir/file
head -c 900000 "$BASH" >"$file"

# Start a transfer whose third link is a spare. Descriptor 3 feeds the sender.
# However slow the machine is, no outage may reach the peer time-out.
begin() {
	mkfifo input
	rioctl -j -n b2 vc recv planned --bond --peer-timeout 600 --stats >copy 2>received &
	receiver=$!
	rioctl -n a0 vc send planned --bond --spare B2 --peer-timeout 600 --progress <input 2>sent &
	sender=$!
	exec 3>input
	reports 'a0 active 0%, a1 active 0%, a2 spare 0%'
}

# reports PATTERN: the sender's latest report comes to end so.
reports() {
	await eval "grep '^event' sent | tail -n 1 | grep -Eq 'links $1\$'"
}

# feed FROM TO: these bytes of the file.
feed() {
	dd if="$file" iflag=skip_bytes,count_bytes skip="$1" count=$(($2 - $1)) bs=64K status=none >&3
}

# A machine that stalls may make any link seem down for a moment, so shares are left open.
failover() {
	begin
	feed 0 300000
	await has_size 300000 copy
	rioctl sim link a0/0 down
	rioctl sim link sw1/1 down
	feed 300000 600000
	await has_size 600000 copy
	reports 'a0 down [0-9]+%, a1 down [0-9]+%, a2 active [1-9][0-9]*%'
	await grep -Eq 'the link from a0 to b0 is (down|stalled|lossy|recovering)' sent

	rioctl sim link a0/0 up
	rioctl sim link a2/0 down
	feed 600000 900000
	await grep -q 'the link from a0 to b0 is active again' sent
	exec 3>&-
	ends 0 "$sender"
	ends 0 "$receiver"
	cmp "$file" copy
	jq -e '(.links | map(.node)) == ["b0", "b1", "b2"] and ([.links[].bytes] | add) == 900000 and
		.links[0].bytes >= 300000 and .links[2].bytes >= 300000' received
	rioctl sim link sw1/1 up
	rioctl sim link a2/0 up
}

receiver_killed() {
	begin
	feed 0 100000
	await has_size 100000 copy
	kill -KILL "$receiver"
	ends 2 "$sender"
	says 'the end on the board Right died, restarted or fell silent' sent
}

check "it goes on over a spare, and over a link that is back" failover
check "the sender hears of the receiver's death" receiver_killed
finish
