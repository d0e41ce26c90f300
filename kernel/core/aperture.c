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
	if (!ops->map_outbound(core->host, &aperture->memory))
		return 0;
	ops->release(core->host, &aperture->memory);
	return riovc_refuse(why, -ENOSPC,
			    "the mport has no free outbound window");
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
		    aperture->memory.origin != offer->arena)
			continue;
		/* Windows are unmapped by those two, so there cannot be both. */
		if (aperture->memory.size != offer->arena_size)
			return riovc_refuse(why, -ENOSPC,
					    "the peer's window has changed");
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

/* One that is off the list has no window. */
static void close_window(struct riovc_core *core, struct aperture *aperture)
{
	if (!list_empty(&aperture->node))
		core->ops->memory->unmap_outbound(core->host,
						  &aperture->memory);
	list_del_init(&aperture->node);
}

void riovc_aperture_put(struct riovc_core *core, struct aperture *aperture)
{
	if (--aperture->users)
		return;
	close_window(core, aperture);
	core->ops->memory->release(core->host, &aperture->memory);
	env_free(aperture);
}

void riovc_apertures_stop(struct riovc_core *core)
{
	struct aperture *aperture, *next;

	list_for_each_entry_safe(aperture, next, &core->direct.apertures, node)
		close_window(core, aperture);
}
