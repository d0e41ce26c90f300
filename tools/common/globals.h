/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_GLOBALS_H
#define TOOLS_GLOBALS_H

#include <common/base.h>

/* The options that every command takes. */
struct globals {
	const char *node;
	const char *plan;
	bool json;
	bool help;
	bool version;
};

extern struct globals globals;

#endif
