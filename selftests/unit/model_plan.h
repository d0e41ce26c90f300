/* SPDX-License-Identifier: MIT */
/*
 * The bench, with a fabric from a plan. Its mports come first, and are at most
 * four. The first is a Tsi721, which is HOST here.
 */
#ifndef RIOVC_SELFTESTS_MODEL_PLAN_H
#define RIOVC_SELFTESTS_MODEL_PLAN_H

#include "model_memory.h"
#include "tools/plan/plan.h"

#define HOST TSI_A
#define NO_ANSWER 0xffffffff
#define DSP_RAM 0x10800000

static inline void plan_bench(const char *text, bool cold, bool timed)
{
	const struct model_config config = { .timed = timed };
	struct plan_error error = {};
	struct plan *plan;
	const char *why;
	void *image;
	size_t size;
	u32 i;

	if (plan_parse("plan", text, strlen(text), &plan, &error) ||
	    plan_compile(plan, cold, &image, &size, &error)) {
		fprintf(stderr, "# %s\n", error.text);
		abort();
	}
	if (bench.model)
		model_destroy(bench.model);
	bench = (struct bench){ .deadline = MODEL_NEVER };
	bench_ops.read_bus = ram_read;
	bench_ops.write_bus = ram_write;
	MUST(model_create(image, size, &config, &bench_ops, NULL, &bench.model,
			  &why));
	for (i = 0; i < plan->mport_count; i++) {
		QUIRKS(i, 0);
		model_start(node(i), bench.raised[i]);
	}
	free(image);
	plan_free(plan);
}

/* By DMA, at the start of the host's memory. Returns whether it had an event. */
static inline bool dma(enum model_transfer_kind kind, u16 id, u64 address,
		       u32 length)
{
	const struct model_extent extent = { BUS, length };
	const struct model_transfer job = {
		&extent, 1, kind, address, id, NULL
	};
	u32 number;

	MUST(model_dma_submit(node(HOST), 0, &job, &number));
	bench_settle();
	return successes();
}

static inline bool write_word(u16 id, u32 address, u32 value)
{
	const __be32 word = cpu_to_be32(value);

	memcpy(ram[HOST], &word, sizeof(word));
	return dma(MODEL_NWRITE_R, id, address, sizeof(word));
}

static inline u32 read_word(u16 id, u32 address)
{
	__be32 word;

	if (!dma(MODEL_NREAD, id, address, sizeof(word)))
		return NO_ANSWER;
	memcpy(&word, ram[HOST], sizeof(word));
	return be32_to_cpu(word);
}

/* Have the first LSU of the c6472 @from send 8 bytes. @target is its REG4. */
static inline void start_lsu(u16 from, u32 target, u32 address, u8 type)
{
	MUST(!write_word(from, 0x02d00404, address));
	MUST(!write_word(from, 0x02d00408, DSP_RAM));
	MUST(!write_word(from, 0x02d0040c, 8));
	MUST(!write_word(from, 0x02d00410, target));
	MUST(!write_word(from, 0x02d00414, type));
}

static inline u32 lsu_code(u16 id)
{
	return read_word(id, 0x02d00418) >> 1;
}

static inline struct model_port_counters sent_by(u32 index, u32 port)
{
	return ASK(MODEL_SHOW_PORT, index, .port_number = port).port.counters;
}

#endif
