// SPDX-License-Identifier: MIT
/* Listing, changing and monitoring mports, whichever host has them. */
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include <riovc/watch.h>

#include "lib/error.h"
#include "lib/mport/handle.h"
#include "lib/mport/manage.h"

struct listing {
	union {
		int (*mport)(const struct riovc_mport_info *info, void *user);
		int (*endpoint)(const struct riovc_endpoint_info *info,
				void *user);
		int (*channel)(const struct riovc_channel_info *info,
			       void *user);
		int (*event)(const struct riovc_link_event *event, void *user);
	};
	void *user;
};

struct riovc_monitor {
	const struct manage_ops *host;
	int fd;
	int index;
};

static const struct manage_ops *host(void)
{
	char path[PATH_MAX];

	return port_memory_socket(path, sizeof(path)) ? &manage_memory_ops :
							&manage_netlink_ops;
}

int riovc_mport_set_id(struct riovc_mport *mport, unsigned int id)
{
	const struct riovc_mport_change change = { .mask = RIOVC_CHANGE_ID,
						   .id = id };

	return host()->change(mport->index, &change);
}

int riovc_mport_set_mailbox(struct riovc_mport *mport, unsigned int mailbox)
{
	const struct riovc_mport_change change = { .mask = RIOVC_CHANGE_MAILBOX,
						   .mailbox = mailbox };

	return host()->change(mport->index, &change);
}

int riovc_mport_grant(struct riovc_mport *mport, uint32_t uid)
{
	const struct riovc_mport_change change = { .mask = RIOVC_CHANGE_GRANT,
						   .grant = uid };

	return host()->change(mport->index, &change);
}

int riovc_mport_revoke(struct riovc_mport *mport, uint32_t uid)
{
	const struct riovc_mport_change change = { .mask = RIOVC_CHANGE_REVOKE,
						   .revoke = uid };

	return host()->change(mport->index, &change);
}

static int32_t public_id(u32 id)
{
	return id == RIOVC_ID_NONE ? -1 : (int32_t)id;
}

static int visit_mport(const void *item, void *user)
{
	const struct riovc_mport_report *report = item;
	const struct listing *listing = user;
	const struct riovc_mport_info info = {
		.name = report->name,
		.drops = report->counters.drops,
		.tx_messages = report->counters.tx_messages,
		.tx_frames = report->counters.tx_frames,
		.rx_messages = report->counters.rx_messages,
		.rx_frames = report->counters.rx_frames,
		.nudges = report->counters.nudges,
		.reopens = report->counters.reopens,
		.index = report->index,
		.identity = report->identity,
		.id = public_id(report->id),
		.id_bits = report->id_bits,
		.mailbox = report->mailbox,
		.mailbox_open = report->mailbox_open,
		.link_up = report->link_up,
		.endpoints = report->endpoints,
		.services = mport_services(report->features),
		.grant_count = min_t(u32, report->grant_count,
				     RIOVC_GRANTS_MAX),
		.grants = report->grants,
		.rx_interrupts = report->counters.rx_interrupts,
		.rx_idle_interrupts = report->counters.rx_idle_interrupts,
		.rx_polled = report->counters.rx_polled,
		.port_writes = report->counters.port_writes,
		.events = report->counters.events,
		.events_dropped = report->counters.events_dropped,
		.mailbox_taken = report->mailbox_taken,
	};

	return listing->mport(&info, listing->user);
}

static int visit_endpoint(const void *item, void *user)
{
	const struct riovc_endpoint_report *report = item;
	const struct listing *listing = user;
	const struct riovc_endpoint_info info = {
		.drops = report->drops,
		.mport = report->mport,
		.endpoint = report->endpoint,
		.pid = report->pid,
		.uid = report->uid,
		.pool_size = report->pool_size,
		.channels = report->channels,
	};

	return listing->endpoint(&info, listing->user);
}

