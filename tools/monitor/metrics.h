/* SPDX-License-Identifier: MIT */
/* Prometheus' text format, for node_exporter's textfile collector. */
#ifndef RIOVC_MONITOR_METRICS_H
#define RIOVC_MONITOR_METRICS_H

#include "tools/monitor/ports.h"

/*
 * Replace @path, or with "-" print. The ports' own counts of events mean
 * something only to a monitor that keeps running, hence @with_events.
 */
int metrics_write(const char *path, const struct ports *ports,
		  bool with_events);

#endif
