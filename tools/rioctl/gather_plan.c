// SPDX-License-Identifier: MIT
/* From a plan's source to the library's description of it. */
#include "tools/common/message.h"
#include "tools/rioctl/gather.h"

int gather_choose_mport(void)
{
	const int status = target_choose_mport();

	if (status)
		return status;
	if (!target.plan)
		return complain(
			STATUS_USAGE,
			"this needs a plan: use --plan, or set RIOVC_PLAN");
	if (!target.plan->source_count)
		return complain(STATUS_USAGE, "%s has no 'gather' section",
				target.plan->source);
	return STATUS_DONE;
}

int gather_find_source(const char *name, const struct plan_source **source)
{
	*source = plan_source_by_name(target.plan, name);
	if (*source)
		return STATUS_DONE;
	return complain(STATUS_USAGE, "the plan has no source named '%s'",
			name);
}

static const struct local_mport *mport_of(const struct plan_node *node)
{
	if (node->mport < 0)
		return target.local;
	for (u32 i = 0; i < target.mport_count; i++)
		if (target_node_of(target.mports[i].name,
				   target.mports[i].id) == node)
			return &target.mports[i];
	return NULL;
}

int gather_describe(const struct plan_source *source, bool host,
		    struct gather_end *end)
{
	end->source = (struct riovc_gather_source){
		.rings = end->rings,
		.ring_count = source->ring_count,
		.card = source->card,
		.host_card = source->host_card,
		.period_us = source->period_us,
	};
	for (u32 i = 0; i < source->ring_count; i++) {
		const struct plan_ring *ring = &source->rings[i];
		const struct plan_node *near = host ? ring->to : ring->from;
		const struct local_mport *mport = mport_of(near);

		if (!mport)
			return complain(
				STATUS_USAGE,
				"'%s' needs %s, which is no mport of this computer",
				source->name, near->name);
		end->rings[i] = ring->ring;
		end->rings[i].mport = mport->number;
		end->rings[i].peer = (s32)(host ? ring->from : ring->to)->id;
	}
	return STATUS_DONE;
}
