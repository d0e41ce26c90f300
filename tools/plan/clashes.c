// SPDX-License-Identifier: MIT
/* What no two of a plan's sources may share: memory, doorbells and cards. */
#include "tools/plan/sections.h"

/* A software source takes credit through a window of its own. */
#define CREDIT_WINDOW 0x1000ULL

/* Something that a ring takes of a node. */
struct claim {
	const struct claim *next;
	const char *what;
	u64 first;
	u64 count;
	u32 line;
};

struct claims {
	const struct claim *memory;
	const struct claim *doorbells;
};

static int check_free(const struct loader *loader, const struct claim *list,
		      const struct plan_node *node, const struct claim *claim)
{
	for (; list; list = list->next)
		if (claim->first < list->first + list->count &&
		    list->first < claim->first + claim->count)
			return plan_refuse(
				&loader->blame, claim->line,
				"on %s, the %s 0x%llx clashes with the %s 0x%llx of line %u",
				node->name, claim->what,
				(unsigned long long)claim->first, list->what,
				(unsigned long long)list->first, list->line);
	return 0;
}

static int take(const struct loader *loader, const struct claim **list,
		const struct plan_node *node, struct claim claim)
{
	struct claim *kept = arena_alloc(loader->scratch, 1, sizeof(*kept));

	if (!kept)
		return plan_no_memory(&loader->blame);
	*kept = claim;
	kept->next = *list;
	*list = kept;
	return check_free(loader, kept->next, node, kept);
}

static int take_ring(const struct loader *loader, struct claims *claims,
		     const struct plan_ring *entry)
{
	const u64 unit = entry->from->mport < 0 ? sizeof(u64) : CREDIT_WINDOW;
	const struct riovc_gather_ring *ring = &entry->ring;
	struct claims *host = &claims[entry->to->index];
	const u32 line = entry->line;
	int error = take(loader, &host->memory, entry->to,
			 (struct claim){ NULL, "ring at", ring->address,
					 ring->size, line });

	if (!error)
		error = take(loader, &host->memory, entry->to,
			     (struct claim){ NULL, "status at", ring->status,
					     RIOVC_GATHER_STATUS_SIZE, line });
	if (!error)
		error = take(loader, &host->doorbells, entry->to,
			     (struct claim){ NULL, "doorbell", ring->doorbell,
					     1, line });
	if (error || ring->credit == RIOVC_GATHER_NO_CREDIT)
		return error;
	return take(loader, &claims[entry->from->index].memory, entry->from,
		    (struct claim){ NULL,
				    unit == CREDIT_WINDOW ? "credit window at" :
							    "credit at",
				    ring->credit & ~(unit - 1), unit, line });
}

static int check_card(const struct loader *loader,
		      const struct plan_source *source)
{
	for (const struct plan_source *other = loader->plan->sources;
	     other < source; other++)
		if (other->card == source->card &&
		    plan_same_computer(other->rings->to, source->rings->to))
			return plan_refuse(
				&loader->blame, source->line,
				"%s already gathers card %u, on line %u",
				source->rings->to->name, source->card,
				other->line);
	return 0;
}

static int check_multicast(const struct loader *loader,
			   const struct claims *claims,
			   const struct plan_multicast *multicast)
{
	int error = 0;

	for (u32 i = 0; !error && i < multicast->members.count; i++) {
		const struct plan_node *node = multicast->members.nodes[i];
		const struct claim claim = { NULL, "multicast at",
					     multicast->maps[i].address,
					     multicast->maps[i].size,
					     multicast->line };

		error = check_free(loader, claims[node->index].memory, node,
				   &claim);
	}
	return error;
}

int check_sources(struct loader *loader)
{
	const struct plan *plan = loader->plan;
	struct claims *claims;
	int error = 0;

	if (!plan->source_count)
		return 0;
	claims = arena_alloc(loader->scratch, plan->node_count,
			     sizeof(*claims));
	if (!claims)
		return plan_no_memory(&loader->blame);

	for (u32 i = 0; !error && i < plan->source_count; i++) {
		const struct plan_source *source = &plan->sources[i];

		error = check_card(loader, source);
		for (u32 j = 0; !error && j < source->ring_count; j++)
			error = take_ring(loader, claims, &source->rings[j]);
	}
	for (u32 i = 0; !error && i < plan->multicast_count; i++)
		error = check_multicast(loader, claims, &plan->multicasts[i]);
	return error;
}
