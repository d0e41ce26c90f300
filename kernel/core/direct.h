/* SPDX-License-Identifier: MIT */
/* The driver's part in the direct path, as the rest of the core sees it. */
#ifndef RIOVC_CORE_DIRECT_H
#define RIOVC_CORE_DIRECT_H

#include <common/list.h>

#include "kernel/core/core.h"

/* The driver's doorbells before this one are for presence. */
#define DIRECT_BELL_FIRST 4
#define DIRECT_BELLS (RIOVC_DOORBELL_COUNT - DIRECT_BELL_FIRST)

struct attachment;
struct landing;
struct riovc_binding;
struct riovc_peer;
struct wire_landing;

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
	struct list_head bells[DIRECT_BELLS]; /* landings, by their doorbell */
	struct list_head recalled; /* landings that a peer may still write to */
	struct list_head attachments;
	struct list_head placing; /* placers with something to do */
	u32 last_bell;
	u32 arm_rings; /* that ARMs have asked for, in this batch and tick */
	u32 arm_batch;
	u32 arm_tick;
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
/* For the driver's own doorbells from DIRECT_BELL_FIRST. Then wake all. */
void riovc_direct_doorbell(struct riovc_core *core, u16 source, u16 info);
void riovc_direct_unbind(struct riovc_binding *binding);

/* The reader's side. An offer is all zeroes if there is no such landing. */
void riovc_landing_offer(const struct riovc_binding *binding, u8 kind,
			 struct wire_landing *offer);
void riovc_landings_recalled(struct riovc_core *core,
			     const struct riovc_peer *peer, u32 token,
			     u32 peer_token);

/* The writer's side. */
void riovc_take_offer(struct riovc_binding *binding, u8 kind,
		      const struct wire_landing *wire);
void riovc_arm_writer(const struct riovc_binding *binding,
		      const struct riovc_arm *arm);
void riovc_ring_reader(const struct riovc_binding *binding, u8 kind);
bool riovc_token_may_write(const struct riovc_core *core, u32 token);
/* Queue a frame for DMA, unless it is not fit for that. */
bool riovc_place(struct riovc_binding *binding, const struct riovc_desc *desc);
void riovc_place_run(struct riovc_core *core);

/* From send.c and receive.c, for the above. The first needs a free slot. */
void riovc_send_placed(const struct riovc_binding *binding,
		       const struct riovc_placed *runs, u32 count);
void riovc_deliver_bell(struct riovc_binding *binding, bool urgent);

#endif
