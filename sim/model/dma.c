// SPDX-License-Identifier: MIT
/*
 * A Tsi721's DMA channels. Each runs one transfer at a time, and after one
 * that fails goes on to the next without a word.
 */
#include "sim/model/internal.h"

static struct model_descriptor *descriptor_at(struct model_channel *channel,
					      u32 position)
{
	return &channel->descriptors[position % MODEL_DMA_DEPTH];
}

static void begin(struct model_channel *channel)
{
	const struct model_descriptor *descriptor =
		descriptor_at(channel, channel->completed);
	const struct model_transfer *transfer = &descriptor->transfer;
	struct model_job job = {
		.cargo = transfer->kind == MODEL_NREAD ? CARGO_READ :
							 CARGO_WRITE,
		.kind = transfer->kind,
		.cursor = { transfer->extents },
		.address = transfer->address,
		.due = descriptor->ready,
		.destid = transfer->destid & model_id_mask(channel->mover.node),
	};
	u32 i;

	for (i = 0; i < transfer->count; i++)
		job.left += transfer->extents[i].length;
	if (!job.left)
		job.outcome = OUTCOME_LOCAL;
	model_mover_begin(&channel->mover, &job);
}

static void retire_failures(struct model_channel *channel)
{
	while (channel->retired != channel->completed &&
	       descriptor_at(channel, channel->retired)->failed)
		channel->retired++;
}

static void end(struct model_mover *mover, u64 now)
{
	struct model_channel *channel =
		container_of(mover, struct model_channel, mover);
	const bool failed = mover->job.outcome != OUTCOME_DONE;
	struct model_mport *mport = mover->node->mport;

	descriptor_at(channel, channel->completed++)->failed = failed;
	retire_failures(channel);
	if (mport->bridge) {
		channel->retired = channel->completed;
		mport->bridge->transferred(
			mport->handle, channel - mport->channels,
			failed ? MODEL_ENDED_BADLY : MODEL_ENDED_WELL);
	} else if (!failed) {
		model_interrupt(mport, CAUSE_DMA);
	}
	if (channel->completed != channel->submitted)
		begin(channel);
}

void model_dma_init(struct model_mport *mport)
{
	u32 i;

	for (i = 0; i < MODEL_DMA_CHANNELS; i++)
		model_mover_init(&mport->channels[i].mover, mport->node, end);
}

/* The channels take turns. False, and the cause is gone, if none has one. */
bool model_dma_take(struct model_mport *mport, struct model_event *event)
{
	u32 i;

	for (i = 1; i <= MODEL_DMA_CHANNELS; i++) {
		const u32 number = (mport->last_channel + i) %
				   MODEL_DMA_CHANNELS;
		struct model_channel *channel = &mport->channels[number];

		if (channel->retired == channel->completed)
			continue;
		event->kind = MODEL_EVENT_DMA;
		event->argument = descriptor_at(channel, channel->retired++)
					  ->transfer.argument;
		retire_failures(channel);
		mport->last_channel = number;
		return true;
	}
	mport->causes[MODEL_LINE_TASKLET] = 0;
	return false;
}

static void abort_channel(struct model_channel *channel)
{
	model_mover_abort(&channel->mover);
	channel->completed = channel->submitted;
	channel->retired = channel->submitted;
}

/* Nothing that the mport has started touches memory after this. */
void model_engines_stop(struct model_mport *mport)
{
	u32 i;

	for (i = 0; i < MODEL_DMA_CHANNELS; i++)
		abort_channel(&mport->channels[i]);
	model_mover_abort(&mport->stores);
	model_mover_abort(&mport->bells);
}

static int submit(struct model_channel *channel,
		  const struct model_transfer *transfer, u32 *number)
{
	const struct model_node *node = channel->mover.node;
	const u64 now = model_link_time(node->model);

	if (channel->submitted - channel->retired == MODEL_DMA_DEPTH)
		return -EBUSY;
	*descriptor_at(channel, channel->submitted) =
		(struct model_descriptor){ *transfer, now, false };
	*number = ++channel->submitted;

	if (node->mport->stopped) {
		abort_channel(channel);
	} else if (!channel->mover.busy) {
		begin(channel);
		model_mover_run(&channel->mover, now);
	}
	return 0;
}

int model_dma_submit(struct model_node *node, u32 channel,
		     const struct model_transfer *transfer, u32 *number)
{
	unsigned long flags;
	int error;

	if (!(model_services(node) & MODEL_HAS_DMA))
		return -ENODEV;
	if (channel >= MODEL_DMA_CHANNELS || transfer->kind > MODEL_NWRITE_R)
		return -EINVAL;

	env_lock(&node->model->lock, flags);
	error = submit(&node->mport->channels[channel], transfer, number);
	env_unlock(&node->model->lock, flags);
	return error;
}

static u32 read_index(struct model_node *node, const u32 *index)
{
	unsigned long flags;
	u32 value;

	env_lock(&node->model->lock, flags);
	value = *index;
	env_unlock(&node->model->lock, flags);
	return value;
}

u32 model_dma_completed(struct model_node *node, u32 channel)
{
	return read_index(node, &node->mport->channels[channel].completed);
}

u32 model_dma_retired(struct model_node *node, u32 channel)
{
	return read_index(node, &node->mport->channels[channel].retired);
}

void model_dma_abort(struct model_node *node, u32 channel)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	abort_channel(&node->mport->channels[channel]);
	env_unlock(&node->model->lock, flags);
}
