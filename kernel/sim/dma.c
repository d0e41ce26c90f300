// SPDX-License-Identifier: GPL-2.0-only
/*
 * A Tsi721's DMA channels as a dmaengine device, with the habits of its driver.
 * Where that would hang or corrupt memory, this records a violation.
 */
#include "kernel/sim/sim.h"

#include <linux/dmaengine.h>
#include <linux/interrupt.h>
#include <linux/slab.h>

#include "kernel/sim/account.h"

#define INLINE_EXTENTS 32
#define CALLBACK_BUDGET 64

struct descriptor {
	struct dma_async_tx_descriptor public;
	struct list_head link;
	struct model_transfer transfer;
	struct scatterlist *list;
	unsigned int entries;
	u64 digest; /* of the list, when it was prepared */
	u32 number; /* the model's */
	struct model_extent *spilled; /* if there are too many for below */
	struct model_extent extents[INLINE_EXTENTS];
};

struct channel {
	struct dma_chan public;
	struct sim_dma *dma;
	struct descriptor *descriptors;
	struct list_head spare;
	struct list_head queue;
	bool active;
	bool dead; /* it was terminated while busy */
	int terminator; /* the CPU that runs callbacks for that, or -1 */
};

struct sim_dma {
	spinlock_t lock; /* guards the channels */
	struct sim_port *port;
	struct channel channels[MODEL_DMA_CHANNELS];
	struct irq_work interrupt;
	struct tasklet_struct tasklet;
	bool stopped; /* its interrupts are, so nothing completes */
};

static struct channel *to_channel(struct dma_chan *public)
{
	return container_of(public, struct channel, public);
}

static u32 index_of(const struct channel *channel)
{
	return channel - channel->dma->channels;
}

static void accuse(const struct channel *channel,
		   enum model_violation_kind kind)
{
	model_accuse(channel->dma->port->node, kind, index_of(channel));
}

/* The real lock only keeps tasklets out, and is held across a terminate. */
static unsigned long lock(struct channel *channel)
	__acquires(&channel->dma->lock)
{
	unsigned long flags;

	if (in_hardirq() || irqs_disabled())
		accuse(channel, MODEL_DMA_CONTEXT);
	spin_lock_irqsave(&channel->dma->lock, flags);
	if (channel->terminator == smp_processor_id())
		accuse(channel, MODEL_DMA_DEADLOCK);
	return flags;
}

static void unlock(struct channel *channel, unsigned long flags)
	__releases(&channel->dma->lock)
{
	spin_unlock_irqrestore(&channel->dma->lock, flags);
}

/* It is the next to be handed out, with its callback still set. */
static void recycle(struct channel *channel, struct descriptor *descriptor)
{
	kfree(descriptor->spilled);
	descriptor->spilled = NULL;
	list_move(&descriptor->link, &channel->spare);
}

/* A transfer that failed completes its cookie as any other does. */
static void reap(struct channel *channel)
{
	struct descriptor *descriptor, *next;
	u32 retired;

	if (list_empty(&channel->queue) || channel->dead ||
	    channel->dma->stopped)
		return;
	retired = model_dma_retired(channel->dma->port->node,
				    index_of(channel));
	list_for_each_entry_safe(descriptor, next, &channel->queue, link) {
		if ((s32)(retired - descriptor->number) < 0)
			break;
		channel->public.completed_cookie = descriptor->public.cookie;
		recycle(channel, descriptor);
	}
}

static u64 digest(struct scatterlist *entry, unsigned int entries)
{
	u64 sum = 0;

	for (; entry && entries--; entry = sg_next(entry))
		sum = sum * 31 + sg_dma_address(entry) + sg_dma_len(entry);
	return sum;
}

