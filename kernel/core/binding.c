// SPDX-License-Identifier: MIT
/* Bindings: who owns a channel's name, and the token that steers to it. */
#include "kernel/core/internal.h"

static struct riovc_binding **name_bucket(struct riovc_core *core,
					  const char *name)
{
	u32 hash = 0;
	unsigned int i;

	for (i = 0; i < RIOVC_NAME_SIZE && name[i]; i++)
		hash = hash * 31 + (u8)name[i];
	return &core->by_name[hash % BINDING_BUCKETS];
}

struct riovc_binding *riovc_binding_by_name(struct riovc_core *core,
					    const char *name,
					    const struct riovc_peer *peer)
{
	struct riovc_binding *binding = *name_bucket(core, name);

	for (; binding; binding = binding->name_next)
		if ((!binding->peer || binding->peer == peer) &&
		    !memcmp(binding->name, name, RIOVC_NAME_SIZE))
			break;
	return binding;
}

/* Find the peer @id, if @new may have its name for that one, or with none for all. */
static int find_peer(const struct riovc_binding *new, u32 id,
		     struct riovc_peer **peer)
{
	struct riovc_core *core = new->endpoint->core;
	const struct riovc_binding *old = *name_bucket(core, new->name);

	*peer = id == RIOVC_ID_NONE ? NULL : riovc_peer_get(core, id);
	if (!*peer && id != RIOVC_ID_NONE)
		return -ENOMEM;

	for (; old; old = old->name_next)
		if (old != new &&
		    (old->any_peer || !*peer || old->peer == *peer) &&
		    !memcmp(old->name, new->name, RIOVC_NAME_SIZE))
			return riovc_refuse(
				&new->endpoint->why, -EADDRINUSE,
				"this node already has a channel of that name open to that peer");
	return 0;
}

/* Give the binding a token and a handle that no earlier frame carries. */
static void begin(struct riovc_binding *binding, u32 index)
{
	struct riovc_endpoint *endpoint = binding->endpoint;
	struct riovc_core *core = endpoint->core;
	struct riovc_binding **bucket;

	do
		binding->token = core->ops->random(core->host);
	while (!binding->token || riovc_binding_by_key(core, binding->token));

	bucket = &core->by_token[binding->token % BINDING_BUCKETS];
	binding->token_next = *bucket;
	*bucket = binding;

	if (!++endpoint->epoch)
		endpoint->epoch++;
	binding->handle = (u32)endpoint->epoch << 16 | index;
}

/*
 * Retire the token, and tell the peer. If that frame is lost, the peer finds
 * the generation changed at its next probe, and checks all its channels.
 */
static void end(struct riovc_binding *binding)
{
	struct riovc_core *core = binding->endpoint->core;
	struct riovc_binding **link =
		&core->by_token[binding->token % BINDING_BUCKETS];

	while (*link != binding)
		link = &(*link)->token_next;
	*link = binding->token_next;

	riovc_direct_unbind(binding);
	if (binding->peer)
		binding->peer->generation++;
	if (binding->peer_token && core->state == MAILBOX_OPEN) {
		riovc_notify_peer(core, binding->peer, RIOVC_FRAME_GONE,
				  binding->peer_token, binding->token,
				  &binding->endpoint->user->notices);
		riovc_transmit(core);
	}
	binding->peer_token = 0;
	if (binding->any_peer)
		binding->peer = NULL;
}

static int check_peer(struct riovc_endpoint *endpoint, u32 id)
{
	const struct riovc_core *core = endpoint->core;

	if (id == core->id)
		return riovc_refuse(
			&endpoint->why, -EINVAL,
			"the peer is this node itself; a channel joins two nodes");
	if (id >= BIT(core->config.id_bits) - 1)
		return riovc_refuse(
			&endpoint->why, -EINVAL,
			"the peer's id is too large for this fabric");
	return 0;
}

static int check_bind(struct riovc_endpoint *endpoint,
		      const struct riovc_bind *bind)
{
	const char **why = &endpoint->why;

	if (!bind->name[0] || !memchr(bind->name, 0, RIOVC_NAME_SIZE))
		return riovc_refuse(why, -EINVAL,
				    "a channel's name has 1 to 63 bytes");
	if (!endpoint->caller.privileged &&
	    !strncmp(bind->name, RIOVC_NAME_RESERVED,
		     strlen(RIOVC_NAME_RESERVED)))
		return riovc_refuse(
			why, -EPERM,
			"names that start with \"riovc.\" need CAP_SYS_RAWIO");
	if (bind->peer != RIOVC_ID_NONE && check_peer(endpoint, bind->peer))
		return -EINVAL;
	if (endpoint->binding_count == RIOVC_BINDINGS_MAX)
		return riovc_refuse(why, -EMFILE,
				    "an endpoint has at most 4096 channels");
	return riovc_check_binding_share(endpoint);
}

