// SPDX-License-Identifier: MIT
/* Setting a receiver up: its windows, doorbells and ways back to the cards. */
#include <stdlib.h>

#include "lib/error.h"
#include "lib/gather/cover.h"
#include "lib/gather/receiver.h"

#define DOORBELL_DEPTH 1024
#define RINGS_MAX (RIOVC_GATHER_CARDS * RIOVC_GATHER_RINGS_MAX)

/* The rings of one mport. */
struct tenants {
	const struct riovc_gather_ring *wanted[RINGS_MAX];
	struct gather_ring *rings[RINGS_MAX];
	u32 count;
};

static int open_way(struct gather_way *way,
		    const struct riovc_gather_ring *wanted)
{
	struct riovc_raw *raw = way->mport->raw;

	way->credit = wanted->credit;
	way->peer = wanted->peer;
	if (wanted->credit == RIOVC_GATHER_NO_CREDIT)
		return 0;
	if (!(riovc_raw_services(raw) & RIOVC_SERVICE_DMA))
		return fail(
			-EOPNOTSUPP,
			"this mport has no DMA engine, so it cannot give credit");
	return riovc_raw_pace(raw, 0, 0) ?:
		       riovc_mem_alloc(raw, sizeof(struct gather_update),
				       &way->update);
}

static int add_source(struct riovc_gather *gather,
		      const struct gather_opener *opener,
		      const struct riovc_gather_config *config,
		      const struct riovc_gather_source *source)
{
	struct gather_station *station = &gather->station;
	struct gather_input *input;
	int error = gather_check_source(source);

	if (error)
		return error;
	if (gather->cards & BIT(source->card))
		return fail(-EINVAL, "two sources are card %u", source->card);
	gather->cards |= BIT(source->card);
	input = &gather->inputs[source->card];
	input->stream = (struct gather_stream){
		.rings = calloc(source->ring_count, sizeof(struct gather_ring)),
		.damage = config->damage,
		.user = config->user,
		.period = gather_period(source),
		.ring_count = source->ring_count,
		.card = source->card,
		.host_card = source->host_card,
	};
	if (!input->stream.rings)
		return fail_memory();
	station->period = min_t(u64, station->period, input->stream.period);

	for (u32 i = 0; !error && i < source->ring_count; i++) {
		const struct riovc_gather_ring *wanted = &source->rings[i];
		struct gather_way *way = &input->ways[i];

		input->stream.rings[i].card = source->card;
		input->stream.rings[i].size = wanted->size;
		input->stream.rings[i].credited = wanted->credit !=
						  RIOVC_GATHER_NO_CREDIT;
		error = gather_station_attach(station, opener, wanted,
					      &way->mport);
		if (error)
			break;
		way->mport->bonded |= source->ring_count > 1;
		error = open_way(way, wanted);
	}
	return error;
}

static void find_tenants(struct riovc_gather *gather,
			 const struct riovc_gather_config *config,
			 const struct gather_mport *mport,
			 struct tenants *tenants)
{
	tenants->count = 0;
	for (u32 i = 0; i < config->source_count; i++) {
		const struct riovc_gather_source *source = &config->sources[i];
		struct gather_input *input = &gather->inputs[source->card];

		for (u32 j = 0; j < source->ring_count; j++) {
			if (input->ways[j].mport != mport)
				continue;
			tenants->wanted[tenants->count] = &source->rings[j];
			tenants->rings[tenants->count++] =
				&input->stream.rings[j];
		}
	}
}

/* Two blocks for each ring: its bytes, and its status. */
static int list_blocks(const struct tenants *tenants,
		       struct gather_block *blocks)
{
	u32 count = 0;

	for (u32 i = 0; i < tenants->count; i++) {
		const struct riovc_gather_ring *ring = tenants->wanted[i];

		blocks[count++] = (struct gather_block){ ring->address,
							 ring->size };
		blocks[count++] = (struct gather_block){
			ring->status, RIOVC_GATHER_STATUS_SIZE
		};
	}
	for (u32 i = 0; i < count; i++)
		for (u32 j = 0; j < count; j++)
			if (i != j &&
			    gather_block_holds(&blocks[i], blocks[j].address))
				return fail(
					-EINVAL,
					"rings or their status blocks overlap at 0x%llx",
					(unsigned long long)blocks[j].address);
	for (u32 i = 1; i < count; i += 2)
		blocks[i] = (struct gather_block){
			blocks[i].address & ~(u64)(GATHER_WINDOW_MIN - 1),
			GATHER_WINDOW_MIN
		};
	return (int)count;
}

