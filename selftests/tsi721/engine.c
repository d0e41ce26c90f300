// SPDX-License-Identifier: GPL-2.0-only
/*
 * What DMA channels and outbound mailboxes share: a ring of descriptors that
 * they follow until two counts agree, and a FIFO of those that are finished.
 */
#include "selftests/tsi721/chip.h"

#include <linux/bitfield.h>

/* Descriptors for each turn. Interrupts and registers get in between turns. */
#define TURN 8

/* From the type's fifo_registers. */
#define FIFO_LOW 0
#define FIFO_HIGH (TSI721_DMAC_DSBH - TSI721_DMAC_DSBL)
#define FIFO_SIZE (TSI721_DMAC_DSSZ - TSI721_DMAC_DSBL)
#define FIFO_READ (TSI721_DMAC_DSRP - TSI721_DMAC_DSBL)
#define FIFO_WRITE (TSI721_DMAC_DSWP - TSI721_DMAC_DSBL)

static bool check_memory(struct engine *engine, u64 bus, bool present)
{
	if (!present)
		model_accuse(engine->chip->node, MODEL_FREED_MEMORY, bus);
	return present;
}

bool engine_read(struct engine *engine, u64 bus, void *data, u32 length)
{
	return check_memory(engine, bus,
			    !engine->freed &&
				    sim_bus_read(NULL, bus, data, length));
}

bool engine_write(struct engine *engine, u64 bus, const void *data, u32 length)
{
	return check_memory(engine, bus,
			    !engine->freed &&
				    sim_bus_write(NULL, bus, data, length));
}

static u32 fifo_after(const struct engine *engine, u32 position)
{
	return (position + 1) % ring_entries(engine->fifo_size);
}

/* A block lands whole, so its first word, which the driver tests, goes last. */
static void write_block(struct engine *engine)
{
	const __le64 *words = engine->block.desc_sts;
	const u64 bus = engine->fifo +
			engine->fifo_write * sizeof(engine->block);

	if (!engine->listed)
		return;
	if (engine_write(engine, bus + sizeof(*words), words + 1,
			 sizeof(engine->block) - sizeof(*words)))
		engine_write(engine, bus, words, sizeof(*words));
	engine->fifo_write = fifo_after(engine, engine->fifo_write);
	memset(&engine->block, 0, sizeof(engine->block));
	engine->listed = 0;
}

static void stop(struct engine *engine, u32 cause)
{
	write_block(engine);
	engine->running = false;
	engine->causes.raised |= cause;
}

static void abort_ring(struct engine *engine)
{
	engine->aborted = true;
	stop(engine, TSI721_DMAC_INT_ERR);
}

static void move_on(struct engine *engine, u64 next)
{
	engine->block.desc_sts[engine->listed++] = cpu_to_le64(engine->next);
	if (engine->listed == TSI721_DMA_STSBLKSZ)
		write_block(engine);
	engine->next = next;
	engine->read++;
}

static void finish(struct engine *engine)
{
	move_on(engine, engine->next + engine->type->descriptor_size);
	if (le32_to_cpu(engine->descriptor.dma.type_id) & TSI721_DMAD_IOF) {
		write_block(engine);
		engine->causes.raised |= TSI721_DMAC_INT_IOFDONE;
	}
}

/* Both kinds of descriptor have their type and their link in the same place. */
static void begin(struct engine *engine)
{
	const struct tsi721_dma_desc *descriptor = &engine->descriptor.dma;

	if (!engine_read(engine, engine->next, &engine->descriptor,
			 engine->type->descriptor_size)) {
		abort_ring(engine);
		return;
	}
	if (le32_get_bits(descriptor->type_id, TSI721_DMAD_DTYPE) ==
	    engine->type->link_type) {
		move_on(engine, join(descriptor->next_hi, descriptor->next_lo));
		return;
	}

	switch (engine->type->begin(engine)) {
	case STEP_BEGUN:
		engine->waiting = true;
		break;
	case STEP_DONE:
		finish(engine);
		break;
	case STEP_FAILED:
		abort_ring(engine);
		break;
	}
}

void engine_end(struct engine *engine, enum model_ending ending)
{
	WRITE_ONCE(engine->ending, ending);
	chip_wake(engine->chip);
}

/* Returns false if the model is still at it. */
static bool take_ending(struct engine *engine)
{
	const int ending = xchg(&engine->ending, NO_ENDING);

	if (ending == NO_ENDING)
		return false;
	engine->waiting = false;
	engine->quiet = ending == MODEL_ENDED_QUIETLY;
	if (ending == MODEL_ENDED_BADLY)
		abort_ring(engine);
	else
		finish(engine);
	return true;
}

