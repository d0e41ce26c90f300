// SPDX-License-Identifier: MIT
/* A plan's `gather`: sources, and the rings that they write into. */
#include <common/parts.h>

#include "tools/plan/sections.h"

#define ADDRESS_MAX ((1ULL << 34) - 1)

enum {
	SOURCE_NAME,
	SOURCE_CARD,
	SOURCE_FROM,
	SOURCE_ADDRESS,
	SOURCE_SIZE,
	SOURCE_DOORBELL,
	SOURCE_TO,
	SOURCE_CREDIT,
	SOURCE_STATUS,
	SOURCE_HOST_CARD,
	SOURCE_PERIOD,
	SOURCE_BOND,
	SOURCE_KEYS
};

static const struct schema source_schema = {
	.what = "a source",
	.keys = { "name", "card", "from", "address", "size", "doorbell", "to",
		  "credit", "status", "host-card", "period-us", "bond" },
	.required = SOURCE_TO,
};

/* A further ring has the source's keys from SOURCE_FROM to SOURCE_STATUS. */
#define RING(key) (SOURCE_##key - SOURCE_FROM)
#define RING_SPARE (RING(STATUS) + 1)

static const struct schema ring_schema = {
	.what = "a bond's ring",
	.keys = { "from", "address", "size", "doorbell", "to", "credit",
		  "status", "spare" },
};

static int read_nodes(const struct loader *loader, const struct field *fields,
		      struct plan_ring *ring)
{
	const struct value *from = fields[RING(FROM)].value;
	const struct value *to = fields[RING(TO)].value;
	const struct blame *blame = &loader->blame;
	int error = from ? read_endpoint(loader, "from", from, &ring->from) : 0;

	if (!error && to)
		error = read_endpoint(loader, "to", to, &ring->to);
	if (error)
		return error;
	if (!ring->to)
		return plan_refuse(
			blame, ring->line,
			"a source needs 'to', since the plan has no host");
	if (ring->to->mport < 0)
		return plan_refuse(
			blame, ring->line,
			"%s is a %s, and only nodes that run Linux gather",
			ring->to->name, ring->to->part->name);
	if (ring->to == ring->from)
		return plan_refuse(blame, ring->line,
				   "both ends of the ring are %s",
				   ring->to->name);
	return 0;
}

static int check_multiple(const struct blame *blame, u32 line, const char *key,
			  u64 address, u32 unit)
{
	if (!(address % unit))
		return 0;
	return plan_refuse(blame, line, "%s 0x%llx is not a multiple of 0x%x",
			   key, (unsigned long long)address, unit);
}

static int check_ring(const struct blame *blame, const struct plan_ring *entry)
{
	const struct riovc_gather_ring *ring = &entry->ring;
	const u32 line = entry->line;
	int error;

	if (!is_power_of_2(ring->size))
		return plan_refuse(blame, line,
				   "a ring's size is a power of two, not 0x%x",
				   ring->size);
	error = check_multiple(blame, line, "address", ring->address,
			       ring->size);
	if (!error)
		error = check_multiple(blame, line, "status", ring->status,
				       RIOVC_GATHER_STATUS_SIZE);
	if (!error && ring->status > ADDRESS_MAX)
		return plan_refuse(
			blame, line,
			"no address is left after the ring, so it needs 'status'");
	if (error || ring->credit == RIOVC_GATHER_NO_CREDIT)
		return error;
	if (entry->to->part->kind != PART_TSI721)
		return plan_refuse(blame, line,
				   "%s has no DMA, so it cannot give credit",
				   entry->to->name);
	return check_multiple(blame, line, "credit", ring->credit, sizeof(u64));
}

/* What is absent stays as it is in @entry, but for the status. */
static int read_ring(const struct loader *loader, const struct field *fields,
		     struct plan_ring *entry)
{
	struct riovc_gather_ring *ring = &entry->ring;
	const struct blame *blame = &loader->blame;
	int error = read_nodes(loader, fields, entry);

	if (!error)
		error = field_u64(blame, &fields[RING(ADDRESS)], 0, ADDRESS_MAX,
				  &ring->address);
	if (!error)
		error = field_u32(blame, &fields[RING(SIZE)],
				  RIOVC_GATHER_RING_MIN, RIOVC_GATHER_RING_MAX,
				  &ring->size);
	if (!error)
		error = field_u32(blame, &fields[RING(DOORBELL)], 0, U16_MAX,
				  &ring->doorbell);
	if (!error)
		error = field_u64(blame, &fields[RING(CREDIT)], 0, ADDRESS_MAX,
				  &ring->credit);
	ring->status = ring->address + ring->size;
	if (!error)
		error = field_u64(blame, &fields[RING(STATUS)], 0, ADDRESS_MAX,
				  &ring->status);
	return error ? error : check_ring(blame, entry);
}

