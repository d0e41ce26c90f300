# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the tests of rioctl doctor on a fabric share.

doctor_plan=$PWD/selftests/plans/doctor.yaml
doctor_options=()

# finds "ID WHERE"...: the findings are just these, and the status says so.
finds() {
	local status=0 found wanted

	rioctl -j doctor --interval 0.1 --save bundle "${doctor_options[@]}" >verdict || status=$?
	found=$(jq -r '.findings[] | "\(.id) \(.where)"' verdict)
	wanted=$(printf '%s\n' "$@")
	[[ $found == "$wanted" && $status == $(($# ? 2 : 0)) ]] ||
		fail "status $status, and not '$wanted' in: $(<verdict)"
}

# The bundle of the last run gives the same verdict, with no fabric and no plan.
replays() {
	env -u RIOVC_PLAN -u RIOVC_RUNDIR rioctl -j doctor --from bundle >replayed || (($? == 2))
	cmp verdict replayed
}

# Paste each finding's next step into a shell.
follow_advice() {
	jq -r '.findings[].next' verdict >steps
	sh -e steps >/dev/null
}

# stream FROM TO [OPTION...]: a channel that carries data until the test ends.
stream() {
	local name=$1-$2

	rioctl -n "$2" vc recv "$name" --from "$1" "${@:3}" >/dev/null &
	rioctl -n "$1" vc send "$name" --to "$2" "${@:3}" </dev/zero &
	await in_state "$2" "$name" NM
}

# on_own_fabric [--cold] FUNCTION ARGUMENT...: the script runs again there, and
# serve_case then runs the function.
on_own_fabric() {
	local options=()

	[[ $1 != --* ]] || { options=("$1") && shift; }
	(cd "$doctor_top" && rioctl sim run "${options[@]}" "$doctor_plan" -- "$0" "$@")
}

serve_case() {
	(($#)) || return 0
	check "$*" "$@"
	finish
	exit
}

doctor_top=$PWD
