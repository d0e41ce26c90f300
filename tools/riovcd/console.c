// SPDX-License-Identifier: MIT
#include <sys/socket.h>

#include "tools/riovcd/commands.h"
#include "tools/riovcd/console.h"
#include "tools/riovcd/index.h"

/* Each may be sitting on a whole listing. */
#define SOCKETS_MAX 32
#define USER_SOCKETS_MAX 8
/* For a caller to ask, and to take each part of the answer. */
#define CALLER_MS 30000

struct caller {
	struct source source;
	struct console *console;
	struct list_head node;
	struct user *user;
	struct command command;
	u64 drop_at;
	u32 rows_sent;
	bool has_asked;
	bool has_reply;
};

static void drop(struct caller *caller)
{
	command_end(&caller->command);
	listener_hang_up(&caller->console->listener, caller->source.fd,
			 caller->user);
	list_del(&caller->node);
	free(caller);
}

static void caller_ready(struct source *source)
{
	struct caller *caller = container_of(source, struct caller, source);
	struct request request = {};
	const ssize_t size = recv(source->fd, &request, sizeof(request), 0);

	if (size < 0 && errno == EAGAIN)
		return;
	if (size <= 0 || caller->has_asked) {
		drop(caller);
		return;
	}
	caller->has_asked = true;
	caller->drop_at = NEVER;
	command_begin(&caller->command, caller->console->controller, &request,
		      caller->user->privileged, clock_ms());
}

static bool send_packet(struct caller *caller, const void *data, size_t size,
			u64 now)
{
	if (send(caller->source.fd, data, size, MSG_NOSIGNAL) < 0)
		return false;
	caller->drop_at = now + CALLER_MS;
	return true;
}

/* Returns whether all is sent. */
static bool answer(struct caller *caller, u64 now)
{
	const struct command *command = &caller->command;
	const struct reply *reply = &command->reply;

	loop_change(&caller->source, EPOLLIN | EPOLLOUT);
	caller->drop_at = min_t(u64, caller->drop_at, now + CALLER_MS);
	caller->has_reply = caller->has_reply ||
			    send_packet(caller, reply, sizeof(*reply), now);
	while (caller->has_reply && caller->rows_sent < reply->row_count) {
		const u32 count = min_t(u32, ROWS_PER_PACKET,
					reply->row_count - caller->rows_sent);

		if (!send_packet(caller, command->rows + caller->rows_sent,
				 count * sizeof(*command->rows), now))
			return false;
		caller->rows_sent += count;
	}
	return caller->has_reply;
}

u64 console_serve(struct console *console, u64 now)
{
	struct caller *caller, *next;

	list_for_each_entry_safe(caller, next, &console->callers, node)
		if ((caller->has_asked && command_step(&caller->command, now) &&
		     answer(caller, now)) ||
		    now >= caller->drop_at)
			drop(caller);
	return list_empty(&console->callers) ? NEVER : now + COMMAND_TICK_MS;
}

static void accepted(struct listener *listener, int fd, struct user *user)
{
	struct caller *caller = must(calloc(1, sizeof(*caller)));

	caller->source = (struct source){ caller_ready, fd, 0 };
	caller->console = container_of(listener, struct console, listener);
	caller->user = user;
	caller->drop_at = clock_ms() + CALLER_MS;
	list_add_tail(&caller->node, &caller->console->callers);
	if (loop_add(&caller->source, EPOLLIN))
		drop(caller);
}

int console_open(struct console *console, struct controller *controller)
{
	*console = (struct console){
		.listener = { .accepted = accepted,
			      .sockets_max = SOCKETS_MAX,
			      .user_sockets_max = USER_SOCKETS_MAX },
		.controller = controller,
	};
	INIT_LIST_HEAD(&console->callers);
	return listener_open(&console->listener,
			     format_text(REQUEST_SOCKET, run_directory(),
					 controller->plan->host->id));
}

void console_close(struct console *console)
{
	struct caller *caller, *next;

	list_for_each_entry_safe(caller, next, &console->callers, node)
		drop(caller);
	listener_close(&console->listener);
}
