// SPDX-License-Identifier: MIT
/*
 * Users, and what each may have of an mport. A limit for each file would be
 * none, since anyone can open another. All of this sleeps.
 */
#include "kernel/core/internal.h"

#define USER_ENDPOINTS_MAX 512
#define USER_BINDINGS_MAX 8192
#define USER_REGIONS_MAX 16384

/* Only privileged files get the reserves, so no crowd locks out the agent. */
#define MPORT_ENDPOINTS_MAX 4096
#define MPORT_ENDPOINTS_RESERVE 256
/* Half of the keys, so that a random draw soon finds a free one. */
#define MPORT_BINDINGS_MAX ((WIRE_TOKEN_KEY + 1) / 2)
#define MPORT_BINDINGS_RESERVE 4096

struct usage {
	u64 bytes;
	u32 bindings;
	u32 regions;
};

static void add_usage(struct usage *usage, const struct list_head *endpoints,
		      const struct riovc_user *user)
{
	const struct riovc_endpoint *endpoint;

	list_for_each_entry(endpoint, endpoints, node) {
		if (endpoint->user != user)
			continue;
		usage->bytes += endpoint->region_bytes + endpoint->pool_offset +
				endpoint->pool_size;
		usage->bindings += endpoint->binding_count;
		usage->regions += endpoint->region_count;
	}
}

static struct usage usage_of(const struct riovc_endpoint *endpoint)
{
	struct usage usage = {};

	add_usage(&usage, &endpoint->core->endpoints, endpoint->user);
	add_usage(&usage, &endpoint->core->closed, endpoint->user);
	return usage;
}

static struct riovc_user *find_or_add(struct riovc_core *core, u32 uid)
{
	struct riovc_user *user;

	list_for_each_entry(user, &core->users, node)
		if (user->uid == uid)
			return user;

	user = env_zalloc(sizeof(*user));
	if (!user)
		return NULL;
	user->uid = uid;
	INIT_LIST_HEAD(&user->standing);
	riovc_bells_init(&user->bells);
	list_add_tail(&user->node, &core->users);
	return user;
}

int riovc_user_get(struct riovc_core *core, const struct riovc_caller *caller,
		   struct riovc_user **result)
{
	const u32 reserve = caller->privileged ? MPORT_ENDPOINTS_RESERVE : 0;
	struct riovc_user *user;

	if (core->endpoint_count >= MPORT_ENDPOINTS_MAX + reserve)
		return -ENFILE;
	user = find_or_add(core, caller->owner ?: caller->uid);
	if (!user)
		return -ENOMEM;
	if (!caller->privileged && user->endpoints >= USER_ENDPOINTS_MAX)
		return -ENFILE;
	user->endpoints++;
	*result = user;
	return 0;
}

void riovc_user_put(struct riovc_core *core, struct riovc_user *user)
{
	unsigned long flags;

	if (--user->endpoints)
		return;
	env_lock(&core->lock, flags);
	riovc_notices_disown(core, &user->notices);
	riovc_bells_cancel(&user->bells);
	env_unlock(&core->lock, flags);
	list_del(&user->node);
	env_free(user);
}

int riovc_check_quota(struct riovc_endpoint *endpoint, u32 bytes)
{
	if (endpoint->caller.privileged ||
	    usage_of(endpoint).bytes + bytes <= endpoint->core->config.quota)
		return 0;
	return riovc_refuse(
		&endpoint->why, -EDQUOT,
		"this user's rings, pools and regions have reached the driver's quota");
}

int riovc_check_binding_share(struct riovc_endpoint *endpoint)
{
	const bool privileged = endpoint->caller.privileged;

	if (endpoint->core->binding_count >=
	    MPORT_BINDINGS_MAX + (privileged ? MPORT_BINDINGS_RESERVE : 0))
		return riovc_refuse(
			&endpoint->why, -ENFILE,
			"an mport has at most 32768 channels, and 4096 more for CAP_SYS_RAWIO");
	if (privileged || usage_of(endpoint).bindings < USER_BINDINGS_MAX)
		return 0;
	return riovc_refuse(&endpoint->why, -EDQUOT,
			    "a user has at most 8192 channels on an mport");
}

int riovc_check_region_share(struct riovc_endpoint *endpoint)
{
	if (endpoint->caller.privileged ||
	    usage_of(endpoint).regions < USER_REGIONS_MAX)
		return 0;
	return riovc_refuse(&endpoint->why, -EDQUOT,
			    "a user has at most 16384 regions on an mport");
}
