# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Calling rioctl, keeping step with the other board, and noting results.
# shellcheck disable=SC2034,SC2154 # The variables are those of riovc-board-check.

rio() {
	timeout --foreground "$limit" rioctl "${node[@]}" "$@" 2>>"$work/errors"
}

# query FILTER ARGUMENT...: the list that FILTER makes of rioctl's answer, as words.
query() {
	rio -j "${@:2}" | jq -r "$1 | map(tostring) | join(\" \")"
}

# await COMMAND...
await() {
	local deadline=$((SECONDS + limit))

	until "$@"; do
		((SECONDS < deadline)) || return
		sleep 0.02
	done
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

is_ready() {
	grep -qx ready "$work/$1.log" || has_ended "$2"
}

# start NAME ARGUMENT...: a rioctl that says when it is ready. It prints to the file NAME.
start() {
	: >"$work/$1.log"
	timeout --foreground "$limit" rioctl "${node[@]}" "${@:2}" >"$work/$1" 2>"$work/$1.log" &
	started=$!
	await is_ready "$1" "$started"
	grep -vx ready "$work/$1.log" >>"$work/errors"
	grep -qx ready "$work/$1.log"
}

stop() {
	kill "$1" 2>/dev/null
	wait "$1"
}

# result VERDICT OBSERVED [MEANING]
result() {
	printf '%s\n' "$subject: $2" "${@:3}" | fold -s -w 90 |
		sed -e 's/ *$//; s/^/         /' -e "1s/^.\{9\}/$(printf %-9s "$1")/" >>"$work/results"
}

# failed WHAT: with rioctl's last complaint.
failed() {
	result FAILED "$1" "$(grep '^rioctl' "$work/errors" | tail -n 1 | grep . || echo "It did not end in $limit s.")"
}

# meet [TEXT]: wait for the other board, and leave its TEXT in $theirs.
meet() {
	local options=(--path mailbox --timeout "$limit" --peer-timeout "$limit" --quiet) receiver

	((++meetings))
	rio vc recv "board-check.$meetings.$peer" --from "$peer" "${options[@]}" >"$work/theirs" &
	receiver=$!
	if rio vc send "board-check.$meetings.$id" --to "$peer" "${options[@]}" <<<"${1-}" && wait "$receiver"; then
		theirs=$(<"$work/theirs")
		return
	fi
	subject=contact
	failed "no channel to id $peer. Is the check running there, with the id $id?"
	tee -a "$work/report" <"$work/results"
	rio doctor
	conclude
}

# share FILE: both boards' text, the lower id's first.
share() {
	local ours

	ours=$(<"$1")
	meet "$ours"
	: >"$1"
	if ((id < peer)); then
		printf '%s\n' "$ours" "$theirs"
	else
		printf '%s\n' "$theirs" "$ours"
	fi >"$work/shared"
	grep . "$work/shared" | tee -a "$work/report"
}

# measure FILTER lat|bw OPTION...
measure() {
	query "$1" perf "${@:2}" --to "$peer" --name "board-check.perf.$id" --peer-timeout "$limit"
}

serve_measurement() {
	rio perf serve --from "$peer" --name "board-check.perf.$peer" --peer-timeout "$limit" >/dev/null
}
