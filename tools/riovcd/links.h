/* SPDX-License-Identifier: MIT */
/*
 * Control channels: the HOST's to each agent, or an agent's to the HOST. They
 * have a context of their own, so no application's queue is ever before them.
 */
#ifndef RIOVCD_LINKS_H
#define RIOVCD_LINKS_H

#include "tools/riovcd/agent.h"
#include "tools/riovcd/controller.h"
#include "tools/riovcd/loop.h"

struct links {
	struct source source;
	struct riovc_context *context;
	struct riovc_options *options;
	struct agent *agent;
	struct controller *controller; /* or NULL */
	struct control_link *all;
	u32 count;
	int error; /* the mport is gone */
};

/* Returns an enum status. It is to be closed either way. */
int links_open(struct links *links, const char *mport, struct agent *agent,
	       struct controller *controller);
void links_close(struct links *links);

/*
 * Send what is due. Returns when it is next to be called: at once, if the HOST
 * and its own agent have said something to each other.
 */
u64 links_serve(struct links *links, u64 now);

#endif
