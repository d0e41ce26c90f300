// SPDX-License-Identifier: MIT
/* Apertures: one outbound window for all the channels into a peer's arena. */
#include "kernel/core/landing.h"

/* A Tsi721 has eight, and raw users need some too. */
#define APERTURES_MAX 6

static int open_aperture(struct riovc_core *core, struct aperture *aperture,
			 const char **why)
{
	const struct riovc_memory_ops *ops = core->ops->memory;
	int error = ops->acquire(core->host, NULL, &aperture->memory, why);

	if (error)
		return error;
	if (!riovc_window_map(core, &aperture->window, &aperture->memory,
			      aperture->memory.origin, why))
		return 0;
	ops->release(core->host, &aperture->memory);
	return -ENOSPC;
}

int riovc_aperture_get(struct riovc_core *core, u16 destid,
		       const struct direct_offer *offer,
		       struct aperture **result, const char **why)
{
	struct aperture *aperture;
	unsigned int count = 0;
	int error;

	list_for_each_entry(aperture, &core->direct.apertures, node) {
		count++;
		if (aperture->memory.destid != destid ||
		    aperture->memory.origin != offer->arena ||
		    aperture->memory.size != offer->arena_size)
			continue;
		aperture->users++;
		*result = aperture;
		return 0;
	}
	if (count == APERTURES_MAX)
		return riovc_refuse(why, -ENOSPC,
				    "channels have all 6 outbound windows");

	aperture = env_zalloc(sizeof(*aperture));
	if (!aperture)
		return -ENOMEM;
	aperture->memory.kind = RIOVC_MEMORY_OUTBOUND;
	aperture->memory.size = offer->arena_size;
	aperture->memory.origin = offer->arena;
	aperture->memory.destid = destid;
	error = open_aperture(core, aperture, why);
	if (error) {
		env_free(aperture);
		return error;
	}
	aperture->users = 1;
	list_add_tail(&aperture->node, &core->direct.apertures);
	*result = aperture;
	return 0;
}

void riovc_aperture_put(struct riovc_core *core, struct aperture *aperture)
{
	if (--aperture->users)
		return;
	list_del(&aperture->node);
	riovc_window_unmap(core, &aperture->window);
	core->ops->memory->release(core->host, &aperture->memory);
	env_free(aperture);
}
