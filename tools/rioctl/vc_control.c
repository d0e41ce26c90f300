// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <poll.h>

#include "lib/port/memory_socket.h"
#include "tools/common/message.h"
#include "tools/common/target.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/vc_control.h"

#define TIMEOUT_MS 30000
#define PATIENCE_MS 3000
#define TIMEOUT_MAX_MS 86400000
/* For riovcd to be heard after its own time-out. */
#define GRACE_MS 5000
#define REDIAL_MS 20

static const char *ends, *from, *to;
static u64 timeout_ms = UNSET, window;

/* Returns a descriptor, or a negative errno. */
static int dial(u32 id)
{
	char *path = format_text(REQUEST_SOCKET, run_directory(), id);
	const int file = open(path, O_PATH | O_CLOEXEC);
	const struct sockaddr_un address = memory_address(file, "");
	int fd = file < 0 ?
			 -1 :
			 socket(AF_UNIX,
				SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK,
				0);
	const bool failed = fd < 0 ||
			    connect(fd, (const struct sockaddr *)&address,
				    sizeof(address));
	const int error = errno;

	if (failed && fd >= 0)
		close(fd);
	if (file >= 0)
		close(file);
	free(path);
	return failed ? -error : fd;
}

static int receive(int fd, void *data, size_t size, u32 wait_ms)
{
	struct pollfd ready = { .fd = fd, .events = POLLIN };
	ssize_t got;

	if (poll(&ready, 1, (int)wait_ms) <= 0)
		return -ETIMEDOUT;
	got = recv(fd, data, size, MSG_TRUNC);
	if (got <= 0)
		return -EPIPE;
	return (size_t)got == size ? 0 : -EPROTO;
}

/* Returns 0 or a negative errno. */
static int exchange(int fd, const struct request *request, struct reply *reply)
{
	int error;

	if (send(fd, request, sizeof(*request), MSG_NOSIGNAL) < 0)
		return -EPIPE;
	error = receive(fd, reply, sizeof(*reply),
			request->timeout_ms + GRACE_MS);
	reply->text[sizeof(reply->text) - 1] = '\0';
	return error ?: reply->version == REQUEST_VERSION ? 0 : -EPROTO;
}

static const char *mishap(int error)
{
	if (error == -EPROTO)
		return "is of another version";
	return error == -ETIMEDOUT ?
		       "does not answer" :
		       "hung up: it has ended, or has too many callers";
}

static int fetch_rows(int fd, const struct request *request,
		      struct host_rows *result)
{
	struct reply reply = {};
	int error = exchange(fd, request, &reply);
	struct channel_row *rows;

	if (error || reply.status)
		return error ?: -EPROTO;
	rows = must(calloc(reply.row_count + 1ULL, sizeof(*rows)));
	for (u32 i = 0; !error && i < reply.row_count; i += ROWS_PER_PACKET)
		error = receive(fd, rows + i,
				min_t(u32, ROWS_PER_PACKET,
				      reply.row_count - i) *
					sizeof(*rows),
				GRACE_MS);
	if (error)
		free(rows);
	else
		*result = (struct host_rows){ rows, reply.row_count };
	return error;
}

struct host_rows host_list(const char *name)
{
	struct request request = { .version = REQUEST_VERSION,
				   .verb = REQUEST_SHOW,
				   .timeout_ms = PATIENCE_MS,
				   .patience_ms = PATIENCE_MS };
	struct host_rows result = {};

	if (name && (!*name || strlen(name) >= sizeof(request.name)))
		return result;
	snprintf(request.name, sizeof(request.name), "%s", name ?: "");
	for (u32 i = 0; !result.rows && i < target.mport_count; i++) {
		const struct local_mport *mport = &target.mports[i];
		int fd, error;

		if (mport->id < 0 || (target.local && mport != target.local))
			continue;
		fd = dial(mport->id);
		if (fd < 0)
			continue;
		error = fetch_rows(fd, &request, &result);
		close(fd);
		if (error)
			message_print(
				"the HOST's riovcd %s; listing local ends",
				mishap(error));
	}
	return result;
}

static bool is_absent(int error)
{
	return error == -ENOENT || error == -ECONNREFUSED || error == -EAGAIN;
}

/* A daemon that was started a moment ago is given time to appear. */
static int reach_host(struct request *request, int *fd)
{
	const struct plan_node *node = target_local_node();
	const struct plan_node *host = target.plan ? target.plan->host : NULL;
	const char *name = target.local->name;
	const u32 id = target.local->id < 0 && node ? node->id :
						      (u32)target.local->id;

	*fd = dial(id);
	if (*fd < 0 && target.plan && !host)
		return complain(
			STATUS_FAILED,
			"there is no HOST: no node of the plan has 'role: host'");
	if (*fd < 0 && host && node != host)
		return complain(STATUS_FAILED,
				"%s is not the HOST; give this command on %s",
				name, host->name);
	for (u32 waited = 0; is_absent(*fd) && waited < request->patience_ms;
	     waited += REDIAL_MS) {
		usleep(REDIAL_MS * 1000);
		*fd = dial(id);
	}
	if (is_absent(*fd))
		return complain(
			STATUS_FAILED,
			host ? "riovcd is not running on %s; start it there" :
			       "riovcd is not running on %s, or that is not the HOST",
			name);
	if (*fd < 0)
		return complain(STATUS_FAILED, "cannot reach riovcd on %s: %s",
				name, strerror(-*fd));
	return STATUS_DONE;
}

