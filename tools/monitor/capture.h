/* SPDX-License-Identifier: MIT */
/* A capture file. docs/monitor.md has the format of its records. */
#ifndef RIOVC_MONITOR_CAPTURE_H
#define RIOVC_MONITOR_CAPTURE_H

#include <riovc/raw.h>
#include <riovc/watch.h>

#include "tools/common/target.h"

struct capture;

/* "-" is standard output. */
int capture_open(const char *path, const struct local_mport *mport,
		 struct capture **capture);
/* Takes NULL. */
void capture_close(struct capture *capture);

void capture_message(struct capture *capture,
		     const struct riovc_tap_record *message, const u8 *data,
		     u32 kept);
/* The event's port-write and new captures, if any. @port is a name, or NULL. */
void capture_event(struct capture *capture,
		   const struct riovc_link_event *event, const char *port);
/* The next record of an event will say so. */
void capture_lose_events(struct capture *capture, u64 count);

/* Fails if anything could not be written. */
int capture_flush(struct capture *capture);

#endif
