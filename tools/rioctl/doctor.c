// SPDX-License-Identifier: MIT
#include "tools/rioctl/command.h"

const struct object doctor_object = {
	.name = "doctor",
	.summary = "Find what is wrong, and what to do next",
	.verbs = (const struct verb *const[]){ NULL },
};
