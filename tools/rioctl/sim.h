/* SPDX-License-Identifier: MIT */
#ifndef RIOCTL_SIM_H
#define RIOCTL_SIM_H

#include "sim/model/control.h"
#include "tools/rioctl/command.h"

extern const struct verb sim_fault_verb;
extern const struct verb sim_show_verb;

/* Ask whichever simulated fabric is running. The answer replaces @request. */
int sim_control(struct model_request *request);
/* The same, for the port that @subject names as NODE/PORT. */
int sim_control_port(const char *subject, struct model_request *request);

#endif
