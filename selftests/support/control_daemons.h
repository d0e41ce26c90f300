/* SPDX-License-Identifier: MIT */
/* Real daemons from the PATH, for programs that run on a simulated fabric. */
#ifndef RIOVC_SELFTESTS_CONTROL_DAEMONS_H
#define RIOVC_SELFTESTS_CONTROL_DAEMONS_H

#include <err.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <riovc/riovc.h>

#include "lib/port/memory_socket.h"
#include "tools/riovcd/request.h"

#define CONTROL_PATIENCE_MS 60000

/* It ends with us. @option may be NULL. */
static inline pid_t daemon_spawn(const char *node, const char *state,
				 const char *option)
{
	const pid_t pid = fork();

	if (pid < 0)
		err(2, "cannot fork");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	execlp("riovcd", "riovcd", "-n", node, "--state", state, option, NULL);
	err(2, "cannot run riovcd");
}

/* Returns whether it ended cleanly. */
static inline bool daemon_stop(pid_t pid, int signal)
{
	int status;

	return !kill(pid, signal) && waitpid(pid, &status, 0) == pid && !status;
}

/* Waits for the daemon of node @id to listen on its agent's or HOST's socket. */
static inline int daemon_dial(u32 id, bool host)
{
	struct memory_message unused;
	char path[4096];

	snprintf(path, sizeof(path), host ? REQUEST_SOCKET : STEER_SOCKET,
		 run_directory(), id);
	for (int waited = 0; waited < CONTROL_PATIENCE_MS; waited += 5) {
		const int fd = memory_connect(path, &unused);

		if (fd >= 0)
			return fd;
		usleep(5000);
	}
	errx(2, "nothing listens on %s", path);
}

/* The HOST has id 0. Returns the socket, with the answer still to be read. */
static inline int host_submit(struct request request)
{
	const int fd = daemon_dial(0, true);

	request.version = REQUEST_VERSION;
	request.timeout_ms = request.timeout_ms ?: CONTROL_PATIENCE_MS;
	request.patience_ms = request.timeout_ms;
	if (send(fd, &request, sizeof(request), MSG_NOSIGNAL) < 0)
		err(2, "cannot ask the HOST");
	return fd;
}

/* @row gets the first row, unless it is NULL. */
static inline struct reply host_answer(int fd, struct channel_row *row)
{
	struct reply reply;

	if (recv(fd, &reply, sizeof(reply), 0) != sizeof(reply) ||
	    (row && reply.row_count && recv(fd, row, sizeof(*row), 0) <= 0))
		err(2, "the HOST did not answer");
	close(fd);
	return reply;
}

static inline struct request request_for(enum request_verb verb,
					 const char *name, const char *a,
					 const char *b)
{
	struct request request = { .verb = verb };

	snprintf(request.name, sizeof(request.name), "%s", name);
	snprintf(request.nodes[0], sizeof(request.nodes[0]), "%s", a);
	snprintf(request.nodes[1], sizeof(request.nodes[1]), "%s", b);
	return request;
}

static inline void host_must(enum request_verb verb, const char *name,
			     const char *a, const char *b)
{
	const struct reply reply =
		host_answer(host_submit(request_for(verb, name, a, b)), NULL);

	if (reply.status)
		errx(2, "%s", reply.text);
}

#endif
