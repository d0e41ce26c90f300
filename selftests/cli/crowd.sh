#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# 64 nodes on the in-memory fabric, all sending and receiving at once.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

seed=${RIOVC_SEED:-1}
echo "# seed $seed"

# Four switches of 16 nodes each, around a fifth.
write_plan() {
	local node leaf parts=(tsi721 mpc8548 mpc8548)

	printf 'version: 1\nnodes:\n- {name: hub, part: cps1848}\n'
	for leaf in {0..3}; do
		echo "- {name: leaf$leaf, part: cps1848}"
	done
	for node in {0..63}; do
		echo "- {name: n$node, part: ${parts[node % 3]}, id: $node}"
	done
	echo links:
	for leaf in {0..3}; do
		echo "- {ends: [leaf$leaf/16, hub/$leaf]}"
	done
	for node in {0..63}; do
		echo "- {ends: [n$node/0, leaf$((node / 16))/$((node % 16))]}"
	done
}

# Each node sends a file of its own through the hub, to the node 17 further on.
exchange() {
	local node to pid pids=()

	rioctl sim fault hub/0 --drop 0.02 --dup 0.01
	for node in {0..63}; do
		to=$(((node + 17) % 64))
		rioctl -n "n$to" vc recv ring --from "n$node" --timeout 60 >"copy/$node" &
		pids+=($!)
		rioctl -n "n$node" vc send ring --to "n$to" --timeout 60 <"file/$node" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	rioctl -j sim show >fabric
}

all_at_once() {
	local node

	write_plan >plan.yaml
	mkdir file copy
	for node in {0..63}; do
		head -c 400000 /dev/urandom >"file/$node"
	done
	rioctl sim run --harsh --seed "$seed" plan.yaml -- bash -ec "$(declare -f exchange); exchange"
	diff -r file copy
	# A file is 98 frames. Freescale nodes have only the mailbox for them.
	jq -e '([.nodes[] | select(.part == "mpc8548" and .tx_messages >= 98)] | length) == 42 and
		([.endpoints[].written] | add) > 0 and
		([.links[].dropped] | add) > 0' fabric
}

check "64 nodes exchange files through a lossy hub" all_at_once
finish
