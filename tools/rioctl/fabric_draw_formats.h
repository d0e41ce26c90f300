/* SPDX-License-Identifier: MIT */
/* What the formats of fabric_draw() share. */
#ifndef RIOCTL_FABRIC_DRAW_FORMATS_H
#define RIOCTL_FABRIC_DRAW_FORMATS_H

#include "tools/rioctl/fabric_draw.h"

/* A link, or a port that has a partner which the scan did not get to know. */
struct drawn_link {
	const struct riovc_device *near;
	const struct riovc_device *far; /* or NULL */
	u32 near_index;
	u32 near_port;
	u32 far_index;
	u32 far_port;
	enum riovc_link_state state; /* of the worse end */
	u32 lanes; /* these two are 0 if not known */
	u32 mbaud;
	bool silent;
};

/* Each link comes once, from the end that was found first, in that order. */
struct drawing {
	const struct riovc_fabric *fabric;
	struct drawn_link *links;
	u32 link_count;
	u32 device_count;
	u32 id_bits;
};

/* These three are for the caller to free. A switch's id is "-". */
char *draw_id(const struct drawing *drawing, const struct riovc_device *device);
/* What is unusual about it, or NULL. */
char *draw_remarks(const struct riovc_device *device);
/* Such as "4x 3.125", or NULL if neither is known. */
char *draw_speed(const struct drawn_link *link);

/* What stands in the place of a link's far end, if it has none. */
static inline const char *draw_stranger(const struct drawn_link *link)
{
	return link->silent ? "(silent)" : "(not reached)";
}

int draw_table(const struct drawing *drawing, bool as_tree);
int draw_dot(const struct drawing *drawing);
int draw_plan(const struct drawing *drawing);

#endif