/* Returns false if there was no event. */
static bool call_back(struct sim_dma *dma)
{
	dma_async_tx_callback callback = NULL;
	struct model_event event;
	void *parameter = NULL;
	bool found;

	spin_lock_irq(&dma->lock);
	found = sim_accounted(
		model_next_event(dma->port->node, MODEL_LINE_TASKLET, &event));
	if (found) {
		struct descriptor *done = event.argument;
		struct channel *channel = to_channel(done->public.chan);

		if (digest(done->list, done->entries) != done->digest)
			accuse(channel, MODEL_DMA_LIST_CHANGED);
		if (done->public.flags & DMA_PREP_INTERRUPT)
			callback = done->public.callback;
		parameter = done->public.callback_param;
		reap(channel);
	}
	spin_unlock_irq(&dma->lock);

	if (callback)
		callback(parameter);
	return found;
}

static void run_tasklet(struct tasklet_struct *tasklet)
{
	struct sim_dma *dma = container_of(tasklet, struct sim_dma, tasklet);
	unsigned int count;

	for (count = 0; count < CALLBACK_BUDGET; count++)
		if (!call_back(dma))
			return;
	tasklet_hi_schedule(tasklet);
}

static void handle_interrupt(struct irq_work *work)
{
	tasklet_hi_schedule(
		&container_of(work, struct sim_dma, interrupt)->tasklet);
}

void sim_dma_raise(struct sim_port *port)
{
	irq_work_queue(&port->dma->interrupt);
}

/* This starts it: there is nothing left for issue_pending() to do. */
static dma_cookie_t submit(struct dma_async_tx_descriptor *public)
{
	struct descriptor *descriptor = container_of(public, struct descriptor,
						     public);
	struct channel *channel = to_channel(public->chan);
	struct sim_port *port = channel->dma->port;
	dma_cookie_t cookie;
	unsigned long flags;

	sim_shadows_sweep(port);
	flags = lock(channel);
	if (!list_empty(&descriptor->link)) {
		cookie = -EIO;
	} else if (!channel->active) {
		cookie = -ENODEV;
	} else {
		cookie = channel->public.cookie == INT_MAX ?
				 DMA_MIN_COOKIE :
				 channel->public.cookie + 1;
		channel->public.cookie = cookie;
		public->cookie = cookie;
		list_add_tail(&descriptor->link, &channel->queue);
		/* The model has as many places as there are descriptors. */
		if (!channel->dead)
			sim_accounted(model_dma_submit(
				port->node, index_of(channel),
				&descriptor->transfer, &descriptor->number));
	}
	unlock(channel, flags);
	return cookie;
}

static void issue_pending(struct dma_chan *public)
{
	unlock(to_channel(public), lock(to_channel(public)));
}

/* A list that the real driver would choke on gives no extents, and fails. */
static u32 read_list(struct channel *channel, struct scatterlist *entry,
		     unsigned int entries, struct model_extent *extents)
{
	u32 i;

	for (i = 0; i < entries; i++, entry = sg_next(entry)) {
		if (sg_dma_len(entry) > SIM_DMA_ENTRY_MAX) {
			accuse(channel, MODEL_DMA_OVERSIZED);
			return 0;
		}
		if (sg_is_last(entry) != (i == entries - 1)) {
			accuse(channel, MODEL_DMA_END_MARKER);
			return 0;
		}
		extents[i].bus = sg_dma_address(entry);
		extents[i].length = sg_dma_len(entry);
	}
	return entries;
}

static enum model_transfer_kind kind_of(enum dma_transfer_direction direction,
					enum rio_write_type type)
{
	if (direction == DMA_DEV_TO_MEM)
		return MODEL_NREAD;
	if (type == RDW_ALL_NWRITE)
		return MODEL_NWRITE;
	return type == RDW_ALL_NWRITE_R ? MODEL_NWRITE_R : MODEL_NWRITE_LAST_R;
}

/* One that is never submitted is lost until the channel is released. */
static struct descriptor *take_descriptor(struct channel *channel)
{
	const unsigned long flags = lock(channel);
	struct descriptor *descriptor;

	reap(channel);
	descriptor = list_first_entry_or_null(&channel->spare,
					      struct descriptor, link);
	if (descriptor)
		list_del_init(&descriptor->link);
	unlock(channel, flags);
	return descriptor;
}

