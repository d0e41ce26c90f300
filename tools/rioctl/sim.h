/* SPDX-License-Identifier: MIT */
#ifndef RIOCTL_SIM_H
#define RIOCTL_SIM_H

#include "sim/model/control.h"
#include "tools/rioctl/command.h"

extern const struct verb sim_show_verb;

/* Ask whichever simulated fabric is running. The answer replaces @request. */
int sim_control(struct model_request *request);

#endif
