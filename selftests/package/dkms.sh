#!/bin/bash
# SPDX-License-Identifier: MIT
# DKMS against Debian's headers. Those have no RapidIO, so for a kernel that has it,
# a copy is given its options and its symbols. debs.sh has 6.1 as it comes.
#
# RIOVC_KERNELS names the cases, each as SERIES,absent|module|built-in,dma|no-dma.
#
# riovc-test: package

# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/tap.sh"
. "$(dirname "$0")/scratch.sh"

read -ra cases <<<"${RIOVC_KERNELS:-6.12,absent,dma 6.1,built-in,no-dma}"

# Those of 6.12 depend on the kernel's image, which is large and not needed.
add_newer_headers() {
	# shellcheck disable=SC2016 # the inner shell expands these
	inside sh -ec '
		cd /tmp
		headers=$(apt-cache depends linux-headers-6.12-amd64 | grep -om1 "linux-headers-6\.12\..*")
		release=${headers#linux-headers-}
		apt-get -qy install --no-install-recommends ${headers%amd64}common linux-kbuild-${release%-amd64}
		apt-get -q download $headers
		dpkg --force-depends --unpack *.deb'
}

prepares() {
	make_scratch_root
	add_newer_headers
	make -s -C "$top" install-dkms DESTDIR="$PWD/staged"
	as_root cp -r staged/usr/src/* /usr/src/linux-source-6.{1,12}.tar.xz "$root/usr/src"
}

# configure NAME VALUE: in ./headers; an empty value unsets it.
configure() {
	sed -i -E "/CONFIG_$1[= ]/d" headers/{.config,include/config/auto.conf,include/generated/autoconf.h}
	[[ $2 ]] || return 0
	echo "CONFIG_$1=$2" | tee -a headers/.config >>headers/include/config/auto.conf
	echo "#define CONFIG_$1$([[ $2 == y ]] || echo _MODULE) 1" >>headers/include/generated/autoconf.h
}

# add_symbols OWNER DMA: the exports of the stock guest's core.
add_symbols() {
	awk -v OFS='\t' -v owner="$1" -v dma="$2" \
		'$3 ~ /\/rapidio$/ && (dma == "dma" || $2 !~ /dma/) { print $1, $2, owner, $4, "" }' \
		"$("$top/scripts/kernel-tree" stock)/build/Module.symvers" | grep . >>headers/Module.symvers
}

# make_headers RELEASE CORE DMA
make_headers() {
	cp -a "$root/usr/src/linux-headers-$1" headers
	case $2 in
	module) configure RAPIDIO m && add_symbols drivers/rapidio/rapidio "$3" ;;
	built-in) configure RAPIDIO y && add_symbols vmlinux "$3" ;;
	esac
	if [[ $3 == no-dma ]]; then
		configure DMA_ENGINE ''
		sed -i -E '/\t(_*dma_(request|release|async|get_slave|run)|dmaengine)/d' headers/Module.symvers
	elif [[ $2 != absent ]]; then
		configure RAPIDIO_DMA_ENGINE y
	fi
	as_root rm -rf "$root/usr/src/headers"
	as_root cp -a headers "$root/usr/src"
}

# installs_and_removes SERIES CORE DMA
installs_and_removes() {
	local release expected=riovc depends=rapidio

	release=$(basename "$root/usr/lib/modules/$1".*)
	make_headers "$release" "$2" "$3"
	# DKMS forgets a package once it is removed from its last kernel.
	inside dkms add "riovc/$version"
	# As when a kernel arrives.
	inside dkms autoinstall -k "$release" --kernelsourcedir /usr/src/headers ||
		fail "$(tail -n 30 "$root/var/lib/dkms/riovc/$version/build/make.log")"

	[[ $2 != absent ]] || expected='idt_gen2 idt_gen3 idtcps rapidio rio-scan riovc tsi721_mport'
	[[ $2 != built-in ]] || depends=
	test "$(modules_of "$release")" = "$expected"
	test "$(inside modinfo -k "$release" --field depends riovc)" = "$depends"
	inside modprobe --dry-run --set-version "$release" --show-depends riovc >plan
	says "$([[ $2 != absent ]] || echo 'rapidio\.ko.*')riovc\.ko" plan

	inside sh -c "modprobe --show-modversions \$(modinfo -k $release --filename riovc)" >imports
	grep -qw rio_request_inb_mbox imports
	test "$(grep -qw rio_dma_prep_xfer imports || echo no-)dma" = "$3"

	# As when a kernel goes: its headers first.
	as_root rm -r "$root/usr/src/headers"
	inside dkms remove "riovc/$version" -k "$release" --kernelsourcedir /usr/src/headers
	test -z "$(modules_of "$release")"
}

modules_of() {
	find "$root/usr/lib/modules/$1" -name '*.ko*' -printf '%f\n' | sed 's/\.ko.*//' | sort | xargs
}

check "make install-dkms fills a root that has both kernels' headers" prepares
for case in "${cases[@]}"; do
	IFS=, read -r series core dma <<<"$case"
	check "Linux $series, core $core, $dma: it installs, and is removed" \
		installs_and_removes "$series" "$core" "$dma"
done
finish
