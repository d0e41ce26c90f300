/* SPDX-License-Identifier: MIT */
/* The guest around the driver: its files, its fabric and its faults. */
#ifndef SELFTESTS_GUEST_DRIVER_SYSTEM_H
#define SELFTESTS_GUEST_DRIVER_SYSTEM_H

#include <linux/capability.h>

#include "selftests/guest/driver/raw.h"
#include "selftests/guest/intree_modules.h"
#include "sim/model/control.h"

#define DEBUGFS "/sys/kernel/debug/"

static inline bool write_file(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY | O_TRUNC);
	const bool written = fd >= 0 && write(fd, text, strlen(text)) >= 0;

	close(fd);
	return written;
}

/* How many lines of a file contain @text, or -1. */
static inline int count_lines(const char *path, const char *text)
{
	FILE *file = fopen(path, "r");
	char line[512];
	int count = 0;

	if (!file)
		return -1;
	while (fgets(line, sizeof(line), file))
		count += !!strstr(line, text);
	fclose(file);
	return count;
}

static inline int ask_fabric(struct model_request *request)
{
	const int fd = open("/dev/riovc_sim", O_RDWR);
	const int error = ioctl(fd, MODEL_IOC_CONTROL, request) ? -errno : 0;

	close(fd);
	return error;
}

/* The plan lists its mports first, so their numbers are those of their nodes. */
static inline int control_fabric(enum model_command command, u32 mport)
{
	return ask_fabric(
		&(struct model_request){ .command = command, .index = mport });
}

static inline int reload(const char *parameters)
{
	const int error = module_unload("riovc");

	return error && error != -ENOENT ? error :
					   module_load("riovc", parameters);
}

/* The number after @label on the first line that starts with it, or -1. */
static inline long read_number(const char *path, const char *label)
{
	FILE *file = fopen(path, "r");
	long number = -1;
	char line[512];

	if (!file)
		return -1;
	while (number < 0 && fgets(line, sizeof(line), file))
		if (!strncmp(line, label, strlen(label)))
			number = strtol(line + strlen(label), NULL, 10);
	fclose(file);
	return number;
}

static inline long pinned_pages(void)
{
	write_file("/proc/sys/vm/stat_refresh", "1");
	return read_number("/proc/vmstat", "nr_foll_pin_acquired") -
	       read_number("/proc/vmstat", "nr_foll_pin_released");
}

static inline u32 windows_in_use(u32 mport)
{
	struct model_request request = { .command = MODEL_SHOW_NODE,
					 .index = mport };

	if (ask_fabric(&request))
		return U32_MAX;
	return request.node.inbound_windows + request.node.outbound_windows;
}

static inline bool nothing_is_held(void)
{
	return read_number("/sys/module/riovc/refcnt", "") == 0 &&
	       pinned_pages() == 0;
}

static inline bool drop_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, data))
		return false;
	data[0].effective &= ~(1U << capability);
	return !syscall(SYS_capset, &header, data);
}

static inline bool allow_starving(void)
{
	return write_file(DEBUGFS "failslab/ignore-gfp-wait", "N") &&
	       write_file(DEBUGFS "failslab/verbose", "0") &&
	       write_file(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N") &&
	       write_file(DEBUGFS "fail_page_alloc/ignore-gfp-highmem", "N") &&
	       write_file(DEBUGFS "fail_page_alloc/min-order", "0") &&
	       write_file(DEBUGFS "fail_page_alloc/verbose", "0") &&
	       write_file(DEBUGFS "fail_usercopy/verbose", "0");
}

/* Take a step, with its @nth allocation failing if it makes so many. */
static inline int starve_step(int (*take_step)(struct raw *raw, int step),
			      struct raw *raw, int step, int nth, bool *struck)
{
	const int fd = open("/proc/thread-self/fail-nth", O_RDWR);
	char text[16];
	int error;

	*struck = false;
	if (write(fd, text, sprintf(text, "%d", nth)) < 0)
		return -errno;
	error = take_step(raw, step);
	*struck = pread(fd, text, sizeof(text), 0) > 0 && text[0] == '0';
	/* A fault that is still to come may strike the write that cancels it. */
	if (pwrite(fd, "0", 1, 0) < 0 && errno != EFAULT)
		error = -errno;
	close(fd);
	return error;
}

#endif
