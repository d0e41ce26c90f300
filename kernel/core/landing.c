// SPDX-License-Identifier: MIT
/*
 * Landings: the reader's side of the direct path.
 *
 * Nothing here can stop a peer from writing. So a landing that was offered is
 * recalled when its owner is done with it, and its pages stay out of use until
 * the peer's driver answers that the writer, its mapping and its DMA are gone.
 */
#include "kernel/core/landing.h"

#define RECALL_TICKS_FIRST 4
#define RECALL_TICKS_MAX 256
/* For the last posted stores, which the answer may have overtaken. */
#define SETTLE_TICKS 2

enum landing_state {
	LANDING_PRIVATE, /* no peer can write to it */
	LANDING_OFFERED,
	LANDING_SETTLING,
};

struct landing {
	struct region region;
	struct extent extent;
	struct list_head node; /* in direct.bells or direct.recalled */
	struct riovc_binding *binding; /* NULL once that has ended */
	struct riovc_peer *peer;
	enum landing_state state;
	u32 token;
	u32 peer_token;
	u32 due; /* the tick of its next step, once released */
	u32 delay;
	u8 kind;
	u8 bell;
};

void riovc_landing_orphan(struct landing *landing)
{
	if (!landing->binding)
		return;
	landing->binding->direct.landings[landing->kind] = NULL;
	landing->binding = NULL;
	list_del_init(&landing->node);
}

void riovc_landings_reap(struct riovc_core *core, bool all)
{
	struct landing *landing, *next;
	struct list_head done;
	unsigned long flags;

	INIT_LIST_HEAD(&done);
	env_lock(&core->lock, flags);
	list_for_each_entry_safe(landing, next, &core->direct.recalled, node)
		if (all || landing->state == LANDING_PRIVATE)
			list_move_tail(&landing->node, &done);
	env_unlock(&core->lock, flags);

	list_for_each_entry_safe(landing, next, &done, node) {
		riovc_extent_put(&landing->extent);
		env_free(landing);
	}
}

static void release(struct region *region)
{
	struct landing *landing = container_of(region, struct landing, region);
	struct riovc_core *core = region->endpoint->core;
	unsigned long flags;

	env_lock(&core->lock, flags);
	riovc_landing_orphan(landing);
	landing->delay = RECALL_TICKS_FIRST;
	landing->due = core->ticks + landing->delay;
	list_add_tail(&landing->node, &core->direct.recalled);
	env_unlock(&core->lock, flags);
	riovc_landings_reap(core, core->stopped);
}

static void publish(struct landing *landing, struct riovc_binding *binding)
{
	struct riovc_core *core = binding->endpoint->core;
	unsigned long flags;

	env_lock(&core->lock, flags);
	landing->binding = binding;
	landing->peer = binding->peer;
	landing->token = binding->token;
	landing->peer_token = binding->peer_token;
	landing->bell = core->direct.last_bell++ % DIRECT_BELLS;
	binding->direct.landings[landing->kind] = landing;
	list_add_tail(&landing->node, &core->direct.bells[landing->bell]);
	env_unlock(&core->lock, flags);
}

static int check_size(struct riovc_endpoint *endpoint, u64 size)
{
	const struct riovc_core_config *config = &endpoint->core->config;

	if (!(config->features & RIOVC_FEATURE_INBOUND) || !config->arena_size)
		return riovc_refuse(
			&endpoint->why, -EOPNOTSUPP,
			"the mport has no inbound windows for channels");
	if (!size)
		return riovc_refuse(&endpoint->why, -EINVAL,
				    "a landing cannot be empty");
	if (size > config->arena_size)
		return riovc_refuse(
			&endpoint->why, -ENOSPC,
			"a landing must fit one inbound window; see the module's arena parameter");
	return 0;
}

int riovc_landing_create(struct riovc_endpoint *endpoint,
			 struct riovc_landing *request)
{
	struct riovc_core *core = endpoint->core;
	struct riovc_binding *binding;
	struct landing *landing;
	int error;