static int open_window(struct gather_mport *mport,
		       const struct gather_block *window,
		       const struct tenants *tenants)
{
	struct riovc_mem *mem;
	int error;
	u8 *base;

	if (window->size > RIOVC_REGION_SIZE_MAX)
		return fail(
			-EINVAL,
			"the rings lie too far apart for four windows of 1 GiB");
	error = riovc_mem_inbound(mport->raw, window->address, window->size,
				  &mem);
	if (error == -EADDRINUSE)
		return fail(
			error,
			"the window of 0x%llx bytes at 0x%llx overlaps one that is open; sources that lie close together need one receiver",
			(unsigned long long)window->size,
			(unsigned long long)window->address);
	if (error)
		return error;
	base = riovc_mem_data(mem);
	for (u32 i = 0; i < tenants->count; i++) {
		const struct riovc_gather_ring *wanted = tenants->wanted[i];
		struct gather_ring *ring = tenants->rings[i];

		if (gather_block_holds(window, wanted->address))
			ring->bytes = base +
				      (wanted->address - window->address);
		if (gather_block_holds(window, wanted->status))
			ring->status = (void *)(base + (wanted->status -
							window->address));
	}
	return 0;
}

static bool is_first_with_doorbell(const struct tenants *tenants, u32 index)
{
	for (u32 i = 0; i < index; i++)
		if (tenants->wanted[i]->doorbell ==
		    tenants->wanted[index]->doorbell)
			return false;
	return true;
}

static int open_doorbells(struct gather_mport *mport,
			  const struct tenants *tenants, bool polled)
{
	struct port *port = mport->raw->queue.port, *sibling;
	int error = port->ops->open_sibling(port, &sibling) ?:
			    db_open_on(sibling, DOORBELL_DEPTH, &mport->db);

	for (u32 i = 0; !error && i < tenants->count; i++) {
		const u32 value = tenants->wanted[i]->doorbell;

		if (is_first_with_doorbell(tenants, i))
			error = riovc_db_subscribe(mport->db, value, value, 0);
	}
	if (error || polled)
		return error ?: riovc_db_pace(mport->db, 0, 0);
	mport->fd = riovc_db_fd(mport->db);
	return 0;
}

static int furnish(struct riovc_gather *gather,
		   const struct riovc_gather_config *config,
		   struct gather_mport *mport)
{
	struct gather_block blocks[2 * RINGS_MAX];
	struct tenants tenants;
	int count, error;

	find_tenants(gather, config, mport, &tenants);
	count = list_blocks(&tenants, blocks);
	if (count < 0)
		return count;
	error = open_doorbells(mport, &tenants,
			       config->flags & RIOVC_GATHER_POLLED);
	count = (int)gather_cover(blocks, count);
	for (int i = 0; !error && i < count; i++)
		error = open_window(mport, &blocks[i], &tenants);
	return error;
}

static int check_config(const struct riovc_gather_config *config)
{
	if (!config->sources || !config->source_count ||
	    config->source_count > RIOVC_GATHER_CARDS)
		return fail(-EINVAL, "a receiver has 1 to %d sources",
			    RIOVC_GATHER_CARDS);
	if (!raw_is_zero(config->reserved, ARRAY_SIZE(config->reserved)))
		return fail(-EINVAL, "reserved fields must be zero");
	return raw_check_flags(config->flags,
			       RIOVC_GATHER_FOREIGN | RIOVC_GATHER_POLLED);
}

int gather_open_on(const struct gather_opener *opener,
		   const struct riovc_gather_config *config,
		   struct riovc_gather **result)
{
	struct riovc_gather *gather;
	int error = check_config(config);

	if (error)
		return error;
	gather = aligned_alloc(_Alignof(struct riovc_gather), sizeof(*gather));
	if (!gather)
		return fail_memory();
	memset(gather, 0, sizeof(*gather));
	gather->flags = config->flags;
	gather_station_init(&gather->station, gather_tend);
	pthread_mutex_init(&gather->tend_lock, NULL);
	for (u32 card = 0; card < RIOVC_GATHER_CARDS; card++)
		pthread_mutex_init(&gather->inputs[card].lock, NULL);

	for (u32 i = 0; !error && i < config->source_count; i++)
		error = add_source(gather, opener, config, &config->sources[i]);
	for (u32 i = 0; !error && i < gather->station.mport_count; i++)
		error = furnish(gather, config, &gather->station.mports[i]);
	if (!error && !(config->flags & RIOVC_GATHER_POLLED))
		error = gather_station_start(&gather->station);
	if (error)
		riovc_gather_close(gather);
	else
		*result = gather;
	return error;
}

int riovc_gather_open(const struct riovc_gather_config *config,
		      struct riovc_gather **gather)
{
	return gather_open_on(&gather_usual_opener, config, gather);
}

void riovc_gather_close(struct riovc_gather *gather)
{
	if (!gather)
		return;
	gather_station_close(&gather->station);
	for (u32 card = 0; card < RIOVC_GATHER_CARDS; card++) {
		free(gather->inputs[card].stream.rings);
		pthread_mutex_destroy(&gather->inputs[card].lock);
	}
	pthread_mutex_destroy(&gather->tend_lock);
	free(gather);
}
