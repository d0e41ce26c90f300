// SPDX-License-Identifier: MIT
/* The fabric's life, and its event loop. */
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/timerfd.h>

#include <common/clock.h>

#include "sim/server/client.h"
#include "sim/server/command.h"
#include "sim/server/failure.h"
#include "sim/server/leftovers.h"

#define EVENTS_MAX 64
#define LEFTOVERS_POLL_MS 50

struct server {
	struct fabric fabric;
	struct command command;
	struct leftovers leftovers;
	struct rundir rundir;
	enum source on_listener;
	enum source on_signals;
	enum source on_timer;
	u64 timer_at;
	int epoll;
	int timer;
	int spare; /* given up to turn a client away when no other is left */
};

static int watch(const struct server *server, int fd, void *source)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = source };

	return epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd, &event);
}

static void take_spare(struct server *server)
{
	server->spare = fcntl(server->epoll, F_DUPFD_CLOEXEC, 0);
}

static int open_loop(struct server *server, struct plan_error *error)
{
	server->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (server->epoll >= 0)
		server->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (server->timer >= 0)
		take_spare(server);
	if (server->spare < 0 ||
	    watch(server, server->rundir.listener, &server->on_listener) ||
	    watch(server, server->command.signals, &server->on_signals) ||
	    watch(server, server->timer, &server->on_timer))
		return server_failure(error, "start", "the event loop");
	return 0;
}

static void close_loop(const struct server *server)
{
	if (server->spare >= 0)
		close(server->spare);
	if (server->timer >= 0)
		close(server->timer);
	if (server->epoll >= 0)
		close(server->epoll);
}

/*
 * Each client costs six, and each region one. The command has started, and
 * keeps the old limit.
 */
static void allow_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void accept_client(struct server *server)
{
	int socket = accept4(server->rundir.listener, NULL, NULL,
			     SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (socket >= 0) {
		client_create(&server->fabric, server->epoll, socket);
		return;
	}
	if (errno != EMFILE && errno != ENFILE)
		return;

	fprintf(stderr, "%s: turning a program away: %s; see ulimit -Hn\n",
		program_invocation_short_name, strerror(errno));
	close(server->spare);
	socket = accept4(server->rundir.listener, NULL, NULL, SOCK_CLOEXEC);
	if (socket >= 0)
		close(socket);
	take_spare(server);
}

/* Setting it also makes it unreadable again. */
static void set_timer(struct server *server)
{
	const u64 deadline = max_t(u64, fabric_deadline(&server->fabric), 1);
	struct itimerspec timer = {};

	if (deadline == server->timer_at)
		return;
	if (deadline != MODEL_NEVER)
		timer.it_value = to_timespec(deadline);
	timerfd_settime(server->timer, TFD_TIMER_ABSTIME, &timer, NULL);
	server->timer_at = deadline;
}

/* @later are the events after this one, which may be the same client's. */
static void serve(struct client *client, struct epoll_event *later, int count)
{
	if (client_serve(client))
		return;
	while (count--)
		if (later[count].data.ptr == &client->on_kick)
			later[count].data.ptr = NULL;
	client_close(client);
}

static void dispatch(struct server *server, struct epoll_event *events,
		     int count)
{
	enum source *source = events->data.ptr;

	if (!source)
		return;
	switch (*source) {
	case SOURCE_KICK:
		client_attend(container_of(source, struct client, on_kick));
		break;
	case SOURCE_SOCKET:
		serve(container_of(source, struct client, on_socket),
		      events + 1, count - 1);
		break;
	case SOURCE_TIMER:
		fabric_run_timers(&server->fabric);
		break;
	case SOURCE_LISTENER:
		accept_client(server);
		break;
	case SOURCE_SIGNALS:
		command_attend(&server->command);
		break;
	}
}

static int run_loop(struct server *server, struct plan_error *error)
{
	struct epoll_event events[EVENTS_MAX];

	while (server->command.pid ||
	       leftovers_remain(&server->leftovers, clock_ns())) {
		const int idle_ms = server->command.pid ? -1 :
							  LEFTOVERS_POLL_MS;
		const bool busy = fabric_run(&server->fabric);
		int count, i;

		set_timer(server);
		count = epoll_wait(server->epoll, events, EVENTS_MAX,
				   busy ? 0 : idle_ms);
		if (count < 0 && errno != EINTR)
			return server_failure(error, "wait for", "events");
		for (i = 0; i < count; i++)
			dispatch(server, events + i, count - i);
	}
	return 0;
}

static int verdict(const struct server *server)
{
	const u32 violations = model_violations(server->fabric.model);

	if (!violations)
		return server->command.status;
	fprintf(stderr, "%s: the run fails, with %u contract violation%s\n",
		program_invocation_short_name, violations,
		violations == 1 ? "" : "s");
	return server->command.status ? server->command.status :
					SERVER_STATUS_VIOLATION;
}

static int run_command(struct server *server,
		       const struct server_options *options,
		       struct plan_error *error)
{
	int status = rundir_create(&server->rundir, options->plan, error);

	leftovers_adopt(&server->leftovers);
	if (!status)
		status = open_loop(server, error);
	if (!status)
		status = command_start(&server->command, options->command,
				       &server->rundir, error);
	if (!status) {
		allow_descriptors();
		status = run_loop(server, error);
	}
	leftovers_release(&server->leftovers);
	rundir_remove(&server->rundir);
	return status ? status : verdict(server);
}

int server_run(const struct server_options *options, struct plan_error *error)
{
	struct server server = {
		.on_listener = SOURCE_LISTENER,
		.on_signals = SOURCE_SIGNALS,
		.on_timer = SOURCE_TIMER,
		.timer_at = MODEL_NEVER,
		.epoll = -1,
		.timer = -1,
		.spare = -1,
	};
	int status = fabric_start(&server.fabric, options, error);

	if (!status) {
		status = command_prepare(&server.command, error);
		if (!status)
			status = run_command(&server, options, error);
		command_release(&server.command);
	}
	fabric_stop(&server.fabric);
	close_loop(&server);
	return status;
}