	binding = riovc_direct_check(endpoint, request, &error);
	if (!binding)
		return error;
	if (binding->direct.landings[request->kind])
		return riovc_refuse(&endpoint->why, -EEXIST,
				    "the binding has such a landing");
	error = check_size(endpoint, request->region.size);
	if (error)
		return error;

	landing = env_zalloc(sizeof(*landing));
	if (!landing)
		return -ENOMEM;
	error = riovc_extent_get(core, &landing->extent,
				 ALIGN((u32)request->region.size,
				       core->config.page_size),
				 &endpoint->why);
	if (error)
		goto free_landing;

	landing->kind = request->kind;
	landing->region.memory = &landing->extent.arena->memory;
	landing->region.offset = landing->extent.offset;
	landing->region.size = landing->extent.size;
	landing->region.release = release;
	error = riovc_region_add(endpoint, &landing->region, &request->region);
	if (error)
		goto put_extent;
	publish(landing, binding);
	return 0;

put_extent:
	riovc_extent_put(&landing->extent);
free_landing:
	env_free(landing);
	return error;
}

void riovc_landing_offer(const struct riovc_binding *binding, u8 kind,
			 struct wire_landing *offer)
{
	const struct riovc_core *core = binding->endpoint->core;
	struct landing *landing =
		binding->direct.landings[kind % RIOVC_LANDING_KINDS];
	const struct arena *arena;

	*offer = (struct wire_landing){};
	if (!landing)
		return;
	arena = landing->extent.arena;
	landing->state = LANDING_OFFERED;
	offer->arena_high = cpu_to_be32(arena->window.address >> 32);
	offer->arena_low = cpu_to_be32((u32)arena->window.address);
	offer->arena_size = cpu_to_be32(arena->memory.size);
	offer->offset = cpu_to_be32(landing->extent.offset);
	offer->size = cpu_to_be32(landing->extent.size);
	offer->doorbell = cpu_to_be16(core->config.doorbell +
				      DIRECT_BELL_FIRST + landing->bell);
}

void riovc_direct_doorbell(struct riovc_core *core, u16 source, u16 info)
{
	const u16 bell = info - core->config.doorbell - DIRECT_BELL_FIRST;
	const struct landing *landing;

	if (bell >= DIRECT_BELLS)
		return;
	list_for_each_entry(landing, &core->direct.bells[bell], node)
		if (landing->peer->id == source)
			riovc_deliver_bell(landing->binding,
					   landing->kind == RIOVC_LANDING_ACKS);
}

void riovc_landings_recalled(struct riovc_core *core,
			     const struct riovc_peer *peer, u32 token,
			     u32 peer_token)
{
	struct landing *landing;

	list_for_each_entry(landing, &core->direct.recalled, node) {
		if (landing->state != LANDING_OFFERED ||
		    landing->peer != peer || landing->token != token ||
		    landing->peer_token != peer_token)
			continue;
		landing->state = LANDING_SETTLING;
		landing->due = core->ticks + SETTLE_TICKS;
	}
}

/* There may be no other traffic to show that the peer has died, or is back. */
static void recall(struct riovc_core *core, const struct landing *landing)
{
	if (!landing->peer->present) {
		riovc_peer_wanted(core, landing->peer, &core->own_bells);
		return;
	}
	riovc_notify_peer(core, landing->peer, RIOVC_FRAME_RECALL,
			  landing->peer_token, landing->token, NULL);
	riovc_peer_sent(core, landing->peer);
}

static void take_step(struct riovc_core *core, struct landing *landing)
{
	if (landing->state != LANDING_OFFERED) {
		landing->state = LANDING_PRIVATE;
		riovc_request_service(core);
		return;
	}
	if (core->state == MAILBOX_OPEN)
		recall(core, landing);
	landing->delay = min_t(u32, 2 * landing->delay, RECALL_TICKS_MAX);
	landing->due = core->ticks + landing->delay;
}

void riovc_direct_tick(struct riovc_core *core)
{
	struct landing *landing;

	list_for_each_entry(landing, &core->direct.recalled, node)
		if ((s32)(core->ticks - landing->due) >= 0)
			take_step(core, landing);
}
