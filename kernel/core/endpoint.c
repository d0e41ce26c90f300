// SPDX-License-Identifier: MIT
/* Endpoints: an open file, the memory that it shares, and its ioctls. */
#include "kernel/core/internal.h"

bool riovc_endpoints_in_use(const struct riovc_core *core, bool raw)
{
	const struct riovc_endpoint *endpoint;

	list_for_each_entry(endpoint, &core->endpoints, node) {
		/* A tap only listens, so it stands in the way of no change. */
		const u32 taps = !!endpoint->queues[RIOVC_QUEUE_TAP];

		if (endpoint->shared || (raw && endpoint->region_count > taps))
			return true;
	}
	return false;
}

int riovc_endpoint_open(struct riovc_core *core, void *file,
			const struct riovc_caller *caller,
			struct riovc_endpoint **result)
{
	struct riovc_endpoint *endpoint;
	unsigned long flags;
	unsigned int kind;
	int error;

	if (core->stopped)
		return -ENODEV;

	endpoint = env_zalloc(sizeof(*endpoint));
	if (!endpoint)
		return -ENOMEM;
	error = riovc_user_get(core, caller, &endpoint->user);
	if (error) {
		env_free(endpoint);
		return error;
	}
	endpoint->core = core;
	endpoint->file = file;
	endpoint->caller = *caller;
	endpoint->number = ++core->last_endpoint;
	INIT_LIST_HEAD(&endpoint->sending);
	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
		riovc_pace_init(&endpoint->paces[kind]);

	env_lock(&core->lock, flags);
	list_add_tail(&endpoint->node, &core->endpoints);
	core->endpoint_count++;
	env_unlock(&core->lock, flags);
	*result = endpoint;
	return 0;
}

static void retire(struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	u32 i;

	list_del(&endpoint->node);
	riovc_user_put(core, endpoint->user);
	for (i = 0; i < endpoint->pool_size / RIOVC_SEGMENT_SIZE; i++)
		core->ops->unshare(endpoint->file, endpoint->segments[i],
				   RIOVC_SEGMENT_SIZE);
	if (endpoint->shared)
		core->ops->unshare(endpoint->file, endpoint->shared,
				   endpoint->pool_offset);
	core->ops->retire(endpoint->file);
	env_free(endpoint->regions);
	env_free(endpoint->segments);
	env_free(endpoint->bindings);
	env_free(endpoint);
}

void riovc_endpoints_reap(struct riovc_core *core)
{
	struct riovc_endpoint *endpoint, *next;
	unsigned long flags;
	bool in_use;

	list_for_each_entry_safe(endpoint, next, &core->closed, node) {
		env_lock(&core->lock, flags);
		in_use = endpoint->jobs;
		env_unlock(&core->lock, flags);
		if (!in_use)
			retire(endpoint);
	}
}

void riovc_endpoint_close(struct riovc_endpoint *endpoint)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags;
	unsigned int kind;

	env_lock(&core->lock, flags);
	riovc_stop_sending(endpoint);
	list_move_tail(&endpoint->node, &core->closed);
	core->endpoint_count--;
	endpoint->closed = true;
	/* A timer that fires from now on has nothing to look at. */
	for (kind = 0; kind < RIOVC_QUEUE_KINDS; kind++)
		riovc_pace_init(&endpoint->paces[kind]);
	env_unlock(&core->lock, flags);

	if (endpoint->watching)
		riovc_watcher_leave(endpoint);
	/* With its bindings goes the last way for a frame to reach it. */
	riovc_unbind_all(endpoint);
	riovc_regions_release(endpoint);
	riovc_reap(core);
}

static bool valid_ring(u32 entries)
{
	return entries >= 2 && entries <= RIOVC_RING_MAX &&
	       is_power_of_2(entries);
}

