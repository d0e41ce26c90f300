// SPDX-License-Identifier: GPL-2.0-only
/*
 * An outbound window whose stores must go through the model. Processes map a
 * shadow that mirrors the target. A word that differs from what the mirror was
 * last known to hold has been stored to, and a sweep sends it.
 */
#include "kernel/sim/sim.h"

#include <linux/mm.h>

#define BLOCK_BYTES 256
#define BLOCK_WORDS (BLOCK_BYTES / sizeof(u32))

/* Most of a sweep is this, and it reads only our own pages. */
static noinline __no_sanitize_address bool differ(const void *one,
						  const void *other, u32 bytes)
{
	const unsigned long *a = one, *b = other, *end = one + bytes;

	for (; a < end; a += 4, b += 4)
		if ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) |
		    (a[3] ^ b[3]))
			return true;
	return false;
}

/* Follow the target, but leave alone a word that has just been stored to. */
static void mirror(struct sim_port *port, u32 number, u32 offset, u32 bytes)
{
	struct sim_window *window = &port->windows.outbound[number];
	u32 *shadow = window->shadow + offset, *known = window->known + offset;
	u32 *target = port->windows.scratch;
	const int error = model_peek(port->node, number, offset, target, bytes);
	u32 i;

	if (error == -EAGAIN)
		return;
	if (error)
		memset(target, 0xff, bytes);
	if (!differ(target, known, bytes))
		return;
	for (i = 0; i < bytes / sizeof(u32); i++)
		if (target[i] != known[i] &&
		    cmpxchg(&shadow[i], known[i], target[i]) == known[i])
			known[i] = target[i];
}

/*
 * Between two words that changed, the others were most likely stored to as
 * well. In memory they can go along in one packet; in registers they cannot.
 */
static void send_block(struct sim_port *port, u32 number, u32 offset)
{
	struct sim_window *window = &port->windows.outbound[number];
	u32 *shadow = window->shadow + offset, *known = window->known + offset;
	u32 *words = port->windows.scratch;
	const bool memory = !model_peek(port->node, number, offset, words,
					BLOCK_BYTES);
	u32 first = 0, end = 0, i;

	for (i = 0; i <= BLOCK_WORDS; i++) {
		const u32 word = i < BLOCK_WORDS ? READ_ONCE(shadow[i]) : 0;

		if (i < BLOCK_WORDS && word != known[i]) {
			known[i] = word;
			words[i] = word;
			first = end ? first : i;
			end = i + 1;
		} else if (end && (!memory || i == BLOCK_WORDS)) {
			model_store(port->node, number,
				    offset + first * sizeof(u32), words + first,
				    (end - first) * sizeof(u32));
			end = 0;
		}
	}
	/* If that was lost, storing it again must show. */
	mirror(port, number, offset, BLOCK_BYTES);
}

static void sweep_page(struct sim_port *port, u32 number, u32 page)
{
	const struct sim_window *window = &port->windows.outbound[number];
	u32 offset;

	if (!differ(window->shadow + page, window->known + page, SIM_PAGE))
		return;
	for (offset = page; offset < page + SIM_PAGE; offset += BLOCK_BYTES)
		if (differ(window->shadow + offset, window->known + offset,
			   BLOCK_BYTES))
			send_block(port, number, offset);
}

static void sweep_window(struct sim_port *port, u32 number)
{
	const struct sim_window *window = &port->windows.outbound[number];
	u32 page;

	for (page = 0; window->shadow && page < window->size; page += SIM_PAGE)
		sweep_page(port, number, page);
}

void sim_shadows_sweep_now(struct sim_port *port)
{
	unsigned long flags;
	u32 number;

	spin_lock_irqsave(&port->windows.lock, flags);
	for (number = 0; number < MODEL_OUTBOUND_WINDOWS; number++)
		sweep_window(port, number);
	spin_unlock_irqrestore(&port->windows.lock, flags);
}

/* Returns false past the shadow's end. */
static bool tend_page(struct sim_port *port, u32 number, u32 page)
{
	const struct sim_window *window = &port->windows.outbound[number];
	bool present;

	spin_lock_irq(&port->windows.lock);
	present = window->shadow && page < window->size;
	if (present) {
		sweep_page(port, number, page);
		mirror(port, number, page, SIM_PAGE);
	}
	spin_unlock_irq(&port->windows.lock);
	return present;
}

/* At each tick, or less often if that would take a fifth of a processor. */
void sim_shadows_tend(struct work_struct *work)
{
	struct sim_port *port = container_of(work, struct sim_port,
					     windows.sweeper.work);
	const u64 start = ktime_get_ns();
	u32 number, page;
	u64 rest;

	for (number = 0; number < MODEL_OUTBOUND_WINDOWS; number++)
		for (page = 0; tend_page(port, number, page); page += SIM_PAGE)
			cond_resched();

	rest = min_t(u64, 4 * (ktime_get_ns() - start), NSEC_PER_SEC / 4);
	if (READ_ONCE(port->windows.shadows))
		schedule_delayed_work(&port->windows.sweeper,
				      1 + nsecs_to_jiffies(rest));
}

static void *allocate(u32 size)
{
	return (void *)__get_free_pages(GFP_ATOMIC | __GFP_COMP | __GFP_NOWARN,
					get_order(size));
}

static void free_shadow(struct sim_window *window)
{
	if (!window->borrowed)
		free_pages((unsigned long)window->shadow,
			   get_order(window->size));
	free_pages((unsigned long)window->known, get_order(window->size));
	window->shadow = NULL;
	window->known = NULL;
}

bool sim_shadow_open(struct sim_port *port, u32 number)
{
	struct sim_windows *windows = &port->windows;
	struct sim_window *window = &windows->outbound[number];
	u32 page;

	if (!window->borrowed)
		window->shadow = allocate(window->size);
	window->known = allocate(window->size);
	if (!window->shadow || !window->known) {
		free_shadow(window);
		return false;
	}

	for (page = 0; page < window->size; page += SIM_PAGE)
		if (model_peek(port->node, number, page, window->known + page,
			       SIM_PAGE))
			memset(window->known + page, 0xff, SIM_PAGE);
	memcpy(window->shadow, window->known, window->size);
	WRITE_ONCE(windows->shadows, windows->shadows + 1);
	schedule_delayed_work(&windows->sweeper, 1);
	return true;
}

void sim_shadow_close(struct sim_port *port, u32 number)
{
	sweep_window(port, number);
	free_shadow(&port->windows.outbound[number]);
	WRITE_ONCE(port->windows.shadows, port->windows.shadows - 1);
}
