/* SPDX-License-Identifier: MIT */
/*
 * The in-memory fabric's socket, for the library and for the fabric itself.
 *
 * It is a SOCK_SEQPACKET socket, on which each message gets one answer. A
 * connection stands for an open file: it may open one endpoint, which ends
 * with it. Frames do not pass through it, but through the kernel's rings, in
 * a sealed memfd. So do regions, and see memory_control.h for the rest.
 */
#ifndef RIOVC_LIB_MEMORY_SOCKET_H
#define RIOVC_LIB_MEMORY_SOCKET_H

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <common/report.h>

#define MEMORY_VERSION 3
#define MEMORY_SOCKET_NAME "fabric"
#define MEMORY_DATA_SIZE 4096
#define MEMORY_ALL_MPORTS U32_MAX

enum memory_type {
	MEMORY_OPEN = 1, /* data: a number or a name; empty for the first */
	MEMORY_CALL, /* code: an ioctl; data: its structure, both ways */
	MEMORY_MAP, /* answered with the rings' memfd */
	/*
	 * code: enum manage_kind. The answer has @size bytes of reports, none
	 * at the end, and is itself the request for more.
	 */
	MEMORY_LIST,
	MEMORY_CHANGE, /* data: struct riovc_mport_change */
	MEMORY_CONTROL, /* data: struct model_request, both ways */
	MEMORY_ATTACH, /* answered with the descriptors below */
	MEMORY_READY, /* the status is riovc_endpoint_ready()'s */
	/* For these three, code: a region's handle; data: struct memory_region. */
	MEMORY_REGION, /* answered with its memfd, unless it is a peer's */
	MEMORY_ALIAS, /* with the memfd behind a peer's, if the way is clear */
	MEMORY_FETCH, /* the answer's data is that part of a peer's memory */
	/* After its answer, each event comes as a struct riovc_link_event. */
	MEMORY_MONITOR,
};

enum memory_fd {
	MEMORY_FD_KICK, /* eventfds: memory_control.wanted is no longer 0 */
	MEMORY_FD_WAIT, /* ends a wait() */
	MEMORY_FD_POLL, /* makes the port's descriptor readable */
	MEMORY_FD_CONTROL, /* a memfd: struct memory_control */
	MEMORY_FDS
};

struct memory_region {
	u32 offset; /* in the memfd; to fetch, in the region */
	u32 size;
	u32 is_peer;
	u32 way; /* see memory_control.ways */
};

/* Laid out alike for 32-bit and 64-bit programs. */
struct memory_message {
	u32 version;
	u32 type;
	s32 status; /* 0 or a negative errno */
	u32 code;
	u32 mport;
	u32 size; /* of the data */
	u32 cursor_mport;
	u32 reserved;
	u64 cursor;
	char why[256];
	u8 data[MEMORY_DATA_SIZE] __aligned(8);
};

union memory_rights {
	struct cmsghdr header;
	char room[CMSG_SPACE(MEMORY_FDS * sizeof(int))];
};

/*
 * The socket's path, if this process runs under a fabric. RIOVC_FABRIC keeps a
 * program that outlives its fabric from going on to real hardware.
 */
static inline bool memory_locate(char *path, size_t size)
{
	const char *directory = secure_getenv("RIOVC_RUNDIR");
	const char *promised = secure_getenv("RIOVC_FABRIC");

	if (!directory || !*directory ||
	    (size_t)snprintf(path, size, "%s/" MEMORY_SOCKET_NAME, directory) >=
		    size)
		return false;
	return (promised && !strcmp(promised, path)) || !access(path, F_OK);
}

/* An address holds 107 bytes and TMPDIR may be longer, so go by descriptor. */
static inline struct sockaddr_un memory_address(int fd, const char *suffix)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path),
		 "/proc/self/fd/%d%s", fd, suffix);
	return address;
}

/* For a failed call on the socket, by errno. */
static inline int memory_fail(struct memory_message *message)
{
	const int error = errno;

	if (error == ENOENT || error == ECONNREFUSED || error == ECONNRESET ||
	    error == EPIPE) {
		strcpy(message->why, "the in-memory fabric is gone");
		return -ENODEV;
	}
	snprintf(message->why, sizeof(message->why),
		 "cannot reach the in-memory fabric: %s", strerror(error));
	return -error;
}

/* Returns a descriptor, or a negative errno with message->why set. */
static inline int memory_connect(const char *path,
				 struct memory_message *message)
{
	const int file = open(path, O_PATH | O_CLOEXEC);
	const struct sockaddr_un address = memory_address(file, "");
	int fd, error = 0;

	if (file < 0)
		return memory_fail(message);
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (fd < 0 ||
	    TEMP_FAILURE_RETRY(connect(fd, (const struct sockaddr *)&address,
				       sizeof(address))))
		error = memory_fail(message);
	if (error && fd >= 0)
		close(fd);
	close(file);
	return error ? error : fd;
}

/* The same, to the fabric that we run under. */
static inline int memory_connect_ours(struct memory_message *message)
{
	char path[PATH_MAX];

	if (memory_locate(path, sizeof(path)))
		return memory_connect(path, message);
	errno = ENOENT;
	return memory_fail(message);
}

/*
 * Replace @message with its answer, and return its status. @fds is NULL or has
 * MEMORY_FDS places, and gets those descriptors that this process has room for.
 */
static inline int memory_exchange(int fd, struct memory_message *message,
				  int *fds)
{
	struct iovec vector = { message, sizeof(*message) };
	union memory_rights rights;
	struct msghdr header = { .msg_iov = &vector,
				 .msg_iovlen = 1,
				 .msg_control = &rights,
				 .msg_controllen = fds ? sizeof(rights) : 0 };
	ssize_t length;

	message->version = MEMORY_VERSION;
	length = TEMP_FAILURE_RETRY(
		send(fd, message, sizeof(*message), MSG_NOSIGNAL));
	if (length > 0)
		length = TEMP_FAILURE_RETRY(
			recvmsg(fd, &header, MSG_CMSG_CLOEXEC));
	if (!length)
		errno = ECONNRESET;
	if (length <= 0)
		return memory_fail(message);

	if (fds && CMSG_FIRSTHDR(&header))
		memcpy(fds, CMSG_DATA(&rights.header),
		       rights.header.cmsg_len - CMSG_LEN(0));
	return message->status;
}

/* The same, on a connection of its own to the fabric that we run under. */
static inline int memory_ask(struct memory_message *message)
{
	const int fd = memory_connect_ours(message);
	int error;

	if (fd < 0)
		return fd;
	error = memory_exchange(fd, message, NULL);
	close(fd);
	return error;
}

#endif
