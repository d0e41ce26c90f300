#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory,stock selftests/plans/devices.yaml --cpus 1
# rioctl dma, window, db and mbox, and the examples.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

examples=$(dirname "$(command -v rioctl)")/../examples

# listen ARGUMENT...: start rioctl, with its output in "heard", and wait until it is ready.
listen() {
	rm -f said
	rioctl "$@" >heard 2>said &
	listener=$!
	await grep -qx ready said
}

# The listener is stopped, so the count is far past the size of any queue.
doorbell_flood() {
	listen -j -n pe1 db listen --idle 60 --count 100000 --depth 4096
	kill -STOP "$listener"
	rioctl db send pe1 0x1234 --count 100000
	kill -CONT "$listener"
	ends 0 "$listener"
	jq -es '(.[:-1] | unique) == [{source: 0, destid: 1, info: 4660}] and
		(last | keys_unsorted) == ["received", "dropped"] and last.received == length - 1 and
		last.dropped > 90000 and last.received + last.dropped == 100000' heard
}

doorbell_endings() {
	listen -n pe2 db listen
	rioctl db send pe2 ti:1.7 --count 2
	await has_size 64 heard
	expect 2 '^rioctl: .*(taken|claimed|use)' rioctl -n pe2 db listen --first 7 --last 7
	kill -TERM "$listener"
	ends 0 "$listener"
	says '^(source 0  destid 2  info 0x0027.){2}\{"received":2,"dropped":0\}$' heard
	expect 0 '^ready$' rioctl -j db listen --idle 0.1 >heard
	says '^\{"received":0,"dropped":0\}$' heard
}

# hears INFO OPTION...: a listener with these options gets this doorbell.
hears() {
	listen -j -n pe1 db listen --count 1 "${@:2}"
	rioctl db send pe1 "$1"
	ends 0 "$listener"
	jq -es ".[0].info == $(($1))" heard
}

dma_and_windows() {
	head -c 300001 /dev/urandom >data
	listen -n pe2 window dump 0x300000000 512K --until 0x55
	rioctl dma write pe2 0x300000003 <data
	rioctl dma read pe2 0x300000003 300001 --split | cmp - data
	rioctl window read pe2 0x300000003 300001 | cmp - data
	printf 'end' | json '.length == 3' dma write pe2 0x300000000 - --ring 0x55
	ends 0 "$listener"
	cat <(printf end) data <(head -c $((512 * 1024 - 300004)) /dev/zero) | cmp - heard
}

outbound_windows() {
	printf 'abc' >start
	listen -n pe1 window serve 0x80000 512K --fill start
	json '. == {address: 524288, length: 4, data: "61626300"}' dma read pe1 0x80000 4
	printf 'crossing' | rioctl window write pe1 0xbfffc
	await json '.data == "63726f7373696e67"' dma read pe1 0xbfffc 8
	says '^0x0000bfffc: 63 72$' <(rioctl window read pe1 0xbfffc 2 --hex)
	kill -TERM "$listener"
	ends 0 "$listener"
	expect 2 'error response' rioctl dma read pe1 0x80000 4 >out
	has_size 0 out
	expect 2 'doorbell 7 did not come' rioctl window dump 0 4K --until 7 --for 0.1 >out
	has_size 4096 out
}

mailboxes() {
	head -c 6395 /dev/urandom >data
	listen -n pe1 mbox recv 2 --size 64 --count 100
	json '.sent == 100' mbox send pe1 2 data --size 64
	ends 0 "$listener"
	cat data <(head -c 5 /dev/zero) | cmp - heard
	listen -j -n pe2 mbox recv 0 --size 2 --count 1
	printf hi | rioctl mbox send pe2 0
	ends 0 "$listener"
	jq -es '.[0].data == "6869" and .[1] == {received: 1, dropped: 0}' heard
}

# The listener is stopped, so its queue overflows. With no --idle, only the count can end it.
mailbox_flood() {
	listen -j -n pe1 mbox recv 2 --size 8 --count 100 --depth 2
	kill -STOP "$listener"
	head -c 800 /dev/zero | rioctl mbox send pe1 2 --size 8
	kill -CONT "$listener"
	await grep -q received heard
	ends 2 "$listener"
	jq -es 'last | .dropped > 0 and .received + .dropped == 100' heard
}

missing_services() {
	json '[.mports[].services | [.dma, .inbound_windows, .outbound_windows]] ==
		[[true, true, true], [true, true, true], [false, true, false], [true, true, false]]' mport show
	expect 2 'no DMA' rioctl -n pe2 dma read dsp0 0x10800000 4
	expect 2 'outbound window' rioctl -n pe3 window read dsp0 0x10800000 4
}

# A node without DMA still carries the channel, and says why it is slower.
paths() {
	local options=(--local --size 64K --count 40)

	json '.path == "mailbox" and (.path_reason | test("DMA"))' -n pe2 perf bw --to pe1 "${options[@]}"
	json '.path == "direct"' perf bw --to pe1 "${options[@]}" --path auto --spin 20
	json '.path == "mailbox" and .receive_path == "mailbox" and (.path_reason | test("this end has turned"))' \
		perf bw --to pe1 "${options[@]}" --path mailbox --wake-after 8 --wake-delay 200
	head -c 1M /dev/urandom >data
	cross host pe2 data
	jq -e '.path == "direct"' sent
	jq -e '.receive_path == "direct"' received
}

grants() {
	rioctl -n pe1 mport set --grant root
	rioctl -n pe1 mport set --grant 54321
	json '[.mports[].grants] == [[], [{uid: 0, user: "root"}, {uid: 54321, user: null}], [], []]' mport show
	rioctl -n pe1 mport set --revoke 0
	json '[.mports[1].grants[].uid] == [54321]' mport show
	expect 1 "'no such' is neither" rioctl mport set --grant 'no such'
	expect 1 "'4294967295' is neither" rioctl mport set --grant 4294967295
}

