#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The command line, plans and exit statuses.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

unset RIOVC_PLAN RIOVC_RUNDIR RIOVC_MPORT
mixed=$PWD/selftests/plans/mixed.yaml
cable=$PWD/selftests/plans/cable.yaml
example=$PWD/selftests/plans/example.yaml

refuses() {
	expect 1 "$1" rioctl "${@:2}" >stdout
	[[ ! -s stdout ]]
}

# The same, on a fabric. The first argument is its plan.
refuses_on() {
	refuses "$2" sim run "$1" -- rioctl "${@:3}"
}

help_at_each_level() {
	local object verbs verb count=0

	rioctl --help >top
	rioctl help | cmp - top
	while read -r object verbs; do
		rioctl "$object" -h >listed
		for verb in $verbs; do
			says "  $verb " listed
			rioctl "$object" "$verb" --help >>verbs
			says "Usage: rioctl $object $verb " verbs
			count=$((count + 1))
		done
	done < <(sed -z 's/,\n */ /g' top | sed -nE 's/,//g; s/^  ([a-z]+) .*: /\1 /p')
	((count >= 40))
	expect 1 '' grep '.\{81\}' top verbs
}

version() {
	rioctl --version >stdout
	says '^rioctl [0-9]+\.[0-9]+\.[0-9]+ ' stdout
}

bad_words() {
	refuses 'an object and a verb'
	refuses "unknown object 'mp'.*rioctl --help" mp show
	refuses "vc has no verb 'sen'.*rioctl vc --help" vc sen x
	refuses 'reg needs a verb' reg
	refuses 'vc send needs NAME.*rioctl vc send --help' vc send
	refuses "unexpected argument 'y'" vc send x y
	refuses 'needs PLAN -- COMMAND' sim run "$cable" --
	refuses "unknown object 'a.x1b.2J.x0ab.xff'" $'a\e[2J\nb\xff'
}

bad_options() {
	refuses "unknown option '--js'" --js mport show
	refuses "unknown option '--t=1'" vc send x --t=1
	refuses "unknown option '--siz'" vc send x --siz 1
	refuses "unknown option '--from'" vc send x --from a
	refuses "unknown option '-x'" mport -x
	refuses "unknown option '--bit-rot'" sim fault a/0 --bit-rot 1
	refuses '--to needs a value' vc send x --to
	refuses '--node needs a value' mport show -n
	refuses '--json takes no value' --json=1 mport
	refuses 'needs --id, --mailbox' mport set
	refuses 'needs --drop, --dup' sim fault a/0
	refuses '--local needs --to' perf lat --local
}

bad_values() {
	local value

	for value in 0 -1 '' ' 1' 1x 0x 1.5 1KB 257M 99999999999999999999 17179869185G; do
		refuses "--size is a number from 1 to 268435456 .*not '$value'" vc send x --size "$value"
	done
	for value in 0 -1 nan inf 1s ''; do
		refuses "--timeout is from .* seconds, not '$value'" vc recv x --timeout "$value"
	done
	for value in 1.01 -0.1 2% nan; do
		refuses "--drop is from 0 to 1.*not '$value'" sim fault a/0 --drop "$value"
	done
	refuses '--window is a number from 1 to 4096' vc recv x --window 4097
	refuses '--ack is one of adaptive\|half-queue' vc recv x --ack half
	refuses '1 to 63 bytes, not 0' vc recv ''
	refuses '1 to 63 bytes, not 64' vc recv "$(printf %064d 0)"
	refuses 'are reserved' vc recv riovc.control
	refuses 'multiple of 4' reg read 0x62
	refuses "OFFSET is a number.*not '6c'" reg read 6c
	refuses 'VALUE is a number' reg write 0x6c 0x100000000
	refuses 'NODE/PORT' sim link a up
	refuses 'one of up\|down' sim link a/0 sideways
}

bad_names() {
	refuses_on "$mixed" "no mport here is 'pe9'" -n pe9 mport show
	refuses_on "$mixed" "no mport here is '4'" -n 4 reg read 0
	refuses_on "$mixed" pe9 vc send x --to pe9
	refuses_on "$mixed" 'sw0 is a switch' vc send x --to sw0
	refuses_on "$example" 'dsp0 is a c6472' vc send x --to dsp0 --timeout 1
	refuses_on "$example" 'dsp0 is a c6472' vc recv x --from 0x10 --timeout 1
	refuses_on "$example" 'dsp0 is a c6472' perf lat --to dsp0 --timeout 1
	refuses_on "$mixed" 'from 0 to 255' vc send x --to 256
	refuses_on "$mixed" 'the peer is this mport' vc send x --to host
	refuses_on "$mixed" 'from 0 to 254' mport set --id 255
	refuses_on "$mixed" 'pe9/0: ' sim link pe9/0 down
	refuses_on "$mixed" 'pe1/7: ' sim link pe1/7 down
	refuses_on "$mixed" ': sw0/9 has no link' sim fault sw0/9 --drop 1
	refuses_on "$mixed" 'no node has the id 9' sim reset 9
	refuses_on "$cable" 'choose one with -n' reg read 0
	refuses 'no plan to look it up in' sim run "$mixed" -- env -u RIOVC_PLAN rioctl -n 0 vc send x --to pe1
}

