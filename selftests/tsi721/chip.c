// SPDX-License-Identifier: GPL-2.0-only
/*
 * A chip's life, and the work that it does by itself. That runs in an interrupt
 * of its own, so a write to a register returns before its effect.
 */
#include "selftests/tsi721/chip.h"

#include <linux/slab.h>

static void take_news(struct chip *chip)
{
	const unsigned long news = xchg(&chip->news, 0);
	u32 mailbox;

	for (mailbox = 0; mailbox < MODEL_MAILBOXES; mailbox++)
		if (news & BIT(mailbox))
			chip->inbound[mailbox].raised |=
				TSI721_IBDMAC_INT_DQ_RCV;
	if (news & BIT(NEWS_DOORBELL))
		chip->doorbell.raised |= TSI721_SR_CHINT_IDBQRCV;
	if (news & BIT(NEWS_PORT_WRITE))
		port_write_capture(chip);
}

static void chip_run(struct irq_work *work)
{
	struct chip *chip = container_of(work, struct chip, work);
	bool more = false;
	u32 i;

	spin_lock(&chip->lock);
	for (i = 0; i < MODEL_MAILBOXES; i++)
		more |= engine_run(&chip->outbound[i]);
	for (i = 0; i < MODEL_DMA_CHANNELS; i++)
		more |= engine_run(&chip->dma[i]);
	take_news(chip);
	interrupts_review(chip);
	spin_unlock(&chip->lock);
	if (more)
		chip_wake(chip);
}

static void on_announce(void *mport, u32 mailbox)
{
	chip_tell(chip_of(mport), mailbox);
}

static void on_sent(void *mport, u32 mailbox, enum model_ending ending)
{
	engine_end(&chip_of(mport)->outbound[mailbox], ending);
}

static void on_transferred(void *mport, u32 channel, enum model_ending ending)
{
	engine_end(&chip_of(mport)->dma[channel], ending);
}

static const struct model_bridge bridge = {
	.receive = inbound_receive,
	.is_open = inbound_is_open,
	.announce = on_announce,
	.ring = inbound_ring,
	.sent = on_sent,
	.transferred = on_transferred,
};

static void init_engines(struct chip *chip, struct engine *engines, u32 count,
			 const struct engine_type *type)
{
	while (count--) {
		engines[count].chip = chip;
		engines[count].type = type;
		engines[count].number = count;
		engines[count].ending = NO_ENDING;
	}
}

struct chip *chip_create(struct sim_port *port, unsigned int slot,
			 enum chip_signalling best)
{
	struct chip *chip = kzalloc(sizeof(*chip), GFP_KERNEL);
	int error;

	if (!chip)
		return ERR_PTR(-ENOMEM);
	port->bridge = chip;
	chip->port = port;
	chip->node = port->node;
	chip->slot = slot;
	chip->work = IRQ_WORK_INIT_HARD(chip_run);
	chip->interrupts.best = best;
	spin_lock_init(&chip->lock);
	spin_lock_init(&chip->queues.lock);
	init_engines(chip, chip->dma, TSI721_DMA_CHNUM, &dma_engine);
	init_engines(chip, chip->outbound, MODEL_MAILBOXES, &message_engine);

	error = windows_init(chip);
	if (error)
		goto free_chip;
	error = interrupts_init(chip);
	if (error)
		goto free_windows;
	error = model_bridge_start(chip->node, &bridge, port);
	if (error)
		goto free_interrupts;
	registers_attach(chip);
	return chip;

free_interrupts:
	interrupts_exit(chip);
free_windows:
	windows_exit(chip);
free_chip:
	kfree(chip);
	return ERR_PTR(error);
}

/* Once it has no driver. Only its memory is left. */
void chip_stop(struct chip *chip)
{
	registers_detach(chip);
	model_finish_removal(chip->node);
	irq_work_sync(&chip->work);
	interrupts_exit(chip);
	windows_exit(chip);
}

void chip_set_master(struct chip *chip, bool master)
{
	unsigned long flags;
	u32 i;

	spin_lock_irqsave(&chip->lock, flags);
	spin_lock(&chip->queues.lock);
	chip->master = master;
	spin_unlock(&chip->queues.lock);
	for (i = 0; !master && i < MODEL_MAILBOXES; i++)
		engine_halt(&chip->outbound[i]);
	for (i = 0; !master && i < TSI721_DMA_CHNUM; i++)
		engine_halt(&chip->dma[i]);
	spin_unlock_irqrestore(&chip->lock, flags);
}

static void forget_in(struct engine *engine, u64 bus)
{
	engine->freed |= engine->ring == bus || engine->fifo == bus;
}

/*
 * The driver is about to free the memory at @bus. Hardware would go on using
 * it; the chip records a violation instead, and spares the page's next owner.
 */
void chip_forget(struct chip *chip, u64 bus)
{
	unsigned long flags;
	u32 i;

	spin_lock_irqsave(&chip->lock, flags);
	for (i = 0; i < MODEL_MAILBOXES; i++)
		forget_in(&chip->outbound[i], bus);
	for (i = 0; i < TSI721_DMA_CHNUM; i++)
		forget_in(&chip->dma[i], bus);
	inbound_forget(chip, bus);
	spin_unlock_irqrestore(&chip->lock, flags);
}
