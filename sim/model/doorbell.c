// SPDX-License-Identifier: MIT
/* Doorbells. They pass the mailboxes' queues, and nobody hears of a loss. */
#include "sim/model/internal.h"

static struct model_doorbell *doorbell_at(struct model_mport *mport,
					  u32 position)
{
	return &mport->doorbells[position % DOORBELL_QUEUE];
}

static void land(struct model_mport *mport)
{
	struct model *model = mport->node->model;
	const u64 now = model_link_time(model);

	while (mport->doorbell_landed != mport->doorbell_tail) {
		const u64 arrival =
			doorbell_at(mport, mport->doorbell_landed)->arrival;

		if (arrival > now) {
			model_timer_set(model, &mport->doorbell_timer, arrival);
			return;
		}
		mport->doorbell_landed++;
		mport->node->counters.rx_doorbells++;
		model_interrupt(mport, CAUSE_DOORBELL);
	}
}

static void expire(struct model_timer *timer)
{
	land(container_of(timer, struct model_mport, doorbell_timer));
}

void model_doorbell_init(struct model_mport *mport)
{
	mport->doorbell_timer.expire = expire;
}

/* Takes one that has landed, and returns whether there are more. */
bool model_doorbell_take(struct model_mport *mport, struct model_event *event)
{
	const struct model_doorbell *doorbell =
		doorbell_at(mport, mport->doorbell_head++);

	event->kind = MODEL_EVENT_DOORBELL;
	event->source = doorbell->source;
	event->target = doorbell->target;
	event->info = doorbell->info;
	return mport->doorbell_head != mport->doorbell_landed;
}

static void enqueue(struct model_node *sender,
		    const struct model_flight *flight, u16 info)
{
	struct model_node *target = flight->target;
	struct model_mport *mport = target->mport;

	if (!mport) {
		target->counters.rx_doorbells++;
		return;
	}
	if (mport->doorbell_tail - mport->doorbell_head == DOORBELL_QUEUE) {
		target->counters.lost_doorbells++;
		return;
	}

	sender->mport->rung = mport;
	sender->mport->rung_position = mport->doorbell_tail;
	*doorbell_at(mport, mport->doorbell_tail++) = (struct model_doorbell){
		.arrival = flight->arrival,
		.source = model_own_id(sender),
		.target = flight->destid,
		.info = info,
	};
	land(mport);
}

static bool overruns_pending(struct model_node *node)
{
	struct model_mport *mport = node->mport;
	const struct model_mport *rung = mport->rung;

	return rung && (s32)(mport->rung_position - rung->doorbell_head) >= 0 &&
	       model_chance(&node->random, mport->quirks.lose_doorbell);
}

static void ring(struct model_node *node, u16 destid, u16 info)
{
	struct model_flight flight = { .destid = destid };

	node->counters.tx_doorbells++;
	if (overruns_pending(node)) {
		node->counters.lost_doorbells++;
		return;
	}

	node->mport->rung = NULL;
	model_launch(node, &flight, model_link_time(node->model));
	if (!flight.target)
		return;
	for (; flight.copies; flight.copies--)
		enqueue(node, &flight, info);
	model_respond(node, &flight);
}

void model_ring(struct model_node *node, u16 destid, u16 info)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	ring(node, destid & model_id_mask(node), info);
	env_unlock(&node->model->lock, flags);
}
