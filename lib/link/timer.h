/* SPDX-License-Identifier: MIT */
/*
 * Timers that can only be brought forward. Putting a deadline off, which every
 * frame does, then costs nothing: the timer fires early once, and its owner
 * sets it again.
 */
#ifndef RIOVC_LIB_TIMER_H
#define RIOVC_LIB_TIMER_H

#include "lib/port/port.h"

struct timer {
	u64 due;
	void (*fire)(struct timer *timer);
	u32 index;
};

struct timers {
	struct timer **heap;
	u32 count;
	u32 room;
};

/* The timer starts out unset. Only this call can fail. */
int timer_add(struct timers *timers, struct timer *timer,
	      void (*fire)(struct timer *timer));
void timer_remove(struct timers *timers, struct timer *timer);
void timer_move(struct timers *timers, struct timer *timer, u64 due);

/* Fire no later than @due. */
static inline void timer_by(struct timers *timers, struct timer *timer, u64 due)
{
	if (due < timer->due)
		timer_move(timers, timer, due);
}

static inline u64 timers_next(const struct timers *timers)
{
	return timers->count ? timers->heap[0]->due : PORT_NEVER;
}

static inline void timers_run(struct timers *timers, u64 now)
{
	while (unlikely(timers_next(timers) <= now)) {
		struct timer *timer = timers->heap[0];

		timer_move(timers, timer, PORT_NEVER);
		timer->fire(timer);
	}
}

void timers_destroy(struct timers *timers);

#endif
