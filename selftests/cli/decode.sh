#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# rioctl decode: its JSON, its names, and hex as people paste it.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

NREAD=(28020201 4F2A8000 10046F5F)
MAINTENANCE=(0008FF00 08010100 015865E2)
PORT_WRITE=(00C80000 4B00FF00 00040001 00030004 00000000 00050000 0000BE0F)

refuses() {
	expect 1 "$1" rioctl decode "${@:2}" >stdout
	[[ ! -s stdout ]]
}

# flags "MASK..." ARGUMENT...: decode reg gives just these.
flags() {
	local mask masks=

	for mask in $1; do
		masks+=${masks:+,}$((16#$mask))
	done
	json "[.flags[].mask] == [$masks] and all(.flags[]; .name | length > 0)" decode reg "${@:2}"
}

flags_and_fields() {
	flags '80000000 40000000 20000 200 2' PnESCSR E0020202
	json '.fields == {idle: 2} and .flags[-1].name == "port-ok"' decode reg PnESCSR E0020202
	flags '800000 80' PnESCSR 00800080
	json 'all(.flags[]; .name == "reserved")' decode reg PnESCSR 00800080
	flags '40000 800 1' PnEDCSR 40801
	json '.flags == [] and .fields == {}' decode reg PnEDCSR 0
	json '.fields == {bias: 2, cap: 3, peak: 32, counter: 17}' decode reg PnERCSR 02032011
	says 'tolerates 100 errors a second' document
	json '.fields == {failed: 255, degraded: 16}' decode reg PnERTCSR FF100000
	json '.fields == {inbound: 5, outstanding: 6, outbound: 7}' decode reg PnLASCSR 05000607
	json '.fields.ackid == 7 and .fields.status == 16' decode reg PnLMRESPCSR 800000F0
	json '.fields.trained_width == 2 and .fields.width_override == 0' decode reg PnCCSR 50600001
	json '[.flags[].name] == ["3.125-supported", "3.125-enabled", "5-supported"]' \
		decode reg SP0_CTL2 30380000
	json '.fields.address == 2147487744' decode reg LTLACCSR 80001002
	json '.fields == {port: 1, prio: 2, xamsbs: 3, id_size: 1, destid: 4660}' decode reg LSU1_REG4 6d123401
	json '.fields == {register: 2, bit: 15}' decode reg DRBLL_INFO 4f
	json '.fields.timeout == 256' decode reg PRTOCCSR 10000
	json '.fields.timeout == 65536' decode reg PRTOCCSR 10000 --part Tsi721
	json 'all(.field_details[]; .unconfirmed)' decode reg PnSLEICR 80000100
	rioctl decode reg PnSLCSR 80000000 >text
	says '0x80000000 +lane0-sync .*\(unconfirmed\)' text
}

attributes() {
	flags 1 PnECACSR 0D000001
	json '.fields == {info_type: 0, error_type: 13, vendor: 0}' decode reg PnECACSR 0D000001
	says 'packet-crc' document
	json '.fields.info_type == 2 and .fields.error_type == 9' decode reg PnECACSR 49000001
	says 'short control symbol.*corrupt-symbol' document
	json '.fields.info_type == 3 and .fields.error_type == 9' decode reg PnECACSR 69000001
	says 'long control symbol' document
}

ti_errors() {
	json '.flags[0] | .name == "response-timeout" and .unit == "LSU or TXU" and
		.ti_name == "PKT_RSPNS_TIMEOUT"' decode reg ERR_DET 01000000
	json '.flags[0].name == "rx-cppi-security"' decode reg err_det 80
	json '.flags[0] | .name == "vendor-logical" and .unit == null' decode reg LTLEDCSR 80
	json '.flags[0].name == "reserved"' decode reg LTLEDCSR 04000000 --part c6472
}

names() {
	local name

	for name in pnescsr P0ESCSR p12escsr ESCSR SP_ERR_STAT sp1_err_stat SPx_ERR_STAT \
		'SP(n)_ERR_STAT' RIO_PORT_N_ERR_STS_CSR 'Port 3 Error and Status'; do
		json '.register == "PnESCSR"' decode reg "$name" 2
	done
	json '.register == "BDIDCSR"' decode reg RIO_DID_CSR 2
	refuses 'did you mean PnESCSR\?' reg P0ESCRS 2
	refuses 'did you mean SPn_ERR_STAT\?' reg sp1_err_state 2
	refuses "named 'banana'.*--list" reg banana 2
	refuses 'needs NAME VALUE' reg
	refuses "--part.*not 'z80'" reg PnESCSR 2 --part z80
}

# Each is found by its last name, and accounts for each of its bits just once.
every_register() {
	local register name

	json '.registers | length > 80' decode reg --list
	jq -r '.registers[] | "\(.register) \(.ti_names // .names | split(" ")[-1])"' document >all
	while read -r register name; do
		echo "\"$register\""
		rioctl -j decode reg "$name" ffffffff
	done <all >documents
	jq -es '[range(0; length; 2) as $i | .[$i] == .[$i + 1].register and
		([.[$i + 1] | .flags[], .field_details[] | .mask] | add) == 4294967295] | all' documents
}

values() {
	local value

	for value in 20202 0X00020202 00020202h '0002 0202h' 0x0002_0202 '00 02 02 02' \
		0x0000000000020202 "32'h20202" '= 0x20202UL;' $'\xef\xbb\xbf20202\r' \
		'ffec0158: 00020202    ....'; do
		json '.value == 131586' decode reg PnESCSR "$value"
	done
	json '.value == 16' decode reg PnESCSR <<<10
	refuses 'over 32 bits; input is always hex' reg PnESCSR 2147483650
	refuses '4 bytes, not 8' reg PnESCSR 00000001 00000002
	refuses "'0x' is not hex" reg PnESCSR 0x
	refuses "'-1' is not hex" reg PnESCSR -- -1
	refuses 'no hex' reg PnESCSR
}

packets() {
	json '[.ftype, .ttype, .prio, .destid, .srcid, .tid, .address, .crc_ok] ==
		[2, 4, 0, 2, 1, 42, 2147487744, true]' decode packet "${NREAD[@]}"
	json '.crc_ok == false and .crc_expected == 28511' decode packet 28020201 4F2A8000 10046F5E
	json '.address == 276824068 and .data == "deadbeef" and .destid == 4660 and .crc_ok' \
		decode packet 18551234 00015807 10800004 00000000 DEADBEEF 7633
	json '.address == 8791261184 and (has("crc_ok") or has("ttype") or has("tid") | not)' \
		decode packet 00068000 0C000002 00010203 04050607
	json '.info == 39 and .ackid == 33 and .tid == 16' decode packet 849A0003 00000010 00272D89
	json '.status_name == "ERROR"' decode packet 484D0102 072A3A69
	json '.ackid == 10' decode packet --ackid-bits 6 "${NREAD[@]}"
	json '.address == 20016695087108' decode packet --address-bits 50 00020201 482A1234 80001004
	json '.note | test("--whole")' decode packet 004D0102 802A0001 02030405 06070809
	json '.crc_ok == false' decode packet --whole 004D0102 802A0001 02030405 06070809
	json 'has("crc_ok") | not' decode packet "${NREAD[@]}" ...
	json '.note | test("reversed")' decode packet 01020228 00802A4F 5F6F0410
	rioctl decode packet "${NREAD[@]}" >text
	says 'NREAD from 0x01 to 0x02, 256 bytes at 0x80001000' text
	refuses 'do not reach' packet 2802
	refuses 'reserved' packet 28320201
	refuses 'no whole request' packet --whole 28020201
}

pasted() {
	local text

	rioctl -j decode packet "${MAINTENANCE[@]}" >expected
	for text in 0008ff0008010100015865e2 0x0008FF00,0x08010100,0x015865E2 \
		'00 08 ff 00 08 01 01 00  01 58 65 e2' 00:08:ff:00:08:01:01:00:01:58:65:e2 \
		00-08-FF-00-08-01-01-00-01-58-65-E2 '0008_FF00h 0801_0100h 0158_65E2h' \
		'{ 0x8ff00, 0x8010100, 0x15865e2 }; /* read */' \
		'[0, 0x8, 0xff, 0, 0x8, 0x1, 0x1, 0, 0x1, 0x58, 0x65, 0xe2]' \
		'"\x00\x08\xff\x00\x08\x01\x01\x00\x01\x58\x65\xe2"' \
		$'\xef\xbb\xbf# saved\r\n0008FF00\r\n\r\n08010100\xc2\xa0015865E2\r\n' \
		$'W0 = 0x0008FF00\nW1=08010100 W2: 015865E2' \
		'00000000: 0008 ff00 0801 0100 0158 65e2            .........Xe.' \
		$'00000000  00 08 ff 00 08 01 01 00  01 58 65 e2              |.........Xe.|\n0000000c' \
		'0000   00 08 ff 00 08 01 01 00 01 58 65 e2   .........Xe.' \
		$'0x1000 <buffer>:\t0x0008ff00\t0x08010100\t0x015865e2' \
		$'02D0204C 0008FF00 08010100\n02D02054 015865E2'; do
		rioctl -j decode packet "$text" | cmp - expected || fail "as an operand: $text"
		rioctl -j decode packet <<<"$text" | cmp - expected || fail "as input: $text"
	done
}

dumps() {
	# Its data is text that could pass for hex, or for a label.
	printf '\x00\x06\x80\x00\x0c\x00\x00\x00%s' 'ab: |cd =#01234567' >bytes
	od -Ax -tx1z bytes | json '.data == "61623a207c6364203d233031323334353637"' decode packet --cut
	od -tx1 bytes | json '.data == "61623a207c6364203d233031323334353637"' decode packet --cut -
	json '.data == "61623a207c6364203d233031323334353637"' decode packet --cut <<-END
		00000000: 0006 8000 0c00 0000 6162 3a20 7c63 6420  ........ab: |cd
		00000010: 3d23 3031 3233 3435 3637                 =#01234567
	END
	json '.data == "61626364656630313233"' decode packet --cut <<-END
		00000000: 0006 8000 0c00 0000 6162 6364 6566 3031  ........abcdef01
		00000010: 3233                                     23
	END
	json '.data == "61626364656630313a"' decode packet --cut <<-END
		00000000: 0006 8000 0c00 0000 6162 6364 6566 3031  ........abcdef01
		00000010: 3a                                       :
	END
	json '.data == "6162636465663031203d"' decode packet --cut <<-END
		00000000: 0006 8000 0c00 0000 6162 6364 6566 3031  ........abcdef01
		00000010: 203d                                      =
	END
	json '.data == "1122334404"' decode packet --cut <<<$'00000000 11223344\n04'
	# Data that counts up as addresses would, in hex and in what is not octal.
	json '.data == "00000000000000000014000000000000"' decode packet --cut <<-END
		00000000: 0006 8000 0c00 0000 0000 0000 0000 0000  ................
		00000010: 0014 0000 0000 0000                      ........
	END
	json '.data == "00000000000000000124000000000000"' decode packet --cut <<-END
		0086 8000 0c00 0000 0000 0000 0000 0000
		0124 0000 0000 0000
	END
	od -x bytes | refuses 'byte order' packet
	head -c 64 /dev/zero | od -tx1 | refuses 'line 2: .*-v' packet
}

ambiguous() {
	refuses "'2802021' has an odd number of digits" packet 2802021 4F2A8000 10046F5F
	refuses "'10' may be just those bytes, or a word" packet 849a0003 10 272d89
	refuses "'7633' may be just those bytes" packet 0x18551234 0xDEADBEEF 0x7633
	refuses "'00001000' may be a dump's address or data" packet 00001000 28 02 02 01
	refuses "line 2: '4F2A8O00' is not hex" packet <<<$'28020201\r\n4F2A8O00'
	refuses 'x1b' packet $'\e[2J'
	printf '2\0008\0' | refuses 'UTF-16' packet
	refuses 'over 320 bytes' packet "$(printf '%0700d' 0)"
	printf '%70000s' 00 >long
	refuses 'over 65536 bytes' packet <long
}

symbols() {
	json '.format == "short" and .ackid == 7 and .port_status == "ok" and .crc_ok' decode symbol 1CC7870F
	json '.cause == "general" and .cmd_name == "input-status" and .crc_ok' decode symbol 0x0040FC88
	json '.format == "long" and .ackid == 33 and .crc_ok' decode symbol 7C10FE80 000D637C
	json '.crc_ok == false and .crc_expected == 15' decode symbol 1C80FF0E
	json '.delimiter_ok == false' decode symbol 7C80FF0F
	refuses 'not 5' symbol 1C80FF0F00
}

port_writes() {
	local filter='.tag == 65539 and .port == 5 and [.errors[].error] == ["packet-crc"]'

	json "$filter and .crc_ok" decode port-write "${PORT_WRITE[@]}"
	json "$filter" decode port-write 10003 40000 5 0
	json '.errors[0].unit == "MAU"' decode port-write --part c6472 1 0 0 400000
	rioctl decode port-write 10003 40000 5 0 >text
	says 'port +5.*packet-crc' text
	refuses 'neither' port-write "${NREAD[@]}"
}

captures() {
	json '.valid and .srcid == 1 and .errors[0].error == "packet-crc"' decode capture 0D000001 "${NREAD[@]}" 0
	json '.format == "short" and .crc_ok == false' decode capture 49000001 1C80FF0E 0 0 0
	json '.format == "long" and .crc_ok' decode capture 69000001 1C807FC0 000A351C 0 0
	json '.valid == false and .errors == []' decode capture 0D000000 "${NREAD[@]}" 0
	json '.summary == "response-timeout: NREAD from 0x01 to 0x10 at 0x1000"' \
		decode capture --logical 01000000 0 1000 00100001 24000000
	refuses '20 bytes, not 12' capture "${NREAD[@]}"
}

lsus() {
	local code bits=(1 16 4 2 8 32 64 128)

	for code in "${!bits[@]}"; do
		json ".icsr_bit == ${bits[code]} and .icsr_unconfirmed == ($code | . >= 2 and . <= 4)" decode lsu "$code"
	done
	json '.name == "response-timeout"' decode lsu 1
	json '.fields.code == 3 and .flags == []' decode lsu --reg6 6
	json '[.flags[].name] == ["lsu2-response-timeout", "lsu1-done"]' decode lsu --icsr 1001
	refuses '--reg6 or --icsr' lsu 0e
}

check "a register is flags and fields" flags_and_fields
check "attributes name what was captured" attributes
check "TI's errors name their unit" ti_errors
check "names have any case and port" names
check "every register covers its bits" every_register
check "values are hex however written" values
check "packets, whole and cut off" packets
check "every way to paste gives the same" pasted
check "dumps lose their columns" dumps
check "doubtful input is refused, with the reason" ambiguous
check "control symbols" symbols
check "port-writes" port_writes
check "captures" captures
check "LSU codes" lsus
finish
