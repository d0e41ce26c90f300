# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# TAP output and a few assertions, for tests that drive rioctl.

set -u -o pipefail
export LC_ALL=C.UTF-8

tap_count=0
tap_failed=0
tap_dir=$(mktemp -d)
trap 'rm -rf "$tap_dir"' EXIT
echo "TAP version 13"

end_jobs() {
	local job

	for job in $(jobs -p); do
		kill -KILL "$job" 2>/dev/null || true
	done
	wait 2>/dev/null
}

# check DESCRIPTION COMMAND...: one test, in a subshell and an empty directory.
# Its first failing command fails it, and its output is shown only then.
check() {
	local status

	mkdir "$tap_dir/$((++tap_count))"
	(
		set -eE
		trap 'echo "${BASH_SOURCE[0]}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
		trap end_jobs EXIT
		cd "$tap_dir/$tap_count"
		"${@:2}"
	) </dev/null >"$tap_dir/log" 2>&1
	status=$?
	if ((status)); then
		tail -n 40 "$tap_dir/log" | cat -v | sed 's/^/# /'
		tap_failed=1
		printf 'not '
	fi
	echo "ok $tap_count $1"
}

# The last command of a script, which so gives its exit status.
finish() {
	echo "1..$tap_count"
	return "$tap_failed"
}

fail() {
	echo "$*" >&2
	return 1
}

# says PATTERN FILE: the file matches, and holds no sanitizer's report, whose
# exit status could pass for an expected one.
says() {
	local text

	text=$(<"$2")
	[[ $text =~ $1 && ! $text =~ Sanitizer|runtime\ error ]] ||
		fail "expected /$1/ in: $text"
}

# expect STATUS PATTERN COMMAND...: it exits so, with PATTERN on standard error.
expect() {
	local status=0

	"${@:3}" 2>stderr || status=$?
	((status == $1)) || fail "status $status, not $1, from ${*:3}: $(<stderr)" || return
	says "$2" stderr
}

# ends STATUS PID: a background job exits so.
ends() {
	local status=0

	wait "$2" || status=$?
	((status == $1)) || fail "status $status, not $1"
}

# await COMMAND...: repeat it until it succeeds, for a minute at most.
await() {
	local deadline=$((SECONDS + 60))

	until "$@" 2>await.log; do
		((SECONDS < deadline)) || fail "gave up on $*: $(<await.log)"
		sleep 0.05
	done
}

# json FILTER ARGUMENT...: rioctl prints one document, and FILTER is true of it.
json() {
	rioctl -j "${@:2}" >document || return
	jq -es "length == 1 and (.[0] | $1)" document >/dev/null ||
		fail "not $1: $(<document)"
}

# in_state NODE NAME STATE: of one end of a channel.
in_state() {
	[[ $(rioctl -j -n "$1" vc show "$2") == *"\"state\":\"$3\""* ]]
}

# unhex: hex, with spaces and comments, as bytes.
unhex() {
	sed 's/#.*//' | tr -d ' \n' | tr a-f A-F | basenc -d --base16
}

has_size() {
	(($(stat -c %s "$2") == $1))
}

# cross FROM TO FILE [OPTION...]: move the file, with these options for the
# sender, and compare. Each side's JSON report is left in "sent" or "received".
cross() {
	local receiver

	rioctl -j -n "$2" vc recv file --from "$1" --stats --timeout 60 >copy 2>received &
	receiver=$!
	rioctl -j -n "$1" vc send file --to "$2" --stats --timeout 60 "${@:4}" <"$3" 2>sent ||
		fail "the sender failed: $(<sent)"
	wait "$receiver" || fail "the receiver failed: $(<received)"
	cmp "$3" copy
}
