#!/bin/bash
# SPDX-License-Identifier: MIT
# The packages, from `make deb` to their purge, on a Debian whose kernel has no RapidIO.
#
# riovc-test: package

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"
. "$(dirname "$0")/scratch.sh"

debs=$tap_dir/build/deb
before=$tap_dir/before

# Every file and account, but for the records that apt, dpkg and depmod keep.
survey() {
	inside find / -xdev -regextype posix-extended \
		-regex '/var/(cache|log|lib/(apt|dpkg))|/usr/lib/modules/[^/]*/modules\.[a-z.]*' -prune \
		-o -print | sort
	as_root cat "$root"/etc/{group,passwd}
}

apt_install() {
	inside apt-get -qy install --no-install-recommends "$@"
}

builds() {
	DEB_BUILD_OPTIONS=noopt make -s -C "$top" deb BUILD="$tap_dir/build"
	ls "$debs"/{libriovc1,libriovc-dev,riovc-tools,riovc-dkms}_"$version"_*.deb
}

passes_lintian() {
	lintian --no-cfg --allow-root --fail-on error,warning "$debs"/*.changes
}

installs() {
	make_scratch_root
	as_root cp "$debs"/*.deb "$root/srv"
	apt_install gcc
	inside useradd --no-create-home member
	# DKMS makes a key of its own at its first build.
	as_root tee "$root/etc/dkms/framework.conf" <<<'sign_file=/none' >/dev/null
	survey >"$before"
	apt_install /srv/{libriovc1,libriovc-dev,riovc-tools}_"$version"_amd64.deb
	has_no_rpath "$root"/usr/bin/{rioctl,riovcd} "$root"/usr/lib/*/libriovc.so.1
}

wireshark_finds_the_dissector() {
	local plugins unprivileged=()

	plugins=$(tshark -G folders | sed -n 's/^Global Lua Plugins:\s*//p')
	cp "$root$plugins/riovc.lua" .
	cp riovc.lua named
	chmod 711 "$tap_dir"
	((EUID)) || unprivileged=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	printf '\xd4\xc3\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0\0\1\0\0\x93\0\0\0' >empty.pcap

	# The installed copy must not clash with one that is named as well.
	"${unprivileged[@]}" env HOME="$PWD" WIRESHARK_PLUGIN_DIR="$PWD" sh -ec '
		tshark -r empty.pcap -Y riovc_frame
		tshark -r empty.pcap -Y riovc_frame -X lua_script:named' 2>errors
	[[ ! -s errors ]] || fail "$(<errors)"
}

dkms_says_what_to_install() {
	expect 100 '' apt_install "/srv/riovc-dkms_${version}_all.deb" >stdout
	cat stdout stderr >said
	says 'has no RapidIO core, so install linux-source-6.1,' said
}

dkms_builds_the_core() {
	apt_install linux-source-6.1
	inside dkms status >state
	says "^riovc/$version, 6\.1\.[^ ]*, x86_64: installed$" state
}

a_member_opens_a_channel() {
	inside adduser member riovc
	"$top/selftests/vm/run" --bare --cpus 1 - -- "$root/srv/in-guest" "$root"
}

purge_leaves_nothing() {
	inside systemctl enable riovcd@0 riovc-health@0
	as_root install -D /dev/null "$root/var/lib/riovc/0/state"
	inside apt-get -qy purge --autoremove libriovc1 libriovc-dev riovc-tools riovc-dkms linux-source-6.1
	survey | diff "$before" -
}

check "make deb builds four packages" builds
check "lintian has no error or warning" passes_lintian
check "the library and the tools install, with no rpath" installs
check "rioctl moves a file, and the example builds through pkg-config" first_use /usr
check "systemd accepts the units" units_are_valid
check "Wireshark loads the dissector by itself" wireshark_finds_the_dissector
check "without the kernel's source, DKMS says what to install" dkms_says_what_to_install
check "with it, DKMS builds and installs the core and the driver" dkms_builds_the_core
check "in a guest, modprobe loads them, and only the group opens a channel" a_member_opens_a_channel
check "a purge leaves nothing behind" purge_leaves_nothing
finish
