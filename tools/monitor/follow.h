/* SPDX-License-Identifier: MIT */
/* The monitor's loop: events, messages and readings go to where they were asked. */
#ifndef RIOVC_MONITOR_FOLLOW_H
#define RIOVC_MONITOR_FOLLOW_H

#include "tools/monitor/ports.h"

struct follow_options {
	const char *capture; /* these two are paths, "-" or NULL */
	const char *prometheus;
	u64 count; /* these two may be UNSET */
	u64 idle_ms;
	u64 interval_ms;
	u64 snap_length;
	u64 depth;
	bool poll;
	bool history;
	bool once;
	bool live;
	bool quiet; /* no line for an event */
};

int follow_run(struct ports *ports, const struct follow_options *options);

#endif
