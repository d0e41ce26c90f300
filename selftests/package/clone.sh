#!/bin/bash
# SPDX-License-Identifier: MIT
# `make install` from a clone, which is then removed.
#
# riovc-test: package

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"
. "$(dirname "$0")/scratch.sh"

# The files as they are now, whether or not they are committed.
publish() {
	local git=(git -C "$top" --git-dir "$PWD/riovc.git" --work-tree "$top")

	git init -q --bare riovc.git
	echo "/$(env -C "$top" realpath -m --relative-to . "${BUILD:-build}")" >riovc.git/info/exclude
	"${git[@]}" add --all
	"${git[@]}" -c user.name=test -c user.email= commit -qm test --no-gpg-sign
	as_root cp -r riovc.git "$root/srv"
}

in_a_clone() {
	inside sh -ec "git clone -q file:///srv/riovc.git /srv/clone; cd /srv/clone; $1; rm -r /srv/clone"
}

installed_files() {
	inside find /usr/local ! -type d -o -path '*riovc*' | sort
}

installs() {
	make_scratch_root
	publish
	installed_files >"$tap_dir/before"
	in_a_clone 'make -s install CFLAGS=-O0'
	has_no_rpath "$root/usr/local/lib/libriovc.so.1"
}

sets_up_the_devices() {
	inside getent group riovc
	inside systemd-sysusers --cat-config | grep -x 'g riovc -'
	cmp "$top/kernel/driver/60-riovc.rules" "$root/usr/local/lib/udev/rules.d/60-riovc.rules"
}

uninstalls() {
	in_a_clone 'make -s uninstall'
	installed_files | diff "$tap_dir/before" -
	! inside ldconfig -p | grep riovc || fail "the loader still lists the library"
}

check "a clone installs, with the packages that it needs" installs
check "without the clone, rioctl moves a file and the example builds" first_use /usr/local
check "systemd accepts the units" units_are_valid
check "the group and the udev rule are there" sets_up_the_devices
check "make uninstall removes every file" uninstalls
finish
