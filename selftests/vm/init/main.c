// SPDX-License-Identifier: MIT
/* Process 1 of every guest: bring up the fabric, run one command, report its status. */
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "init.h"

static void enable_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &request))
		fail("enable", "lo");
	close(fd);
}

int main(void)
{
	struct ports ports;
	int status;

	mount_kernel_filesystems();
	load_modules(JOB "boot-modules");
	open_ports(&ports);
	enable_loopback();
	if (!access(JOB "writable", F_OK))
		enter_host_root();

	/* The boot was quiet; from here on the host judges lines of every level. */
	write_file("/proc/sys/kernel/printk", "8");
	load_modules(JOB "fabric-modules");
	create_fabric();
	load_modules(JOB "client-modules");

	status = run_command(&ports);
	scan_for_leaks();
	dprintf(ports.status, "%d\n", status);
	stop_guest();
}
