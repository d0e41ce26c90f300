// SPDX-License-Identifier: MIT
#include "tools/rioctl/command.h"

const struct object link_object = {
	.name = "link",
	.summary = "Both ends of each link",
	.verbs = (const struct verb *const[]){ NULL },
};
