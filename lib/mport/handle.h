/* SPDX-License-Identifier: MIT */
#ifndef RIOVC_LIB_MPORT_HANDLE_H
#define RIOVC_LIB_MPORT_HANDLE_H

#include <riovc/mport.h>

#include "lib/port/port.h"

struct riovc_mport {
	struct port *port;
	u32 index;
};

/* From RIOVC_FEATURE_* to RIOVC_SERVICE_*. */
static inline u32 mport_services(u32 features)
{
	return (features & RIOVC_FEATURE_DMA ? RIOVC_SERVICE_DMA : 0) |
	       (features & RIOVC_FEATURE_INBOUND ? RIOVC_SERVICE_INBOUND : 0) |
	       (features & RIOVC_FEATURE_OUTBOUND ? RIOVC_SERVICE_OUTBOUND : 0);
}

#endif
