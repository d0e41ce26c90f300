/* SPDX-License-Identifier: MIT */
/* Load and unload the guest's modules, also where there is no insmod. */
#ifndef SELFTESTS_GUEST_INTREE_MODULES_H
#define SELFTESTS_GUEST_INTREE_MODULES_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Both return 0 or a negative errno. */
static inline int module_load(const char *name, const char *parameters)
{
	const char *directory = getenv("RIOVC_MODULES");
	char path[PATH_MAX];
	int fd, error;

	if (!directory)
		return -ENOENT;
	snprintf(path, sizeof(path), "%s/%s.ko", directory, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	error = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	return error;
}

static inline int module_unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

#endif
