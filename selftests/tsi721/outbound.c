// SPDX-License-Identifier: GPL-2.0-only
/* The descriptors of the outbound mailboxes. */
#include "selftests/tsi721/chip.h"

#include <linux/bitfield.h>

static enum engine_step begin(struct engine *engine)
{
	const struct tsi721_omsg_desc *descriptor = &engine->descriptor.message;
	const u32 length = le32_to_cpu(descriptor->msg_info) &
			   TSI721_OMD_BCOUNT;
	const u32 size = length ?: MODEL_MESSAGE_MAX;
	struct chip *chip = engine->chip;

	/* The model has one queue for each mailbox, as the driver uses them. */
	if (le32_get_bits(descriptor->type_id, TSI721_OMD_DTYPE) != DTYPE4 ||
	    le32_get_bits(descriptor->msg_info, TSI721_OMD_MBOX) !=
		    engine->number)
		return STEP_FAILED;
	if (!engine_read(engine,
			 join(descriptor->bufptr_hi, descriptor->bufptr_lo),
			 chip->message, size) ||
	    model_send(chip->node,
		       le32_get_bits(descriptor->type_id, TSI721_OMD_DEVID),
		       engine->number, chip->message, size))
		return STEP_FAILED;
	return STEP_BEGUN;
}

static void cancel(struct engine *engine)
{
	model_bridge_cancel(engine->chip->node, engine->number);
}

/*
 * No register has the ring's size, but the driver makes the FIFO twice as long.
 * The ring's link counts as a descriptor.
 */
static void audit(struct engine *engine, u32 offset, u32 value)
{
	if (offset == TSI721_DMAC_DWRCNT &&
	    value - engine->read > ring_entries(engine->fifo_size) / 2 + 1)
		model_accuse(engine->chip->node, MODEL_RING_OVERRUN,
			     engine->number);
}

const struct engine_type message_engine = {
	.descriptor_size = sizeof(struct tsi721_omsg_desc),
	.link_type = DTYPE5,
	.pointer_register = TSI721_OBDMAC_DPTRL(0) - TSI721_OBDMAC_DWRCNT(0),
	.fifo_registers = TSI721_OBDMAC_DSBL(0) - TSI721_OBDMAC_DWRCNT(0),
	.begin = begin,
	.cancel = cancel,
	.audit = audit,
};
