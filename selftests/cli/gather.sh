#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# What `rioctl gather` does with no fabric: files, and the plan's sources.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

top=$PWD

# decodes FRAMES BYTES CRC_ERRORS LOST ARGUMENT...
decodes() {
	local total="{\"frames\":$1,\"bytes\":$2,\"crc_errors\":$3,\"lost\":$4}"

	rioctl gather decode "${@:5}" >report
	[[ $(tail -n 1 report) == "$total" ]] || fail "not $total: $(<report)"
}

any_length_goes_round() {
	local size length

	for size in 64 4096; do
		for length in 64 127 4096 4097 4159 4160 10000; do
			head -c "$length" "$BASH" >data
			rioctl gather send --file - --size "$size" <data |
				rioctl gather decode - --output copy >report
			cmp data copy
		done
	done
	head -c 63 "$BASH" >data
	expect 1 'has 63 bytes' rioctl gather send --file frames <data
}

damage_is_counted_and_saved() {
	rioctl gather send --file frames --card 5 --count 4 --size 100 --first 0xfffffffe
	printf x | dd of=frames bs=1 seek=300 conv=notrunc status=none
	decodes 3 300 1 1 -j frames --errors bad --record good --list
	jq -es '.[0].sequence == 4294967294 and .[2].offset == 256 and .[4].card == 5' report
	tail -c +193 frames | head -c 256 | cmp - bad/crc-0001.bin
	decodes 3 300 0 1 good
}

sources_and_destinations() {
	rioctl gather send --file one --card 1 --count 2 --size 64 --to-card 3
	rioctl gather send --file two --card 2 --count 3 --size 64 --to-card 4 --control
	cat one two >frames
	decodes 5 320 0 0 frames --split cards
	has_size 128 cards/card-1
	[[ ! -e cards/card-2 ]]
	decodes 2 128 0 0 frames --card 3
}

whatever_can_be_read_is_no_failure() {
	decodes 0 0 0 0 /dev/null
	head -c 100000 /dev/zero | decodes 0 0 0 0 -
	expect 1 'cannot read missing' rioctl gather decode missing
	expect 1 'Is a directory' rioctl gather decode .
	rioctl gather send --file frames --count 1
	expect 1 'would be written over' rioctl gather decode frames --record ./frames
	expect 2 'cannot write to /dev/full' rioctl gather decode frames --output /dev/full
	decodes 1 4096 0 0 frames
}

# A quarter of a gigabyte, which must not stay in memory.
memory_is_constant() {
	local decoder peak

	mkfifo pipe
	rioctl gather decode pipe >report &
	decoder=$!
	exec 3>pipe
	rioctl gather send --file frames --count 2048
	cat frames{,}{,}{,}{,}{,} >&3
	read -r _ peak _ < <(grep VmHWM "/proc/$decoder/status")
	exec 3>&-
	ends 0 "$decoder"
	says '"frames":65536,' report
	((peak < 100000)) || fail "it took $peak kB"
}

# refused PATTERN KEYS: a plan whose second source has these keys.
refused() {
	cat >plan.yaml <<-EOF
		version: 1
		nodes:
		- {name: host, part: tsi721, id: 0, role: host, board: a}
		- {name: twin, part: tsi721, id: 1, board: A}
		- {name: ppc, part: mpc8548, id: 2}
		- {name: pe, part: tsi721, id: 3}
		- {name: fpga, part: fpga, id: 4}
		multicast: [{name: m, id: 9, from: pe, members: [host], address: 0x900000, size: 16}]
		gather:
		- &a {name: a, card: 0, from: pe, address: 0x100000, size: 0x8000, doorbell: 1, credit: 0}
		- {<<: [{name: b, card: 1, address: 0x200000, doorbell: 2, credit: 0x1000}, *a], $2}
	EOF
	expect 1 "$1" rioctl fabric check --offline plan.yaml
}

clashes_are_refused() {
	refused ':11: on host, the ring at 0x100000 clashes with .* of line 10' 'address: 0x100000'
	refused 'ring at 0x108000 clashes with the status at 0x108000' 'address: 0x108000'
	refused 'status at 0x200080 clashes with the ring' 'status: 0x200080'
	refused 'doorbell 0x1 clashes' 'doorbell: 1'
	refused 'on pe, the credit window at 0x0 clashes' 'credit: 8'
	refused 'multicast at 0x900000 clashes with the ring' 'address: 0x900000'
	refused 'twin already gathers card 0' 'card: 0, to: twin'
	refused "name 'A' is already used" 'name: A'
	refused 'power of two' 'size: 0x9000'
	refused 'address 0x201000 is not a multiple of 0x8000' 'address: 0x201000'
	refused 'ppc has no DMA' 'to: ppc'
	refused 'only nodes that run Linux gather' 'to: fpga'
	refused "pe and fpga to have the same 'board'" 'bond: [{from: fpga, to: twin}]'
	refused 'credit window at 0x1000 clashes' 'bond: [{to: twin}]'
}

the_example_is_sound() {
	rioctl fabric check --offline "$top/examples/gather.yaml"
}

check "input of any length comes back from its frames" any_length_goes_round
check "a damaged frame is counted, and its bytes are saved" damage_is_counted_and_saved
check "sources are split, and other cards' frames can be dropped" sources_and_destinations
check "only a file that cannot be read or written fails" whatever_can_be_read_is_no_failure
check "decoding a pipe takes constant memory" memory_is_constant
check "a plan's sources may not clash" clashes_are_refused
check "the example plan has no finding" the_example_is_sound
finish
