// SPDX-License-Identifier: MIT
/* The memory behind a mailbox. */
#include "sim/model/internal.h"

int model_alloc_ring(struct mailbox_ring *ring, const struct model_node *node,
		     u32 entries, bool inbound)
{
	const struct model_personality *personality = node->mport->personality;
	const size_t size = (size_t)entries * MODEL_MESSAGE_MAX;

	if (!is_power_of_2(entries) || entries < personality->entries_min ||
	    entries > personality->entries_max)
		return -EINVAL;

	*ring = (struct mailbox_ring){ .entries = entries };
	ring->data = env_zalloc(size);
	ring->slots = env_zalloc(entries * sizeof(*ring->slots));
	if (inbound)
		ring->posted = env_zalloc(entries * sizeof(*ring->posted));
	if (!ring->data || !ring->slots || (inbound && !ring->posted)) {
		model_free_ring(ring);
		return -ENOMEM;
	}
	memset(ring->data, JUNK, size);
	return 0;
}

void model_free_ring(const struct mailbox_ring *ring)
{
	env_free(ring->posted);
	env_free(ring->slots);
	env_free(ring->data);
}
