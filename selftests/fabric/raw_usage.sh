#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: memory selftests/plans/devices.yaml
# Addresses, lengths, doorbells and files as people type them.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

refuses() {
	expect 1 "$1" rioctl "${@:2}" >stdout
	[[ ! -s stdout ]]
}

addresses() {
	local value

	for value in 0x400000000 1080000h 0x1080_0000 0x '' 1e6 ' 0x10' 18446744073709551616; do
		refuses "ADDRESS is a number of 34 bits.*not '$value'" dma read dsp0 "$value" 4
	done
	refuses '34 bits, and 8 bytes at 0x3fffffffc' dma read dsp0 0x3fffffffc 8
	refuses '34 bits' window read dsp0 0x3fffffffc 8
	refuses '34 bits' dma write dsp0 0x3ffffffff <<<ab
	for value in 0 4KB 1.5K 257M; do
		refuses "LENGTH is a number from 1 to 268435456.*not '$value'" dma read dsp0 0 "$value"
	done
	rioctl dma read DSP0 0X10800000 1kib >out
	has_size 1024 out
	rioctl sim read fpga0 0x100000 2K >out
	has_size 2048 out
	refuses "LENGTH is a number.*not '4KB'" sim read fpga0 0x100000 4KB
}

windows() {
	refuses 'power of two' window serve 0 12K
	refuses '4 KiB' window serve 0 1K
	refuses 'its size' window serve 0x1000 8K
	head -c 4097 /dev/zero >long
	refuses 'long has more than 4096 bytes' window serve 0 4K --fill long
}

peers() {
	refuses 'the peer is this mport' db send host 1
	refuses 'is a switch' dma read sw0 0 4
	refuses 'from 0 to 255' db send 0x100 1
	refuses 'fpga0 is an fpga.*cannot be read' dma read fpga0 0x100000 4
	refuses '0x20 is an fpga' window read 0x20 0x100000 4
	refuses 'power of two' dma limits fpga0 --align 12
	refuses 'one of auto\|posted\|last\|all' dma limits fpga0 --type nwrite
	expect 1 'not posted' rioctl dma load dsp0 0x10800000 --type posted <<<ab
}

doorbells() {
	local value

	for value in 0x10000 ff '' 1.7; do
		refuses "INFO is a number from 0 to 0xffff.*not '$value'" db send pe1 "$value"
	done
	for value in ti: ti:1 ti:1. ti:.7 ti:1.7.0 ti:1,7 ti:4294967296.0; do
		refuses "ti:REGISTER.BIT.*not '$value'" db send dsp0 "$value"
	done
	refuses 'not register 4 bit 0' db send dsp0 ti:4.0
	refuses 'not register 0 bit 16' db send dsp0 ti:0.16
	refuses 'dsp0 is a c6472.*refuses 0x0010' db send dsp0 16
	refuses 'refuses 0x8000' dma write dsp0 0x10800000 --ring 0x8000 <<<ab
	json '.info == 96 and .sent == 1' db send dsp0 ti:3.0
	refuses 'above --last' db listen --first 2 --last 1
	refuses 'above --last' db listen --first ti:1.0 --last ti:0.15
	refuses "INFO is a number.*not '0x10000'" db listen --last 0x10000
	refuses 'power of two' db listen --depth 1000
}

mailboxes() {
	refuses 'MAILBOX is a number from 0 to 3' mbox recv 4
	refuses 'multiple of 8, not 100' mbox send pe1 1 --size 100
	refuses 'standard input is empty' mbox send pe1 1
	refuses 'Tsi721 sends only to the mailbox with its own number.*3 cannot send to mailbox 2' \
		mbox send pe1 2 --from-mailbox 3 <<<ab
}

