// SPDX-License-Identifier: MIT
/* A binary heap that holds every timer, set or not. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/link/timer.h"

static void place(struct timers *timers, struct timer *timer, u32 index)
{
	timers->heap[index] = timer;
	timer->index = index;
}

void timer_move(struct timers *timers, struct timer *timer, u64 due)
{
	struct timer **heap = timers->heap;
	u32 index = timer->index, child;

	for (; index && heap[(index - 1) / 2]->due > due;
	     index = (index - 1) / 2)
		place(timers, heap[(index - 1) / 2], index);

	for (; (child = 2 * index + 1) < timers->count; index = child) {
		if (child + 1 < timers->count &&
		    heap[child + 1]->due < heap[child]->due)
			child++;
		if (heap[child]->due >= due)
			break;
		place(timers, heap[child], index);
	}
	timer->due = due;
	place(timers, timer, index);
}

int timer_add(struct timers *timers, struct timer *timer,
	      void (*fire)(struct timer *timer))
{
	if (timers->count == timers->room) {
		const u32 room = 2 * timers->room + 16;
		struct timer **heap = reallocarray(timers->heap, room,
						   sizeof(struct timer *));

		if (!heap)
			return fail_memory();
		timers->heap = heap;
		timers->room = room;
	}
	*timer = (struct timer){ .due = PORT_NEVER, .fire = fire };
	place(timers, timer, timers->count++);
	return 0;
}

void timer_remove(struct timers *timers, struct timer *timer)
{
	struct timer *last = timers->heap[--timers->count];

	if (last == timer)
		return;
	place(timers, last, timer->index);
	timer_move(timers, last, last->due);
}

void timers_destroy(struct timers *timers)
{
	free(timers->heap);
}
