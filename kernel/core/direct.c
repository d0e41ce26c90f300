// SPDX-License-Identifier: MIT
/* The direct path's share in the life of the core and of its bindings. */
#include "kernel/core/landing.h"

void riovc_direct_init(struct riovc_core *core)
{
	struct direct_core *direct = &core->direct;
	unsigned int bell;

	INIT_LIST_HEAD(&direct->arenas);
	INIT_LIST_HEAD(&direct->apertures);
	INIT_LIST_HEAD(&direct->recalled);
	INIT_LIST_HEAD(&direct->attachments);
	INIT_LIST_HEAD(&direct->placing);
	for (bell = 0; bell < DIRECT_BELLS; bell++)
		INIT_LIST_HEAD(&direct->bells[bell]);
}

/* Only sleeping calls end a connection, so it lasts as long as this one. */
struct riovc_binding *riovc_direct_check(struct riovc_endpoint *endpoint,
					 const struct riovc_landing *request,
					 int *error)
{
	struct riovc_binding *binding =
		riovc_binding_by_handle(endpoint, request->binding);
	const char **why = &endpoint->why;

	if (!riovc_granted(endpoint))
		*error = riovc_refuse(
			why, -EPERM,
			"the direct path needs CAP_SYS_RAWIO, or `rioctl mport set --grant USER`");
	else if (request->kind >= RIOVC_LANDING_KINDS || request->reserved ||
		 request->region.reserved)
		*error = riovc_refuse(why, -EINVAL,
				      "there is no such kind of landing");
	else if (!binding || !READ_ONCE(binding->peer_token))
		*error =
			riovc_refuse(why, -ENOTCONN,
				     "this file has no such connected binding");
	else
		return binding;
	return NULL;
}

void riovc_direct_unbind(struct riovc_binding *binding)
{
	struct direct_binding *direct = &binding->direct;
	unsigned int kind;

	for (kind = 0; kind < RIOVC_LANDING_KINDS; kind++) {
		if (direct->landings[kind])
			riovc_landing_orphan(direct->landings[kind]);
		if (direct->attachments[kind])
			riovc_attachment_orphan(direct->attachments[kind]);
		direct->offers[kind].size = 0;
	}
}

void riovc_direct_service(struct riovc_core *core)
{
	riovc_attachments_reap(core);
	riovc_landings_reap(core, core->stopped);
}

void riovc_direct_stop(struct riovc_core *core)
{
	riovc_direct_service(core);
}

void riovc_direct_destroy(struct riovc_core *core)
{
	riovc_direct_service(core);
	riovc_arenas_free(core);
}
