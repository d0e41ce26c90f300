// SPDX-License-Identifier: MIT
/* The handles by which a process names its regions. */
#include "kernel/core/internal.h"

static bool leads_to_peer(const struct region *region)
{
	return region->memory && region->memory->kind == RIOVC_MEMORY_OUTBOUND;
}

static u32 charge_of(const struct region *region)
{
	const bool ours = region->memory && !leads_to_peer(region);

	return region->overhead + (ours ? region->size : 0);
}

static int make_room(struct riovc_endpoint *endpoint)
{
	struct region **regions;
	unsigned long flags;

	if (endpoint->region_count == RIOVC_REGIONS_MAX)
		return riovc_refuse(&endpoint->why, -EMFILE,
				    "a file has at most 4096 regions");
	if (endpoint->regions)
		return 0;

	regions = env_zalloc(RIOVC_REGIONS_MAX * sizeof(void *));
	if (!regions)
		return -ENOMEM;
	env_lock(&endpoint->core->lock, flags);
	endpoint->regions = regions;
	env_unlock(&endpoint->core->lock, flags);
	return 0;
}

static u32 new_handle(struct riovc_endpoint *endpoint)
{
	while (endpoint->regions[endpoint->first_free_region])
		endpoint->first_free_region++;
	do
		endpoint->region_epoch += RIOVC_REGIONS_MAX;
	while (!endpoint->region_epoch);
	return endpoint->region_epoch + endpoint->first_free_region;
}

int riovc_region_add(struct riovc_endpoint *endpoint, struct region *region,
		     struct riovc_region *result)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags;
	int error = riovc_check_quota(endpoint, charge_of(region));

	if (!error)
		error = riovc_check_region_share(endpoint);
	if (!error)
		error = make_room(endpoint);
	if (error)
		return error;

	region->endpoint = endpoint;
	region->handle = new_handle(endpoint);
	region->exposed = region->memory;
	if (region->exposed)
		error = core->ops->memory->expose(endpoint->file,
						  region->handle,
						  region->memory,
						  region->offset, region->size);
	if (error)
		return error;

	env_lock(&core->lock, flags);
	endpoint->regions[riovc_region_index(region->handle)] = region;
	env_unlock(&core->lock, flags);
	endpoint->region_count++;
	endpoint->region_bytes += charge_of(region);

	*result = (struct riovc_region){ .size = region->size,
					 .handle = region->handle };
	if (region->exposed)
		result->map_offset = riovc_region_offset(region->handle);
	return 0;
}

struct region *riovc_region_find(const struct riovc_endpoint *endpoint,
				 u32 handle)
{
	struct region *region =
		endpoint->regions ?
			endpoint->regions[riovc_region_index(handle)] :
			NULL;

	return region && region->handle == handle ? region : NULL;
}

static void conceal(struct region *region)
{
	const struct riovc_endpoint *endpoint = region->endpoint;

	if (region->exposed)
		endpoint->core->ops->memory->conceal(endpoint->file,
						     region->handle);
	region->exposed = false;
}

static void remove_region(struct region *region)
{
	const u32 index = riovc_region_index(region->handle);
	struct riovc_endpoint *endpoint = region->endpoint;
	unsigned long flags;

	env_lock(&endpoint->core->lock, flags);
	endpoint->regions[index] = NULL;
	env_unlock(&endpoint->core->lock, flags);
	endpoint->first_free_region = min_t(u32, endpoint->first_free_region,
					    index);
	endpoint->region_count--;
	endpoint->region_bytes -= charge_of(region);

	conceal(region);
	region->release(region);
}

int riovc_region_release(struct riovc_endpoint *endpoint,
			 const struct riovc_region *request)
{
	struct region *region = riovc_region_find(endpoint, request->handle);

	if (request->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	if (!region)
		return riovc_refuse(&endpoint->why, -EINVAL,
				    "this file has no such region");
	remove_region(region);
	return 0;
}

void riovc_regions_release(struct riovc_endpoint *endpoint)
{
	u32 index;

	for (index = 0; endpoint->region_count; index++)
		if (endpoint->regions[index])
			remove_region(endpoint->regions[index]);
}

/* The mport's outbound windows go with it. Other memory stays mapped. */
void riovc_regions_stop(struct riovc_endpoint *endpoint)
{
	u32 index;

	for (index = 0; endpoint->regions && index < RIOVC_REGIONS_MAX; index++)
		if (endpoint->regions[index] &&
		    leads_to_peer(endpoint->regions[index]))
			conceal(endpoint->regions[index]);
}
