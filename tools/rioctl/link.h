/* SPDX-License-Identifier: MIT */
/* The verbs of link and err that have files of their own. */
#ifndef RIOCTL_LINK_H
#define RIOCTL_LINK_H

#include "tools/rioctl/command.h"

struct json_object;
struct place;
struct riovc_snapshot;
struct survey;

extern const struct verb link_recover_verb;
extern const struct verb link_set_verb;
extern const struct verb link_test_verb;
extern const struct verb err_apply_verb;
extern const struct verb err_inject_verb;
extern const struct verb err_set_verb;

/* --devices: read DSPs and FPGAs without their being named. */
extern bool link_devices;
extern const struct setting link_device_settings[];
/* --all, as well. */
extern bool err_all;
extern const struct setting err_scope_settings[];

/* Read both ends of the link at @place afresh, and print them. */
void link_show_one(struct survey *survey, struct place *place);

/*
 * Call @visit for the port that @text names, or with --all for each one that can
 * be read. Goes on after a failure, and returns the worst status.
 */
int err_each_port(struct survey *survey, const char *text,
		  int (*visit)(struct survey *survey, struct place *place,
			       void *user),
		  void *user);
int err_every_port(struct survey *survey,
		   int (*visit)(struct survey *survey, struct place *place,
				void *user),
		   void *user);
/* Add a record of what the port counts, and of its limits. */
void err_put_settings(struct json_object *record,
		      const struct riovc_snapshot *snapshot);
/* Its errors are cleared, so tell this machine's other mports too. */
void err_forget_elsewhere(const struct place *place);

#endif
