#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: host -
# What `make install` leaves works without the checkout's build.

# shellcheck source=selftests/cli/tap.sh
. selftests/cli/tap.sh

top=$PWD
prefix=$tap_dir/prefix

installs() {
	make -s -C "$top" install PREFIX="$prefix"
	cmp "$top/tools/monitor/riovc.lua" "$prefix/share/riovc/riovc.lua"
	"$prefix/bin/riovc-board-check" --help | grep 'Checks: *link'
}

runs_where_it_is_staged() {
	make -s -C "$top" install DESTDIR="$PWD"
	ldd usr/local/bin/rioctl >libraries
	grep -F "=> $(pwd -P)/usr/local/" libraries
}

headers_stand_alone() {
	local header

	for header in "$prefix"/include/riovc/*.h; do
		gcc -std=c11 -Wall -Wextra -Werror -fsyntax-only -I "$prefix/include" -x c "$header"
	done
}

the_unit_arms_the_ports() {
	local command

	read -ra command < <(sed -n 's/^ExecStart=//p' "$prefix/lib/systemd/system/riovc-health@.service" |
		sed 's|/etc/riovc/plan.yaml|plan.yaml|; s/%i/0/')
	cp "$top/selftests/plans/ring.yaml" plan.yaml
	rioctl sim run plan.yaml -- "${command[@]}" >text
	says 'host/0 +yes.*sw2/1 +yes' text
}

check "it installs" installs
check "under the default prefix, rioctl finds the library beside it" runs_where_it_is_staged
check "each header compiles by itself" headers_stand_alone
check "the boot unit's command arms the plan's ports" the_unit_arms_the_ports
finish
