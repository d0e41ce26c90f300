#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/ring.yaml --cold
# rioctl fabric and route, from power-on to a board that is swapped.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

cold_scan() {
	json '(.devices | length) == 8 and all(.devices[]; .id == null)' fabric scan
	RIOVC_PLAN='' json '.devices | map(.name) | index("switch1")' -n pe1 fabric
}

dry_run() {
	rioctl fabric apply --dry-run >stdout
	says 'Would fix pe2 \[id\].*[0-9]+ changes to make, 0 faults left' stdout
	json 'all(.mports[]; .id == null)' mport show
	expect 2 '' rioctl fabric check >stdout
	says 'pe2 \[id\]' stdout
}

applied() {
	json '.findings | length > 20 and all(.fixed)' fabric apply
	json '.findings == []' fabric check "$RIOVC_PLAN"
	json '.findings == []' -n pe2 fabric apply
	cross pe2 host "$BASH"
}

no_new_id_for_an_open_mailbox() {
	sed 's/tsi721, id: 0,/tsi721, id: 7,/' "$RIOVC_PLAN" >other.yaml
	expect 2 'host cannot be given id 0x7: its mailbox has been opened' \
		rioctl fabric apply other.yaml
	expect 2 'would refuse, because of host' rioctl fabric apply other.yaml --dry-run >stdout
	says 'host \[id-in-use\]' stdout
}

# A board's driver gives its mport a name that no plan has.
placed_by_position() {
	sed 's/pe2/ppc/g; s/host\([,/]\)/x86\1/; s/pe1/card/g' "$RIOVC_PLAN" >renamed.yaml
	sed 's/id: 0,/id: 7,/; s/id: 1}/id: 0}/' renamed.yaml >swapped.yaml
	json '.devices[0].name == "ppc"' -n 2 --plan renamed.yaml fabric scan
	json '.devices[0].name == "x86"' -n 0 --plan swapped.yaml fabric scan
}

routes_by_hand() {
	json '.routes | any(.first == 2 and .port == 2 and .node == "pe2")' route show SW0
	rioctl route del sw0 pe2
	expect 2 '' rioctl -j fabric trace 0 pe2 >hops
	jq -e '.hops[-1] | .device == "sw0" and .offset == 116 and .verdict == "dropped"' hops
	rioctl route set sw0 2 2
	json '.hops[-1] | .way == "back" and .verdict == "delivered"' fabric trace host 2
}

bad_input() {
	expect 1 "no device named 'sw9'" rioctl route show sw9
	expect 1 'pe1 is not a switch' rioctl route del pe1 2
	expect 1 'sw0 has ports 0 to 17, not 18' rioctl route set sw0 2 18
	expect 1 'up to 0xff, not 0x100' rioctl route set sw0 0x100 1
	expect 1 'sw0 is a switch' rioctl fabric trace sw0 pe1
	expect 1 "'nobody' is not an id" rioctl fabric trace host nobody
	expect 1 'dsp0 is a c6472, and no mport' rioctl fabric check --as dsp0
	RIOVC_PLAN='' expect 1 'needs a plan' rioctl -n host fabric apply
}

said() {
	jq -es "any(.id == \"$1\" and .where == \"$2\")" events >/dev/null
}

# The channel's way, by sw0/2, is cut while it runs, and a third board is swapped.
hot_swap() {
	local watcher receiver sender

	rioctl -j fabric watch --interval 0.02 >events 2>ready &
	watcher=$!
	await grep -q ready ready
	mkfifo input
	rioctl -n pe2 vc recv file --from host --timeout 60 >copy &
	receiver=$!
	rioctl -n host vc send file --to pe2 --timeout 60 <input &
	sender=$!
	exec 3>input
	cat "$BASH" >&3

	rioctl sim pull dsp1
	await said not-isolated sw1/6
	rioctl sim link sw0/2 down
	cat "$BASH" >&3
	await said wrong-route sw0
	rioctl sim insert dsp1
	await said id dsp1
	exec 3>&-
	ends 0 "$sender"
	ends 0 "$receiver"
	cat "$BASH" "$BASH" | cmp - copy

	rioctl sim link sw0/2 up
	await said blocked-port sw0/2
	kill "$watcher"
	ends 0 "$watcher"
	json '.findings == []' fabric check
	[[ $(jq -s 'map(select(.id == "missing")) | length' events) == 1 ]]
}

check "a cold fabric is scanned, with or without a plan" cold_scan
check "a dry run lists changes, and makes none" dry_run
check "after apply, channels run" applied
check "a Tsi721 with an opened mailbox keeps its id" no_new_id_for_an_open_mailbox
check "an mport is placed by its position" placed_by_position
check "a route is removed, traced and set" routes_by_hand
check "bad names and numbers are refused" bad_input
check "watch keeps a channel running through a swap" hot_swap
finish
