// SPDX-License-Identifier: MIT
/* All that an end's future depends on, in the library and in the driver. */
#include <assert.h>

#include "kernel/core/internal.h"
#include "lib/channel/channel.h"
#include "selftests/support/virtual_search.h"

/* Back-offs only order the time-outs, and the search takes every order. */
#define BACK_OFF (16 * NSEC_PER_MSEC)
/* The sender tells no higher count from this one. */
#define FRUITLESS_ENOUGH 4
#define QUEUED_MAX 16

/* Counts that only measure time would never let a state come again. */
void end_forget_time(const struct end *end)
{
	struct riovc_channel *channel = end->channel;

	channel->retry_delay = BACK_OFF;
	channel->sender.patience = BACK_OFF;
	channel->sender.fruitless = min_t(u32, channel->sender.fruitless,
					  FRUITLESS_ENOUGH);
	channel->handshake_silence = 0;
	channel->flow.answered = false;
	if (channel->flow.link)
		channel->flow.link->silence = 0;
}

/* The channel is copied whole, so that a new field counts by itself. */
struct likeness {
	struct riovc_channel channel;
	struct view view;
	u32 side;
	u32 tokens;
	u32 generation;
	u32 peer_token;
	u32 link_generation;
	bool has_peer, has_link, recheck, probing;
	u32 queued_count;
	struct {
		u32 sequence, order, length;
		u8 queue, flags, bytes[2];
	} queued[QUEUED_MAX];
};

static void describe_buf(struct likeness *likeness, const struct riovc_buf *buf,
			 u8 queue)
{
	const bool sending = queue < 2;

	for (; buf; buf = buf->next) {
		typeof(*likeness->queued) *entry =
			&likeness->queued[likeness->queued_count];

		assert(likeness->queued_count < QUEUED_MAX);
		likeness->queued_count++;
		entry->queue = queue;
		entry->sequence = buf->sequence;
		entry->length = buf->size;
		/* Only in flight; an M_BLK keeps what it last had. */
		entry->order = queue ? 0 : buf->order;
		entry->flags = sending ? buf->flags : buf->flags & MBLK_MORE;
		memcpy(entry->bytes, buf->cluster->data,
		       min_t(u32, buf->size, sizeof(entry->bytes)));
	}
}

static void describe_queues(struct likeness *likeness,
			    const struct riovc_channel *channel)
{
	const struct list_head *const queues[] = { &channel->sender.flight,
						   &channel->sender.unsent,
						   &channel->receiver.ready,
						   &channel->receiver.early };
	const struct riovc_buf *buf;

	for (u32 i = 0; i < ARRAY_SIZE(queues); i++)
		list_for_each_entry(buf, queues[i], node)
			describe_buf(likeness, buf, i);
	describe_buf(likeness, channel->receiver.partial, ARRAY_SIZE(queues));
	assert(channel->sender.repair == &channel->sender.flight);
}

#define BLANK(field) memset(&(field), 0, sizeof(field))

/* Addresses, statistics, and how far off each deadline is. */
static void blank_accidents(struct riovc_channel *copy)
{
	copy->flow = (struct flow){ .asker = copy->flow.asker,
				    .watched = copy->flow.watched,
				    .doubted = copy->flow.doubted };
	copy->retry_at = copy->retry_at == PORT_NEVER;
	copy->sender.poll_at = copy->sender.poll_at == PORT_NEVER;
	copy->acker.ack_at = copy->acker.ack_at == PORT_NEVER;
	/* With no HOST, it never has an order. */
	copy->claim = NULL;
	copy->sender.repair = NULL;
	copy->receiver.partial = NULL;
	copy->receiver.partial_last = NULL;
	BLANK(copy->timer);
	BLANK(copy->sender.unsent);
	BLANK(copy->sender.flight);
	BLANK(copy->receiver.ready);
	BLANK(copy->receiver.early);
	BLANK(copy->cut.parked);
	BLANK(copy->node);
	BLANK(copy->signalled);
	BLANK(copy->refused);
	BLANK(copy->stats);
}

static void describe_channel(struct likeness *likeness, const struct end *end)
{
	const struct riovc_channel *channel = end->channel;
	const struct link *link = channel->flow.link;
	const struct riovc_binding *binding = riovc_binding_by_handle(
		list_first_entry(&end->core->endpoints, struct riovc_endpoint,
				 node),
		channel->flow.handle);

	memcpy(&likeness->channel, channel, sizeof(*channel));
	blank_accidents(&likeness->channel);
	describe_queues(likeness, channel);
	likeness->peer_token = binding->peer_token;
	likeness->has_peer = binding->peer;
	likeness->has_link = link;

	/* The link outlasts the flow's part in it. */
	link = channel->flow.endpoint->links[!end->side];
	if (!link)
		return;
	likeness->link_generation = link->generation;
	likeness->recheck = link->recheck;
	likeness->probing = link->timer.due != PORT_NEVER;
}

XXH128_hash_t end_fingerprint(const struct end *end)
{
	struct likeness likeness;

	BLANK(likeness);
	likeness.view = end->view;
	likeness.side = end->side;
	likeness.tokens = end->tokens;
	likeness.generation = riovc_peer_get(end->core, !end->side)->generation;
	if (end->channel)
		describe_channel(&likeness, end);
	return XXH3_128bits(&likeness, sizeof(likeness));
}