static struct dma_async_tx_descriptor *prepare(
	struct dma_chan *public, struct scatterlist *list, unsigned int entries,
	enum dma_transfer_direction direction, unsigned long flags,
	void *context)
{
	struct channel *channel = to_channel(public);
	const struct rio_dma_ext *target = context;
	struct model_extent *spilled = NULL, *extents;
	struct descriptor *descriptor;

	if (!list || !entries || !is_slave_direction(direction) ||
	    direction == DMA_DEV_TO_DEV)
		return ERR_PTR(-EINVAL);
	if (entries > INLINE_EXTENTS) {
		spilled = kmalloc_array(entries, sizeof(*spilled),
					GFP_ATOMIC | __GFP_NOWARN);
		if (!spilled)
			return ERR_PTR(-EBUSY);
	}
	descriptor = take_descriptor(channel);
	if (!descriptor) {
		kfree(spilled);
		return ERR_PTR(-EBUSY);
	}

	extents = spilled ?: descriptor->extents;
	descriptor->spilled = spilled;
	descriptor->transfer = (struct model_transfer){
		.extents = extents,
		.count = read_list(channel, list, entries, extents),
		.kind = kind_of(direction, target->wr_type),
		.address = target->rio_addr, /* without its top two bits */
		.destid = target->destid,
		.argument = descriptor,
	};
	descriptor->list = list;
	descriptor->entries = entries;
	descriptor->digest = digest(list, entries);
	descriptor->public.flags = flags;
	return &descriptor->public;
}

static enum dma_status status(struct dma_chan *public, dma_cookie_t cookie,
			      struct dma_tx_state *state)
{
	struct channel *channel = to_channel(public);
	const unsigned long flags = lock(channel);
	dma_cookie_t last, used;

	reap(channel);
	last = public->completed_cookie;
	used = public->cookie;
	unlock(channel, flags);
	if (state)
		*state = (struct dma_tx_state){ .last = last, .used = used };
	return dma_async_is_complete(cookie, last, used);
}

/* Returns whether that cut a transfer short on a live mport. */
static bool deactivate(struct channel *channel)
{
	reap(channel);
	channel->active = false;
	model_dma_abort(channel->dma->port->node, index_of(channel));
	return !list_empty(&channel->queue) && !channel->dma->stopped &&
	       !channel->dead;
}

/* Every pending callback runs, as if its transfer had succeeded. */
static int terminate(struct dma_chan *public)
{
	struct channel *channel = to_channel(public);
	struct descriptor *descriptor, *next;
	unsigned long flags;
	LIST_HEAD(pending);

	preempt_disable();
	flags = lock(channel);
	if (deactivate(channel)) {
		accuse(channel, MODEL_DMA_TERMINATED);
		channel->dead = true;
	}
	list_splice_init(&channel->queue, &pending);
	channel->terminator = smp_processor_id();
	unlock(channel, flags);

	list_for_each_entry(descriptor, &pending, link)
		if (descriptor->public.callback)
			descriptor->public.callback(
				descriptor->public.callback_param);

	spin_lock_irqsave(&channel->dma->lock, flags);
	channel->terminator = -1;
	list_for_each_entry_safe(descriptor, next, &pending, link)
		recycle(channel, descriptor);
	unlock(channel, flags);
	preempt_enable();
	return 0;
}

static int request_channel(struct dma_chan *public)
{
	struct channel *channel = to_channel(public);
	unsigned int i;

	if (channel->descriptors)
		return -EBUSY;
	channel->descriptors = kcalloc(
		MODEL_DMA_DEPTH, sizeof(*channel->descriptors), GFP_KERNEL);
	if (!channel->descriptors)
		return -ENOMEM;
	for (i = 0; i < MODEL_DMA_DEPTH; i++) {
		struct descriptor *descriptor = &channel->descriptors[i];

		dma_async_tx_descriptor_init(&descriptor->public, public);
		descriptor->public.tx_submit = submit;
		list_add(&descriptor->link, &channel->spare);
	}
	public->cookie = DMA_MIN_COOKIE;
	public->completed_cookie = DMA_MIN_COOKIE;
	channel->active = true;
	return MODEL_DMA_DEPTH;
}

