/* SPDX-License-Identifier: MIT */
/* The driver's part in the direct path, as the rest of the core sees it. */
#ifndef RIOVC_CORE_DIRECT_H
#define RIOVC_CORE_DIRECT_H

#include <common/list.h>

#include "kernel/core/core.h"

struct landing;
struct attachment;

/* A landing of the peer's, as its driver described it. */
struct direct_offer {
	u64 arena; /* the address of its window */
	u32 arena_size;
	u32 offset;
	u32 size; /* 0 if there is none */
	u16 doorbell;
};

struct direct_binding {
	struct landing *landings[RIOVC_LANDING_KINDS];
	struct attachment *attachments[RIOVC_LANDING_KINDS];
	struct direct_offer offers[RIOVC_LANDING_KINDS];
};

struct direct_core {
	struct list_head arenas;
	struct list_head apertures;
	struct list_head landings;
	struct list_head recalled; /* landings that a peer may still write to */
	struct list_head attachments;
	struct list_head placing; /* attachments with something to do */
	u32 last_doorbell;
};

void riovc_direct_init(struct riovc_core *core);

/* These sleep, and take the lock themselves. */
int riovc_landing_create(struct riovc_endpoint *endpoint,
			 struct riovc_landing *request);
int riovc_attach(struct riovc_endpoint *endpoint,
		 struct riovc_landing *request);
/* From riovc_core_service(), also after stop. */
void riovc_direct_service(struct riovc_core *core);
/* Once DMA has stopped, and regions of peers' memory are concealed. */
void riovc_direct_stop(struct riovc_core *core);
void riovc_direct_destroy(struct riovc_core *core);

/* These need the lock. The tick comes before riovc_transmit(). */
void riovc_direct_tick(struct riovc_core *core);
/* For the driver's own doorbells but the first. riovc_wake_all() follows. */
void riovc_direct_doorbell(struct riovc_core *core, u16 source, u16 info);

#endif
