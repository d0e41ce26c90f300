// SPDX-License-Identifier: GPL-2.0-only
/* The descriptors of the block DMA channels: transfers and maintenance. */
#include "selftests/tsi721/chip.h"

#include <linux/bitfield.h>

static u16 destid_of(const struct tsi721_dma_desc *descriptor)
{
	return le32_get_bits(descriptor->type_id, TSI721_DMAD_DEVID);
}

/* A register's value is big-endian, in a descriptor that otherwise is not. */
static enum engine_step maintain(struct engine *engine, bool write)
{
	const struct tsi721_dma_desc *descriptor = &engine->descriptor.dma;
	const u8 hops = le32_get_bits(descriptor->raddr_lo, TSI721_DMAD_HOPCNT);
	const u32 offset = le32_get_bits(descriptor->raddr_lo,
					 TSI721_DMAD_CFGOFF);
	const u32 width = le32_get_bits(descriptor->bcount,
					TSI721_DMAD_BCOUNT2);
	const u64 data = engine->next + offsetof(struct tsi721_dma_desc, data);
	struct model_node *node = engine->chip->node;
	__be32 word;
	u32 value;

	if (write) {
		memcpy(&word, descriptor->data, sizeof(word));
		return model_remote_write(node, destid_of(descriptor), hops,
					  offset, width, be32_to_cpu(word)) ?
			       STEP_FAILED :
			       STEP_DONE;
	}
	if (model_remote_read(node, destid_of(descriptor), hops, offset, width,
			      &value))
		return STEP_FAILED;
	word = cpu_to_be32(value);
	return engine_write(engine, data, &word, sizeof(word)) ? STEP_DONE :
								 STEP_FAILED;
}

static enum engine_step transfer(struct engine *engine, enum dma_rtype request)
{
	static const enum model_transfer_kind kinds[] = {
		[NREAD] = MODEL_NREAD,
		[LAST_NWRITE_R] = MODEL_NWRITE_LAST_R,
		[ALL_NWRITE] = MODEL_NWRITE,
		[ALL_NWRITE_R] = MODEL_NWRITE_R,
	};
	const struct tsi721_dma_desc *descriptor = &engine->descriptor.dma;
	const struct model_transfer transfer = {
		.extents = &engine->extent,
		.count = 1,
		.kind = kinds[request],
		.address =
			join(descriptor->raddr_hi, descriptor->raddr_lo) << 2 |
			le32_get_bits(descriptor->bcount, TSI721_DMAD_RADDR0),
		.destid = destid_of(descriptor),
	};
	struct model_node *node = engine->chip->node;
	u32 number;

	engine->extent.bus = join(descriptor->t1.bufptr_hi,
				  descriptor->t1.bufptr_lo);
	engine->extent.length = le32_get_bits(descriptor->bcount,
					      TSI721_DMAD_BCOUNT1);
	/* It means 64 MiB, and is what the driver leaves if it saw no end. */
	if (!engine->extent.length) {
		model_accuse(node, MODEL_DMA_END_MARKER, engine->number);
		return STEP_FAILED;
	}
	return model_dma_submit(node, engine->number, &transfer, &number) ?
		       STEP_FAILED :
		       STEP_BEGUN;
}

static enum engine_step begin(struct engine *engine)
{
	const __le32 word = engine->descriptor.dma.type_id;
	const u32 type = le32_get_bits(word, TSI721_DMAD_DTYPE);
	const u32 request = le32_get_bits(word, TSI721_DMAD_RTYPE);

	if (type == DTYPE1 && request <= ALL_NWRITE_R)
		return transfer(engine, request);
	if (type == DTYPE2 && (request == MAINT_RD || request == MAINT_WR))
		return maintain(engine, request == MAINT_WR);
	return STEP_FAILED;
}

static void cancel(struct engine *engine)
{
	model_dma_abort(engine->chip->node, engine->number);
}

/* The driver clears every cause as it takes a channel, and as it gives it up. */
static void audit(struct engine *engine, u32 offset, u32 value)
{
	if (offset == TSI721_DMAC_INT && value == TSI721_DMAC_INT_ALL &&
	    engine->running)
		model_accuse(engine->chip->node, MODEL_DMA_RELEASED,
			     engine->number);
}

const struct engine_type dma_engine = {
	.descriptor_size = sizeof(struct tsi721_dma_desc),
	.link_type = DTYPE3,
	.pointer_register = TSI721_DMAC_DPTRL,
	.fifo_registers = TSI721_DMAC_DSBL,
	.begin = begin,
	.cancel = cancel,
	.audit = audit,
};
