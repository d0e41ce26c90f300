/* SPDX-License-Identifier: MIT */
/*
 * What the files of the direct path share. A reader has landings, in arenas. A
 * writer has attachments to them, through apertures or by DMA.
 */
#ifndef RIOVC_CORE_LANDING_H
#define RIOVC_CORE_LANDING_H

#include "kernel/core/internal.h"
#include "kernel/core/region.h"
#include "kernel/core/window.h"

/* An inbound window, from which landings are cut. It holds no trusted state. */
struct arena {
	struct list_head node;
	struct list_head extents; /* in use, by offset */
	struct riovc_memory memory;
	struct window window;
};

struct extent {
	struct list_head node;
	struct arena *arena;
	u32 offset;
	u32 size;
};

/* An outbound window on the whole of a peer's arena. */
struct aperture {
	struct list_head node;
	struct riovc_memory memory;
	struct window window;
	u32 users;
};

struct placer;

struct attachment {
	struct region region;
	struct list_head node; /* in direct.attachments */
	struct riovc_binding *binding; /* NULL once that has ended */
	struct aperture *aperture; /* one of these two */
	struct placer *placer;
	u32 token;
	bool released;
};

static inline struct riovc_status *riovc_binding_status(
	const struct riovc_binding *binding)
{
	return &binding->endpoint->status[RIOVC_BINDING_INDEX(binding->handle)];
}

/* arena.c and aperture.c: these sleep, and need no lock. */
int riovc_extent_get(struct riovc_core *core, struct extent *extent, u32 size,
		     const char **why);
void riovc_extent_put(struct extent *extent);
void riovc_arenas_free(struct riovc_core *core);
int riovc_aperture_get(struct riovc_core *core, u16 destid,
		       const struct direct_offer *offer,
		       struct aperture **aperture, const char **why);
void riovc_aperture_put(struct riovc_core *core, struct aperture *aperture);

/* direct.c. Sleeps. The binding that may make @request, or NULL and *@error. */
struct riovc_binding *riovc_direct_check(struct riovc_endpoint *endpoint,
					 const struct riovc_landing *request,
					 int *error);

/* landing.c */
void riovc_landing_orphan(struct landing *landing);
void riovc_landings_reap(struct riovc_core *core, bool all); /* sleeps */

/* attach.c */
void riovc_attachment_orphan(struct attachment *attachment);
void riovc_attachments_reap(struct riovc_core *core); /* sleeps */

/* place.c: the first two sleep. */
int riovc_placer_create(struct attachment *attachment, u32 slots,
			const struct direct_offer *offer, u16 destid);
void riovc_placer_free(struct riovc_core *core, struct placer *placer);
void riovc_placer_stop(struct placer *placer);
bool riovc_placer_idle(const struct placer *placer);

#endif