static int lay_out(struct riovc_setup *setup, const char **why)
{
	if (!valid_ring(setup->tx_entries) || !valid_ring(setup->rx_entries) ||
	    !valid_ring(setup->fill_entries))
		return riovc_refuse(
			why, -EINVAL,
			"a ring's size is a power of two from 2 to 16384");
	if (!setup->pool_limit || setup->pool_limit > RIOVC_POOL_MAX ||
	    setup->pool_limit % RIOVC_SEGMENT_SIZE)
		return riovc_refuse(
			why, -EINVAL,
			"a pool's limit is a multiple of 64 KiB, up to 1 GiB");
	if (setup->reserved)
		return riovc_refuse(why, -EINVAL, "a reserved field is not 0");

	setup->tx_offset = sizeof(struct riovc_shared);
	setup->rx_offset = setup->tx_offset +
			   setup->tx_entries * sizeof(struct riovc_desc);
	setup->fill_offset = setup->rx_offset +
			     setup->rx_entries * sizeof(struct riovc_desc);
	setup->status_offset = setup->fill_offset +
			       sizeof(u32) * RIOVC_CLUSTER_CLASSES *
				       setup->fill_entries;
	setup->pool_offset =
		ALIGN(setup->status_offset +
			      RIOVC_BINDINGS_MAX * sizeof(struct riovc_status),
		      RIOVC_SEGMENT_SIZE);
	setup->map_size = setup->pool_offset + setup->pool_limit;
	return 0;
}

static void adopt_rings(struct riovc_endpoint *endpoint,
			const struct riovc_setup *setup, u8 *memory)
{
	struct riovc_shared *shared = (void *)memory;
	unsigned long flags;
	unsigned int size_class;

	endpoint->tx_ring = (void *)(memory + setup->tx_offset);
	endpoint->rx_ring = (void *)(memory + setup->rx_offset);
	endpoint->fill_rings = (void *)(memory + setup->fill_offset);
	endpoint->status = (void *)(memory + setup->status_offset);
	endpoint->tx.entries = setup->tx_entries;
	endpoint->rx.entries = setup->rx_entries;
	for (size_class = 0; size_class < RIOVC_CLUSTER_CLASSES; size_class++)
		endpoint->fill[size_class].entries = setup->fill_entries;
	endpoint->pool_offset = setup->pool_offset;
	endpoint->pool_limit = setup->pool_limit;
	shared->tx_idle = 1;

	env_lock(&endpoint->core->lock, flags);
	/* Pairs with the acquire in riovc_endpoint_ready(). */
	smp_store_release(&endpoint->shared, shared);
	env_unlock(&endpoint->core->lock, flags);
}

static int set_up(struct riovc_endpoint *endpoint, struct riovc_setup *setup)
{
	struct riovc_core *core = endpoint->core;
	struct riovc_binding **bindings;
	u8 **segments, *memory = NULL;
	int error;

	if (endpoint->shared)
		return riovc_refuse(&endpoint->why, -EALREADY,
				    "this file already has its rings");
	error = lay_out(setup, &endpoint->why);
	if (!error)
		error = riovc_check_quota(endpoint, setup->pool_offset);
	if (!error)
		error = riovc_mailbox_open(core, &endpoint->why);
	if (error)
		return error;

	bindings = env_zalloc(RIOVC_BINDINGS_MAX * sizeof(void *));
	segments = env_zalloc(setup->pool_limit / RIOVC_SEGMENT_SIZE *
			      sizeof(*segments));
	if (bindings && segments)
		memory = core->ops->share(endpoint->file, 0,
					  setup->pool_offset);
	if (!memory) {
		env_free(segments);
		env_free(bindings);
		return -ENOMEM;
	}
	endpoint->bindings = bindings;
	endpoint->segments = segments;
	adopt_rings(endpoint, setup, memory);
	setup->id = core->id;
	return 0;
}

