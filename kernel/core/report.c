// SPDX-License-Identifier: MIT
/* Snapshots of the mport, its endpoints and their channels. */
#include "kernel/core/internal.h"

/* Would channels be refused it? Opening it to see would latch a Tsi721's id. */
static bool mailbox_taken(const struct riovc_core *core)
{
	const u32 mailbox = core->config.mailbox;
	const struct raw_mailbox *box = &core->raw.boxes[mailbox];

	if (core->state != MAILBOX_CLOSED)
		return false;
	/* One that a program has left open is handed over. */
	if (box->queue || box->inbound || box->outbound)
		return box->queue;
	return core->ops->mailbox_claimed(core->host, mailbox);
}

int riovc_core_report(struct riovc_core *core,
		      struct riovc_mport_report *report)
{
	unsigned long flags;
	bool up;
	int error;
	u16 id;

	if (core->stopped)
		return -ENODEV;
	error = riovc_read_id(core, &id);
	if (!error)
		error = riovc_read_link(core, &up);
	if (error)
		return error;

	*report = (struct riovc_mport_report){
		.index = core->config.index,
		.identity = core->identity,
		.id = id,
		.id_bits = core->config.id_bits,
		.mailbox = core->config.mailbox,
		.mailbox_open = core->state == MAILBOX_OPEN,
		.mailbox_taken = mailbox_taken(core),
		.link_up = up,
		.endpoints = core->endpoint_count,
		.features = core->config.features,
		.grant_count = core->grant_count,
	};
	memcpy(report->grants, core->grants,
	       core->grant_count * sizeof(*core->grants));
	memcpy(report->name, core->name, sizeof(report->name));
	env_lock(&core->lock, flags);
	report->counters = core->counters;
	env_unlock(&core->lock, flags);
	return 0;
}

/* The list is in the order of the numbers. */
static const struct riovc_endpoint *endpoint_from(const struct riovc_core *core,
						  u64 number)
{
	const struct riovc_endpoint *endpoint;

	list_for_each_entry(endpoint, &core->endpoints, node)
		if (endpoint->number >= number)
			return endpoint;
	return NULL;
}

bool riovc_core_next_endpoint(struct riovc_core *core, u64 *cursor,
			      struct riovc_endpoint_report *report)
{
	const struct riovc_endpoint *endpoint = endpoint_from(core, *cursor);
	unsigned long flags;

	if (!endpoint)
		return false;

	*cursor = endpoint->number + 1ULL;
	*report = (struct riovc_endpoint_report){
		.mport = core->config.index,
		.endpoint = endpoint->number,
		.pid = endpoint->caller.pid,
		.uid = endpoint->caller.uid,
		.pool_size = endpoint->pool_size,
		.channels = endpoint->binding_count,
	};
	env_lock(&core->lock, flags);
	memcpy(report->drops, endpoint->drops, sizeof(report->drops));
	env_unlock(&core->lock, flags);
	return true;
}

static void report_channel(const struct riovc_endpoint *endpoint, u32 index,
			   struct riovc_channel_report *report)
{
	const struct riovc_binding *binding = endpoint->bindings[index];
	const struct riovc_status status = endpoint->status[index];
	unsigned long flags;

	env_lock(&endpoint->core->lock, flags);
	*report = (struct riovc_channel_report){
		.tx_frames = binding->tx_frames,
		.tx_bytes = binding->tx_bytes,
		.rx_frames = binding->rx_frames,
		.rx_bytes = binding->rx_bytes,
		.mport = endpoint->core->config.index,
		.endpoint = endpoint->number,
		.pid = endpoint->caller.pid,
		.peer = binding->peer ? binding->peer->id : RIOVC_ID_NONE,
		.state = status.state,
		.path = status.path,
		.window = status.window,
		.credit = status.credit,
		.retransmits = status.retransmits,
		.path_reason = status.path_reason,
		.receive_path = status.receive_path,
		.stored = status.stored[RIOVC_LANDING_FRAMES],
	};
	env_unlock(&endpoint->core->lock, flags);
	memcpy(report->name, binding->name, sizeof(report->name));
}

/* The cursor counts through every index of every endpoint number. */
bool riovc_core_next_channel(struct riovc_core *core, u64 *cursor,
			     struct riovc_channel_report *report)
{
	const struct riovc_endpoint *endpoint;

	list_for_each_entry(endpoint, &core->endpoints, node) {
		const u64 first = (u64)endpoint->number * RIOVC_BINDINGS_MAX;

		if (!endpoint->binding_count)
			continue;
		*cursor = max_t(u64, *cursor, first);
		while (*cursor < first + RIOVC_BINDINGS_MAX) {
			const u32 index = (*cursor)++ - first;

			if (endpoint->bindings[index]) {
				report_channel(endpoint, index, report);
				return true;
			}
		}
	}
	return false;
}
