// SPDX-License-Identifier: MIT
/*
 * Port-writes. An error strikes in the middle of a crossing, and its port-write
 * has links of its own to cross, so a timer sends it.
 */
#include "sim/model/internal.h"

/* A storm comes in bursts, of which a prompt receiver loses none. */
#define STORM_BURST 16
#define STORM_PAUSE_NS (50 * NSEC_PER_USEC)

#define PORT_WRITE_PRIORITY 3

static bool push(struct model_port_writes *queue,
		 const struct model_port_write *write)
{
	if (queue->tail - queue->head == PORT_WRITE_QUEUE)
		return false;
	queue->writes[queue->tail++ % PORT_WRITE_QUEUE] = *write;
	return true;
}

static struct model_port_write pop(struct model_port_writes *queue)
{
	return queue->writes[queue->head++ % PORT_WRITE_QUEUE];
}

static struct model_port_write compose(const struct model_port *port)
{
	const struct model_node *node = port->node;

	return (struct model_port_write){ {
		[REG_PORT_WRITE_TAG] = node->registers.component_tag,
		[REG_PORT_WRITE_DETECT] = port->errors.detect,
		[REG_PORT_WRITE_PORT] = port - node->ports,
		[REG_PORT_WRITE_LOGICAL] = node->logical.detect,
	} };
}

static void receive(struct model_node *node,
		    const struct model_port_write *write)
{
	struct model_mport *mport = node->mport;

	if (!mport->takes_port_writes || !push(&mport->port_writes, write)) {
		node->counters.lost_port_writes++;
		return;
	}
	node->counters.rx_port_writes++;
	if (model_chance(&node->random, mport->quirks.repeat_port_write))
		push(&mport->port_writes, write);
	model_interrupt(mport, CAUSE_PORT_WRITE);
}

/* An endpoint has no routes, and takes the first port that works. */
static struct model_port *exit_for(struct model_node *node, u16 destid)
{
	u32 i;

	if (node->routes)
		return model_route(node, destid);
	for (i = 0; i < node->part->ports; i++)
		if (model_port_passes(&node->ports[i], true))
			return &node->ports[i];
	return NULL;
}

static void send(struct model_node *node, const struct model_port_write *write)
{
	const u32 target = node->registers.port_write_target;
	const bool wide = target & REG_PORT_WRITE_TARGET_DEV16;
	__be32 payload[REG_PORT_WRITE_WORDS];
	struct model_header header = {
		.data = (const u8 *)payload,
		.length = sizeof(payload),
		.packets = 1,
		.ftype = FTYPE_MAINTENANCE,
		.ttype = TTYPE_PORT_WRITE,
		.destid = REG_GET(REG_PORT_WRITE_TARGET_ID, target) &
			  (wide ? model_id_mask(node) : 0xff),
		.source = model_own_id(node),
		.priority = PORT_WRITE_PRIORITY,
		.hops = HOPS_TO_ENDPOINT,
		.wide = wide,
	};
	const struct model_port *entry;
	u32 i;

	for (i = 0; i < REG_PORT_WRITE_WORDS; i++)
		payload[i] = cpu_to_be32(write->words[i]);
	node->counters.tx_port_writes++;
	entry = model_travel(exit_for(node, header.destid), header);
	if (entry && entry->node->mport && entry->node != node &&
	    model_takes_id(entry, header.destid))
		receive(entry->node, write);
}

static void expire(struct model_timer *timer)
{
	struct model_notifier *notifier =
		container_of(timer, struct model_notifier, timer);
	struct model_node *node = container_of(notifier, struct model_node,
					       notifier);
	struct model_port_writes *queue = &notifier->queue;
	struct model_port_write write;
	u32 i;

	for (i = queue->tail - queue->head; i; i--) {
		write = pop(queue);
		send(node, &write);
	}
	for (i = 0; i < STORM_BURST && notifier->storm; i++) {
		notifier->storm--;
		write = compose(notifier->storm_port);
		send(node, &write);
	}
	/* Those that sending has caused wait too, or they might never end. */
	if (notifier->storm || queue->head != queue->tail)
		model_timer_set(node->model, timer,
				model_clock(node->model) + STORM_PAUSE_NS);
}

static void wake(struct model_node *node)
{
	struct model_timer *timer = &node->notifier.timer;

	timer->expire = expire;
	if (!timer->position)
		model_timer_set(node->model, timer, model_clock(node->model));
}

void model_notifier_stop(struct model_node *node)
{
	struct model_notifier *notifier = &node->notifier;

	model_timer_cancel(node->model, &notifier->timer);
	notifier->queue.head = notifier->queue.tail;
	notifier->storm = 0;
}

/* Returns false if the device is set to send none. */
bool model_notify(struct model_port *port)
{
	struct model_node *node = port->node;
	const struct model_port_write write = compose(port);

	if (node->registers.port_write_control ||
	    (node->mport && !node->registers.port_write_target_set))
		return false;
	push(&node->notifier.queue, &write);
	wake(node);
	return true;
}

/* For an event of the port itself, and not of the logical layer. */
void model_notify_port(struct model_port *port)
{
	if (!(port->status & REG_PORT_STATUS_PORT_WRITES_OFF) &&
	    model_notify(port))
		port->status |= REG_PORT_STATUS_PORT_WRITE_PENDING;
}

/* It replaces any other that the device has under way. */
void model_port_write_storm(struct model_port *port, u32 count)
{
	port->node->notifier.storm = count;
	port->node->notifier.storm_port = port;
	wake(port->node);
}

/* Takes one, and returns whether there are more. */
bool model_port_write_take(struct model_mport *mport, struct model_event *event)
{
	struct model_port_writes *queue = &mport->port_writes;
	const struct model_port_write write = pop(queue);

	event->kind = MODEL_EVENT_PORT_WRITE;
	memset(event->words, JUNK, sizeof(event->words));
	memcpy(event->words, write.words, sizeof(write.words));
	return queue->head != queue->tail;
}

void model_enable_port_writes(struct model_node *node, bool enable)
{
	unsigned long flags;

	env_lock(&node->model->lock, flags);
	node->mport->takes_port_writes = enable;
	env_unlock(&node->model->lock, flags);
}
