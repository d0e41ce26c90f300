#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The exhaustive search finds bugs that are planted in a copy of the library.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

top=$PWD
objects=${BUILD:-build}/asan/obj
make -s these TARGETS="$objects/selftests/unit/search.o $objects/internal.a" >/dev/null || exit
objects=$(realpath "$objects")
read -ra flags < <(make -s -f scripts/build.mk VERSION=0 flags)
read -ra libraries < <(pkg-config --libs libdeflate libmnl libxxhash yaml-0.1)
# Under `make coverage` the objects have counters, and what a mutant runs must not count.
libraries+=(-lgcov)
export GCOV_PREFIX=$tap_dir

# finds WHAT SCENARIO FILE RIGHT WRONG: with the text RIGHT of FILE changed to WRONG.
finds() {
	local source=$top/lib/channel/$3 here=$PWD text

	[[ $(grep -cF "$4" "$source") == 1 ]] || fail "$3 no longer has '$4' exactly once"
	text=$(<"$source")
	printf '%s\n' "${text/"$4"/"$5"}" >mutant.c
	(cd "$top" && gcc "${flags[@]}" -c -o "$here/mutant.o" "$here/mutant.c")
	# It comes first, so the archive's own object is left out.
	gcc -fsanitize=address,undefined -Wl,--strip-debug -o search mutant.o \
		"$objects/selftests/unit/search.o" "$objects/internal.a" "${libraries[@]}"
	ulimit -c 0
	RIOVC_FAULTS=1 expect 1 '' ./search -v "$2" >report
	says "Found $1" report
}

check "a sender that starts with too much credit" \
	finds "an overrun" one_way sender.c \
	'.limit = SEQUENCE_FIRST + window,' '.limit = SEQUENCE_FIRST + window + 1,'
check "a receiver that gives more credit than it has room" \
	finds "an overrun" one_way acker.c \
	'acker->limit += acker_gain(channel);' 'acker->limit += acker_gain(channel) + 1;'
check "a sender that never asks for credit that was lost" \
	finds "a deadlock" one_way sender.c \
	'(list_empty(&sender->unsent) || sender_allowed(sender)))' 'true)'
check "a handshake that remembers a peer that has restarted" \
	finds "a deadlock" one_way connection.c \
	'channel->reply_token = 0;' ''
check "a close that does not wait for the last ACK" \
	finds "a (loss|reset)" one_way connection.c \
	'if (sender_idle(&channel->sender))' 'if (true)'
finish
