// SPDX-License-Identifier: MIT
/*
 * Attachments: the writer's side of the direct path. A process gets at a
 * peer's memory only where that peer's driver has said.
 */
#include "kernel/core/landing.h"

void riovc_take_offer(struct riovc_binding *binding, u8 kind,
		      const struct wire_landing *wire)
{
	const struct direct_offer offer = {
		.arena = (u64)be32_to_cpu(wire->arena_high) << 32 |
			 be32_to_cpu(wire->arena_low),
		.arena_size = be32_to_cpu(wire->arena_size),
		.offset = be32_to_cpu(wire->offset),
		.size = be32_to_cpu(wire->size),
		.doorbell = be16_to_cpu(wire->doorbell),
	};

	if (kind < RIOVC_LANDING_KINDS && offer.size &&
	    is_power_of_2(offer.arena_size) &&
	    offer.arena_size <= RIOVC_REGION_SIZE_MAX &&
	    !(offer.arena & (offer.arena_size - 1)) &&
	    !(offer.arena >> RIOVC_ADDRESS_BITS) &&
	    (u64)offer.offset + offer.size <= offer.arena_size)
		binding->direct.offers[kind] = offer;
}

void riovc_ring_reader(const struct riovc_binding *binding, u8 kind)
{
	struct riovc_core *core = binding->endpoint->core;

	kind %= RIOVC_MAPPED_KINDS;
	if (!binding->direct.attachments[kind])
		return;
	riovc_ring(core, binding->peer->id,
		   binding->direct.offers[kind].doorbell);
}

/*
 * A doorbell is a delay with interrupts off, and a message holds over a hundred
 * ARMs. So they get one for each message of a batch, and a call that receives
 * spans at most two batches. The writer's POLL makes up for the rest.
 */
static bool may_answer_arm(struct riovc_core *core)
{
	struct direct_core *direct = &core->direct;
	const u32 batch = (u32)core->counters.rx_messages / RECEIVE_BUDGET;

	if (direct->arm_batch != batch || direct->arm_tick != core->ticks) {
		direct->arm_batch = batch;
		direct->arm_tick = core->ticks;
		direct->arm_rings = 0;
	}
	return direct->arm_rings++ < RECEIVE_BUDGET;
}

/* The writer may have stored and gone off to compute, so we answer for it. */
void riovc_arm_writer(const struct riovc_binding *binding,
		      const struct riovc_arm *arm)
{
	struct riovc_status *status = riovc_binding_status(binding);
	const u8 kind = arm->kind % RIOVC_MAPPED_KINDS;
	const u32 from = be32_to_cpu(arm->from);

	WRITE_ONCE(status->wake_until[kind], be32_to_cpu(arm->until));
	/* Pairs with the process's, between the same two fields. */
	smp_mb();
	if ((s32)(READ_ONCE(status->stored[kind]) - from) > 0 &&
	    may_answer_arm(binding->endpoint->core))
		riovc_ring_reader(binding, kind);
}

bool riovc_token_may_write(const struct riovc_core *core, u32 token)
{
	const struct riovc_binding *binding = riovc_binding_by_key(core, token);
	const struct attachment *attachment;

	list_for_each_entry(attachment, &core->direct.attachments, node)
		if (attachment->token == token)
			return true;
	return binding && binding->token == token;
}

void riovc_attachment_orphan(struct attachment *attachment)
{
	struct riovc_binding *binding = attachment->binding;
	unsigned int kind;

	for (kind = 0; binding && kind < RIOVC_LANDING_KINDS; kind++)
		if (binding->direct.attachments[kind] == attachment)
			binding->direct.attachments[kind] = NULL;
	attachment->binding = NULL;
	if (attachment->placer)
		riovc_placer_stop(attachment->placer);
}

static void destroy(struct riovc_core *core, struct attachment *attachment)
{
	if (attachment->aperture)
		riovc_aperture_put(core, attachment->aperture);
	if (attachment->placer)
		riovc_placer_free(core, attachment->placer);
	env_free(attachment);
}

