#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The demo, with the rioctl that is under test.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

demo=$PWD/examples/demo
BUILD=$(realpath "$(dirname "$(command -v rioctl)")/..")
export BUILD

succeeds() {
	local sum

	sum=$(sha256sum <"$(gcc -print-prog-name=cc1)")
	"$demo" >log 2>&1 || fail "$(<log)"
	says "host  ${sum%% *}.  pe1   ${sum%% *}.  pe2   ${sum%% *}.*checksums match" log
	says '% NM ' log
	says '% CGST +[0-9]+  stalled' log
	says 'lost [1-9][0-9]* and repeated [1-9].*to-pe2 delivered [1-9].*resent [1-9]' log
	says 'pe2: block 3 at 193 m/s: target in bin 23, pulse 17, focus 100%.*pe2: the stage has moved away.  pe3: block 4 ' log
	says 'pe3: block 7 .*focused once and in order' log
	expect 1 '' grep '[[:cntrl:]]' log
}

# The file changes after its first bytes have gone.
notices_a_difference() {
	cp "$BASH" file
	"$demo" file >log 2>&1 &
	await grep -qE '[1-9][0-9]*% .* [1-9][0-9]*% ' log
	printf changed | dd of=file conv=notrunc status=none
	ends 1 $!
	says 'the copy on pe1 differs' log
}

check "the demo shows states, retransmissions, true checksums and a move" succeeds
check "the demo fails if the checksums differ" notices_a_difference
finish
