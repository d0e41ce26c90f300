// SPDX-License-Identifier: MIT
/* The model's timers: a heap, on top of the one that the host provides. */
#include "sim/model/internal.h"

static void place(struct model *model, struct model_timer *timer, u32 position)
{
	model->heap[position] = timer;
	timer->position = position;
}

/* Put @timer where it belongs, starting from the hole at @position. */
static void settle(struct model *model, struct model_timer *timer, u32 position)
{
	struct model_timer **heap = model->heap;
	u32 child;

	while (position > 1 && heap[position / 2]->deadline > timer->deadline) {
		place(model, heap[position / 2], position);
		position /= 2;
	}
	while ((child = position * 2) <= model->timers) {
		if (child < model->timers &&
		    heap[child + 1]->deadline < heap[child]->deadline)
			child++;
		if (heap[child]->deadline >= timer->deadline)
			break;
		place(model, heap[child], position);
		position = child;
	}
	place(model, timer, position);
}

static void request(struct model *model, u64 deadline)
{
	model->requested = deadline;
	model->ops->request_timer(model->host, deadline);
}

void model_timer_set(struct model *model, struct model_timer *timer,
		     u64 deadline)
{
	timer->deadline = deadline;
	settle(model, timer, timer->position ?: ++model->timers);
	if (deadline < model->requested)
		request(model, deadline);
}

/* The host's timer stays: firing for nothing is cheaper than moving it. */
void model_timer_cancel(struct model *model, struct model_timer *timer)
{
	const u32 position = timer->position;
	struct model_timer *last;

	if (!position)
		return;
	timer->position = 0;
	last = model->heap[model->timers--];
	if (last != timer)
		settle(model, last, position);
}

void model_run_timers(struct model *model)
{
	unsigned long flags;
	u64 now;

	env_lock(&model->lock, flags);
	now = model->ops->now(model->host);
	/* One request at the end stands for any that the timers would make. */
	model->requested = 0;
	while (model->timers && model->heap[1]->deadline <= now) {
		struct model_timer *timer = model->heap[1];

		model_timer_cancel(model, timer);
		timer->expire(timer);
	}
	request(model, model->timers ? model->heap[1]->deadline : MODEL_NEVER);
	env_unlock(&model->lock, flags);
}
