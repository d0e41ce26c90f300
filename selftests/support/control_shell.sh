# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Daemons for tests that have tap.sh. Each test has its own, and its own state.

declare -A daemon

start() {
	local node

	for node; do
		riovcd -n "$node" --state state &
		daemon[$node]=$!
	done
}

# stop SIGNAL NODE...
stop() {
	local node

	for node in "${@:2}"; do
		kill "-$1" "${daemon[$node]}"
		ends "$([[ $1 == KILL ]] && echo 137 || echo 0)" "${daemon[$node]}"
	done
}

vc() {
	rioctl vc "$@" --timeout 60
}

# shows NAME FILTER: of the HOST's one entry for that channel.
shows() {
	json ".channels | length == 1 and (.[0] | .ends and ($2))" vc show "$1"
}

# stream NAME FROM TO: descriptor 3 then feeds the file "copy".
stream() {
	mkfifo input
	rioctl -n "$3" vc recv "$1" >copy &
	receiver=$!
	rioctl -n "$2" vc send "$1" <input &
	sender=$!
	exec 3>input
}

# arrives TEXT [FILE]
arrives() {
	echo "$1" >&3
	await grep -qx "$1" "${2:-copy}"
}

stream_ends() {
	exec 3>&-
	ends 0 "$sender"
	ends 0 "$receiver"
}
