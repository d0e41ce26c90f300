#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/cable.yaml --cold --cpus 1
# Two boards and one cable, from power-on, with no plan to go by.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN

no_id_yet() {
	json '.mports[0] | .id == null and .link == "up" and (.mailbox_open | not)' mport show
	expect 2 'mport set' rioctl -n a vc send file --to 9 --timeout 5
}

set_ids() {
	rioctl -n a mport set --id 5
	rioctl -n b mport set --id 0x10 --mailbox 0
	json '[.mports[].id] == [5, 16]' mport show
	json '.registers[0].value == 1048592' -n a reg read 0x60 --peer 0x10
}

channel_runs() {
	rioctl -n b vc recv file --from 5 --timeout 60 >copy &
	rioctl -n a vc send file --to 16 --timeout 60 <"$BASH"
	wait $!
	cmp "$BASH" copy
}

check "an mport with no id says how to get one" no_id_yet
check "mport set gives each board its id" set_ids
check "a channel runs" channel_runs
finish
