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
	local flavour=$1 series=$2

	say "building the $flavour kernel, once; this takes 10 to 20 minutes on two cores"
	echo "$3" >wanted.config
	unpack_source "$series" linux
	ln -s linux build

	kernel_make "$flavour" -C linux KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	kernel_make "$flavour" -C linux olddefconfig
	check_config
	kernel_make "$flavour" -C linux vmlinux modules

	ln -s linux/vmlinux image
	collect_rapidio linux
}