static int visit_channel(const void *item, void *user)
{
	const struct riovc_channel_report *report = item;
	const struct listing *listing = user;
	const struct riovc_channel_info info = {
		.name = report->name,
		.tx_frames = report->tx_frames,
		.tx_bytes = report->tx_bytes,
		.rx_frames = report->rx_frames,
		.rx_bytes = report->rx_bytes,
		.mport = report->mport,
		.endpoint = report->endpoint,
		.pid = report->pid,
		.peer = public_id(report->peer),
		.state = report->state,
		.path = report->path,
		.window = report->window,
		.credit = report->credit,
		.retransmits = report->retransmits,
		.path_reason = report->path_reason,
		.receive_path = report->receive_path,
		.stored = report->stored,
	};

	return listing->channel(&info, listing->user);
}

int riovc_list_mports(int index,
		      int (*visit)(const struct riovc_mport_info *info,
				   void *user),
		      void *user)
{
	struct listing listing = { .mport = visit, .user = user };

	return host()->list(MANAGE_MPORTS, index, visit_mport, &listing);
}

int riovc_list_endpoints(int index,
			 int (*visit)(const struct riovc_endpoint_info *info,
				      void *user),
			 void *user)
{
	struct listing listing = { .endpoint = visit, .user = user };

	return host()->list(MANAGE_ENDPOINTS, index, visit_endpoint, &listing);
}

int riovc_list_channels(int index,
			int (*visit)(const struct riovc_channel_info *info,
				     void *user),
			void *user)
{
	struct listing listing = { .channel = visit, .user = user };

	return host()->list(MANAGE_CHANNELS, index, visit_channel, &listing);
}

static int visit_event(const void *item, void *user)
{
	const struct listing *listing = user;

	return listing->event(item, listing->user);
}

int riovc_list_events(int index,
		      int (*visit)(const struct riovc_link_event *event,
				   void *user),
		      void *user)
{
	struct listing listing = { .event = visit, .user = user };

	return host()->list(MANAGE_EVENTS, index, visit_event, &listing);
}

static int visit_nothing(const void *item, void *user)
{
	return 0;
}

int riovc_monitor_open(int index, struct riovc_monitor **result)
{
	const struct manage_ops *ops = host();
	/* So that an mport which is not there is named, and not waited for. */
	const int error = ops->list(MANAGE_MPORTS, index, visit_nothing, NULL);
	const int fd = error ? error : ops->subscribe();
	struct riovc_monitor *monitor;

	if (fd < 0)
		return fd;
	monitor = malloc(sizeof(*monitor));
	if (!monitor) {
		close(fd);
		return fail_memory();
	}
	*monitor = (struct riovc_monitor){ ops, fd, index };
	*result = monitor;
	return 0;
}

void riovc_monitor_close(struct riovc_monitor *monitor)
{
	if (monitor)
		close(monitor->fd);
	free(monitor);
}

int riovc_monitor_fd(const struct riovc_monitor *monitor)
{
	return monitor->fd;
}

static int take_event(const struct riovc_monitor *monitor,
		      struct riovc_link_event *event)
{
	int error;

	do {
		error = monitor->host->take_event(monitor->fd, event);
	} while (!error && monitor->index >= 0 &&
		 event->mport != (u32)monitor->index);
	return error;
}

int riovc_monitor_next(struct riovc_monitor *monitor,
		       struct riovc_link_event *event, int timeout_ms)
{
	const u64 deadline = port_monotonic_now(NULL) +
			     max_t(int, timeout_ms, 0) * NSEC_PER_MSEC;
	struct pollfd readable = { .fd = monitor->fd, .events = POLLIN };
	int error, left_ms = -1;

	while ((error = take_event(monitor, event)) == -EAGAIN) {
		const u64 now = port_monotonic_now(NULL);

		if (timeout_ms >= 0 && now >= deadline)
			return fail(timeout_ms ? -ETIMEDOUT : -EAGAIN,
				    "no event has come");
		if (timeout_ms >= 0)
			left_ms = (int)DIV_ROUND_UP(deadline - now,
						    NSEC_PER_MSEC);
		if (poll(&readable, 1, left_ms) < 0 && errno != EINTR)
			return fail_errno("cannot wait for an event");
	}
	return error;
}
