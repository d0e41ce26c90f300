/* SPDX-License-Identifier: MIT */
/* The agent's surroundings on its node: applications' sockets, and the driver. */
#ifndef RIOVCD_APPLICATIONS_H
#define RIOVCD_APPLICATIONS_H

#include "tools/riovcd/agent.h"
#include "tools/riovcd/listener.h"

struct applications {
	struct agent agent;
	struct listener listener;
	struct list_head all;
	gid_t group;
	u32 mport;
	u64 list_at; /* no sooner, unless it is needed */
};

/* Returns an enum status. It is to be closed either way. */
int applications_open(struct applications *applications, u32 mport, u32 id,
		      gid_t group);
void applications_close(struct applications *applications);

/* Do what the agent wants done. Returns when it is next to be called. */
u64 applications_serve(struct applications *applications, u64 now);

#endif
