#!/bin/bash
# SPDX-License-Identifier: MIT
# What programs and scripts were written against in the last release is still there.
#
# riovc-test: compat

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"
export LC_ALL=C

top=$PWD
baseline=$top/selftests/compat/baseline
compilers=(gcc i686-linux-gnu-gcc powerpc-linux-gnu-gcc)

describe() {
	(cd "$top" && selftests/compat/describe "$@")
}

# holds INTERFACE [GROWS]: each fact of the baseline is among those in the file "now".
# A number whose name matches GROWS may have become larger.
holds() {
	[[ -s $baseline/$1 && -s now ]] || fail "there is nothing to compare"
	awk -v grows="${2:-^$}" '
		NR == FNR { has[$0]; value[$1] = $2; next }
		$0 in has || $1 ~ grows && value[$1] + 0 > $2 + 0 { next }
		{ print "no longer true: " $0; broken = 1 }
		END { exit broken }' now "$baseline/$1"
}

# keeps INTERFACE
keeps() {
	describe "$1" >now
	holds "$1"
}

# keeps_everywhere INTERFACE [GROWS]: and it is the same for every word size and byte order.
keeps_everywhere() {
	local compiler

	describe "$1" "${compilers[0]}" >now
	holds "$@"
	for compiler in "${compilers[@]:1}"; do
		describe "$1" "$compiler" | diff now -
	done
}

library_has_its_types() {
	describe abi >now
	abidiff --no-added-syms --suppressions "$top/selftests/compat/private.abignore" \
		"$baseline/abi" now
}

# Else a program that needs a new function would start with an old library.
released_nodes_gain_no_symbol() {
	describe symbols >now
	holds symbols
	grep -f <(sed 's/.*@@\(.*\)/@@\1$/' "$baseline/symbols") now | diff "$baseline/symbols" -
}

check "abidiff finds no change to the library" library_has_its_types
check "released version nodes are as they were" released_nodes_gain_no_symbol
check "the library's constants" keeps_everywhere constants '_(COUNT|MAX)$'
check "the kernel's ABI, on 32 and 64 bits" keeps_everywhere uapi '_(COUNT|MAX)$|[.]size[(][)]$'
check "the library's socket to riovcd, on 32 and 64 bits" keeps_everywhere steering
check "rioctl's socket to riovcd" keeps requests
check "rioctl's verbs and options" keeps commands
check "rioctl's JSON keys" keeps json
finish
