# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets the options
# Boot the guest, leaving its console and the command's status in $work.

# QEMU's option syntax escapes a comma by doubling it.
qemu_work=${work//,/,,}

choose_machine() {
	local share=local,path=/,security_model=none,multidevs=remap board=pc memory=1G

	cmdline="console=ttyS0 loglevel=5 printk.devkmsg=on panic=-1 oops=panic"
	cmdline+=" mitigations=off nokaslr random.trust_bootloader=on"
	if [[ $flavour == ppc ]]; then
		qemu=(qemu-system-ppc -M ppce500 -cpu e500mc -m 512M)
		return
	fi

	# Under KASAN, ACPI takes minutes to route the interrupts of the pc board.
	if [[ $flavour == debug ]]; then
		board=q35
		memory=768M # a leak scan reads every struct page
	fi
	qemu=(qemu-system-x86_64 -M "$board" -cpu "qemu64,+rdrand,+smap" -m "$memory"
		-virtfs "$share,mount_tag=host-ro,readonly=on"
		-virtfs "$share,mount_tag=host-rw")
	# The kernel's checks of its clocks misfire on a busy host.
	cmdline+=" reboot=t no_timer_check tsc=reliable"
	[[ $flavour != stock ]] || cmdline+=" cryptomgr.notests"
}

# Output goes to plain files and without ioeventfd, so a write is complete when
# it returns and none is pending when the guest stops. init/ports.c knows the
# numbers.
add_ports() {
	local number=1 name

	qemu+=(-device "virtio-serial-pci,ioeventfd=off,max_ports=5"
		-chardev "stdio,id=stdin,signal=off"
		-chardev "file,id=console,path=$qemu_work/console" -serial chardev:console)
	for name in stdout stderr status; do
		qemu+=(-chardev "file,id=$name,path=$qemu_work/$name")
	done
	for name in stdin stdout stderr status; do
		qemu+=(-device "virtserialport,chardev=$name,nr=$((number++))")
	done
	touch "$work"/{console,stdout,stderr,status}
}

# Sets qemu_status, which is timeout(1)'s.
boot_guest() {
	local qemu cmdline guest stdout stderr

	choose_machine
	add_ports
	qemu+=(-accel tcg -smp "$cpus" -nodefaults -no-user-config -nic none
		-display none -no-reboot -kernel "$tree/image" -initrd "$work/initramfs"
		-append "$cmdline$append")
	[[ ! $icount ]] || qemu+=(-icount "shift=0,sleep=off" -seed 1)

	# QEMU changes the modes of its standard input, so it gets a pipe of its own.
	mkfifo "$work/stdin"
	[[ ! -t 0 && -e /dev/fd/0 ]] || exec </dev/null
	cat <&0 >"$work/stdin" 2>/dev/null &
	timeout --foreground -k 5 "$timeout" "${qemu[@]}" \
		<"$work/stdin" >/dev/null 2>"$work/qemu" &
	guest=$!

	tail -c +1 -f -s 0.1 --pid="$guest" "$work/stdout" &
	stdout=$!
	tail -c +1 -f -s 0.1 --pid="$guest" "$work/stderr" >&2 &
	stderr=$!

	qemu_status=0
	# shellcheck disable=SC2034 # for verdict.sh
	wait "$guest" || qemu_status=$?
	wait "$stdout" "$stderr" || true
}
