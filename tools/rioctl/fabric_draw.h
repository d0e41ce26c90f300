/* SPDX-License-Identifier: MIT */
/* Printing what a scan found. */
#ifndef RIOCTL_FABRIC_DRAW_H
#define RIOCTL_FABRIC_DRAW_H

#include <riovc/fabric.h>

#include "tools/common/output.h"

/* In the order of their values. */
#define FABRIC_FORMATS "table|tree|dot|plan"

enum fabric_format {
	FABRIC_TABLE,
	FABRIC_TREE,
	FABRIC_DOT,
	FABRIC_PLAN,
};

/*
 * With -j it prints one document, whatever @format is, and that holds the list
 * @findings. The list stays the caller's, and may be NULL for none.
 */
int fabric_draw(const struct riovc_fabric *fabric, enum fabric_format format,
		struct json_object *findings);

#endif
