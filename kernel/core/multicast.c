// SPDX-License-Identifier: MIT
/*
 * A multicast reaches its members under an id that is none of theirs. While it
 * has a member, the mport's port therefore takes any id. A Tsi721 has no finer
 * filter; a Freescale port has one for a single 8-bit id, but its driver sets it
 * to take all in any case.
 */
#include <common/regs.h>

#include "kernel/core/internal.h"

/* *@changed says whether the port was set otherwise. */
static int take_any_id(struct riovc_core *core, bool on, bool *changed)
{
	const bool tsi721 = core->identity == REG_IDENTITY_TSI721;
	const u32 offset = tsi721 ? REG_TSI721_PORT_FILTER :
				    REG_FSL_AACR +
					    core->config.port * REG_FSL_STRIDE;
	const u32 bit = tsi721 ? REG_TSI721_PORT_FILTER_ANY_ID :
				 REG_FSL_AACR_ACCEPT_ALL;
	u32 value;
	const int error = core->ops->local_read(core->host, offset, &value);

	*changed = !error && !!(value & bit) != on;
	if (!*changed)
		return error;
	return core->ops->local_write(core->host, offset, value ^ bit);
}

int riovc_multicast_join(struct riovc_core *core, struct window *window,
			 const char **why)
{
	bool changed;
	int error;

	if (core->identity != REG_IDENTITY_TSI721 && !riovc_is_freescale(core))
		return riovc_refuse(
			why, -EOPNOTSUPP,
			"only a Tsi721 or a Freescale mport can be made to take a multicast's id");
	/* Not only for the first member, since a reset puts the filter back. */
	error = take_any_id(core, true, &changed);
	core->raw.filter_lifted |= changed;
	if (error)
		return error;
	window->multicast = true;
	core->raw.members++;
	return 0;
}

void riovc_multicast_leave(struct riovc_core *core, struct window *window)
{
	bool changed;

	if (!window->multicast)
		return;
	window->multicast = false;
	if (--core->raw.members || !core->raw.filter_lifted)
		return;
	/* If this fails, the next member to leave tries again. */
	if (!take_any_id(core, false, &changed))
		core->raw.filter_lifted = false;
}
