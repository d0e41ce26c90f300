/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The time that the simulator spends on messages, so that a benchmark can tell
 * it from its clients'.
 */
#ifndef RIOVC_SIM_ACCOUNT_H
#define RIOVC_SIM_ACCOUNT_H

#include <linux/timex.h>

extern bool sim_accounting;

struct sim_stopwatch {
	unsigned long flags;
	cycles_t start;
};

void sim_stopwatch_start(struct sim_stopwatch *watch);
void sim_stopwatch_stop(const struct sim_stopwatch *watch);

/* Evaluates @call, at no further cost unless time is being counted. */
#define sim_accounted(call)                                \
	({                                                 \
		struct sim_stopwatch __watch;              \
		typeof(call) __result;                     \
		if (unlikely(READ_ONCE(sim_accounting))) { \
			sim_stopwatch_start(&__watch);     \
			__result = (call);                 \
			sim_stopwatch_stop(&__watch);      \
		} else {                                   \
			__result = (call);                 \
		}                                          \
		__result;                                  \
	})

#endif
