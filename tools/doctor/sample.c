// SPDX-License-Identifier: MIT
/* The driver's counters, which anyone may read. */
#include <stdlib.h>

#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/doctor/gather.h"

struct sampling {
	struct evidence *evidence;
	bool first;
	u32 cursor; /* listings keep their order, so a search starts here */
};

s32 sample_mport_index(const struct evidence *evidence, u32 number)
{
	for_each_in(mport, evidence->mports)
		if (mport->index == number)
			return mport - evidence->mports.items;
	return NOWHERE;
}

static int sample_mport(const struct riovc_mport_info *info, void *user)
{
	const struct sampling *sampling = user;
	struct evidence *evidence = sampling->evidence;
	const s32 index = sample_mport_index(evidence, info->index);
	struct seen_mport *mport;

	if (sampling->first) {
		mport = list_grow(evidence->mports);
		/* As a bundle will have it. */
		mport->name = escape_text(info->name, false);
		mport->index = info->index;
		mport->port_index = NOWHERE;
	} else if (index != NOWHERE) {
		mport = &evidence->mports.items[index];
	} else {
		return 0;
	}

	mport->id = info->id;
	mport->mailbox = info->mailbox;
	mport->mailbox_open = info->mailbox_open;
	mport->mailbox_taken = info->mailbox_taken;
	mport->link_up = info->link_up;
	mport->after = (struct mport_sample){
		.rx_messages = info->rx_messages,
		.rx_interrupts = info->rx_interrupts,
		.rx_idle_interrupts = info->rx_idle_interrupts,
		.rx_polled = info->rx_polled,
		.port_writes = info->port_writes,
	};
	memcpy(mport->after.drops, info->drops, sizeof(mport->after.drops));
	if (sampling->first)
		mport->before = mport->after;
	return 0;
}

static int sample_endpoint(const struct riovc_endpoint_info *info, void *user)
{
	const struct sampling *sampling = user;
	struct evidence *evidence = sampling->evidence;
	const s32 mport = sample_mport_index(evidence, info->mport);
	struct seen_endpoint *endpoint;

	if (sampling->first && mport != NOWHERE && info->channels) {
		endpoint = list_grow(evidence->endpoints);
		endpoint->mport_index = mport;
		endpoint->number = info->endpoint;
		endpoint->pid = info->pid;
		memcpy(endpoint->before, info->drops, sizeof(endpoint->before));
	}
	for (u32 i = 0; i < evidence->endpoints.count; i++) {
		endpoint = &evidence->endpoints.items[i];
		if (endpoint->mport_index == mport &&
		    endpoint->number == info->endpoint)
			memcpy(endpoint->after, info->drops,
			       sizeof(endpoint->after));
	}
	return 0;
}

static struct seen_channel *find_channel(struct sampling *sampling,
					 const struct seen_channel *like)
{
	const struct evidence *evidence = sampling->evidence;
	const u32 count = evidence->channels.count;

	for (u32 i = 0; i < count; i++) {
		struct seen_channel *channel =
			&evidence->channels.items[sampling->cursor++ % count];

		if (channel->mport_index == like->mport_index &&
		    channel->endpoint == like->endpoint &&
		    channel->peer == like->peer &&
		    !strcmp(channel->name, like->name))
			return channel;
	}
	return NULL;
}

static int sample_channel(const struct riovc_channel_info *info, void *user)
{
	struct sampling *sampling = user;
	struct evidence *evidence = sampling->evidence;
	const struct channel_sample sample = {
		.tx_frames = info->tx_frames,
		.rx_frames = info->rx_frames,
		.stored = info->stored,
		.state = info->state,
		.retransmits = info->retransmits,
	};
	const struct seen_channel now = {
		.name = escape_text(info->name, false),
		.mport_index = sample_mport_index(evidence, info->mport),
		.peer = info->peer,
		.endpoint = info->endpoint,
		.pid = info->pid,
		.path = info->path,
		.window = info->window,
		.before = sample,
		.after = sample,
	};
	struct seen_channel *known;

	if (sampling->first && now.mport_index != NOWHERE) {
		*list_grow(evidence->channels) = now;
		return 0;
	}
	known = find_channel(sampling, &now);
	if (known)
		known->after = sample;
	free(now.name);
	return 0;
}

int sample_counters(struct evidence *evidence)
{
	struct sampling sampling = { .evidence = evidence,
				     .first = !evidence->mports.count };
	int error;

	/* Unless it is listed again. */
	for (u32 i = 0; i < evidence->channels.count; i++)
		evidence->channels.items[i].after.state = RIOVC_DEL;

	error = riovc_list_mports(RIOVC_ALL_MPORTS, sample_mport, &sampling);
	if (!error)
		error = riovc_list_endpoints(RIOVC_ALL_MPORTS, sample_endpoint,
					     &sampling);
	if (!error)
		error = riovc_list_channels(RIOVC_ALL_MPORTS, sample_channel,
					    &sampling);
	return library_status(error);
}
