// SPDX-License-Identifier: MIT
/*
 * Links, and whether their peers live.
 *
 * A link probes its peer's driver once a round, however many flows it has. The
 * answer carries a generation, which changes whenever a binding to us ends. We
 * may have missed the notice of that, so every flow is then doubted, and probed
 * until it has an answer of its own. A GONE carries no generation, and so
 * counts as a change.
 *
 * Silence is counted in rounds and not by the clock, so that a process which
 * was itself stopped does not take its peers for dead.
 */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/link/link.h"

#define ROUNDS_MIN 10
#define ROUND_MAX NSEC_PER_SEC
/*
 * The last round is cut into this many. The first probe after an outage only
 * has the driver call the peer, so one more would not find it.
 */
#define LAST_ROUND_PARTS 10

static u64 round_length(const struct link *link)
{
	const u64 timeout = link->endpoint->engine->peer_timeout;
	const u64 whole = min_t(u64, ROUND_MAX, timeout / ROUNDS_MIN);

	return link->silence + whole < timeout ? whole :
						 whole / LAST_ROUND_PARTS;
}

static void schedule_round(struct link *link)
{
	struct engine *engine = link->endpoint->engine;

	timer_by(&engine->timers, &link->timer,
		 engine->now + round_length(link));
}

static void set_doubted(struct flow *flow, bool doubted)
{
	if (flow->doubted == doubted)
		return;
	flow->doubted = doubted;
	if (doubted)
		flow->link->doubted++;
	else
		flow->link->doubted--;
}

void flow_probe(struct flow *flow)
{
	flow->probe = true;
	flow_has_control(flow);
}

static void give_up(struct link *link)
{
	struct flow *flow, *next;

	list_for_each_entry_safe(flow, next, &link->flows, node)
		if (flow->watched)
			flow->ops->event(flow, FLOW_PEER_LOST);
}

static void run_round(struct timer *timer)
{
	struct link *link = container_of(timer, struct link, timer);
	const struct engine *engine = link->endpoint->engine;
	bool probed = false;
	struct flow *flow;

	if (link->silence >= engine->peer_timeout) {
		give_up(link);
		return;
	}

	/* Here and not at each GONE, since a death brings one for every flow. */
	if (link->recheck)
		list_for_each_entry(flow, &link->flows, node)
			set_doubted(flow, flow->watched);
	link->recheck = false;

	list_for_each_entry(flow, &link->flows, node) {
		if (link->doubted ? !flow->doubted : !flow->watched)
			continue;
		flow_probe(flow);
		probed = true;
		if (!link->doubted)
			break;
	}
	if (probed)
		schedule_round(link);
	link->silence += round_length(link);
}

void link_alive(struct flow *flow, const struct riovc_desc *desc)
{
	struct link *link = flow->link;
	struct flow *other;
	u32 generation;

	flow->answered = true;
	if (!flow->watched)
		return;
	/* Only compared, so its byte order does not matter. */
	memcpy(&generation, desc->body, sizeof(generation));
	if (generation != link->generation)
		list_for_each_entry(other, &link->flows, node)
			set_doubted(other, other->watched);
	link->generation = generation;
	set_doubted(flow, false);
}

void link_gone(struct flow *flow)
{
	if (flow->link)
		flow->link->recheck = true;
	flow->ops->event(flow, FLOW_PEER_LOST);
}

void flow_watch(struct flow *flow, bool watched)
{
	flow->watched = watched;
	flow->probe = false;
	set_doubted(flow, watched);
	if (!watched)
		return;
	flow->link->silence = 0;
	schedule_round(flow->link);
}

static struct link *find(const struct endpoint *endpoint, u16 peer)
{
	struct link *link = endpoint->links[peer % LINK_BUCKETS];

	while (link && link->peer != peer)
		link = link->next;
	return link;
}

void link_hello(struct endpoint *endpoint, u16 peer)
{
	const struct link *link = find(endpoint, peer);
	struct flow *flow, *next;

	if (link)
		list_for_each_entry_safe(flow, next, &link->flows, node)
			flow->ops->event(flow, FLOW_PEER_BACK);
}

static void init_queues(struct link *link, struct list_head *queue)
{
	link->queue = queue;
	INIT_LIST_HEAD(&link->flows);
	INIT_LIST_HEAD(&link->control);
	INIT_LIST_HEAD(&link->data);
	INIT_LIST_HEAD(&link->turn);
}

/* A link lasts as long as its endpoint, since the send ring refers to it. */
static struct link *create(struct endpoint *endpoint, u16 peer)
{
	struct link *link = calloc(1, sizeof(*link));

	if (!link ||
	    timer_add(&endpoint->engine->timers, &link->timer, run_round)) {
		free(link);
		return NULL;
	}
	link->endpoint = endpoint;
	link->peer = peer;
	init_queues(link, &endpoint->busy);
	link->next = endpoint->links[peer % LINK_BUCKETS];
	endpoint->links[peer % LINK_BUCKETS] = link;
	return link;
}

int flow_attach(struct flow *flow, u16 peer)
{
	flow->link = find(flow->endpoint, peer);
	if (!flow->link)
		flow->link = create(flow->endpoint, peer);
	if (!flow->link)
		return fail_memory();
	list_add_tail(&flow->node, &flow->link->flows);
	return 0;
}

void flow_attach_trunk(struct flow *flow, struct endpoint *endpoint,
		       struct link *link, struct riovc_status *status)
{
	init_queues(link, &endpoint->engine->trunks);
	*flow = (struct flow){ .endpoint = endpoint,
			       .link = link,
			       .status = status };
	INIT_LIST_HEAD(&flow->control);
	INIT_LIST_HEAD(&flow->data);
	INIT_LIST_HEAD(&flow->awake);
}

void flow_detach(struct flow *flow)
{
	if (!flow->link)
		return;
	flow_watch(flow, false);
	list_del(&flow->node);
	list_del_init(&flow->control);
	list_del_init(&flow->data);
	flow->link = NULL;
}

void links_free(struct endpoint *endpoint)
{
	unsigned int i;

	for (i = 0; i < LINK_BUCKETS; i++) {
		while (endpoint->links[i]) {
			struct link *link = endpoint->links[i];

			endpoint->links[i] = link->next;
			timer_remove(&endpoint->engine->timers, &link->timer);
			free(link);
		}
	}
}
