#!/bin/bash
# SPDX-License-Identifier: MIT
# What riovc.ko asks of the kernel.
#
# riovc-test: host -

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"

module=$(realpath "${BUILD:-build}/modules/stock/riovc.ko")

imports_only_lasting_exports() {
	nm --undefined-only --just-symbols "$module" >imports
	grep -qx rio_request_inb_mbox imports
	if grep -xE 'rio_request_dma|rio_dma_prep_slave_sg|rio_unregister_scan' imports; then
		fail "Linux 7.3 does not export these"
	fi
}

needs_only_the_rapidio_core() {
	PATH=$PATH:/usr/sbin:/sbin
	test "$(modinfo --field depends "$module")" = rapidio
}

check "it imports nothing that Linux 7.3 dropped" imports_only_lasting_exports
check "it needs the RapidIO core, and no simulator or enumerator" needs_only_the_rapidio_core
finish