static int insert(struct riovc_binding *binding, u32 peer)
{
	struct riovc_endpoint *endpoint = binding->endpoint;
	struct riovc_core *core = endpoint->core;
	struct riovc_binding **bucket = name_bucket(core, binding->name);
	const int error = find_peer(binding, peer, &binding->peer);

	if (error)
		return error;
	binding->any_peer = !binding->peer;

	while (endpoint->bindings[endpoint->first_free])
		endpoint->first_free++;
	endpoint->bindings[endpoint->first_free] = binding;
	endpoint->binding_count++;
	core->binding_count++;
	binding->name_next = *bucket;
	*bucket = binding;
	begin(binding, endpoint->first_free);
	return 0;
}

int riovc_bind(struct riovc_endpoint *endpoint, struct riovc_bind *bind)
{
	struct riovc_core *core = endpoint->core;
	struct riovc_binding *binding;
	unsigned long flags;
	int error;

	error = check_bind(endpoint, bind);
	if (error)
		return error;

	binding = env_zalloc(sizeof(*binding));
	if (!binding)
		return -ENOMEM;
	binding->endpoint = endpoint;
	/* The rest stays zero, since all of it goes on the wire. */
	memcpy(binding->name, bind->name, strlen(bind->name));

	env_lock(&core->lock, flags);
	error = insert(binding, bind->peer);
	env_unlock(&core->lock, flags);

	bind->binding = binding->handle;
	if (error)
		env_free(binding);
	return error;
}

static void remove_binding(struct riovc_binding *binding)
{
	const u32 index = RIOVC_BINDING_INDEX(binding->handle);
	struct riovc_endpoint *endpoint = binding->endpoint;
	struct riovc_core *core = endpoint->core;
	struct riovc_binding **link = name_bucket(core, binding->name);
	unsigned long flags;

	env_lock(&core->lock, flags);
	endpoint->bindings[index] = NULL;
	endpoint->first_free = min_t(u32, endpoint->first_free, index);
	endpoint->binding_count--;
	core->binding_count--;
	while (*link != binding)
		link = &(*link)->name_next;
	*link = binding->name_next;
	end(binding);
	env_unlock(&core->lock, flags);
	env_free(binding);
}

static struct riovc_binding *find(struct riovc_endpoint *endpoint,
				  const struct riovc_handle *handle)
{
	struct riovc_binding *binding =
		riovc_binding_by_handle(endpoint, handle->binding);

	if (binding && !handle->reserved)
		return binding;
	endpoint->why = "this file has no such binding";
	return NULL;
}

int riovc_unbind(struct riovc_endpoint *endpoint,
		 const struct riovc_handle *handle)
{
	struct riovc_binding *binding = find(endpoint, handle);

	if (!binding)
		return -EINVAL;
	remove_binding(binding);
	return 0;
}

int riovc_rebind(struct riovc_endpoint *endpoint, struct riovc_handle *handle)
{
	struct riovc_binding *binding = find(endpoint, handle);
	struct riovc_core *core = endpoint->core;
	unsigned long flags;

	if (!binding)
		return -EINVAL;

	env_lock(&core->lock, flags);
	end(binding);
	begin(binding, RIOVC_BINDING_INDEX(binding->handle));
	env_unlock(&core->lock, flags);
	handle->binding = binding->handle;
	return 0;
}

int riovc_redirect(struct riovc_endpoint *endpoint,
		   struct riovc_redirect *redirect)
{
	const struct riovc_handle handle = { .binding = redirect->binding };
	struct riovc_binding *binding = find(endpoint, &handle);
	struct riovc_core *core = endpoint->core;
	struct riovc_peer *peer;
	unsigned long flags;
	int error;

	if (!binding || check_peer(endpoint, redirect->peer))
		return -EINVAL;

	env_lock(&core->lock, flags);
	error = find_peer(binding, redirect->peer, &peer);
	if (!error) {
		end(binding);
		binding->any_peer = false;
		binding->peer = peer;
		begin(binding, RIOVC_BINDING_INDEX(binding->handle));
	}
	env_unlock(&core->lock, flags);
	redirect->binding = binding->handle;
	return error;
}

void riovc_unbind_all(struct riovc_endpoint *endpoint)
{
	u32 index;

	for (index = 0; endpoint->binding_count; index++)
		if (endpoint->bindings[index])
			remove_binding(endpoint->bindings[index]);
}