static void free_descriptors(struct channel *channel)
{
	unsigned int i;

	for (i = 0; channel->descriptors && i < MODEL_DMA_DEPTH; i++)
		kfree(channel->descriptors[i].spilled);
	kfree(channel->descriptors);
	channel->descriptors = NULL;
}

static bool is_running(const struct channel *channel)
{
	struct model_node *node = channel->dma->port->node;
	const struct descriptor *last;

	if (list_empty(&channel->queue) || channel->dead)
		return false;
	last = list_last_entry(&channel->queue, struct descriptor, link);
	return last->number != model_dma_completed(node, index_of(channel));
}

/*
 * During a removal the engine runs on, and so keeps its descriptors. The real
 * driver then neither suspends it nor frees its interrupts.
 */
static void release_channel(struct dma_chan *public)
{
	struct channel *channel = to_channel(public);
	const unsigned long flags = lock(channel);
	const bool removing = channel->dma->stopped;

	if (removing ? is_running(channel) : deactivate(channel))
		accuse(channel, MODEL_DMA_RELEASED);
	channel->active = false;
	INIT_LIST_HEAD(&channel->queue);
	INIT_LIST_HEAD(&channel->spare);
	unlock(channel, flags);

	/* Wait for a callback that is running. */
	tasklet_disable(&channel->dma->tasklet);
	tasklet_enable(&channel->dma->tasklet);
	if (!removing)
		free_descriptors(channel);
}

static void describe(struct sim_dma *dma, struct dma_device *device)
{
	struct channel *channel = dma->channels;

	INIT_LIST_HEAD(&device->channels);
	for (; channel < dma->channels + MODEL_DMA_CHANNELS; channel++) {
		channel->dma = dma;
		channel->terminator = -1;
		channel->public.device = device;
		INIT_LIST_HEAD(&channel->spare);
		INIT_LIST_HEAD(&channel->queue);
		list_add_tail(&channel->public.device_node, &device->channels);
	}

	dma_cap_set(DMA_PRIVATE, device->cap_mask);
	dma_cap_set(DMA_SLAVE, device->cap_mask);
	device->dev = dma->port->mport.dev.parent;
	device->device_alloc_chan_resources = request_channel;
	device->device_free_chan_resources = release_channel;
	device->device_prep_slave_sg = prepare;
	device->device_issue_pending = issue_pending;
	device->device_tx_status = status;
	device->device_terminate_all = terminate;
}

int sim_dma_register(struct sim_port *port)
{
	struct sim_dma *dma;
	int error;

	if (!(model_services(port->node) & MODEL_HAS_DMA))
		return 0;
	dma = kzalloc(sizeof(*dma), GFP_KERNEL);
	if (!dma)
		return -ENOMEM;
	spin_lock_init(&dma->lock);
	dma->port = port;
	dma->interrupt = IRQ_WORK_INIT_HARD(handle_interrupt);
	tasklet_setup(&dma->tasklet, run_tasklet);
	describe(dma, &port->mport.dma);

	error = dma_async_device_register(&port->mport.dma);
	if (error)
		kfree(dma);
	else
		port->dma = dma;
	return error;
}

void sim_dma_stop(struct sim_port *port)
{
	struct sim_dma *dma = port->dma;

	if (!dma)
		return;
	spin_lock_irq(&dma->lock);
	dma->stopped = true;
	spin_unlock_irq(&dma->lock);
	irq_work_sync(&dma->interrupt);
	tasklet_kill(&dma->tasklet);
}

/* As on hardware, dmaengine warns if a client has kept a channel. */
void sim_dma_unregister(struct sim_port *port)
{
	unsigned int i;

	if (!port->dma)
		return;
	dma_async_device_unregister(&port->mport.dma);
	for (i = 0; i < MODEL_DMA_CHANNELS; i++)
		free_descriptors(&port->dma->channels[i]);
	kfree(port->dma);
}
