// SPDX-License-Identifier: MIT
#include <riovc/riovc.h>

#include "tools/riovcd/index.h"
#include "tools/riovcd/links.h"

#define EVENTS_MAX 32
#define MESSAGES_PER_TURN 16
#define REOPEN_MS 100

struct control_link {
	struct riovc_channel *channel; /* or NULL */
	struct node *node; /* or NULL, for an agent's */
	struct control_message unsent;
	u64 open_at;
	u32 watched;
	int complaint; /* the last, which is not repeated */
	bool connected;
};

static const char *peer_name(const struct control_link *link)
{
	return link->node ? link->node->plan->name : "the HOST";
}

static void note(struct control_link *link, int error, const char *text)
{
	if (error && error != link->complaint)
		message_print("control channel to %s: %s", peer_name(link),
			      text);
	link->complaint = error ?: link->complaint;
}

static void watch(struct control_link *link)
{
	const u32 events = !link->connected || link->unsent.size ?
				   RIOVC_READABLE | RIOVC_WRITABLE :
				   RIOVC_READABLE;

	if (events != link->watched)
		riovc_watch(link->channel, events, link);
	link->watched = events;
}

/* The driver may have yet to notice that our predecessor is dead. */
static void open_link(struct links *links, struct control_link *link, u64 now)
{
	const int error = riovc_open(links->context, CONTROL_CHANNEL,
				     link->node ? (int)link->node->plan->id :
						  RIOVC_PEER_ANY,
				     links->options, &link->channel);

	if (!error) {
		link->watched = 0;
		watch(link);
		return;
	}
	link->channel = NULL;
	link->open_at = now + REOPEN_MS;
	note(link, error, riovc_last_error());
	if (error == -EPERM || error == -EACCES || error == -ENODEV)
		links->error = error;
}

/* With a new handle, nothing of this connection can get into the next. */
static void lose(struct links *links, struct control_link *link)
{
	if (link->connected)
		message_print("lost %s", peer_name(link));
	riovc_close(link->channel, RIOVC_NOWAIT);
	link->channel = NULL;
	link->connected = false;
	link->unsent.size = 0;
	if (link->node)
		node_lost(link->node, clock_ms());
	else
		agent_host_lost(links->agent);
}

static void take(struct links *links, struct control_link *link,
		 const struct control_message *message)
{
	const int error =
		link->node ?
			node_receive(links->controller, link->node, message) :
			agent_receive(links->agent, message, clock_ms());

	note(link, error,
	     error == -EPROTONOSUPPORT ? "its riovcd is of another version" :
	     error == -ENOSPC	       ? "more channels than an agent's limit" :
					 "a message is malformed");
}

static void link_ready(struct links *links, struct control_link *link)
{
	struct control_message message;

	if (!link->connected &&
	    riovc_stat(link->channel, RIOVC_STAT_STATE) >= RIOVC_NM) {
		link->connected = true;
		link->complaint = 0;
		message_print("connected to %s", peer_name(link));
		if (link->node)
			node_connected(link->node);
	}
	for (unsigned int i = 0; i < MESSAGES_PER_TURN; i++) {
		const ssize_t size = riovc_recv(link->channel, message.bytes,
						sizeof(message.bytes),
						RIOVC_NOWAIT);

		if (size < 0) {
			if (size != -EAGAIN)
				lose(links, link);
			return;
		}
		message.size = size;
		take(links, link, &message);
	}
}

static void context_ready(struct source *source)
{
	struct links *links = container_of(source, struct links, source);
	struct riovc_event events[EVENTS_MAX];
	const int count = riovc_poll(links->context, events, EVENTS_MAX,
				     RIOVC_NOWAIT);

	if (count < 0) {
		message_print("%s", riovc_last_error());
		links->error = count;
	}
	for (int i = 0; i < count; i++)
		link_ready(links, events[i].user);
}

static void transmit(struct links *links, struct control_link *link)
{
	struct control_message *message = &link->unsent;
	int error = 0;

	while (!error) {
		if (link->node)
			node_transmit(link->node, message);
		else
			agent_transmit(links->agent, message);
		if (!message->size)
			break;
		error = riovc_send(link->channel, message->bytes, message->size,
				   RIOVC_NOWAIT);
		if (!error)
			message->size = 0;
	}
	if (error && error != -EAGAIN)
		lose(links, link);
	else
		watch(link);
}

static struct node *own_node(const struct links *links)
{
	return controller_node(links->controller,
			       links->controller->plan->host);
}

/* The HOST's own agent gets the same messages, with no channel. */
static bool loop_back(struct links *links, u64 now)
{
	struct control_message down, up;

	down.size = 0;
	up.size = 0;
	node_transmit(own_node(links), &down);
	if (down.size)
		agent_receive(links->agent, &down, now);
	agent_transmit(links->agent, &up);
	if (up.size)
		node_receive(links->controller, own_node(links), &up);
	return down.size || up.size;
}

u64 links_serve(struct links *links, u64 now)
{
	u64 deadline = links->controller && loop_back(links, now) ? now : NEVER;

	for (u32 i = 0; i < links->count; i++) {
		struct control_link *link = &links->all[i];

		if (link->connected)
			transmit(links, link);
		if (!link->channel && now >= link->open_at)
			open_link(links, link, now);
		if (!link->channel)
			deadline = min_t(u64, deadline, link->open_at);
	}
	return deadline;
}

/* The direct path would take windows and doorbells from those that need them. */
static int make_context(struct links *links, const char *mport)
{
	struct riovc_options *options;
	int error = riovc_options_new(&options);

	if (error)
		return error;
	riovc_options_set(options, RIOVC_OPT_THREAD, 0);
	riovc_options_set(options, RIOVC_OPT_DIRECT, 0);
	links->options = options;
	error = riovc_context_new(&links->context, mport, options);
	return error ?: riovc_fd(links->context);
}

int links_open(struct links *links, const char *mport, struct agent *agent,
	       struct controller *controller)
{
	const struct plan *plan = controller ? controller->plan : NULL;

	*links = (struct links){
		.source.ready = context_ready,
		.agent = agent,
		.controller = controller,
		.all = must(calloc(plan ? plan->mport_count : 1,
				   sizeof(struct control_link))),
		.count = !plan,
	};
	for (u32 i = 0; plan && i < plan->mport_count; i++) {
		const struct plan_node *node = plan_node_by_mport(plan, i);

		if (node != plan->host)
			links->all[links->count++].node =
				controller_node(controller, node);
	}
	if (plan)
		node_connected(own_node(links));

	links->source.fd = make_context(links, mport);
	if (links->source.fd < 0)
		return library_status(links->source.fd);
	if (loop_add(&links->source, EPOLLIN))
		return complain(STATUS_FAILED, "cannot watch the mport: %m");
	return STATUS_DONE;
}

void links_close(struct links *links)
{
	if (links->context)
		riovc_context_free(links->context);
	if (links->options)
		riovc_options_free(links->options);
	free(links->all);
}
