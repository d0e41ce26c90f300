// SPDX-License-Identifier: MIT
/*
 * An mport's interrupts. A cause is a flag, so repeats merge, and causes that
 * are pending together come out in any order.
 */
#include "sim/model/internal.h"

#define STORM_PERIOD_NS (100 * NSEC_PER_USEC)

static void raise_line(struct model_mport *mport, enum model_line line)
{
	if (!mport->started || mport->raised[line] || !mport->causes[line])
		return;
	mport->raised[line] = true;
	mport->node->model->ops->raise(mport->handle, line);
}

static enum model_line line_of(const struct model_mport *mport, u32 cause)
{
	if (cause == CAUSE_DOORBELL)
		return mport->personality->doorbell_line;
	if (cause == CAUSE_PORT_WRITE)
		return MODEL_LINE_WORK;
	return cause == CAUSE_DMA ? MODEL_LINE_TASKLET : MODEL_LINE_IRQ;
}

void model_interrupt(struct model_mport *mport, u32 cause)
{
	const enum model_line line = line_of(mport, cause);

	mport->causes[line] |= cause & ~mport->masked;
	raise_line(mport, line);
}

/* What is pending of @causes, and any more, until a mailbox opens again. */
void model_interrupt_mask(struct model_mport *mport, u32 causes)
{
	mport->masked |= causes;
	mport->causes[MODEL_LINE_IRQ] &= ~causes;
	mport->causes[MODEL_LINE_WORK] &= ~causes;
	mport->causes[MODEL_LINE_TASKLET] &= ~causes;
}

/*
 * The Tsi721 driver overwrites its interrupt mask after it has announced the
 * mport. Without MSI-X, a mailbox that was opened by then stays deaf.
 */
void model_interrupt_unmask(struct model_mport *mport, u32 causes)
{
	const struct model_node *node = mport->node;

	if (node->flags & MODEL_NODE_REMOVED ||
	    (!mport->started && model_is_tsi721(node) &&
	     node->model->config.harsh))
		mport->masked |= causes;
	else
		mport->masked &= ~causes;
}

static void storm(struct model_timer *timer)
{
	struct model_mport *mport = container_of(timer, struct model_mport,
						 storm);
	struct model *model = mport->node->model;
	u32 i;

	if (mport->node->flags & MODEL_NODE_REMOVED)
		return;
	for (i = 0; i < mport->personality->mailboxes; i++)
		if (model_inbound_is_open(mport->node, i))
			model_inbound_announce(mport, i);
	model_timer_set(model, timer, model_clock(model) + STORM_PERIOD_NS);
}

void model_interrupt_fault(struct model_mport *mport,
			   enum model_interrupts fault)
{
	mport->silent = fault == MODEL_INTERRUPTS_SILENT;
	mport->storm.expire = storm;
	if (fault == MODEL_INTERRUPTS_STORM)
		storm(&mport->storm);
	else
		model_timer_cancel(mport->node->model, &mport->storm);
}

void model_start(struct model_node *node, void *handle)
{
	struct model_mport *mport = node->mport;
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	if (mport->started) {
		model_engines_stop(mport);
		model_windows_close(mport);
	}
	model_changed(node->model);
	mport->handle = handle;
	mport->started = true;
	memset(mport->raised, 0, sizeof(mport->raised));
	raise_line(mport, MODEL_LINE_IRQ);
	raise_line(mport, MODEL_LINE_WORK);
	raise_line(mport, MODEL_LINE_TASKLET);
	env_unlock(&node->model->lock, flags);
}

/* The number of one of the bits that are set in @causes. */
static u32 pick(struct model_node *node, u32 causes)
{
	u32 some = 0;

	if (causes & (causes - 1))
		some = causes & model_random(&node->random);
	return fls((some ?: causes) >> 1);
}

static void take(struct model_mport *mport, u32 *causes,
		 struct model_event *event)
{
	struct model_node *node = mport->node;
	const u32 bit = pick(node, *causes);
	const u32 mailbox = bit % MODEL_MAILBOXES;
	const struct model_outbound *box = &mport->outbound[mailbox];

	*causes &= ~(1U << bit);
	/* To clear all of it would cost every message a port-write's length. */
	event->kind = MODEL_EVENT_SENT;
	event->mailbox = mailbox;
	event->mailbox_argument = model_is_tsi721(node) ? (int)mailbox : -1;
	event->slot = -1;

	switch (1U << (bit - mailbox)) {
	case CAUSE_SENT:
		event->slot = box->reported & (box->ring.entries - 1);
		if (model_chance(&node->random, mport->quirks.stale_completion))
			*causes |= CAUSE_STALE << mailbox;
		break;
	case CAUSE_STALE:
		event->slot = box->stale & (box->ring.entries - 1);
		break;
	case CAUSE_RECEIVED:
		event->kind = MODEL_EVENT_RECEIVED;
		break;
	case CAUSE_PORT_WRITE:
		if (model_port_write_take(mport, event))
			*causes |= CAUSE_PORT_WRITE;
		break;
	default:
		if (model_doorbell_take(mport, event))
			*causes |= CAUSE_DOORBELL;
	}
}

bool model_next_event(struct model_node *node, enum model_line line,
		      struct model_event *event)
{
	struct model_mport *mport = node->mport;
	unsigned long flags;
	bool pending;

	env_lock(&node->model->lock, flags);
	pending = mport->started && mport->causes[line];
	if (pending && line == MODEL_LINE_TASKLET)
		pending = model_dma_take(mport, event);
	else if (pending)
		take(mport, &mport->causes[line], event);
	if (!pending)
		mport->raised[line] = false;
	env_unlock(&node->model->lock, flags);
	return pending;
}
