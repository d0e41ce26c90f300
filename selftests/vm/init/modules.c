// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "init.h"

#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define KMEMLEAK_MIN_AGE_SECONDS 5
#define UNLOAD_TRIES 50

/* The list alternates between a module's path and its parameters. */
void load_modules(const char *list)
{
	for (char **item = read_list(list); *item; item += 2) {
		int fd = must_open(item[0], O_RDONLY);

		if (syscall(SYS_finit_module, fd, item[1], 0))
			fail("load", item[0]);
		close(fd);
	}
}

void create_fabric(void)
{
	int image, simulator;

	if (access(JOB "fabric", F_OK))
		return;
	image = must_open(JOB "fabric", O_RDONLY);
	simulator = must_open("/dev/riovc_sim", O_WRONLY);
	if (!copy_stream(image, simulator) || close(simulator))
		fail("create", "the fabric");
	close(image);
}

/* Deferred work may hold the module for a moment after its last user exits. */
static void unload_driver(void)
{
	for (int tries = 1; syscall(SYS_delete_module, "riovc", O_NONBLOCK);
	     tries++) {
		if (errno == ENOENT)
			return;
		if (errno != EWOULDBLOCK || tries == UNLOAD_TRIES)
			fail("unload", "riovc");
		usleep(100 * 1000);
	}
}

/* Kmemleak reports an object once it is old enough and two scans saw it unchanged. */
void scan_for_leaks(void)
{
	int report;

	if (access(KMEMLEAK, F_OK))
		return;
	unload_driver();
	write_file(KMEMLEAK, "scan");
	sleep(KMEMLEAK_MIN_AGE_SECONDS);
	write_file(KMEMLEAK, "scan");

	report = must_open(KMEMLEAK, O_RDONLY);
	if (!copy_stream(report, STDERR_FILENO))
		fail("read", KMEMLEAK);
	close(report);
}
