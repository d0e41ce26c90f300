// SPDX-License-Identifier: MIT
/*
 * The send ring. Links take turns, and within a link control frames go first
 * and then the flows take turns. A frame is made only when the ring has room
 * for it, so an ACK says what is true at the last moment.
 */
#include "lib/link/link.h"

/*
 * The ring is one queue for all peers. This keeps a slow link's data from
 * filling it, and bounds how long an ACK or a repair waits behind data.
 */
#define LINK_SHARE (256 * 1024)

static void join(struct list_head *node, struct list_head *queue)
{
	if (list_empty(node))
		list_add_tail(node, queue);
}

void flow_has_control(struct flow *flow)
{
	join(&flow->control, &flow->link->control);
	join(&flow->link->turn, flow->link->queue);
}

void flow_has_data(struct flow *flow)
{
	join(&flow->data, &flow->link->data);
	join(&flow->link->turn, flow->link->queue);
}

static void reclaim_up_to(struct endpoint *endpoint, u32 consumer)
{
	while (endpoint->send_reclaimed != consumer) {
		const struct send_slot *slot =
			&endpoint->slots[endpoint->send_reclaimed++ %
					 SEND_ENTRIES];

		if (!slot->cluster)
			continue;
		slot->link->ring_bytes -= slot->bytes;
		cluster_put(slot->cluster);
	}
}

static u32 in_ring(const struct endpoint *endpoint)
{
	return endpoint->send_producer - endpoint->send_reclaimed;
}

void endpoint_reclaim(struct endpoint *endpoint)
{
	u32 consumer;

	if (!in_ring(endpoint))
		return;
	/* Pairs with the driver's release, after it copied the frames. */
	consumer = smp_load_acquire(&endpoint->shared->tx.consumer);
	reclaim_up_to(endpoint, consumer);
}

void endpoint_stop(struct endpoint *endpoint)
{
	reclaim_up_to(endpoint, endpoint->send_producer);
}

static inline bool make_control(struct link *link, struct riovc_desc *desc)
{
	while (!list_empty(&link->control)) {
		struct flow *flow = list_first_entry(&link->control,
						     struct flow, control);

		desc->binding = flow->handle;
		if (flow->probe) {
			flow->probe = false;
			desc->type = RIOVC_FRAME_PROBE;
			desc->token = flow->asker;
			return true;
		}
		if (flow->ops->next_control(flow, desc))
			return true;
		list_del_init(&flow->control);
	}
	return false;
}

/* A reference to a cluster that the driver can see, with the same payload. */
static struct cluster *hold(struct pool *pool, struct cluster *cluster,
			    u32 length)
{
	struct cluster *copy;

	if (likely(cluster->pool == pool)) {
		cluster->references++;
		return cluster;
	}
	copy = pool_get_bounce(pool);
	memcpy(copy->data, cluster->data, length);
	return copy;
}

static bool make_data(struct link *link, struct riovc_desc *desc,
		      struct send_slot *slot)
{
	struct pool *pool = &link->endpoint->pool;

	if (link->ring_bytes >= LINK_SHARE || !pool->bounce)
		return false;

	while (!list_empty(&link->data)) {
		struct flow *flow = list_first_entry(&link->data, struct flow,
						     data);
		struct cluster *cluster = flow->ops->next_data(flow, desc);

		if (!cluster) {
			list_del_init(&flow->data);
			continue;
		}
		if (!list_empty(&flow->data))
			list_move_tail(&flow->data, &link->data);
		*slot = (struct send_slot){
			.cluster = hold(pool, cluster, desc->length),
			.link = link,
			.bytes = desc->length,
		};
		link->ring_bytes += desc->length;
		desc->binding = flow->handle;
		desc->offset = cluster_offset(slot->cluster);
		return true;
	}
	return false;
}

static bool make_frame(struct link *link)
{
	struct endpoint *endpoint = link->endpoint;
	const u32 index = endpoint->send_producer % SEND_ENTRIES;
	struct riovc_desc *desc = &endpoint->send_ring[index];
	struct send_slot *slot = &endpoint->slots[index];

	memset(desc, 0, offsetof(struct riovc_desc, body));
	slot->cluster = NULL;
	/* A flow that runs out of data may want to say so. */
	return make_control(link, desc) || make_data(link, desc, slot) ||
	       make_control(link, desc);
}

static void fill_ring(struct endpoint *endpoint)
{
	const struct link *first_refused = NULL;

	while (!list_empty(&endpoint->busy) &&
	       in_ring(endpoint) < SEND_ENTRIES) {
		struct link *link = list_first_entry(&endpoint->busy,
						     struct link, turn);

		if (link == first_refused)
			break;
		if (make_frame(link)) {
			endpoint->send_producer++;
			first_refused = NULL;
		} else if (!first_refused && !list_empty(&link->data)) {
			first_refused = link;
		}
		if (list_empty(&link->data) && list_empty(&link->control))
			list_del_init(&link->turn);
		else
			list_move_tail(&link->turn, &endpoint->busy);
	}
}

noinline __flatten void endpoint_transmit(struct endpoint *endpoint)
{
	struct riovc_shared *shared = endpoint->shared;
	struct port *port = endpoint->port;
	u32 wanted;

	if (endpoint->gone)
		return;

	do {
		const u32 before = endpoint->send_producer;

		fill_ring(endpoint);
		/* With more to send, be woken when half of the ring has gone. */
		wanted = list_empty(&endpoint->busy) ?
				 0 :
				 DIV_ROUND_UP(in_ring(endpoint), 2);
		/* Publishes the entries and their payloads. */
		smp_store_release(&shared->tx.producer,
				  endpoint->send_producer);
		WRITE_ONCE(shared->tx_wanted, wanted);
		/* Pairs with the driver's, after it stored consumer or tx_idle. */
		smp_mb();
		if (endpoint->send_producer != before &&
		    READ_ONCE(shared->tx_idle) && port->ops->kick(port)) {
			endpoint_fail(endpoint);
			return;
		}
		if (wanted)
			endpoint_reclaim(endpoint);
	} while (in_ring(endpoint) < wanted);
}
