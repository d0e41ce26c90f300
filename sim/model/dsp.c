// SPDX-License-Identifier: MIT
/*
 * TI's C6472 and C6678: their RAM, and of the RapidIO peripheral the doorbells,
 * the forwarding registers and the C6472's load/store units. No core runs, so a
 * peer drives the units by their registers.
 */
#include "sim/model/internal.h"

/* From the peripheral's base. An ICCR clears the bits of the ICSR before it. */
#define C6472_DOORBELL_ICSR 0x200
#define C6678_DOORBELL_ICSR 0x180
#define LSU_ICSR 0x260
#define ICSR_STRIDE 0x10
#define ICCR_OFFSET 8
#define ICSRS 8
#define LSU_FIRST 0x400
#define LSU_STRIDE 0x20
#define LSUS 4
#define LSU_END (LSU_FIRST + LSUS * LSU_STRIDE)

#define DOORBELL_RESERVED 0xff90

enum {
	LSU_ADDRESS_HIGH,
	LSU_ADDRESS_LOW,
	LSU_DSP_ADDRESS,
	LSU_COUNT,
	LSU_TARGET,
	LSU_COMMAND,
	LSU_STATUS,
};

#define LSU_COUNT_MAX 4096
#define LSU_TARGET_INTERRUPT 1
#define LSU_STATUS_BUSY 1

/* The ftype and ttype of a command. */
#define TYPE_NREAD 0x24
#define TYPE_NWRITE 0x54
#define TYPE_NWRITE_R 0x55
#define TYPE_SWRITE 0x60
#define TYPE_DOORBELL 0xa0

enum lsu_code {
	CODE_DONE,
	CODE_TIMEOUT,
	CODE_XOFF,
	CODE_ERROR,
	CODE_INVALID,
	CODE_DMA,
	CODE_RETRY,
	CODE_NO_CREDIT,
};

#define START_NS NSEC_PER_USEC

struct lsu {
	struct model_mover mover;
	struct model_extent extent;
	u32 *registers;
};

struct dsp {
	struct model_device device;
	struct model_forwarding forwarding;
	struct lsu lsus[LSUS];
	u32 lsu_count;
	u32 doorbell_icsr; /* the first of the ICSRs */
	u32 words[LSU_END / sizeof(u32)];
};

static struct dsp *to_dsp(struct model_device *device)
{
	return container_of(device, struct dsp, device);
}

static u32 *word_at(struct dsp *dsp, u32 offset)
{
	return &dsp->words[offset / sizeof(u32)];
}

/* The info is an index of register and bit, and the sender's id is not kept. */
static bool ring(struct model_device *device, u16 info)
{
	struct dsp *dsp = to_dsp(device);

	if (info & DOORBELL_RESERVED)
		return false;
	*word_at(dsp, dsp->doorbell_icsr + (info >> 5) * ICSR_STRIDE) |=
		1U << (info & 15);
	if (!info) {
		device->starts++;
		device->checksum = model_ram_checksum(device);
	}
	return true;
}

static void conclude(struct lsu *lsu, enum lsu_code code)
{
	static const u8 causes[] = { 0x01, 0x10, 0x04, 0x02,
				     0x08, 0x20, 0x40, 0x80 };
	struct dsp *dsp = to_dsp(lsu->mover.node->device);

	lsu->registers[LSU_STATUS] = code << 1;
	if (code || lsu->registers[LSU_TARGET] & LSU_TARGET_INTERRUPT)
		*word_at(dsp, LSU_ICSR) |= (u32)causes[code]
					   << 8 * (lsu - dsp->lsus);
}

static void end(struct model_mover *mover, u64 now)
{
	static const enum lsu_code codes[] = {
		[OUTCOME_DONE] = CODE_DONE,   [OUTCOME_SILENCE] = CODE_TIMEOUT,
		[OUTCOME_ERROR] = CODE_ERROR, [OUTCOME_RETRY] = CODE_RETRY,
		[OUTCOME_LOCAL] = CODE_DMA,
	};

	conclude(container_of(mover, struct lsu, mover),
		 codes[mover->job.outcome]);
}

static bool decode_type(u8 type, struct model_job *job)
{
	job->cargo = CARGO_WRITE;
	job->kind = MODEL_NWRITE_R;
	switch (type) {
	case TYPE_NREAD:
		job->cargo = CARGO_READ;
		job->kind = MODEL_NREAD;
		return true;
	case TYPE_NWRITE:
		job->kind = MODEL_NWRITE;
		return true;
	case TYPE_NWRITE_R:
		return true;
	case TYPE_SWRITE:
		job->kind = MODEL_NWRITE;
		return !((job->address | job->left) & 7);
	case TYPE_DOORBELL:
		job->cargo = CARGO_DOORBELL;
		job->left = 1;
		return true;
	default:
		return false;
	}
}

