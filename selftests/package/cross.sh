#!/bin/bash
# SPDX-License-Identifier: MIT
# Builds for another machine: the programs for i686, and the driver for PowerPC.
#
# riovc-test: package

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"

top=$PWD
staged=$tap_dir/staged

# To install-deps every package seems to be missing, and a call of apt fails.
make_without_apt() {
	mkdir -p stubs
	ln -sf /bin/true stubs/dpkg-query
	ln -sf /bin/false stubs/apt-get
	ln -sf /bin/false stubs/sudo
	env -u MAKEFLAGS PATH="$PWD/stubs:$PATH" make -s -C "$top" BUILD="$tap_dir/build" "$@"
}

# is_for MACHINE FILE...
is_for() {
	local file

	for file in "${@:2}"; do
		readelf --file-header "$file" >header
		says "Machine: +$1" header
	done
}

programs_build() {
	local sysroot

	sysroot=$("$top/selftests/package/sysroot")
	make_without_apt install CROSS_COMPILE=i686-linux-gnu- SYSROOT="$sysroot" CFLAGS=-O0 \
		DESTDIR="$staged" PREFIX=/usr SYSCONFDIR=/data/etc
	is_for 'Intel 80386' "$staged"/usr/{bin/rioctl,bin/riovcd,lib/libriovc.so.1}
	grep -q ' --plan /data/etc/riovc/plan.yaml ' "$staged/usr/lib/systemd/system/riovc-health@.service"
	! grep -rlF -e "$staged" -e "$sysroot" "$staged" || fail "these name the building machine's paths"
}

# In a guest, since this machine's kernel need not run 32-bit programs.
programs_run() {
	local sysroot libraries

	sysroot=$("$top/selftests/package/sysroot")
	libraries=$staged/usr/lib:$sysroot/lib/i386-linux-gnu:$sysroot/usr/lib/i386-linux-gnu
	seq 20000 >file
	# shellcheck disable=SC2016 # the guest expands these
	"$top/selftests/vm/run" --no-build --cpus 1 - -- sh -ec '
		"$@" sim image "$0" >/dev/riovc_sim
		"$@" --plan "$0" -n pe2 vc recv data --from pe1 --timeout 120 >copy &
		"$@" --plan "$0" -n pe1 vc send data --to pe2 --timeout 120 <file
		wait $!' "$top/examples/demo.yaml" \
		env -u RIOVC_RUNDIR "$sysroot/lib/ld-linux.so.2" --library-path "$libraries" "$staged/usr/bin/rioctl"
	cmp file copy
}

driver_builds() {
	make_without_apt modules modules_install ARCH=powerpc CROSS_COMPILE=powerpc-linux-gnu- \
		KDIR="$("$top/scripts/kernel-tree" ppc)/build" KCFLAGS=-Werror INSTALL_MOD_PATH="$staged"
	is_for PowerPC "$staged"/lib/modules/6.1.*/extra/riovc.ko
	test "$(find "$staged" -name '*.ko' -printf '%f')" = riovc.ko
	test "$(/sbin/modinfo --field depends "$staged"/lib/modules/*/extra/riovc.ko)" = rapidio
}

mistakes_are_named() {
	expect 2 "cannot find libdeflate .*yaml-0.1 in $PWD" make_without_apt SYSROOT="$PWD"
	expect 2 "$PWD has no configured kernel" make_without_apt modules KDIR="$PWD"
	expect 2 'needs the KDIR' make_without_apt modules_install
}

another_system_needs_no_apt() {
	ln -s /usr/bin/{dirname,realpath,sort,tr} .
	PATH=$PWD "$top/scripts/install-deps" build
	expect 1 'not Debian; install the equivalents of: .*qemu' env PATH="$PWD" "$top/scripts/install-deps" vm
}

check "the programs build and install with a sysroot, and without apt" programs_build
check "they move a file through the driver" programs_run
check "the driver builds and installs for a kernel whose core is a module" driver_builds
check "a wrong SYSROOT or KDIR is named" mistakes_are_named
check "a system that has no apt can build" another_system_needs_no_apt
finish
