#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The examples of the man pages work.
#
# Each block under EXAMPLES is a script, for a fresh simulation of box.yaml. It
# must succeed, and none of its jobs may complain. A comment "; test: MARK..."
# before it changes that:
#
#   file=NAME	it is a file; NAME.c is compiled, and linked if it has main()
#   bare	it needs no fabric, or starts its own
#   cold	the fabric starts as at power-on
#   daemons	its background jobs log, and are ended for it
#   status=N	it exits so
#   shows=REGEX	its output has this
#   syntax	it needs an installation or a board, so it is only parsed

# shellcheck source=selftests/support/manual.sh
. selftests/support/manual.sh

library=$(dirname "$(command -v rioctl)")/../lib

compile() {
	local link=(-c)

	! grep -q '^int main' "$1" || link=(-L "$library" -lriovc "-Wl,-rpath,$library")
	gcc -Wall -Wextra -Werror -fsanitize=address,undefined -I "$top/include" \
		-o "${1%.c}" "$1" "${link[@]}"
}

run_block() {
	local fabric=(rioctl sim run box.yaml --) status=0 shows='' ending=wait marks mark

	read -ra marks <"${1%.block}.marks"
	for mark in "${marks[@]}"; do
		case $mark in
		file=*.c) cp "$1" "${mark#*=}" && compile "${mark#*=}" ;;&
		syntax) bash -n "$1" ;;&
		file=* | syntax) return ;;
		bare) fabric=() ;;
		cold) fabric=(rioctl sim run --cold box.yaml --) ;;
		daemons) ending="kill \$(jobs -pr) 2>/dev/null || true; wait" ;;
		status=*) status=${mark#*=} ;;
		shows=*) shows=${mark#*=} ;;
		*) fail "unknown mark $mark" ;;
		esac
	done
	cat "$1"
	expect "$status" '' timeout 240 "${fabric[@]}" \
		bash -e -o pipefail -c "$(<"$1")"$'\n'"$ending" >stdout
	says "$shows" stdout
	# Bash forgets the status of a job that has ended, but each failure complains.
	[[ $ending != wait ]] || ! grep -E '^[a-z]+: ' stderr || fail "a command complained"
}

examples_work() {
	local block

	save_plan
	split_examples "$1"
	for block in *.block; do
		run_block "$block"
	done
}

for page in "$pages"/*.scd; do
	page=$(basename "$page" .scd)
	! sed '1,/^# EXAMPLES/d' "$pages/$page.scd" | grep -x '```' >/dev/null ||
		check "the examples of $page" examples_work "$page"
done
finish
