// SPDX-License-Identifier: MIT
#include "tools/rioctl/command.h"

const struct object decode_object = {
	.name = "decode",
	.summary = "Registers, packets and symbols, from hex",
	.verbs = (const struct verb *const[]){ NULL },
};
