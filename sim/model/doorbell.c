// SPDX-License-Identifier: MIT
/* Doorbells. They pass the mailboxes' queues, and nobody hears of a loss. */
#include "sim/model/internal.h"

/* There and back, where links take no time. */
#define UNTIMED_ROUND_TRIP_NS (2 * NSEC_PER_USEC)

static struct model_doorbell *doorbell_at(struct model_mport *mport,
					  u32 position)
{
	return &mport->doorbells[position % DOORBELL_QUEUE];
}

/* Takes one, and returns whether there are more. */
bool model_doorbell_take(struct model_mport *mport, struct model_event *event)
{
	const struct model_doorbell *doorbell =
		doorbell_at(mport, mport->doorbell_head++);

	event->kind = MODEL_EVENT_DOORBELL;
	event->source = doorbell->source;
	event->target = doorbell->target;
	event->info = doorbell->info;
	return mport->doorbell_head != mport->doorbell_tail;
}

/* False if the queue is full. */
static bool enqueue(struct model_mport *mport,
		    const struct model_flight *flight, u16 info)
{
	if (mport->bridge)
		return !mport->stopped &&
		       mport->bridge->ring(mport->handle, flight->source,
					   flight->destid, info);
	if (mport->doorbell_tail - mport->doorbell_head ==
	    mport->personality->doorbells)
		return false;

	*doorbell_at(mport, mport->doorbell_tail++) = (struct model_doorbell){
		.source = flight->source,
		.target = flight->destid,
		.info = info,
	};
	model_interrupt(mport, CAUSE_DOORBELL);
	return true;
}

enum model_outcome model_doorbell_land(const struct model_flight *flight,
				       u16 info)
{
	struct model_node *target = flight->target;
	struct model_device *device = target->device;
	struct model_mport *mport = target->mport;

	if (device && device->type->ring && !device->type->ring(device, info)) {
		target->counters.refused++;
		return OUTCOME_ERROR;
	}
	if (mport && !enqueue(mport, flight, info)) {
		target->counters.lost_doorbells++;
		return OUTCOME_RETRY;
	}

	target->counters.rx_doorbells++;
	return OUTCOME_DONE;
}

static bool overruns_pending(struct model_node *node)
{
	const struct model_mport *mport = node->mport;
	const struct model *model = node->model;

	return mport->quirks.lose_doorbell &&
	       model->ops->now(model->host) < mport->pending_until &&
	       model_chance(&node->random, mport->quirks.lose_doorbell);
}

static void await_response(struct model_node *node,
			   const struct model_flight *flight)
{
	struct model_mport *mport = node->mport;
	const struct model *model = node->model;
	u64 back = MODEL_NEVER;

	if (flight->target)
		back = model_reply(node, flight, OUTCOME_DONE, flight->arrival);
	if (back == MODEL_NEVER && flight->copies)
		model_sender_learns(node, flight, OUTCOME_SILENCE);

	if (model->config.timed)
		mport->pending_until = back == MODEL_NEVER ? flight->arrival :
							     back;
	else if (mport->quirks.lose_doorbell)
		mport->pending_until = model_after(model, 0,
						   UNTIMED_ROUND_TRIP_NS);
}

static void ring(struct model_node *node, u16 destid, u16 info)
{
	const struct model_flight flight = { .cargo = CARGO_DOORBELL,
					     .destid = destid };
	struct model_mover *bells = &node->mport->bells;
	const u64 now = model_link_time(node->model);
	struct model_packet *packet = NULL;

	node->counters.tx_doorbells++;
	if (!overruns_pending(node))
		packet = model_mover_pack(bells, &flight, now);
	if (!packet) {
		node->counters.lost_doorbells++;
		return;
	}

	packet->info = info;
	model_mover_send(bells, packet, now);
	await_response(node, &packet->flight);
	model_linger(node, &packet->flight);
	model_mover_run(bells, 0);
}

void model_ring(struct model_node *node, u16 destid, u16 info)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	ring(node, destid & model_id_mask(node), info);
	env_unlock(&node->model->lock, flags);
}
