# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets the options
# Pack init, the modules and the description of the run that init reads.

guest_modules=/run/riovc/modules
root=$work/root
job=$root/run/riovc/job

# add_list NAME ITEM...
add_list() {
	local item

	for item in "${@:2}"; do
		printf '%s\0' "$item"
	done >>"$job/$1"
}

# add_module LIST NAME [PARAMETERS]
add_module() {
	if [[ -e $root$guest_modules/$2.ko ]]; then
		add_list "$1" "$guest_modules/$2.ko" "${3-}"
	elif [[ $plan != - ]]; then
		die "$2.ko is not built for the $flavour guest"
	fi
}

pack_init() {
	local cc=gcc init source stale=

	[[ $flavour != ppc ]] || cc=powerpc-linux-gnu-gcc
	init=$build/vm/init-$cc
	for source in "$here"/init/*; do
		[[ $init -nt $source ]] || stale=1
	done
	if [[ $stale ]]; then
		mkdir -p "$build/vm"
		"$cc" -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -static -pthread -s \
			-o "$init.$$" "$here"/init/*.c
		mv "$init.$$" "$init"
	fi
	cp "$init" "$root/init"
}

pack_modules() {
	local ours=$build/modules/$flavour dir module

	cp "$tree"/modules/*.ko "$root$guest_modules"
	for dir in "$ours" ${tsi721:+"$ours-tsi721"}; do
		[[ ! -d $dir ]] || flock -s "$ours.lock" find "$dir" -maxdepth 1 -name '*.ko' \
			-exec cp -t "$root$guest_modules" {} +
	done

	touch "$job"/{boot,fabric,client}-modules
	if [[ -d $tree/boot ]]; then
		cp -r "$tree/boot" "$root"
		while read -r module; do
			add_list boot-modules "/boot/$module" ''
		done <"$tree/boot/order"
	fi

	[[ ! $bare ]] || return 0

	# The first mport enumerates and the rest discover. A switch driver that
	# comes after the scan misses its error-management setup.
	add_module fabric-modules rapidio "${scan:+hdid=0,-1,-1,-1,-1,-1,-1,-1}"
	for module in idtcps idt_gen2 idt_gen3; do
		add_module fabric-modules "$module"
	done
	add_module fabric-modules riovc_sim \
		"harsh=$harsh alias=$alias${RIOVC_SEED:+ seed=$((RIOVC_SEED & 0xffffffff))}"
	if [[ $tsi721 ]]; then
		add_module fabric-modules riovc_tsi721 "interrupts=$tsi721"
		add_module fabric-modules tsi721_mport
	fi
	[[ ! $scan ]] || add_module client-modules rio-scan scan=1
	[[ ! $driver ]] || add_module client-modules riovc
}

# The guest cannot cache a writable directory, and a script starts rioctl hundreds of times.
pack_programs() {
	cp -a "$build"/{bin,lib} "$root/run/riovc"
	ln -s "$build/examples" "$root/run/riovc"
	path=/run/riovc/bin:$path
}

pack_host_command() {
	local path=$build/bin:$PATH:/usr/sbin:/sbin dir name

	[[ $plan == - || $flavour != stock ]] || pack_programs

	# Sorted, so that no directory is mounted over one that lies inside it.
	realpath -qe -- /tmp /var/tmp "${TMPDIR:-/tmp}" "${HOME:-/}" "$top" "$build" . |
		LC_ALL=C sort -u >"$work/writable" || true
	while read -r dir; do
		[[ $dir =~ ^/(dev|run|(proc|sys)(/.*)?)?$ ]] || add_list writable "$dir"
	done <"$work/writable"

	add_list argv "$@"
	add_list cwd "$(pwd -P)"
	add_list environment "PATH=$path" "BUILD=$build"
	[[ $plan == - ]] || add_list environment "RIOVC_PLAN=$(realpath -- "$plan")"
	for name in HOME RIOVC_CACHE XDG_CACHE_HOME; do
		[[ ! -v $name ]] || add_list environment "$name=${!name}"
	done
}

pack_static_command() {
	local program=/bin/${1##*/}

	[[ -f $1 && $(od -An -tx1 -j18 -N2 -- "$1") == ' 00 14' ]] ||
		die "$1 is not a 32-bit PowerPC program"
	install -D -- "$1" "$root$program"
	install -d -m 1777 "$root/tmp"

	add_list argv "$program" "${@:2}"
	add_list cwd /tmp
	add_list environment PATH=/bin
	if [[ $plan != - ]]; then
		cp -- "$plan" "$root/run/riovc/plan.yaml"
		add_list environment RIOVC_PLAN=/run/riovc/plan.yaml
	fi
}

# make_initramfs COMMAND...
make_initramfs() (
	umask 022
	mkdir -p "$job" "$root$guest_modules" "$root/run/riovc/run"
	install -d -m 1777 "$root/run/tmp"
	[[ $plan == - ]] || cp "$work/fabric" "$job"
	pack_init
	pack_modules

	if [[ $flavour == ppc ]]; then
		pack_static_command "$@"
	else
		pack_host_command "$@"
	fi
	# 9p mishandles sockets and unlinked files, so scratch space is the guest's own.
	add_list environment TMPDIR=/run/tmp RIOVC_RUNDIR=/run/riovc/run \
		"RIOVC_MODULES=$guest_modules" "RIOVC_KERNEL=$flavour" \
		${tsi721:+"RIOVC_TSI721=$tsi721"} ${RIOVC_SEED+"RIOVC_SEED=$RIOVC_SEED"}

	cd "$root" || exit
	find . | cpio --quiet -o -H newc -R 0:0 >"$work/initramfs"
)
