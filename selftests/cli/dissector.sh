#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# Wireshark's dissector, on a capture of version 1 whose bytes are literal.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh
# shellcheck source=selftests/cli/tshark.sh
. selftests/cli/tshark.sh

sample_hex=$tap_dir/sample.hex
sample=$tap_dir/sample.pcap
sed 's/#.*//' selftests/samples/capture-v1.hex >"$sample_hex"
unhex <"$sample_hex" >"$sample"
records "$sample" >"$tap_dir/records"

# have PROTOCOL: each line of input is a record's number and FIELD=VALUE..., where "-" is none.
have() {
	local number pairs pair found

	while read -r number pairs; do
		found=$(sed -n "${number}p" "$tap_dir/records")
		for pair in $pairs; do
			if [[ $pair == *=- ]]; then
				[[ $found != *"\"$1.${pair%=*}\":"* ]]
			else
				[[ $found == *"\"$1.${pair%=*}\":\"${pair#*=}\""* ]]
			fi || fail "record $number has not $pair: $found"
		done
	done
}

headers() {
	have riovc <<-EOF
		1 version=1 kind=1 mport=3 sent=1 id=26 peer=43 missed=0 loss=-
		2 sent=0
		4 missed=5 loss=
		11 kind=2 sequence=4294967307 error=13 hops=1 port_number=12 port=sw0/12
		31 kind=4 error=-
	EOF
	have frame <<<'1 time_epoch=1700000000.000001001'
}

frames() {
	have riovc_frame <<-EOF
		1 type=0x01 version=1 length=84 token=0x00000000 source=26 source_token=0xa1a2a3a4 channel=wire
		1 offer_flags=0x0001 window=64 message_max=33554432 features=0x00000001
		2 type=0x02,0x03 chained=1,0 window=291 channel=wire,wire
		3 type=0x00,0x00 sequence=61440,61441 total=4294963201 allow=291 payload=64:65,61:62:63 channel=wire,wire
		4 more=1 length=4088 payload=11:22:33:44 channel=wire total=-
		5 type=0x04 total=4294963200 ack_flags=0x0001 echo=4660 map=02
		6 type=0x05,0x06,0x07,0x08 echo=4660 received=4294963200 sent=4294963201 landing=2,1 frames=7 from=16 until=32
		7 address=0x0000000240000000 window_size=4194304 offset=0x00001000 size=2162688 doorbell=0xf7c4
		7 landing=0 refusal=0 slots=512 unclear=4294963491
		8 type=0x86 sequence=61442 last_length=5 frames=2
		9 type=0x80,0x82 generation=9 channel=wire
		10 payload=78 channel=-
	EOF
}

packets() {
	have rapidio <<-EOF
		11 ackid=5 prio=0 ftype=2 ttype=4 srcid=1 destid=2 tid=42 size=256 address=0x0000000080001000
		12 ackid=3 prio=1 tt=1 ftype=5 ttype=5 srcid=1 destid=4660 tid=7 size=4 address=0x0000000010800004
		13 ftype=6 destid=128 address=0x000000020c000000 data=00:01:02:03:04:05:06:07 size=-
		14 ftype=8 ttype=0 destid=255 tid=1 hops=1 size=4 offset=0x00000158 status=-
		15 ackid=1 prio=1 ttype=2 status=0 hops=255 offset=-
		16 prio=3 ttype=4 data=00:01:00:03:00:04
		17 ackid=33 prio=2 ftype=10 srcid=0 destid=3 tid=16 info=0x0027
		18 ackid=2 ftype=11 packets=4 size=8 letter=2 mailbox=1 segment=1
		19 ackid=9 ftype=13 ttype=0 status=7 tid=42
		20 ftype=7 crf=1 prio=3 destid=1 srcid=2 xon=0 flow=1 by_endpoint=0
		21 ftype=9 srcid=1 destid=5 cos=32 stream_flags=0xc0 stream=66
	EOF
}

symbols_and_reports() {
	have rapidio <<-EOF
		22 stype0=4 parameter0=0 parameter1=31 stype1=7 crc_ok=1
		23 delimiter=0x7c stype0=0 parameter0=5 stype1=0 crc_ok=1
		24 stype0=2 cause=4 crc_ok=1
		25 cause=31 stype1=4 cmd=4 crc_ok=1
		26 stype0=6 parameter0=7 parameter1=16 crc_ok=1
		27 stype0=4 parameter1=63 stype1=7 crc_ok=1
		28 stype0=0 parameter0=33 parameter1=63 stype1=2 crc_ok=1
		29 crc_ok=0
		30 crc_ok=0
		31 tag=0x00010003 error=11,13 port=5 logical=0x00800000
		32 logical=0x01000000 address=0x0000000280001000 destid=2 srcid=1 ftype=2 ttype=4
		33 data=01:02:03:04:05:06:07:08:09:0a:0b:0c:0d:0e:0f:10
	EOF
}

later_and_damaged() {
	have riovc_frame <<<'34 sequence=61442 payload=7a channel=wire'
	dissect -Y riovc.malformed -T fields -e frame.number <"$sample" >numbers
	says $'^36\n37\n38$' numbers
}

summaries() {
	dissect <"$sample" >text
	says '43 . 26 .* wire: DATA 61440 \(2 bytes\) \+ACK, wire: DATA 61441 \(3 bytes\)' text
	says 'sw0/12 .* packet CRC: NWRITE_R from 1 to 4660' text
	says 'corrupt symbol: symbol status, no-op, bad CRC' text

	# The channel's name becomes ESC [ CSI.
	sed 's/77697265/1b5bc29b/' "$sample_hex" | unhex | dissect >text
	says ' \\x1b\[\\xc2\\x9b: REQUEST' text
}

# Each record cut at each length, and with each byte after the first set to 0xff.
any_bytes() {
	awk -v RS= 'NR == 1 { print; next } {
		record = ""
		for (i = 5; i <= NF; i++)
			record = record $i
		size = length(record) / 2
		for (i = 1; i < size; i++) {
			printf "%016x%08x%08x%s\n", 0, i, i, substr(record, 1, 2 * i)
			printf "%016x%08x%08x%sff%s\n", 0, size, size, substr(record, 1, 2 * i), substr(record, 2 * i + 3)
		}
	}' "$sample_hex" | unhex | dissect -T fields -e _ws.expert.message >found
	(($(wc -l <found) > 4000))
	says $'^\nIt is shorter than its fields\nRecords are missing before this one$' <(tr , '\n' <found | sort -u)
}

check "a record's header" headers
check "each type of frame, and its channel's name" frames
check "a packet of each ftype" packets
check "symbols with their CRCs, port-writes and logical captures" symbols_and_reports
check "a later version is read, and damage is marked" later_and_damaged
check "summaries, in which a name stays text" summaries
check "no bytes stop the dissector" any_bytes
finish
