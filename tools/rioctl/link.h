/* SPDX-License-Identifier: MIT */
/* The verbs of link and err that have files of their own. */
#ifndef RIOCTL_LINK_H
#define RIOCTL_LINK_H

#include "tools/rioctl/command.h"

extern const struct verb link_recover_verb;
extern const struct verb link_set_verb;
extern const struct verb link_test_verb;
extern const struct verb err_apply_verb;
extern const struct verb err_inject_verb;
extern const struct verb err_set_verb;

#endif