bad_plans() {
	sed 's/part: mpc8548/part: mpc9999/' "$cable" >part.yaml
	refuses 'part.yaml:7: .*mpc9999' sim image part.yaml
	refuses 'part.yaml:7: ' sim run part.yaml -- touch ran
	refuses 'part.yaml:7: ' --plan part.yaml mport show
	RIOVC_PLAN=part.yaml refuses 'part.yaml:7: ' vc show
	sed 's|b/0|c/0|' "$cable" >link.yaml
	refuses 'link.yaml:9: ' sim image link.yaml
	refuses 'absent.yaml.*No such file' sim run absent.yaml -- touch ran
	refuses 'path is empty' sim image ''
	[[ ! -e ran ]]
}

options_anywhere() {
	rioctl sim run "$mixed" -- bash -ec '
		rioctl -j -n pe2 reg read 96 >1
		rioctl reg -jn2 read 0x60 >2
		rioctl reg read 096 --node=PE2 --json >3
		POSIXLY_CORRECT=1 RIOVC_MPORT=pe2 rioctl reg read 0X60 -j >4'
	jq -e '.registers == [{offset: 96, value: 131074}]' 1
	cmp 1 2
	cmp 1 3
	cmp 1 4
}

bare_object_shows() {
	rioctl sim run "$cable" -- rioctl mport >bare
	rioctl sim run "$cable" -- rioctl mport show | cmp - bare
	says '^NAME .*'$'\n''a ' bare
}

lost_output() {
	expect 2 'standard output: No space' rioctl sim run "$cable" -- rioctl -j mport show >/dev/full
	expect 2 'standard output: Bad file' rioctl sim run "$cable" -- rioctl sim show >&-
}

# A plan from another editor and another hand gives the same image.
retyped_plan() {
	{
		printf '\xef\xbb\xbf'
		sed -E 's/id: ([0-9])/id: 0x0\1/; s/(part|version|lanes).*/\U&/; s/$/\r\n\r/' "$mixed"
	} >retyped.yaml
	rioctl sim image "$mixed" >original.bin
	rioctl sim image retyped.yaml | cmp - original.bin
}

odd_node_name() {
	# shellcheck disable=SC2016
	local name='<é"%s\n$(x)>'

	printf "version: 1\nnodes: [{name: '%s', part: tsi721, id: 1}]" "$name" >plan.yaml
	rioctl sim run plan.yaml -- sh -c 'rioctl -j mport && rioctl -j sim' >documents
	jq -es --arg name "$name" '[.[0].mports[].name, .[1].nodes[].name] == [$name, $name]' documents
	expect 1 '' rioctl sim run plan.yaml -- rioctl vc send x --to "$name"
	grep -F "this mport, $name;" stderr
}

images() {
	rioctl sim image "$mixed" >warm
	rioctl sim image "$mixed" --cold >cold
	says differ <(cmp warm cold)
	expect 2 'standard output.*No space' rioctl sim image "$mixed" >/dev/full
}

no_fabric() {
	export RIOVC_RUNDIR=$PWD
	expect 2 'no simulated fabric.*sim run' rioctl sim show
	expect 2 '^rioctl: .+' rioctl mport show
}

check "every object and verb has help that fits 80 columns" help_at_each_level
check "--version" version
check "unknown or shortened words are refused" bad_words
check "unknown, shortened or missing options are refused" bad_options
check "bad values are refused with their range" bad_values
check "unknown nodes, peers and ports are refused" bad_names
check "a bad plan names its line, and nothing runs" bad_plans
check "options go anywhere, and numbers are decimal or 0x" options_anywhere
check "a bare object shows" bare_object_shows
check "a full or closed output fails a query" lost_output
check "a BOM, CRLF, blank lines, capitals and hex change no plan" retyped_plan
check "a node's name stays text" odd_node_name
check "sim image writes an image, and notices a full disk" images
if [[ -e /dev/riovc_sim || -e /dev/riovc0 ]]; then
	echo "ok $((++tap_count)) with no fabric, commands fail # SKIP this machine has one"
else
	check "with no fabric, commands fail" no_fabric
fi
finish
