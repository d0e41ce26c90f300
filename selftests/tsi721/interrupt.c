// SPDX-License-Identifier: GPL-2.0-only
/*
 * From causes to the kernel's interrupts. MSI-X has a vector for each kind of
 * cause, and MSI one for all; both send a message as their level rises. INTx is
 * the level itself. Each vector keeps to one processor, and the two of a channel
 * to different ones, so that handlers race with each other and with processes.
 */
#include "selftests/tsi721/chip.h"

#include <linux/irq.h>

#define SINGLE_VECTOR 0
/* A block's two kinds of vector are this far apart in the table. */
#define KIND_STRIDE 8

static u32 active(const struct causes *causes)
{
	return causes->raised & causes->enabled;
}

static bool mac_asserts(const struct chip *chip)
{
	return chip->port_write.status & TSI721_RIO_PW_RX_STAT_PW_VAL &&
	       chip->port_write.enabled & TSI721_RIO_EM_INT_ENABLE_PW_RX &&
	       chip->interrupts.mac_enabled & TSI721_RIO_EM_DEV_INT_EN_INT;
}

static u32 channel_causes(const struct chip *chip)
{
	u32 bits = active(&chip->doorbell) ? TSI721_INT_SR2PC_CHAN(IDB_QUEUE) :
					     0;
	u32 i;

	for (i = 0; i < TSI721_DMA_CHNUM; i++)
		if (active(&chip->dma[i].causes))
			bits |= TSI721_INT_BDMA_CHAN(i);
	for (i = 0; i < MODEL_MAILBOXES; i++) {
		if (active(&chip->outbound[i].causes))
			bits |= TSI721_INT_OMSG_CHAN(i);
		if (active(&chip->inbound[i]))
			bits |= TSI721_INT_IMSG_CHAN(FIRST_INBOUND_CHANNEL + i);
	}
	return bits;
}

static u32 device_causes(const struct chip *chip)
{
	const u32 channels = channel_causes(chip) &
			     chip->interrupts.channels_enabled;
	const u32 messages = TSI721_INT_IMSG_CHAN_M | TSI721_INT_OMSG_CHAN_M;

	return (channels & TSI721_INT_BDMA_CHAN_M ? TSI721_DEV_INT_BDMA_CH :
						    0) |
	       (channels & messages ? TSI721_DEV_INT_SMSG_CH : 0) |
	       (channels & TSI721_INT_SR2PC_CHAN_M ? TSI721_DEV_INT_SR2PC_CH :
						     0) |
	       (mac_asserts(chip) ? TSI721_DEV_INT_SRIO : 0);
}

/* Returns whether the register is one of the device's own. */
bool interrupts_access(struct chip *chip, struct access *access)
{
	switch (access->offset) {
	case TSI721_DEV_INT:
		access_read_only(access, device_causes(chip));
		return true;
	case TSI721_DEV_INTE:
		access_plain(access, &chip->interrupts.device_enabled);
		return true;
	case TSI721_DEV_CHAN_INT:
		access_read_only(access, channel_causes(chip));
		return true;
	case TSI721_DEV_CHAN_INTE:
		access_plain(access, &chip->interrupts.channels_enabled);
		return true;
	default:
		return false;
	}
}

/* A channel has one vector for its @usual causes, and one for all others. */
static void assert_pair(unsigned long *levels, u32 vector,
			const struct causes *causes, u32 usual)
{
	if (active(causes) & usual)
		__set_bit(vector, levels);
	if (active(causes) & ~usual)
		__set_bit(vector + KIND_STRIDE, levels);
}

static void assert_msix(const struct chip *chip, unsigned long *levels)
{
	const u32 done = TSI721_DMAC_INT_DONE | TSI721_DMAC_INT_IOFDONE;
	u32 i;

	for (i = 0; i < TSI721_DMA_CHNUM; i++)
		assert_pair(levels, TSI721_MSIX_DMACH_DONE(i),
			    &chip->dma[i].causes, done);
	for (i = 0; i < MODEL_MAILBOXES; i++) {
		assert_pair(levels, TSI721_MSIX_OMSG_DONE(i),
			    &chip->outbound[i].causes, done);
		assert_pair(levels,
			    TSI721_MSIX_IMSG_DQ_RCV(FIRST_INBOUND_CHANNEL + i),
			    &chip->inbound[i], TSI721_IBDMAC_INT_DQ_RCV);
	}
	assert_pair(levels, TSI721_MSIX_SR2PC_IDBQ_RCV(IDB_QUEUE),
		    &chip->doorbell, TSI721_SR_CHINT_IDBQRCV);
	if (mac_asserts(chip))
		__set_bit(TSI721_MSIX_SRIO_MAC_INT, levels);
}

