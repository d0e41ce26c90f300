// SPDX-License-Identifier: MIT
/* Doorbells: sending them, and whose each one is that arrives. */
#include "kernel/core/internal.h"

/* The interrupt walks them all, as it does the RapidIO core's own list. */
#define SUBSCRIPTIONS_MAX 1024
/*
 * A receiver's hardware queues 512 and drops the rest without a word. So a
 * flood pauses, which also leaves the port to the driver's own doorbells.
 */
#define BURST_MAX 128
#define BURST_PAUSE_MS 1

/* A range, as it was claimed from the host. */
struct subscription {
	struct list_head node;
	struct queue *queue;
	u16 first;
	u16 last;
};

void riovc_ring(struct riovc_core *core, u16 destid, u16 info)
{
	trace_riovc_doorbell(core->config.index, destid, true);
	core->ops->ring(core->host, destid, info);
}

int riovc_doorbell_send(struct riovc_endpoint *endpoint,
			const struct riovc_doorbell *doorbell)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags;
	bool pause;
	int error;

	if (doorbell->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	error = riovc_check_destid(core, doorbell->destid, &endpoint->why);
	/* Just once, since reading the id costs more than the doorbell. */
	if (!error && !endpoint->has_rung)
		error = riovc_adopt_id(core, &endpoint->why);
	if (error)
		return error;
	endpoint->has_rung = true;

	env_lock(&core->lock, flags);
	riovc_ring(core, doorbell->destid, doorbell->info);
	pause = ++core->raw.burst == BURST_MAX;
	if (pause)
		core->raw.burst = 0;
	env_unlock(&core->lock, flags);
	if (pause)
		core->ops->sleep(core->host, BURST_PAUSE_MS);
	return 0;
}

/* A subscription to any of the values from @first to @last, or NULL. */
static struct subscription *find(const struct riovc_core *core, u32 first,
				 u32 last)
{
	struct subscription *subscription;

	list_for_each_entry(subscription, &core->raw.subscriptions, node)
		if (subscription->first <= last && first <= subscription->last)
			return subscription;
	return NULL;
}

static void deliver(struct riovc_core *core,
		    const struct riovc_doorbell *doorbell)
{
	const struct subscription *subscription = find(core, doorbell->info,
						       doorbell->info);
	struct riovc_doorbell *entry;

	if (!subscription)
		return;
	trace_riovc_doorbell(core->config.index, doorbell->source, false);
	entry = riovc_queue_reserve(subscription->queue, sizeof(*entry));
	if (!entry)
		return;
	*entry = *doorbell;
	riovc_queue_publish(subscription->queue);
}

void riovc_core_doorbell(struct riovc_core *core, u16 source, u16 target,
			 u16 info)
{
	const struct riovc_doorbell doorbell = { .source = source,
						 .destid = target,
						 .info = info };
	const u32 own = (u32)info - core->config.doorbell;
	unsigned long flags;

	/* The first few tell the ringer's mailbox. */
	if (own < MAILBOX_COUNT) {
		riovc_peer_doorbell(core, source, own);
		return;
	}

	env_lock(&core->lock, flags);
	if (own >= RIOVC_DOORBELL_COUNT)
		deliver(core, &doorbell);
	else if (core->state == MAILBOX_OPEN)
		riovc_direct_doorbell(core, source, info);
	riovc_wake_all(core);
	env_unlock(&core->lock, flags);
}

static void end(struct riovc_core *core, struct subscription *subscription)
{
	unsigned long flags;

	env_lock(&core->lock, flags);
	list_del(&subscription->node);
	env_unlock(&core->lock, flags);
	core->raw.subscription_count--;
	env_free(subscription);
}

static void give_back(struct riovc_core *core,
		      struct subscription *subscription)
{
	core->ops->release_doorbells(core->host, subscription->first,
				     subscription->last);
	end(core, subscription);
}

void riovc_unsubscribe(struct riovc_core *core, const struct queue *queue)
{
	struct subscription *subscription, *next;

	list_for_each_entry_safe(subscription, next, &core->raw.subscriptions,
				 node)
		if (!queue || subscription->queue == queue)
			give_back(core, subscription);
}

/* The driver's own are kept for it, even while it has not claimed them. */
static const char *holder(const struct riovc_core *core, u32 first, u32 last)
{
	const u32 own = core->config.doorbell;

	if (own <= last && first < own + RIOVC_DOORBELL_COUNT)
		return "the driver keeps 64 of those doorbells for channels; see the module's doorbell parameter";
	if (find(core, first, last))
		return "one of those doorbells is taken by another subscription";
	return NULL;
}

static int claim(struct queue *queue, u32 first, u32 last, const char **why)
{
	struct riovc_core *core = queue->region.endpoint->core;
	struct subscription *subscription;
	unsigned long flags;
	int error;

	*why = holder(core, first, last);
	if (*why)
		return -EBUSY;
	if (core->raw.subscription_count == SUBSCRIPTIONS_MAX)
		return riovc_refuse(
			why, -ENOSPC,
			"an mport has at most 1024 ranges of doorbells");
	subscription = env_zalloc(sizeof(*subscription));
	if (!subscription)
		return -ENOMEM;
	subscription->queue = queue;
	subscription->first = first;
	subscription->last = last;

	/* First, since one may arrive before the claim returns. */
	env_lock(&core->lock, flags);
	list_add_tail(&subscription->node, &core->raw.subscriptions);
	env_unlock(&core->lock, flags);
	core->raw.subscription_count++;

	error = core->ops->claim_doorbells(core->host, first, last);
	if (error)
		end(core, subscription);
	if (error == -EBUSY)
		*why = "one of those doorbells is taken by another driver, such as rionet";
	return error;
}

/* Nothing lists the taken values, so halve a range until it is free of them. */
static int claim_unclaimed(struct queue *queue, u32 first, u32 last,
			   const char **why)
{
	u32 span = last - first + 1;
	bool any = false;

	while (first <= last) {
		int error;

		span = min_t(u32, span, last - first + 1);
		error = claim(queue, first, first + span - 1, why);
		if (!error) {
			any = true;
			first += span;
			span = U32_MAX;
		} else if (error != -EBUSY) {
			return error;
		} else if (span > 1) {
			span /= 2;
		} else {
			first++;
		}
	}
	if (!any)
		return riovc_refuse(why, -EBUSY,
				    "every one of those doorbells is taken");
	*why = NULL;
	return 0;
}

int riovc_subscribe(struct riovc_endpoint *endpoint,
		    const struct riovc_subscribe *request)
{
	struct queue *queue = endpoint->queues[RIOVC_QUEUE_DOORBELLS];
	struct riovc_core *core = endpoint->core;
	const u32 count = core->raw.subscription_count;
	const char **why = &endpoint->why;
	int error;

	if (request->flags & ~RIOVC_SUBSCRIBE_UNCLAIMED)
		return riovc_refuse_reserved(why);
	if (request->first > request->last)
		return riovc_refuse(
			why, -EINVAL,
			"a range of doorbells does not end before it starts");
	if (!queue)
		return riovc_refuse(why, -EINVAL,
				    "the queue for doorbells must come first");
	if (!request->flags)
		return claim(queue, request->first, request->last, why);

	error = claim_unclaimed(queue, request->first, request->last, why);
	while (error && core->raw.subscription_count > count)
		give_back(core, list_last_entry(&core->raw.subscriptions,
						struct subscription, node));
	return error;
}
