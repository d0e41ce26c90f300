// SPDX-License-Identifier: MIT
/* Answers to what clients ask: the counterpart of the ioctls and of netlink. */
#include <stdarg.h>

#include <common/netlink.h>
#include <common/parts.h>

#include "lib/mport/manage.h"
#include "sim/server/region.h"

static __printf(3, 4) int refuse(struct memory_message *message, int error,
				 const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message->why, sizeof(message->why), format, arguments);
	va_end(arguments);
	return error;
}

static int refuse_mport(const struct fabric *fabric,
			struct memory_message *message, unsigned long mport)
{
	const struct plan *plan = fabric->plan;

	if (mport < plan->mport_count)
		return refuse(message, -ENODEV, "mport %lu, %s, was removed",
			      mport, plan_node_by_mport(plan, mport)->name);
	if (!plan->mport_count)
		return refuse(message, -ENODEV,
			      "the plan has no tsi721 or mpc8548, so no mport");
	return refuse(message, -ENODEV,
		      "there is no mport %lu; the plan's last is %u", mport,
		      plan->mport_count - 1);
}

static int find_mport(const struct fabric *fabric,
		      struct memory_message *message, unsigned long *mport)
{
	char *text = (char *)message->data, *end;
	const struct plan_node *node;

	text[sizeof(message->data) - 1] = '\0';
	if (!*text) {
		for (*mport = 0; *mport + 1 < fabric->plan->mport_count;
		     ++*mport)
			if (fabric_core(fabric, *mport))
				break;
		return 0;
	}

	node = plan_node_by_name(fabric->plan, text);
	if (node && node->mport < 0)
		return refuse(
			message, -ENODEV,
			"%s is no mport: its part, %s, runs no programs here",
			node->name, node->part->name);
	if (node) {
		*mport = node->mport;
		return 0;
	}

