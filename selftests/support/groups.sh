# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For the tests of rioctl group, on plans/groups.yaml.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

declare -A jobs

# listen NODE GROUP [OPTION...]: its output goes to NODE, and its report to NODE.said.
listen() {
	local output=$1

	rioctl -j -n "$1" group recv "${@:2}" --stats >"$output" 2>"$1.said" 3>&- &
	jobs[$1]=$!
}

# got FILE NODE...: each exits 0, having written that.
got() {
	local node

	for node in "${@:2}"; do
		wait "${jobs[$node]}" || fail "$node failed: $(<"$node.said")"
		cmp "$1" "$node"
	done
}

# feed NODE GROUP [OPTION...]: start a sender, which descriptor 3 feeds.
feed() {
	mkfifo input
	rioctl -n "$1" group send "${@:2}" <input 2>"$1.said" &
	jobs[$1]=$!
	exec 3>input
}
