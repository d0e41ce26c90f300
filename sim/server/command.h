/* SPDX-License-Identifier: MIT */
/* The command that runs under the fabric, and the signals meant for it. */
#ifndef RIOVC_SERVER_COMMAND_H
#define RIOVC_SERVER_COMMAND_H

#include <signal.h>

#include "sim/server/rundir.h"

struct command {
	sigset_t old_mask;
	int signals; /* when readable, call command_attend() */
	pid_t pid; /* 0 unless it runs */
	int status; /* once it has ended */
};

/* From here until command_release(), no ordinary signal ends this process. */
int command_prepare(struct command *command, struct plan_error *error);
int command_start(struct command *command, char *const *words,
		  const struct rundir *rundir, struct plan_error *error);
void command_attend(struct command *command);
/* Kills the command if it still runs. Also after a prepare that failed. */
void command_release(struct command *command);

#endif