static int grow_pool(struct riovc_endpoint *endpoint,
		     const struct riovc_grow *grow)
{
	struct riovc_core *core = endpoint->core;
	unsigned long flags;
	int error;

	if (grow->size > endpoint->pool_limit ||
	    grow->size % RIOVC_SEGMENT_SIZE || grow->reserved)
		return riovc_refuse(
			&endpoint->why, -EINVAL,
			"a pool's size is a multiple of 64 KiB, up to its limit");
	if (grow->size <= endpoint->pool_size)
		return 0;
	error = riovc_check_quota(endpoint, grow->size - endpoint->pool_size);
	if (error)
		return error;

	while (endpoint->pool_size < grow->size) {
		u8 *memory = core->ops->share(endpoint->file,
					      endpoint->pool_offset +
						      endpoint->pool_size,
					      RIOVC_SEGMENT_SIZE);

		if (!memory)
			return -ENOMEM;
		env_lock(&core->lock, flags);
		endpoint->segments[endpoint->pool_size / RIOVC_SEGMENT_SIZE] =
			memory;
		endpoint->pool_size += RIOVC_SEGMENT_SIZE;
		env_unlock(&core->lock, flags);
	}
	return 0;
}

static int get_info(const struct riovc_endpoint *endpoint,
		    struct riovc_info *info)
{
	struct riovc_core *core = endpoint->core;
	u16 id;
	const int error = riovc_read_id(core, &id);

	if (error)
		return error;
	*info = (struct riovc_info){
		.abi_version = RIOVC_ABI_VERSION,
		.features = RIOVC_FEATURE_CHANNELS | RIOVC_FEATURE_MAINTENANCE |
			    RIOVC_FEATURE_RAW | RIOVC_FEATURE_LINKS |
			    core->config.features,
		.mport = core->config.index,
		.id = id,
		.id_bits = core->config.id_bits,
		.mailbox = core->config.mailbox,
	};
	if (riovc_granted(endpoint))
		info->features |= RIOVC_FEATURE_DIRECT;
	memcpy(info->name, core->name, sizeof(info->name));
	return 0;
}

static int get_reason(const struct riovc_endpoint *endpoint,
		      struct riovc_reason *reason)
{
	memset(reason, 0, sizeof(*reason));
	if (endpoint->why)
		memcpy(reason->text, endpoint->why,
		       strnlen(endpoint->why, sizeof(reason->text) - 1));
	return 0;
}

