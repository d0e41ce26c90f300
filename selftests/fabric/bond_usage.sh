#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/bond.yaml
# What vc send and vc recv make of --bond and --spare.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/cli/tshark.sh
. selftests/cli/tshark.sh

file=$tap_dir/file
head -c 500000 "$BASH" >"$file"

bad_usage() {
	expect 1 'needs --bond' rioctl vc send x --to b0 --spare a1
	expect 1 'needs a plan' env -u RIOVC_PLAN rioctl -n a0 vc recv x --from 0x20 --bond
	expect 1 "no channel 'x'.*name the peer" rioctl vc send x --bond
	expect 1 "bond.yaml:[0-9]+ spells this channel 'planned'" rioctl vc send Planned --bond
	expect 1 'lone is on the board of neither' rioctl -n lone vc send planned --bond
	expect 1 "no node named 'middle', and no such board" rioctl vc send x --bond --to middle
	expect 1 "bond.yaml:[0-9]+: lone has no 'board'" rioctl vc send x --bond --to lone
	expect 1 'sw1 does not run Linux' rioctl vc send x --bond --to sw1
	expect 1 "both on the board 'left'" rioctl vc send x --bond --to a2
	expect 1 'lone is on no link' rioctl vc send planned --bond --spare lone
	expect 1 'leaves no link' rioctl vc send planned --bond --spare 'a0, b1,0x12'
	expect 2 "did not open its end.*vc recv --bond" rioctl vc send planned --bond --timeout 0.1

	sed '/ends: \[b[12]\/0/d; /ends: \[a0/d' "$RIOVC_PLAN" >apart.yaml
	expect 1 'no link joins' rioctl --plan apart.yaml vc send x --bond --to right
}

one_end_unbonded() {
	rioctl -n b0 vc recv file --from a0 --timeout 60 >copy &
	expect 2 'the end on the board Right is not bonded; give both ends --bond' \
		rioctl vc send file --bond --to b0 <"$file"
	has_size 0 copy
	rioctl vc send file --to b0 <"$file"
	wait $!
	cmp "$file" copy
}

missing_mport() {
	sed 's/id: 0x11/id: 0x19/' "$RIOVC_PLAN" >other.yaml
	rioctl -n b1 vc recv file --bond --from LEFT >copy &
	expect 0 'going on without a1: no mport here has its id.*a1 down 0%' \
		rioctl --plan other.yaml vc send file --bond --to right --spare a2 --size 100000 --stats <"$file"
	wait $!
	cmp "$file" copy
}

# In this plan, a2 is joined to nothing.
no_mport_left() {
	sed 's/id: 0x10/id: 0x18/; s/id: 0x11/id: 0x19/; /ends: \[b2\/0/d' "$RIOVC_PLAN" >other.yaml
	expect 2 "no mport here has the id that other.yaml gives a link to the board 'Right'" \
		rioctl --plan other.yaml -n a2 vc send file --bond --to right
}

# With one link, since a short transfer may be over before a second has joined.
captured() {
	sed '/ends: \[b[12]\/0/d' "$RIOVC_PLAN" >one.yaml
	rioctl -n a0 monitor --capture frames.pcap >events 2>log &
	await grep -qx ready log
	rioctl --plan one.yaml -n b0 vc recv file --bond --from left >copy &
	rioctl --plan one.yaml vc send file --bond --to right <<<hello
	wait $!
	await has_status
}

# The sender's close, after one frame.
has_status() {
	dissect -Y 'riovc.sent == 1 && riovc_frame.bond_flags & 4 && riovc_frame.window == 64 &&
		riovc_frame.sent == 0xfffff001 && riovc_frame.peer_session != 0' <frames.pcap >text
	says 'file: BOND' text
}

planned_window() {
	rioctl -n b0 vc recv planned --bond >copy &
	await json '[.channels[].window] == [32, 32, 32]' vc show planned
}

check "bad usage is named" bad_usage
check "an end without --bond is refused, and loses nothing" one_end_unbonded
check "a missing mport is left out" missing_mport
check "no mport is left" no_mport_left
check "the dissector reads a status" captured
check "each link has the plan's window" planned_window
finish
