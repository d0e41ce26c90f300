// SPDX-License-Identifier: MIT
#include <libgen.h>
#include <sys/stat.h>

#include "lib/port/memory_socket.h"
#include "tools/riovcd/index.h"
#include "tools/riovcd/listener.h"

static bool credentials_of(int fd, struct ucred *credentials)
{
	socklen_t size = sizeof(*credentials);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, credentials, &size);
}

bool caller_is_in(int fd, gid_t group)
{
	struct ucred credentials;
	socklen_t size = 0;
	gid_t *groups;
	bool found;

	if (group == NO_GROUP || !credentials_of(fd, &credentials))
		return false;
	found = credentials.gid == group;
	getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size);
	groups = must(calloc(1, size + 1));
	if (!getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size))
		for (size_t i = 0; i < size / sizeof(*groups); i++)
			found |= groups[i] == group;
	free(groups);
	return found;
}

static struct user *user_get(struct listener *listener, u32 uid)
{
	struct user *user = index_find(&listener->users, &uid, by_number);

	if (user)
		return user;
	user = must(calloc(1, sizeof(*user)));
	user->uid = uid;
	user->privileged = !uid || uid == geteuid();
	index_add(&listener->users, user, by_number);
	return user;
}

void listener_hang_up(struct listener *listener, int fd, struct user *user)
{
	close(fd);
	listener->sockets -= !user->privileged;
	if (--user->sockets)
		return;
	tdelete(user, &listener->users, by_number);
	free(user);
}

/* A caller that could not be accepted would keep the socket readable for ever. */
static void turn_away(struct listener *listener)
{
	int fd;

	close(listener->spare);
	fd = accept4(listener->source.fd, NULL, NULL, SOCK_CLOEXEC);
	if (fd >= 0)
		close(fd);
	listener->spare = open("/", O_PATH | O_CLOEXEC);
}

static void accept_one(struct source *source)
{
	struct listener *listener = container_of(source, struct listener,
						 source);
	const int fd = accept4(source->fd, NULL, NULL,
			       SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct ucred credentials;
	struct user *user;

	if (fd < 0) {
		if (errno == EMFILE || errno == ENFILE)
			turn_away(listener);
		return;
	}
	if (!credentials_of(fd, &credentials)) {
		close(fd);
		return;
	}
	user = user_get(listener, credentials.uid);
	user->sockets++;
	listener->sockets += !user->privileged;
	if (user->privileged || (user->sockets <= listener->user_sockets_max &&
				 listener->sockets <= listener->sockets_max))
		listener->accepted(listener, fd, user);
	else
		listener_hang_up(listener, fd, user);
}

static bool bind_to(int fd, const char *path)
{
	char *copy = format_text("%s", path);
	const int directory = open(dirname(copy), O_PATH | O_CLOEXEC);
	const struct sockaddr_un address = memory_address(directory,
							  strrchr(path, '/'));
	/* It is credentials that decide, and not the file's mode. */
	const mode_t mask = umask(0111);
	const bool bound = directory >= 0 &&
			   !bind(fd, (const struct sockaddr *)&address,
				 sizeof(address));

	umask(mask);
	if (directory >= 0)
		close(directory);
	free(copy);
	return bound;
}

int listener_open(struct listener *listener, char *path)
{
	struct source *source = &listener->source;

	listener->path = path;
	listener->spare = open("/", O_PATH | O_CLOEXEC);
	source->ready = accept_one;
	source->fd = socket(AF_UNIX,
			    SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	unlink(path);
	if (source->fd < 0 || !bind_to(source->fd, path) ||
	    listen(source->fd, SOMAXCONN) || loop_add(source, EPOLLIN))
		return complain(STATUS_FAILED, "cannot listen on %s: %m", path);
	return STATUS_DONE;
}

void listener_close(struct listener *listener)
{
	if (!listener->path)
		return;
	unlink(listener->path);
	free(listener->path);
	if (listener->source.fd >= 0)
		close(listener->source.fd);
	if (listener->spare >= 0)
		close(listener->spare);
}
