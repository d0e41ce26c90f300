/* SPDX-License-Identifier: MIT */
/* All that the HOST has and an agent has not. */
#ifndef RIOVCD_HOST_H
#define RIOVCD_HOST_H

#include "tools/riovcd/console.h"
#include "tools/riovcd/router.h"
#include "tools/riovcd/state.h"

struct host {
	struct controller controller;
	struct state state;
	struct router *router;
	struct console console;
};

/* If the fabric is @cold, this applies the plan. Returns an enum status. */
int host_open(struct host *host, const struct plan *plan, const char *mport,
	      bool cold, const char *state_directory);
void host_close(struct host *host);

/* Returns when it is next to be called. */
u64 host_serve(struct host *host, u64 now);

#endif