# The FPGA holds 32 responses, which is 8 KiB of acknowledged packets.
fpga_limits() {
	head -c 64K /dev/urandom >data
	json '. == {peer: 32, type: "all", in_flight: 0, align: 0}' dma limits fpga0 --type all
	expect 2 'failed' rioctl dma write fpga0 0x100000 data
	json '. == {peer: 32, type: "all", in_flight: 8192, align: 8}' dma limits fpga0 --in-flight 8K --align 8
	rioctl dma write fpga0 0x100000 data
	rioctl sim read fpga0 0x100000 65536 | cmp - data
	expect 1 'alignment is 8' rioctl dma write fpga0 0x100004 data
	rioctl dma limits fpga0 --type posted --in-flight 0 --align 0
	expect 1 'overtake' rioctl dma write fpga0 0x100000 data --ring 1
	expect 1 'cannot be read back; use --no-verify' rioctl dma load fpga0 0x100000 data
	json '[.written, .verified, .doorbell_issued] == ["done", "skipped", "done"]' \
		dma load fpga0 0x100000 data --no-verify --ring 1
}

doorbells_sent() {
	rioctl -j sim show | jq '.endpoints[] | select(.name == "host").tx_db'
}

# Of 256 packets some are sure to be lost, but seldom the last.
lost_packets() {
	head -c 64K /dev/urandom >data
	rioctl sim fault fpga0/0 --drop 0.05 --seed 1
	expect 2 'write of .* failed' rioctl dma load fpga0 0x100000 data --no-verify --ring 1 >steps
	says 'written +failed.*doorbell_issued +not reached' steps
	rioctl sim fault fpga0/0 --drop 0
}

lost_packets_before_a_doorbell() {
	local rung

	head -c 64K /dev/urandom >data
	rung=$(doorbells_sent)
	rioctl sim fault dsp0/0 --drop 0.05 --seed 1
	expect 2 'write of .* failed' rioctl dma write dsp0 0x10800000 data --ring ti:1.0
	rioctl sim fault dsp0/0 --drop 0
	(($(doorbells_sent) == rung))
}

# 8 KiB from an address off a packet's boundary would be 33 packets.
acknowledged_pieces() {
	local limit

	for limit in 8K 0; do
		json '.type == "auto"' dma limits fpga0 --type auto --in-flight "$limit"
		head -c 20000 /dev/urandom >data
		rioctl dma load fpga0 0x100008 data --no-verify --split
		rioctl sim read fpga0 0x100008 20000 | cmp - data
		rioctl dma write fpga0 0x1100ff data --type all --ring 1
		rioctl sim read fpga0 0x1100ff 20000 | cmp - data
	done
}

dsp_boot() {
	head -c 100000 /dev/urandom >'an image.bin'
	expect 2 'write of .* failed' rioctl dma load dsp0 0x800000 'an image.bin' --ring ti:0.0 >steps
	says 'written +failed.verified +not reached.doorbell_issued +not reached' steps
	json '[.written, .verified, .doorbell_issued, .bytes_verified] == ["done", "done", "done", 100000]' \
		dma load dsp0 0x10800000 'an image.bin' --ring TI:2.15
	await json '.data == "00008000"' dma read dsp0 0x02d00220 4
	json '.started == []' sim show

	head -c 100000 /dev/urandom >'an image.bin'
	expect 2 'dsp-boot: .*no DMA' "$examples/dsp-boot" pe2 0x10 'an image.bin'
	expect 1 'usage' "$examples/dsp-boot" host dsp0 'an image.bin'
	expect 1 'has 1 to 622592 bytes' "$examples/dsp-boot" host 0x10 /dev/zero
	"$examples/dsp-boot" host 0x10 'an image.bin' >steps
	says '^written: done.verified: done.doorbell issued: done$' steps
	await json '[.started[] | [.name, .starts]] == [["dsp0", 1]]' sim show
	rioctl sim read dsp0 0x10800000 100000 | cmp - 'an image.bin'
}

fpga_stream() {
	says '^100 blocks .* all correct$' <("$examples/fpga-stream" host 0x20 100)
	rioctl sim fault fpga0/0 --drop-doorbells 1
	says '^40 blocks .* all correct$' <("$examples/fpga-stream" pe1 0x20 40)
	rioctl sim fault fpga0/0 --drop-doorbells 0
}

check "received and dropped doorbells add up to those sent" doorbell_flood
check "db listen ends at a signal or when idle" doorbell_endings
check "db listen takes a range of TI doorbells" hears 15 --first ti:0.0 --last ti:0.15
check "a range with no end passes over the driver's values" hears 0xffff --first 0x1000
check "so does a range with no start" hears 0 --last 0xfff0
check "DMA and an outbound window reach an inbound one" dma_and_windows
check "a window starts filled, takes stores, and ends" outbound_windows
check "mbox carries bare messages" mailboxes
check "mbox recv counts what it dropped" mailbox_flood
check "a missing service is listed and named" missing_services
check "channels say which path they take, and why" paths
check "grants are given, listed and taken back" grants
check "limits fit acknowledged writes to an FPGA" fpga_limits
check "a load reports its steps, and boots the DSP" dsp_boot
check "the FPGA example needs no doorbell to arrive" fpga_stream
check "acknowledged pieces fit an FPGA at any address" acknowledged_pieces
check "a load that is not verified notices a lost packet" lost_packets
check "no doorbell follows a write that lost a packet" lost_packets_before_a_doorbell
finish
