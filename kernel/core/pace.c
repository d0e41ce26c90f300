// SPDX-License-Identifier: MIT
/*
 * When a queue's entries are worth a wake-up. Once they are due they stay so
 * until the queue is empty. The driver is not told of that, but sees it at the
 * next entry, which then finds itself alone.
 */
#include "kernel/core/internal.h"

struct level {
	u32 held;
	u32 entries;
};

static struct level level_of(const struct riovc_endpoint *endpoint,
			     enum riovc_queue_kind kind)
{
	const struct queue *queue = endpoint->queues[kind];
	struct level level = {};

	if (queue) {
		level.held = queue->done.own -
			     READ_ONCE(queue->head->done.consumer);
		level.entries = queue->done.entries;
	} else if (kind == RIOVC_QUEUE_FRAMES && endpoint->shared) {
		level.held = endpoint->rx.own -
			     READ_ONCE(endpoint->shared->rx.consumer);
		level.entries = endpoint->rx.entries;
	}
	return level;
}

void riovc_pace_init(struct pace *pace)
{
	pace->events = 1;
	pace->microseconds = 0;
	pace->timing = false;
	WRITE_ONCE(pace->due, true);
}

/* Decide on the entries that are held. @due if that is already decided. */
static void weigh(struct riovc_endpoint *endpoint, enum riovc_queue_kind kind,
		  struct level level, bool due)
{
	struct pace *pace = &endpoint->paces[kind];

	if (pace->events &&
	    (level.held >= pace->events || level.held >= level.entries / 2))
		due = true;
	WRITE_ONCE(pace->due, due);

	if (due) {
		pace->timing = false;
		riovc_wake_later(endpoint);
	} else if (pace->events && pace->microseconds && !pace->timing) {
		pace->timing = true;
		endpoint->core->ops->request_pace(endpoint->file, kind,
						  pace->microseconds);
	}
}

void riovc_pace_count(struct riovc_endpoint *endpoint,
		      enum riovc_queue_kind kind, bool urgent)
{
	const struct level level = level_of(endpoint, kind);
	struct pace *pace = &endpoint->paces[kind];
	const bool first = level.held <= 1;

	if (first)
		pace->timing = false;
	weigh(endpoint, kind, level, urgent || (pace->due && !first));
}

void riovc_endpoint_pace_over(struct riovc_endpoint *endpoint,
			      enum riovc_queue_kind kind)
{
	struct pace *pace = &endpoint->paces[kind];
	struct riovc_core *core = endpoint->core;
	unsigned long flags;

	env_lock(&core->lock, flags);
	if (pace->timing && level_of(endpoint, kind).held) {
		WRITE_ONCE(pace->due, true);
		core->ops->notify(endpoint->file);
	}
	pace->timing = false;
	env_unlock(&core->lock, flags);
}

int riovc_pace_set(struct riovc_endpoint *endpoint,
		   const struct riovc_pace *request)
{
	struct riovc_core *core = endpoint->core;
	enum riovc_queue_kind kind;
	unsigned long flags;
	struct level level;
	struct pace *pace;

	if (request->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	if (request->kind >= RIOVC_QUEUE_KINDS)
		return riovc_refuse(&endpoint->why, -EINVAL,
				    "there is no such kind of queue");
	if (request->microseconds > RIOVC_PACE_MICROSECONDS_MAX)
		return riovc_refuse(
			&endpoint->why, -EINVAL,
			"a wake-up is put off by at most 1000000 microseconds");
	kind = array_index_nospec(request->kind, RIOVC_QUEUE_KINDS);
	pace = &endpoint->paces[kind];

	env_lock(&core->lock, flags);
	pace->events = request->events;
	pace->microseconds = request->microseconds;
	pace->timing = false;
	level = level_of(endpoint, kind);
	if (level.held)
		weigh(endpoint, kind, level, pace->due);
	else
		WRITE_ONCE(pace->due, pace->events == 1);
	riovc_wake_all(core);
	env_unlock(&core->lock, flags);
	return 0;
}
