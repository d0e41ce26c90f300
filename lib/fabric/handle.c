// SPDX-License-Identifier: MIT
/* A fabric handle, its options, and what its last scan found. */
#include <stdlib.h>

#include "lib/fabric/fabric.h"

#define USUAL_PATIENCE_MS 2000

int riovc_fabric_open(struct riovc_mport *mport,
		      const struct riovc_layout *layout, unsigned int local,
		      struct riovc_fabric **result)
{
	const u32 links = layout ? layout->link_count + 1 : 1;
	struct riovc_fabric *fabric;

	if (layout && local >= layout->node_count)
		return fail(-EINVAL, "the layout has no node number %u", local);
	if (layout && !part_is_mport(layout->nodes[local].part))
		return fail(-EINVAL, "%s is a %s, and no mport",
			    layout->nodes[local].name,
			    layout->nodes[local].part->name);
	fabric = calloc(1, sizeof(*fabric));
	if (!fabric)
		return fail_memory();
	fabric->mport = mport;
	fabric->layout = layout;
	fabric->local = local;
	fabric->chosen_scratch = -1;
	fabric->patience_ms = USUAL_PATIENCE_MS;
	fabric->by_id = calloc(U16_MAX + 1, sizeof(struct device *));
	fabric->by_node = calloc(layout ? layout->node_count : 1,
				 sizeof(struct device *));
	fabric->down = calloc(links, sizeof(*fabric->down));
	fabric->tried = calloc(links, sizeof(*fabric->tried));
	if (!fabric->by_id || !fabric->by_node || !fabric->down ||
	    !fabric->tried) {
		riovc_fabric_close(fabric);
		return fail_memory();
	}
	*result = fabric;
	return 0;
}

void riovc_fabric_close(struct riovc_fabric *fabric)
{
	if (!fabric)
		return;
	devices_forget(fabric);
	free(fabric->devices);
	free(fabric->by_id);
	free(fabric->by_node);
	free(fabric->down);
	free(fabric->tried);
	free(fabric->claims.devices);
	free(fabric->sentinels);
	free(fabric);
}

int riovc_fabric_set(struct riovc_fabric *fabric,
		     enum riovc_fabric_option option, uint32_t value)
{
	switch (option) {
	case RIOVC_FABRIC_SCRATCH_ID:
		if (value > U16_MAX)
			return fail(-EINVAL, "an id is 0 to 0xffff, not %#x",
				    value);
		fabric->chosen_scratch = (s32)value;
		return 0;
	case RIOVC_FABRIC_PATIENCE_MS:
		fabric->patience_ms = min_t(u32, value, INT32_MAX);
		return 0;
	case RIOVC_FABRIC_BREAK_LOCKS:
		fabric->break_locks = value;
		return 0;
	case RIOVC_FABRIC_WRITE_DSPS:
		fabric->write_dsps = value;
		return 0;
	}
	return fail(-EINVAL, "libriovc %s has no fabric option %d",
		    RIOVC_VERSION, option);
}

void riovc_fabric_observe(struct riovc_fabric *fabric, riovc_report_fn *report,
			  int (*proceed)(uint64_t transactions, void *user),
			  void *user)
{
	fabric->report = report;
	fabric->proceed = proceed;
	fabric->user = user;
}

int riovc_fabric_scan(struct riovc_fabric *fabric)
{
	session_begin(fabric);
	report_scan(fabric);
	return session_end(fabric);
}

const struct riovc_device *riovc_fabric_device(
	const struct riovc_fabric *fabric, unsigned int device)
{
	return device < fabric->device_count ? &fabric->devices[device]->info :
					       NULL;
}

const struct riovc_device_port *riovc_fabric_port(
	const struct riovc_fabric *fabric, unsigned int device,
	unsigned int port)
{
	const struct riovc_device *info = riovc_fabric_device(fabric, device);

	return info && port < info->port_count ?
		       &fabric->devices[device]->ports[port].info :
		       NULL;
}

unsigned int riovc_fabric_id_bits(const struct riovc_fabric *fabric)
{
	if (fabric->layout)
		return fabric->layout->id_bits;
	return fabric->mport_bits == 16 || fabric->wide_ids ? 16 : 8;
}
