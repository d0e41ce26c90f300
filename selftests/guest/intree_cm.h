/* SPDX-License-Identifier: MIT */
/*
 * A client of the kernel's rio_cm, for its tests and as the benchmarks' peer.
 * Calls return 0 or a negative errno.
 */
#ifndef SELFTESTS_GUEST_INTREE_CM_H
#define SELFTESTS_GUEST_INTREE_CM_H

#include <errno.h>
#include <fcntl.h>
#include <linux/rio_cm_cdev.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The driver writes its header over the start of the caller's buffer. */
#define CM_HEADER_SIZE 20
#define CM_MESSAGE_MAX 4096
/* Messages that a channel holds for its reader. It drops any more. */
#define CM_QUEUE 128
#define CM_MPORTS_MAX 8

struct cm_channel {
	int fd;
	uint16_t number;
};

static inline int cm_call(const struct cm_channel *channel,
			  unsigned long command, void *argument)
{
	return ioctl(channel->fd, command, argument) ? -errno : 0;
}

/* With @number 0 the driver picks one. */
static inline int cm_create(struct cm_channel *channel, uint16_t number)
{
	channel->number = number;
	channel->fd = open("/dev/rio_cm", O_RDWR | O_CLOEXEC);
	if (channel->fd < 0)
		return -errno;
	return cm_call(channel, RIO_CM_CHAN_CREATE, &channel->number);
}

static inline void cm_close(struct cm_channel *channel)
{
	close(channel->fd);
}

/* Returns the RapidIO id of @mport, or -ENODEV if rio_cm does not serve it. */
static inline int cm_mport_id(const struct cm_channel *channel,
			      unsigned int mport)
{
	uint32_t list[1 + CM_MPORTS_MAX] = { CM_MPORTS_MAX };
	const int error = cm_call(channel, RIO_CM_MPORT_GET_LIST, list);

	if (error)
		return error;
	for (uint32_t i = 1; i <= list[0]; i++)
		if (list[i] >> 16 == mport)
			return list[i] & 0xffff;
	return -ENODEV;
}

static inline int cm_listen(struct cm_channel *channel, unsigned int mport)
{
	struct rio_cm_channel bind = { .id = channel->number,
				       .mport_id = mport };
	const int error = cm_call(channel, RIO_CM_CHAN_BIND, &bind);

	return error ? error : cm_call(channel, RIO_CM_CHAN_LISTEN, &bind.id);
}

/* Turn a listening @channel into its first connection. */
static inline int cm_accept(struct cm_channel *channel, uint32_t timeout_ms)
{
	struct rio_cm_accept accept = { .ch_num = channel->number,
					.wait_to = timeout_ms };
	const int error = cm_call(channel, RIO_CM_CHAN_ACCEPT, &accept);

	channel->number = accept.ch_num;
	return error;
}

/* Connect from @mport to a channel that listens on @peer_mport. */
static inline int cm_connect(struct cm_channel *channel, unsigned int mport,
			     unsigned int peer_mport, uint16_t number)
{
	struct rio_cm_channel connect = { .id = channel->number,
					  .remote_channel = number,
					  .mport_id = mport };
	const int peer = cm_mport_id(channel, peer_mport);

	if (peer < 0)
		return peer;
	connect.remote_destid = peer;
	return cm_call(channel, RIO_CM_CHAN_CONNECT, &connect);
}

/* Sizes include the header. -EBUSY means that the mailbox's ring is full. */
static inline int cm_send(const struct cm_channel *channel, const void *message,
			  uint16_t size)
{
	struct rio_cm_msg request = { .ch_num = channel->number,
				      .size = size,
				      .msg = (uintptr_t)message };

	return cm_call(channel, RIO_CM_CHAN_SEND, &request);
}

/* A time-out of 0 is none. When it passes, the error is -ETIME. */
static inline int cm_receive(const struct cm_channel *channel, void *message,
			     uint16_t size, uint32_t timeout_ms)
{
	struct rio_cm_msg request = { .ch_num = channel->number,
				      .size = size,
				      .rxto = timeout_ms,
				      .msg = (uintptr_t)message };

	return cm_call(channel, RIO_CM_CHAN_RECEIVE, &request);
}

#endif
