// SPDX-License-Identifier: GPL-2.0-only
/*
 * From the model's events to the clients' callbacks, in the contexts that the
 * real drivers use. An interrupt goes to another CPU than the one that caused
 * it, so that it races with its cause.
 */
#include "kernel/sim/sim.h"

#include <linux/rio_drv.h>

#include "kernel/sim/account.h"

/* Events for each interrupt. Under a flood, others then get their turn. */
#define EVENT_BUDGET 64

static void call_sender(struct sim_port *port, const struct model_event *event)
{
	const struct rio_msg *client = &port->mport.outb_msg[event->mailbox];

	if (client->mcback)
		client->mcback(&port->mport,
			       port->mailboxes[event->mailbox].outbound_id,
			       event->mailbox_argument, event->slot);
}

static void call_receiver(struct sim_port *port,
			  const struct model_event *event)
{
	const struct rio_msg *client = &port->mport.inb_msg[event->mailbox];
	struct sim_mailbox *mailbox = &port->mailboxes[event->mailbox];

	spin_lock(&mailbox->receiving);
	if (client->mcback)
		client->mcback(&port->mport, mailbox->inbound_id,
			       event->mailbox_argument, event->slot);
	spin_unlock(&mailbox->receiving);
}

/* Like the real drivers, this takes no lock against a release. */
static void call_doorbell(struct sim_port *port,
			  const struct model_event *event)
{
	const struct rio_dbell *claim;

	list_for_each_entry(claim, &port->mport.dbells, node) {
		if (event->info < claim->res->start ||
		    event->info > claim->res->end)
			continue;
		claim->dinb(&port->mport, claim->dev_id, event->source,
			    event->target, event->info);
		return;
	}
}

static void call_core(struct sim_port *port, const struct model_event *event)
{
	union rio_pw_msg message;

	BUILD_BUG_ON(sizeof(message.raw) != sizeof(event->words));
	memcpy(message.raw, event->words, sizeof(message.raw));
	rio_inb_pwrite_handler(&port->mport, &message);
}

/* Returns false if events may be left. */
static bool serve(struct sim_port *port, enum model_line line)
{
	struct model_event event;
	unsigned int count;

	for (count = 0; count < EVENT_BUDGET; count++) {
		if (!sim_accounted(model_next_event(port->node, line, &event)))
			return true;

		switch (event.kind) {
		case MODEL_EVENT_SENT:
			call_sender(port, &event);
			break;
		case MODEL_EVENT_RECEIVED:
			call_receiver(port, &event);
			break;
		case MODEL_EVENT_DOORBELL:
			call_doorbell(port, &event);
			break;
		case MODEL_EVENT_PORT_WRITE:
			call_core(port, &event);
			break;
		case MODEL_EVENT_DMA: /* has a line of its own */
			break;
		}
	}
	return false;
}

static void handle_interrupt(struct sim_port *port)
{
	if (!serve(port, MODEL_LINE_IRQ))
		sim_interrupts_raise(port, MODEL_LINE_IRQ);
}

static void handle_near(struct irq_work *work)
{
	handle_interrupt(container_of(work, struct sim_port, near_interrupt));
}

static void handle_far(void *argument)
{
	struct sim_port *port = argument;

	/* Fully ordered, so a raise that finds the bit set is served below. */
	test_and_clear_bit(0, &port->far_pending);
	/* A CPU that leaves its idle loop makes the queued calls as a task. */
	if (in_hardirq())
		handle_interrupt(port);
	else
		irq_work_queue(&port->near_interrupt);
}

static void handle_work(struct work_struct *work)
{
	struct sim_port *port = container_of(work, struct sim_port, work);

	if (!serve(port, MODEL_LINE_WORK))
		schedule_work(work);
}

/*
 * Modules cannot queue an irq_work on another CPU, but a function call arrives
 * there by the same interrupt. Returns false if there is no other.
 */
static bool interrupt_other_cpu(struct sim_port *port)
{
	unsigned int cpu;

	if (num_online_cpus() == 1)
		return false;
	if (test_and_set_bit(0, &port->far_pending))
		return true;

	cpu = cpumask_next(smp_processor_id(), cpu_online_mask);
	if (cpu >= nr_cpu_ids)
		cpu = cpumask_first(cpu_online_mask);
	if (!smp_call_function_single_async(cpu, &port->far_interrupt))
		return true;
	clear_bit(0, &port->far_pending);
	return false;
}

/* Called with interrupts off. */
void sim_interrupts_raise(void *argument, enum model_line line)
{
	struct sim_port *port = argument;

	if (port->bridge)
		sim_bridge_raise(port);
	else if (line == MODEL_LINE_WORK)
		schedule_work(&port->work);
	else if (line == MODEL_LINE_TASKLET)
		sim_dma_raise(port);
	else if (!interrupt_other_cpu(port) || port->two_vectors)
		irq_work_queue(&port->near_interrupt);
}

/* Wait until the interrupts raised so far have been handled. */
void sim_interrupts_sync(struct sim_port *port)
{
	/*
	 * A CPU answers only between handlers. It may answer the first kick
	 * ahead of a call that was already queued, but not the second.
	 */
	kick_all_cpus_sync();
	kick_all_cpus_sync();
	irq_work_sync(&port->near_interrupt);
}

void sim_interrupts_stop(struct sim_port *port)
{
	/* A handler that has just spent its budget raises one more. */
	sim_interrupts_sync(port);
	sim_interrupts_sync(port);
	cancel_work_sync(&port->work);
}

void sim_interrupts_init(struct sim_port *port)
{
	unsigned int i;

	for (i = 0; i < MODEL_MAILBOXES; i++)
		spin_lock_init(&port->mailboxes[i].receiving);
	port->near_interrupt = IRQ_WORK_INIT_HARD(handle_near);
	INIT_CSD(&port->far_interrupt, handle_far, port);
	INIT_WORK(&port->work, handle_work);
}