static int check_board(const struct blame *blame, u32 line,
		       const struct plan_node *first,
		       const struct plan_node *node)
{
	if (plan_same_computer(first, node))
		return 0;
	return plan_refuse(blame, line,
			   "a bond needs %s and %s to have the same 'board'",
			   first->name, node->name);
}

static int read_bonded_ring(const struct loader *loader,
			    const struct value *entry,
			    struct plan_source *source)
{
	struct plan_ring *ring = &source->rings[source->ring_count++];
	const struct plan_ring *first = source->rings;
	const struct blame *blame = &loader->blame;
	struct field fields[RING_SPARE + 1];
	int error = fields_read(blame, entry, &ring_schema, fields);
	bool spare = false;

	if (error)
		return error;
	if (fields[RING(CREDIT)].value &&
	    first->ring.credit == RIOVC_GATHER_NO_CREDIT)
		return plan_refuse(
			blame, entry->line,
			"either all rings of a source take credit, or none");
	*ring = *first;
	ring->line = entry->line;
	error = read_ring(loader, fields, ring);
	if (!error)
		error = field_flag(blame, &fields[RING_SPARE], &spare);
	ring->ring.spare = spare;
	if (!error)
		error = check_board(blame, ring->line, first->from, ring->from);
	return error ? error :
		       check_board(blame, ring->line, first->to, ring->to);
}

static int read_rings(const struct loader *loader, const struct field *fields,
		      struct plan_source *source)
{
	const struct blame *blame = &loader->blame;
	const struct value *bond = fields[SOURCE_BOND].value;
	int error = field_expect(blame, &fields[SOURCE_BOND], VALUE_LIST);

	if (error)
		return error;
	if (bond && bond->count >= RIOVC_GATHER_RINGS_MAX)
		return plan_refuse(blame, bond->line,
				   "a source has at most %d rings",
				   RIOVC_GATHER_RINGS_MAX);
	source->rings = arena_alloc(&loader->plan->store->arena,
				    1 + (bond ? bond->count : 0),
				    sizeof(*source->rings));
	if (!source->rings)
		return plan_no_memory(blame);
	source->rings[source->ring_count++] = (struct plan_ring){
		.to = loader->plan->host,
		.ring.credit = RIOVC_GATHER_NO_CREDIT,
		.line = source->line,
	};
	error = read_ring(loader, &fields[SOURCE_FROM], source->rings);
	for (const struct value *entry = bond ? bond->first : NULL;
	     !error && entry; entry = entry->next)
		error = read_bonded_ring(loader, entry, source);
	return error;
}

static int read_numbers(const struct blame *blame, const struct field *fields,
			struct plan_source *source)
{
	int error = field_u32(blame, &fields[SOURCE_CARD], 0,
			      RIOVC_GATHER_CARDS - 1, &source->card);

	if (!error)
		error = field_u32(blame, &fields[SOURCE_HOST_CARD], 0,
				  RIOVC_GATHER_CARDS - 1, &source->host_card);
	return error ? error :
		       field_u32(blame, &fields[SOURCE_PERIOD],
				 RIOVC_GATHER_PERIOD_MIN_US,
				 RIOVC_GATHER_PERIOD_MAX_US,
				 &source->period_us);
}

int read_source(struct loader *loader, const struct value *entry)
{
	struct plan *plan = loader->plan;
	struct plan_source *source = &plan->sources[plan->source_count++];
	const struct blame *blame = &loader->blame;
	const struct plan_source *owner;
	struct field fields[SOURCE_KEYS];
	int error = fields_read(blame, entry, &source_schema, fields);

	if (plan->source_count > PLAN_SOURCES_MAX)
		return plan_refuse(blame, entry->line,
				   "a plan has at most %u sources",
				   PLAN_SOURCES_MAX);
	source->line = entry->line;
	if (!error)
		error = read_name(loader, &fields[SOURCE_NAME], &source->name);
	if (!error)
		error = read_numbers(blame, fields, source);
	if (!error)
		error = read_rings(loader, fields, source);
	if (error)
		return error;

	owner = names_add(&plan->store->sources, source);
	if (!owner)
		return plan_no_memory(blame);
	return owner == source ?
		       0 :
		       refuse_name(loader, &fields[SOURCE_NAME], owner->line);
}
