#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/groups.yaml
# Commands of rioctl group that share a node, or come and go.

# shellcheck source=selftests/support/groups.sh
. selftests/support/groups.sh

all_send_and_receive() {
	local node other nodes=(host pe1 pe2) senders=()

	for node in "${nodes[@]}"; do
		head -c 300000 /dev/urandom >"$node.file"
		rioctl -n "$node" group send nav <"$node.file" &
		senders+=($!)
	done
	listen host nav --from pe1,pe2 --split host.parts
	listen pe1 nav --from host,pe2 --split pe1.parts
	listen pe2 nav --from host,pe1 --split pe2.parts
	got /dev/null "${nodes[@]}"
	for node in "${nodes[@]}"; do
		for other in "${nodes[@]}"; do
			[[ $node == "$other" ]] || cmp "$other.file" "$node.parts/$other"
		done
	done
	for node in "${senders[@]}"; do
		ends 0 "$node"
	done
}

# The stream to pe1 lasts throughout.
bystander_stopped() {
	echo data >data
	listen pe2 all --from host
	await json '.channels != []' -n pe2 vc show
	listen pe1 all --from host
	feed host all --to pe1
	cat data >&3
	await has_size 5 pe1
	rioctl group send all --to pe2 <data
	got data pe2
	listen pe2 all --from host
	await json '.channels != []' -n pe2 vc show
	kill -STOP "${jobs[pe2]}"
	exec 3>&-
	got data pe1
	ends 0 "${jobs[host]}"
}

# The sender is stopped, and so learns of the death and the return at once.
receiver_returns() {
	printf firstsecond >data
	listen pe1 nav --from host
	listen pe2 nav --from host
	feed host nav
	printf first >&3
	await has_size 5 pe1
	kill -STOP "${jobs[host]}"
	kill -KILL "${jobs[pe1]}"
	ends 137 "${jobs[pe1]}"
	listen pe1 nav --from host
	await json '.channels != []' -n pe1 vc show
	kill -CONT "${jobs[host]}"
	await grep -q 'pe1 died or left early; sending on' host.said
	printf second >&3
	exec 3>&-
	got data pe2
	ends 2 "${jobs[host]}"
	echo again | rioctl group send nav --to pe1
	got <(echo again) pe1
}

silent_sender_killed() {
	listen pe1 all
	feed host all --to pe1 --progress
	await grep -q 'state NM' host.said
	kill -KILL "${jobs[host]}"
	ends 2 "${jobs[pe1]}"
	says 'host did not finish' pe1.said
}

second_commands_are_refused() {
	listen pe1 all
	feed host all --to pe1
	printf part >&3
	await has_size 4 pe1
	expect 2 'already open on this node' rioctl -n pe1 group recv all
	expect 2 'already open on this node, to send' rioctl group send all
}

check "each node sends and receives at once" all_send_and_receive
check "a sender and the members that it does not address ignore each other" bystander_stopped
check "a receiver that returns gets no tail, and stops nobody" receiver_returns
check "a sender that goes before its first message fails its receiver" silent_sender_killed
check "a second command of a kind is refused" second_commands_are_refused
finish
