#!/bin/bash
# SPDX-License-Identifier: MIT
# The forms in which rioctl fabric scan prints.
#
# riovc-test: unit

# shellcheck source=selftests/cli/tap.sh disable=SC2016 # the inner shells' and jq's
. selftests/cli/tap.sh

ring=$PWD/selftests/plans/ring.yaml
# Devices and links, without regard to their order.
shape='{id_bits, devices: [.devices[] | [.name, .identity, .id]] | sort, links: [.links[] |
	[([[.from, .from_port], [.to, .to_port]] | sort), .lanes, .gbaud]] | sort}'

# draw PLAN [COMMAND]: after COMMAND, scan into a file for each form.
draw() {
	rioctl sim run "${cold[@]}" "$1" -- bash -ec "${2-}"'
		for form in table tree dot plan; do
			rioctl fabric scan --format $form >$form 2>$form.said || (($? == 2))
		done
		rioctl -j fabric scan >json || (($? == 2))'
	! grep -E 'Sanitizer|runtime error' ./*.said
}
cold=()

same_fabric_from_the_plan() {
	rioctl sim run plan -- rioctl -j fabric scan >again
	diff <(jq "$shape" json) <(jq "$shape" again)
}

# dot_json FILTER: of the picture as Graphviz has laid it out.
dot_json() {
	dot -Tjson dot >laid 2>dot.log
	[[ ! -s dot.log ]] || fail "$(<dot.log)"
	jq -e "${@:2}" "$1" laid >/dev/null || fail "not $1: $(<"dot")"
}

a_ring() {
	draw "$ring"
	jq -e 'keys_unsorted == ["id_bits", "devices", "links", "findings"] and
		(.devices | length) == 8 and (.links | length) == 8' json
	says 'dsp1/1 +sw1/6 +0x11 +msc8251 +ok +4x 3.125' table
	says $'\nhost .*\n└─sw0/0 .*\n  │ ├─pe1/0 ' tree
	(($(grep -c 'closes a loop' tree) == 1))
	dot_json '(.objects | length) == 8 and [.edges[].color] == [range(8) | "forestgreen"]'
	same_fabric_from_the_plan
}

sick_links() {
	draw "$ring" 'rioctl sim reset dsp0'
	jq -e '[.links[] | select(.to == null) | [.from, .from_port]] == [["sw0", 3]]' json
	grep -E '^\((silent|not reached)\) +sw0/3 ' table
	dot_json '[.edges[] | select(.color == "red") | .taillabel] == ["3"]'
	says 'leaves out the link at sw0/3' plan.said
	rioctl sim image plan >/dev/null
}

unset_and_duplicate_ids() {
	local cold=(--cold)

	draw "$ring" 'rioctl mport set --id 2; rioctl -n pe1 mport set --id 2; export RIOVC_PLAN= RIOVC_MPORT=0'
	(($(grep -cE '0x02 +tsi721 .*duplicate id' table) == 2))
	(($(grep -c ' unset ' table) == 3))
	dot_json '[.edges[].color] | index("darkorange")'
	says 'cannot keep the id 0x02' plan.said
	(($(grep -c 'has no id; planned as' plan.said) == 3))
	rioctl sim run plan -- rioctl -j fabric scan >again
	jq -e '[.devices[].id | values] | .[0] == 2 and sort == [0, 1, 2, 3, 4]' again
}

names_stay_text() {
	local names='["a\"]; x -- y [\"", "<b>&amp;\\N\\", "null", "# {é}: *x", "``` \u00a0\u200b."]'

	jq -na --argjson names "$names" '{version: 1,
		nodes: ([$names | to_entries[] | {name: .value, part: "tsi721", id: .key}] +
			[{name: "s", part: "cps1848"}] | .[0].role = "host"),
		links: [$names | to_entries[] | {ends: ["\(.value)/0", "s/\(.key)"]}]}' |
		sed 's/`/\\u0060/g' >names.json
	draw names.json
	jq -e --argjson names "$names" '[.devices[].name] - ["s"] == $names' json
	dot_json '[.objects[]._ldraw_ | map(.text | values)[0]] - ["s"] == $names' --argjson names "$names"
	grep -F '<b>&amp;\N\/0' table
	same_fabric_from_the_plan
}

a_long_chain() {
	jq -n '{version: 1,
		nodes: ([{name: "n0", part: "tsi721", id: 0}] + [range(1; 41) | {name: "n\(.)", part: "tsi578"}]),
		links: [range(40) | {ends: ["n\(.)/0", "n\(. + 1)/1"]}]}' >chain.json
	draw chain.json
	(($(grep -c '─n[0-9]*/1 ' tree) == 40))
	(($(grep -cE '^n(16|32) .*continued' tree) == 2))
	(($(wc -L <tree) < 100))
}

check "a ring is the same in each form, and its plan gives it again" a_ring
check "a port with no answer is listed, and red" sick_links
check "a plan gives free ids in place of unset and duplicate ones" unset_and_duplicate_ids
check "names stay text" names_stay_text
check "a long chain's tree stays narrow" a_long_chain
finish
