// SPDX-License-Identifier: MIT
/* A landing outlives its connection for as long as a message lies in it. */
#include <stdlib.h>

#include "lib/buffer/landing.h"

void region_release(struct port *port, struct port_region *region)
{
	struct riovc_region request = { .handle = region->handle };

	if (region->base)
		port->ops->unmap_region(port, region);
	/* This fails only if the port is gone, and then its close does it. */
	port->ops->call(port, RIOVC_IOC_RELEASE, &request);
	*region = (struct port_region){};
}

int landing_create(struct port *port, struct riovc_landing *request, u32 slots,
		   struct landing **result)
{
	struct landing *landing;
	int error = port->ops->call(port, RIOVC_IOC_LANDING, request);
	u32 i;

	if (error)
		return error;
	landing = calloc(1, sizeof(*landing) + slots * sizeof(struct cluster));
	error = landing ? port->ops->map_region(port, &request->region,
						&landing->region) :
			  -ENOMEM;
	if (error) {
		port->ops->call(port, RIOVC_IOC_RELEASE, &request->region);
		free(landing);
		return error;
	}

	landing->port = port;
	landing->slots = slots;
	landing->references = 1;
	for (i = 0; i < slots; i++) {
		landing->clusters[i].landing = landing;
		landing->clusters[i].use = CLUSTER_LANDED;
	}
	*result = landing;
	return 0;
}

void landing_free(struct landing *landing)
{
	region_release(landing->port, &landing->region);
	free(landing);
}