/* Returns false if it can go no further for now. */
static bool step(struct engine *engine)
{
	if (engine->waiting && !take_ending(engine))
		return false;
	if (!engine->running)
		return false;

	if (engine->read == engine->written) {
		stop(engine, engine->quiet ? 0 : TSI721_DMAC_INT_DONE);
	} else if (engine->suspending) {
		stop(engine, TSI721_DMAC_INT_SUSP);
	} else if (fifo_after(engine, engine->fifo_write) ==
		   engine->fifo_read) {
		engine->causes.raised |= TSI721_DMAC_INT_STFULL;
		engine->running = false;
		engine->stalled = true;
	} else {
		begin(engine);
	}
	return true;
}

/* Returns whether it wants another turn. */
bool engine_run(struct engine *engine)
{
	u32 steps;

	for (steps = 0; steps < TURN; steps++)
		if (!step(engine))
			return false;
	return true;
}

void engine_halt(struct engine *engine)
{
	if (engine->waiting)
		engine->type->cancel(engine);
	WRITE_ONCE(engine->ending, NO_ENDING);
	engine->waiting = false;
	engine->running = false;
	engine->stalled = false;
}

static void initialise(struct engine *engine)
{
	engine_halt(engine);
	engine->next = engine->ring;
	engine->written = 0;
	engine->read = 0;
	engine->fifo_read = 0;
	engine->fifo_write = 0;
	memset(&engine->block, 0, sizeof(engine->block));
	engine->listed = 0;
	engine->aborted = false;
}

static void start(struct engine *engine)
{
	engine->stalled = false;
	if (engine->read == engine->written || engine->aborted ||
	    !engine->chip->master)
		return;
	engine->running = true;
	chip_wake(engine->chip);
}

static u32 status(const struct engine *engine)
{
	return (engine->running || engine->stalled ? TSI721_DMAC_STS_RUN : 0) |
	       (engine->aborted ? TSI721_DMAC_STS_ABORT : 0);
}

static void access_fifo(struct engine *engine, struct access *access)
{
	switch (access->offset - engine->type->fifo_registers) {
	case FIFO_LOW:
		access_half(access, &engine->fifo, false);
		break;
	case FIFO_HIGH:
		access_half(access, &engine->fifo, true);
		break;
	case FIFO_SIZE:
		access_plain(access, &engine->fifo_size);
		/* The last that the driver sets up. */
		engine->freed &= !access->write;
		break;
	case FIFO_READ:
		access_plain(access, &engine->fifo_read);
		if (access->write && engine->stalled)
			start(engine);
		break;
	case FIFO_WRITE:
		access_read_only(access, engine->fifo_write);
		break;
	}
}

static void access_pointer(struct engine *engine, struct access *access)
{
	access_half(access, &engine->ring,
		    access->offset != engine->type->pointer_register);
	if (access->write)
		engine->next = engine->ring;
}

void engine_access(struct engine *engine, struct access *access)
{
	const struct engine_type *type = engine->type;

	if (access->write)
		type->audit(engine, access->offset, access->value);

	switch (access->offset) {
	case TSI721_DMAC_DWRCNT:
		access_plain(access, &engine->written);
		if (access->write)
			start(engine);
		break;
	case TSI721_DMAC_DRDCNT:
		/* After an error the driver resumes a mailbox's ring by this. */
		access_plain(access, &engine->read);
		if (access->write)
			engine->next = engine->ring +
				       engine->read * type->descriptor_size;
		break;
	case TSI721_DMAC_CTL:
		if (!access->write)
			break;
		engine->suspending = access->value & TSI721_DMAC_CTL_SUSP;
		if (access->value & TSI721_DMAC_CTL_INIT)
			initialise(engine);
		break;
	case TSI721_DMAC_INT:
		access_clearing(access, &engine->causes.raised);
		break;
	case TSI721_DMAC_INTE:
		access_plain(access, &engine->causes.enabled);
		break;
	case TSI721_DMAC_STS:
		access_read_only(access, status(engine));
		/* The driver polls this one with interrupts off. */
		if (engine == &engine->chip->dma[TSI721_DMACH_MAINT])
			engine_run(engine);
		break;
	default:
		if (access->offset - type->pointer_register < sizeof(u64))
			access_pointer(engine, access);
		else
			access_fifo(engine, access);
	}
}