u32 riovc_call_command(u32 nr)
{
	static const u32 commands[] = {
		RIOVC_IOC_INFO,	    RIOVC_IOC_REASON,	 RIOVC_IOC_SETUP,
		RIOVC_IOC_GROW,	    RIOVC_IOC_BIND,	 RIOVC_IOC_REBIND,
		RIOVC_IOC_UNBIND,   RIOVC_IOC_MAINT,	 RIOVC_IOC_RELEASE,
		RIOVC_IOC_LANDING,  RIOVC_IOC_ATTACH,	 RIOVC_IOC_PACE,
		RIOVC_IOC_BUFFER,   RIOVC_IOC_REGISTER,	 RIOVC_IOC_WINDOW,
		RIOVC_IOC_QUEUE,    RIOVC_IOC_SUBSCRIBE, RIOVC_IOC_LIMITS,
		RIOVC_IOC_DOORBELL, RIOVC_IOC_SNAPSHOT,	 RIOVC_IOC_RATES,
		RIOVC_IOC_WATCH,    RIOVC_IOC_EVENT,	 RIOVC_IOC_FORGET,
		RIOVC_IOC_HOLD,	    RIOVC_IOC_INJECT,	 RIOVC_IOC_CLAIMS,
		RIOVC_IOC_REDIRECT,
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (_IOC_NR(commands[i]) == nr)
			return commands[i];
	return 0;
}

static int call_for_channels(struct riovc_endpoint *endpoint, u32 command,
			     union riovc_call *call)
{
	if (!endpoint->shared)
		return riovc_refuse(&endpoint->why, -EINVAL,
				    "RIOVC_IOC_SETUP must come first");

	switch (command) {
	case RIOVC_IOC_GROW:
		return grow_pool(endpoint, &call->grow);
	case RIOVC_IOC_BIND:
		return riovc_bind(endpoint, &call->bind);
	case RIOVC_IOC_REBIND:
		return riovc_rebind(endpoint, &call->handle);
	case RIOVC_IOC_REDIRECT:
		return riovc_redirect(endpoint, &call->redirect);
	case RIOVC_IOC_UNBIND:
		return riovc_unbind(endpoint, &call->handle);
	case RIOVC_IOC_LANDING:
		return riovc_landing_create(endpoint, &call->landing);
	case RIOVC_IOC_ATTACH:
		return riovc_attach(endpoint, &call->landing);
	}
	return -ENOTTY;
}

static int call_raw(struct riovc_endpoint *endpoint, u32 command,
		    union riovc_call *call)
{
	if (!endpoint->caller.privileged)
		return riovc_refuse(
			&endpoint->why, -EPERM,
			"raw DMA, windows, doorbells and mailboxes need CAP_SYS_RAWIO");

	switch (command) {
	case RIOVC_IOC_BUFFER:
		return riovc_buffer_create(endpoint, &call->buffer);
	case RIOVC_IOC_REGISTER:
		return riovc_buffer_register(endpoint, &call->registration);
	case RIOVC_IOC_WINDOW:
		return riovc_buffer_window(endpoint, &call->window);
	case RIOVC_IOC_QUEUE:
		return riovc_queue_create(endpoint, &call->queue);
	case RIOVC_IOC_SUBSCRIBE:
		return riovc_subscribe(endpoint, &call->subscribe);
	case RIOVC_IOC_LIMITS:
		return riovc_limits(endpoint, &call->limits);
	case RIOVC_IOC_DOORBELL:
		return riovc_doorbell_send(endpoint, &call->doorbell);
	}
	return -ENOTTY;
}

int riovc_endpoint_call(struct riovc_endpoint *endpoint, u32 command,
			union riovc_call *call)
{
	if (command == RIOVC_IOC_REASON)
		return get_reason(endpoint, &call->reason);

	endpoint->why = NULL;
	/* Memory outlives the mport, so this does too. */
	if (command == RIOVC_IOC_RELEASE)
		return riovc_region_release(endpoint, &call->region);
	if (endpoint->core->stopped)
		return riovc_refuse_gone(&endpoint->why);

	switch (command) {
	case RIOVC_IOC_INFO:
		return get_info(endpoint, &call->info);
	case RIOVC_IOC_MAINT:
		return riovc_maintain(endpoint, &call->maint);
	case RIOVC_IOC_CLAIMS:
		return riovc_claims(endpoint, &call->claims);
	case RIOVC_IOC_SETUP:
		return set_up(endpoint, &call->setup);
	case RIOVC_IOC_PACE:
		return riovc_pace_set(endpoint, &call->pace);
	}
	if (_IOC_NR(command) >= _IOC_NR(RIOVC_IOC_SNAPSHOT))
		return riovc_call_for_links(endpoint, command, call);
	if (_IOC_NR(command) >= _IOC_NR(RIOVC_IOC_BUFFER))
		return call_raw(endpoint, command, call);
	return call_for_channels(endpoint, command, call);
}

void riovc_endpoint_explain(struct riovc_endpoint *endpoint, const char *why)
{
	endpoint->why = why;
}

/* Has the send ring drained as far as the process asked? Needs no lock. */
bool riovc_endpoint_has_room(const struct riovc_endpoint *endpoint)
{
	const struct riovc_shared *shared = endpoint->shared;

	return READ_ONCE(shared->tx.producer) - READ_ONCE(endpoint->tx.own) <
	       READ_ONCE(shared->tx_wanted);
}

static bool has_frames_or_room(const struct riovc_endpoint *endpoint)
{
	return (READ_ONCE(endpoint->rx.own) !=
			READ_ONCE(endpoint->shared->rx.consumer) &&
		READ_ONCE(endpoint->paces[RIOVC_QUEUE_FRAMES].due)) ||
	       riovc_endpoint_has_room(endpoint);
}

int riovc_endpoint_ready(const struct riovc_endpoint *endpoint)
{
	/* Pairs with the release in adopt_rings(). */
	const struct riovc_shared *shared = smp_load_acquire(&endpoint->shared);

	if (READ_ONCE(endpoint->core->stopped))
		return -ENODEV;
	if (shared && has_frames_or_room(endpoint))
		return 1;
	if (READ_ONCE(endpoint->queue_count))
		return riovc_queues_ready(endpoint);
	return shared ? 0 : -EINVAL;
}
