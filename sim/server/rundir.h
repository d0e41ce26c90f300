/* SPDX-License-Identifier: MIT */
/* RIOVC_RUNDIR: a private directory that lasts as long as the fabric. */
#ifndef RIOVC_SERVER_RUNDIR_H
#define RIOVC_SERVER_RUNDIR_H

#include <limits.h>

#include "tools/plan/plan.h"

/* The paths are absolute, since the command may change directory. */
struct rundir {
	char path[PATH_MAX];
	char socket_path[PATH_MAX];
	char plan_path[PATH_MAX];
	int listener;
};

int rundir_create(struct rundir *rundir, const struct plan *plan,
		  struct plan_error *error);
/* With all that programs have put in it. Also after a create that failed. */
void rundir_remove(struct rundir *rundir);

#endif
