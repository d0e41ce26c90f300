// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "init.h"

#define NINEP_OPTIONS "trans=virtio,version=9p2000.L,msize=512000,"

/* Errors are left to the mount that follows. */
static void make_directories(const char *path)
{
	char prefix[PATH_MAX];

	for (const char *end = path; (end = strchr(end + 1, '/'));) {
		snprintf(prefix, sizeof(prefix), "%.*s", (int)(end - path),
			 path);
		mkdir(prefix, 0755);
	}
	mkdir(path, 0755);
}

static void must_mount(const char *source, const char *target, const char *type,
		       unsigned long flags, const char *options)
{
	make_directories(target);
	if (mount(source, target, type, flags, options))
		fail("mount", target);
}

static void must_link(const char *target, const char *path)
{
	if (symlink(target, path))
		fail("create", path);
}

void mount_kernel_filesystems(void)
{
	must_mount("proc", "/proc", "proc", 0, NULL);
	must_mount("sysfs", "/sys", "sysfs", 0, NULL);
	must_mount("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL);
	if (!access("/sys/kernel/tracing", F_OK))
		must_mount("tracefs", "/sys/kernel/tracing", "tracefs", 0,
			   NULL);

	must_mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
	must_mount("devpts", "/dev/pts", "devpts", 0, NULL);
	must_mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL);
	must_link("/proc/self/fd", "/dev/fd");
	must_link("fd/0", "/dev/stdin");
	must_link("fd/1", "/dev/stdout");
	must_link("fd/2", "/dev/stderr");
}

static void bind_into_root(const char *from, const char *directory)
{
	char source[PATH_MAX], target[PATH_MAX];

	snprintf(source, sizeof(source), "%s%s", from, directory);
	snprintf(target, sizeof(target), "/host%s", directory);
	must_mount(source, target, NULL, MS_BIND | MS_REC, NULL);
}

/*
 * The host's tree is mounted twice. The read-only mount is cached, so programs
 * start quickly; the writable one is not, so each side sees the other's changes.
 */
void enter_host_root(void)
{
	must_mount("host-ro", "/host", "9p", MS_RDONLY,
		   NINEP_OPTIONS "cache=loose");
	must_mount("host-rw", "/host-rw", "9p", 0, NINEP_OPTIONS "cache=mmap");

	bind_into_root("", "/proc");
	bind_into_root("", "/sys");
	bind_into_root("", "/dev");
	bind_into_root("", "/run");
	for (char **directory = read_list(JOB "writable"); *directory;
	     directory++)
		bind_into_root("/host-rw", *directory);

	if (chdir("/host") || mount(".", "/", NULL, MS_MOVE, NULL) ||
	    chroot("."))
		fail("enter", "the host's root");
}
