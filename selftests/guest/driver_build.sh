#!/bin/bash
# SPDX-License-Identifier: MIT
# What riovc.ko asks of the kernel.
#
# riovc-test: host -

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"

top=$(realpath "$(dirname "$0")/../..")
module=$(realpath "${BUILD:-build}/modules/stock/riovc.ko")

imports_only_lasting_exports() {
	nm --undefined-only --just-symbols "$module" >imports
	grep -qx rio_request_inb_mbox imports
	grep -qx rio_dma_prep_xfer imports
	if grep -xE 'rio_request_dma|rio_dma_prep_slave_sg|rio_unregister_scan' imports; then
		fail "Linux 7.3 does not export these"
	fi
}

needs_only_the_rapidio_core() {
	PATH=$PATH:/usr/sbin:/sbin
	test "$(modinfo --field depends "$module")" = rapidio
}

# The headers have the option, so a forced include takes it away again.
builds_without_dma() {
	local kdir

	kdir=$("$top/scripts/kernel-tree" stock)/build
	echo '#undef CONFIG_RAPIDIO_DMA_ENGINE' >no-dma.h
	ln -s "$top"/kernel/driver/{dma,mport}.c .
	echo "ccflags-y := -Werror -I$top -I$top/include -I${module%/*} -include $PWD/no-dma.h" >Kbuild
	echo 'lib-y := dma.o mport.o' >>Kbuild
	env -i PATH="$PATH" make -s -C "$kdir" M="$PWD" dma.o mport.o
	nm --defined-only --just-symbols dma.o | grep -qx riovc_engine_ops
	if nm --undefined-only --just-symbols dma.o mport.o | grep '^rio_.*dma'; then
		fail "such a kernel does not export these"
	fi
}

link_driver() {
	mkdir -p kernel/driver
	ln -sf "$top/Kbuild" .
	ln -sf "$top"/kernel/driver/*.c kernel/driver
}

# build_with HEADER OBJECT...: as if the kernel's own headers had HEADER's text.
build_with() {
	link_driver
	env -i PATH="$PATH" make -C "$("$top/scripts/kernel-tree" stock)/build" M="$PWD" \
		KCFLAGS="-g0 -Werror -include $PWD/$1" "${@:2}" >log
}

# Linux 6.1 with a function of 6.13, and without the macros that 5.15 lacks.
follows_features() {
	cat >backports.h <<-EOF
		#include <linux/hrtimer.h>
		void hrtimer_setup(struct hrtimer *timer, enum hrtimer_restart (*function)(struct hrtimer *),
				   clockid_t clock, enum hrtimer_mode mode);
		#include <net/genetlink.h>
		#undef GENL_MCAST_CAP_NET_ADMIN
		#undef GENL_REQ_ATTR_CHECK
	EOF
	build_with backports.h kernel/driver/{netlink,wait}.o
	nm --undefined-only --just-symbols kernel/driver/wait.o | grep -qx hrtimer_setup
	grep -q 'a required attribute is missing' kernel/driver/netlink.o
	says PROBE log

	build_with backports.h kernel/driver/{netlink,wait}.o
	! grep -E 'PROBE|CC' log || fail "a second build did these again"
}

says_what_debian_lacks() {
	local headers

	headers=$(dpkg-query -W -f '${Depends}' linux-headers-amd64)
	link_driver
	expect 2 'has no RapidIO core, so install linux-source-6.1,' \
		env -i PATH="$PATH" make -s -j4 -C "/usr/src/${headers%% *}" M="$PWD" modules
	test "$(grep -cv '^make' stderr)" = 1
}

check "it imports nothing that Linux 7.3 dropped" imports_only_lasting_exports
check "it needs the RapidIO core, and no simulator or enumerator" needs_only_the_rapidio_core
check "its DMA can be left out, for a kernel that has none" builds_without_dma
check "it follows a kernel's features, not its version" follows_features
check "without a RapidIO core, one sentence says what to install" says_what_debian_lacks
finish
