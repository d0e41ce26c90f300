// SPDX-License-Identifier: MIT
/* Management through the in-memory fabric's socket. */
#include "lib/error.h"
#include "lib/mport/manage.h"
#include "lib/port/memory_socket.h"

static int ask(struct memory_message *message)
{
	const int error = memory_ask(message);

	return error ? fail(error, "%s", message->why) : 0;
}

static int memory_list(enum manage_kind kind, int mport,
		       int (*visit)(const void *report, void *user), void *user)
{
	static const u32 sizes[] = {
		[MANAGE_MPORTS] = sizeof(struct riovc_mport_report),
		[MANAGE_ENDPOINTS] = sizeof(struct riovc_endpoint_report),
		[MANAGE_CHANNELS] = sizeof(struct riovc_channel_report),
		[MANAGE_EVENTS] = sizeof(struct riovc_link_event),
	};
	struct memory_message message = {
		.type = MEMORY_LIST,
		.code = kind,
		.mport = mport < 0 ? MEMORY_ALL_MPORTS : (u32)mport,
	};
	int result;
	u32 at;

	do {
		result = ask(&message);
		for (at = 0; !result && at < message.size; at += sizes[kind])
			result = visit(message.data + at, user);
	} while (!result && message.size);
	return result;
}

static int memory_change(u32 mport, const struct riovc_mport_change *change)
{
	struct memory_message message = { .type = MEMORY_CHANGE,
					  .mport = mport };

	memcpy(message.data, change, sizeof(*change));
	return ask(&message);
}

static int memory_subscribe(void)
{
	struct memory_message message = { .type = MEMORY_MONITOR };
	const int fd = memory_connect_ours(&message);
	const int error = fd < 0 ? fd : memory_exchange(fd, &message, NULL);

	if (!error)
		return fd;
	if (fd >= 0)
		close(fd);
	return fail(error, "%s", message.why);
}

static int memory_take_event(int fd, struct riovc_link_event *event)
{
	const ssize_t length = recv(fd, event, sizeof(*event), MSG_DONTWAIT);

	if (length == sizeof(*event))
		return 0;
	if (length < 0 && errno == EAGAIN)
		return -EAGAIN;
	return fail(-ENODEV, "the in-memory fabric is gone");
}

const struct manage_ops manage_memory_ops = {
	.list = memory_list,
	.change = memory_change,
	.subscribe = memory_subscribe,
	.take_event = memory_take_event,
};