files() {
	refuses 'cannot read absent.bin: No such file' dma write dsp0 0x10800000 absent.bin
	refuses 'cannot read \.: Is a directory' dma load dsp0 0x10800000 .
	refuses 'path is empty' window write dsp0 0x10800000 ''
	refuses 'standard input is empty' dma load dsp0 0x10800000 --ring 0
	refuses 'cannot read standard input' dma write dsp0 0x10800000 <&-
	printf '\xef\xbb\xbfa\r\n\0' >-é\ x
	rioctl dma write dsp0 0x10800001 -- -é\ x
	rioctl dma read dsp0 0x10800001 7 | cmp -- - -é\ x
	expect 2 '^rioctl: cannot write to standard output: No space[a-z ]*$' \
		rioctl dma read dsp0 0x10800000 4 >/dev/full
}

# header BYTES: the file "image", which starts with these escapes.
header() {
	printf '%b%064d' "$1" 0 >image
}

not_loaded() {
	expect 1 "is an? $1 file.*objcopy -O binary.*dma write.*as they are" \
		rioctl dma load dsp0 0x10800000 image --ring ti:0.0 >steps
	says 'doorbell_issued +not reached.bytes_written +0' steps
}

loaded() {
	json '.verified == "done"' dma load dsp0 0x10800000 image
}

# The time stamp and the symbol table of a COFF header.
coff_middle='\x01\x02\x03\x04\x00\x00\x00\x00\x00\x00\x00\x00'

object_files() {
	header '\x7fELF\x02\x02\x01'
	not_loaded ELF
	header '\x7fELF\x01\x01\x01'
	not_loaded ELF
	expect 2 'is an ELF file' "$(dirname "$(command -v rioctl)")/../examples/dsp-boot" host 0x10 image
	json '.started == []' sim show
	rioctl dma write dsp0 0x10800000 image
	rioctl dma read dsp0 0x10800000 71 | cmp - image
	header '\xc2\x00\x01\x00'"$coff_middle"'\x1c\x00\x03\x01\x99\x00'
	not_loaded 'TI COFF'
	header '\x00\xc2\x00\x01'"$coff_middle"'\x00\x00\x02\x03\x00\x99'
	not_loaded 'TI COFF'
}

hex_files() {
	local start

	for start in '' '\xef\xbb\xbf' '\r\n \r\n' '\xef\xbb\xbf\n'; do
		printf '%b:0200000410806A\r\n:00000001FF\r\n' "$start" >image
		not_loaded 'Intel HEX'
		printf '%bS00600004844521b\nS9030000FC\n' "$start" >image
		not_loaded S-record
	done
	printf ':00000001FF' >image
	not_loaded 'Intel HEX'
	printf '\xff\xfe' >image
	printf '%s\0' S 9 0 3 0 0 0 0 F C $'\r' $'\n' >>image
	not_loaded S-record
}

lookalikes() {
	local bytes

	for bytes in '\x7fELF' '\x7fELF\x01\x01\x02' '\xc2\x00' ':00000001FF' ':0200000410\n' 'S1\n' 'S100\n' \
		'\xc2\x00\x01\x00'"$coff_middle"'\x1c\x00\x03\x01\x00\x00' \
		'\xc2\x00\x01\x00'"$coff_middle"'\x1d\x00\x03\x01\x99\x00'; do
		header "$bytes"
		loaded
	done
	for bytes in '\x7fELF\x01' '\xc2\x00' : S '\n' '\xef\xbb\xbf' '\xff\xfe:'; do
		printf '%b' "$bytes" >image
		loaded
	done
}

check "a bad address or length names its rule" addresses
check "a bad window names its rule" windows
check "a peer is refused what it cannot take" peers
check "a bad or reserved doorbell is refused" doorbells
check "a bad mailbox or size is refused" mailboxes
check "unreadable input is bad usage, and bytes stay bytes" files
check "a load refuses object files, which a write takes" object_files
check "a load refuses hex files, however their text begins" hex_files
check "a load takes bare images that only begin like those" lookalikes
finish
