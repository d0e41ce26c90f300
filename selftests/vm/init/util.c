// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <termios.h>
#include <unistd.h>

#include "init.h"

/* QEMU runs with -no-reboot, and every board can reset. */
void stop_guest(void)
{
	sync();
	tcdrain(STDERR_FILENO);
	reboot(RB_AUTOBOOT);
	_exit(1);
}

/* The host gets no status, and so shows the console. */
void fail(const char *action, const char *object)
{
	fprintf(stderr, "init: cannot %s %s: %s\n", action, object,
		strerror(errno));
	stop_guest();
}

int must_open(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0)
		fail("open", path);
	return fd;
}

/* Turn a file of NUL-terminated strings into a NULL-terminated array. */
char **read_list(const char *path)
{
	FILE *file = fdopen(must_open(path, O_RDONLY), "r");
	char **list = NULL;

	for (size_t n = 0;; n++) {
		size_t size = 0;
		char *item = NULL;

		list = reallocarray(list, n + 1, sizeof(*list));
		if (!file || !list)
			fail("read", path);
		if (getdelim(&item, &size, '\0', file) < 0) {
			free(item);
			fclose(file);
			list[n] = NULL;
			return list;
		}
		list[n] = item;
	}
}

void write_file(const char *path, const char *text)
{
	int fd = must_open(path, O_WRONLY);

	if (write(fd, text, strlen(text)) < 0)
		fail("write", path);
	close(fd);
}

bool copy_stream(int from, int to)
{
	char buffer[32768];
	ssize_t length;

	while ((length = read(from, buffer, sizeof(buffer))) > 0) {
		for (ssize_t done = 0, n; done < length; done += n) {
			n = write(to, buffer + done, (size_t)(length - done));
			if (n < 0)
				return false;
		}
	}
	return length == 0;
}
