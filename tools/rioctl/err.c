// SPDX-License-Identifier: MIT
#include "tools/rioctl/command.h"

const struct object err_object = {
	.name = "err",
	.summary = "Error counting and captures",
	.verbs = (const struct verb *const[]){ NULL },
};