static void start(struct lsu *lsu, u64 now)
{
	const struct model_node *node = lsu->mover.node;
	const u32 *registers = lsu->registers;
	const u32 target = registers[LSU_TARGET];
	const u32 id_size = target >> 24 & 3;
	const u32 high = registers[LSU_ADDRESS_HIGH] | (target >> 26 & 3);
	struct model_job job = {
		.cursor = { &lsu->extent },
		.address = (u64)high << 32 | registers[LSU_ADDRESS_LOW],
		.left = registers[LSU_COUNT] % LSU_COUNT_MAX ?: LSU_COUNT_MAX,
		.due = model_after(node->model, now, START_NS),
		.destid = target >> 8 & (id_size ? model_id_mask(node) : 0xff),
		.info = registers[LSU_COMMAND] >> 16,
		.port = target >> 30,
		.narrow = !id_size,
	};

	lsu->extent = (struct model_extent){ registers[LSU_DSP_ADDRESS],
					     job.left };
	if (id_size > 1 || job.port >= node->part->ports ||
	    !decode_type(registers[LSU_COMMAND], &job)) {
		conclude(lsu, CODE_INVALID);
	} else if (!model_port_ok(&node->ports[job.port])) {
		conclude(lsu, CODE_NO_CREDIT);
	} else {
		lsu->registers[LSU_STATUS] = LSU_STATUS_BUSY;
		model_mover_begin(&lsu->mover, &job);
		model_mover_arm(&lsu->mover);
	}
}

/* A unit that is busy ignores writes. */
static void write_lsu(struct lsu *lsu, u32 number, u32 value, u64 now)
{
	if (lsu->mover.busy || number >= LSU_STATUS)
		return;
	lsu->registers[number] = value;
	if (number == LSU_COMMAND)
		start(lsu, now);
}

static u32 in_byte_order(const struct model_device *device, u32 word)
{
	return device->swapped ? __builtin_bswap32(word) : word;
}

static u32 read_register(struct model_device *device, struct model_port *entry,
			 u32 offset)
{
	struct dsp *dsp = to_dsp(device);
	const u32 configuration = dsp->forwarding.family->configuration;
	u32 bits, value = 0;
	const u32 *forwarding = model_forwarding_register(&dsp->forwarding,
							  offset, &bits);

	if (forwarding)
		value = *forwarding;
	else if (offset >= configuration)
		value = model_register_read(entry, offset - configuration);
	else if (offset < LSU_END)
		value = *word_at(dsp, offset);
	return in_byte_order(device, value);
}

/* Registers below the units that are not modelled only keep their values. */
static void write_peripheral(struct dsp *dsp, u32 offset, u32 value, u64 now)
{
	const u32 lsu = (offset - LSU_FIRST) / LSU_STRIDE;

	if (lsu < dsp->lsu_count)
		write_lsu(&dsp->lsus[lsu], offset % LSU_STRIDE / sizeof(u32),
			  value, now);
	else if (offset - dsp->doorbell_icsr >= ICSRS * ICSR_STRIDE)
		*word_at(dsp, offset) = value;
	else if (offset % ICSR_STRIDE == ICCR_OFFSET)
		*word_at(dsp, offset - ICCR_OFFSET) &= ~value;
}

static void write_register(struct model_device *device, u32 offset, u32 value,
			   u64 now)
{
	struct dsp *dsp = to_dsp(device);
	const u32 configuration = dsp->forwarding.family->configuration;
	u32 bits;
	u32 *forwarding = model_forwarding_register(&dsp->forwarding, offset,
						    &bits);

	value = in_byte_order(device, value);
	if (forwarding) {
		*forwarding = value & bits;
		model_changed(device->node->model);
	} else if (offset >= configuration) {
		model_register_write(device->node, offset - configuration,
				     value);
	} else if (offset < LSU_END) {
		write_peripheral(dsp, offset, value, now);
	}
}

static void init(struct dsp *dsp, u32 doorbell_icsr, u32 lsu_count)
{
	struct model_node *node = dsp->device.node;
	u32 i;

	dsp->forwarding.family = dsp_family_of(node->part);
	node->forwarding = &dsp->forwarding;
	dsp->doorbell_icsr = doorbell_icsr;
	dsp->lsu_count = lsu_count;
	for (i = 0; i < lsu_count; i++) {
		dsp->lsus[i].registers = word_at(dsp,
						 LSU_FIRST + i * LSU_STRIDE);
		model_mover_init(&dsp->lsus[i].mover, node, end);
	}
}

static void init_c6472(struct model_device *device)
{
	init(to_dsp(device), C6472_DOORBELL_ICSR, LSUS);
}

/* Its units are of another design, and are left out. */
static void init_c6678(struct model_device *device)
{
	init(to_dsp(device), C6678_DOORBELL_ICSR, 0);
}

static void reset(struct model_device *device)
{
	struct dsp *dsp = to_dsp(device);
	u32 i;

	for (i = 0; i < dsp->lsu_count; i++)
		model_mover_abort(&dsp->lsus[i].mover);
	memset(dsp->words, 0, sizeof(dsp->words));
	model_forwarding_reset(device->node);
}

const struct model_device_type model_c6472 = {
	.part = "c6472",
	.size = sizeof(struct dsp),
	.ram_address = 0x10800000,
	.ram_size = 608 * 1024,
	.register_address = 0x02d00000,
	.register_size = 0x20000,
	.init = init_c6472,
	.reset = reset,
	.read = read_register,
	.write = write_register,
	.ring = ring,
};

const struct model_device_type model_c6678 = {
	.part = "c6678",
	.size = sizeof(struct dsp),
	.ram_address = 0x10800000,
	.ram_size = 512 * 1024,
	.register_address = 0x02900000,
	.register_size = 0x20000,
	.init = init_c6678,
	.reset = reset,
	.read = read_register,
	.write = write_register,
	.ring = ring,
};
