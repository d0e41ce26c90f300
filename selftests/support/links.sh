# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of link health, each on a fabric of its own.

# shellcheck source-path=SCRIPTDIR
. "$(dirname "${BASH_SOURCE[0]}")/../cli/tap.sh"

plans=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../plans")

# on PLAN FUNCTION [ARGUMENT...]
on() {
	# shellcheck disable=SC2046 # function names are single words
	export -f $(compgen -A function)
	# shellcheck disable=SC2016 # the inner shell expands them
	rioctl sim run --harsh "$plans/$1.yaml" -- \
		bash -eEu -o pipefail -c 'trap "echo failed: \$BASH_COMMAND >&2" ERR; trap end_jobs EXIT; "$@"' - "${@:2}"
}

# register_is VALUE OFFSET [OPTION...]
register_is() {
	json ".registers[0].value == $(($1))" reg read "${@:2}"
}

# state_is PORT STATE [OPTION...]
state_is() {
	json ".links[0].ends[0].state == \"$2\"" link show "$1" "${@:3}"
}

all_links_ok() {
	json '[.links[].ends[].state] | unique == ["ok"]' link show --devices
}
