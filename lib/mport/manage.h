/* SPDX-License-Identifier: MIT */
/* Management's seam: netlink to the kernel, or the in-memory fabric's socket. */
#ifndef RIOVC_LIB_MANAGE_H
#define RIOVC_LIB_MANAGE_H

#include <common/report.h>

enum manage_kind {
	MANAGE_MPORTS, /* struct riovc_mport_report */
	MANAGE_ENDPOINTS, /* struct riovc_endpoint_report */
	MANAGE_CHANNELS, /* struct riovc_channel_report */
	MANAGE_EVENTS, /* struct riovc_link_event */
};

/* All set the last error when they fail. */
struct manage_ops {
	/* A negative @mport means all. A visit's non-zero result ends it. */
	int (*list)(enum manage_kind kind, int mport,
		    int (*visit)(const void *report, void *user), void *user);
	int (*change)(u32 mport, const struct riovc_mport_change *change);
	/* Gives a descriptor that is readable while there may be an event. */
	int (*subscribe)(void);
	/* Any mport's next event from that, or -EAGAIN. */
	int (*take_event)(int fd, struct riovc_link_event *event);
};

extern const struct manage_ops manage_netlink_ops;
extern const struct manage_ops manage_memory_ops;

#endif
