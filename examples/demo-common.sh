# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the acts of the demo share.

set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=${BUILD:-build}
[[ $build == /* ]] || build=$here/../$build

bold='' plain=''
if [[ -t 1 && ${TERM:-dumb} != dumb && ! ${NO_COLOR-} ]]; then
	bold=$'\e[1m' plain=$'\e[0m'
fi

die() {
	echo "demo: $*" >&2
	exit 1
}

heading() {
	printf '\n%s%s%s\n\n' "$bold" "$*" "$plain"
}

show() {
	echo "  \$ $*"
	"$@" | sed 's/^/  /'
}

# on_fabric PLAN ARGUMENT...: start the fabric, and run this script again on it.
on_fabric() {
	[[ -x $build/bin/rioctl ]] || die "rioctl is not built; run 'make demo'"
	"$build/bin/rioctl" sim run "$here/$1" -- "$(realpath "$0")" --on-fabric "${@:2}"
}

make_work() {
	work=$(mktemp -d)
	trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT
}
