# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Debian's own kernel with RapidIO added, put together in the current directory.

# Emulation takes seconds to decompress a bzImage, and QEMU can start the ELF
# file inside it directly. The offsets are those of the x86 boot protocol.
extract_vmlinux() {
	local setup_sectors payload length

	setup_sectors=$(od -An -tu1 -j$((0x1f1)) -N1 "$1")
	read -r payload length < <(od -An -tu4 -j$((0x248)) -N8 "$1")
	dd if="$1" iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((setup_sectors + 1) * 512 + payload)) count="$length" |
		xz -d --single-stream
}

# fetch_image RELEASE VERSION
fetch_image() {
	local release=$1 module

	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "linux-image-$release=$2" ||
		die "cannot fetch linux-image-$release; run apt-get update and upgrade linux-headers-amd64"
	dpkg-deb -x linux-image-*.deb package
	extract_vmlinux "package/boot/vmlinuz-$release" >image

	mkdir boot
	PATH=$PATH:/usr/sbin:/sbin
	depmod -b package "$release"
	modprobe -C /dev/null -d package -S "$release" --show-depends -a \
		virtio_pci virtio_console 9pnet_virtio 9p |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			cp "$module" boot
			echo "${module##*/}"
		done >boot/order
	rm -r package linux-image-*.deb
}

# CONFIG_RAPIDIO_DMA_ENGINE changes struct rio_mport, so every module must see
# the same options. A private copy of the headers that has them makes sure.
#
# configure_headers RELEASE OPTIONS
configure_headers() {
	local headers=/usr/src/linux-headers-$1 link

	cp -r "$headers" headers
	for link in scripts tools; do
		ln -sfn "$(realpath "$headers/$link")" "headers/$link"
	done
	ln -s headers build

	# BTF needs the kernel's debug information, which Debian ships apart.
	sed -i '/^CONFIG_DEBUG_INFO_BTF_MODULES=/d' headers/include/config/auto.conf
	echo "$2" >>headers/include/config/auto.conf
	sed -E 's/=y$/=1/; s/=m$/_MODULE=1/; s/(.*)=/#define \1 /' <<<"$2" \
		>>headers/include/generated/autoconf.h
}

build_rapidio() {
	unpack_source 6.1 linux '*/drivers/rapidio' '*/drivers/net/rionet.c' \
		'*/drivers/dma/dmaengine.h' '*/include/uapi/linux/rio_*_cdev.h'
	echo 'obj-m := drivers/rapidio/ drivers/net/rionet.o' >linux/Kbuild
	kernel_make stock -C headers M="$PWD/linux" modules
	cat linux/Module.symvers >>headers/Module.symvers
	collect_rapidio linux
	strip --strip-debug modules/*.ko
}

# make_stock VERSION OPTIONS
make_stock() {
	local release

	release=$(dpkg-query -W -f '${Depends}' linux-headers-amd64)
	release=${release#linux-headers-}
	release=${release%% *}

	say "adding RapidIO to Debian's $release kernel, once; this takes a minute or two"
	fetch_image "$release" "$1"
	configure_headers "$release" "$2"
	build_rapidio
}
