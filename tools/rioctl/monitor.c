// SPDX-License-Identifier: MIT
#include "tools/rioctl/command.h"

const struct object monitor_object = {
	.name = "monitor",
	.summary = "Follow link events, error rates and frames",
	.verbs = (const struct verb *const[]){ NULL },
};
