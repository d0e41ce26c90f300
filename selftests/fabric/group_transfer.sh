#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/groups.yaml --cpus 1
# A file reaches a group across a lossy link, with and without a multicast.

# shellcheck source=selftests/support/groups.sh
. selftests/support/groups.sh

file=$tap_dir/file
head -c 600000 "$BASH" >"$file"
seed=${RIOVC_SEED:-1}
echo "# seed $seed"

to_all() {
	listen pe1 all --from host
	listen pe2 all --from host
	listen pe3 all --from host
	rioctl -j group send all --size 10000 --stats <"$file" 2>sent
	got "$file" pe1 pe2 pe3
	says '"bytes":600000,"messages":60,"retransmits":[1-9][0-9]*,"peers":3,"lost":0,"multicast":0,' sent
}

# The first line goes once all have met, and the rest once they have read it.
by_multicast() {
	listen pe1 nav --from host
	listen pe2 nav --from host
	feed host nav --stats
	head -c 1000 "$file" >&3
	await has_size 1000 pe1
	await has_size 1000 pe2
	tail -c +1001 "$file" >&3
	exec 3>&-
	got "$file" pe1 pe2
	ends 0 "${jobs[host]}"
	says 'multicast [1-9][0-9]*  repairs [1-9]' host.said
	says '"multicast":[1-9]' pe2.said
}

member_killed() {
	listen pe1 nav --from host
	listen pe2 nav --from host
	feed host nav --stats
	head -c 1000 "$file" >&3
	await has_size 1000 pe1
	kill -KILL "${jobs[pe1]}"
	await grep -q 'pe1 died or left early; sending on' host.said
	tail -c +1001 "$file" >&3
	exec 3>&-
	got "$file" pe2
	ends 2 "${jobs[host]}"
	says 'pe1 did not get it all.* multicast [1-9][0-9]+ ' host.said
}

rioctl sim fault sw0/4 --drop 0.03 --dup 0.03 --seed "$seed"
check "every member gets the file" to_all
check "the multicast carries it, and losses are repaired" by_multicast
check "a dead member is reported, and the other gets it all" member_killed
finish