/* Modules cannot queue an irq_work on another CPU, but they can call there. */
static void send(struct chip *chip, u32 vector)
{
	const u32 choice = (chip->slot + vector / KIND_STRIDE) %
			   CHIP_PROCESSORS;
	struct chip_target *target = &chip->interrupts.targets[choice];
	const unsigned int cpu = cpu_online(choice) ? choice : 0;

	set_bit(vector, target->pending);
	if (cpu == smp_processor_id())
		irq_work_queue(&target->work);
	else
		smp_call_function_single_async(cpu, &target->call);
}

/* The first of @vectors, or CHIP_VECTORS. Only the caller clears them. */
static u32 take(unsigned long *vectors)
{
	const u32 vector = find_first_bit(vectors, CHIP_VECTORS);

	/* Fully ordered, so a send that finds the bit set is served next. */
	if (vector < CHIP_VECTORS)
		test_and_clear_bit(vector, vectors);
	return vector;
}

/* After anything that may have changed a cause or an enable. */
void interrupts_review(struct chip *chip)
{
	struct chip_interrupts *interrupts = &chip->interrupts;
	DECLARE_BITMAP(levels, CHIP_VECTORS) = {};
	DECLARE_BITMAP(risen, CHIP_VECTORS);
	unsigned int vector;

	if (interrupts->signalling == SIGNAL_MSIX)
		assert_msix(chip, levels);
	else if (device_causes(chip) & interrupts->device_enabled)
		__set_bit(SINGLE_VECTOR, levels);

	bitmap_andnot(risen, levels, interrupts->asserted, CHIP_VECTORS);
	bitmap_copy(interrupts->asserted, levels, CHIP_VECTORS);
	while ((vector = take(risen)) < CHIP_VECTORS)
		send(chip, vector);
}

/* A line that is still asserted when its handler returns interrupts again. */
static void follow_level(struct chip *chip)
{
	if (!test_bit(SINGLE_VECTOR, chip->interrupts.asserted))
		return;
	generic_handle_irq(chip->pci.irq);
	spin_lock(&chip->lock);
	if (test_bit(SINGLE_VECTOR, chip->interrupts.asserted))
		send(chip, SINGLE_VECTOR);
	spin_unlock(&chip->lock);
}

static void handle(struct chip *chip, u32 vector)
{
	if (chip->interrupts.signalling == SIGNAL_INTX)
		follow_level(chip);
	else if (chip->interrupts.signalling == SIGNAL_MSI)
		generic_handle_irq(chip->pci.irq);
	else if (chip->interrupts.irqs[vector])
		generic_handle_irq(chip->interrupts.irqs[vector]);
}

static void deliver(struct irq_work *work)
{
	struct chip_target *target = container_of(work, struct chip_target,
						  work);
	u32 vector;

	while ((vector = take(target->pending)) < CHIP_VECTORS)
		handle(target->chip, vector);
}

/* A CPU that leaves its idle loop makes the queued calls as a task. */
static void on_call(void *argument)
{
	struct chip_target *target = argument;

	if (in_hardirq())
		deliver(&target->work);
	else
		irq_work_queue(&target->work);
}

int interrupts_init(struct chip *chip)
{
	struct chip_interrupts *interrupts = &chip->interrupts;
	const int first = irq_alloc_descs(-1, 0, CHIP_VECTORS + 1,
					  NUMA_NO_NODE);
	int i;

	if (first < 0)
		return first;
	for (i = first; i <= first + CHIP_VECTORS; i++) {
		irq_set_chip_and_handler(i, &dummy_irq_chip, handle_edge_irq);
		irq_modify_status(i, IRQ_NOREQUEST, IRQ_NOPROBE);
	}
	interrupts->first_irq = first;
	chip->pci.irq = first + CHIP_VECTORS;

	for (i = 0; i < CHIP_PROCESSORS; i++) {
		struct chip_target *target = &interrupts->targets[i];

		target->chip = chip;
		target->work = IRQ_WORK_INIT_HARD(deliver);
		INIT_CSD(&target->call, on_call, target);
	}
	return 0;
}

void interrupts_exit(struct chip *chip)
{
	int i;

	/* A CPU may answer the first kick ahead of a call that was queued. */
	kick_all_cpus_sync();
	kick_all_cpus_sync();
	for (i = 0; i < CHIP_PROCESSORS; i++)
		irq_work_sync(&chip->interrupts.targets[i].work);
	irq_free_descs(chip->interrupts.first_irq, CHIP_VECTORS + 1);
}
