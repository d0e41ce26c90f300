# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The debug and ppc kernels, built from source in the current directory.

# Kconfig drops an option whose dependencies are unmet without a word.
check_config() {
	local lost

	if lost=$(grep -vxFf build/.config wanted.config); then
		die "these options did not survive configuration:"$'\n'"$lost"
	fi
}

# make_custom FLAVOUR SERIES OPTIONS
make_custom() {
	local flavour=$1 series=$2 image=vmlinux

	# With KASAN on, the x86 kernel does not boot from its ELF entry point.
	[[ $flavour == ppc ]] || image=arch/x86/boot/bzImage

	say "building the $flavour kernel, once; this takes 5 to 15 minutes on two cores"
	echo "$3" >wanted.config
	unpack_source "$series" linux
	ln -s linux build

	kernel_make "$flavour" -C linux KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	kernel_make "$flavour" -C linux olddefconfig
	check_config
	kernel_make "$flavour" -C linux "${image##*/}" modules

	ln -s "linux/$image" image
	collect_rapidio linux
}
