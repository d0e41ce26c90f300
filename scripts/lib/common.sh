# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Paths and messages for every script. Standard output is kept for results.

set -euo pipefail
shopt -s inherit_errexit

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=${BUILD:-build}
[[ $build == /* ]] || build=$top/$build

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# package_version PACKAGE GROUP: GROUP is the install-deps group that has it.
package_version() {
	local state

	state=$(dpkg-query -W -f '${db:Status-Status} ${Version}' "$1" 2>/dev/null) || true
	[[ $state == "installed "* ]] || die "$1 is missing; run scripts/install-deps $2"
	echo "${state#installed }"
}
