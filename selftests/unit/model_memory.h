/* SPDX-License-Identifier: MIT */
/* Memory for the bench's mports. Each has it at the same bus address. */
#ifndef RIOVC_SELFTESTS_MODEL_MEMORY_H
#define RIOVC_SELFTESTS_MODEL_MEMORY_H

#include "model_bench.h"

#define BUS 0x10000000U
#define RAM_SIZE 0x100000U
#define WINDOW 0x80000000U /* where the far mports show all of it */

static u8 ram[DSP][RAM_SIZE] __aligned(8);

static inline u8 *ram_at(void *mport, u64 bus, u32 length)
{
	const size_t index = ((u32 *)mport - bench.raised[0]) / MODEL_LINES;

	if (bus < BUS || bus - BUS + length > RAM_SIZE)
		return NULL;
	return &ram[index][bus - BUS];
}

static inline bool ram_read(void *mport, u64 bus, void *data, u32 length)
{
	const u8 *at = ram_at(mport, bus, length);

	if (at)
		memcpy(data, at, length);
	return at;
}

static inline bool ram_write(void *mport, u64 bus, const void *data, u32 length)
{
	u8 *at = ram_at(mport, bus, length);

	if (at)
		memcpy(at, data, length);
	return at;
}

/* No byte of tsi_a's memory is 0, and all of the others' are. */
static inline void memory_start(const struct bench_image *image, bool timed)
{
	u32 i;

	bench_ops.read_bus = ram_read;
	bench_ops.write_bus = ram_write;
	bench_open(image, (struct model_config){ .timed = timed });
	memset(ram, 0, sizeof(ram));
	for (i = 0; i < RAM_SIZE; i++)
		ram[TSI_A][i] = 1 + i % 251;
	MUST(model_map_inbound(node(TSI_B), BUS, WINDOW, RAM_SIZE));
	MUST(model_map_inbound(node(FSL_B), BUS, WINDOW, RAM_SIZE));
}

static inline void memory_bench(bool timed)
{
	const struct bench_image image = bench_image(4, 5000);

	memory_start(&image, timed);
}

/* From tsi_a, of the start of its memory. */
static inline int submit(u32 channel, enum model_transfer_kind kind, u32 to,
			 u64 address, u32 length)
{
	static struct model_extent extents[256];
	static u8 next;
	struct model_extent *extent = &extents[next++];
	const struct model_transfer transfer = { extent,  1,	  kind,
						 address, ID(to), NULL };
	u32 number;

	*extent = (struct model_extent){ BUS, length };
	return model_dma_submit(node(TSI_A), channel, &transfer, &number);
}

static inline int successes(void)
{
	return collect(TSI_A, MODEL_LINE_TASKLET, MODEL_EVENT_DMA, NULL);
}

/* Runs one to its end, and returns whether it had an event. */
static inline bool transfer(enum model_transfer_kind kind, u32 to, u64 address,
			    u32 length)
{
	MUST(submit(0, kind, to, address, length));
	bench_settle();
	return successes();
}

/* How many bytes have reached a node whose memory was empty. */
static inline u32 arrived(u32 index)
{
	u32 count = 0, i;

	for (i = 0; i < RAM_SIZE; i++)
		count += !!ram[index][i];
	return count;
}

#define FAULT(...) ASK(MODEL_FAULT, TSI_A, .fault = { __VA_ARGS__ })

#endif