void riovc_attachments_reap(struct riovc_core *core)
{
	struct attachment *attachment, *next;
	struct list_head done;
	unsigned long flags;

	INIT_LIST_HEAD(&done);
	env_lock(&core->lock, flags);
	list_for_each_entry_safe(attachment, next, &core->direct.attachments,
				 node)
		if (attachment->released &&
		    (!attachment->placer ||
		     riovc_placer_idle(attachment->placer)))
			list_move_tail(&attachment->node, &done);
	env_unlock(&core->lock, flags);

	list_for_each_entry_safe(attachment, next, &done, node)
		destroy(core, attachment);
}

static void release(struct region *region)
{
	struct attachment *attachment = container_of(region, struct attachment,
						     region);
	struct riovc_core *core = region->endpoint->core;
	unsigned long flags;

	env_lock(&core->lock, flags);
	riovc_attachment_orphan(attachment);
	attachment->released = true;
	env_unlock(&core->lock, flags);
	riovc_attachments_reap(core);
}

static int map_landing(struct attachment *attachment,
		       const struct direct_offer *offer, u16 destid)
{
	struct riovc_endpoint *endpoint = attachment->region.endpoint;
	struct riovc_core *core = endpoint->core;
	int error;

	if (!(core->config.features & RIOVC_FEATURE_OUTBOUND))
		return riovc_refuse(&endpoint->why, -EOPNOTSUPP,
				    "the mport has no outbound windows");
	if ((offer->offset | offer->size) % core->config.page_size)
		return riovc_refuse(&endpoint->why, -EOPNOTSUPP,
				    "the peer's pages are smaller than ours");
	error = riovc_aperture_get(core, destid, offer, &attachment->aperture,
				   &endpoint->why);
	if (error)
		return error;
	attachment->region.memory = &attachment->aperture->memory;
	attachment->region.offset = offer->offset;
	attachment->region.size = offer->size;
	return 0;
}

static int attach(struct attachment *attachment, struct riovc_binding *binding,
		  struct riovc_landing *request)
{
	struct riovc_endpoint *endpoint = binding->endpoint;
	struct riovc_core *core = endpoint->core;
	const u16 destid = binding->peer->id;
	struct direct_offer offer;
	unsigned long flags;
	int error;

	env_lock(&core->lock, flags);
	offer = binding->direct.offers[request->kind];
	env_unlock(&core->lock, flags);
	if (!offer.size)
		return riovc_refuse(&endpoint->why, -ENOENT,
				    "the peer has offered no such landing");

	attachment->region.endpoint = endpoint;
	attachment->region.release = release;
	error = request->kind == RIOVC_LANDING_BULK ?
			riovc_placer_create(attachment, request->slots, &offer,
					    destid) :
			map_landing(attachment, &offer, destid);
	if (!error)
		error = riovc_region_add(endpoint, &attachment->region,
					 &request->region);
	if (error)
		return error;

	env_lock(&core->lock, flags);
	attachment->binding = binding;
	attachment->token = binding->token;
	binding->direct.attachments[request->kind] = attachment;
	list_add_tail(&attachment->node, &core->direct.attachments);
	env_unlock(&core->lock, flags);
	return 0;
}

int riovc_attach(struct riovc_endpoint *endpoint, struct riovc_landing *request)
{
	struct attachment *attachment;
	struct riovc_binding *binding;
	int error;

	binding = riovc_direct_check(endpoint, request, &error);
	if (!binding)
		return error;
	if (binding->direct.attachments[request->kind])
		return riovc_refuse(&endpoint->why, -EEXIST,
				    "the binding is attached to that landing");

	attachment = env_zalloc(sizeof(*attachment));
	if (!attachment)
		return -ENOMEM;
	error = attach(attachment, binding, request);
	if (error)
		destroy(endpoint->core, attachment);
	return error;
}
