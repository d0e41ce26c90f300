/* SPDX-License-Identifier: MIT */
/* A socket that anyone may dial, and the credentials and quotas of who does. */
#ifndef RIOVCD_LISTENER_H
#define RIOVCD_LISTENER_H

#include <sys/types.h>

#include "tools/riovcd/loop.h"

#define NO_GROUP ((gid_t)-1)

/* It lasts while the user has a socket. */
struct user {
	u32 uid;
	u32 sockets;
	u32 claims;
	bool privileged; /* root, or our own */
};

struct listener {
	struct source source;
	/* It takes over @fd, and gives it back by listener_hang_up(). */
	void (*accepted)(struct listener *listener, int fd, struct user *user);
	/* Neither holds for privileged users. */
	u32 sockets_max;
	u32 user_sockets_max;
	/* The rest is private. */
	u32 sockets;
	void *users;
	char *path;
	int spare;
};

/* It takes over @path, and replaces what is there. Returns an enum status. */
int listener_open(struct listener *listener, char *path);
void listener_close(struct listener *listener);
void listener_hang_up(struct listener *listener, int fd, struct user *user);

/* Whether the process was in @group when it dialled. */
bool caller_is_in(int fd, gid_t group);

#endif
