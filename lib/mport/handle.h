/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_MPORT_HANDLE_H
#define RIOVC_LIB_MPORT_HANDLE_H

#include <riovc/mport.h>

#include "lib/port/port.h"

struct riovc_mport {
	struct port *port;
	u32 index;
};

#endif
