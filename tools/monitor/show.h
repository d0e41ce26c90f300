/* SPDX-License-Identifier: MIT */
/* What a monitor prints. */
#ifndef RIOVC_MONITOR_SHOW_H
#define RIOVC_MONITOR_SHOW_H

#include "tools/monitor/ports.h"

/* What has been lost, of events and of captured messages. */
struct losses {
	u64 missed; /* events that the driver sent, and we were too slow for */
	u64 dropped; /* by the driver's rate limit */
	u64 overruns; /* of the tap */
};

/* A line each. @port is a name, or NULL. */
void show_event(const struct riovc_link_event *event, const char *port,
		bool history);
void show_loss(u64 missed, u64 dropped);

/* One frame of the live view. With @in_place it replaces what a terminal shows. */
void show_rates(const struct ports *ports, const struct losses *losses,
		bool in_place);

#endif
