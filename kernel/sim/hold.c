// SPDX-License-Identifier: GPL-2.0-only
/*
 * An alias lets processes store straight into a peer's memory, and nothing can
 * take that back. So the memory is held until the last alias has gone, though
 * its owner closes the inbound window and frees it.
 *
 * A reference holds a compound page, or one that was split off. But
 * dma_alloc_coherent() gives a plain block, of which only the first page is
 * counted, and __free_pages() frees the others at once unless that page is
 * marked as a head. Such a block gets the mark when its window closes, and
 * keeps it until its owner has let go.
 */
#include "kernel/sim/sim.h"

#include <linux/mm.h>
#include <linux/slab.h>

enum hold_kind {
	HOLD_NOTHING, /* it is never freed */
	HOLD_PAGES,
	HOLD_BLOCK,
};

struct sim_hold {
	struct list_head link;
	enum hold_kind kind;
	unsigned long pfn;
	unsigned long pages;
	unsigned int aliases;
	bool marked;
};

static DEFINE_SPINLOCK(holds_lock);
static LIST_HEAD(holds);

static int classify(unsigned long pfn, unsigned long pages)
{
	unsigned long counted = 0, i;

	if (sim_bus_reserved(PFN_PHYS(pfn), PFN_PHYS(pages)))
		return HOLD_NOTHING;
	for (i = 0; i < pages; i++) {
		if (!pfn_valid(pfn + i) || PageSlab(pfn_to_page(pfn + i)))
			return -EINVAL;
		counted += !!page_count(pfn_to_page(pfn + i));
	}
	if (counted == pages)
		return HOLD_PAGES;
	return counted == 1 && page_count(pfn_to_page(pfn)) ? HOLD_BLOCK :
							      -EINVAL;
}

static unsigned long references(const struct sim_hold *hold)
{
	if (hold->kind == HOLD_NOTHING)
		return 0;
	return hold->kind == HOLD_BLOCK ? 1 : hold->pages;
}

static struct sim_hold *create(unsigned long pfn, unsigned long pages)
{
	const int kind = classify(pfn, pages);
	struct sim_hold *hold;
	unsigned long i;

	if (kind < 0)
		return NULL;
	hold = kzalloc(sizeof(*hold), GFP_ATOMIC | __GFP_NOWARN);
	if (!hold)
		return NULL;
	hold->kind = kind;
	hold->pfn = pfn;
	hold->pages = pages;
	for (i = 0; i < references(hold); i++)
		get_page(pfn_to_page(pfn + i));
	list_add(&hold->link, &holds);
	return hold;
}

static void destroy(struct sim_hold *hold)
{
	unsigned long i;

	if (hold->marked)
		__ClearPageHead(pfn_to_page(hold->pfn));
	if (hold->kind == HOLD_BLOCK &&
	    page_ref_count(pfn_to_page(hold->pfn)) == 1)
		__free_pages(pfn_to_page(hold->pfn), ilog2(hold->pages));
	else
		for (i = 0; i < references(hold); i++)
			put_page(pfn_to_page(hold->pfn + i));
	list_del(&hold->link);
	kfree(hold);
}

/* The mark cannot come off while the owner may be in the middle of a free. */
static void reap(void)
{
	struct sim_hold *hold, *next;

	list_for_each_entry_safe(hold, next, &holds, link)
		if (!hold->aliases &&
		    (!hold->marked ||
		     page_ref_count(pfn_to_page(hold->pfn)) == 1))
			destroy(hold);
}

static struct sim_hold *find(u64 bus)
{
	struct sim_hold *hold;

	list_for_each_entry(hold, &holds, link)
		if (PHYS_PFN(bus) - hold->pfn < hold->pages)
			return hold;
	return NULL;
}

/* All of an inbound window's memory. NULL if it cannot be held. */
struct sim_hold *sim_hold_get(u64 bus, u64 size)
{
	struct sim_hold *hold;
	unsigned long flags;

	spin_lock_irqsave(&holds_lock, flags);
	reap();
	hold = find(bus) ?: create(PHYS_PFN(bus), PHYS_PFN(size));
	if (hold && PHYS_PFN(bus + size) > hold->pfn + hold->pages)
		hold = NULL;
	if (hold)
		hold->aliases++;
	spin_unlock_irqrestore(&holds_lock, flags);
	return hold;
}

void sim_hold_put(struct sim_hold *hold)
{
	unsigned long flags;

	spin_lock_irqsave(&holds_lock, flags);
	hold->aliases--;
	reap();
	spin_unlock_irqrestore(&holds_lock, flags);
}

/* Whether its owner's free would warn, as that of CMA does of a held page. */
bool sim_hold_is_noisy(const struct sim_hold *hold)
{
	return hold->kind == HOLD_PAGES &&
	       !PageCompound(pfn_to_page(hold->pfn)) &&
	       global_zone_page_state(NR_FREE_CMA_PAGES);
}

/* The inbound window at @bus has closed, so its memory may now be freed. */
void sim_hold_orphan(u64 bus)
{
	struct sim_hold *hold;
	unsigned long flags;

	spin_lock_irqsave(&holds_lock, flags);
	reap();
	hold = find(bus);
	if (hold && hold->kind == HOLD_BLOCK && !hold->marked) {
		__SetPageHead(pfn_to_page(hold->pfn));
		hold->marked = true;
	}
	spin_unlock_irqrestore(&holds_lock, flags);
}

/* Once there are no mports. */
void sim_holds_exit(void)
{
	while (!list_empty(&holds))
		destroy(list_first_entry(&holds, struct sim_hold, link));
}
