/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The time that the simulator spends on messages, so that a benchmark can tell
 * it from its clients'.
 */
#ifndef RIOVC_SIM_ACCOUNT_H
#define RIOVC_SIM_ACCOUNT_H

#include <linux/atomic.h>
#include <linux/irqflags.h>
#include <linux/timex.h>

extern bool sim_accounting;
extern atomic64_t sim_cycles;

struct sim_stopwatch {
	unsigned long flags;
	cycles_t start;
	bool running;
};

/* An interrupt before the stop would count a client's time too. */
static inline struct sim_stopwatch sim_stopwatch_start(void)
{
	struct sim_stopwatch watch = { .running = sim_accounting };

	if (unlikely(watch.running)) {
		local_irq_save(watch.flags);
		watch.start = get_cycles();
	}
	return watch;
}

static inline void sim_stopwatch_stop(const struct sim_stopwatch *watch)
{
	if (unlikely(watch->running)) {
		atomic64_add(get_cycles() - watch->start, &sim_cycles);
		local_irq_restore(watch->flags);
	}
}

/* Evaluates @call. */
#define sim_accounted(call)                                                 \
	({                                                                  \
		const struct sim_stopwatch __watch = sim_stopwatch_start(); \
		typeof(call) __result = (call);                             \
		sim_stopwatch_stop(&__watch);                               \
		__result;                                                   \
	})

#endif
