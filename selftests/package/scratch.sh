# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# A root for one test to install in. It is sourced after tap.sh.

# shellcheck source-path=SCRIPTDIR
. "$(dirname "${BASH_SOURCE[0]}")/root.sh"

top=$PWD
root=${tap_dir:?}/root
trap 'remove_root "$tap_dir"' EXIT

# The version as the Makefile has it. The tests find any other that differs.
# shellcheck disable=SC2034 # for the tests
version=$(sed -n 's/^VERSION := //p' Makefile)

inside() {
	in_root "$root" env KCFLAGS=-Werror "$@"
}

make_scratch_root() {
	local archive

	archive=$("$top/selftests/package/base-root")
	as_root mkdir -p "$root"
	as_root tar -xf "$archive" -C "$root"
	as_root install -t "$root/srv" "$top"/selftests/package/{first-use,in-guest}
	inside apt-get -q update
	inside useradd --create-home newcomer
}

# first_use PREFIX
first_use() {
	inside runuser -l newcomer -c "/srv/first-use $1 $version"
}

has_no_rpath() {
	local file

	for file; do
		readelf --dynamic "$file" >dynamic
		grep -q NEEDED dynamic
		! grep -E 'RPATH|RUNPATH' dynamic || fail "$file has an rpath"
	done
}

units_are_valid() {
	inside systemd-analyze verify --man=no riovcd@0.service riovc-health@0.service >findings 2>&1
	[[ ! -s findings ]] || fail "$(<findings)"
}
