# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Working with Debian's kernel sources.

# unpack_source SERIES DIRECTORY [TAR_ARGUMENT...]
unpack_source() {
	mkdir -p "$2"
	tar -xf "/usr/src/linux-source-$1.tar.xz" -C "$2" --strip-components=1 \
		--no-same-owner --wildcards --no-wildcards-match-slash "${@:3}"
}

# kernel_make FLAVOUR ARGUMENT...
#
# A calling make exports its flags and variables, which mean other things to
# kbuild, so start from an empty environment.
kernel_make() {
	local target=(ARCH=x86)

	[[ $1 != ppc ]] || target=(ARCH=powerpc CROSS_COMPILE=powerpc-linux-gnu-)
	env -i PATH="$PATH" TMPDIR="${TMPDIR:-/tmp}" \
		make -s -j"$(nproc)" "${target[@]}" "${@:2}"
}
