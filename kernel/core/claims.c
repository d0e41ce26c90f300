// SPDX-License-Identifier: MIT
/* What the host has taken note of, and a new id would leave wrong. */
#include <common/regs.h>

#include "kernel/core/internal.h"

static bool any_mailbox_claimed(const struct riovc_core *core)
{
	u32 mailbox;

	for (mailbox = 0; mailbox < MAILBOX_COUNT; mailbox++)
		if (core->ops->mailbox_claimed(core->host, mailbox))
			return true;
	return false;
}

/*
 * An open that has been closed since leaves one trace: the id that a Tsi721
 * latched. It is 0 after a reset, so that one id hides it.
 */
static int read_latched_id(struct riovc_core *core, u32 *latched)
{
	u16 id;
	const int error = riovc_read_id(core, &id);

	*latched = 0;
	if (error || core->identity != REG_IDENTITY_TSI721)
		return error;
	return core->ops->local_read(core->host, REG_TSI721_INBOUND_ID,
				     latched);
}

int riovc_claims(struct riovc_endpoint *endpoint, struct riovc_claims *claims)
{
	struct riovc_core *core = endpoint->core;
	const u32 first = claims->first;
	u32 latched;
	int error;

	if (!endpoint->caller.privileged)
		return riovc_refuse(
			&endpoint->why, -EPERM,
			"listing the kernel's devices needs CAP_SYS_RAWIO");
	if (claims->reserved)
		return riovc_refuse_reserved(&endpoint->why);
	error = read_latched_id(core, &latched);
	if (error)
		return error;

	memset(claims, 0, sizeof(*claims));
	claims->first = first;
	if (core->ops->list_claims)
		core->ops->list_claims(core->host, claims);
	if (core->ever_opened || latched || any_mailbox_claimed(core))
		claims->flags |= RIOVC_CLAIMS_MAILBOX_OPENED;
	return 0;
}
