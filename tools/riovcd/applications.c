// SPDX-License-Identifier: MIT
#include <sys/socket.h>

#include <riovc/riovc.h>

#include "tools/riovcd/applications.h"
#include "tools/riovcd/index.h"
#include "tools/riovcd/request.h"

#define SOCKETS_MAX 2048
#define USER_SOCKETS_MAX 256
/* Of one application, before the others get their turn. */
#define PACKETS_PER_TURN 16
#define LISTING_GAP_MS 100
/* Listings take time by the channel, so they get only this share of it. */
#define LISTING_SHARE 20

struct application {
	struct source source;
	struct agent_client client;
	struct applications *applications;
	struct list_head node;
	struct user *user;
	/* A packet for which its socket had no room. */
	struct steer_order orders[STEER_BATCH];
	unsigned int order_count;
};

static void drop(struct application *application)
{
	struct applications *applications = application->applications;

	agent_client_leave(&applications->agent, &application->client,
			   clock_ms());
	listener_hang_up(&applications->listener, application->source.fd,
			 application->user);
	list_del(&application->node);
	free(application);
}

/* A socket that is broken is left for reading to find, after its last reports. */
static void send_orders(struct application *application)
{
	for (;;) {
		if (!application->order_count)
			application->order_count = agent_client_orders(
				&application->client, application->orders);
		if (!application->order_count ||
		    send(application->source.fd, application->orders,
			 application->order_count * sizeof(struct steer_order),
			 MSG_NOSIGNAL) < 0)
			break;
		application->order_count = 0;
	}
	list_del_init(&application->client.waiting);
	loop_change(&application->source,
		    application->order_count ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

/* Returns 0, -EAGAIN, or why the application must go. */
static int read_reports(struct application *application)
{
	struct steer_report reports[STEER_BATCH];
	const ssize_t size = recv(application->source.fd, reports,
				  sizeof(reports), MSG_TRUNC);
	const u64 now = clock_ms();
	int error = 0;

	if (size <= 0)
		return size && errno == EAGAIN ? -EAGAIN : -EPIPE;
	if ((size_t)size > sizeof(reports) || size % sizeof(*reports))
		return -EBADMSG;
	for (size_t i = 0; !error && i < size / sizeof(*reports); i++)
		error = agent_client_report(&application->applications->agent,
					    &application->client, &reports[i],
					    now);
	return error;
}

/* It will dial again, and must not fill the log. */
static void explain(const struct application *application, int error)
{
	static u64 quiet_until;

	if (error == -EPIPE || clock_ms() < quiet_until)
		return;
	quiet_until = clock_ms() + 10000;
	message_print("hung up on an application of user %u: %s",
		      application->user->uid,
		      error == -EDQUOT ?
			      "it claims more names than the limit" :
			      "its report is malformed, or of another version");
}

static void application_ready(struct source *source)
{
	struct application *application =
		container_of(source, struct application, source);
	int error = 0;

	for (unsigned int i = 0; !error && i < PACKETS_PER_TURN; i++)
		error = read_reports(application);
	if (!error || error == -EAGAIN) {
		send_orders(application);
		return;
	}
	explain(application, error);
	drop(application);
}

static void accepted(struct listener *listener, int fd, struct user *user)
{
	struct applications *applications =
		container_of(listener, struct applications, listener);
	struct application *application = must(calloc(1, sizeof(*application)));
	struct agent_client *client = &application->client;

	application->source = (struct source){ application_ready, fd, 0 };
	application->applications = applications;
	application->user = user;
	client->user_claims = &user->claims;
	client->user_claims_max = user->privileged ? AGENT_CLAIMS_MAX :
						     AGENT_USER_CLAIMS_MAX;
	client->permitted = user->privileged ||
			    caller_is_in(fd, applications->group);
	agent_client_join(client);
	list_add_tail(&application->node, &applications->all);
	if (loop_add(&application->source, EPOLLIN))
		drop(application);
}

static int add_binding(const struct riovc_channel_info *info, void *agent)
{
	agent_listing_add(agent, info);
	return 0;
}

/* Part of a listing must not pass for all of it, so one that fails is repeated. */
static void list_bindings(struct applications *applications)
{
	struct agent *agent = &applications->agent;
	const u64 began = clock_ms();

	agent_listing_begin(agent);
	if (!riovc_list_channels((int)applications->mport, add_binding, agent))
		agent_listing_end(agent);
	applications->list_at = began + LISTING_GAP_MS +
				LISTING_SHARE * (clock_ms() - began);
}

u64 applications_serve(struct applications *applications, u64 now)
{
	struct agent *agent = &applications->agent;
	const u64 deadline = agent_tick(agent, now);

	if (agent->listing_needed ||
	    (agent->listing_wanted && now >= applications->list_at))
		list_bindings(applications);
	while (!list_empty(&agent->waiting))
		send_orders(list_first_entry(
			&agent->waiting, struct application, client.waiting));
	return agent->listing_needed || agent->listing_wanted ?
		       min_t(u64, deadline, applications->list_at) :
		       deadline;
}

int applications_open(struct applications *applications, u32 mport, u32 id,
		      gid_t group)
{
	*applications = (struct applications){
		.listener = { .accepted = accepted,
			      .sockets_max = SOCKETS_MAX,
			      .user_sockets_max = USER_SOCKETS_MAX },
		.group = group,
		.mport = mport,
	};
	agent_init(&applications->agent);
	INIT_LIST_HEAD(&applications->all);
	return listener_open(&applications->listener,
			     format_text(STEER_SOCKET, run_directory(), id));
}

void applications_close(struct applications *applications)
{
	struct application *application, *next;

	list_for_each_entry_safe(application, next, &applications->all, node)
		drop(application);
	listener_close(&applications->listener);
	agent_uninit(&applications->agent);
}