static int submit(struct request *request, const char *name)
{
	struct reply reply = {};
	int fd, error, status;

	if (!*name || strlen(name) >= sizeof(request->name))
		return complain(STATUS_USAGE,
				"a channel's name has 1 to %d bytes",
				RIOVC_NAME_SIZE - 1);
	memcpy(request->name, name, strlen(name));
	request->version = REQUEST_VERSION;
	request->timeout_ms = timeout_ms == UNSET ? TIMEOUT_MS : timeout_ms;
	request->patience_ms = timeout_ms == UNSET ? PATIENCE_MS : timeout_ms;
	status = target_choose_mport() ?: reach_host(request, &fd);
	if (status)
		return status;
	error = exchange(fd, request, &reply);
	close(fd);
	if (error)
		return complain(
			STATUS_FAILED,
			"riovcd %s; 'rioctl vc show' will tell whether the change was made",
			mishap(error));
	if (!reply.status)
		return STATUS_DONE;
	return complain(reply.status == STATUS_USAGE ? STATUS_USAGE :
						       STATUS_FAILED,
			"%s", reply.text);
}

static int set_node(char *field, const char *text, size_t length)
{
	for (; length && isblank((u8)*text); length--)
		text++;
	while (length && isblank((u8)text[length - 1]))
		length--;
	if (!length || length >= RIOVC_MPORT_NAME_SIZE)
		return complain(STATUS_USAGE, "'%.*s' cannot be a node's name",
				(int)length, text);
	memcpy(field, text, length);
	return STATUS_DONE;
}

static int run_create(char **operands)
{
	struct request request = { .verb = REQUEST_CREATE, .window = window };
	const char *comma = ends ? strchr(ends, ',') : NULL;
	int status;

	if (!comma || strchr(comma + 1, ','))
		return complain(
			STATUS_USAGE,
			"vc create needs two nodes, as in --ends pe1,pe2");
	status = set_node(request.nodes[0], ends, comma - ends);
	status = status ?:
			  set_node(request.nodes[1], comma + 1,
				   strlen(comma + 1));
	return status ?: submit(&request, operands[0]);
}

static int run_move(char **operands)
{
	struct request request = { .verb = REQUEST_MOVE };
	int status;

	if (!from || !to)
		return complain(STATUS_USAGE, "vc move needs --from and --to");
	status = set_node(request.nodes[0], from, strlen(from));
	status = status ?: set_node(request.nodes[1], to, strlen(to));
	return status ?: submit(&request, operands[0]);
}

static int run_delete(char **operands)
{
	return submit(&(struct request){ .verb = REQUEST_DELETE }, operands[0]);
}

static int run_suspend(char **operands)
{
	return submit(&(struct request){ .verb = REQUEST_SUSPEND },
		      operands[0]);
}

static int run_resume(char **operands)
{
	return submit(&(struct request){ .verb = REQUEST_RESUME }, operands[0]);
}

static const struct setting timeout_settings[] = {
	{ "timeout", "SECONDS",
	  "wait this long (default 30, or 3 with no riovcd)", VALUE_SECONDS,
	  .value = &timeout_ms, .min = 1, .max = TIMEOUT_MAX_MS },
	{}
};

static const struct setting create_settings[] = {
	{ "ends", "A,B", "the two nodes that it joins", VALUE_TEXT,
	  .value = &ends },
	{ "window", "FRAMES", "each end's, unless its application chooses one",
	  VALUE_NUMBER, .value = &window, .min = 1, .max = REQUEST_WINDOW_MAX },
	{}
};

static const struct setting move_settings[] = {
	{ "from", "NODE", "the end to replace", VALUE_TEXT, .value = &from },
	{ "to", "NODE", "the node that takes its place", VALUE_TEXT,
	  .value = &to },
	{}
};

#define ON_ONE_CHANNEL .operands = "NAME", .min_operands = 1, .max_operands = 1

const struct verb vc_create_verb = {
	ON_ONE_CHANNEL,
	.name = "create",
	.summary = "Have the HOST join two nodes by a channel",
	.details = "Their applications may open the name before or after.",
	.settings = { create_settings, timeout_settings },
	.run = run_create,
};

const struct verb vc_delete_verb = {
	ON_ONE_CHANNEL,
	.name = "delete",
	.summary = "End a channel of the HOST's",
	.details =
		"What was sent is delivered. It shows as DEL while an application holds messages\n"
		"of it.",
	.settings = { timeout_settings },
	.run = run_delete,
};

const struct verb vc_suspend_verb = {
	ON_ONE_CHANNEL,
	.name = "suspend",
	.summary = "Stop a channel both ways, and keep its data",
	.settings = { timeout_settings },
	.run = run_suspend,
};

const struct verb vc_resume_verb = {
	ON_ONE_CHANNEL,
	.name = "resume",
	.summary = "Let a suspended channel run again",
	.settings = { timeout_settings },
	.run = run_resume,
};

const struct verb vc_move_verb = {
	ON_ONE_CHANNEL,
	.name = "move",
	.summary = "Take one end of a channel to another node",
	.details =
		"Each message goes to the old end or to the new one, and the other end notices\n"
		"nothing.",
	.settings = { move_settings, timeout_settings },
	.run = run_move,
};
