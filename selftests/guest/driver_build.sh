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

check "it imports nothing that Linux 7.3 dropped" imports_only_lasting_exports
check "it needs the RapidIO core, and no simulator or enumerator" needs_only_the_rapidio_core
check "its DMA can be left out, for a kernel that has none" builds_without_dma
finish
