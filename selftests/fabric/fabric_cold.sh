#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/multicast.yaml --cold --cpus 1
# From power-on to traffic by fabric apply alone. The tests run in order.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

ids_are() {
	json "[.mports[].id] == $1" mport show
}

apply_gives_ids() {
	[[ ! ${RIOVC_KERNEL-} || ! -e /sys/module/rio_scan ]]
	ids_are '[null, null, null, null]'
	json '.findings != [] and all(.findings[]; .fixed or .note)' fabric apply --write-dsps
	ids_are '[0, 1, 2, 3]'
}

channels_run() {
	head -c 50000 /dev/urandom >data
	cross host pe2 data
	cross pe2 pe1 data
}

a_multicast_runs() {
	rioctl -n pe2 mcast read sync --length 5 --until-set 4 --for 60 >copy 2>said &
	await grep -qsx ready said
	printf hello | rioctl mcast write sync
	ends 0 $!
	says '^hello$' copy
	await json '.data == "68656c6c6f"' dma read dsp0 0x10800000 5
}

# renumber OLD NEW: apply the plan with that one id changed.
renumber() {
	sed "s/, id: $1\b/, id: $2/" "$RIOVC_PLAN" >changed.yaml
	rioctl -j fabric apply changed.yaml >result
}

# The channels have opened the mailboxes of host and pe1, and not that of pe3.
an_opened_mailbox_keeps_its_id() {
	local node

	for node in host:0 pe1:1; do
		expect 2 '' renumber "${node#*:}" 0x40
		jq -e --arg node "${node%:*}" '.findings | length == 1 and
			(.[0] | .where == $node and (.evidence | test("mailbox has been opened")))' result
	done
	renumber 3 0x43
	ids_are '[0, 1, 2, 67]'
	head -c 5000 /dev/urandom >data
	RIOVC_PLAN=$PWD/changed.yaml cross pe1 pe3 data
}

check "apply gives each mport its id" apply_gives_ids
check "channels run across two switches" channels_run
check "a multicast runs" a_multicast_runs
check "only a Tsi721 whose mailbox was never opened is renumbered" an_opened_mailbox_keeps_its_id
finish
