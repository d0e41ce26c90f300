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

/* Evaluates @call. An interrupt meanwhile would count a client's time too. */
#define sim_accounted(call)                                                \
	({                                                                 \
		typeof(call) __result;                                     \
                                                                           \
		if (unlikely(sim_accounting)) {                            \
			unsigned long __flags;                             \
			cycles_t __start;                                  \
                                                                           \
			local_irq_save(__flags);                           \
			__start = get_cycles();                            \
			__result = (call);                                 \
			atomic64_add(get_cycles() - __start, &sim_cycles); \
			local_irq_restore(__flags);                        \
		} else {                                                   \
			__result = (call);                                 \
		}                                                          \
		__result;                                                  \
	})

#endif
