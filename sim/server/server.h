/* SPDX-License-Identifier: MIT */
/*
 * The in-memory fabric: the model, and a driver core for each of its mports,
 * in one thread. It serves the kernel's rings to the programs under it.
 */
#ifndef RIOVC_SERVER_H
#define RIOVC_SERVER_H

#include "sim/model/model.h"
#include "tools/plan/plan.h"

/* Of a run whose command succeeded although a contract was violated. */
#define SERVER_STATUS_VIOLATION 2

struct server_options {
	const struct plan *plan;
	char *const *command; /* as for execvp() */
	struct model_config model; /* all zero will do */
	bool cold;
};

/*
 * Start the fabric, run the command with RIOVC_PLAN, RIOVC_RUNDIR and this
 * program's directory first on PATH, and clean up, which ends whatever it left
 * running. Returns the status to exit with, as a shell would give it;
 * violations and a command that cannot start are reported on standard error.
 * If the fabric itself fails, returns a negative errno, which is -EINVAL if the
 * plan is at fault.
 */
int server_run(const struct server_options *options, struct plan_error *error);

/* Does this process run under server_run()? */
bool server_present(void);
/*
 * model_control() on that fabric. Every failure sets request->why; -ENODEV
 * means that the fabric has ended.
 */
int server_control(struct model_request *request);

#endif
