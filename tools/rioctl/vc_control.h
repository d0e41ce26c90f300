/* SPDX-License-Identifier: MIT */
/* The verbs of rioctl vc that the HOST's riovcd carries out. */
#ifndef RIOCTL_VC_CONTROL_H
#define RIOCTL_VC_CONTROL_H

#include "tools/rioctl/command.h"
#include "tools/riovcd/request.h"

extern const struct verb vc_create_verb;
extern const struct verb vc_delete_verb;
extern const struct verb vc_move_verb;
extern const struct verb vc_resume_verb;
extern const struct verb vc_suspend_verb;

struct host_rows {
	struct channel_row *rows; /* to be freed; NULL if no HOST has answered */
	u32 count;
};

/* The channels of a HOST on one of the listed mports; all, unless @name is given. */
struct host_rows host_list(const char *name);

/* vc_control_show.c */
struct json_object;
void add_host_row(struct json_object *channels, const struct channel_row *row);

#endif
