// SPDX-License-Identifier: MIT
/* The virtio serial ports that keep the command's streams apart from the console. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "init.h"

/* Ports appear some time after their driver, under a device number that varies. */
static int open_port(int number)
{
	char pattern[32];
	glob_t found;
	int fd;

	snprintf(pattern, sizeof(pattern), "/dev/vport*p%d", number);
	while (glob(pattern, 0, NULL, &found))
		usleep(1000);
	fd = must_open(found.gl_pathv[0], O_RDWR);
	globfree(&found);
	return fd;
}

void open_ports(struct ports *ports)
{
	struct pollfd last = { .events = POLLOUT };

	/*
	 * A port reads as empty until the host has announced its end. That
	 * happens in order, so wait for the last port before using any.
	 */
	ports->status = last.fd = open_port(4);
	while (poll(&last, 1, 0) < 1 || !(last.revents & POLLOUT))
		usleep(1000);

	for (int fd = 0; fd < 3; fd++)
		ports->stream[fd] = open_port(fd + 1);
}
