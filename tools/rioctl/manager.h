/* SPDX-License-Identifier: MIT */
/* What `fabric` and `route` share: a handle on the live fabric, and its plan. */
#ifndef RIOCTL_MANAGER_H
#define RIOCTL_MANAGER_H

#include <riovc/fabric.h>

#include "tools/common/output.h"
#include "tools/rioctl/command.h"

struct manager {
	struct riovc_mport *mport;
	struct riovc_layout *layout; /* or NULL */
	struct riovc_fabric *fabric;
	struct json_object *findings; /* a list */
};

extern const struct setting manager_settings[];

extern const struct verb fabric_trace_verb;
extern const struct verb fabric_watch_verb;
extern const struct setting fabric_dsp_settings[];

/* @path, if not NULL, replaces --plan. Close it even after a failure. */
int manager_open(struct manager *manager, const char *path, bool needs_plan);
void manager_close(struct manager *manager);

/* Of a call that gives a number of faults. A name or a number is bad usage. */
int manager_status(int result);

/* An id, or the name of one of the plan's endpoints or multicasts, or of a device. */
int manager_parse_id(struct manager *manager, const char *text, u32 *id);

#endif
