/* SPDX-License-Identifier: MIT */
/* The calls of rio_mport_cdev that the tests make. */
#ifndef SELFTESTS_GUEST_INTREE_CDEV_H
#define SELFTESTS_GUEST_INTREE_CDEV_H

#include <linux/rio_mport_cdev.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>

#include "selftests/guest/intree_modules.h"

struct mport {
	int fd;
	uint16_t id;
};

static inline int mport_open(struct mport *mport, int number)
{
	struct rio_mport_properties properties;
	const int error = module_load("rio_mport_cdev", "");
	char path[32];

	if (error && error != -EEXIST)
		return error;
	snprintf(path, sizeof(path), "/dev/rio_mport%d", number);
	mport->fd = open(path, O_RDWR);
	if (mport->fd < 0 ||
	    ioctl(mport->fd, RIO_MPORT_GET_PROPERTIES, &properties))
		return -errno;
	mport->id = properties.hdid;
	return 0;
}

static inline int maintain_at(const struct mport *mport, unsigned long command,
			      uint16_t id, uint8_t hops, uint32_t offset,
			      void *word)
{
	struct rio_mport_maint_io io = { .rioid = id,
					 .hopcount = hops,
					 .offset = offset,
					 .length = sizeof(uint32_t),
					 .buffer = (uintptr_t)word };

	return ioctl(mport->fd, command, &io) ? -errno : 0;
}

static inline int maintain(const struct mport *mport, unsigned long command,
			   uint16_t id, uint32_t offset, void *word)
{
	return maintain_at(mport, command, id, 0xff, offset, word);
}

static inline bool ring(const struct mport *mport, uint16_t id, uint16_t info)
{
	const struct rio_event event = { .header = RIO_DOORBELL,
					 .u.doorbell = { id, info } };

	return write(mport->fd, &event, sizeof(event)) == sizeof(event);
}

static inline bool readable(int fd, int timeout_ms)
{
	struct pollfd wait = { .fd = fd, .events = POLLIN };

	return poll(&wait, 1, timeout_ms) == 1;
}

#endif
