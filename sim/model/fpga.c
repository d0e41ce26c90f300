// SPDX-License-Identifier: MIT
/*
 * An FPGA with a small RapidIO core: it takes writes and doorbells, answers no
 * read, and streams counting words into a ring in somebody's memory. It also
 * holds the gateware of an acquisition card.
 */
#include "sim/model/card.h"

enum {
	STREAM_DESTID,
	STREAM_INFO,
	STREAM_RING_HIGH,
	STREAM_RING_LOW,
	STREAM_BLOCK_SIZE,
	STREAM_BLOCKS,
	STREAM_LIMIT,
	STREAM_REGISTERS
};

#define START_NS NSEC_PER_USEC
/* An endless stream may not fall further behind a host that is too slow. */
#define LAG_MAX_NS NSEC_PER_MSEC

struct fpga {
	struct model_device device;
	struct model_mover mover;
	struct model_extent block; /* its bus address is a place in the stream */
	u32 registers[STREAM_REGISTERS];
	u32 sent;
	u64 position;
	struct model_card card;
};

static struct model_card *card_of(const struct model_device *device)
{
	return &container_of(device, struct fpga, device)->card;
}

static bool claim(struct model_device *device, u64 address, const u8 *data,
		  u32 length, u64 now)
{
	return model_card_write(card_of(device), address, data, length, now);
}

static bool report(const struct model_device *device, u32 offset, u32 *value)
{
	return model_card_report(card_of(device), offset, value);
}

static void generate(struct model_device *device, u64 position, u8 *data,
		     u32 length)
{
	if (model_card_fetch(card_of(device), position, data, length))
		return;
	for (; length--; position++)
		*data++ = (u32)(position >> 2) >> (24 - 8 * (position & 3));
}

static struct model_job job_for(const struct fpga *fpga, enum model_cargo cargo,
				u64 due)
{
	return (struct model_job){
		.cargo = cargo,
		.kind = MODEL_NWRITE,
		.left = 1,
		.due = due,
		.destid = fpga->registers[STREAM_DESTID] &
			  model_id_mask(fpga->device.node),
		.info = fpga->registers[STREAM_INFO],
	};
}

static void begin_block(struct fpga *fpga, u64 due)
{
	const u32 *registers = fpga->registers;
	const u32 size = registers[STREAM_BLOCK_SIZE] & ~3U;
	struct model_job job = job_for(fpga, CARGO_WRITE, due);

	if (!size || !registers[STREAM_BLOCKS] ||
	    fpga->sent >= registers[STREAM_LIMIT])
		return;

	fpga->block = (struct model_extent){ fpga->position, size };
	job.cursor.extent = &fpga->block;
	job.left = size;
	job.address = ((u64)registers[STREAM_RING_HIGH] << 32 |
		       registers[STREAM_RING_LOW]) +
		      (u64)(fpga->sent % registers[STREAM_BLOCKS]) * size;
	fpga->position += size;
	fpga->sent++;
	model_mover_begin(&fpga->mover, &job);
}

static void end(struct model_mover *mover, u64 now)
{
	struct fpga *fpga = container_of(mover, struct fpga, mover);
	const struct model *model = mover->node->model;
	const u64 clock = model_link_time(model);

	if (mover->job.cargo == CARGO_WRITE) {
		const struct model_job job = job_for(fpga, CARGO_DOORBELL, now);

		model_mover_begin(mover, &job);
	} else if (model->config.timed && !mover->packets) {
		/* At a dead end no link paces it. */
		begin_block(fpga, max_t(u64, now, clock) + START_NS);
	} else {
		begin_block(fpga, clock > now + LAG_MAX_NS ? clock : now);
	}
}

static void write_register(struct model_device *device, u32 offset, u32 value,
			   u64 now)
{
	struct fpga *fpga = container_of(device, struct fpga, device);

	fpga->registers[offset / sizeof(u32)] = value;
	if (offset / sizeof(u32) == STREAM_BLOCKS) {
		fpga->sent = 0;
		fpga->position = 0;
	}
	if (fpga->mover.busy)
		return;
	begin_block(fpga, model_after(device->node->model, now, START_NS));
	model_mover_arm(&fpga->mover);
}

static void init(struct model_device *device)
{
	model_mover_init(&container_of(device, struct fpga, device)->mover,
			 device->node, end);
	model_card_init(card_of(device), device->node);
}

static void reset(struct model_device *device)
{
	struct fpga *fpga = container_of(device, struct fpga, device);

	model_mover_abort(&fpga->mover);
	memset(fpga->registers, 0, sizeof(fpga->registers));
	model_card_reset(&fpga->card);
}

const struct model_device_type model_fpga = {
	.part = "fpga",
	.size = sizeof(struct fpga),
	.ram_address = FPGA_RAM_ADDRESS,
	.ram_size = FPGA_RAM_SIZE,
	.register_size = STREAM_REGISTERS * sizeof(u32),
	.responses = 32,
	.init = init,
	.reset = reset,
	.write = write_register,
	.generate = generate,
	.claim = claim,
	.report = report,
};