	*mport = strtoul(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (*end || *text < '0' || *text > '9')
		return refuse(message, -ENODEV, "no mport is named \"%.64s\"",
			      text);
	return 0;
}

static int open_endpoint(struct client *client, struct memory_message *message)
{
	/* Whoever can reach the socket owns the fabric. */
	struct riovc_caller caller = { .privileged = true };
	socklen_t size = sizeof(struct ucred);
	unsigned long mport = 0;
	struct ucred peer;
	int error;

	if (client->file.endpoint)
		return refuse(message, -EALREADY,
			      "this connection already has its mport");
	error = find_mport(client->fabric, message, &mport);
	if (error)
		return error;
	if (!fabric_core(client->fabric, min_t(u64, mport, U32_MAX)))
		return refuse_mport(client->fabric, message, mport);

	if (!getsockopt(client->socket, SOL_SOCKET, SO_PEERCRED, &peer,
			&size)) {
		caller.pid = peer.pid;
		caller.uid = peer.uid;
	}
	client->mport = &client->fabric->mports[mport];
	client->file.pid = (pid_t)caller.pid;
	error = board_open(client->mport->board, &client->file, &caller);
	if (error)
		return refuse(message, error, "cannot open mport %lu: %s",
			      mport, strerror(-error));
	return 0;
}

static bool all_zero(const u8 *bytes, size_t size)
{
	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static int refuse_size(const struct client *client)
{
	riovc_endpoint_explain(
		client->file.endpoint,
		"the structure sets fields that this fabric does not have");
	return -E2BIG;
}

/* Structures of other sizes are taken as the kernel takes them. */
static int call_endpoint(struct client *client, struct memory_message *message)
{
	const u32 command = riovc_call_command(_IOC_NR(message->code));
	const size_t theirs = _IOC_SIZE(message->code),
		     ours = _IOC_SIZE(command);
	const size_t common = min_t(size_t, ours, theirs);
	union riovc_call call;
	int error;

	if (!command || _IOC_TYPE(message->code) != _IOC_TYPE(command) ||
	    _IOC_DIR(message->code) != _IOC_DIR(command))
		return -ENOTTY;
	if (theirs > sizeof(message->data))
		return refuse_size(client);

	memset(&call, 0, sizeof(call));
	if (_IOC_DIR(command) & _IOC_WRITE) {
		if (!all_zero(message->data + common, theirs - common))
			return refuse_size(client);
		memcpy(&call, message->data, common);
	}
	if (command == RIOVC_IOC_SETUP)
		client->pool_limit = call.setup.pool_limit;

	error = riovc_endpoint_call(client->file.endpoint, command, &call);
	memset(message->data, 0, theirs);
	memcpy(message->data, &call, common);
	return error;
}

/* Append @core's next report, and return its size, or 0 after the last. */
static int next_report(struct riovc_core *core, struct memory_message *message)
{
	void *report = message->data + message->size;
	int error;

	switch (message->code) {
	case MANAGE_ENDPOINTS:
		return riovc_core_next_endpoint(core, &message->cursor,
						report) ?
			       sizeof(struct riovc_endpoint_report) :
			       0;
	case MANAGE_CHANNELS:
		return riovc_core_next_channel(core, &message->cursor, report) ?
			       sizeof(struct riovc_channel_report) :
			       0;
	case MANAGE_EVENTS:
		return riovc_core_next_event(core, &message->cursor, report) ?
			       sizeof(struct riovc_link_event) :
			       0;
	default:
		if (message->cursor++)
			return 0;
		error = riovc_core_report(core, report);
		return error ? error : (int)sizeof(struct riovc_mport_report);
	}
}

static int list(const struct fabric *fabric, struct memory_message *message)
{
	const size_t largest = sizeof(union riovc_report);
	u32 end = fabric->plan->mport_count;

	if (message->code > MANAGE_EVENTS)
		return refuse(message, -EINVAL, "there is no such listing");
	if (message->mport != MEMORY_ALL_MPORTS) {
		if (!fabric_core(fabric, message->mport))
			return refuse_mport(fabric, message, message->mport);
		message->cursor_mport = max_t(u32, message->cursor_mport,
					      message->mport);
		end = message->mport + 1;
	}

	message->size = 0;
	while (message->cursor_mport < end &&
	       message->size + largest <= sizeof(message->data)) {
		struct riovc_core *core = fabric_core(fabric,
						      message->cursor_mport);
		const int size = core ? next_report(core, message) : 0;

		if (size < 0)
			return refuse(message, size, "mport %u: %s",
				      message->cursor_mport, strerror(-size));
		message->size += size;
		if (!size) {
			message->cursor_mport++;
			message->cursor = 0;
		}
	}
	return 0;
}

static int change(const struct fabric *fabric, struct memory_message *message)
{
	struct riovc_core *core = fabric_core(fabric, message->mport);
	struct riovc_mport_change wanted;
	const char *why;
	int error;

	if (!core)
		return refuse_mport(fabric, message, message->mport);
	memcpy(&wanted, message->data, sizeof(wanted));
	error = riovc_core_change(core, &wanted, &why);
	return error ? refuse(message, error, "mport %u: %s", message->mport,
			      why) :
		       0;
}

static int control(struct fabric *fabric, struct memory_message *message)
{
	struct model_request request;
	int error;

	memcpy(&request, message->data, sizeof(request));
	error = fabric_control(fabric, &request);
	memcpy(message->data, &request, sizeof(request));
	return error ? refuse(message, error, "%.*s", (int)sizeof(request.why),
			      request.why) :
		       0;
}

static int use_endpoint(struct client *client, struct memory_message *message)
{
	const char *why = NULL;
	int error;

	if (!client->file.endpoint)
		return refuse(message, -EBADF, "no mport is open");
	switch (message->type) {
	case MEMORY_CALL:
		return call_endpoint(client, message);
	case MEMORY_READY:
		return riovc_endpoint_ready(client->file.endpoint);
	case MEMORY_ATTACH:
		error = client_attach(client);
		why = client_shortage();
		break;
	default:
		error = regions_answer(client, message, &why);
		break;
	}
	return error ? refuse(message, error, "%s", why) : 0;
}

int request_answer(struct client *client, struct memory_message *message)
{
	switch (message->type) {
	case MEMORY_OPEN:
		return open_endpoint(client, message);
	case MEMORY_CALL:
	case MEMORY_ATTACH:
	case MEMORY_READY:
	case MEMORY_REGION:
	case MEMORY_ALIAS:
	case MEMORY_FETCH:
		return use_endpoint(client, message);
	case MEMORY_MAP:
		client->answer_fd = client->rings;
		return client->shared ?
			       0 :
			       refuse(message, -EINVAL,
				      "RIOVC_IOC_SETUP must come first");
	case MEMORY_LIST:
		return list(client->fabric, message);
	case MEMORY_MONITOR:
		client->monitor = true;
		return 0;
	case MEMORY_CHANGE:
		return change(client->fabric, message);
	case MEMORY_CONTROL:
		return control(client->fabric, message);
	default:
		return refuse(message, -EOPNOTSUPP,
			      "the in-memory fabric knows no request %u",
			      message->type);
	}
}
