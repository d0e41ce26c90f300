/* SPDX-License-Identifier: MIT */
/* A landing: slots that a peer writes to, each of which is a cluster. */
#ifndef RIOVC_LIB_LANDING_H
#define RIOVC_LIB_LANDING_H

#include "lib/buffer/pool.h"

struct landing {
	struct port_region region;
	struct port *port;
	u32 slots; /* a power of two */
	u32 references; /* its channel, and each cluster that is in use */
	struct cluster clusters[];
};

/* Gives one reference. Errors are the driver's. */
int landing_create(struct port *port, struct riovc_landing *request, u32 slots,
		   struct landing **landing);
void landing_free(struct landing *landing);

/* Have the driver end a region, after unmapping it if it is mapped. */
void region_release(struct port *port, struct port_region *region);

static inline void landing_put(struct landing *landing)
{
	if (unlikely(!--landing->references))
		landing_free(landing);
}

static inline struct cluster *landing_cluster(struct landing *landing,
					      u32 sequence)
{
	return &landing->clusters[sequence & (landing->slots - 1)];
}

/* The first reference to a cluster whose slot has been filled. */
static inline void landing_take(struct cluster *cluster)
{
	cluster->references = 1;
	cluster->landing->references++;
}

#endif
